"""Bayes' rule worked through in numbers."""

from collections.abc import Iterator
from fractions import Fraction

from bayescheck.records.subject import FullRecord
from bayescheck.report.sections import MOST_ROWS, Section, cut_short
from bayescheck.report.wording import number_text, with_decimal

_MOST_EVENTS, _MOST_TERMS = 4, 8  # that are worked through; the rest would repeat the lesson


def prior_times_likelihood(record: FullRecord) -> Iterator[Section]:
    """What the stated odds imply after the conflict's news, or else after each piece of news."""
    conflict = record.conflict.comparisons[:MOST_ROWS] if record.conflict else []
    cited = {record.family[number - 1].given for number in conflict}
    rows: list[tuple[str, ...]] = [
        (
            each.given,
            each.hypothesis,
            with_decimal(each.prior),
            with_decimal(each.joint / each.prior) if each.prior else "",
            with_decimal(each.joint),
            with_decimal(each.total),
            with_decimal(each.joint / each.total),
        )
        for each in record.implied_odds
        if each.given in cited or not cited
    ]
    if rows:
        header = (
            "given",
            "hypothesis",
            "prior",
            "× likelihood",
            "= product",
            "÷ total",
            "= posterior",
        )
        total = "The total adds up the products given that news, and is the news's own chance."
        yield Section("What the stated odds imply", [*cut_short(rows, header, "row"), total])


def derivation(record: FullRecord) -> Iterator[Section]:
    """For each event, the prior's quotient beside the belief that its own comparisons give."""
    example = record.representation
    checks = record.bayes_rule or []
    for check in checks[: _MOST_EVENTS if len(checks) <= MOST_ROWS else 1]:
        if example is None or check.case == "null" or len(check.belief) == 1:
            continue
        mass = sum((example.prior[state] for state in check.belief), Fraction())
        rows = []
        for state, belief in check.belief.items():
            prior = example.prior[state]
            quotient = f"{number_text(prior)} ÷ {number_text(mass)} = {with_decimal(prior / mass)}"
            solved = (
                (number_text(belief), number_text(check.residuals[state]))
                if check.residuals
                else ()
            )
            rows.append((str(state), quotient, *solved))
        header = (
            "state",
            f"P(state) ÷ P({check.event})",
            "solved from its comparisons",
            "difference",
        )
        terms = [number_text(example.prior[state]) for state in check.belief]
        added = (
            " + ".join(terms)
            if len(terms) <= _MOST_TERMS
            else f"the sum over {len(terms):,} states"
        )
        total = f"P({check.event}) = {added} = {with_decimal(mass)}."
        table = cut_short(rows, header[: len(rows[0])], "state", _MOST_TERMS)
        yield Section(f"Bayes' rule given {check.event}", [total, *table])
