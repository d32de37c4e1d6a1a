"""Power against a stated alternative, for questions whose odds the design fixes.

A responder's log-odds are bias + prior_weight × the prior's + signal_weight × the log likelihood
ratio + sigma × noise. The noise is logistic in a choice between bets, and otherwise normal, as in
`fit`. They give the answer that is best at that belief, or flip a coin between equals.
"""

import math
from collections import Counter
from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from typing import Any

import numpy as np
from scipy.sparse import csr_array
from scipy.special import expit, logit, ndtr

from axioms.support.arrays import Array
from axioms.support.errors import InputError, located, quoted
from axioms.support.numbers import chance, exact, whole_number
from bayescheck.analysis.noise import CONFIDENCE, level_of, read_confidence, read_error_rate
from bayescheck.records.planning import Alternative, Detection, Plan
from bayescheck.subjects.odds import Belief, Odds, belief_of, odds_of
from bayescheck.subjects.question import Question
from bayescheck.subjects.study import Study
from bayescheck.subjects.subject import Subject
from representations.inference.likelihoods import Intervals, Signs
from representations.inference.planning import (
    Limit,
    chance_established,
    least_that_reaches,
    t_test_power,
)

_MOST_TIMES, _MOST_SUBJECTS = 500, 1_000_000  # that are searched, and beyond any budget
FEWEST_SUBJECTS = 10  # that are advised; with fewer, clustered errors are not to be trusted
_LARGEST = 100  # weight, bias or sigma; a belief is then 0 or 1 to forty digits
_EVEN = 1e-9  # beliefs this close are a tie, which floats would otherwise break
_FINEST = Fraction(1, 1000)  # rounding; whoever may state finer beliefs is taken to state per cent
_Asked = tuple[tuple[int, int], ...]  # for each of a subject's questions, its number and repeats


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

    Parameters
    ----------
    study : its questions are used, and not its answers.
    prior_weight, signal_weight, bias : the rule of those who depart from Bayes' 1, 1 and 0.
    sigma, error_rate : everyone's noise on the log-odds, and their chance of a slip.
    share : of subjects who depart.
    sample_size : the number of subjects; by default the study's, if it has several.
    times : how many times over each subject is asked the questions.
    target : the power for which the size needed is found.
    confidence : of the tests.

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
    rule = [_number(name, value, -_LARGEST) for name, value in numbers.items()]
    noise = _number("sigma", sigma, 0), read_error_rate(error_rate) or 0
    with located("share"):
        alternative = Alternative(*rule, *noise, float(chance(share)))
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

    questions, counts = _questionnaires(subjects)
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


@dataclass(frozen=True, eq=False)
class _Question:
    """Each answer is best at log-odds from `low` to `high`, and `wrong` sorts the errors."""

    x: Array
    posterior: float
    low: Array
    high: Array
    wrong: Array
    is_choice: bool
    is_between_bets: bool

    @classmethod
    def of(cls, odds: Odds, kind: str, answers: Fraction | tuple[Belief, ...]) -> "_Question":
        """`answers` are the beliefs that each stands for, or the step of those stated."""
        posterior = float(odds.posterior or 0)
        if isinstance(answers, Fraction):
            ends = (np.arange(round(1 / answers) + 1)[:, None] + [-0.5, 0.5]) * float(answers)
        else:
            ends = np.array(answers, dtype=float)
        below, above = ends[:, 1] < posterior - _EVEN, ends[:, 0] > posterior + _EVEN
        wrong = np.diag(below | above) if kind == "choice" else np.array([below, above])
        low, high = logit(np.clip(ends, 0, 1)).T
        is_between_bets = len(ends) == 2 and sorted(ends.tolist()) == [[0, 0.5], [0.5, 1]]
        return cls(
            _regressors(odds), logit(posterior), low, high, wrong, kind == "choice", is_between_bets
        )

    def chances(self, rule: Alternative) -> Array:
        """Of each answer. Infinite odds leave nothing to weigh, and are taken as they are."""
        is_finite = np.isfinite(self.x).all()
        weights = rule.bias, rule.prior_weight, rule.signal_weight
        centre = self.x @ weights if is_finite else self.posterior
        if rule.sigma and is_finite:
            below = expit if self.is_between_bets else ndtr
            meant = below((self.high - centre) / rule.sigma) - below(
                (self.low - centre) / rule.sigma
            )
        else:
            meant = (self.low - _EVEN <= centre) & (centre <= self.high + _EVEN)
        meant = np.maximum(meant, 0) / np.maximum(meant, 0).sum()
        return (1 - rule.error_rate) * meant + rule.error_rate * (1 - meant) / max(
            len(meant) - 1, 1
        )


def _regressors(odds: Odds) -> Array:
    ratio = math.nan if odds.likelihood_ratio is None else float(odds.likelihood_ratio)
    with np.errstate(divide="ignore"):
        return np.array([odds.side or 1, logit(float(odds.prior or 0)), np.log(ratio)])


def _questionnaires(subjects: list[Subject]) -> tuple[list[_Question], list[_Asked]]:
    """The questions that differ in their odds or answers, and what each subject is asked."""
    numbers: dict[tuple[Any, ...], int] = {}

    @cache
    def number(question: Question) -> int:
        odds, answers = odds_of(question), _answers(question)
        if not odds or odds.prior is None or odds.posterior is None or answers is None:
            acts = ", ".join(quoted(question.design.acts.names[act]) for act in question.acts[:3])
            raise InputError(
                "power against an alternative needs bets on one event, with a stated prior and "
                f"likelihoods, and two prizes or linear utility. The question on {acts} lacks them."
            )
        return numbers.setdefault((odds, question.kind, answers), len(numbers))

    asked = []
    for subject in subjects:
        questions = [reply.question for reply in subject.replies]
        one_of = {question.meaning: question for question in questions}
        votes = Counter(question.meaning for question in questions)
        asked.append(tuple(sorted((number(one_of[key]), count) for key, count in votes.items())))
    return [_Question.of(*key) for key in numbers], asked


def _answers(question: Question) -> Fraction | tuple[Belief, ...] | None:
    if question.kind == "belief":
        rounding = question.design.assumptions.rounding
        return rounding if rounding >= _FINEST else Fraction(1, 100)
    beliefs = [belief_of(reply) for reply in question.options(ties=False)]
    return None if None in beliefs else tuple(filter(None, beliefs))


def _by_subject(
    questions: list[_Question],
    chances: list[list[Array]],
    counts: list[_Asked],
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
    questions: list[_Question],
    chances: list[list[Array]],
    counts: list[_Asked],
    times: int,
    share: float,
    sample_size: int | None,
    level: float,
    target: float,
) -> dict[str, Detection]:
    usable = [place for place, each in enumerate(questions) if np.isfinite(each.x).all()]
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
        effect, if_bayesian = (limit and limit.effect(np.array(contrast)) for limit in limits)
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
    sizes = range(FEWEST_SUBJECTS, _MOST_SUBJECTS + 1)
    return Detection(
        power, alarm, least_that_reaches(lambda n: t_test_power(effect, n, level), target, sizes)
    )
