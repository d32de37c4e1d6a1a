"""Common q-belief on a finite space, and common learning from private signals.

Let B(E) be the states at which every agent gives E a chance of at least q. An event F is common
q-belief on B(F) ∩ B(B(F)) ∩ …, which is the largest E inside B(F) that lies inside B(E).
Everything is in fractions, since a belief of exactly q counts.
"""

import itertools
import math
import operator
from collections import Counter
from collections.abc import Callable, Collection, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from axioms.support.errors import InputError
from axioms.support.numbers import whole_number
from representations.learning import exact, sequences
from representations.learning.exact import Number
from representations.learning.finite import Finite

MOST_STATES = 200_000


@dataclass(frozen=True)
class CommonBelief:
    """`levels[0]` is where everyone q-believes the event, and each next level believes the last."""

    levels: tuple[frozenset, ...]

    @property
    def everyone(self) -> frozenset:
        return self.levels[0]

    @property
    def common(self) -> frozenset:
        return self.levels[-1]


@dataclass(frozen=True)
class CommonLearning:
    """The chances, given the truth, that everyone q-believes it and that it is common q-belief."""

    everyone: Fraction
    common: Fraction


def common_belief(
    prior: Mapping[Any, Number],
    partitions: Sequence[Iterable[Collection[Hashable]]],
    event: Collection[Hashable],
    q: Number,
) -> CommonBelief:
    """Where an event is common q-belief, among agents with one prior and a partition each.

    A cell of chance 0 believes nothing.

    >>> prior = dict.fromkeys("abcd", 0.25)
    >>> found = common_belief(prior, [["ab", "cd"], ["a", "bc", "d"]], event="abc", q=0.6)
    >>> [sorted(level) for level in found.levels]
    [['a', 'b'], ['a'], []]
    """
    weights = exact.fractions(exact.distribution("prior", prior))
    agents = [[frozenset(cell) for cell in partition] for partition in partitions]
    if not agents or any(
        Counter(itertools.chain(*cells)) != Counter(list(weights)) for cells in agents
    ):
        raise InputError("Each agent needs a partition that has every state in exactly one cell.")
    for stranger in set(event) - weights.keys():
        raise InputError(f"The event has {stranger!r}, which is not one of the prior's states.")
    return _fixed_point(_whole_weights(weights), agents, frozenset(event), q)


def common_learning(
    model: Finite, truth: Hashable, draws: int, q: Number, agents: int = 2
) -> CommonLearning:
    """Each agent privately sees `draws` signals, all independent given the hypothesis."""
    if truth not in model.support:
        raise InputError(f"truth must be one of {list(model.support)}, not {truth!r}.")
    agents = whole_number("agents", agents, 1)
    model = model.in_fractions()
    counts = sequences.count_vectors(draws, len(model.signals), len(model.prior), in_floats=False)
    if agents > 64 or len(model.prior) * len(counts) ** agents > MOST_STATES:
        raise InputError(f"That is more than {MOST_STATES:,} states. Take fewer draws or agents.")
    table = sequences.chances_by_hypothesis(model, counts, in_floats=False)
    prior = exact.fractions(model.weights)
    weights = {
        (theta, *seen): prior[theta] * math.prod(chances[list(seen)])
        for theta, chances in zip(model.prior, table, strict=True)
        for seen in itertools.product(range(len(counts)), repeat=agents)
    }
    partitions = [_cells(weights, operator.itemgetter(agent + 1)) for agent in range(agents)]
    true_states = frozenset(state for state in weights if state[0] == truth)
    whole = _whole_weights(weights)
    found = _fixed_point(whole, partitions, true_states, q)
    everyone, common, total = (
        sum(whole[state] for state in states & true_states)
        for states in (found.everyone, found.common, true_states)
    )
    return CommonLearning(Fraction(everyone, total), Fraction(common, total))


def _fixed_point(
    weights: Mapping[Any, int], partitions: list[list[frozenset]], event: frozenset, q: Number
) -> CommonBelief:
    q = exact.decimal("q", exact.chance("q", q))
    cells = [(cell, sum(map(weights.__getitem__, cell))) for cell in itertools.chain(*partitions)]

    def believed(event: frozenset) -> frozenset:
        doubters = (
            cell
            for cell, total in cells
            if not total or sum(map(weights.__getitem__, cell & event)) < q * total
        )
        return frozenset(weights).difference(*doubters)

    levels = [believed(event)]
    while (deeper := levels[-1] & believed(levels[-1])) != levels[-1]:
        levels.append(deeper)
    return CommonBelief(tuple(levels))


def _whole_weights(weights: Mapping[Any, Number]) -> dict[Any, int]:
    scale = math.lcm(*{weight.denominator for weight in weights.values()})
    return {state: w.numerator * (scale // w.denominator) for state, w in weights.items()}


def _cells(states: Iterable[Any], seen: Callable[[Any], int]) -> list[frozenset]:
    return [frozenset(cell) for _, cell in itertools.groupby(sorted(states, key=seen), seen)]
