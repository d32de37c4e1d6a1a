"""What reports say about a treatment's arms."""

from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

from bayescheck.records.treatments import Difference, Treatments
from bayescheck.report.noise import confidence_text, p_text
from bayescheck.report.sections import Grid, Section
from bayescheck.report.wording import percent
from representations.inference.two_samples import WithInterval

_TITLES = {
    "bayesian": "Bayesian",
    "violated": "Violated",
    "beyond_noise": "Violated beyond noise",
    "distance": "Mean distance",
    "distance_share": "Distance, of answers",
}


def treatment_sections(found: Treatments) -> Iterator[Section]:
    interval = f"{confidence_text(found.confidence)} interval"
    # Where every family is one or the other, the share violated would only repeat the first.
    is_either = all(
        abs(arm.measures["bayesian"].estimate + arm.measures["violated"].estimate - 1) < 1e-9
        for arm in found.arms.values()
    )
    shown = [
        key
        for key in next(iter(found.arms.values())).measures
        if key != "violated" or not is_either
    ]
    rows: list[tuple[str, ...]] = [
        (_TITLES[key] * (not place), name, f"{arm.subjects:,}", *_texts(key, arm.measures[key]))
        for key in shown
        for place, (name, arm) in enumerate(found.arms.items())
    ]
    notes = [f"Subjects are told apart by {found.person_column}, and each counts once in an arm."]
    if any(arm.families > arm.subjects for arm in found.arms.values()):
        notes.append("One with several families in an arm counts with the mean of them.")
    if found.inexact:
        notes.append(
            f"Time ran out for {found.inexact:,} of the families. One that is undecided is in no "
            "share, and a distance counts at its upper bound."
        )
    header: tuple[str, ...] = ("", found.column, "subjects", "estimate", interval)
    yield Section(f"Arms, by {found.column}", [Grid(rows, header), " ".join(notes)])

    rows = [
        (
            _TITLES[key] * (not place),
            f"{each.second} - {each.first}",
            f"{each.paired:,}",
            *_texts(key, each),
            p_text(each.p),
        )
        for key in shown
        for place, each in enumerate(d for d in found.differences if d.measure == key)
    ]
    notes = [
        "Shares differ in percentage points. Each p is from a two-sided permutation test on "
        "subjects, paired for those in both arms."
    ]
    if len(found.arms) > 2:
        notes.append("It is corrected for the number of pairs of arms (Holm); intervals are not.")
    notes.append("Arms that ask different questions may differ only in how hard they are to pass.")
    header = ("", "", "in both", "difference", interval, "")
    yield Section("Differences between arms", [Grid(rows, header), " ".join(notes)])


def treatment_data(found: Treatments) -> dict[str, Any]:
    arms = {
        name: {"subjects": arm.subjects, "families": arm.families}
        | {key: each._asdict() for key, each in arm.measures.items()}
        for name, arm in found.arms.items()
    }
    return vars(found) | {"arms": arms, "differences": list(map(asdict, found.differences))}


def _texts(measure: str, found: WithInterval | Difference) -> tuple[str, str]:
    def text(value: float) -> str:
        if isinstance(found, Difference):
            return f"{value:+.2f}" if measure == "distance" else f"{100 * value:+.1f}"
        return f"{value:.2f}" if measure == "distance" else percent(value)

    if found.low is None or found.high is None:
        return text(found.estimate), "none"
    return text(found.estimate), f"{text(found.low)} to {text(found.high)}"
