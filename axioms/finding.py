"""What one axiom says of the comparisons seen."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Protocol

from axioms.graphs import Graphs


@dataclass(frozen=True)
class Witness:
    """Comparisons, numbered from 1, that break an axiom, and why they do.

    `narrow` marks a breach of dynamic consistency by acts that agree off the event.
    """

    comparisons: tuple[int, ...]
    reason: str
    narrow: bool | None = None

    @classmethod
    def of(cls, indices: Iterable[int], reason: str, narrow: bool | None = None) -> "Witness":
        return cls(tuple(dict.fromkeys(int(index) + 1 for index in indices)), reason, narrow)


@dataclass(frozen=True)
class Finding:
    """An axiom's status: "violated", "holds", "untested", or "undecided" if time ran out."""

    status: str
    witness: Witness | None = None
    narrow_status: str | None = None

    @property
    def narrow(self) -> bool:
        """Whether dynamic consistency is violated by acts that agree off the event."""
        return bool(self.witness and self.witness.narrow)


class Axiom(Protocol):
    """Each axiom is a module with these two functions."""

    def witnesses(self, graphs: Graphs) -> Iterable[Witness]:
        """Witnesses, the most telling first; at least one if the axiom is violated."""

    def testable(self, graphs: Graphs) -> bool:
        """Whether any answers to the same pairs would violate the axiom."""


def judge(axiom: Axiom, graphs: Graphs) -> Finding:
    witness = next(iter(axiom.witnesses(graphs)), None)
    if witness is not None:
        return Finding("violated", witness)
    return Finding("holds" if axiom.testable(graphs) else "untested")
