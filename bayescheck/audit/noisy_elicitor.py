"""Confidence intervals for the levels of acts on the ruler, from an agent that may slip.

A staircase suggests each level. An end of its interval is a comparison with a level nearby that a
sign test establishes. If that fails, one further out is tried, and last the end of the ruler.
"""

from fractions import Fraction
from typing import Any

from axioms.preferences.acts import Act
from axioms.preferences.family import Family
from bayescheck.audit.elicited import Numbers
from bayescheck.audit.elicitor import Elicitor
from bayescheck.audit.pricing import Interval, Measured
from bayescheck.audit.queries import Query, Response, to_family
from bayescheck.audit.ruler import POINT, Ruler, find_ruler
from bayescheck.audit.running import MOSTLY_BLANK
from bayescheck.audit.staircase import Staircase, climb
from representations.models.beliefs import Event

_STEPS = 24  # of a staircase, enough for an agent that slips one time in five
_DISTANCES = (1, 6, 20)  # per cent from the switch
_TESTS_PER_PRICE = 2 * len(_DISTANCES)
# Utilities are taken to lie between the two outcomes that win these votes. An agent that slips one
# time in five gives the wrong one a majority about once in 100,000 matches.
_VOTES = 41
_RULER_TRIES = 4  # since a few early slips end a sign test, and all else at an event needs this one


class NoisyElicitor(Elicitor):
    """Uses only established comparisons, which all hold together at the confidence asked for.

    The one attempt at confirming may have spent half of α. These tests share the rest.
    """

    ruler: Ruler

    def _utility(self) -> Numbers:
        interview, design = self.interview, self.interview.design
        prices = interview.event_count() * (len(design.states) + 1) + len(design.outcomes)
        tests = prices * _TESTS_PER_PRICE + 2 * _RULER_TRIES * interview.event_count()
        self.alpha, at = self.referee.alpha / 2 / tests, interview.everything
        if (ruler := find_ruler(interview.respondent, at, _VOTES)) is None:
            return {}
        self.ruler = ruler
        if not self._establishes(at, 1):
            return {}
        others = {x: interview.constant(x) for x in design.outcomes if x not in ruler.ends}
        levels = {
            ruler.ends[0]: Fraction(0),
            ruler.ends[1]: Fraction(1),
            **self._levels(others, at),
        }
        return {x: levels[x] for x in design.outcomes}

    def _ruler_holds(self, event: Event) -> bool:
        if event == self.interview.everything or self._establishes(event, 1):
            return True
        if self._establishes(event, -1):
            self._fail(event, "{} is preferred to {}".format(*self.ruler.ends))
        return False

    def _establishes(self, event: Event, sign: int) -> bool:
        claim = Response(Query(self.ruler.best, self.ruler.worst, event), sign)
        if is_so := any(self.referee.establish([claim], self.alpha) for _ in range(_RULER_TRIES)):
            self.answers.append(claim)
        return is_so

    def _levels(self, acts: dict[Any, Act], event: Event) -> Numbers:
        ruler = self.ruler
        stairs = {
            label: Staircase(Query(act, ruler.worst, event), Query(act, ruler.best, event))
            for label, act in acts.items()
        }
        climb(self.referee.respondent, dict.fromkeys(stairs.values(), _STEPS))
        ends: dict[tuple[Any, int], int] = {}  # by label, and the sign of the answer at that end
        for distance in _DISTANCES:
            tried = {
                Response(each.query(at), sign): (label, at)
                for label, each in stairs.items()
                for sign, at in ((1, each.switch - 1 - distance), (-1, each.switch + distance))
                if 0 < at < 100 and (label, sign) not in ends
            }
            for answer in self.referee.establish(tried, self.alpha):
                label, at = tried[answer]
                ends[label, answer.sign] = at
                self.answers.append(answer)
        return {
            label: Interval(
                Fraction(ends.get((label, 1), 0), 100), Fraction(ends.get((label, -1), 100), 100)
            )
            for label in acts
        }

    def _price(self, act: Act, event: Event) -> Measured:
        return self._levels({act: act}, event)[act]

    def _ends(self, event: Event) -> tuple[Act, Act]:
        return self.ruler.worst, self.ruler.best

    def _margin(self) -> Fraction:
        return POINT

    def _family(self) -> Family:
        """An interval includes its ends, where a tie may have been broken."""
        at_ends = {each for each in self.answers if each.query.right != self.ruler.worst}
        return to_family(self.interview.design, self.answers, at_ends)

    def _is_confirmed(self, family: Family) -> bool:
        return True

    def _confidence(self) -> Fraction:
        return 1 - self.referee.alpha

    def _doubt(self, beliefs: dict[Event, Numbers]) -> str | None:
        if self.interview.respondent.is_mostly_blank:
            return MOSTLY_BLANK
        ranges = [Interval.of(each) for belief in beliefs.values() for each in belief.values()]
        if 2 * len(beliefs) < self.interview.event_count():
            return "It showed no steady preference between the outcomes."
        if 2 * sum(each.high - each.low for each in ranges) > len(ranges):
            return "Its answers were too noisy to measure its beliefs."
        return None
