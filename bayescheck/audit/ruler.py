"""The best and worst outcomes of an agent that may slip."""

from collections.abc import Iterator
from fractions import Fraction
from itertools import islice, repeat
from typing import Any

from axioms.preferences.acts import Act, Lottery
from axioms.preferences.design import Design
from bayescheck.audit.confirmation import trial
from bayescheck.audit.queries import Query, Response
from bayescheck.audit.respondent import Respondent
from representations.inference.sequential import SignTest
from representations.models.beliefs import Event

POINT = Fraction(1, 100)  # the step, and so the margin, of questions in whole percentages
# These decide whether an audit is worth going on with, and never accuse.
_ALPHA = Fraction(1, 100)
_PATIENCE = 160  # answers, in which a preference that shows three times in four is all but sure to
_BLANK_PATIENCE = 32  # answers with no choice among them
_BATCH = 8


class Ruler:
    """The lotteries between two outcomes, as constant acts."""

    def __init__(self, design: Design, worst: Any, best: Any) -> None:
        self.design, self.ends = design, (worst, best)
        self.worst, self.best = self.at(0), self.at(100)

    def at(self, level: int) -> Act:
        """The act with this per cent chance of the best outcome."""
        chances = Fraction(100 - level, 100), Fraction(level, 100)
        return Act.constant(self.design.states, Lottery(dict(zip(self.ends, chances, strict=True))))

    def bet(self, event: Event) -> Act:
        return self.best.splice(event, self.worst)


def find_ruler(respondent: Respondent, start: Event, votes: int = _BATCH) -> Ruler | None:
    """Two outcomes, of which the agent plainly prefers one; None if there are none.

    They are the ends of the design's order, either way round, or else the ends of a tournament,
    in which each match has this many `votes`.
    """
    design = respondent.scenario.design
    ranked = respondent.scenario.ranked

    def above(one: Any, other: Any) -> Response:
        left, right = (Act.constant(design.states, x) for x in (one, other))
        return Response(Query(left, right, start), 1)

    def lead(one: Any, other: Any) -> int:
        return sum(trial(respondent, [above(one, other)] * votes, "search"))

    if design.order is None and len(ranked) > 2:
        low = high = ranked[0]
        for outcome in ranked[1:]:
            if lead(outcome, high) > 0:
                high = outcome
            elif high == low or lead(outcome, low) < 0:
                low = outcome
        ranked = [low, high]
    sign = majority(respondent, repeat(above(ranked[-1], ranked[0])))
    return Ruler(design, *(ranked[0], ranked[-1])[::sign]) if sign else None


def majority(respondent: Respondent, claims: Iterator[Response]) -> int:
    """1 if the agent plainly sides with such claims more often than not, -1 if against, else 0."""
    wins = losses = 0
    for asked in range(_BATCH, _PATIENCE + 1, _BATCH):
        results = trial(respondent, list(islice(claims, _BATCH)), "search")
        wins, losses = wins + results.count(1), losses + results.count(-1)
        if SignTest(max(wins, losses), min(wins, losses)).rejects(_ALPHA):
            return 1 if wins > losses else -1
        if asked >= _BLANK_PATIENCE and not wins + losses:
            break
    return 0
