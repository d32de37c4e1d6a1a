"""Small sets of comparisons that are violated by themselves, and representations of the rest."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from axioms.preferences.family import Family
from representations.bilinear.proof import Proof, comparisons_used, is_independent
from representations.bilinear.search import solve
from representations.exact.budget import Budget, Exhausted
from representations.theories.bayes.problem import Problem, Solution
from representations.theories.bayes.verdict import UNDECIDED, VIOLATED, decide


@dataclass(frozen=True)
class Conflict:
    """A proof, the comparisons it uses (from 1), and whether each is known to be needed."""

    comparisons: list[int]
    minimal: bool
    proof: Proof


def shrink(
    family: Family,
    proof: Proof,
    leads: Iterable[Iterable[int]],
    budget: Budget,
    tries: float = np.inf,
) -> Conflict:
    """Drop comparisons from a proof while it can be redone without them.

    `leads` are other sets of indices that may be violated. A proof that others can check is
    never given up for one that they cannot.
    """
    used, needed = comparisons_used(proof), set[int]()

    def attempt(rows: Iterable[int], work: float) -> str:
        nonlocal proof, used
        problem = Problem(family, np.array(sorted(rows), dtype=np.int64))
        decision = decide(problem, budget.within(work))
        if decision.verdict == VIOLATED and decision.proof is not None:
            if is_independent(proof) and not is_independent(decision.proof):
                return UNDECIDED
            proof, used = decision.proof, comparisons_used(decision.proof)
        return decision.verdict

    for lead in sorted(map(list, leads), key=len)[:1]:
        if len(lead) < len(used):
            attempt(lead, budget.remaining)
    step, passed_over = max(1, len(used) // 4) if len(used) > 16 else 1, set[int]()
    while tries > 0 and budget.remaining:
        candidates = [row for row in used if row not in needed and row not in passed_over]
        if len(used) == 1 or not (candidates or step > 1):
            break
        if not candidates:
            step, passed_over = step // 2, set()
            continue
        tries -= 1
        dropped = candidates[-step:]
        verdict = attempt(set(used) - set(dropped), budget.remaining / 4 if step > 1 else np.inf)
        if verdict != VIOLATED:
            (needed if len(dropped) == 1 and verdict != UNDECIDED else passed_over).update(dropped)
    return Conflict([row + 1 for row in used], len(used) == 1 or needed >= set(used), proof)


def near_miss(family: Family, proof: Proof, budget: Budget) -> Solution | None:
    """A representation of all but a few conflicts, with no null event, if one is quick to find."""
    kept = np.ones(len(family), dtype=bool)
    for _ in range(3):
        kept[comparisons_used(proof)] = False
        try:
            outcome = solve(Problem(family, np.flatnonzero(kept)), budget)
        except Exhausted:
            break
        if isinstance(outcome, Solution):
            return outcome if np.any(outcome.weights(family) != 0, axis=1).all() else None
        proof = outcome.proof
    return None
