"""Merging of opinions: how far apart two learners are, in total variation."""

from collections import Counter
from typing import Any

import numpy as np
from scipy import special
from scipy.optimize import elementwise

from axioms.support.errors import InputError
from representations.learning import exact, sequences
from representations.learning.conjugate import Beta, Conjugate, Dirichlet, GammaPrecision
from representations.learning.exact import Number
from representations.learning.finite import Finite
from representations.learning.normal import Normal, NormalPrecision
from representations.learning.prior import Prior


def total_variation(first: Prior, second: Prior, horizon: int | None = None) -> Number:
    """The largest disagreement about any event in the next `horizon` signals, or in all to come.

    A horizon needs finitely many signals, and gives an exact answer for exact input. The whole
    future needs two `Finite` priors, or two of one conjugate pair with a scalar parameter.

    >>> total_variation(Beta(1, 1), Beta(2, 1), horizon=1)
    Fraction(1, 6)
    """
    if horizon is not None:
        return _over_horizon(first, second, horizon)
    if isinstance(first, Finite) and isinstance(second, Finite):
        # The whole future reveals the signals' law, and nothing more about the hypothesis.
        gaps: Counter = Counter()
        # In floats, one law may come as 1/10, 0.1 or 1 − 0.9.
        rounded = first.in_floats or second.in_floats
        for sign, model in ((1, first), (-1, second)):
            for theta, weight in model.weights.items():
                row = model.chances[theta].items()
                law = frozenset((x, f"{float(p):.12g}" if rounded else p) for x, p in row if p != 0)
                gaps[law] += sign * weight
        return exact.divide(sum(map(abs, gaps.values())), 2)
    if isinstance(first, Conjugate) and type(first) is type(second):
        laws = first.distribution(), second.distribution()
        if all(hasattr(law, "ppf") for law in laws):
            if _known(first) != _known(second):
                return 1.0  # each is sure of something that the future will settle
            if isinstance(first, Beta) and isinstance(second, Beta):
                # Floats are far denser near 0 than near 1, so the upper half is mirrored.
                mirrored = (Beta(pair.beta, pair.alpha).distribution() for pair in (first, second))
                return _distance_below(0.5, *laws) + _distance_below(0.5, *mirrored)
            return density_distance(*laws)
    raise InputError(
        "The whole future can be compared for two Finite priors, or two of one conjugate pair "
        "with a scalar parameter. With finitely many signals, give a horizon."
    )


def density_distance(first: Any, second: Any) -> float:
    """Total variation between two SciPy laws on the line, from where their densities cross."""
    return _distance_below(np.inf, first, second)


def _distance_below(end: float, first: Any, second: Any) -> float:
    if min(law.cdf(1e-300) - law.cdf(0) for law in (first, second)) > 1e-9:
        raise InputError(
            "Both priors have mass too near an edge for floats: a shape is below 0.03."
        )
    levels = special.expit(np.linspace(-36, 36, 1441))
    grid = np.unique([law.ppf(levels) for law in (first, second)])
    grid = grid[np.isfinite(grid)]

    def lead(x: np.ndarray) -> np.ndarray:
        with np.errstate(invalid="ignore"):
            return np.tanh(np.nan_to_num(first.logpdf(x) - second.logpdf(x)))

    crossed = np.flatnonzero(np.diff(np.sign(lead(grid))))
    crossings = elementwise.find_root(lead, (grid[crossed], grid[crossed + 1])).x
    cuts = np.unique(np.minimum([-np.inf, *grid, *crossings, np.inf], end))
    return float(np.abs(np.diff(first.cdf(cuts) - second.cdf(cuts))).sum() / 2)


def _known(pair: Prior) -> list[Number]:
    """What a pair takes for granted about its observations."""
    if isinstance(pair, GammaPrecision):
        return [pair.mean]
    if isinstance(pair, Normal | NormalPrecision):
        return [pair.in_covariance_form().noise_covariance]
    return []


def _over_horizon(first: Prior, second: Prior, horizon: int) -> Number:
    kinds = Finite | Beta | Dirichlet
    if not (isinstance(first, kinds) and isinstance(second, kinds)):
        raise InputError(
            "A horizon needs finitely many signals: a Finite, Beta or Dirichlet prior."
        )
    signals = first.signals
    if set(signals) != set(second.signals):
        raise InputError(f"The learners' signals differ: {signals} and {second.signals}.")
    in_floats = any(
        p.in_floats if isinstance(p, Finite) else exact.has_floats(*sequences.pseudo_counts(p))
        for p in (first, second)
    )
    hypotheses = sum(len(p.prior) if isinstance(p, Finite) else 1 for p in (first, second))
    counts = sequences.count_vectors(horizon, len(signals), hypotheses, in_floats)
    ours, theirs = (
        sequences.predicted_chances(p, signals, counts, in_floats) for p in (first, second)
    )
    return exact.divide(np.abs(ours - theirs).sum(), 2)
