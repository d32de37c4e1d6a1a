"""Bayes' rule worked through in numbers."""

from collections.abc import Iterator
from fractions import Fraction

from bayescheck.records.subject import FullRecord
from bayescheck.report.sections import Section, cut_short
from bayescheck.report.wording import number_text

_MOST_EVENTS = 6


def prior_times_likelihood(record: FullRecord) -> Iterator[Section]:
    """What the stated odds imply after each piece of news, where they settle it."""
    rows: list[tuple[str, ...]] = [
        (
            each.given,
            each.hypothesis,
            number_text(each.prior),
            number_text(each.joint / each.prior) if each.prior else "",
            number_text(each.joint),
            number_text(each.joint / each.total),
        )
        for each in record.implied_odds
    ]
    if rows:
        header = ("given", "hypothesis", "prior", "× likelihood", "= product", "posterior")
        yield Section("What the stated odds imply", cut_short(rows, header, "row"))


def derivation(record: FullRecord) -> Iterator[Section]:
    """For each event, the prior's quotient beside the belief that its own comparisons give."""
    example = record.representation
    for check in (record.bayes_rule or [])[:_MOST_EVENTS]:
        if example is None or check.case == "null" or len(check.belief) == 1:
            continue
        mass = sum((example.prior[state] for state in check.belief), Fraction())
        rows = []
        for state, belief in check.belief.items():
            prior = example.prior[state]
            quotient = f"{number_text(prior)} ÷ {number_text(mass)} = {number_text(prior / mass)}"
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
        yield Section(
            f"Bayes' rule given {check.event}", cut_short(rows, header[: len(rows[0])], "state")
        )
