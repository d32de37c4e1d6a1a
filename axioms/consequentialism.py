"""Consequentialism: once A is known, what an act gives off A does not matter.

It is violated when A's graph has a strict cycle once acts that are equal on A are merged.
"""

from collections.abc import Iterator

import numpy as np

from axioms.finding import Witness
from axioms.graphs import Graphs, merging_closes_cycle, merging_is_in_doubt


def testable(graphs: Graphs) -> bool:
    return merging_closes_cycle(graphs.whole, graphs.twin)


def witnesses(graphs: Graphs) -> Iterator[Witness]:
    family, graph = graphs.family, graphs.suspect_part
    cycle = graphs.twins_merged.strict_cycle()
    if cycle is None:
        return
    arrivals, departures = graph.heads[np.roll(cycle, 1)], graph.tails[cycle]
    names = family.act_names(graph.indices[cycle])
    twins = [
        f"{names[graphs.node_act[departure]]} and {names[graphs.node_act[arrival]]}"
        for arrival, departure in zip(arrivals, departures, strict=True)
        if arrival != departure
    ]
    reason = (
        f"{twins[0]} are the same on {family[graph.indices[cycle[0]]].given}"
        + "".join(f", as are {pair}" for pair in twins[1:])
        + ". The ranking turns on states that have been ruled out."
    )
    yield Witness.of(graph.indices[cycle], reason)


def in_doubt(graphs: Graphs) -> bool:
    return merging_is_in_doubt(graphs, graphs.twin)
