"""News that sits in a column which the design does not read. Ignoring it reverses verdicts."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cached_property

from axioms.preferences.design import Design
from axioms.support.arrays import Array
from axioms.support.errors import InputError, quoted
from bayescheck.files.cells import is_missing
from bayescheck.files.draws import listed
from bayescheck.files.tables.table import Column, Table, combinations, folded, label

_LIKE_NEWS = re.compile(r"(?<![a-z])(news|given|told|info|signal|seen|shown|reveal|observ|eviden)")
_LIKE_DRAWS = re.compile(r"(?<![a-z])(draw|ball|chip|bead|sample|sequence|colou?r|cue)")
_LIKE_BOOKKEEPING = re.compile(
    r"round|trial|period|order|index|repe|block|time|date|question|observation|this"
    r"|(?<![a-z])(id|rt|rep|row|item|name)(?![a-z])"
)
_IN_QUESTIONS = "for each question that follows it"
_BY_CELLS_AND_NAME, _BY_CELLS, _BY_NAME, _BY_VARYING = range(4)  # the strongest sign first


def require_spelled_right(table: Table, unread: list[str]) -> None:
    """For a table with no column "given"."""
    names = {folded(name): name for name in unread}
    for close in get_close_matches("given", names, n=1, cutoff=0.75):
        mend = f"given = {quoted(names[close])} under [columns]"
        question = _question(names[close], mend)
        raise table.blamed(InputError(f'there is no column "given". {question}'))


@dataclass(frozen=True, eq=False)
class NewsSearch:
    """For answers of which none was read as following any news. Row i is in `family_of[i]`."""

    table: Table
    family_of: Array
    design: Design
    signals: Sequence[str]
    is_wide: bool

    def require_none(self, unread: list[str]) -> None:
        signs = {name: sign for name in unread if (sign := self._sign(name)) is not None}
        if signs:
            name = min(signs, key=signs.__getitem__)
            question = _question(name, self._mend(name, unread))
            raise self.table.blamed(InputError(f"no answer follows any news. {question}"))

    @cached_property
    def _events(self) -> set[str]:
        design = self.design
        starts = {*design.hypotheses, *(name for name, _ in design.assumptions.settings)}
        return {_spelling(name) for name in design.events.names[1:] if name not in starts}

    @cached_property
    def _unions(self) -> set[str]:
        """The events that the design declares. A state's name is more often what came true."""
        declared = self.design.events.names[len(self.design.states) + 1 :]
        return self._events.intersection(map(_spelling, declared))

    def _column(self, name: str) -> Column:
        return self.table.noted(name).mapped(lambda c: "" if is_missing(label(c)) else label(c))

    def _sign(self, name: str) -> int | None:
        """The strongest sign that a column holds news, if there is any."""
        signals, events, unions = self.signals, self._events, self._unions
        is_named = bool(_LIKE_NEWS.search(folded(name)))
        if signals:
            is_named |= bool(_LIKE_DRAWS.search(folded(name)) or self._signal_in(name))
        if not (is_named or unions or signals):
            return None
        column = self._column(name)
        if not (cells := set(map(_spelling, column.values)) - {""}):
            return None
        is_of_signals = signals and all(
            listed(cell, signals) or self._signal_in(cell) for cell in column.values if cell
        )
        if is_of_signals or (cells <= events and (is_named or cells & unions)):
            return _BY_CELLS_AND_NAME if is_named else _BY_CELLS
        if is_named and cells != {"0"} and (signals or cells & events):
            return _BY_NAME
        if not 1 < len(column.values) <= len(events) + 1 or _LIKE_BOOKKEEPING.search(folded(name)):
            return None
        if is_named and unions:
            return _BY_NAME
        families = Column.of(self.family_of.tolist())
        varies = len(combinations([families, column], len(self.table))[1]) > len(families.values)
        return _BY_VARYING if varies and (signals or cells & unions) else None

    def _signal_in(self, text: str) -> str | None:
        """The signal that starts a word of the text, as in "n_reds" or "images/red.png"."""
        text = re.sub("(?<=[a-z])(?=[A-Z])|^n(?:um)?", " ", text)
        starts = (s for s in self.signals if len(s) > 2)
        return next((s for s in starts if re.search(rf"(?i)(?<![a-z]){re.escape(s)}", text)), None)

    def _mend(self, name: str, unread: list[str]) -> str:
        cells = [cell for cell in self._column(name).values if cell]
        are_draws = all(listed(cell, self.signals) for cell in cells)
        if not self.signals or (set(map(_spelling, cells)) <= self._events and not are_draws):
            if self.is_wide:
                return f"given = {{ column = {quoted(name)} }} {_IN_QUESTIONS}"
            return f"given = {quoted(name)} under [columns]"
        place = _IN_QUESTIONS if self.is_wide else "under [signals]"
        if (signal := self._signal_in(name)) and all(map(str.isdigit, cells)):
            return f"seen = {{ {signal} = {quoted(name)} }} {place}"
        alike = [n for n in unread if re.sub(r"\d+", "", n) == re.sub(r"\d+", "", name)]
        if len(alike) > 1 and not self.is_wide:
            return f"seen = [{', '.join(map(quoted, alike))}] {place}"
        return f"seen = {quoted(name)} {place}"


def _spelling(name: str) -> str:
    return re.sub("[ -]", "_", folded(name))


def _question(name: str, mend: str) -> str:
    return (
        f"Does the column {quoted(name)} hold what subjects had learned? If so, write {mend} in "
        'the design. If not, write given = { value = "" } under [columns].'
    )
