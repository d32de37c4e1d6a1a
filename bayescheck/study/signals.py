"""Urns and draws. A [signals] block generates the states, events, bets and known odds.

A state is a setting, a hypothesis, the count of each signal in each round of draws and, if asked
for, the next draw. Draws are independent given the hypothesis. Settings are variants of the
numbers; they get equal known chances, which only keeps them from being null.
"""

import math
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import accumulate, combinations_with_replacement, pairwise, product
from typing import Any

from axioms.assumptions import KnownChance
from axioms.design import MAX_STATES, Design
from axioms.errors import InputError, located, quoted, unknown
from axioms.numbers import decimal_text, distribution, exact, is_number
from bayescheck.files.tables import folded
from bayescheck.study.cells import Source, is_missing, read_chance, with_point

_VARYING = ("prior", "likelihoods", "draws")
_KEYS = ("hypotheses", *_VARYING, "next", "seen", "settings")
Cells = Mapping[str, str]
Values = tuple[Fraction, ...]  # the numbers that a row takes from the table


@dataclass(frozen=True)
class _Setting:
    prior: dict[str, Fraction] | None
    likelihoods: dict[str, dict[str, Fraction]]
    rounds: tuple[int, ...]


class Signals:
    """`numbers` and `seen` are the columns that the block reads, by the names that rows use."""

    def __init__(self, data: Mapping[str, Any]) -> None:
        self.data, self.block = data, data["signals"]
        self.numbers: dict[str, Source] = {}
        self.seen: dict[str, Source] = {}
        with located("signals"):
            if "states" in data:
                raise InputError('[signals] makes the states, so remove "states".')
            _require_table(self.block, _KEYS)
            settings = self.block.get("settings", {"": {}})
            self.named = (
                {str(name): {} for name in settings} if isinstance(settings, list) else settings
            )
            _require_table(self.named)
            for own in self.named.values():
                _require_table(own, _VARYING)
            tables = [(self.block | own).get("likelihoods") for own in self.named.values()]
            if not tables or not all(tables):
                raise InputError(
                    'give likelihoods, like { A = { red = "2/3", blue = "1/3" }, B = ... }.'
                )
            for table in tables:
                _require_table(table)
                for chances in table.values():
                    _require_table(chances)
            hypotheses = self.block.get("hypotheses", list(tables[0]))
            if not isinstance(hypotheses, list):
                raise InputError('hypotheses should be a list, like ["A", "B"].')
            self.hypotheses = list(map(str, hypotheses))
            self.signals = list(
                dict.fromkeys(s for t in tables for chances in t.values() for s in chances)
            )
            if len(self.signals) < 2:
                raise InputError('name at least two signals. One chance may be written "rest".')
            self._find_columns()

    def _find_columns(self) -> None:
        def note(place: str, spec: Any) -> None:
            if isinstance(spec, Mapping) and isinstance(spec.get("column"), str):
                self.numbers[place] = Source.read(spec)
            elif isinstance(spec, Mapping):
                for key, inner in spec.items():
                    note(f"{place} {key}", inner)

        for key in _VARYING:
            note(key, self.block.get(key))
        if self.numbers and "settings" in self.block:
            raise InputError("take the numbers from settings or from columns, not from both.")
        seen = self.block.get("seen", {})
        seen = {"column": seen} if isinstance(seen, str) else seen
        _require_table(seen)
        if isinstance(seen.get("column"), str):
            self.seen["seen"] = Source.read(seen)
        else:
            _require_table(seen, self.signals)
            for signal, spec in seen.items():
                self.seen[f"seen {signal}"] = (
                    Source(spec) if isinstance(spec, str) else Source.read(spec)
                )

    def values(self, cells: Cells) -> Values:
        """The numbers that one row gives."""
        found = []
        for place, source in self.numbers.items():
            with located(f"column {quoted(source.column)}"):
                if is_missing(cells[place]):
                    raise InputError(f"the {place.split()[0]} cannot be left blank.")
                found.append(
                    exact(with_point(cells[place]))
                    if place == "draws"
                    else read_chance(cells[place])
                )
        return tuple(found)

    def design(self, rows: Iterable[Values] = ()) -> Design:
        """The design for a family whose rows gave these numbers."""
        distinct = sorted(set(rows))
        with located("signals"):
            if self.numbers and not distinct:
                raise InputError("some numbers come from columns, so this design needs its table.")
            if self.numbers:
                settings = {
                    self._name(v) if len(distinct) > 1 else "": self._setting({}, v)
                    for v in distinct
                }
            else:
                settings = {name: self._setting(own, ()) for name, own in self.named.items()}
            events, odds, likelihoods = self._events_and_odds(settings)
        data, states = self.data, events.pop("")
        assume = {} if "outcomes" in data else {"utility": "increasing"}
        own = Design(["any"], data.get("outcomes", ["lose", "win"]))
        ranked = [own.outcomes[x] for x in own.order or range(len(own.outcomes))]
        wagers = [*self.hypotheses, *(f"next_{s}" for s in self.signals if f"next_{s}" in events)]
        bets = {f"bet_{event}": {event: ranked[-1], "else": ranked[0]} for event in wagers}
        for key, made in (("events", events), ("acts", bets), ("assume", {})):
            with located(key):
                _require_table(data.get(key, {}))
                for name in made.keys() & data.get(key, {}).keys():
                    raise InputError(
                        f"[signals] already makes {quoted(name)}. Choose another name."
                    )
        events, acts = events | data.get("events", {}), bets | data.get("acts", {})
        assume |= data.get("assume", {})
        design = Design(states, own.outcomes, events, data.get("lotteries"), acts, assume)
        generated = tuple(
            KnownChance(
                f"{event} | {given}" if given else event,
                design.states_of(event),
                design.states_of(given or None),
                chance,
                (event, given) in likelihoods,
            )
            for (event, given), chance in odds.items()
        )
        design.assumptions = replace(design.assumptions, prior=design.assumptions.prior + generated)
        design.hypotheses = tuple(self.hypotheses) if len(settings) == 1 else ()
        return design

    def news(self, design: Design, cells: Cells, values: Values, given: int) -> int:
        """The event that a row was answered under: its setting, the draws seen, and `given`."""
        states = design.events[given]
        if self.numbers and self._name(values) in design.events.number_of:
            states &= design.states_of(self._name(values))
        if history := self._history(cells, values):
            states &= design.states_of(history)
        if not states:
            raise InputError("what was given contradicts the draws seen.")
        names = [design.states[state] for state in states]
        return given if states == design.events[given] else design.find_event(names)

    def _name(self, values: Values) -> str:
        pairs = zip(self.numbers.values(), values, strict=True)
        return "_".join(dict.fromkeys(f"{s.column}{decimal_text(v * s.out_of)}" for s, v in pairs))

    def _setting(self, own: Mapping[str, Any], values: Values) -> _Setting:
        block, from_table = self.block | own, dict(zip(self.numbers, values, strict=True))

        def chances(place: str, table: Any, names: list[str]) -> dict[str, Fraction]:
            with located(place):
                _require_table(table, names)
                known = {
                    n: from_table.get(f"{place} {n}", v) for n, v in table.items() if v != "rest"
                }
                rest = [n for n in table if n not in known] or [n for n in names if n not in known]
                if len(rest) == 1:
                    known[rest[0]] = max(1 - sum(map(exact, known.values())), Fraction(0))
                numerators, denominator = distribution([known.get(name, 0) for name in names])
                return {
                    n: Fraction(part, denominator)
                    for n, part in zip(names, numerators, strict=True)
                }

        _require_table(block["likelihoods"], self.hypotheses)
        likelihoods = {
            h: chances(f"likelihoods {h}", block["likelihoods"].get(h, {}), self.signals)
            for h in self.hypotheses
        }
        prior = chances("prior", block["prior"], self.hypotheses) if "prior" in block else None
        draws = from_table.get("draws", block.get("draws", 1))
        rounds = [exact(each) for each in (draws if isinstance(draws, list) else [draws])]
        if any(each < 0 or each.denominator != 1 for each in rounds):
            raise InputError("draws should be a whole number, or a list with one for each round.")
        return _Setting(prior, likelihoods, tuple(int(each) for each in rounds if each))

    def _events_and_odds(
        self, settings: Mapping[str, _Setting]
    ) -> tuple[dict[str, list[str]], dict[tuple[str, str], Fraction], set[tuple[str, str]]]:
        """The events, with "" for Ω; the odds by (event, given); and those that are not priors."""
        nexts = self.signals if self.block.get("next") else [""]
        kinds = len(self.signals) - 1
        histories = sum(
            math.prod(math.comb(n + kinds, kinds) for n in s.rounds) for s in settings.values()
        )
        if histories * len(self.hypotheses) * len(nexts) > MAX_STATES:
            raise InputError(
                f"that makes more states than the limit of {MAX_STATES:,}. With columns, group by "
                "them too."
            )
        events: dict[str, list[str]] = {}
        odds: dict[tuple[str, str], Fraction] = {}
        stated: dict[tuple[str, str], Fraction] = {}
        for name, setting in settings.items():
            if len(settings) > 1:
                odds[name, ""] = Fraction(1, len(settings))
            rounds = [list(self._counts(size)) for size in setting.rounds]
            for hypothesis, history, upcoming in product(self.hypotheses, product(*rounds), nexts):
                seen = list(accumulate(map(self._label, history), lambda a, b: f"{a}_then_{b}"))
                parts = [hypothesis, *seen[-1:], upcoming and f"next_{upcoming}"]
                state, chances = _joined(name, *parts), setting.likelihoods[hypothesis]
                for part in dict.fromkeys(["", hypothesis, *seen, parts[-1]]):
                    for event in dict.fromkeys([part, _joined(name, part)]):
                        events.setdefault(event, []).append(state)
                likelihood = math.prod(_multinomial(counts, chances) for counts in history)
                odds[state, _joined(name, hypothesis)] = likelihood * chances.get(
                    upcoming, Fraction(1)
                )
                if setting.prior is not None:
                    stated[hypothesis, name] = setting.prior[hypothesis]
        return events, stated | odds, set(odds)

    def _counts(self, size: int) -> Iterator[Counter[str]]:
        return map(Counter, combinations_with_replacement(self.signals[::-1], size))

    def _label(self, counts: Counter[str]) -> str:
        if counts.total() == 1:
            return next(iter(+counts))
        return "_".join(
            f"{s}{counts[s]}" for s in self.signals[: 1 if len(self.signals) == 2 else None]
        )

    def _history(self, cells: Cells, values: Values) -> str:
        """The name of the draws that a row saw, or "" for none."""
        texts = [cells[place] for place in self.seen]
        if all(is_missing(text) and not self._signal(text) for text in texts):
            return ""
        totals = {self._setting(own, values).rounds for own in self.named.values()}
        drawn = self._drawn(texts[0]) if "seen" in self.seen else self._counted(cells, totals)
        for rounds in totals:
            ends = list(accumulate(rounds, initial=0))
            if len(drawn) in ends:
                parts = (drawn[start:end] for start, end in pairwise(ends) if end <= len(drawn))
                return "_then_".join(self._label(Counter(part)) for part in parts)
        expected = " or ".join(str(end) for rounds in totals for end in accumulate(rounds))
        raise InputError(f"{len(drawn)} draws were seen, but the design has {expected}.")

    def _signal(self, text: str, key: Callable[[str], str] = folded) -> str | None:
        found = [signal for signal in self.signals if signal == text] or [
            s for s in self.signals if key(s) == folded(text)
        ]
        return found[0] if len(found) == 1 else None

    def _drawn(self, text: str) -> list[str]:
        """A sequence of signals' names, or of their initials."""
        for words in ([text], re.split(r"[\s,;|/-]+", text), re.sub(r"[\s,;|/-]", "", text)):
            found = [self._signal(w) or self._signal(w, lambda s: folded(s)[:1]) for w in words]
            if all(found):
                return list(filter(None, found))
        raise unknown("signal", text, self.signals)

    def _counted(self, cells: Cells, totals: set[tuple[int, ...]]) -> list[str]:
        rounds = next(iter(totals))
        if len(totals) > 1 or len(rounds) > 1:
            raise InputError("counts can describe only one round of draws. Give the sequence seen.")
        counts = {s: cells[f"seen {s}"] for s in self.signals if f"seen {s}" in self.seen}
        drawn: list[str] = []
        for signal, text in counts.items():
            count = exact(with_point(text)) if is_number(with_point(text)) else Fraction(-1)
            if count.denominator != 1 or not 0 <= count <= sum(rounds):
                raise InputError(
                    f"{quoted(text)} is not a count of {signal} from 0 to {sum(rounds)}."
                )
            drawn += [signal] * int(count)
        rest = [signal for signal in self.signals if signal not in counts]
        return drawn + rest * (sum(rounds) - len(drawn)) if len(rest) == 1 else drawn


def _joined(*parts: str) -> str:
    return "_".join(filter(None, parts))


def _multinomial(counts: Counter[str], chances: Mapping[str, Fraction]) -> Fraction:
    orders = math.factorial(counts.total()) // math.prod(map(math.factorial, counts.values()))
    return math.prod((chances[signal] ** n for signal, n in counts.items()), start=Fraction(orders))


def _require_table(table: Any, keys: Iterable[str] | None = None) -> None:
    if not isinstance(table, Mapping):
        raise InputError(f"{quoted(table)} should be a table, like {{ name = value }}.")
    for key in table if keys is not None else ():
        if key not in (keys or ()):
            raise unknown("key", key, keys or ())
