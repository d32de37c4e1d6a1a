"""Dynamic consistency: if A is not null, f R_A g exactly when fAg R g before the news.

"Before the news" is a start: Ω, or a setting that holds A and is assumed possible. Within a
setting, acts need agree only on its states.

It is violated when f R_A g, and at the start g R fAg or gAf R f, with a strict step on either
side. If only the step at A is strict, A must be shown not to be null. There are two ways:

- A plan is undone. Acts h R k at the start agree off A. After the news, an act equal to k on A is
  ranked over h, or k is ranked over an act equal to h on A. The narrow form is k R_A h itself.
- f and g are equal on A, so that fAg is g itself, and f P_A g.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, cached_property, partial
from typing import NamedTuple

import numpy as np

from axioms.finding import Finding, Witness, judge
from axioms.graphs import Graphs
from axioms.preferences.assumptions import States
from axioms.preferences.family import Family
from axioms.support.arrays import Array, batches, classes, matches
from axioms.support.relation import STRICT

_FEW_SUSPECTS = 32  # up to this many, finding the acts around them saves time


def finding(graphs: Graphs) -> Finding:
    """The axiom's finding, with the status of its narrow form."""
    stages = _Stages(graphs)
    found = judge(_Form(stages, narrow=False), graphs)
    if found.narrow or found.status == "untested":
        return Finding(found.status, found.witness, found.status)
    narrow = judge(_Form(stages, narrow=True), graphs, has_no_witness=True)
    return Finding(found.status, found.witness, narrow.status)


class _Stage(NamedTuple):
    """A start, and an event inside it that may be learnt."""

    start: int
    event: int


class _Stages:
    """Where the axiom could bite, whatever the answers."""

    def __init__(self, graphs: Graphs) -> None:
        self.graphs, self.family = graphs, graphs.family
        self.is_assumed_possible = cache(partial(_is_assumed_possible, self.family))

    @cached_property
    def starts(self) -> list[int]:
        return np.flatnonzero(self.family.is_start).tolist()

    @cached_property
    def with_plans(self) -> list[_Stage]:
        """Stages that include all at which two acts compared at the start agree off the event."""
        graphs, events, found = self.graphs, self.family.events, []
        for start in self.starts:
            acts = graphs.acts_at(start)
            if len(acts) < 2:
                continue
            inside = np.flatnonzero(~events[:, ~events[start]].any(axis=1))
            prints = graphs.fingerprints[acts].T
            for batch in batches(inside[inside != start], max(prints.shape)):
                graphs.count_work(len(batch) * len(acts) * (1 + len(prints) / 100))
                sums = np.sort((events[start] & ~events[batch]) @ prints)
                shared = (sums[:, 1:] == sums[:, :-1]).any(axis=1)
                found += [_Stage(start, event) for event in batch[shared].tolist()]
        return [stage for stage in found if self._can_start(stage.start)]

    def leading_to(self, event: int) -> list[_Stage]:
        events = self.family.events
        holding = (s for s in self.starts if s != event and events[s, events[event]].all())
        return [_Stage(start, event) for start in holding if self._can_start(start)]

    def _can_start(self, start: int) -> bool:
        """If a setting were null, beliefs inside it would owe nothing to its own."""
        return not start or self.is_assumed_possible(start)


def _is_assumed_possible(family: Family, event: int) -> bool:
    """Whether the event holds one that is assumed possible, or has a positive known chance in
    every case: of Ω, or of a setting that has one in every case of Ω."""
    assumed, everything = family.design.assumptions, family.design.states_of(None)

    def cases(states: States) -> States:
        known = (k.given for k in assumed.prior if k.event & k.given <= states and k.low > 0)
        return frozenset().union(*known)

    def is_possible(states: States) -> bool:
        return cases(states) == everything or any(each <= states for _, each in assumed.possible)

    states = frozenset(np.flatnonzero(family.events[event]).tolist())
    covered = cases(states)
    return is_possible(states) or any(
        setting <= covered and is_possible(setting) for _, setting in assumed.settings
    )


@dataclass(frozen=True)
class _Breach:
    """f R g after the news, which undoes `plan`; with no plan, f and g are equal on the event."""

    stage: _Stage
    f: int
    g: int
    plan: tuple[int, int] | None
    shown_by: list[int] | None  # if only the step after the news is strict, why that counts

    @property
    def narrow(self) -> bool:
        return self.plan == (self.g, self.f)


@dataclass(frozen=True)
class _Form:
    """The whole axiom, or its narrow form."""

    stages: _Stages
    narrow: bool

    def testable(self, graphs: Graphs) -> bool:
        for stage in self.stages.with_plans:
            for h, k in _plans_asked(graphs, stage):
                _, f, g = self._sequels(graphs, stage.event, h, k)
                if _connected(graphs, stage.event, f, g).any():
                    return True
        return not self.narrow and any(
            self.stages.is_assumed_possible(stage.event) or any(_plans_asked(graphs, stage))
            for event, twin in graphs.twins()
            if len(np.unique(graphs.components_at(event) * np.int64(len(twin)) + twin)) < len(twin)
            for stage in self.stages.leading_to(event)
        )

    def witnesses(self, graphs: Graphs) -> Iterator[Witness]:
        first = None
        for breach in self._undone_plans(graphs):
            if breach.narrow:
                yield _witness(graphs, breach)
            first = first or breach
        if (first := first or next(self._ranked_twins(graphs), None)) and not first.narrow:
            yield _witness(graphs, first)

    def in_doubt(self, graphs: Graphs) -> bool:
        return any(self._undone_plans(graphs.doubted)) or any(self._ranked_twins(graphs.doubted))

    def _undone_plans(self, graphs: Graphs) -> Iterator[_Breach]:
        around: dict[int, tuple[Array, Array]] = {}
        for stage in self.stages.with_plans:
            start, event = stage
            ends = graphs.acts_at(start), graphs.acts_at(start)
            if not graphs.is_suspect[event]:
                if not graphs.is_suspect[start]:
                    continue
                if start not in around:
                    around[start] = _around_suspects(graphs, start)
                ends = around[start]
            for h, k in _plans(graphs, stage, *ends):
                before = graphs.at(start).ranks(h, k)
                h, k, before = h[before > 0], k[before > 0], before[before > 0]
                plan, f, g = self._sequels(graphs, event, h, k)
                if not plan.size:
                    continue
                h, k, before, after = h[plan], k[plan], before[plan], graphs.at(event).ranks(f, g)
                outright = (after > 0) & (before == STRICT)
                if_not_null = (after == STRICT) & ~outright
                shown = self._shown_non_null(graphs, stage) if if_not_null.any() else None
                found = np.flatnonzero(outright if shown is None else outright | if_not_null)
                if found.size:
                    is_narrow = (f == k) & (g == h)
                    i = found[np.argmax((4 * is_narrow + before + after + outright)[found])]
                    yield _Breach(stage, f[i], g[i], (h[i], k[i]), None if outright[i] else shown)

    def _ranked_twins(self, graphs: Graphs) -> Iterator[_Breach]:
        for event, twin in () if self.narrow else graphs.twins(graphs.may_witness):
            if not graphs.at(event).graph.merged(twin).in_strict_cycle.any():
                continue  # which a ranked pair of twins would make
            acts = graphs.acts_at(event)
            for stage in self.stages.leading_to(event):
                if (shown := self._shown_non_null(graphs, stage)) is None:
                    continue
                for batch in batches(np.arange(len(acts)), len(acts)):
                    i, j = matches(twin[batch], twin)
                    graphs.count_work(4 * len(i))
                    f, g = acts[batch[i]], acts[j]
                    is_ranked = (f != g) & (graphs.at(event).ranks(f, g) == STRICT)
                    for first in np.flatnonzero(is_ranked)[:1]:
                        yield _Breach(stage, f[first], g[first], None, shown)

    def _sequels(
        self, graphs: Graphs, event: int, h: Array, k: Array
    ) -> tuple[Array, Array, Array]:
        """Each (plan, f, g), with f and g compared at the event, where f R_A g would undo it."""
        family, acts = graphs.family, graphs.acts_at(event)
        here = np.zeros(len(family.acts), dtype=bool)
        here[acts] = True
        if self.narrow:
            plans = np.flatnonzero(here[h] & here[k])
            return plans, k[plans], h[plans]
        used = np.unique(np.concatenate([acts, h, k]))
        graphs.count_work(len(used) * len(family.states))
        labels = np.zeros(len(family.acts), dtype=np.int64)
        labels[used] = classes(family.acts[used][:, family.events[event]])

        def with_twin(kept: Array, replaced: Array) -> tuple[Array, Array]:
            plans = np.flatnonzero(here[kept])
            i, j = matches(labels[replaced[plans]], labels[acts])
            return plans[i], acts[j]

        (first, like_k), (second, like_h) = with_twin(h, k), with_twin(k, h)
        parts = (first, second), (like_k, k[second]), (h[first], like_h)
        plans, f, g = map(np.concatenate, parts)
        return plans, f, g

    def _shown_non_null(self, graphs: Graphs, stage: _Stage) -> list[int] | None:
        """Comparisons that show the event is not null (none if that is assumed), or None."""
        if self.stages.is_assumed_possible(stage.event):
            return []
        at = graphs.at(stage.start)
        for h, k in _plans(graphs, stage, at.labels, at.labels):
            for i in np.flatnonzero(at.ranks(h, k) == STRICT)[:1]:
                return at.path(h[i], k[i], strict=True)
        return None


def _plans(
    graphs: Graphs, stage: _Stage, upper: Array, lower: Array
) -> Iterator[tuple[Array, Array]]:
    """In batches, all h in `upper` and k in `lower` that agree off the event and differ on it."""
    family, both = graphs.family, np.concatenate([upper, lower])
    start, event = family.events[list(stage)]
    graphs.count_work(len(both) * len(start))
    off = classes(family.acts[both][:, start & ~event])
    whole = classes(family.acts[both][:, start]) if stage.start else both
    for batch in batches(np.arange(len(upper)), max(len(lower), len(graphs.acts_at(stage.event)))):
        i, j = matches(off[batch], off[len(upper) :])
        graphs.count_work(10 * len(i))
        i, j = batch[i], j + len(upper)
        differ = whole[i] != whole[j]
        if differ.any():
            yield both[i[differ]], both[j[differ]]


def _plans_asked(graphs: Graphs, stage: _Stage) -> Iterator[tuple[Array, Array]]:
    """The plans that some answers at the start would make."""
    acts = graphs.acts_at(stage.start)
    for h, k in _plans(graphs, stage, acts, acts):
        if (asked := _connected(graphs, stage.start, h, k)).any():
            yield h[asked], k[asked]


def _connected(graphs: Graphs, event: int, first: Array, second: Array) -> Array:
    acts, components = graphs.acts_at(event), graphs.components_at(event)
    return components[acts.searchsorted(first)] == components[acts.searchsorted(second)]


def _around_suspects(graphs: Graphs, start: int) -> tuple[Array, Array]:
    """The start's acts from which a path leads through a suspect, and those to which one does."""
    at = graphs.at(start)
    edges = np.flatnonzero(graphs.suspects[at.graph.indices])
    if len(edges) > _FEW_SUSPECTS:
        return at.labels, at.labels
    nodes = np.arange(len(at.labels))[:, None]
    above = at.graph.ranks(nodes, at.graph.tails[edges]).any(axis=1)
    below = at.graph.ranks(at.graph.heads[edges], nodes).any(axis=1)
    return at.labels[above], at.labels[below]


def _witness(graphs: Graphs, breach: _Breach) -> Witness:
    (start, event), f, g, shown_by = breach.stage, breach.f, breach.g, breach.shown_by
    family, is_outright = graphs.family, shown_by is None
    planned = graphs.at(start).path(*breach.plan, is_outright) if breach.plan else []
    chosen = graphs.at(event).path(f, g, not is_outright)
    name, news = family.act_names(planned + chosen), family[chosen[0]].given
    within = f"Within {family.event_name(start)}, " if start else ""
    if breach.plan is None:
        reason = (
            f"{name[f]} and {name[g]} are the same on {news}, so a plan for {news} could not "
            f"favour either. Yet given {news}, {name[f]} is ranked above {name[g]}."
        )
    else:
        h, k = breach.plan
        reason = (
            f"{within}{name[h]} and {name[k]} differ only on {news}, so learning it should not "
            "change their order."
        )
        if not breach.narrow:
            stand_in, original = (f, k) if g == h else (g, h)
            is_strict = np.any(family.relation[chosen] == STRICT)
            reason += (
                f" On {news}, {name[stand_in]} is the same as {name[original]}, and given {news}, "
                f"{name[f]} is ranked {'above' if is_strict else 'at least as high as'} {name[g]}."
            )
    if shown_by:
        reason += (
            f" A strict preference before any news, between acts that differ only on {news}"
            f"{f' within {family.event_name(start)}' if start else ''}, shows that it was thought "
            "possible."
        )
    elif not is_outright:
        reason += f" By assumption, {news} is possible."
    return Witness.of([*planned, *chosen, *(shown_by or [])], reason, breach.narrow)
