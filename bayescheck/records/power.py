"""How often random answers pass."""

from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction


@dataclass(frozen=True)
class Share:
    """The share of random responders who pass, from `low` to `high`; and of real subjects.

    Enumerated, the ends differ only if some responders were undecided. Sampled, they are a 95%
    Clopper-Pearson interval.
    """

    random: Fraction
    low: float
    high: float
    observed: Fraction | None

    @property
    def selten(self) -> Fraction | None:
        """Selten's measure of predictive success: the observed share less the random one."""
        return None if self.observed is None else self.observed - self.random


@dataclass(frozen=True)
class Power:
    """`shares` has "verdict" (bayesian), "verdict_if_null" (either pass), each axiom, and each
    theory that was asked for and applies.

    An axiom is passed unless it is violated or unclear. If distances were asked for,
    `distance_bounds` has the share of responders with each lower and upper bound.
    """

    enumerated: bool
    responders: int
    seed: int
    shares: Mapping[str, Share]
    distance_bounds: Mapping[tuple[int, int], Fraction] | None

    @property
    def distances(self) -> dict[int, Fraction] | None:
        """The share at each distance. Those whose search stopped short are at none of them."""
        if self.distance_bounds is None:
            return None
        return {low: share for (low, high), share in self.distance_bounds.items() if low == high}
