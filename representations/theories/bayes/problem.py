"""The one question: are there beliefs and a utility, shared by all, that meet these comparisons?

Comparison k, made at A, says `μᵀ D_k u` >, >= or = 0, where D_k is f − g. Its μ is A's own belief
if A has one, and otherwise the prior with its weights off A zeroed. Verdicts, null events, the
rungs of `fails_at`, conflicts and ranges are all this question with other fields.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from axioms.preferences.family import Family
from axioms.support.arrays import Array, product, widened
from axioms.support.relation import satisfied
from representations.exact.algebraic import is_rational

PRIOR = 0  # the prior is the belief of event 0, Ω
UTILITY = -1


@dataclass(frozen=True, eq=False)
class Condition:
    """`form` stands in `relation` to zero: on the belief given event `about`, or on UTILITY."""

    about: int
    form: Array
    relation: int


@dataclass(frozen=True, eq=False)
class Solution:
    """A utility and beliefs by event, each up to a positive factor.

    An event with no belief of its own uses the prior's conditional.
    """

    utility: Array
    beliefs: dict[int, Array]

    @property
    def is_rational(self) -> bool:
        return all(map(is_rational, [self.utility, *self.beliefs.values()]))

    def weights(self, family: Family) -> Array:
        """Each event's weights on the states."""
        prior = self.beliefs.get(PRIOR, np.zeros(len(family.states), dtype=np.int64))
        table = (family.events * prior).astype(np.result_type(prior, *self.beliefs.values()))
        for event, belief in self.beliefs.items():
            table[event] = belief
        return table

    def gaps(self, family: Family, rows: Array) -> Array:
        """How far each comparison's left act is ahead, each up to a positive factor."""
        weights, columns = self.weights(family), (family.event, family.left, family.right)
        event, left, right = columns if len(rows) == len(family) else (c[rows] for c in columns)
        if self.utility.dtype == float:
            weights /= np.maximum(np.abs(weights).sum(axis=1, keepdims=True), 1e-300)
            prizes = (family.numerators / family.denominators[:, None]).astype(float) @ self.utility
            by_state = prizes[family.acts]
        else:
            prizes = product(family.numerators, self.utility)
            weights, prizes = widened(weights, prizes, 2 * len(family.states))
            by_state = prizes[family.acts]
            if family.scale is None:
                by_state = by_state * (
                    family.act_scales[:, None] // family.denominators.astype(object)[family.acts]
                )
        if len(weights) * len(family.acts) > 4 * len(rows):
            ahead, behind = ((by_state[act] * weights[event]).sum(axis=1) for act in (left, right))
        else:
            values, offsets = (weights @ by_state.T).ravel(), event * len(family.acts)
            ahead, behind = values[offsets + left], values[offsets + right]
        if family.scale is None and self.utility.dtype != float:
            return ahead * family.act_scales[right] - behind * family.act_scales[left]
        return ahead - behind

    def fails(self, family: Family, rows: Array) -> Array:
        """Which of the comparisons this exact solution does not reproduce."""
        unbelieved = ~np.any(self.weights(family) != 0, axis=1)
        failed = ~satisfied(self.gaps(family, rows), family.relation[rows])
        return failed | unbelieved[family.event[rows]] if unbelieved.any() else failed


@dataclass(frozen=True, eq=False)
class Problem:
    """`rows` are indices of comparisons, in order, and `blocks` the events with their own belief.

    Events that use the prior must have positive mass. So must each mask in `possible`, and the
    states in `null` have none. Unless `confined`, an event's own belief may lie anywhere in Ω.
    Unless `assumed`, the utility may have any shape. The prior always obeys the assumptions.
    """

    family: Family
    rows: Array
    blocks: tuple[int, ...] = (PRIOR,)
    confined: bool = True
    assumed: bool = True
    null: Array | None = None
    possible: tuple[Array, ...] = ()
    conditions: tuple[Condition, ...] = ()
    wants_proof: bool = False  # whether a refutation is worth time to make independent of Z3

    @classmethod
    def of(cls, family: Family) -> "Problem":
        """Is the family Bayesian, with no null event?"""
        return cls(family, np.arange(len(family)))

    def part(self, blocks: list[int]) -> "Problem":
        """The problem that these blocks pose by themselves."""
        events = np.flatnonzero(np.isin(self.block_of, blocks)).tolist()
        rows = np.sort(np.concatenate([self.family.by_event[event] for event in events]))
        if len(self.rows) < len(self.family):
            rows = np.intersect1d(rows, self.rows, assume_unique=True)
        conditions = tuple(c for c in self.conditions if c.about == UTILITY or c.about in events)
        ordered = tuple(sorted(blocks, key=lambda block: block != PRIOR))
        return replace(self, rows=rows, blocks=ordered, conditions=conditions)

    @property
    def unknowns(self) -> int:
        """The size of the relaxation, before any reduction."""
        return len(self.blocks) * len(self.family.states) * (len(self.family.outcomes) - 1)

    @cached_property
    def block_of(self) -> Array:
        """For each event, the event whose belief it uses."""
        owners = np.zeros(len(self.family.events), dtype=np.int64)
        owners[list(self.blocks)] = self.blocks
        return owners

    @cached_property
    def events(self) -> Array:
        """The events that are conditioned on."""
        return np.flatnonzero(self.conditioned_on(self.rows))

    def conditioned_on(self, rows: Array) -> Array:
        """A mask of the events that these rows, or the conditions, are about."""
        used = np.zeros(len(self.family.events), dtype=bool)
        used[self.family.event[rows]] = True
        used[[c.about for c in self.conditions if c.about != UTILITY]] = True
        return used

    @cached_property
    def known_positive(self) -> list[Array]:
        """Masks of the sets that the prior must give mass, whichever events are null."""
        states = np.arange(len(self.family.states))
        assumed = (np.isin(states, list(s)) for _, s in self.family.design.assumptions.possible)
        return [self.family.events[PRIOR], *self.possible, *assumed]
