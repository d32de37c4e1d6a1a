import csv
import io
import json
import random
import re
from collections import Counter
from fractions import Fraction
from functools import cache
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import bayescheck
from bayescheck import Act, Design
from bayescheck.audit.language_models import BUNDLED
from bayescheck.audit.scenario import Scenario
from bayescheck.files.escaping import csv_text
from representations import models
from tests import agents
from tests.helpers import run

DESIGN = {
    "states": ["red", "black", "yellow"],
    "outcomes": ["lose", "draw", "win"],
    "events": {"not_yellow": ["red", "black"]},
    "assume": {"utility": "increasing", "prior": {"red": "1/3"}},
}
URNS = {"A": {"red": "2/3", "blue": "1/3"}, "B": {"red": "1/3", "blue": "2/3"}}
UTILITY = {"lose": 0, "draw": "2/5", "win": 1}
PRIOR = {"red": "1/3", "black": "1/4", "yellow": "5/12"}


def answered(rows, agent, states):
    @cache
    def act(cell):
        return Act(dict(zip(states, json.loads(cell), strict=True)))

    for row in rows:
        f, g = act(row["left"]), act(row["right"])
        lead = agent(f, g, frozenset(json.loads(row["given"] or "null") or states))
        yield {**row, "choice": "left" if lead > 0 else "right" if lead < 0 else "indifferent"}


@pytest.fixture
def design(tmp_path):
    path = tmp_path / "urn.json"
    path.write_text(json.dumps(DESIGN))
    return path


@pytest.mark.parametrize(
    "model, status, broken",
    [
        (models.bayesian(PRIOR, UTILITY), 0, None),
        (models.conservative(PRIOR, UTILITY, 0.1), 1, "consequentialism"),
        (
            models.maxmin([PRIOR, {**PRIOR, "black": "5/12", "yellow": "1/4"}], UTILITY),
            1,
            "dynamic_consistency",
        ),
    ],
)
def test_the_filled_in_table_checks(design, model, status, broken):
    table = design.with_name("questions.csv")
    assert run("questions", design, "-o", table).exit_code == 0
    rows = list(csv.DictReader(io.StringIO(table.read_text())))
    assert {row["choice"] for row in rows} == {""}
    filled = answered(rows, model, DESIGN["states"])
    table.write_text(csv_text([rows[0], *(row.values() for row in filled)]), newline="")
    result = run("check", design, table, "--json")
    axioms = json.loads(result.stdout)["axioms"]
    assert result.exit_code == status
    if broken:
        assert axioms[broken]["status"] == "violated"
    else:
        assert {finding["status"] for finding in axioms.values()} == {"holds"}


@pytest.mark.parametrize("seed", range(24))
def test_one_round_tests_every_axiom_on_any_design(seed):
    draw = random.Random(seed)
    states = ["=a", "left", 'c, "d"', "é", "7"][: draw.randint(2, 5)]
    outcomes = ["left", "NA", "-5", "1,500"][: draw.randint(2, 4)]
    data = {"states": states, "outcomes": outcomes}
    data["assume"] = {"utility": draw.choice(["any", "increasing"])}
    model = models.bayesian(
        dict.fromkeys(states, f"1/{len(states)}"), {x: i * i for i, x in enumerate(outcomes)}
    )
    rows = list(answered(bayescheck.questions(Design(**data), seed, rounds=1), model, states))
    result = bayescheck.check(bayescheck.load_study(data, rows)[0].family)
    assert result.verdict == "bayesian"
    assert {finding.status for finding in result.axioms.values()} == {"holds"}


def test_the_words_say_what_the_cells_do():
    """An agent that reads only the words answers as one that reads only the cells."""
    rows = bayescheck.questions(BUNDLED, rounds=8)
    design = Scenario.read(BUNDLED).design
    reply = agents.reader()
    odds = {"rare": (15, 85), "common": (60, 40)}
    weights = {
        f"{setting}_{urn}_{ball}": base * (4 if (urn == "A") == (ball == "red") else 1)
        for setting, pair in odds.items()
        for urn, base in zip("AB", pair, strict=True)
        for ball in ("red", "blue")
    }
    model = models.bayesian(agents.normalised(weights), {"$0": 0, "$40": 40, "$100": 100})
    for row in answered(rows, model, design.states):
        said = reply(row["question"].replace(" Right:", "\nRight:"))
        assert row["choice"] in (said.strip(".").lower(), "indifferent")
        assert len(row["question"].split()) < 160
        assert not re.search(r"\d\.\d|\d/\d|_", row["question"])


def test_only_draws_are_news():
    design = {
        "signals": {
            "likelihoods": {"A": {"red": "2/3", "blue": "1/3"}, "B": {"red": "1/2", "blue": "1/2"}},
            "draws": [2, 1],
            "next": True,
        }
    }
    text = " ".join(row["question"] for row in bayescheck.questions(design, rounds=9))
    news = set(re.findall(r"You now learn that (.*?)\.", text))
    assert len(news) == 9 and not any("urn" in each or "extra" in each for each in news)
    assert "the first 2 balls are 1 red and 1 blue and the next ball is red" in news
    assert "the first 2 balls are both red" in news
    assert "Urn A holds 2 red and 1 blue balls." in text


def test_repeats_and_both_orders(design):
    once = bayescheck.questions(design)
    rows = bayescheck.questions(design, repeats=3, both_orders=True)
    asked = Counter((row["given"], row["left"], row["right"]) for row in rows)
    assert len(rows) == 6 * len(once) and set(asked.values()) == {3}
    assert all((given, right, left) in asked for given, left, right in asked)


def test_the_wording_can_be_replaced(design):
    path = design.with_name("words.toml")
    path.write_text(
        'template = "{news} (1) {left} (2) {right} { }"\n'
        + '[events]\nnot_yellow = "the ball is dark"\n[outcomes]\nwin = "a {left} pony"\n'
    )
    text = run("questions", design, "--wording", path).stdout
    assert "You now learn that the ball is dark. (1)" in text and "a {left} pony" in text
    for wrong, message in [
        ('template = "{left} {right}"', "needs {news}"),
        ('template = "{new} {left} {right}"', 'Did you mean "news"'),
        ('[events]\nnot_yelow = "x"', 'Did you mean "not_yellow"'),
    ]:
        path.write_text(wrong)
        assert message in run("questions", design, "--wording", path).stderr


@settings(max_examples=40)
@given(st.data(), st.sampled_from([2, 4, 12, 100]), st.integers(0, 99))
def test_a_bayesian_who_never_says_indifferent_passes(data, scale, seed):
    """Simple and whole-percent numbers, null states and equal utilities all invite ties."""
    states, outcomes = list("abcd")[: data.draw(st.integers(2, 4))], [0, 1, 2]
    cuts = [0, *sorted(data.draw(st.integers(0, scale)) for _ in states[1:]), scale]
    prior = {
        state: Fraction(b - a, scale) for state, (a, b) in zip(states, pairwise(cuts), strict=True)
    }
    utility = {0: 0, 1: Fraction(data.draw(st.integers(0, scale)), scale), 2: 1}
    exact = agents.expected_utility(lambda e: agents.conditioned(prior, e), lambda _: utility)
    coin = random.Random(seed)

    def forced(f, g, event):
        f, g = ({s: {int(x): p for x, p in act[s].items()} for s in act} for act in (f, g))
        return exact(f, g, event) or coin.choice([1, -1])

    design = {"states": states, "outcomes": outcomes, "assume": {"utility": "any"}}
    rows = list(answered(bayescheck.questions(design, seed), forced, states))
    verdict = bayescheck.check(bayescheck.load_study(design, rows)[0].family).verdict
    assert verdict == "bayesian" or (verdict == "bayesian-if-null" and 0 in prior.values())


def test_the_seed_decides_the_table(design):
    first, again, other = (run("questions", design, "--seed", n).stdout for n in (1, 1, 2))
    assert first == again != other


def test_nothing_is_overwritten(design):
    table = design.with_name("answers.csv")
    table.write_text("choice\nleft\n")
    assert run("questions", design, "-o", design, "--force").exit_code == 2
    assert run("questions", design, "-o", table).exit_code == 2
    assert (json.loads(design.read_text()), table.read_text()) == (DESIGN, "choice\nleft\n")
    assert run("questions", design, "-o", table, "--force").exit_code == 0
    assert table.read_text().startswith("number,question")


def forced_bayesian(design, weights, utility):
    prior = agents.normalised(dict(zip(design.states, weights, strict=True)))
    tastes = dict(zip(map(str, design.outcomes), utility, strict=True))
    return agents.trembling(agents.lead_of(lambda e: agents.conditioned(prior, e), tastes), 0, 0)


@pytest.mark.parametrize(
    "source, weights, utility",
    [
        ({"states": list("abcd"), "outcomes": [0, 48, 100]}, [1] * 4, [0, 48, 100]),
        (
            {"signals": {"prior": {"A": "1/2", "B": "1/2"}, "likelihoods": URNS}},
            [1, 2, 2, 1],
            [0, 1],
        ),
    ],
)
def test_plain_beliefs_and_linear_utility_pass_even_if_asked_twice(source, weights, utility):
    design = Scenario.read(source).design
    rows = bayescheck.questions(source, both_orders=True)
    filled = list(answered(rows, forced_bayesian(design, weights, utility), design.states))
    assert bayescheck.check(bayescheck.load_study(source, filled)[0].family).verdict == "bayesian"


@pytest.mark.parametrize(
    "change, obstacle",
    [
        ({"assume": {}}, "must say how they rank"),
        ({"comparisons": ["lose > win"]}, "to every subject's answers"),
    ],
)
def test_answers_get_a_design_of_their_own_if_they_need_one(design, change, obstacle):
    assert run("questions", design, "--rounds", 1).stderr == ""
    design.write_text(json.dumps(DESIGN | change))
    assert obstacle in run("questions", design, "--rounds", 1).stderr
    table, own = design.with_name("a.csv"), design.with_name("a.design.toml")
    own.write_text("mine")
    assert run("questions", design, "-o", table).exit_code == 2 and not table.exists()
    done = run("questions", design, "-o", table, "--rounds", 1, "--force")
    assert f"bayescheck check {own} {table}" in done.stderr
    rows = csv.DictReader(io.StringIO(table.read_text()))
    filled = list(answered(rows, models.bayesian(PRIOR, UTILITY), DESIGN["states"]))
    assert bayescheck.check(bayescheck.load_study(own, filled)[0].family).verdict == "bayesian"


def test_a_sound_design_gets_no_warning_whichever_question_comes_first(design):
    design.write_text(json.dumps({"signals": {"likelihoods": URNS}}))
    runs = [run("questions", design, "--rounds", 1, "--seed", seed) for seed in range(4)]
    assert not any(each.stderr for each in runs)
    assert any("no news" in each.stdout.splitlines()[1] for each in runs)


def test_limits(design):
    assert run("questions", design, "--rounds", 10**9).exit_code == 2
    design.write_text(json.dumps({"states": ["only"], "outcomes": [0, 1]}))
    assert "from 2 to 200 states" in run("questions", design).stderr
