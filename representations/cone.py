"""What is known of one factor, the beliefs or the utility: linear forms with known signs.

Equalities are substituted away, so a cone has coordinates of its own, and a `basis` that turns
them back into weights on states or utilities of outcomes.
"""

import math
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property, lru_cache
from itertools import pairwise
from typing import Any

import numpy as np

from axioms.arrays import Array, classes, integers, primitive, product
from axioms.assumptions import Assumptions, KnownChance, States
from axioms.design import Design
from axioms.errors import InputError
from axioms.relation import STRICT, TIE, WEAK
from representations.deadline import Deadline
from representations.linear import Mixture, solve, unit_rows, whole
from representations.solvers.kernels import kernel

# Each fact carries a tag that says where it came from. A positive tag is a case in a proof.
GIVEN = 0
NOT_NULL = -1  # an event's positive mass, supposed until a proof turns out to need it


@dataclass(frozen=True, eq=False)
class Cone:
    """`facts` are forms on states or outcomes, and `forms` the same in the cone's coordinates.

    `coordinates @ basis` is diagonal and positive. `equalities` has the tags of those substituted.
    """

    basis: Array
    coordinates: Array
    facts: Array
    forms: Array
    relations: Array
    tags: Array
    equalities: frozenset[int] = frozenset()

    @classmethod
    def spanned(cls, basis: Array, coordinates: Array) -> "Cone":
        """The whole span of a basis, with nothing known."""
        none = np.zeros(0, dtype=np.int64)
        return cls(basis, coordinates, coordinates[:0], basis[:0], none, none)

    @property
    def size(self) -> int:
        return self.basis.shape[1]

    @cached_property
    def units(self) -> Array:
        return unit_rows(self.forms)

    def given(self, facts: Array, relation: int | Array, tag: int | Array = GIVEN) -> "Cone":
        """The cone in which these inequalities hold too."""
        blank = np.zeros(len(facts), dtype=np.int64)
        return replace(
            self,
            facts=np.concatenate([self.facts, facts]),
            forms=np.concatenate([self.forms, product(facts, self.basis)]),
            relations=np.concatenate([self.relations, blank + relation]),
            tags=np.concatenate([self.tags, blank + tag]),
        )

    def where_zero(self, facts: Array, tags: frozenset[int]) -> tuple["Cone", Array]:
        """The cone in which these forms vanish, and its basis in this cone's coordinates."""
        change, free = kernel(product(facts, self.basis))
        change = product(change, _balancing(product(self.basis, change)))
        cone = replace(
            self,
            basis=product(self.basis, change),
            coordinates=self.coordinates[free],
            forms=product(self.forms, change),
            equalities=self.equalities | tags,
        )
        return cone.tidied(), change

    def assuming(self, facts: Array, relations: Array) -> "Cone":
        """The cone in which these facts, equalities among them, are given."""
        equal = relations == TIE
        cone = self.given(facts[~equal], relations[~equal])
        return cone.where_zero(facts[equal], frozenset({GIVEN}))[0] if equal.any() else cone

    def tidied(self) -> "Cone":
        """The same cone, with only the strictest of each set of parallel facts."""
        best_first = np.lexsort((self.tags == NOT_NULL, -self.relations))
        labels = classes(primitive(self.forms))[best_first]
        kept = np.sort(best_first[np.unique(labels, return_index=True)[1]])
        kept = kept[(self.relations[kept] == STRICT) | np.any(self.forms[kept] != 0, axis=1)]
        return replace(
            self,
            facts=self.facts[kept],
            forms=self.forms[kept],
            relations=self.relations[kept],
            tags=self.tags[kept],
        )

    def lifted(self, forms: Array) -> Array:
        """Forms in the cone's coordinates, as forms on states or outcomes."""
        diagonal = (self.coordinates.astype(object) * self.basis.T).sum(axis=1).tolist()
        common = math.lcm(*diagonal)
        scaled = forms.astype(object) * np.array(
            [common // each for each in diagonal], dtype=object
        )
        return primitive(product(integers(scaled), self.coordinates))


def utility_cone(design: Design, assumed: bool) -> Cone:
    """Utilities, up to a constant, of the assumed shape or of any."""
    order = design.order if assumed else None
    shape = design.assumptions.utility if order else "any"
    amounts = design.amounts if shape in ("concave", "linear") else None
    return _utility_cone(shape, tuple(order or range(len(design.outcomes))), amounts)


@lru_cache(maxsize=64)
def _utility_cone(
    shape: str, ranking: tuple[int, ...], amounts: tuple[Fraction, ...] | None
) -> Cone:
    order, count = list(ranking), len(ranking)
    unit = np.eye(count, dtype=np.int64)
    if shape == "any":
        return Cone.spanned(unit[:, 1:], unit[1:] - unit[0])
    steps = unit[order[1:]] - unit[order[:-1]]
    if amounts is None:
        basis = np.tri(count, count - 1, -1, dtype=np.int64)[np.argsort(order)]
        return Cone.spanned(basis, steps).given(steps, STRICT)
    heights = whole([amount - min(amounts) for amount in amounts])
    if shape == "linear":
        return Cone.spanned(heights[:, None], steps[:1]).given(steps[:1], STRICT)
    # A concave utility is a sum of ramps, each flat from one amount on.
    gaps = product(steps, heights).tolist()
    pairs = pairwise(zip(steps.astype(object), gaps, strict=True))
    bends = [step * next_gap - next_step * gap for (step, gap), (next_step, next_gap) in pairs]
    facts = integers([*bends, steps[-1]])
    ramps = np.minimum(heights[:, None], heights[order[1:]])
    return Cone.spanned(ramps, facts).given(facts, np.array([WEAK] * len(bends) + [STRICT]))


def weights_on(parts: Array) -> Cone:
    """Weights that are even within each of these disjoint masks, and zero elsewhere."""
    facts = np.vstack([parts, parts.any(axis=0)]).astype(np.int64)
    forms = np.vstack([np.diag(parts.sum(axis=1)), parts.sum(axis=1)])
    relations = np.append(np.full(len(parts), WEAK), STRICT)
    return Cone(facts[:-1].T, facts[:-1], facts, forms, relations, np.full(len(facts), GIVEN))


@lru_cache(maxsize=64)
def prior_cone(assumptions: Assumptions, count: int) -> Cone:
    """The priors on `count` states that the assumptions allow."""
    cone, known_odds = _spreading(assumptions.prior, count)
    if not assumptions.possible and not known_odds:
        return cone
    facts = np.zeros((len(assumptions.possible) + len(known_odds), count), dtype=object)
    for fact, (_, states) in zip(facts, assumptions.possible, strict=False):
        fact[list(states)] = 1
    for fact, known in zip(facts[::-1], known_odds, strict=False):
        fact[list(known.given)] = -known.chance.numerator
        fact[list(known.given & known.event)] += known.chance.denominator
    relations = np.repeat([STRICT, TIE], [len(assumptions.possible), len(known_odds)])
    return cone.assuming(integers(facts), relations)


def _spreading(odds: tuple[KnownChance, ...], count: int) -> tuple[Cone, list[KnownChance]]:
    """The cone in which each event whose states all have known odds is one unknown; other odds.

    That is how likelihoods are stated, and it spares a large elimination.
    """
    by_event: dict[States, dict[int, KnownChance]] = {}
    for known in odds:
        if len(inside := known.event & known.given) == 1:
            by_event.setdefault(known.given, {})[min(inside)] = known
    owner, weights, used = np.arange(count), np.ones(count, dtype=object), set[int]()
    taken: set[int] = set()
    for event, by_state in by_event.items():
        chances = [known.chance for known in by_state.values()]
        if len(by_state) == len(event) and sum(chances) == 1 and taken.isdisjoint(event):
            weights[list(by_state)] = whole(chances).tolist()
            owner[list(event)] = max(event, key=weights.__getitem__)
            taken |= event
            used.update(map(id, by_state.values()))
    if not taken:
        return weights_on(np.eye(count, dtype=bool)), list(odds)
    leaders = np.unique(owner)[:, None]
    coordinates = (leaders == np.arange(count)).astype(np.int64)
    basis = integers((leaders == owner) * weights).T
    cone = replace(
        Cone.spanned(product(basis, _balancing(basis)), coordinates), equalities=frozenset({GIVEN})
    )
    cone = cone.given(coordinates, WEAK).given(np.ones((1, count), dtype=np.int64), STRICT)
    return cone, [known for known in odds if id(known) not in used]


def _balancing(basis: Array) -> Array:
    """Factors, on a diagonal, that give the columns like sizes, to keep floats well scaled."""
    sizes = [total.bit_length() for total in np.abs(basis.astype(object)).sum(axis=0).tolist()]
    return np.diag(integers([1 << max(0, max(sizes) - size - 2) for size in sizes]))


def side_by_side(cones: list[Cone]) -> Cone:
    """Several beliefs as one long vector."""
    from scipy.linalg import block_diag

    joined = Cone(
        block_diag(*(cone.basis for cone in cones)),
        block_diag(*(cone.coordinates for cone in cones)),
        block_diag(*(cone.facts for cone in cones)),
        block_diag(*(cone.forms for cone in cones)),
        np.concatenate([cone.relations for cone in cones]),
        np.concatenate([cone.tags for cone in cones]),
    )
    # Equal totals are what lets a mixture weigh one belief's comparisons against another's.
    totals = np.repeat(np.eye(len(cones), dtype=np.int64), len(cones[0].basis), axis=1)
    return joined.where_zero(totals[1:] - totals[0], frozenset({GIVEN}))[0]


def require_consistent(design: Design) -> None:
    """Raise InputError, naming the culprits, if no prior meets the assumptions."""

    core, count = design.assumptions, len(design.states)
    if not core.prior or _allows_a_prior(core, count):
        return
    patience = Deadline(2)
    for key in ("possible", "prior"):
        for entry in getattr(core, key):
            rest: Any = tuple(other for other in getattr(core, key) if other is not entry)
            fewer = replace(core, **{key: rest})
            if patience.remaining and not _allows_a_prior(fewer, count):
                core = fewer
    clauses = [f"P({known.label}) = {known.chance}" for known in core.prior]
    clauses += [f"{name} is possible" for name, _ in core.possible]
    listed = "; ".join(clauses[:12]) + ("; ..." if len(clauses) > 12 else ".")
    raise InputError(f"the assumptions contradict each other. No prior has: {listed}", ("assume",))


@lru_cache(maxsize=64)
def _allows_a_prior(assumptions: Assumptions, count: int) -> bool:
    cone = prior_cone(assumptions, count)
    return not isinstance(solve(cone.forms, cone.relations, Deadline()), Mixture)
