"""Linear programmes in floats, by HiGHS."""

import threading

import highspy
import numpy as np
from scipy.sparse import csr_array

from axioms.arrays import Array
from axioms.relation import STRICT, TIE
from representations.deadline import Deadline


def widest_point(rows: Array, relations: Array, deadline: Deadline) -> tuple[Array | None, Array]:
    """A point that meets the unit rows, or None, and a weight for each row that binds."""
    matrix = np.column_stack([rows, -1.0 * (relations == STRICT)])
    margin = np.zeros(matrix.shape[1])
    margin[-1] = 1
    found = _maximise(margin, matrix, np.zeros(len(rows)), relations == TIE, 1, deadline)
    if found is None:
        return None, np.zeros(len(rows))
    point, weights = found
    return (point[:-1] if point[-1] > 1e-11 else None), weights


def largest_ratio(
    rows: Array, relations: Array, above: Array, below: Array, deadline: Deadline
) -> Array | None:
    """A vertex of the closed cone at which `above @ w / below @ w` is largest."""
    floors = np.append(np.zeros(len(rows)), 1)
    equal = np.append(relations == TIE, True)
    found = _maximise(above, np.vstack([rows, below]), floors, equal, np.inf, deadline)
    return None if found is None else found[0]


def run(solver: highspy.Highs, deadline: Deadline) -> None:
    """Solve before the deadline, in a way that Ctrl-C can stop."""
    deadline.check()
    solver.setOptionValue("time_limit", solver.getRunTime() + deadline.remaining)
    solver.HandleUserInterrupt = True
    # HiGHS never looks at signals, so it gets a thread and this one stays free to see them.
    worker = threading.Thread(target=solver.run)
    worker.start()
    try:
        while worker.is_alive():
            worker.join(0.1)
    except BaseException:
        solver.cancelSolve()
        worker.join()
        raise


def quiet_solver() -> highspy.Highs:
    solver = highspy.Highs()
    solver.setOptionValue("output_flag", False)
    solver.setOptionValue("threads", 1)
    return solver


def _maximise(
    gains: Array, matrix: Array, floors: Array, equal: Array, bound: float, deadline: Deadline
) -> tuple[Array, Array] | None:
    """The best point and the rows' multipliers, or None on any status but optimal."""
    solver, width, sparse = quiet_solver(), len(gains), csr_array(matrix)
    solver.setOptionValue("primal_feasibility_tolerance", 1e-10)
    solver.setOptionValue("dual_feasibility_tolerance", 1e-10)
    solver.addVars(width, np.full(width, -bound, float), np.full(width, bound, float))
    solver.changeColsCost(width, np.arange(width, dtype=np.int32), -gains)
    ceilings = np.where(equal, floors, np.inf)
    solver.addRows(
        len(floors), floors, ceilings, sparse.nnz, sparse.indptr[:-1], sparse.indices, sparse.data
    )
    run(solver, deadline)
    deadline.check()
    if solver.getModelStatus() != highspy.HighsModelStatus.kOptimal:
        return None
    solution = solver.getSolution()
    return np.array(solution.col_value), np.array(solution.row_dual)
