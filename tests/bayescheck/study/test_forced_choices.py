import json
from fractions import Fraction as F
from math import comb

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import bayescheck
from axioms import strategies
from tests.helpers import run, written

EQUAL_URNS = {
    "signals": {
        "draws": 2,
        "prior": {"A": "1/2"},
        "likelihoods": {"A": {"red": "2/3", "blue": "rest"}, "B": {"red": "1/3"}},
        "seen": "balls",
    }
}
TWO_COLOURS = {
    "states": ["red", "black"],
    "outcomes": [0, 10],
    "lotteries": {"coin": {"0": "1/2", "10": "1/2"}},
    "acts": {"on_red": [10, 0], "on_black": [0, 10]},
}


def bets(*picks):
    return [
        {"balls": balls, "left": "bet_A", "right": "bet_B", "choice": f"bet_{urn}"}
        for balls, urn in picks
    ]


def result(design, table, **options):
    return bayescheck.check_study(bayescheck.load_study(design, table, **options))[0]


@pytest.mark.parametrize("urn", "AB")
def test_a_choice_that_the_design_leaves_to_chance_is_a_tie(urn):
    table = bets(("RR", "A"), ("RB", urn), ("BB", "B"))
    forced = result(EQUAL_URNS, table)
    assert (forced.verdict, forced.family[1].relation, forced.if_tied) == ("bayesian", "~", None)
    strict = result(EQUAL_URNS, table, choices="strict")
    assert (strict.verdict, strict.if_tied) == ("violated", None)


def test_a_written_relation_stays_strict():
    table = [{"balls": "RB", "left": "bet_A", "relation": ">", "right": "bet_B"}]
    assert result(EQUAL_URNS, table).verdict == "violated"


def test_menus_and_price_lists_tie_only_the_equal_pair():
    design = TWO_COLOURS | {"outcomes": [0, 4, 5, 6, 10]}
    design["assume"] = {"utility": "linear", "prior": {"red": "1/2"}}
    menu = result(design, [{"menu": "on_red|on_black|4", "choice": "on_red"}])
    assert written(menu.family) == ["on_red ~ on_black", "on_red > 4"]
    for switch in ("5", "6"):
        prices = result(design, [{"left": "on_red", "list": "4|5|6", "switch": switch}])
        assert [each.relation for each in prices.family] == [">", "~", ">"]


def test_states_that_the_odds_rule_out_do_not_part_two_acts():
    design = {
        "states": ["a", "b", "c"],
        "outcomes": [0, 1],
        "acts": {"f": [1, 1, 0], "g": [1, 0, 0]},
        "assume": {"prior": {"a": 1}},
    }
    pair = {"left": "f", "right": "g", "choice": "f"}
    assert result(design, [pair]).family[0].relation == "~"
    assert result(design, [pair | {"given": "b"}]).family[0].relation == ">"


def test_power_reads_choices_as_the_study_does():
    table = bets(("RR", "A"), ("RB", "A"))
    shares = [
        bayescheck.power(bayescheck.load_study(EQUAL_URNS, table, choices=each)).shares["verdict"]
        for each in (None, "strict")
    ]
    assert [share.random for share in shares] == [F(1, 2), 0]


def test_if_tied_says_who_would_pass_with_weak_choices(tmp_path):
    (design := tmp_path / "d.json").write_text(json.dumps(TWO_COLOURS))
    (table := tmp_path / "t.csv").write_text(
        "subject,left,right,choice\n"
        "coin,on_red,coin,coin\ncoin,on_black,coin,coin\n"
        "sure of red,on_red,10,on_red\n"
        "less,0,10,0\n"
    )
    lines = [json.loads(line) for line in run("check", design, table, "--json").stdout.splitlines()]
    weak = bayescheck.check_study(bayescheck.load_study(design, table, choices="weak"))
    assert [line["if_tied"] for line in lines] == [True, True, False]
    assert [each.verdict for each in weak] == ["bayesian", "bayesian", "violated"]
    printed = run("check", design, table).stdout
    assert [line.partition("utility")[2] for line in printed.splitlines()[:3]] == [
        " (passes if tied)",
        " (passes if tied, but only by ruling out a state)",
        "",
    ]
    assert "Of 3 who made forced choices, 2 would pass if tied" in printed


SIXTHS = st.integers(1, 5).map(lambda n: F(n, 6))


@given(SIXTHS, SIXTHS, SIXTHS, st.integers(1, 4), st.randoms(use_true_random=False))
@settings(max_examples=30)
def test_a_bayesian_who_breaks_ties_at_random_is_not_accused(prior, a, b, draws, random):
    likelihoods = {"A": {"red": a, "blue": 1 - a}, "B": {"red": b, "blue": 1 - b}}
    block = {"draws": draws, "prior": {"A": prior}, "likelihoods": likelihoods, "seen": "balls"}
    picks = []
    for reds in [*range(draws + 1)] * 2:
        chance = {p: comb(draws, reds) * p**reds * (1 - p) ** (draws - reds) for p in (a, b)}
        lead = prior * chance[a] - (1 - prior) * chance[b]
        urn = "A" if lead > 0 else "B" if lead < 0 else random.choice("AB")
        picks.append(("R" * reds + "B" * (draws - reds), urn))
    assert result({"signals": block}, bets(*picks)).verdict == "bayesian"


STATES, OUTCOMES = ["s1", "s2", "s3"], [0, 5, 10]
ACTS = st.lists(strategies.acts(STATES, OUTCOMES, 4), min_size=2, max_size=4, unique=True)


@given(strategies.priors(STATES, full_support=True), st.integers(1, 9), ACTS, st.booleans())
@settings(max_examples=25)
def test_a_planted_bayesian_passes_by_every_way_in(tmp_path_factory, prior, middle, acts, floats):
    import pandas as pd

    utility, named = {0: 0, 5: F(middle, 10), 10: 1}, {f"f{i}": f for i, f in enumerate(acts)}
    events, number = {"low": ["s1", "s2"], "high": ["s2", "s3"]}, float if floats else F

    def value(act, event):
        terms = (
            number(prior[s]) * number(p * utility[x]) for s in event for x, p in act[s].items()
        )
        return sum(terms)

    scored = bayescheck.from_scores(STATES, OUTCOMES, value, named, events)
    assert not len(scored) or bayescheck.check(scored).verdict == "bayesian"

    number, folder = F, tmp_path_factory.mktemp("ways")
    exact = bayescheck.from_scores(STATES, OUTCOMES, value, named, events)
    for name in ("f.toml", "f.json"):
        bayescheck.save(exact, folder / name)
        assert bayescheck.check(bayescheck.load(folder / name)).verdict == "bayesian"

    design = {"states": STATES, "outcomes": OUTCOMES, "events": events, "acts": named}
    rows = [
        {"left": c.left, "relation": c.relation, "right": c.right, "given": c.given} for c in exact
    ]
    pd.DataFrame(rows).to_csv(folder / "t.csv", index=False)
    for table in (rows, pd.DataFrame(rows), folder / "t.csv"):
        assert result(design, table).verdict == "bayesian"

    # Their own indifference can force a choice too, and then `if_tied` is what clears them.
    forced = result(design, [row | {"relation": "", "choice": "left"} for row in rows])
    has_ties = any(row["relation"] == "~" for row in rows)
    assert forced.verdict == "bayesian" or (has_ties and forced.if_tied is not False)
