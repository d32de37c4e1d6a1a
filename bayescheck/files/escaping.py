"""Users' text stays text."""

import csv
import io
import re
from collections.abc import Iterable

_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_FORMULA = re.compile(r"\x27*(\s*[-=+@＝＋－＠]|[\t\r])")
_NUMBER = re.compile(r"-([0-9]+(\.[0-9]+)?(e[-+]?[0-9]+)?)")


def printable(text: str) -> str:
    """The text with control characters spelled out, so that it cannot steer a terminal."""
    return _CONTROLS.sub(lambda match: ascii(match[0])[1:-1], text)


def csv_text(rows: Iterable[Iterable[object]]) -> str:
    """Rows as CSV. Text that a spreadsheet would run as a formula gets an apostrophe in front."""
    out = io.StringIO()
    cells = ([_guarded("" if cell is None else str(cell)) for cell in row] for row in rows)
    csv.writer(out).writerows(cells)
    return out.getvalue()


def unguarded(cell: str) -> str:
    """A cell as it was before `csv_text` guarded it."""
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def _guarded(cell: str) -> str:
    return f"'{cell}" if _FORMULA.match(cell) and not _NUMBER.fullmatch(cell) else cell
