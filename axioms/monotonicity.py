"""Monotonicity: an act that is at least as good in every state is at least as good.

It is violated when g P_A f, though in every state of Ω f's lottery is g's, or is ranked at least as
high as a constant act at A, or dominates it stochastically under an assumed order of outcomes.
"""

from collections.abc import Callable, Iterator
from functools import cache, partial
from itertools import islice, pairwise

import numpy as np

from axioms.finding import Witness
from axioms.graphs import Graphs
from axioms.support.arrays import Array, batches, matches
from axioms.support.relation import STRICT

# Whether a cut exists is NP-hard in general. Past this many tries, the pattern alone counts.
_MAX_CUTS = 2000
_CANDIDATES = 8  # witnesses from which the shortest is taken

Grounds = list[tuple[int, int]]  # pairs of constant acts' nodes, the first ranked at least as high
Dominated = tuple[int, int, Grounds]
Ranked = Callable[[Array, Array], Array]


def testable(graphs: Graphs) -> bool:
    component = graphs.whole.component
    patterns = _dominated(
        graphs,
        _nodes_of_distinct_events(graphs),
        component,
        reversed_=lambda g, f: np.ones(len(f), dtype=bool),
        ranked=lambda upper, lower: component[upper] == component[lower],
    )
    neighbours = cache(partial(_neighbours, graphs))
    return any(
        not grounds or _can_be_cut(graphs, neighbours(int(graphs.node_event[f])), g, f, grounds)
        for f, g, grounds in patterns
    )


def witnesses(graphs: Graphs) -> Iterator[Witness]:
    found = [_witness(graphs, *each) for each in islice(_breaches(graphs), _CANDIDATES)]
    yield from sorted(found, key=lambda witness: len(witness.comparisons))


def in_doubt(graphs: Graphs) -> bool:
    return any(_breaches(graphs.doubted))


def _breaches(graphs: Graphs) -> Iterator[Dominated]:
    graph = graphs.suspect_part
    if graph.tails.size:
        yield from _dominated(
            graphs,
            np.union1d(graph.tails, graph.heads),
            graph.component,
            reversed_=lambda g, f: graph.ranks(g, f) == STRICT,
            ranked=lambda upper, lower: graph.ranks(upper, lower) > 0,
        )


def _dominated(
    graphs: Graphs, nodes: Array, component: Array, reversed_: Ranked, ranked: Ranked
) -> Iterator[Dominated]:
    """Connected nodes f and g, `reversed_(g, f)`, with f at least as good in every state.

    Also yields the pairs of constant acts' nodes, each `ranked`, that this rests on. Two constant
    acts are not their own grounds: that would be a cycle.
    """
    family, component = graphs.family, component[nodes]
    constant = np.flatnonzero(family.is_constant)
    if not nodes.size or (family.design.order is None and len(constant) < 2):
        return
    as_act = np.full(len(family.denominators), -1)
    as_act[family.acts[constant, 0]] = constant

    def lotteries(ends: Array, states: Array) -> Array:
        return family.acts[graphs.node_act[ends], states]

    for batch in batches(np.arange(len(nodes)), 4 * np.bincount(component).max()):
        i, j = matches(component[batch], component)
        f, g = nodes[batch[i]], nodes[j]
        graphs.count_work(4 * len(f))
        keep = (f != g) & reversed_(g, f)
        for state in family.distinct_states:
            f, g = f[keep], g[keep]
            if not f.size:
                break
            graphs.count_work(2 * len(f))
            p, q = lotteries(f, state), lotteries(g, state)
            keep = graphs.evident(p, q)
            ask = np.flatnonzero(~keep & (as_act[p] >= 0) & (as_act[q] >= 0))
            ask = ask[~(graphs.is_constant[f[ask]] & graphs.is_constant[g[ask]])]
            if ask.size:
                events = graphs.node_event[f[ask]]
                upper, lower = (graphs.node(events, as_act[each[ask]]) for each in (p, q))
                keep[ask] = (upper >= 0) & (lower >= 0) & ranked(upper, lower)
        else:
            for better, worse in zip(f[keep], g[keep], strict=True):
                p, q = (lotteries(each, family.distinct_states) for each in (better, worse))
                ask, event = ~graphs.evident(p, q), graphs.node_event[better]
                ends = (graphs.node(event, as_act[each[ask]]).tolist() for each in (p, q))
                yield int(better), int(worse), sorted(set(zip(*ends, strict=True)))


def _witness(graphs: Graphs, f: int, g: int, grounds: Grounds) -> Witness:
    graph, family = graphs.suspect_part, graphs.family
    edges = graph.path(g, f, strict=True) + [edge for pair in grounds for edge in graph.path(*pair)]
    names = family.act_names(graph.indices[edges])
    better, worse = names[graphs.node_act[f]], names[graphs.node_act[g]]
    basis = "the assumed order" if not grounds else "the ranking of the prizes themselves"
    basis += " and the assumed order" if grounds and family.design.order else ""
    reason = (
        f"By {basis}, {better} is at least as good as {worse} in every state, "
        f"yet {worse} is ranked above it."
    )
    return Witness.of(graph.indices[edges], reason)


def _nodes_of_distinct_events(graphs: Graphs) -> Array:
    """Experiments ask the same pairs at many events, of which one is enough to look at."""
    family = graphs.family
    low, high = np.minimum(family.left, family.right), np.maximum(family.left, family.right)
    pairs = low * len(family.acts) + high
    order = np.lexsort((pairs, family.event))
    ends = np.searchsorted(family.event[order], np.arange(len(family.events) + 1)).tolist()
    pairs = pairs[order]
    shapes = {
        pairs[start:end].tobytes(): event for event, (start, end) in enumerate(pairwise(ends))
    }
    is_chosen = np.bincount(list(shapes.values()), minlength=len(graphs.family.events)) > 0
    return np.flatnonzero(is_chosen[graphs.node_event])


def _neighbours(graphs: Graphs, event: int) -> dict[int, set[int]]:
    indices = graphs.family.by_event[event]
    neighbours: dict[int, set[int]] = {}
    for one, other in zip(
        *(ends[indices].tolist() for ends in (graphs.better, graphs.worse)), strict=True
    ):
        neighbours.setdefault(one, set()).add(other)
        neighbours.setdefault(other, set()).add(one)
    return neighbours


def _can_be_cut(
    graphs: Graphs, neighbours: dict[int, set[int]], high: int, low: int, grounds: Grounds
) -> bool:
    """Whether some answers give high P low, and a R b for each (a, b) of the grounds.

    If any do, so do answers that tie all acts within two connected tiers, `high` in the upper
    and `low` in the lower, with no a below its b. The upper tier is grown until that is so.
    """

    def reached(allowed: frozenset[int]) -> frozenset[int]:
        graphs.count_work(50 * len(allowed))  # a step of Python costs as much as 50 entries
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
