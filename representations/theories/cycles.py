"""Comparisons that no monotone theory allows, whatever its beliefs.

At one event a prospect that is at least as good in every state is worth at least as much, and a
certain prize is worth the same at every event. So a cycle of such steps and comparisons, one of
them strict, refutes maxmin and Choquet alike. It only points the engine to them.
"""

import numpy as np

from axioms.support.arrays import Array
from axioms.support.digraph import Digraph
from axioms.support.relation import WEAK
from representations.theories.prospects import OFF_EVENT, Prospects

_MOST_ENTRIES = 2e7  # of the table of prospects against prospects, state by state


def strict_cycle(prospects: Prospects, rows: Array, on_rays: Array | None) -> Array:
    """Those of these comparisons that lie on one short cycle, if there is any.

    `on_rays` has each lottery's worth under the utilities that span the assumed shape.
    """
    sides = np.concatenate([prospects.left[rows], prospects.right[rows]])
    used, places = np.unique(sides, return_inverse=True)
    lotteries, certain, count = prospects.lotteries[used], prospects.is_certain[used], len(used)
    if count * lotteries.size > _MOST_ENTRIES:
        return rows[:0]
    # A certain prospect stands for its prize at every event.
    lotteries = np.where(certain[:, None], prospects.prize[used, None], lotteries)
    kinds, lotteries = np.unique(lotteries, return_inverse=True)
    if on_rays is None:
        is_as_good = np.eye(len(kinds), dtype=bool)
    else:
        is_as_good = np.all(on_rays[kinds, None] >= on_rays[kinds], axis=2)
    if kinds.size and kinds[0] == OFF_EVENT:
        is_as_good[0] = is_as_good[:, 0] = True
    event = prospects.event[used]
    above = (event[:, None] == event) | certain[:, None] | certain
    for column in lotteries.reshape(count, prospects.masks.shape[1]).T:
        above &= is_as_good[column][:, column]
    np.fill_diagonal(above, False)
    (better, worse), (upper, lower) = places.reshape(2, -1), above.nonzero()
    graph = Digraph.of(
        count,
        np.append(better, upper),
        np.append(worse, lower),
        np.append(prospects.family.relation[rows], np.full(len(upper), WEAK)),
        np.append(rows, np.full(len(upper), -1)),
    )
    on_cycle = graph.indices[graph.strict_cycle() or []]
    return np.unique(on_cycle[on_cycle >= 0])
