"""Verdicts that settle other subjects' too, when they answered the same questions.

One subject's conflict refutes all who repeat it, and one's representation fits all whose
comparisons it makes. A verdict is the same however it is reached, so only speed rests on this.
"""

from collections import defaultdict, deque
from dataclasses import replace
from functools import cached_property, lru_cache, reduce
from operator import or_
from typing import Any
from uuid import UUID, uuid4

import numpy as np

from axioms.preferences.assumptions import Assumptions
from axioms.preferences.design import Design
from axioms.preferences.family import Family
from axioms.support.arrays import Array, ranges
from axioms.support.relation import STRICT, WEAK
from bayescheck.subjects.subject import Subject
from representations.bilinear.proof import comparisons_used
from representations.exact.bitsets import packed
from representations.exact.budget import Budget
from representations.theories.assumed import prior_cone
from representations.theories.bayes.problem import Problem
from representations.theories.bayes.verdict import BAYESIAN, VIOLATED, decide

MOST_SHARED = 5000  # comparisons in a pool, past which subjects have too few in common
_REMEMBERED = 1000  # conflicts, and representations: looking through them costs less than a search


class Precedents:
    """What has been decided of subsets of one problem's comparisons. Sets are bit masks."""

    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        self._conflicts: deque[int] = deque(maxlen=_REMEMBERED)
        self._failures: deque[int] = deque(maxlen=_REMEMBERED)  # of a representation

    def verdict(self, rows: Array, budget: Budget) -> str:
        """The verdict on these comparisons, in order."""
        family, everything = self.problem.family, self.problem.rows
        if len(rows) == len(everything):
            return decide(self.problem, budget).verdict
        made = _mask(rows)
        if made & reduce(or_, map(self._reversals.__getitem__, rows.tolist())):
            return VIOLATED
        # The lists are copied because another thread may be adding to them.
        if 0 in map((~made).__and__, tuple(self._conflicts)):
            return VIOLATED
        if 0 in map(made.__and__, tuple(self._failures)):
            return BAYESIAN
        decision = decide(replace(self.problem, rows=rows), budget)
        if decision.verdict == VIOLATED and decision.proof:
            self._conflicts.append(_mask(np.array(comparisons_used(decision.proof), dtype=int)))
        if decision.verdict == BAYESIAN and decision.solution:
            self._failures.append(packed(decision.solution.fails(family, everything)))
        return decision.verdict

    @cached_property
    def _reversals(self) -> list[int]:
        """For each strict comparison, those that run the other way."""
        links = self.problem.family.links.tolist()
        by_pair = defaultdict[tuple[int, int, int], int](int)
        for row, (better, _, worse, event) in enumerate(links):
            by_pair[better, worse, event] |= 1 << row
        return [by_pair[g, f, event] * (relation == STRICT) for f, relation, g, event in links]


class Pool:
    """The comparisons of some replies to one design, after the design's own, read four ways."""

    def __init__(
        self, design: Design, links: Array, sizes: Array, is_forced: Array, token: UUID
    ) -> None:
        self.design, self.links, self.sizes, self.is_forced = design, links, sizes, is_forced
        self._token, self._preset = token, len(links) - int(sizes.sum())
        self._starts = self._preset + np.cumsum(sizes) - sizes

    @classmethod
    def of(cls, subject: Subject, pages: Array) -> "Pool":
        """The pool of these pages of a subject's book."""
        book, preset = subject.book, np.reshape(subject.preset, (-1, 4))
        links = np.concatenate([preset, book.links_on(pages)]).astype(np.int32)
        return cls(subject.design, links, book.sizes[pages], book.is_forced[pages], uuid4())

    def __reduce__(self) -> tuple[Any, ...]:
        return _arrived, (self._token, self.design, self.links, self.sizes, self.is_forced)

    def rows(self, pages: Array) -> Array:
        """The comparisons of a subject who gave these of the pool's replies."""
        pages = np.unique(pages)
        own = ranges(self._starts[pages], self.sizes[pages])
        return np.concatenate([np.arange(self._preset), own])

    @cached_property
    def as_answered(self) -> Precedents:
        return Precedents(Problem.of(Family(self.design, self.links)))

    @cached_property
    def with_weak_choices(self) -> Precedents:
        links = self.links.copy()
        relations = links[self._preset :, 1]
        relations[np.repeat(self.is_forced, self.sizes) & (relations == STRICT)] = WEAK
        return Precedents(Problem.of(Family(self.design, links)))

    @cached_property
    def with_weak_choices_and_every_state(self) -> Precedents:
        """Every state must have a chance, unless the known odds give it none."""
        count = len(self.design.states)
        allowed = np.any(prior_cone(self.design.assumptions, count).basis != 0, axis=1)
        possible = tuple(np.eye(count, dtype=bool)[allowed])
        return Precedents(replace(self.with_weak_choices.problem, possible=possible))

    @cached_property
    def with_free_prior(self) -> Precedents:
        design = self.design.copy(_with_free_prior(self.design.assumptions))
        return Precedents(Problem.of(Family(design, self.links)))


_pools: dict[UUID, Pool] = {}


def _arrived(token: UUID, *parts: Any) -> Pool:
    """A worker keeps the latest pool, so that its precedents outlast each batch of subjects."""
    pool = _pools.get(token) or Pool(*parts, token=token)  # type: ignore[misc]
    _pools.clear()
    _pools[token] = pool
    return pool


@lru_cache(maxsize=64)
def _with_free_prior(assumed: Assumptions) -> Assumptions:
    likelihoods = tuple(known for known in assumed.prior if known.is_likelihood)
    return replace(assumed, prior=likelihoods if likelihoods != assumed.prior else ())


def _mask(rows: Array) -> int:
    flags = np.zeros(rows.max(initial=0) + 1, dtype=bool)
    flags[rows] = True
    return packed(flags)
