"""The engine's answers, and the work it counts, depend on nothing but its input."""

import os
import subprocess
import sys
import time
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from itertools import count
from pathlib import Path

import numpy as np
import pytest

from axioms.preferences.family import Family
from representations.diagnostics.conflict import shrink
from representations.diagnostics.distance import distance
from representations.diagnostics.ranges import Identification, Quantity
from representations.diagnostics.simplest import simplest
from representations.exact.budget import Budget, Exhausted
from representations.theories.bayes.ladder import climb
from representations.theories.bayes.problem import PRIOR, UTILITY, Problem
from representations.theories.bayes.verdict import decide
from tests.helpers import square_root_of_a_half
from tests.simulated import Kind, simulate

WORK = 30_000  # so little that it cuts the conflict, the distance and the ranges short


def everything(family, budget):
    """Each answer, with the work spent by the time that it came."""
    problem = Problem.of(family)
    decision = decide(problem, budget)
    yield decision.verdict, budget.spent
    if decision.verdict == "violated":
        yield shrink(family, decision.proof, [], budget.within(WORK)).comparisons, budget.spent
        yield distance(family, problem.rows, budget.within(WORK)), budget.spent
        with suppress(Exhausted):
            yield climb(family, [], None, budget.within(WORK))[0], budget.spent
    elif decision.solution is not None:
        yield simplest(problem, decision.solution, budget).utility.tolist(), budget.spent
        sizes = (UTILITY, len(family.outcomes)), (PRIOR, len(family.states))
        quantities = [Quantity(about, np.arange(size) == 1) for about, size in sizes]
        asking = Identification(problem, decision.solution, nulls_allowed=False)
        yield asking.ranges(quantities, Fraction(1, 1000), budget.within(WORK)), budget.spent


def families():
    kinds = [Kind(5, 4, 80, agent, True, 0, False) for agent in ("bayesian", "noisy")]
    return [simulate(kind, 1) for kind in kinds]


def answers():
    return repr([list(everything(family, Budget(1e9))) for family in families()])


def test_a_slow_clock_warm_caches_and_other_hashes_change_nothing(monkeypatch):
    script = "from tests.representations.test_repeatable import answers; print(answers())"
    elsewhere = subprocess.run(
        [sys.executable, "-c", script],
        cwd=Path(__file__).parents[2],
        env=os.environ | {"PYTHONHASHSEED": "7"},
        capture_output=True,
        text=True,
    )
    first = answers()
    monkeypatch.setattr(time, "monotonic", count(0.0, 10.0).__next__)
    assert answers() == first == elsewhere.stdout.strip()


@pytest.mark.parametrize("ticks", [0, 3, 10, 30, 100, 200])
def test_whatever_the_time_limit_cuts_is_reported(monkeypatch, ticks):
    for family in families():
        monkeypatch.setattr(time, "monotonic", count(0.0).__next__)
        budget, found = Budget(ticks), []
        with suppress(Exhausted):
            found = list(everything(family, budget))
        assert budget.timed_out or found == list(everything(family, Budget()))


def test_ranges_of_an_irrational_utility():
    family = square_root_of_a_half()
    family = Family(
        family.design.copy(replace(family.design.assumptions, utility="any")), family.links
    )
    utility, prior = list(everything(family, Budget()))[-1][0]
    assert prior.outer.low <= prior.inner.low and utility.outer.high >= utility.inner.high
    assert not isinstance(utility.inner.low, Fraction)
