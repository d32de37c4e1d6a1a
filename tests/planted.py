"""Simulated choices of an agent of each theory, for the tests and the benchmarks."""

from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from itertools import pairwise

import numpy as np

import bayescheck
from axioms.preferences.acts import Act
from representations import models


@dataclass(frozen=True)
class Planted:
    """`slips` comparisons are turned round, which may or may not leave the theory true."""

    theory: str
    states: int
    outcomes: int
    comparisons: int
    slips: int = 0
    ordered: bool = True
    lotteries: bool = False  # as prizes of uncertain acts
    grain: int = 50  # of the agent's numbers; the coarser, the more ties

    def __str__(self):
        size = f"{self.states}×{self.outcomes}×{self.comparisons}"
        traits = ["perturbed" if self.slips else "planted", "ordered" if self.ordered else "any"]
        return " ".join([self.theory, size, *traits, *["lotteries"] * self.lotteries])


def agent(kind, random):
    states, outcomes = [f"s{s}" for s in range(kind.states)], range(kind.outcomes)

    def prior():
        weights = random.integers(1, kind.grain, kind.states).tolist()
        return {s: Fraction(w, sum(weights)) for s, w in zip(states, weights, strict=True)}

    def utility():
        values = np.sort(random.choice(2 * kind.grain, kind.outcomes, replace=False))
        values = values if kind.ordered else random.permutation(values)
        return {f"x{x}": int(values[x]) for x in outcomes}

    if kind.theory == "bayesian":
        return models.bayesian(prior(), utility())
    if kind.theory == "state-dependent":
        return models.state_dependent(prior(), {state: utility() for state in states})
    priors = [prior() for _ in range(3)]
    if kind.theory in ("maxmin", "maxmax"):
        return models.alpha_maxmin(priors, utility(), int(kind.theory == "maxmin"))

    @cache
    def capacity(event):
        """The median of three priors, bent: neither convex nor concave."""
        chance = sorted(sum(p[s] for s in event) for p in priors)[1]
        return (chance + chance**2) / 2

    return choquet_agent(states, capacity, utility(), kind.theory == "dempster-shafer")


def choquet_agent(states, capacity, utility, rest_is_won):
    """By the definition, so that no table of 2ⁿ events is needed."""

    def valuation(act, event):
        won = frozenset(states) - event if rest_is_won else frozenset()
        payoffs = {s: sum(p * utility[x] for x, p in act[s].items()) for s in event}
        levels = sorted({0, *payoffs.values()})
        area = sum(
            (high - low)
            * (capacity(won | {s for s in event if payoffs[s] >= high}) - capacity(won))
            for low, high in pairwise(levels)
        )
        return area / (capacity(won | event) - capacity(won))

    return models.Model("Choquet", tuple(states), tuple(utility), valuation)


def family(kind, seed):
    """Answers at Ω (two in five) and at a few events, on random acts and constant lotteries."""
    random = np.random.default_rng([seed, *map(ord, str(kind))])
    model = agent(kind, random)
    states, outcomes = model.states, model.outcomes

    def lottery():
        tenths = random.multinomial(20, random.dirichlet(np.ones(kind.outcomes))).tolist()
        return {x: Fraction(n, 20) for x, n in zip(outcomes, tenths, strict=True)}

    def prize():
        return lottery() if kind.lotteries else outcomes[random.integers(kind.outcomes)]

    count = max(8, kind.comparisons // 5)
    acts = [Act({state: prize() for state in states}) for _ in range(count)]
    acts += [Act.constant(states, lottery()) for _ in range(count // 2)]
    events = [frozenset(states)]
    for _ in range(min(kind.states, 5)):
        size = random.integers(2, max(3, kind.states))
        events.append(frozenset(random.choice(states, size, replace=False).tolist()))
    value = cache(lambda act, event: model.valuation(acts[act], events[event]))
    rows = []
    for _ in range(kind.comparisons):
        event = 0 if random.random() < 0.4 else int(random.integers(1, len(events)))
        f = int(random.integers(count))
        g = int((f + random.integers(1, len(acts))) % len(acts))
        f, g = sorted((f, g), key=lambda act: value(act, event), reverse=True)
        rows.append(
            [f"f{f}", ">" if value(f, event) > value(g, event) else "~", f"f{g}", f"E{event}"]
        )
    for place in random.choice(len(rows), kind.slips, replace=False):
        rows[place][1] = "<"
    return bayescheck.from_comparisons(
        states,
        outcomes,
        [tuple(row) for row in rows],
        events={f"E{i}": sorted(event) for i, event in enumerate(events)},
        acts={f"f{i}": dict(act) for i, act in enumerate(acts)},
        assume={"utility": "increasing" if kind.ordered else "any"},
    )
