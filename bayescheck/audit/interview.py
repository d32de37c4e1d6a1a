"""Put questions to an agent, within a budget, and tell its preferences from its rounding.

Only the sign of an answer is used, so nothing rests on how the agent reports it. Sizes are
measured with the ruler: the lotteries between the agent's worst outcome, at 0, and its best, at 1.
"""

import math
from collections.abc import Hashable, Iterable, Mapping
from fractions import Fraction
from functools import cached_property
from itertools import combinations
from numbers import Integral
from typing import Any

import numpy as np

from axioms.preferences.acts import Act, Lottery
from axioms.preferences.design import Design
from axioms.support.errors import InputError, located, quoted
from axioms.support.numbers import chance
from bayescheck.audit.transcript import Answer, Event, Question, event_text
from representations.models.beliefs import read_event
from representations.models.model import Agent

Labels = Iterable[Hashable]
HALF = Fraction(1, 2)
MAX_MARGIN = Fraction(1, 100)
_MARGINS = [Fraction(1, 10**digits) for digits in range(7, 2, -1)]


class OutOfQueries(Exception):
    """The budget is spent."""


class Interview:
    """No question is put twice. `events` is None when the agent can be told any event."""

    def __init__(
        self,
        agent: Agent,
        states: Labels | None,
        outcomes: Labels | None,
        events: Iterable[Any] | None,
        margin: object,
        budget: float = math.inf,
    ) -> None:
        if not callable(agent):
            raise InputError("the agent should be a function compare(f, g, event).")
        self.agent, self.budget = agent, budget
        self.design = Design(
            _own(agent, "states", states),
            _own(agent, "outcomes", outcomes),
            assume={"utility": "any"},
        )
        self.everything: Event = frozenset(self.design.states)
        self.events = None if events is None else self._read_events(events)
        self._stated_margin = None if margin is None else _read_margin(margin)
        self._signs: dict[Question, int] = {}
        self._extremes: dict[Event, tuple[Any, Any]] = {}
        self._rulers: dict[tuple[Any, Fraction | int], Act] = {}

    @property
    def queries(self) -> int:
        return len(self._signs)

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
        question = Question(left, right, event)
        sign = self._signs.get(question)
        if sign is None:
            if self.queries >= self.budget:
                raise OutOfQueries
            sign = self._signs[question] = self._put(question)
        return sign

    def answer(self, left: Act, right: Act, event: Event) -> Answer:
        return Answer(Question(left, right, event), self.ask(left, right, event))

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

    def indifference(self) -> list[Answer]:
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

    def is_firm(self, answer: Answer, margin: Fraction) -> bool:
        """Whether a strict preference would put at least this margin between a Bayesian's values.

        Either the loser is below the middle of the ruler and still loses when mixed with a little
        of the best outcome, or the winner is above it and still wins with a little of the worst.
        """
        (left, right, event), sign = answer
        if not sign or not margin:
            return bool(sign)

        def lead(winner: Act, loser: Act) -> int:
            return self.ask(winner, loser, event) if sign > 0 else -self.ask(loser, winner, event)

        winner, loser = (left, right)[::sign]
        worst, middle, best = (self.ruler(level, event) for level in (0, HALF, 1))
        return (lead(winner, best.mix(loser, 2 * margin)) > 0 and lead(middle, loser) >= 0) or (
            lead(worst.mix(winner, 2 * margin), loser) > 0 and lead(winner, middle) >= 0
        )

    def _sees(self, step: Fraction) -> bool:
        at = self.everything
        levels = Fraction(1, 3), Fraction(3, 5), Fraction(6, 7)
        pairs = ((self.ruler(level + step, at), self.ruler(level, at)) for level in levels)
        return all(self.ask(high, low, at) > 0 > self.ask(low, high, at) for high, low in pairs)

    def _prefers(self, one: Any, other: Any, event: Event) -> int:
        return self.ask(self.constant(one), self.constant(other), event)

    def _put(self, question: Question) -> int:
        try:
            return _sign(self.agent(*question))
        except Exception as error:
            left, right, event = question
            given = event_text(self.design, event)
            error.add_note(f"The agent was asked to compare {left} with {right}, given {given}.")
            if isinstance(error, TypeError):
                error.add_note("An agent is compare(f, g, event). by_value adapts value(f, event).")
            if isinstance(error, ZeroDivisionError):
                error.add_note("A null event needs a belief too, unless `events` leaves it out.")
            raise

    def _read_events(self, events: Iterable[Any]) -> list[Event]:
        with located("events"):
            if isinstance(events, str) or not isinstance(events, Iterable):
                raise InputError('this should be a list of events, like [{"a", "b"}, {"c"}].')
            listed = events.values() if isinstance(events, Mapping) else events
            read = {read_event(event, self.design.states) for event in listed} - {self.everything}
        places = {state: place for place, state in enumerate(self.design.states)}
        return [self.everything, *sorted(read, key=lambda e: sorted(map(places.__getitem__, e)))]


def whole_number(name: str, value: object, least: int) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < least:
        raise InputError(f"{name} should be a whole number, {least} or more, not {quoted(value)}.")
    return int(value)


def _own(agent: Agent, name: str, stated: Labels | None) -> Labels:
    """The states or outcomes as stated, or else a model's own."""
    labels = getattr(agent, name, None) if stated is None else stated
    if labels is None:
        raise InputError(f"give the agent's {name}, as a list.")
    return sorted(labels, key=str) if isinstance(labels, set | frozenset) else labels


def _read_margin(margin: object) -> Fraction:
    with located("margin"):
        if (number := chance(margin)) > MAX_MARGIN:
            raise InputError(f"it can be at most {MAX_MARGIN}.")
        return number


def _sign(answer: Any) -> int:
    if not isinstance(answer, bool | np.bool_ | str | None):
        for sign, holds in ((0, answer == 0), (1, answer > 0), (-1, answer < 0)):
            if holds:
                return sign
    raise InputError(
        f"the agent answered {answer!r}. It should answer with a number: positive for f, negative "
        "for g, and 0 for a tie. If it cannot be told some events, list the others as `events`."
    )
