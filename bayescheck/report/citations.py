"""The comparisons that a report cites, and what the acts and events in them are."""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby, islice

from axioms.preferences.assumptions import States
from axioms.preferences.design import Design
from axioms.support.numbers import decimal_text
from bayescheck.records.subject import FullRecord, Record
from bayescheck.report.sections import MOST_ROWS, Grid, Section, cut_short
from bayescheck.report.wording import counted, listed

_MOST_NAMES = 6  # of states in an event, and of prizes in an act, that are written out
_MOST_EVENTS = 12


def comparisons_table(record: Record, numbers: Iterable[int]) -> list[str | Grid]:
    """A line for each comparison, or for each answer that several of them come from."""
    subject, numbers = record.subject, list(numbers)
    answers = groupby(numbers, lambda number: subject.answer_of[number - 1])
    rows: list[tuple[str, ...]] = []
    for _, own in islice(answers, MOST_ROWS):
        made = [record.family[number - 1] for number in own]
        when = "before any news" if made[0].given is None else f"given {made[0].given}"
        texts = (f"{each.left} {each.relation} {each.right}" for each in made)
        rows.append((subject.place(made[0].number), when, listed(texts, 3, "; ")))
        numbers = numbers[len(made) :]
    return [Grid(rows), *[f"... and {counted(len(numbers), 'more comparison')}."] * bool(numbers)]


def places(record: Record, numbers: Iterable[int]) -> str:
    """Where the user finds these comparisons, as in "row 2; row 5"."""
    return listed(dict.fromkeys(map(record.subject.place, numbers)), _MOST_NAMES, "; ")


def definitions(record: FullRecord, worked: bool) -> Iterator[Section]:
    """With `worked`, a short family is listed whole, so that the page stands alone."""
    family, design = record.family, record.family.design
    cited = [n for numbers in _cited(record) for n in numbers[:MOST_ROWS]]
    if worked and len(family) <= 2 * MOST_ROWS:
        cited += range(1, len(family) + 1)
        rows: list[tuple[str, ...]] = [
            (
                record.subject.place(each.number),
                each.given or "",
                f"{each.left} {each.relation} {each.right}",
            )
            for each in family
        ]
        yield Section("The comparisons", [Grid(rows, ("", "given", "better act first"))])
    comparisons = [family[number - 1] for number in cited]
    events = [each.given for each in comparisons if each.given]
    most = _MOST_EVENTS if len(family.events) <= MOST_ROWS else 4  # as Bayes' rule lists them
    events += islice(family.conditioned_on, most if record.representation else 0)
    rows = []
    for name in dict.fromkeys(name for each in comparisons for name in (each.left, each.right)):
        if (pays := _pays(design, name, events)) is not None:
            rows.append((name, f"pays {pays}"))
    for name in dict.fromkeys(events):
        if (members := _states(design, design.states_of(name))) != name:
            rows.append((name, f"is the event {{{members}}}"))
    if rows:
        yield Section("Acts and events", cut_short(rows, None, "name", 2 * MOST_ROWS))


def _cited(record: FullRecord) -> Iterator[list[int]]:
    yield from (list(f.witness.comparisons) for f in record.axioms.values() if f.witness)
    yield record.conflict.comparisons if record.conflict else []
    yield record.noise.conflict or []
    distances = [record.distance, *(each.distance for each in record.explanations.values())]
    yield from (distance.drop for distance in distances if distance)
    yield from (each.conflict or [] for each in record.explanations.values())


def _pays(design: Design, name: str, events: list[str]) -> str | None:
    """An act's prizes, or None if its name says it all. Events that this names join `events`."""
    by_prize: dict[int, set[int]] = {}
    for state, prize in enumerate(design.acts[design.acts.number_of[name]]):
        by_prize.setdefault(prize, set()).add(state)
    if len(by_prize) == 1:
        (only,) = by_prize
        is_told = name == str(design.lottery(only)) or re.fullmatch(r"[\d./]+% chance of .*", name)
        return None if is_told else f"{_prize(design, only)}, in every state"

    def where(states: set[int]) -> str:
        number = design.events.first_name.get(frozenset(states))
        if number is None:
            return _states(design, frozenset(states))
        events.append(design.events.names[number])
        return events[-1]

    # The worst outcome, or else the commonest prize, goes last and needs no list of states.
    worst = design.acts[(design.order or [0])[0]][0]
    *others, usual = sorted(by_prize, key=lambda prize: (prize == worst, len(by_prize[prize])))
    parts = [f"{_prize(design, p)} on {where(by_prize[p])}" for p in others[:_MOST_NAMES]]
    rest = "..." if len(others) > _MOST_NAMES else f"otherwise {_prize(design, usual)}"
    return "; ".join([*parts, rest])


def _prize(design: Design, number: int) -> str:
    lottery = design.lottery(number)
    if len(lottery) == 1:
        return str(lottery)
    chances = (f"{outcome} with chance {decimal_text(p)}" for outcome, p in lottery.items())
    return f"({listed(chances, _MOST_NAMES)})"


def _states(design: Design, states: States) -> str:
    return listed((design.states[state] for state in sorted(states)), _MOST_NAMES)
