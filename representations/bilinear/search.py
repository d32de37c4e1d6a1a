"""Solve a problem exactly, looking at no more of its comparisons than it takes.

The search works on a sample. A refutation of the sample refutes all, and a solution of it is
checked against all; the comparisons that it fails join the sample.
"""

from contextlib import suppress
from dataclasses import replace

import numpy as np

from axioms.support.arrays import Array, integers
from axioms.support.relation import STRICT, TIE
from representations.bilinear.cases import CaseSearch
from representations.bilinear.descent import Fit, first_guess, fit
from representations.bilinear.proof import Refutation, comparisons_used
from representations.bilinear.relaxation import rank_one, relax
from representations.bilinear.rounding import snap
from representations.bilinear.system import TASTES, Point, System
from representations.exact.algebraic import is_rational
from representations.exact.budget import WORK_PER_SECOND, Budget, Exhausted
from representations.exact.threads import one_thread
from representations.theories.bayes.problem import PRIOR, UTILITY, Condition, Problem, Solution

_SAMPLE = 240
_MOST_BATCHES = 3
_FEW = 24
_SMALL = 6000


def solve(problem: Problem, budget: Budget, hint: Solution | None = None) -> Solution | Refutation:
    """A solution that meets every comparison exactly, or a refutation. Raises Exhausted.

    A hint meets the assumptions and conditions, and may fail some comparisons.
    """
    with one_thread(len(problem.rows) * problem.unknowns):
        if len(problem.blocks) == 1:
            return _solve_together(problem, budget)
        return _solve_by_blocks(problem, budget, hint)


def _solve_by_blocks(
    problem: Problem, budget: Budget, hint: Solution | None
) -> Solution | Refutation:
    """Beliefs share only the utility. Once a few have settled it, each of the rest is linear."""
    solution, together = hint, list[int]()
    if hint is not None:
        solution, stuck = _mended(problem, hint, 1, budget)
    else:
        # The last block is the likeliest to fail by itself, and the largest says most about u.
        alone = problem.part([problem.blocks[-1]])
        relaxed = relax(System.of(alone, first_sample(alone)), budget)
        if isinstance(relaxed, Refutation):
            return replace(relaxed, uses_prior=alone.blocks == (PRIOR,))
        owners = problem.block_of[problem.family.event[problem.rows]]
        stuck = [int(np.bincount(owners).argmax()) if owners.size else problem.blocks[0]]
    while stuck:
        together += stuck
        outcome = _solve_together(problem.part(together), budget)
        if isinstance(outcome, Refutation):
            return replace(outcome, uses_prior=PRIOR in together)
        beliefs = (solution.beliefs if solution else {}) | outcome.beliefs
        solution, stuck = _mended(
            problem, Solution(outcome.utility, beliefs), len(together), budget
        )
    assert solution is not None
    return solution


def _mended(
    problem: Problem, solution: Solution, patience: int, budget: Budget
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
        outcome = _solve_together(replace(part, conditions=part.conditions + pins), budget)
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


def _solve_together(problem: Problem, budget: Budget) -> Solution | Refutation:
    family = problem.family
    batch = max(_SAMPLE, 3 * problem.unknowns)
    sample = first_sample(problem, batch)
    start: Point | None = None
    while True:
        system = System.of(problem, sample)
        outcome: Solution | Refutation | None = None
        ties = np.count_nonzero(system.relations == TIE)
        is_for_deduction = len(sample) <= _FEW and ties >= sum(system.sizes) - 2
        if system.pinned is None and all(system.sizes) and not is_for_deduction:
            # A small relaxation costs less than a fit, and starts one well. A large one is
            # better tried on the rows that a fit has failed.
            relax_first = start is None and system.tensor.size < _SMALL
            relaxed = relax(system, budget) if relax_first else None
            if isinstance(relaxed, Refutation):
                return relaxed
            start = start or (first_guess(system) if relaxed is None else rank_one(system, relaxed))
            found = fit(system, start, budget)
            start = found.point
            more = _worst_rows(system, start, batch)
            if found.fits and not more.size and (point := snap(system, found, budget)):
                outcome = system.solution(point)
            elif not (found.fits or relax_first) and (
                refuted := _relax_after_fit(system, found, budget)
            ):
                return refuted
            elif more.size and (found.fits or len(sample) < _MOST_BATCHES * batch):
                sample = np.union1d(sample, more)
                continue
        outcome = outcome or _exhaustively(system, budget)
        if isinstance(outcome, Refutation):
            return outcome
        failed = problem.rows[outcome.fails(family, problem.rows)]
        if not failed.size:
            return outcome
        grown = np.union1d(sample, spread(failed, batch))
        assert len(grown) > len(sample), "a solution of the sample fails the sample"
        sample = grown


def _relax_after_fit(system: System, found: Fit, budget: Budget) -> Refutation | None:
    """The relaxation, first on the smallest event at which the fit fails, where slips show best."""
    problem, family = system.problem, system.problem.family
    failing = family.event[system.rows[found.values[: len(system.rows)] < 0]]
    if failing.size and problem.confined:
        event = int(failing[np.argmin(family.events[failing].sum(axis=1))])
        rows = problem.rows[family.event[problem.rows] == event]
        size = int(family.events[event].sum()) * system.sizes[TASTES]
        if 3 * size < len(rows) and 3 * size < 2 * system.flat.shape[1]:
            alone = replace(problem, rows=rows, blocks=(event,), conditions=())
            if isinstance(
                relaxed := relax(System.of(alone, spread(rows, 10 * size)), budget), Refutation
            ):
                return relaxed
    relaxed = relax(system, budget)
    return relaxed if isinstance(relaxed, Refutation) else None


def _exhaustively(system: System, budget: Budget) -> Solution | Refutation:
    """Cases and Z3 take turns, each time with more effort, until one of them settles it."""
    effort = 0
    while True:
        outcome = CaseSearch(budget, effort).decide(system)
        if outcome is not None:
            return outcome
        from representations.bilinear.real_arithmetic import ask_z3

        outcome = ask_z3(system, budget, seconds=0.3 * 3**effort)
        if isinstance(outcome, Refutation) and system.problem.wants_proof:
            outcome = _independently(system, outcome, effort, budget)
        if outcome is not None:
            return outcome
        effort += 1


def _independently(system: System, trusted: Refutation, effort: int, budget: Budget) -> Refutation:
    """Spend a moment on a proof that others can check, now that Z3 has said which rows matter."""
    core = system.only(np.isin(system.rows, comparisons_used(trusted.proof)))
    soon = budget.within(min(3 * WORK_PER_SECOND, budget.remaining / 4))
    with suppress(Exhausted):
        for part, more in ((core, 0), (core, 1), (system, effort + 1), (system, effort + 2)):
            if isinstance(outcome := CaseSearch(soon, more).decide(part), Refutation):
                return outcome
    return trusted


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


def _worst_rows(system: System, guess: Point, size: int) -> Array:
    """If a float point fails rows outside the system: those, and the ones that it nearly fails."""
    problem, sample = system.problem, system.rows
    if len(sample) == len(problem.rows):
        return sample[:0]
    gaps = system.solution(guess).gaps(problem.family, problem.rows)
    noise = 1e-9 * np.abs(gaps).max()
    relations = problem.family.relation[problem.rows]
    slack = np.where(relations == TIE, -np.abs(gaps), gaps)
    slack[(relations != STRICT) & (np.abs(gaps) <= noise)] = np.inf
    slack[np.searchsorted(problem.rows, sample)] = np.inf
    failing = int(np.count_nonzero(slack <= noise))
    if not failing:
        return sample[:0]
    wanted = min(size, failing + size // 4, len(slack) - 1)
    worst = np.argpartition(slack, wanted)[:wanted]
    return problem.rows[worst[slack[worst] < np.inf]]
