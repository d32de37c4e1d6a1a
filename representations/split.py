"""Choose the form whose sign to split on, when the relaxation's W is not of rank one.

If W were θφᵀ, a form on one side would have one sign against every fact on the other. The form
that is furthest from that cuts W off in each of its cases. The candidates are the forms that
occur in the comparisons, since a proof often turns on exactly where one of those is zero, and a
generic one across W's leading direction.
"""

import numpy as np

from axioms.arrays import Array, primitive
from representations.linear import rounded, unit_rows
from representations.system import BELIEFS, TASTES, System

_STRAINED_ROWS = 8


def choose_split(
    system: System, matrix: Array, strain: Array, generic_weight: float
) -> tuple[int, Array, bool] | None:
    """A side, a form in its coordinates, and whether the case where it is zero is worth a branch.

    `strain` says which rows stand in the way of a fit.
    """
    strained = np.argsort(-strain)[:_STRAINED_ROWS]
    tensor = system.tensor[strained[strain[strained] > 0]]
    best: tuple[int, Array, bool] | None = None
    best_score = 1e-9 * np.abs(matrix).max()
    for side in (TASTES, BELIEFS):
        # This side as each fact on the other side sees it. In a product, all would be parallel.
        views = system.cones[1 - side].units @ (matrix if side == TASTES else matrix.T)
        size = system.sizes[side]
        if size < 2 or not len(views):
            continue
        in_data = (tensor if side == TASTES else tensor.transpose(0, 2, 1)).reshape(-1, size)
        if side == TASTES:
            basis = system.cones[TASTES].basis
            i, j = np.triu_indices(min(len(basis), 30), 1)
            in_data = np.concatenate([basis[i] - basis[j], in_data])
        across = np.linalg.svd(views, full_matrices=False)[2][1:2]
        generic = np.array(
            [rounded(each, bits) for each in across for bits in (1, 2, 4, 7, 12, 20)]
        )
        for forms, is_data in ((in_data, True), (generic, False)):
            if not len(forms):
                continue
            values = unit_rows(forms) @ views.T
            scores = np.minimum(
                np.maximum(values, 0).sum(axis=1), np.maximum(-values, 0).sum(axis=1)
            )
            pick = np.argmax(scores >= 0.7 * scores.max())
            score = scores[pick] / np.sqrt(len(views)) * (1 if is_data else generic_weight)
            # Once the smaller side is settled the rest is linear, so halving the larger is waste.
            is_waste = size > 2 * system.sizes[1 - side] > 2 and (side == BELIEFS or not is_data)
            score *= 0.01 if is_waste else 1
            if score > best_score:
                best, best_score = (side, primitive(forms[pick]), is_data), score
    return best
