"""When and where a Wiener process with unit noise leaves the interval [0, 1].

Every function is about one side: it lies at distance `near`, the other at `far` = 1 − near, and
`drift` points towards it. Both distances are passed so that neither loses digits when small.

The density of leaving by that side at time t is exp(drift·near − drift²t/2) g(t), where

    g(t) = (2πt³)^(−1/2) Σ_j (near + 2j) exp(−(near + 2j)²/2t)     (images: fast for small t)
         = π Σ_n n sin(nπ·near) exp(−n²π²t/2)                      (sines: fast for large t)

The term j = 0 alone is the density with no far side, an inverse Gaussian.
"""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
from scipy import integrate, special

from representations.learning.floats import Flags, Floats

# At this time two pairs of images and five sines each leave an error below 1e-16.
SWITCH = 0.25
SINES = 5
# Temporaries of this length stay in the processor's cache.
BLOCK = 8192
# A difference smaller than this share of its terms is integrated instead of subtracted.
CANCELLATION = 1e-3


def log_chance(drift: Floats, near: Floats, far: Floats) -> Floats:
    """The log chance of leaving by the side."""
    pull = -2 * np.abs(drift)
    along = far * special.exprel(pull * far) / special.exprel(pull)
    return np.log(along) + 2 * np.minimum(drift, 0) * near


def mean_time(drift: Floats, near: Floats, far: Floats) -> Floats:
    """The mean time of the paths that leave by the side."""
    return _coth_excess(drift) - far**2 * _coth_excess(drift * far)


def log_density(time: Floats, drift: Floats, near: Floats, far: Floats) -> Floats:
    """The log density of leaving by the side at a time; −inf outside 0 < time < ∞."""
    return _blockwise(_log_density, time, drift, near, far)


def log_before(time: Floats, drift: Floats, near: Floats, far: Floats) -> Floats:
    """The log chance of leaving by the side no later than a time."""
    return _blockwise(partial(_log_tail, before=True), time, drift, near, far)


def log_after(time: Floats, drift: Floats, near: Floats, far: Floats) -> Floats:
    """The log chance of leaving by the side later than a time."""
    return _blockwise(partial(_log_tail, before=False), time, drift, near, far)


def sample(
    drift: Floats, start: Floats, size: int, rng: np.random.Generator
) -> tuple[Floats, Flags]:
    """Exact exit times, and whether each exit is at 1. Parameters are scalars or `size` long.

    A side and a time are proposed as if the other side were not there, and kept with the chance
    that such a path did not touch the other side first. At least half are kept.
    """
    time, upper = np.empty(size), np.empty(size, dtype=bool)
    pending = np.arange(size)
    while pending.size:
        rejected = []
        for block in blocks(pending.size):
            rows = pending[block]
            time[rows], upper[rows], kept = _propose(
                _take(drift, rows), _take(start, rows), rows.size, rng
            )
            rejected.append(rows.compress(~kept))
        pending = np.concatenate(rejected)
    return time, upper


def _propose(
    drift: Floats, start: Floats, size: int, rng: np.random.Generator
) -> tuple[Floats, Flags, Flags]:
    for_side, for_root, for_keeping = rng.random((3, size))
    # With the other side removed, these are the chances of ever reaching 1 and 0.
    reach_upper = np.exp(2 * np.minimum(drift, 0) * (1 - start))
    reach_lower = np.exp(-2 * np.maximum(drift, 0) * start)
    upper = for_side * (reach_upper + reach_lower) < reach_upper
    near, far = np.abs(upper - start), np.abs(~upper - start)

    # An inverse Gaussian time, as one of the two roots of a chi-square draw. NumPy's `wald` takes
    # the mean, which is infinite at zero drift; this form has no such case.
    pull = np.abs(drift) * near
    half_square = rng.standard_normal(size) ** 2 / 2
    root = pull + half_square + np.sqrt(half_square * (half_square + 2 * pull))
    with np.errstate(divide="ignore", over="ignore", invalid="ignore"):
        time = np.where(for_root * (root + pull) <= root, near**2 / root, root / drift**2)
        untouched = _by_regime(_images, _sines_over_first_image, time, near, far)
    return time, upper, for_keeping * near < untouched


def _images(time: Floats, near: Floats, far: Floats) -> Floats:
    """The image series over exp(−near²/2t), with terms that nearly cancel taken in pairs."""
    closer = near <= far
    offset = np.minimum(near, far)
    rate = -2 / time

    def pair(centre: Floats) -> Floats:
        # Clipped because exp is many times slower where it underflows.
        decay = np.maximum(((centre - offset) ** 2 - near**2) / 4 * rate, -300)
        gap = np.expm1(np.maximum(centre * offset * rate, -300))
        return np.exp(decay) * (2 * offset + (centre + offset) * gap)

    return closer * near + (2.0 * closer - 1) * (pair(closer + 1.0) + pair(closer + 3.0))


def _sine_terms(time: Floats, near: Floats, far: Floats) -> Iterator[tuple[int, Floats]]:
    """Each n with n sin(nπ·near) exp(−(n² − 1)π²t/2), by recurrence from one tan and one exp."""
    tangent = np.tan(np.pi / 2 * np.minimum(near, far))
    scale = 2 / (1 + tangent**2)
    twice_cosine = np.copysign(2 * scale - 2, far - near)
    earlier, sine = 0.0, tangent * scale
    yield 1, sine
    ratio = np.exp(-(np.pi**2) / 2 * np.minimum(time, 5.0))  # later terms are nil by then
    ratio_squared = ratio * ratio
    decay = 1.0
    for n in range(2, SINES + 1):
        earlier, sine = sine, twice_cosine * sine - earlier
        ratio = ratio * ratio_squared
        decay = decay * ratio
        yield n, n * sine * decay


def _sines(time: Floats, near: Floats, far: Floats) -> Floats:
    """The sine series over exp(−π²t/2)."""
    return np.pi * np.asarray(sum(term for _, term in _sine_terms(time, near, far)))


def _sines_over_first_image(time: Floats, near: Floats, far: Floats) -> Floats:
    """What `_images` gives, for large times."""
    decay = np.exp(np.maximum(near**2 / (2 * time) - np.pi**2 / 2 * time, -700))
    return _sines(time, near, far) * decay * time * np.sqrt(2 * np.pi * time)


def _log_density(time: Floats, drift: Floats, near: Floats, far: Floats) -> Floats:
    with np.errstate(divide="ignore", over="ignore", invalid="ignore"):
        value = _by_regime(_log_early_density, _log_late_density, time, drift, near, far)
    value[(time <= 0) | np.isnan(value)] = -np.inf
    return value


def _log_early_density(time: Floats, drift: Floats, near: Floats, far: Floats) -> Floats:
    series = _images(time, near, far) / np.sqrt(2 * np.pi)
    return np.log(series) - 1.5 * np.log(time) - (near - drift * time) ** 2 / (2 * time)


def _log_late_density(time: Floats, drift: Floats, near: Floats, far: Floats) -> Floats:
    return np.log(_sines(time, near, far)) + drift * near - (drift**2 + np.pi**2) / 2 * time


def _log_tail(time: Floats, drift: Floats, near: Floats, far: Floats, before: bool) -> Floats:
    """The log chance before or after a time. A small one is never found by subtraction."""
    time, drift, near, far = columns = np.array(np.broadcast_arrays(time, drift, near, far))
    total = log_chance(drift, near, far)
    early = (time > 0) & (time < SWITCH)
    late = (time >= SWITCH) & (time < np.inf)
    is_before = time < SWITCH
    tail = np.full(time.shape, -np.inf)
    with np.errstate(divide="ignore", over="ignore", invalid="ignore"):
        tail[late] = _log_late_after(*columns[:, late])
        tail[early] = _log_early_before(*columns[:, early])

        # Images cancel when the start is next to the far side; the complement cancels when
        # nearly every path has left.
        blurred = early & (far < CANCELLATION)
        past_peak = time * np.abs(drift) > near
        few_left = early & (tail - total > -CANCELLATION) & (not before)
        spent = np.where(blurred, past_peak, few_left)
        if (rows := blurred & ~spent).any():
            tail[rows] = _log_integral(time[rows] / 200, *columns[:, rows])
        if spent.any():
            switch = np.full(spent.sum(), SWITCH)
            tail[spent] = np.logaddexp(
                _log_integral(time[spent], switch, *columns[1:, spent]),
                _log_late_after(switch, *columns[1:, spent]),
            )
            is_before &= ~spent
        rest = total + np.log1p(-np.exp(np.minimum(tail - total, 0)))
    return np.where(is_before == before, tail, rest)


def _log_early_before(time: Floats, drift: Floats, near: Floats, far: Floats) -> Floats:
    """The image series integrated term by term; each term is an inverse Gaussian's."""
    images = near + 2 * np.arange(-3, 3)[:, None]
    distance, speed, spread = np.abs(images), np.abs(drift), np.sqrt(time)
    terms = drift * near + np.logaddexp(
        special.log_ndtr((speed * time - distance) / spread) - speed * distance,
        special.log_ndtr(-(speed * time + distance) / spread) + speed * distance,
    )
    first = terms[3]
    return first + np.log(np.nansum(np.sign(images) * np.exp(terms - first), axis=0))


def _log_late_after(time: Floats, drift: Floats, near: Floats, far: Floats) -> Floats:
    series = sum(term / (drift**2 + (n * np.pi) ** 2) for n, term in _sine_terms(time, near, far))
    return np.log(2 * np.pi * series) + drift * near - (drift**2 + np.pi**2) / 2 * time


def _log_integral(since: Floats, until: Floats, drift: Floats, near: Floats, far: Floats) -> Floats:
    """The log of the density's integral, taken over log time."""

    def integrand(elapsed: Floats, since: Floats, *process: Floats) -> Floats:
        return log_density(since * np.exp(elapsed), *process) + np.log(since) + elapsed

    span = np.log(until / since)
    found = integrate.tanhsinh(
        integrand, 0, span, args=(since, drift, near, far), log=True, minlevel=5, maxlevel=7
    ).integral.real
    return np.where(np.isnan(found), -np.inf, found)


def _coth_excess(x: Floats) -> Floats:
    """(x coth x − 1)/x², as a ratio of Bessel functions where the difference would cancel."""
    x = np.maximum(np.abs(x), 1e-9)
    small = np.minimum(x, 1)
    bessel = special.iv(1.5, small) / special.iv(0.5, small)
    return np.where(x < 1, bessel, 1 / np.tanh(x) - 1 / x) / x


def _by_regime(
    early: Callable[..., Floats], late: Callable[..., Floats], time: Floats, *rest: Floats
) -> Floats:
    is_early = time < SWITCH
    result = np.empty(time.shape)
    for formula, chosen in ((early, is_early), (late, ~is_early)):
        rows = np.flatnonzero(chosen)
        if rows.size == time.size:
            return formula(time, *rest)
        if rows.size:
            result[rows] = formula(time[rows], *(_take(array, rows) for array in rest))
    return result


def _blockwise(formula: Callable[..., Floats], time: Floats, *rest: Floats) -> Floats:
    """Broadcast the arguments and apply a formula in flat blocks. Scalars stay scalars."""
    shape = np.broadcast(time, *rest).shape
    if time.ndim == 1 and time.size <= BLOCK and not any(array.ndim for array in rest):
        return formula(time, *rest)
    columns = [np.broadcast_to(time, shape).ravel()]
    columns += [np.broadcast_to(array, shape).ravel() if array.ndim else array for array in rest]
    result = np.empty(columns[0].size)
    for block in blocks(result.size):
        result[block] = formula(*(_take(column, block) for column in columns))
    return result.reshape(shape)


def blocks(size: int) -> Iterator[slice]:
    return (slice(first, first + BLOCK) for first in range(0, size, BLOCK))


def _take(array: Floats, rows: slice | np.ndarray) -> Floats:
    return array[rows] if array.ndim else array
