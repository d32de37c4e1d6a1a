"""The odds that a design fixes for a question, and the belief that a reply reveals.

A question is about an event E if its acts are bets on E, bets against E, or constant. It is asked
in a start S (its setting, or Ω) after news N. Bayes' rule says

    μ(E | N) / μ(not E | N)  =  μ(E | S) / μ(not E | S)  ×  μ(N | E, S) / μ(N | not E, S),

which are the posterior odds, the prior odds and the likelihood ratio. The priors that the known
odds allow span a linear space, and a chance is fixed when its two masses are proportional on it.
"""

import math
from collections.abc import Hashable
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple
from weakref import WeakKeyDictionary

from axioms.preferences.assumptions import Assumptions, KnownChance, States
from axioms.preferences.design import Design
from axioms.support.relation import TIE
from bayescheck.subjects.question import Question
from bayescheck.subjects.subject import Reply
from representations.theories.assumed import prior_cone

_NO, _YES = Fraction(0), Fraction(1)
_Stated = tuple[States, States, int, int]  # event, given, and the chance as two integers
_Pays = tuple[Fraction, Fraction]  # an act's utility on the event, and off it


@dataclass(frozen=True)
class Odds:
    """The chance of `event` before and after the news. What the design leaves open is None.

    `likelihood_ratio` is `math.inf` for news that only the event allows. `side` is 1 if the event
    is the first of two hypotheses, -1 if it is the second, and 0 if it is neither. `other` names
    the event's complement.
    """

    event: str
    other: str
    prior: Fraction | None
    likelihood_ratio: Fraction | float | None
    posterior: Fraction | None
    side: int


class Belief(NamedTuple):
    """The chances of the event at which a reply is a best one. `low > high` if there is none."""

    low: Fraction
    high: Fraction


def odds_of(question: Question) -> Odds | None:
    """The odds of the event that a question is about, or None if it is not about one event.

    The event is the one asked about or priced. In a choice between a bet on it and a bet against
    it, it is the side that has the start's first state, so the order of the acts does not matter.
    """
    return _reader(question.design).read(question)[0]


def belief_of(reply: Reply) -> Belief | None:
    """What a reply says of the chance of `odds_of(reply.question).event`.

    None if it is blank, or if the answer would depend on a utility that is not assumed.
    """
    question = reply.question
    if reply.stated is not None:
        return _rounded(reply.stated, question.design.assumptions.rounding)
    pays = _reader(question.design).read(question)[1]
    if pays is None or not reply.links:
        return None
    low, high = _NO, _YES
    for better, relation, worse, _ in reply.picked or reply.links:
        on, off = (f - g for f, g in zip(pays[better], pays[worse], strict=True))
        for gain, base in [(on - off, off), (off - on, -off)][: 1 + (relation == TIE)]:
            if gain > 0:
                low = max(low, -base / gain)
            elif gain < 0:
                high = min(high, -base / gain)
            elif base < 0:
                return Belief(_YES, _NO)
    return Belief(low, high)


def _rounded(stated: Fraction, step: Fraction) -> Belief:
    return _rounded_ratio(*stated.as_integer_ratio(), *step.as_integer_ratio())


@lru_cache(maxsize=4096)
def _rounded_ratio(top: int, bottom: int, step_top: int, step_bottom: int) -> Belief:
    """Cached by integers, which hash far faster than fractions."""
    stated, half = Fraction(top, bottom), Fraction(step_top, 2 * step_bottom)
    return Belief(max(stated - half, _NO), min(stated + half, _YES))


class _Space:
    """The priors on a start's own states, numbered from 0. Like starts of any design share one."""

    def __init__(self, count: int, stated: frozenset[_Stated]) -> None:
        odds = tuple(KnownChance("", e, g, Fraction(n, d)) for e, g, n, d in stated)
        self.all = frozenset(range(count))
        self.basis = prior_cone(Assumptions("any", False, odds, (), _NO), count).basis.tolist()
        inner = {given for _, given, _, _ in stated} - {self.all}
        self.hypotheses = {given for given in inner if not any(given < each for each in inner)}
        self.known: dict[tuple[States, States], tuple] = {}

    def odds(self, event: States, news: States) -> tuple:
        """The prior, likelihood ratio, posterior and side."""
        if (event, news) not in self.known:
            rest = self.all - event
            on, off = self._chance(news, event), self._chance(news, rest)
            ratio = None if on is None or off is None else on / off if off else on and math.inf
            is_hypothesis = self.hypotheses <= {event, rest} and bool(event and rest)
            self.known[event, news] = (
                self._chance(event, self.all),
                None if on == off == 0 else ratio,
                self._chance(event, news),
                is_hypothesis * (1 if 0 in event else -1),
            )
        return self.known[event, news]

    def _chance(self, event: States, given: States) -> Fraction | None:
        part, whole = self._mass(event & given), self._mass(given)
        pivot = next((place for place, weight in enumerate(whole) if weight), None)
        if pivot is None:
            return None
        is_fixed = all(
            p * whole[pivot] == w * part[pivot] for p, w in zip(part, whole, strict=True)
        )
        return Fraction(part[pivot], whole[pivot]) if is_fixed else None

    def _mass(self, states: States) -> list[int]:
        return [sum(self.basis[state][j] for state in states) for j in range(len(self.basis[0]))]


_space = lru_cache(maxsize=4096)(_Space)


class _Reader:
    """Reads each distinct question of one design once."""

    def __init__(self, design: Design) -> None:
        # Its parts and not the design, which would then never leave `_readers`.
        self.events, self.acts, self.lotteries = design.events, design.acts, design.lotteries
        self.order, self.assumptions = design.order, design.assumptions
        self.amounts = design.amounts if design.assumptions.utility == "linear" else None
        self.hypotheses = design.hypotheses
        self.everything = design.events[0]
        self.setting_of = {s: start for _, start in self.assumptions.settings for s in start}
        self.odds_from: dict[int, list[KnownChance]] = {}
        for known in self.assumptions.prior:
            self.odds_from.setdefault(min(known.given), []).append(known)
        self.spaces: dict[States, tuple[_Space, dict[int, int]]] = {}
        self.found: dict[Hashable, tuple[Odds | None, dict[int, _Pays] | None]] = {}

    def read(self, question: Question) -> tuple[Odds | None, dict[int, _Pays] | None]:
        key = question.kind, question.given, question.acts
        if key not in self.found:
            self.found[key] = self._read(question)
        return self.found[key]

    def _read(self, question: Question) -> tuple[Odds | None, dict[int, _Pays] | None]:
        news, acts = self.events[question.given], [self.acts[act] for act in question.acts]
        setting = self.setting_of.get(min(news), self.everything)
        start = setting if news <= setting else self.everything
        parts: dict[tuple[int, ...], list[int]] = {}
        for state in sorted(start):
            parts.setdefault(tuple(act[state] for act in acts), []).append(state)
        if len(parts) != 2:
            return None, None
        (on, event), (off, rest) = parts.items()
        pays = self._pays(on, off)
        rank = self._mean_rank
        compared = pays or [(rank(f), rank(g)) for f, g in zip(on, off, strict=True)]
        if self.order and all(f <= g for f, g in compared):
            event, rest, pays = rest, event, [(g, f) for f, g in pays or ()]
        names = self._name(event, start), self._name(rest, start)
        if not self.assumptions.settings:
            start = self._told(frozenset(event), news)
        space, number_of = self._space(start)
        own = (frozenset(number_of[s] for s in each if s in start) for each in (event, news))
        by_act = pays and dict(zip(question.acts, pays, strict=True))
        return Odds(*names, *space.odds(*own)), by_act or None

    def _pays(self, on: tuple[int, ...], off: tuple[int, ...]) -> list[_Pays] | None:
        """Utilities are known if they are linear, or if only two ranked outcomes are at stake."""
        return _utilities(
            tuple(self.lotteries[number] for number in on + off),
            tuple(self.order or ()),
            self.amounts,
        )

    def _mean_rank(self, lottery: int) -> Fraction:
        chances, total = self.lotteries[lottery]
        return Fraction(sum(rank * chances[x] for rank, x in enumerate(self.order or ())), total)

    def _told(self, event: States, news: States) -> States:
        """With no settings declared, the start is the narrowest in which the prior is told."""
        told = (
            known.given
            for known in self.assumptions.prior
            if news <= known.given
            and known.event & known.given in (known.given & event, known.given - event)
        )
        return min(told, key=len, default=self.everything)

    def _space(self, start: States) -> tuple[_Space, dict[int, int]]:
        if start not in self.spaces:
            number_of = {state: number for number, state in enumerate(sorted(start))}
            stated = frozenset(
                (
                    frozenset([number_of[state] for state in known.event & known.given]),
                    frozenset([number_of[state] for state in known.given]),
                    *known.chance.as_integer_ratio(),
                )
                for first in start
                for known in self.odds_from.get(first, ())
                if known.given <= start and isinstance(known.chance, Fraction)  # bounds fix nothing
            )
            self.spaces[start] = _space(len(start), stated), number_of
        return self.spaces[start]

    def _name(self, states: list[int], start: States) -> str:
        """The name of the widest event that is these states within the start."""
        events, wanted = self.events, frozenset(states)
        for name in self.hypotheses:
            if events[events.number_of[name]] & start == wanted:
                return name
        alike = [meaning for meaning in events.meanings if meaning & start == wanted]
        if alike:
            return events.names[events.first_name[max(alike, key=len)]]
        rest = [meaning for meaning in events.meanings if meaning & start == start - wanted]
        if rest:
            return f"not {events.names[events.first_name[max(rest, key=len)]]}"
        return f"{{{', '.join(events.names[state + 1] for state in states)}}}"


@lru_cache(maxsize=1024)
def _utilities(
    lotteries: tuple[tuple[tuple[int, ...], int], ...],
    order: tuple[int, ...],
    amounts: tuple[Fraction, ...] | None,
) -> list[_Pays] | None:
    at_stake = [x for x in order if any(chances[x] for chances, _ in lotteries)]
    if amounts is None and len(at_stake) != 2:
        return None
    utility = dict(enumerate(amounts)) if amounts else {at_stake[1]: _YES}
    values = [Fraction(sum(u * row[x] for x, u in utility.items()), n) for row, n in lotteries]
    half = len(values) // 2
    return list(zip(values[:half], values[half:], strict=True))


_readers: WeakKeyDictionary[Design, _Reader] = WeakKeyDictionary()


def _reader(design: Design) -> _Reader:
    if design not in _readers:
        _readers[design] = _Reader(design)
    return _readers[design]
