"""The graphs of a family: one for each event, on the acts compared there.

Write f R_A g when a path leads from f down to g in A's graph, and f P_A g when some such path has
a strict step.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from axioms.preferences.family import Family
from axioms.support.arrays import Array, renumbered
from axioms.support.digraph import Digraph, has_cycle
from axioms.support.relation import STRICT


@dataclass(frozen=True, eq=False)
class EventGraph:
    """One event's graph. Its methods take acts by their numbers in the family."""

    acts: Array
    graph: Digraph

    def nodes(self, acts: Array) -> Array:
        return np.searchsorted(self.acts, acts)

    def ranks(self, upper: Array, lower: Array) -> Array:
        """STRICT where upper P lower, WEAK where only upper R lower, else 0."""
        return self.graph.ranks(self.nodes(upper), self.nodes(lower))

    def path(self, upper: int, lower: int, strict: bool = False) -> list[int]:
        """The comparisons on a shortest path from one act down to another."""
        start, end = self.nodes(np.array([upper, lower])).tolist()
        return self.graph.indices[self.graph.path(start, end, strict)].tolist()


class Graphs:
    """All events' graphs, stacked as one whose nodes are (event, act).

    `suspects` marks the comparisons that some representation fails. The rest have that
    representation, so every witness holds a suspect, and the search starts from those.
    """

    def __init__(self, family: Family, suspects: Array | None = None) -> None:
        self.family = family
        count, acts = len(family), len(family.acts)
        offsets = family.event * acts
        ends = np.concatenate([offsets + family.left, offsets + family.right])
        keys, nodes = renumbered(ends, len(family.events) * acts)
        self.node_event, self.node_act = np.divmod(keys, max(1, acts))
        self.starts = np.searchsorted(self.node_event, np.arange(len(family.events) + 1))
        self.better, self.worse = nodes[:count], nodes[count:]
        self.whole = Digraph.of(
            len(keys), self.better, self.worse, family.relation, np.arange(count)
        )
        self._suspects = np.ones(count, dtype=bool) if suspects is None else suspects
        self._at: dict[int, EventGraph] = {}

    @cached_property
    def kept(self) -> Array:
        """The comparisons that remain once strong components that break ordering are set aside."""
        if not self._suspects.any():
            return ~self._suspects
        return ~self.whole.in_strict_cycle[: len(self.family)]

    @cached_property
    def suspects(self) -> Array:
        """The suspects among the comparisons that are kept."""
        return self._suspects & self.kept

    @cached_property
    def suspect_events(self) -> list[int]:
        return np.unique(self.family.event[self.suspects]).tolist()

    def span(self, event: int) -> slice:
        """The event's nodes in the stacked graph."""
        return slice(self.starts[event], self.starts[event + 1])

    def acts_at(self, event: int) -> Array:
        """The acts compared at the event, in order."""
        return self.node_act[self.span(event)]

    def components_at(self, event: int) -> Array:
        """For those acts, which are connected by the pairs asked, whatever the answers."""
        return self.whole.component[self.span(event)]

    def kept_at(self, event: int) -> Array:
        indices = self.family.by_event[event]
        return indices[self.kept[indices]]

    def at(self, event: int) -> EventGraph:
        """The event's graph, without what is set aside."""
        if event not in self._at:
            indices, first, acts = self.kept_at(event), self.starts[event], self.acts_at(event)
            better, worse = self.better[indices] - first, self.worse[indices] - first
            graph = Digraph.of(len(acts), better, worse, self.family.relation[indices], indices)
            self._at[event] = EventGraph(acts, graph)
        return self._at[event]

    def verb(self, rank: int) -> str:
        return "above" if rank == STRICT else "at least as high as"


def merging_closes_cycle(components: Array, labels: Array) -> bool:
    """Whether some answers would give a strict cycle once nodes with one label are merged.

    They would exactly when components and labels, joined by their nodes, form a cycle.
    """
    distinct, merged = renumbered(labels)
    if len(distinct) == len(labels):
        return False
    parts, owners = renumbered(components)
    return has_cycle(len(parts) + len(distinct), owners, merged + len(parts))
