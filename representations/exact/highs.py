"""Linear programmes in floats, by HiGHS."""

from concurrent.futures import ThreadPoolExecutor, wait
from typing import Any

import highspy
import numpy as np
from scipy.sparse import csr_array

from axioms.support.arrays import Array
from axioms.support.relation import STRICT, TIE
from representations.exact.budget import Budget


def widest_point(rows: Array, relations: Array, budget: Budget) -> tuple[Array | None, Array]:
    """A point that meets the unit rows, or None, and a weight for each row that binds."""
    matrix = np.column_stack([rows, -1.0 * (relations == STRICT)])
    margin = np.zeros(matrix.shape[1])
    margin[-1] = 1
    found = _maximise(margin, matrix, np.zeros(len(rows)), relations == TIE, (-1, 1), budget)
    if found is None:
        return None, np.zeros(len(rows))
    point, weights = found
    return (point[:-1] if point[-1] > 1e-11 else None), weights


def largest_ratio(
    rows: Array, relations: Array, above: Array, below: Array, budget: Budget
) -> Array | None:
    """A vertex of the closed cone at which `above @ w / below @ w` is largest."""
    floors = np.append(np.zeros(len(rows)), 1)
    equal = np.append(relations == TIE, True)
    found = _maximise(above, np.vstack([rows, below]), floors, equal, (-np.inf, np.inf), budget)
    return None if found is None else found[0]


def fractional_cover(
    sets: list[list[int]], weights: list[int], budget: Budget
) -> tuple[Array, Array] | None:
    """The lightest shares of items that add up to 1 on each set, and the sets' multipliers."""
    starts = np.cumsum([0, *map(len, sets)])
    matrix = csr_array(
        (np.ones(starts[-1]), np.concatenate(sets), starts), (len(sets), len(weights))
    )
    floors, equal = np.ones(len(sets)), np.zeros(len(sets), dtype=bool)
    return _maximise(-np.array(weights, dtype=float), matrix, floors, equal, (0, np.inf), budget)


def _maximise(
    gains: Array,
    matrix: Any,
    floors: Array,
    equal: Array,
    bounds: tuple[float, float],
    budget: Budget,
) -> tuple[Array, Array] | None:
    """The best point and the rows' multipliers, or None on any status but optimal."""
    budget.spend()
    solver, width, sparse = highspy.Highs(), len(gains), csr_array(matrix)
    is_short = sparse.nnz < 5000
    options = {
        "output_flag": False,
        "presolve": "off" if is_short else "on",
        "primal_feasibility_tolerance": 1e-10,
        "dual_feasibility_tolerance": 1e-10,
        "time_limit": budget.seconds_left,
    }
    for option, value in options.items():
        solver.setOptionValue(option, value)
    solver.addVars(width, np.full(width, bounds[0], float), np.full(width, bounds[1], float))
    solver.changeColsCost(width, np.arange(width, dtype=np.int32), -gains)
    ceilings = np.where(equal, floors, np.inf)
    solver.addRows(
        len(floors), floors, ceilings, sparse.nnz, sparse.indptr[:-1], sparse.indices, sparse.data
    )
    if is_short:
        solver.run()
    else:
        _run_interruptibly(solver)
    budget.spend()
    if solver.getModelStatus() != highspy.HighsModelStatus.kOptimal:
        return None
    solution = solver.getSolution()
    return np.array(solution.col_value), np.array(solution.row_dual)


def _run_interruptibly(solver: highspy.Highs) -> None:
    """HiGHS never looks at signals, so it gets a thread and this one stays free to see Ctrl-C."""
    solver.HandleUserInterrupt = True
    with ThreadPoolExecutor(1) as pool:
        running = pool.submit(solver.run)
        try:
            while not wait([running], timeout=0.1).done:
                pass
        except BaseException:
            solver.cancelSolve()
            raise
