"""Sets of priors, each given as the corners of a convex set.

An expectation is least and greatest at a corner, before and after conditioning, so the corners
are all that is needed. Priors that rule the news out are dropped.
"""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from fractions import Fraction
from functools import lru_cache
from typing import Any

from axioms.support.errors import InputError, located, unknown
from axioms.support.numbers import chance
from representations.models.beliefs import (
    Belief,
    Event,
    conditional,
    expectation,
    mass,
    read_event,
    read_priors,
    uniform,
)
from representations.models.model import Model, Payoffs, of_payoffs

Priors = Iterable[Mapping[Any, Any]]
UPDATING = ("prior_by_prior", "maximum_likelihood")


def maxmin(priors: Priors, utility: Mapping[Any, Any], updating: str = "prior_by_prior") -> Model:
    """The least expected utility, over all the priors or those under which A was likeliest.

    >>> model = maxmin([{"a": 0.2, "b": 0.8}, {"a": 0.6, "b": 0.4}], {"lose": 0, "win": 1})
    >>> model.value({"a": "win", "b": "lose"})
    Fraction(1, 5)
    """
    return replace(alpha_maxmin(priors, utility, 1, updating), name=f"maxmin, {updating}")


def alpha_maxmin(
    priors: Priors, utility: Mapping[Any, Any], alpha: object, updating: str = "prior_by_prior"
) -> Model:
    """α times the least expected utility, plus 1 − α times the greatest."""
    states, corners = read_priors(priors)
    with located("alpha"):
        caution = chance(alpha)
    if updating not in UPDATING:
        raise unknown("updating rule", updating, UPDATING)

    updated = lru_cache(maxsize=1024)(lambda event: _updated(corners, event, updating))

    def aggregate(payoffs: Payoffs, event: Event) -> Fraction:
        first, *others = (payoffs[state] for state in event)
        if all(other is first for other in others):
            return first
        values = [expectation(belief, payoffs) for belief in updated(event)]
        return caution * min(values) + (1 - caution) * max(values)

    return of_payoffs(f"α-maxmin, {updating}", states, utility, aggregate)


def rectangular_maxmin(
    priors: Priors, utility: Mapping[Any, Any], partition: Iterable[Any]
) -> Model:
    """Maxmin, updated prior by prior, over the smallest rectangular set that holds the priors.

    That set pastes any prior's chances of the cells to any priors' beliefs within them.
    """
    states, corners = read_priors(priors)
    with located("partition"):
        cells = [read_event(cell, states) for cell in partition]
        if not sum(map(len, cells)) == len(frozenset().union(*cells)) == len(states):
            raise InputError("each state must lie in exactly one cell.")
    marginals = [[mass(prior, cell) for cell in cells] for prior in corners]
    within = [_updated(corners, cell, "prior_by_prior") for cell in cells]

    def worst_prior(payoffs: Payoffs) -> Belief:
        beliefs = [min(each, key=lambda belief: expectation(belief, payoffs)) for each in within]
        pasted = (
            {
                s: m * p
                for m, belief in zip(marginal, beliefs, strict=True)
                for s, p in belief.items()
            }
            for marginal in marginals
        )
        return min(pasted, key=lambda prior: expectation(prior, payoffs))

    def aggregate(payoffs: Payoffs, event: Event) -> Fraction:
        # The set has too many corners to list, so Dinkelbach's method finds the least ratio.
        prior = worst_prior({state: Fraction(-(state in event)) for state in states})
        while True:
            value = expectation(conditional(prior, event), payoffs)
            excess = {state: (payoffs[state] - value) * (state in event) for state in states}
            prior = worst_prior(excess)
            if expectation(prior, excess) >= 0:
                return value

    return of_payoffs("maxmin, rectangular", states, utility, aggregate)


def _updated(corners: list[Belief], event: Event, updating: str) -> list[Belief]:
    masses = [mass(prior, event) for prior in corners]
    least = max(masses) if updating == "maximum_likelihood" else 0
    kept = (prior for prior, m in zip(corners, masses, strict=True) if m and m >= least)
    return [conditional(prior, event) for prior in kept] or [uniform(event)]
