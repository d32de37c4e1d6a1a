"""Hypothesis strategies. Each shrinks to small denominators, few states and few comparisons.

>>> from hypothesis import find
>>> print(find(lotteries(["lose", "win"]), lambda lottery: len(lottery) == 2))
(0.5: lose, 0.5: win)
"""

from collections.abc import Callable, Hashable, Iterable
from fractions import Fraction
from itertools import pairwise
from typing import Any

from hypothesis import strategies as st
from hypothesis.errors import InvalidArgument

from axioms.acts import Act, Lottery
from axioms.build import from_comparisons
from axioms.family import Family

Labels = Iterable[Hashable]
Chances = dict[Any, Fraction]


def state_spaces(min_states: int = 1, max_states: int = 4) -> st.SearchStrategy[tuple[str, ...]]:
    """States named s1, s2, ..."""
    return _numbered("s", max(1, min_states), max_states)


def outcome_spaces(
    min_outcomes: int = 2, max_outcomes: int = 3
) -> st.SearchStrategy[tuple[str, ...]]:
    """Outcomes named x1, x2, ..."""
    return _numbered("x", max(2, min_outcomes), max_outcomes)


def lotteries(outcomes: Labels, max_denominator: int = 12) -> st.SearchStrategy[Lottery]:
    """Lotteries whose chances share a denominator. They shrink to the first outcome for sure."""
    return priors(outcomes, max_denominator).map(Lottery)


def acts(states: Labels, outcomes: Labels, max_denominator: int = 12) -> st.SearchStrategy[Act]:
    """Acts, constant ones among them. With `max_denominator=1` each state has a sure outcome."""
    listed, prizes = _listed(states), lotteries(outcomes, max_denominator)
    constant = prizes.map(lambda prize: Act.constant(listed, prize))
    varying = st.tuples(*[prizes] * len(listed)).map(
        lambda drawn: Act(dict(zip(listed, drawn, strict=True)))
    )
    return st.integers(0, 4).flatmap(lambda kind: varying if kind < 4 else constant)


def events(states: Labels) -> st.SearchStrategy[frozenset[Any]]:
    """Non-empty sets of states, Ω included."""
    return st.frozensets(st.sampled_from(_listed(states)), min_size=1)


def priors(
    states: Labels | None = None, max_denominator: int = 24, full_support: bool = False
) -> st.SearchStrategy[Chances]:
    """A chance for each state, zeros included unless `full_support`. States are drawn if None."""
    if states is None:
        return state_spaces().flatmap(lambda drawn: priors(drawn, max_denominator, full_support))
    listed = _listed(states)
    floor = int(full_support)
    least = max(1, floor * len(listed))
    if max_denominator < least:
        raise InvalidArgument(f"max_denominator must be at least {least}, not {max_denominator}.")

    def shares(denominator: int) -> st.SearchStrategy[Chances]:
        spare, count = denominator - floor * len(listed), len(listed) - 1

        def between(cuts: list[int]) -> Chances:
            gaps = (high - low for high, low in pairwise([spare, *sorted(cuts)[::-1], 0]))
            return {s: Fraction(n + floor, denominator) for s, n in zip(listed, gaps, strict=True)}

        return st.lists(st.integers(0, spare), min_size=count, max_size=count).map(between)

    return st.integers(least, max_denominator).flatmap(shares)


@st.composite
def utilities(draw: st.DrawFn, outcomes: Labels, max_denominator: int = 12) -> Chances:
    """A utility that runs from 0 to 1, in any order of the outcomes."""
    listed = _listed(outcomes, least=2)
    denominator = draw(st.integers(1, max_denominator))
    between = [Fraction(draw(st.integers(0, denominator)), denominator) for _ in listed[2:]]
    values = draw(st.permutations([Fraction(0), *between, Fraction(1)]))
    return dict(zip(listed, values, strict=True))


@st.composite
def families(
    draw: st.DrawFn,
    states: Labels | None = None,
    outcomes: Labels | None = None,
    agent: Callable[[Act, Act, frozenset[Any]], Any] | None = None,
    max_comparisons: int = 8,
    max_denominator: int = 6,
) -> Family:
    """Families with arbitrary answers, or with the agent's. No order of outcomes is assumed.

    Comparisons share a few acts and their splices, so that the axioms have something to say.
    """
    if agent is not None and (states is None or outcomes is None):
        raise InvalidArgument("with an agent, give its states and outcomes too.")
    states = draw(state_spaces()) if states is None else _listed(states)
    outcomes = draw(outcome_spaces()) if outcomes is None else _listed(outcomes, least=2)
    pool = draw(st.lists(acts(states, outcomes, max_denominator), min_size=1, max_size=4))
    news = [frozenset(states), *draw(st.lists(events(states), max_size=3))]
    act, event = st.sampled_from(pool), st.sampled_from(news)
    side = act | st.builds(Act.splice, act, event, act)
    symbol = st.sampled_from([">", "~", ">="]) if agent is None else st.none()
    drawn = st.lists(st.tuples(side, symbol, side, event), min_size=1, max_size=max_comparisons)
    comparisons = []
    for left, relation, right, given in draw(drawn):
        if agent is not None:
            answer = agent(left, right, given)
            relation = "~" if answer == 0 else ">" if answer > 0 else "<"
        comparisons.append((left, relation, right, given))
    return from_comparisons(states, outcomes, comparisons, assume={"utility": "any"})


def _numbered(letter: str, least: int, most: int) -> st.SearchStrategy[tuple[str, ...]]:
    return st.integers(least, most).map(lambda n: tuple(f"{letter}{i + 1}" for i in range(n)))


def _listed(labels: Labels, least: int = 1) -> tuple[Any, ...]:
    # A set's order changes from run to run, and examples should not.
    listed = tuple(sorted(labels, key=str) if isinstance(labels, set | frozenset) else labels)
    if isinstance(labels, str) or len(listed) < least or len(set(listed)) < len(listed):
        raise InvalidArgument(f"{labels!r} should be a list of {least} or more distinct names.")
    return listed
