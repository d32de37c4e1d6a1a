"""Some of a problem's comparisons as a dense bilinear system, in the coordinates of its cones."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from axioms.support.arrays import Array, classes, first_of_each, product
from axioms.support.relation import STRICT, TIE, satisfied
from representations.bilinear.cone import GIVEN, NOT_NULL, Cone, side_by_side, weights_on
from representations.bilinear.proof import BeliefForm
from representations.exact.linear import unit_rows
from representations.theories.assumed import prior_cone, utility_cone
from representations.theories.bayes.problem import PRIOR, UTILITY, Problem, Solution

_FEW_STATES = 12
BELIEFS, TASTES = 0, 1
Point = tuple[Array, Array]  # coordinates of the beliefs and of the utility, exact or in floats


@dataclass(frozen=True, eq=False)
class System:
    """Row k is comparison `rows[k]`: `θ @ tensor[k] @ φ` stands in `relations[k]` to zero."""

    problem: Problem
    rows: Array
    tensor: Array
    relations: Array
    cones: tuple[Cone, Cone]

    @classmethod
    def of(cls, problem: Problem, rows: Array, merge_states: bool = True) -> "System":
        family = problem.family
        beliefs, tastes = belief_cone(problem, rows, merge_states), taste_cone(problem)
        prizes = product(family.numerators, tastes.basis)
        is_plain, states = beliefs.size == len(beliefs.basis), np.arange(len(family.states))
        # Where the basis will add states up anyway, one of each kind is enough.
        kinds = states if is_plain else first_of_each(family.alike_states)
        tensor = family.differences(
            family.left[rows], family.right[rows], prizes, None if is_plain else kinds
        )
        if problem.confined:
            tensor *= family.events[:, kinds][family.event[rows], :, None]
        if not is_plain:
            members = (family.alike_states[kinds, None] == family.alike_states).astype(np.int64)
            bases = product(
                members, beliefs.basis.reshape(len(problem.blocks), len(states), beliefs.size)
            )
            owners = problem.block_of[family.event[rows]]
            order = [np.flatnonzero(owners == block) for block in problem.blocks]
            parts = [product(basis.T, tensor[own]) for basis, own in zip(bases, order, strict=True)]
            tensor, rows = np.concatenate(parts), rows[np.concatenate(order)]
        return cls(problem, rows, tensor, family.relation[rows], (beliefs, tastes))

    @property
    def sizes(self) -> tuple[int, int]:
        return self.cones[BELIEFS].size, self.cones[TASTES].size

    @property
    def flat(self) -> Array:
        """Each row as a linear form in W = θφᵀ."""
        return self.tensor.reshape(len(self.rows), self.sizes[0] * self.sizes[1])

    @cached_property
    def units(self) -> Array:
        """The tensor in floats, each row of length 1."""
        return unit_rows(self.flat).reshape(self.tensor.shape)

    @property
    def masses(self) -> Array:
        """For each row, the form on beliefs that gives its event's mass, which is positive."""
        problem, family = self.problem, self.problem.family
        events = family.event[self.rows]
        masks = family.events[events if problem.confined else 0 * events].astype(np.int64)
        owned = problem.block_of[events, None] == np.array(problem.blocks)
        cells = (owned[:, :, None] * masks[:, None, :]).reshape(
            len(events), len(self.cones[BELIEFS].basis)
        )
        return product(cells, self.cones[BELIEFS].basis)

    @cached_property
    def all_relations(self) -> Array:
        """The relations of the rows, then of the facts on beliefs, then of those on tastes."""
        return np.concatenate([self.relations, *(cone.relations for cone in self.cones)])

    @cached_property
    def pinned(self) -> int | None:
        """A side that is known up to a positive factor, which makes the system linear."""
        return next(filter(self.is_ray, (TASTES, BELIEFS)), None)

    def is_ray(self, side: int) -> bool:
        cone = self.cones[side]
        is_pointed_line = cone.size == 1 and bool(np.any(cone.relations == STRICT))
        return is_pointed_line and any(self.allows(side, np.array([sign])) for sign in (1, -1))

    def only(self, kept: Array) -> "System":
        return System(
            self.problem, self.rows[kept], self.tensor[kept], self.relations[kept], self.cones
        )

    def given(self, side: int, facts: Array, relation: int | Array, tags: int | Array) -> "System":
        """The system in which these forms on one side stand in the relation to zero."""
        cone, tensor = self.cones[side], self.tensor
        if isinstance(relation, int) and relation == TIE:
            cone, change = cone.where_zero(facts, frozenset(np.ravel(tags).tolist()))
            tensor = product(tensor, change) if side == TASTES else product(change.T, tensor)
        else:
            cone = cone.given(facts, relation, tags)
        cones = (cone, self.cones[TASTES]) if side == BELIEFS else (self.cones[BELIEFS], cone)
        return replace(self, cones=cones, tensor=tensor)

    def fixing(self, side: int, value: Array) -> tuple[Array, Array]:
        """The linear rows, and their relations, that the other side must meet."""
        rows = product(self.tensor if side == TASTES else self.tensor.transpose(0, 2, 1), value)
        other = self.cones[1 - side]
        return np.concatenate([rows, other.forms]), np.append(self.relations, other.relations)

    def allows(self, side: int, value: Array) -> bool:
        cone = self.cones[side]
        return bool(satisfied(product(cone.forms, value), cone.relations).all())

    def fails(self, point: Point) -> Array:
        """Which rows an exact point does not meet."""
        beliefs, tastes = point
        return ~satisfied(product(product(self.tensor, tastes), beliefs), self.relations)

    def holds(self, point: Point) -> bool:
        """Whether an exact point meets every row and fact, with a utility that is not constant."""
        allowed = self.allows(BELIEFS, point[BELIEFS]) and self.allows(TASTES, point[TASTES])
        return allowed and bool(np.any(point[TASTES] != 0)) and not self.fails(point).any()

    def solution(self, point: Point) -> Solution:
        """A point as weights on states and utilities of outcomes."""
        beliefs, utility = (
            unit_rows(cone.basis.reshape(1, -1)).reshape(cone.basis.shape) @ value
            if value.dtype == float
            else product(cone.basis, value)
            for cone, value in zip(self.cones, point, strict=True)
        )
        blocks = self.problem.blocks
        return Solution(utility, dict(zip(blocks, beliefs.reshape(len(blocks), -1), strict=True)))

    def belief_form(self, fact: Array) -> BeliefForm:
        blocks = self.problem.blocks
        parts = zip(blocks, fact.reshape(len(blocks), -1), strict=True)
        return {block: part for block, part in parts if part.any()}


def taste_cone(problem: Problem) -> Cone:
    return _conditioned(utility_cone(problem.family.design, problem.assumed), problem, UTILITY)


def belief_cone(problem: Problem, rows: Array, merge_states: bool = False) -> Cone:
    """The blocks' beliefs, side by side, as far as these rows need them."""
    family, cones = problem.family, []
    assumed, merge_states = (
        family.design.assumptions,
        merge_states and len(family.states) > _FEW_STATES,
    )
    for block in problem.blocks:
        if block == PRIOR and (assumed.prior or assumed.possible or not merge_states):
            cone = prior_cone(assumed, len(family.states))
        else:
            parts = (
                _alike_states(problem) if merge_states else np.eye(len(family.states), dtype=bool)
            )
            cone = weights_on(parts[parts @ family.events[block]] if problem.confined else parts)
        cone = _as_prior(cone, problem, rows) if block == PRIOR else cone
        cones.append(_conditioned(cone, problem, block))
    return cones[0] if len(cones) == 1 else side_by_side(cones)


def _alike_states(problem: Problem) -> Array:
    """Masks of the sets of states that nothing in the problem tells apart."""
    family = problem.family
    forms = [c.form for c in problem.conditions if c.about != UTILITY]
    masks = [*problem.known_positive, *([] if problem.null is None else [problem.null])]
    labels = classes(np.vstack([family.alike_states, *masks, *forms]).T)
    return labels[first_of_each(labels), None] == labels


def _as_prior(cone: Cone, problem: Problem, rows: Array) -> Cone:
    """The cone with the problem's null states, and with mass on the events of these rows."""
    family = problem.family
    if problem.null is not None:
        zeros = np.eye(len(family.states), dtype=np.int64)[problem.null]
        cone = cone.where_zero(zeros, frozenset({GIVEN}))[0]
    if problem.possible:
        cone = cone.given(np.array(problem.possible, dtype=np.int64), STRICT)
    used = problem.conditioned_on(rows)
    used[list(problem.blocks)] = False
    cone = cone.given(family.events[used].astype(np.int64), STRICT, NOT_NULL)
    return cone.tidied() if cone.equalities else cone


def _conditioned(cone: Cone, problem: Problem, owner: int) -> Cone:
    conditions = [
        condition
        for condition in problem.conditions
        if owner == (UTILITY if condition.about == UTILITY else problem.block_of[condition.about])
    ]
    if not conditions:
        return cone
    facts = np.array([condition.form for condition in conditions])
    return cone.assuming(facts, np.array([condition.relation for condition in conditions]))
