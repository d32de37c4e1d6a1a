"""Which columns of a table play which role. A wide table becomes one row for each answer."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from difflib import get_close_matches
from typing import Any

import numpy as np

from axioms.support.arrays import Array
from axioms.support.errors import InputError, located, unknown
from bayescheck.files.cells import Source, as_cell
from bayescheck.files.tables import Column, Table, folded

NEWS = ("given", "setting")
ASKING = (*NEWS, "left", "right", "menu", "event", "list")
ANSWERING = ("relation", "choice", "probability", "switch")
ROLES = ("subject", *ASKING, *ANSWERING)
FORMS = (
    ("left", "right", "choice"),
    ("left", "relation", "right"),
    ("menu", "choice"),
    ("event", "probability"),
    ("left", "list", "switch"),
)


@dataclass(frozen=True, eq=False)
class Answers:
    """An entry for each answer: its cells by role, its table row (by position), and its column."""

    cells: dict[str, Column]
    positions: Array
    columns: Column | None


class Layout:
    """A design's [columns], [questions] and [lists]. `extra` are the [signals] block's sources."""

    def __init__(
        self, data: Mapping[str, Any], columns: Mapping[str, Any], extra: Mapping[str, Source]
    ) -> None:
        self.extra = extra
        self.lists = {name: as_cell(items) for name, items in _block(data, "lists").items()}
        self.mapped: dict[str, Source] = {}
        for role, spec in {**_block(data, "columns"), **columns}.items():
            with located(f"columns, {role}"):
                if role not in ROLES:
                    raise unknown("role", role, ROLES)
                self.mapped[role] = (
                    Source.read(spec, role) if isinstance(spec, Mapping) else Source(str(spec))
                )
        self.questions = {}
        for column, spec in _block(data, "questions").items():
            with located(f'question "{column}"'):
                self.questions[column] = self._question(column, spec)

    @property
    def wanted(self) -> set[str]:
        sources = [*self.mapped.values(), *(s for q in self.questions.values() for s in q.values())]
        named = {source.column for source in [*sources, *self.extra.values()] if source.column}
        return named | ({"subject"} if self.questions else set(ROLES) - self.mapped.keys())

    def source(self, name: str) -> Source:
        """Where a role, or else a column, is found."""
        return self.mapped.get(folded(name), Source(name))

    def answers(self, table: Table) -> Answers:
        count = len(table.rows)
        if not self.questions:
            taken = {folded(source.column or "") for source in self.mapped.values()}
            present = [r for r in ROLES[1:] if r in self.mapped or (r in table and r not in taken)]
            self._require_form(present, table)
            sources = {role: self.source(role) for role in present} | dict(self.extra)
            return Answers(
                {role: s.cells(table) for role, s in sources.items()}, np.arange(count), None
            )
        roles = dict.fromkeys(role for question in self.questions.values() for role in question)
        cells = {
            role: _interleaved(
                question.get(role, Source()).cells(table) for question in self.questions.values()
            )
            for role in roles
        }
        each = len(self.questions)
        return Answers(
            cells,
            np.repeat(np.arange(count), each),
            Column(np.tile(np.arange(each), count), list(self.questions)),
        )

    def blank_table(self) -> Table:
        """One subject who has yet to answer the questions."""
        if not self.questions:
            raise InputError("there are no [questions]. Add them, or give a table of questions.")
        columns = {folded(name): Column(np.zeros(1, dtype=np.int64), [""]) for name in self.wanted}
        columns[folded(self.source("subject").column or "")] = Column(
            np.zeros(1, dtype=np.int64), ["1"]
        )
        return Table(list(columns), columns, np.array([2]))

    def _question(self, column: str, spec: Any) -> dict[str, Source]:
        keys = (*ASKING, "codes", "unit", "out_of", "columns")
        if not isinstance(spec, Mapping):
            raise InputError('this should be a table, like { left = "f", right = "g" }.')
        for key in spec.keys() - keys:
            is_dotted = isinstance(spec[key], Mapping) and len(spec.keys() & keys) == 0
            raise (
                InputError("a column's name with a dot in it needs quotes.")
                if is_dotted
                else unknown("key", key, keys)
            )
        sources = {role: self.mapped[role] for role in NEWS if role in self.mapped}
        sources |= {role: Source.read(spec[role]) for role in ASKING if role in spec}
        forms = [form for form in FORMS if set(form[:-1]) == sources.keys() - NEWS]
        if not forms:
            raise InputError("give left and right, a menu, an event, or left and a list.")
        role = forms[0][-1]
        own = {key: spec[key] for key in ("codes", "unit", "out_of") if key in spec}
        sources[role] = (
            Source.read(own, column) if own else replace(self.source(role), column=column)
        )
        renamed = _block(spec, "columns")
        return sources | {
            name: replace(source, column=str(renamed.get(source.column or "", source.column)))
            for name, source in self.extra.items()
        }

    def _require_form(self, present: list[str], table: Table) -> None:
        if any(set(form) <= set(present) for form in FORMS):
            self._require_news(present, table)
            return
        nearest = max(FORMS, key=lambda form: len(set(form) & set(present)) / len(form))
        absent = next(role for role in nearest if role not in present)
        found = ", ".join(list(filter(None, table.header))[:12])
        forms = "; ".join(", ".join(form) for form in FORMS)
        raise InputError(
            f'there is no column "{absent}". The columns are: {found}. A table needs one of: '
            f"{forms}. "
            "Other names can be mapped under [columns] in the design."
        )

    def _require_news(self, present: list[str], table: Table) -> None:
        """A misspelt optional column would be ignored, and change the verdict unseen."""

        others = {folded(name): name for name in table.header if name not in table}
        for role in {"given"} - set(present):
            for close in get_close_matches(role, others, n=1, cutoff=0.75):
                raise InputError(
                    f'is the column "{others[close]}" meant as "{role}"? If so, map it under '
                    "[columns] "
                    f'in the design; if not, write {role} = {{ value = "" }} there.'
                )


def _block(data: Mapping[str, Any], key: str) -> Mapping[str, Any]:
    if not isinstance(data.get(key, {}), Mapping):
        raise InputError("this should be a table.", (key,))
    return data.get(key, {})


def _interleaved(columns: Iterable[Column]) -> Column:
    """Several columns as one, row by row."""
    codes, values = [], list[str]()
    for column in columns:
        codes.append(column.codes + len(values))
        values += column.values
    return Column(np.column_stack(codes).ravel(), values).mapped(str)
