"""Pictures of a fit. Each draws on the axes given, or on new ones, and returns them."""

import io
import textwrap
from itertools import cycle
from typing import TYPE_CHECKING, Any

from axioms.support.errors import InputError
from bayescheck.extras import need
from bayescheck.files.escaping import printable
from bayescheck.records.fitting import BELIEFS, NAMED, GretherRecord, SubjectFit, Type
from bayescheck.report import fitting_words as words
from bayescheck.report.noise import confidence_text
from bayescheck.report.wording import percent

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# Okabe and Ito's colours, with markers to match, so that neither colour blindness nor print
# merges two series.
_STYLES = list(
    zip(["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9"], "os^Dvp", strict=True)
)
_SIZE, _INK, _PALE = (6.0, 6.4), "#222222", "#c8c8c8"
_TITLE_WIDTH = 68  # characters
_UNDATED = {"pdf": {"CreationDate": None}, "svg": {"Date": None}, "png": {}}


def plot_posteriors(fit: GretherRecord, ax: "Axes | None" = None) -> "Axes":
    """Mean answers against the Bayesian posterior, for each arm if `fit` compares some.

    Args:
        fit: From `fit`.
        ax: Matplotlib axes to draw on. By default, new ones.

    >>> import bayescheck
    >>> from matplotlib.figure import Figure
    >>> chances = {"A": {"red": 0.8, "blue": 0.2}, "B": {"red": 0.2, "blue": 0.8}}
    >>> design = {"signals": {"prior": {"A": 0.5}, "likelihoods": chances}}
    >>> table = {"given": ["red", "blue"], "event": ["A", "A"], "probability": [0.7, 0.4]}
    >>> found = bayescheck.fit(bayescheck.load_study(design, table))
    >>> plot_posteriors(found, Figure().subplots()).get_xlabel()
    'Bayesian posterior of "A"'
    """
    if not fit.overall.curve:
        raise InputError("a choice against one lottery gives no belief to plot.")
    ax, about = _axes(ax), printable(words.hypothesis(fit))
    if fit.cloud:
        across, up, counts = zip(*fit.cloud, strict=True)
        most = max(*counts, 8)
        sizes = [1 + 90 * count / most for count in counts]
        ax.scatter(across, up, sizes, _PALE, lw=0, label="answers (area shows how many)")
    rule = ([0, 1], [0, 1]) if fit.kind == BELIEFS else ([0, 0.5, 0.5, 1], [0, 0, 1, 1])
    ax.plot(*rule, "--", color=_INK, lw=1, label="Bayes' rule")
    noun = "mean answer" if fit.kind == BELIEFS else "share"
    arms = fit.comparison.arms if fit.comparison else {noun: fit.overall}
    for (name, arm), (colour, marker) in zip(arms.items(), cycle(_STYLES)):
        bayes, answers, _ = zip(*arm.curve, strict=True) if arm.curve else ((), (), ())
        label = f"{fit.comparison.column} = {name}" if fit.comparison else name
        ax.plot(
            bayes,
            [each.estimate for each in answers],
            marker=marker,
            color=colour,
            ms=4.5,
            lw=1.2,
            label=printable(f"{label}, with {confidence_text(fit.confidence)} intervals"),
        )
        spans = [(x, e.low, e.high) for x, e in zip(bayes, answers, strict=True) if e.se]
        if spans:
            ax.vlines(*zip(*spans, strict=True), color=colour, lw=1.2)
    ax.set(xlim=(-0.03, 1.03), ylim=(-0.03, 1.03))
    for axis in ax.xaxis, ax.yaxis:
        axis.set_major_formatter(lambda value, _: f"{value:.0%}")
    up_label = f"Belief in {about}" if fit.kind == BELIEFS else f"Share of bets on {about}"
    return _finished(ax, words.error_in_words(fit), f"Bayesian posterior of {about}", up_label)


def plot_weights(fit: GretherRecord, ax: "Axes | None" = None) -> "Axes":
    """Each subject's own two weights, coloured by their likeliest type.

    Args:
        fit: From `fit`.
        ax: Matplotlib axes to draw on. By default, new ones.

    >>> import bayescheck
    >>> from matplotlib.figure import Figure
    >>> chances = {"A": {"red": 0.8, "blue": 0.2}, "B": {"red": 0.2, "blue": 0.8}}
    >>> design = {"signals": {"prior": {"A": 0.5}, "likelihoods": chances}}
    >>> table = {"given": ["red", "blue"], "event": ["A", "A"], "probability": [0.7, 0.4]}
    >>> found = bayescheck.fit(bayescheck.load_study(design, table))
    >>> plot_weights(found, Figure().subplots()).get_xlabel()
    'Weight on the prior'
    """
    ax = _axes(ax)
    points = [(each.type, point) for each in fit.subjects if (point := _own_weights(each))]
    types = fit.mixture.types if fit.mixture else ()
    labels: dict[int | None, str] = {k: _type_label(k, each) for k, each in enumerate(types, 1)}
    size, alpha = (20, 0.75) if len(points) < 1000 else (5, 0.4)
    for (k, label), (colour, marker) in zip(
        (labels or {None: words.units(fit)}).items(), cycle(_STYLES)
    ):
        own = [point for kind, point in points if kind == k]
        layer = 2 - len(own) / (1 + len(points))  # a rare type stays in sight
        across, up = zip(*own, strict=True) if own else ((), ())
        ax.scatter(
            across, up, size, colour, marker=marker, alpha=alpha, lw=0, label=label, zorder=layer
        )
    for line in ax.axhline, ax.axvline:
        line(0, color=_PALE, lw=0.8, zorder=0)
    if fit.kind == BELIEFS:
        across, up = zip(*NAMED.values(), strict=True)
        ax.scatter(across, up, 160, _INK, marker="+", lw=0.7, zorder=0.5, label="named types")
        for name, (prior, signal) in NAMED.items():
            ax.annotate(
                words.TYPE_NAMES[name],
                (prior, signal),
                (0, 10 if signal else -16),
                textcoords="offset points",
                ha="center",
                size=8,
            )
        ax.margins(0.12)
    else:
        ax.axline((0, 0), (1, 1), ls="--", color=_INK, lw=1, label="Bayes' rule: equal weights")
    title = f"{words.headline(fit)}."
    if absent := len(fit.subjects) - len(points):
        title += f" Not drawn: {words.units(fit, absent)} whose own weights are not determined."
    return _finished(ax, title, "Weight on the prior", "Weight on the signal")


def fit_picture(fit: GretherRecord, form: str) -> bytes:
    """Both pictures side by side, as a `png`, `pdf` or `svg` file. It repeats to the byte."""
    plots = [plot_posteriors] * bool(fit.overall.curve) + [plot_weights]
    size = _SIZE[0] * len(plots), _SIZE[1]
    figure = need("matplotlib.figure", "plot").Figure(size, layout="constrained")
    for plot, ax in zip(plots, figure.subplots(1, len(plots), squeeze=False)[0], strict=True):
        plot(fit, ax)
    out = io.BytesIO()
    with need("matplotlib", "plot").rc_context({"svg.hashsalt": "bayescheck"}):
        figure.savefig(out, format=form, dpi=150, metadata=_UNDATED[form])
    return out.getvalue()


def _own_weights(subject: SubjectFit) -> tuple[float, float] | None:
    prior, signal = subject.weights.prior_weight, subject.weights.signal_weight
    return (prior.estimate, signal.estimate) if prior and signal else None


def _type_label(place: int, each: Type) -> str:
    prior, signal = (words.value_of(w, 2) for w in (each.prior_weight, each.signal_weight))
    rule = words.type_name(each) or f"prior {prior}, signal {signal}"
    noise = f", σ {words.value_of(each.sigma, 2)}" if each.sigma else ""
    return f"type {place}, {percent(each.share.estimate)}: {rule}{noise}"


def _axes(ax: Any) -> "Axes":
    return ax or need("matplotlib.pyplot", "plot").subplots(figsize=_SIZE, layout="constrained")[1]


def _finished(ax: "Axes", title: str, across: str, up: str) -> "Axes":
    """Users' names may hold dollar signs, which must not be read as mathematics."""
    title = textwrap.fill(printable(title), _TITLE_WIDTH)
    ax.set_title(title, loc="left", size=10, parse_math=False)
    ax.set_xlabel(across, parse_math=False)
    ax.set_ylabel(up, parse_math=False)
    ax.spines[["top", "right"]].set_visible(False)
    legend = ax.legend(
        loc="upper center",
        bbox_to_anchor=(0.5, -0.11),
        ncols=2,
        frameon=False,
        fontsize=7.5,
        columnspacing=1,
        handletextpad=0.3,
    )
    for text in legend.get_texts():
        text.set_parse_math(False)
    return ax
