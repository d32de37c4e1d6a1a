"""The family as the verifier sees it: names, fractions, and linear forms as dictionaries."""

import re
from collections.abc import Hashable, Iterable
from decimal import Decimal
from fractions import Fraction
from functools import cache, cached_property
from itertools import pairwise
from typing import Any

from axioms.preferences.family import Family

Coefficients = dict[Any, Fraction]
Event = frozenset[str]
_MAX_DIGITS = 200_000


class Rejected(Exception):
    """The evidence does not prove its verdict."""


def require(condition: object, complaint: str) -> None:
    if not condition:
        raise Rejected(complaint)


def number(text: str) -> Fraction:
    require(
        len(text) < _MAX_DIGITS and re.fullmatch(r"-?[0-9]+(/[0-9]+)?", text),
        f"{text[:20]!r} is not a fraction",
    )
    return Fraction(*(int(Decimal(part)) for part in text.split("/")))


def total(terms: Iterable[tuple[Hashable, Any]]) -> Coefficients:
    """The form with these terms, less those that cancel."""
    form: Coefficients = {}
    for key, value in terms:
        form[key] = form.get(key, 0) + value
    return {key: Fraction(value) for key, value in form.items() if value}


def minus(first: Coefficients, second: Coefficients, times: Fraction | int = 1) -> Coefficients:
    return total([*first.items(), *((key, -times * value) for key, value in second.items())])


class Premises:
    """`utility_facts` and `prior_facts` are the assumptions, as (form, relation to zero).

    `rays` are utilities that, with the constants, span those of the assumed shape.
    """

    def __init__(self, family: Family) -> None:
        design, assumed = family.design, family.design.assumptions
        self.family = family
        self.states, self.outcomes = list(map(str, design.states)), list(map(str, design.outcomes))
        self.everything: Event = frozenset(self.states)
        self.event = cache(lambda name: frozenset(map(str, design.event(name))))
        self.act = cache(
            lambda name: {
                str(state): {str(x): p for x, p in prize.items()}
                for state, prize in design.act(name).items()
            }
        )
        self.has_conditional_odds = any(len(k.given) < len(self.states) for k in assumed.prior)

        def mass(states: Iterable[int]) -> Coefficients:
            return {self.states[state]: Fraction(1) for state in states}

        self.prior_facts = [(mass(states), ">") for _, states in assumed.possible]
        for known in assumed.prior:
            inside, given = mass(known.event & known.given), mass(known.given)
            self.prior_facts += _between(inside, given, known.low, known.high)

        self.utility_facts: list[tuple[Coefficients, str]] = []
        self.rays: list[Coefficients] | None = None
        if assumed.utility != "any":
            ranked: list[tuple[Any, str]] = sorted(
                zip(design.amounts or range(len(self.outcomes)), self.outcomes, strict=True)
            )
            slopes = [
                {y: 1 / Fraction(b - a), x: -1 / Fraction(b - a)}
                for (a, x), (b, y) in pairwise(ranked)
            ]
            self.utility_facts += [(slope, ">") for slope in slopes]
            if assumed.utility != "increasing":
                relation = ">=" if assumed.utility == "concave" else "="
                self.utility_facts += [(minus(*pair), relation) for pair in pairwise(slopes)]
            bends = ranked[-1:] if assumed.utility == "linear" else ranked[1:]
            self.rays = [
                {
                    x: Fraction(a >= b if assumed.utility == "increasing" else min(a, b))
                    for a, x in ranked
                }
                for b, _ in bends
            ]

    @cached_property
    def conditioned_on(self) -> set[Event]:
        return {self.everything, *(self.event(each.given) for each in self.family)}

    @cached_property
    def capacity_facts(self) -> list[tuple[Coefficients, str]]:
        """The assumptions on ν: known odds hold of an event, and the rest of its complement."""
        assumed, whole = self.family.design.assumptions, {self.everything: Fraction(1)}

        def weight(states: Iterable[int]) -> Coefficients:
            event = frozenset(self.states[state] for state in states)
            return {event: Fraction(1)} if event else {}

        facts = [(weight(states), ">") for _, states in assumed.possible]
        for known in assumed.prior:
            facts += _between(weight(known.event), whole, known.low, known.high)
            facts += _between(
                weight(known.given - known.event), whole, 1 - known.high, 1 - known.low
            )
        return facts


def _between(
    part: Coefficients, whole: Coefficients, low: Fraction, high: Fraction
) -> list[tuple[Coefficients, str]]:
    """The facts that low · whole ≤ part ≤ high · whole."""
    above, below = minus(part, whole, low), minus({}, minus(part, whole, high))
    return [(above, "=")] if low == high else [(above, ">="), (below, ">=")]
