"""jsPsych's data: a record for each screen shown, whether or not it asks a question."""

import json
import re
from contextlib import suppress
from functools import partial
from typing import Any

from axioms.support.errors import InputError
from bayescheck.files.tables.table import Table, cell_text

_START = re.compile(r'\s*(\[\s*)*\{\s*"')
_GAP = re.compile(r"\s*")
_RESPONSES = ("response", "responses")  # the second is version 6's
# Instructions and surveys also put their responses in these.
SHARED_COLUMNS = frozenset({*_RESPONSES, "button_pressed", "key_press"})


def is_json(text: str) -> bool:
    return _START.match(text) is not None


def has_screens(table: Table) -> bool:
    """Whether rows are screens, as they also are in PsychoPy's files."""
    return ("trial_type" in table and "trial_index" in table) or "psychopyVersion" in table


def records(text: str) -> list[dict[str, Any]]:
    """From a list of records, or several one after another as a server appends them."""
    decoder, found, place = json.JSONDecoder(parse_float=str), [], 0
    try:
        while (gap := _GAP.match(text, place)) and gap.end() < len(text):
            value, place = decoder.raw_decode(text, gap.end())
            found += _flattened(value)
    except (ValueError, RecursionError) as error:
        raise InputError(f"this is not valid JSON: {error}. Export it again.") from None
    return found


def _flattened(value: Any) -> list[dict[str, Any]]:
    if isinstance(value, list):
        return [record for each in value for record in _flattened(each)]
    if not isinstance(value, dict):
        raise ValueError("a table is a list of records, like [{...}, {...}]")
    for key in ("trials", "data"):
        if isinstance(value.get(key), list) and "trial_type" not in value:
            shared = {name: each for name, each in value.items() if name != key}
            return [shared | record for record in _flattened(value[key])]
    return [value]


def with_response_fields(table: Table) -> Table:
    """A survey's response is an object. Its field Q0 becomes the column `response.Q0`."""
    for name in (name for name in _RESPONSES if name in table and has_screens(table)):
        column = table.noted(name)
        objects: dict[str, dict[str, Any]] = {}
        for cell in column.values:
            with suppress(ValueError, RecursionError):
                objects[cell] = json.loads(cell) if cell.startswith("{") else {}
        keys = dict.fromkeys(key for fields in objects.values() for key in fields)
        table = table.with_columns(
            {
                f"{name}.{key}": partial(column.mapped, partial(_field, objects, key))
                for key in keys
                if f"{name}.{key}" not in table
            }
        )
    return table


def _field(objects: dict[str, dict[str, Any]], key: str, cell: str) -> str:
    return cell_text(objects.get(cell, {}).get(key))
