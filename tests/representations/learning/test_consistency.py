import itertools
import math
from fractions import Fraction as F

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import integrate, stats

from representations.learning import consistency
from representations.learning.conjugate import Beta, Dirichlet, GammaExponential, GammaPoisson
from representations.learning.consistency import expected_posterior, long_run
from representations.learning.finite import Finite

THIRDS = Finite.coins([F(1, 3), F(2, 3)])
laws = (
    st.lists(st.integers(0, 3), min_size=3, max_size=3)
    .filter(any)
    .map(lambda weights: {key: F(w, sum(weights)) for key, w in enumerate(weights)})
)
models = st.builds(Finite, laws, st.fixed_dictionaries(dict.fromkeys(range(3), laws)))


def test_expected_posterior_values():
    assert expected_posterior(THIRDS, 2) == F(3, 5)
    assert float(expected_posterior(THIRDS, 10)) == pytest.approx(0.8033605519, abs=1e-10)
    floats = Finite.coins([1 / 3, 2 / 3])
    assert expected_posterior(floats, 10, 1 / 3) == pytest.approx(0.8033605519, abs=1e-10)
    assert expected_posterior(floats, 20_000) == pytest.approx(1)


@settings(max_examples=30)
@given(models, st.integers(0, 3))
def test_expected_posterior_is_the_sum_over_every_sequence(model, draws):
    given_truth = dict.fromkeys(model.support, 0)
    for theta, data in itertools.product(model.support, itertools.product(range(3), repeat=draws)):
        if chance := math.prod(model.chances[theta][x] for x in data):
            given_truth[theta] += chance * model.update(list(data)).weights[theta]
    assert {t: expected_posterior(model, draws, t) for t in model.support} == given_truth
    assert expected_posterior(model, draws) == sum(
        model.prior[t] * e for t, e in given_truth.items()
    )


@given(models, laws)
def test_minimisers_are_likeliest_on_a_sample_with_the_true_frequencies(model, truth):
    size = math.lcm(*(chance.denominator for chance in truth.values()))
    fits = {
        theta: math.prod(model.chances[theta][x] ** int(p * size) for x, p in truth.items())
        for theta in model.support
    }
    best, fate = max(fits.values()), long_run(model, truth)
    assert fate.minimisers == tuple(theta for theta, fit in fits.items() if fit == best > 0)
    for theta, rate in fate.rates.items():
        assert rate == pytest.approx(
            math.log(best / fits[theta]) / size if fits[theta] else math.inf
        )
    assert fate.truth_in_support == any(model.chances[t] == truth for t in model.support)
    assert fate.identified == (len({tuple(row.values()) for row in model.chances.values()}) == 3)


def test_the_farther_coin_wins():
    fate = long_run(Finite.coins([F(1, 20), F(2, 5)]), F(1, 5))
    assert fate.limit == {F(1, 20): 0, F(2, 5): 1} and not fate.truth_in_support
    assert fate.rate == pytest.approx(0.0482624448, abs=1e-10)


def test_ties():
    for model, truth in ((THIRDS, F(1, 2)), (Finite.coins([0.3, 0.7]), 0.5)):
        fate = long_run(model, truth)
        assert (len(fate.minimisers), fate.limit) == (2, None)
    barely = long_run(THIRDS, F(1, 2) + F(1, 10**40))
    assert barely.minimisers == (F(2, 3),)
    assert barely.rate == pytest.approx(2e-40 * math.log(2), rel=1e-9, abs=0)
    fair = {0: F(1, 2), 1: F(1, 2)}
    twins = Finite({"a": F(1, 6), "b": F(2, 6), "c": F(1, 2)}, {"a": fair, "b": fair, "c": {1: 1}})
    assert long_run(twins, "a").limit == {"a": F(1, 3), "b": F(2, 3), "c": 0}


def test_concentration():
    data = [1] * 30 + [0] * 70
    assert consistency.concentration(Beta(1, 1), data, 0.1) == pytest.approx(
        0.9721229147, abs=1e-10
    )
    grid = Finite.coins([F(n, 10) for n in range(11)])
    weights = grid.update(data).weights
    assert consistency.concentration(grid, data, 0.1) == sum(weights[F(n, 10)] for n in (2, 3, 4))


def test_schwartz():
    mass = consistency.mass_within_divergence
    assert mass(Beta(1, 1), 0.5, 0.01) == pytest.approx(0.1407171869, abs=1e-10)
    assert mass(Beta(2, 1), 1, 0.5) == pytest.approx(1 - math.exp(-1))
    assert mass(Beta(1, 1), 0.2, 1e6) == 1
    assert (mass(THIRDS, 0.4, 0.001), mass(THIRDS, 0.4, 0.1)) == (0, F(1, 2))
    holds = consistency.schwartz_condition
    assert holds(Beta(1, 1), 0) and holds(THIRDS, F(1, 3)) and not holds(THIRDS, 0.5)
    assert not holds(Dirichlet([1, 1]), {0: 0.5, 2: 0.5})


@pytest.mark.parametrize(
    ("prior", "data", "centre", "variance"),
    [
        (Beta(2, 1), [1, 0, 0, 0], 0.25, 0.1875),
        (GammaPoisson(2, 1), [1, 5, 0, 2], 2, 2),
        (GammaExponential(2, 1), [1, 5, 0, 2], 0.5, 0.25),
    ],
)
def test_distance_to_normal(prior, data, centre, variance):
    grid = np.linspace(-5, 12, 200_001)
    gap = prior.update(data).distribution().pdf(grid) - stats.norm.pdf(
        grid, centre, variance**0.5 / 2
    )
    expected = integrate.trapezoid(np.abs(gap), grid) / 2
    assert consistency.distance_to_normal(prior, data) == pytest.approx(expected, abs=1e-6)
    near, nearer = (consistency.distance_to_normal(prior, data * n) for n in (100, 10_000))
    assert near / nearer == pytest.approx(10, rel=0.02)


def test_freedman_prior_learns_the_wrong_law():
    logs = dict(consistency.freedman_prior().update([0] * 12 + [1] * 3 + [2]).log_weights)
    wrong = logs.pop("wrong")
    assert wrong - np.logaddexp.reduce(list(logs.values())) == pytest.approx(
        50.6642025796, abs=1e-9
    )
    data = np.random.default_rng(1).geometric(0.75, 100_000) - 1
    assert consistency.freedman_prior().update(data).weights["wrong"] == 1


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: long_run(THIRDS, 1.5), "between 0 and 1"),
        (lambda: long_run(THIRDS, "fair"), "truth must be a hypothesis"),
        (lambda: long_run(Beta(1, 1), 0.5), "needs a Finite"),
        (lambda: expected_posterior(THIRDS, 10**9), "too many"),
        (lambda: expected_posterior(THIRDS, 5000), "in floats"),
        (lambda: expected_posterior(THIRDS, 2, truth=0.5), "one of the hypotheses"),
        (lambda: consistency.concentration(THIRDS, [], 0.1), "no frequency"),
        (lambda: consistency.distance_to_normal(Beta(1, 1), [1, 1]), "on the edge"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(ValueError, match=message):
        call()
