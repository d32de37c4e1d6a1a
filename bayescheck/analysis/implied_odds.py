"""Prior times likelihood, where a design's stated odds settle both."""

from fractions import Fraction

from axioms.preferences.assumptions import States
from axioms.preferences.family import Family
from bayescheck.records.subject import ImpliedOdds
from representations.theories.assumed import prior_cone


def implied_odds(family: Family) -> list[ImpliedOdds]:
    """Each hypothesis after each piece of news that has a chance, within the news's setting."""
    design = family.design
    if not design.hypotheses:
        return []
    basis = prior_cone(design.assumptions, len(family.states)).basis
    if basis.shape[1] != 1:
        return []
    weights = basis[:, 0].tolist()

    def mass(states: States) -> int:
        return sum(weights[state] for state in states)

    settings = [states for _, states in design.assumptions.settings]
    hypotheses = {name: design.states_of(name) for name in design.hypotheses}
    implied = []
    for given in family.conditioned_on:
        news = design.states_of(given)
        start = min((each for each in settings if news <= each), key=len, default=design.events[0])
        if news == start or not mass(news):
            continue
        for name, states in hypotheses.items():
            parts = (states & start, states & news, news)
            implied.append(
                ImpliedOdds(given, name, *(Fraction(mass(part), mass(start)) for part in parts))
            )
    return implied
