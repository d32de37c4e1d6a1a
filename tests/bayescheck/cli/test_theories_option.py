import csv
import json
import pickle
from fractions import Fraction

import pytest

import bayescheck
from axioms.support.errors import InputError
from tests.helpers import EXAMPLES, ORDERED_URN, run, urn

ELLSBERG = EXAMPLES / "ellsberg-dynamic.toml"
DESIGN = ORDERED_URN | {"assume": {"utility": "increasing", "prior": {"red": "1/3"}}}
ANSWERS = {
    "neutral": ("on_red", "red_or_yellow"),
    "averse": ("on_red", "black_or_yellow"),
    "seeking": ("on_black", "red_or_yellow"),
}


@pytest.fixture
def study(tmp_path):
    def write(design=DESIGN, answers=ANSWERS, times=1):
        pairs = ("on_red,on_black", "red_or_yellow,black_or_yellow")
        rows = [f"{s},{p},{c}" for s, cs in answers.items() for p, c in zip(pairs, cs, strict=True)]
        (tmp_path / "d.json").write_text(json.dumps(design))
        (tmp_path / "t.csv").write_text("\n".join(["subject,left,right,choice", *rows * times]))
        return tmp_path / "d.json", tmp_path / "t.csv"

    return write


def lines(printed):
    return [json.loads(line) for line in printed.stdout.splitlines()]


def test_json_has_the_theories_asked_for():
    printed = run("check", ELLSBERG, "--theories", "maxmax, Maxmin", "--json", "--distance")
    theories = lines(printed)[0]["theories"]
    assert printed.exit_code == 1 and list(theories) == ["maxmin", "maxmax"]
    assert [prior["red"] for prior in theories["maxmin"]["model"]["priors"]] == ["1/3", "1/3"]
    assert (theories["maxmin"]["conflict"], theories["maxmax"]["model"]) == (None, None)
    assert [each["distance"]["upper"] for each in theories.values()] == [0, 1]
    assert lines(run("check", ELLSBERG, "--json"))[0]["theories"] is None


def test_a_misspelt_theory_is_bad_input():
    printed = run("check", ELLSBERG, "--theories", "maximin")
    assert printed.exit_code == 2 and "maxmin" in printed.output
    with pytest.raises(InputError):
        bayescheck.check(urn("win > lose")).theory("all")


def test_only_a_violated_family_is_offered_other_theories():
    report = " ".join(run("check", ELLSBERG).output.split())
    assert "maxmin fits" in report and "dempster-shafer violated" in report
    assert "Which theories" not in run("check", EXAMPLES / "umbrella.toml").output


def test_with_no_time_a_theory_is_undecided():
    found = bayescheck.check(bayescheck.load(ELLSBERG), time_limit=0).theory("maxmin")
    assert (found.verdict, found.model, found.conflict) == ("undecided", None, None)


def test_a_study_has_counts_distances_and_proofs(study, tmp_path):
    (design, table), saved, proofs = study(), tmp_path / "out.csv", tmp_path / "p.json"
    printed = run("check", design, table, "--theories", "all", "--csv", saved, "--proof", proofs)
    report = " ".join(printed.output.split())
    assert "maxmin 2 66.7% 1 0 1" in report and "choquet 3 100% 0 0 0" in report
    rows = list(csv.DictReader(saved.read_text().splitlines()))
    assert [row["maxmin"] for row in rows] == ["fits", "fits", "violated"]
    assert [row["maxmax_distance_upper"] for row in rows] == ["0", "1", "0"]
    assert run("verify", design, proofs, "--table", table).output.count("choquet fits") == 3


def test_seltens_measure_charges_a_loose_theory(study):
    results = bayescheck.check_study(bayescheck.load_study(*study()), theories="all")
    shares = bayescheck.power(pickle.loads(pickle.dumps(results))).shares
    assert (shares["maxmin"].random, shares["maxmin"].selten) == (Fraction(3, 4), -Fraction(1, 12))
    assert (shares["choquet"].random, shares["choquet"].selten) == (1, 0)


def test_the_test_for_noise_takes_a_theory(study):
    printed = run("check", *study(times=10), "--theories", "maxmin", "--json")
    noise = [line["noise"] for line in lines(printed)]
    assert [each["verdict"] == "violated" for each in noise] == [False, True, True]
    under_maxmin = [each["theories"]["maxmin"]["verdict"] == "violated" for each in noise]
    assert under_maxmin == [False, False, True]


def test_a_tie_that_binds_only_bayesians_refutes_no_other_theory(tmp_path):
    """The odds make both bets worth a half to a Bayesian, and not to one whose tastes vary."""
    design, table, proofs = (tmp_path / name for name in ("d.json", "t.csv", "p.json"))
    odds = {"utility": "increasing", "prior": {"red": "1/2", "black": "1/2"}}
    design.write_text(json.dumps(DESIGN | {"assume": odds}))
    rows = ["subject,left,right,choice", "1,on_red,on_black,on_red", "1,on_red,three_fifths,on_red"]
    table.write_text("\n".join(rows))
    printed = run("check", design, table, "--theories", "all", "--json", "--proof", proofs)
    verdicts = {name: each["verdict"] for name, each in lines(printed)[0]["theories"].items()}
    assert [name for name in verdicts if verdicts[name] == "fits"] == ["state-dependent"]
    assert run("verify", design, proofs, "--table", table).exit_code == 0
