"""Grether's weights: pooled, with errors clustered by person, and for each family alone."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy.special import stdtr, stdtrit

from axioms.support.arrays import Array
from bayescheck.fitting.sample import Sample
from bayescheck.records.fitting import BAYES, BELIEFS, CHOICES, NAMED, Estimate, Extremes, Weights
from representations.inference.likelihoods import Signs
from representations.inference.regression import EXACT, FITTED, Regressions, influence, regress
from representations.inference.sandwich import Clustered, fieller

IMPRECISE = "imprecise"
# A weight on beliefs with a larger standard error could as well be -1 as 3. A logit's weights are
# about 2 at the error rates seen in the laboratory, and a few dozen choices give errors up to 3.
MOST_ERROR = {BELIEFS: 1.0, CHOICES: 5.0}
_NAMES = ("bias", "prior_weight", "signal_weight", "sigma")


def known(value: float) -> float | None:
    return float(value) if math.isfinite(value) else None


def estimate_of(found: Clustered, p: float = math.nan) -> Estimate:
    return Estimate(float(found.value), *map(known, (found.se, found.low, found.high, p)))


def clusters(sample: Sample) -> Array:
    """Each answer's person or, if there is only one, a label that no other answer or person has."""
    if sample.people > 1:
        return sample.person
    return -1 - (sample.family.astype(np.int64) << 32) - np.arange(len(sample))


class _Fits(NamedTuple):
    """Regressions as they may be shown. `covariance` allows for the degrees of `freedom` spent."""

    regressions: Regressions
    status: list[str]
    values: Array
    covariance: Array
    freedom: Array
    is_bayesian: list[bool]


def _regress(sample: Sample, sizes: Array) -> _Fits:
    fitted, starts = regress(sample.observed, sample.x, sizes), np.cumsum(sizes) - sizes
    values, covariance = fitted.coefficients.copy(), fitted.covariance
    # Many weights give an exact fit. If a named rule's do, show those, and Bayes' above all.
    for weights in reversed(NAMED.values()):
        explains = np.logical_and.reduceat(sample.observed.allow(sample.x[:, 1:] @ weights), starts)
        values[explains & (fitted.status == EXACT), :3] = (0, *weights)
    freedom = np.full(len(sizes), np.inf)
    if sample.kind == BELIEFS:  # as in least squares
        freedom = np.maximum(sizes - fitted.rank, 1)
        covariance = covariance * (sizes / freedom)[:, None, None]
    is_wild = np.diagonal(covariance, axis1=1, axis2=2) > MOST_ERROR[sample.kind] ** 2
    values[is_wild | np.isnan(fitted.coefficients)] = np.nan
    status = np.where(is_wild[:, :3].any(axis=1), IMPRECISE, fitted.status)
    return _Fits(fitted, status.tolist(), values, covariance, freedom, explains.tolist())


def pooled_weights(sample: Sample, confidence: float) -> tuple[Weights, dict[str, Clustered]]:
    """The record, and the estimates with their influences, from which arms are compared."""
    x = sample.x
    fitted, (status,), (values,), _, _, (is_bayesian,) = _regress(sample, np.array([len(x)]))
    named = {n: v for n, v in zip(_NAMES, values.tolist(), strict=False) if not math.isnan(v)}
    record: Callable[..., Weights] = partial(
        Weights,
        status,
        len(x),
        log_likelihood=known(fitted.log_likelihood[0]),
        is_bayesian=is_bayesian,
    )
    if fitted.status[0] != FITTED:
        return record(**{name: Estimate(value) for name, value in named.items()}), {}

    parts, labels = influence(sample.observed, x, fitted), clusters(sample)
    if sample.people == 1:  # few answers pull the fit toward themselves; this is HC3
        leverage = np.einsum("ij,ji->i", x, np.linalg.pinv(x))
        parts /= np.maximum(1 - leverage, 0.1)[:, None]
    found = {
        name: Clustered.of(value, parts[:, _NAMES.index(name)], labels, confidence)
        for name, value in named.items()
    }
    bayes = BAYES[sample.kind]
    tests = {name: each.p_value(bayes[name]) for name, each in found.items() if name in bayes}
    prior, signal = found.get("prior_weight"), found.get("signal_weight")
    if prior and signal and (ratio := prior.over(signal)):
        found["weight_ratio"], tests["weight_ratio"] = ratio, prior.minus(signal).p_value(0)
    estimates = {name: estimate_of(each, tests.get(name, math.nan)) for name, each in found.items()}
    slips = _with_slips(sample, found) if sample.kind == CHOICES else None
    return record(**estimates, with_slips=slips), found


def _with_slips(sample: Sample, found: dict[str, Clustered]) -> dict[str, Estimate]:
    """A logit's errors are rarer on easy questions. Where they are not, its weights are skewed."""
    sides = np.sign(sample.posterior - 0.5)
    rate = sample.errors.sum() / 100 / max(np.count_nonzero(sides), 1)
    expected = Signs(sides * max(1 - 2 * rate, 0.01))
    bias, prior, signal = regress(expected, sample.x, np.array([len(sample)])).coefficients[0]
    tests = {}
    if "bias" in found:
        tests["bias"] = bias, found["bias"].p_value(bias)
    if "weight_ratio" in found and signal:
        gap = found["prior_weight"].minus(found["signal_weight"], prior / signal)
        tests["weight_ratio"] = prior / signal, gap.p_value(0)
    return {n: Estimate(float(v), p=known(p)) for n, (v, p) in tests.items() if math.isfinite(v)}


def extremes(sample: Sample, clip: float, confidence: float) -> Extremes | None:
    """The two usual ways with reports of 0% and 100%, if there are any."""
    stated = sample[~np.isnan(sample.stated)]
    is_extreme = (stated.stated == 0) | (stated.stated == 1)
    if not is_extreme.any():
        return None

    def least_squares(rows: Sample) -> Weights:
        if not len(rows):
            return Weights("too-few", 0)
        points = np.select([rows.stated == 0, rows.stated == 1], [clip, 1 - clip], rows.stated)
        found = pooled_weights(replace(rows, low=points, high=points), confidence)[0]
        return replace(found, log_likelihood=None)  # a density, not to be set beside a chance

    clipped, dropped = least_squares(stated), least_squares(stated[~is_extreme])
    return Extremes(int(is_extreme.sum()), clip, clipped, dropped)


def own_weights(sample: Sample, confidence: float) -> list[Weights]:
    """The weights of each family that has an answer, with the errors that the model implies."""
    sizes, bayes = sample.families[2], BAYES[sample.kind]
    fitted, status, values, covariance, freedom, is_bayesian = _regress(sample, sizes)
    errors, is_exact = np.sqrt(np.diagonal(covariance, axis1=1, axis2=2)), fitted.status == EXACT
    distinct, places = np.unique(freedom, return_inverse=True)
    critical = stdtrit(distinct, (1 + confidence) / 2)[places]

    def column(*parts: Array) -> list[Estimate | None]:
        table = np.column_stack(parts)
        table[is_exact, 1:] = np.nan
        return [
            None if row[0] is None else Estimate(*row)
            for row in np.where(np.isnan(table), None, table).tolist()  # type: ignore[call-overload]
        ]

    def p_values(gap: Array, variance: Array) -> Array:
        with np.errstate(all="ignore"):
            return 2 * stdtr(freedom, -np.abs(gap) / np.sqrt(variance))

    columns = []
    for name, value, error in zip(_NAMES, values.T, errors.T, strict=False):
        low, high = value - critical * error, value + critical * error
        p = p_values(value - bayes.get(name, np.nan), error**2)
        columns.append(
            column(value, error, np.maximum(low, 0) if name == "sigma" else low, high, p)
        )
    moments = covariance[:, 1, 1], covariance[:, 1, 2], covariance[:, 2, 2]
    p = p_values(values[:, 1] - values[:, 2], moments[0] - 2 * moments[1] + moments[2])
    columns.insert(3, column(*fieller(values[:, 1], values[:, 2], *moments, critical), p))
    columns += [[None] * len(sizes)] * (sample.kind == CHOICES)  # a logit has no sigma
    likelihoods = map(known, fitted.log_likelihood.tolist())
    return list(map(Weights, status, sizes.tolist(), *columns, likelihoods, is_bayesian))
