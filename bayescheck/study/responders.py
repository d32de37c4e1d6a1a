"""Simulated responders who pick uniformly among each question's answers."""

import math
from collections import Counter
from collections.abc import Hashable
from fractions import Fraction
from functools import cache
from itertools import product

import numpy as np

from axioms.support.arrays import Array, renumbered
from bayescheck.subjects.book import Book
from bayescheck.subjects.question import Question
from bayescheck.subjects.study import Study
from bayescheck.subjects.subject import Subject
from representations.exact.budget import WORK_PER_SECOND, Budget
from representations.theories.bayes.problem import Problem
from representations.theories.bayes.verdict import BAYESIAN, decide

# Every summary waits for the glance. Stopping it short only withholds a warning.
_GLANCE_WORK, _GLANCE_ANSWERS = 2 * WORK_PER_SECOND, 5000

Responders = tuple[list[Subject], list[Fraction]]  # and the weight of each


def is_toothless(study: Study) -> bool:
    """A quick, seeded look at whether nearly any answers would have been Bayesian."""
    if any(len(subject.codes) > _GLANCE_ANSWERS for subject in study.subjects):
        return False
    asked, failures = Questionnaires(study.subjects, ties=False), 0
    budget = Budget(work=_GLANCE_WORK)
    for seed in range(100):
        subject = asked.sample(1, seed)[0][0]
        failures += decide(Problem.of(subject.family), budget).verdict != BAYESIAN
        if failures > min(10, 2 + seed / 4):
            return False
    return True


class Questionnaires:
    """The questions that each subject was asked, numbered, and the ways to answer them."""

    def __init__(self, subjects: list[Subject], ties: bool) -> None:
        self.subjects, self.ties = subjects, ties
        self._questions: list[Question] = []
        self._counts: list[int] = []
        self._numbers: dict[Hashable, int] = {}
        self._number, self._asked = cache(self._number_of), cache(self._asked_of)

    def everyone(self, most: int) -> Responders | None:
        """Every way to answer, if there are at most so many."""
        times, examples = Counter[bytes](), dict[bytes, Subject]()
        for subject in self.subjects:
            asked, counts = self._asked(subject)
            times[key := np.sort(asked).tobytes()] += 1
            if examples.setdefault(key, subject) is subject:
                most -= math.prod(counts[counts > 1][: most.bit_length() + 1].tolist())
            if most < 0:
                return None
        answers, weights = [], []
        for key, subject in examples.items():
            ways = list(product(*map(range, self._asked(subject)[1].tolist())))
            answers += [(subject, np.array(picks)) for picks in ways]
            weights += [Fraction(times[key], len(self.subjects) * len(ways))] * len(ways)
        return self._responders(answers), weights

    def sample(self, count: int, seed: int) -> Responders:
        random = np.random.default_rng(seed)
        drawn = [self.subjects[i] for i in random.integers(len(self.subjects), size=count).tolist()]
        answers = [(subject, random.integers(self._asked(subject)[1])) for subject in drawn]
        return self._responders(answers), [Fraction(1, count)] * count

    def _responders(self, answers: list[tuple[Subject, Array]]) -> list[Subject]:
        """Those who pick these options. They share a book, and so each other's precedents."""
        widest = max(self._counts)
        keys = [self._asked(subject)[0] * widest + picks for subject, picks in answers]
        distinct, codes = renumbered(np.concatenate(keys), widest * len(self._counts))
        picked = (divmod(key, widest) for key in distinct.tolist())
        book = Book([self._questions[number].option(pick, self.ties) for number, pick in picked])
        pages = np.split(codes, np.cumsum([len(each) for each in keys])[:-1])
        return [
            Subject(like.design, like.preset, like.group, book, own, np.zeros(len(own), int))
            for (like, _), own in zip(answers, pages, strict=True)
        ]

    def _asked_of(self, subject: Subject) -> tuple[Array, Array]:
        """The subject's questions, and how many options each has."""
        asked = [self._number(reply.question) for reply in subject.replies]
        return np.array(asked), np.array([self._counts[number] for number in asked])

    def _number_of(self, question: Question) -> int:
        key = id(question.design), question.forced, question.meaning
        if key not in self._numbers:
            self._numbers[key] = len(self._questions)
            self._questions.append(question)
            self._counts.append(question.option_count(self.ties))
        return self._numbers[key]
