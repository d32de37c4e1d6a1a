"""The widest point of a cone, in floats, by Lawson and Hanson's least-distance method.

The shortest w with `rows @ w >= strict` is a non-negative least-squares problem in the rows'
weights. Its residual vanishes exactly when there is no such w, and the weights then say why.
One compiled call does it, with none of the set-up that a linear programme needs.
"""

import numpy as np

from axioms.arrays import Array
from axioms.relation import STRICT, TIE


def suits(rows: Array) -> bool:
    """Whether the call is short. It cannot be interrupted."""
    count, width = rows.shape
    return count * width * min(count, width) < 2e8


def widest_point(rows: Array, relations: Array) -> tuple[Array | None, Array]:
    """A point that meets the unit rows, or None, and a weight for each row that binds."""
    from scipy.optimize import nnls

    count, width = rows.shape
    ties = np.flatnonzero(relations == TIE)
    columns = np.zeros((width + 1, count + len(ties)))
    columns[:width, :count] = rows.T
    columns[:width, count:] = -rows[ties].T
    columns[width, :count] = relations == STRICT
    target = np.zeros(width + 1)
    target[width] = 1
    try:
        both_ways, residual = nnls(columns, target, maxiter=20 * width + 100)
    except RuntimeError:
        return None, np.zeros(count)
    weights = both_ways[:count]
    weights[ties] -= both_ways[count:]
    point = weights @ rows
    # At the solution each strict row's slack is the residual squared. Rounding must not drown it.
    slack = point @ columns[:width] - residual**2 * columns[width]
    return (point if residual > 1e-9 and slack.min() > -0.1 * residual**2 else None), weights
