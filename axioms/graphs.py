"""The graphs of a family: one for each event, on the acts compared there.

Write f R_A g when a path leads from f down to g in A's graph, and f P_A g when some such path has
a strict step. Inside a strict cycle every act is above every other, which would break any axiom
that touches it. So comparisons that contradict each other are set aside, and break ordering alone.
"""

from collections.abc import Callable
from copy import copy
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

import numpy as np

from axioms.preferences.dominance import StochasticDominance
from axioms.preferences.family import Family
from axioms.support.arrays import (
    Array,
    batches,
    classes,
    first_of_each,
    grouped,
    matches,
    renumbered,
)
from axioms.support.digraph import Digraph, has_cycle
from axioms.support.relation import TIE

# Work is passed on in lumps of this many microseconds, so that small families are judged in full
# even when the budget has gone on something else.
_LUMP = 50_000
_ENTRIES_PER_MICROSECOND = 50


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
    `spend` is told of work in microseconds, and may raise to stop it.
    """

    def __init__(
        self,
        family: Family,
        suspects: Array | None = None,
        spend: Callable[[float], None] = lambda work: None,
    ) -> None:
        self.family = family
        count, acts = len(family), len(family.acts)
        offsets = family.event * acts
        ends = np.concatenate([offsets + family.left, offsets + family.right])
        self._keys, nodes = renumbered(ends, len(family.events) * acts)
        self.node_event, self.node_act = np.divmod(self._keys, max(1, acts))
        self.first_node = np.searchsorted(self.node_event, np.arange(len(family.events) + 1))
        self.better, self.worse = nodes[:count], nodes[count:]
        self.whole = Digraph.of(
            len(self._keys), self.better, self.worse, family.relation, np.arange(count)
        )
        self._spend, self._unspent = spend, 0.0
        self._suspects = np.ones(count, dtype=bool) if suspects is None else suspects
        self._at: dict[int, EventGraph] = {}

    def count_work(self, entries: float) -> None:
        """Count the array entries that are about to be handled."""
        self._unspent += entries / _ENTRIES_PER_MICROSECOND
        if self._unspent > _LUMP:
            work, self._unspent = self._unspent, 0.0
            self._spend(work)

    # What was asked, whatever the answers.

    def span(self, event: int) -> slice:
        """The event's nodes in the stacked graph."""
        return slice(self.first_node[event], self.first_node[event + 1])

    def acts_at(self, event: int) -> Array:
        """The acts compared at the event, in order."""
        return self.node_act[self.span(event)]

    def components_at(self, event: int) -> Array:
        """For those acts, which are connected by the pairs asked."""
        return self.whole.component[self.span(event)]

    def node(self, events: Array, acts: Array) -> Array:
        """Each act's node at its event, or -1 if it is not compared there."""
        keys = events * len(self.family.acts) + acts
        places = np.minimum(np.searchsorted(self._keys, keys), len(self._keys) - 1)
        return np.where((acts >= 0) & (self._keys[places] == keys), places, -1)

    @cached_property
    def is_constant(self) -> Array:
        """Which nodes are constant acts."""
        return self.family.is_constant[self.node_act]

    @cached_property
    def fingerprints(self) -> Array:
        """[act, state]. Acts that are equal on an event have equal sums over it; few others do."""
        acts = self.family.acts
        # Sums stay below 2**53, so floats hold them exactly in whatever order they are added.
        bound = (1 << 53) // (acts.shape[1] * max(1, len(self.family.denominators)))
        return acts * (_scattered(acts.shape[1]) % bound).astype(float)

    @cached_property
    def twin(self) -> Array:
        """For each node, the first at its event whose act is the same on that event."""
        family, twin = self.family, np.arange(self.whole.size)
        nodes = twin[self.first_node[1] :]
        sums = np.zeros(len(nodes))
        for batch in batches(np.arange(len(nodes)), len(family.states)):
            self.count_work(len(batch) * len(family.states) / 10)
            acts, events = self.node_act[nodes[batch]], self.node_event[nodes[batch]]
            sums[batch] = np.einsum("ij,ij->i", self.fingerprints[acts], family.events[events])
        order = np.lexsort((sums, self.node_event[nodes]))
        nodes, sums = nodes[order], sums[order]
        repeats = (sums[1:] == sums[:-1]) & (np.diff(self.node_event[nodes]) == 0)
        for event in sorted(set(self.node_event[nodes[1:][repeats]].tolist())):
            acts = self.acts_at(event)
            self.count_work(len(acts) * len(family.states))
            labels = classes(family.acts[acts][:, family.events[event]])
            _, first, places = np.unique(labels, return_index=True, return_inverse=True)
            twin[self.span(event)] = self.first_node[event] + first[places]
        return twin

    @cached_property
    def _dominance(self) -> StochasticDominance | None:
        family, order = self.family, self.family.design.order
        return StochasticDominance(family.numerators, family.denominators, order) if order else None

    def evident(self, upper: Array, lower: Array) -> Array:
        """Which lotteries are their partners, or dominate them in the assumed order."""
        if self._dominance is None:
            return upper == lower
        self.count_work(len(upper) * len(self.family.outcomes))
        return self._dominance.holds(upper, lower)

    # What was answered.

    @cached_property
    def crossed_bounds(self) -> Array:
        """Rows of two edges q ≥ f ≥ p, neither strict, where the constant act p dominates q.

        Stating two beliefs for one question does this. With a strict edge, q P p would break
        monotonicity instead.
        """
        graph, found = self.whole, [np.zeros((0, 2), dtype=np.int64)]
        from_constant = self.is_constant[graph.tails]
        edges = np.flatnonzero(~graph.strict & (from_constant != self.is_constant[graph.heads]))
        if len(edges) < 2 or not self._suspects.any() or self._dominance is None:
            return found[0]
        edges = edges[first_of_each(graph.tails[edges] * graph.size + graph.heads[edges])]
        ceilings, floors = edges[from_constant[edges]], edges[~from_constant[edges]]
        lottery = self.family.acts[self.node_act, 0]
        for batch in batches(ceilings, np.bincount(graph.tails[floors], minlength=1).max()):
            i, j = matches(graph.heads[batch], graph.tails[floors])
            q, p = lottery[graph.tails[batch[i]]], lottery[graph.heads[floors[j]]]
            crossed = (p != q) & self.evident(p, q)
            found.append(np.column_stack([batch[i][crossed], floors[j][crossed]]))
        return np.concatenate(found)

    @cached_property
    def set_aside(self) -> Array:
        """The comparisons in strong components that break ordering."""
        if not self._suspects.any():
            return self._suspects
        return self.whole.in_strict_cycle[: len(self.family)]

    @cached_property
    def contradictory(self) -> Array:
        """Those, and the comparisons in cycles that the assumed order closes."""
        if not self.crossed_bounds.size:
            return self.set_aside
        graph, (ceilings, floors) = self.whole, self.crossed_bounds.T
        closed = graph.with_strict(graph.heads[floors], graph.tails[ceilings])
        return closed.in_strict_cycle[: len(self.family)]

    @cached_property
    def kept(self) -> Digraph:
        """The stacked graph without what is set aside."""
        aside = self.set_aside
        return self.whole.only(~aside[self.whole.indices]) if aside.any() else self.whole

    @cached_property
    def suspects(self) -> Array:
        """The suspects among the comparisons that are kept."""
        return self._suspects & ~self.set_aside

    @cached_property
    def is_suspect(self) -> Array:
        """Which events have a suspect."""
        return np.bincount(self.family.event[self.suspects], minlength=len(self.family.events)) > 0

    @cached_property
    def suspect_part(self) -> Digraph:
        """The kept graph at events with a suspect and a strict step: one-event witnesses' home."""
        events = self.node_event[self.kept.tails]
        has_strict = np.bincount(events[self.kept.strict], minlength=len(self.is_suspect)) > 0
        edges = (self.is_suspect & has_strict)[events]
        return self.kept if edges.all() else self.kept.only(edges)

    @cached_property
    def twins_merged(self) -> Digraph:
        """The suspect part, with acts merged where they are equal on their event."""
        return self.suspect_part.merged(self.twin)

    @cached_property
    def doubted(self) -> "Graphs":
        """The same pairs with nothing set aside, and contradictory ones strict both ways round."""
        doubtful, other = self.contradictory, copy(self)
        for name in ("is_suspect", "suspect_part", "twins_merged", "_edges_by_event"):
            vars(other).pop(name, None)
        relation = np.where(doubtful, TIE, self.family.relation)
        graph = Digraph.of(
            self.whole.size, self.better, self.worse, relation, np.arange(len(doubtful))
        )
        other.kept = replace(graph, strict=graph.strict | doubtful[graph.indices])
        other.suspects, other._at = self._suspects | doubtful, {}
        return other

    @cached_property
    def _edges_by_event(self) -> list[Array]:
        return grouped(self.node_event[self.kept.tails], len(self.family.events))

    def at(self, event: int) -> EventGraph:
        """The event's own part of the kept graph."""
        if event not in self._at:
            part, first = self.kept.only(self._edges_by_event[event]), self.first_node[event]
            acts = self.acts_at(event)
            graph = replace(
                part, size=len(acts), tails=part.tails - first, heads=part.heads - first
            )
            self._at[event] = EventGraph(acts, graph)
        return self._at[event]


def merging_closes_cycle(graph: Digraph, new_node: Array) -> bool:
    """Whether some answers to the graph's pairs have a strict cycle only once nodes are merged.

    They do exactly when components and merged nodes, joined by the nodes they share, form a cycle.
    """
    shared = np.flatnonzero(np.bincount(new_node)[new_node] > 1)
    if not shared.size:
        return False
    parts, owners = renumbered(graph.component[shared], graph.size)
    distinct, merged = renumbered(new_node[shared], graph.size)
    return has_cycle(len(parts) + len(distinct), owners, merged + len(parts))


def merging_is_in_doubt(graphs: Graphs, new_node: Array) -> bool:
    """Whether merging closes a cycle among the strict cycles that doubted comparisons make."""
    graph = graphs.doubted.kept
    return merging_closes_cycle(graph.only(graph.merged(new_node).in_strict_cycle), new_node)


@lru_cache(maxsize=16)
def _scattered(count: int) -> Array:
    """Numbers with no simple linear relation. Only speed rests on that."""
    return np.array([pow(48271, 7 + i, (1 << 61) - 1) for i in range(count)], dtype=np.int64)
