"""Smooth ambiguity: the average, over priors π, of φ(expected utility under π).

News updates each prior and, through how likely each made it, their weights.
"""

from collections.abc import Callable, Iterable, Mapping
from fractions import Fraction
from typing import Any

from axioms.support.errors import InputError
from representations.models.beliefs import (
    Event,
    conditional,
    expectation,
    mass,
    read_belief,
    read_priors,
    uniform,
)
from representations.models.model import Model, Payoffs, of_payoffs


def smooth_ambiguity(
    priors: Iterable[Mapping[Any, Any]],
    utility: Mapping[Any, Any],
    phi: Callable[[Fraction], Any],
    weights: Iterable[Any] | None = None,
) -> Model:
    """`phi` increases, and is concave for aversion. The model is exact if `phi` is.

    >>> priors = [{"a": 1, "b": 0}, {"a": 0, "b": 1}]
    >>> model = smooth_ambiguity(priors, {"lose": 0, "win": 1}, lambda v: 2 * v - v**2)
    >>> model.value({"a": "win", "b": "lose"})
    Fraction(1, 2)
    """
    states, candidates = read_priors(priors)
    listed = [Fraction(1, len(candidates))] * len(candidates) if weights is None else list(weights)
    if len(listed) != len(candidates):
        raise InputError(f"there are {len(listed)} weights for {len(candidates)} priors.")
    if not callable(phi):
        raise InputError("phi should be a function, like lambda v: -math.exp(-v).")
    trust = read_belief(dict(enumerate(listed)), "weights")

    def aggregate(payoffs: Payoffs, event: Event) -> Any:
        support = [(trust[i] * mass(prior, event), prior) for i, prior in enumerate(candidates)]
        total = sum(weight for weight, _ in support)
        if not total:
            return phi(expectation(uniform(event), payoffs))
        return sum(
            weight / total * phi(expectation(conditional(prior, event), payoffs))
            for weight, prior in support
            if weight
        )

    return of_payoffs("smooth ambiguity", states, utility, aggregate)
