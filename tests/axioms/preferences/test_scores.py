import math
from fractions import Fraction
from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import bayescheck

STATES, AMOUNTS = ["a", "b", "c"], [10_000, 20_000, 50_000]
ACTS = [list(prizes) for prizes in product(AMOUNTS, repeat=3)]
EVENTS = [["a", "b"], ["b", "c"], ["c"]]
UTILITIES = {
    "linear": lambda x: x,
    "centred": lambda x: (x - 20_000) / 7,
    "log": math.log,
    "crra 4": lambda x: (x**-3 - 1) / -3,
    "crra 9": lambda x: (x**-8 - 1) / -8,
    "cara": lambda x: 1 - math.exp(-x / 600),
}


def maximiser(weights, utility, kind=float, after=lambda weights, event: weights):
    def score(act, event):
        held = after(dict(zip(STATES, weights, strict=True)), event)
        total = sum(kind(held[s]) for s in sorted(event))
        terms = (kind(held[s]) / total * kind(utility(*act[s])) for s in sorted(event))
        return sum(terms) if kind is np.float16 else float(sum(terms))

    return score


def verdict(score, **options):
    family = bayescheck.from_scores(STATES, AMOUNTS, score, ACTS, EVENTS, **options)
    return bayescheck.check(family).verdict


@given(
    st.lists(st.integers(1, 6), min_size=3, max_size=3),
    st.sampled_from(list(UTILITIES)),
    st.sampled_from([float, np.float32, np.float16]),
)
@settings(max_examples=40)
def test_a_bayesian_who_computes_in_floats_is_not_accused(weights, utility, kind):
    assert verdict(maximiser(weights, UTILITIES[utility], kind)) == "bayesian"


@pytest.mark.parametrize("kind", [float, np.float32])
@pytest.mark.parametrize("utility", ["linear", "log"])
def test_one_who_misreads_the_news_is_still_caught(kind, utility):
    def after(weights, event):
        return weights if len(event) == 3 else {s: w**-1 for s, w in weights.items()}

    assert verdict(maximiser([1, 2, 4], UTILITIES[utility], kind, after)) == "violated"


def test_exact_scores_tie_and_so_do_floats_on_request():
    assert verdict(lambda act, event: Fraction(1, 3)) == "violated"
    assert verdict(lambda act, event: 0.5, tolerance=0) == "violated"


def test_a_run_of_close_scores_still_ranks_its_ends():
    score = {"x": 1.1 + 1.6e-13, "y": 1.1 + 0.8e-13, "z": 1.1}
    family = bayescheck.from_scores(["s"], list(score), lambda act, _: score[str(act["s"])], "xyz")
    assert [str(comparison) for comparison in family] == ["x > z"]
