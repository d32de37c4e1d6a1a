"""Put questions to an agent, within a budget, and tell its preferences from its rounding.

Only the sign of an answer is used, so nothing rests on how the agent reports it. Sizes are
measured with the ruler: the lotteries between the agent's worst outcome, at 0, and its best, at 1.
"""

from collections.abc import Iterable
from fractions import Fraction
from functools import cache, cached_property
from itertools import combinations
from typing import Any

from axioms.preferences.acts import Act, Lottery
from axioms.preferences.builders import Labels
from axioms.preferences.design import Design
from axioms.support.errors import InputError, located
from axioms.support.numbers import chance
from bayescheck.audit.queries import Query, Response
from bayescheck.audit.respondent import Respondent
from bayescheck.audit.scenario import Scenario, Start, listed_events
from representations.models.beliefs import Event, read_event

HALF = Fraction(1, 2)
MAX_MARGIN = Fraction(1, 100)
_MARGINS = [Fraction(1, 10**digits) for digits in range(7, 2, -1)]


class Declined(Exception):
    """The agent gave no answer, and this way of asking needs them all."""


class Interview:
    """No question is put twice. `events` is None when the agent can be told any event."""

    def __init__(self, respondent: Respondent, margin: Fraction | None) -> None:
        self.respondent, self.design = respondent, respondent.scenario.design
        self.everything: Event = frozenset(self.design.states)
        news = respondent.scenario.starts[0].news
        self.events = None if news is None else [self.everything, *news]
        self._stated_margin = margin
        self.firmness = cache(self._firmness)
        self._sign = cache(lambda query: respondent.ask([query], "search")[0])
        self._extremes: dict[Event, tuple[Any, Any]] = {}
        self._rulers: dict[tuple[Any, Fraction | int], Act] = {}

    @property
    def queries(self) -> int:
        return self.respondent.queries

    def all_events(self) -> list[Event]:
        """Ω, and then the other events that the agent can be told."""
        if self.events is not None:
            return self.events
        states = self.design.states
        proper = (each for n in range(1, len(states)) for each in combinations(states, n))
        return [self.everything, *map(frozenset, proper)]

    def event_count(self) -> int:
        return 2 ** len(self.everything) - 1 if self.events is None else len(self.events)

    def ask(self, left: Act, right: Act, event: Event) -> int:
        """1 if the agent prefers the left act, -1 if the right, and 0 for a tie."""
        if (sign := self._sign(Query(left, right, event))) is None:
            raise Declined
        return sign

    def answer(self, left: Act, right: Act, event: Event) -> Response:
        return Response(Query(left, right, event), self.ask(left, right, event))

    def constant(self, prize: Any) -> Act:
        return Act.constant(self.design.states, prize)

    def extremes(self, event: Event) -> tuple[Any, Any]:
        """The worst outcome and the best, at the event. They differ even if all outcomes tie."""
        if event not in self._extremes:
            outcomes = self.design.outcomes
            is_news = event != self.everything
            worst, best = self.extremes(self.everything) if is_news else (outcomes[0], outcomes[-1])
            if not is_news or self._prefers(best, worst, event) <= 0:
                low = high = outcomes[0]
                for outcome in outcomes[1:]:
                    if self._prefers(outcome, high, event) > 0:
                        high = outcome
                    elif self._prefers(outcome, low, event) < 0:
                        low = outcome
                worst, best = (worst, best) if low == high else (low, high)
            self._extremes[event] = worst, best
        return self._extremes[event]

    def ruler(self, level: Fraction | int, event: Event) -> Act:
        """The constant act with this chance of the event's best outcome, and else its worst."""
        worst, best = ends = self.extremes(event)
        if (ends, level) not in self._rulers:
            self._rulers[ends, level] = self.constant(Lottery({worst: 1 - level, best: level}))
        return self._rulers[ends, level]

    def indifference(self) -> list[Response]:
        """Ties between all outcomes at Ω if the agent gives them, as no Bayesian does."""
        first, *others = map(self.constant, self.design.outcomes)
        ties = (self.answer(other, first, self.everything) for other in others)
        answers = []
        for answer in ties:
            if answer.sign:
                return []
            answers.append(answer)
        return answers

    @cached_property
    def margin(self) -> Fraction:
        """As stated, or else 100 times a step on the ruler that the agent can still see."""
        if self._stated_margin is not None:
            return self._stated_margin
        return next((each for each in _MARGINS if self._sees(each / 100)), _MARGINS[-1])

    @cached_property
    def is_blurred(self) -> bool:
        """Whether the margin was measured, and even the widest is too narrow for this agent."""
        widest = _MARGINS[-1]
        return (
            self._stated_margin is None and self.margin == widest and not self._sees(widest / 100)
        )

    def is_firm(self, answer: Response, margin: Fraction) -> bool:
        return self.firmness(answer, margin) is not None

    def _firmness(self, answer: Response, margin: Fraction) -> list[Response] | None:
        """Answers that put at least this margin between a Bayesian's values, if there are any.

        Either the loser is below the middle of the ruler and still loses when mixed with a little
        of the best outcome, or the winner is above it and still wins with a little of the worst.
        """
        (left, right, event), sign = answer
        if not sign or not margin:
            return [] if sign else None

        def lead(winner: Act, loser: Act) -> Response:
            first, second = (winner, loser)[::sign]
            return self.answer(first, second, event)

        winner, loser = (left, right)[::sign]
        worst, middle, best = (self.ruler(level, event) for level in (0, HALF, 1))
        for is_low in (True, False):
            closer = (
                (winner, best.mix(loser, 2 * margin))
                if is_low
                else (worst.mix(winner, 2 * margin), loser)
            )
            if (clear := lead(*closer)).sign == sign:
                side = lead(middle, loser) if is_low else lead(winner, middle)
                if side.sign != -sign:
                    return [clear, side, self.answer(best, worst, event)]
        return None

    def _sees(self, step: Fraction) -> bool:
        at = self.everything
        levels = Fraction(1, 3), Fraction(3, 5), Fraction(6, 7)
        pairs = ((self.ruler(level + step, at), self.ruler(level, at)) for level in levels)
        return all(self.ask(high, low, at) > 0 > self.ask(low, high, at) for high, low in pairs)

    def _prefers(self, one: Any, other: Any, event: Event) -> int:
        return self.ask(self.constant(one), self.constant(other), event)


def scenario_of(
    agent: object, states: Labels | None, outcomes: Labels | None, events: Iterable[Any] | None
) -> Scenario:
    """The scenario that assumes nothing, not even an order of outcomes."""
    labels = _own(agent, "states", states), _own(agent, "outcomes", outcomes)
    design = Design(*labels, assume={"utility": "any"})
    everything, news = frozenset(design.states), None
    if events is not None:
        with located("events"):
            read = {read_event(event, design.states) for event in listed_events(events)}
        places = {state: place for place, state in enumerate(design.states)}
        news = sorted(read - {everything}, key=lambda e: sorted(map(places.__getitem__, e)))
    return Scenario(design, [Start(everything, news)])


def _own(agent: object, name: str, stated: Labels | None) -> Labels:
    """The states or outcomes as stated, or else a model's own."""
    labels = getattr(agent, name, None) if stated is None else stated
    if labels is None:
        raise InputError(f"give the agent's {name}, as a list.")
    return sorted(labels, key=str) if isinstance(labels, set | frozenset) else labels


def read_margin(margin: object) -> Fraction | None:
    if margin is None:
        return None
    with located("margin"):
        if (number := chance(margin)) > MAX_MARGIN:
            raise InputError(f"it can be at most {MAX_MARGIN}.")
        return number
