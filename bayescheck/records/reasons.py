"""Why a conflict is violated, in terms of beliefs, where it has such a reading."""

from dataclasses import dataclass
from fractions import Fraction


@dataclass(frozen=True)
class Revealed:
    """After the news `given`, answers put an event's chance from `low` to `high`.

    `said` is the chance, if it was stated or the answers leave just one.
    """

    given: str | None
    low: Fraction
    high: Fraction
    said: Fraction | None
    is_stated: bool


@dataclass(frozen=True)
class MissesBayes:
    """A belief that is not `bayes`: what the known odds give, from the subject's `prior` if any."""

    event: str
    belief: Revealed
    bayes: Fraction
    follows_news: bool
    prior: Fraction | None = None


@dataclass(frozen=True)
class OutsideHull:
    """A prior that is no average of the posteriors, though their events partition its own."""

    event: str
    prior: Revealed
    posteriors: tuple[Revealed, ...]


Reason = MissesBayes | OutsideHull
