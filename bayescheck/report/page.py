"""A report as one web page that needs nothing else, or as a fragment for a notebook."""

from collections import Counter
from collections.abc import Sequence
from functools import cache
from itertools import islice
from typing import TYPE_CHECKING, Any

import jinja2

from bayescheck.files.escaping import printable
from bayescheck.records.subject import FullRecord, Record
from bayescheck.report.hasse import hasse, offending
from bayescheck.report.outline import quantities
from bayescheck.report.sections import MOST_ROWS, Grid, Section
from bayescheck.report.subject_table import subject_row
from bayescheck.report.svg import draw

if TYPE_CHECKING:
    from bayescheck.records.power import Power

MOST_EVENTS = 12
MOST_SUBJECTS = 2000
_HIDDEN = ("narrow", "retest_pairs", "drop_rows")


def page(
    title: str | None,
    sections: Sequence[Section],
    records: Sequence[Record],
    power: "Power | None" = None,
) -> str:
    """With no title, just the fragment. One result gets its diagrams, and several a table."""
    alone = records[0] if len(records) == 1 and isinstance(records[0], FullRecord) else None
    return _template().render(
        title=title,
        sections=sections,
        verdict=alone and alone.verdict,
        diagrams=alone and _diagrams(alone),
        events=alone and sum(indices.size > 0 for indices in alone.family.by_event),
        bars=alone and alone.representation and _bars(alone),
        subjects=None if alone or not records else _subjects(records),
        count=len(records),
        power=power,
        distances=not alone and distance_shares(records, power),
    )


def distance_shares(
    records: Sequence[Record], power: "Power | None"
) -> list[tuple[str, float, float | None]]:
    """For each distance, or band of them, the share of subjects and of random responders at it."""
    known = [record.distance for record in records]
    if None in known or not known:
        return []
    real = Counter(distance.upper for distance in known if distance)
    random = (power and power.distances) or {}
    farthest = max([*real, *random])
    band = farthest // 25 + 1
    return [
        (
            str(low) if band == 1 else f"{low}–{low + band - 1}",
            sum(real[d] for d in range(low, low + band)) / len(records),
            float(sum(random.get(d, 0) for d in range(low, low + band))) if random else None,
        )
        for low in range(0, farthest + 1, band)
    ]


@cache
def _template() -> jinja2.Template:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("bayescheck.report"),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["printable"] = lambda value: printable(str(value))
    environment.tests["table"] = lambda part: isinstance(part, Grid)
    return environment.get_template("page.html")


def _diagrams(record: FullRecord) -> list[tuple[str, Any]]:
    family, marked = record.family, offending(record)
    cited = set(family.event[list(marked)].tolist())
    events = [event for event, indices in enumerate(family.by_event) if indices.size]
    shown = sorted(sorted(events, key=lambda event: event not in cited)[:MOST_EVENTS])
    return [
        (
            f"Given {family.event_name(event)}" if event else "Before any news",
            draw(hasse(family, event, marked)),
        )
        for event in shown
    ]


def _bars(record: FullRecord) -> list[tuple[str, float, tuple[float, float] | None]]:
    return [
        (name, float(value), found and (float(found.outer.low), float(found.outer.high)))
        for name, value, found in islice(quantities(record), 2 * MOST_ROWS)
    ]


def _subjects(records: Sequence[Record]) -> Grid:
    rows = [subject_row(record) for record in records[:MOST_SUBJECTS]]
    keys = [
        key for key in rows[0] if key not in _HIDDEN and any(row[key] is not None for row in rows)
    ]
    cells = [tuple(_cell(row[key]) for key in keys) for row in rows]
    return Grid(cells, tuple(key.replace("_", " ") for key in keys))


def _cell(value: Any) -> str:
    return "" if value is None else f"{value:.4g}" if isinstance(value, float) else str(value)
