"""A stronger relaxation, whose multipliers are linear in one side (Sherali and Adams, 1990).

Some rows contradict each other only when they are multiplied together, as θ₁φ₁ > θ₂φ₂, θ₂φ₃ > θ₃φ₁
and θ₃φ₂ > θ₁φ₃ do. Their margin is zero along a curve, which no cuts can follow. But the rows times
φ₃, φ₂ and φ₁ add up to zero. So multiply every row, and every fact on one side, by each fact on
that side. That is a bilinear system again, in θ and φφᵀ or in φ and θθᵀ, and is relaxed as usual.
"""

from dataclasses import replace

import numpy as np

from axioms.support.arrays import Array, widened
from axioms.support.relation import STRICT
from representations.bilinear.cells import Frame
from representations.bilinear.cone import NOT_NULL, Cone
from representations.bilinear.proof import Leaf, Multiples, Refutation
from representations.bilinear.relaxation import leaf, mixture_terms
from representations.bilinear.system import TASTES, System
from representations.exact.budget import Budget
from representations.exact.linear import Mixture
from representations.exact.margins import MarginProgramme


def multipliers(cone: Cone) -> Array:
    """The coordinates of a framed cone, and the facts that do not follow from their signs."""
    return np.union1d(cone.axes, np.flatnonzero(cone.forms.min(axis=1) < 0))


def refute_by_multiples(
    system: System, side: int, programme: MarginProgramme, budget: Budget
) -> tuple[Refutation, int | None] | None:
    """A refutation of a framed system, and any weak fact on this side that it supposes positive."""
    cone = system.cones[side]
    facts = multipliers(cone)
    pairs = facts[np.array(np.triu_indices(len(facts)))]
    lifted = _lifted(system, side, facts, pairs)
    budget.spend(500 + lifted.tensor.size / 5)
    cell = Frame(lifted, [], programme).whole(budget)
    found = None if cell.margin else cell.mixture(lifted, budget)
    if found is None:
        return None

    # Each term goes to the part of its multiplier, as a row or as a product of two facts.
    mixture, i, j = found
    count, is_row = len(system.rows), mixture.indices < len(lifted.rows)
    rows, by = np.divmod(mixture.indices[is_row], len(facts))
    products = mixture.indices[~is_row] - len(lifted.rows)
    indices, by = np.append(rows, count + products), np.append(facts[by], pairs[0, j[products]])
    i, j = (i, pairs[1, j]) if side == TASTES else (pairs[1, j], i)
    is_strict = mixture_terms(system, indices, i, j)[1] == STRICT
    parts = {
        fact: leaf(system, Mixture(indices[by == fact], mixture.weights[by == fact]), i, j, False)
        for fact in np.unique(by).tolist()
    }
    is_positive = (cone.relations == STRICT) & (cone.tags != NOT_NULL)
    positive = min(
        np.unique(by[is_strict]).tolist(),
        key=lambda fact: (not is_positive[fact], len(parts[fact].needs)),
    )
    sums = [
        (cone.facts[k] if side == TASTES else system.belief_form(cone.facts[k]), part.proof)
        for k, part in parts.items()
        if isinstance(part.proof, Leaf)
    ]
    tags = frozenset(cone.tags[list(parts)].tolist()).union(*(p.tags for p in parts.values()))
    refutation = Refutation(Multiples(sums), tags, parts[positive].needs)
    return refutation, None if is_positive[positive] else positive


def _lifted(system: System, side: int, facts: Array, pairs: Array) -> System:
    """Each row times each of these facts, taken as positive. The pairs' products are its facts."""
    cone, other = system.cones[side], system.cones[1 - side]
    tensor = system.tensor if side == TASTES else system.tensor.transpose(0, 2, 1)
    squares = _times(*cone.forms[pairs])
    unit, relations = np.eye(squares.shape[1], dtype=np.int64), cone.relations[pairs].min(axis=0)
    tensor = _times(tensor[:, None], cone.forms[facts, None])
    return replace(
        system,
        rows=np.repeat(system.rows, len(facts)),
        tensor=tensor.reshape(-1, other.size, len(unit)),
        relations=np.repeat(system.relations, len(facts)),
        cones=(other, Cone(unit, unit, squares, squares, relations, 0 * relations)),
    )


def _times(first: Array, second: Array) -> Array:
    """Products of linear forms, as coefficients of the monomials of degree two."""
    first, second = widened(first, second, 2)
    a, b = np.triu_indices(first.shape[-1])
    return first[..., a] * second[..., b] + first[..., b] * second[..., a] * (a != b)
