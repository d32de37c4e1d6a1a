"""A solution's neighbours that differ from it on one side only. They form a linear cone."""

from dataclasses import dataclass, replace

import numpy as np

from axioms.support.arrays import Array, product, widened
from representations.bilinear.cone import Cone
from representations.theories.bayes.problem import PRIOR, UTILITY, Problem, Solution


@dataclass(frozen=True, eq=False)
class CrossSection:
    """`solution`, with one part free: the utility, or the belief of one block."""

    problem: Problem
    solution: Solution
    free: int

    @classmethod
    def of(cls, problem: Problem, solution: Solution, free: int) -> "CrossSection":
        blocks = tuple(solution.beliefs)
        null = problem.null
        if free == PRIOR and problem.blocks == (PRIOR,) and len(blocks) > 1:
            null = np.logical_or.reduce(problem.family.events[[b for b in blocks if b != PRIOR]])
        whole = replace(problem, blocks=blocks, null=null)
        return cls(whole if free == UTILITY else whole.part([free]), solution, free)

    @property
    def value(self) -> Array:
        return self.solution.utility if self.free == UTILITY else self.solution.beliefs[self.free]

    def at(self, value: Array) -> Solution:
        if self.free == UTILITY:
            return Solution(value, self.solution.beliefs)
        return Solution(self.solution.utility, self.solution.beliefs | {self.free: value})

    def system(self, rows: Array) -> tuple[Cone, Array, Array]:
        """The cone, and in its coordinates these comparisons and its facts, with relations."""
        family = self.problem.family
        differences, events = (
            family.differences(family.left[rows], family.right[rows]),
            family.event[rows],
        )
        if self.free == UTILITY:
            cone = self.problem.taste_cone()
            weights, differences = widened(
                self.solution.weights(family)[events], differences, len(family.states)
            )
            forms = (weights[:, :, None] * differences).sum(axis=1)
        else:
            cone = replace(self.problem, merges_states=False).belief_cone(self.problem.rows)
            forms = product(differences, self.solution.utility) * family.events[events]
        linear = np.concatenate([product(forms, cone.basis), cone.forms])
        return cone, linear, np.append(family.relation[rows], cone.relations)
