from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bayescheck.audit.stern_brocot import stern_brocot

inside = st.fractions(Fraction(1, 60), Fraction(59, 60), max_denominator=60)


@given(inside, inside, st.integers(1, 30))
def test_against_a_list_of_all_fractions(one, other, reach):
    low, high = sorted((one, other))
    listed = [Fraction(n, d) for d in range(1, reach + 1) for n in range(d + 1)]
    simplest = next((p for p in listed if low <= p <= high), None)
    neighbours = max(p for p in listed if p < low), min(p for p in listed if p > high)
    found = stern_brocot(lambda p: (p < low) - (p > high), reach)
    assert found == (neighbours if simplest is None else (simplest, simplest))


@pytest.mark.parametrize("text", ["1/1000000007", "999999999/1000000000", "433494437/701408733"])
def test_queries_are_logarithmic(text):
    target, asked = Fraction(text), []

    def side(p):
        asked.append(p)
        return (p < target) - (p > target)

    assert stern_brocot(side, 10**30) == (target, target)
    assert len(asked) <= 3 * target.denominator.bit_length()
