"""The linear relaxation: put W = θφᵀ and forget its rank.

Every comparison is linear in W, and so is the product of a fact on beliefs with a fact on tastes.
A mixture of these that adds up to zero refutes the system.
"""

import numpy as np

from axioms.support.arrays import Array, product, widened
from axioms.support.relation import STRICT, satisfied
from representations.bilinear.proof import Leaf, Product, Refutation
from representations.bilinear.system import BELIEFS, TASTES, System
from representations.exact import linear
from representations.exact.budget import Budget
from representations.exact.linear import Mixture

_FEW_PRODUCTS = 200


def relax(system: System, budget: Budget, exactly: bool = False) -> Refutation | Array | None:
    """A refutation, or a W. Unless `exactly`, W is in floats, and None if they see neither."""
    beliefs, tastes = system.cones
    kinds = np.minimum.outer(beliefs.relations, tastes.relations)
    chosen = np.ones(kinds.shape, dtype=bool)
    if kinds.size > _FEW_PRODUCTS and system.pinned is None:
        # The first facts bound the coordinates. Other products join once W breaks them.
        chosen[beliefs.size + 1 :] = chosen[:, 2 * tastes.size :] = False
    while True:
        i, j = np.nonzero(chosen)
        left, right = widened(beliefs.forms[i], tastes.forms[j])
        products = (left[:, :, None] * right[:, None, :]).reshape(len(i), system.flat.shape[1])
        rows, relations = (
            np.concatenate([system.flat, products]),
            np.append(system.relations, kinds[i, j]),
        )
        answer = (linear.solve if exactly else linear.guess)(rows, relations, budget)
        if isinstance(answer, Mixture):
            return leaf(system, answer, i, j)
        matrix = None if answer is None else answer.reshape(system.sizes)
        if matrix is None or chosen.all():
            break
        if exactly:
            slack = np.where(
                satisfied(product(product(beliefs.forms, matrix), tastes.forms.T), kinds), 0, -1
            )
        else:
            slack = beliefs.units @ matrix @ tastes.units.T / np.abs(matrix).max()
            slack += np.where(kinds == STRICT, -1e-9, 1e-9)
        slack[chosen] = 0
        broken = np.flatnonzero(slack < 0)
        if not broken.size:
            break
        chosen.flat[broken[np.argsort(slack.flat[broken])[: matrix.size + 20]]] = True
    return matrix


def leaf(system: System, mixture: Mixture, i: Array, j: Array) -> Refutation:
    """The refutation by a mixture of the rows and, after them, the products of facts i and j."""
    problem, (beliefs, tastes) = system.problem, system.cones
    is_row = mixture.indices < len(system.rows)
    rows, products = system.rows[mixture.indices[is_row]], mixture.indices[~is_row]
    i, j = i[products - len(system.rows)], j[products - len(system.rows)]
    terms = rows.tolist(), problem.owners(rows).tolist(), mixture.weights[is_row].tolist()
    forms = map(system.belief_form, beliefs.facts[i])
    found = Leaf(
        sorted(zip(*terms, strict=True)),
        list(map(Product, forms, tastes.facts[j], mixture.weights[~is_row].tolist())),
    )
    return problem.refutation(found, beliefs, tastes, i, j)


def rank_one(system: System, matrix: Array) -> tuple[Array, Array]:
    """Float beliefs and tastes whose product is near W."""
    left, _, right = np.linalg.svd(matrix, full_matrices=False)
    beliefs, tastes = left[:, 0], right[0]
    inward = system.cones[BELIEFS].units.sum(axis=0) @ beliefs
    return (beliefs, tastes) if inward >= 0 else (-beliefs, -tastes)


def factors(system: System, matrix: Array) -> tuple[Array, Array]:
    """The exact beliefs and tastes of a W that meets a linear system."""
    side = system.pinned
    assert side is not None
    cone = system.cones[side]
    sign = 1 if cone.forms[cone.relations == STRICT][0, 0] > 0 else -1
    fixed, free = np.array([sign]), sign * matrix.ravel()
    return (free, fixed) if side == TASTES else (fixed, free)
