"""A guess at a capacity and a utility, by descent under one ranking of the prizes.

The integral is continuous where two prizes change places, so the caller ranks them again by the
utility that a descent ends at, and goes on from there.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np

from axioms.support.arrays import Array, product
from axioms.support.relation import STRICT
from representations.bilinear.cone import Cone
from representations.exact.linear import floats
from representations.theories.capacities import Capacity, Layout
from representations.theories.guessing import TIGHT, nearest
from representations.theories.prospects import Prospects

# Only speed rests on these.
_DENSE = 150  # events, past which sparse steps are quicker
_FACT_WEIGHT = 10.0  # of a fact on the utility, whose margin is then a tenth of its length


class CapacitySurface:
    """A point is the utility's coordinates, then the weights of the events other than ∅.

    It is the capacity whose scale grows to make room for the margins.
    """

    def __init__(self, prospects: Prospects, layout: Layout, tastes: Cone) -> None:
        self.prospects, self.layout, self.size = prospects, layout, tastes.size
        on_outcomes = floats(tastes.basis.ravel()).reshape(tastes.basis.shape)
        self.prizes = (prospects.chances @ on_outcomes)[layout.lottery] * layout.sign[:, None]
        self.prizes /= np.ptp(on_outcomes, axis=0).max(initial=1e-300)
        self.on_tastes = _FACT_WEIGHT * tastes.units
        self.factors = floats(layout.factors)
        self.factors /= np.abs(self.factors).max(axis=1, keepdims=True)
        relation = prospects.family.relation[layout.rows]
        self.relations = np.concatenate([relation, layout.relations, tastes.relations])
        events = len(layout.events)
        self.work = 150 + len(layout.row) / 10 + min(events**3 / 3000, 15 * events)
        self.is_pinned = False  # whether the utility stays as it is

    def values(self, point: Array) -> Array:
        layout = self.layout
        self.utility, self.weights = point[: self.size], np.append(0.0, point[self.size :])
        self.worth = self.prizes @ self.utility
        gaps = np.bincount(layout.row, self.worth * self.weights[layout.column], len(layout.rows))
        facts = (self.factors * self.weights[layout.columns]).sum(axis=1)
        on_tastes = self.on_tastes @ self.utility * self.weights[-1] / _FACT_WEIGHT
        return np.concatenate([gaps, facts, on_tastes])

    def slopes(self, rows: Array) -> Any:
        layout, size = self.layout, self.size
        count, facts = len(layout.rows), len(layout.columns)
        place = np.full(len(self.relations), -1)
        place[rows] = np.arange(len(rows))
        t, k = (
            np.flatnonzero(place[layout.row] >= 0),
            np.flatnonzero(place[count : count + facts] >= 0),
        )
        x = np.flatnonzero(place[count + facts :] >= 0)
        by_term, by_taste = place[layout.row[t]], place[count + facts + x]
        on_tastes = self.on_tastes[x] / _FACT_WEIGHT
        on_utility = [
            self.prizes[t] * self.weights[layout.column[t], None],
            on_tastes * self.weights[-1],
        ]
        # Column 0 is the weight of ∅, and is dropped.
        i = [
            by_term,
            np.repeat(place[count + k], 2),
            by_taste,
            np.repeat(np.append(by_term, by_taste), size),
        ]
        events = np.concatenate(
            [layout.column[t], layout.columns[k].ravel(), np.full(len(x), len(self.weights) - 1)]
        )
        j = [
            np.where(events > 0, events + size, 0),
            np.tile(np.arange(1, size + 1), len(t) + len(x)),
        ]
        entries = [
            self.worth[t],
            self.factors[k].ravel(),
            on_tastes @ self.utility,
            np.concatenate(on_utility).ravel(),
        ]
        lines, columns, numbers = (np.concatenate(each) for each in (i, j, entries))
        width = size + len(self.weights)
        if len(self.weights) > _DENSE:
            from scipy.sparse import csr_array

            return csr_array((numbers, (lines, columns)), (len(rows), width))[:, 1:]
        return np.bincount(lines * width + columns, numbers, len(rows) * width).reshape(-1, width)[
            :, 1:
        ]

    def lengths(self, point: Array) -> Array:
        lengths = np.full(len(point), max(1.0, abs(point[-1])))
        lengths[: self.size] = 0 if self.is_pinned else np.abs(point[: self.size]).max() / 2
        return lengths

    def rounded(self, point: Array, utility: Array, sizes: tuple[int, ...]) -> Iterator[Capacity]:
        """Exact weights near a point that fits, at which its tight rows are exactly tight."""
        layout, count = self.layout, len(self.layout.rows)
        tight = (np.abs(self.values(point)) < TIGHT) & (self.relations != STRICT)
        equations = layout.facts(tight[count : count + len(layout.columns)])
        if tight[:count].any():
            worth = product(self.prospects.prizes, utility).astype(object)
            equations = np.concatenate([equations, layout.matrices(worth)[tight[:count]]])
        for size in sizes:
            weights = nearest(point[self.size :] / point[-1], size, equations).tolist()
            yield Capacity(utility, dict(zip(layout.events[1:], weights, strict=True)))
