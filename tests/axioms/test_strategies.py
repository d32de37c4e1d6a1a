from fractions import Fraction

import hypothesis
import pytest
from hypothesis import Phase, given, settings
from hypothesis.errors import InvalidArgument

import bayescheck
from axioms import strategies
from representations import models

STATES, OUTCOMES = ["a", "b", "c"], ["x", "y", "z"]
few = settings(max_examples=30)


def find(strategy, condition):
    return hypothesis.find(
        strategy, condition, settings=settings(phases=[Phase.generate, Phase.shrink])
    )


@few
@given(strategies.priors(max_denominator=9, full_support=True), strategies.utilities(OUTCOMES))
def test_priors_and_utilities_are_what_they_say(prior, utility):
    assert sum(prior.values()) == 1
    assert all(chance > 0 and chance.denominator <= 9 for chance in prior.values())
    assert (min(utility.values()), max(utility.values())) == (0, 1)


@few
@given(
    strategies.families(
        STATES, OUTCOMES, models.bayesian({"a": 0.2, "b": 0.8, "c": 0}, {"x": 2, "y": 0, "z": 3})
    )
)
def test_a_bayesians_families_pass(family):
    assert bayescheck.check(family).verdict in ("bayesian", "bayesian-if-null")


def test_examples_shrink():
    assert find(strategies.events(STATES), lambda event: len(event) > 1) == {"a", "b"}
    assert find(strategies.priors(), lambda prior: 0 in prior.values()) == {"s1": 1, "s2": 0}
    prior = find(strategies.priors(), lambda prior: 0 < min(prior.values()) < Fraction(1, 2))
    assert {chance.denominator for chance in prior.values()} == {3}
    act = find(strategies.acts(STATES, OUTCOMES), lambda act: len(set(act.values())) > 1)
    assert all(len(lottery) == 1 for lottery in act.values())
    family = find(strategies.families(), lambda family: (family.left != family.right).any())
    assert (len(family), len(family.states), len(family.outcomes), family.scale) == (1, 1, 2, 1)


def test_impossible_requests():
    with pytest.raises(InvalidArgument, match="at least 3"):
        strategies.priors(STATES, max_denominator=2, full_support=True)
    with pytest.raises(InvalidArgument, match="distinct"):
        strategies.events([])
