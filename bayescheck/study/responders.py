"""Simulated responders who pick uniformly among each question's answers."""

import math
from collections import Counter
from fractions import Fraction
from functools import cache
from itertools import product
from typing import Any

import numpy as np

from bayescheck.subjects.question import Question
from bayescheck.subjects.study import Study
from bayescheck.subjects.subject import Reply, Subject
from representations.exact.budget import WORK_PER_SECOND, Budget
from representations.theories.bayes.problem import Problem
from representations.theories.bayes.verdict import BAYESIAN, decide

_GLANCE = 2 * WORK_PER_SECOND  # every summary waits for it; running out only withholds a warning


def is_toothless(study: Study) -> bool:
    """A quick, seeded look at whether nearly any answers would have been Bayesian."""
    asked, failures, budget = Questionnaires(study.subjects, ties=False), 0, Budget(work=_GLANCE)
    for seed in range(100):
        subject = asked.sample(1, seed)[0][0]
        failures += decide(Problem.of(subject.family), budget).verdict != BAYESIAN
        if failures > min(10, 2 + seed / 4):
            return False
    return True


class Questionnaires:
    """The questions that each subject was asked, and the ways to answer them."""

    def __init__(self, subjects: list[Subject], ties: bool) -> None:
        self.subjects = subjects
        seen: dict[Any, list[Reply]] = {}

        def options(question: Question) -> list[Reply]:
            key = id(question.design), question.forced, question.meaning
            if key not in seen:
                seen[key] = question.options(ties)
            return seen[key]

        self.options = cache(options)
        self.counts: Counter[Any] = Counter()
        self.examples: dict[Any, Subject] = {}

    def has_at_most(self, most: int) -> bool:
        """Whether there are few enough ways to answer. If so, the questionnaires get counted."""
        for subject in self.subjects:
            options = self._of(subject)
            key = frozenset(Counter(map(id, options)).items())
            self.counts[key] += 1
            if self.examples.setdefault(key, subject) is subject:
                most -= math.prod(map(len, options))
            if most < 0:
                return False
        return True

    def everyone(self) -> tuple[list[Subject], list[Fraction]]:
        responders, weights = [], []
        for key, subject in self.examples.items():
            ways = [subject.answering(replies) for replies in product(*self._of(subject))]
            responders += ways
            weights += [Fraction(self.counts[key], len(self.subjects) * len(ways))] * len(ways)
        return responders, weights

    def sample(self, count: int, seed: int) -> tuple[list[Subject], list[Fraction]]:
        random, responders = np.random.default_rng(seed), []
        for place in random.integers(len(self.subjects), size=count).tolist():
            options = self._of(self.subjects[place])
            picks = random.integers([len(each) for each in options]).tolist()
            responders.append(
                self.subjects[place].answering([o[p] for o, p in zip(options, picks, strict=True)])
            )
        return responders, [Fraction(1, count)] * count

    def _of(self, subject: Subject) -> list[list[Reply]]:
        return [self.options(reply.question) for reply in subject.replies]
