import json
import os
import signal
import subprocess
import sys
import threading

import numpy as np
import pytest

import bayescheck
from bayescheck.extras import MissingExtra, need
from representations.exact import highs, smt
from representations.exact.budget import Budget, Exhausted
from tests.helpers import EXAMPLES, run, urn

posix_only = pytest.mark.skipif(os.name != "posix", reason="sends POSIX signals")


@pytest.mark.parametrize(
    ("name", "status", "fails_at", "violated"),
    [
        ("umbrella", 0, None, []),
        ("ellsberg-inconsistent", 1, "expected_utility", ["dynamic_consistency", "independence"]),
        ("ellsberg-committed", 1, "expected_utility", ["consequentialism", "independence"]),
        ("monty-hall", 1, "dynamic_consistency", []),
        ("base-rate", 1, "dynamic_consistency", []),
        ("no-single-axiom", 1, "dynamic_consistency", []),
    ],
)
def test_examples(name, status, fails_at, violated):
    printed = run("check", EXAMPLES / f"{name}.toml", "--json")
    data = json.loads(printed.output)
    assert (printed.exit_code, data["fails_at"]) == (status, fails_at)
    assert [
        axiom for axiom, found in data["axioms"].items() if found["status"] == "violated"
    ] == violated


def test_what_the_examples_claim():
    assert "The data pin all of these down" in run("check", EXAMPLES / "umbrella.toml").output
    assert "positive ill 1/100 9/10 9/1000 10/109" in " ".join(
        run("check", EXAMPLES / "base-rate.toml").output.split()
    )
    every_axiom = bayescheck.check(bayescheck.load(EXAMPLES / "no-single-axiom.toml")).axioms
    assert {finding.status for finding in every_axiom.values()} == {"holds"}
    switching = (
        bayescheck.load(EXAMPLES / "monty-hall.toml")
        .subset([1, 2])
        .extended(["door_2 > door_1 | opens_3"])
    )
    assert bayescheck.check(switching).verdict == "bayesian"
    row = {"given": "p2_n5", "left": "betA", "right": "betB", "choice": "betA"}
    cages = bayescheck.load_study(EXAMPLES / "el-gamal-grether.toml", [row])
    assert (len(cages[0].family.states), bayescheck.check_study(cages)[0].verdict) == (
        42,
        "bayesian",
    )


def test_the_other_exit_statuses(tmp_path):
    bayescheck.save(urn("on_red ~ on_black", "on_red > on_black | not_yellow"), tmp_path / "f.json")
    assert run("check", tmp_path / "f.json").exit_code == 4
    assert run("check", tmp_path / "f.json", "--time-limit", 0).exit_code == 3
    assert run("check", tmp_path / "absent.toml").exit_code == 2
    assert run("check", tmp_path / "f.json", "--time-limit", "nan").exit_code == 2


@pytest.fixture
def starter(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert run("init").exit_code == 0
    return "design.toml", "answers.csv"


def test_init_overwrites_nothing(starter, tmp_path):
    (tmp_path / "answers.csv").write_text("mine")
    assert run("init").exit_code == 2
    assert (tmp_path / "answers.csv").read_text() == "mine"


def test_a_study_prints_a_line_for_each_subject_and_its_proofs_verify(starter):
    printed = run("check", *starter, "--json", "--proof", "p.json")
    lines = [json.loads(line) for line in printed.stdout.splitlines()]
    assert printed.exit_code == 1
    assert [(line["group"]["subject"], line["verdict"]) for line in lines] == [
        ("sim-1", "bayesian"),
        ("sim-2", "violated"),
        ("sim-3", "violated"),
    ]
    assert (
        run("verify", "design.toml", "p.json", "--table", "answers.csv").output.count("Verified")
        == 3
    )


@pytest.mark.parametrize("option", ["--proof", "--html", "--latex", "--csv"])
def test_no_output_overwrites_an_input(starter, tmp_path, option):
    before = (tmp_path / "answers.csv").read_bytes()
    os.link("answers.csv", "twin.csv")
    for target in ("./answers.csv", "twin.csv", "design.toml"):
        printed = run("check", *starter, option, target)
        assert (printed.exit_code, "would overwrite" in printed.stderr) == (2, True)
    assert (tmp_path / "answers.csv").read_bytes() == before


def test_an_interrupted_study_keeps_what_was_done(starter, tmp_path, monkeypatch):
    def interrupted(subject, known, begin=bayescheck.Result.of):
        if subject.group["subject"] == "sim-3":
            raise KeyboardInterrupt
        return begin(subject, known)

    monkeypatch.setattr(bayescheck.Result, "of", interrupted)
    printed = run("check", *starter, "--json", "--csv", "out.csv", "--proof", "p.json")
    verified = run("verify", "design.toml", "p.json", "--table", "answers.csv").output
    assert "no proof for 1 of the table's 3" in verified and verified.count("Verified") == 2
    assert (printed.exit_code, len(printed.stdout.splitlines())) == (130, 2)
    assert len((tmp_path / "out.csv").read_text().splitlines()) == 3


def test_bad_input_leaves_earlier_outputs_alone(starter, tmp_path):
    (tmp_path / "out.csv").write_text("earlier")
    assert run("check", *starter, "--csv", "out.csv", "--implies", "on_rde > win").exit_code == 2
    assert (tmp_path / "out.csv").read_text() == "earlier"


def test_questions_on_the_command_line():
    arguments = (
        "--range",
        "rain | dark",
        "--range",
        "u(burdened)",
        "--implies",
        "take > leave",
        "--json",
    )
    data = json.loads(run("check", EXAMPLES / "umbrella.toml", *arguments).output)
    assert [(found["low"], found["pinned"]) for found in data["range"].values()] == [
        ("3/5", True),
        ("7/10", True),
    ]
    assert data["implies"]["take > leave"]["holds"] is False


def long_programme(budget):
    rows = np.random.default_rng(0).normal(size=(3000, 1200))
    highs.widest_point(rows, np.full(3000, 2), budget)


def long_formula(seconds):
    random = np.random.default_rng(0)
    names = [f"x{i}" for i in range(12)]
    sums = (
        " ".join(
            f"(* {random.integers(1, 99)} {' '.join(random.choice(names, 3))})" for _ in range(20)
        )
        for _ in names
    )
    script = "".join(f"(declare-const {n} Real)" for n in names) + "".join(
        f"(assert (= 1 (+ {s})))" for s in sums
    )
    return smt.solve(script, names, seconds)


def test_the_time_limit_stops_each_solver():
    assert long_formula(0.3) is None
    with pytest.raises(Exhausted):
        long_programme(Budget(0.5))


@posix_only
@pytest.mark.parametrize("work", ["long_programme(Budget())", "long_formula(3600)"])
def test_ctrl_c_stops_each_solver(work):
    script = f"from tests.bayescheck.cli.test_check import *; interrupt_soon(); {work}"
    finished = subprocess.run(
        [sys.executable, "-c", script],
        cwd=EXAMPLES.parent,
        capture_output=True,
        text=True,
        timeout=120,
    )
    assert finished.stderr.strip().endswith("KeyboardInterrupt")


def interrupt_soon():
    signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Timer(1, os.kill, (os.getpid(), signal.SIGINT)).start()


def test_help_imports_neither_numpy_nor_sympy():
    finished = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "bayescheck", "--help"],
        capture_output=True,
        text=True,
    )
    assert "Commands:" in finished.stdout
    assert "numpy" not in finished.stderr and "sympy" not in finished.stderr


def test_a_missing_extra_names_its_install_command():
    with pytest.raises(MissingExtra, match=r'pip install "\.\[plot\]"'):
        need("not_installed.pyplot", "plot")
