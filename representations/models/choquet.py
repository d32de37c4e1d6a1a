"""Choquet expected utility under a capacity ν, which grows with its event from 0 to 1.

After learning A, an event B has

- naive Bayes: ν(B ∩ A) / ν(A);
- Dempster-Shafer: (ν(B ∪ Aᶜ) − ν(Aᶜ)) / (1 − ν(Aᶜ)).
"""

from collections.abc import Callable, Hashable, Iterable, Mapping
from fractions import Fraction
from functools import lru_cache
from itertools import combinations
from typing import Any

from axioms.support.errors import InputError, located, quoted, unknown
from axioms.support.numbers import chance
from representations.models.beliefs import Event, expectation, read_chance, read_event, uniform
from representations.models.model import Model, Payoffs, of_payoffs

MAX_STATES = 12
UPDATING = ("naive_bayes", "dempster_shafer")
Capacity = Mapping[Any, Any] | Callable[[Event], Any]


def choquet(
    states: Iterable[Hashable],
    capacity: Capacity,
    utility: Mapping[Any, Any],
    updating: str = "naive_bayes",
    *,
    partial: bool = False,
) -> Model:
    """`capacity` is a function of an event, or a table of all events but ∅ and Ω.

    A `partial` table, which may be on any number of states, lists only some events. Each of the
    others weighs as much as the heaviest listed one inside it.

    >>> model = choquet(["a", "b"], {"a": "1/4", "b": "1/4"}, {"lose": 0, "win": 1})
    >>> model.value({"a": "win", "b": "lose"})
    Fraction(1, 4)
    """
    listed = tuple(dict.fromkeys(states))
    if updating not in UPDATING:
        raise unknown("updating rule", updating, UPDATING)
    with located("capacity"):
        weight = (_read_partial if partial else _read_capacity)(listed, capacity)

    def aggregate(payoffs: Payoffs, event: Event) -> Fraction:
        # Both rules integrate over A alone; Dempster-Shafer counts the rest as already won.
        won = frozenset(listed) - event if updating == "dempster_shafer" else frozenset()
        total = weight(won | event) - weight(won)
        if not total:
            return expectation(uniform(event), payoffs)
        value = Fraction()
        for state in sorted(event, key=payoffs.__getitem__, reverse=True):
            value += payoffs[state] * (weight(won | {state}) - weight(won))
            won |= {state}
        return value / total

    return of_payoffs(f"Choquet, {updating}", listed, utility, aggregate)


def _read_capacity(states: tuple[Any, ...], capacity: Capacity) -> Callable[[Event], Any]:
    if not 1 <= len(states) <= MAX_STATES:
        raise InputError(f"it takes from 1 to {MAX_STATES} states, not {len(states):,}.")
    everything = frozenset(states)
    events = [frozenset(each) for n in range(len(states) + 1) for each in combinations(states, n)]
    given: dict[Event, Any] = {frozenset(): 0, everything: 1}
    if isinstance(capacity, Mapping):
        for key, number in capacity.items():
            given[frozenset() if key in ((), frozenset()) else read_event(key, states)] = number
    else:
        given |= {event: capacity(event) for event in events[1:]}
    weight: dict[Event, Fraction] = {}
    for event in events:
        with located(f"event {quoted(', '.join(str(s) for s in states if s in event))}"):
            if event not in given:
                raise InputError("no number is given.")
            weight[event] = chance(given[event])
            for state in (state for state in event if weight[event - {state}] > weight[event]):
                raise InputError(f"it has less weight with {quoted(state)} than without.")
    if weight[frozenset()] != 0 or weight[everything] != 1:
        raise InputError("the empty event must have weight 0, and all states together 1.")
    return weight.__getitem__


def _read_partial(states: tuple[Any, ...], capacity: Capacity) -> Callable[[Event], Any]:
    if not isinstance(capacity, Mapping):
        raise InputError("a partial capacity is a table of events, not a function.")
    listed = {frozenset(states): Fraction(1)}
    for key, number in capacity.items():
        with located(f"event {quoted(key)}"):
            listed[read_event(key, states)] = read_chance(number)
    heaviest_first = sorted(listed, key=listed.__getitem__, reverse=True)

    @lru_cache(maxsize=1 << 16)
    def weight(event: Event) -> Any:
        return next((listed[part] for part in heaviest_first if part <= event), Fraction())

    if listed[frozenset(states)] != 1:
        raise InputError("all states together must have weight 1.")
    for event in (event for event, number in listed.items() if weight(event) != number):
        names = quoted(", ".join(str(state) for state in states if state in event))
        raise InputError(f"the event {names} has less weight than one inside it.")
    return weight
