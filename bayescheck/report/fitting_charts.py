"""The charts of a fit."""

from axioms.support.errors import InputError
from bayescheck.records.fitting import BELIEFS, NAMED, GretherRecord, Point, Type
from bayescheck.report import fitting_words as words
from bayescheck.report.figures import Axis, Chart, Mark, Series
from bayescheck.report.noise import confidence_text
from bayescheck.report.wording import percent


def fit_charts(fit: GretherRecord) -> list[Chart]:
    return [*([posterior_chart(fit)] if fit.overall.curve else []), weight_chart(fit)]


def posterior_chart(fit: GretherRecord) -> Chart:
    if not fit.overall.curve:
        raise InputError("a choice against one lottery gives no belief to plot.")
    about, is_belief = words.hypothesis(fit), fit.kind == BELIEFS
    cloud = [Mark(bayes, answer, times=count) for bayes, answer, count in fit.cloud]
    rule = [(0, 0), (1, 1)] if is_belief else [(0, 0), (0.5, 0), (0.5, 1), (1, 1)]
    series = [Series("cloud", "answers (area shows how many)", cloud)] * bool(cloud)
    series.append(Series("rule", "Bayes' rule", [Mark(x, y) for x, y in rule]))
    arms = {"mean answer" if is_belief else "share": fit.overall}
    if fit.comparison:
        arms = {f"{fit.comparison.column} = {k}": arm for k, arm in fit.comparison.arms.items()}
    for style, (name, arm) in enumerate(arms.items()):
        marks = list(map(_mark, arm.curve))
        spread = f", with {confidence_text(fit.confidence)} intervals"
        series.append(Series("line", name + spread * any(m.high for m in marks), marks, style))
    return Chart(
        words.error_in_words(fit),
        Axis.shares(f"Bayesian posterior of {about}"),
        Axis.shares(f"Belief in {about}" if is_belief else f"Share of bets on {about}"),
        series,
    )


def weight_chart(fit: GretherRecord) -> Chart:
    types = fit.mixture.types if fit.mixture else ()
    labels: dict[int | None, str] = {k: _type_label(k, each) for k, each in enumerate(types, 1)}
    marks: dict[int | None, list[Mark]] = {kind: [] for kind in labels or [None]}
    for each in fit.subjects:
        if (prior := each.weights.prior_weight) and (signal := each.weights.signal_weight):
            name = ", ".join(f"{key} {value}" for key, value in each.group.items())
            marks[each.type].append(Mark(prior.estimate, signal.estimate, name=name))
    series = [
        Series("dots", labels.get(kind) or words.units(fit), own, style)
        for style, (kind, own) in enumerate(marks.items())
    ]
    drawn = [mark for own in marks.values() for mark in own]
    across, up = [-0.25, 1.25, *(m.x for m in drawn)], [-0.25, 1.25, *(m.y for m in drawn)]
    if fit.kind == BELIEFS:
        named = [Mark(*at, name=words.TYPE_NAMES[name]) for name, at in NAMED.items()]
        series.append(Series("landmarks", "named types", named))
    else:
        ends = max(min(across), min(up)), min(max(across), max(up))
        series.append(Series("rule", "Bayes' rule: equal weights", [Mark(e, e) for e in ends]))
    absent = len(fit.subjects) - len(drawn)
    return Chart(
        f"{words.headline(fit)}.",
        Axis.over("Weight on the prior", min(across), max(across)),
        Axis.over("Weight on the signal", min(up), max(up)),
        series,
        f"Not drawn: {words.units(fit, absent)} whose own weights are not determined."
        * bool(absent),
    )


def _mark(point: Point) -> Mark:
    found = point.answer
    low, high = (found.low, found.high) if found.se else (None, None)
    name = f"{percent(found.estimate)}, where Bayes' rule gives {percent(point.bayes)}"
    return Mark(point.bayes, found.estimate, low, high, name=name)


def _type_label(place: int, each: Type) -> str:
    prior, signal = (words.value_of(w, 2) for w in (each.prior_weight, each.signal_weight))
    rule = words.type_name(each) or f"prior {prior}, signal {signal}"
    noise = f", σ {words.value_of(each.sigma, 2)}" if each.sigma else ""
    return f"type {place}, {percent(each.share.estimate)}: {rule}{noise}"
