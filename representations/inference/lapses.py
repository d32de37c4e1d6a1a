"""Interval regression in which a share λ of the answers are lapses: picked at random.

An answer's likelihood is (1 − λ) f + λ r, where f is the regression's and r its chance in a lapse.
Where the other answers need almost no noise, the maximum is a plateau whose curvature says nothing.
So each coefficient also gets a likelihood-ratio test, which needs no curvature.
"""

from typing import NamedTuple

import numpy as np
from scipy.optimize import OptimizeResult, approx_fprime, minimize
from scipy.special import chdtrc

from axioms.support.arrays import Array
from representations.inference.likelihoods import LEAST_SIGMA, Intervals, distinct_rows

_RATES = 1e-6, 0.6  # beyond these, the regression would be of a minority of the answers
_START = np.log(0.3), 0.1  # log σ and λ; with this much noise the likelihood is smooth
_EVIDENCE = 1.35  # in log-likelihood: the 5% test of λ = 0, which lies on the boundary
_MANY, _SMOOTH = 5000, 0.1  # distinct answers and σ, from which on the curvature is to be trusted


class LapseFit(NamedTuple):
    """`values` are β, σ and λ, and `influence` has each answer's on them.

    `p` has the likelihood-ratio test of each β, or 0 where that is not needed.
    """

    values: Array
    log_likelihood: float
    influence: Array
    p: Array


def regress_with_lapses(
    observed: Intervals, x: Array, at_random: Array, without: Array, null: Array
) -> LapseFit | None:
    """None unless lapses fit better than `without`, the β and σ of the fit that has none.

    `at_random` is each answer's log r, and `null` the β that is tested.
    """
    first, cell = distinct_rows(x, observed.low, observed.high, at_random)
    observed, x, at_random, counts = observed[first], x[first], at_random[first], np.bincount(cell)
    shares, width = counts / len(cell), x.shape[1]

    def each(point: Array) -> tuple[Array, Array]:
        """Each distinct answer's log-likelihood, and its gradient in β, log σ and λ."""
        precision, rate = np.exp(-point[-2]), point[-1]
        index = x @ point[:width] * precision
        terms = observed.terms(index, precision)
        value = np.logaddexp(np.log1p(-rate) + terms.value, np.log(rate) + at_random)
        meant = -np.expm1(np.log(rate) + at_random - value)
        by_sigma = -terms.by_index * index - terms.by_precision * precision
        slopes = np.nan_to_num(np.c_[x * (precision * terms.by_index)[:, None], by_sigma])
        return value, np.c_[slopes * meant[:, None], (1 - meant) / rate - meant / (1 - rate)]

    def loss(point: Array) -> tuple[float, Array]:
        value, gradient = each(point)
        return float(-shares @ value), -shares @ gradient

    def best(starts: list[Array], held: range | tuple[int, ...] = ()) -> OptimizeResult:
        bounds = [(null[j], null[j]) if j in held else (None, None) for j in range(width)]
        bounds += [(np.log(LEAST_SIGMA), 5), _RATES]
        climbed = (minimize(loss, s, jac=True, bounds=bounds, tol=1e-10) for s in starts)
        return min(climbed, key=lambda found: found.fun)

    plain = np.r_[without[:-1], np.log(max(without[-1], LEAST_SIGMA)), _RATES[0]]
    restricted = best([np.r_[null, _START]], range(width)).x
    found = best([np.r_[plain[:-2], plain[-2] - 0.3, _START[1]], restricted])
    if (loss(plain)[0] - found.fun) * len(cell) < _EVIDENCE:
        return None
    sigma, p = np.exp(found.x[-2]), np.zeros(width)
    if len(counts) < _MANY or sigma < _SMOOTH:
        blurred = np.r_[found.x[:-2], np.log(max(sigma, _SMOOTH)), found.x[-1]]
        held = np.array([best([blurred, restricted], (j,)).fun for j in range(width)])
        p = chdtrc(1, 2 * len(cell) * np.maximum(held - found.fun, 0))
    information = len(cell) * approx_fprime(found.x, lambda point: loss(point)[1], 1e-7)
    influence = each(found.x)[1] @ np.linalg.pinv(information + information.T, 1e-6, True) * 2
    influence[:, -2] *= sigma
    values = np.r_[found.x[:-2], sigma, found.x[-1]]
    return LapseFit(values, -found.fun * len(cell), influence[cell], p)
