import csv
import io
import json
import random

import pytest
from click.testing import CliRunner

import bayescheck
from bayescheck import Act, Design
from bayescheck.cli import main
from bayescheck.files.escaping import csv_text
from representations import models

DESIGN = {
    "states": ["red", "black", "yellow"],
    "outcomes": ["lose", "draw", "win"],
    "events": {"not_yellow": ["red", "black"]},
    "assume": {"utility": "increasing", "prior": {"red": "1/3"}},
}
UTILITY = {"lose": 0, "draw": "2/5", "win": 1}
PRIOR = {"red": "1/3", "black": "1/4", "yellow": "5/12"}


def run(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)))


def answered(rows, agent, states):
    for row in rows:
        f, g = (
            Act(dict(zip(states, json.loads(row[side]), strict=True))) for side in ("left", "right")
        )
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


def test_the_words_say_what_the_cells_do(design):
    wanted = {'["win", "lose", "lose"]', '["lose", "win", "lose"]'}
    rows = bayescheck.questions(design)
    row = next(
        r
        for r in rows
        if {r["left"], r["right"]} == wanted and "yellow" not in r["given"] and r["given"]
    )
    on_red = 'if red, you get "win"; if black or yellow, you get "lose".'
    side = "Left" if row["left"].startswith('["win"') else "Right"
    assert f"{side}: {on_red}" in row["question"]
    assert (
        "The chance that it is red is 1/3. You now learn that it is red or black."
        in row["question"]
    )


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


def test_a_design_that_check_would_refuse_gets_a_warning(design):
    assert run("questions", design).stderr == ""
    design.write_text(json.dumps({**DESIGN, "assume": {}}))
    assert "must say how they rank" in run("questions", design).stderr


def test_limits(design):
    assert run("questions", design, "--rounds", 10**9).exit_code == 2
    design.write_text(json.dumps({"states": ["only"], "outcomes": [0, 1]}))
    assert "from 2 to 200 states" in run("questions", design).stderr
