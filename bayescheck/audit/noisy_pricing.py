"""Confidence intervals for the levels of acts on the ruler, from an agent that may slip.

A staircase suggests each level. An end of its interval is a comparison with a level nearby that a
sign test establishes. If that fails, one further out is tried, and last the end of the ruler.
"""

from collections.abc import Mapping
from fractions import Fraction
from typing import Any

from axioms.preferences.acts import Act
from bayescheck.audit.confirmation import Referee
from bayescheck.audit.pricing import Interval
from bayescheck.audit.ruler import Ruler
from bayescheck.audit.staircase import Staircase, climb
from bayescheck.audit.transcript import Answer, Event, Query

_STEPS = 24  # of a staircase, enough for an agent that slips one time in five
_DISTANCES = (1, 6, 20)  # per cent from the switch
TESTS_PER_PRICE = 2 * len(_DISTANCES)


def noisy_prices(
    referee: Referee, ruler: Ruler, acts: Mapping[Any, Act], event: Event, level: Fraction
) -> tuple[dict[Any, Interval], list[Answer]]:
    """The intervals, and the comparisons at their ends, each tested at this level."""
    stairs = {
        label: Staircase(Query(act, ruler.worst, event), Query(act, ruler.best, event))
        for label, act in acts.items()
    }
    climb(referee.respondent, dict.fromkeys(stairs.values(), _STEPS))
    ends: dict[tuple[Any, int], int] = {}  # by label, and the sign of the answer at that end
    answers: list[Answer] = []
    for distance in _DISTANCES:
        tried = {
            Answer(each.query(at), sign): (label, at)
            for label, each in stairs.items()
            for sign, at in ((1, each.switch - 1 - distance), (-1, each.switch + distance))
            if 0 < at < 100 and (label, sign) not in ends
        }
        for answer in referee.establish(tried, level):
            label, at = tried[answer]
            ends[label, answer.sign] = at
            answers.append(answer)
    return {
        label: Interval(
            Fraction(ends.get((label, 1), 0), 100), Fraction(ends.get((label, -1), 100), 100)
        )
        for label in acts
    }, answers
