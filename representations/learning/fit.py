"""Maximum-likelihood fit of a drift-diffusion to choices and response times.

A trial is a lapse with chance `lapse`: either choice, at a time uniform on (0, lapse_window).
Otherwise it follows `DriftDiffusion(drift · strength, width, start, non_decision)`. A trial
that timed out is right-censored: it counts by the chance of no response before its deadline.
"""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from functools import cached_property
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
class DriftDiffusionFit:
    """`estimates` is keyed by a parameter's name, or by (name, condition) if it varies.

    With several factors the condition is a tuple, and `fit["drift", "easy", 2]` finds it too.
    """

    estimates: dict[Hashable, Estimate]
    fixed: dict[str, float]
    covariance: Floats
    """The inverse of the observed information, in the order of `estimates`."""
    log_likelihood: float
    trials: int
    lapse_window: float
    converged: bool
    """The curvature is that of a maximum, and a Newton step would gain less than 0.001."""
    timed_out: int = 0
    """How many of the trials were censored."""

    def __getitem__(self, key: Hashable) -> Estimate:
        return self.estimates[(key[0], key[1:]) if isinstance(key, tuple) and len(key) > 2 else key]

    @property
    def aic(self) -> float:
        return 2 * len(self.estimates) - 2 * self.log_likelihood

    @property
    def bic(self) -> float:
        return float(np.log(self.trials)) * len(self.estimates) - 2 * self.log_likelihood

    def __str__(self) -> str:
        rows = []
        for key, estimate in self.estimates.items():
            name = str(key)
            if isinstance(key, tuple):
                levels = key[1] if isinstance(key[1], tuple) else key[1:]
                name = f"{key[0]}[{', '.join(map(str, levels))}]"
            error = "on a bound" if estimate.on_bound else f"± {estimate.standard_error:.2g}"
            rows.append((name, estimate.value, error))
        rows += [(name, value, "fixed") for name, value in self.fixed.items()]
        column = max(len(name) for name, _, _ in rows)
        lines = [f"{name:{column}}  {value:9.4g}  {note}" for name, value, note in rows]
        lines.append(f"log-likelihood {self.log_likelihood:.2f} on {self.trials} trials")
        lines[-1] += f", of which {self.timed_out} timed out" if self.timed_out else ""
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
    deadline: ArrayLike | None = None,
) -> DriftDiffusionFit:
    """Estimate each parameter that is None, and hold the others at the value given.

    Args:
        time: Each trial's response time, in any unit.
        upper: Whether each trial ended at the upper bound.
        by: Maps a parameter to each trial's condition, for one estimate a condition. Several
            factors may be a tuple for each trial, a list of columns, or a data frame.
        strength: Multiplies the drift, trial by trial.
        drift, width, start, non_decision: As in `DriftDiffusion`, with unit noise.
        lapse: The chance that a trial is a coin toss at a uniform time.
        lapse_window: The upper end of that time; by default the longest time or deadline reached.
        deadline: When trials time out: one number, or one a trial. A trial whose time is missing
            or reaches it is censored there, and needs no choice.

    >>> trials = DriftDiffusion(drift=1, width=2, non_decision=0.3).sample(2000, seed=0)
    >>> fit = fit_drift_diffusion(trials.time, trials.upper, lapse=0, deadline=1.5)
    >>> round(fit["width"].value, 1)
    2.0
    """
    time, upper, censored = _trials(time, upper, deadline)
    strength = _for_each_trial("strength", floats.finite("strength", strength), time.size)
    given = dict(zip(TIME_POWERS, (drift, width, start, non_decision, lapse), strict=True))
    fixed = {name: floats.scalar(name, value) for name, value in given.items() if value is not None}
    groups = _groups(fixed, by or {}, time.size)
    window = floats.scalar("lapse_window", time.max() if lapse_window is None else lapse_window)
    floats.require("lapse_window", window, window >= time.max(), "at least the longest time")
    _check_fixed(fixed, np.where(censored, np.inf, time))

    unit = float(np.median(time))
    strongest = float(np.abs(strength).max()) or 1.0
    units = {name: unit**power for name, power in TIME_POWERS.items()}
    units["drift"] /= strongest
    likelihood = _Likelihood(
        time / unit,
        upper,
        censored,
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
    total = likelihood.by_trial(likelihood.spread(point)).sum() - np.sum(~censored) * np.log(unit)
    return DriftDiffusionFit(
        estimates,
        fixed,
        covariance,
        float(total),
        time.size,
        window,
        converged,
        int(censored.sum()),
    )


def _trials(
    time: ArrayLike, upper: ArrayLike, deadline: ArrayLike | None
) -> tuple[Floats, Flags, Flags]:
    """Times, sides, and which trials are censored, whose time is then their deadline."""
    no_time, no_side = floats.missing(time), floats.missing(upper)
    if no_time.ndim != 1 or not no_time.size or no_side.shape != no_time.shape:
        raise InputError(
            "time and upper must be lists with one entry a trial, but their shapes are "
            f"{no_time.shape} and {no_side.shape}."
        )
    limit: Any = np.inf
    if deadline is not None:
        limit = _for_each_trial("deadline", floats.numbers("deadline", deadline), no_time.size)
        floats.require("deadline", limit, limit > 0, "positive")
    if no_time.any():
        time = np.where(no_time, np.inf, np.asarray(time, dtype=object))
    time = floats.numbers("time", time)
    censored = (time >= limit) & np.isfinite(limit)
    for trial in np.flatnonzero((no_time | no_side) & ~censored)[:1]:
        raise InputError(
            f"{'time' if no_time[trial] else 'upper'}[{trial}] is missing. If the trial timed out, "
            "pass a deadline that it reached; if it was lost, leave it out."
        )
    if censored.all():
        raise InputError("every trial timed out. Are the times and the deadline in one unit?")
    sides = floats.flags("upper", np.where(censored, False, np.asarray(upper, dtype=object)))
    return floats.positive("time", np.minimum(time, limit)), sides, censored


def _for_each_trial(name: str, values: Floats, trials: int) -> Floats:
    if values.shape not in ((), (trials,)):
        raise InputError(
            f"{name} must be one number, or have one entry a trial for {trials} trials."
        )
    return values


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
        conditions = _conditions(f"by[{name!r}]", labels, trials)
        try:
            levels = sorted(set(conditions))
        except TypeError:
            levels = list(dict.fromkeys(conditions))
        place = {level: number for number, level in enumerate(levels)}
        of_trial = np.array([place[condition] for condition in conditions])
        groups[name] = _Group([(name, level) for level in levels], of_trial)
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


def _conditions(name: str, labels: ArrayLike, trials: int) -> list[Any]:
    """Each trial's condition, as a tuple if there are several factors."""
    table = np.array(np.asarray(labels, dtype=object).tolist(), dtype=object)  # opens up tuples
    table = table.T if table.ndim == 2 and len(table) != trials else table
    if table.ndim not in (1, 2) or len(table) != trials:
        raise InputError(f"{name} must have one condition for each of {trials} trials.")
    floats.require(name, table, ~floats.missing(table), "complete")
    rows = [
        tuple(level.item() if isinstance(level, np.generic) else level for level in row)
        for row in table.reshape(trials, -1)
    ]
    return [row if len(row) > 1 else row[0] for row in rows]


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
    censored: Flags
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
            answered = np.where(self.censored, latest, self.time)
            latest = self.groups["non_decision"].shortest(answered) * (1 - MARGIN)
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
                slope = np.exp(self._log_lapse - total) - np.exp(decision - total)
            else:
                step = MARGIN / 2 * (self.time if name == "non_decision" else 1)
                ahead, behind = (
                    self.by_trial(values | {name: values[name] + move}) for move in (step, -step)
                )
                slope = (ahead - behind) / (2 * step)
            slopes[name] = np.bincount(group.of_trial, slope)
        return -total.sum(), -self.pack(slopes)

    def _log_decision(self, values: Mapping[str, Any]) -> Floats:
        process = values["drift"] * self.strength, values["width"], values["start"]
        elapsed = self.time - values["non_decision"]
        found = DriftDiffusion(*process).logpdf(elapsed, self.upper)
        if self.censored.any():
            late = (each[self.censored] if np.ndim(each) else each for each in process)
            found[self.censored] = DriftDiffusion(*late).logsf(elapsed[self.censored])
        return found

    @cached_property
    def _log_lapse(self) -> Floats:
        """Each trial's log-likelihood, were it a lapse."""
        with np.errstate(divide="ignore"):
            return np.log(np.where(self.censored, 1 - self.time / self.window, 0.5 / self.window))

    def _mix(self, decision: Floats, lapse: Floats) -> Floats:
        with np.errstate(divide="ignore"):
            return np.logaddexp(np.log1p(-lapse) + decision, np.log(lapse) + self._log_lapse)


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
