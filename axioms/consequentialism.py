"""Consequentialism: once A is known, what an act gives off A does not matter.

It is violated when A's graph has a strict cycle once acts that are equal on A are merged.
"""

from collections.abc import Iterator

import numpy as np

from axioms.finding import Witness
from axioms.graphs import Graphs, merging_closes_cycle
from axioms.support.arrays import Array, classes, renumbered


def witnesses(graphs: Graphs) -> Iterator[Witness]:
    family = graphs.family
    for event in graphs.suspect_events:
        distinct, new_node = renumbered(_on_event(graphs, event))
        if len(distinct) == len(new_node):
            continue
        at = graphs.at(event)
        cycle = at.graph.merged(new_node).strict_cycle()
        if cycle is None:
            continue
        arrivals, departures = at.graph.heads[np.roll(cycle, 1)], at.graph.tails[cycle]
        names = family.act_names(at.graph.indices[cycle])
        twins = [
            f"{names[at.acts[departure]]} and {names[at.acts[arrival]]}"
            for arrival, departure in zip(arrivals, departures, strict=True)
            if arrival != departure
        ]
        reason = (
            f"{twins[0]} are the same on {family.event_name(event)}"
            + "".join(f", as are {pair}" for pair in twins[1:])
            + ". The ranking turns on states that have been ruled out."
        )
        yield Witness.of(at.graph.indices[cycle], reason)


def testable(graphs: Graphs) -> bool:
    return any(
        merging_closes_cycle(graphs.components_at(event), _on_event(graphs, event))
        for event in range(1, len(graphs.family.events))
    )


def _on_event(graphs: Graphs, event: int) -> Array:
    """Labels for the acts compared at the event, equal where the acts are equal on it."""
    family = graphs.family
    return classes(family.acts.take(graphs.acts_at(event), axis=0)[:, family.events[event]])
