"""Decide a system by cases: deduce, relax, fit, and otherwise split on the sign of a form."""

from collections.abc import Callable, Iterator, Sequence
from itertools import count
from typing import TypeVar

import numpy as np

from axioms.support.arrays import Array
from axioms.support.relation import STRICT, TIE, WEAK
from representations.bilinear.branching import choose_split
from representations.bilinear.deduction import Deduction, deduce
from representations.bilinear.descent import Iterate, descend, first_guess
from representations.bilinear.problem import Solution
from representations.bilinear.proof import Refutation, Split, Worst
from representations.bilinear.relaxation import factors, rank_one, relax
from representations.bilinear.rounding import algebraic_point, completed, rational_point
from representations.bilinear.system import BELIEFS, TASTES, Point, System
from representations.exact.budget import WORK_PER_SECOND, Budget
from representations.exact.linear import floats, rounded

Outcome = Solution | Refutation | None  # None: not settled with this much effort

Case = TypeVar("Case")

_FEW_ROWS = 12
_DATA_FIRST, _GENERIC_FIRST = (0.1, 0.4, 1.5), (1.5, 1.5, 0.2)  # the weights of generic forms
_CASES = {">": (1, STRICT), ">=": (1, WEAK), "=": (1, TIE), "<=": (-1, WEAK), "<": (-1, STRICT)}
_CONTRARIES = {STRICT: (">", ["<="]), WEAK: (">=", ["<"]), TIE: ("=", [">", "<"])}


class CaseSearch:
    """One attempt, whose number of cases and depth grow with `effort`."""

    def __init__(self, budget: Budget, effort: int) -> None:
        self.budget, self.effort = budget, effort
        self.cases_left = 200 * 4**effort
        self.irrational_tries = 2 + effort
        self._patience = budget.within(0.4 * WORK_PER_SECOND * 4**effort)
        self._tags: Iterator[int] = count(1)

    @property
    def _is_spent(self) -> bool:
        return self.cases_left <= 0 or not self._patience.remaining

    def decide(self, system: System, depth: int = 0, in_depth: bool = True) -> Outcome:
        """`in_depth` asks for the dearer deductions, which are made once on each path."""
        self.budget.spend()
        self.cases_left -= 1
        # Most cases fall to the relaxation at once, with no need to deduce anything.
        matrix = relax(system, self.budget) if depth and not _is_linear(system) else None
        if isinstance(matrix, Refutation):
            return matrix
        # With nothing known of the utility, a large system does best to settle that first.
        can_wait = depth == 0 and len(system.rows) > 2 * _FEW_ROWS and not _is_pointed(system)
        system, deductions = deduce(system, self._tags, in_depth and not can_wait)
        if can_wait and not (_is_pointed(system) or _is_linear(system)):
            outcome = self._by_worst_outcome(system, depth, in_depth=True)
        else:
            outcome = self._decide_deduced(system, None if deductions else matrix, depth)
        if isinstance(outcome, Refutation):
            for deduction in reversed(deductions):
                if deduction.tag in outcome.tags:
                    outcome = self._justified(deduction, outcome)
        return outcome

    def _decide_deduced(self, system: System, matrix: Array | None, depth: int) -> Outcome:
        """`matrix` is a W that meets the relaxation, if one is known."""
        is_linear = _is_linear(system)
        relaxed = relax(system, self.budget, exactly=is_linear) if matrix is None else matrix
        if isinstance(relaxed, Refutation):
            return relaxed
        matrix = relaxed
        is_pointed = _is_pointed(system)
        if is_linear:
            if matrix is not None and matrix.any():
                return system.solution(factors(system, matrix))
            return self._by_worst_outcome(system, depth)
        if matrix is None and is_pointed and not system.is_wide:
            # The relaxation is too thin for floats.
            relaxed = relax(system, self.budget, exactly=True)
            if isinstance(relaxed, Refutation):
                return relaxed
            matrix = None if relaxed is None else floats(relaxed.ravel()).reshape(system.sizes)

        start = first_guess(system) if matrix is None else rank_one(system, matrix)
        found = descend(system, start, self.budget, roomy=False)
        if found.fits and (point := self._made_exact(system, found)):
            return system.solution(point)
        if self._is_spent or depth > 30 + 10 * self.effort:
            return None
        if matrix is None or not is_pointed:
            return self._by_worst_outcome(system, depth)
        # Generic forms suit lotteries. Few prizes or few rows make a system degenerate, and then
        # its own forms do. Each gets its turn.
        is_generic = system.problem.is_generic and len(system.rows) > _FEW_ROWS
        turns = _GENERIC_FIRST if is_generic else _DATA_FIRST
        choice = choose_split(system, matrix, found, turns[self.effort % len(turns)])
        if choice is None:
            points = (
                completed(system, side, rounded(start[side], 50), self.budget)
                for side in (TASTES, BELIEFS)
            )
            return next((system.solution(point) for point in points if point), None)
        return self._by_sign(system, *choice, depth)

    def _made_exact(self, system: System, found: Iterate) -> Point | None:
        point = rational_point(system, found, self.budget)
        if point is None and self.irrational_tries > 0:
            self.irrational_tries -= 1
            point = algebraic_point(system, found, self.budget, self.effort)
        return point

    def _by_sign(
        self, system: System, side: int, form: Array, zero_matters: bool, depth: int
    ) -> Outcome:
        fact, tag = system.cones[side].lifted(form[None])[0], next(self._tags)
        names = [">", "<", "="] if zero_matters else [">=", "<"]
        outcomes = self._each(
            names,
            lambda name: self.decide(assuming(system, side, fact, name, tag), depth + 1, False),
            tag,
        )
        return split(system, side, fact, tag, outcomes) if isinstance(outcomes, dict) else outcomes

    def _by_worst_outcome(self, system: System, depth: int, in_depth: bool = False) -> Outcome:
        tag = next(self._tags)
        names = range(len(system.cones[TASTES].basis))
        outcomes = self._each(
            names,
            lambda worst: self.decide(with_worst(system, worst, tag), depth + 1, in_depth),
            tag,
        )
        if not isinstance(outcomes, dict):
            return outcomes
        return joined(Worst({x: each.proof for x, each in outcomes.items()}), tag, outcomes)

    def _each(
        self, cases: Sequence[Case], decided: Callable[[Case], Outcome], tag: int
    ) -> dict[Case, Refutation] | Outcome:
        """A refutation of every case, or else what settles or stops the search."""
        refuted = {}
        for name in cases:
            outcome = decided(name)
            if isinstance(outcome, Solution) or (outcome is not None and tag not in outcome.tags):
                return outcome
            if outcome is not None:
                refuted[name] = outcome
            elif self._is_spent:
                break
        return refuted if len(refuted) == len(cases) else None

    def _justified(self, deduction: Deduction, refutation: Refutation) -> Refutation:
        system, side, fact, tag = deduction.before, deduction.side, deduction.fact, deduction.tag
        holds, contraries = _CONTRARIES[deduction.relation]
        cases = {holds: refutation}
        for name in contraries:
            contrary = assuming(system.only(deduction.rows), side, fact, name, tag)
            refuted = relax(contrary, self.budget, exactly=True)
            assert isinstance(refuted, Refutation)
            cases[name] = refuted
        return split(system, side, fact, tag, cases)


def _is_pointed(system: System) -> bool:
    """Whether the utility is known not to be constant, and which way it runs."""
    return bool(np.any(system.cones[TASTES].relations == STRICT))


def _is_linear(system: System) -> bool:
    return system.pinned is not None or not all(system.sizes)


def assuming(system: System, side: int, fact: Array, case: str, tag: int) -> System:
    sign, relation = _CASES[case]
    return system.given(side, sign * fact[None], relation, tag)


def with_worst(system: System, worst: int, tag: int) -> System:
    unit = np.eye(len(system.cones[TASTES].basis), dtype=np.int64)
    above = np.delete(unit - unit[worst], worst, axis=0)
    facts = np.vstack([above.sum(axis=0), above])
    return system.given(TASTES, facts, np.array([STRICT] + [WEAK] * len(above)), tag)


def split(
    system: System, side: int, fact: Array, tag: int, cases: dict[str, Refutation]
) -> Refutation:
    form = system.belief_form(fact) if side == BELIEFS else fact
    return joined(Split(form, {name: case.proof for name, case in cases.items()}), tag, cases)


def joined(proof: Split | Worst, tag: int, cases: dict[Case, Refutation]) -> Refutation:
    tags = frozenset().union(*(case.tags for case in cases.values()))
    return Refutation(
        proof, tags - {tag}, frozenset().union(*(case.needs for case in cases.values()))
    )
