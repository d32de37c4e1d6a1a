"""A table and those inside it, packed for the page's script."""

import base64
import json
import zlib
from collections.abc import Mapping
from typing import Any

from bayescheck.files.escaping import printable
from bayescheck.report.sections import Grid, Listing

_FIRST_ROWS = 50  # that are there to read even where scripts do not run


class Browser:
    """`data` is JSON, deflated and in base 64, so no text in it can end an element."""

    def __init__(self, table: Listing, tones: Mapping[str, str]) -> None:
        levels = [_level(table)]
        inner = table.inner
        while inner and inner.rows:
            levels.append(_level(inner))
            inner = inner.inner
        text = json.dumps({"levels": levels, "tones": tones}, separators=(",", ":"))
        self.data = base64.b64encode(zlib.compress(text.encode())).decode()
        columns = levels[0]["columns"]
        self.same = levels[0]["same"]
        self.first = Grid(
            [
                tuple(column["values"][column["codes"][row]] for column in columns)
                for row in range(min(len(table.rows), _FIRST_ROWS))
            ],
            tuple(column["title"] for column in columns),
        )


def _level(table: Listing) -> dict[str, Any]:
    """A column that says the same in every row becomes a phrase, or nothing if it is empty."""
    columns, same = [], []
    for place, title in enumerate(map(printable, table.header or ())):
        column = _coded([row[place] for row in table.rows])
        column["values"] = values = list(map(printable, column["values"]))
        if len(values) > 1 or not place or (len(table.rows) == 1 and values[0]):
            columns.append(column | {"title": title, "isKey": place < table.keys})
        elif values[0]:
            same.append(f"{title}: {values[0]}")
    remarks = _coded(table.remarks)
    remarks["values"] = ["\n".join(map(printable, v.split("\n"))) for v in remarks["values"]]
    return {
        "name": printable(table.name),
        "count": len(table.rows),
        "columns": columns,
        "same": f"The same for all {printable(table.name)}: {'; '.join(same)}." * bool(same),
        "remarks": remarks,
        "owners": list(table.owners),
    }


def _coded(cells: Any) -> dict[str, Any]:
    numbers: dict[str, int] = {}
    codes = [numbers.setdefault(cell, len(numbers)) for cell in cells]
    return {"values": list(numbers), "codes": codes}
