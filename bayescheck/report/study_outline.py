"""The content of a study's report."""

from collections import Counter
from collections.abc import Iterator, Sequence
from fractions import Fraction
from statistics import median

from axioms.support.numbers import decimal_text
from bayescheck.records.power import Power
from bayescheck.records.study import StudyRecord, Summary
from bayescheck.records.subject import Record
from bayescheck.report import wording
from bayescheck.report.axiom_table import axiom_counts
from bayescheck.report.noise import noise_phrases, study_noise_sections
from bayescheck.report.sections import Grid, Section
from bayescheck.report.theories import study_theory_sections, theory_phrases
from bayescheck.report.treatments import treatment_sections
from bayescheck.report.wording import TITLES, counted, group_text, listed, percent
from bayescheck.subjects.study import Study
from representations.theories.bayes.verdict import UNDECIDED, VIOLATED

_TOOTHLESS = "Nearly any answers to these questions would have passed, so passing says little."
_CHOICES = {
    None: "A chosen act is strictly better than the rest, but ties with any that the design makes "
    "equal to it for every Bayesian.",
    "strict": "A chosen act is strictly better than the rest.",
    "weak": "A chosen act is at least as good as the rest.",
}


def subject_line(record: Record) -> str:
    """One subject, in a line."""
    parts = [f"{group_text(record)}: {record.verdict}"]
    if record.fails_at:
        parts.append(f"fails at {TITLES[record.fails_at].lower()}")
    if (distance := record.distance) and distance.upper:
        parts.append(f"distance {wording.bounds_text(distance.lower, distance.upper)}")
    if record.slack and record.slack.upper is not None:
        bound = "" if record.slack.exact else "at most "
        parts.append(f"slack {bound}{decimal_text(record.slack.upper)} points")
    if record.other_prior and record.other_prior.fits:
        parts.append("another prior fits")
    if retest := record.subject.retest:
        parts.append(f"retest {percent(retest.rate)}")
    parts += [*noise_phrases(record), *theory_phrases(record)]
    if record.time_limit_reached:
        parts.append("time limit reached")
    if not record.if_tied:
        return "; ".join(parts)
    only = ", but only by ruling out a state" * record.if_tied.rules_out_a_state
    return f"{'; '.join(parts)} (passes if tied{only})"


def study_outline(record: StudyRecord) -> list[Section]:
    study, summary, count = record.study, record.summary, len(record.subjects)
    verdicts = [
        (name, f"{n:,}", percent(Fraction(n, count))) for name, n in summary.verdicts.items()
    ]
    sections = [
        Section(
            f"Verdicts, for {count:,} {'family' if count == 1 else 'families'}",
            [Grid(verdicts), *_remarks(study, summary)],
        ),
        Section("Assumed", list(_assumed(study))),
        axiom_counts(summary),
    ]
    if summary.verdicts[VIOLATED]:
        parts: list[str | Grid] = [*_sensitivity(record), wording.ABOUT_CHOICES]
        sections.append(Section("The violated families", parts))
    sections += _distances(record.subjects)
    sections += study_theory_sections(record.subjects, record.power is not None)
    sections += study_noise_sections(summary.noise) if count > 1 else ()
    sections += treatment_sections(record.treatments) if record.treatments else ()
    return sections if record.power is None else [*sections, power_section(record.power)]


def power_section(power: Power) -> Section:
    names = TITLES | {"verdict": "Verdict bayesian", "verdict_if_null": "... or bayesian-if-null"}
    rows = [
        (
            names.get(test, f"Fits {test}"),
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


def _assumed(study: Study) -> Iterator[str]:
    kinds = {reply.question.kind for subject in study for reply in subject.examples}
    yield from wording.assumptions_in_words(study[0].design, "belief" in kinds)
    if any(subject.design is not study[0].design for subject in study):
        yield "The odds shown are the first family's. Each has its own, from the table."
    if kinds - {"belief"}:
        yield _CHOICES[study.choices]
    if study.repeats == "majority":
        yield "Of repeated answers, only the commonest is kept."


def _remarks(study: Study, summary: Summary) -> Iterator[str]:
    yield from study.reading.notes
    if count := summary.time_limit_reached:
        yield f"The time limit was reached for {count:,}, {wording.TIME_LIMIT_REACHED}"
    if summary.toothless:
        yield f"{_TOOTHLESS} --power gives the figures."
    if summary.missing:
        yield f"{counted(summary.missing, 'blank answer')} counted as missing."
    if summary.unanswered:
        names = listed((" ".join(subject.group.values()) for subject in study.unanswered), 5)
        yield f"No verdict for {summary.unanswered:,} with no answer to check: {names}."
    if summary.retest:
        yield wording.retest_in_words(summary.retest)


def _sensitivity(record: StudyRecord) -> Iterator[str]:
    records = record.subjects
    if forced := sum(each.if_tied is not None for each in records):
        yield (
            f"Of {forced:,} who made forced choices, {record.summary.if_tied:,} would pass if "
            "tied: that is, if a chosen act need only be at least as good (--choices weak)."
        )
    if others := [each.other_prior for each in records if each.other_prior]:
        unsettled = sum(other.verdict == UNDECIDED for other in others)
        yield (
            f"For {sum(other.fits for other in others):,} of {len(others):,}, some other "
            f"prior{wording.KEEPING[others[0].keeping]} would fit."
            + (f" For {unsettled:,} more that is undecided." if unsettled else "")
        )
    slacks = [each.slack for each in records if each.slack]
    if enough := [slack.upper for slack in slacks if slack.upper is not None]:
        bounded = sum(slack.upper is not None and not slack.exact for slack in slacks)
        yield (
            f"Slack in stated beliefs would reconcile {len(enough):,}: a median of "
            f"{'no more than ' * bool(bounded)}{decimal_text(median(enough))} percentage points, "
            f"and at most {decimal_text(max(enough))}."
            + (f" For {bounded:,} of them only an upper bound was found." if bounded else "")
        )


def _distances(records: Sequence[Record]) -> Iterator[Section]:
    distances = [record.distance for record in records]
    known = [each for each in distances if each is not None]
    if len(known) == len(records):
        total = wording.bounds_text(sum(d.lower for d in known), sum(d.upper for d in known))
        counts = Counter(min(each.upper, 10) for each in known if each.exact or each.lower >= 10)
        rows = [(f"{n}{' or more' * (n == 10)}", f"{counts[n]:,}") for n in sorted(counts)]
        if unsettled := len(known) - counts.total():
            rows.append(("unsettled", f"{unsettled:,}"))
        parts: list[str | Grid] = [
            Grid(rows, ("answers to drop", "families")),
            f"In all, {total} {'answer' if total == '1' else 'answers'} must be dropped.",
        ]
        if inexact := sum(not each.exact for each in known):
            parts.append(f"For {inexact:,} the search stopped short, and found only bounds.")
        yield Section("Distance from Bayesian (Houtman-Maks)", parts)
