import json

import numpy as np
import pytest
from scipy.special import logit

import bayescheck
from bayescheck import InputError
from bayescheck.analysis.noise import beyond_noise
from bayescheck.report.planning import plan_sections
from bayescheck.report.text import outline_text
from bayescheck.study.planning import power_against
from representations.exact.budget import Budget
from tests import noisy
from tests.helpers import run


@pytest.mark.parametrize(
    ("simulated", "noise"),
    [
        (lambda: noisy.bets(0, 150, 10, slip=0.1, weights=(0, 1)), {"error_rate": 0.1}),
        (lambda: noisy.beliefs(0, 100, 9, sigma=2, weights=(0, 1)), {"sigma": 2}),
    ],
    ids=["bets", "beliefs"],
)
def test_one_subjects_power_is_what_the_test_finds(simulated, noise):
    study = bayescheck.load_study(*simulated())
    found = np.mean([beyond_noise(each, Budget()).verdict == "violated" for each in study])
    predicted = power_against(study, prior_weight=0, **noise).subject
    assert 0.2 < predicted.power < 0.8 and predicted.if_bayesian < 0.05
    assert found == pytest.approx(predicted.power, abs=3 * (0.25 / len(study)) ** 0.5)


def test_the_subjects_needed_are_those_of_least_squares():
    study = bayescheck.load_study(*noisy.beliefs(0, 1, 1, sigma=1))
    plan = power_against(study, prior_weight=0.95, sigma=0.5, sample_size=50)
    effect = 0.05 * np.sqrt(6 * logit(0.8) ** 2) / 0.5
    assert plan.pooled["prior_weight"].needed == pytest.approx((2.8016 / effect) ** 2 + 2, rel=0.03)
    assert plan.pooled["prior_weight"].if_bayesian == pytest.approx(0.05)
    assert plan.pooled["signal_weight"].needed is None
    halved = power_against(study, prior_weight=0.95, sigma=0.5, share="50%").pooled["prior_weight"]
    assert halved.needed == pytest.approx(4 * plan.pooled["prior_weight"].needed, rel=0.05)


@pytest.mark.parametrize("simulated", [noisy.bets(0, 1, 1), noisy.beliefs(0, 1, 1, sigma=1)])
def test_without_noise_there_is_no_regression_to_test(simulated):
    plan = power_against(bayescheck.load_study(*simulated), prior_weight=0, times=10)
    assert (plan.pooled, plan.subject.power, plan.subject.if_bayesian) == ({}, 1, 0)


def test_it_needs_known_odds():
    with pytest.raises(InputError, match="stated prior"):
        power_against(bayescheck.load_study(*noisy.price_lists(0, 1, 1, 0)), prior_weight=0)


def test_the_command_takes_an_alternative(tmp_path):
    asked = {given: {"event": "A", "given": given} for given in noisy.URN_ODDS}
    (design := tmp_path / "d.json").write_text(json.dumps(noisy.URNS | {"questions": asked}))
    rule = ["--signal-weight", "0.8", "--sigma", "1", "--subjects", "40"]
    assert "signal weight = 1" in run("power", design, *rule).output
    found = json.loads(run("power", design, *rule, "--json").output)
    assert found["pooled"]["signal_weight"]["power"] > 0.9
    for bad in (["--sigma", "1"], [*rule, "--share", "30"], [*rule, "--times", "0"]):
        assert run("power", design, *bad).exit_code == 2


def test_no_power_is_promised_for_a_regression_that_fit_refuses():
    urns = {
        name: {"red": red, "blue": "rest"} for name, red in (("A", 0.7), ("B", 0.2), ("C", 0.5))
    }
    design = {
        "signals": {"prior": {"A": 0.2, "B": 0.3}, "likelihoods": urns},
        "questions": {ball: {"event": "A", "given": ball} for ball in ("red", "blue")},
    }
    assert power_against(bayescheck.load_study(design), signal_weight=0.5, sigma=0.5).pooled == {}


def test_no_size_is_advised_for_a_test_that_rejects_bayesians():
    study = bayescheck.load_study(*noisy.beliefs(0, 2, 1, sigma=1))
    plan = power_against(study, prior_weight=0.5, sigma=0.5, error_rate=0.1, sample_size=200)
    assert plan.pooled["signal_weight"].if_bayesian > 0.5
    assert "invalid test" in outline_text(plan_sections(plan))
