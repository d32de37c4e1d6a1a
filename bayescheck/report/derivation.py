"""Bayes' rule worked through in numbers."""

from collections.abc import Iterator
from fractions import Fraction

from bayescheck.analysis.result import Result
from bayescheck.report.sections import Section, cut_short
from bayescheck.report.wording import number_text
from representations.theories.assumed import prior_cone

_MOST_EVENTS = 6


def prior_times_likelihood(result: Result) -> Iterator[Section]:
    """What the stated odds imply after each piece of news, where they settle it."""
    family, design = result.family, result.family.design
    basis = prior_cone(design.assumptions, len(family.states)).basis if design.hypotheses else None
    if basis is None or basis.shape[1] != 1:
        return
    weights = basis[:, 0].tolist()

    def mass(states: frozenset[int]) -> Fraction:
        return Fraction(sum(weights[state] for state in states), sum(weights))

    rows: list[tuple[str, ...]] = []
    for given in family.conditioned_on:
        news = design.states_of(given)
        for name in design.hypotheses if mass(news) else ():
            prior, joint = mass(design.states_of(name)), mass(design.states_of(name) & news)
            likelihood = number_text(joint / prior) if prior else ""
            rows.append(
                (
                    given,
                    name,
                    number_text(prior),
                    likelihood,
                    number_text(joint),
                    number_text(joint / mass(news)),
                )
            )
    if rows:
        header = ("given", "hypothesis", "prior", "× likelihood", "= product", "posterior")
        yield Section("What the stated odds imply", cut_short(rows, header, "row"))


def derivation(result: Result) -> Iterator[Section]:
    """For each event, the prior's quotient beside the belief that its own comparisons give."""
    example = result.representation
    for check in (result.bayes_rule or [])[:_MOST_EVENTS]:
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
