import numpy as np
import pytest
import statsmodels.api as sm
from scipy.optimize import linprog, minimize
from scipy.special import expit
from scipy.stats import norm, ttest_1samp, ttest_ind, ttest_rel

from representations.inference.likelihoods import Intervals, Signs
from representations.inference.regression import influence, regress
from representations.inference.sandwich import Clustered, difference

close = pytest.approx


def data(count, seed=0):
    random = np.random.default_rng(seed)
    x = np.column_stack([np.ones(count), random.normal(size=(count, 2))])
    return random, x, x @ [0.2, 0.7, -1.1] + random.normal(size=count)


def whole(observed, x):
    return regress(observed, x, np.array([len(x)]))


def test_derivatives_are_those_of_the_value_even_in_far_tails():
    low = np.array([-np.inf, 0.3, -1, 2, 30, -31, 0.5])
    observed = Intervals(low, np.array([0.4, np.inf, 1, 2, 31, -30, 0.5 + 1e-6]))
    index, step = np.linspace(-1, 1, 7), 1e-5
    at = observed.terms(index, 1.3)
    across = observed.terms(index + step, 1.3), observed.terms(index - step, 1.3)
    along = observed.terms(index, 1.3 + step), observed.terms(index, 1.3 - step)
    for (above, below), name, derivative in [
        (across, "value", at.by_index),
        (across, "by_index", at.by_index_twice),
        (along, "value", at.by_precision),
        (along, "by_index", at.by_both),
        (along, "by_precision", at.by_precision_twice),
    ]:
        slope = (getattr(above, name) - getattr(below, name)) / (2 * step)
        assert slope == close(derivative, rel=1e-4, abs=1e-6)


@pytest.mark.parametrize("model", ["least squares", "logit"])
def test_estimates_and_clustered_errors_are_statsmodels(model):
    random, x, y = data(300)
    groups = random.integers(20, size=300)
    observed, peer = Intervals(y, y), sm.OLS(y, x)
    if model == "logit":
        observed, peer = Signs(np.sign(y)), sm.Logit(y > 0, x)
    theirs = peer.fit(cov_type="cluster", cov_kwds={"groups": groups, "use_correction": False})
    ours = whole(observed, x)
    errors = [Clustered.of(0, part, groups, 0.95).se for part in influence(observed, x, ours).T]
    assert ours.coefficients[0, :3] == close(theirs.params)
    assert ours.log_likelihood[0] == close(theirs.llf)
    assert errors[:3] == close(theirs.bse * np.sqrt(20 / 19), rel=1e-4)


def test_one_sided_intervals_are_a_probit_on_the_threshold():
    random, x, y = data(400)
    rung = random.normal(size=400)
    ours = whole(Intervals(np.where(y > rung, rung, -np.inf), np.where(y > rung, np.inf, rung)), x)
    theirs = sm.Probit(y > rung, np.column_stack([x, -rung])).fit(disp=0)
    assert ours.solution[0] == close(theirs.params, rel=1e-5)
    assert ours.inverse[0] == close(theirs.cov_params(), rel=1e-3)


def test_interval_regression_is_the_maximum_that_scipy_finds():
    _, x, y = data(200)
    low, high = np.where(y < -1, -np.inf, np.floor(y).clip(max=2)), np.floor(y).clip(min=-2) + 1
    high[y > 2] = np.inf

    def falling(p):
        return -np.log(norm.cdf(high, x @ p[:3], p[3]) - norm.cdf(low, x @ p[:3], p[3])).sum()

    theirs, ours = minimize(falling, [0, 0.5, -1, 1]), whole(Intervals(low, high), x)
    assert ours.coefficients[0] == close(theirs.x, abs=1e-5)
    assert ours.log_likelihood[0] == close(-theirs.fun)


def test_a_logit_is_unbounded_exactly_where_a_plane_separates_the_choices():
    random, size = np.random.default_rng(2), 14
    x = np.column_stack([np.ones(150 * size), random.integers(-2, 3, (150 * size, 2))])
    signs = np.where(random.random(len(x)) < expit(x @ [0, 1, 1]), 1.0, -1.0)
    ours = regress(Signs(signs), x, np.full(150, size))
    for status, rows in zip(ours.status, (x * signs[:, None]).reshape(150, size, 3), strict=True):
        margin = -linprog(-rows.sum(axis=0), -rows, np.zeros(size), bounds=(-1, 1)).fun
        assert status == ("unbounded" if margin > 1e-7 else "fitted")
    assert 30 < (ours.status == "fitted").sum() < 120


def test_groups_fitted_together_get_what_each_gets_alone():
    random, x, y = data(40_000)
    sizes = np.diff(np.sort(random.choice(40_000, 900, replace=False)), prepend=0, append=40_000)
    observed, sizes = Intervals(np.floor(y), np.floor(y) + 1), sizes[sizes > 0]
    together, ends = regress(observed, x, sizes), np.cumsum(sizes)
    for group in range(0, len(sizes), 37):
        rows = slice(ends[group] - sizes[group], ends[group])
        alone = whole(observed[rows], x[rows])
        assert alone.status[0] == together.status[group]
        assert alone.coefficients[0] == close(together.coefficients[group], nan_ok=True)


def test_what_is_not_determined_is_nan():
    _, x, y = data(30)
    x[:, 1] = 0.8  # in step with the constant
    found = whole(Intervals(y, y), x).coefficients[0]
    assert np.isnan(found[:2]).all() and found[2] == close(sm.OLS(y, x[:, 1:]).fit().params[1])
    assert whole(Intervals(y[:2], y[:2]), x[:2]).status[0] == "too-few"
    assert whole(Intervals(np.full(30, 5.3), np.full(30, np.inf)), x).status[0] == "unbounded"
    for width in 0, 0.01:
        exact = whole(Intervals(x[:, 2] - width, x[:, 2] + 2 * width), x)
        assert exact.status[0] == "exact" and exact.coefficients[0, 2:] == close([1, 0], abs=0.01)


def test_means_and_their_differences_get_the_textbook_t_tests():
    first, second = np.random.default_rng(0).normal(size=(2, 12)) * [[1], [3]]

    def mean(values, start=0):
        return Clustered.mean(values, np.ones(len(values)), start + np.arange(len(values)), 0.9)

    assert mean(first).p_value(1) == close(ttest_1samp(first, 1).pvalue)
    for ours, theirs in [
        (difference(mean(first), mean(second)), ttest_rel(second, first)),
        (
            difference(mean(first), mean(second[:7], 50)),
            ttest_ind(second[:7], first, equal_var=False),
        ),
    ]:
        assert ours[2:] == close((*theirs.confidence_interval(0.9), theirs.pvalue))
