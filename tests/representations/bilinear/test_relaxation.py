import tracemalloc

import numpy as np
import pytest

import bayescheck
from axioms.support.relation import satisfied
from representations.bilinear import system as systems
from representations.bilinear.proof import Refutation, comparisons_used
from representations.bilinear.relaxation import relax
from representations.bilinear.system import System
from representations.exact.budget import Budget
from representations.theories.bayes.problem import Problem
from tests.simulated import kinds, simulate


def relaxed(family, exactly=False):
    problem = Problem.of(family)
    return relax(System.of(problem, problem.rows), Budget(), exactly)


@pytest.mark.parametrize("kind", kinds([(3, 4, 30)], ties=(0.1,)), ids=str)
def test_the_dual_agrees_with_the_relaxation_written_out(monkeypatch, kind):
    family = simulate(kind, seed=2)
    written_out = relaxed(family, exactly=True)
    monkeypatch.setattr(systems, "_WIDE", 0)
    by_dual = relaxed(family)
    if isinstance(by_dual, Refutation):
        assert isinstance(written_out, Refutation)
    else:
        problem = Problem.of(family)
        gaps = System.of(problem, problem.rows).flat @ by_dual.ravel()
        assert satisfied(gaps.round(9), family.relation).all()


def test_a_cycle_among_many_amounts_is_refuted_in_little_memory():
    acts = np.random.default_rng(0).integers(600, size=(40, 10)).tolist()
    comparisons = [(f, ">", g) for f, g in zip(acts, acts[1:] + acts[:1], strict=True)]
    family = bayescheck.from_comparisons(range(10), range(600), comparisons)
    tracemalloc.start()
    found = relaxed(family)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert comparisons_used(found.proof) and peak < 100e6  # its products alone would take 300 MB


@pytest.mark.parametrize("relation", [">", ">=", "~"])
def test_one_comparison_against_known_odds_is_a_proof_by_itself(relation):
    comparisons = [([1, 0], ">", 0), ([1, 0], relation, [0, 1]), (1, ">", [0, 1])]
    family = bayescheck.from_comparisons(
        ["a", "b"], [0, 1], comparisons, assume={"prior": {"a": "1/3"}}
    )
    result = bayescheck.check(family)
    assert comparisons_used(relaxed(family).proof) == [1]
    assert result.verdict == "violated" and bayescheck.verify_proof(family, result.proof)
