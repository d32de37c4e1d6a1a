"""Consequentialism: once A is known, what an act gives off A does not matter.

It is violated when A's graph has a strict cycle once acts that are equal on A are merged.
"""

from collections.abc import Iterator

import numpy as np

from axioms.finding import Witness
from axioms.graphs import Graphs, merging_adds_to_cycles, merging_closes_cycle


def testable(graphs: Graphs) -> bool:
    return any(
        merging_closes_cycle(graphs.components_at(event), twin) for event, twin in graphs.twins()
    )


def witnesses(graphs: Graphs) -> Iterator[Witness]:
    for event, twin in graphs.twins(graphs.may_witness):
        if (cycle := graphs.at(event).graph.merged(twin).strict_cycle()) is not None:
            yield _witness(graphs, event, cycle)


def in_doubt(graphs: Graphs) -> bool:
    doubted = graphs.doubted
    return any(
        merging_adds_to_cycles(doubted.at(event).graph, twin)
        for event, twin in graphs.twins(doubted.may_witness)
    )


def _witness(graphs: Graphs, event: int, cycle: list[int]) -> Witness:
    family, acts, graph = graphs.family, graphs.acts_at(event), graphs.at(event).graph
    arrivals, departures = graph.heads[np.roll(cycle, 1)], graph.tails[cycle]
    names = family.act_names(graph.indices[cycle])
    twins = [
        f"{names[acts[departure]]} and {names[acts[arrival]]}"
        for arrival, departure in zip(arrivals, departures, strict=True)
        if arrival != departure
    ]
    reason = (
        f"{twins[0]} are the same on {family[graph.indices[cycle[0]]].given}"
        + "".join(f", as are {pair}" for pair in twins[1:])
        + ". The ranking turns on states that have been ruled out."
    )
    return Witness.of(graph.indices[cycle], reason)
