"""Seeded random lotteries, acts and events."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import cycle
from random import Random
from typing import Any

from axioms.preferences.acts import Act, Lottery
from axioms.preferences.design import Design
from bayescheck.audit.queries import in_order
from bayescheck.audit.scenario import Scenario, Start
from representations.models.beliefs import Event


class Draws:
    def __init__(self, design: Design, seed: int) -> None:
        self.design, self.random = design, Random(seed)

    def lottery(self) -> Lottery:
        """Some chance of each of up to eight outcomes."""
        outcomes = self.random.sample(self.design.outcomes, min(8, len(self.design.outcomes)))
        weights = {outcome: self.random.randint(1, 6) for outcome in outcomes}
        total = sum(weights.values())
        return Lottery({outcome: Fraction(weight, total) for outcome, weight in weights.items()})

    def act(self, prizes: Sequence[Any]) -> Act:
        """One of the prizes in each state."""
        return Act({state: self.random.choice(prizes) for state in self.design.states})

    def any_act(self) -> Act:
        """An act with sure outcomes, or one with lotteries too."""
        lotteries = [self.lottery() for _ in range(self.random.choice([0, 0, 3]))]
        outcomes = self.random.sample(self.design.outcomes, min(4, len(self.design.outcomes)))
        return self.act([*outcomes, *lotteries])

    def graded(self, event: Event, worst: Any, best: Any) -> Act:
        """A different chance of the best outcome in each state of the event, from 0 to 1.

        Almost any change in the belief at that event changes its value.
        """
        states = in_order(self.design, event)
        self.random.shuffle(states)
        top = 16 * max(1, len(states) - 1)
        prizes = {}
        for rank, state in enumerate(states):
            height = min(top, max(0, 16 * rank + self.random.randint(-5, 5)))
            prizes[state] = Lottery.of(best).mix(worst, Fraction(height, top))
        return Act({**self.any_act(), **prizes})

    def part(self, event: Event) -> Event:
        """Some of the event's states: at least one and, if it has more, not all."""
        size = self.random.randint(1, max(1, len(event) - 1))
        return frozenset(self.random.sample(in_order(self.design, event), size))

    def events(self, listed: list[Event] | None) -> Iterator[Event]:
        """Endless events. All those listed come before any repeats; with no list, any may."""
        everything = frozenset(self.design.states)
        while listed is None:
            yield everything
            yield from (self.part(everything) for _ in range(7))
        while True:
            yield from self.random.sample(listed, len(listed))

    def news(self, start: Event, listed: list[Event] | None) -> Iterator[Event]:
        """Endless news in a setting: the listed events, or ones that leave something to believe."""
        states = in_order(self.design, start)
        while listed is None and len(states) > 1:
            size = self.random.randint(min(2, len(states) - 1), len(states) - 1)
            yield frozenset(self.random.sample(states, size))
        while True:
            yield from self.random.sample(listed, len(listed)) if listed else [start]

    def bet(self, listed: list[Event], event: Event) -> Event:
        """One of the listed events to bet on, or else a part of the news."""
        return self.random.choice(listed) if listed else self.part(event)


def cycle_news(scenario: Scenario, draws: Draws) -> Iterator[tuple[Start, Event]]:
    """Endless news, from each setting in turn. Where there is none, the setting itself."""
    streams = [(start, draws.news(start.event, start.news)) for start in scenario.starts]
    return ((start, next(stream)) for start, stream in cycle(streams))
