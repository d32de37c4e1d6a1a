"""Facts about one side that follow from the comparisons without cases.

A row that factors as (a·θ)(b·φ) gives b's sign once a's is known, and the other way round. Ties
that leave W little room force linear equations on one side. A deduction enters a proof, as a split
whose other cases the relaxation refutes at once, only if a leaf uses it.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from axioms.arrays import Array, classes, first_of_each, primitive, product, widened
from axioms.relation import STRICT, TIE, WEAK
from representations.cone import Cone
from representations.solvers.kernels import kernel
from representations.system import BELIEFS, TASTES, System


@dataclass(frozen=True, eq=False)
class Deduction:
    """`fact`, a form on `side`, stands in `relation` to zero, because of these rows of `before`."""

    before: System
    rows: Array
    side: int
    fact: Array
    relation: int
    tag: int


def deduce(system: System, tags: Iterator[int], from_ties: bool) -> tuple[System, list[Deduction]]:
    """The system with all that can be deduced, less the rows that then say nothing more."""
    deductions: list[Deduction] = []
    idle_sides, side = 0, TASTES
    while idle_sides < 2 and system.pinned is None and all(system.sizes):
        system, found = _from_factors(system, side, tags)
        if not found and from_ties:
            system, found = _from_ties(system, side, tags)
        deductions += found
        idle_sides = 0 if found else idle_sides + 1
        side = 1 - side
    return system, deductions


def _from_factors(system: System, side: int, tags: Iterator[int]) -> tuple[System, list[Deduction]]:
    rows, factors = _factors(system)
    if not rows.size:
        return system, []
    sign, known = _known_signs(system.cones[1 - side], factors[1 - side])
    relations = system.relations[rows]
    usable = (known == STRICT) | ((known == WEAK) & (relations == STRICT))
    forms = factors[side] * sign[:, None]
    own_sign, own = _known_signs(system.cones[side], forms)
    is_new = usable & ((own_sign < 0) | (own < relations) | (relations == TIE))
    # Equalities go first and alone, because they change the coordinates.
    equal = is_new & (relations == TIE)
    new = np.flatnonzero(equal if equal.any() else is_new)
    if not new.size:
        return system, []
    new = new[first_of_each(classes(np.column_stack([forms[new], relations[new]])))]
    if equal.any():
        new = np.delete(new, kernel(forms[new].T)[1])
    facts = system.cones[side].lifted(forms[new])
    found = [
        Deduction(system, rows[[k]], side, fact, int(relations[k]), next(tags))
        for k, fact in zip(new, facts, strict=True)
    ]
    labels = np.array([deduction.tag for deduction in found])
    if equal.any():
        return system.given(side, facts, TIE, labels), found
    spent = rows[usable & (known == STRICT)]
    system = system.given(side, facts, relations[new], labels)
    return system.only(np.delete(np.arange(len(system.rows)), spent)), found


def _factors(system: System) -> tuple[Array, tuple[Array, Array]]:
    """The rows of rank one, and for each a form on beliefs and one on tastes with that product."""
    every = np.arange(len(system.rows))
    i, j = np.unravel_index(
        np.abs(system.units).reshape(system.flat.shape).argmax(axis=1), system.sizes
    )
    columns, lines = widened(system.tensor[every, :, j], system.tensor[every, i])
    pivots = lines[every, j]
    crossed = columns[:, :, None] * lines[:, None, :] == pivots[:, None, None] * system.tensor
    rows = np.flatnonzero(crossed.all(axis=(1, 2)) & (pivots != 0))
    signs = np.where(pivots[rows] > 0, 1, -1)[:, None]
    return rows, (primitive(columns[rows]), primitive(lines[rows]) * signs)


def _known_signs(cone: Cone, forms: Array) -> tuple[Array, Array]:
    """For each form, a sign, and the relation (0 if none) that the signed form is known to have."""
    count, facts = len(forms), primitive(cone.forms)
    both = np.concatenate([forms, -forms])
    distinct, labels = np.unique(classes(np.concatenate([both, facts])), return_inverse=True)
    strongest = np.zeros(len(distinct), dtype=np.int64)
    np.maximum.at(strongest, labels[2 * count :], cone.relations)
    known = strongest[labels[: 2 * count]]
    # A sum of coordinates is as well known as they are.
    axes = np.flatnonzero((np.count_nonzero(facts, axis=1) == 1) & np.any(facts > 0, axis=1))
    by_axis = np.zeros(cone.size, dtype=np.int64)
    np.maximum.at(by_axis, np.argmax(facts[axes] > 0, axis=1), cone.relations[axes])
    is_sum = np.all((both == 0) | ((both > 0) & (by_axis > 0)), axis=1)
    known = np.maximum(known, is_sum * ((both > 0) * by_axis).max(axis=1))
    plus, minus = known[:count], known[count:]
    return np.where(plus >= minus, 1, -1), np.maximum(plus, minus)


def _from_ties(system: System, side: int, tags: Iterator[int]) -> tuple[System, list[Deduction]]:
    ties = np.flatnonzero(system.relations == TIE)
    other = system.cones[1 - side]
    positive = other.forms[other.relations == STRICT][:1]
    if len(ties) < 2 or not positive.size or system.flat.shape[1] > 400:
        return system, []
    room = kernel(system.flat[ties])[0].T
    matrices = room.reshape(len(room), *system.sizes)
    # With the other side's positive form applied, every W left is a multiple of this side.
    spanned = product(matrices.transpose(0, 2, 1) if side == TASTES else matrices, positive[0])
    forms = kernel(spanned)[0].T
    if not len(forms):
        return system, []
    facts = system.cones[side].lifted(forms)
    found = [Deduction(system, ties, side, fact, TIE, next(tags)) for fact in facts]
    return system.given(side, facts, TIE, np.array([each.tag for each in found])), found
