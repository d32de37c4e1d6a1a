from fractions import Fraction as F

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import bayescheck
from axioms import strategies
from bayescheck import InputError, elicit
from bayescheck.audit.pricing import Interval
from representations import models
from tests import agents
from tests.agents import OUTCOMES, STATES

UTILITY = {"x": 0, "y": F(2, 5), "z": 1}
PRIOR = {"a": F(1, 2), "b": F(1, 3), "c": F(1, 6)}


def assert_recovers(prior, utility, **options):
    agent = agents.expected_utility(lambda e: agents.conditioned(prior, e), lambda _: utility)
    found = elicit(agent, list(prior), list(utility), **options)
    assert found.passed and found.exact and found.bayes_rule
    assert (found.utility, found.prior) == (utility, prior)
    assert len(found.posteriors) == 2 ** len(prior) - 2
    assert all(found.posteriors[e] == agents.conditioned(prior, e) for e in found.posteriors)
    assert set(found.null_events) == {e for e in found.posteriors if not any(prior[s] for s in e)}
    verdict = "bayesian-if-null" if found.null_events else "bayesian"
    assert bayescheck.check(found.family).verdict == verdict


@settings(max_examples=20)
@given(
    strategies.priors(max_denominator=500),
    strategies.outcome_spaces(2, 4).flatmap(strategies.utilities),
    st.sampled_from([None, 0]),
)
def test_the_planted_numbers_come_back(prior, utility, margin):
    assert_recovers(prior, utility, margin=margin)


def test_eight_states_with_null_events():
    prior = agents.normalised(dict(zip("abcdefgh", [0, 3, 0, 1, 4, 0, 5, 9], strict=True)))
    assert_recovers(prior, UTILITY, spot_checks=0)


def test_past_the_stated_denominator_a_number_is_an_interval():
    odd = F(12345, 1_000_003)
    model = models.bayesian({"a": odd, "b": 1 - odd}, UTILITY)
    found = elicit(model)
    assert found.passed and not found.exact and found.utility == UTILITY
    assert odd in found.prior["a"] and found.prior["a"].high - found.prior["a"].low < 1e-6
    assert elicit(model, max_denominator=10**7).prior["a"] == odd
    rough = elicit(model, max_denominator=10, margin=0)
    assert rough.passed and rough.prior["a"] == Interval(0, F(1, 10))


@pytest.mark.parametrize("make", [agents.float_bayesian, agents.float32_bayesian])
@pytest.mark.parametrize("seed, null_share", [(1, 0), (2, 0), (3, 0.5)])
def test_float_bayesians_pass(make, seed, null_share):
    found = elicit(make(seed, null_share=null_share), STATES, OUTCOMES)
    assert found.passed and found.bayes_rule and not found.exact
    assert bayescheck.check(found.family).verdict != "violated"
    if seed % 2:
        prior, _ = agents.planted(seed, null_share=null_share)
        assert all(prior[state] in Interval.of(found.prior[state]) for state in prior)


def test_a_float_bayesians_raw_transcript_is_violated():
    found = elicit(agents.float_bayesian(1), STATES, OUTCOMES, margin=0)
    assert bayescheck.check(found.family).verdict == "violated"


@pytest.mark.parametrize(
    "make, bayes_rule",
    [
        (agents.off_in_power, False),
        (agents.off_in_one_posterior, False),
        (agents.off_in_one_utility, True),
    ],
)
def test_small_faults_fail_and_the_transcript_shows_it(make, bayes_rule):
    found = elicit(make(1), STATES, OUTCOMES)
    assert not found.passed and found.bayes_rule is bayes_rule
    assert bool(found.spot_checks_failed) == bayes_rule
    assert bayescheck.check(found.family).verdict == "violated"


def test_a_posterior_is_the_one_held_at_its_event():
    found = elicit(models.conservative(PRIOR, UTILITY, "1/2"), events=[{"a", "b"}])
    assert found.posteriors == {frozenset("ab"): {"a": F(11, 20), "b": F(11, 30), "c": F(1, 12)}}
    assert "Given {a, b}, a has 11/20, and Bayes' rule gives 3/5." in found.failures


@pytest.mark.parametrize(
    "agent, complaint",
    [
        (models.maxmin([PRIOR, dict.fromkeys(PRIOR, "1/3")], UTILITY), "add up to 5/6"),
        (lambda f, g, event: 0, "ranked alike"),
        (
            models.state_dependent(PRIOR, {"a": UTILITY, "b": UTILITY, "c": {**UTILITY, "z": -1}}),
            "outside the best and worst",
        ),
    ],
)
def test_agents_with_no_belief_to_find(agent, complaint):
    found = elicit(agent, list(PRIOR), list(UTILITY))
    assert not found.passed and complaint in str(found)
    assert bayescheck.check(found.family).verdict == "violated"


def test_many_states_need_a_list_of_events():
    model = models.bayesian(dict.fromkeys(range(30), "1/30"), UTILITY)
    with pytest.raises(InputError, match="events"):
        elicit(model)
    assert elicit(model, events=[range(4)]).posteriors[frozenset(range(4))][0] == F(1, 4)
