"""Where a violated family fails: the first of four ever stronger demands that it cannot meet.

1. expected_utility: each event has a utility and a probability on Ω of its own.
2. constant_act_consistency: the same, with one utility.
3. consequentialism: the same, with each belief on its event.
4. dynamic_consistency: the same, with Bayes' rule.
"""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import count
from typing import Any

import numpy as np

from axioms.preferences.family import Family
from representations.bilinear.search import solve
from representations.diagnostics.simplest import simplest
from representations.exact.algebraic import Number
from representations.exact.budget import WORK_PER_SECOND, Budget, Exhausted
from representations.theories.bayes.problem import PRIOR, Problem, Solution
from representations.theories.bayes.representation import (
    Belief,
    named_belief,
    named_utility,
    reproduces,
)

RUNGS = ("expected_utility", "constant_act_consistency", "consequentialism", "dynamic_consistency")


@dataclass(frozen=True)
class Updating:
    """Beliefs that fit each event by itself, beside what Bayes' rule makes of the prior.

    `bayes` is None for an event to which that prior gives no mass.
    """

    utility: Mapping[Any, Number]
    prior: Belief
    fitted: Mapping[str, Belief]
    bayes: Mapping[str, Belief | None]


def climb(
    family: Family, suspects: list[int], hint: Solution | None, budget: Budget
) -> tuple[str, Solution | None]:
    """The rung at which a violated family fails, and a solution of the third if it has one.

    `suspects` are comparisons whose events are worth trying first, and `hint` a representation
    of most of the family. Raises Exhausted.
    """
    first = dict.fromkeys(family.event[suspects].tolist())
    events = [*first, *(e for e in range(len(family.events)) if e not in first)]
    apart = replace(Problem.of(family), blocks=tuple(events[::-1]))
    if hint is not None:
        unsettled = set(family.event[hint.fails(family, apart.rows)].tolist())
        events = [event for event in events if event in unsettled]
        hint = Solution(hint.utility, dict(enumerate(hint.weights(family))))
    # The more comparisons an event has, the likelier it is to fail.
    turns = dict.fromkeys(sorted(events, key=lambda event: -len(family.by_event[event])), 0)
    met, failed = 0, 4  # rungs up to `met` can be met, and those from `failed` on cannot
    # One rung may be hard where another settles the matter, so they take turns.
    for turn in count():
        for rung in (3, 1, 2):
            if not met < rung < failed:
                continue
            budget.spend()
            soon = budget if failed - met == 2 else budget.within(0.3 * WORK_PER_SECOND * 4**turn)
            with suppress(Exhausted):
                if rung == 1:
                    passed = _each_alone(apart, turns, soon)
                else:
                    outcome = solve(replace(apart, confined=rung == 3), soon, hint)
                    passed = isinstance(outcome, Solution)
                    if isinstance(outcome, Solution) and rung == 3:
                        return RUNGS[3], outcome
                met, failed = (rung, failed) if passed else (met, rung)
        if failed == met + 1:
            break
    return RUNGS[met], None


def _each_alone(apart: Problem, turns: dict[int, int], budget: Budget) -> bool:
    """Whether each event has expected utility. Events that do are struck off.

    The rest take turns, each time for longer, so a hard one hides no easy one.
    """
    while turns:
        event = min(turns, key=turns.__getitem__)
        alone = replace(apart.part([event]), confined=False, assumed=event == PRIOR)
        soon = budget.within((0.1 + len(alone.rows) / 4000) * WORK_PER_SECOND * 3 ** turns[event])
        try:
            if alone.rows.size and not isinstance(solve(alone, soon), Solution):
                return False
            del turns[event]
        except Exhausted:
            budget.spend()
            turns[event] += 1
    return True


def updating(family: Family, solution: Solution, budget: Budget) -> Updating:
    """Describe a solution of the third rung, keeping to Bayes' rule wherever it fits."""
    apart = replace(Problem.of(family), blocks=tuple(solution.beliefs))
    solution = simplest(apart, solution, budget)
    prior = solution.beliefs[PRIOR]
    by_bayes = Solution(solution.utility, {PRIOR: prior})
    misfits = np.unique(family.event[by_bayes.fails(family, apart.rows)]).tolist()
    solution = Solution(solution.utility, {e: solution.beliefs[e] for e in (PRIOR, *misfits)})
    if not reproduces(family, solution):
        raise AssertionError("the search returned beliefs that do not fit")
    fitted, bayes = solution.weights(family), by_bayes.weights(family)
    named = {name: event for name, event in family.conditioned_on.items() if event != PRIOR}
    return Updating(
        named_utility(family, solution.utility),
        named_belief(family, prior, PRIOR),
        {name: named_belief(family, fitted[event], event) for name, event in named.items()},
        {
            name: named_belief(family, bayes[event], event) if np.any(bayes[event] != 0) else None
            for name, event in named.items()
        },
    )
