"""Where a design says a value comes from, and what the text in a cell means."""

import json
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from typing import Any

import numpy as np

from axioms.preferences.design import Design, Names
from axioms.support.errors import InputError, quoted, require_known, unknown
from axioms.support.numbers import chance, exact, fraction_text, is_number
from bayescheck.files.tables import Column, Table, folded

_MISSING = frozenset({"", "na", "n/a", "<na>", "nan", "null", "none", "."})
_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}(?:([,. '\u00a0\u202f])\d{3})(?:\1\d{3})*")


def is_missing(text: str) -> bool:
    """Whether a cell that names nothing is a way of leaving it blank."""
    return text.lower() in _MISSING


def with_point(text: str) -> str:
    """A number's text with a decimal point for its decimal comma."""
    return text.replace(",", ".") if is_number(text.replace(",", ".")) else text


def read_chance(text: str) -> Fraction:
    number = exact(with_point(text))
    if 1 < number <= 100 and "%" not in text:
        raise InputError(
            f'{quoted(text)} has no unit. If the column is in per cent, say unit = "%" where the '
            'design maps it, as in probability = { unit = "%" } under [columns].'
        )
    return chance(with_point(text))


@dataclass(frozen=True)
class Source:
    """A column, or one value for every row. Codes translate cells, and a unit scales them."""

    column: str | None = None
    value: str = ""
    codes: Mapping[str, str] | None = None
    out_of: Fraction = Fraction(1)

    @classmethod
    def read(cls, spec: Any, column: str | None = None) -> "Source":
        """From a design's table such as { column = "p", unit = "%" }, or from a plain value."""
        if not isinstance(spec, Mapping):
            return cls(value=as_cell(spec))
        require_known("key", spec, ("column", "value", "codes", "unit", "out_of"))
        if "value" in spec:
            return cls(value=as_cell(spec["value"]))
        if spec.get("column", column) is None:
            raise InputError('name the column, as in { column = "answer" }.')
        if spec.get("unit", "%") != "%":
            raise InputError('the one unit is "%". For counts, write out_of = 6.')
        if not isinstance(spec.get("codes", {}), Mapping):
            raise InputError('codes should be a table, like { 1 = "left", 2 = "right" }.')
        out_of = exact(spec.get("out_of", 100 if "unit" in spec else 1))
        if out_of <= 0:
            raise InputError("out_of must be positive.")
        codes = spec.get("codes") and {_code(k): as_cell(v) for k, v in spec["codes"].items()}
        return cls(str(spec.get("column", column)), "", codes, out_of)

    def cells(self, table: Table) -> Column:
        if self.column is None:
            return Column(np.zeros(len(table.rows), dtype=np.int64), [self.value])
        column = table[self.column]
        if self.codes is None and self.out_of == 1:
            return column
        bare = [
            exact(with_point(v)) for v in column.values if is_number(with_point(v)) and "%" not in v
        ]
        if self.out_of == 100 and bare and max(bare) <= 1 and any(0 < v < 1 for v in bare):
            raise InputError(
                "the design says per cent, but every number is from 0 to 1, as a spreadsheet "
                "stores "
                'percentages. Drop the unit, or write the cells like "0.5%".',
                (f"column {quoted(self.column)}",),
            )

        def decoded(text: str) -> str:
            try:
                return self._decoded(text)
            except InputError as error:
                row = table.rows[np.argmax(column.codes == column.values.index(text))]
                raise error.at(f"row {row}, column {quoted(self.column)}") from None

        return column.mapped(decoded)

    def _decoded(self, text: str) -> str:
        if self.codes is not None and _code(text) in self.codes:
            return self.codes[_code(text)]
        if is_missing(text):
            return ""
        if self.out_of != 1:
            return (
                with_point(text)
                if "%" in text
                else fraction_text(exact(with_point(text)) / self.out_of)
            )
        raise unknown("answer code", text, self.codes or ())


def as_cell(value: Any) -> str:
    """A design's value as a table's cell would hold it."""
    return "|".join(map(as_cell, value)) if isinstance(value, list) else str(value).strip()


def _code(key: Any) -> str:
    text = with_point(str(key).strip())
    return fraction_text(exact(text)) if is_number(text) else folded(text)


class NameFinder:
    """Finds the act or event that a cell names, as people type and spreadsheets save names."""

    def __init__(self, design: Design) -> None:
        self.design = design
        self._acts, self._events = _by_folded(design.acts), _by_folded(design.events)

    def act(self, text: str) -> int | None:
        """The number of the act's name, or None if the cell is blank."""
        design = self.design
        if text in design.acts.number_of:
            number = design.acts.number_of[text]
            if not _GROUPED.fullmatch(text):
                return number
        if text.startswith(("[", "{")):
            return design.add_act(text, _written_out(text))
        amounts = {design.outcome_number(each) for each in _readings(text)} - {None}
        if len(amounts) > 1:
            raise InputError(
                f"{quoted(text)} could be either of two outcomes. Write it with no grouping mark, "
                "as a fraction if need be."
            )
        if amounts:
            return amounts.pop()
        return _loosely(text, design.acts, self._acts, design.find_act)

    def event(self, text: str) -> int | None:
        """The number of the event's name, or None if the cell is blank."""
        known = self.design.events.number_of
        if text in known:
            return known[text]
        if text.startswith("["):
            return self.design.find_event(_written_out(text))
        for reading in _readings(text):
            with suppress(InputError):
                if (name := fraction_text(exact(reading))) in known:
                    return known[name]
        return _loosely(text, self.design.events, self._events, self.design.find_event)


def _readings(text: str) -> Iterator[str]:
    """The numbers that a cell may stand for: 1,500 is one and a half, or fifteen hundred."""
    if is_number(with_point(text)):
        yield with_point(text)
    if grouped := _GROUPED.match(text):
        rest = with_point(text[: grouped.end()].replace(grouped[1], "") + text[grouped.end() :])
        if is_number(rest):
            yield rest


def _by_folded(names: Names[Any]) -> dict[str, list[int]]:
    numbers: dict[str, list[int]] = {}
    for number, name in enumerate(names.names):
        numbers.setdefault(folded(name), []).append(number)
    return numbers


def _loosely(
    text: str, names: Names[Any], by_folded: dict[str, list[int]], strictly: Callable[[str], int]
) -> int | None:
    if text in names.number_of:
        return names.number_of[text]
    numbers = by_folded.get(folded(text), [])
    if len({names.meaning_of[number] for number in numbers}) > 1:
        raise InputError(
            f"{quoted(text)} could be {' or '.join(quoted(names.names[n]) for n in numbers)}."
        )
    if numbers:
        return numbers[0]
    return None if is_missing(text) else strictly(text)


def _written_out(text: str) -> Any:
    try:
        return json.loads(text, parse_float=Decimal)
    except (ValueError, ArithmeticError, RecursionError):
        raise InputError(f"{quoted(text)} is neither a name nor valid JSON.") from None
