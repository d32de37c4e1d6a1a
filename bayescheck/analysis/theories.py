"""Decide a family under a named theory, with a model or a conflict to show for it."""

from dataclasses import dataclass
from functools import partial
from typing import Any

from axioms.preferences.family import Family
from axioms.support.arrays import Array
from bayescheck.files.proofs import theory_evidence
from bayescheck.records.theories import TheoryResult
from representations.bilinear.proof import Core
from representations.diagnostics.conflict import deletion_filter
from representations.diagnostics.distance import Distance, distance
from representations.diagnostics.simplest import simplest
from representations.exact.budget import WORK_PER_SECOND, Budget, Exhausted
from representations.theories.bayes.problem import Problem, Solution
from representations.theories.bayesian import Bayesian
from representations.theories.registry import THEORIES
from representations.theories.theory import FITS, NOT_APPLICABLE, UNDECIDED, VIOLATED

# No verdict rests on these. They bound work that only makes an answer nicer.
_POLISHING = WORK_PER_SECOND / 4
_SHRINKING = WORK_PER_SECOND / 2


@dataclass(frozen=True, eq=False)
class Ruling:
    """A theory's verdict, with the parameters or the core that the search `found`."""

    name: str
    verdict: str
    found: Any = None


def rule(name: str, family: Family, budget: Budget, bayesian: Solution | None = None) -> Ruling:
    """A `bayesian` solution with no null event, if one is known, is a model of every theory."""
    if not THEORIES[name].applies_to(family.design):
        return Ruling(name, NOT_APPLICABLE)
    theory = THEORIES[name](family)
    try:
        found = theory.of_bayesian(bayesian) if bayesian else theory.decide(theory.rows, budget)
    except Exhausted:
        return Ruling(name, UNDECIDED)
    if isinstance(found, Core):
        return Ruling(name, VIOLATED, found)
    if not theory.meets(found, theory.rows):
        raise AssertionError(f"the search returned a {name} model that does not fit")
    return Ruling(name, FITS, found)


def _verdict(name: str, family: Family, budget: Budget) -> str:
    return rule(name, family, budget).verdict


JUDGES = {name: partial(_verdict, name) for name in THEORIES}  # for the test on repeats


def with_evidence(
    ruling: Ruling, family: Family, budget: Budget, minimal: bool = False
) -> TheoryResult:
    """A model that is easy to read, or a short conflict, with all the budget if `minimal`."""
    theory, found = THEORIES[ruling.name](family), ruling.found
    parameters = conflict = None
    if ruling.verdict == VIOLATED:
        soon = budget if minimal else budget.within(_SHRINKING)
        conflict = deletion_filter(theory.oracle, found, soon)
    elif ruling.verdict == FITS:
        soon = budget.within(_POLISHING)
        if isinstance(theory, Bayesian):
            found = simplest(Problem.of(family), found, soon)
        parameters = theory.replayed(theory.simplest(found, soon))
    steps = None if conflict is None else conflict.proof
    return TheoryResult(
        name=ruling.name,
        verdict=ruling.verdict,
        distance=None,
        parameters=parameters,
        conflict=None if conflict is None else conflict.comparisons,
        conflict_minimal=None if conflict is None else conflict.minimal,
        proof=theory_evidence(family, ruling.name, ruling.verdict, parameters, steps),
        states=family.states,
    )


def theory_distance(
    ruling: Ruling, family: Family, answer_of: Array, budget: Budget
) -> Distance | None:
    """The fewest answers to drop for the rest to fit the theory."""
    if ruling.verdict in (FITS, NOT_APPLICABLE):
        return Distance(0, 0, []) if ruling.verdict == FITS else None
    theory = THEORIES[ruling.name]
    found = distance(family, answer_of, budget, lambda distinct: theory(distinct).oracle)
    return Distance(max(found.lower, int(ruling.verdict == VIOLATED)), found.upper, found.drop)
