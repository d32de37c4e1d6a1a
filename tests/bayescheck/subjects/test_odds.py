import math
from fractions import Fraction as F

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import bayescheck
from bayescheck.subjects.odds import belief_of, odds_of

URNS = {"A": {"red": "3/4", "blue": "1/4"}, "B": {"red": "1/4", "blue": "3/4"}}
DESIGN = {
    "signals": {"prior": {"A": "1/3"}, "likelihoods": URNS},
    "lotteries": {f"p{n}": {"win": f"{n}%", "lose": f"{100 - n}%"} for n in (20, 50, 80)},
}
tenths = st.integers(1, 9).map(lambda n: F(n, 10))


def reply(row, design=DESIGN):
    return bayescheck.load_study(design, [row])[0].replies[0]


@settings(max_examples=25)
@given(tenths, tenths, tenths, st.integers(0, 3), st.sampled_from("AB"))
def test_odds_are_those_of_bayes_rule(prior, in_a, in_b, reds, event):
    likelihoods = {h: {"red": {"column": h}, "blue": "rest"} for h in "AB"}
    signals = {"prior": {"A": {"column": "p"}}, "likelihoods": likelihoods, "draws": 3}
    row = {"p": str(prior), "A": str(in_a), "B": str(in_b), "given": f"red{reds}"}
    row |= {"event": event, "probability": 0.5}
    study = bayescheck.load_study({"signals": signals}, [row, row | {"p": "1/7"}])
    ratio = (in_a / in_b) ** reds * ((1 - in_a) / (1 - in_b)) ** (3 - reds)
    prior, ratio = (prior, ratio) if event == "A" else (1 - prior, 1 / ratio)
    odds = odds_of(study[0].replies[0].question)
    assert (odds.event, odds.prior, odds.likelihood_ratio) == (event, prior, ratio)
    assert odds.posterior == prior * ratio / (prior * ratio + 1 - prior)
    assert odds.side == (1 if event == "A" else -1)


@pytest.mark.parametrize(
    ("row", "event", "belief"),
    [
        ({"event": "B", "probability": "0%"}, "B", (0, F(1, 200))),
        ({"left": "bet_B", "right": "bet_A", "choice": "left"}, "A", (0, F(1, 2))),
        ({"left": "bet_A", "right": "bet_B", "choice": "~"}, "A", (F(1, 2), F(1, 2))),
        ({"left": "p80", "right": "bet_B", "choice": "right"}, "B", (F(4, 5), 1)),
        ({"left": "bet_A", "list": "p20|p50|p80", "switch": "p50"}, "A", (F(1, 5), F(1, 2))),
        ({"left": "bet_B", "list": "p20|p50|p80", "switch": "never"}, "B", (F(4, 5), 1)),
        ({"menu": "bet_A|bet_B|p80", "choice": "p80"}, "A", (F(1, 5), F(4, 5))),
    ],
)
def test_a_reply_bounds_the_belief(row, event, belief):
    found = reply(row | {"given": "red"})
    assert (odds_of(found.question).event, belief_of(found)) == (event, belief)


def test_amounts_reveal_a_belief_only_under_linear_utility():
    design = {"signals": DESIGN["signals"], "outcomes": [0, 3, 6, 10]}
    row = {"left": "bet_B", "list": "3|6", "switch": "6", "given": "red"}
    assert belief_of(reply(row, design)) is None
    assert odds_of(reply(row, design).question).event == "B"
    assert belief_of(reply(row, design | {"assume": {"utility": "linear"}})) == (F(3, 10), F(3, 5))


def test_what_the_design_leaves_open_is_none():
    row = {"event": "A", "probability": 0.5, "given": "red"}
    odds = odds_of(reply(row, {"signals": {"likelihoods": URNS}}).question)
    assert (odds.prior, odds.likelihood_ratio, odds.posterior) == (None, 3, None)
    assert odds_of(reply({"left": "p20", "right": "p50", "choice": "left"}).question) is None
    assert odds_of(reply({"event": "red", "probability": 0.5}).question).side == 0


def test_conclusive_news_has_an_infinite_ratio():
    signals = DESIGN["signals"] | {"likelihoods": URNS | {"B": {"red": 0, "blue": 1}}}
    row = {"event": "A", "probability": 1, "given": "red"}
    odds = odds_of(reply(row, {"signals": signals}).question)
    assert (odds.likelihood_ratio, odds.posterior) == (math.inf, 1)


def test_written_out_odds_start_where_the_prior_was_told():
    states = [f"{s}{h}{c}" for s in "12" for h in "AB" for c in "rb"]
    events = {f"is_{p}": [s for s in states if p in s] for p in ("1", "2", "A", "1A", "1B")}
    prior = {"is_1": "1/2", "is_A | is_1": "1/5", "is_A | is_2": "1/2"}
    prior |= {"1Ar | is_1A": "2/3", "1Br | is_1B": "1/3"}
    design = {"states": states, "outcomes": [0, 1], "assume": {"prior": prior}}
    design["events"] = events | {"news": ["1Ar", "1Br"]}
    odds = odds_of(reply({"event": "is_A", "probability": 0.5, "given": "news"}, design).question)
    assert (odds.prior, odds.likelihood_ratio, odds.posterior) == (F(1, 5), 2, F(1, 3))


def test_odds_within_bounds_are_not_fixed():
    design = {"states": ["a", "b"], "outcomes": [0, 1], "assume": {"prior": {"a": ["1/4", "1/2"]}}}
    assert odds_of(reply({"event": "a", "probability": 0.3}, design).question).prior is None
