"""Decide a family under a named theory, with a model or a conflict to show for it."""

from collections.abc import Mapping
from typing import Any

from axioms.preferences.family import Family
from axioms.support.arrays import Array
from bayescheck.files.proofs import theory_evidence
from bayescheck.records.theories import TheoryResult
from representations.bilinear.proof import Core
from representations.diagnostics.conflict import Conflict, deletion_filter
from representations.diagnostics.distance import Distance, distance
from representations.diagnostics.simplest import simplest
from representations.exact.budget import WORK_PER_SECOND, Budget, Exhausted
from representations.theories.bayes.problem import Problem
from representations.theories.bayesian import Bayesian
from representations.theories.registry import theory_named
from representations.theories.theory import FITS, NOT_APPLICABLE, UNDECIDED, VIOLATED, Theory

# No verdict rests on these. They bound work that only makes an answer nicer.
_POLISHING = WORK_PER_SECOND / 4
_SHRINKING = WORK_PER_SECOND / 2


def theory_verdict(name: str, family: Family, budget: Budget) -> str:
    """Just the verdict, which is "undecided" if the budget runs out."""
    return _decided(theory_named(name)(family), budget)[0]


def check_theory(name: str, family: Family, budget: Budget, minimal: bool = False) -> TheoryResult:
    """The verdict and its evidence. If `minimal`, a conflict may take all the budget to shrink."""
    theory = theory_named(name)(family)
    verdict, found = _decided(theory, budget)
    parameters: Mapping[str, Any] | None = None
    conflict: Conflict | None = None
    if verdict == VIOLATED:
        conflict = deletion_filter(
            theory.oracle, found, budget if minimal else budget.within(_SHRINKING)
        )
    elif verdict == FITS:
        soon = budget.within(_POLISHING)
        if isinstance(theory, Bayesian):
            found = simplest(Problem.of(family), found, soon)
        parameters = theory.replayed(theory.simplest(found, soon))
    proof = theory_evidence(family, theory.name, verdict, parameters, conflict and conflict.proof)
    return TheoryResult(theory.name, verdict, family, proof, parameters, conflict)


def theory_distance(
    name: str, verdict: str, family: Family, answer_of: Array, budget: Budget
) -> Distance | None:
    """The fewest answers to drop for the rest to fit a theory that has this verdict on them all."""
    if verdict in (FITS, NOT_APPLICABLE):
        return Distance(0, 0, []) if verdict == FITS else None
    theory = theory_named(name)
    found = distance(family, answer_of, budget, lambda distinct: theory(distinct).oracle)
    return Distance(max(found.lower, int(verdict == VIOLATED)), found.upper, found.drop)


def _decided(theory: Theory[Any], budget: Budget) -> tuple[str, Any]:
    if not theory.applies_to(theory.family.design):
        return NOT_APPLICABLE, None
    try:
        found = theory.decide(theory.rows, budget)
    except Exhausted:
        return UNDECIDED, None
    return VIOLATED if isinstance(found, Core) else FITS, found
