"""The charts of a study."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from fractions import Fraction

from bayescheck.records.power import Power
from bayescheck.records.treatments import Treatments
from bayescheck.report.figures import BAR, Axis, Chart, Mark, Series
from bayescheck.report.noise import confidence_text
from bayescheck.report.wording import listed, percent
from bayescheck.subjects.study import Study
from representations.diagnostics.distance import Distance

_MOST_BANDS, _MOST_TICKS = 24, 9
Bounds = Mapping[tuple[int, int], Fraction]


def distance_chart(distances: Sequence[Distance], power: Power | None, study: Study) -> Chart:
    """The share at each distance. Those whose bounds span several bars have a bar of their own."""
    whose = "subjects" if len(study.by) == 1 else "families"
    counts = Counter((each.lower, each.upper) for each in distances)
    real = {bounds: Fraction(count, len(distances)) for bounds, count in counts.items()}
    groups: dict[str, Bounds] = {f"{len(distances):,} {whose}": real}
    finding = f"On average the {whose} must drop {_mean(real)} answers to be Bayesian"
    note = ""
    if power and power.distance_bounds:
        finding += f", and random responders {_mean(power.distance_bounds)}"
        label = f"{power.responders:,} random responders (simulated, seed {power.seed})"
        if power.enumerated:
            label = f"random responders (all {power.responders:,} ways to answer)"
        groups[label] = power.distance_bounds
    farthest = max((lo for own in groups.values() for lo, hi in own if lo == hi), default=0)
    width = farthest // _MOST_BANDS + 1

    def band(distance: int) -> int:  # 0 is always a band by itself
        return -(-distance // width)

    last, every = band(farthest), band(farthest) // (_MOST_TICKS if width == 1 else 5) + 1
    apart = last + every + 1
    series, unsettled = [], []
    for style, (label, own) in enumerate(groups.items()):
        shares = dict.fromkeys(range(last + 1), Fraction())
        for (low, high), share in own.items():
            place = band(low) if band(low) == band(high) <= last else apart
            shares[place] = shares.get(place, 0) + share
        shift = BAR * (style - (len(groups) - 1) / 2)
        marks = [Mark(x + shift, float(y), name=percent(y)) for x, y in shares.items()]
        series.append(Series("bars", label, marks, style))
        if apart in shares:
            unsettled.append(
                f"{percent(shares[apart])} of the {(whose, 'random responders')[style]}"
            )
    ticks = [
        (k, str(k) if width == 1 or not k else f"{(k - 1) * width + 1}–{k * width}")
        for k in range(0, last + 1, every)
    ]
    if unsettled:
        ticks.append((apart, "unsettled"))
        note = (
            f"The search stopped short for {' and '.join(unsettled)}. They stand apart as "
            "unsettled, and the averages allow for both their bounds."
        )
    end = apart + 0.7 * every if unsettled else last + 0.7
    up = Axis.shares("Share", max(mark.y for each in series for mark in each.marks))
    across = Axis("Answers to drop (Houtman-Maks)", -0.7, end, ticks)
    return Chart(f"{finding}.", across, replace(up, start=0), series, note)


def _mean(shares: Bounds) -> str:
    low, high = (f"{float(sum(b[end] * s for b, s in shares.items())):,.2f}" for end in (0, 1))
    return low if low == high else f"between {low} and {high}"


def arms_chart(found: Treatments) -> Chart:
    shares = {name: arm.measures["bayesian"] for name, arm in found.arms.items()}
    marks = [
        Mark(each.estimate, place, each.low, each.high, name=percent(each.estimate))
        for place, each in enumerate(shares.values())
    ]
    values = (f"{percent(each.estimate)} where it is {name}" for name, each in shares.items())
    spans = [mark for mark in marks if mark.low is not None]
    return Chart(
        f"By {found.column}, the share who are Bayesian is {listed(values, 4)}.",
        Axis.shares("Bayesian", max(mark.high or mark.x for mark in marks)),
        Axis.rows(list(shares)),
        [
            Series("spans", f"{confidence_text(found.confidence)} interval", spans),
            Series("dots", "estimate", marks),
        ],
        "The test of the difference is below; intervals that overlap do not settle it.",
    )
