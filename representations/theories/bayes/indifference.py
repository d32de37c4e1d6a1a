"""Pairs of acts that a design's assumptions alone make equal for every Bayesian.

Given A, f and g are equal for all when μᵀ(f − g)u vanishes, summed over A, for every allowed prior
and utility. A bilinear form vanishes on two cones exactly when it does on their linear hulls.
"""

from functools import lru_cache
from typing import Any

import numpy as np

from axioms.preferences.assumptions import Assumptions
from axioms.preferences.design import Design
from axioms.preferences.family import Family
from axioms.support.arrays import Array, batches, product, renumbered
from axioms.support.relation import STRICT, TIE
from representations.exact import linear
from representations.exact.budget import Budget
from representations.exact.kernels import kernel
from representations.theories.assumed import prior_cone, utility_cone

# Far above the rounding of a sum of MAX_STATES terms below 1. Only speed rests on its being small.
_ROUNDING = 1e-9


class Indifference:
    """Takes acts and events by the numbers of their names in the design.

    One arbitrary point of the hulls tells nearly every unequal pair apart, in floats. The rest
    are settled in integers.
    """

    def __init__(self, design: Design) -> None:
        self._design = design
        self._priors = _prior_hull(design.assumptions, len(design.states))
        self._utilities = utility_cone(design, assumed=True).basis
        self._prior, self._utility = map(_arbitrary_point, (self._priors, self._utilities))
        self._prizes: dict[int, float] = {}
        self._acts: dict[int, Array] = {}
        self._events: dict[int, Array] = {}

    def ties(self, first: Any, second: Any, given: Any) -> Array:
        """Which acts of `first` are equal to those of `second`, given these events."""
        first, second, given = map(np.asarray, (first, second, given))
        acts, (left, right) = renumbered(np.array([first, second]), len(self._design.acts.names))
        events, event = renumbered(given, len(self._design.events.names))
        values = np.array(list(map(self._by_state, acts.tolist())))
        weights = np.array(list(map(self._weights, events.tolist())))
        found = np.zeros(len(given), dtype=bool)
        for some in batches(
            np.arange(len(given)), self._priors.shape[0] * self._utilities.shape[1]
        ):
            gaps = ((values[left[some]] - values[right[some]]) * weights[event[some]]).sum(axis=1)
            if (near := some[np.abs(gaps) <= _ROUNDING]).size:
                links = np.c_[first[near], np.full(len(near), TIE), second[near], given[near]]
                found[near] = self._exactly(Family(self._design, links))
        return found

    def _exactly(self, pairs: Family) -> Array:
        inside = pairs.events[pairs.event]
        prizes = product(pairs.numerators, self._utilities)
        forms = pairs.differences(pairs.left, pairs.right, prizes) * inside[:, :, None]
        weighted = product(forms.transpose(0, 2, 1), self._priors)
        # After news that every allowed prior rules out, any belief is Bayesian.
        is_null = ~np.any(inside & np.any(self._priors != 0, axis=1), axis=1)
        vanishes, cancels = (np.asarray(each == 0).all(axis=(1, 2)) for each in (forms, weighted))
        return np.asarray(vanishes | (cancels & ~is_null))

    def _by_state(self, act: int) -> Array:
        if act not in self._acts:
            lotteries = self._design.acts[act]
            for number in set(lotteries) - self._prizes.keys():
                numerators, denominator = self._design.lotteries[number]
                self._prizes[number] = np.dot([n / denominator for n in numerators], self._utility)
            self._acts[act] = np.array([self._prizes[number] for number in lotteries])
        return self._acts[act]

    def _weights(self, event: int) -> Array:
        if event not in self._events:
            inside, weights = list(self._design.events[event]), np.zeros_like(self._prior)
            weights[inside] = self._prior[inside]
            self._events[event] = weights
        return self._events[event]


@lru_cache(maxsize=64)
def _prior_hull(assumptions: Assumptions, count: int) -> Array:
    """A basis of the allowed priors' span. Facts that leave no room hold as equalities."""
    cone = prior_cone(assumptions, count)
    basis, forms = cone.basis, cone.forms
    while basis.shape[1] > 1 and not np.all(forms >= 0):
        forms = forms[np.any(forms != 0, axis=1)]
        answer = linear.solve(forms, np.full(len(forms), STRICT), Budget())
        if not isinstance(answer, linear.Mixture):
            break
        room = kernel(forms[answer.indices])[0]
        basis, forms = product(basis, room), product(forms, room)
    return basis


def _arbitrary_point(basis: Array) -> Array:
    """A combination of the columns with unrelated weights, and no entry above 1 in size."""
    return (
        np.sin(np.arange(1, basis.shape[1] + 1) ** 2) @ linear.unit_rows(basis.T) / basis.shape[1]
    )
