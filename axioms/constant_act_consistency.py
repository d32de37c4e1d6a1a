"""Constant-act consistency: news does not change tastes.

It is violated when the relations between constant acts, pooled over all events, have a strict
cycle.
"""

from collections.abc import Iterator

import numpy as np

from axioms.finding import Witness
from axioms.graphs import Graphs, merging_closes_cycle


def witnesses(graphs: Graphs) -> Iterator[Witness]:
    family = graphs.family
    if not graphs.suspect_events or not testable(graphs):
        return
    constant = np.flatnonzero(family.is_constant[graphs.node_act])
    shared_node = np.zeros(len(family.acts), dtype=np.int64)
    shared_node[graphs.node_act[constant]] = constant
    new_node = np.arange(graphs.whole.size)
    new_node[constant] = shared_node[graphs.node_act[constant]]
    pooled = graphs.whole.only(graphs.kept[graphs.whole.indices]).merged(new_node)
    cycle = pooled.strict_cycle()
    if cycle is not None:
        cited = family.act_names(pooled.indices[cycle])
        names = [name for act, name in cited.items() if family.is_constant[act]]
        reason = (
            f"{', '.join(names[:-1])} and {names[-1]} give the same in every state, "
            "so no news should change their order."
        )
        yield Witness.of(pooled.indices[cycle], reason)


def testable(graphs: Graphs) -> bool:
    constant = graphs.family.is_constant[graphs.node_act]
    if not constant.any():
        return False
    return merging_closes_cycle(graphs.whole.component[constant], graphs.node_act[constant])
