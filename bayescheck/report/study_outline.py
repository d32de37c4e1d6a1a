"""The content of a study's report."""

from collections import Counter
from collections.abc import Iterator, Sequence
from fractions import Fraction
from statistics import median

from axioms.support.numbers import decimal_text
from bayescheck.analysis.result import Result
from bayescheck.report import wording
from bayescheck.report.sections import Grid, Section
from bayescheck.report.wording import TITLES, counted, group_text, listed, percent
from bayescheck.study.power import Power
from bayescheck.study.summary import Summary, summarise
from bayescheck.subjects.study import Study
from representations.theories.bayes.verdict import VIOLATED

_TOOTHLESS = "Nearly any answers to these questions would have passed, so passing says little."


def subject_line(result: Result) -> str:
    """One subject, in a line."""
    parts = [f"{group_text(result)}: {result.verdict}"]
    if result.fails_at:
        parts.append(f"fails at {TITLES[result.fails_at].lower()}")
    if (distance := result.known_distance) and distance.upper:
        parts.append(f"distance {wording.bounds_text(distance.lower, distance.upper)}")
    if result.slack and result.slack.upper is not None:
        parts.append(f"slack {decimal_text(result.slack.upper)} points")
    if result.other_prior and result.other_prior.fits:
        parts.append("another prior fits")
    if retest := result.subject.retest:
        parts.append(f"retest {percent(retest.rate)}")
    return "; ".join(parts)


def study_outline(
    study: Study, results: Sequence[Result], notes: Sequence[str] = ()
) -> list[Section]:
    """`notes` say how the table was read."""
    summary, count = summarise(study, results), len(results)
    verdicts = [
        (name, f"{n:,}", percent(Fraction(n, count))) for name, n in summary.verdicts.items()
    ]
    stated = any(reply.stated is not None for subject in study for reply in subject.replies)
    assumed = wording.assumptions_in_words(study[0].design, stated)
    if any(subject.design is not study[0].design for subject in study):
        assumed.append("The odds shown are the first family's. Each has its own, from the table.")
    header = ("", "violated", "holds", "untested")
    axioms = [
        (TITLES[name], *(f"{n[status]:,}" for status in header[1:]))
        for name, n in summary.axioms.items()
    ]
    sections = [
        Section(
            f"Verdicts, for {count:,} {'family' if count == 1 else 'families'}",
            [Grid(verdicts), *_remarks(study, summary)],
        ),
        Section("Assumed", [*assumed, *notes]),
        Section("Axioms, on the comparisons seen", [Grid(axioms, header), wording.UNTESTED]),
    ]
    if summary.verdicts[VIOLATED]:
        failures = Grid([(TITLES[name], f"{n:,}") for name, n in summary.fails_at.items()])
        sections.append(
            Section(
                "Where the violated families fail",
                [failures, *_excuses(results), wording.ABOUT_CHOICES],
            )
        )
    return sections + list(_distances(results))


def power_section(power: Power) -> Section:
    names = TITLES | {"verdict": "Verdict bayesian", "verdict_if_null": "... or bayesian-if-null"}
    rows = [
        (
            names[test],
            percent(share.random),
            f"{percent(share.low)} to {percent(share.high)}"
            if share.low != share.high
            else "exact",
            "" if share.observed is None else percent(share.observed),
            "" if share.selten is None else f"{float(share.selten):+.3f}",
        )
        for test, share in power.shares.items()
    ]
    has_answers = power.shares["verdict"].observed is not None
    header = (
        "",
        "random pass",
        "" if power.enumerated else "95% interval",
        *(("subjects pass", "Selten") if has_answers else ("", "")),
    )
    how = f"These are {power.responders:,} simulated responders, drawn with seed {power.seed}."
    if power.enumerated:
        how = f"All {power.responders:,} ways to answer were tried."
    parts: list[str | Grid] = [Grid(rows, header), how]
    if has_answers:
        parts.append("Selten's measure is the subjects' pass rate less the random one.")
    if power.shares["verdict"].random >= Fraction(9, 10):
        parts.append(_TOOTHLESS)
    return Section("Power: random answers to the same questions", parts)


def _remarks(study: Study, summary: Summary) -> Iterator[str]:
    if summary.toothless:
        yield f"{_TOOTHLESS} --power gives the figures."
    if summary.missing:
        yield f"{counted(summary.missing, 'blank answer')} counted as missing."
    if summary.unanswered:
        names = listed((" ".join(subject.group.values()) for subject in study.unanswered), 5)
        yield f"No verdict for {summary.unanswered:,} with no answer to check: {names}."
    if summary.retest:
        yield wording.retest_in_words(summary.retest)


def _excuses(results: Sequence[Result]) -> Iterator[str]:
    others = [result.other_prior for result in results if result.other_prior]
    if others:
        fits = sum(other.fits for other in others)
        yield (
            f"Some other prior{wording.KEEPING[others[0].keeping]} would fit {fits:,} of these "
            f"{len(others):,}."
        )
    slacks = [r.slack.upper for r in results if r.slack and r.slack.upper is not None]
    if slacks:
        yield (
            f"Slack in stated beliefs would reconcile {len(slacks):,}: a median of "
            f"{decimal_text(median(slacks))} percentage points, and at most "
            f"{decimal_text(max(slacks))}."
        )


def _distances(results: Sequence[Result]) -> Iterator[Section]:
    distances = [result.known_distance for result in results]
    known = [each for each in distances if each is not None]
    if len(known) == len(results):
        total = wording.bounds_text(sum(d.lower for d in known), sum(d.upper for d in known))
        counts = Counter(min(each.upper, 10) for each in known)
        rows = [(f"{n}{' or more' * (n == 10)}", f"{counts[n]:,}") for n in sorted(counts)]
        parts: list[str | Grid] = [
            Grid(rows, ("answers to drop", "families")),
            f"In all, {total} answers must be dropped.",
        ]
        if inexact := sum(not each.exact for each in known):
            parts.append(
                f"Time ran out for {inexact:,}, which the table counts at their upper bound."
            )
        yield Section("Distance from Bayesian (Houtman-Maks)", parts)
