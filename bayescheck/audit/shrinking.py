"""Simplify a breach one change at a time, for as long as the agent goes on breaking the axiom."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from itertools import accumulate, chain, islice, pairwise, permutations, repeat
from typing import Any

from axioms.preferences.acts import Act, Lottery
from bayescheck.audit.breaches import Breach, find_breach
from bayescheck.audit.instances import MIXTURES, PLAN, TRIPLE, Instance, Schema
from bayescheck.audit.interview import HALF, Declined, Interview
from bayescheck.audit.probing import slid
from bayescheck.audit.queries import in_order
from bayescheck.audit.respondent import OutOfQueries
from bayescheck.audit.stern_brocot import stern_brocot
from representations.models.beliefs import Event

_MAX_BETS = 120
_FEW_EVENTS = 15


def shrink(interview: Interview, breach: Breach, schemas: tuple[Schema, ...]) -> Breach:
    """A breach of the same axiom that no single change simplifies, if the budget lasts."""
    schemas = tuple(schema for schema in schemas if schema.axiom == breach.instance.schema.axiom)
    tried: set[Instance] = set()
    with suppress(OutOfQueries, Declined):
        improved = True
        while improved:
            improved = False
            nearby = _candidates(interview, breach.instance, schemas)
            bets = islice(_bets(interview, breach.instance, schemas), _MAX_BETS)
            for candidate, reach in chain(zip(nearby, repeat(_reach(breach))), bets):
                if candidate not in tried:
                    tried.add(candidate)
                    for found in _attempts(interview, candidate, reach):
                        if _size(interview, found) < _size(interview, breach):
                            breach, improved = found, True
                if improved:
                    break
    return breach


def _size(interview: Interview, breach: Breach) -> tuple[Any, ...]:
    """Fewer comparisons first, then strict ones, sure outcomes, small denominators, few prizes."""
    acts = {act for answer in breach.answers for act in answer.query[:2]}
    lotteries = {lottery for act in acts for lottery in act.values() if len(lottery) > 1}
    worst, best = interview.extremes(interview.everything)
    event = breach.instance.event
    return (
        len(breach.answers),
        not breach.decisive,
        breach.instance.schema is not PLAN,
        len(lotteries),
        sum(len(lottery) * _denominator(lottery) for lottery in lotteries),
        len(acts),
        len({x for act in acts for lottery in act.values() for x in lottery} - {worst, best}),
        0 if event == interview.everything else len(event),
        sum(1 - lottery[worst] for act in acts for lottery in act.values()),
    )


def _denominator(lottery: Lottery) -> int:
    return max(chance.denominator for chance in lottery.values())


def _reach(breach: Breach) -> int:
    """The largest denominator worth trying for g. A simpler f may need a finer one."""
    return 8 * max(12, *map(_denominator, breach.instance.g.values()))


def _attempts(interview: Interview, instance: Instance, reach: int) -> Iterator[Breach]:
    """Breaches of the instance as it is, and with g at the simplest levels that give one."""
    if breach := find_breach(interview, instance):
        yield breach
    if "g" not in instance.schema.uses:
        return
    found: list[Breach] = []

    def side(level: Fraction) -> int:
        moved = slid(interview, instance, level)
        if breach := find_breach(interview, moved):
            found.append(breach)
            if breach.decisive:
                return 0
        first, second = moved.questions()[:2]
        return interview.ask(*first) or -interview.ask(*second)

    try:
        stern_brocot(side, reach)
    except OutOfQueries:
        yield from found
        raise
    yield from found


def _candidates(
    interview: Interview, instance: Instance, schemas: tuple[Schema, ...]
) -> Iterator[Instance]:
    """The instance itself, and then simpler ones, the boldest changes first."""
    schema, event = instance.schema, instance.event
    worst, best = interview.ruler(0, event), interview.ruler(1, event)
    acts = [name for name in ("f", "h", "g") if name in schema.uses]
    yield instance
    for other in schemas:
        if other is not TRIPLE:
            yield from (replace(instance, schema=other, h=h) for h in (instance.h, worst, best))
    if not schema.needs_news:
        yield replace(instance, event=interview.everything)
    if "weight" in schema.uses:
        yield replace(instance, weight=HALF)
    for name in acts:
        for act in _bolder(interview, getattr(instance, name), event):
            if name == "h" or not schema.on_constants or len(set(act.values())) == 1:
                yield replace(instance, **{name: act})  # type: ignore[arg-type]
    for states in _chunks(in_order(interview.design, event)):
        smaller = event.difference(states)
        if smaller and (interview.events is None or smaller in interview.events):
            yield replace(instance, event=smaller)
    for states in (
        _chunks(in_order(interview.design, instance.part)) if "part" in schema.uses else ()
    ):
        if smaller := instance.part.difference(states):
            yield replace(instance, part=smaller)
    for name in acts:
        act = getattr(instance, name)
        if name == "h" or (not schema.on_constants and (name == "f" or len(set(act.values())) > 1)):
            for states in _chunks(list(interview.design.states)):
                for sure in (worst, best):
                    yield replace(instance, **{name: sure.splice(states, act)})  # type: ignore[arg-type]


def _bets(
    interview: Interview, instance: Instance, schemas: tuple[Schema, ...]
) -> Iterator[tuple[Instance, int]]:
    """Textbook instances, from bets on two states, which small changes may never lead to.

    Each comes with the largest denominator to try for g.
    """
    schema = PLAN if PLAN in schemas else instance.schema
    if schema not in (PLAN, MIXTURES):
        return
    events = [instance.event, interview.everything]
    if schema is PLAN:
        events = (
            interview.all_events()[1:] if interview.event_count() <= _FEW_EVENTS else events[:1]
        )
    for event in events:
        worst, best = interview.ruler(0, event), interview.ruler(1, event)
        for one, other in permutations(in_order(interview.design, event), 2):
            f, g = best.splice([one], worst), best.splice([other], worst)
            textbook = replace(instance, schema=schema, event=event, f=f, g=g, weight=HALF)
            if schema is PLAN:
                yield from ((replace(textbook, h=h), 0) for h in (worst, best))
            else:
                yield replace(textbook, h=g), 12


def _bolder(interview: Interview, act: Act, event: Event) -> Iterator[Act]:
    """Simpler acts that change many states at once."""
    worst, best = interview.extremes(event)
    used = [x for x in interview.design.outcomes if any(x in lottery for lottery in act.values())]
    yield from map(interview.constant, dict.fromkeys([worst, best, *used[:6]]))
    for denominator in (1, 2, 3, 4, 10, 100, 10_000):
        if any(_denominator(lottery) > denominator for lottery in act.values()):
            yield Act({state: _rounded(lottery, denominator) for state, lottery in act.items()})


def _rounded(lottery: Lottery, denominator: int) -> Lottery:
    totals = [0, *map(round, accumulate(chance * denominator for chance in lottery.values()))]
    shares = (Fraction(high - low, denominator) for low, high in pairwise(totals))
    return Lottery(dict(zip(lottery, shares, strict=True)))


def _chunks(states: list[Any]) -> Iterator[list[Any]]:
    """Halves, quarters and so on, down to single states."""
    size = len(states)
    while size > 1:
        size = (size + 1) // 2
        yield from (states[start : start + size] for start in range(0, len(states), size))
