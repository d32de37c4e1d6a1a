"""The Houtman-Maks count: the fewest answers to drop for the rest to be Bayesian.

A core is a set of answers that is not Bayesian, so one of them must go. The lightest set that
meets the cores found so far is a lower bound. If the rest are then Bayesian it is the answer, and
otherwise they hold a new core.
"""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from axioms.preferences.family import Family
from axioms.support.arrays import Array
from representations.bilinear.proof import Core, Oracle, Refutation
from representations.bilinear.search import solve
from representations.diagnostics.hitting_set import best_packing, lightest, members
from representations.exact.budget import Budget, Exhausted
from representations.theories.bayes.problem import Problem
from representations.theories.bayes.rankings import Cycles, as_outcomes
from representations.theories.bayes.verdict import core_of

# Given the answers dropped: cores among the rest or, if none, the answers that had to go.
Cores = Callable[[int], tuple[list[int], int]]
_MANY = 100


@dataclass(frozen=True)
class Distance:
    """At least `lower` answers must go, and the `upper` that make the comparisons `drop` do."""

    lower: int
    upper: int
    drop: list[int]

    @property
    def exact(self) -> bool:
        return self.lower == self.upper


def distance(
    family: Family,
    answer_of: Array,
    budget: Budget,
    oracle_of: Callable[[Family], Oracle] | None = None,
) -> Distance:
    """`answer_of` numbers each comparison's answer, in order. Repeated answers count each time.

    `oracle_of` gives a family's oracle under a theory other than Bayes.
    """
    links: dict[int, list[tuple[int, ...]]] = {}
    for answer, link in zip(answer_of.tolist(), family.links.tolist(), strict=True):
        links.setdefault(answer, []).append(tuple(link))
    alike: dict[tuple[tuple[int, ...], ...], list[int]] = {}
    for answer, its_links in links.items():
        alike.setdefault(tuple(its_links), []).append(answer)
    # Sorted by name, so that nothing depends on the order of the rows.
    acts, events = family.design.acts.names, family.design.events.names
    items = sorted(
        alike, key=lambda item: [(events[e], acts[f], r, acts[g]) for f, r, g, e in item]
    )
    weights = [len(alike[item]) for item in items]
    lower, dropped = _fewest(_cores(family, items, oracle_of, budget), weights, budget)
    answers = {answer for item in members(dropped) for answer in alike[items[item]]}
    drop = [number for number, answer in enumerate(answer_of.tolist(), 1) if answer in answers]
    return Distance(lower, len(answers), drop)


def _fewest(oracle: Cores, weights: list[int], budget: Budget) -> tuple[int, int]:
    """A lower bound on the weight to drop, and the lightest set found that is enough."""

    def weight(mask: int) -> int:
        return sum([weights[item] for item in members(mask)])

    cores: list[int] = []
    uses = [0] * len(weights)
    lower, best, upper = 0, (1 << len(weights)) - 1, sum(weights)

    def ask(dropped: int) -> list[int]:
        nonlocal best, upper
        budget.spend()
        found, failed = oracle(dropped)
        if not found and weight(failed) < upper:
            best, upper = failed, weight(failed)
        cores.extend(found)
        for item in (item for core in found for item in members(core)):
            uses[item] += 1
        return found

    with suppress(Exhausted):
        # Dropping whole cores gives both bounds soon, which is all that large families may get.
        dropped = 0
        while found := ask(dropped):
            for core in found:
                lower += 0 if core & dropped else min(weights[item] for item in members(core))
                dropped |= core
        if len(weights) > _MANY:
            for item in members(best):
                if best >> item & 1:
                    ask(best ^ 1 << item)
            lower = max(lower, best_packing(cores, weights, budget)[0] if cores else 0)
        while lower < upper:
            hitting = lightest(cores, weights, lower, upper, budget)
            lower = upper if hitting is None else weight(hitting)
            while hitting is not None and lower < upper and (found := ask(hitting)):
                for core in found:
                    if not core & hitting:
                        hitting |= 1 << max(
                            members(core), key=lambda item: uses[item] / weights[item]
                        )
    return lower, best


def _cores(
    family: Family,
    items: list[tuple[tuple[int, ...], ...]],
    oracle_of: Callable[[Family], Oracle] | None,
    budget: Budget,
) -> Cores:
    links = np.array([link for item in items for link in item], dtype=np.int64)
    item_of = np.repeat(np.arange(len(items)), [len(item) for item in items])
    outcomes = None if oracle_of else as_outcomes(family.design, links[:, [0, 2]])
    if outcomes is not None:
        columns = (item_of, outcomes[:, 0], links[:, 1], outcomes[:, 1])
        cycles = Cycles(family.design, list(zip(*(c.tolist() for c in columns), strict=True)))
        return lambda dropped: (cycles.cores(dropped), dropped)

    oracle = (oracle_of or _bayes_oracle)(Family(family.design, links))

    def mask(rows: Array | list[int]) -> int:
        return sum(1 << item for item in set(item_of[rows].tolist()))

    def ask(dropped: int) -> tuple[list[int], int]:
        kept = np.ones(len(items), dtype=bool)
        kept[list(members(dropped))] = False
        found = oracle(np.flatnonzero(kept[item_of]), budget)
        return ([mask(found.comparisons)], 0) if isinstance(found, Core) else ([], mask(found))

    return ask


def _bayes_oracle(family: Family) -> Oracle:
    """Whether comparisons are Bayesian with no null event."""

    def oracle(rows: Array, budget: Budget) -> Core | Array:
        problem = Problem(family, rows)
        outcome = solve(problem, budget)
        if not isinstance(outcome, Refutation):
            return np.flatnonzero(outcome.fails(family, np.arange(len(family))))
        return core_of(problem, outcome)

    return oracle
