"""Choquet integrals as bilinear forms, on no more events than occur.

Rank a prospect's prizes x₁ ≥ x₂ ≥ ... on its event A, let Uᵢ be the states that give one of the
first i, and let W be the states that count as already won: none under naive Bayes, and all those
off A under Dempster-Shafer. The prospect's value, times ν(A ∪ W) − ν(W), is

    Σ u(xᵢ) (ν(Uᵢ ∪ W) − ν(Uᵢ₋₁ ∪ W)).

That factor is the same for both acts of a comparison, and positive, so it cancels. Weights that
grow with inclusion on any list of events extend to a capacity: give every other event the greatest
weight of a listed one inside it. Events are bit masks of states here.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from axioms.support.arrays import Array, integers
from axioms.support.relation import STRICT, TIE, WEAK
from representations.theories.prospects import OFF_EVENT, Prospects


@dataclass(frozen=True, eq=False)
class Capacity:
    """A utility, and the weights of some events with Ω among them, each up to a positive factor."""

    utility: Array
    weights: dict[int, Any]

    @cached_property
    def _heaviest_first(self) -> list[tuple[int, Any]]:
        return sorted(self.weights.items(), key=lambda item: item[1], reverse=True)

    def weight(self, event: int) -> Any:
        if event in self.weights:
            return self.weights[event]
        return next((weight for part, weight in self._heaviest_first if not part & ~event), 0)


def mask_of(states: Iterable[int]) -> int:
    return sum(1 << state for state in states)


def covering_pairs(events: Sequence[int], states: int) -> list[tuple[int, int]]:
    """(i, j) where event j lies inside event i with none between. Events are in rising order."""
    lacking = [
        mask_of(i for i, event in enumerate(events) if not event >> s & 1) for s in range(states)
    ]
    inside, pairs = [], []
    for i, event in enumerate(events):
        rest = (1 << i) - 1
        for state, others in enumerate(lacking):
            if not event >> state & 1:
                rest &= others
        inside.append(rest)
        while rest:
            j = rest.bit_length() - 1
            pairs.append((i, j))
            rest &= ~(inside[j] | 1 << j)
    return pairs


class Integrals:
    """The prospects' prizes, each with the states that give it, and the states already won."""

    def __init__(self, prospects: Prospects, counts_rest_as_won: bool) -> None:
        self.prospects, family = prospects, prospects.family
        self.states = len(family.states)
        self.everything = (1 << self.states) - 1
        self.events = [mask_of(np.flatnonzero(mask).tolist()) for mask in family.events]
        self.won = [self.everything & ~event if counts_rest_as_won else 0 for event in self.events]
        self.cells: list[dict[int, int]] = []
        for lotteries in prospects.lotteries.tolist():
            cells: dict[int, int] = {}
            for state, lottery in enumerate(lotteries):
                cells[lottery] = cells.get(lottery, 0) | 1 << state
            cells.pop(OFF_EVENT, None)
            self.cells.append(cells)

    def ranks(self, utility: Array) -> list[int]:
        """Each lottery's place, from the best. Equals keep their order."""
        worth = (self.prospects.prizes[:-1].astype(object) @ utility.astype(object)).tolist()
        return np.argsort(sorted(range(len(worth)), key=worth.__getitem__, reverse=True)).tolist()

    def chain(self, prospect: int, ranks: list[int]) -> list[tuple[int, int, int]]:
        """From the best prize down: the lottery, and the events won without it and with it."""
        cells, chain = self.cells[prospect], []
        won = self.won[self.prospects.event[prospect]]
        for lottery in sorted(cells, key=ranks.__getitem__):
            chain.append((lottery, won, won := won | cells[lottery]))
        return chain


class Layout:
    """Some comparisons under one ranking of the prizes, on the weights of `events`.

    Comparison `rows[row[t]]` has the term `sign[t] · u(lottery[t]) · ν(events[column[t]])`. Fact k
    is `Σ factors[k] · ν(events[columns[k]])`, of two terms, and stands in `relations[k]` to zero.
    The first event is ∅, whose weight is zero, and the last is Ω.
    """

    def __init__(self, integrals: Integrals, rows: Array, ranks: list[int]) -> None:
        prospects, everything = integrals.prospects, integrals.everything
        sides = prospects.left[rows].tolist(), prospects.right[rows].tolist()
        self.chains = {j: integrals.chain(j, ranks) for j in {*sides[0], *sides[1]}}
        terms = [
            term
            for sign, side in zip((1, -1), sides, strict=True)
            for row, prospect in enumerate(side)
            for lottery, without, within in self.chains[prospect]
            for term in ((row, sign, lottery, within), (row, -sign, lottery, without))
        ]
        self.grounds = prospects.conditioned_on(rows)
        facts = [
            (integrals.events[event] | integrals.won[event], 1, integrals.won[event], -1, STRICT)
            for event in [*self.grounds, 0]
        ]
        assumed = prospects.family.design.assumptions
        facts += [(mask_of(states), 1, 0, 0, STRICT) for _, states in assumed.possible]
        for known in assumed.prior:
            event = mask_of(known.event)
            for part, low, high in (
                (event, known.low, known.high),
                (everything & ~event, 1 - known.high, 1 - known.low),
            ):
                kind = TIE if known.is_exact else WEAK
                facts.append((part, low.denominator, everything, -low.numerator, kind))
                if not known.is_exact:
                    facts.append((part, -high.denominator, everything, high.numerator, WEAK))
        listed = {0, *(term[3] for term in terms), *(f[i] for f in facts for i in (0, 2))}
        self.events = events = sorted(listed)
        place = {event: column for column, event in enumerate(events)}
        table = np.array([(*term[:3], place[term[3]]) for term in terms], dtype=np.int64)
        self.row, self.sign, self.lottery, self.column = table.reshape(-1, 4).T
        pairs = covering_pairs(events, integrals.states)
        self.columns = np.array([(place[f[0]], place[f[2]]) for f in facts] + pairs)
        self.factors = integers([(f[1], f[3]) for f in facts] + [(1, -1)] * len(pairs))
        self.relations = np.array([f[4] for f in facts] + [WEAK] * len(pairs))
        self.rows = rows

    def matrices(self, prizes: Array) -> Array:
        """[comparison, event other than ∅, ...], where `prizes` has a row for each lottery."""
        table = np.zeros((len(self.rows), len(self.events), *prizes.shape[1:]), dtype=prizes.dtype)
        np.add.at(table, (self.row, self.column), (prizes[self.lottery].T * self.sign).T)
        return table[:, 1:]

    def facts(self, kept: Array | slice = slice(None)) -> Array:
        """These facts as forms on the weights of the events other than ∅."""
        columns, factors = self.columns[kept], self.factors[kept]
        table = np.zeros((len(columns), len(self.events)), dtype=factors.dtype)
        np.add.at(table, (np.arange(len(columns))[:, None], columns), factors)
        return table[:, 1:]
