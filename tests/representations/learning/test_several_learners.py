import itertools
from fractions import Fraction as F

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from representations.learning.common_belief import common_belief, common_learning
from representations.learning.conjugate import Beta, Dirichlet, GammaPoisson, ParetoUniform
from representations.learning.finite import Finite
from representations.learning.herding import Herding
from representations.learning.merging import total_variation
from representations.learning.normal import Normal

QUARTERS = Finite.coins([F(1, 4), F(3, 4)])


def test_merging_over_the_whole_future():
    first, second, data = Beta(1, 1), Beta(2, 1), [0, 1] * 50
    assert total_variation(first, second) == pytest.approx(1 / 4, abs=1e-12)
    merged = total_variation(first.update(data), second.update(data))
    assert merged == pytest.approx(0.0394044754, abs=1e-10)
    assert total_variation(first, first) == 0
    assert total_variation(Beta(1, 0.04), Beta(1, 0.08)) == pytest.approx(1 / 4)
    assert total_variation(Beta(0.01, 1), Beta(1, 1)) == pytest.approx(0.01 ** (1 / 99) * 0.99)
    assert total_variation(ParetoUniform(1, 1), ParetoUniform(1, 2)) == pytest.approx(1 / 2)
    assert total_variation(Normal(0, 1, 1), Normal(2, 1, 1)) == pytest.approx(0.6826894921)
    assert total_variation(Normal(0, 1, 1), Normal(0, 1, 2)) == 1
    assert total_variation(QUARTERS, QUARTERS.update(1)) == F(1, 4)
    assert total_variation(QUARTERS, Finite.coins([F(1, 2)])) == 1
    assert total_variation(Finite.coins([F(3, 10)]), Finite.coins([1 - 0.7])) == 0


def test_a_long_horizon_approaches_the_whole_future():
    assert total_variation(Beta(1.0, 1), Beta(2, 1), 5000) == pytest.approx(1 / 4, abs=1e-4)


@pytest.mark.parametrize("other", [Beta(F(1, 2), 3), Dirichlet([2, 1]), Finite.coins([0.1, 1.0])])
@pytest.mark.parametrize("horizon", [0, 1, 4])
def test_a_horizon_is_the_sum_over_every_sequence(other, horizon):
    gaps = (
        abs(QUARTERS.marginal_likelihood(list(data)) - other.marginal_likelihood(list(data)))
        for data in itertools.product([0, 1], repeat=horizon)
    )
    assert total_variation(QUARTERS, other, horizon) == pytest.approx(sum(gaps) / 2, abs=1e-14)


def test_cascade_values():
    rights = [Herding(2 / 3, ties).cascades().right for ties in ("coin", "own", "crowd")]
    assert rights == [F(5, 7), F(4, 5), F(2, 3)]
    assert Herding(F(2, 3), prior=1).cascades(high=False).wrong == 1


@settings(max_examples=40)
@given(
    st.sampled_from([F(2, 3), F(3, 4), F(11, 20)]),
    st.sampled_from([0, F(1, 3), F(1, 2), 1]),
    st.sampled_from([F(1, 2), F(1, 3), F(3, 5), F(1, 4), F(9, 10)]),
)
def test_cascades_match_every_history_of_guesses(accuracy, ties, prior):
    def guesses_high(high, low, signal):
        """From the joint chances of the history with each state."""
        fit = accuracy if signal else 1 - accuracy
        lead = high * fit - low * (1 - fit)
        return (ties if signal else 1 - ties) if lead == 0 else int(lead > 0)

    histories = [(prior, 1 - prior)]
    for _ in range(5):
        later = []
        for high, low in histories:
            on_up, on_down = (guesses_high(high, low, signal) for signal in (True, False))
            if_high, if_low = (p * on_up + (1 - p) * on_down for p in (accuracy, 1 - accuracy))
            later += [(high * if_high, low * if_low), (high * (1 - if_high), low * (1 - if_low))]
        histories = [pair for pair in later if any(pair)]
    right = sum(high for high, low in histories if guesses_high(high, low, False) == 1)
    right += sum(low for high, low in histories if guesses_high(high, low, True) == 0)
    model = Herding(accuracy, ties, prior)
    assert model.cascades(5).right == right
    assert model.cascades().none == 0
    assert 0 <= model.cascades().right - model.cascades(40).right < 1e-5


def test_simulated_queues_herd_as_often_as_computed():
    queues = [Herding(F(2, 3), "own").simulate(12, seed=seed) for seed in range(600)]
    assert sum(q.guesses[-1] == q.high for q in queues) / 600 == pytest.approx(0.8, abs=0.05)


def test_common_learning_values():
    found = common_learning(QUARTERS, F(3, 4), draws=16, q=0.9)
    assert (found.everyone, found.common) == pytest.approx((0.9464761220, 0.8472148526), abs=1e-10)
    assert common_learning(Finite.coins([0.25, 0.75]), 0.75, 16, F(9, 10)) == found
    assert common_learning(QUARTERS, F(3, 4), 2, 0.9, agents=3).everyone == F(9, 16) ** 3


@given(
    st.lists(st.integers(1, 4), min_size=5, max_size=5),
    st.lists(st.lists(st.integers(0, 2), min_size=5, max_size=5), min_size=1, max_size=3),
    st.frozensets(st.integers(0, 4)),
    st.sampled_from([F(1, 3), F(1, 2), F(3, 4), 1]),
)
def test_common_belief_is_the_union_of_the_evident_events(weights, labels, event, q):
    partitions = [[{s for s in range(5) if row[s] == c} for c in set(row)] for row in labels]

    def believed_throughout(where, what):
        cells = [cell for cell in itertools.chain(*partitions) if cell & where]
        return all(
            sum(weights[s] for s in c & what) >= q * sum(weights[s] for s in c) for c in cells
        )

    subsets = (set(c) for size in range(6) for c in itertools.combinations(range(5), size))
    evident = [e for e in subsets if believed_throughout(e, e) and believed_throughout(e, event)]
    prior = {state: F(weight, sum(weights)) for state, weight in enumerate(weights)}
    assert common_belief(prior, partitions, event, q).common == set().union(*evident)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: total_variation(Beta(1, 1), GammaPoisson(1, 1)), "one conjugate pair"),
        (lambda: total_variation(Dirichlet([1] * 3), Dirichlet([2] * 3)), "give a horizon"),
        (lambda: total_variation(Beta(1, 1), Dirichlet([1] * 3), 2), "signals differ"),
        (lambda: total_variation(Beta(1, 0.001), Beta(1, 0.002)), "too near an edge"),
        (lambda: Herding(0.5), "strictly between 1/2 and 1"),
        (lambda: Herding(0.7, "flip"), "ties must be"),
        (lambda: Herding(0.7).cascades(10**6), "at most 2,000"),
        (lambda: common_belief({"a": 0.5, "b": 0.5}, [["a"]], "a", 0.5), "exactly one cell"),
        (lambda: common_belief({"a": 1}, [["a"]], "z", 0.5), "not one of the prior's states"),
        (lambda: common_learning(QUARTERS, F(3, 4), 100, 0.9, agents=5), "more than 200,000"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(ValueError, match=message):
        call()
