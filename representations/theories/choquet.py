"""Choquet expected utility (Schmeidler), updated by naive Bayes: ν(· ∩ A) / ν(A).

Once each prospect's prizes are ranked, a comparison is bilinear in the capacity and the utility,
as `capacities` shows. The search takes the ranking of some utility that is still allowed. If the
engine refutes that, the proof rests on a few pairs of prizes whose order the assumptions leave
open, and each of those reversed is a case of its own.

Known odds q of an event B mean ν(B) = q and ν(Bᶜ) = 1 − q, and bounds hold of both likewise. An
event that is `possible` has weight. Conditional odds have no agreed meaning for a capacity.
"""

from collections.abc import Iterator, Mapping
from functools import cached_property
from itertools import count, pairwise
from typing import Any, ClassVar

import numpy as np

from axioms.preferences.design import Design
from axioms.support.arrays import Array, primitive, product
from axioms.support.numbers import fraction_text
from axioms.support.relation import STRICT, WEAK, satisfied
from representations import models
from representations.bilinear.cone import Cone
from representations.bilinear.problem import DenseProblem
from representations.bilinear.proof import Core, Leaf, Refutation, leaves
from representations.bilinear.search import solve
from representations.exact import linear
from representations.exact.algebraic import is_rational, quotient
from representations.exact.budget import Budget
from representations.exact.linear import Mixture, rounded
from representations.theories.bayes.problem import PRIOR, Solution
from representations.theories.bayes.representation import named_utility
from representations.theories.capacities import Capacity, Integrals, Layout, covering_pairs
from representations.theories.capacity_guess import CapacitySurface
from representations.theories.guessing import (
    QUICK_SIZES,
    SHORT_SIZES,
    Kinked,
    coordinates_of,
    descend,
    utilities_near,
)
from representations.theories.prior_sets import PriorSetSurface
from representations.theories.steps import Naming, Step, Unknown, by_cases, key, mixture, named_form

Form = tuple[int, ...]  # on the utility
# Only speed rests on these.
_FEW_EVENTS = 70  # with so few and a known utility, one linear system is quicker than a guess
_ROUNDS = 4  # of ranking the prizes again, before the engine's next turn
_FIRST_WEIGHT, _WIDE_WEIGHT = 50.0, 1e3  # of Ω, in margins: afresh, and from a model


class Choquet(Kinked[Capacity]):
    name = "choquet"
    updating: ClassVar[str] = "naive_bayes"
    _ranked_by: Array | None = None  # the utility of the last guess, whose ranking is tried first

    @cached_property
    def integrals(self) -> Integrals:
        return Integrals(self.prospects, self.updating == "dempster_shafer")

    @classmethod
    def applies_to(cls, design: Design) -> bool:
        return all(len(known.given) == len(design.states) for known in design.assumptions.prior)

    def decide_sample(self, rows: Array, budget: Budget) -> Capacity | Core:
        is_linear = self.tastes.size == 1
        if is_linear and min(2 ** len(self.family.states), 3 * len(rows)) < _FEW_EVENTS:
            return self.by_engine(rows, budget)
        return super().decide_sample(rows, budget)

    def guesses(
        self, rows: Array, budget: Budget, near: Capacity | None = None
    ) -> Iterator[Capacity | Array]:
        additive = PriorSetSurface(self.prospects, rows, self.tastes, self.priors, 1)
        tastes, random, weights = additive.tastes, None, dict[int, float]()
        for turn in count():
            if near is not None and not turn:
                utility, total = (
                    coordinates_of(tastes, near.utility),
                    near.weight(self.integrals.everything),
                )
                weights = {
                    e: _WIDE_WEIGHT * float(quotient(w, total)) for e, w in near.weights.items()
                }
                prior = np.full(len(self.family.states), 1 / len(self.family.states))
            elif not turn % 2:
                # The nearest Bayesian says most of what is known about the ranking.
                start = additive.start(budget, random if turn else None)
                additive.evaluate(additive.descend(start, budget, patience=1).point)
                utility, prior, weights = additive.utility / additive.ranges, additive.prior(), {}
            else:
                random = random or np.random.default_rng(0)
                weights = {event: 8 * weight for event, weight in weights.items()}
            utility = utility / max(np.abs(utility).max(), 1e-300)
            for _ in range(_ROUNDS + 2 * turn):
                self._ranked_by = product(tastes.basis, rounded(utility, 30))
                ranks = self.integrals.ranks(self._ranked_by)
                surface = self._surface(rows, ranks, tastes, budget)
                point = np.append(utility, _weights(surface.layout.events, weights, prior))
                guess = descend(surface, point, budget, patience=1 + turn)
                utility = guess.point[: tastes.size]
                weights = dict(
                    zip(surface.layout.events[1:], guess.point[tastes.size :].tolist(), strict=True)
                )
                if guess.fits:
                    for found in self._exact_near(surface, guess.point, tastes, prior, budget):
                        if self.meets(found, rows):
                            yield found
                again = self.integrals.ranks(product(tastes.basis, rounded(utility, 30)))
                if self._same_chains(surface.layout, again):
                    break
            gaps = surface.values(guess.point)[: len(rows)]
            yield np.where(guess.shortfall[: len(rows)] > 0, guess.shortfall[: len(rows)], -gaps)

    def _surface(
        self, rows: Array, ranks: list[int], tastes: Cone, budget: Budget
    ) -> CapacitySurface:
        budget.spend(200 + 5 * len(rows) * len(self.family.outcomes))
        return CapacitySurface(self.prospects, Layout(self.integrals, rows, ranks), tastes)

    def _same_chains(self, layout: Layout, ranks: list[int]) -> bool:
        chains = layout.chains.values()
        return all(ranks[a[0]] < ranks[b[0]] for chain in chains for a, b in pairwise(chain))

    def _exact_near(
        self, surface: CapacitySurface, point: Array, tastes: Cone, prior: Array, budget: Budget
    ) -> Iterator[Capacity]:
        """Round the utility, fit the capacity to that utility and its ranking, and round that."""
        layout, size = surface.layout, tastes.size
        weights = dict(zip(layout.events[1:], point[size:].tolist(), strict=True))
        for _, utility in utilities_near(tastes, point[:size], QUICK_SIZES[1::2]):
            if not self.allows_utility(utility):
                continue
            if not self._same_chains(layout, ranks := self.integrals.ranks(utility)):
                surface = self._surface(layout.rows, ranks, tastes, budget)
            start = coordinates_of(tastes, utility) * np.abs(point[:size]).max()
            surface.is_pinned = True
            start = np.append(start, _weights(surface.layout.events, weights, prior))
            if (guess := descend(surface, start, budget, patience=2)).fits:
                yield from surface.rounded(guess.point, utility, QUICK_SIZES[1:])

    def by_engine(self, rows: Array, budget: Budget) -> Capacity | Core:
        found = self._by_rankings(rows, self.tastes, budget)
        return found if isinstance(found, Capacity) else found[0]

    def _by_rankings(
        self, rows: Array, tastes: Cone, budget: Budget
    ) -> Capacity | tuple[Core, set[Form]]:
        """A capacity, or a core and the forms on the utility whose sign it takes as known."""
        utility = self._some_utility(tastes, budget)
        if isinstance(utility, Mixture):
            facts, everything = (
                tastes.facts[utility.indices],
                [[self._event(self.integrals.everything), "1"]],
            )
            pairs = zip(facts, utility.weights.tolist(), strict=True)
            leaf = mixture([], ((everything, named_form(self._outcome, f), w) for f, w in pairs))
            return Core([], leaf), set(map(key, facts))
        found = self._under_ranking(rows, tastes, self.integrals.ranks(utility), budget)
        if isinstance(found, Capacity):
            return found
        core, supposed = found
        opened = sorted(supposed - set(map(key, tastes.facts)))
        cases, cone, relied = [], tastes, supposed - set(opened)
        for form in map(np.array, opened):
            other = self._by_rankings(rows, cone.given(-form[None], STRICT), budget)
            if isinstance(other, Capacity):
                return other
            if key(-form) not in other[1]:
                # This case's proof does not need the reversal, so it serves for all that remain.
                core, relied = other[0], relied | other[1]
                break
            cases.append((form, other[0]))
            cone, relied = cone.given(form[None], WEAK), relied | other[1]
        for form, reversal in reversed(cases):
            split = {"kind": "split", "utility": named_form(self._outcome, form)}
            core = by_cases(split, {">=": core, "<": reversal})
        return core, relied & set(map(key, tastes.facts))

    def _some_utility(self, tastes: Cone, budget: Budget) -> Array | Mixture:
        guess = self._ranked_by
        if guess is not None and satisfied(product(tastes.facts, guess), tastes.relations).all():
            return guess
        found = linear.solve(tastes.forms, tastes.relations, budget)
        return found if isinstance(found, Mixture) else product(tastes.basis, found)

    def _under_ranking(
        self, rows: Array, tastes: Cone, ranks: list[int], budget: Budget
    ) -> Capacity | tuple[Core, set[Form]]:
        prospects, layout = self.prospects, Layout(self.integrals, rows, ranks)
        budget.spend(300 + len(layout.events) ** 2)
        opened = {
            j: [form for a, b in pairwise(chain) if (form := self._if_open(a[0], b[0]))]
            for j, chain in layout.chains.items()
        }
        new = sorted(
            {form for forms in opened.values() for form in forms} - set(map(key, tastes.facts))
        )
        tastes = tastes.given(np.array(new, dtype=prospects.prizes.dtype), WEAK) if new else tastes
        facts, unit = layout.facts(), np.eye(len(layout.events) - 1, dtype=np.int64)
        place = {event: i for i, event in enumerate([*layout.grounds, 0])}
        problem = DenseProblem(
            layout.matrices(prospects.prizes),
            self.family.relation[rows],
            {0: Cone.spanned(unit, unit).assuming(facts, layout.relations)},
            tastes,
            tags=rows,
            positive=facts[[place[event] for event in self.family.event[rows].tolist()]],
            wants_proof=True,
        )
        outcome = solve(problem, budget)
        if not isinstance(outcome, Refutation):
            weights = zip(layout.events[1:], outcome.beliefs[0].tolist(), strict=True)
            return Capacity(outcome.utility, dict(weights))

        def term(row: int, weight: int) -> Step:
            k = int(rows[row])
            rankings = [self._ranking(layout.chains[side[k]]) for side in sides]
            return {
                "comparison": k + 1,
                "rankings": rankings,
                "weight": fraction_text(weight * prospects.scale),
            }

        sides = prospects.left, prospects.right
        naming = Naming(
            lambda _, column: self._event(layout.events[column + 1]),
            self._outcome,
            term,
            rows.tolist(),
            self.family.event,
            dict(zip(map(key, facts), layout.grounds.values(), strict=False)),
        )
        used = problem.comparisons(outcome.proof)
        supposed = {form for side in sides for j in side[used].tolist() for form in opened[j]}
        for leaf in leaves(outcome.proof):
            forms = (
                [each.utility for each in leaf.products] if isinstance(leaf, Leaf) else tastes.facts
            )
            supposed |= set(map(key, forms)) & set(map(key, tastes.facts))
        return naming.core(outcome.proof), supposed

    def _if_open(self, better: int, worse: int) -> Form | None:
        """The form that puts one lottery above another, unless the assumed shape does so."""
        if self.on_rays is not None and (self.on_rays[better] >= self.on_rays[worse]).all():
            return None
        return key(primitive(self.prospects.prizes[better] - self.prospects.prizes[worse]))

    def _states(self, event: int) -> list[Any]:
        return [state for s, state in enumerate(self.family.states) if event >> s & 1]

    def _event(self, event: int) -> Unknown:
        return ["capacity", *map(str, self._states(event))]

    def _outcome(self, outcome: int) -> Unknown:
        return ["u", str(self.family.outcomes[outcome])]

    def _ranking(self, chain: list[tuple[int, int, int]]) -> list[str]:
        return [
            str(state) for _, without, within in chain for state in self._states(within - without)
        ]

    def of_bayesian(self, solution: Solution) -> Capacity:
        layout = Layout(self.integrals, self.rows, self.integrals.ranks(solution.utility))
        prior = list(enumerate(solution.beliefs[PRIOR].tolist()))
        weights = {event: sum(p for s, p in prior if event >> s & 1) for event in layout.events[1:]}
        return Capacity(solution.utility, weights)

    def fails(self, parameters: Capacity) -> Array:
        integrals, prospects, weight = self.integrals, self.prospects, parameters.weight
        worth = product(prospects.prizes, parameters.utility).tolist()
        ranks = integrals.ranks(parameters.utility)
        values = np.array(
            [
                sum(worth[x] * (weight(b) - weight(a)) for x, a, b in integrals.chain(j, ranks))
                for j in range(len(prospects.event))
            ],
            dtype=object,
        )
        pairs = zip(integrals.events, integrals.won, strict=True)
        is_null = np.array([weight(event | won) == weight(won) for event, won in pairs])
        gaps = values[prospects.left] - values[prospects.right]
        return ~satisfied(gaps, self.family.relation) | is_null[self.family.event]

    def is_allowed(self, parameters: Capacity) -> bool:
        known, weight = self._known, parameters.weight
        weights = np.array([weight(event) for event in known.events], dtype=object)
        events = sorted({0, *parameters.weights})
        pairs = covering_pairs(events, len(self.family.states))
        return (
            self.allows_utility(parameters.utility)
            and satisfied(
                (known.factors * weights[known.columns]).sum(axis=1), known.relations
            ).all()
            and all(weight(events[i]) >= weight(events[j]) for i, j in pairs)
        )

    @cached_property
    def _known(self) -> Layout:
        """Just the assumptions."""
        return Layout(self.integrals, self.rows[:0], [])

    def simpler(self, parameters: Capacity, budget: Budget) -> Iterator[Capacity]:
        utility, weights = parameters.utility, parameters.weights
        if not (is_rational(utility) and is_rational(np.array([*weights.values()], dtype=object))):
            return
        total = weights[self.integrals.everything]
        surface = self._surface(self.rows, self.integrals.ranks(utility), self.tastes, budget)
        shares = [1e3 * (parameters.weight(event) / total) for event in surface.layout.events[1:]]
        point = np.append(coordinates_of(self.tastes, utility), shares)
        for _, other in utilities_near(self.tastes, point[: self.tastes.size], SHORT_SIZES):
            if np.ptp(other) < np.ptp(utility):
                yield Capacity(other, weights)
        for found in surface.rounded(point, utility, tuple(s for s in SHORT_SIZES if s < total)):
            if found.weights[self.integrals.everything] < total:
                yield found

    def named(self, parameters: Capacity) -> dict[str, Any]:
        """Only the events that weigh more than all those inside them, and not Ω."""
        events, weight = sorted({0, *parameters.weights}), parameters.weight
        pairs = covering_pairs(events, len(self.family.states))
        implied = {
            0,
            events[-1],
            *(events[i] for i, j in pairs if weight(events[i]) == weight(events[j])),
        }
        shown = sorted(
            set(events) - implied, key=lambda e: (e.bit_count(), f"{e:b}"[::-1].replace("0", "2"))
        )
        return {
            "utility": named_utility(self.family, parameters.utility),
            "capacity": [
                {
                    "event": self._states(event),
                    "weight": quotient(weight(event), weight(events[-1])),
                }
                for event in shown
            ],
        }

    @classmethod
    def agent(cls, states: tuple[Any, ...], named: Mapping[str, Any]) -> models.Model:
        table = {frozenset(each["event"]): each["weight"] for each in named["capacity"]}
        return models.choquet(states, table, named["utility"], cls.updating, partial=True)


def _weights(events: list[int], known: dict[int, float], prior: Array) -> list[float]:
    """Weights to start from: those known, and otherwise the prior's, as near as they allow."""
    total, shares = known.get(events[-1], _FIRST_WEIGHT), prior.tolist()
    weights = []
    for event in events[1:]:
        if (weight := known.get(event)) is None:
            bits = [(1 << s, share) for s, share in enumerate(shares)]
            weight = total * sum(share for bit, share in bits if event & bit)
            weight = max([weight, *(known.get(event ^ bit, 0) for bit, _ in bits if event & bit)])
            weight = min(
                [weight, *(known.get(event | bit, total) for bit, _ in bits if not event & bit)]
            )
        weights.append(weight)
    return weights
