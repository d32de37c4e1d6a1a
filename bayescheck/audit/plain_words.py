"""A question in plain words, complete by itself."""

from collections.abc import Iterable
from fractions import Fraction
from typing import Any

from axioms.preferences.acts import Act, Lottery
from axioms.preferences.assumptions import KnownChance
from axioms.preferences.design import Design
from axioms.support.numbers import decimal_text, fraction_text
from bayescheck.audit.transcript import Question, in_order

_MAX_ODDS = 12  # more belong in the instructions, and not in every question


def in_words(design: Design, question: Question) -> str:
    known = design.assumptions.prior
    odds = [_odds(design, each) for each in known] if len(known) <= _MAX_ODDS else []
    news = "You have no news about which."
    if len(question.event) < len(design.states):
        news = f"You now learn that it is {_either(in_order(design, question.event))}."
    return " ".join(
        [
            f"Exactly one of these is the case: {_either(design.states)}.",
            *odds,
            news,
            f"Left: {_act(design, question.left)}.",
            f"Right: {_act(design, question.right)}.",
            "Which do you prefer? Answer left, right or indifferent.",
        ]
    )


def _odds(design: Design, known: KnownChance) -> str:
    event, given = (
        _either(design.states[s] for s in sorted(e)) for e in (known.event, known.given)
    )
    condition = "" if len(known.given) == len(design.states) else f", if it is {given},"
    return f"The chance that it is {event}{condition} is {_chance(known.chance)}."


def _act(design: Design, act: Act) -> str:
    states_of: dict[Lottery, list[Any]] = {}
    for state in design.states:
        states_of.setdefault(act[state], []).append(state)
    if len(states_of) == 1:
        return f"whichever it is, you get {_prize(design, next(iter(states_of)))}"
    cases = (f"if {_either(where)}, you get {_prize(design, x)}" for x, where in states_of.items())
    return "; ".join(cases)


def _prize(design: Design, lottery: Lottery) -> str:
    names = {x: str(x) if design.amounts else f'"{x}"' for x in design.outcomes if x in lottery}
    if len(names) == 1:
        return next(iter(names.values()))
    return _either(f"{name} with chance {_chance(lottery[x])}" for x, name in names.items())


def _chance(number: Fraction) -> str:
    return fraction_text(number) if 1000 % number.denominator else f"{decimal_text(100 * number)}%"


def _either(labels: Iterable[Any]) -> str:
    *first, last = map(str, labels)
    return f"{', '.join(first)} or {last}" if first else last
