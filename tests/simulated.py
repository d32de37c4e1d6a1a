"""Simulated families, for the tests and the benchmarks."""

from dataclasses import dataclass
from itertools import product

import numpy as np

import bayescheck

SIZES = ((4, 4, 60), (6, 5, 200), (8, 6, 1000), (12, 8, 5000))
AGENTS = ("bayesian", "noisy", "state-dependent", "wrong-update")


@dataclass(frozen=True)
class Kind:
    states: int
    outcomes: int
    comparisons: int
    agent: str
    lotteries: bool
    ties: float
    ordered: bool

    def __str__(self):
        size = f"{self.states}×{self.outcomes}×{self.comparisons}"
        acts, order = (
            "lotteries" if self.lotteries else "sure",
            "ordered" if self.ordered else "any",
        )
        return f"{size} {self.agent} {acts} {'ties' if self.ties else 'no ties'} {order}"


def kinds(sizes=SIZES, ties=(0, 0.1)):
    grid = product(sizes, AGENTS, (True, False), ties, (True, False))
    return [Kind(*size, *rest) for size, *rest in grid]


def simulate(kind, seed):
    """An agent's answers at Ω (two in five) and at as many random events as there are states.

    A noisy agent reverses 5% of them. A state-dependent one has its utility shaken in each state,
    and one that updates wrongly has its prior shaken at each event.
    """
    random = np.random.default_rng([seed, *map(ord, str(kind))])
    states, outcomes, count = kind.states, kind.outcomes, kind.comparisons
    utility = np.sort(random.choice(30 if kind.ties else 1000, outcomes, replace=False))
    utility = np.tile(utility if kind.ordered else random.permutation(utility), (states, 1))
    if kind.agent == "state-dependent":
        spread = np.ptp(utility) // 4 + 1
        utility = utility + random.integers(-spread, spread + 1, utility.shape)
    events = np.ones((states + 1, states), dtype=bool)
    for event in events[1:]:
        event[random.choice(states, random.integers(1, states - 1), replace=False)] = False
    weights = events * random.integers(1, 10 if kind.ties else 100, states)
    if kind.agent == "wrong-update":
        weights[1:] *= random.integers(2, 5, (states, states))

    if kind.lotteries:
        acts = random.multinomial(10, random.dirichlet(np.ones(outcomes), (2000, states)))
    else:
        acts = 10 * np.eye(outcomes, dtype=int)[random.integers(outcomes, size=(2000, states))]
    values = weights @ (acts * utility).sum(axis=2).T
    pool, rows = min(2000, max(40, count // 4)), []
    while len(rows) < count:
        event = 0 if random.random() < 0.4 else random.integers(1, len(events))
        f, g = random.choice(pool, 2, replace=False)
        if len(rows) < kind.ties * count:
            differ = np.any(acts[:, events[event]] != acts[f, events[event]], axis=(1, 2))
            level = np.flatnonzero((values[event] == values[event, f]) & differ)
            if level.size:
                rows.append((f, "~", random.choice(level), event))
            elif random.random() < 0.01:
                rows.append((f, "~", f, event))  # few acts may have no ties at all
        elif values[event, f] != values[event, g]:
            is_slip = kind.agent == "noisy" and random.random() < 0.05
            rows.append(
                (f, ">" if (values[event, f] > values[event, g]) != is_slip else "<", g, event)
            )
    left, relation, right, given = map(
        np.array, zip(*(rows[i] for i in random.permutation(count)), strict=True)
    )
    used, ends = np.unique([left, right], return_inverse=True)
    assume = {"utility": "increasing" if kind.ordered else "any"}
    return bayescheck.from_arrays(
        acts[used] / 10, *ends.reshape(2, -1), relation, given - 1, events[1:], assume=assume
    )


def complete(acts, lotteries=False, reverse=None, states=10, outcomes=4, seed=0):
    """A Bayesian's ranking of the same acts under every event, as chains with ties.

    `reverse` is an event's number (0 is Ω), at which one strict comparison is turned round.
    """
    random = np.random.default_rng(seed)
    utility = np.sort(random.choice(30, outcomes, replace=False))
    if lotteries:
        table = random.multinomial(10, np.ones(outcomes) / outcomes, (acts, states))
    else:
        table = 10 * np.eye(outcomes, dtype=int)[random.integers(outcomes, size=(acts, states))]
    events = (np.arange(2**states - 1, 0, -1)[:, None] >> np.arange(states)) & 1
    values = (events * random.integers(1, 10, states)) @ (table @ utility).T
    order = np.argsort(-values, axis=1, kind="stable")
    ranked = np.take_along_axis(values, order, axis=1)
    relation = np.where(ranked[:, :-1] == ranked[:, 1:], "~", ">")
    if reverse is not None:
        strict = np.flatnonzero(relation[reverse] == ">")
        relation[reverse, strict[len(strict) // 2]] = "<"
    given = np.repeat(np.arange(len(events)), acts - 1)
    return bayescheck.from_arrays(
        table / 10,
        order[:, :-1].ravel(),
        order[:, 1:].ravel(),
        relation.ravel(),
        given,
        events,
        assume={"utility": "increasing"},
    )
