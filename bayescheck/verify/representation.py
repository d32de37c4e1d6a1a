"""Check that a utility and beliefs follow Bayes' rule and reproduce every comparison."""

from collections.abc import Mapping
from fractions import Fraction
from functools import cache
from typing import Any

from bayescheck.verify.premises import Coefficients, Premises, minus, number, require, total

_SIGNS = {">": (1,), ">=": (0, 1), "~": (0,), "=": (0,)}
_MAX_HALVINGS = 20_000


class _Numbers:
    """Numbers are polynomials, {power: coefficient}, in a root that a change of sign brackets."""

    def __init__(self, root: Mapping[str, Any] | None) -> None:
        root = root or {"polynomial": ["0", "1"], "interval": ["-1", "1"]}
        self.modulus = self.read(root["polynomial"])
        self.low, self.high = map(number, root["interval"])
        changes_sign = _at(self.modulus, self.low) * _at(self.modulus, self.high) < 0
        require(self.low < self.high and changes_sign, "the root's interval brackets no root")

    def read(self, value: Any) -> Coefficients:
        return total(enumerate(map(number, value if isinstance(value, list) else [value])))

    def sign(self, value: Coefficients) -> int:
        degree = max(self.modulus)
        while value and (top := max(value)) >= degree:
            shifted = {power + top - degree: c for power, c in self.modulus.items()}
            value = minus(value, shifted, value[top] / self.modulus[degree])
        slope = {power - 1: abs(power * c) for power, c in value.items() if power}
        for _ in range(_MAX_HALVINGS if value else 0):
            near, drift = _at(value, self.low), _at(slope, max(-self.low, self.high))
            if abs(near) > drift * (self.high - self.low):
                return 1 if near > 0 else -1
            middle = (self.low + self.high) / 2
            if _at(self.modulus, middle) * _at(self.modulus, self.low) > 0:
                self.low = middle
            else:
                self.high = middle
        require(not value, "a number's sign cannot be settled")
        return 0


def check_representation(premises: Premises, data: Mapping[str, Any], nulls_allowed: bool) -> None:
    numbers = _Numbers(data.get("root"))

    def belief(
        table: Mapping[str, Any], event: frozenset[str], name: str
    ) -> dict[str, Coefficients]:
        require(table.keys() == event, f"{name} does not list just the states of its event")
        chances = {state: numbers.read(value) for state, value in table.items()}
        require(
            all(numbers.sign(chance) >= 0 for chance in chances.values()), f"{name} is negative"
        )
        whole = _applied(dict.fromkeys(event, Fraction(1)), chances)
        require(numbers.sign(minus(whole, {0: Fraction(1)})) == 0, f"{name} does not add up to 1")
        return chances

    utility = {outcome: numbers.read(data["utility"][outcome]) for outcome in premises.outcomes}
    first = utility[premises.outcomes[0]]
    require(any(numbers.sign(minus(u, first)) for u in utility.values()), "the utility is constant")
    prior = belief(data["prior"], premises.everything, "the prior")
    for facts, values in ((premises.utility_facts, utility), (premises.prior_facts, prior)):
        for form, relation in facts:
            require(
                numbers.sign(_applied(form, values)) in _SIGNS[relation], "an assumption is not met"
            )

    @cache
    def posterior(given: str | None) -> dict[str, Coefficients]:
        if given is None:
            return prior
        event = premises.event(given)
        chances = belief(data["posteriors"][given], event, f"the belief given {given}")
        mass = _applied(dict.fromkeys(event, Fraction(1)), prior)
        require(nulls_allowed or numbers.sign(mass) > 0, f"{given} is null")
        follows = (numbers.sign(minus(_times(chances[s], mass), prior[s])) == 0 for s in event)
        require(all(follows), f"the belief given {given} does not follow Bayes' rule")
        return chances

    @cache
    def prizes(act: str) -> dict[str, Coefficients]:
        terms: dict[str, Coefficients] = {state: {} for state in premises.states}
        for (state, outcome), chance in premises.act(act).items():
            terms[state][outcome] = chance
        return {state: _applied(lottery, utility) for state, lottery in terms.items()}

    @cache
    def worth(act: str, given: str | None) -> Coefficients:
        terms = (_times(chance, prizes(act)[state]) for state, chance in posterior(given).items())
        return total(term for each in terms for term in each.items())

    for each in premises.family:
        gap = minus(worth(each.left, each.given), worth(each.right, each.given))
        require(
            numbers.sign(gap) in _SIGNS[each.relation],
            f"comparison {each.number} is not reproduced",
        )


def _at(polynomial: Coefficients, point: Fraction) -> Fraction:
    return sum((c * point**power for power, c in polynomial.items()), Fraction())


def _times(first: Coefficients, second: Coefficients) -> Coefficients:
    return total((i + j, a * b) for i, a in first.items() for j, b in second.items())


def _applied(form: Coefficients, values: Mapping[str, Coefficients]) -> Coefficients:
    return total(
        (power, weight * c) for key, weight in form.items() for power, c in values[key].items()
    )
