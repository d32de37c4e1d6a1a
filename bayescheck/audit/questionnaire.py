"""A fixed table of questions that tests every axiom, for subjects who answer offline.

An axiom says that two questions must be answered alike. A subject who is indifferent and has to
choose could answer them differently with no fault, so no comparison is asked in two guises. In
place of g against f, the second asks about g⁺, which has one point more chance of the best outcome
in every state, and a third asks about g⁺ against g. A strict cycle through the three breaks the
axiom, and no Bayesian is indifferent on more than one of them, even if the news is null.
"""

from collections.abc import Hashable, Iterable
from dataclasses import replace
from fractions import Fraction
from functools import cache
from typing import Any

from axioms.preferences.acts import Act, Lottery
from axioms.support.errors import InputError
from axioms.support.numbers import whole_number
from axioms.support.seeds import Seed, seed_number
from bayescheck.audit import instances
from bayescheck.audit.cells import cells, one_line
from bayescheck.audit.draws import Draws, cycle_news
from bayescheck.audit.instances import Instance
from bayescheck.audit.prompts import Prompter
from bayescheck.audit.queries import Query, in_order
from bayescheck.audit.ruler import POINT, Ruler
from bayescheck.audit.scenario import DesignSource, Scenario, Start
from bayescheck.audit.wording import FOR_PEOPLE, Wording
from bayescheck.files.disk import FilePath
from representations.models.beliefs import Event

MAX_STATES = 200
MAX_ROUNDS = 1000
MAX_ROWS = 100_000
_LEVELS = [level for level in range(2, 99) if level % 5]  # per cents at which few subjects tie
_HIGH_LEVELS = [94, 93, 92, 91, 89, 87]
_SPREAD = 30  # per cent from the likely price, within which a level is drawn
_ASIDE = Fraction(5, 100)  # from a stated price, which leaves room for the extra point
_TRIES = 32  # for a level that repeats no earlier comparison


def questions(
    design: DesignSource,
    seed: Seed = 0,
    rounds: int = 4,
    *,
    repeats: int = 1,
    both_orders: bool = False,
    events: Iterable[Any] | None = None,
    wording: Wording | FilePath | None = None,
) -> list[dict[str, str]]:
    """Shuffled rows whose `choice` is blank, and which need nothing but the design to be checked.

    Args:
        design: A design, its file or its data.
        seed: Chooses the questions.
        rounds: Each has a test of every axiom.
        repeats: How often each question is asked.
        both_orders: Whether each is also asked with its sides swapped.
        events: The news that subjects can be told; by default, the design's own.
        wording: A `Wording`, or its file.

    >>> list(questions({"states": ["rain", "sun"], "outcomes": [0, 10]})[0])
    ['number', 'question', 'choice', 'given', 'left', 'right']
    """
    scenario = Scenario.read(design, events)
    prompter = Prompter(scenario, Wording.read(wording), FOR_PEOPLE)
    if not 2 <= (size := len(scenario.design.states)) <= MAX_STATES:
        raise InputError(f"questions take from 2 to {MAX_STATES} states, not {size:,}.")
    rounds, repeats = whole_number("rounds", rounds, 1), whole_number("repeats", repeats, 1)
    if rounds > MAX_ROUNDS:
        raise InputError(f"there can be at most {MAX_ROUNDS:,} rounds.")
    draws = Draws(scenario.design, seed_number(seed))
    sheet = _Sheet(scenario, draws)
    for number, (start, event) in zip(range(rounds), cycle_news(scenario, draws), strict=False):
        sheet.add_round(start, event, number)
    if len(sheet.queries) * repeats * (1 + both_orders) > MAX_ROWS:
        raise InputError(f"that makes more than {MAX_ROWS:,} rows. Ask for fewer repeats.")
    asked = []
    for query in [*sheet.queries.values()] * repeats:
        orders = [query, query.swapped()]
        asked += orders if both_orders else [draws.random.choice(orders)]
    draws.random.shuffle(asked)
    return [
        {"number": str(number), "question": one_line(prompter(query)), "choice": ""}
        | cells(scenario.design, query)
        for number, query in enumerate(asked, 1)
    ]


class _Sheet:
    """`queries` holds each question under its sides and event."""

    def __init__(self, scenario: Scenario, draws: Draws) -> None:
        self.scenario, self.design, self.draws = scenario, scenario.design, draws
        self.ranked = scenario.ranked
        self.ruler = Ruler(self.design, self.ranked[0], self.ranked[-1])
        amounts = self.design.amounts
        self._worth = (
            dict(zip(self.design.outcomes, amounts, strict=True))
            if amounts
            else {outcome: Fraction(rank) for rank, outcome in enumerate(self.ranked)}
        )
        self._stated_belief = cache(self._find_stated_belief)
        self.queries: dict[Hashable, Query] = {}
        self._bets: set[tuple[Event, Event]] = set()
        self._guises: dict[Hashable, Hashable] = {}

    def add_round(self, start: Start, event: Event, number: int) -> None:
        worst, best, random = self.ruler.worst, self.ruler.best, self.draws.random
        parts = start.parts(event)
        part = self.draws.bet(
            [each for each in parts if (each, event) not in self._bets] or parts, event
        )
        self._bets.add((part, event))
        bet = self.ruler.bet(part)
        on_news = Instance(instances.PLAN, event, bet, bet, worst, part, setting=start.event)
        ends = [worst, best]
        if event != start.event:
            # The first catches a bet that the news makes too cheap, the second one too dear.
            aside = 0 if self.scenario.stated_chance(part, event) is None else _ASIDE
            for h, side in ((worst, -1), (best, 1)):
                self._add(replace(on_news, h=h), self._price(part, event) + side * aside)
            # Ellsberg's test, against the other bet. Its odd chances keep equal beliefs from tying.
            if event - part:
                rivals = [
                    (n, self.ruler.at(2).splice(part, self.ruler.at(n))) for n in _HIGH_LEVELS
                ]
                self._add_first(replace(on_news, h=ends[1 - number // 2 % 2]), rivals)
            twins = replace(on_news, schema=instances.TWINS, h=ends[number % 2])
            self._add(twins, Fraction(1, 2))

        at = event if number % 2 else start.event
        on_bet = replace(on_news, event=at, h=random.choice(ends))
        self._add(replace(on_bet, schema=instances.MIXTURES), self._price(part, at))
        opposite = worst.splice(part, self.ruler.at(random.choice(_HIGH_LEVELS)))
        self._add(replace(on_bet, schema=instances.TRIPLE, h=opposite), self._price(part, at))

        rank = random.randrange(1, max(2, len(self.ranked) - 1))
        sure = replace(on_bet, f=Act.constant(self.design.states, self.ranked[rank]))
        worth = Fraction(rank, len(self.ranked) - 1)
        self._add(replace(sure, schema=instances.DOMINANCE), worth)
        if event != start.event:
            self._add(replace(sure, schema=instances.TASTES, event=event), worth)

    def _price(self, part: Event, event: Event) -> Fraction:
        stated = self.scenario.stated_chance(part, event)
        return Fraction(len(part & event), len(event)) if stated is None else stated

    def _add(self, instance: Instance, price: Fraction) -> None:
        """The instance's questions, with g at a level near the price."""
        jitter = self.draws.random.random
        near = sorted(_LEVELS, key=lambda level: abs(level - 100 * price) + _SPREAD * jitter())
        if instance.schema is instances.MIXTURES:
            near = [level for level in near if level % 2 == 0]  # whose halves are whole
        self._add_first(instance, ((level, self.ruler.at(level)) for level in near[:_TRIES]))

    def _add_first(self, instance: Instance, choices: Iterable[tuple[int, Act]]) -> None:
        """With the first g, each at its level, that repeats no comparison and invites no tie."""
        for level, g in choices:
            # Away from the nearest five, so that the moved question ties at no round number.
            step = POINT if level % 5 < 3 else -POINT
            if not (loosened := self._loosened(replace(instance, g=g), step)):
                continue
            asked, links = loosened
            guises = {self._stakes(query): _sides(query) for query in asked}
            if (
                len(guises) == len(asked)
                and not any(map(self._is_likely_tie, asked))
                and all(
                    self._guises.get(stakes, sides) == sides for stakes, sides in guises.items()
                )
            ):
                self._guises |= guises
                self.queries |= {_sides(query): query for query in asked + links}
                return

    def _is_likely_tie(self, query: Query) -> bool:
        """Whether linear utility ties, under the stated odds or else equal ones.

        Such a subject is common, and would contradict themselves if asked the question twice.
        """
        left, right, event = query
        gaps = {
            state: sum(p * self._worth[x] for x, p in left[state].items())
            - sum(p * self._worth[x] for x, p in right[state].items())
            for state in event
        }
        stated = self._stated_belief(event)
        return not sum(gaps.values() if stated is None else (stated[s] * gaps[s] for s in event))

    def _find_stated_belief(self, event: Event) -> dict[Any, Any] | None:
        belief = {}
        for state in event:
            belief[state] = self.scenario.stated_chance(frozenset([state]), event)
            if belief[state] is None:
                return None
        return belief

    def _loosened(
        self, instance: Instance, step: Fraction
    ) -> tuple[list[Query], list[Query]] | None:
        """The loop with one act moved by a point, and the question that links it to the old act."""
        if instance.schema is instances.TWINS:
            other = self.ruler.best if instance.h == self.ruler.worst else self.ruler.worst
            ends = (instance.g.splice(instance.event, h) for h in (instance.h, other))
            *kept, last = [Query(next(ends), next(ends), instance.event)]
        else:
            *kept, last = instance.questions()
        if instance.schema is instances.TRIPLE:
            return [*kept, last], []  # three different comparisons already
        if (moved := self._moved(last.left, step)) is None:
            return None
        return [*kept, last._replace(left=moved)], [Query(moved, last.left, last.event)]

    def _moved(self, act: Act, step: Fraction) -> Act | None:
        worst, best = self.ranked[0], self.ranked[-1]
        levels = {state: lottery[best] + step for state, lottery in act.items()}
        if not all(0 <= level <= 1 for level in levels.values()):
            return None
        return Act({state: Lottery({worst: 1 - p, best: p}) for state, p in levels.items()})

    def _stakes(self, query: Query) -> Hashable:
        """The same for two questions whose acts differ in proportion, on which ties coincide."""
        left, right, event = query
        gaps = {
            state: [left[state][x] - right[state][x] for x in self.ranked]
            for state in in_order(self.design, event)
        }
        scale = next((gap for row in gaps.values() for gap in row if gap), 1)
        rows = {state: tuple(gap / scale for gap in row) for state, row in gaps.items() if any(row)}
        distinct = set(rows.values())
        if len(distinct) > 1:
            return frozenset(rows.items())
        # With the same gap in every state beliefs play no part, and two outcomes never tie.
        return next((row for row in distinct if sum(map(bool, row)) > 2), _sides(query))


def _sides(query: Query) -> Hashable:
    return frozenset(query[:2]), query.event
