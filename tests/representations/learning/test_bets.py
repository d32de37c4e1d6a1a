import math
from fractions import Fraction as F

import numpy as np
import pytest
from scipy import special, stats

import bayescheck
from representations.learning.bets import learner_family, seen
from representations.learning.conjugate import Beta, Dirichlet, GammaPoisson
from representations.learning.diffusion import Diffusion
from representations.learning.finite import Finite
from representations.learning.learners import base_rate_neglecter, bayesian, forgetful

DIFFUSION = Diffusion(high=1.5, low=0.5, sigma=1, prior=0.4)
WALK = DIFFUSION.random_walk(duration=2, steps=8).model


def verdict(*arguments, **options):
    return bayescheck.check(learner_family(*arguments, **options)).verdict


def recovered(result, family, history, hypothesis):
    found = result.representation
    belief = found.posteriors[seen(history)] if history else found.prior
    return sum(belief.get(state, 0) for state in family.design.event(hypothesis))


def test_recovered_beliefs_approach_the_diffusions():
    gaps = []
    for steps in (2, 4, 8):
        walk = DIFFUSION.random_walk(2, steps)
        family = learner_family(walk.model, steps)
        result = bayescheck.check(family)
        assert result.verdict == "bayesian" and not family.design.assumptions.prior
        errors = []
        for ups in range(steps + 1):
            history = ("up",) * ups + ("down",) * (steps - ups)
            belief = recovered(result, family, history, "high")
            assert belief == walk.model.update(list(history)).weights["high"]
            errors.append(abs(belief - DIFFUSION.watch().observe(2, walk.signal(history))))
        gaps.append(max(errors))
    assert len(family.states) == 512
    assert gaps[0] > 1.5 * gaps[1] > 2.25 * gaps[2] and gaps[2] < 0.01


def test_the_walk_has_the_diffusions_limit():
    steps = 10**8
    model = Diffusion(1, 0, 1).random_walk(4, steps).model
    up = float(model.chances["high"]["up"])
    ups_needed = (steps + special.logit(0.9) / special.logit(up)) / 2
    assert stats.binom.sf(ups_needed, steps, up) == pytest.approx(0.4607230563, abs=2e-4)


def test_rankings_against_percentages_recover_beliefs_to_a_percent():
    family = learner_family(WALK, 4, resolution=100)
    result, history = bayescheck.check(family), ("up", "up", "down")
    truth = WALK.update(list(history)).weights["high"]
    assert math.floor(100 * recovered(result, family, history, "high")) == math.floor(100 * truth)


@pytest.mark.parametrize(("steps", "resolution"), [(3, None), (8, 100)])
def test_a_forgetful_learner_is_refuted_only_with_bets_on_signals(steps, resolution):
    family = learner_family(forgetful(WALK), steps, resolution=resolution)
    result = bayescheck.check(family)
    assert result.verdict == "violated" and len(result.conflict) < len(family) / 2
    assert bayescheck.check(family.subset(result.conflict)).verdict == "violated"
    assert verdict(forgetful(WALK), steps, resolution=resolution, signal_bets=False) == "bayesian"


def test_misjudging_sigma_is_bayesian_until_the_true_odds_are_assumed():
    mistaken = Diffusion(1.5, 0.5, 2, 0.4).random_walk(2, 8).model
    assert verdict(mistaken, 8) == "bayesian"
    assert verdict(mistaken, 8, true_odds=WALK) == "violated"
    other_prior = Diffusion(1.5, 0.5, 1, 0.9).random_walk(2, 8).model
    assert verdict(other_prior, 8, true_odds=WALK) == "bayesian"


@pytest.mark.parametrize(
    "prior",
    [Beta(2, 3), Beta(0.1, 0.7), Dirichlet([1, 2, F(1, 2)]), Finite.coins([0.1, 1 / 3, 0.7])],
)
def test_bayesians_pass_and_base_rate_neglecters_do_not(prior):
    assert verdict(prior, 3) == "bayesian"
    assert verdict(base_rate_neglecter(prior), 3) == "violated"
    assert verdict(base_rate_neglecter(prior, weight=1), 3) == "bayesian"
    assert verdict(forgetful(prior, forgetting=0), 3) == "bayesian"


def test_what_the_biased_learners_believe():
    coins = Finite.coins({F(1, 4): F(9, 10), F(3, 4): F(1, 10)})
    assert base_rate_neglecter(coins, 0)((1,)).weights[F(3, 4)] == F(3, 4)
    assert base_rate_neglecter(coins)((1,)).weights[F(3, 4)] == pytest.approx(0.5, abs=1e-5)
    assert base_rate_neglecter(Beta(5, 3))((1,)) == Beta(4, 2)
    assert forgetful(coins, 1)((0, 0, 1)).weights == bayesian(coins)((1,)).weights


def test_any_function_of_the_history_is_a_learner():
    assert verdict(lambda history: WALK.update(list(history[-1:])), 3) == "violated"
    assert verdict(lambda history: WALK.update(list(history)), 3) == "bayesian"


@pytest.mark.parametrize(
    "prior", [Diffusion(1, 0, 1, 0).random_walk(1, 3).model, Finite.coins([0, 1])]
)
def test_certainty_is_bayesian(prior):
    assert verdict(prior, 3) == "bayesian"


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: learner_family(WALK, 12), "more than 2,500 states"),
        (lambda: learner_family(WALK, 10**9), "more than 2,500 states"),
        (lambda: learner_family(GammaPoisson(1, 1), 2), "must be a Finite"),
        (lambda: learner_family(WALK, 2, true_odds=Finite.coins([0.5])), "learner's hypotheses"),
        (lambda: Diffusion(10, 0, 1).random_walk(1, 8), r"more than k²·duration/4 = 25"),
        (lambda: forgetful(WALK, 2), "between 0 and 1"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(ValueError, match=message):
        call()


def float_learner(prior, biases, power=1.0):
    def learner(history):
        weights = list(prior)
        for signal in history:
            pairs = zip(weights, biases, strict=True)
            weights = [w**power * (bias if signal else 1 - bias) for w, bias in pairs]
            weights = [w / sum(weights) for w in weights]
        return Finite.coins(dict(zip(biases, weights, strict=True)))

    return learner


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("resolution", [None, 100])
def test_rounding_is_no_violation_but_a_bias_is(seed, resolution):
    random = np.random.default_rng(seed)
    prior, biases = random.dirichlet([2, 2, 2]).tolist(), random.uniform(0, 1, 3).tolist()

    def verdict(power):
        family = learner_family(float_learner(prior, biases, power), 3, resolution=resolution)
        return bayescheck.check(family).verdict

    assert (verdict(1.0), verdict(0.3 if resolution else 0.99)) == ("bayesian", "violated")
