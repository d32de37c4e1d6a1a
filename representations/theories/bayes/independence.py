"""Independence: mixing both sides of comparisons keeps their direction.

It is violated when, at one event, some mixture of comparisons (ties either way round), a strict
one among them, has the same act on both sides. That is a linear system, so this axiom lives here.
"""

from collections import Counter
from collections.abc import Iterator
from fractions import Fraction
from functools import cached_property
from itertools import pairwise

import numpy as np

from axioms.finding import Witness
from axioms.graphs import Graphs
from axioms.preferences.family import Family
from axioms.support.arrays import (
    Array,
    batches,
    classes,
    first_of_each,
    matches,
    primitive,
    product,
)
from axioms.support.numbers import fraction_text
from axioms.support.relation import STRICT, TIE, satisfied
from representations.exact import linear
from representations.exact.budget import Budget
from representations.exact.kernels import rank
from representations.exact.linear import Mixture
from representations.exact.sampling import generate_rows, spread

_SMALL = 2_000  # entries up to which a rank is quicker than looking for repeated columns
_PEELINGS = 3  # rounds of dropping rows before a rank is taken; only speed rests on it


class Independence:
    """Some answers at an event violate it exactly when the acts that its pairs connect are
    affinely dependent, so only such events are searched."""

    def __init__(self, graphs: Graphs, budget: Budget) -> None:
        self.graphs, self.family, self.budget = graphs, graphs.family, budget
        self._is_dependent: dict[int, bool] = {}

    def testable(self, graphs: Graphs) -> bool:
        return any(self._dependent(np.arange(len(self.family.events))))

    def witnesses(self, graphs: Graphs) -> Iterator[Witness]:
        events = np.flatnonzero(graphs.may_witness)
        for event, is_dependent in zip(events, self._dependent(events), strict=True):
            indices = self.family.by_event[event]
            indices = indices[~graphs.set_aside[indices]]
            if is_dependent and len(indices) > 1 and (mixture := self._mixture(indices)):
                yield _witness(self.family, mixture)

    def in_doubt(self, graphs: Graphs) -> bool:
        return any(self._dependent(np.unique(self.family.event[graphs.contradictory])))

    @cached_property
    def _offsets(self) -> tuple[Array, Array, list[slice]]:
        """Each act less one other of its component, as two acts; and which belong to each event."""
        graphs, component = self.graphs, self.graphs.whole.component
        nodes = np.arange(len(component))
        anchors = np.zeros(len(component), dtype=np.int64)
        anchors[component] = nodes
        nodes = nodes[anchors[component] != nodes]
        ends = nodes.searchsorted(graphs.first_node).tolist()
        by_event = [slice(*each) for each in pairwise(ends)]
        return graphs.node_act[nodes], graphs.node_act[anchors[component[nodes]]], by_event

    @cached_property
    def _all_offsets(self) -> Array | None:
        """The offsets as rows, if it is cheap to make them all at once."""
        acts, anchors, _ = self._offsets
        return self._rows(acts, anchors) if len(acts) * self._dimension < 100 * _SMALL else None

    @cached_property
    def _dimension(self) -> int:
        return len(self.family.distinct_states) * (len(self.family.outcomes) - 1)

    def _dependent(self, events: Array) -> Iterator[bool]:
        acts, anchors, by_event = self._offsets
        for event in events.tolist():
            own = by_event[event]
            count = own.stop - own.start
            if count < 2 or count > self._dimension:
                yield count > 1
                continue
            if event not in self._is_dependent:
                made = self._all_offsets
                rows = self._rows(acts[own], anchors[own]) if made is None else made[own]
                rows = rows if rows.size < _SMALL else _entangled(_distinct_columns(rows))
                self.graphs.count_work(rows.size * (10 + len(rows) / 10))
                self._is_dependent[event] = rank(rows) < len(rows)
            yield self._is_dependent[event]

    def _rows(self, left: Array, right: Array) -> Array:
        """Differences between acts, as rows of their chances of all outcomes but the first.

        Columns of zeros are dropped a few states at a time, since with many outcomes most are.
        """
        parts, width = [], len(left) * len(self.family.outcomes)
        for states in batches(self.family.distinct_states, width):
            self.graphs.count_work(3 * width * len(states))
            part = self.family.differences(left, right, states=states)[:, :, 1:]
            part = part.reshape(len(left), -1)
            parts.append(part[:, np.any(part != 0, axis=0)])
        return np.concatenate(parts, axis=1)

    def _mixture(self, indices: Array) -> Mixture | None:
        """A mixture of these comparisons that cancels, a pair of them if there is one."""
        family = self.family
        pairs, relations = (family.left[indices], family.right[indices]), family.relation[indices]
        rows = _distinct_columns(self._rows(*pairs))
        labels = classes(primitive(np.concatenate([rows, -rows])))
        forward, backward = labels[: len(rows)], labels[len(rows) :]
        strict, ties = np.flatnonzero(relations == STRICT), np.flatnonzero(relations == TIE)
        against = np.append(np.arange(len(rows)), ties)
        strict = strict[first_of_each(forward[strict])]
        i, j = matches(forward[strict], np.append(backward, forward[ties]))
        if i.size:
            sample = np.array([strict[i[0]], against[j[0]]])
        else:
            room = 10 * rows.shape[1] + 500  # usually enough to settle it; only speed rests on it
            suspects = np.flatnonzero(self.graphs.suspects[indices])
            sample = np.union1d(spread(np.arange(len(rows)), room), spread(suspects))

        def solve(sample: Array) -> Mixture | Array:
            answer = linear.solve(rows[sample], relations[sample], self.budget)
            if not isinstance(answer, Mixture):
                return answer
            used = sample[answer.indices]
            scales = family.scales(*pairs)[used].astype(object)
            return Mixture(indices[used], answer.weights.astype(object) * scales)

        def failed(answer: Mixture | Array) -> Array:
            if isinstance(answer, Mixture):
                return indices[:0]
            return np.flatnonzero(~satisfied(product(rows, answer), relations))

        answer = generate_rows(sample, solve, failed, batch=1000)
        return answer if isinstance(answer, Mixture) else None


def _distinct_columns(rows: Array) -> Array:
    return rows[:, first_of_each(classes(rows.T))]


def _entangled(rows: Array) -> Array:
    """The rows that may be in a dependency: one that alone uses some column is in none."""
    used, kept = rows != 0, np.ones(len(rows), dtype=bool)
    for _ in range(_PEELINGS):
        kept[kept] = ~used[kept][:, used[kept].sum(axis=0) == 1].any(axis=1)
    return rows[kept][:, used[kept].any(axis=0)]


def _witness(family: Family, mixture: Mixture) -> Witness:
    order = np.argsort(mixture.indices)
    indices, weights = mixture.indices[order].tolist(), mixture.weights[order].tolist()
    total = sum(map(abs, weights))
    sides: tuple[Counter[str], ...] = Counter(), Counter()
    for index, weight in zip(indices, weights, strict=True):
        names = (family[index].left, family[index].right)[:: 1 if weight > 0 else -1]
        for side, name in zip(sides, names, strict=True):
            side[name] += abs(weight)
    shares = [fraction_text(Fraction(abs(weight), total)) for weight in weights]
    if sum(map(len, shares)) > 120 or len(shares) > 6:
        mixed = (
            f"A mixture of the {len(shares)} acts ranked higher (either one, in a tie) is the same "
            "act as that mixture of those ranked lower"
        )
    else:
        better, worse = (
            " + ".join(
                name if weight == total else f"{fraction_text(Fraction(weight, total))} {name}"
                for name, weight in side.items()
            )
            for side in sides
        )
        mixed = f"The mixture {better} is the same act as {worse}"
    return Witness.of(indices, f"{mixed}, yet these comparisons make it strictly better.")
