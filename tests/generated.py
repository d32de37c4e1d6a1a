"""Small families in which every axiom's pattern is common."""

from fractions import Fraction
from itertools import combinations

from hypothesis import assume
from hypothesis import strategies as st

from axioms.preferences.acts import Act
from axioms.preferences.builders import from_comparisons
from axioms.support.errors import InputError
from representations.theories.assumed import require_consistent


@st.composite
def families(draw, most=7, least=1, settings=0):
    """`settings` is how often, relatively, the event of a and b is a setting."""
    states = list("abc"[: draw(st.sampled_from([3, 3, 2]))])
    outcomes = [0, 1, 3][: draw(st.sampled_from([2, 2, 3]))]
    prizes = st.sampled_from([*outcomes, *outcomes, {0: "1/2", outcomes[-1]: "1/2"}])
    events = [set(each) for size in (2, 1) for each in combinations(states, size)]
    events = draw(st.lists(st.sampled_from(events), min_size=1, max_size=2))
    if settings and len(states) == 3 and draw(st.booleans()):
        events = [{"a", "b"}, {"a"}]
    acts = [Act.constant(states, prize) for prize in draw(st.lists(prizes, max_size=3))]
    acts += [Act({state: draw(prizes) for state in states}) for _ in range(2)]
    for _ in range(draw(st.integers(0, 3))):
        first, second = draw(st.sampled_from(acts)), draw(st.sampled_from(acts))
        acts.append(first.splice(draw(st.sampled_from(events)), second))
    pairs = [(f, g) for f in acts for g in acts if f != g] * 4 + [(acts[0], acts[0])]
    comparisons = [
        (
            f,
            draw(st.sampled_from([">", ">", ">", "~", ">="])),
            g,
            draw(st.sampled_from([None, *events])),
        )
        for f, g in draw(st.lists(st.sampled_from(pairs), min_size=least, max_size=most))
    ]
    assumed = {
        "utility": draw(
            st.sampled_from(["any", "any", "increasing", "increasing", "concave", "linear"])
        )
    }
    assumed |= draw(
        st.sampled_from(
            [
                *[{}] * 5,
                {"possible": "all"},
                {"possible": ["a"]},
                {"prior": {"a": Fraction(1, 3)}},
                {"prior": {"a | ab": Fraction(1, 2)}},
                {"prior": {"b": 0}},
                {"prior": {"a": ["1/6", "1/2"]}},
                *[{"settings": ["ab"], "prior": {"ab": "1/2"}}] * settings,
                *[{"settings": ["ab"], "prior": {"ab": "1/2", "a | ab": "1/3"}}] * settings,
                *[{"settings": ["ab"]}] * bool(settings),
            ]
        )
    )
    family = from_comparisons(
        states, outcomes, comparisons, events={"ab": ["a", "b"]}, assume=assumed
    )
    try:
        require_consistent(family.design)
    except InputError:
        assume(False)
    return family
