"""The utilities and priors that a design's assumptions allow, as cones."""

from dataclasses import replace
from fractions import Fraction
from functools import lru_cache
from itertools import pairwise
from typing import Any

import numpy as np

from axioms.preferences.assumptions import Assumptions, KnownChance, States
from axioms.preferences.design import Design
from axioms.support.arrays import Array, integers, product
from axioms.support.errors import InputError
from axioms.support.relation import STRICT, TIE, WEAK
from representations.bilinear.cone import GIVEN, Cone, balancing, weights_on
from representations.exact.budget import WORK_PER_SECOND, Budget
from representations.exact.linear import Mixture, solve, whole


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


@lru_cache(maxsize=64)
def prior_cone(assumptions: Assumptions, count: int) -> Cone:
    """The priors on `count` states that the assumptions allow."""
    cone, known_odds = _spreading(assumptions.prior, count)
    if not assumptions.possible and not known_odds:
        return cone
    facts, relations = [], []

    def mass(states: States) -> Array:
        form = np.zeros(count, dtype=object)
        form[list(states)] = 1
        return form

    for _, states in assumptions.possible:
        facts.append(mass(states))
        relations.append(STRICT)
    for known in known_odds:
        ends = [(1, known.low)] if known.is_exact else [(1, known.low), (-1, known.high)]
        for sign, end in ends:
            inside = mass(known.event & known.given) * end.denominator
            facts.append(sign * (inside - mass(known.given) * end.numerator))
            relations.append(TIE if known.is_exact else WEAK)
    return cone.assuming(integers(facts), np.array(relations))


def _spreading(odds: tuple[KnownChance, ...], count: int) -> tuple[Cone, list[KnownChance]]:
    """The cone in which each event whose states all have known odds is one unknown; other odds.

    That is how likelihoods are stated, and it spares a large elimination.
    """
    by_event: dict[States, dict[int, KnownChance]] = {}
    for known in odds:
        if known.is_exact and len(inside := known.event & known.given) == 1:
            by_event.setdefault(known.given, {})[min(inside)] = known
    owner, weights, used = np.arange(count), np.ones(count, dtype=object), set[int]()
    taken: set[int] = set()
    for event, by_state in by_event.items():
        chances = [known.low for known in by_state.values()]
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
        Cone.spanned(product(basis, balancing(basis)), coordinates), equalities=frozenset({GIVEN})
    )
    cone = cone.given(coordinates, WEAK).given(np.ones((1, count), dtype=np.int64), STRICT)
    return cone, [known for known in odds if id(known) not in used]


def require_consistent(design: Design) -> None:
    """Raise InputError, naming the culprits, if no prior meets the assumptions."""

    core, count = design.assumptions, len(design.states)
    if not core.prior or _allows_a_prior(core, count):
        return
    patience = Budget(work=2 * WORK_PER_SECOND)
    for key in ("possible", "prior"):
        for entry in getattr(core, key):
            rest: Any = tuple(other for other in getattr(core, key) if other is not entry)
            fewer = replace(core, **{key: rest})
            if patience.remaining and not _allows_a_prior(fewer, count):
                core = fewer
    clauses = [known.formula() for known in core.prior]
    clauses += [f"{name} is possible" for name, _ in core.possible]
    listed = "; ".join(clauses[:12]) + ("; ..." if len(clauses) > 12 else ".")
    raise InputError(f"the assumptions contradict each other. No prior has: {listed}", ("assume",))


@lru_cache(maxsize=64)
def _allows_a_prior(assumptions: Assumptions, count: int) -> bool:
    cone = prior_cone(assumptions, count)
    return not isinstance(solve(cone.forms, cone.relations, Budget()), Mixture)
