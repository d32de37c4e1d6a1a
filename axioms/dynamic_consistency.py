"""Dynamic consistency: what is preferred after learning A is what was planned for A.

It is violated when f and g differ on A, f R_A g, and at Ω either g R fAg or gAf R f, with a strict
step on either side. If only the step at A is strict, A must also be shown not to be null.

Both cases start from a plan: acts h R_Ω k that agree off A. After the news, an act equal to k on A
is ranked over h, or k is ranked over an act equal to h on A. The narrow case is k R_A h itself.
"""

from collections.abc import Iterator

import numpy as np

from axioms.finding import Witness
from axioms.graphs import Graphs
from axioms.support.arrays import Array, batches, classes, matches
from axioms.support.relation import STRICT


def witnesses(graphs: Graphs) -> Iterator[Witness]:
    broad = None
    for witness in _breaches(graphs):
        if witness.narrow:
            yield witness
        broad = broad or witness
    if broad is not None and not broad.narrow:
        yield broad


def testable(graphs: Graphs) -> bool:
    start, parts = graphs.acts_at(0), graphs.components_at(0)
    for event in range(1, len(graphs.family.events)):
        acts, components = graphs.acts_at(event), graphs.components_at(event)
        for h, k in _plans(graphs, event, start, start):
            asked = parts[start.searchsorted(h)] == parts[start.searchsorted(k)]
            _, f, g = _sequels(graphs, event, h[asked], k[asked])
            if np.any(components[acts.searchsorted(f)] == components[acts.searchsorted(g)]):
                return True
    return False


def _breaches(graphs: Graphs) -> Iterator[Witness]:
    start = graphs.acts_at(0)
    if not graphs.suspect_events or not start.size:
        return
    suspect = set(graphs.suspect_events)
    around = _around_suspects(graphs) if 0 in suspect else None
    for event in range(1, len(graphs.family.events)):
        ends = (start, start) if event in suspect else around
        for h, k in _plans(graphs, event, *ends) if ends else ():
            before = graphs.at(0).ranks(h, k)
            h, k, before = h[before > 0], k[before > 0], before[before > 0]
            plan, f, g = _sequels(graphs, event, h, k)
            if not plan.size:
                continue
            h, k, before, after = h[plan], k[plan], before[plan], graphs.at(event).ranks(f, g)
            breach = (after > 0) & (before == STRICT)
            if_not_null = (after == STRICT) & ~breach
            shown = _shown_non_null(graphs, event) if if_not_null.any() else None
            found = np.flatnonzero(breach if shown is None else breach | if_not_null)
            if found.size:
                narrow = (f == k) & (g == h)
                i = found[np.argmax((4 * narrow + before + after + breach)[found])]
                extra = [] if breach[i] else shown
                yield _witness(
                    graphs, event, (h[i], k[i], before[i]), (f[i], g[i], after[i]), extra
                )


def _around_suspects(graphs: Graphs) -> tuple[Array, Array]:
    """The acts at Ω from which a path leads through a suspect, and those to which one does."""
    at = graphs.at(0)
    edges = np.flatnonzero(graphs.suspects[at.graph.indices])
    if len(edges) > 32:
        return at.acts, at.acts
    nodes = np.arange(len(at.acts))[:, None]
    above = at.graph.ranks(nodes, at.graph.tails[edges]).any(axis=1)
    below = at.graph.ranks(at.graph.heads[edges], nodes).any(axis=1)
    return at.acts[above], at.acts[below]


def _plans(graphs: Graphs, event: int, upper: Array, lower: Array) -> Iterator[tuple[Array, Array]]:
    """In batches, all h in `upper` and k in `lower` that agree off the event and differ on it."""
    family = graphs.family
    both = upper if upper is lower else np.concatenate([upper, lower])
    labels = classes(family.acts.take(both, axis=0)[:, ~family.events[event]])
    ordered = np.sort(labels)
    shared = ordered[1:][ordered[1:] == ordered[:-1]]
    if not shared.size:
        return
    candidates = np.flatnonzero(np.isin(labels[: len(upper)], shared))
    for batch in batches(candidates, max(len(lower), len(graphs.acts_at(event)))):
        i, j = matches(labels[batch], labels[len(both) - len(lower) :])
        h, k = upper[batch[i]], lower[j]
        if np.any(h != k):
            yield h[h != k], k[h != k]


def _sequels(graphs: Graphs, event: int, h: Array, k: Array) -> tuple[Array, Array, Array]:
    """Each (plan, f, g), f and g compared at the event, for which f R_A g would undo the plan."""
    family, acts = graphs.family, graphs.acts_at(event)
    used = np.unique(np.concatenate([acts, h, k]))
    labels = np.zeros(len(family.acts), dtype=np.int64)
    labels[used] = classes(family.acts[used][:, family.events[event]])
    here = np.zeros(len(family.acts), dtype=bool)
    here[acts] = True

    def with_twin(kept: Array, replaced: Array) -> tuple[Array, Array]:
        plans = np.flatnonzero(here[kept])
        i, j = matches(labels[replaced[plans]], labels[acts])
        return plans[i], acts[j]

    (first, like_k), (second, like_h) = with_twin(h, k), with_twin(k, h)
    return np.r_[first, second], np.r_[like_k, k[second]], np.r_[h[first], like_h]


def _shown_non_null(graphs: Graphs, event: int) -> list[int] | None:
    """Comparisons that show the event is not null (none if that is assumed), or None."""
    family, at = graphs.family, graphs.at(0)
    assumed = family.design.assumptions.non_null(len(family.states))
    if any(family.events[event, list(states)].all() for states in assumed):
        return []
    for h, k in _plans(graphs, event, at.acts, at.acts):
        for i in np.flatnonzero(at.ranks(h, k) == STRICT)[:1]:
            return at.path(h[i], k[i], strict=True)
    return None


def _witness(
    graphs: Graphs,
    event: int,
    plan: tuple[int, int, int],
    sequel: tuple[int, int, int],
    non_null: list[int] | None,
) -> Witness:
    (h, k, before), (f, g, after) = plan, sequel
    planned = graphs.at(0).path(h, k, before == STRICT)
    chosen = graphs.at(event).path(f, g, before != STRICT)
    name, news = graphs.family.act_names(planned + chosen), graphs.family.event_name(event)
    narrow = bool(f == k and g == h)
    reason = (
        f"{name[h]} and {name[k]} differ only on {news}, so learning it should not change "
        "their order."
    )
    if not narrow:
        stand_in, original = (f, k) if g == h else (g, h)
        reason += (
            f" On {news}, {name[stand_in]} is the same as {name[original]}, and given it "
            f"{name[f]} is ranked {graphs.verb(after)} {name[g]}."
        )
    if non_null:
        reason += f" The strict preference before any news shows that {news} was thought possible."
    elif before != STRICT:
        reason += f" By assumption, {news} is possible."
    return Witness.of([*planned, *chosen, *(non_null or [])], reason, narrow)
