"""What would have to give for a violated family to pass."""

from dataclasses import dataclass
from fractions import Fraction

from representations.diagnostics.slack import STEPS
from representations.theories.bayes.verdict import BAYESIAN, IF_NULL

SLACK_STEP = Fraction(100, STEPS)  # in percentage points


@dataclass(frozen=True)
class OtherPrior:
    """The verdict with a free prior, `keeping` the "likelihoods" of [signals] or "nothing"."""

    verdict: str
    keeping: str

    @property
    def fits(self) -> bool:
        return self.verdict in (BAYESIAN, IF_NULL)


@dataclass(frozen=True)
class Slack:
    """In percentage points: the family is Bayesian if each stated belief may be `upper` off.

    It is not at `lower`. The two are 0.01 apart if it is `exact`. `upper` is None if no slack
    is known to be enough, as when the other answers are at fault.
    """

    lower: Fraction
    upper: Fraction | None

    @property
    def exact(self) -> bool:
        """Whether `upper` is the least slack that is enough, and not only a bound on it."""
        return self.upper is not None and self.upper - self.lower <= SLACK_STEP


@dataclass(frozen=True)
class IfTied:
    """Whether weak choices pass, and whether that takes giving some state no chance at all."""

    passes: bool
    rules_out_a_state: bool = False

    def __bool__(self) -> bool:
        return self.passes
