"""Expected utility with one prior μ: Bayesian, conservative, or with tastes that vary by state."""

from collections.abc import Mapping
from typing import Any

from axioms.preferences.acts import Act
from axioms.support.errors import InputError, located, quoted, require_known
from axioms.support.numbers import chance
from representations.models.beliefs import (
    Belief,
    Event,
    conditional,
    expectation,
    mass,
    read_belief,
    read_event,
)
from representations.models.model import Model, Payoffs, of_payoffs, read_utility, worth


def bayesian(
    prior: Mapping[Any, Any],
    utility: Mapping[Any, Any],
    if_null: Mapping[Any, Mapping[Any, Any]] | None = None,
) -> Model:
    """Expected utility under μ(· | A). `if_null` gives null events beliefs other than uniform.

    >>> model = bayesian({"a": "1/2", "b": "1/3", "c": "1/6"}, {"lose": 0, "win": 1})
    >>> model.value({"a": "win", "b": "lose", "c": "lose"}, {"a", "b"})
    Fraction(3, 5)
    """
    before = read_belief(prior)
    surprised: dict[Event, Belief] = {}
    for key, chances in (if_null or {}).items():
        with located(f"if_null {quoted(key)}"):
            event, belief = read_event(key, tuple(before)), read_belief(chances, "belief")
            if mass(before, event):
                raise InputError("the event is not null, so Bayes' rule fixes its belief.")
            if mass(belief, event) != 1:
                raise InputError("the belief must put all its mass on the event.")
            surprised[event] = conditional(belief, event)

    def aggregate(payoffs: Payoffs, event: Event) -> Any:
        return expectation(surprised.get(event) or conditional(before, event), payoffs)

    return of_payoffs("Bayesian expected utility", tuple(before), utility, aggregate)


def conservative(prior: Mapping[Any, Any], utility: Mapping[Any, Any], weight: object) -> Model:
    """Expected utility under weight · μ + (1 − weight) · μ(· | A)."""
    before = read_belief(prior)
    with located("weight"):
        kept = chance(weight)

    def aggregate(payoffs: Payoffs, event: Event) -> Any:
        updated = expectation(conditional(before, event), payoffs)
        return kept * expectation(before, payoffs) + (1 - kept) * updated

    return of_payoffs("conservative updating", tuple(before), utility, aggregate)


def state_dependent(prior: Mapping[Any, Any], utilities: Mapping[Any, Mapping[Any, Any]]) -> Model:
    """Expected utility under μ(· | A), with `utilities[state][outcome]`."""
    before = read_belief(prior)
    require_known("state", utilities, before)
    tastes = {}
    for state in before:
        with located(f"utility in {quoted(state)}"):
            tastes[state] = read_utility(utilities.get(state))  # type: ignore[arg-type]
    outcomes = tuple(next(iter(tastes.values())))
    if any(set(utility) != set(outcomes) for utility in tastes.values()):
        raise InputError("every state's utility must list the same outcomes.")

    def valuation(act: Act, event: Event) -> Any:
        payoffs = {state: worth(act[state], tastes[state]) for state in event}
        return expectation(conditional(before, event), payoffs)

    return Model("state-dependent utility", tuple(before), outcomes, valuation)
