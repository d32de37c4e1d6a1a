"""What would have to give for a violated family to pass: the odds, beliefs or strictness."""

from contextlib import suppress
from dataclasses import replace
from functools import lru_cache

import numpy as np

from axioms.preferences.assumptions import Assumptions
from axioms.preferences.family import Family
from axioms.support.relation import STRICT, WEAK
from bayescheck.records.sensitivity import SLACK_STEP, IfTied, OtherPrior, Slack
from bayescheck.subjects.subject import Subject
from representations.bilinear.search import solve
from representations.diagnostics import slack
from representations.exact.budget import Budget, Exhausted
from representations.theories.assumed import prior_cone
from representations.theories.bayes.problem import PRIOR, Problem, Solution
from representations.theories.bayes.verdict import IF_NULL, UNDECIDED, decide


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
    found = if_tied(subject, budget)
    return None if found is None else found.passes


def if_tied(subject: Subject, budget: Budget) -> IfTied | None:
    """Whether it passes once a forced choice says only "at least as good". None if undecided."""
    links = [*subject.preset]
    for reply in subject.replies:
        weak = [(f, WEAK if kind == STRICT else kind, g, e) for f, kind, g, e in reply.picked]
        links += weak or reply.links
    problem = Problem.of(Family(subject.design, links))
    decision = decide(problem, budget)
    if decision.solution is None:
        return None if decision.verdict == UNDECIDED else IfTied(passes=False)
    count = len(subject.design.states)
    allowed = np.any(prior_cone(subject.design.assumptions, count).basis != 0, axis=1)
    rules_out = decision.verdict == IF_NULL
    if not rules_out and np.any(decision.solution.beliefs[PRIOR][allowed] == 0):
        with suppress(Exhausted):
            wide = replace(problem, possible=tuple(np.eye(count, dtype=bool)[allowed]))
            rules_out = not isinstance(solve(wide, budget), Solution)
    return IfTied(True, rules_out)


def least_slack(subject: Subject, budget: Budget) -> Slack:
    """How far each stated belief must be allowed to be from a Bayesian's."""
    family, design = subject.family, subject.design
    chances = [None] * len(subject.preset) + [reply.stated for reply in subject.replies]
    is_stated = np.array([chance is not None for chance in chances])
    # A stated belief's first comparison has the bet on its left.
    firsts = np.searchsorted(subject.answer_of, np.flatnonzero(is_stated))
    wins = family.numerators[:, (design.order or [0])[-1]] > 0
    stated = slack.StatedBeliefs(
        family.event[firsts],
        wins[family.acts[family.left[firsts]]],
        [chance for chance in chances if chance is not None],
    )
    others = np.flatnonzero(~is_stated[subject.answer_of])
    rounding = int(design.assumptions.rounding * slack.STEPS / 2)
    lower, upper = slack.least_slack(family, stated, others, rounding, budget)
    return Slack(lower * SLACK_STEP, None if upper is None else upper * SLACK_STEP)
