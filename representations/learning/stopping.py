"""When to stop watching a diffusion and act, at a constant cost per unit of time.

Let K = 2·cost/k², and A·K and B·K be the gains from acting rightly when the drift is high and
when it is low. The learner waits on an interval of log-odds whose length D solves

    (A − D)(B − D) = 4 sinh²(D/2),    and which starts at ln[(B − D)/(e^D − 1)].
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy import optimize, special

from axioms.support.errors import InputError
from representations.learning import floats
from representations.learning.floats import Floats


@dataclass(frozen=True, eq=False)
class StoppingRule:
    """Wait while lower < belief < upper, then take the action (a row of payoffs) for that side.

    If one action is at least as good in both states, both thresholds are the prior: stop at once.
    """

    lower: float
    upper: float
    lower_action: int
    upper_action: int
    log_odds: tuple[float, float]
    """The two thresholds again, for when one of them rounds to 0 or 1."""
    payoffs: Floats
    information_price: float
    """K = 2·cost/k²: waiting costs K times the expected rise in (2p − 1) logit p."""
    prior: float

    def waits(self, belief: ArrayLike | None = None) -> np.ndarray:
        """Whether to go on watching at a belief, by default the prior."""
        log_odds = special.logit(self._belief(belief))
        return (self.log_odds[0] < log_odds) & (log_odds < self.log_odds[1])

    def value(self, belief: ArrayLike | None = None) -> Floats:
        """The expected payoff less the cost of waiting, from a belief, by default the prior."""
        belief = self._belief(belief)
        if self.lower == self.upper:
            return self._acting(belief)
        to_upper = (belief - self.lower) / (self.upper - self.lower)
        at_lower, at_upper = (
            self._acting(special.expit(end)) - self._sunk(end) for end in self.log_odds
        )
        sunk = self._sunk(np.clip(special.logit(belief), *self.log_odds))
        waiting = at_lower + to_upper * (at_upper - at_lower) + sunk
        return np.where(self.waits(belief), waiting, self._acting(belief))[()]

    def _belief(self, belief: ArrayLike | None) -> Floats:
        belief = floats.numbers("belief", self.prior if belief is None else belief)
        floats.require("belief", belief, (belief >= 0) & (belief <= 1), "between 0 and 1")
        return belief

    def _acting(self, belief: Floats) -> Floats:
        return np.maximum(*(belief * high + (1 - belief) * low for high, low in self.payoffs))

    def _sunk(self, log_odds: Floats | float) -> Floats:
        return self.information_price * np.tanh(log_odds / 2) * log_odds


def optimal_rule(k: float, prior: float, cost: float, payoffs: ArrayLike) -> StoppingRule:
    cost = floats.scalar("cost", floats.positive("cost", cost))
    table = floats.finite("payoffs", payoffs).copy()
    if table.shape != (2, 2):
        raise InputError(
            "payoffs must be 2×2, with a row for each action and columns for the high and the "
            f"low drift, not of shape {table.shape}."
        )
    price = 2 * cost / k**2
    for action in (0, 1):
        if (table[action] >= table[1 - action]).all():
            here = float(special.logit(prior))
            return StoppingRule(prior, prior, action, action, (here, here), table, price, prior)

    for_high = int(table[:, 0].argmax())
    with np.errstate(over="ignore", divide="ignore"):
        gains = np.abs(table[0] - table[1]) / price
    ends = _waiting_interval(*floats.positive("the gain over 2·cost/k²", gains))
    lower, upper = special.expit(ends).tolist()
    return StoppingRule(lower, upper, 1 - for_high, for_high, ends, table, price, prior)


def _waiting_interval(gain_high: float, gain_low: float) -> tuple[float, float]:
    def excess(length: float) -> float:
        return np.sqrt(gain_high - length) * np.sqrt(gain_low - length) - 2 * np.sinh(length / 2)

    # The second bound keeps sinh from overflowing when waiting is nearly free.
    longest = min(gain_high, gain_low, 1 + 2 * np.arcsinh(gain_high**0.5 * gain_low**0.5 / 2))
    length = optimize.brentq(excess, 0, longest, xtol=1e-300, rtol=1e-15, maxiter=500)
    log_growth = length + np.log(-np.expm1(-length))
    # Either end gives the other; the larger gain is the one that `length` cannot cancel.
    if gain_low >= gain_high:
        lower = float(np.log(gain_low - length) - log_growth)
        return lower, lower + length
    upper = float(log_growth - np.log(gain_high - length))
    return upper - length, upper
