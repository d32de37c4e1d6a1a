"""Check that a model meets the assumptions and reproduces every comparison, by its definition."""

from collections.abc import Callable, Mapping
from functools import cache, cmp_to_key
from typing import Any

from bayescheck.verify.numbers import reader, stands
from bayescheck.verify.premises import Coefficients, Event, Premises, require

Numbers = Mapping[str, Any]
Worth = Callable[[str, str | None], tuple[Any, Any]]  # of an act at an event, as a ratio


class _Reading:
    def __init__(self, premises: Premises, data: Mapping[str, Any]) -> None:
        self.premises, self.number = premises, reader(data.get("root"))

    def utility(self, table: Numbers) -> Numbers:
        utility = {outcome: self.number(table[outcome]) for outcome in self.premises.outcomes}
        require(max(utility.values()) > min(utility.values()), "the utility is constant")
        _require_facts(self.premises.utility_facts, utility)
        return utility

    def belief(self, table: Numbers, event: Event, name: str) -> Numbers:
        require(table.keys() == event, f"{name} does not list just the states of its event")
        chances = {state: self.number(value) for state, value in table.items()}
        require(min(chances.values()) >= 0, f"{name} is negative")
        require(sum(chances.values()) == 1, f"{name} does not add up to 1")
        return chances

    def prior(self, table: Numbers) -> Numbers:
        prior = self.belief(table, self.premises.everything, "the prior")
        _require_facts(self.premises.prior_facts, prior)
        return prior

    def payoffs(self, utility_in: Callable[[str], Numbers]) -> Callable[[str], Numbers]:
        """An act's expected utility in each state."""
        act = self.premises.act
        return cache(lambda f: {s: _applied(prize, utility_in(s)) for s, prize in act(f).items()})

    def expected(self, prior: Numbers, payoffs: Numbers, given: str | None) -> tuple[Any, Any]:
        event = self.premises.event(given)
        return sum(prior[s] * payoffs[s] for s in event), sum(prior[s] for s in event)

    def replay(self, worth: Worth) -> None:
        worth = cache(worth)
        for each in self.premises.family:
            left, right = worth(each.left, each.given), worth(each.right, each.given)
            require(left[1] > 0, f"{each.given} is null")
            gap = _gap(left, right)
            require(stands(gap, each.relation), f"comparison {each.number} is not reproduced")


def check_representation(premises: Premises, data: Mapping[str, Any], nulls_allowed: bool) -> None:
    """A utility, a prior, and a belief for each event that follows Bayes' rule."""
    read = _Reading(premises, data)
    utility, prior = read.utility(data["utility"]), read.prior(data["prior"])
    payoffs = read.payoffs(lambda _: utility)

    @cache
    def posterior(given: str | None) -> Numbers:
        if given is None:
            return prior
        event = premises.event(given)
        chances = read.belief(data["posteriors"][given], event, f"the belief given {given}")
        mass = sum(prior[state] for state in event)
        require(nulls_allowed or mass > 0, f"{given} is null")
        follows = all(chances[state] * mass == prior[state] for state in event)
        require(follows, f"the belief given {given} does not follow Bayes' rule")
        return chances

    read.replay(lambda act, given: read.expected(posterior(given), payoffs(act), given))


def check_one_prior(premises: Premises, data: Mapping[str, Any], by_state: bool) -> None:
    read = _Reading(premises, data)
    tables = data["utilities"] if by_state else dict.fromkeys(premises.states, data["utility"])
    utilities = {state: read.utility(tables[state]) for state in premises.states}
    prior, payoffs = read.prior(data["prior"]), read.payoffs(utilities.__getitem__)
    read.replay(lambda act, given: read.expected(prior, payoffs(act), given))


def check_prior_set(premises: Premises, data: Mapping[str, Any], pick: Callable[..., Any]) -> None:
    """`pick` is `min` or `max`."""
    read = _Reading(premises, data)
    utility, priors = read.utility(data["utility"]), list(map(read.prior, data["priors"]))
    payoffs = read.payoffs(lambda _: utility)

    def worth(act: str, given: str | None) -> Any:
        ratios = [read.expected(prior, payoffs(act), given) for prior in priors]
        require(all(mass > 0 for _, mass in ratios), f"{given} is null under some prior")
        return pick(ratios, key=cmp_to_key(_gap))

    read.replay(worth)


def check_capacity(premises: Premises, data: Mapping[str, Any], rest_is_won: bool) -> None:
    """An event weighs as much as the heaviest listed one inside it, so weights grow with events."""
    read, everything = _Reading(premises, data), premises.everything
    utility = read.utility(data["utility"])
    payoffs = read.payoffs(lambda _: utility)
    listed = [(frozenset(each["event"]), read.number(each["weight"])) for each in data["capacity"]]
    require(all(event and 0 <= w <= 1 for event, w in listed), "a weight is not that of a capacity")
    listed = sorted([*listed, (everything, 1)], key=lambda pair: pair[1], reverse=True)
    weight = cache(lambda event: next((w for part, w in listed if part <= event), 0))
    facts = premises.capacity_facts
    _require_facts(facts, {event: weight(event) for form, _ in facts for event in form})

    def worth(act: str, given: str | None) -> tuple[Any, Any]:
        event, value = premises.event(given), 0
        start = won = everything - event if rest_is_won else frozenset()
        for state in sorted(event, key=payoffs(act).__getitem__, reverse=True):
            value += payoffs(act)[state] * (weight(won | {state}) - weight(won))
            won |= {state}
        return value, weight(won) - weight(start)

    read.replay(worth)


def _gap(first: tuple[Any, Any], second: tuple[Any, Any]) -> Any:
    """The difference of two ratios, times their positive denominators."""
    return first[0] * second[1] - second[0] * first[1]


def _applied(form: Coefficients, values: Mapping[Any, Any]) -> Any:
    return sum(weight * values[key] for key, weight in form.items())


def _require_facts(facts: list[tuple[Coefficients, str]], values: Mapping[Any, Any]) -> None:
    met = all(stands(_applied(form, values), relation) for form, relation in facts)
    require(met, "an assumption is not met")
