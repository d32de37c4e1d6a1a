"""Facts about one side that follow from the comparisons without cases.

A row that factors as (a·θ)(b·φ) gives b's sign once a's is known, and the other way round. Two rows
may add up to such a one. Ties that leave W little room force linear equations on one side. A
deduction enters a proof, as a split whose other cases the relaxation refutes at once, only if a
leaf uses it.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import repeat

import numpy as np

from axioms.support.arrays import (
    Array,
    classes,
    first_of_each,
    matches,
    primitive,
    product,
    widened,
)
from axioms.support.relation import STRICT, TIE, WEAK
from representations.bilinear.cone import Cone
from representations.bilinear.system import TASTES, System
from representations.exact.kernels import kernel

# Deducing less loses only speed.
_MOST_PAIRS = 500  # their number can be quadratic in the rows
_MOST_UNKNOWNS = 400  # in W, beyond which the exact kernel of the ties costs more than it saves


@dataclass(frozen=True, eq=False)
class Deduction:
    """`fact`, a form on `side`, stands in `relation` to zero, because of these rows of `before`."""

    before: System
    rows: Array
    side: int
    fact: Array
    relation: int
    tag: int


def deduce(system: System, tags: Iterator[int], in_depth: bool) -> tuple[System, list[Deduction]]:
    """The system with what can be deduced, less the rows that then say nothing more.

    Pairs and ties are looked at only `in_depth`, since a case rarely changes what they say.
    """
    deductions: list[Deduction] = []
    if system.is_wide:
        return system, deductions
    if in_depth and system.pinned is None and all(system.sizes):
        system, deductions = _from_pairs(system, tags)
    idle_sides, side = 0, TASTES
    while idle_sides < 2 and system.pinned is None and all(system.sizes):
        system, found = _from_factors(system, side, tags)
        if not found and in_depth:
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
    new = np.flatnonzero(usable)[_unknown(system.cones[side], forms[usable], relations[usable])]
    equal = new[relations[new] == TIE]
    if equal.size:
        # Equalities go first and alone, because they change the coordinates.
        new = np.delete(equal, kernel(forms[equal].T)[1])
    system, found = _learning(system, side, forms[new], relations[new], rows[new, None], tags)
    spent = rows[usable & (known == STRICT) & (not equal.size)]
    return (
        system.only(np.delete(np.arange(len(system.rows)), spent)) if spent.size else system
    ), found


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


def _from_pairs(system: System, tags: Iterator[int]) -> tuple[System, list[Deduction]]:
    facts = taste_facts(system)
    if facts is None:
        return system, []
    is_pair = facts[2][:, 0] != facts[2][:, 1]
    forms, relations, grounds = (each[is_pair] for each in facts)
    if not len(forms):
        return system, []
    new = _unknown(system.cones[TASTES], forms, relations)
    return _learning(system, TASTES, forms[new], relations[new], grounds[new], tags)


def taste_facts(system: System) -> tuple[Array, Array, Array] | None:
    """Inequalities on the utility from rows, and pairs at one event, in which the beliefs cancel.

    Returns their forms, their relations, and two rows for each, which may be the same.
    """
    ties, masses = np.flatnonzero(system.relations == TIE), system.masses
    if masses is None:
        return None
    rows = np.append(np.arange(len(system.rows)), ties)
    tensor, masses = np.concatenate([system.tensor, -system.tensor[ties]]), masses[rows]
    # A row is its event's mass times a level, plus a bet. Opposite bets cancel.
    every, pivots = np.arange(len(rows)), masses.argmax(axis=1)
    tensor, masses = widened(tensor, masses, 2)
    levels, weights = tensor[every, pivots], masses[every, pivots]
    bets = (tensor * weights[:, None, None] - masses[:, :, None] * levels[:, None]).reshape(
        len(rows), system.flat.shape[1]
    )
    sizes = np.abs(np.gcd.reduce(bets, axis=1))
    risky, sure = (np.flatnonzero(kind & (weights > 0)) for kind in (sizes > 0, sizes == 0))
    events = np.tile(classes(masses[risky]), 2)
    shapes = bets[risky] // sizes[risky, None]
    labels = classes(np.column_stack([events, np.concatenate([shapes, -shapes])]))
    i, j = (risky[each] for each in matches(labels[: len(risky)], labels[len(risky) :]))
    i, j = (np.append(each[(i < j) & (rows[i] != rows[j])][:_MOST_PAIRS], sure) for each in (i, j))
    levels, sizes = widened(levels, np.maximum(sizes, 1), 2)
    forms = primitive(levels[i] * sizes[j, None] + levels[j] * sizes[i, None])
    relations = np.maximum(np.maximum(system.relations[rows[i]], system.relations[rows[j]]), WEAK)
    return forms, relations, np.column_stack([rows[i], rows[j]])


def _unknown(cone: Cone, forms: Array, relations: Array) -> Array:
    """Where the forms that tell the cone something new are, each once."""
    sign, known = _known_signs(cone, forms)
    new = np.flatnonzero((sign < 0) | (known < relations) | (relations == TIE))
    return new[first_of_each(classes(np.column_stack([forms[new], relations[new]])))]


def _learning(
    system: System,
    side: int,
    forms: Array,
    relations: Array,
    grounds: Iterable[Array],
    tags: Iterator[int],
) -> tuple[System, list[Deduction]]:
    """The system that knows these forms' signs, all equalities or none, each from its own rows."""
    if not len(forms):
        return system, []
    facts = system.cones[side].lifted(forms)
    found = [
        Deduction(system, rows, side, fact, relation, next(tags))
        for rows, fact, relation in zip(grounds, facts, relations.tolist(), strict=False)
    ]
    labels = np.array([deduction.tag for deduction in found])
    return system.given(side, facts, TIE if relations[0] == TIE else relations, labels), found


def _from_ties(system: System, side: int, tags: Iterator[int]) -> tuple[System, list[Deduction]]:
    ties = np.flatnonzero(system.relations == TIE)
    other = system.cones[1 - side]
    positive = other.forms[other.relations == STRICT][:1]
    if len(ties) < 2 or not positive.size or system.flat.shape[1] > _MOST_UNKNOWNS:
        return system, []
    room = kernel(system.flat[ties])[0].T
    matrices = room.reshape(len(room), *system.sizes)
    # With the other side's positive form applied, every W left is a multiple of this side.
    spanned = product(matrices.transpose(0, 2, 1) if side == TASTES else matrices, positive[0])
    forms = kernel(spanned)[0].T
    return _learning(system, side, forms, np.full(len(forms), TIE), repeat(ties), tags)
