"""The relaxation of a system within a cell, which is its two cones with some cuts, in floats.

In coordinates that are themselves facts, W = θφᵀ has no negative entry, and its entries can add up
to 1. The cell's margin is the most by which such a W can meet the strict rows while it meets the
other rows and the products of the facts. With no margin the cell is empty, and the programme's
multipliers, once they are made exact, prove it.
"""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from axioms.support.arrays import (
    Array,
    classes,
    first_of_each,
    integers,
    primitive,
    product,
    widened,
)
from axioms.support.relation import STRICT, TIE
from representations.bilinear.cone import Cone
from representations.bilinear.proof import Refutation
from representations.bilinear.relaxation import by_signs, mixture_terms
from representations.bilinear.system import BELIEFS, TASTES, System
from representations.exact.budget import Budget
from representations.exact.kernels import kernel
from representations.exact.linear import Mixture, floats, near
from representations.exact.margins import Margin, MarginProgramme

# A leaf is checked in integers, so only speed rests on these.
_ZERO = 1e-9  # a little above the programme's tolerance
_SPARE_PRODUCTS = 50  # nearly broken ones, which join too and mostly save a second round
_MOST_NEW_PRODUCTS = 150  # in one round, so that the programme stays small


def spanning_facts(cone: Cone) -> Array:
    """As many independent facts as there are, the simplest first."""
    if np.all(cone.axes >= 0):
        return cone.axes
    order = np.argsort(np.count_nonzero(cone.facts, axis=1), kind="stable")
    return np.delete(order, kernel(cone.forms[order].T)[1])


def framed(system: System, chosen: list[Array]) -> System:
    """The system whose coordinates are these facts, scaled so that all weigh alike in the rows."""
    tensor, cones = system.tensor, list(system.cones)
    for side, facts in ((TASTES, chosen[TASTES]), (BELIEFS, chosen[BELIEFS])):
        cone = cones[side]
        basis, forms = cone.basis, cone.forms
        tensor = tensor if side == TASTES else tensor.transpose(0, 2, 1)
        if np.any(cone.axes < 0):
            unit = np.eye(cone.size, dtype=np.int64)
            rays = primitive(kernel(np.hstack([forms[facts], -unit]))[0][: cone.size].T).T
            tensor, basis, forms = (product(each, rays) for each in (tensor, basis, forms))
        sizes = scaled(tensor.reshape(len(tensor), -1)).reshape(-1, cone.size)
        sizes = np.abs(sizes).max(axis=0, initial=0)
        shifts = np.rint(-np.log2(np.where(sizes > 0, sizes, 1))).astype(int)
        if shifts.any():
            factors = integers([1 << shift for shift in shifts.tolist()])
            tensor, basis, forms = (
                np.multiply(*widened(each, factors)) for each in (tensor, basis, forms)
            )
        cones[side] = replace(cone, basis=basis, coordinates=cone.facts[facts], forms=forms)
    return replace(system, tensor=tensor.transpose(0, 2, 1), cones=tuple(cones))


def scaled(rows: Array) -> Array:
    """Exact rows in floats, each with 1 as its largest entry."""
    rows = floats(rows)
    return rows / np.maximum(np.abs(rows).max(axis=-1, keepdims=True, initial=0), 1e-300)


class Frame:
    """What the cells of one framed system share."""

    def __init__(self, system: System, programme: MarginProgramme) -> None:
        self.system, self.programme = system, programme
        ties = np.flatnonzero(system.relations == TIE)
        # A tie is two weak rows.
        self.owners = np.append(np.arange(len(system.rows)), ties)
        self.rows = scaled(system.flat)[self.owners]
        self.rows[len(system.rows) :] *= -1
        self.strict = system.relations[self.owners] == STRICT
        # Solutions of strict rows have room around them, so it matters not which facts are strict.
        self.is_open = bool(self.strict.all() and self.strict.size)

    @cached_property
    def forms(self) -> list[tuple[Array, Array]]:
        """For each side, the distinct forms of either sign in the rows: exact, and in floats."""
        found = []
        for lines in (self.system.tensor.transpose(0, 2, 1), self.system.tensor):
            forms = lines.reshape(-1, lines.shape[2])
            forms = primitive(forms[(forms > 0).any(axis=1) & (forms < 0).any(axis=1)])
            leading = forms[np.arange(len(forms)), (forms != 0).argmax(axis=1)]
            forms = forms * np.where(leading > 0, 1, -1)[:, None]
            forms = forms[first_of_each(classes(forms))]
            found.append((forms, scaled(forms)))
        return found

    def whole(self, budget: Budget) -> "Cell":
        """The cell with no cuts."""
        cones = self.system.cones
        facts = [scaled(cone.forms) for cone in cones]
        strict = [(cone.relations == STRICT) & (not self.is_open) for cone in cones]
        return _solved(self, facts, strict, np.zeros((2, 0), dtype=np.int64), None, budget)


@dataclass(frozen=True, eq=False)
class Cell:
    """`facts` has each side's forms, the cuts last. `pairs` are the products that bind."""

    frame: Frame
    facts: list[Array]
    strict: list[Array]
    pairs: Array
    best: Margin | None  # None if the solver failed

    @property
    def margin(self) -> float:
        """The margin, or 0 if floats see none."""
        return self.best.value if self.best and self.best.value > _ZERO else 0.0

    @property
    def matrix(self) -> Array:
        """The W that has the margin."""
        assert self.best is not None
        return self.best.point.reshape(self.frame.system.sizes)

    def given(self, side: int, form: Array, is_strict: bool, budget: Budget) -> "Cell":
        """The part of this cell in which an exact form is positive, or not negative."""
        facts, strict = list(self.facts), list(self.strict)
        facts[side] = np.vstack([facts[side], scaled(form)])
        strict[side] = np.append(strict[side], is_strict and not self.frame.is_open)
        return _solved(self.frame, facts, strict, self.pairs, self.best, budget)

    def refutation(self, system: System, budget: Budget) -> Refutation | None:
        """The exact leaf of a cell with no margin. `system` is the frame's, with the cuts."""
        if self.best is None:
            return None
        frame, count = self.frame, len(system.rows)
        budget.spend(300 + 3 * system.flat.shape[1])
        weights = self.best.weights
        on_rows = weights[:count].copy()
        on_rows[frame.owners[count:]] -= weights[count : len(frame.rows)]
        weights = np.append(on_rows, weights[len(frame.rows) :])
        used = np.flatnonzero(np.abs(weights) > 1e-13)
        terms, kinds = mixture_terms(system, used, *self.pairs)
        weights, sizes = weights[used], np.maximum(np.abs(terms).max(axis=1, initial=0), 1)
        total = weights @ scaled(terms)
        # Rounding must keep at zero the entries of the sum that have no room below it.
        is_tight = total > -_ZERO
        room = -total[~is_tight].max(initial=-1.0)
        tight = terms[:, is_tight]
        basis, free = kernel(tight.T[np.any(tight != 0, axis=0)])
        if not len(free):
            return None
        wanted = weights * (int(sizes.min()) / sizes.astype(object)).astype(float)
        spread = int(sizes.max()).bit_length() - int(sizes.min()).bit_length()
        for bits in (math.ceil(math.log2(len(used) / room)) + spread, 60):
            exact = near(basis, free, wanted, min(bits, 60))
            is_sound = not np.any((exact < 0) & (kinds != TIE)) and exact[kinds == STRICT].any()
            if is_sound and product(exact, terms).max() <= 0:
                return by_signs(system, Mixture(used[exact != 0], exact[exact != 0]), *self.pairs)
        return None


def _solved(
    frame: Frame,
    facts: list[Array],
    strict: list[Array],
    pairs: Array,
    best: Margin | None,
    budget: Budget,
) -> Cell:
    """Products join the programme as its W breaks them, and leave once they do not bind."""
    beliefs, tastes = facts
    wanted = np.outer(*strict)
    implied = np.outer(*(each.min(axis=1) >= 0 for each in facts)) & ~wanted  # by W >= 0
    is_solved = False
    while True:
        if best is not None:
            slack = beliefs @ best.point.reshape(frame.system.sizes) @ tastes.T
            slack -= best.value * wanted
            slack[pairs[0], pairs[1]] = slack[implied] = np.inf
            broken = np.count_nonzero(slack < -_ZERO / 2)
            if is_solved and not (broken and best.value > _ZERO):
                break
            new = np.argsort(slack, axis=None, kind="stable")
            new = new[: min(broken + _SPARE_PRODUCTS, _MOST_NEW_PRODUCTS)]
            pairs = np.hstack([pairs, np.divmod(new[slack.flat[new] < np.inf], len(tastes))])
        i, j = pairs
        products = (beliefs[i, :, None] * tastes[j, None, :]).reshape(len(i), frame.rows.shape[1])
        rows, margins = np.vstack([frame.rows, products]), np.append(frame.strict, wanted[i, j])
        best, is_solved = frame.programme.solve(rows, margins, best, budget), True
        if best is None:
            return Cell(frame, facts, strict, pairs[:, :0], None)
    kept = best.binding | (np.arange(len(rows)) < len(frame.rows))
    return Cell(frame, facts, strict, pairs[:, kept[len(frame.rows) :]], best.only(kept))
