"""How a study's arms differ."""

from collections.abc import Mapping
from dataclasses import dataclass

from representations.inference.two_samples import WithInterval


@dataclass(frozen=True)
class Arm:
    """Each measure's mean over the arm's subjects, of each subject's mean over their families."""

    subjects: int
    families: int
    measures: Mapping[str, WithInterval]


@dataclass(frozen=True)
class Difference:
    """A measure in the arm `second` less the same in `first`, with `paired` subjects in both.

    `p` is corrected for the number of pairs of arms, and the interval is not.
    """

    first: str
    second: str
    measure: str
    paired: int
    estimate: float
    low: float | None
    high: float | None
    p: float


@dataclass(frozen=True)
class Treatments:
    """The `arms` under `column`, and their `differences`.

    The measures are the shares that are "bayesian", "violated" and, if repeats or an error rate
    test any, "beyond_noise"; the "distance"; and that as a share of answers, "distance_share".
    `inexact` families ran out of time: they are in no share, or count at their upper distance.
    """

    column: str
    person_column: str
    confidence: float
    arms: Mapping[str, Arm]
    differences: tuple[Difference, ...]
    inexact: int
