"""Verdicts for many subjects at once, when they answered the same questions."""

from collections import defaultdict
from functools import cached_property, reduce
from operator import or_

import numpy as np

from axioms.preferences.family import Family
from axioms.support.arrays import Array, ranges
from axioms.support.relation import STRICT
from bayescheck.analysis.analysis import Analysis
from bayescheck.subjects.subject import Subject
from representations.bilinear.proof import comparisons_used
from representations.diagnostics.hitting_set import members
from representations.exact.budget import Budget
from representations.theories.bayes.problem import Problem
from representations.theories.bayes.rankings import as_outcomes, have_rankings
from representations.theories.bayes.verdict import BAYESIAN, VIOLATED, decide

_MOST_LINKS = 5000
_REMEMBERED = 200


class Pool:
    """Every comparison that any subject of one design made: the design's own, then the book's."""

    def __init__(self, subjects: list[Subject]) -> None:
        self.subjects, first = subjects, subjects[0]
        self.design, self.preset = first.design, len(first.preset)
        own = np.reshape(first.preset, (-1, 4))
        self.links = np.concatenate([own, first.book.links]).astype(np.int32)
        self.sizes, self.starts = first.book.sizes, self.preset + first.book.starts
        self._conflicts: list[int] = []
        self._fitted: list[int] = []

    @classmethod
    def of(cls, subjects: list[Subject]) -> "Pool | None":
        first = subjects[0]
        is_shared = all(s.book is first.book and s.design is first.design for s in subjects)
        return cls(subjects) if is_shared else None

    def verdicts_by_ranking(self) -> list[str]:
        """All the verdicts from one graph, if only sure outcomes are compared. Otherwise none."""
        outcomes = as_outcomes(self.design, self.links[:, [0, 2]])
        if outcomes is None:
            return []
        count = len(self.subjects)
        codes = np.concatenate([subject.codes for subject in self.subjects])
        owners = np.repeat(np.arange(count), [len(subject.codes) for subject in self.subjects])
        used = self.starts[codes]
        if self.sizes.max() > 1:
            owners, used = np.repeat(owners, self.sizes[codes]), ranges(used, self.sizes[codes])
        if self.preset:
            everyone, preset = np.indices((count, self.preset)).reshape(2, -1)
            owners, used = np.append(owners, everyone), np.append(used, preset)
        better, worse = outcomes.astype(np.int32).T
        passes = have_rankings(
            self.design, owners, better[used], self.links[:, 1][used], worse[used]
        )
        return [BAYESIAN if each else VIOLATED for each in passes.tolist()]

    @property
    def is_small(self) -> bool:
        return len(self.links) <= _MOST_LINKS

    def settle(self, analysis: Analysis) -> None:
        """Give an analysis its verdict, if it has none yet."""
        if "verdict" not in vars(analysis):
            with analysis.clock.spending() as budget:
                analysis.verdict = self._verdict(analysis.subject, budget)

    def _verdict(self, subject: Subject, budget: Budget) -> str:
        """One subject's conflict refutes all who repeat it, and one's solution may fit more."""
        codes, preset = subject.codes.tolist(), (1 << self.preset) - 1
        made = reduce(or_, map(self._masks.__getitem__, codes), preset)
        reverses_itself = made & reduce(or_, map(self._reversals.__getitem__, codes))
        if reverses_itself or any(conflict & made == conflict for conflict in self._conflicts):
            return VIOLATED
        if any(fitted & made == made for fitted in self._fitted):
            return BAYESIAN
        decision = decide(Problem(self._family, np.array(list(members(made)))), budget)
        if decision.verdict == VIOLATED and decision.proof and len(self._conflicts) < _REMEMBERED:
            self._conflicts.append(sum(1 << row for row in comparisons_used(decision.proof)))
        if decision.verdict == BAYESIAN and decision.solution and len(self._fitted) < _REMEMBERED:
            self._fitted.append(
                _mask(~decision.solution.fails(self._family, np.arange(len(self.links))))
            )
        return decision.verdict

    @cached_property
    def _family(self) -> Family:
        return Family(self.design, self.links)

    @cached_property
    def _masks(self) -> list[int]:
        return [
            ((1 << size) - 1) << start
            for size, start in zip(self.sizes.tolist(), self.starts.tolist(), strict=True)
        ]

    @cached_property
    def _reversals(self) -> list[int]:
        """For each reply, the comparisons that run the other way from one of its strict ones."""
        links, by_pair = self.links.tolist(), defaultdict[tuple[int, int, int], int](int)
        for row, (better, _, worse, event) in enumerate(links):
            by_pair[better, worse, event] |= 1 << row
        against = [by_pair[g, f, event] * (relation == STRICT) for f, relation, g, event in links]
        pages = zip(self.starts.tolist(), self.sizes.tolist(), strict=True)
        return [reduce(or_, against[start : start + size], 0) for start, size in pages]


def _mask(flags: Array) -> int:
    return int.from_bytes(np.packbits(flags, bitorder="little").tobytes(), "little")
