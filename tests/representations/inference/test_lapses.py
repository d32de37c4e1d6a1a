import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.stats import norm
from statsmodels.tools.numdiff import approx_fprime, approx_hess

from representations.inference.lapses import regress_with_lapses
from representations.inference.likelihoods import Intervals


def test_lapses_maximise_the_likelihood_as_written_out_and_have_its_sandwich():
    random = np.random.default_rng(0)
    x = np.column_stack([np.ones(400), random.choice([-1, 0.2, 1], 400)])
    y = x @ [0.2, 0.7] + 0.4 * random.normal(size=400)
    low = np.floor(4 * np.where(random.random(400) < 0.2, random.uniform(-4, 4, 400), y)) / 4
    observed, at_random = Intervals(low, low + 0.25), np.full(400, -np.log(32))
    found = regress_with_lapses(observed, x, at_random, np.array([0, 0.5, 1]), np.array([0.0, 1]))

    def each(p):
        meant = norm.cdf(low + 0.25, x @ p[:2], p[2]) - norm.cdf(low, x @ p[:2], p[2])
        return np.log((1 - p[3]) * meant + p[3] / 32)

    theirs = minimize(lambda p: -each(p).sum(), [0.2, 0.7, 0.4, 0.2], method="Nelder-Mead")
    assert found.values == pytest.approx(theirs.x, abs=1e-3)
    assert found.log_likelihood == pytest.approx(-theirs.fun)
    information = -approx_hess(found.values, lambda p: each(p).sum())
    influence = approx_fprime(found.values, each) @ np.linalg.inv(information)
    assert found.influence == pytest.approx(influence, abs=1e-5)
