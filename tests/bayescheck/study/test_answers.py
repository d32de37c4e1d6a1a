import csv
import json

import pytest

import bayescheck
from tests import noisy
from tests.bayescheck.analysis.test_noise import KNOWN, PAIR
from tests.helpers import run


def frame_of(design, rows):
    return bayescheck.check_study(bayescheck.load_study(design, rows)).answers()


def test_each_kind_of_answer_is_set_beside_bayes():
    bets = {"left": "bet_A", "right": "bet_B"}
    design = noisy.URNS | {"lotteries": {"half": {"win": 0.5, "lose": 0.5}}}
    frame = frame_of(
        design,
        [
            {"given": "p2_n1", **bets, "choice": "bet_A"},
            {"given": "p2_n2", **bets, "choice": "bet_A"},
            {"given": "p5_n2", "event": "B", "probability": "20%"},
            {"given": "p5_n2", "left": "bet_A", "list": "lose|half|win", "switch": "half"},
        ],
    )
    assert frame.row.tolist() == [2, 3, 4, 5]
    assert frame.prior.tolist() == [0.2, 0.2, 0.5, 0.5]
    assert frame.likelihood_ratio.tolist() == [1, 4, 0.25, 4]
    assert frame.posterior.tolist() == [0.2, 0.5, 0.2, 0.8]
    assert frame.bayes_answer.fillna("").tolist() == ["bet_B", "bet_A|bet_B", "", "win"]
    assert frame.answer.tolist() == ["bet_A", "bet_A", "0.2", "half"]
    assert frame.is_bayesian.tolist() == [False, True, True, False]
    assert frame.dropped.tolist() == [True, False, False, True]


def test_odds_that_are_partly_known_give_a_range():
    design = KNOWN | {"assume": {"utility": "increasing", "prior": {"red": "1/4"}}}
    asked = {"event": "red", "given": "not_yellow"}
    frame = frame_of(design, [asked | {"probability": "20%"}, asked | {"probability": "30%"}])
    assert frame.posterior.isna().all()
    assert (frame.bayes_low[0], frame.bayes_high[0]) == (pytest.approx(0.25), 1)
    assert frame.is_bayesian.tolist() == [False, True]


def test_the_command_saves_them_with_names_kept_as_text(tmp_path):
    design, table, out = (tmp_path / name for name in ("d.json", "t.csv", "answers.csv"))
    design.write_text(json.dumps(KNOWN | {"comparisons": ["win > lose"]}))
    table.write_text(
        f"subject,left,right,choice\n=1,{','.join(PAIR.values())},right\n2,win,lose,win"
    )
    run("check", design, table, "--answers", out)
    rows = list(csv.DictReader(out.read_text().splitlines()))
    assert [(r["subject"], r["answer"], r["dropped"]) for r in rows] == [
        ("'=1", "on_black", "1"),
        ("2", "win", "0"),
    ]
    run("check", design, "--answers", out)
    assert [r["answer"] for r in csv.DictReader(out.read_text().splitlines())] == ["win"]
    assert run("check", design, table, "--answers", table).exit_code == 2
