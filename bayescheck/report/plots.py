"""Pictures of results. Each draws on the axes given, or on new ones, and returns them."""

from collections.abc import Sequence
from itertools import islice
from typing import TYPE_CHECKING, Any

from bayescheck.extras import need
from bayescheck.files.escaping import printable
from bayescheck.records.subject import FullRecord, Record
from bayescheck.report.hasse import hasse, offending
from bayescheck.report.outline import quantities
from bayescheck.report.page import distance_shares
from bayescheck.report.sections import MOST_ROWS
from bayescheck.report.svg import draw

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from bayescheck.records.power import Power

_RED, _BLUE, _PALE, _AMBER, _GREY = "#b3261e", "#1f5fa8", "#a9c7e8", "#d9962b", "#777777"
_ABOVE: dict[str, Any] = {
    "loc": "lower center",
    "bbox_to_anchor": (0.5, 1),
    "ncols": 2,
    "frameon": False,
}


def draw_relation(record: FullRecord, given: Any = None, ax: "Axes | None" = None) -> "Axes":
    """The Hasse diagram at an event (None is Ω), with the offending comparisons in red."""
    family = record.family
    event = family.event_number(given)
    drawing = draw(hasse(family, event, offending(record)))
    ax = _axes(ax, (drawing.width / 80, drawing.height / 80 + 0.4))
    from matplotlib.patches import FancyArrowPatch, FancyBboxPatch
    from matplotlib.path import Path

    for arrow in drawing.arrows:
        curve = Path(arrow.points, [Path.MOVETO, Path.CURVE3, Path.CURVE3])
        heads, line = (
            "<|-|>" if arrow.relation == "~" else "-|>",
            "--" if arrow.relation == ">=" else "-",
        )
        colour, width = (_RED, 1.8) if arrow.marked else (_GREY, 1)
        ax.add_patch(
            FancyArrowPatch(
                path=curve, arrowstyle=heads, mutation_scale=12, color=colour, lw=width, ls=line
            )
        )
    for box in drawing.boxes:
        corner = box.x - box.width / 2, box.y - 12
        ax.add_patch(FancyBboxPatch(corner, box.width, 24, fc="#f6f6f4", ec="#999999"))
        ax.text(
            box.x,
            box.y,
            box.text,
            ha="center",
            va="center",
            family="monospace",
            size=9,
            parse_math=False,
        )
    ax.set(xlim=(0, drawing.width), ylim=(drawing.height, 0))
    ax.set_title(
        printable(f"Given {family.event_name(event)}") if event else "Before any news",
        parse_math=False,
    )
    ax.set_axis_off()
    return ax


def draw_ranges(record: FullRecord, ax: "Axes | None" = None) -> "Axes":
    """Each utility and probability: one representation's value, and the range over all of them."""
    shown = list(islice(quantities(record), 2 * MOST_ROWS))
    ax, places = _axes(ax, (6.4, 1.2 + 0.28 * len(shown))), range(len(shown))
    ends = [(float(r.outer.low), float(r.outer.high)) if r else (0, 1) for *_, r in shown]
    ax.hlines(
        places, *zip(*ends, strict=True), color=_PALE, lw=8, label="all representations lie within"
    )
    ax.plot(
        [float(value) for _, value, _ in shown],
        places,
        "o",
        color=_BLUE,
        label="one example",
        clip_on=False,
    )
    ax.set_yticks(places, [printable(name) for name, *_ in shown], parse_math=False)
    ax.set(xlim=(0, 1), ylim=(len(shown) - 0.5, -0.5))
    ax.legend(**_ABOVE)
    return ax


def draw_distances(
    records: Sequence[Record], power: "Power | None" = None, ax: "Axes | None" = None
) -> "Axes":
    """Subjects' distances, beside those of random responders if `power` has them."""
    names, real, random = zip(*distance_shares(records, power), strict=True)
    ax, places = _axes(ax, (6.4, 3.6)), range(len(names))
    ax.bar(places, real, -0.4, align="edge", color=_BLUE, label="subjects")
    if random[0] is not None:
        ax.bar(
            places, random, 0.4, align="edge", color=_AMBER, label="random responders (simulated)"
        )
    ax.set_xticks(places, names, rotation=90 if "–" in names[0] else 0)
    ax.set(xlabel="answers to drop", ylabel="share")
    ax.legend(**_ABOVE)
    return ax


def _axes(ax: "Axes | None", size: tuple[float, float]) -> "Axes":
    return ax or need("matplotlib.pyplot", "plot").subplots(figsize=size, layout="constrained")[1]
