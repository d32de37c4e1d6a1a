"""The content of one family's report."""

from collections.abc import Iterator, Mapping
from itertools import islice
from typing import Any

from axioms.support.numbers import decimal_text
from bayescheck.records.subject import FullRecord
from bayescheck.report import wording
from bayescheck.report.axiom_table import axiom_section
from bayescheck.report.citations import comparisons_table, definitions, places
from bayescheck.report.derivation import derivation, prior_times_likelihood
from bayescheck.report.noise import noise_sections
from bayescheck.report.queries import query_sections
from bayescheck.report.refutation import conflict_sections, reason_in_words
from bayescheck.report.sections import MOST_ROWS, Grid, Section, cut_short
from bayescheck.report.theories import theory_sections
from bayescheck.report.wording import TITLES, counted, listed, number_text, range_text, with_decimal
from bayescheck.subjects.forced import has_forced_ties
from representations.exact.algebraic import Algebraic
from representations.theories.bayes.verdict import IF_NULL


def result_outline(record: FullRecord, worked: bool = False) -> list[Section]:
    """The report's sections, with Bayes' rule in numbers if `worked`."""
    whose = f" for {wording.group_text(record)}" if record.group else ""
    return [
        Section(f"Verdict{whose}: {record.verdict}", list(_verdict(record))),
        Section("Assumed", list(_assumed(record))),
        axiom_section(record),
        *_witnesses(record),
        *conflict_sections(record),
        *definitions(record, worked),
        *prior_times_likelihood(record),
        *_mends(record),
        *noise_sections(record),
        *(_updating(record) if worked or not record.reason else ()),
        *theory_sections(record),
        *_representation(record),
        *_bayes_rule(record),
        *(derivation(record) if worked else ()),
        *query_sections(record.queries),
    ]


def _verdict(record: FullRecord) -> Iterator[str]:
    yield wording.verdict_in_words(record)
    if record.conflict and record.reason:
        where = places(record, record.conflict.comparisons)
        yield f"Why ({where}): {reason_in_words(record.reason)}"
    if record.fails_at is not None:
        yield f"Fails at: {TITLES[record.fails_at].lower()}. {wording.FAILURES[record.fails_at]}"
        yield wording.ABOUT_CHOICES
    if record.time_limit_reached:
        yield f"The time limit was reached, {wording.TIME_LIMIT_REACHED}"
    if len(record.subject.codes) and not record.group:
        people = 1 if record.subject.voters is None else len(set(record.subject.voters.tolist()))
        whose = "All rows" if people == 1 else f"The rows of all {people:,} subjects"
        yield f"{whose} were read as one person's. To part them, use --by."
    if missing := record.subject.missing:
        yield f"{counted(missing, 'blank answer')} counted as missing."
    if retest := record.subject.retest:
        yield wording.retest_in_words(retest)


def _assumed(record: FullRecord) -> Iterator[str]:
    subject = record.subject
    stated = any(reply.stated is not None for reply in subject.examples)
    yield from wording.assumptions_in_words(subject.design, stated)
    if has_forced_ties(subject):
        yield "A choice between acts that the design makes equal for every Bayesian is a tie."


def _witnesses(record: FullRecord) -> Iterator[Section]:
    for name, finding in record.axioms.items():
        if finding.witness is not None:
            table = comparisons_table(record, finding.witness.comparisons)
            title = f"{TITLES[name]}: {finding.status}"
            if finding.status != "violated":
                title = "Answers that contradict each other"
            yield Section(title, [*table, finding.witness.reason])


def _mends(record: FullRecord) -> Iterator[Section]:
    parts: list[str | Grid] = []
    if record.if_tied is not None:
        parts.append(
            f"If a forced choice may have been a tie (--choices weak), these answers "
            f"{'pass' if record.if_tied else 'are still violated'}"
            + (", but only by ruling out a state." if record.if_tied.rules_out_a_state else ".")
        )
    if other := record.other_prior:
        fits = (
            "Some"
            if other.fits
            else "No"
            if other.verdict == record.verdict
            else "It is undecided whether some"
        )
        null = ", though only with a null event" if other.verdict == IF_NULL else ""
        parts.append(f"{fits} other prior{wording.KEEPING[other.keeping]} would fit{null}.")
    if slack := record.slack:
        if slack.upper is None:
            parts.append(
                f"Slack of {decimal_text(slack.lower)} percentage points in the stated beliefs is "
                "not enough."
            )
        else:
            parts.append(
                f"The answers are Bayesian if each stated belief may be "
                f"{decimal_text(slack.upper)} percentage points off; "
                f"{decimal_text(slack.lower)} is not enough."
            )
    if (distance := record.distance) and distance.upper:
        bounds = wording.bounds_text(distance.lower, distance.upper)
        parts.append(
            f"Distance (Houtman-Maks): {bounds}. The rest are Bayesian once these are dropped:"
        )
        parts += comparisons_table(record, distance.drop)
    elif distance:
        parts.append("Distance (Houtman-Maks): 0. Nothing need be dropped.")
    if parts:
        yield Section("How far off", parts)


def _updating(record: FullRecord) -> Iterator[Section]:
    updating = record.updating
    if updating is None:
        return
    rows: list[tuple[str, ...]] = []
    for event, fitted in updating.fitted.items():
        bayes = updating.bayes[event]
        for state in fitted if fitted != bayes else ():
            by_rule = "undefined" if bayes is None else with_decimal(bayes[state])
            prior = with_decimal(updating.prior[state])
            rows.append((event, str(state), prior, by_rule, with_decimal(fitted[state])))
    header = ("given", "state", "prior", "Bayes' rule gives", "a belief that fits")
    utility = listed(
        (f"u({x}) = {number_text(value)}" for x, value in updating.utility.items()), 12
    )
    note = (
        f"This is one example, with {utility}. Others may come closer, but in none does Bayes' "
        "rule fit every event."
    )
    departures = len({event for event, *_ in rows})
    if departures < len(updating.fitted):
        note += " In this one it fits the events that are not listed."
    if updating.minimal and departures > 1:
        fitted_too = "those and also " * (departures < len(updating.fitted))
        note += f" In none does it fit {fitted_too}even one that is listed."
    yield Section(
        "Beliefs that fit each event, beside Bayes' rule", [*cut_short(rows, header, "row"), note]
    )


def quantities(record: FullRecord) -> Iterator[tuple[str, Any, Any]]:
    """Each utility and probability worth showing: its name, an example's value, and its range."""
    example, design, ranges = record.representation, record.family.design, record.ranges
    assert example is not None
    for outcome, utility in example.utility.items():
        yield f"u({outcome})", utility, ranges and ranges.utility.get(outcome)
    beliefs: list[tuple[str | None, Mapping[Any, Any]]] = [
        (None, example.prior),
        *example.posteriors.items(),
    ]
    for given, belief in beliefs:
        found = (
            {}
            if ranges is None
            else ranges.prior
            if given is None
            else ranges.posteriors.get(given, {})
        )
        for label in found or (belief if len(belief) > 1 or given is None else ()):
            value = (
                belief[label]
                if label in belief
                else sum(belief.get(s, 0) for s in design.event(label))
            )
            yield (
                f"P({label})" if given is None else f"P({label} | {given})",
                value,
                found.get(label),
            )


def _representation(record: FullRecord) -> Iterator[Section]:
    example = record.representation
    if example is None:
        return
    unasked = wording.NOT_WORKED_OUT if record.ranges else ""
    shown = list(islice(quantities(record), 2 * MOST_ROWS + 1))
    most = 2 * MOST_ROWS if len(shown) <= 2 * MOST_ROWS else MOST_ROWS // 2
    rows = [
        (name, number_text(value), range_text(found) if found else unasked)
        for name, value, found in shown
    ]
    header = ("", "one example", "all representations" if record.ranges else "")
    parts: list[str | Grid] = [Grid(rows[:most], header)]
    if len(rows) > most:
        parts.append("... and more; --json has them all.")
    found = [each for *_, each in shown if each is not None]
    if len(found) == len(shown) and all(each.pinned for each in found):
        parts.append("The data pin all of these down.")
    else:
        parts.append(
            "The example is not an estimate. It is one representation: a utility and beliefs that "
            "make every comparison."
        )
    if record.ranges and len(record.family.events) > 1 and record.verdict != IF_NULL:
        parts.append("Representations that give no chance to some news are left out.")
    found = [each for each in found if wording.is_informative(each)]
    if any(not (each.outer.low_closed and each.outer.high_closed) for each in found):
        parts.append("A round bracket marks an end that no representation reaches.")
    if gap := max((each.gap for each in found), default=0):
        parts.append(f'A "within" range is proved, and at most {gap:.2g} too wide at either end.')
    if record.ranges and len(found) < len(shown):
        parts.append('To work a range out, ask for it: --range "B | A".')
    if any(isinstance(value, Algebraic) for _, value, _ in shown):
        parts.append("Some of these numbers are irrational; --json has their polynomials.")
    if example.null_events:
        parts.append(f"Null in this example: {listed(example.null_events)}.")
    yield Section("Utility and beliefs", parts)


def _bayes_rule(record: FullRecord) -> Iterator[Section]:
    checks, events = record.bayes_rule, len(record.family.events) - 1
    if checks is None:
        return
    if not events:
        yield Section("Bayes' rule", ["No comparison follows any news, so updating is untested."])
        return
    rows = [(check.event, wording.bayes_in_words(check)) for check in checks]
    parts = cut_short(rows, None, "event", 12 if len(rows) <= MOST_ROWS else 4)
    if len(checks) < events:
        parts.append(
            f"SymPy was given {len(checks):,} of {events:,} events. All were checked exactly."
        )
    yield Section("Bayes' rule, verified in SymPy given the example's utility", parts)
