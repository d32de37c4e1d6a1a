"""A family's comparisons, as comparisons between prospects.

A prospect is an act cut down to the event at which it is compared. Every theory here values an
act after news A by its prizes on A alone, so acts that agree on A are one prospect there. A
prospect is certain if it has one prize throughout, and all the theories then value it alike.
"""

import math
from functools import cached_property

import numpy as np

from axioms.preferences.family import Family
from axioms.support.arrays import Array, classes, integers, product

OFF_EVENT = -1


class Prospects:
    """Comparison k is between the prospects `left[k]` and `right[k]`.

    `lotteries[prospect, state]` is a lottery or OFF_EVENT, and `prizes[lottery, outcome] / scale`
    a chance. `prizes` has a last row of zeros, which OFF_EVENT picks.
    """

    def __init__(self, family: Family) -> None:
        self.family, count = family, len(family.acts)
        sides = np.concatenate([family.left, family.right])
        keys = np.tile(family.event, 2) * count + sides
        keys, first, pair = np.unique(keys, return_index=True, return_inverse=True)
        events, acts = np.divmod(keys, max(count, 1))
        table = np.where(family.events[events], family.acts[acts], OFF_EVENT)
        _, kept, prospect = np.unique(classes(table), return_index=True, return_inverse=True)
        self.left, self.right = prospect[pair].reshape(2, -1)
        self.lotteries: Array = table[kept]
        self.event: Array = events[kept]
        self.masks: Array = family.events[self.event].astype(np.int64)
        self._first_side = first[kept]
        # The highest-numbered lottery, which is the prize of a certain prospect.
        self.prize: Array = self.lotteries.max(axis=1, initial=OFF_EVENT)
        self.is_certain: Array = np.all(
            (self.lotteries == self.prize[:, None]) | (self.lotteries == OFF_EVENT), axis=1
        )
        self.scale = family.scale or math.lcm(*family.denominators.tolist())
        numerators = family.numerators
        if family.scale is None:
            numerators = numerators * (self.scale // family.denominators.astype(object))[:, None]
        self.prizes: Array = integers([*numerators.tolist(), [0] * len(family.outcomes)])

    def payoffs(self, utility: Array, prospects: Array | slice = slice(None)) -> Array:
        """`scale` times the expected utility in each state, and zero off the event."""
        return product(self.prizes, utility)[self.lotteries[prospects]]

    def name(self, prospect: int) -> tuple[str, str]:
        """The names of an act and an event under which the prospect is compared."""
        family, design = self.family, self.family.design
        side, row = divmod(int(self._first_side[prospect]), len(family))
        act, event = family.links[row, [2 * side, 3]].tolist()
        return design.acts.names[act], design.events.names[event]

    @cached_property
    def chances(self) -> Array:
        """`prizes / scale` in floats."""
        return (self.prizes / self.scale).astype(float)

    def conditioned_on(self, rows: Array) -> dict[int, int]:
        """For each event other than Ω among these comparisons, one that is made at it."""
        pairs = zip(self.family.event[rows].tolist(), rows.tolist(), strict=True)
        return {event: row for event, row in pairs if event}
