"""A diffusion's signal on a time grid, and what a Bayesian makes of it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import special

from axioms.support.errors import InputError
from representations.learning import floats
from representations.learning.drifting_signal import DriftingSignal
from representations.learning.floats import Flags, Floats


@dataclass(frozen=True, eq=False)
class Paths:
    """Observed paths. Time runs along the last axis; all else is computed when first read."""

    model: DriftingSignal
    times: Floats
    signal: Floats
    origin: tuple[float, float | Floats]
    """The time and the signal at which the prior was held."""

    @cached_property
    def log_odds(self) -> Floats:
        """Exact at every time, however far apart, and still telling when `belief` rounds to 1."""
        return self._fresh_log_odds()

    @cached_property
    def belief(self) -> Floats:
        """The chance that the drift is high."""
        # Several times faster than scipy.special.expit, and as accurate.
        belief = self._fresh_log_odds()
        np.negative(belief, out=belief)
        with np.errstate(over="ignore"):
            np.exp(belief, out=belief)
        belief += 1
        return np.reciprocal(belief, out=belief)

    @cached_property
    def innovation(self) -> Floats:
        """Z, the running sum of (ΔX − m Δt)/σ, where m is the drift expected before each step.

        On any grid it is a martingale for someone who does not know the state. A step's variance
        is Δt + k²p(1 − p)Δt², so it is a Wiener process only in the limit.
        """
        elapsed, moved, log_odds = self._steps()
        model = self.model
        expected = model.low + special.expit(log_odds) * (model.high - model.low)
        return np.cumsum(moved - expected * elapsed, axis=-1) / model.sigma

    @cached_property
    def wiener_innovation(self) -> Floats:
        """An innovation that is exactly Wiener on any grid, when the state is drawn from the prior.

        Each step's quantile in the learner's forecast becomes a normal step of variance Δt. It
        approaches `innovation` as the grid is refined.
        """
        elapsed, moved, log_odds = self._steps()
        model = self.model
        spread = model.sigma * np.sqrt(np.where(elapsed > 0, elapsed, 1))
        below, above = (
            np.logaddexp(
                special.log_expit(log_odds)
                + special.log_ndtr(sign * (moved - model.high * elapsed) / spread),
                special.log_expit(-log_odds)
                + special.log_ndtr(sign * (moved - model.low * elapsed) / spread),
            )
            for sign in (1, -1)
        )
        score = special.ndtri_exp(np.minimum(below, above)) * np.where(below < above, 1, -1)
        return np.cumsum(score * np.sqrt(elapsed), axis=-1)

    def _fresh_log_odds(self) -> Floats:
        time, signal = self.origin
        return self.model.log_odds(self.times - time, self.signal, signal)

    def _steps(self) -> tuple[Floats, Floats, Floats]:
        """Each step's length, the signal's move in it, and the log-odds before it."""
        time, signal = self.origin
        before = np.roll(self.log_odds, 1, axis=-1)
        before[..., 0] = special.logit(self.model.prior)
        return np.diff(self.times, prepend=time), np.diff(self.signal, prepend=signal), before


@dataclass(frozen=True, eq=False)
class SimulatedPaths(Paths):
    """Paths with what the learner cannot see: the state, and the Wiener process W."""

    high: Flags
    noise: Floats


class Watcher:
    """A learner who gets observations one by one. A refused observation changes nothing."""

    def __init__(self, model: DriftingSignal, time: float, signal: float) -> None:
        self.model = model
        self.time = floats.scalar("time", time)
        self.signal = floats.scalar("signal", signal)
        self._origin = self.time, self.signal

    def observe(self, time: float, signal: float) -> float:
        """Take the signal's level (not its increment) at a later time; return the new belief."""
        time, signal = floats.scalar("time", time), floats.scalar("signal", signal)
        # Seeing the last observation again is no news, so a stream may begin with its origin.
        if time <= self.time and (time, signal) != (self.time, self.signal):
            raise InputError(f"time must increase, but it is {time} after {self.time}.")
        self.time, self.signal = time, signal
        return self.belief

    @property
    def log_odds(self) -> float:
        time, signal = self._origin
        return float(self.model.log_odds(self.time - time, self.signal, signal))

    @property
    def belief(self) -> float:
        return float(special.expit(self.log_odds))
