"""Find where a noisy agent switches between two acts, in whole percentages.

This is probabilistic bisection. Each possible switch is weighted by the answers that agree with
it, and the next question is put at the weighted median, so a slip is outvoted and not followed.
The weights only steer the search: no accusation rests on them.
"""

import math
from bisect import bisect_left
from collections.abc import Iterable
from fractions import Fraction
from itertools import accumulate

from bayescheck.audit.queries import Query
from bayescheck.audit.respondent import Respondent

_ODDS = 4  # of an answer that agrees with the switch, as if one in five slipped
_MIDDLE = 50


class Staircase:
    """The questions between `low`, at level 0, and `high`, at 100, as the right act improves.

    The switch is the least level at which the right act is taken. If the two ends are the same
    question, every level is the middle one.
    """

    def __init__(self, low: Query, high: Query) -> None:
        self.low, self.high, self.is_flat = low, high, low == high
        ends = {(a[s], b[s]) for a, b in zip(low[:2], high[:2], strict=True) for s in a}
        # Levels are multiples of this, so that every chance is a whole percentage.
        self.step = math.lcm(*((b[x] - a[x]).denominator for a, b in ends for x in a))
        self.asked = self.answered = 0
        self._votes = [0] * 100  # for the switches 1 to 100
        self._queries: dict[int, Query] = {}

    def query(self, level: int) -> Query:
        if level not in self._queries:
            ends = zip(self.low[:2], self.high[:2], strict=True)
            acts = (a if a == b else b.mix(a, Fraction(level, 100)) for a, b in ends)
            self._queries[level] = Query(next(acts), next(acts), self.low.event)
        return self._queries[level]

    def note(self, level: int, sign: int | None) -> None:
        level = _MIDDLE if self.is_flat else level
        self.asked += 1
        if sign is not None:
            self.answered += 1
            agreeing = {1: range(level, 100), -1: range(level), 0: (level - 1, level)}[sign]
            for switch in agreeing:
                self._votes[switch] += 1

    @property
    def switch(self) -> int:
        totals = self._totals()
        return bisect_left(totals, (totals[-1] + 1) // 2) + 1

    def chance(self, level: int, sign: int) -> float:
        """The weight on the switches under which the answer at this level has this sign."""
        totals = self._totals()
        right = totals[(_MIDDLE if self.is_flat else level) - 1] / totals[-1]
        return right if sign < 0 else 1 - right

    def next_level(self) -> int:
        if self.is_flat:
            return _MIDDLE
        totals, levels = self._totals(), range(self.step, 100, self.step)
        return min(levels, key=lambda level: abs(2 * totals[level - 1] - totals[-1]))

    def _totals(self) -> list[int]:
        least = min(self._votes)
        return list(accumulate(_ODDS ** (votes - least) for votes in self._votes))


def climb(respondent: Respondent, goals: dict[Staircase, int]) -> None:
    """Step all the staircases together, until each has been asked as often as its goal."""
    while short := [stairs for stairs, goal in goals.items() if stairs.asked < goal]:
        step(respondent, [(stairs, stairs.next_level()) for stairs in short])


def step(respondent: Respondent, places: Iterable[tuple[Staircase, int]]) -> list[int | None]:
    places = list(places)
    signs = respondent.ask_fairly([stairs.query(level) for stairs, level in places], "search")
    for (stairs, level), sign in zip(places, signs, strict=True):
        stairs.note(level, sign)
    return signs
