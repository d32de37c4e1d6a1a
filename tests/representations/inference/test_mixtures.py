from itertools import combinations

import numpy as np
import pytest
from scipy.optimize import brentq, minimize
from scipy.special import expit, logsumexp
from scipy.stats import chi2, norm

from representations.inference.likelihoods import Intervals
from representations.inference.mixtures import share_intervals
from representations.inference.normal_types import NormalTypes
from representations.inference.sign_types import SignTypes

close = pytest.approx
NAMED = np.array([(1.0, 1), (0, 1), (1, 0), (0, 0)])
SUBJECT = np.repeat(np.arange(40), 12)


def planted(seed=0):
    random = np.random.default_rng(seed)
    x = np.column_stack([random.choice([-0.9, 0.5], 480), random.choice([-1.2, -0.3, 0.7], 480)])
    return random, x, (x * np.where(SUBJECT[:, None] < 28, (1, 1), (0, 1))).sum(axis=1)


def test_normal_types_maximise_the_likelihood_as_written_out():
    random, x, index = planted()
    low = np.floor(4 * (index + random.normal(size=480) * np.where(SUBJECT < 28, 0.5, 0.9))) / 4
    found = NormalTypes(Intervals(low, low + 0.25), x, SUBJECT, random).free(2)

    def value(p):
        means, sigmas = x @ p[:4].reshape(2, 2).T, p[4:6]
        each = norm.cdf(low[:, None] + 0.25, means, sigmas) - norm.cdf(low[:, None], means, sigmas)
        own = np.log(each + 1e-300).reshape(40, 12, 2).sum(axis=1)
        return logsumexp(own, b=[p[6], 1 - p[6]], axis=1).sum()

    order = np.argsort(-found.maximum.shares)
    ours = np.r_[found.weights[order].ravel(), found.noise[order], found.maximum.shares.max()]
    theirs = minimize(
        lambda p: -value(p),
        [1, 1, 0, 1, 0.5, 0.9, 0.7],
        bounds=[(None, None)] * 4 + [(0.1, 2)] * 2 + [(0.1, 0.9)],
    )
    assert found.maximum.log_likelihood == close(value(ours)) == close(-theirs.fun)
    assert ours == close(theirs.x, abs=1e-3)

    steps = 1e-4 * np.eye(7)
    hessian = [
        [
            value(ours + a + b) - value(ours + a - b) - value(ours - a + b) + value(ours - a - b)
            for a in steps
        ]
        for b in steps
    ]
    variances = np.diag(np.linalg.inv(-np.array(hessian) / 4e-8))
    assert found.maximum.variances.reshape(2, 3)[order, :2].ravel() == close(
        variances[:4], rel=1e-2
    )


def sign_types(seed=0):
    random, x, index = planted(seed)
    signs = np.sign(index) * np.where(random.random(480) < 0.15, -1, 1)
    return x, signs, SignTypes(signs, x, SUBJECT, NAMED, random)


def test_sign_types_are_the_best_pair_of_all_rules():
    x, signs, model = sign_types()
    angles = np.linspace(0, 2 * np.pi, 721) + 1e-3
    picks = np.unique(
        np.sign(x @ np.vstack([NAMED, np.c_[np.cos(angles), np.sin(angles)]]).T), axis=1
    )
    assert len(model.weights) == picks.shape[1]
    rates, shares = np.linspace(0.05, 0.3, 51), np.linspace(0, 1, 51)[:, None, None]
    each = 0.5 + (0.5 - rates[:, None, None]) * (picks * signs[:, None]).T
    own = each.reshape(51, -1, 40, 12).prod(axis=3).transpose(1, 0, 2)
    best = max(
        np.log(shares * f + (1 - shares) * g).sum(axis=2).max() for f, g in combinations(own, 2)
    )
    found = model.free(2)
    assert found.is_exhaustive and best <= found.maximum.log_likelihood < best + 0.05


def test_exchanging_rules_finds_what_trying_them_all_does(monkeypatch):
    exhaustive = [sign_types(seed)[2].free(3) for seed in range(3)]
    monkeypatch.setattr("representations.inference.sign_types._MOST_WORK", 0)
    for seed, best in enumerate(exhaustive):
        found = sign_types(seed)[2].free(3)
        assert best.is_exhaustive and not found.is_exhaustive
        assert found.maximum.log_likelihood == close(best.maximum.log_likelihood, abs=0.02)


def test_a_shares_interval_ends_where_the_likelihood_ratio_test_rejects():
    model = sign_types()[2]
    found = model.fixed(model.named[:2]).maximum

    def excess(share):
        value = logsumexp(found.log_likelihoods, b=[share, 1 - share], axis=1).sum()
        return 2 * (found.log_likelihood - value) - chi2.ppf(0.95, 1)

    ends = [brentq(excess, found.shares[0], end) for end in expit([-12, 12])]
    assert share_intervals(found, 0.95)[0] == close(ends, abs=1e-3)
