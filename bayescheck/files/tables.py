"""Tables from files and frames, as columns of text."""

import csv
import io
import math
import os
import re
import unicodedata
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any
from zipfile import ZipFile

import numpy as np

from axioms.support.arrays import Array
from axioms.support.errors import InputError, quoted, unknown
from axioms.support.numbers import decimal_text, exact
from bayescheck.files.disk import read_bytes, read_text
from bayescheck.files.escaping import unguarded

_HEADER_ROWS = 50
_SEPARATORS = ",;\t|"
_UNCALCULATED = re.compile(rb'<c r="(\w+)"(?: s="\d+")?><f>[^<]*</f>(?:<v ?/>|<v></v>)?</c>')
_WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls")


@dataclass(frozen=True, eq=False)
class Column:
    """Cell i reads `values[codes[i]]`. Blank is ""."""

    codes: Array
    values: list[str]

    @classmethod
    def of(cls, cells: Sequence[Any]) -> "Column":
        numbers = {cell: number for number, cell in enumerate(dict.fromkeys(cells))}
        codes = np.fromiter(map(numbers.__getitem__, cells), np.int64, len(cells))
        return cls(codes, list(numbers)).mapped(cell_text)

    def mapped(self, change: Callable[[Any], str]) -> "Column":
        """The column with each value changed. Values that become equal share a code."""
        numbers: dict[str, int] = {}
        new = [numbers.setdefault(change(value), len(numbers)) for value in self.values]
        merged = len(numbers) < len(new)
        return Column(
            np.array(new, dtype=np.int64)[self.codes] if merged else self.codes, list(numbers)
        )

    def cells(self) -> list[str]:
        return [self.values[code] for code in self.codes.tolist()]


@dataclass(frozen=True, eq=False)
class Table:
    """The wanted columns, by folded name. `rows` are as a spreadsheet numbers them."""

    header: list[str]
    columns: dict[str, Column]
    rows: Array

    def __contains__(self, name: str) -> bool:
        return folded(name) in self.columns

    def __getitem__(self, name: str) -> Column:
        if name not in self:
            raise unknown("column", name, filter(None, self.header))
        return self.columns[folded(name)]


def folded(name: str) -> str:
    """A name without its letter case and padding."""
    return " ".join(unicodedata.normalize("NFC", name).casefold().split())


def cell_text(cell: Any) -> str:
    if isinstance(cell, float | np.floating):
        return (
            "" if cell != cell else decimal_text(exact(cell)) if math.isfinite(cell) else str(cell)
        )
    return "" if cell is None else unguarded(unicodedata.normalize("NFC", str(cell)).strip())


def read_table(source: Any, wanted: Collection[str], sheet: str | None = None) -> Table:
    """Read the wanted columns that are there, from a path, a frame, or lists of cells.

    In a file, the header is the row near the top that names the most of them.
    """
    names = set(map(folded, wanted))
    if not isinstance(source, str | os.PathLike):
        return _from_memory(source, names)
    suffix = Path(source).suffix.lower()
    if suffix in (".ods", ".numbers", ".sav", ".rds"):
        raise InputError(f"{suffix} files are not read. Save it as CSV or .xlsx.")
    if suffix not in (*_WORKBOOKS, ".dta", ".parquet", ".pq"):
        return _from_rows(_text_rows(read_text(source), names), names)
    data = io.BytesIO(read_bytes(source))
    if suffix in _WORKBOOKS:
        return _from_rows(_sheet_rows(data, suffix, names, sheet), names)
    import pandas as pd

    try:
        frame = pd.read_stata(data) if suffix == ".dta" else pd.read_parquet(data)
    except Exception as error:  # a damaged file can make these readers raise anything
        raise InputError(f"cannot read it as a {suffix} file: {error}") from None
    return _from_memory(frame, names)


def _header(rows: Iterable[Sequence[Any]], names: set[str]) -> tuple[tuple[int, int], int]:
    """How good the best header among the first rows is, and where it stands."""
    best, place = (0, 0), 0
    for number, row in enumerate(islice(rows, _HEADER_ROWS)):
        cells = {folded(str(cell)) for cell in row} - {""}
        found = len(cells & names)
        score = found, len(cells) * (not found)
        if score > best:
            best, place = score, number
    return best, place


def _text_rows(text: str, names: set[str]) -> list[list[str]]:
    top = io.StringIO(text[:100_000], newline=None).readlines()[:_HEADER_ROWS]
    separator = max(
        _SEPARATORS,
        key=lambda each: _header(csv.reader(top, delimiter=each, skipinitialspace=True), names)[0],
    )
    rows: list[list[str]] = []
    try:
        # Strict, because an unclosed quote would otherwise swallow the rows below it.
        rows.extend(
            csv.reader(
                io.StringIO(text, newline=None),
                delimiter=separator,
                skipinitialspace=True,
                strict=True,
            )
        )
    except csv.Error as error:
        cause = f"a quotation mark is out of place, or a cell is too long ({error})."
        raise InputError(cause, (f"row {len(rows) + 1}",)) from None
    return rows


def _sheet_rows(
    data: io.BytesIO, suffix: str, names: set[str], sheet: str | None
) -> list[list[Any]]:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        book = CalamineWorkbook.from_filelike(data)
        if sheet is not None and sheet not in book.sheet_names:
            raise unknown("sheet", sheet, book.sheet_names)
        sheets = {
            name: _unmerged(book.get_sheet_by_name(name, load_merged_cells=True))
            for name in (book.sheet_names if sheet is None else [sheet])
        }
    except CalamineError as error:
        raise InputError(f"cannot read it as a workbook: {error}") from None
    if suffix in (".xlsx", ".xlsm"):
        _require_calculated(ZipFile(data))
    scores = {name: _header(rows, names)[0] for name, rows in sheets.items()}
    best = max(scores, key=scores.__getitem__)
    rivals = [
        name for name, (found, _) in scores.items() if found >= max(1, min(2, scores[best][0]))
    ]
    if len(rivals) > 1:
        raise InputError(
            f"the sheets {', '.join(map(quoted, rivals))} all have answers. Choose one with "
            "--sheet."
        )
    return sheets[best]


def _require_calculated(book: ZipFile) -> None:
    """Scripts save formulas with no value, which the reader cannot tell from blanks."""
    for part in book.namelist():
        if part.startswith("xl/worksheets/") and (found := _UNCALCULATED.search(book.read(part))):
            cause = "its formula has no saved value. Open the workbook and save it again."
            raise InputError(cause, (f"cell {found[1].decode()}",))


def _unmerged(sheet: Any) -> list[list[Any]]:
    """The cells, with errors spelled out and merges filled down: a blank would mean no news."""
    from python_calamine import CellError

    cells = sheet.to_python(skip_empty_area=False, preserve_errors=True)
    rows = [[cell.value if isinstance(cell, CellError) else cell for cell in row] for row in cells]
    for (top, left), (bottom, right) in sheet.merged_cell_ranges or ():
        for row in rows[top + 1 : bottom + 1] if left == right else ():
            row[left : left + 1] = rows[top][left : left + 1]
    return rows


def _from_rows(rows: list[list[Any]], names: set[str]) -> Table:
    start = _header(rows, names)[1]
    if not any(map(any, rows)):
        raise InputError("the table is empty.")
    header = [cell_text(cell) for cell in rows[start]]
    # Qualtrics puts each question's text, and then its internal name, under the header.
    extra = [
        i for i, row in enumerate(rows[start : start + 3]) if row and '"ImportId"' in str(row[0])
    ]
    first = start + 1 + max(extra, default=0)
    # Where rows differ in length, a cell under no name has been pushed there by a stray separator.
    is_ragged = any(len(row) > len(header) for row in rows[first:])
    width = max((i + 1 for i, name in enumerate(header) if name or not is_ragged), default=0)
    numbers, body = [], []
    for number, row in enumerate(rows[first:], first + 1):
        if len(row) != width:
            if any(map(cell_text, row[width:])):
                cause = (
                    f"it has more cells than the header's {width}. Put quotes around a cell that "
                    "holds the separator."
                )
                raise InputError(cause, (f"row {number}",))
            row = row + [""] * (width - len(row))
        if row != rows[start]:
            numbers.append(number)
            body.append(row)
    columns = {
        name: Column.of([row[i] for row in body]) for name, i in _places(header, names).items()
    }
    return Table(header, columns, np.array(numbers, dtype=np.int64))


def _from_memory(source: Any, names: set[str]) -> Table:
    library = type(source).__module__.partition(".")[0]
    if library == "pandas":
        source = source.reset_index(
            [n for n in source.index.names if n and n not in source.columns]
        )
    elif library == "polars":
        source = source.lazy().collect().to_dict()
    elif isinstance(source, Sequence) and all(isinstance(row, Mapping) for row in source):
        keys = dict.fromkeys(key for row in source for key in row)
        source = {key: [row.get(key) for row in source] for key in keys}
    elif not isinstance(source, Mapping):
        raise InputError(
            "a table is a path, a pandas or polars frame, a dict of columns, or a list of dicts."
        )
    labels = list(source.keys())
    header = [str(label).strip() for label in labels]
    columns = {name: _column(source[labels[i]]) for name, i in _places(header, names).items()}
    lengths = {len(column.codes) for column in columns.values()}
    if len(lengths) > 1:
        raise InputError("the columns differ in length.")
    return Table(header, columns, np.arange(max(lengths, default=0)) + 2)


def _column(cells: Any) -> Column:
    if hasattr(cells, "factorize"):
        codes, values = cells.factorize()
        distinct: list[Any] = [None, *values.to_numpy()]
        return Column(codes + 1, distinct).mapped(cell_text)
    if hasattr(cells, "to_numpy"):
        # Through NumPy a 32-bit float stays one, and so keeps the decimal that it stands for.
        return Column.of(list(cells.to_numpy()) if cells.dtype.is_float() else cells.to_list())
    return Column.of(cells)


def _places(header: list[str], names: set[str]) -> dict[str, int]:
    places: dict[str, int] = {}
    for place, name in enumerate(map(folded, header)):
        if name in names and places.setdefault(name, place) != place:
            raise InputError(f"two columns are named {quoted(header[place])}. Rename one of them.")
    return places
