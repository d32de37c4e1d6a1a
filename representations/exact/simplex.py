"""The simplex method in integers: slow, and never wrong. It settles what floats cannot see.

This is the revised method, with the inverse of the basis kept exactly, a denominator to a row.
Both phases run as one: the shortfall from the target comes first, and the cost second.
"""

from fractions import Fraction

import numpy as np

from axioms.support.arrays import Array
from representations.exact.budget import Budget


def minimise(
    columns: Array, target: Array, costs: Array, budget: Budget
) -> tuple[dict[int, Fraction] | None, Array]:
    """The cheapest weights y >= 0 with `y @ columns = target`, and prices that prove it.

    With no such weights, returns None and prices p with `columns @ p >= 0 > target @ p`. Otherwise
    p is, up to a positive factor, a best solution of the dual `costs + columns @ p >= 0`.
    The cost must be bounded below.
    """
    flips = np.where(target < 0, -1, 1)
    columns, costs = columns.astype(object) * flips, costs.astype(object)
    size = len(target)
    lengths = np.maximum(np.abs(columns).max(axis=1, initial=0), 1)
    # Each row is [right-hand side, a row of the inverse basis, their common denominator].
    # The last two price the shortfall from the target and, second to that, the cost.
    table = np.zeros((size + 2, size + 2), dtype=object)
    table[:size, 0] = np.abs(target).astype(object)
    table[:size, 1:-1] = np.eye(size, dtype=np.int64).astype(object)
    table[size, :-1] = -table[:size, :-1].sum(axis=0)
    table[:, -1] = 1
    basis: dict[int, int] = {}
    while True:
        budget.spend(100 + (columns.size + table.size) * (0.1 + table[size, -1].bit_length() / 1e3))
        shortfall = columns @ table[size, 1:-1]
        gains = shortfall
        if not np.any(shortfall < 0):
            if table[size, 0]:
                return None, table[size, 1:-1] * flips
            reduced = columns @ table[-1, 1:-1] + costs * table[-1, -1]
            gains = np.where(shortfall == 0, reduced, 0)
            if not np.any(gains < 0):
                break
        improving = np.flatnonzero(gains < 0)
        entering = int(improving[np.argmin((gains[improving] << 20) // lengths[improving])])
        used = np.flatnonzero(columns[entering])
        entries = table[:, 1 + used] @ columns[entering, used]
        entries[-1] += costs[entering] * table[-1, -1]
        leaving = _leaving_row(table, entries, size)
        _pivot(table, entries, leaving)
        basis[leaving] = entering

    weights = {j: Fraction(table[i, 0], table[i, -1]) for i, j in basis.items() if table[i, 0]}
    blocked = shortfall > 0
    enough = max(-(reduced[blocked] // shortfall[blocked]), default=0)
    return weights, (table[-1, 1:-1] + max(enough, 0) * table[size, 1:-1]) * flips


def _leaving_row(table: Array, entries: Array, size: int) -> int:
    """The lexicographic ratio test, which cannot cycle."""
    rows = np.flatnonzero(entries[:size] > 0).tolist()
    for column in table.T:
        if len(rows) == 1:
            break
        ratios = [Fraction(column[row], entries[row]) if column[row] else 0 for row in rows]
        least = min(ratios)
        rows = [row for row, ratio in zip(rows, ratios, strict=True) if ratio == least]
    return rows[0]


def _pivot(table: Array, entries: Array, row: int) -> None:
    table[row, -1] = 0
    others = np.flatnonzero(entries)
    others = others[others != row]
    changed = table[others] * entries[row] - np.outer(entries[others], table[row])
    table[others] = changed // np.gcd.reduce(changed, axis=1, keepdims=True)
    table[row, -1] = entries[row]
