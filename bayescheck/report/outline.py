"""The content of one family's report."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import islice
from typing import Any

from axioms.support.numbers import decimal_text
from bayescheck.analysis.result import Result
from bayescheck.report import wording
from bayescheck.report.derivation import derivation, prior_times_likelihood
from bayescheck.report.sections import MOST_ROWS, Grid, Section, cut_short
from bayescheck.report.wording import TITLES, counted, listed, number_text, range_text
from representations.exact.algebraic import Algebraic
from representations.theories.bayes.verdict import IF_NULL


def result_outline(result: Result, worked: bool = False) -> list[Section]:
    """Ranges and distance are shown if they are known, and Bayes' rule in numbers if `worked`."""
    subject = result.subject
    stated = any(reply.stated is not None for reply in subject.replies)
    whose = f" for {wording.group_text(result)}" if result.group else ""
    return [
        Section(f"Verdict{whose}: {result.verdict}", list(_verdict(result))),
        Section("Assumed", list(wording.assumptions_in_words(subject.design, stated))),
        *_axioms(result),
        *_refutation(result),
        *prior_times_likelihood(result),
        *_mends(result),
        *_updating(result),
        *_representation(result),
        *_bayes_rule(result),
        *(derivation(result) if worked else ()),
    ]


def comparisons_table(result: Result, numbers: Iterable[int]) -> list[str | Grid]:
    def row(number: int) -> tuple[str, ...]:
        each = result.family[number - 1]
        when = "before any news" if each.given is None else f"given {each.given}"
        return result.subject.place(number), when, f"{each.left} {each.relation} {each.right}"

    return cut_short([row(number) for number in numbers], None, "comparison")


def _verdict(result: Result) -> Iterator[str]:
    yield wording.verdict_in_words(result)
    if result.fails_at is not None:
        yield f"Fails at: {TITLES[result.fails_at].lower()}. {wording.FAILURES[result.fails_at]}"
        yield wording.ABOUT_CHOICES
    if len(result.subject.replies) and not result.group:
        yield "All rows were read as one subject's. To part them, use --by."
    if missing := result.subject.missing:
        yield f"{counted(missing, 'blank answer')} counted as missing."
    if retest := result.subject.retest:
        yield wording.retest_in_words(retest)


def _axioms(result: Result) -> Iterator[Section]:
    statuses = [finding.status for finding in result.axioms.values()]
    parts: list[str | Grid] = [
        Grid([(TITLES[name], found.status) for name, found in result.axioms.items()])
    ]
    if "untested" in statuses:
        parts.append(wording.UNTESTED)
    if result.conflict and "violated" not in statuses:
        parts.append("No single axiom is caught, yet these comparisons cannot all be represented.")
    yield Section("Axioms, on the comparisons seen", parts)
    for name, finding in result.axioms.items():
        if finding.witness is not None:
            table = comparisons_table(result, finding.witness.comparisons)
            broad = name == "dynamic_consistency" and not finding.narrow
            note = (
                ["The narrow form, for acts that agree off the event, is not violated."]
                if broad
                else []
            )
            yield Section(f"{TITLES[name]}: violated", [*table, finding.witness.reason, *note])


def _refutation(result: Result) -> Iterator[Section]:
    if result.conflict is not None:
        minimal = "each is needed" if result.conflict_minimal else "--minimal may find fewer"
        parts = [*comparisons_table(result, result.conflict), str(wording.proof_in_words(result))]
        yield Section(f"Conflict: these alone are violated ({minimal})", parts)


def _mends(result: Result) -> Iterator[Section]:
    parts: list[str | Grid] = []
    if other := result.other_prior:
        fits = (
            "Some"
            if other.fits
            else "No"
            if other.verdict == result.verdict
            else "Time ran out to find if some"
        )
        null = ", though only with a null event" if other.verdict == IF_NULL else ""
        parts.append(f"{fits} other prior{wording.KEEPING[other.keeping]} would fit{null}.")
    if slack := result.slack:
        if slack.upper is None:
            parts.append(
                f"Slack of {decimal_text(slack.lower)} percentage points in the stated beliefs is "
                "not enough."
            )
        else:
            parts.append(
                f"The stated beliefs fit if each may be {decimal_text(slack.upper)} percentage "
                f"points off; {decimal_text(slack.lower)} is not enough."
            )
    if (distance := result.known_distance) and distance.upper:
        bounds = wording.bounds_text(distance.lower, distance.upper)
        parts.append(
            f"Distance (Houtman-Maks): {bounds}. The rest are Bayesian once these are dropped:"
        )
        parts += comparisons_table(result, distance.drop)
    elif distance:
        parts.append("Distance (Houtman-Maks): 0. Nothing need be dropped.")
    if parts:
        yield Section("How far off", parts)


def _updating(result: Result) -> Iterator[Section]:
    updating = result.updating
    if updating is None:
        return
    rows: list[tuple[str, ...]] = []
    for event, fitted in updating.fitted.items():
        bayes = updating.bayes[event]
        for state in fitted if fitted != bayes else ():
            by_rule = "undefined" if bayes is None else number_text(bayes[state])
            rows.append(
                (
                    event,
                    str(state),
                    number_text(updating.prior[state]),
                    by_rule,
                    number_text(fitted[state]),
                )
            )
    header = ("given", "state", "prior", "Bayes' rule gives", "a belief that fits")
    utility = listed(
        (f"u({x}) = {number_text(value)}" for x, value in updating.utility.items()), 12
    )
    note = f"This is one example, with {utility}. No other prior does better for all events."
    yield Section(
        "Beliefs that fit each event, beside Bayes' rule", [*cut_short(rows, header, "row"), note]
    )


def quantities(result: Result) -> Iterator[tuple[str, Any, Any]]:
    """Each utility and probability worth showing: its name, an example's value, and its range."""
    example, design, ranges = result.representation, result.family.design, result.known_ranges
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


def _representation(result: Result) -> Iterator[Section]:
    example = result.representation
    if example is None:
        return
    shown = list(islice(quantities(result), 2 * MOST_ROWS + 1))
    rows = [
        (name, number_text(value), range_text(found) if found else "")
        for name, value, found in shown
    ]
    header = ("", "one example", "all representations" if result.known_ranges else "")
    parts: list[str | Grid] = [Grid(rows[: 2 * MOST_ROWS], header)]
    if len(rows) > 2 * MOST_ROWS:
        parts.append("... and more; --json has them all.")
    found = [each for *_, each in shown if each is not None]
    if len(found) == len(shown) and all(each.pinned for each in found):
        parts.append("The data pin all of these down.")
    else:
        parts.append("The example is not an estimate: it is one of the representations that fit.")
    if any(not each.pinned for each in found):
        parts.append("A round bracket marks an end that no representation reaches.")
    if gap := max((each.gap for each in found), default=0):
        parts.append(f'A "within" range is proved, and at most {gap:.2g} too wide at either end.')
    if any(isinstance(value, Algebraic) for _, value, _ in shown):
        parts.append("Some of these numbers are irrational; --json has their polynomials.")
    if example.null_events:
        parts.append(f"Null in this example: {listed(example.null_events)}.")
    yield Section("Utility and beliefs", parts)


def _bayes_rule(result: Result) -> Iterator[Section]:
    checks, events = result.bayes_rule, len(result.family.events) - 1
    if checks is None:
        return
    if not events:
        yield Section("Bayes' rule", ["No comparison follows any news, so updating is untested."])
        return
    parts = cut_short(
        [(check.event, wording.bayes_in_words(check)) for check in checks], None, "event", 12
    )
    if len(checks) < events:
        parts.append(
            f"SymPy had time for {len(checks):,} of {events:,} events. All were checked exactly."
        )
    yield Section("Bayes' rule, verified in SymPy given the example's utility", parts)
