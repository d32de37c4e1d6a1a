"""Pictures of results. Each plot draws on the axes given, or on new ones, and returns them."""

from dataclasses import replace
from typing import TYPE_CHECKING, Any

from axioms.support.errors import InputError
from bayescheck.analysis.result import Result
from bayescheck.records.power import Power
from bayescheck.report import plots
from bayescheck.report.hasse import dot_text
from bayescheck.study.running import Results

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def to_dot(result: Result, given: Any = None) -> str:
    """The Hasse diagram of the relation after the news `given` (None is Ω), for Graphviz."""
    return dot_text(result.full_record(), given)


def plot_relation(result: Result, given: Any = None, ax: "Axes | None" = None) -> "Axes":
    """The Hasse diagram after the news `given` (None is Ω), with offending comparisons in red."""
    return plots.draw_relation(result.full_record(), given, ax)


def plot_ranges(result: Result, ax: "Axes | None" = None) -> "Axes":
    """Each utility and probability: one representation's value, and the range over all of them."""
    if result.representation is None:
        raise InputError(f"the verdict is {result.verdict}, so there are no ranges to plot.")
    return plots.draw_ranges(result.full_record(ranges=True), ax)


def plot_distances(
    results: Results, power: Power | None = None, ax: "Axes | None" = None
) -> "Axes":
    """Subjects' distances, beside those of random responders if `power` has them."""
    records = [replace(r.record(), distance=r.analysis.distance) for r in results.run(_measure)]
    return plots.draw_distances(records, power, ax)


def _measure(result: Result) -> object:
    return result.record(), result.analysis.distance
