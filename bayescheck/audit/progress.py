"""What a search has found so far, which outlives whatever stops it."""

from collections import Counter
from dataclasses import dataclass, field
from fractions import Fraction
from typing import NamedTuple

from bayescheck.audit.confirmation import Confirmation
from bayescheck.audit.queries import Response
from bayescheck.audit.ruler import POINT
from bayescheck.audit.staircase import Staircase
from representations.models.beliefs import Event

STATED_ODDS, STATED_ORDER = "stated_odds", "stated_order"


class Confirmed(NamedTuple):
    """`answers` are the counterexample. The confirmation also has those that show it is no tie."""

    target: str
    answers: tuple[Response, ...]
    reason: str
    confirmation: Confirmation


@dataclass
class Progress:
    """`tests` counts, for each target, the instances that the agent answered in full, and that
    left no suspicion to follow up. Finding nothing is inconclusive unless each target in
    `required` had one.

    `prices` has the staircase of each bet at each event, and `doubt` says why finding nothing
    would mean nothing.
    """

    confirmed: dict[str, Confirmed] = field(default_factory=dict)
    tests: Counter[str] = field(default_factory=Counter)
    required: list[str] = field(default_factory=list)
    visited: set[Event] = field(default_factory=set)
    prices: dict[tuple[Event, Event], Staircase] = field(default_factory=dict)
    margin: Fraction = POINT
    doubt: str | None = None

    def add(self, found: Confirmed) -> None:
        self.confirmed[found.target] = found
