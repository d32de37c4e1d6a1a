"""Choose the form whose sign to split on, when the relaxation's W is not of rank one.

If W were θφᵀ, a form on one side would have one sign against every fact on the other. The form
that is furthest from that cuts W off in each of its cases. The candidates are the forms that
occur in the comparisons, since a proof often turns on exactly where one of those is zero, and a
generic one across W's leading direction.
"""

import numpy as np

from axioms.support.arrays import Array, primitive
from representations.bilinear.descent import Iterate
from representations.bilinear.system import BELIEFS, TASTES, System
from representations.exact.linear import rounded, unit_rows

_STRAINED_ROWS = 8


def choose_split(
    system: System, matrix: Array, found: Iterate, generic_weight: float
) -> tuple[int, Array, bool] | None:
    """A side, a form in its coordinates, and whether its being zero is worth a case of its own."""
    best: tuple[int, Array, bool] | None = None
    best_score = 1e-9 * np.abs(matrix).max()
    for side in (TASTES, BELIEFS):
        # This side as each fact on the other side sees it. In a product, all would be parallel.
        views = system.cones[1 - side].units @ (matrix if side == TASTES else matrix.T)
        size = system.sizes[side]
        if size < 2 or not len(views):
            continue
        across = np.linalg.svd(views, full_matrices=False)[2][1:2]
        generic = np.array(
            [rounded(each, bits) for each in across for bits in (1, 2, 4, 7, 12, 20)]
        )
        # Once the smaller side is settled the rest is linear, so halving the larger is waste.
        is_larger = size > 2 * system.sizes[1 - side] > 2
        for forms, is_data, weight in (
            (_forms_in_data(system, side, found), True, 0.3 if is_larger else 1),
            (generic, False, generic_weight * (0.01 if is_larger else 1)),
        ):
            if not len(forms):
                continue
            values = unit_rows(forms) @ views.T
            scores = np.minimum(
                np.maximum(values, 0).sum(axis=1), np.maximum(-values, 0).sum(axis=1)
            )
            pick = np.argmax(scores >= 0.7 * scores.max())
            score = weight * scores[pick] / np.sqrt(len(views))
            if score > best_score:
                best, best_score = (side, primitive(forms[pick]), is_data), score
    return best


def _forms_in_data(system: System, side: int, found: Iterate) -> Array:
    """What the rows that obstruct the fit say of one side, at each of the other's coordinates."""
    strain = found.strain[: len(system.rows)]
    strained = np.argsort(-strain)[:_STRAINED_ROWS]
    tensor = system.tensor[strained[strain[strained] > 0]]
    forms = (tensor if side == TASTES else tensor.transpose(0, 2, 1)).reshape(
        -1, system.sizes[side]
    )
    if side == BELIEFS:
        return forms
    basis = system.cones[TASTES].basis
    i, j = np.triu_indices(min(len(basis), 30), 1)
    return np.concatenate([basis[i] - basis[j], forms])
