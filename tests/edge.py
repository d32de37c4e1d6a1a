"""Simulated families at the edge of consistency, for the tests and the benchmarks."""

from dataclasses import dataclass

import numpy as np

import bayescheck


@dataclass(frozen=True)
class Edge:
    """`noise` is the error in each judgement, as a share of the spread of the acts' values."""

    states: int
    outcomes: int
    comparisons: int
    utility: str
    noise: float
    lotteries: bool = False

    def __str__(self):
        size = f"{self.states}×{self.outcomes}×{self.comparisons}"
        return f"{size} {self.utility}{' lotteries' * self.lotteries}"


# With this much noise, a family's verdict could go either way.
EDGES = (
    Edge(3, 20, 20, "increasing", 0.5),
    Edge(4, 20, 20, "concave", 0.45),
    Edge(4, 20, 30, "increasing", 0.55),
    Edge(5, 5, 25, "any", 0.7),
    Edge(6, 6, 30, "increasing", 0.5),
    Edge(6, 6, 40, "any", 0.5, lotteries=True),
    Edge(3, 20, 50, "any", 1.1),
    Edge(8, 8, 60, "increasing", 0.4),
    Edge(8, 8, 60, "increasing", 0.5, lotteries=True),
    Edge(8, 8, 60, "any", 0.45),
    Edge(4, 200, 100, "increasing", 0.3),
    Edge(4, 200, 100, "concave", 0.1),
)


def noisy_agent(edge, seed):
    """A Bayesian's choices between random acts, each made with a normal error in the values."""
    random = np.random.default_rng([seed, *map(ord, str(edge))])
    states, outcomes, count = edge.states, edge.outcomes, edge.comparisons
    steps = random.exponential(size=outcomes)
    utility = np.cumsum(np.sort(steps)[::-1] if edge.utility == "concave" else steps)
    if edge.utility == "any":
        utility = random.permutation(utility)
    events = np.ones((states + 1, states), dtype=bool)
    for event in events[1:]:
        event[random.choice(states, random.integers(1, states - 1), replace=False)] = False
    beliefs = events * random.dirichlet(np.full(states, 3))
    beliefs /= beliefs.sum(axis=1, keepdims=True)
    given = np.where(random.random(count) < 0.4, 0, random.integers(1, states + 1, count))

    if edge.lotteries:
        acts = random.multinomial(10, random.dirichlet(np.ones(outcomes), (count, 2, states))) / 10
    else:
        acts = np.eye(outcomes)[random.integers(outcomes, size=(count, 2, states))]
    gaps = ((acts[:, 0] - acts[:, 1]) @ utility * beliefs[given]).sum(axis=1)
    felt = gaps + edge.noise * gaps.std() * random.normal(size=count)
    first = 2 * np.arange(count)
    return bayescheck.from_arrays(
        acts.reshape(-1, states, outcomes),
        first,
        first + 1,
        np.where(gaps == 0, "~", np.where(felt > 0, ">", "<")),
        given - 1,
        events[1:],
        outcomes=list(range(outcomes)),
        assume={"utility": edge.utility},
    )
