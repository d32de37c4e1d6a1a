"""Wiener paths on a time grid, drawn fast."""

import numpy as np

from axioms.support.errors import InputError
from representations.learning.floats import Floats
from representations.learning.wiener import blocks

MOST_POINTS = 200_000_000  # 1.6 GB for each array of paths


def brownian_paths(times: Floats, size: int, rng: np.random.Generator) -> Floats:
    """W at `times`, one path in each of `size` rows, with W = 0 at time 0."""
    if size * times.size > MOST_POINTS:
        raise InputError(
            f"{size:,} paths of {times.size:,} times exceed the limit of {MOST_POINTS:,} points. "
            "Simulate in batches, or on a coarser grid: every grid is exact."
        )
    steps = _standard_normal(times.size * size, rng).reshape(times.size, size)
    spreads = np.sqrt(np.diff(times, prepend=0))
    if size < 500:
        steps *= spreads[:, None]
        return np.cumsum(steps, axis=0, out=steps).T
    # cumsum adds one number at a time; with many paths, adding whole rows is far faster.
    level: Floats = np.zeros(size)
    for row, spread in zip(steps, spreads, strict=True):
        row *= spread
        row += level
        level = row
    return steps.T


def _standard_normal(size: int, rng: np.random.Generator) -> Floats:
    """The Box-Muller transform, whose whole-array steps outrun `rng.standard_normal`.

    The angle's sine and cosine both come from the tangent of half of it.
    """
    pairs = np.empty((2, (size + 1) // 2))
    for block in blocks(pairs.shape[1]):
        first, second = pairs[:, block]
        radius = np.sqrt(-2 * np.log(1 - rng.random(first.size)))
        tangent = np.tan(np.pi * rng.random(first.size))
        scale = 2 * radius / (1 + tangent * tangent)
        np.subtract(scale, radius, out=first)
        np.multiply(scale, tangent, out=second)
    return pairs.ravel()[:size]
