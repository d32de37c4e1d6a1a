"""Steps that draw conclusions from named premises, each checked over all real values by Z3."""

from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from typing import Any

import sympy
from sympy.printing.smtlib import smtlib_code

from representations.exact import smt
from representations.exact.budget import Budget, Exhausted

Formula = Any  # a SymPy relation, or a Boolean combination of them
sgn = sympy.Function("sgn")
_OPERATORS = {
    sympy.Add: "+",
    sympy.Mul: "*",
    sympy.Eq: "=",
    sgn: "sgn",
    sympy.Le: "<=",
    sympy.Lt: "<",
    sympy.Ge: ">=",
    sympy.Gt: ">",
    sympy.And: "and",
    sympy.Or: "or",
    sympy.Not: "not",
    sympy.Implies: "=>",
}
_WORDS = {
    "constant_act_consistency": "constant-act consistency",
    "non_null": "non-nullness",
    "dynamic_consistency": "dynamic consistency",
    "common_utility": "common utility",
    "bayes_rule": "Bayes' rule",
}
_SIGN = "(define-fun sgn ((x Real)) Real (ite (> x 0.0) 1.0 (ite (< x 0.0) (- 1.0) 0.0)))"


@dataclass(frozen=True)
class Premise:
    """`source` is an axiom or other hypothesis, an earlier step, or "definition"."""

    source: str
    formula: Formula


@dataclass(frozen=True)
class Inference:
    """`holds` is None if time ran out. A `countermodel` meets the premises and not the claims."""

    reason: str
    premises: tuple[Premise, ...]
    claims: tuple[Formula, ...]
    holds: bool | None
    countermodel: Mapping[sympy.Symbol, Fraction] | None

    @property
    def status(self) -> str:
        return {True: "checked", False: "does not follow", None: "undecided"}[self.holds]

    def lines(self) -> list[tuple[str, Formula]]:
        """Each premise and claim, after the words that introduce it."""
        given = [
            (f"by {_WORDS.get(each.source, each.source)}", each.formula) for each in self.premises
        ]
        return given + [("hence" if self.holds else "wanted", claim) for claim in self.claims]

    def __str__(self) -> str:
        lines = [f"{self.reason} [{self.status}]"]
        lines += [f"   {words}: {as_text(formula)}" for words, formula in self.lines()]
        if self.countermodel:
            values = (f"{name} = {_short(value)}" for name, value in self.countermodel.items())
            lines.append(f"   countermodel: {', '.join(values)}")
        return "\n".join(lines)

    def latex(self) -> str:
        """A sentence, and then a line for each formula, inline so that a long one can break."""
        rows = [rf"\emph{{{words}}}: ${sympy.latex(formula)}$" for words, formula in self.lines()]
        if self.countermodel:
            values = (f"${sympy.latex(x)}$ = {_short(n)}" for x, n in self.countermodel.items())
            rows.append(rf"\emph{{countermodel}}: {', '.join(values)}")
        body = " \\\\\n".join(rows)
        return f"{self.reason} [{self.status}]\n\\begin{{flushleft}}\n{body}\n\\end{{flushleft}}"


def infer(
    reason: str,
    setting: list[Formula],
    premises: list[Premise],
    claims: list[Formula],
    seconds: float,
) -> Inference:
    """Look for real numbers that fit the setting and the premises, and break a claim."""
    stated = sympy.And(*(premise.formula for premise in premises))
    denied = sympy.Not(sympy.And(*map(_without_division, claims)))
    used = stated.free_symbols | denied.free_symbols
    formulas = [*(fact for fact in setting if fact.free_symbols & used), stated, denied]
    symbols = sorted(set().union(*(each.free_symbols for each in formulas)), key=str)
    script = smtlib_code(
        formulas,
        symbol_table=dict.fromkeys(symbols, float),
        known_functions=_OPERATORS,
        prefix_expressions=[_SIGN],
    )
    answer = _solve(script, tuple(map(str, symbols)), seconds)
    values = dict(zip(symbols, answer, strict=True)) if isinstance(answer, list) else None
    holds = None if answer is None else answer is False
    return Inference(reason, tuple(premises), tuple(claims), holds, values)


def as_text(formula: Formula) -> str:
    if isinstance(formula, sympy.Eq):
        return f"{formula.lhs} = {formula.rhs}"
    if isinstance(formula, sympy.Implies):
        return "if {} then {}".format(*map(as_text, formula.args))
    return str(formula)


@lru_cache(maxsize=256)
def _solve(script: str, names: tuple[str, ...], seconds: float) -> list[Fraction] | bool | None:
    try:
        return smt.solve(script, list(names), Budget(seconds))
    except Exhausted:
        return None


def _without_division(claim: Formula) -> Formula:
    """A claim that x = a/b also claims that b is not 0."""
    if not isinstance(claim, sympy.Eq):
        return claim
    above, below = claim.rhs.as_numer_denom()
    return sympy.Eq(claim.lhs * below, above) & sympy.Ne(below, 0)


def _short(value: Fraction) -> str:
    return str(value) if value.denominator < 10**9 else f"about {float(value):.6g}"
