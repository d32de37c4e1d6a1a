"""The law of a diffusion learner's belief at one time."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy import integrate, special, stats
from scipy.optimize import elementwise

from axioms.support.errors import InputError
from representations.learning import floats
from representations.learning.floats import Floats


@dataclass(frozen=True)
class BeliefLaw:
    """The log-odds are normal with standard deviation `spread` = k√t.

    Their mean is logit(prior) + spread²/2 with chance `chance_high`, and else as far below.
    At time 0, or from a prior of 0 or 1, the belief is the prior for sure.
    """

    prior: float
    spread: float
    chance_high: float

    def cdf(self, belief: ArrayLike) -> Floats:
        """The chance that the belief is at most `belief`."""
        if self._is_sure:
            return 1.0 * (floats.numbers("belief", belief) >= self.prior)
        return self._mix(stats.norm.cdf, _log_odds(belief))

    def sf(self, belief: ArrayLike) -> Floats:
        """The chance that the belief is above `belief`."""
        if self._is_sure:
            return 1 - self.cdf(belief)
        return self._mix(stats.norm.sf, _log_odds(belief))

    def pdf(self, belief: ArrayLike) -> Floats:
        if self._is_sure:
            raise InputError(f"The belief is {self.prior} for sure, so it has no density.")
        belief = floats.numbers("belief", belief)
        slope = np.where((belief > 0) & (belief < 1), belief * (1 - belief), 1)
        return self._mix(stats.norm.pdf, _log_odds(belief)) / slope

    def ppf(self, chance: ArrayLike) -> Floats:
        """The quantile function."""
        chance = floats.numbers("chance", chance)
        floats.require("chance", chance, (chance >= 0) & (chance <= 1), "between 0 and 1")
        if self._is_sure:
            return np.full(chance.shape, self.prior)[()]
        inside = (chance > 0) & (chance < 1)
        target = np.where(inside, chance, 0.5)
        high, low = (stats.norm.ppf(target, mean, self.spread) for mean in self._means)
        root = elementwise.find_root(
            lambda log_odds, target: self._mix(stats.norm.cdf, log_odds) - target,
            (low - self.spread, high + self.spread),
            args=(target,),
        )
        return np.where(inside, special.expit(root.x), chance)[()]

    def mean(self) -> float:
        """The prior, unless the state is fixed."""
        if self._is_sure:
            return self.prior
        # E p = P(log-odds > a logistic draw): integrate over the narrower of the two laws.
        if self.spread > 1:
            return stats.logistic.expect(lambda draw: self._mix(stats.norm.sf, draw))

        def weighted(score: float) -> Floats:
            beliefs = self._mix(lambda z, mean, spread: special.expit(mean + spread * z), score)
            return beliefs * stats.norm.pdf(score)

        return integrate.quad(weighted, -np.inf, np.inf)[0]

    @property
    def _is_sure(self) -> bool:
        return self.spread == 0 or self.prior in (0, 1)

    @property
    def _means(self) -> tuple[float, float]:
        centre, shift = special.logit(self.prior), self.spread**2 / 2
        return centre + shift, centre - shift

    def _mix(self, function: Callable[..., Floats], at: Floats | float) -> Floats:
        high, low = (function(at, mean, self.spread) for mean in self._means)
        return self.chance_high * high + (1 - self.chance_high) * low


def _log_odds(belief: ArrayLike) -> Floats:
    return special.logit(np.clip(floats.numbers("belief", belief), 0, 1))
