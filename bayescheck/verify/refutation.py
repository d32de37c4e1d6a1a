"""Check that no representation exists.

The unknowns are u(x), and μ_A(s) for each event A and state s in it, with μ_Ω the prior. A step
either splits into cases that cover all possibilities, or adds up terms that are known not to be
negative, one of them positive, and reaches zero.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any

from bayescheck.verify.premises import (
    Coefficients,
    Premises,
    Rejected,
    minus,
    number,
    require,
    total,
)

_SIGNS = {">": {1}, ">=": {0, 1}, "=": {0}, "<=": {-1, 0}, "<": {-1}}


@dataclass(frozen=True)
class _Known:
    """Forms on one factor that are positive, not negative, or zero (in echelon form)."""

    positive: tuple[Coefficients, ...] = ()
    not_negative: tuple[Coefficients, ...] = ()
    zero: tuple[tuple[Any, Coefficients], ...] = ()

    def given(self, form: Coefficients, relation: str) -> "_Known":
        if relation == "=":
            rest = self.reduced(form)
            return replace(self, zero=(*self.zero, (next(iter(rest)), rest))) if rest else self
        form = minus({}, form) if "<" in relation else form
        if "=" in relation:
            return replace(self, not_negative=(*self.not_negative, form))
        return replace(self, positive=(*self.positive, form))

    def reduced(self, form: Coefficients) -> Coefficients:
        for pivot, equation in self.zero:
            if pivot in form:
                form = minus(form, equation, form[pivot] / equation[pivot])
        return form


def check_refutation(premises: Premises, steps: Sequence[Any], nulls_allowed: bool) -> None:
    beliefs = tastes = _Known()
    for form, relation in premises.utility_facts:
        tastes = tastes.given(form, relation)
    for form, relation in premises.prior_facts:
        beliefs = beliefs.given({(premises.everything, s): c for s, c in form.items()}, relation)
    not_null = set() if nulls_allowed else {premises.event(each.given) for each in premises.family}
    for event in {premises.everything, *not_null}:
        beliefs = beliefs.given(_mass(premises.everything, event), ">")

    pending, seen = [(0, beliefs, tastes)], set()
    while pending:
        place, beliefs, tastes = pending.pop()
        require(type(place) is int and place >= 0 and place not in seen, "its steps are not a tree")
        seen.add(place)
        try:
            pending += _cases(premises, steps[place], beliefs, tastes)
        except Rejected as error:
            raise Rejected(f"at step {place}, {error}") from None


def _cases(
    premises: Premises, step: Mapping[str, Any], beliefs: _Known, tastes: _Known
) -> list[tuple[int, _Known, _Known]]:
    require(step["kind"] != "solver", "it rests on Z3's word, which cannot be checked here")
    if step["kind"] == "mixture":
        _check_mixture(premises, step, beliefs, tastes)
        return []
    cases = []
    if step["kind"] == "worst":
        require(step["cases"].keys() == set(premises.outcomes), "a case is missing")
        for worst, place in step["cases"].items():
            above = [total([(outcome, 1), (worst, -1)]) for outcome in premises.outcomes]
            known = tastes.given(total(term for form in above for term in form.items()), ">")
            cases.append(
                (place, beliefs, replace(known, not_negative=(*known.not_negative, *above)))
            )
        return cases

    require(step["kind"] == "split", "the kind of step is unknown")
    on_utility = "utility" in step
    form = (
        _on_utility(premises, step["utility"])
        if on_utility
        else _on_beliefs(premises, step["beliefs"])
    )
    is_mass = not on_utility and _is_mass(form)
    covered = set().union(*(_SIGNS[relation] for relation in step["cases"]))
    require(covered >= ({0, 1} if is_mass else {-1, 0, 1}), "a case is missing")
    for relation, place in step["cases"].items():
        known = (tastes if on_utility else beliefs).given(form, relation)
        for cell in form if is_mass and relation == "=" else ():
            known = known.given({cell: Fraction(1)}, "=")
        cases.append((place, beliefs, known) if on_utility else (place, known, tastes))
    return cases


def _check_mixture(
    premises: Premises, step: Mapping[str, Any], beliefs: _Known, tastes: _Known
) -> None:
    terms: list[tuple[Any, Fraction]] = []
    is_positive = False
    unless_massless: set[Any] = set()  # some term is positive if any of these unknowns is
    for term in step["comparisons"]:
        require(
            type(term["comparison"]) is int and term["comparison"] > 0, "a comparison has no number"
        )
        comparison, weight = premises.family[term["comparison"] - 1], number(term["weight"])
        event, belief = premises.event(comparison.given), premises.event(term["belief"])
        require(
            belief in (event, premises.everything),
            "a comparison is read under another event's belief",
        )
        require(weight > 0 or comparison.relation == "~", "a weight is not positive")
        gap = minus(premises.act(comparison.left), premises.act(comparison.right))
        terms += [(((belief, s), x), weight * c) for (s, x), c in gap.items() if s in event]
        if comparison.relation == ">":
            unless_massless |= _mass(belief, event).keys()
    for term in step["products"]:
        on_beliefs, on_utility = (
            _on_beliefs(premises, term["beliefs"]),
            _on_utility(premises, term["utility"]),
        )
        weight, sharp = number(term["weight"]), _among(on_utility, tastes.positive)
        require(weight > 0, "a weight is not positive")
        require(
            sharp or _among(on_utility, tastes.not_negative), "a form on utility has no known sign"
        )
        if _is_mass(on_beliefs):
            unless_massless |= on_beliefs.keys() if sharp else set()
        elif _among(on_beliefs, beliefs.positive):
            is_positive |= sharp
        else:
            require(_among(on_beliefs, beliefs.not_negative), "a form on beliefs has no known sign")
        terms += [
            ((cell, x), weight * a * b)
            for cell, a in on_beliefs.items()
            for x, b in on_utility.items()
        ]

    # Every belief adds up to 1, and so to what the prior does.
    cells = {*unless_massless, *(cell for (cell, _), _ in terms)}
    for event in {belief for belief, _ in cells.union(*(form for _, form in beliefs.zero))}:
        whole = _mass(event, event)
        beliefs = beliefs.given(whole, ">").given(
            minus(whole, _mass(premises.everything, premises.everything)), "="
        )
    massive = (form for form in beliefs.positive if _is_mass(form))
    require(
        is_positive or any(form.keys() <= unless_massless for form in massive),
        "no term is known to be positive",
    )
    rest = total(terms)
    for side, known in enumerate((beliefs, tastes)):
        lines: dict[Any, Coefficients] = {}
        for key, value in rest.items():
            lines.setdefault(key[1 - side], {})[key[side]] = value
        rest = {
            (other, key) if side else (key, other): value
            for other, line in lines.items()
            for key, value in known.reduced(line).items()
        }
    require(not rest, "the terms do not add up to zero")


def _mass(belief: frozenset[str], event: frozenset[str]) -> Coefficients:
    return {(belief, state): Fraction(1) for state in sorted(event)}


def _is_mass(form: Coefficients) -> bool:
    return all(value > 0 for value in form.values())


def _among(form: Coefficients, facts: tuple[Coefficients, ...]) -> bool:
    """Whether the form is a positive multiple of one of the facts."""
    for fact in facts:
        if fact.keys() == form.keys():
            ratios = {form[key] / fact[key] for key in form}
            if len(ratios) <= 1 and all(ratio > 0 for ratio in ratios):
                return True
    return False


def _on_utility(premises: Premises, data: Mapping[str, str]) -> Coefficients:
    require(data.keys() <= set(premises.outcomes), "an outcome is unknown")
    return total((outcome, number(value)) for outcome, value in data.items())


def _on_beliefs(premises: Premises, data: Mapping[str, Mapping[str, str]]) -> Coefficients:
    require(
        all(part.keys() <= premises.event(name) for name, part in data.items()),
        "a state is off its event",
    )
    return total(
        ((premises.event(name), s), number(value))
        for name, part in data.items()
        for s, value in part.items()
    )
