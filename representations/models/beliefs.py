"""Probabilities on states, in exact fractions."""

from collections.abc import Collection, Hashable, Iterable, Mapping
from fractions import Fraction
from typing import Any

from axioms.preferences.acts import Lottery
from axioms.support.errors import InputError, located, unknown
from axioms.support.numbers import chance
from representations.exact.algebraic import Algebraic

Event = frozenset[Any]
Belief = Mapping[Any, Fraction]  # a state that is not listed has no mass


def read_event(event: Any, states: tuple[Any, ...]) -> Event:
    """An event from a state, a collection of states, or None for Ω."""
    if event is None:
        return frozenset(states)
    is_state = isinstance(event, Hashable) and event in states
    is_one = is_state or isinstance(event, str) or not isinstance(event, Iterable)
    members = frozenset([event] if is_one else event)
    for stranger in members.difference(states):
        raise unknown("state", stranger, states)
    if not members:
        raise InputError("the event is empty. List at least one state.")
    return members


def read_chance(value: Any) -> Any:
    """A fraction from 0 to 1, or an irrational chance of a model that a search found."""
    return value if isinstance(value, Algebraic) and 0 < value < 1 else chance(value)


def read_belief(chances: Mapping[Any, Any], place: str = "prior") -> dict[Any, Fraction]:
    """Chances that add up to 1, with their zeros kept."""
    with located(place):
        if not isinstance(chances, Mapping) or not chances:
            raise InputError('this should be a table of chances, like {"a": "1/3", "b": "2/3"}.')
        if any(isinstance(each, Algebraic) for each in chances.values()):
            shares = {state: read_chance(each) for state, each in chances.items()}
            if sum(shares.values()) != 1:
                raise InputError("the chances do not add up to 1.")
            return shares
        checked = Lottery(chances)
        return {state: checked[state] for state in chances}


def read_priors(priors: Iterable[Mapping[Any, Any]]) -> tuple[tuple[Any, ...], list[Belief]]:
    """All the states that some priors mention, and the priors."""
    if isinstance(priors, Mapping) or not isinstance(priors, Iterable):
        raise InputError("priors should be a list of priors.")
    read: list[Belief] = [read_belief(each, f"prior {i}") for i, each in enumerate(priors, 1)]
    if not read:
        raise InputError("give at least one prior.")
    return tuple(dict.fromkeys(state for prior in read for state in prior)), read


def mass(belief: Belief, event: Collection[Any]) -> Fraction:
    return sum((share for state, share in belief.items() if state in event), Fraction())


def conditional(belief: Belief, event: Event) -> Belief:
    """Bayes' rule. Where it is silent, on a null event, the states are equally likely."""
    total = mass(belief, event)
    if not total:
        return uniform(event)
    return {state: share / total for state, share in belief.items() if state in event}


def uniform(event: Event) -> Belief:
    return dict.fromkeys(event, Fraction(1, len(event)))


def expectation(belief: Mapping[Any, Any], payoffs: Mapping[Any, Fraction]) -> Any:
    return sum(share * payoffs[state] for state, share in belief.items())
