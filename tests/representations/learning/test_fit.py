import numpy as np
import pandas as pd
import pytest
from scipy import optimize

from representations.learning.fit import fit_drift_diffusion
from representations.learning.passage import DriftDiffusion


def test_recovers_planted_parameters():
    rng = np.random.default_rng(1)
    easy, careful = rng.random((2, 6000)) < 0.5
    draws = DriftDiffusion(np.where(easy, 2, -0.5), np.where(careful, 2, 1.2), 0.42, 0.3).sample(
        seed=rng
    )
    lapsed = rng.random(6000) < 0.04
    time = np.where(lapsed, rng.uniform(0, 10, 6000), draws.time)
    upper = np.where(lapsed, rng.random(6000) < 0.5, draws.upper)
    by = {"drift": np.where(easy, "easy", "hard"), "width": careful}
    fit = fit_drift_diffusion(time, upper, by=by, start=None, lapse_window=10)
    planted = {
        ("drift", "easy"): 2,
        ("drift", "hard"): -0.5,
        ("width", False): 1.2,
        ("width", True): 2,
        "start": 0.42,
        "non_decision": 0.3,
        "lapse": 0.04,
    }
    assert fit.converged and list(fit.estimates) == list(planted)
    for key, value in planted.items():
        assert abs(fit[key].value - value) < 3 * fit[key].standard_error < 0.3 * abs(value)


def test_matches_a_plain_search_and_the_curvature_of_its_likelihood():
    strength = np.tile([-20, 5, 40], 200)
    draws = DriftDiffusion(0.05 * strength, 1.5, 0.5, 0.3).sample(seed=2)

    def loss(point):
        law = DriftDiffusion(point[0] * strength, point[1], 0.5, point[2])
        return -law.logpdf(draws.time, draws.upper).sum()

    plain = optimize.minimize(loss, [0.05, 1.5, 0.3], method="Nelder-Mead", tol=1e-8)
    fit = fit_drift_diffusion(draws.time, draws.upper, strength=strength, lapse=0)
    assert [estimate.value for estimate in fit.estimates.values()] == pytest.approx(
        plain.x, rel=1e-4
    )
    assert fit.log_likelihood == pytest.approx(-plain.fun)
    assert fit.aic == pytest.approx(6 + 2 * plain.fun)
    moves = 1e-4 * np.eye(3)
    corners = [(a, b) for a in (1, -1) for b in (1, -1)]
    curvature = [
        [sum(a * b * loss(plain.x + a * i + b * j) for a, b in corners) / 4e-8 for i in moves]
        for j in moves
    ]
    assert fit.covariance == pytest.approx(np.linalg.inv(curvature), rel=0.01)


def test_milliseconds_give_the_same_fit():
    draws = DriftDiffusion(1, 1.5, 0.5, 0.3).sample(300, seed=3)
    seconds, milliseconds = (fit_drift_diffusion(draws.time * u, draws.upper) for u in (1, 1000))
    for name, factor in {"drift": 1000**-0.5, "width": 1000**0.5, "non_decision": 1000}.items():
        assert milliseconds[name].value == pytest.approx(seconds[name].value * factor, rel=1e-4)


def test_one_fast_guess_does_not_drag_the_non_decision_time():
    draws = DriftDiffusion(1, 1.5, 0.5, 0.4).sample(500, seed=4)
    fit = fit_drift_diffusion([0.01, *draws.time], [True, *draws.upper])
    assert fit.converged and fit["non_decision"].value == pytest.approx(0.4, abs=0.02)


def test_an_estimate_on_a_bound_has_no_standard_error():
    draws = DriftDiffusion(1, 1.5, 0.5, 0.3).sample(300, seed=5)
    fit = fit_drift_diffusion(draws.time, draws.upper, lapse_window=100)
    assert fit.converged and fit["lapse"].on_bound and np.isnan(fit["lapse"].standard_error)
    assert "on a bound" in str(fit) and fit["drift"].standard_error > 0


def test_data_that_determine_nothing_are_not_called_converged():
    draws = DriftDiffusion(0, 1.5).sample(100, seed=6)
    assert not fit_drift_diffusion(draws.time, draws.upper, strength=0).converged
    assert "Not converged" in str(fit_drift_diffusion(np.ones(20), np.ones(20), lapse=0))


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"time": [-999, *range(1, 10)]}, r"time\[0\] is -999"),
        ({"upper": [1, 2] * 5}, r"upper\[1\] is 2"),
        ({"upper": [1, 0]}, "one entry a trial"),
        ({"by": {"bound": range(10)}}, "the parameters are drift, width"),
        ({"by": {"start": range(10)}}, "start is fixed"),
        ({"by": {"drift": [1.0, np.nan] * 5}}, "must be complete"),
        ({"by": {"drift": range(10)}}, "too few"),
        ({"lapse": 0, "non_decision": 1.5}, "longer than non_decision"),
        ({"lapse_window": 3}, "at least the longest"),
        ({"width": -1}, "width must be positive"),
    ],
)
def test_bad_input(changes, message):
    with pytest.raises(ValueError, match=message):
        fit_drift_diffusion(**{"time": range(1, 11), "upper": [0, 1] * 5} | changes)


@pytest.mark.parametrize("lapse", [0, None])
def test_trials_that_timed_out_are_censored_not_dropped(lapse):
    trials = DriftDiffusion(0.6, 1.7, non_decision=0.3).sample(2500, seed=2)
    deadline = np.quantile(trials.time, 0.75)
    late = trials.time >= deadline
    time, upper = pd.array(trials.time, "Float64"), pd.array(trials.upper, "boolean")
    time[late], upper[late] = pd.NA, pd.NA
    fit = fit_drift_diffusion(pd.Series(time), pd.Series(upper), lapse=lapse, deadline=deadline)
    assert fit.converged and f"of which {late.sum()} timed out" in str(fit)
    for name, planted in {"drift": 0.6, "width": 1.7, "non_decision": 0.3}.items():
        assert abs(fit[name].value - planted) < 3 * fit[name].standard_error
    if lapse == 0:
        law = DriftDiffusion(fit["drift"].value, fit["width"].value, 0.5, fit["non_decision"].value)
        answered = law.logpdf(trials.time[~late], trials.upper[~late]).sum()
        assert fit.log_likelihood == pytest.approx(answered + late.sum() * law.logsf(deadline))
        assert fit_drift_diffusion(time[~late], upper[~late], lapse=0)["width"].value < 1.4
    with pytest.raises(ValueError, match=r"time\[\d+\] is missing. If the trial timed out"):
        fit_drift_diffusion(time, upper)


def test_conditions_may_have_two_factors():
    frame = pd.DataFrame({"task": ["easy", "hard"] * 400, "block": [1, 1, 2, 2] * 200})
    frame = frame.convert_dtypes()
    drift = np.where(frame.task == "easy", 2, 0.5) * frame.block.to_numpy(float)
    trials = DriftDiffusion(drift, 1.5).sample(seed=3)
    pairs = list(zip(frame.task, frame.block, strict=True))
    fits = [
        fit_drift_diffusion(trials.time, trials.upper, by={"drift": by}, lapse=0, non_decision=0)
        for by in (frame, [frame.task, frame.block], pd.Series(pairs))
    ]
    assert len(set(map(str, fits))) == 1 and "drift[hard, 2]" in str(fits[0])
    assert fits[0]["drift", "easy", 2].value == pytest.approx(4, abs=0.4)
    frame.loc[5, "block"] = pd.NA
    with pytest.raises(ValueError, match="must be complete"):
        fit_drift_diffusion(trials.time, trials.upper, by={"drift": frame})
