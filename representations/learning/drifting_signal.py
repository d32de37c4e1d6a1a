"""A signal dX = θ dt + σ dW whose drift θ is high or low, and the log-odds that it implies."""

from dataclasses import dataclass, fields

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from axioms.support.errors import InputError
from representations.learning import floats
from representations.learning.floats import Floats


@dataclass(frozen=True)
class DriftingSignal:
    """The numbers of a `Diffusion`, which are all that its paths and walks need."""

    high: float
    low: float
    sigma: float
    prior: float = 0.5

    def __post_init__(self) -> None:
        for field in fields(self):
            value = floats.scalar(field.name, getattr(self, field.name))
            object.__setattr__(self, field.name, value)
        if self.low >= self.high:
            raise InputError(f"high must exceed low, but high is {self.high} and low {self.low}.")
        floats.positive("sigma", self.sigma)
        floats.require("prior", self.prior, 0 <= self.prior <= 1, "between 0 and 1")
        floats.positive("(high − low)/sigma²", self.k / self.sigma)
        floats.positive("((high − low)/sigma)²", self.k * self.k)

    @property
    def k(self) -> float:
        """The signal-to-noise ratio (H − L)/σ. Beliefs depend on the model through it alone."""
        return (self.high - self.low) / self.sigma

    def log_odds(self, elapsed: ArrayLike, signal: ArrayLike, start: ArrayLike = 0.0) -> Floats:
        """The log-odds of the high drift once the signal has gone from `start` to `signal`."""
        midway = (self.high + self.low) / 2 * np.asarray(elapsed)
        moved = np.subtract(signal, start) if np.any(start) else signal
        gain = self.k / self.sigma
        log_odds = np.subtract(moved, midway - special.logit(self.prior) / gain)
        log_odds *= gain
        return log_odds
