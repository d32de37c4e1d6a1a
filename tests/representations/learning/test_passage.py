import mpmath
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import integrate, special, stats

from representations.learning.diffusion import Diffusion
from representations.learning.passage import DriftDiffusion

STATES = [None, "high", "low"]


def lower_side(time, drift, start):
    """Log density, cdf and survival at 0 on the unit interval: the sine series, in many digits."""
    digits = int(80 + (1 / (2 * time) + drift**2 * time / 2 + 2 * abs(drift)) / 2.3)
    with mpmath.workdps(digits):
        t, v, w, pi = mpmath.mpf(time), mpmath.mpf(drift), mpmath.mpf(start), mpmath.pi
        density = later = 0
        for n in range(1, int((digits / time) ** 0.5) + 3):
            rate = (v**2 + (n * pi) ** 2) / 2
            term = pi * n * mpmath.sin(n * pi * w) * mpmath.exp(-v * w - rate * t)
            density, later = density + term, later + term / rate
        chance = mpmath.expm1(2 * v * (1 - w)) / mpmath.expm1(2 * v) if v else 1 - w
        return [float(mpmath.log(value)) for value in (density, chance - later, later)]


@settings(max_examples=250)
@given(
    st.floats(-2.7, 1).map(lambda power: 10**power),
    st.sampled_from([0, 1e-9, 0.3, -1, 4, -4, 15, -15, 40, -40]),
    st.sampled_from([1e-12, 1e-5, 0.002, 0.5, 0.998, 0.9995, 1 - 1e-11]) | st.floats(0.01, 0.99),
)
def test_density_and_both_tails_match_a_long_series(time, drift, start):
    time = min(time, 1) if abs(drift) > 10 else time
    law = DriftDiffusion(drift, 1, start)
    density, before, after = lower_side(time, drift, start)
    assert law.logpdf(time, False) == pytest.approx(density, rel=1e-13, abs=1e-13)
    assert law.logcdf(time, False) == pytest.approx(before, rel=1e-11, abs=1e-10)
    assert law.logsf(time, False) == pytest.approx(after, rel=1e-11, abs=1e-10)


def test_far_tails_stay_finite_in_logs():
    law = DriftDiffusion(1, 1)
    assert law.logpdf([1e-9, 1e9]) == pytest.approx([-1e9 / 8, -1e9 * (1 + np.pi**2) / 2], rel=1e-6)
    assert law.logcdf(1e-9) == pytest.approx(-1e9 / 8, rel=1e-6)
    assert law.logsf(1e9) == pytest.approx(law.logpdf(1e9), rel=1e-6)


@pytest.mark.parametrize("drift", [300, 1e4])
def test_a_strong_drift_sees_only_one_bound(drift):
    times = np.array([0.5, 0.9, 1, 1.1, 1.3, 3, 20]) / (2 * drift)
    alone, law = stats.invgauss(2 / drift, scale=0.25), DriftDiffusion(drift, 1)
    assert law.logcdf(times) == pytest.approx(alone.logcdf(times), rel=1e-8, abs=1e-12)
    assert law.logsf(times) == pytest.approx(alone.logsf(times), rel=1e-8, abs=1e-12)


def test_times_outside_the_support():
    law, times = DriftDiffusion(0, 1, non_decision=0.3), [-np.inf, 0, 0.3, np.inf]
    assert law.pdf(times).tolist() == [0, 0, 0, 0]
    assert law.cdf(times).tolist() == pytest.approx([0, 0, 0, 1])
    assert law.sf(times, True).tolist() == pytest.approx([0.5, 0.5, 0.5, 0])


def test_units_and_mirror_image():
    law, unit = DriftDiffusion(0.2, 0.12, 0.3, 0.25, noise=0.1), DriftDiffusion(-2.4, 1, 0.7)
    assert law.pdf(0.25 + 1.44 * 0.4, True) == pytest.approx(unit.pdf(0.4, False) / 1.44)
    for side in (True, False):
        moment = integrate.quad(lambda t, side=side: t * law.pdf(t, side), 0.25, np.inf)[0]
        assert law.mean(side) == pytest.approx(moment / law.chance(side))


def test_arrays_agree_with_scalars_across_blocks():
    drifts, times = np.array([[-3], [0], [9]]), np.geomspace(0.01, 9, 3000)
    for name in ("logpdf", "logcdf", "logsf"):
        rows = [
            getattr(DriftDiffusion(drift, 1.3, 0.4), name)(times, True) for drift in drifts.flat
        ]
        together = getattr(DriftDiffusion(drifts, 1.3, 0.4), name)(times, True)
        np.testing.assert_allclose(together, rows, rtol=1e-10, atol=1e-12)


@pytest.mark.parametrize(
    ("k", "prior", "lower", "upper", "chances", "times"),
    [
        (1, 0.3, 0.1, 0.8, [2 / 7, 16 / 21, 4 / 49], [2.3085764382, 2.7607468533, 2.1147891174]),
        (2, 0.6, 0.2, 0.95, [8 / 15, 38 / 45, 1 / 15], [0.8602000547, 0.9326521202, 0.7515219566]),
    ],
)
def test_belief_thresholds(k, prior, lower, upper, chances, times):
    model = Diffusion(3 * k - 1, -1, 3, prior)
    for state, chance, time in zip(STATES, chances, times, strict=True):
        assert model.hitting_chance(lower, upper, state) == pytest.approx(chance, abs=1e-14)
        assert model.mean_time(lower, upper, state) == pytest.approx(time, abs=1e-10)
        draws = model.first_passage(lower, upper, 30_000, state, seed=1)
        assert stats.binomtest(draws.upper.sum(), 30_000, chance).pvalue > 0.001
        assert stats.ttest_1samp(draws.time, time).pvalue > 0.001
        assert stats.kstest(draws.time, model.passage(lower, upper, state).cdf).pvalue > 0.001


def test_a_stopped_belief_is_calibrated():
    draws = Diffusion(1, 0, 1, 0.3).first_passage(0.1, 0.8, 100_000, seed=2)
    assert draws.high[draws.upper].mean() == pytest.approx(0.8, abs=0.01)
    assert draws.high[~draws.upper].mean() == pytest.approx(0.1, abs=0.01)


def test_extreme_thresholds():
    model = Diffusion(1, 0, 1)
    assert model.mean_time(0.5 - 2**-30, 0.5 + 2**-30) == pytest.approx(2**-56, rel=1e-6, abs=0)
    assert model.hitting_chance(1e-300, 0.9) == pytest.approx(5 / 9)
    assert model.mean_time(2**-50, 1 - 2**-50) == pytest.approx(100 * np.log(2))


@pytest.mark.parametrize(
    ("drift", "start"), [(0, 0.5), (1e-200, 0.2), (2, 0.03), (-6, 0.9), (500, 0.5), (0, 1e-9)]
)
def test_sampler_has_the_right_joint_law(drift, start):
    law = DriftDiffusion(drift, 1.5, start)
    draws = law.sample(20_000, seed=3)
    place = law.cdf(draws.time, draws.upper) + draws.upper * law.chance(False)
    assert stats.kstest(place, "uniform").pvalue > 0.001


def test_sampler_takes_different_parameters_in_each_row():
    rng = np.random.default_rng(4)
    law = DriftDiffusion(*rng.uniform([-3, 0.5, 0.1, 0, 0.5], [3, 3, 0.9, 1, 2], (30_000, 5)).T)
    draws = law.sample(seed=rng)
    place = law.cdf(draws.time, draws.upper) + draws.upper * law.chance(False)
    assert stats.kstest(place, "uniform").pvalue > 0.001


def test_seeds_and_shapes():
    law = DriftDiffusion([1, 2], 1)
    assert np.array_equal(law.sample((3, 2), seed=1).time, law.sample((3, 2), seed=1).time)
    assert len({*law.sample((3, 2)).time.flat, *law.sample().time}) == 8
    assert Diffusion(1, 0, 1).first_passage(0.1, 0.9, 0).time.shape == (0,)
    assert Diffusion(1, 0, 1).first_passage([0.1, 0.2], 0.9, 2).upper.dtype == bool


@pytest.mark.parametrize("drift", [0.3, -0.15])
def test_conversion_keeps_the_decisions(drift):
    law = DriftDiffusion(drift, 0.1, 0.4, noise=0.1)
    reading = Diffusion.from_drift_diffusion(law, prior=0.25)
    back = reading.model.to_drift_diffusion(reading.lower, reading.upper, reading.state)
    assert (back.drift, back.width, back.start) == pytest.approx((drift * 10, 1, 0.4))
    assert reading.model.prior == 0.25
    assert special.logit(reading.upper) - special.logit(0.25) == pytest.approx(12 * abs(drift))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Diffusion(1, 0, 1).first_passage(0.6, 0.9, 1), "lower must be below the prior"),
        (lambda: Diffusion(1, 0, 1).mean_time(0.1, 0.5), "upper must be above the prior"),
        (lambda: Diffusion(1, 0, 1).mean_time(0, 0.9), "never reaches"),
        (lambda: Diffusion(1, 0, 1, 1).mean_time(0.1, 0.9), "never moves"),
        (lambda: DriftDiffusion(1, 2, start=1), "share of the width"),
        (lambda: DriftDiffusion(1, [1, -1]), r"width\[1\] is -1"),
        (lambda: DriftDiffusion(1e200, 1), "must be finite"),
        (lambda: DriftDiffusion([1, 2], 1).sample(3), "shapes do not match"),
        (lambda: DriftDiffusion(1, 1).pdf(1, upper=-1), "True or False"),
        (lambda: DriftDiffusion(1, 1).pdf(np.nan), "time must be a number"),
        (lambda: Diffusion.from_drift_diffusion(DriftDiffusion(0, 1)), "drift of 0"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(ValueError, match=message):
        call()
