"""Independence: mixing both sides of comparisons keeps their direction.

It is violated when, at one event, some mixture of comparisons (ties either way round), a strict
one among them, has the same act on both sides. That is a linear system, so this axiom lives here.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from axioms.finding import Witness
from axioms.graphs import Graphs
from axioms.preferences.family import Family
from axioms.support.arrays import (
    Array,
    classes,
    first_of_each,
    matches,
    primitive,
    product,
    renumbered,
)
from axioms.support.numbers import fraction_text
from axioms.support.relation import STRICT, TIE, satisfied
from representations.exact import linear
from representations.exact.budget import Budget
from representations.exact.kernels import rank
from representations.exact.linear import Mixture
from representations.exact.sampling import spread


@dataclass(frozen=True)
class Independence:
    budget: Budget

    def witnesses(self, graphs: Graphs) -> Iterator[Witness]:
        family = graphs.family
        for event in graphs.suspect_events:
            indices = graphs.kept_at(event)
            if len(indices) > 1 and (mixture := self._mixture(family, indices, graphs.suspects)):
                yield _witness(family, mixture)

    def testable(self, graphs: Graphs) -> bool:
        """Some answers violate it exactly when the acts that the pairs connect are dependent."""
        family = graphs.family
        dimension = len(family.states) * (len(family.outcomes) - 1)
        for event in range(len(family.events)):
            acts = graphs.acts_at(event)
            parts, owners = renumbered(graphs.components_at(event))
            spanned = len(acts) - len(parts)
            if spanned > dimension:
                return True
            if spanned > 1:
                self.budget.spend()
                anchors = np.zeros(len(parts), dtype=np.int64)
                anchors[owners] = acts
                offsets = family.differences(acts, anchors[owners])
                if rank(_distinct_columns(offsets)) < spanned:
                    return True
        return False

    def _mixture(self, family: Family, indices: Array, suspects: Array) -> Mixture | None:
        """A mixture of these comparisons that cancels, a pair of them if there is one."""
        pairs, relations = (family.left[indices], family.right[indices]), family.relation[indices]
        rows = _distinct_columns(family.differences(*pairs))
        labels = classes(primitive(np.concatenate([rows, -rows])))
        forward, backward = labels[: len(rows)], labels[len(rows) :]
        strict, ties = np.flatnonzero(relations == STRICT), np.flatnonzero(relations == TIE)
        against = np.append(np.arange(len(rows)), ties)
        strict = strict[first_of_each(forward[strict])]
        i, j = matches(forward[strict], np.append(backward, forward[ties]))
        if i.size:
            sample = np.array([strict[i[0]], against[j[0]]])
        else:
            room = 10 * rows.shape[1] + 500
            sample = np.union1d(
                spread(np.arange(len(rows)), room), spread(np.flatnonzero(suspects[indices]))
            )
        while True:
            answer = linear.solve(rows[sample], relations[sample], self.budget)
            if isinstance(answer, Mixture):
                used = sample[answer.indices]
                scales = family.scales(*pairs)[used].astype(object)
                return Mixture(indices[used], answer.weights.astype(object) * scales)
            failed = np.flatnonzero(~satisfied(product(rows, answer), relations))
            if not failed.size:
                return None
            sample = np.union1d(sample, spread(failed, 1000))


def _distinct_columns(differences: Array) -> Array:
    """Differences between acts as rows, less the columns that repeat others or follow from them."""
    rows = differences[:, :, 1:].reshape(len(differences), -1)
    rows = rows[:, np.any(rows != 0, axis=0)]
    return rows[:, first_of_each(classes(rows.T))]


def _witness(family: Family, mixture: Mixture) -> Witness:
    order = np.argsort(mixture.indices)
    indices, weights = mixture.indices[order].tolist(), mixture.weights[order].tolist()
    total = sum(map(abs, weights))
    shares = [fraction_text(Fraction(abs(weight), total)) for weight in weights]
    sides = [
        (family[i].left, family[i].right)[:: 1 if w > 0 else -1]
        for i, w in zip(indices, weights, strict=True)
    ]
    if sum(map(len, shares)) > 120 or len(shares) > 6:
        mixed = (
            f"A mixture of the {len(shares)} left-hand acts (ties either way round) is the same "
            "act as that mixture of the right-hand ones"
        )
    else:
        better, worse = (
            " + ".join(f"{share} {pair[side]}" for share, pair in zip(shares, sides, strict=True))
            for side in (0, 1)
        )
        mixed = f"The mixture {better} is the same act as {worse}"
    return Witness.of(indices, f"{mixed}, yet these comparisons make it strictly better.")
