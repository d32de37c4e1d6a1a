"""Grether's rule: after news A, hypothesis h has weight prior(h)^α · P(A | h)^β.

A state is a hypothesis and a signal. Within a hypothesis, the signals that A leaves keep their
ratios. At Ω there is no news, and the prior is used as it stands.
"""

import math
from collections.abc import Mapping
from fractions import Fraction
from typing import Any

from axioms.support.errors import InputError, located, quoted, require_known
from axioms.support.numbers import exact
from representations.models.beliefs import (
    Event,
    conditional,
    expectation,
    mass,
    read_belief,
    uniform,
)
from representations.models.model import Model, Payoffs, of_payoffs

MAX_POWER = 100


def grether(
    prior: Mapping[Any, Any],
    likelihood: Mapping[Any, Mapping[Any, Any]],
    utility: Mapping[Any, Any],
    prior_power: object = 1,
    likelihood_power: object = 1,
) -> Model:
    """`likelihood[hypothesis][signal]` is a chance, and states are named "hypothesis_signal".

    The model is exact for whole powers, and otherwise computes in floats.

    >>> draws = {"A": {"red": "2/3", "blue": "1/3"}, "B": {"red": "1/3", "blue": "2/3"}}
    >>> model = grether({"A": 0.5, "B": 0.5}, draws, {"lose": 0, "win": 1}, likelihood_power=2)
    >>> on_a = {"A_red": "win", "A_blue": "win", "B_red": "lose", "B_blue": "lose"}
    >>> model.value(on_a, {"A_red", "B_red"})
    Fraction(4, 5)
    """
    before = read_belief(prior)
    powers = _power("prior_power", prior_power), _power("likelihood_power", likelihood_power)
    require_known("hypothesis", likelihood, before)
    tables = {h: read_belief(likelihood.get(h, {}), f"likelihood of {quoted(h)}") for h in before}
    signals = dict.fromkeys(signal for table in tables.values() for signal in table)
    given = {h: {f"{h}_{s}": tables[h].get(s, Fraction()) for s in signals} for h in before}
    states = tuple(state for belief in given.values() for state in belief)
    if len(set(states)) < len(states):
        raise InputError("two states get the same name. Rename a hypothesis or a signal.")

    def aggregate(payoffs: Payoffs, event: Event) -> Any:
        factors = {h: (before[h], mass(given[h], event)) for h in before}
        possible = {h: pair for h, pair in factors.items() if all(pair)}
        if not possible:
            return expectation(uniform(event), payoffs)
        weights = before if len(event) == len(states) else _weights(possible, powers)
        values = {h: expectation(conditional(given[h], event), payoffs) for h in weights}
        return expectation(weights, values) / sum(weights.values())

    return of_payoffs("Grether's rule", states, utility, aggregate)


def _weights(
    factors: Mapping[Any, tuple[Fraction, Fraction]], powers: tuple[Fraction, Fraction]
) -> Mapping[Any, Any]:
    alpha, beta = powers
    if alpha.denominator == beta.denominator == 1:
        return {h: prior**alpha * news**beta for h, (prior, news) in factors.items()}
    # In logarithms, so that small chances to large powers do not vanish.
    logs = {h: alpha * _log(prior) + beta * _log(news) for h, (prior, news) in factors.items()}
    largest = max(logs.values())
    return {h: math.exp(each - largest) for h, each in logs.items()}


def _log(number: Fraction) -> float:
    return math.log(number.numerator) - math.log(number.denominator)


def _power(name: str, value: object) -> Fraction:
    with located(name):
        if abs(power := exact(value)) > MAX_POWER:
            raise InputError(f"it must lie from -{MAX_POWER} to {MAX_POWER}.")
        return power
