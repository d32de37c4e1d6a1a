"""From a design and a table to a study."""

import os
import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cache
from statistics import median
from typing import Any

import numpy as np

from axioms.preferences.design import Design
from axioms.preferences.family import Link, read_comparisons
from axioms.support.arrays import Array, renumbered
from axioms.support.errors import InputError, located, quoted, unknown
from bayescheck.files.cells import is_missing
from bayescheck.files.disk import FilePath
from bayescheck.files.families import design_from, read_design_file
from bayescheck.files.layout import ANSWERING, Answers, Layout
from bayescheck.files.rows import RowReader
from bayescheck.files.signals import Signals, Values
from bayescheck.files.tables import Column, Table, folded, read_table
from bayescheck.subjects.study import Study
from bayescheck.subjects.subject import Reply, Subject
from representations.theories.assumed import require_consistent

_LIKE_A_SUBJECT = re.compile(
    r"^(?!(trial|question|task|item|round|row|block|problem|q)[\W_]*(id|code|name)$)"
    r"(.*(id|code|name)$|s[ub]{1,2}j|suj|sog|parti[cz]|respondent|play|person|work|agent|model|user|teiln|proband)"
)


def load_study(
    design: FilePath | Mapping[str, Any],
    table: Any = None,
    by: str | Sequence[str] | None = None,
    choices: str | None = None,
    repeats: str = "all",
    columns: Mapping[str, Any] | None = None,
    sheet: str | None = None,
) -> Study:
    """A family for each subject of a table: a path, a frame, a dict of columns or a list of dicts.

    `design` is a file or its data. Rows are grouped by `subject`, or by the columns in `by`.
    `choices="weak"` reads a chosen act as at least as good; `repeats="majority"` keeps one answer
    to each question; `columns` adds to the design's [columns]. With no table, the study has only
    the design's [questions], unanswered.
    """
    for name, value, known in (
        ("choices", choices or "strict", ("strict", "weak")),
        ("repeats", repeats, ("all", "majority")),
    ):
        if value not in known:
            raise unknown(f"value for {name}", value, known)
    design_name = "design" if isinstance(design, Mapping) else os.fspath(design)
    with located(design_name):
        data = design if isinstance(design, Mapping) else read_design_file(design)
        designs = _Designs(data, columns or {}, choices)
        cells = designs.layout.blank_table() if table is None else None
    keys = [
        name.strip()
        for name in (by.split(",") if isinstance(by, str) else by or ())
        if name.strip()
    ]
    wanted = {*designs.layout.wanted, *keys}
    with located(
        design_name
        if table is None
        else os.fspath(table)
        if isinstance(table, str | os.PathLike)
        else "table"
    ):
        cells = cells or read_table(table, wanted, sheet)
        if by is None:
            keys = _default_keys(
                designs.layout, cells, lambda names: read_table(table, {*wanted, *names}, sheet)
            )
        study = _assemble(designs, cells, keys)
    if repeats == "majority":
        merged = [_by_majority(subject) for subject in study]
        silent = [s.answering(s.given) for s in merged if not len(s.replies)]
        study = Study([s for s in merged if len(s.replies)], study.unanswered + silent, study.by)
    return replace(study, choices=choices, repeats=repeats)


class _Designs:
    """The design or, where [signals] takes numbers from the table, one for each set of them."""

    def __init__(
        self, data: Mapping[str, Any], columns: Mapping[str, Any], choices: str | None
    ) -> None:
        self.data, self.choices = data, choices
        self.signals = Signals(data) if "signals" in data else None
        extra = self.signals.numbers | self.signals.seen if self.signals else {}
        self.layout = Layout(data, columns, extra)
        self.reader = cache(self._reader)
        if self.signals is None or not self.signals.numbers:
            self.reader(frozenset({()}))

    def _reader(self, values: frozenset[Values]) -> tuple[RowReader, list[Link]]:
        design: Design = self.signals.design(values) if self.signals else design_from(self.data)
        require_consistent(design)
        if design.amounts is None and not design.assumptions.utility_stated:
            raise InputError(
                "a study with named outcomes must say how they rank. Under [assume], write "
                'utility = "increasing" '
                'if they are listed from worst to best, or utility = "any".'
            )
        preset = read_comparisons(design, self.data.get("comparisons", []))
        return RowReader(design, self.layout.lists, self.choices), preset

    def reply(self, reader: RowReader, cells: dict[str, str], values: Values) -> Reply | None:
        given = reader.names.event(cells.get("given", "")) or 0
        if self.signals is not None:
            given = self.signals.news(reader.design, cells, values, given)
        return reader.read(cells, given)


def _default_keys(layout: Layout, table: Table, reread: Callable[[list[str]], Table]) -> list[str]:
    if "subject" in layout.mapped or "subject" in table:
        return ["subject"]
    if layout.questions:
        return ["row"]
    # Pooling everyone's answers by mistake would look like one very irrational subject.
    names = [name for name in table.header if name not in table and table.header.count(name) == 1]
    likely = [name for name in names if _LIKE_A_SUBJECT.search(folded(name))]
    others = reread(likely) if likely else table
    for name in likely:
        if len(set(others[name].values) - {""}) > 1:
            raise InputError(
                f'there is no column "subject". If {quoted(name)} says whose answers these are, '
                f'use --by {quoted(name)}. If all rows are one subject\'s, use --by "".'
            )
    return []


def _combinations(columns: list[Column], count: int) -> tuple[Array, Array]:
    """A label for each entry, in order of first appearance, and where each label first appears."""
    labels, bound = np.zeros(count, dtype=np.int64), 1
    for column in columns:
        if bound * len(column.values) > 8 * count + 1000:
            distinct, labels = renumbered(labels, bound)
            bound = len(distinct)
        labels, bound = labels * len(column.values) + column.codes, bound * len(column.values)
    distinct, labels = renumbered(labels, bound)
    first = np.empty(len(distinct), dtype=np.int64)
    first[labels[::-1]] = np.arange(count)[::-1]
    order = np.argsort(first)
    return np.argsort(order)[labels], first[order]


def _assemble(designs: _Designs, table: Table, keys: list[str]) -> Study:
    layout = designs.layout
    answers = layout.answers(table)
    by_row = keys == ["row"] and "row" not in table
    grouping = [
        Column.of(table.rows.tolist()) if by_row else layout.source(key).cells(table)
        for key in keys
    ]
    group_of, firsts = _combinations(grouping, len(table.rows))
    group_of = group_of[answers.positions]
    labels = [
        [column.values[code] for code in column.codes[firsts].tolist()] for column in grouping
    ]
    groups = (
        [dict(zip(keys, each, strict=True)) for each in zip(*labels, strict=True)] if keys else [{}]
    )
    rows = table.rows[answers.positions]
    replies, codes, readers = _read_replies(designs, answers, rows, group_of, len(groups))

    asks = np.array([reply is not None for reply in replies], dtype=bool)[codes]
    is_answered = np.array([bool(reply and reply.links) for reply in replies], dtype=bool)[codes]
    answered, asked = (
        np.bincount(group_of[mask], minlength=len(groups)) for mask in (is_answered, asks)
    )
    if not asked.any():
        raise InputError("there are no comparisons: the table has no rows with a question.")
    for key, values in zip(keys, labels, strict=True):
        for group in (g for g, value in enumerate(values) if not value and answered[g]):
            row = rows[np.argmax((group_of == group) & is_answered)]
            raise InputError(
                f"{quoted(key)} is blank, so the answer belongs to nobody.", (f"row {row}",)
            )

    kept = np.flatnonzero(is_answered | (asks & (answered == 0)[group_of]))
    kept = kept[np.argsort(group_of[kept], kind="stable")]
    codes, rows = codes[kept], rows[kept]
    names = (
        None if answers.columns is None else np.array(answers.columns.cells(), dtype=object)[kept]
    )
    book = np.array(replies, dtype=object)
    ends = np.cumsum(np.where(answered > 0, answered, asked)).tolist()
    subjects: tuple[list[Subject], list[Subject]] = [], []
    counts = zip(groups, readers, [0, *ends], ends, answered.tolist(), asked.tolist(), strict=False)
    for group, (reader, preset), start, end, answers_given, questions in counts:
        if questions and (answers_given or all(group.values())):
            columns = None if names is None else names[start:end]
            subject = Subject(
                reader.design,
                preset,
                group,
                book,
                codes[start:end],
                rows[start:end],
                columns,
                questions - answers_given,
            )
            subjects[not answers_given].append(subject)
    return Study(*subjects, tuple(keys))


def _read_replies(
    designs: _Designs, answers: Answers, rows: Array, group_of: Array, groups: int
) -> tuple[list[Reply | None], Array, list[Any]]:
    """Read each distinct entry once. Returns the replies, each entry's, and each group's reader."""

    def cells_at(entry: int) -> dict[str, str]:
        return {role: column.values[column.codes[entry]] for role, column in answers.cells.items()}

    def place(entry: int) -> str:
        column = answers.columns and answers.columns.values[answers.columns.codes[entry]]
        return f"row {rows[entry]}" + (f", column {quoted(column)}" if column else "")

    signals, columns = designs.signals, list(answers.cells.values())
    readers: list[Any] = [None] * groups
    values: list[Values | None] = [()]
    values_of = np.zeros(len(rows), dtype=np.int64)
    if signals is None or not signals.numbers:
        readers = [designs.reader(frozenset({()}))] * groups
    else:
        values_of, firsts = _combinations(
            [answers.cells[key] for key in signals.numbers], len(rows)
        )
        values = []
        for entry in firsts.tolist():
            cells = cells_at(entry)
            with located(place(entry)):
                is_blank = all(is_missing(cells[key]) for key in signals.numbers)
                values.append(None if is_blank else signals.values(cells))
        sets: list[dict[Values, int]] = [{} for _ in range(groups)]
        for entry, (group, number) in enumerate(
            zip(group_of.tolist(), values_of.tolist(), strict=True)
        ):
            if (numbers := values[number]) is not None:
                sets[group].setdefault(numbers, entry)
        for group, each in enumerate(sets):
            with located(place(min(each.values(), default=0))):
                readers[group] = designs.reader(frozenset(each)) if each else (None, None)
        numbers_of = Column.of([id(reader) for reader, _ in readers])
        columns.append(Column(numbers_of.codes[group_of], numbers_of.values))

    codes, firsts = _combinations(columns, len(rows))
    replies: list[Reply | None] = []
    for entry in firsts.tolist():
        cells, numbers = cells_at(entry), values[values_of[entry]]
        try:
            if numbers is not None:
                replies.append(designs.reply(readers[group_of[entry]][0], cells, numbers))
            elif signals is None or all(is_missing(cells.get(role, "")) for role in ANSWERING):
                replies.append(None)
            else:
                signals.values(cells)
        except InputError as error:
            raise error.at(place(entry)) from None
    return replies, codes, readers


def _by_majority(subject: Subject) -> Subject:
    """Keep the commonest answer to each question, or the median belief. A draw keeps none."""
    asked: dict[Any, list[int]] = {}
    for place, reply in enumerate(subject.replies):
        asked.setdefault(reply.question.meaning, []).append(place)
    kept: dict[int, Reply] = {}
    for places in asked.values():
        replies = subject.replies[places]
        if replies[0].stated is not None:
            kept[places[0]] = replies[0].question.stating(median(reply.stated for reply in replies))
            continue
        (winner, votes), *others = Counter(reply.meaning for reply in replies).most_common(2)
        if not others or votes > others[0][1]:
            place = next(place for place in places if subject.replies[place].meaning == winner)
            kept[place] = subject.replies[place]
    places = sorted(kept)
    return replace(
        subject.answering([kept[place] for place in places]),
        rows=subject.rows[places],
        columns=None if subject.columns is None else subject.columns[places],
        missing=subject.missing,
        given=subject.replies,
    )
