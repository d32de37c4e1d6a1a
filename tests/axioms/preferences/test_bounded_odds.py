from fractions import Fraction

import pytest

import bayescheck
from axioms.support.errors import InputError
from tests.helpers import urn

BOUNDS = {"utility": "increasing", "prior": {"black": ["1/6", "1/2"], "red | not_yellow": [0, 0.5]}}


@pytest.mark.parametrize("suffix", ["toml", "json"])
def test_bounds_are_saved_shown_and_kept_to(tmp_path, suffix):
    bayescheck.save(urn("on_black > third", **BOUNDS), tmp_path / f"f.{suffix}")
    result = bayescheck.check(bayescheck.load(tmp_path / f"f.{suffix}"))
    assert "1/6 ≤ P(black) ≤ 1/2" in str(result)
    black = result.ranges().prior["black"].outer
    assert (black.low, black.low_closed) == (Fraction(1, 3), False)
    assert (black.high, black.high_closed) == (Fraction(1, 2), True)


def test_a_proof_may_rest_on_a_bound_only_where_it_is_assumed():
    result = bayescheck.check(urn("on_red > on_black", **BOUNDS))
    assert result.verdict == "violated" and result.other_prior.fits
    assert bayescheck.verify_proof(result.family, result.proof)
    assert not bayescheck.verify_proof(urn("on_red > on_black", utility="increasing"), result.proof)


@pytest.mark.parametrize(
    "prior, message",
    [
        ({"red": ["1/2", "1/3"]}, "Write the lower first"),
        ({"red": ["1/2"]}, "a least and a greatest"),
        ({"red": [0, 50]}, "50%"),
        ({"red": ["2/3", 1], "black": ["1/2", 1]}, "2/3 ≤ P.red. ≤ 1"),
    ],
)
def test_bad_bounds(prior, message):
    with pytest.raises(InputError, match=message):
        bayescheck.check(urn("win > lose", prior=prior))
