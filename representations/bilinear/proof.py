"""Proofs that no representation exists: a tree of cases, with a contradiction at each leaf.

A form on beliefs is a mapping from an event to a vector on states, which applies to that event's
belief; event 0's is the prior.
"""

from collections.abc import Iterator
from dataclasses import dataclass

from axioms.support.arrays import Array

BeliefForm = dict[int, Array]


@dataclass(frozen=True, eq=False)
class Product:
    """A form on beliefs times a form on utility, each known not to be negative."""

    belief: BeliefForm
    utility: Array
    weight: int


@dataclass(frozen=True, eq=False)
class Leaf:
    """Terms that are not negative, one of them positive, and that add up to zero.

    A comparison's term is (its index, the event whose belief it is read under, its weight).
    """

    comparisons: list[tuple[int, int, int]]
    products: list[Product]


@dataclass(frozen=True, eq=False)
class Split:
    """Cases on the sign of a form, by relation: ">", ">=", "=", "<=" or "<"."""

    form: BeliefForm | Array
    cases: dict[str, "Proof"]


@dataclass(frozen=True, eq=False)
class Worst:
    """Cases on which outcome is worst, in a utility that is not constant."""

    cases: dict[int, "Proof"]


@dataclass(frozen=True, eq=False)
class Trusted:
    """A case that Z3 refuted from these comparisons, with no proof that others can check."""

    comparisons: list[int]


Proof = Leaf | Split | Worst | Trusted


def leaves(proof: Proof) -> Iterator[Leaf | Trusted]:
    pending = [proof]
    while pending:
        step = pending.pop()
        if isinstance(step, Leaf | Trusted):
            yield step
        else:
            pending += step.cases.values()


def comparisons_used(proof: Proof) -> list[int]:
    """The indices of the comparisons that the proof rests on."""
    used: set[int] = set()
    for leaf in leaves(proof):
        used.update(
            leaf.comparisons if isinstance(leaf, Trusted) else (c[0] for c in leaf.comparisons)
        )
    return sorted(used)


def is_independent(proof: Proof) -> bool:
    """Whether the proof can be checked without trusting a solver."""
    return all(isinstance(leaf, Leaf) for leaf in leaves(proof))


@dataclass(frozen=True, eq=False)
class Refutation:
    """A proof, with the tags of the cases it uses and the sets of states it needs to have mass.

    One that does not use the prior holds whichever events are null.
    """

    proof: Proof
    tags: frozenset[int]
    needs: frozenset[frozenset[int]]
    uses_prior: bool = True
