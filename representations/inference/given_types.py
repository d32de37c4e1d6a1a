"""The shares of types whose weights are given, among subjects who differ in their noise.

A subject is of type k with chance πₖ and, independently, at the noise level g with chance wg. A
level is a spread σ on the log-odds and a rate of lapses. With one level for each type, noisier
subjects would pass for another type; so w is left free, on a grid (Kiefer and Wolfowitz). EM finds
the levels that are in use, and `climb` the maximum over those.
"""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array
from scipy.special import expit

from axioms.support.arrays import Array
from representations.inference.likelihoods import LEAST_SIGMA, Observations, distinct_rows
from representations.inference.mixtures import MOST_SCREENED, Components, Maximum, climb, posterior

# Neighbours are too near for a subject's few dozen answers to tell them apart.
_SIGMAS = np.array([LEAST_SIGMA, 0.02, 0.05, 0.1, 0.16, 0.25, 0.4, 0.63, 1, 1.6, 2.5])
_LAPSE_RATES = np.array([1e-9, 0.04, 0.12, 0.25, 0.45, 0.65])
_MOST_ERRORS = 0.35  # of choices; a level with more cannot be told from a type that tosses a coin
_EM_STEPS, _IN_USE = 300, 0.05  # a level is kept if it is some subject's with that chance


class GivenTypes(NamedTuple):
    """`sigma` is each type's mean, and `levels` counts the noise levels in use."""

    maximum: Maximum
    sigma: Array
    levels: int


def given_types(
    observed: Observations, x: Array, at_random: Array, subject: Array, weights: Array
) -> GivenTypes:
    """Each row of `weights` is a type's. `at_random` is each answer's log-likelihood in a lapse."""
    logs, sigma = _by_level(observed, x, at_random, subject, weights)
    shares, levels = _em(logs[:: -(-len(logs) // MOST_SCREENED)])
    used = posterior((logs + np.log(shares[:, None] * levels)).reshape(len(logs), -1), 1)[1]
    used = used.reshape(logs.shape).sum(axis=1)
    is_kept = used.max(axis=0) >= min(_IN_USE, used.max())
    is_kept |= levels >= _IN_USE / 10
    logs, sigma, start = logs[:, :, is_kept], sigma[is_kept], np.log(used.mean(axis=0)[is_kept])

    def at(logits: Array) -> tuple[Array, Array, Array]:
        total, levels = posterior(logits, 0)
        return levels, *posterior(logs + logits - total, 2)

    def components(logits: Array) -> Components:
        levels, values, own = at(logits)

        def curvature(chances: Array) -> Array:
            rows = own.reshape(-1, len(levels))
            weighted = rows * chances.reshape(-1, 1)
            prior = len(own) * (np.diag(levels) - np.outer(levels, levels))
            return np.diag(weighted.sum(axis=0)) - weighted.T @ rows - prior

        return Components(values, own - levels, curvature)

    found = climb(components, start, shares)
    spread = (found.chances * (at(found.parameters)[2] @ sigma)).sum(axis=0)
    in_use = int(np.sum(at(found.parameters)[0] * len(logs) >= min(0.5, len(logs) / len(sigma))))
    return GivenTypes(found, spread / np.maximum(found.chances.sum(axis=0), 1e-300), in_use)


def _by_level(
    observed: Observations, x: Array, at_random: Array, subject: Array, weights: Array
) -> tuple[Array, Array]:
    """Log-likelihoods by subject, type and level; and each level's σ."""
    first, cell = distinct_rows(x, at_random, *observed.columns)
    counts = csr_array((np.ones(len(x)), (subject, cell)))
    observed, index = observed[first], x[first] @ weights.T
    lapse, size = np.exp(at_random[first])[:, None], np.abs(index[cell, 0])
    logs, sigmas = [], []
    for sigma in _SIGMAS:
        rates = _LAPSE_RATES[:-1]
        if not observed.has_precision:
            errs = expit(-size[size > 1e-9] / sigma).mean() if size.max() > 1e-9 else 0
            rates = _LAPSE_RATES[errs + _LAPSE_RATES * (0.5 - errs) <= _MOST_ERRORS]
        meant = (np.exp(observed.terms(each / sigma, 1 / sigma).value) for each in index.T)
        logs.append([counts @ np.log((1 - rates) * f[:, None] + rates * lapse) for f in meant])
        sigmas += [sigma] * len(rates)
    return np.concatenate(logs, axis=2).transpose(1, 0, 2), np.array(sigmas)


def _em(logs: Array) -> tuple[Array, Array]:
    """The shares of the types, and of the levels."""
    f = posterior(logs.reshape(len(logs), -1), 1)[1]
    shares, levels = (np.full(count, 1 / count) for count in logs.shape[1:])
    for _ in range(_EM_STEPS):
        joint = np.outer(shares, levels).ravel()
        joint = (joint * (1 / (f @ joint) @ f) / len(f)).reshape(logs.shape[1:]) + 1e-12
        shares, levels = joint.sum(axis=1), joint.sum(axis=0)
    return shares, levels
