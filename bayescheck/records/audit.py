"""What an audit of an agent found."""

from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction

from axioms.preferences.family import Family

INCONCLUSIVE = "inconclusive"


@dataclass(frozen=True)
class Habits:
    """How the agent answers, whatever it prefers.

    `left` and `right` count its choices where a coin set the sides, and `side_p` tests that they
    are equally likely. Of the `pairs` of such answers to one question, `agreeing` name one act.
    """

    refusals: int
    left: int
    right: int
    side_p: float
    pairs: int
    agreeing: int

    @property
    def side_bias(self) -> float | None:
        """The share of choices on the left, less the share on the right."""
        return (
            (self.left - self.right) / (self.left + self.right) if self.left + self.right else None
        )

    @property
    def retest_rate(self) -> float | None:
        return self.agreeing / self.pairs if self.pairs else None


@dataclass(frozen=True)
class Preference:
    """A comparison in words, with the fresh answers for and against it.

    `given` is None before any news. One that `is_support` is no part of the counterexample, but
    shows that it does not rest on a tie.
    """

    setting: str | None
    given: str | None
    better: str
    worse: str
    is_tie: bool
    wins: int
    losses: int
    is_support: bool


@dataclass(frozen=True)
class Violation:
    """`axiom` may also be "nontriviality", "stated_odds" or "stated_order"."""

    axiom: str
    reason: str
    p: float
    family: Family
    preferences: tuple[Preference, ...]


@dataclass(frozen=True)
class BetPrice:
    """The least per cent chance of the best prize that the agent seems to take over a bet."""

    setting: str | None
    given: str | None
    bet: str
    switch: int
    answers: int
    stated: Fraction | None


@dataclass(frozen=True, repr=False)
class AuditRecord:
    """`verdict` is "violated", "not-refuted" or "inconclusive", and `doubt` says why the last.

    `tests` has each target of a search in whole percentages, with the tests that were finished.
    `stories` has what the agent was told in each setting, if there is a design.
    `events_tried` counts the events, of `events`, at which the search finished a round.
    `legend` explains the names in the family of all that was established.
    """

    name: str
    verdict: str
    p: float
    confidence: Fraction
    violations: tuple[Violation, ...]
    doubt: str | None
    stopped: str | None
    tests: Mapping[str, int]
    habits: Habits
    prices: tuple[BetPrice, ...]
    stories: Mapping[str | None, str]
    queries: int
    max_queries: int
    attempts: int
    margin: Fraction
    seed: int
    events_tried: int
    events: int
    legend: Mapping[str, str]
