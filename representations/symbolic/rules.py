"""Is an updating rule, given as SymPy expressions, Bayes' rule?

A gap is what the rule gives a hypothesis, less what Bayes' rule gives. "Yes" needs every gap to
simplify to 0, and "no" needs exact numbers at which one is not 0. Parameter values come from both
sides: gaps and their derivatives must vanish at sample points, which leaves a few candidates,
and each candidate is then proved or refuted in the same way.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations_with_replacement, islice
from random import Random
from typing import Any

import sympy
from sympy import Expr, Symbol
from sympy.core.evalf import PrecisionExhausted

from representations.symbolic.bayes import expression
from representations.symbolic.factoring import factored
from representations.symbolic.rules_domain import Domain, Point, symbols_in
from representations.symbolic.rules_input import read_rule
from representations.symbolic.rules_solving import cases

_TRIALS = [*map(expression, (2, "1/2", 3, "1/3", -1, "-1/2", 0, 1, 10, -10))]


@dataclass(frozen=True)
class RuleCounterexample:
    """With these `values`, the rule and Bayes' rule give a hypothesis different probabilities."""

    values: Mapping[Symbol, Expr]
    hypothesis: Any
    by_rule: Expr
    by_bayes: Expr

    def __str__(self) -> str:
        place = f"At {_listed(self.values)}, the" if self.values else "The"
        shown = self.by_rule if self.by_rule.is_Rational else f"about {self.by_rule.evalf(10)}"
        return (
            f"{place} rule gives {shown} to hypothesis {self.hypothesis}, "
            f"and Bayes' rule gives {self.by_bayes}."
        )


@dataclass(frozen=True)
class RuleCheck:
    """`verdict` is "bayes", "bayes-if", "not-bayes" or "unknown".

    The rule is proved to be Bayes' rule under each entry of `values`; a parameter that an entry
    leaves out is free. `exhaustive` says that no other real values would do.
    """

    verdict: str
    values: tuple[Mapping[Symbol, Expr], ...]
    exhaustive: bool
    counterexample: RuleCounterexample | None

    def __bool__(self) -> bool:
        return self.verdict == "bayes"

    def __str__(self) -> str:
        if self.verdict == "bayes":
            return "The rule is Bayes' rule."
        if self.verdict == "unknown":
            return "Unknown: neither a proof nor a counterexample was found."
        if self.values:
            when = "exactly when" if self.exhaustive else "when"
            first = f"The rule is Bayes' rule {when} {'; or '.join(map(_listed, self.values))}."
        else:
            first = f"The rule is not {'' if self.exhaustive else 'always '}Bayes' rule."
        doubt = "" if self.exhaustive else " Whether other parameter values would do is unknown."
        return first + doubt + (f"\n{self.counterexample}" if self.counterexample else "")


def check_rule(posterior: Any, prior: Any, likelihood: Any) -> RuleCheck:
    """Compare a rule with Bayes' rule, for all positive priors and all likelihoods.

    Each argument has an entry for each of 2 to 8 hypotheses, as a list or a mapping. With two,
    `posterior` and `prior` may be the first one's alone.

    Args:
        posterior: What the rule gives, as SymPy expressions. Symbols that occur only here are its
            parameters.
        prior: The chances before the news.
        likelihood: The news's chance under each hypothesis. For an event, 1 on it and 0 off it.

    >>> p, l, m, w = sympy.symbols("p l m w")
    >>> check_rule(w * p + (1 - w) * p * l / (p * l + (1 - p) * m), p, [l, m]).values
    ({w: 0},)
    """
    names, stated, domain, implied = read_rule(posterior, prior, likelihood)
    parameters = (x for x in symbols_in(stated) if x not in domain.variables)
    real = {x: Symbol(x.name, **{"real": True, **x.assumptions0}) for x in parameters}
    as_given = {twin: x for x, twin in real.items()}

    def restored(point: Mapping[Symbol, Expr]) -> Point:
        return {as_given.get(x, x): value.xreplace(as_given) for x, value in point.items()}

    rule = _Rule([each.xreplace(real) for each in stated], domain)
    counterexample = rule.counterexample({}, names)
    if counterexample is not None:
        point = restored(counterexample.values)
        point |= {x: value.xreplace(point) for x, value in implied.items()}
        counterexample = replace(counterexample, values=point)
    values, exhaustive = rule.solutions({})
    if values == [{}]:
        verdict = "bayes"
    else:
        verdict = (
            "bayes-if" if values else "not-bayes" if counterexample or exhaustive else "unknown"
        )
    return RuleCheck(
        verdict, tuple(restored(each) for each in values if each), exhaustive, counterexample
    )


class _Rule:
    def __init__(self, posterior: Sequence[Expr], domain: Domain) -> None:
        joint = [p * chance for p, chance in zip(domain.prior, domain.likelihood, strict=True)]
        self.posterior, self.domain = posterior, domain
        self.bayes = [each / sum(joint) for each in joint]
        self.parameters = [x for x in symbols_in(posterior) if x not in domain.variables]
        self.powers = symbols_in([x.exp for each in posterior for x in each.atoms(sympy.Pow)])

    def solutions(self, fixed: Point) -> tuple[list[Point], bool]:
        """The proved values among those that meet `fixed`, and whether they are all."""
        stated = [each.xreplace(fixed) for each in self.posterior]
        if any(each.has(sympy.nan, sympy.zoo) for each in [*stated, *fixed.values()]):
            return [], True
        if any(sympy.check_assumptions(value, x) is False for x, value in fixed.items()):
            return [], True
        gaps = [given - due for given, due in zip(stated, self.bayes, strict=True)]
        refuted = self.counterexample(fixed) is not None
        if not refuted and all(map(self._vanishes, gaps)):
            return [fixed], True
        if not set(symbols_in(gaps)).intersection(self.parameters):
            return [], refuted
        splits = (cases(equations) for equations in self._conditions(gaps))
        split = next((each for each in splits if each is not None), None)
        found: list[Point] = []
        exhaustive = split is not None
        if split is None:
            # Rules are usually written so that Bayes' rule sits at 1 or at 0.
            unknown = next(x for x in symbols_in(gaps) if x in self.parameters)
            split = [{unknown: sympy.S.One}, {unknown: sympy.S.Zero}]
        for case in split:
            more = {x: sympy.cancel(value.xreplace(case)) for x, value in fixed.items()} | case
            values, complete = self.solutions({x: more[x] for x in self.parameters if x in more})
            exhaustive &= complete
            for value in values:
                if not any(_implies(value, known) for known in found):
                    found = [known for known in found if not _implies(known, value)] + [value]
        return found, exhaustive

    def counterexample(self, fixed: Point, names: Sequence[Any] = ()) -> RuleCounterexample | None:
        random = Random(0)
        free = [x for x in self.parameters if x not in fixed]
        for number, point in enumerate(self.domain.points):
            trial = {x: _trial(x, x in self.powers, random, number) for x in free}
            values = trial | {x: value.xreplace(trial) for x, value in fixed.items()} | point
            if sympy.nan in values.values():
                continue
            for index, (given, due) in enumerate(zip(self.posterior, self.bayes, strict=True)):
                by_rule, by_bayes = given.xreplace(values), due.xreplace(values)
                if _differs(by_rule - by_bayes):
                    name = names[index] if names else index
                    return RuleCounterexample(values, name, by_rule, by_bayes)
        return None

    def _vanishes(self, gap: Expr) -> bool:
        if sympy.cancel(gap) == 0:
            return True
        generic = gap.xreplace(self.domain.generic)
        # Each base is factored, so that powers of equal things are seen to be equal.
        split = generic.replace(sympy.Pow, lambda base, power: factored(base) ** power)
        split = split.replace(sympy.log, lambda x: sympy.expand_log(sympy.log(factored(x))))
        return bool(sympy.simplify(sympy.expand_power_base(split)) == 0)

    def _conditions(self, gaps: list[Expr]) -> Iterator[list[Expr]]:
        """Ever longer lists of expressions in the parameters that vanish if the gaps do."""
        variables, points = self.domain.variables, self.domain.points
        equations: list[Expr] = []
        # At the centre many powers cancel, so derivatives there tend to be polynomials.
        smooth = [gap for gap in gaps if _is_smooth(gap, points[0])]
        for order in range(4):
            chosen = islice(combinations_with_replacement(variables, order), 12)
            terms = [gap.diff(*by) if by else gap for by in chosen for gap in smooth]
            equations += _at(terms, points[:1])
            rational = [each for each in equations if each != 0 and each.is_rational_function()]
            if order and any(each != 0 for each in equations) and not rational:
                break
            yield rational
        yield equations + _at(gaps, points[:6])
        yield _at(gaps, points[6:24])


def _at(terms: list[Expr], points: list[Point]) -> list[Expr]:
    values = (term.xreplace(point) for point in points for term in terms)
    finite = (value for value in values if not value.has(sympy.nan, sympy.zoo, sympy.Piecewise))
    return [factored(sympy.expand_power_base(value)) for value in finite]


def _is_smooth(gap: Expr, point: Point) -> bool:
    """Whether the formula for a derivative is right at the point, whatever the parameters are."""
    bases = (
        power.base.xreplace(point) for power in gap.atoms(sympy.Pow) if not power.exp.is_Integer
    )
    kinds = (sympy.exp, sympy.log, sympy.tanh, sympy.atan, sympy.erf, sympy.sin, sympy.cos)
    return (
        all(base.is_positive for base in bases)
        and not gap.has(sympy.Min, sympy.Max)
        and all(isinstance(each, kinds) for each in gap.atoms(sympy.Function))
    )


def _differs(gap: Expr) -> bool:
    """Whether a number is certainly real and not zero."""
    if gap.is_Rational:
        return bool(gap)
    try:
        number = gap.evalf(20, strict=True)
    except PrecisionExhausted:
        return False
    return bool(number.is_Float and number.is_finite and number != 0)


def _trial(parameter: Symbol, is_power: bool, random: Random, number: int) -> Expr:
    """A value that the symbol's assumptions allow: at first 2 for a power, and 1/2 for a weight."""
    values = _TRIALS[0 if is_power else 1 :] if number < 4 else random.sample(_TRIALS, len(_TRIALS))
    allowed = (x for x in values if sympy.check_assumptions(x, parameter) is not False)
    return next(allowed, sympy.nan)


def _implies(narrow: Point, wide: Point) -> bool:
    return all(sympy.cancel((x - value).xreplace(narrow)) == 0 for x, value in wide.items())


def _listed(values: Mapping[Symbol, Expr]) -> str:
    return ", ".join(f"{symbol} = {value}" for symbol, value in values.items())
