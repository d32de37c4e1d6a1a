"""Families that compare sure outcomes only. Beliefs drop out, and a ranking is all that is needed.

Such a family is Bayesian exactly when its comparisons, at whatever events, form no strict cycle
with the assumed order and do not tie every outcome.
"""

from itertools import pairwise

import numpy as np

from axioms.preferences.design import Design
from axioms.support.arrays import Array
from axioms.support.digraph import Digraph
from axioms.support.relation import STRICT, TIE
from representations.diagnostics.hitting_set import members


def as_outcomes(design: Design, names: Array) -> Array | None:
    """The outcomes that these names of acts stand for, if a ranking decides families of them."""
    if design.assumptions.prior or design.assumptions.utility not in ("any", "increasing"):
        return None
    # The outcomes were named first, so they are also the first meanings.
    outcomes = np.array(design.acts.meaning_of)[names]
    return outcomes if outcomes.max(initial=0) < len(design.outcomes) else None


def have_rankings(
    design: Design, owners: Array, better: Array, relations: Array, worse: Array
) -> Array:
    """For many families at once, whose comparisons `owners` tells apart: which are Bayesian."""
    count, size = int(owners.max()) + 1, len(design.outcomes)
    offsets = (owners * size).astype(np.int32)
    better, worse = offsets + better, offsets + worse
    if design.order is not None:
        ladders = np.arange(count)[:, None] * size + design.order
        better, worse = np.append(better, ladders[:, 1:]), np.append(worse, ladders[:, :-1])
        relations = np.append(relations, np.full(count * (size - 1), STRICT))
    graph = Digraph.of(count * size, better, worse, relations, relations)
    tiers = graph.strong.reshape(count, size)
    passes = np.any(tiers != tiers[:, :1], axis=1)
    passes[
        graph.tails[graph.strict & (graph.strong[graph.tails] == graph.strong[graph.heads])] // size
    ] = False
    return passes


class Cycles:
    """Finds short strict cycles among the answers that are not dropped."""

    def __init__(self, design: Design, links: list[tuple[int, int, int, int]]) -> None:
        """Each link is (answer, better outcome, relation, worse outcome)."""
        self.size = len(design.outcomes)
        self.edges = [(0, upper, lower, True) for lower, upper in pairwise(design.order or [])]
        for answer, better, relation, worse in links:
            self.edges.append((1 << answer, better, worse, relation == STRICT))
            if relation == TIE:
                self.edges.append((1 << answer, worse, better, False))
        self.edges = self._on_cycles(0)

    def cores(self, dropped: int) -> list[int]:
        """Sets of remaining answers that cannot all stay; none if the rest have a ranking."""
        edges = self._on_cycles(dropped)
        below, owner = [0] * self.size, {}
        for answer, tail, head, _ in reversed(edges):
            below[tail] |= 1 << head
            owner[tail, head] = answer
        cores, covered = [], 0
        for answer, tail, head, strict in edges:
            if strict and not answer & covered and (path := _path(below, head, tail)):
                core = answer
                for step in pairwise(path):
                    core |= owner[step]
                cores.append(core)
                covered |= core
        everything = (1 << self.size) - 1
        if (
            not cores
            and all(below)
            and all(_reached(below, x) == everything for x in range(self.size))
        ):
            return [sum(set(owner.values()))]
        return cores

    def _on_cycles(self, dropped: int) -> list[tuple[int, int, int, bool]]:
        """The remaining edges, less those that peel off because nothing enters or leaves them."""
        edges = [edge for edge in self.edges if not edge[0] & dropped]
        while True:
            inner = {edge[1] for edge in edges} & {edge[2] for edge in edges}
            kept = [edge for edge in edges if edge[1] in inner and edge[2] in inner]
            if len(kept) == len(edges):
                return kept
            edges = kept


def _layers(below: list[int], start: int, end: int) -> list[int]:
    """The outcomes at each distance from the start, until the end is among them."""
    layers, seen = [1 << start], 1 << start
    while layers[-1] and not (end >= 0 and seen >> end & 1):
        layer = 0
        for outcome in members(layers[-1]):
            layer |= below[outcome]
        layers.append(layer & ~seen)
        seen |= layer
    return layers


def _reached(below: list[int], start: int) -> int:
    return sum(_layers(below, start, -1))


def _path(below: list[int], start: int, end: int) -> list[int] | None:
    layers = _layers(below, start, end)
    if not layers[-1]:
        return None
    path = [end]
    for layer in layers[-2::-1]:
        path.append(next(x for x in members(layer) if below[x] >> path[-1] & 1))
    return path[::-1]
