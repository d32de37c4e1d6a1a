"""A decision that always comes, given time: cases and Z3 take turns, each time for longer.

Cases settle nearly everything, and give proofs that others can check. They can go on for ever where
the margin falls to zero along a curve, and Z3's real arithmetic cannot.
"""

from contextlib import suppress

import numpy as np

from representations.bilinear.cases import CaseSearch
from representations.bilinear.problem import Solution
from representations.bilinear.proof import Refutation, comparisons_used
from representations.bilinear.system import System
from representations.exact.budget import WORK_PER_SECOND, Budget, Exhausted

# Only speed rests on these.
_CASES_WORK = 0.4 * WORK_PER_SECOND  # their first turn
_Z3_WORK = 0.3 * WORK_PER_SECOND  # its first turn, which is about what starting it costs
_FEW_UNKNOWNS = 8  # with more, Z3 seldom answers and may overrun, so it sits out the first turns
_TURNS_WITHOUT_Z3 = 3
_PROOF_WORK = 3 * WORK_PER_SECOND  # what a user would give for a proof that does not rest on Z3


def decide(system: System, budget: Budget) -> Solution | Refutation:
    """A solution of the system or a refutation. Raises Exhausted."""
    cases = CaseSearch(system, budget)
    waits = _TURNS_WITHOUT_Z3 * (sum(system.sizes) > _FEW_UNKNOWNS)
    turn = 0
    while True:
        outcome = cases.advance(_CASES_WORK * 3**turn)
        if outcome is None and turn >= waits:
            from representations.bilinear.real_arithmetic import ask_z3

            outcome = ask_z3(system, budget, _Z3_WORK * 3 ** (turn - waits))
            if isinstance(outcome, Refutation) and system.problem.wants_proof:
                outcome = _independently(system, outcome, budget)
        if outcome is not None:
            return outcome
        turn += 1


def _independently(system: System, trusted: Refutation, budget: Budget) -> Refutation:
    """Spend a moment on a proof that others can check, now that Z3 has said which rows matter."""
    core = system.only(np.isin(system.rows, comparisons_used(trusted.proof)))
    work = min(_PROOF_WORK, budget.remaining / 4)
    with suppress(Exhausted):
        for part in (core, system):
            if isinstance(outcome := CaseSearch(part, budget).advance(work / 2), Refutation):
                return outcome
    return trusted
