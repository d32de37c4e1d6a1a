import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from representations.learning.diffusion import Diffusion


@pytest.mark.parametrize(
    ("k", "cost", "payoffs", "expected"),
    [
        (1, 0.05, [[1, 0], [0, 1]], (0.134541058, 0.865458942, 0.729406580)),
        (1, 0.1, [[5, -1], [1, 0]], (0.054877281, 0.628002603, 2.028054094)),
        (0.5, 0.02, [[2, -4], [0, 0]], (0.117239639, 0.952634984, 0.452987890)),
    ],
)
def test_known_thresholds_in_either_order_of_actions(k, cost, payoffs, expected):
    for order, for_high in ((1, 0), (-1, 1)):
        rule = Diffusion(k, 0, 1).optimal_stopping(cost, payoffs[::order])
        assert (rule.lower, rule.upper, rule.value()) == pytest.approx(expected, abs=1e-9)
        assert (rule.upper_action, rule.lower_action) == (for_high, 1 - for_high)


@settings(max_examples=60)
@given(
    st.lists(st.integers(-5, 5), min_size=4, max_size=4), st.floats(0.01, 1), st.floats(0.1, 0.9)
)
def test_no_thresholds_on_a_grid_do_better(entries, cost, prior):
    model, payoffs = Diffusion(2, 0.5, 1, prior), np.reshape(entries, (2, 2))

    def act(belief):
        return np.maximum(*(high * belief + low * (1 - belief) for high, low in payoffs))

    closeness = np.geomspace(1e-4, 0.999, 150)
    lower, upper = prior * closeness[:, None], 1 - (1 - prior) * closeness
    chance = model.hitting_chance(lower, upper)
    values = chance * act(upper) + (1 - chance) * act(lower) - cost * model.mean_time(lower, upper)
    best = max(values.max(), act(prior))
    assert best - 1e-9 <= model.optimal_stopping(cost, payoffs).value() <= best + 2e-3


def test_a_dominant_action_is_taken_at_once():
    rule = Diffusion(1, 0, 1, 0.25).optimal_stopping(0.01, [[1, 0], [3, 0]])
    assert (rule.waits(), rule.lower_action, rule.upper_action, rule.value()) == (False, 1, 1, 0.75)


def test_extreme_costs_and_stakes():
    model = Diffusion(1, 0, 1)
    cheap = model.optimal_stopping(1e-200, np.eye(2))
    assert cheap.log_odds == pytest.approx(np.log(5e199) * np.array([-1, 1]))
    assert cheap.value() == pytest.approx(1)
    dear = model.optimal_stopping(1e9, [[3, 0], [0, 1]])
    assert (dear.lower, dear.upper) == pytest.approx((0.25, 0.25))
    lopsided, mirrored = (
        model.optimal_stopping(1, np.diag(d)) for d in ([1e12, 1e-3], [1e-3, 1e12])
    )
    assert lopsided.log_odds == pytest.approx(-np.array(mirrored.log_odds[::-1]))


@pytest.mark.parametrize(
    ("cost", "payoffs", "message"),
    [
        (0, np.eye(2), "cost must be positive"),
        (1, np.eye(3), "2×2"),
        (1, [[np.nan] * 2] * 2, "nan"),
    ],
)
def test_bad_input(cost, payoffs, message):
    with pytest.raises(ValueError, match=message):
        Diffusion(1, 0, 1).optimal_stopping(cost, payoffs)
