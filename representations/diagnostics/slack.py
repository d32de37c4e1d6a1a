"""The least slack ε at which a Bayesian's belief is within ε of each stated one.

Stated belief k asks that |μ(B ∩ A) − p μ(A)| ≤ ε μ(A), which is linear in μ once ε is fixed. So the
least ε is a generalised fractional programme. Where known odds leave one prior, it is that prior's
largest error. Otherwise floats find it, and two exact solves confirm that it is enough and that one
step less is not. Only comparisons other than stated beliefs bring the utility into it.
"""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from axioms.preferences.family import Family
from axioms.support.arrays import Array, integers, product, widened
from axioms.support.relation import STRICT, WEAK, satisfied
from representations.bilinear.search import solve
from representations.exact import least_distance, linear
from representations.exact.budget import Budget, Exhausted
from representations.theories.assumed import prior_cone
from representations.theories.bayes.problem import Condition, Problem, Solution

STEPS = 10_000  # slack is counted in hundredths of a percentage point


@dataclass(frozen=True, eq=False)
class StatedBeliefs:
    """Belief k gives the states `masks[k]` the chance `chances[k]`, after `events[k]`."""

    events: Array
    masks: Array
    chances: Sequence[Fraction]


def least_slack(
    family: Family, stated: StatedBeliefs, others: Array, too_little: int, budget: Budget
) -> tuple[int, int | None]:
    """Steps of slack that are too little and, if any are found to be, that are enough.

    `others` are the indices of the comparisons that must be met as they stand.
    """
    cone = prior_cone(family.design.assumptions, len(family.states))
    news = family.events[stated.events].astype(np.int64)
    tops, bottoms = integers([chance.as_integer_ratio() for chance in stated.chances]).T[:, :, None]
    # Forms on states, times each chance's denominator: the mass of the news, and the error.
    masses, errors = news * bottoms, news * (stated.masks * bottoms - tops)
    mass, error = product(masses, cone.basis), product(errors, cone.basis)
    relations = np.concatenate([np.full(2 * len(mass), WEAK), [STRICT] * len(mass), cone.relations])
    fixed = np.concatenate([mass, cone.forms])

    def beliefs_fit(steps: int) -> bool:
        rows = np.concatenate([_within(mass, error, steps), fixed])
        return not isinstance(linear.solve(rows, relations, budget), linear.Mixture)

    def all_fit(steps: int) -> bool:
        pairs = zip(np.tile(stated.events, 2).tolist(), _within(masses, errors, steps), strict=True)
        conditions = tuple(Condition(event, form, WEAK) for event, form in pairs)
        return isinstance(solve(Problem(family, others, conditions=conditions), budget), Solution)

    if cone.size == 1 and satisfied(fixed[:, 0], relations[2 * len(mass) :]).all():
        pairs = zip(error[:, 0].tolist(), mass[:, 0].tolist(), strict=True)
        needed = max(too_little + 1, *(-(-STEPS * abs(e) // m) for e, m in pairs))
        bounds = needed - 1, needed
    else:
        guess = _estimate(mass, error, fixed, relations, too_little, budget)
        bounds = _least(beliefs_fit, too_little, [guess, guess - 1, guess + 1])
    if others.size:
        bounds = _least(all_fit, bounds[0], [STEPS, bounds[0] + 1])
    return bounds[0], bounds[1] if bounds[1] <= STEPS else None


def _within(mass: Array, error: Array, steps: int) -> Array:
    """Forms that are not negative when each error is within the slack, upwards and downwards."""
    scales, forms = widened(np.array([steps, STEPS]), np.stack([mass, error]), 2)
    room, gap = scales[:, None, None] * forms
    return np.concatenate([room + gap, room - gap])


def _estimate(
    mass: Array, error: Array, fixed: Array, relations: Array, too_little: int, budget: Budget
) -> int:
    """The least number of steps that floats find enough."""
    room, gap = np.hsplit(linear.unit_rows(np.hstack([mass, error])), 2)
    rows = np.concatenate([room, room, linear.unit_rows(fixed)])
    if not (rows.size and least_distance.suits(rows)):
        return STEPS
    rooms, gaps = np.concatenate([room, room]), np.concatenate([gap, -gap])

    def fits(steps: int) -> bool:
        budget.spend(50 + rows.size / 4)
        # A hair more, since the answer is often exactly on a step.
        rows[: len(gaps)] = linear.unit_rows((steps + 0.01) / STEPS * rooms + gaps)
        return least_distance.widest_point(rows, relations)[0] is not None

    return _least(fits, too_little, [])[1]


def _least(is_enough: Callable[[int], bool], low: int, guesses: list[int]) -> tuple[int, int]:
    """Bisect above `low`, after trying the guesses. More than STEPS means that none is enough."""
    high = STEPS + 1
    with suppress(Exhausted):
        while high - low > 1:
            trial = next((each for each in guesses if low < each < high), (low + high) // 2)
            low, high = (low, trial) if is_enough(trial) else (trial, high)
    return low, high
