"""The same input gives the same bytes, whatever the clock does and whatever was read before."""

import json
import time
from itertools import count

import pytest

import bayescheck
from tests.helpers import ORDERED_URN, run, square_root_of_a_half, urn
from tests.simulated import Kind, simulate

FAMILIES = {
    "ranges that stay open": lambda: simulate(Kind(4, 4, 30, "bayesian", True, 0, True), 1),
    "a conflict to shrink": lambda: simulate(Kind(6, 5, 200, "wrong-update", True, 0, True), 1),
    "irrational": square_root_of_a_half,
}


@pytest.mark.parametrize("name", FAMILIES)
def test_equal_bytes_on_a_far_slower_machine(name, monkeypatch, tmp_path):
    bayescheck.save(FAMILIES[name](), tmp_path / "f.json")

    def output():
        proof = tmp_path / "proof.json"
        printed = run("check", tmp_path / "f.json", "--json", "--proof", proof, "--time-limit", 1e9)
        return printed.stdout, proof.read_bytes()

    quick, ticks = output(), count()
    monkeypatch.setattr(time, "monotonic", lambda: float(next(ticks)))  # a second for every look
    assert output() == quick
    assert next(ticks) > 10 and json.loads(quick[0])["time_limit_reached"] is False


@pytest.mark.parametrize(
    "family",
    [urn("half > on_red"), urn("on_red > on_black > half > on_red"), square_root_of_a_half()],
)
def test_reading_changes_no_report(family):
    def reports(result):
        return result.to_dict(), json.dumps(result.proof), str(result), result.to_html()

    read = bayescheck.check(family)
    assert all((read.to_latex(), read.to_html(), str(read), read.axioms))
    assert reports(read) == reports(bayescheck.check(family))


def test_asking_for_one_subject_changes_nothing_for_their_twin():
    table = [{"subject": s, "left": "win", "right": "lose", "choice": "lose"} for s in "ab"]
    asked, twin = bayescheck.check_study(bayescheck.load_study(ORDERED_URN, table))
    asked.distance()
    assert (asked.to_dict()["distance"]["upper"], twin.to_dict()["distance"]) == (1, None)


def test_output_says_when_the_time_limit_was_reached():
    stopped = bayescheck.check(urn("on_red > on_black > half"), time_limit=0)
    assert stopped.to_dict()["time_limit_reached"] and "time limit was reached" in str(stopped)
    assert "time limit" not in str(bayescheck.check(stopped.family))
