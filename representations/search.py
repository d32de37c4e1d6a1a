"""Solve a problem exactly, looking at no more of its comparisons than it takes.

The search works on a sample. A refutation of the sample refutes all, and a solution of it is
checked against all; the comparisons that it fails join the sample.
"""

from dataclasses import replace
from itertools import count

import numpy as np

from axioms.arrays import Array, integers
from axioms.relation import STRICT, TIE
from representations.algebraic import is_rational
from representations.cases import CaseSearch
from representations.deadline import Deadline
from representations.fit import first_guess, fit
from representations.problem import PRIOR, UTILITY, Condition, Problem, Solution
from representations.proof import Refutation
from representations.relax import relax
from representations.snap import snap
from representations.system import Point, System

_SAMPLE = 240
_LARGE_SAMPLE = 3000


def solve(
    problem: Problem, deadline: Deadline, hint: Solution | None = None
) -> Solution | Refutation:
    """A solution that meets every comparison exactly, or a refutation. Raises OutOfTime.

    A hint meets the assumptions and conditions, and may fail some comparisons.
    """
    if len(problem.blocks) == 1:
        return _solve_together(problem, deadline)
    # Beliefs share only the utility, so most need not be solved together: once a few have
    # settled it, each of the rest is a linear system.
    together: list[int] = []
    solution, stuck = (
        (None, [problem.blocks[-1]]) if hint is None else _mended(problem, hint, 1, deadline)
    )
    while stuck:
        together += stuck
        outcome = _solve_together(problem.part(together), deadline)
        if isinstance(outcome, Refutation):
            return replace(outcome, uses_prior=PRIOR in together)
        beliefs = (solution.beliefs if solution else {}) | outcome.beliefs
        solution, stuck = _mended(
            problem, Solution(outcome.utility, beliefs), len(together), deadline
        )
    assert solution is not None
    return solution


def _mended(
    problem: Problem, solution: Solution, patience: int, deadline: Deadline
) -> tuple[Solution, list[int]]:
    """New beliefs, under the same utility, where they are wanted; and blocks that have none."""
    family, utility = problem.family, solution.utility
    rows = problem.rows[
        np.isin(problem.block_of[family.event[problem.rows]], list(solution.beliefs))
    ]
    failing = set(problem.block_of[family.event[rows[solution.fails(family, rows)]]].tolist())
    wanted = [
        block for block in problem.blocks if block in failing or block not in solution.beliefs
    ]
    if not is_rational(utility):
        return solution, wanted
    beliefs, stuck, pins = dict(solution.beliefs), [], _pinning(utility)
    for block in wanted:
        part = problem.part([block])
        outcome = _solve_together(replace(part, conditions=part.conditions + pins), deadline)
        if isinstance(outcome, Solution):
            beliefs.update(outcome.beliefs)
        else:
            stuck.append(block)
            if len(stuck) == patience:
                break
    return Solution(utility, beliefs), stuck


def _pinning(utility: Array) -> tuple[Condition, ...]:
    """Conditions that leave only this utility, up to scale and shift."""
    best, worst = int(np.argmax(utility)), int(np.argmin(utility))
    unit = np.eye(len(utility), dtype=np.int64).astype(object)
    heights, span = utility.astype(object) - int(utility[worst]), unit[best] - unit[worst]
    forms = integers((unit - unit[worst]) * heights[best] - np.outer(heights, span))
    return Condition(UTILITY, integers(span), STRICT), *(Condition(UTILITY, f, TIE) for f in forms)


def _solve_together(problem: Problem, deadline: Deadline) -> Solution | Refutation:
    family = problem.family
    unknowns = len(problem.blocks) * len(family.states) * (len(family.outcomes) - 1)
    batch = max(_SAMPLE, 3 * unknowns)
    sample = first_sample(problem, batch)
    start: Point | None = None
    while True:
        system = System.of(problem, sample)
        outcome: Solution | Refutation | None = None
        if system.pinned is None and all(system.sizes):
            found = fit(system, start or first_guess(system), deadline)
            start = found.point
            more = _worst_rows(problem, system.solution(start), sample, batch)
            if found.fits and not more.size and (point := snap(system, found, deadline)):
                outcome = system.solution(point)
            elif not found.fits and isinstance(relaxed := relax(system, deadline), Refutation):
                outcome = relaxed
            elif more.size and (found.fits or len(sample) < _LARGE_SAMPLE):
                sample = np.union1d(sample, more)
                continue
        outcome = outcome or _exhaustively(system, deadline)
        if isinstance(outcome, Refutation):
            return outcome
        failed = problem.rows[outcome.fails(family, problem.rows)]
        if not failed.size:
            return outcome
        grown = np.union1d(sample, spread(failed, batch))
        assert len(grown) > len(sample), "a solution of the sample fails the sample"
        sample = grown


def _exhaustively(system: System, deadline: Deadline) -> Solution | Refutation:
    """Cases and Z3 take turns, each time with more effort, until one of them settles it."""
    for effort in count():
        search = CaseSearch(deadline, effort)
        outcome = search.decide(system)
        if outcome is None:
            from representations.last_resort import ask_z3

            outcome = ask_z3(system, search.binding, deadline, seconds=2 * 3**effort)
        if outcome is not None:
            break
    return outcome


def first_sample(problem: Problem, size: int = _SAMPLE) -> Array:
    if len(problem.rows) <= 2 * size:
        return problem.rows
    # Ties say the most, and with too few of them exact points are hardest to find.
    ties = problem.rows[problem.family.relation[problem.rows] == TIE]
    return np.union1d(spread(problem.rows, size), spread(ties, size))


def spread(rows: Array, size: int = _SAMPLE) -> Array:
    """Up to `size` of the rows, from all over, by golden-ratio steps that no pattern matches."""
    if len(rows) <= size:
        return rows
    return rows[(np.arange(size) * 0.6180339887498949 % 1 * len(rows)).astype(np.int64)]


def _worst_rows(problem: Problem, guess: Solution, sample: Array, size: int) -> Array:
    """If a float solution fails rows outside the sample: those, and the ones it nearly fails."""
    if len(sample) == len(problem.rows):
        return sample[:0]
    gaps = guess.gaps(problem.family, problem.rows)
    noise = 1e-9 * np.abs(gaps).max()
    relations = problem.family.relation[problem.rows]
    slack = np.where(relations == TIE, -np.abs(gaps), gaps)
    slack[(relations != STRICT) & (np.abs(gaps) <= noise)] = np.inf
    slack[np.searchsorted(problem.rows, sample)] = np.inf
    failing = np.count_nonzero(slack <= noise)
    if not failing:
        return sample[:0]
    wanted = min(size, failing + size // 4, len(slack) - 1)
    worst = np.argpartition(slack, wanted)[:wanted]
    return problem.rows[worst[slack[worst] < np.inf]]
