"""A directed graph of comparisons: components, short paths, and what lies below what."""

from dataclasses import dataclass
from functools import cached_property
from graphlib import TopologicalSorter
from typing import Any

import numpy as np

from axioms.support.arrays import Array
from axioms.support.relation import STRICT, TIE, WEAK

_SMALL = 48


@dataclass(frozen=True, eq=False)
class Digraph:
    """Edge i leads from `tails[i]` down to `heads[i]`, and is comparison `indices[i]`."""

    size: int
    tails: Array
    heads: Array
    strict: Array
    indices: Array

    @classmethod
    def of(
        cls, size: int, better: Array, worse: Array, relations: Array, indices: Array
    ) -> "Digraph":
        """The graph of some comparisons, in which a tie goes both ways."""
        ties = np.flatnonzero(relations == TIE)
        return cls(
            size,
            np.concatenate([better, worse[ties]]),
            np.concatenate([worse, better[ties]]),
            np.concatenate([relations, relations[ties]]) == STRICT,
            np.concatenate([indices, indices[ties]]),
        )

    def only(self, edges: Array) -> "Digraph":
        """The graph with only these edges."""
        kept = (part[edges] for part in (self.tails, self.heads, self.strict, self.indices))
        return Digraph(self.size, *kept)

    def merged(self, new_node: Array) -> "Digraph":
        """The graph in which node i has become `new_node[i]`."""
        tails, heads = new_node[self.tails], new_node[self.heads]
        return Digraph(self.size, tails, heads, self.strict, self.indices)

    @cached_property
    def _matrix(self) -> Any:
        from scipy.sparse import csr_array

        edges = np.ones(len(self.tails)), (self.tails, self.heads)
        return csr_array(edges, shape=(self.size, self.size))

    def _components(self, connection: str) -> Array:
        if self.size > _SMALL:
            from scipy.sparse.csgraph import connected_components

            return connected_components(self._matrix, connection=connection)[1]
        # Squaring a small matrix takes less time than setting up a sparse one.
        reach = np.eye(self.size, dtype=np.float32)
        reach[self.tails, self.heads] = 1
        reach = reach + reach.T if connection == "weak" else reach
        for _ in range(self.size.bit_length()):
            reach = np.minimum(reach @ reach, 1)
        first = (reach * reach.T).argmax(axis=1) if self.size else self.tails
        return (np.cumsum(first == np.arange(self.size)) - 1)[first]

    @cached_property
    def strong(self) -> Array:
        """Each node's strong component."""
        return self._components("strong")

    @cached_property
    def component(self) -> Array:
        """Each node's component, with directions ignored."""
        return self._components("weak")

    @cached_property
    def in_strict_cycle(self) -> Array:
        """Which edges lie inside a strong component that has a strict edge."""
        tails, heads = self.strong[self.tails], self.strong[self.heads]
        broken = np.zeros(self.size, dtype=bool)
        broken[tails[(tails == heads) & self.strict]] = True
        return (tails == heads) & broken[tails]

    def strict_cycle(self) -> list[int] | None:
        """The edges, in order, of a short cycle that starts with a strict one."""
        inside = np.flatnonzero(self.in_strict_cycle)
        if not inside.size:
            return None
        core = self.only(inside)
        tails, heads = core.tails.astype(np.int64), core.heads.astype(np.int64)
        reversible = np.isin(heads * self.size + tails, tails * self.size + heads)
        starts = np.flatnonzero(core.strict & reversible)[:1]
        if not starts.size:
            starts = np.flatnonzero(core.strict)[: max(1, min(16, 200_000 // inside.size))]
        cycles = ([edge, *core.path(heads[edge], tails[edge])] for edge in starts)
        return inside[min(cycles, key=len)].tolist()

    def path(self, start: int, end: int, strict: bool = False) -> list[int]:
        """The edges of a shortest path, which must exist, with a strict step if one is asked."""
        from scipy.sparse.csgraph import breadth_first_order

        graph = self._after_strict_step if strict else self
        end += self.size * strict
        before = breadth_first_order(graph._matrix, start)[1]
        nodes = [end]
        while nodes[-1] != start:
            nodes.append(int(before[nodes[-1]]))
        on_tree = np.flatnonzero(before[graph.heads] == graph.tails)
        arriving = np.zeros(graph.size, dtype=np.int64)
        arriving[graph.heads[on_tree[::-1]]] = on_tree[::-1]
        return (arriving[nodes[-2::-1]] % max(1, len(self.tails))).tolist()

    @cached_property
    def _after_strict_step(self) -> "Digraph":
        """Two copies of the graph, where strict edges cross from the first to the second."""
        tails = np.concatenate([self.tails, self.tails + self.size])
        heads = np.concatenate([self.heads + self.size * self.strict, self.heads + self.size])
        return Digraph(
            2 * self.size, tails, heads, np.tile(self.strict, 2), np.tile(self.indices, 2)
        )

    def ranks(self, upper: Array, lower: Array) -> Array:
        """For each pair of nodes: STRICT if upper P lower, WEAK if only upper R lower, else 0.

        The graph must have no strict cycle.
        """
        starts, bits, tables = self._closure
        connected = self.component[upper] == self.component[lower]
        bit = bits[lower] * connected
        at = starts[self.strong[upper]] + (bit >> 3)
        reached, strictly = ((table[at] >> (bit & 7)) & 1 for table in tables)
        return (WEAK * reached + (STRICT - WEAK) * strictly) * connected

    @cached_property
    def _closure(self) -> tuple[Array, Array, list[Array]]:
        """For each strong component, the nodes below it and strictly below it, as packed bits.

        Bits are numbered within a component, so a scattered graph takes little room.
        """
        sizes = np.bincount(self.component)
        order = np.argsort(self.component, kind="stable")
        bits = np.empty(self.size, dtype=np.int64)
        bits[order] = np.arange(self.size) - np.repeat(np.cumsum(sizes) - sizes, sizes)
        count = int(self.strong.max()) + 1
        widths = np.zeros(count, dtype=np.int64)
        widths[self.strong] = sizes[self.component] // 8 + 1

        below, strictly = [0] * count, [0] * count
        for owner, bit in zip(self.strong.tolist(), bits.tolist(), strict=True):
            below[owner] |= 1 << bit
        steps: dict[int, dict[int, bool]] = {}
        ends = self.strong[self.tails].tolist(), self.strong[self.heads].tolist()
        for tail, head, strict in zip(*ends, self.strict.tolist(), strict=True):
            if tail != head:
                onward = steps.setdefault(tail, {})
                onward[head] = strict or onward.get(head, False)
        for tail in TopologicalSorter(steps).static_order():
            for head, strict in steps.get(tail, {}).items():
                below[tail] |= below[head]
                strictly[tail] |= below[head] if strict else strictly[head]

        def packed(sets: list[int]) -> Array:
            pairs = zip(sets, widths.tolist(), strict=True)
            return np.frombuffer(b"".join(s.to_bytes(w, "little") for s, w in pairs), np.uint8)

        return np.cumsum(widths) - widths, bits, [packed(below), packed(strictly)]


def has_cycle(size: int, tails: Array, heads: Array) -> bool:
    """Whether the edges close a cycle when their directions are ignored."""
    if len(tails) >= size:
        return size > 0
    parts = Digraph(size, tails, heads, tails, tails).component.max() + 1
    return bool(len(tails) > size - parts)
