"""A guess at a set of priors and a utility, by descent on the least expected utilities.

A comparison f > g asks that every prior put f above the value of g, which the prior least
favourable to g sets. Each prior is the exponential of its coordinates, so it stays positive. When
a descent stalls, each comparison that obstructs it gets a prior of its own, a little less
favourable to the rejected act than the one that was setting its value.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from axioms.support.arrays import Array, integers, primitive, product
from axioms.support.relation import STRICT, TIE, WEAK
from representations.bilinear.cone import Cone
from representations.exact import linear
from representations.exact.budget import Budget
from representations.exact.linear import floats
from representations.theories.guessing import TIGHT, Guess, descend, nearest, utilities_near
from representations.theories.prospects import Prospects

# Only speed rests on these.
_FIRST_RANGE = 30.0  # of the utility, in margins
_ODDS_WEIGHT = 50.0  # of a bound on the odds, against a comparison
_LEAST_MASS = 1e-40  # keeps a step out of the cone from dividing by zero
_FAINT = 1e-5  # a share of a prior that is on its way to zero


@dataclass(frozen=True, eq=False)
class PriorSet:
    """A utility, and the corners of a set of priors as rows, each up to a positive factor."""

    utility: Array
    priors: Array


class PriorSetSurface:
    """Some comparisons, for an agent who takes the least (`sense` 1) or greatest (-1) value.

    A point is the utility's coordinates, then the logarithms of each prior's.
    """

    def __init__(
        self, prospects: Prospects, rows: Array, tastes: Cone, priors: Cone, sense: int
    ) -> None:
        self.prospects, self.rows, self.priors, self.sense = prospects, rows, priors, sense
        relation, sides = prospects.family.relation[rows], [prospects.left, prospects.right]
        pairs = np.array([side[rows] for side in sides[::sense]])
        self.used, places = np.unique(pairs, return_inverse=True)
        self.pairs, self.relation = places.reshape(2, -1), relation
        self.tastes = tastes = _with_certain_ties(prospects, rows, tastes)
        # A tie is two comparisons that seek no margin.
        ties = np.flatnonzero(relation == TIE)
        self.owner = np.append(np.arange(len(rows)), ties)
        self.upper, self.lower = np.concatenate([self.pairs, self.pairs[::-1, ties]], axis=1)

        on_states = floats(priors.basis.ravel()).reshape(priors.basis.shape)
        self.totals = np.abs(on_states).sum(axis=0)
        self.on_states = on_states = on_states / self.totals
        on_outcomes = floats(tastes.basis.ravel()).reshape(tastes.basis.shape)
        self.ranges = np.ptp(on_outcomes, axis=0)
        payoffs = (prospects.chances @ (on_outcomes / self.ranges))[prospects.lotteries[self.used]]
        self.payoffs = sense * on_states.T @ payoffs  # [prospect, prior's, utility's coordinate]
        self.masses = prospects.masks[self.used] @ on_states
        self.on_tastes = _scaled(tastes.units / self.ranges)
        bounds = np.any(priors.units < 0, axis=1)
        self.on_priors = _ODDS_WEIGHT * _scaled(priors.units[bounds] / self.totals)
        self.size, self.count = tastes.size, 0

    def start(self, budget: Budget, random: np.random.Generator | None = None) -> Array:
        """One prior, and the utility that the comparisons favour under it."""
        logs = (
            np.zeros(self.priors.size) if random is None else random.normal(size=self.priors.size)
        )
        if np.any(self.on_priors @ np.exp(logs) <= 0):
            inside = linear.solve(self.priors.forms, self.priors.relations, budget)
            logs = (
                logs
                if isinstance(inside, linear.Mixture)
                else np.log(floats(inside) * self.totals + _FAINT)
            )
        means = (
            np.exp(logs)
            @ self.payoffs
            / np.maximum(self.masses @ np.exp(logs), _LEAST_MASS)[:, None]
        )
        votes = (means[self.upper] - means[self.lower]).sum(axis=0)
        noise = (
            1e-3 * np.arange(1, self.size + 1) if random is None else random.normal(size=self.size)
        )
        utility = _scaled(votes) + 2 * _scaled(self.on_tastes.sum(axis=0)) + noise / 2
        return np.append(_FIRST_RANGE * _scaled(utility), logs)

    def descend(self, point: Array, budget: Budget, patience: int) -> Guess:
        self.count = count = (len(point) - self.size) // self.priors.size
        kinds = np.where(self.relation[self.owner] == STRICT, STRICT, WEAK)
        self.relations = np.concatenate(
            [np.repeat(kinds, count), self.tastes.relations, [WEAK] * (count * len(self.on_priors))]
        )
        self.is_tied = np.repeat(self.relation[self.owner] == TIE, count)
        self.work = 120 + self.payoffs.size / 100 + len(kinds) * len(point) ** 2 / 5000
        return descend(self, point, budget, patience, np.flatnonzero(self.is_tied))

    def values(self, point: Array) -> Array:
        self.utility, logs = point[: self.size], point[self.size :].reshape(self.count, -1)
        weights = np.exp(np.maximum(logs - logs.max(axis=1, keepdims=True), -40))
        self.weights = weights / weights.sum(axis=1, keepdims=True)
        self.by_coordinate = self.payoffs @ self.utility
        self.mass = np.maximum(self.masses @ self.weights.T, _LEAST_MASS)
        self.worth = self.by_coordinate @ self.weights.T / self.mass
        gaps = self.worth[self.upper] - self.worth.min(axis=1)[self.lower, None]
        odds = self.weights @ self.on_priors.T
        return np.concatenate([gaps.ravel(), self.on_tastes @ self.utility, odds.ravel()])

    def slopes(self, rows: Array) -> Array:
        count, size, width = self.count, self.size, self.priors.size
        ends = np.cumsum([len(self.upper) * count, len(self.on_tastes)])
        first, second = np.searchsorted(rows, ends).tolist()
        on_utility, on_logs = np.zeros((len(rows), size)), np.zeros((len(rows), count, width))
        pairs, priors = np.divmod(rows[:first], count)
        lower, every = self.lower[pairs], np.arange(first)
        for sign, j, i in (
            (1, self.upper[pairs], priors),
            (-1, lower, self.worth[lower].argmin(1)),
        ):
            weights = self.weights[i] * (sign / self.mass[j, i])[:, None]
            on_utility[:first] += (weights[:, None] @ self.payoffs[j])[:, 0]
            excess = self.by_coordinate[j] - self.worth[j, i, None] * self.masses[j]
            on_logs[every, i] += weights * excess
        on_utility[first:second] = self.on_tastes[rows[first:second] - ends[0]]
        if second < len(rows):
            i, bound = np.divmod(rows[second:] - ends[1], len(self.on_priors))
            terms = self.weights[i] * self.on_priors[bound]
            on_logs[np.arange(second, len(rows)), i] = (
                terms - self.weights[i] * terms.sum(1)[:, None]
            )
        return np.concatenate([on_utility, on_logs.reshape(len(rows), -1)], axis=1)

    def lengths(self, point: Array) -> Array:
        lengths = np.ones(len(point))
        lengths[: self.size] = max(1.0, np.abs(point[: self.size]).max())
        return lengths

    def prior(self) -> Array:
        """The first prior of the point last given to `values`, on the states."""
        return self.on_states @ self.weights[0]

    def strain(self, guess: Guess) -> Array:
        """How much each comparison obstructs the guess, or else how nearly it does."""
        gaps = self.values(guess.point)[: len(self.upper) * self.count].reshape(-1, self.count)
        strain = np.full(len(self.rows), -np.inf)
        margins = self.relation[self.owner] == STRICT
        np.maximum.at(strain, self.owner, margins - gaps.min(axis=1))
        return strain

    def widened(self, guess: Guess, most: int) -> Array:
        """The point without its idle priors, and with up to `most` new ones."""
        self.values(guess.point)
        logs, setter = np.log(self.weights), self.worth.argmin(axis=1)
        logs = np.maximum(logs, logs.max(axis=1, keepdims=True) - 6)
        shortfall = guess.shortfall[: len(self.upper) * self.count].reshape(-1, self.count)
        pull = np.bincount(self.lower, shortfall.max(axis=1), len(self.used))
        pull[self.prospects.is_certain[self.used]] = 0
        j = np.argsort(-pull, kind="stable")[: min(most, np.count_nonzero(pull))]
        excess = self.by_coordinate[j] - self.worth[j, setter[j], None] * self.masses[j]
        new = logs[setter[j]] - 0.5 * _scaled(excess)
        kept = np.unique(setter[self.lower]) if len(self.lower) else [0]
        return np.concatenate([self.utility, logs[kept].ravel(), new.ravel()])

    def point_of(self, utility: Array, priors: Array) -> Array:
        """The point with these float coordinates in the cones."""
        logs = np.log(np.maximum(priors * self.totals, 1e-30))
        self.count = len(priors)
        return np.append(1e3 * _scaled(utility * self.ranges), logs)

    def rounded(self, point: Array, sizes: tuple[int, ...]) -> Iterator[PriorSet]:
        """Exact parameters near a point that fits, at which its tight rows are exactly tight."""
        self.values(point)
        least = self.worth.min(axis=1)
        tight = self.pairs[:, np.abs(least[self.pairs[0]] - least[self.pairs[1]]) < 10 * TIGHT]
        level = np.arange(len(self.used))  # prospects of one level are to have one value
        for f, g in tight.T.tolist():
            level[level == level[f]] = level[g]
        tied = np.unique(tight)
        is_certain = self.prospects.is_certain[self.used[tied]]
        certain, tied = tied[is_certain], tied[~is_certain]
        sets_value = self.worth[tied] < least[tied, None] + 10 * TIGHT
        bounds = self.priors.forms[np.any(self.priors.units < 0, axis=1)]
        at_bound = np.abs(self.weights @ self.on_priors.T) < TIGHT
        shares = self.weights / self.totals
        shares /= shares.max(axis=1, keepdims=True)
        masses = product(self.prospects.masks[self.used[tied]], self.priors.basis).astype(object)
        # The priors with the most equations go first, while the levels are still theirs to set.
        order = np.argsort(-sets_value.sum(axis=0), kind="stable").tolist()
        for size, utility in utilities_near(self.tastes, self.utility / self.ranges, sizes):
            lifted = np.where(self.weights > _FAINT, np.maximum(shares, 1 / size), shares)
            if not (tied.size or at_bound.any()):
                corners = nearest(lifted, size)
            else:
                worth = product(self.prospects.prizes, utility)[self.prospects.prize[self.used]]
                known = {level[j]: Fraction(int(worth[j])) for j in certain.tolist()}
                payoffs = self.prospects.payoffs(utility, self.used[tied])
                payoffs = product(payoffs, self.priors.basis).astype(object)
                corners = integers(
                    [
                        _on_levels(
                            lifted[i],
                            size,
                            bounds[at_bound[i]].tolist(),
                            [
                                *zip(
                                    *(a[sets_value[:, i]] for a in (level[tied], payoffs, masses)),
                                    strict=True,
                                )
                            ],
                            known,
                        )
                        for i in order
                    ]
                )
            yield PriorSet(utility, primitive(product(corners, self.priors.basis.T)))


def _on_levels(
    shares: Array,
    size: int,
    equations: list[Array],
    prospects: list[tuple[int, Array, Array]],
    known: dict[int, Fraction],
) -> list[int]:
    """A prior that gives each (level, payoffs, masses) its level's value, or else sets that."""
    first: dict[int, tuple[Array, Array]] = {}
    for level, payoffs, masses in prospects:
        if level in known:
            equations.append(payoffs * known[level].denominator - masses * known[level].numerator)
        else:
            equations.append(payoffs - first.setdefault(level, (payoffs, masses))[0])
    prior = nearest(shares, size, integers(equations).reshape(-1, len(shares))).astype(object)
    for level, (payoffs, masses) in first.items():
        known[level] = Fraction(payoffs @ prior, masses @ prior or 1)
    return list(prior)


def _with_certain_ties(prospects: Prospects, rows: Array, tastes: Cone) -> Cone:
    """The cone in which the ties between certain prospects hold, unless they leave no utility."""
    rows = rows[prospects.family.relation[rows] == TIE]
    f, g = prospects.left[rows], prospects.right[rows]
    kept = prospects.is_certain[f] & prospects.is_certain[g] & (f != g)
    if not kept.any():
        return tastes
    facts = prospects.prizes[prospects.prize[f[kept]]] - prospects.prizes[prospects.prize[g[kept]]]
    narrower = tastes.assuming(facts, np.full(len(facts), TIE))
    return narrower if narrower.size else tastes


def _scaled(rows: Array) -> Array:
    return rows / np.maximum(np.abs(rows).max(axis=-1, keepdims=True, initial=0), 1e-300)
