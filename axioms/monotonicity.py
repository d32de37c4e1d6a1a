"""Monotonicity: an act that is at least as good in every state is at least as good.

It is violated when g P_A f, though in every state of Ω f's lottery is g's, or is ranked at least as
high as a constant act at A, or dominates it stochastically under an assumed order of outcomes.
"""

from collections.abc import Callable, Iterator
from functools import cached_property

import numpy as np

from axioms.finding import Witness
from axioms.graphs import Graphs
from axioms.preferences.dominance import StochasticDominance
from axioms.support.arrays import Array, batches, matches
from axioms.support.relation import STRICT

# Whether a cut exists is NP-hard in general. Past this many tries, the pattern alone counts.
_MAX_CUTS = 2000

Dominated = tuple[int, int, list[tuple[int, int]]]
Ranked = Callable[[Array, Array], Array]


class _Dominance:
    """Compares acts state by state."""

    def __init__(self, graphs: Graphs) -> None:
        self.graphs, self.family = graphs, graphs.family
        self.order = self.family.design.order
        self._shapes: dict[tuple[bytes, bytes], bool] = {}

    @cached_property
    def _stochastic(self) -> StochasticDominance:
        return StochasticDominance(self.family.numerators, self.family.denominators, self.order)

    def evident(self, upper: Array, lower: Array) -> Array:
        """Which lotteries are at least as good as their partners, whatever was answered."""
        return upper == lower if self.order is None else self._stochastic.holds(upper, lower)

    def constant_nodes(self, event: int) -> Array:
        """Each lottery's node in the event's graph, as a constant act, or -1."""
        acts = self.graphs.acts_at(event)
        constant = np.flatnonzero(self.family.is_constant[acts])
        nodes = np.full(len(self.family.denominators), -1)
        nodes[self.family.acts[acts[constant], 0]] = constant
        return nodes

    def has_pattern(self, event: int) -> bool:
        """Whether, with directions ignored, some connected act dominates another at the event."""
        acts, components = self.graphs.acts_at(event), self.graphs.components_at(event)
        constants = np.count_nonzero(self.family.is_constant[acts])
        if len(acts) < 2 or (self.order is None and constants < 2):
            return False
        # Experiments ask the same at many events, which need only one look.
        shape = acts.tobytes(), (components - components.min()).tobytes()
        if shape not in self._shapes:
            self._shapes[shape] = any(self.patterns(event))
        return self._shapes[shape]

    def patterns(self, event: int) -> Iterator[Dominated]:
        """As `pairs`, with directions ignored, less those that ask for both f R g and g P f."""
        acts, components = self.graphs.acts_at(event), self.graphs.components_at(event)
        constant, lottery = self.family.is_constant[acts], self.family.acts[acts, 0]
        return self.pairs(
            event,
            components - components.min(),
            wanted=lambda g, f: ~(constant[f] & constant[g]) | self.evident(lottery[f], lottery[g]),
            ranked=lambda upper, lower: components[upper] == components[lower],
        )

    def pairs(
        self, event: int, components: Array, wanted: Ranked, ranked: Ranked
    ) -> Iterator[Dominated]:
        """Connected nodes f and g, `wanted(g, f)`, with f at least as good in every state.

        Also yields the pairs of constant acts' nodes, each `ranked`, that this rests on.
        """
        lotteries = self.family.acts[self.graphs.acts_at(event)]
        node_of = self.constant_nodes(event)
        by_state = list({column.tobytes(): column for column in lotteries.T}.values())
        for batch in batches(np.arange(len(lotteries)), 4 * np.bincount(components).max()):
            i, g = matches(components[batch], components)
            f = batch[i]
            keep = (f != g) & wanted(g, f)
            for column in by_state:
                f, g = f[keep], g[keep]
                keep = self.evident(column[f], column[g])
                upper, lower = node_of[column[f]], node_of[column[g]]
                ask = np.flatnonzero(~keep & (upper >= 0) & (lower >= 0))
                keep[ask] = ranked(upper[ask], lower[ask])
            f, g = f[keep], g[keep]
            for better, worse in zip(f.tolist(), g.tolist(), strict=True):
                ask = ~self.evident(lotteries[better], lotteries[worse])
                ends = (node_of[lotteries[act, ask]].tolist() for act in (better, worse))
                yield better, worse, sorted(set(zip(*ends, strict=True)))


def witnesses(graphs: Graphs) -> Iterator[Witness]:
    dominance = _Dominance(graphs)
    for event in filter(dominance.has_pattern, graphs.suspect_events):
        yield from _witnesses_at(dominance, event)


def _witnesses_at(dominance: _Dominance, event: int) -> Iterator[Witness]:
    at = dominance.graphs.at(event)
    graph = at.graph
    found = dominance.pairs(
        event,
        graph.component,
        wanted=lambda g, f: graph.ranks(g, f) == STRICT,
        ranked=lambda upper, lower: graph.ranks(upper, lower) > 0,
    )
    candidates = []
    for _, (f, g, grounds) in zip(range(8), found, strict=False):
        edges = graph.path(g, f, strict=True) + [e for pair in grounds for e in graph.path(*pair)]
        basis = "the ranking of the prizes themselves" if grounds else "the assumed order"
        names = dominance.family.act_names(graph.indices[edges])
        better, worse = names[at.acts[f]], names[at.acts[g]]
        reason = (
            f"By {basis}, {better} is at least as good as {worse} in every state, "
            f"yet {worse} is ranked above it."
        )
        candidates.append(Witness.of(graph.indices[edges], reason))
    yield from sorted(candidates, key=lambda witness: len(witness.comparisons))


def testable(graphs: Graphs) -> bool:
    dominance = _Dominance(graphs)
    for event in filter(dominance.has_pattern, range(len(graphs.family.events))):
        neighbours = _neighbours(graphs, event)
        if any(
            not grounds or _can_be_cut(neighbours, g, f, grounds)
            for f, g, grounds in dominance.patterns(event)
        ):
            return True
    return False


def _neighbours(graphs: Graphs, event: int) -> dict[int, set[int]]:
    indices, first = graphs.family.by_event[event], graphs.starts[event]
    ends = (graphs.better[indices] - first).tolist(), (graphs.worse[indices] - first).tolist()
    neighbours: dict[int, set[int]] = {}
    for one, other in zip(*ends, strict=True):
        neighbours.setdefault(one, set()).add(other)
        neighbours.setdefault(other, set()).add(one)
    return neighbours


def _can_be_cut(
    neighbours: dict[int, set[int]], high: int, low: int, grounds: list[tuple[int, int]]
) -> bool:
    """Whether some answers give high P low, and a R b for each (a, b) of the grounds.

    If any do, so do answers that tie all acts within two connected tiers, `high` in the upper
    and `low` in the lower, with no a below its b. The upper tier is grown until that is so.
    """

    def reached(allowed: frozenset[int]) -> frozenset[int]:
        tier, frontier = {low}, [low]
        while frontier:
            new = (neighbours[frontier.pop()] & allowed) - tier
            tier |= new
            frontier += new
        return frozenset(tier)

    pending = [reached(frozenset(neighbours) - {high})]
    tried = set(pending)
    component = reached(frozenset(neighbours))
    while pending:
        lower = pending.pop()
        misplaced = [a for a, b in grounds if a in lower and b in component and b not in lower]
        if not misplaced or len(tried) > _MAX_CUTS:
            return True
        if low not in misplaced:
            rim = (node for node in lower - {low} if not neighbours[node] <= lower)
            smaller = {reached(lower - {node}) for node in rim} - tried
            tried |= smaller
            pending += smaller
    return False
