"""The joint law of a decision's time and side, in drift-diffusion and in belief terms."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, fields, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from axioms.support.errors import InputError
from axioms.support.numbers import whole_number
from axioms.support.seeds import Seed, generator
from representations.learning import floats, wiener
from representations.learning.floats import Flags, Floats

TimeFormula = Callable[[Floats, Floats, Floats, Floats], Floats]


@dataclass(frozen=True, eq=False)
class Passages:
    """Simulated decisions. Every one ends: there is no cut-off and no sentinel value."""

    time: Floats
    upper: Flags
    high: Flags | None = None
    """Whether the drift was high; None for a drift-diffusion, which has no hidden state."""


class PassageLaw(ABC):
    """When a process first meets one of two thresholds, and which.

    `upper` picks a side: True, False or an array of them; None means either. Densities and
    distribution functions of one side are joint, so they add up to that side's chance, not to 1.
    """

    def chance(self, upper: ArrayLike = True) -> Floats:
        """The chance of ending at a side."""
        return np.exp(self._log_chance(floats.flags("upper", upper)))

    def mean(self, upper: ArrayLike | None = None) -> Floats:
        """The mean time, of all decisions or of those that end at a side."""
        if upper is None:
            return self.chance(True) * self.mean(True) + self.chance(False) * self.mean(False)
        return self._mean(floats.flags("upper", upper))[()]

    def logpdf(self, time: ArrayLike, upper: ArrayLike | None = None) -> Floats:
        return self._log_value(wiener.log_density, time, upper)

    def pdf(self, time: ArrayLike, upper: ArrayLike | None = None) -> Floats:
        return np.exp(self.logpdf(time, upper))

    def logcdf(self, time: ArrayLike, upper: ArrayLike | None = None) -> Floats:
        return np.minimum(self._log_value(wiener.log_before, time, upper), 0)

    def cdf(self, time: ArrayLike, upper: ArrayLike | None = None) -> Floats:
        return np.exp(self.logcdf(time, upper))

    def logsf(self, time: ArrayLike, upper: ArrayLike | None = None) -> Floats:
        return np.minimum(self._log_value(wiener.log_after, time, upper), 0)

    def sf(self, time: ArrayLike, upper: ArrayLike | None = None) -> Floats:
        """The chance of ending later than `time`, accurate where 1 − cdf would round to 0."""
        return np.exp(self.logsf(time, upper))

    @abstractmethod
    def sample(self, size: int | tuple[int, ...] | None = None, seed: Seed = None) -> Passages:
        """Exact draws, with no time step. With no `size`, one for each row of parameters."""

    def _log_value(self, formula: TimeFormula, time: ArrayLike, upper: ArrayLike | None) -> Floats:
        if upper is None:
            return np.logaddexp(*(self._log_value(formula, time, side) for side in (True, False)))
        return self._log_side(formula, floats.numbers("time", time), floats.flags("upper", upper))

    @abstractmethod
    def _log_side(self, formula: TimeFormula, time: Floats, upper: Flags) -> Floats: ...

    @abstractmethod
    def _log_chance(self, upper: Flags) -> Floats: ...

    @abstractmethod
    def _mean(self, upper: Flags) -> Floats: ...


@dataclass(frozen=True, eq=False)
class DriftDiffusion(PassageLaw):
    """Evidence dY = drift·dt + noise·dW runs from start·width until it meets 0 or `width`.

    `width` is the whole distance between the bounds, not half of it, and `start` is a share of it,
    counted from the lower bound. `non_decision` is added to every time. Each parameter is a
    number or an array; arrays broadcast.

    >>> law = DriftDiffusion(drift=1, width=2)
    >>> print(f"{law.chance():.4f} {law.mean():.4f}")
    0.8808 0.7616
    """

    drift: Any
    width: Any
    start: Any = 0.5
    non_decision: Any = 0.0
    noise: Any = 1.0

    def __post_init__(self) -> None:
        for field in fields(self):
            read = floats.positive if field.name in ("width", "noise") else floats.finite
            array = read(field.name, getattr(self, field.name))
            object.__setattr__(self, field.name, array.copy() if array.ndim else float(array))
        inside = (self.start > 0) & (self.start < 1)
        floats.require("start", self.start, inside, "a share of the width, between 0 and 1")
        floats.require("non_decision", self.non_decision, self.non_decision >= 0, "0 or more")
        self._shape()
        with np.errstate(over="ignore", under="ignore"):
            floats.positive("(width / noise)²", self._time_unit)
            floats.finite("(drift · width / noise²)²", self._unit_drift**2)

    def sample(self, size: int | tuple[int, ...] | None = None, seed: Seed = None) -> Passages:
        shape = self._shape(size)
        drift, start = (
            np.broadcast_to(array, shape).ravel() if array.ndim else array
            for array in (self._unit_drift, np.asarray(self.start))
        )
        time, upper = wiener.sample(drift, start, int(np.prod(shape)), generator(seed))
        time = time.reshape(shape)
        time *= self._time_unit
        time += self.non_decision
        return Passages(time, upper.reshape(shape))

    def _shape(self, size: int | tuple[int, ...] | None = None) -> tuple[int, ...]:
        """The shape of a sample, which the parameters must broadcast to."""
        shapes = {field.name: np.shape(getattr(self, field.name)) for field in fields(self)}
        if size is not None:
            lengths = size if isinstance(size, tuple) else (size,)
            shapes["size"] = tuple(whole_number("size", length) for length in lengths)
        try:
            shape = np.broadcast_shapes(*shapes.values())
            if shape == shapes.get("size", shape):
                return shape
        except ValueError:
            pass
        listed = ", ".join(f"{name} {shape}" for name, shape in shapes.items() if shape)
        raise InputError(f"These shapes do not match: {listed}.")

    @property
    def _time_unit(self) -> Floats:
        return np.square(self.width / self.noise)

    @property
    def _unit_drift(self) -> Floats:
        return np.asarray(self.drift * (self.width / self.noise) / self.noise)

    def _towards(self, upper: Flags) -> tuple[Floats, Floats, Floats]:
        """The drift and both distances, on the unit interval and as seen from a side."""
        end = 1.0 * upper
        return (2 * end - 1) * self._unit_drift, abs(end - self.start), abs(1 - end - self.start)

    def _log_side(self, formula: TimeFormula, time: Floats, upper: Flags) -> Floats:
        value = formula((time - self.non_decision) / self._time_unit, *self._towards(upper))
        if formula is wiener.log_density:
            value -= np.log(self._time_unit)
        return value[()]

    def _log_chance(self, upper: Flags) -> Floats:
        return wiener.log_chance(*self._towards(upper))

    def _mean(self, upper: Flags) -> Floats:
        return wiener.mean_time(*self._towards(upper)) * self._time_unit + self.non_decision


@dataclass(frozen=True, eq=False)
class BeliefPassage(PassageLaw):
    """A learner's decision: `given_high` with chance `chance_high`, else its drift reversed."""

    given_high: DriftDiffusion
    chance_high: float

    def sample(self, size: int | tuple[int, ...] | None = None, seed: Seed = None) -> Passages:
        rng = generator(seed)
        high = np.asarray(rng.random(self.given_high._shape(size)) < self.chance_high)
        law = replace(self.given_high, drift=(2.0 * high - 1) * self.given_high.drift)
        return replace(law.sample(high.shape, rng), high=high)

    def _log_side(self, formula: TimeFormula, time: Floats, upper: Flags) -> Floats:
        return self.given_high._log_side(formula, time, upper) + self._log_mixing(upper)

    def _log_chance(self, upper: Flags) -> Floats:
        return self.given_high._log_chance(upper) + self._log_mixing(upper)

    def _mean(self, upper: Flags) -> Floats:
        return self.given_high._mean(upper)

    def _log_mixing(self, upper: Flags) -> Floats:
        """All paths to a side have the same likelihood ratio, so the state only rescales them."""
        drift, near, _ = self.given_high._towards(upper)
        with np.errstate(divide="ignore"):
            low = np.log1p(-self.chance_high) - 2 * drift * near
            return np.logaddexp(np.log(self.chance_high), low)
