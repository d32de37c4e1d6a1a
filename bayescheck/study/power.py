"""Power: how often random answers to the same questions would pass."""

import math
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from itertools import product
from typing import Any

import numpy as np

from axioms.preferences.family import Family
from axioms.registry import AXIOMS
from axioms.support.errors import InputError
from bayescheck.analysis.check import TIME_LIMIT
from bayescheck.analysis.result import Result
from bayescheck.study.running import Results, check_study
from bayescheck.subjects.question import Question
from bayescheck.subjects.study import Study
from bayescheck.subjects.subject import Reply, Subject
from representations.exact.budget import Budget
from representations.theories.bayes.verdict import BAYESIAN, IF_NULL, UNDECIDED

SAMPLES = 1000
_FEW = 4096
TESTS = ("verdict", "verdict_if_null", *AXIOMS)


@dataclass(frozen=True)
class Share:
    """The share of random responders who pass, from `low` to `high`; and of real subjects.

    Enumerated, the ends differ only if some responders were undecided. Sampled, they are a 95%
    Clopper-Pearson interval.
    """

    random: Fraction
    low: float
    high: float
    observed: Fraction | None

    @property
    def selten(self) -> Fraction | None:
        """Selten's measure of predictive success: the observed share less the random one."""
        return None if self.observed is None else self.observed - self.random


@dataclass(frozen=True)
class Power:
    """`shares` has "verdict" (bayesian), "verdict_if_null" (either pass) and each axiom.

    An axiom is passed unless it is violated. `distances` has the share at each, if asked for;
    unless `distances_exact`, some responders are counted at their upper bound.
    """

    enumerated: bool
    responders: int
    seed: int
    shares: Mapping[str, Share]
    distances: Mapping[int, Fraction] | None
    distances_exact: bool


def power(
    subjects: Study | Results | Family | Result,
    samples: int = SAMPLES,
    seed: int = 0,
    ties: bool = False,
    distance: bool = False,
    time_limit: float | None = TIME_LIMIT,
    jobs: int | None = None,
    executor: Any = None,
) -> Power:
    """The pass rates of responders who pick uniformly among each question's answers.

    Each subject's questions count equally. Responders never say "indifferent" unless `ties`.
    All ways to answer are tried if they are few, and otherwise `samples` seeded ones.
    """
    if samples < 1 or seed < 0:
        raise InputError("samples must be 1 or more, and the seed 0 or more.")
    real: Results | None
    subjects = subjects.family if isinstance(subjects, Result) else subjects
    if isinstance(subjects, Results):
        study, real = subjects.study, subjects
    else:
        study = _as_study(subjects) if isinstance(subjects, Family) else subjects
        real = check_study(study, time_limit, jobs=jobs, executor=executor) if len(study) else None
    asked = _Questionnaires(study.subjects or study.unanswered, ties)
    enumerated = asked.has_at_most(max(_FEW, samples))
    responders, weights = asked.everyone() if enumerated else asked.sample(samples, seed)
    results = list(
        check_study(Study(responders, [], ()), time_limit, distance, jobs, executor).stream(
            ["axioms"]
        )
    )
    observed = list(real.stream(["axioms"])) if real is not None else []

    shares = {}
    for test in TESTS:
        outcomes = [_passes(result, test) for result in results]
        surely, perhaps = (
            sum(
                (w for w, passes in zip(weights, outcomes, strict=True) if passes in counted),
                Fraction(),
            )
            for counted in ((True,), (True, None))
        )
        ends = (
            (float(surely), float(perhaps)) if enumerated else _interval(surely, perhaps, samples)
        )
        passed = sum(_passes(result, test) is True for result in observed)
        shares[test] = Share(surely, *ends, Fraction(passed, len(observed)) if observed else None)
    if not distance:
        return Power(enumerated, len(responders), seed, shares, None, True)
    found = [result.distance() for result in results]
    at_each = dict.fromkeys(sorted({each.upper for each in found}), Fraction())
    for each, weight in zip(found, weights, strict=True):
        at_each[each.upper] += weight
    return Power(
        enumerated, len(responders), seed, shares, at_each, all(each.exact for each in found)
    )


def is_toothless(study: Study) -> bool:
    """A quick, seeded look at whether nearly any answers would have been Bayesian."""
    asked, failures, budget = _Questionnaires(study.subjects, ties=False), 0, Budget(5)
    for seed in range(100):
        subject = asked.sample(1, seed)[0][0]
        failures += Result.of(subject, {"seconds": budget.seconds_left}).verdict != BAYESIAN
        if failures > min(10, 2 + seed / 4):
            return False
    return True


class _Questionnaires:
    """The questions that each subject was asked, and the ways to answer them."""

    def __init__(self, subjects: list[Subject], ties: bool) -> None:
        self.subjects = subjects
        seen: dict[Any, list[Reply]] = {}

        def options(question: Question) -> list[Reply]:
            key = id(question.design), question.meaning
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


def _as_study(family: Family) -> Study:
    """A family as one subject who was asked about each of its pairs."""
    questions = [
        Question(family.design, "choice", e, (f, g)) for f, _, g, e in family.links.tolist()
    ]
    replies = [
        q.reply([tuple(link[:3])]) for q, link in zip(questions, family.links.tolist(), strict=True)
    ]
    return Study([Subject(family.design, []).answering(replies)], [], ())


def _passes(result: Result, test: str) -> bool | None:
    if test in AXIOMS:
        status = result.axioms[test].status
        return None if status == UNDECIDED else status != "violated"
    passing = (BAYESIAN,) if test == "verdict" else (BAYESIAN, IF_NULL)
    return None if result.verdict == UNDECIDED else result.verdict in passing


def _interval(surely: Fraction, perhaps: Fraction, count: int) -> tuple[float, float]:
    from scipy.special import betaincinv

    few, many = int(surely * count), int(perhaps * count)
    low = betaincinv(few, count - few + 1, 0.025) if few else 0
    return float(low), float(betaincinv(many + 1, count - many, 0.975) if many < count else 1)
