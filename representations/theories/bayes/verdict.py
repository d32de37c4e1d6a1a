"""The verdict: first with no null event, then with the null events that a refutation calls for.

A refutation that supposed some states to have mass says which. The case that they have none is
then a problem of its own, in which the events inside them have beliefs of their own.
"""

from dataclasses import dataclass, replace

import numpy as np

from axioms.support.arrays import Array, product
from representations.bilinear.proof import (
    Core,
    Proof,
    Refutation,
    Split,
    comparisons_used,
    is_independent,
)
from representations.bilinear.search import solve
from representations.exact.budget import Budget, Exhausted
from representations.exact.kernels import kernel
from representations.theories.assumed import prior_cone
from representations.theories.bayes.problem import PRIOR, Problem, Solution

BAYESIAN, IF_NULL, VIOLATED, UNDECIDED = "bayesian", "bayesian-if-null", "violated", "undecided"


@dataclass(frozen=True)
class Decision:
    """A verdict and its evidence. Short of `violated`, a proof shows that some event is null."""

    verdict: str
    solution: Solution | None = None
    proof: Proof | None = None


def decide(problem: Problem, budget: Budget) -> Decision:
    """Decide a problem whose only block is the prior."""
    problem, proof = replace(problem, wants_proof=True), None
    try:
        first = solve(problem, budget)
        if isinstance(first, Solution):
            return Decision(BAYESIAN, first)
        proof = first.proof
        second = allowing_nulls(problem, first, budget)
    except Exhausted:
        return Decision(UNDECIDED, None, proof)
    if isinstance(second, Solution):
        return Decision(IF_NULL, second, first.proof)
    return Decision(VIOLATED, None, second.proof)


def allowing_nulls(
    problem: Problem, refutation: Refutation, budget: Budget
) -> Solution | Refutation:
    """Settle the cases that a refutation left out by supposing that events have mass."""
    states = np.arange(len(problem.family.states))
    splits: list[tuple[Array, Proof]] = []
    for need in sorted(refutation.needs, key=lambda need: (len(need), sorted(need))):
        mask = np.isin(states, list(need))
        if any(mask[known].all() for known in problem.known_positive):
            continue
        case = _with_null(problem, mask)
        outcome = solve(case, budget)
        if isinstance(outcome, Refutation):
            outcome = allowing_nulls(case, outcome, budget)
        if isinstance(outcome, Solution) or not _uses_prior(outcome):
            return outcome
        splits.append((mask, outcome.proof))
        problem = replace(problem, possible=(*problem.possible, mask))
    proof = refutation.proof
    for mask, if_null in reversed(splits):
        proof = Split({PRIOR: mask.astype(np.int64)}, {"=": if_null, ">": proof})
    return Refutation(proof, frozenset(), frozenset(), None if splits else refutation.blocks)


def core_of(problem: Problem, refutation: Refutation) -> Core:
    """The comparisons that a refutation shows not to be Bayesian unless some event is null."""
    family, core = problem.family, comparisons_used(refutation.proof)
    # States that had to have mass did so because some comparison is conditioned on them.
    for need in sorted(map(sorted, refutation.needs)):
        inside = ~np.delete(family.events, need, axis=1).any(axis=1)[family.event]
        if not inside[core].any():
            core.append(int(problem.rows[inside[problem.rows]][0]))
    return Core(sorted(core), refutation.proof, is_independent(refutation.proof))


def _uses_prior(refutation: Refutation) -> bool:
    """If it does not, it holds whichever events are null."""
    return refutation.blocks is None or PRIOR in refutation.blocks


def _with_null(problem: Problem, states: Array) -> Problem:
    family = problem.family
    null = states if problem.null is None else states | problem.null
    # Known odds spread nullity: no mass on a signal may leave none for its hypothesis.
    basis = prior_cone(family.design.assumptions, len(states)).basis
    massless = ~np.any(product(basis, kernel(basis[null])[0]) != 0, axis=1)
    if massless.all():
        return replace(problem, null=null, rows=problem.rows[:0], blocks=(PRIOR,), conditions=())
    inside = problem.events[~np.any(family.events[problem.events] & ~massless, axis=1)].tolist()
    new = [event for event in inside if event not in problem.blocks]
    return replace(problem, null=null, blocks=(*problem.blocks, *new))
