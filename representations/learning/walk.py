"""A diffusion on a grid of times, as a random walk with two signals.

Each step goes up with chance (1 + k√dt/2)/2 when the drift is high, and down with that chance when
it is low. The signs of the true increments would not do: they lose information at every dt.
"""

import math
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

from axioms.support.errors import InputError
from axioms.support.numbers import whole_number
from representations.learning import exact, floats
from representations.learning.drifting_signal import DriftingSignal
from representations.learning.finite import Finite
from representations.learning.learners import History


@dataclass(frozen=True)
class RandomWalk:
    """`steps` equal steps that stand for watching a diffusion for `duration`."""

    diffusion: DriftingSignal
    duration: float
    steps: int

    def __post_init__(self) -> None:
        floats.scalar("duration", floats.positive("duration", self.duration))
        whole_number("steps", self.steps, 1)
        if self._tilt >= 1:
            raise InputError(
                f"{self.steps} steps are too coarse: a step up would have a chance of 1 or more. "
                f"Take more than k²·duration/4 = {self.diffusion.k**2 * self.duration / 4:g}."
            )

    @property
    def dt(self) -> float:
        return self.duration / self.steps

    @cached_property
    def model(self) -> Finite:
        """Hypotheses "high" and "low", signals "up" and "down", and chances in fractions.

        k√dt/2 is rounded to a short fraction, by less than one part in 10,000.
        """
        tilt, bound = Fraction(self._tilt), 1
        while not abs((near := tilt.limit_denominator(bound)) - tilt) < min(tilt, 1 - tilt) / 10**4:
            bound *= 2
        along, prior = (1 + near) / 2, exact.decimal("prior", self.diffusion.prior)
        return Finite(
            {"high": prior, "low": 1 - prior},
            {"high": {"up": along, "down": 1 - along}, "low": {"up": 1 - along, "down": along}},
        )

    def signal(self, history: History) -> float:
        """The level X that the diffusion has reached after these steps."""
        counts, diffusion = self.model.count(history), self.diffusion
        midway = (diffusion.high + diffusion.low) / 2 * self.dt * counts.total()
        return midway + diffusion.sigma * math.sqrt(self.dt) * (counts["up"] - counts["down"])

    @property
    def _tilt(self) -> float:
        return self.diffusion.k * math.sqrt(self.dt) / 2
