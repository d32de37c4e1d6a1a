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
from representations.bilinear.proof import Proof, comparisons_used
from representations.bilinear.search import solve
from representations.exact.bitsets import packed
from representations.exact.budget import Budget
from representations.theories.assumed import prior_cone
from representations.theories.bayes import ladder
from representations.theories.bayes.problem import Problem, Solution
from representations.theories.bayes.verdict import BAYESIAN, VIOLATED, decide

MOST_SHARED = 5000  # comparisons in a pool, past which subjects have too few in common
_REMEMBERED = 1000  # conflicts, and representations: looking through them costs less than a search


class Precedents:
    """What has been decided of subsets of one problem's comparisons. Sets are bit masks."""

    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        self._conflicts: deque[int] = deque(maxlen=_REMEMBERED)
        self._solutions: deque[tuple[int, Solution]] = deque(maxlen=_REMEMBERED)  # by what it fails

    def verdict(self, rows: Array, budget: Budget) -> str:
        """The verdict on these comparisons, in order, if the problem's one block is the prior."""
        if len(rows) == len(self.problem.rows):
            return decide(self.problem, budget).verdict
        if (known := self._recall(rows)[0]) is not None:
            return BAYESIAN if known else VIOLATED
        decision = decide(replace(self.problem, rows=rows), budget)
        if decision.verdict in (BAYESIAN, VIOLATED):
            self._remember(decision.solution or decision.proof)
        return decision.verdict

    def can_meet(self, rows: Array, budget: Budget) -> bool:
        """Whether the problem has a solution on these comparisons. Raises Exhausted."""
        known, nearest = self._recall(rows)
        if known is not None:
            return known
        blocks = np.unique(self.problem.owners(rows)).tolist()
        outcome = solve(replace(self.problem, rows=rows).part(blocks), budget, nearest)
        self._remember(outcome if isinstance(outcome, Solution) else outcome.proof)
        return isinstance(outcome, Solution)

    def _recall(self, rows: Array) -> tuple[bool | None, Solution | None]:
        """Whether these are known to have a solution, and the known one that fails the fewest."""
        made = _mask(rows)
        if made & reduce(or_, map(self._reversals.__getitem__, rows.tolist())):
            return False, None
        # The lists are copied because another thread may be adding to them.
        if 0 in map((~made).__and__, tuple(self._conflicts)):
            return False, None
        solutions = tuple(self._solutions)
        misses = [(made & failed).bit_count() for failed, _ in solutions]
        if not misses:
            return None, None
        return 0 in misses or None, solutions[misses.index(min(misses))][1]

    def _remember(self, evidence: Solution | Proof | None) -> None:
        problem = self.problem
        if isinstance(evidence, Solution):
            failed = problem.rows[problem.fails(evidence, problem.rows)]
            self._solutions.append((_mask(failed), evidence))
        elif evidence is not None and (used := comparisons_used(evidence)):
            self._conflicts.append(_mask(np.array(used)))

    @cached_property
    def _reversals(self) -> dict[int, int]:
        """For each strict comparison, those that run the other way."""
        rows = self.problem.rows.tolist()
        links = dict(zip(rows, self.problem.family.links[rows].tolist(), strict=True))
        by_pair = defaultdict[tuple[int, int, int], int](int)
        for row, (better, _, worse, event) in links.items():
            by_pair[better, worse, event] |= 1 << row
        return {row: by_pair[g, f, e] * (kind == STRICT) for row, (f, kind, g, e) in links.items()}


class Pool:
    """A design's own comparisons, then those of some replies, read in several ways."""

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

    def fails_at(self, rows: Array, budget: Budget) -> str:
        """The first rung that these violated comparisons cannot meet. Raises Exhausted."""
        each_event, one_utility, confined = self._rungs
        events = self.as_answered.problem.family.event[rows]
        for event in dict.fromkeys(events.tolist()):
            if not each_event[event].can_meet(rows[events == event], budget):
                return ladder.RUNGS[0]
        if confined.can_meet(rows, budget):
            return ladder.RUNGS[3]
        return ladder.RUNGS[2 if one_utility.can_meet(rows, budget) else 1]

    @cached_property
    def _rungs(self) -> tuple[list[Precedents], Precedents, Precedents]:
        family = self.as_answered.problem.family
        apart = ladder.with_own_beliefs(family, list(range(len(family.events))))
        each_event = [Precedents(ladder.alone(apart, event)) for event in apart.blocks]
        return each_event, Precedents(replace(apart, confined=False)), Precedents(apart)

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
