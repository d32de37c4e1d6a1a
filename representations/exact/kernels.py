"""Exact linear algebra on integer matrices, by FLINT."""

import flint
import numpy as np

from axioms.support.arrays import Array, integers, primitive


def rank(matrix: Array) -> int:
    return int(flint.fmpz_mat(matrix.tolist()).rank()) if matrix.size else 0


def kernel(matrix: Array) -> tuple[Array, Array]:
    """A basis of the solutions of `matrix @ x = 0`, as columns, and the free coordinates.

    Column j is positive at `free[j]`, and zero at the other free coordinates.
    """
    width = matrix.shape[1]
    if not matrix.size:
        return np.eye(width, dtype=np.int64), np.arange(width)
    reduced, denominator, pivot_count = flint.fmpz_mat(matrix.tolist()).rref()
    pivots: list[int] = []
    free: list[int] = []
    for column in range(width):
        is_pivot = len(pivots) < pivot_count and reduced[len(pivots), column]
        (pivots if is_pivot else free).append(column)
    sign = -1 if denominator < 0 else 1
    basis = np.zeros((len(free), width), dtype=object)
    for vector, column in zip(basis, free, strict=True):
        vector[column] = sign * int(denominator)
        vector[pivots] = [-sign * int(reduced[row, column]) for row in range(pivot_count)]
    return primitive(integers(basis)).T, np.array(free, dtype=np.int64)


def shortest_vector(lattice: list[list[int]]) -> list[int]:
    """A short vector in the lattice that the rows span, by LLL."""
    reduced = flint.fmpz_mat(lattice).lll()
    return [int(reduced[0, column]) for column in range(reduced.ncols())]
