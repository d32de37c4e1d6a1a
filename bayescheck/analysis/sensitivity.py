"""What would have to give for a violated family to pass: the odds, beliefs or strictness."""

from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import lru_cache

from axioms.preferences.assumptions import Assumptions
from axioms.preferences.family import Family
from axioms.support.relation import STRICT, WEAK
from bayescheck.records.sensitivity import SLACK_STEP, OtherPrior, Slack
from bayescheck.subjects.subject import Subject
from representations.bilinear.search import solve
from representations.exact.budget import Budget, Exhausted
from representations.theories.bayes.problem import Problem, Solution
from representations.theories.bayes.verdict import BAYESIAN, IF_NULL, UNDECIDED, decide

_STEPS = int(100 / SLACK_STEP)


def other_prior(family: Family, budget: Budget) -> OtherPrior:
    assumed = _with_free_prior(family.design.assumptions)
    freed = Family(family.design.copy(assumed), family.links)
    return OtherPrior(
        decide(Problem.of(freed), budget).verdict, "likelihoods" if assumed.prior else "nothing"
    )


@lru_cache(maxsize=64)
def _with_free_prior(assumed: Assumptions) -> Assumptions:
    likelihoods = tuple(known for known in assumed.prior if known.is_likelihood)
    return replace(assumed, prior=likelihoods if likelihoods != assumed.prior else ())


def passes_if_tied(subject: Subject, budget: Budget) -> bool | None:
    """Whether it passes once a forced choice says only "at least as good". None if undecided."""
    links = [*subject.preset]
    for reply in subject.replies:
        weak = [(f, WEAK if kind == STRICT else kind, g, e) for f, kind, g, e in reply.picked]
        links += weak or reply.links
    verdict = decide(Problem.of(Family(subject.design, links)), budget).verdict
    return None if verdict == UNDECIDED else verdict in (BAYESIAN, IF_NULL)


def least_slack(subject: Subject, budget: Budget) -> Slack:
    """Bisect on how far each stated belief may be from the representation's."""
    design = subject.design.copy()
    stated = [
        (replace(r.question, design=design), r.stated)
        for r in subject.replies
        if r.stated is not None
    ]
    fixed = [
        *subject.preset,
        *(link for r in subject.replies if r.stated is None for link in r.links),
    ]

    def is_enough(steps: int) -> bool:
        slack = Fraction(steps, _STEPS)
        links = [
            link for question, belief in stated for link in question.stating(belief, slack).links
        ]
        return isinstance(solve(Problem.of(Family(design, fixed + links)), budget), Solution)

    low, high = int(design.assumptions.rounding * _STEPS / 2), _STEPS + 1
    with suppress(Exhausted):
        while high - low > 1:
            middle = (low + high) // 2
            low, high = (low, middle) if is_enough(middle) else (middle, high)
    return Slack(
        Fraction(100 * low, _STEPS), Fraction(100 * high, _STEPS) if high <= _STEPS else None
    )
