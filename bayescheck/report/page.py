"""A report as one web page that needs nothing else, or as a fragment for a notebook."""

from collections import Counter
from collections.abc import Sequence
from functools import cache
from itertools import islice
from typing import TYPE_CHECKING, Any

import jinja2

from bayescheck.analysis.result import Result
from bayescheck.files.escaping import printable
from bayescheck.report.hasse import hasse, offending
from bayescheck.report.outline import quantities
from bayescheck.report.sections import MOST_ROWS, Grid, Section
from bayescheck.report.subject_table import tidy_row
from bayescheck.report.svg import draw

if TYPE_CHECKING:
    from bayescheck.study.power import Power

MOST_EVENTS = 12
MOST_SUBJECTS = 2000
_HIDDEN = ("narrow", "retest_pairs", "drop_rows")


def page(
    title: str | None,
    sections: Sequence[Section],
    results: Sequence[Result],
    power: "Power | None" = None,
) -> str:
    """With no title, just the fragment. One result gets its diagrams, and several a table."""
    alone = results[0] if len(results) == 1 else None
    return _template().render(
        title=title,
        sections=sections,
        verdict=alone and alone.verdict,
        diagrams=alone and _diagrams(alone),
        events=alone and sum(indices.size > 0 for indices in alone.family.by_event),
        bars=alone and alone.representation and _bars(alone),
        subjects=None if alone else _subjects(results),
        count=len(results),
        power=power,
        distances=not alone and distance_shares(results, power),
    )


def distance_shares(
    results: Sequence[Result], power: "Power | None"
) -> list[tuple[str, float, float | None]]:
    """For each distance, or band of them, the share of subjects and of random responders at it."""
    known = [result.known_distance for result in results]
    if None in known:
        return []
    real = Counter(distance.upper for distance in known if distance)
    random = (power and power.distances) or {}
    farthest = max([*real, *random])
    band = farthest // 25 + 1
    return [
        (
            str(low) if band == 1 else f"{low}–{low + band - 1}",
            sum(real[d] for d in range(low, low + band)) / len(results),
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


def _diagrams(result: Result) -> list[tuple[str, Any]]:
    family, marked = result.family, offending(result)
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


def _bars(result: Result) -> list[tuple[str, float, tuple[float, float] | None]]:
    return [
        (name, float(value), found and (float(found.outer.low), float(found.outer.high)))
        for name, value, found in islice(quantities(result), 2 * MOST_ROWS)
    ]


def _subjects(results: Sequence[Result]) -> Grid:
    rows = [tidy_row(result) for result in results[:MOST_SUBJECTS]]
    keys = [
        key for key in rows[0] if key not in _HIDDEN and any(row[key] is not None for row in rows)
    ]
    cells = [tuple(_cell(row[key]) for key in keys) for row in rows]
    return Grid(cells, tuple(key.replace("_", " ") for key in keys))


def _cell(value: Any) -> str:
    return "" if value is None else f"{value:.4g}" if isinstance(value, float) else str(value)
