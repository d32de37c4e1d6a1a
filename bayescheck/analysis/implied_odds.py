"""Prior times likelihood, where a design's stated odds settle both."""

from fractions import Fraction

from axioms.preferences.family import Family
from bayescheck.records.subject import ImpliedOdds
from representations.theories.assumed import prior_cone


def implied_odds(family: Family) -> list[ImpliedOdds]:
    """Each hypothesis after each piece of news that has a chance."""
    design = family.design
    if not design.hypotheses or design.assumptions.settings:
        return []
    basis = prior_cone(design.assumptions, len(family.states)).basis
    if basis.shape[1] != 1:
        return []
    weights = basis[:, 0].tolist()

    def mass(*events: str) -> Fraction:
        states = frozenset.intersection(*map(design.states_of, events))
        return Fraction(sum(weights[state] for state in states), sum(weights))

    return [
        ImpliedOdds(given, name, mass(name), mass(name, given), total)
        for given in family.conditioned_on
        if (total := mass(given))
        for name in design.hypotheses
    ]
