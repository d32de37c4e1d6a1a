import math
from fractions import Fraction as F
from itertools import permutations, product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from axioms import strategies
from bayescheck import Act, InputError
from representations import models

STATES, OUTCOMES = ["a", "b", "c", "d"], ["x", "y", "z"]
UTILITY = {"x": 0, "y": F(1, 3), "z": 1}
EVEN = dict.fromkeys(STATES, F(1, 4))
acts, events = strategies.acts(STATES, OUTCOMES), strategies.events(STATES)
priors = st.lists(strategies.priors(STATES), min_size=1, max_size=3)
few = settings(max_examples=40)


def bet(*winning):
    return Act({state: "z" if state in winning else "x" for state in STATES})


def conditional_value(prior, act, event):
    total = sum(prior[s] for s in event)
    weights = {s: prior[s] / total if total else F(1, len(event)) for s in event}
    return sum(weights[s] * act[s][x] * UTILITY[x] for s in event for x in OUTCOMES)


@few
@given(strategies.priors(STATES), acts, events)
def test_every_model_is_bayesian_at_its_neutral_setting(prior, act, event):
    def additive(states):
        return sum(prior[s] for s in states)

    neutral = [
        models.bayesian(prior, UTILITY),
        models.maxmin([prior], UTILITY),
        models.maxmin([prior], UTILITY, "maximum_likelihood"),
        models.alpha_maxmin([prior], UTILITY, "1/3"),
        models.rectangular_maxmin([prior], UTILITY, [{"a", "b"}, "c", "d"]),
        models.choquet(STATES, additive, UTILITY),
        models.choquet(STATES, additive, UTILITY, "dempster_shafer"),
        models.smooth_ambiguity([prior], UTILITY, lambda value: value),
        models.state_dependent(prior, dict.fromkeys(STATES, UTILITY)),
        models.conservative(prior, UTILITY, 0),
    ]
    values = [model.value(act, event) for model in neutral]
    assert set(values) == {conditional_value(prior, act, event)}
    assert all(isinstance(value, F) for value in values)


@few
@given(priors, acts, events)
def test_rectangular_maxmin_is_maxmin_over_every_pasting(corners, act, event):
    cells = [["a", "b"], ["c", "d"]]
    within = []
    for cell in cells:
        live = [p for p in corners if sum(p[s] for s in cell)] or [EVEN]
        within.append([{s: p[s] / sum(p[t] for t in cell) for s in cell} for p in live])
    pasted = [
        {s: sum(outer[t] for t in inner) * inner[s] for inner in inners for s in inner}
        for outer in corners
        for inners in product(*within)
    ]
    expected = models.maxmin(pasted, UTILITY).value(act, event)
    assert models.rectangular_maxmin(corners, UTILITY, cells).value(act, event) == expected


@settings(max_examples=25)
@given(strategies.priors(STATES, full_support=True), acts, events)
def test_dempster_shafer_is_maximum_likelihood_on_a_convex_capacitys_core(prior, act, event):
    def capacity(states):
        return sum((prior[s] for s in states), F()) ** 2

    core = [
        {s: capacity(order[: i + 1]) - capacity(order[:i]) for i, s in enumerate(order)}
        for order in permutations(STATES)
    ]
    likeliest = models.maxmin(core, UTILITY, "maximum_likelihood")
    choquet = models.choquet(STATES, capacity, UTILITY, "dempster_shafer")
    assert choquet.value(act, event) == likeliest.value(act, event)


@few
@given(priors, acts, events)
def test_smooth_ambiguity_with_linear_phi_is_bayes_on_the_average_prior(corners, act, event):
    average = {s: sum(p[s] for p in corners) / len(corners) for s in STATES}
    model = models.smooth_ambiguity(corners, UTILITY, lambda value: 2 * value)
    assert model.value(act, event) == 2 * conditional_value(average, act, event)


def test_values_worked_out_on_paper():
    corners = [
        dict(zip(STATES, row, strict=True)) for row in ([0.1, 0.3, 0.6, 0], [0.4, 0.1, 0, 0.5])
    ]
    news = {"a", "b"}
    assert models.maxmin(corners, UTILITY).value(bet("a"), news) == F(1, 4)
    assert models.maxmin(corners, UTILITY, "maximum_likelihood").value(bet("a"), news) == F(4, 5)
    assert models.alpha_maxmin(corners, UTILITY, "1/4").value(bet("a"), news) == F(53, 80)
    smooth = models.smooth_ambiguity(corners, UTILITY, lambda v: v * v, weights=["1/3", "2/3"])
    assert smooth.value(bet("a"), news) == F(2, 7) / 16 + F(5, 7) * F(16, 25)

    def squared(event):
        return F(len(event), 4) ** 2

    assert models.choquet(STATES, squared, UTILITY).value(bet("a"), news) == F(1, 4)
    shafer = models.choquet(STATES, squared, UTILITY, "dempster_shafer")
    assert shafer.value(bet("a"), news) == F(5, 12)
    assert models.conservative(EVEN, UTILITY, "1/5").value(bet("a", "c"), "a") == F(9, 10)
    assert models.ignores_news(models.bayesian(EVEN, UTILITY)).value(bet("c"), news) == F(1, 4)


def test_a_null_event_takes_the_belief_given_for_it():
    prior = {"a": 1, "b": 0, "c": 0, "d": 0}
    model = models.bayesian(prior, UTILITY, if_null={("b", "c"): {"b": "1/5", "c": "4/5"}})
    assert model.value(bet("b"), {"b", "c"}) == F(1, 5)
    assert model.value(bet("b"), {"b", "d"}) == F(1, 2)


@pytest.mark.parametrize("alpha, beta", [(1, 1), (2, 1), (0, 3), (0.5, 1.5), (-1, 99.5)])
def test_grethers_odds(alpha, beta):
    draws = {"A": {"red": "3/4", "blue": "1/4"}, "B": {"red": "1/2", "blue": "1/2"}}
    model = models.grether({"A": "1/5", "B": "4/5"}, draws, UTILITY, alpha, beta)
    on_a = {state: "z" if state.startswith("A") else "x" for state in model.states}
    value, odds = model.value(on_a, {"A_red", "B_red"}), 0.25**alpha * 1.5**beta
    assert math.isclose(value, odds / (1 + odds), rel_tol=1e-12)
    assert isinstance(value, F) == (isinstance(alpha, int) and isinstance(beta, int))
    assert model.value(on_a) == F(1, 5)
    assert model.value(on_a, "B_red") == 0


@pytest.mark.parametrize(
    "make, message",
    [
        (lambda: models.bayesian({"a": 0.5, "b": 0.4}, UTILITY), "prior: the chances add up"),
        (lambda: models.bayesian([0.5, 0.5], UTILITY), "table of chances"),
        (lambda: models.bayesian(EVEN, {"x": 1, "y": 1}), "not be the same"),
        (lambda: models.bayesian(EVEN, UTILITY, {"a": {"a": 1}}), "not null"),
        (lambda: models.bayesian(EVEN, UTILITY).value(bet(), {"e"}), "unknown state"),
        (lambda: models.bayesian(EVEN, UTILITY).value({"a": "x"}), "each of the model's states"),
        (lambda: models.bayesian(EVEN, {"x": 0, "y": 1}).value(bet("a")), 'unknown outcome "z"'),
        (lambda: models.maxmin(EVEN, UTILITY), "list of priors"),
        (lambda: models.maxmin([EVEN], UTILITY, "max_likelihood"), "maximum_likelihood"),
        (lambda: models.alpha_maxmin([EVEN], UTILITY, 2), "alpha"),
        (lambda: models.rectangular_maxmin([EVEN], UTILITY, ["a", "b"]), "exactly one cell"),
        (lambda: models.choquet("ab", {"a": 0.5}, UTILITY), "no number"),
        (lambda: models.choquet(STATES, lambda e: F(1, len(e)), UTILITY), "less weight"),
        (lambda: models.choquet(range(40), len, UTILITY), "from 1 to 12"),
        (lambda: models.smooth_ambiguity([EVEN], UTILITY, abs, [0.5, 0.5]), "2 weights"),
        (lambda: models.state_dependent(EVEN, {"a": UTILITY}), 'utility in "b"'),
        (lambda: models.grether({"A": 1}, {"A": {"r": 1}}, UTILITY, 10**9), "prior_power"),
    ],
)
def test_bad_input_is_explained(make, message):
    with pytest.raises(InputError, match=message):
        make()


def test_a_partial_capacity_is_filled_from_within():
    utility, states = {"lose": 0, "win": 1}, range(30)
    model = models.choquet(states, {0: "1/4", (0, 1, 2): "1/2"}, utility, partial=True)
    bets = (
        {s: "win" if s in event else "lose" for s in states} for event in ({1}, {0, 5}, range(9))
    )
    assert [str(model.value(bet)) for bet in bets] == ["0", "1/4", "1/2"]
    with pytest.raises(InputError, match="less weight than one inside it"):
        models.choquet(states, {0: "1/2", (0, 1): "1/4"}, utility, partial=True)
