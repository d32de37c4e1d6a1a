import math
from dataclasses import dataclass, fields, replace
from fractions import Fraction as F

import numpy as np
import pytest
import sympy
from scipy import integrate, stats

from representations.learning.conjugacy import prove_conjugacy, prove_every_pair
from representations.learning.conjugate import (
    Beta,
    Dirichlet,
    GammaExponential,
    GammaPoisson,
    GammaPrecision,
    NormalGamma,
    ParetoUniform,
)
from representations.learning.finite import Finite, FiniteLaws
from representations.learning.normal import Normal, NormalPrecision

BELIEF, NOISE = [[2, 1], [1, 3]], [[1, F(1, 2)], [F(1, 2), 2]]
CASES = [
    (Beta(F(1, 3), 2), [1, 0, 1]),
    (Dirichlet([1, F(1, 2), 2]), [2, 0, 2]),
    (Normal(1, 2, F(1, 3)), [3, F(1, 2), -1]),
    (Normal([0, 1], BELIEF, NOISE), [[1, 2], [0, F(1, 2)], [3, 3]]),
    (NormalPrecision([0, 1], BELIEF, NOISE), [[1, 2], [0, F(1, 2)], [3, 3]]),
    (GammaPrecision(2, 3, mean=1), [3, F(1, 2), -1]),
    (NormalGamma(1, 2, 3, 4), [3, F(1, 2), -1]),
    (GammaPoisson(F(3, 2), 2), [4, 0, 2]),
    (GammaExponential(2, 3), [3, F(1, 2), 1]),
    (ParetoUniform(2, 1), [F(1, 2), 3, 2]),
    (Finite.coins([F(1, 3), F(3, 4), 1]), [1, 0, 1]),
]
each_case = pytest.mark.parametrize(
    ("prior", "data"), CASES, ids=[type(c[0]).__name__ for c in CASES]
)


@each_case
def test_a_batch_equals_one_at_a_time_exactly(prior, data):
    stepped, chance = prior, 1
    for observation in data:
        chance *= stepped.predictive(observation)
        stepped = stepped.update(observation)
    assert stepped == prior.update(data) != prior
    assert not sympy.Matrix([chance]).has(sympy.Float)
    assert sympy.simplify(chance / prior.marginal_likelihood(data)) == 1
    assert prior.update([]) == prior and prior.marginal_likelihood([]) == 1


@each_case
def test_floats_agree_with_fractions(prior, data):
    expected, floats = float(prior.marginal_likelihood(data)), np.array(data, dtype=float)
    assert float(prior.marginal_likelihood(floats)) == pytest.approx(expected, rel=1e-12)
    for given in (data, floats):
        assert prior.log_marginal_likelihood(given) == pytest.approx(math.log(expected), rel=1e-12)


@pytest.mark.parametrize(
    ("prior", "x", "likelihood"),
    [
        (Beta(2.5, 3), 1, lambda x, theta: theta),
        (Normal(1, 2, 0.25), 0.3, lambda x, theta: stats.norm.pdf(x, theta, 0.5)),
        (NormalPrecision(1, 2, 0.25), 0.3, lambda x, theta: stats.norm.pdf(x, theta, 2)),
        (GammaPrecision(2, 3, 1), -0.5, lambda x, theta: stats.norm.pdf(x, 1, theta**-0.5)),
        (GammaPoisson(1.5, 2), 3, stats.poisson.pmf),
        (GammaExponential(2, 3), 0.7, lambda x, theta: theta * math.exp(-theta * x)),
        (ParetoUniform(2, 1), 0.5, lambda x, theta: 1 / theta),
    ],
)
def test_predictive_and_scipy_distribution_obey_bayes_rule(prior, x, likelihood):
    before, after = prior.distribution(), prior.update(x).distribution()
    total = integrate.quad(lambda t: likelihood(x, t) * before.pdf(t), *before.support())[0]
    assert prior.predictive(x) == pytest.approx(total)
    theta = after.median()
    assert after.pdf(theta) == pytest.approx(before.pdf(theta) * likelihood(x, theta) / total)


def test_pairs_with_several_parameters_against_scipy():
    prior = NormalGamma(1, 2, 3, 4)
    assert prior.predictive(0.3) == pytest.approx(stats.t.pdf(0.3, 6, 1, 2**0.5))
    joint = prior.distribution().pdf(0.5, 2) * stats.norm.pdf(0.3, 0.5, 2**0.5)
    assert prior.update(0.3).distribution().pdf(0.5, 2) == pytest.approx(
        joint / prior.predictive(0.3)
    )
    normal = Normal([0, 1], BELIEF, NOISE)
    spread = np.add(BELIEF, NOISE).astype(float)
    assert normal.predictive([1.0, 3]) == pytest.approx(
        stats.multivariate_normal.pdf([1, 3], [0, 1], spread)
    )
    assert normal.in_precision_form().update([1, 3]) == normal.update([1, 3]).in_precision_form()
    assert normal.in_precision_form().distribution().cov.tolist() == BELIEF
    assert Dirichlet([1, 2, 3]).update([0, 0]).distribution().mean() == pytest.approx(
        [3 / 8, 2 / 8, 3 / 8]
    )
    assert Finite.coins([0.25, 0.75]).update(1).distribution().mean() == pytest.approx(0.625)


def test_conventions_and_symbols():
    a, b, x = sympy.symbols("a b x", positive=True)
    assert Beta(2, 3).update(True) == Beta(3, 3)
    assert Beta(a, b).marginal_likelihood([1, 0]) == a * b / ((a + b) * (a + b + 1))
    assert Normal(0, a, b).update(x) == Normal(a * x / (a + b), a * b / (a + b), b)
    assert ParetoUniform(2, 1).predictive(2) == F(1, 12)
    assert Finite.coins([a, b]).update(1).weights[a] == a / (a + b)


def test_every_pair_is_proved_and_every_wrong_parameter_rejected():
    proofs = prove_every_pair()
    assert all(proof.holds for proof in proofs)
    assert {type(proof.prior) for proof in proofs} == {type(prior) for prior, _ in CASES}
    for proof in {type(p.prior): p for p in reversed(proofs)}.values():
        assert not prove_conjugacy(proof.prior, proof.observations, proof.prior)
        for field in [] if isinstance(proof.prior, Finite) else fields(proof.posterior):
            doubled = np.multiply(getattr(proof.posterior, field.name), 2)
            wrong = replace(proof.posterior, **{field.name: doubled})
            assert not prove_conjugacy(proof.prior, proof.observations, wrong), field.name


@pytest.mark.parametrize("unlucky_seed", [39, 133, 180])
def test_a_symbolic_update_does_not_chase_factors_that_are_not_there(unlucky_seed, monkeypatch):
    monkeypatch.setattr(
        "sympy.polys.factortools.dmp_zz_wang_hensel_lifting",
        lambda *_: pytest.fail("SymPy began to split an irreducible polynomial"),
    )
    a, b, u, v = sympy.symbols("a b u v", positive=True)
    m, n, r, s, x, y = sympy.symbols("m n r s x y", real=True)
    sympy.core.random.seed(unlucky_seed)
    posterior = NormalPrecision([m, n], [[a, r], [r, b]], [[u, s], [s, v]]).update([x, y])
    assert posterior.precision.tolist() == [[a + u, r + s], [r + s, b + v]]


def test_the_proof_is_about_the_update_that_the_code_makes():
    @dataclass(frozen=True)
    class FailuresFirst(Beta):
        def update(self, observations):
            return super().update([1 - x for x in observations])

    assert not prove_conjugacy(FailuresFirst(*sympy.symbols("a b")), [1])


def test_a_million_observations():
    rng = np.random.default_rng(1)
    flips, heights = rng.random(10**6) < 0.3, rng.normal(1e8, 2, 10**6)
    heads = int(flips.sum())
    entropy = 10**6 * stats.bernoulli(heads / 10**6).entropy()
    assert Beta(1, 1).update(flips) == Beta(1 + heads, 1 + 10**6 - heads)
    for prior in (Beta(1, 1), Dirichlet([1, 1]), Finite.coins([F(3, 10), F(1, 2)])):
        assert prior.log_marginal_likelihood(flips) == pytest.approx(-entropy, abs=10)
    learnt = NormalGamma(1e8, 1, 1, 1).update(heights)
    assert learnt.rate / learnt.shape == pytest.approx(heights.var(), rel=1e-5)
    fitted = stats.norm.logpdf(heights, heights.mean(), 2).sum()
    assert Normal(1e8, 1, 4).log_marginal_likelihood(heights) == pytest.approx(fitted, abs=10)
    counts = rng.poisson(3, 10**6)
    fitted = stats.poisson.logpmf(counts, counts.mean()).sum()
    assert GammaPoisson(1, 1).log_marginal_likelihood(counts) == pytest.approx(fitted, abs=12)


@each_case
def test_a_long_exact_record_still_predicts(prior, data):
    record = np.array(data * 4000, dtype=object)
    learnt = prior.update(record)
    expected = math.exp(learnt.log_marginal_likelihood(data[:1]))
    assert float(learnt.predictive(data[0])) == pytest.approx(expected)
    whole = sympy.log(prior.marginal_likelihood(record))
    assert float(whole) == pytest.approx(prior.log_marginal_likelihood(record))


def test_huge_parameters_are_quick():
    assert 0 < GammaPoisson(1, 1).marginal_likelihood([9000] * 3000) < 1e-300
    assert Beta(10**9, 10**9).predictive(1) == F(1, 2)
    assert GammaPoisson(3 * 10**9, 10**9).predictive(2) == pytest.approx(stats.poisson.pmf(2, 3))
    assert GammaPoisson(1, 1).log_marginal_likelihood(10**8) == pytest.approx(-1e8 * math.log(2))
    assert GammaPrecision(10**9, 10**9).predictive(1) == pytest.approx(stats.norm.pdf(1))


def test_a_hypothesis_comes_back_from_far_behind():
    coins = Finite.coins([0.25, 0.75]).update(np.ones(10**6, int))
    assert coins.log_weights[0.25] == pytest.approx(-(10**6) * math.log(3))
    assert coins.update_counts({0: 10**6}).weights[0.25] == pytest.approx(0.5)
    laws = FiniteLaws({mean: stats.norm(mean) for mean in (-1, 1)}).update(np.ones(10**4))
    assert laws.update(-np.ones(10**4)).weights[-1] == pytest.approx(0.5)


def test_large_integers_do_not_overflow():
    assert GammaPrecision(1, 1).update(np.array([2**40] * 2)).rate == 1 + 2**80
    assert GammaPoisson(1, 1).update(np.array([2**62] * 4)).shape == 1 + 2**64


def test_a_vague_normal_prior_keeps_its_digits():
    assert Normal(0, 1e20, 1.0).update(3.0).covariance == pytest.approx(1)


def test_signals_can_be_any_labels():
    urns = Finite({"A": 0.5, "B": 0.5}, {"A": {"red": 1}, "B": {"red": 0.5, ("x", 1): 0.5}})
    assert urns.update("red").weights["A"] == pytest.approx(2 / 3)
    assert urns.update(("x", 1)).support == ("B",)
    assert urns.update([("x", 1), "red"]).predictive("red") == pytest.approx(0.5)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Beta(1, 1).update_counts(5, 3), "at most the 3 trials"),
        (lambda: Beta(1, 1).update([1, 2]), r"observations\[1\] is 2"),
        (lambda: Beta(1, 1).update(0.5), "0 or 1"),
        (lambda: prove_conjugacy(NormalGamma(0.1, 0.3, 2.5, 1.1), [1.3, 0.7]), "Give fractions"),
        (lambda: Beta(0, 1), "alpha must be positive"),
        (lambda: Beta(sympy.Symbol("a", negative=True), 1), "alpha must be positive"),
        (lambda: Beta("half", 1), "alpha: .half. is not a number"),
        (lambda: Beta(math.nan, 1), "finite real number"),
        (lambda: Beta(sympy.oo, 1), "finite real number"),
        (lambda: Beta(sympy.Symbol("a"), 1).distribution(), "symbolic"),
        (lambda: Dirichlet([1, 1]).update(2), "categories from 0 to 1"),
        (lambda: Dirichlet([1, 1]).update_counts([1, -1]), "not negative"),
        (lambda: GammaPoisson(1, 1).update(1.5), "whole"),
        (lambda: GammaExponential(1, 1).update([1, -1]), "0 or more"),
        (lambda: ParetoUniform(1, 1).update(F(-1, 2)), "0 or more"),
        (lambda: NormalGamma(0, 1, 1, 1).update([1, math.inf]), "finite"),
        (lambda: Normal(0, -1, 1), "covariance must be positive"),
        (lambda: Normal([0, 0], [[1, 2], [2, 1]], NOISE), "positive definite"),
        (lambda: Normal([0, 0], [[1, 0.5], [0, 1]], NOISE), "symmetric"),
        (lambda: Normal([0, 0], BELIEF, NOISE).update([1, 2, 3, 4]), "mean's shape"),
        (lambda: Finite.coins([0, 1]).update([0, 1]), "impossible"),
        (lambda: Finite.coins([0.5]).update("heads"), "not one of the signals"),
        (lambda: Finite.coins({0.5: 0.999}), "add up to 0.999"),
        (lambda: FiniteLaws({1: stats.uniform()}).update(2), "impossible"),
        (lambda: FiniteLaws({1: stats.norm(), 2: stats.poisson(1)}), "all discrete or all"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(ValueError, match=message):
        call()


def test_numbers_may_be_written_as_in_a_file():
    assert Beta("1/3", "50%") == Beta(F(1, 3), F(1, 2))
    assert Dirichlet(["1/3", "2"]).predictive(0) == F(1, 7)
