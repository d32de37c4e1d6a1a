"""A design's [signals] block, which stands in for its states, events, bets and known odds."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from fractions import Fraction
from typing import Any

from axioms.preferences.assumptions import KnownChance
from axioms.preferences.design import Design
from axioms.support.errors import InputError, located, quoted, require_known, unknown
from axioms.support.numbers import decimal_text, distribution, exact
from bayescheck.files.cells import Source, is_missing, read_chance, with_point
from bayescheck.files.draws import SEQUENCE, history_seen
from bayescheck.files.tables import folded
from bayescheck.files.urns import Setting, Urns, lay_out

_VARYING = ("prior", "likelihoods", "draws")
_KEYS = ("hypotheses", *_VARYING, "next", "seen", "settings")
Cells = Mapping[str, str]
Values = tuple[Fraction, ...]  # the numbers that a row takes from the table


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
            if not isinstance(self.block.get("next", False), bool):
                raise InputError("next should be true or false, with no quotes.")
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
            self.seen[f"seen {SEQUENCE}"] = Source.read(seen)
        else:
            _require_table(seen, self.signals)
            if 0 < len(seen) < len(self.signals) - 1:
                raise InputError("seen needs a count for every signal, or for all but one.")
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
            has_prior = "prior" in self.block
            urns = lay_out(
                settings,
                self.signals,
                self.block.get("next", False),
                bool(self.numbers) and not has_prior,
            )
        design = self._with_users_parts(urns)
        design.hypotheses = tuple(self.hypotheses) if len(settings) == 1 else ()
        if len(settings) > 1:
            starts = tuple((name, design.states_of(name)) for name in settings)
            design.assumptions = replace(design.assumptions, settings=starts)
        return design

    def _with_users_parts(self, urns: Urns) -> Design:
        data, events = self.data, urns.events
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
        design = Design(urns.states, own.outcomes, events, data.get("lotteries"), acts, assume)
        generated = tuple(
            KnownChance(
                f"{event} | {given}" if given else event,
                design.states_of(event),
                design.states_of(given or None),
                chance,
                (event, given) in urns.sampling,
            )
            for (event, given), chance in (urns.prior | urns.sampling).items()
        )
        design.assumptions = replace(design.assumptions, prior=design.assumptions.prior + generated)
        return design

    def news(self, design: Design, cells: Cells, values: Values, given: int) -> int:
        """The event that a row was answered under: its setting, the draws seen, and `given`."""
        states, own = design.events[given], next(iter(self.named.values()))
        if self.numbers and self._name(values) in design.events.number_of:
            states &= design.states_of(self._name(values))
        if len(self.named) > 1:
            name = self._named_setting(design, cells.get("setting", ""), states)
            states, own = states & design.states_of(name), self.named[name]
        seen = {place.removeprefix("seen "): cells[place] for place in self.seen}
        if seen and (
            history := history_seen(seen, self.signals, self._setting(own, values).rounds)
        ):
            states &= design.states_of(history)
        if not states:
            raise InputError("what was given contradicts the setting or the draws seen.")
        names = [design.states[state] for state in states]
        return given if states == design.events[given] else design.find_event(names)

    def _named_setting(self, design: Design, text: str, given: frozenset[int]) -> str:
        for name in self.named:
            if folded(name) == folded(text) or (not text and given <= design.states_of(name)):
                return name
        if text:
            raise unknown("setting", text, self.named)
        raise InputError(
            'the row does not say which setting it is in. Name it under "setting" or "given".'
        )

    def _name(self, values: Values) -> str:
        pairs = zip(self.numbers.values(), values, strict=True)
        return "_".join(dict.fromkeys(f"{s.column}{decimal_text(v * s.out_of)}" for s, v in pairs))

    def _setting(self, own: Mapping[str, Any], values: Values) -> Setting:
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
        return Setting(prior, likelihoods, tuple(int(each) for each in rounds if each))


def _require_table(table: Any, keys: Collection[str] | None = None) -> None:
    if not isinstance(table, Mapping):
        raise InputError(f"{quoted(table)} should be a table, like {{ name = value }}.")
    if keys is not None:
        require_known("key", table, keys)
