from fractions import Fraction as F

import numpy as np
import sympy
from hypothesis import example, given, settings
from hypothesis import strategies as st

from axioms.preferences.assumptions import Assumptions, KnownChance
from axioms.support.relation import satisfied
from representations.theories.assumed import prior_cone

GIVEN = [{0, 1}, {2, 3}, {0, 2}, {0, 1, 2}, {0, 1, 2, 3}]
ODDS = st.tuples(
    st.sampled_from([{0}, {1}, {2}, {3}, *GIVEN[:3]]),
    st.sampled_from(GIVEN),
    st.sampled_from([F(0), F(1, 3), F(1, 2), F(2, 3), F(1)]),
)


@given(st.lists(ODDS, max_size=4))
@example([({0}, GIVEN[0], F(1, 3)), ({2}, GIVEN[1], F(0)), (GIVEN[0], GIVEN[4], F(1, 2))])
@settings(max_examples=200)
def test_the_cone_spans_what_the_odds_leave_and_keeps_weights_positive(odds):
    known = tuple(KnownChance("", frozenset(e), frozenset(g), q) for e, g, q in odds)
    cone = prior_cone(Assumptions("any", False, known, (), F(0)), 4)
    rows = [[(s in e & g) - q * (s in g) for s in range(4)] for e, g, q in odds]
    equations, basis = (
        sympy.Matrix([[0] * 4, *rows]),
        sympy.Matrix(4, cone.size, cone.basis.ravel()),
    )
    assert (equations * basis).is_zero_matrix
    assert basis.rank() == cone.size == 4 - equations.rank()
    points = np.random.default_rng(0).integers(-1, 3, (cone.size, 30))
    weights = cone.basis @ points
    inside = satisfied(cone.forms @ points, cone.relations[:, None]).all(axis=0)
    assert (inside == ((weights >= 0).all(axis=0) & weights.any(axis=0))).all()
