"""A query in words that are complete by themselves."""

import math
from collections.abc import Iterable
from fractions import Fraction
from functools import cache
from itertools import product
from typing import Any

from axioms.preferences.acts import Act, Lottery
from axioms.preferences.assumptions import KnownChance
from axioms.support.errors import located, unknown
from axioms.support.numbers import decimal_text, fraction_text
from bayescheck.audit.queries import Query, in_order
from bayescheck.audit.scenario import History, Scenario, Start
from bayescheck.audit.wording import FIELD, FIELDS, Wording
from bayescheck.files.urns import Setting
from representations.models.beliefs import Event


class Prompter:
    """Call it with a query for the question's text. Acts are told as they are in its setting."""

    def __init__(self, scenario: Scenario, wording: Wording, template: str) -> None:
        self.scenario, self.design, self.wording = scenario, scenario.design, wording
        self.template = wording.template or template
        self._names = {
            x: f'"{x}"' if str(x)[:1].isalpha() else str(x) for x in self.design.outcomes
        }
        with located("wording"):
            for outcome, phrase in wording.outcomes.items():
                if (number := self.design.outcome_number(outcome)) is None:
                    raise unknown("outcome", outcome, self.design.outcomes)
                self._names[self.design.outcomes[number]] = phrase
            for name in wording.events:
                self.design.event(name)
        self.story, self._facts = cache(self._story), cache(self._find_facts)
        self._clauses = cache(self._find_clauses)

    def __call__(self, query: Query) -> str:
        start = self.scenario.start_of(query.event)
        news = "You have no news."
        if query.event != start.event:
            news = f"You now learn that {self.event(query.event, start)}."
        left, right = (self.act(act, start) for act in query[:2])
        values = dict(zip(FIELDS, (self.story(start), news, left, right), strict=True))
        return FIELD.sub(lambda match: values[match[1]], self.template)

    def event(self, event: Event, start: Start) -> str:
        """A clause that is true in just these states of the setting."""
        return ", or ".join(self._clauses(event, start))

    def act(self, act: Act, start: Start) -> str:
        cases: dict[Lottery, Event] = {}
        for state in in_order(self.design, start.event):
            cases[act[state]] = cases.get(act[state], frozenset()) | {state}
        worst = self.scenario.ranked[0]
        # The case that takes most words, or else the poorest, is "otherwise".
        rest = max(cases, key=lambda x: (len(self._clauses(cases[x], start)), x[worst]))
        told = [
            f"if {self.event(where, start)}, you get {self._prize(lottery)}"
            for lottery, where in cases.items()
            if lottery != rest
        ]
        return "; ".join([*told, f"{'otherwise ' * bool(told)}you get {self._prize(rest)}"])

    def _prize(self, lottery: Lottery) -> str:
        *better, last = (x for x in reversed(self.scenario.ranked) if x in lottery)
        chances = [f"{self._names[x]} with chance {_chance_text(lottery[x])}" for x in better]
        return f"{', '.join(chances)} (else {self._names[last]})" if better else self._names[last]

    def _find_clauses(self, event: Event, start: Start) -> list[str]:
        """Facts that cover the event, the widest first, and then the states that are left."""
        clauses, left = [], event
        for states, clause in self._facts(start):
            if states <= event and states & left:
                clauses.append(clause)
                left -= states
        return (
            [*clauses, f"it is {_listed(in_order(self.design, left), 'or')}"] if left else clauses
        )

    def _find_facts(self, start: Start) -> list[tuple[Event, str]]:
        """What can be said in a clause. With urns, one fact of each kind may be joined."""
        own, kinds = self.wording.events, []
        if start.urns is not None:
            upcoming = (f"next_{signal}" for signal in _signals(start.urns))
            kinds = [
                {name: f"the urn is {name}" for name in start.urns.likelihoods},
                {name: _seen(each, start.urns) for name, each in (start.histories or {}).items()},
                {
                    n: f"the extra ball is {n[5:]}"
                    for n in upcoming
                    if n in self.design.events.names
                },
            ]
        choices = ([(), *((name,) for name in kind)] for kind in kinds)
        joined = [sum(names, ()) for names in product(*choices)] + [(name,) for name in own]
        clause = {name: text for kind in (*kinds, own) for name, text in kind.items()}
        states = {name: self.design.event(name) for name in clause}
        facts = [
            (
                start.event.intersection(*(states[name] for name in names)),
                " and ".join(clause[name] for name in names),
            )
            for names in sorted(joined, key=len)
            if names
        ]
        return sorted(facts, key=lambda fact: -len(fact[0]))

    def _story(self, start: Start) -> str:
        if self.wording.story is not None:
            return self.wording.story
        design = self.design
        whole = Start(frozenset(design.states), None) if start.urns is None else start
        if start.urns is not None:
            sentences = _about_urns(
                start.urns, "next_" + _signals(start.urns)[0] in design.events.names
            )
        else:
            states = (self.wording.events.get(str(state), state) for state in design.states)
            sentences = [f"Exactly one of these is the case: {_listed(states, 'or')}."]
        sentences += filter(None, (self._odds(known, whole) for known in self.scenario.own_odds))
        if whole.event != start.event:
            sentences.append(f"You know from the start that {self.event(start.event, whole)}.")
        if design.order and not design.amounts:
            names = ", ".join(self._names[x] for x in self.scenario.ranked)
            sentences.append(f"From worst to best, the prizes are {names}.")
        return " ".join(sentences)

    def _odds(self, known: KnownChance, start: Start) -> str | None:
        event, given = (
            start.event.intersection(self.design.states[state] for state in states)
            for states in (known.event, known.given)
        )
        if not event or not given:
            return None
        condition = "" if given == start.event else f", if {self.event(given, start)},"
        amount = _chance_text(known.low)
        if not known.is_exact:
            amount = f"at least {amount} and at most {_chance_text(known.high)}"
        return f"The chance that {self.event(event, start)}{condition} is {amount}."


def _chance_text(number: Fraction) -> str:
    return fraction_text(number) if 1000 % number.denominator else f"{decimal_text(100 * number)}%"


def _about_urns(urns: Setting, has_next: bool) -> list[str]:
    picks = [
        f"urn {name}" + (f" with chance {_chance_text(urns.prior[name])}" if urns.prior else "")
        for name in urns.likelihoods
    ]
    sentences = [f"An urn is picked in secret: {_listed(picks, 'or')}."]
    for name, chances in urns.likelihoods.items():
        scale = math.lcm(*(chance.denominator for chance in chances.values()))
        scale = 100 if 100 % scale == 0 else scale
        balls = (f"{chance * scale} {signal}" for signal, chance in chances.items() if chance)
        sentences.append(f"Urn {name} holds {_listed(balls, 'and')} balls.")
    if urns.rounds == (1,) and not has_next:
        return [*sentences, "One ball is drawn from it."]
    draws = [*map(_balls, urns.rounds), *["one extra ball"] * has_next]
    return (
        [*sentences, f"We draw {', then '.join(draws)}, putting each back."] if draws else sentences
    )


def _seen(history: History, urns: Setting) -> str:
    told = []
    for number, counts in enumerate(history):
        size = counts.total()
        which = "" if len(urns.rounds) == 1 else "next " if number else "first "
        colours = _listed((f"{n} {signal}" for signal, n in counts.items()), "and")
        if len(counts) == 1:
            colours = {1: "", 2: "both "}.get(size, "all ") + next(iter(counts))
        told.append(f"the {which}{'ball is' if size == 1 else f'{size} balls are'} {colours}")
    return " and ".join(told)


def _signals(urns: Setting) -> list[str]:
    return list(next(iter(urns.likelihoods.values())))


def _balls(count: int) -> str:
    return "one ball" if count == 1 else f"{count} balls"


def _listed(labels: Iterable[Any], conjunction: str) -> str:
    *first, last = map(str, labels)
    return f"{', '.join(first)} {conjunction} {last}" if first else last
