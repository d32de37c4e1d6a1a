"""What all representations of a family have in common."""

from dataclasses import dataclass
from typing import Any

from representations.diagnostics.ranges import Range
from representations.theories.bayes.representation import Representation


@dataclass(frozen=True)
class Ranges:
    """Ranges of utilities by outcome, of the prior by state or event, and of each posterior."""

    utility: dict[Any, Range]
    prior: dict[Any, Range]
    posteriors: dict[str, dict[Any, Range]]


@dataclass(frozen=True)
class Implication:
    """Whether every representation makes a comparison; None if time ran out."""

    holds: bool | None
    counterexample: Representation | None = None

    def __bool__(self) -> bool:
        return self.holds is True


@dataclass(frozen=True)
class Queries:
    """A user's own questions, with their answers. None means no representation to ask about."""

    ranges: dict[str, Range | None]
    implications: dict[str, Implication | None]
