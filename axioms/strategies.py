"""Hypothesis strategies. Each shrinks to small denominators, few states and few comparisons.

>>> from hypothesis import find
>>> print(find(lotteries(["lose", "win"]), lambda lottery: len(lottery) == 2))
(0.5: lose, 0.5: win)
"""

from collections.abc import Callable, Hashable, Iterable
from fractions import Fraction
from itertools import pairwise, permutations, product
from typing import Any

from hypothesis import strategies as st
from hypothesis.errors import InvalidArgument

from axioms.preferences.acts import Act, Lottery
from axioms.preferences.builders import from_comparisons
from axioms.preferences.family import Family

Labels = Iterable[Hashable]
Chances = dict[Any, Fraction]
_STATES, _OUTCOMES = 4, 3


def state_spaces(
    min_states: int = 1, max_states: int = _STATES
) -> st.SearchStrategy[tuple[str, ...]]:
    """States named s1, s2, ..."""
    return _numbered("s", max(1, min_states), max_states)


def outcome_spaces(
    min_outcomes: int = 2, max_outcomes: int = _OUTCOMES
) -> st.SearchStrategy[tuple[str, ...]]:
    """Outcomes named x1, x2, ..."""
    return _numbered("x", max(2, min_outcomes), max_outcomes)


def lotteries(outcomes: Labels, max_denominator: int = 12) -> st.SearchStrategy[Lottery]:
    """Lotteries whose chances share a denominator. They shrink to the first outcome for sure."""
    return priors(outcomes, max_denominator).map(Lottery)


def acts(states: Labels, outcomes: Labels, max_denominator: int = 12) -> st.SearchStrategy[Act]:
    """Acts, constant ones among them. With `max_denominator=1` each state has a sure outcome."""
    listed, prizes = _listed(states), lotteries(outcomes, max_denominator)

    def act(drawn: tuple[Lottery, ...], kind: int) -> Act:
        is_constant = kind == 4
        return Act({state: drawn[0 if is_constant else i] for i, state in enumerate(listed)})

    return st.builds(act, st.tuples(*[prizes] * len(listed)), st.integers(0, 4))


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

    def shares(denominator: int, drawn: tuple[int, ...]) -> Chances:
        spare = denominator - floor * len(listed)
        cuts = sorted((number % (spare + 1) for number in drawn), reverse=True)
        gaps = (high - low for high, low in pairwise([spare, *cuts, 0]))
        return {s: Fraction(n + floor, denominator) for s, n in zip(listed, gaps, strict=True)}

    # No draw's range depends on another's, which keeps shrinking quick.
    cuts = st.tuples(*[st.integers(0, max_denominator)] * (len(listed) - 1))
    return st.builds(shares, st.integers(least, max_denominator), cuts)


@st.composite
def utilities(draw: st.DrawFn, outcomes: Labels, max_denominator: int = 12) -> Chances:
    """A utility that runs from 0 to 1, in any order of the outcomes."""
    listed = _listed(outcomes, least=2)
    denominator = draw(st.integers(1, max_denominator))
    between = [Fraction(draw(st.integers(0, denominator)), denominator) for _ in listed[2:]]
    values = draw(st.permutations([Fraction(0), *between, Fraction(1)]))
    return dict(zip(listed, values, strict=True))


def families(
    states: Labels | None = None,
    outcomes: Labels | None = None,
    agent: Callable[[Act, Act, frozenset[Any]], Any] | None = None,
    max_comparisons: int = 8,
    max_denominator: int = 6,
) -> st.SearchStrategy[Family]:
    """Families with arbitrary answers, or with the agent's. No order of outcomes is assumed.

    Comparisons share two events and 18 acts: three free, three constant, and twelve splices.
    So the axioms often have something to say.
    """
    if agent is not None and (states is None or outcomes is None):
        raise InvalidArgument("with an agent, give its states and outcomes too.")
    # Parts are drawn on the largest space and cut down, so the space shrinks without redrawing.
    all_states = _names("s", _STATES) if states is None else _listed(states)
    all_outcomes = _names("x", _OUTCOMES) if outcomes is None else _listed(outcomes, least=2)

    def family(kept: Any, prizes: Any, risks: Any, rows: Any, news: Any, drawn: Any) -> Family:
        everything = frozenset(kept)
        palette = [_cut_down(Lottery.of(prize), prizes) for prize in (*all_outcomes, *risks)]
        # Shrinking moves what matters to the end of a row, so rows are read backwards.
        pool = [Act({s: palette[row[~i]] for i, s in enumerate(kept)}) for row in rows]
        news = [everything, *(event & everything or everything for event in news)]
        sides = [*pool, *(Act.constant(kept, prize) for prize in (*palette[:2], palette[-1]))]
        sides += [f.splice(event, g) for event in news[1:] for f, g in permutations(pool, 2)]
        comparisons = []
        for first, second, (relation, at) in drawn:
            left, right = sides[first], sides[second]
            if agent is not None:
                answer = agent(left, right, news[at])
                relation = "~" if answer == 0 else ">" if answer > 0 else "<"
            comparisons.append((left, relation, right, news[at]))
        return from_comparisons(kept, prizes, comparisons, assume={"utility": "any"})

    # Hypothesis drops a list's element readily only if it takes few draws, so these are indices.
    side, answers = st.integers(0, 17), st.sampled_from([*product([">", "~", ">="], range(3))])
    row = st.tuples(*[st.integers(0, len(all_outcomes) + 1)] * len(all_states))
    return st.builds(
        family,
        state_spaces() if states is None else st.just(all_states),
        outcome_spaces() if outcomes is None else st.just(all_outcomes),
        st.tuples(*[lotteries(all_outcomes, max_denominator)] * 2),
        st.tuples(row, row, row),
        st.tuples(*[events(all_states)] * 2),
        st.lists(st.tuples(side, side, answers), min_size=1, max_size=max_comparisons),
    )


def _cut_down(lottery: Lottery, outcomes: tuple[Any, ...]) -> Lottery:
    """The lottery on fewer outcomes: the last takes the chances of those that are gone."""
    chances = {outcome: lottery[outcome] for outcome in outcomes[:-1]}
    return Lottery({**chances, outcomes[-1]: 1 - sum(chances.values())})


def _numbered(letter: str, least: int, most: int) -> st.SearchStrategy[tuple[str, ...]]:
    return st.integers(least, most).map(lambda count: _names(letter, count))


def _names(letter: str, count: int) -> tuple[str, ...]:
    return tuple(f"{letter}{number}" for number in range(1, count + 1))


def _listed(labels: Labels, least: int = 1) -> tuple[Any, ...]:
    # A set's order changes from run to run, and examples should not.
    listed = tuple(sorted(labels, key=str) if isinstance(labels, set | frozenset) else labels)
    if isinstance(labels, str) or len(listed) < least or len(set(listed)) < len(listed):
        raise InvalidArgument(f"{labels!r} should be a list of {least} or more distinct names.")
    return listed
