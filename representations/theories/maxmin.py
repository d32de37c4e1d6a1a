"""Maxmin expected utility (Gilboa and Schmeidler), updated prior by prior.

After news A an act is worth V(f) = min over p in P of Σ p(s | A) u(f(s)). Every prior in P meets
the known odds and gives A mass. So f > g says two things, both bilinear once V(g) is one more
coordinate of the utility:

    every prior p:      Σ p(s) (u(f(s)) − V(g)) > 0, over s in A;
    g's own prior:      Σ p(s) (V(g) − u(g(s))) ≥ 0.

Only a rejected or tied act needs a prior of its own, and those priors are blocks that share the
utility. Under g's own prior the two add up to Σ p(s) (u(f(s)) − u(g(s))) > 0, so V(g) is needed
only where an uncertain act is preferred to g.
"""

from collections.abc import Iterator, Mapping
from itertools import count
from typing import Any, ClassVar

import numpy as np

from axioms.support.arrays import (
    Array,
    largest,
    primitive,
    product,
    widened,
)
from axioms.support.numbers import fraction_text
from axioms.support.relation import STRICT, TIE, WEAK, satisfied
from representations import models
from representations.bilinear.cone import Cone, side_by_side
from representations.bilinear.problem import STRUCTURAL, DenseProblem
from representations.bilinear.proof import Core, Refutation
from representations.bilinear.search import solve
from representations.exact.algebraic import is_rational
from representations.exact.budget import Budget
from representations.theories.bayes.problem import PRIOR, Solution
from representations.theories.bayes.representation import named_belief, named_utility
from representations.theories.guessing import (
    QUICK_SIZES,
    SHORT_SIZES,
    Guess,
    Kinked,
)
from representations.theories.prior_sets import PriorSet, PriorSetSurface
from representations.theories.steps import Naming, Step, Unknown, by_cases, key
from representations.theories.theory import lies_in

# Only speed rests on these.
_ROUNDS = 5  # of descent, before the engine's next turn
_FEW_OWNERS = 20  # a step with owned priors costs the cube of their number


class Maxmin(Kinked[PriorSet]):
    name = "maxmin"
    sense: ClassVar[int] = 1  # -1 takes the greatest value for the least

    def guesses(
        self, rows: Array, budget: Budget, near: PriorSet | None = None
    ) -> Iterator[PriorSet | Array]:
        surface = self._surface(rows, budget)
        point, random = surface.start(budget) if near is None else surface.point_of(near), None
        for turn in count():
            for guess in self._descents(surface, point, turn, near is not None, budget):
                for found in surface.rounded(guess.point, QUICK_SIZES) if guess.fits else ():
                    if self.meets(found, rows):
                        yield found
            yield surface.strain(guess)
            random = random or np.random.default_rng(0)
            point = surface.start(budget, random if turn else None)

    def _descents(
        self, surface: PriorSetSurface, start: Array, turn: int, is_near: bool, budget: Budget
    ) -> Iterator[Guess]:
        """With shared priors while more of them help, then with owned ones if those are few."""
        point, best, rows = start, np.inf, len(surface.rows)
        can_own = len(surface.owners) <= _FEW_OWNERS * (1 + turn)
        for _ in range(0 if can_own and (turn or is_near) else _ROUNDS + turn + rows // 100):
            yield (guess := surface.descend(point, budget, patience=1 + turn))
            loss = guess.shortfall @ guess.shortfall
            if loss > 0.9 * best and not (turn or is_near):
                break
            point = surface.widened(guess, 2 + turn + min(surface.count, rows // 25))
            best = loss
        point = surface.with_owners(start) if can_own else point
        for _ in range(min(2 + turn + is_near, _ROUNDS) * can_own):
            yield (guess := surface.descend(point, budget, patience=2 + turn, owned=True))
            point = surface.freed(guess.point)

    def _surface(self, rows: Array, budget: Budget) -> PriorSetSurface:
        budget.spend(400 + len(rows) * self.priors.size / 4)
        return PriorSetSurface(self.prospects, rows, self.tastes, self.priors, self.sense)

    def by_engine(self, rows: Array, budget: Budget) -> PriorSet | Core:
        order, outcomes = self.family.design.order, self.family.outcomes
        compiled, cases = _Compiled(self, rows), {}
        for worst in range(len(outcomes)) if order is None else [None]:
            problem, naming = compiled.problem(worst)
            outcome = solve(problem, budget)
            if not isinstance(outcome, Refutation):
                priors = np.array(list(outcome.beliefs.values()))
                return PriorSet(outcome.utility[: len(outcomes)], priors)
            core = naming.core(outcome.proof)
            if worst is None or (core.independent and _WORST not in outcome.tags):
                return core
            cases[str(outcomes[worst])] = core
        return by_cases({"kind": "worst"}, cases)

    def of_bayesian(self, solution: Solution) -> PriorSet:
        return PriorSet(solution.utility, solution.beliefs[PRIOR][None])

    def fails(self, parameters: PriorSet) -> Array:
        prospects, priors = self.prospects, parameters.priors.T
        masses = product(self.family.events.astype(np.int64), priors)
        sums = self.sense * product(prospects.payoffs(parameters.utility), priors)
        sums, below = widened(sums, masses[prospects.event], 2)
        top, bottom = sums[:, 0], below[:, 0]
        for other_top, other_bottom in zip(sums.T[1:], below.T[1:], strict=True):
            is_less = other_top * bottom < top * other_bottom
            top, bottom = np.where(is_less, other_top, top), np.where(is_less, other_bottom, bottom)
        f, g = prospects.left, prospects.right
        gaps = self.sense * (top[f] * bottom[g] - top[g] * bottom[f])
        is_null = np.any(masses == 0, axis=1)
        return ~satisfied(gaps, self.family.relation) | is_null[self.family.event]

    def is_allowed(self, parameters: PriorSet) -> bool:
        return self.allows_utility(parameters.utility) and lies_in(self.priors, parameters.priors.T)

    def simpler(self, parameters: PriorSet, budget: Budget) -> Iterator[PriorSet]:
        utility, priors = parameters.utility, parameters.priors
        for dropped in range(len(priors) if len(priors) > 1 else 0)[::-1]:
            yield PriorSet(utility, np.delete(priors, dropped, axis=0))
        if not (is_rational(utility) and is_rational(priors.ravel())):
            return
        surface = self._surface(self.rows, budget)
        for found in surface.rounded(surface.point_of(parameters), SHORT_SIZES):
            # One part at a time, too, since each may need a size of its own.
            swapped = (
                np.vstack([priors[:i], p, priors[i + 1 :]]) for i, p in enumerate(found.priors)
            )
            singly = [PriorSet(found.utility, priors), *(PriorSet(utility, p) for p in swapped)]
            yield from (each for each in (found, *singly) if _digits(each) < _digits(parameters))

    def named(self, parameters: PriorSet) -> dict[str, Any]:
        priors = [named_belief(self.family, prior, PRIOR) for prior in parameters.priors]
        priors.sort(key=lambda prior: list(prior.values()))
        return {"utility": named_utility(self.family, parameters.utility), "priors": priors}

    @classmethod
    def agent(cls, states: tuple[Any, ...], named: Mapping[str, Any]) -> models.Model:
        return models.maxmin(named["priors"], named["utility"])


def _digits(parameters: PriorSet) -> int:
    """The product of the denominators, which is less where the numbers are shorter."""
    utility = primitive(parameters.utility - parameters.utility.min())
    totals = primitive(parameters.priors).astype(object).sum(axis=1)
    return int(utility.max()) * int(np.prod(totals))


_WORST = -2  # the tag of the facts that hold only in a case on the worst outcome


class _Priors(DenseProblem):
    """Each block's prior is scaled to give its own act's event, in `units`, the same mass.

    A comparison at that event is then linear in the values even in the relaxation.
    """

    units: Array

    def belief_cone(self, rows: Array) -> Cone:
        cones = [self.beliefs[block] for block in self.blocks]
        return side_by_side(cones, self.units[list(self.blocks)])


class _Compiled:
    """Some comparisons as rows on priors, and on the utility followed by the values."""

    def __init__(self, theory: Maxmin, rows: Array) -> None:
        self.theory, self.prospects, family = theory, theory.prospects, theory.family
        prospects, sense, certain = self.prospects, theory.sense, theory.prospects.is_certain
        # Each link is (comparison, its direction, the prospect that is held up, the one held down).
        links = []
        for k in rows.tolist():
            upper, lower = [int(prospects.left[k]), int(prospects.right[k])][::sense]
            links.append((k, 1, upper, lower))
            if family.relation[k] == TIE and not (certain[upper] and certain[lower]):
                links.append((k, -1, lower, upper))
        # The engine tries the last block first, and the first one where they are as large.
        self.owners = list(dict.fromkeys(g for *_, g in links if not certain[g]))
        self.valued = list(dict.fromkeys(g for *_, f, g in links if not (certain[g] or certain[f])))
        self.width = len(family.outcomes) + len(self.valued)
        self.matrices, self.rows, self.facts = [], [], []
        for k, direction, f, g in links:
            relation = family.relation[k]
            if all(certain[each] or each in self.valued for each in (f, g)):
                fact = sense * (self._value(f) - self._value(g))
                self.facts.append((primitive(fact), max(relation, WEAK), k))
                if certain[f] and certain[g] and relation == TIE:
                    self.facts.append((primitive(-fact), WEAK, k))
            relation = relation if certain[f] and certain[g] else max(relation, WEAK)
            for block, owner in enumerate(self.owners or [None]):
                if owner == g or certain[g] or g in self.valued:
                    below = self._prizes(g) if owner == g or certain[g] else self._level(g)
                    self.matrices.append(sense * (self._prizes(f) - below))
                    self.rows.append((k, direction, block, relation, g))
        for g in self.valued:
            self.matrices.append(sense * (self._level(g) - self._prizes(g)))
            self.rows.append((STRUCTURAL, 1, self.owners.index(g), WEAK, g))
        self.conditioned = prospects.conditioned_on(rows)

    def _prizes(self, prospect: int) -> Array:
        prizes = self.prospects.prizes
        matrix = np.zeros((self.prospects.masks.shape[1], self.width), dtype=prizes.dtype)
        matrix[:, : prizes.shape[1]] = prizes[self.prospects.lotteries[prospect]]
        return matrix

    def _value(self, prospect: int) -> Array:
        """`scale` times the value, as a form on the utility and the values."""
        prizes = self.prospects.prizes
        form = np.zeros(self.width, dtype=prizes.dtype)
        if self.prospects.is_certain[prospect]:
            form[: prizes.shape[1]] = prizes[self.prospects.prize[prospect]]
        else:
            form[prizes.shape[1] + self.valued.index(prospect)] = self.prospects.scale
        return form

    def _level(self, prospect: int) -> Array:
        return self.prospects.masks[prospect, :, None] * self._value(prospect)

    def _tastes(self, worst: int | None) -> Cone:
        """The utility's cone, with each value between the worst prize's and the best's."""
        theory, prospects, count = self.theory, self.prospects, len(self.valued)
        known, outcomes = theory.tastes, len(theory.family.outcomes)
        unit = np.eye(self.width, dtype=np.int64)
        if worst is None:
            order = np.array(theory.family.design.order)
            present = np.any(prospects.prizes[prospects.lotteries[self.valued]] != 0, axis=1)
            lowest = order[present[:, order].argmax(axis=1)]
            highest = unit[order[::-1][present[:, order[::-1]].argmax(axis=1)]]
            facts, relations, tag = known.facts @ unit[:outcomes], known.relations, 0
        else:
            above = np.delete(unit[:outcomes] - unit[worst], worst, axis=0)
            known = Cone.spanned(
                np.delete(unit[:outcomes, :outcomes], worst, 1), above[:, :outcomes]
            )
            lowest, highest = np.full(count, worst), above.sum(axis=0) + unit[worst]
            facts, tag = np.vstack([above, above.sum(axis=0)]), _WORST
            relations = np.append(np.full(len(above), WEAK), STRICT)
        basis = np.zeros((self.width, known.size + count), dtype=known.basis.dtype)
        basis[:, : known.size] = known.basis[np.append(np.arange(outcomes), lowest)]
        basis[outcomes:, known.size :] = largest(known.basis) * np.eye(count, dtype=basis.dtype)
        heights = unit[outcomes:] - unit[lowest]
        cone = Cone.spanned(basis, np.vstack([known.coordinates @ unit[:outcomes], heights]))
        bounds = np.vstack([facts, heights, highest - unit[outcomes:]])
        cone = cone.given(bounds, np.append(relations, np.full(2 * count, WEAK)), tag)
        if not self.facts:
            return cone
        forms, kinds, _ = zip(*self.facts, strict=True)
        return cone.given(np.array(forms), np.array(kinds))

    def problem(self, worst: int | None) -> tuple[DenseProblem, Naming]:
        """`worst` is an outcome that is taken to be worst, where no order is assumed."""
        family, prospects = self.theory.family, self.prospects
        masses = family.events[list(self.conditioned)].astype(np.int64)
        prior = self.theory.priors.given(masses, STRICT)
        tags, _, blocks, relations, lower = np.array(self.rows, dtype=np.int64).reshape(-1, 5).T
        problem = _Priors(
            np.array(self.matrices, dtype=prospects.prizes.dtype).reshape(
                -1, len(family.states), self.width
            ),
            relations,
            dict.fromkeys(range(max(1, len(self.owners))), prior),
            self._tastes(worst),
            blocks,
            tags,
            prospects.masks[lower],
            wants_proof=True,
        )
        problem.units = prospects.masks[self.owners] if self.owners else family.events[:1]
        # Of two comparisons that give one fact, the stricter is its ground.
        facts = sorted(self.facts, key=lambda fact: fact[1])
        return problem, Naming(
            lambda block, state: ["p", str(family.states[state]), *self._owner(block)],
            self._utility,
            self._term,
            tags.tolist(),
            family.event,
            dict(zip(map(key, masses), self.conditioned.values(), strict=True)),
            {key(form): k for form, _, k in facts},
        )

    def _owner(self, block: int) -> list[str]:
        return list(self.prospects.name(self.owners[block])) if self.owners else []

    def _utility(self, entry: int) -> Unknown:
        outcomes = self.theory.family.outcomes
        if entry < len(outcomes):
            return ["u", str(outcomes[entry])]
        return ["value", *self.prospects.name(self.valued[entry - len(outcomes)])]

    def _term(self, row: int, weight: int) -> Step:
        k, direction, block, *_ = self.rows[row]
        term = {
            "prior": self._owner(block),
            "weight": fraction_text(direction * weight * self.prospects.scale),
        }
        return term if k == STRUCTURAL else {"comparison": k + 1, **term}
