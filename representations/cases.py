"""Decide a system by cases: deduce, relax, fit, and otherwise split on the sign of a form."""

from collections.abc import Iterator
from itertools import count

import numpy as np

from axioms.arrays import Array
from axioms.relation import STRICT, TIE, WEAK
from representations.deadline import Deadline
from representations.deduce import Deduction, deduce
from representations.fit import Fit, first_guess, fit
from representations.linear import floats
from representations.problem import Solution
from representations.proof import Refutation, Split, Worst
from representations.relax import Relaxed, factors, rank_one, relax
from representations.snap import snap, snap_irrational
from representations.split import choose_split
from representations.system import BELIEFS, TASTES, System

Outcome = Solution | Refutation | None  # None: not settled with this much effort

_CASES = {">": (1, STRICT), ">=": (1, WEAK), "=": (1, TIE), "<=": (-1, WEAK), "<": (-1, STRICT)}
_CONTRARIES = {STRICT: (">", ["<="]), WEAK: (">=", ["<"]), TIE: ("=", [">", "<"])}


class CaseSearch:
    """One attempt, whose number of cases and depth grow with `effort`."""

    def __init__(self, deadline: Deadline, effort: int) -> None:
        self.deadline, self.effort = deadline, effort
        self.cases_left = 400 * 4**effort
        self.irrational_tries = 2 + effort
        self.binding: set[int] = set()
        self._tags: Iterator[int] = count(1)

    def decide(self, system: System, depth: int = 0) -> Outcome:
        self.deadline.check()
        self.cases_left -= 1
        system, deductions = deduce(system, self._tags, from_ties=depth == 0)
        outcome = self._decide_deduced(system, depth)
        if isinstance(outcome, Refutation):
            for deduction in reversed(deductions):
                if deduction.tag in outcome.tags:
                    outcome = self._justified(deduction, outcome)
        return outcome

    def _decide_deduced(self, system: System, depth: int) -> Outcome:
        is_linear = system.pinned is not None or not all(system.sizes)
        relaxed = relax(system, self.deadline, exactly=is_linear)
        if isinstance(relaxed, Refutation):
            return relaxed
        is_pointed = bool(np.any(system.cones[TASTES].relations == STRICT))
        if is_linear:
            if relaxed.matrix is not None and relaxed.matrix.any():
                return system.solution(factors(system, relaxed.matrix))
            return self._by_worst_outcome(system, depth)
        if relaxed.matrix is None and is_pointed:
            relaxed = self._exactly(system)
            if isinstance(relaxed, Refutation):
                return relaxed
        self.binding.update(system.rows[relaxed.weights > 0].tolist())

        start = first_guess(system) if relaxed.matrix is None else rank_one(system, relaxed.matrix)
        found = fit(system, start, self.deadline, roomy=False)
        if found.fits and (solution := self.made_exact(system, found)):
            return solution
        if self.cases_left <= 0 or depth > 24 + 8 * self.effort:
            return None
        if not is_pointed:
            return self._by_worst_outcome(system, depth)
        return self._by_sign(system, relaxed, depth)

    def made_exact(self, system: System, found: Fit) -> Solution | None:
        point = snap(system, found, self.deadline)
        if point is None and self.irrational_tries > 0:
            self.irrational_tries -= 1
            point = snap_irrational(system, found, self.deadline, self.effort)
        return None if point is None else system.solution(point)

    def _exactly(self, system: System) -> Refutation | Relaxed:
        """The relaxation where it is too thin for floats."""
        relaxed = relax(system, self.deadline, exactly=True)
        if isinstance(relaxed, Refutation) or relaxed.matrix is None:
            return relaxed
        matrix = floats(relaxed.matrix.ravel()).reshape(system.sizes)
        slack = np.abs(np.tensordot(system.units, matrix))
        return Relaxed(matrix, 1 / (slack + 1e-12))

    def _by_sign(self, system: System, relaxed: Relaxed, depth: int) -> Outcome:
        choice = choose_split(system, relaxed)
        if choice is None:
            return None
        side, form, zero_matters = choice
        fact, tag = system.cones[side].lifted(form[None])[0], next(self._tags)
        names = [">", "<", "="] if zero_matters else [">=", "<"]
        cases = {name: (_assuming, system, side, fact, name, tag) for name in names}
        outcomes = self._each(cases, tag, depth)
        return _split(system, side, fact, tag, outcomes) if isinstance(outcomes, dict) else outcomes

    def _by_worst_outcome(self, system: System, depth: int) -> Outcome:
        tag = next(self._tags)
        cases = {
            x: (_with_worst, system, x, tag) for x in range(len(system.problem.family.outcomes))
        }
        outcomes = self._each(cases, tag, depth)
        if not isinstance(outcomes, dict):
            return outcomes
        return _joined(Worst({x: each.proof for x, each in outcomes.items()}), tag, outcomes)

    def _each(self, cases: dict, tag: int, depth: int) -> dict | Outcome:
        """A refutation of every case, or else what settles or stops the search."""
        refuted = {}
        for name, (build, *arguments) in cases.items():
            outcome = self.decide(build(*arguments), depth + 1)
            if isinstance(outcome, Solution) or (outcome is not None and tag not in outcome.tags):
                return outcome
            if outcome is not None:
                refuted[name] = outcome
            elif self.cases_left <= 0:
                break
        return refuted if len(refuted) == len(cases) else None

    def _justified(self, deduction: Deduction, refutation: Refutation) -> Refutation:
        system, side, fact, tag = deduction.before, deduction.side, deduction.fact, deduction.tag
        holds, contraries = _CONTRARIES[deduction.relation]
        cases = {holds: refutation}
        for name in contraries:
            contrary = _assuming(system.only(deduction.rows), side, fact, name, tag)
            refuted = relax(contrary, self.deadline, exactly=True)
            assert isinstance(refuted, Refutation)
            cases[name] = refuted
        return _split(system, side, fact, tag, cases)


def _assuming(system: System, side: int, fact: Array, case: str, tag: int) -> System:
    sign, relation = _CASES[case]
    return system.given(side, sign * fact[None], relation, tag)


def _with_worst(system: System, worst: int, tag: int) -> System:
    unit = np.eye(len(system.problem.family.outcomes), dtype=np.int64)
    above = np.delete(unit - unit[worst], worst, axis=0)
    facts = np.vstack([above.sum(axis=0), above])
    return system.given(TASTES, facts, np.array([STRICT] + [WEAK] * len(above)), tag)


def _split(
    system: System, side: int, fact: Array, tag: int, cases: dict[str, Refutation]
) -> Refutation:
    form = system.belief_form(fact) if side == BELIEFS else fact
    return _joined(Split(form, {name: case.proof for name, case in cases.items()}), tag, cases)


def _joined(proof: Split | Worst, tag: int, cases: dict) -> Refutation:
    tags = frozenset().union(*(case.tags for case in cases.values()))
    return Refutation(
        proof, tags - {tag}, frozenset().union(*(case.needs for case in cases.values()))
    )
