"""Power against a stated alternative, for questions whose odds the design fixes."""

from collections import Counter

import numpy as np
from scipy.sparse import csr_array

from axioms.support.arrays import Array
from axioms.support.errors import InputError, located
from axioms.support.numbers import chance, exact, whole_number
from bayescheck.analysis.noise import CONFIDENCE, level_of, read_confidence, read_error_rate
from bayescheck.records.planning import Alternative, Detection, Plan
from bayescheck.study.alternatives import Asked, Item, questionnaires
from bayescheck.subjects.study import Study
from representations.inference.likelihoods import Intervals, Signs
from representations.inference.planning import (
    Limit,
    chance_established,
    least_that_reaches,
    t_test_power,
)

_MOST_TIMES, _MOST_SUBJECTS = 500, 1_000_000  # that are searched, and beyond any budget
_FEWEST_SUBJECTS = 10  # that are advised; with fewer, clustered errors are not to be trusted
_LARGEST = 100  # weight, bias or sigma; a belief is then 0 or 1 to forty digits


def power_against(
    study: Study,
    *,
    prior_weight: object = 1,
    signal_weight: object = 1,
    bias: object = 0,
    sigma: object = 0,
    error_rate: object = 0,
    share: object = 1,
    sample_size: int | None = None,
    times: int = 1,
    target: object = 0.8,
    confidence: object = CONFIDENCE,
) -> Plan:
    """The chance of detecting subjects who follow Grether's rule, and the size that is needed.

    Args:
        study: From `load_study`. Its questions are used, and not its answers.
        prior_weight, signal_weight, bias: The rule of those who depart from Bayes' 1, 1 and 0.
        sigma, error_rate: Everyone's noise on the log-odds, and their chance of a slip.
        share: Of subjects who depart.
        sample_size: The number of subjects; by default the study's, if it has several.
        times: How many times over each subject is asked the questions.
        target: The power for which the size needed is found.
        confidence: Of the tests.

    >>> from bayescheck import load_study
    >>> urns = {"A": {"red": "2/3", "blue": "1/3"}, "B": {"red": "1/3", "blue": "2/3"}}
    >>> design = {
    ...     "signals": {"prior": {"A": "1/4"}, "likelihoods": urns},
    ...     "questions": {"Q1": {"left": "bet_A", "right": "bet_B", "given": "red"}},
    ... }
    >>> plan = power_against(load_study(design), prior_weight=0, error_rate="10%", times=10)
    >>> round(plan.subject.power, 3), plan.subject.needed
    (0.736, 12)
    """
    if not isinstance(study, Study):
        raise InputError(
            "power against an alternative needs a table, or a design with [questions]."
        )
    numbers = {"prior_weight": prior_weight, "signal_weight": signal_weight, "bias": bias}
    prior, signal, lean = [_number(name, value, -_LARGEST) for name, value in numbers.items()]
    noise = _number("sigma", sigma, 0), read_error_rate(error_rate) or 0.0
    with located("share"):
        alternative = Alternative(prior, signal, lean, *noise, float(chance(share)))
    with located("target"):
        if not 0 < (goal := float(chance(target))) < 1:
            raise InputError('it must lie between 0 and 1, like "80%".')
    confidence, times = read_confidence(confidence), whole_number("times", times, 1)
    if times > _MOST_TIMES:
        raise InputError(f"times can be at most {_MOST_TIMES}.")
    subjects = study.subjects or study.unanswered
    if sample_size is not None or len(subjects) > 1:
        sample_size = whole_number(
            "subjects", len(subjects) if sample_size is None else sample_size, 2
        )

    questions, counts = questionnaires(subjects)
    level, bayes = level_of(confidence), Alternative(1, 1, 0, *noise)
    chances = [[each.chances(rule) for each in questions] for rule in (alternative, bayes)]
    return Plan(
        alternative,
        sample_size,
        times,
        confidence,
        goal,
        _by_subject(questions, chances, counts, times, level, goal),
        _pooled(questions, chances, counts, times, alternative.share, sample_size, level, goal),
    )


def _number(name: str, value: object, least: int) -> float:
    with located(name.replace("_", " ")):
        if not least <= (number := exact(value)) <= _LARGEST:
            raise InputError(f"it must lie from {least} to {_LARGEST}.")
        return float(number)


def _by_subject(
    questions: list[Item],
    chances: list[list[Array]],
    counts: list[Asked],
    times: int,
    level: float,
    target: float,
) -> Detection:
    wrong = np.zeros((2, len(questions), max(len(question.wrong) for question in questions)))
    for rule, place in np.ndindex(2, len(questions)):
        kinds = questions[place].wrong
        wrong[rule, place, : len(kinds)] = kinds @ chances[rule][place]
    alike = Counter(counts)
    forms = [(np.array(each).T, count / len(counts)) for each, count in alike.items()]

    def power(times: int, rule: int = 0) -> float:
        return sum(
            share * chance_established(wrong[rule, asked], votes * times, level)
            for (asked, votes), share in forms
        )

    # Power saws up and down as the critical count steps, so bisection only bounds the search.
    enough = least_that_reaches(power, target, range(1, _MOST_TIMES + 1))
    tried = range(max(1, enough - 8), enough + 1) if enough else ()
    return Detection(
        power(times), power(times, 1), next((n for n in tried if power(n) >= target), None)
    )


def _pooled(
    questions: list[Item],
    chances: list[list[Array]],
    counts: list[Asked],
    times: int,
    share: float,
    sample_size: int | None,
    level: float,
    target: float,
) -> dict[str, Detection]:
    usable = [k for k, q in enumerate(questions) if q.is_on_hypothesis and np.isfinite(q.x).all()]
    graded = [place for place in usable if not questions[place].is_between_bets]
    # As `fit` does: bets are rungs beside other pairs, and otherwise the commoner kind is fitted.
    answers = Counter[int]()
    for each in counts:
        answers.update(dict(each))
    if any(questions[place].is_choice for place in graded):
        graded = usable
    elif 2 * sum(map(answers.__getitem__, graded)) < sum(map(answers.__getitem__, usable)):
        graded = []
    used = graded or [place for place in usable if questions[place].is_between_bets]
    if not used:
        return {}
    question = np.repeat(used, [len(questions[place].low) for place in used])
    low, high = (
        np.concatenate([getattr(questions[p], end) for p in used]) for end in ("low", "high")
    )
    # An answer that is never best, or always, says nothing about the belief.
    rows = np.flatnonzero((low < high) & (np.isfinite(low) | np.isfinite(high)))
    observed = (Intervals(low, high) if graded else Signs(np.where(high > 0, 1.0, -1.0)))[rows]
    x = np.array([each.x for each in questions])[question[rows]]
    by_rule = np.array([np.concatenate([each[place] for place in used])[rows] for each in chances])
    who, which, often = zip(
        *((k, *pair) for k, each in enumerate(counts) for pair in each), strict=True
    )
    asked = csr_array((np.multiply(often, float(times)), (who, which)))
    limits = [
        Limit.of(observed, x, question[rows], by_rule, np.array([part, 1 - part]), asked)
        for part in (share, 0)
    ]
    # A weight is γ/τ, so it is 1 where γ − τ is 0.
    contrasts = (
        {"bias": [1, 0, 0, 0], "prior_weight": [0, 1, 0, -1], "signal_weight": [0, 0, 1, -1]}
        if graded
        else {"bias": [1, 0, 0], "weight_ratio": [0, 1, -1]}
    )
    found = {}
    for name, contrast in contrasts.items():
        effect, if_bayesian = (
            limit.effect(np.array(contrast)) if limit else None for limit in limits
        )
        if effect is not None:
            found[name] = _detection(effect, if_bayesian, sample_size, level, target)
    return found


def _detection(
    effect: float, if_bayesian: float | None, size: int | None, level: float, target: float
) -> Detection:
    power, alarm = (
        None if size is None or each is None else t_test_power(each, size, level)
        for each in (effect, if_bayesian)
    )
    sizes = range(_FEWEST_SUBJECTS, _MOST_SUBJECTS + 1)
    return Detection(
        power, alarm, least_that_reaches(lambda n: t_test_power(effect, n, level), target, sizes)
    )
