"""Of many solutions, one that is easy to read: wide support and small denominators.

One side at a time is set free. The middle of its cone is scaled to many lengths and rounded, and
the smallest rounding that meets every comparison is kept.
"""

from contextlib import suppress
from dataclasses import replace

import numpy as np

from axioms.support.arrays import Array, primitive, product
from axioms.support.relation import STRICT, TIE, satisfied
from representations.bilinear.search import first_sample, solve
from representations.diagnostics.cross_section import CrossSection
from representations.exact import linear
from representations.exact.budget import Budget, Exhausted
from representations.exact.kernels import elimination_work, kernel
from representations.exact.sampling import BATCH, generate_rows
from representations.theories.bayes.problem import PRIOR, UTILITY, Problem, Solution

# The largest entries that are tried: every small one, then a sixth more each time.
_MULTIPLES = np.unique(np.rint(np.r_[np.arange(1, 48), np.geomspace(48, 1e7, 80)]))


def simplest(problem: Problem, solution: Solution, budget: Budget) -> Solution:
    """A solution as good as this one, with the same null events, and as simple as work allows."""
    with suppress(Exhausted):
        solution = _widest(problem, solution, budget)
    if solution.is_rational:
        with suppress(Exhausted):
            if not problem.taste_cone().is_ray:
                solution = _rounder(CrossSection.of(problem, solution, UTILITY), budget)
            simple = problem.simple_beliefs(solution.utility, list(solution.beliefs))
            solution = Solution(solution.utility, solution.beliefs | simple)
            for free in solution.beliefs:
                if free not in simple and free not in problem.settings:
                    solution = _rounder(CrossSection.of(problem, solution, free), budget)
    return solution


def _widest(problem: Problem, solution: Solution, budget: Budget) -> Solution:
    """Give more states mass for as long as that can be done."""
    while PRIOR in solution.beliefs:
        null = CrossSection.of(problem, solution, PRIOR).problem.null
        support = solution.beliefs[PRIOR] != 0
        wanted = ~support if null is None else ~support & ~null
        if not wanted.any():
            break
        possible = (*problem.possible, *np.eye(len(support), dtype=bool)[support], wanted)
        wider = replace(problem, blocks=tuple(solution.beliefs), null=null, possible=possible)
        outcome = solve(wider, budget)
        if not isinstance(outcome, Solution):
            break
        solution = outcome
    return solution


def _rounder(part: CrossSection, budget: Budget) -> Solution:
    rows = part.problem.rows
    value = generate_rows(
        first_sample(part.problem, 4 * BATCH),
        lambda sample: _roundest(part, sample, budget),
        lambda value: rows[:0] if value is None else part.failed(value, budget),
    )
    return part.solution if value is None else part.at(value)


def _roundest(part: CrossSection, rows: Array, budget: Budget) -> Array | None:
    """The smallest integers, among the roundings of the free side's value, that meet these rows."""
    is_utility = part.free == UTILITY

    def size(values: Array) -> Array:
        return values.max(axis=0) - values.min(axis=0) if is_utility else values.sum(axis=0)

    value = primitive(part.value)
    if size(value) <= (1 if is_utility else np.count_nonzero(value)):
        return None
    cone, forms, relations = part.system(rows, budget)
    budget.spend(elimination_work(forms[relations == TIE]) + len(forms) * (1 + cone.size / 4) + 300)
    room = kernel(forms[relations == TIE])[0]
    if room.shape[1] < 2:
        return None
    spanning = product(cone.basis, room)
    directions = primitive(spanning.T).T
    if directions.dtype == object:
        return None
    shift = np.ones((len(value), int(is_utility)))
    near = np.linalg.lstsq(np.column_stack([directions, shift]), linear.floats(value))[0][
        : room.shape[1]
    ]
    scales = np.gcd.reduce(spanning, axis=0).astype(object)
    on_directions = primitive(
        product(forms, room).astype(object) * (np.lcm.reduce(scales) // scales)
    )
    # The middle of the cone rounds best, and the known point serves when the cone is thin.
    middle = linear.guess(
        on_directions, np.where(np.any(on_directions != 0, axis=1), STRICT, TIE), budget
    )
    centres = [middle, near] if isinstance(middle, np.ndarray) else [near]
    steps = np.hstack([np.rint(np.outer(c / np.abs(c).max(), _MULTIPLES)) for c in centres]).astype(
        np.int64
    )
    candidates = primitive(product(directions, steps).T).T
    good = satisfied(product(on_directions, steps), relations[:, None]).all(axis=0)
    good &= (size(candidates) > 0) & (size(candidates) < size(value))
    if not is_utility:
        good &= np.all((candidates > 0) | (value == 0)[:, None], axis=0)
    return candidates[:, good][:, np.argmin(size(candidates)[good])] if good.any() else None
