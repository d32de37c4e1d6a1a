"""Maximum-likelihood fit of a drift-diffusion to choices and response times.

A trial is a lapse with chance `lapse`: either choice, at a time uniform on (0, lapse_window).
Otherwise it follows `DriftDiffusion(drift · strength, width, start, non_decision)`.
"""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import optimize

from axioms.support.errors import InputError
from representations.learning import floats
from representations.learning.floats import Flags, Floats
from representations.learning.passage import DriftDiffusion

# The power of time in each parameter's unit. The search runs in units of the median time, so
# seconds and milliseconds give the same fit.
TIME_POWERS = {"drift": -0.5, "width": 0.5, "start": 0, "non_decision": 1, "lapse": 0}
MOST_PARAMETERS = 200
MARGIN = 1e-6  # kept from a bound at which the model is not defined


@dataclass(frozen=True)
class Estimate:
    value: float
    standard_error: float
    """NaN when the estimate is on a bound, or when the data do not determine the parameters."""
    on_bound: bool


@dataclass(frozen=True, eq=False)
class Fit:
    """`estimates` is keyed by a parameter's name, or by (name, condition) if it varies."""

    estimates: dict[Hashable, Estimate]
    fixed: dict[str, float]
    covariance: Floats
    """The inverse of the observed information, in the order of `estimates`."""
    log_likelihood: float
    trials: int
    lapse_window: float
    converged: bool
    """The curvature is that of a maximum, and a Newton step would gain less than 0.001."""

    def __getitem__(self, key: Hashable) -> Estimate:
        return self.estimates[key]

    @property
    def aic(self) -> float:
        return 2 * len(self.estimates) - 2 * self.log_likelihood

    @property
    def bic(self) -> float:
        return float(np.log(self.trials)) * len(self.estimates) - 2 * self.log_likelihood

    def __str__(self) -> str:
        rows = []
        for key, estimate in self.estimates.items():
            name = f"{key[0]}[{key[1]}]" if isinstance(key, tuple) else str(key)
            error = "on a bound" if estimate.on_bound else f"± {estimate.standard_error:.2g}"
            rows.append((name, estimate.value, error))
        rows += [(name, value, "fixed") for name, value in self.fixed.items()]
        column = max(len(name) for name, _, _ in rows)
        lines = [f"{name:{column}}  {value:9.4g}  {note}" for name, value, note in rows]
        lines.append(f"log-likelihood {self.log_likelihood:.2f} on {self.trials} trials")
        if not self.converged:
            lines.append("Not converged: these data may not determine all of these parameters.")
        return "\n".join(lines)


def fit_drift_diffusion(
    time: ArrayLike,
    upper: ArrayLike,
    *,
    by: Mapping[str, ArrayLike] | None = None,
    strength: ArrayLike = 1.0,
    drift: float | None = None,
    width: float | None = None,
    start: float | None = 0.5,
    non_decision: float | None = None,
    lapse: float | None = None,
    lapse_window: float | None = None,
) -> Fit:
    """Estimate each parameter that is None, and hold the others at the value given.

    `by` maps a parameter to each trial's condition, for one estimate a condition. `strength`
    multiplies the drift trial by trial. `lapse_window` is by default the longest time.
    """
    time = floats.positive("time", time)
    upper = floats.flags("upper", upper)
    strength = floats.finite("strength", strength)
    if time.ndim != 1 or upper.shape != time.shape or strength.shape not in ((), time.shape):
        raise InputError(
            "time, upper and strength must be lists with one entry a trial, but their shapes "
            f"are {time.shape}, {upper.shape} and {strength.shape}."
        )
    given = dict(zip(TIME_POWERS, (drift, width, start, non_decision, lapse), strict=True))
    fixed = {name: floats.scalar(name, value) for name, value in given.items() if value is not None}
    groups = _groups(fixed, by or {}, time.size)
    window = floats.scalar("lapse_window", time.max() if lapse_window is None else lapse_window)
    floats.require("lapse_window", window, window >= time.max(), "at least the longest time")
    _check_fixed(fixed, time)

    unit = float(np.median(time))
    strongest = float(np.abs(strength).max()) or 1.0
    units = {name: unit**power for name, power in TIME_POWERS.items()}
    units["drift"] /= strongest
    likelihood = _Likelihood(
        time / unit,
        upper,
        strength / strongest,
        window / unit,
        {name: value / units[name] for name, value in fixed.items()},
        groups,
    )
    point = _maximise(likelihood)
    covariance, on_bound, converged = _curvature(likelihood, point)

    scales = np.array([units[name] for name, group in groups.items() for _ in group.keys])
    covariance *= np.outer(scales, scales)
    keys = [key for group in groups.values() for key in group.keys]
    columns = (point * scales).tolist(), np.sqrt(covariance.diagonal()).tolist(), on_bound.tolist()
    estimates = {key: Estimate(*row) for key, *row in zip(keys, *columns, strict=True)}
    total = likelihood.by_trial(likelihood.spread(point)).sum() - time.size * np.log(unit)
    return Fit(estimates, fixed, covariance, float(total), time.size, window, converged)


@dataclass(frozen=True)
class _Group:
    """The estimates of one parameter, and which of them each trial uses."""

    keys: list[Hashable]
    of_trial: np.ndarray

    def shortest(self, time: Floats) -> Floats:
        shortest = np.full(len(self.keys), np.inf)
        np.minimum.at(shortest, self.of_trial, time)
        return shortest


def _groups(fixed: dict[str, float], by: Mapping[str, ArrayLike], trials: int) -> dict[str, _Group]:
    groups = {
        name: _Group([name], np.zeros(trials, int)) for name in TIME_POWERS if name not in fixed
    }
    for name, labels in by.items():
        if name in fixed:
            raise InputError(f"{name} is fixed, so it cannot vary by condition. Pass {name}=None.")
        if name not in groups:
            raise InputError(f"by names {name!r}; the parameters are {', '.join(TIME_POWERS)}.")
        conditions = np.asarray(labels, dtype=object)
        if conditions.shape != (trials,):
            raise InputError(f"by[{name!r}] must have one condition for each of {trials} trials.")
        present = [label is not None and (label == label) is True for label in _plain(conditions)]
        floats.require(f"by[{name!r}]", conditions, present, "complete")
        levels, of_trial = np.unique(np.array(_plain(conditions)), return_inverse=True)
        groups[name] = _Group([(name, level) for level in levels.tolist()], of_trial)
    count = sum(len(group.keys) for group in groups.values())
    if count == 0:
        raise InputError("Every parameter is fixed. Pass None for those to estimate.")
    if count > MOST_PARAMETERS:
        raise InputError(
            f"{count} parameters exceed the limit of {MOST_PARAMETERS}. Fit each subject apart, "
            "and pass a continuous condition as strength."
        )
    if trials <= count:
        raise InputError(f"{trials} trials are too few to estimate {count} parameters.")
    return groups


def _plain(labels: np.ndarray) -> list[Any]:
    return [label.item() if isinstance(label, np.generic) else label for label in labels]


def _check_fixed(fixed: dict[str, float], time: Floats) -> None:
    process = {name: value for name, value in fixed.items() if name != "lapse"}
    DriftDiffusion(**{"drift": 0, "width": 1} | process)
    if "lapse" in fixed:
        floats.require("lapse", fixed["lapse"], 0 <= fixed["lapse"] < 1, "in [0, 1)")
    if fixed.get("lapse") == 0:
        rule = "longer than non_decision when there are no lapses"
        floats.require("time", time, time > fixed.get("non_decision", 0), rule)


@dataclass(frozen=True)
class _Likelihood:
    time: Floats
    upper: Flags
    strength: Floats
    window: float
    fixed: dict[str, float]
    groups: dict[str, _Group]

    def pack(self, values: Mapping[str, Any]) -> Floats:
        """One vector from a number, or a number a condition, for each parameter."""
        return np.concatenate(
            [np.broadcast_to(values[name], len(group.keys)) for name, group in self.groups.items()]
        ).astype(float)

    def spread(self, point: Floats) -> dict[str, Any]:
        """Every parameter's value on each trial."""
        values: dict[str, Any] = dict(self.fixed)
        for name, group in self.groups.items():
            own, point = np.split(point, [len(group.keys)])
            values[name] = own[group.of_trial] if own.size > 1 else own[0]
        return values

    def bounds(self) -> tuple[Floats, Floats]:
        latest = self.time.max()
        if self.fixed.get("lapse") == 0 and "non_decision" in self.groups:
            latest = self.groups["non_decision"].shortest(self.time) * (1 - MARGIN)
        # A lapse rate of exactly 0 would let the search step onto an infinite log-likelihood.
        least = {"drift": -1e4, "width": 1e-4, "start": MARGIN, "non_decision": 0, "lapse": 1e-10}
        most = {"drift": 1e4, "width": 1e3, "start": 1 - MARGIN, "non_decision": latest}
        return self.pack(least), self.pack(most | {"lapse": 1 - MARGIN})

    def by_trial(self, values: Mapping[str, Any]) -> Floats:
        return self._mix(self._log_decision(values), values["lapse"])

    def loss(self, point: Floats) -> tuple[float, Floats]:
        """The negative log-likelihood and its gradient.

        A trial depends on one estimate of each parameter, so all conditions move at once.
        """
        values = self.spread(point)
        decision = self._log_decision(values)
        total = self._mix(decision, values["lapse"])
        slopes = {}
        for name, group in self.groups.items():
            if name == "lapse":
                slope = np.exp(-np.log(2 * self.window) - total) - np.exp(decision - total)
            else:
                step = MARGIN / 2 * (self.time if name == "non_decision" else 1)
                ahead, behind = (
                    self.by_trial(values | {name: values[name] + move}) for move in (step, -step)
                )
                slope = (ahead - behind) / (2 * step)
            slopes[name] = np.bincount(group.of_trial, slope)
        return -total.sum(), -self.pack(slopes)

    def _log_decision(self, values: Mapping[str, Any]) -> Floats:
        law = DriftDiffusion(values["drift"] * self.strength, values["width"], values["start"])
        return law.logpdf(self.time - values["non_decision"], self.upper)

    def _mix(self, decision: Floats, lapse: Floats) -> Floats:
        with np.errstate(divide="ignore"):
            return np.logaddexp(np.log1p(-lapse) + decision, np.log(lapse / (2 * self.window)))


def _maximise(likelihood: _Likelihood) -> Floats:
    """The best of several climbs: fast guesses make a peak at a short non-decision time."""
    least, most = likelihood.bounds()
    # The search sees the log of the lapse rate, whose slope is steep near 0.
    is_lapse = likelihood.pack({name: name == "lapse" for name in TIME_POWERS}) == 1

    def to_search(point: Floats) -> Floats:
        return np.log(point, out=point.copy(), where=is_lapse)

    def from_search(place: Floats) -> Floats:
        return np.clip(np.exp(place, out=place.copy(), where=is_lapse), least, most)

    def mean_loss(place: Floats) -> tuple[float, Floats]:
        point = from_search(place)
        loss, slope = likelihood.loss(point)
        trials = likelihood.time.size
        return loss / trials, slope * np.where(is_lapse, point, 1) / trials

    climbs = []
    for delay in 0.5 * likelihood.time.min(), *0.8 * np.quantile(likelihood.time, [0.02, 0.3]):
        guess = {"drift": 0, "width": 2 * (1 - delay) ** 0.5, "start": 0.5, "lapse": 0.02}
        point = np.minimum(likelihood.pack(guess | {"non_decision": delay}), 0.9 * most)
        climbs.append(
            optimize.minimize(
                mean_loss,
                to_search(point),
                jac=True,
                method="SLSQP",
                bounds=optimize.Bounds(to_search(least), to_search(most)),
                options={"ftol": 1e-13, "maxiter": 1000},
            )
        )
    best = from_search(min(climbs, key=lambda climb: climb.fun).x)
    # In logs a rate of 0 is only approached; far less than one lapse in all the data is none.
    return np.where(is_lapse & (best * likelihood.time.size < 1e-3), least, best)


def _curvature(likelihood: _Likelihood, point: Floats) -> tuple[Floats, Flags, bool]:
    """The covariance, which estimates are on a bound, and whether this is a maximum."""
    least, most = likelihood.bounds()
    room = np.minimum(point - least, most - point)
    on_bound = room < 1e-9
    free = np.flatnonzero(~on_bound)
    information = np.empty((free.size, free.size))
    for row, index in enumerate(free):
        move = np.zeros(point.size)
        move[index] = min(1e-4, room[index] / 100)
        change = likelihood.loss(point + move)[1] - likelihood.loss(point - move)[1]
        information[row] = change[free] / (2 * move[index])
    information = (information + information.T) / 2

    covariance = np.full((point.size, point.size), np.nan)
    if not (information.diagonal() > 0).all():
        return covariance, on_bound, False
    sizes = np.sqrt(information.diagonal())
    if (np.linalg.eigvalsh(information / np.outer(sizes, sizes)) < 1e-6).any():
        return covariance, on_bound, False
    covariance[np.ix_(free, free)] = inverse = np.linalg.inv(information)
    slope = likelihood.loss(point)[1][free]
    # Only these two have bounds that the model allows; on any other, the search ran away.
    may_rest = likelihood.pack({name: name in ("non_decision", "lapse") for name in TIME_POWERS})
    ran_away = on_bound & ((may_rest == 0) | (most - point < 1e-9))
    return covariance, on_bound, bool(slope @ inverse @ slope / 2 < 1e-3 and not ran_away.any())
