"""Agents, and models: agents that know their states and outcomes and can value one act."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any

from axioms.preferences.acts import Act, Lottery
from axioms.support.errors import InputError, located, quoted, unknown
from axioms.support.numbers import exact
from representations.exact.algebraic import Algebraic
from representations.models.beliefs import Event, read_event

Agent = Callable[[Act, Act, Event], Any]
Valuation = Callable[[Act, Event], Any]
Utility = dict[Any, Any]  # fractions, or the algebraic numbers of a model that a search found
Payoffs = dict[Any, Fraction]  # an act's expected utility in each state


def by_value(value: Valuation) -> Agent:
    """The agent that ranks acts by `value(act, event)`.

    >>> agent = by_value(lambda act, event: min(act[state]["win"] for state in event))
    >>> agent(Act({"a": "win", "b": "lose"}), Act({"a": "lose", "b": "win"}), frozenset("a"))
    Fraction(1, 1)
    """

    def compare(f: Act, g: Act, event: Event) -> Any:
        first, second = value(f, event), value(g, event)
        return 0 if first == second else first - second  # equal infinities tie

    return compare


@dataclass(frozen=True, eq=False)
class Model:
    """Call it as `model(f, g, event)` to compare two acts."""

    name: str
    states: tuple[Any, ...]
    outcomes: tuple[Any, ...]
    valuation: Valuation = field(repr=False)

    def value(self, act: Mapping[Any, Any], event: Any = None) -> Any:
        """The act's value after learning the event: a state, several, or None for Ω."""
        act = act if isinstance(act, Act) else Act(act)
        if set(act) != set(self.states):
            listed = ", ".join(map(str, self.states))
            raise InputError(
                f"the act should give a prize in each of the model's states: {listed}."
            )
        return self.valuation(act, read_event(event, self.states))

    def __call__(self, f: Mapping[Any, Any], g: Mapping[Any, Any], event: Any = None) -> Any:
        return by_value(self.value)(f, g, event)  # type: ignore[arg-type]


def of_payoffs(
    name: str,
    states: tuple[Any, ...],
    utility: Mapping[Any, Any],
    aggregate: Callable[[Payoffs, Event], Any],
) -> Model:
    """A model that takes expected utility in each state, and then combines the states."""
    with located("utility"):
        tastes = read_utility(utility)
        if len(set(tastes.values())) < 2:
            raise InputError("it must not be the same for all outcomes.")

    def valuation(act: Act, event: Event) -> Any:
        # Many states often share one lottery, which costs more to hash than to value.
        prizes = {id(prize): prize for prize in map(act.__getitem__, states)}
        worths = {key: worth(prize, tastes) for key, prize in prizes.items()}
        return aggregate({state: worths[id(act[state])] for state in states}, event)

    return Model(name, states, tuple(tastes), valuation)


def ignores_news(model: Model) -> Model:
    """The agent that keeps its first plan: it ranks acts at every event as the model does at Ω."""
    everything = frozenset(model.states)
    return Model(
        f"{model.name}, ignoring news",
        model.states,
        model.outcomes,
        lambda act, _: model.valuation(act, everything),
    )


def read_utility(utility: Mapping[Any, Any]) -> Utility:
    if not isinstance(utility, Mapping):
        raise InputError('this should give each outcome a number, like {"lose": 0, "win": 1}.')
    tastes = {}
    for outcome, number in utility.items():
        with located(f"outcome {quoted(outcome)}"):
            tastes[outcome] = number if isinstance(number, Algebraic) else exact(number)
    return tastes


def worth(lottery: Lottery, utility: Utility) -> Fraction:
    """A lottery's expected utility."""
    try:
        return sum((lottery[outcome] * utility[outcome] for outcome in lottery), Fraction())
    except KeyError as error:
        raise unknown("outcome", error.args[0], utility) from None
