from fractions import Fraction as F

import pytest

import bayescheck
from representations.diagnostics.ranges import Interval
from tests.helpers import square_root_of_a_half, urn


def identified(*comparisons, **assume):
    return bayescheck.check(urn(*comparisons, utility="increasing", **assume)).identified


def test_linear_ranges_are_exact_with_open_ends_marked():
    data = identified("half >= on_red > third", "on_black ~ third")
    assert data.probability("red").exact
    assert data.probability("red").outer == Interval(F(1, 3), F(1, 2), False, True)
    assert data.probability("red", given="not_yellow").outer == Interval(
        F(1, 2), F(3, 5), False, True
    )
    assert data.probability(["red", "yellow"]).pinned
    assert data.utility("win").outer == Interval(1, 1, True, True)


def test_ranges_leave_out_representations_with_null_events():
    assert identified("win > lose | red").probability("red").outer == Interval(0, 1, False, True)
    assert identified("win > lose").probability("red").outer == Interval(0, 1, True, True)


def test_a_null_event_has_a_range_of_its_own():
    data = identified("on_red ~ lose ~ on_black", "on_red > third | not_yellow")
    assert data.probability("red", given="not_yellow").outer == Interval(F(1, 3), 1, False, True)
    assert data.probability("yellow").pinned


def test_an_event_that_must_be_null_can_be_asked_about():
    data = identified("on_red ~ lose ~ on_black")
    assert data.probability("red", given="not_yellow").outer == Interval(0, 1, True, True)


def test_a_bilinear_range_is_bracketed_to_the_gap():
    found = bayescheck.check(square_root_of_a_half()).identified.utility(1, gap="1/1000")
    assert (found.outer.low, found.outer.high) == (F(707, 1000), F(708, 1000))
    assert not found.exact and 0 < found.gap <= 0.001


def test_a_utility_known_only_up_to_its_sign_is_not_pinned():
    data = bayescheck.check(urn("on_red ~ third", prior={"red": "1/3", "black": "1/3"})).identified
    assert data.utility("win").outer == Interval(0, 1, True, True)


def test_with_no_time_a_range_claims_nothing():
    found = identified("half > on_red").probability("red", seconds=0)
    assert found.outer == Interval(0, 1, True, True) and not found.exact


@pytest.mark.parametrize(
    ("question", "holds"),
    [
        ("on_red > on_black | not_yellow", True),
        ("red_or_yellow > black_or_yellow >= lose", True),
        ("on_red ~ red_or_yellow | not_yellow", True),
        ("on_red > third", False),
        ("on_red ~ on_black", False),
        ("on_black > lose", False),
        ((["win", "lose", "half"], ">", ["lose", "win", "half"], ["red", "black"]), True),
    ],
)
def test_implications(question, holds):
    found = identified("on_red > on_black").implies(question)
    assert (found.holds, found.counterexample is None) == (holds, holds)


def test_nothing_is_identified_by_a_violated_family():
    with pytest.raises(bayescheck.InputError, match="no representation"):
        identified("lose > win")
