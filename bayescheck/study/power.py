"""Power: how often random answers to the same questions would pass."""

from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from axioms.preferences.family import Family
from axioms.registry import AXIOMS
from axioms.support.numbers import whole_number
from axioms.support.seeds import Seed, seed_number
from bayescheck.analysis.clock import TIME_LIMIT, Clock
from bayescheck.analysis.other_theories import OtherTheories
from bayescheck.analysis.request import Request
from bayescheck.analysis.result import Result
from bayescheck.records.power import Power, Share
from bayescheck.study.responders import Questionnaires
from bayescheck.study.running import Results, check_study
from bayescheck.subjects.question import Question
from bayescheck.subjects.study import Study
from bayescheck.subjects.subject import Subject
from representations.exact.budget import WORK_PER_SECOND
from representations.inference import binomial
from representations.theories.bayes.verdict import BAYESIAN, IF_NULL, UNDECIDED
from representations.theories.registry import THEORIES, theory_names
from representations.theories.theory import FITS

SAMPLES = 1000
_FEW = 4096  # ways to answer, up to which all are tried
_RESPONDER_WORK = WORK_PER_SECOND  # random answers are far from Bayesian, where distance is dear
# These decide only how many distances are exact. If none of a pilot's is, the rest get just enough
# work for bounds.
_ALL_DISTANCES_WORK, _PILOT, _BOUNDS_WORK = 200 * WORK_PER_SECOND, 5, WORK_PER_SECOND / 25
TESTS = ("verdict", "verdict_if_null", *AXIOMS)


def power(
    subjects: Study | Results | Family | Result,
    samples: int = SAMPLES,
    seed: Seed = 0,
    ties: bool = False,
    distance: bool = False,
    time_limit: float | None = TIME_LIMIT,
    jobs: int | None = None,
    executor: Any = None,
    *,
    theories: str | Iterable[str] | None = None,
) -> Power:
    """The pass rates of responders who pick uniformly among each question's answers.

    Each subject's questions count equally. All ways to answer are tried if they are few.

    Args:
        subjects: A study or its results, or a family or its result, whose questions are asked.
        samples: How many responders to draw, where the ways to answer are too many to try.
        seed: Of those draws.
        ties: Let responders say "indifferent" too.
        distance: Also find each responder's distance, for `.distances` and `plot_distances`.
        time_limit, jobs, executor: As for `check_study`.
        theories: Those that get a pass rate too. By default, those the results were asked for.

    >>> from bayescheck import from_comparisons
    >>> family = from_comparisons(["s"], ["a", "b", "c"], ["a > b > c", "a > c"])
    >>> power(family).shares["verdict"].random  # two of the eight ways to answer are cycles
    Fraction(3, 4)
    """
    samples, seed = whole_number("samples", samples, least=1), seed_number(seed)
    real: Results | None
    if theories is None:
        theories = subjects.request.theories if isinstance(subjects, Result | Results) else ()
    subjects = subjects.family if isinstance(subjects, Result) else subjects
    if isinstance(subjects, Results):
        study, real = subjects.study, subjects
    else:
        study = _as_study(subjects) if isinstance(subjects, Family) else subjects
        real = check_study(study, time_limit, jobs=jobs, executor=executor) if len(study) else None
    asked = Questionnaires(study.subjects or study.unanswered, ties)
    everyone = asked.everyone(max(_FEW, samples))
    (responders, weights), enumerated = everyone or asked.sample(samples, seed), bool(everyone)
    clock = Clock(time_limit, work=_RESPONDER_WORK)
    simulated = Results(Study(responders, [], ()), Request(), clock, jobs, executor)
    designs = dict.fromkeys(each.design for each in responders)
    others = tuple(
        name
        for name in theory_names(theories)
        if name != BAYESIAN and all(map(THEORIES[name].applies_to, designs))
    )
    results = list(simulated.run(_Passing(others)))
    observed = list(real.run(_Passing(others))) if real is not None else []

    shares = {}
    for test in (*TESTS, *others):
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
        return Power(enumerated, len(responders), seed, shares, None)

    def bounds(some: list[Subject], work: float) -> list[tuple[int, int]]:
        clock = Clock(time_limit, work=work)
        found = Results(Study(some, [], ()), Request(distance=True), clock, jobs, executor)
        return [(each.distance().lower, each.distance().upper) for each in found]

    work = min(_RESPONDER_WORK, _ALL_DISTANCES_WORK / len(responders))
    found = bounds(responders[:_PILOT], work)
    if not enumerated and all(low < high for low, high in found):
        work = min(work, _BOUNDS_WORK)
    found += bounds(rest, work) if (rest := responders[_PILOT:]) else []
    at_each = dict.fromkeys(sorted(found), Fraction())
    for pair, weight in zip(found, weights, strict=True):
        at_each[pair] += weight
    return Power(enumerated, len(responders), seed, shares, at_each)


def _as_study(family: Family) -> Study:
    """A family as one subject who was asked about each of its pairs."""
    questions = [
        Question(family.design, "choice", e, (f, g), forced=True)
        for f, _, g, e in family.links.tolist()
    ]
    replies = [
        q.reply([tuple(link[:3])]) for q, link in zip(questions, family.links.tolist(), strict=True)
    ]
    return Study([Subject(family.design, []).answering(replies)], [], ())


@dataclass(frozen=True)
class _Passing:
    """The task of working out every test that a result may pass."""

    theories: tuple[str, ...]

    def __call__(self, result: Result) -> None:
        for test in (*TESTS, *self.theories):
            _passes(result, test)


def _passes(result: Result, test: str) -> bool | None:
    if test in THEORIES:
        found = OtherTheories(result.analysis, Request(theories=(test,))).verdicts()[test].verdict
        return None if found == UNDECIDED else found == FITS
    if test in AXIOMS:
        status = result.axioms[test].status
        return None if status == UNDECIDED else status not in ("violated", "unclear")
    passing = (BAYESIAN,) if test == "verdict" else (BAYESIAN, IF_NULL)
    return None if result.verdict == UNDECIDED else result.verdict in passing


def _interval(surely: Fraction, perhaps: Fraction, count: int) -> tuple[float, float]:
    low, high = (binomial.interval(int(share * count), count, 0.05) for share in (surely, perhaps))
    return low[0], high[1]
