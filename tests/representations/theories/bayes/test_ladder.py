from fractions import Fraction

import pytest

import bayescheck
from bayescheck import Lottery
from representations.diagnostics.updating import updating
from representations.exact.budget import Budget
from representations.theories.bayes.ladder import climb

STATES = ["low_a", "low_b", "low_c", "high_a", "high_b", "high_c"]
EVENTS = {"low": STATES[:3], "high": STATES[3:], "a": STATES[::3], "news": STATES[:2]}
ODDS = {"low_a | low": "1/5", "low_b | low": "2/5", "a | high": "3/5"}


def stating(beliefs, settings=("low", "high"), outcomes=(0, 1)):
    bet = {"a": 1, "else": 0}
    comparisons = [(bet, "~", Lottery({1: p, 0: 1 - Fraction(p)}), e) for e, p in beliefs.items()]
    assume = {"prior": ODDS, "settings": list(settings), "possible": ["low", "high"]}
    return bayescheck.from_comparisons(STATES, outcomes, comparisons, events=EVENTS, assume=assume)


@pytest.mark.parametrize("outcomes", [(0, 1), (0, 1, 2)])
@pytest.mark.parametrize(
    ("beliefs", "settings", "rung"),
    [
        ({"low": "1/2", "high": "3/5"}, ("low", "high"), "expected_utility"),
        ({"low": "1/2", "high": "3/5"}, (), "dynamic_consistency"),
        ({"low": "1/5", "news": "1/2"}, ("low", "high"), "dynamic_consistency"),
    ],
)
def test_the_assumptions_bind_at_a_setting(beliefs, settings, rung, outcomes):
    assert bayescheck.check(stating(beliefs, settings, outcomes)).fails_at == rung


def described(family):
    return updating(family, climb(family, [], None, Budget())[1], Budget())


def test_only_the_news_departs_from_bayes_rule():
    found = described(stating({"low": "1/5", "high": "3/5", "news": "1/2"}))
    assert [name for name in found.fitted if found.fitted[name] != found.bayes[name]] == ["news"]
    assert found.fitted["news"]["low_a"] == Fraction(1, 2)
    assert found.bayes["news"]["low_a"] == Fraction(1, 3)


def test_no_departure_is_due_only_to_the_choice_of_prior():
    acts = {f"on_{s}": {s: 1, "else": 0} for s in "abcd"}
    comparisons = [
        "on_a > on_b",
        "on_b > on_a | ab",
        ("on_c", "~", Lottery({1: 0.9, 0: 0.1}), "cd"),
    ]
    events = {"ab": ["a", "b"], "cd": ["c", "d"]}
    found = described(
        bayescheck.from_comparisons(list("abcd"), [0, 1], comparisons, acts=acts, events=events)
    )
    assert found.minimal and found.fitted["cd"] == found.bayes["cd"]
    assert found.fitted["ab"] != found.bayes["ab"]
