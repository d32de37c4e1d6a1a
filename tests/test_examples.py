"""Each example does what its opening comment says."""

from fractions import Fraction
from itertools import combinations, product

import pytest

import bayescheck
from axioms.registry import UPDATING_AXIOMS
from tests.helpers import EXAMPLES, run

TASTES, CONSEQUENTIALISM, DYNAMIC = UPDATING_AXIOMS
CLAIMS = {
    "umbrella": ("bayesian", None, []),
    "complete": ("bayesian", None, []),
    "null-event": ("bayesian-if-null", None, []),
    "allais": ("violated", "expected_utility", ["independence"]),
    "ellsberg": ("violated", "expected_utility", ["independence"]),
    "changing-tastes": ("violated", TASTES, [TASTES]),
    "ellsberg-committed": ("violated", CONSEQUENTIALISM, [CONSEQUENTIALISM, DYNAMIC]),
    "ellsberg-inconsistent": ("violated", DYNAMIC, [DYNAMIC]),
    "monty-hall": ("violated", DYNAMIC, []),
    "base-rate": ("violated", DYNAMIC, []),
    "no-single-axiom": ("violated", DYNAMIC, []),
}


def load(name):
    return bayescheck.load(EXAMPLES / f"{name}.toml")


def check(name):
    return bayescheck.check(load(name))


@pytest.mark.parametrize("name", CLAIMS)
def test_verdict_rung_and_witnesses(name):
    result = check(name)
    violated = [axiom for axiom, finding in result.axioms.items() if finding.status == "violated"]
    assert (result.verdict, result.fails_at, violated) == CLAIMS[name]


@pytest.mark.parametrize("name", ["umbrella", "complete", "no-single-axiom"])
def test_the_updating_axioms_are_tested_and_hold(name):
    found = check(name).axioms
    assert {found[axiom].status for axiom in UPDATING_AXIOMS} == {"holds"}
    assert found[DYNAMIC].narrow_status == "holds"
    assert name != "no-single-axiom" or {each.status for each in found.values()} == {"holds"}


def test_the_umbrella_recovers_the_utility_and_each_posterior():
    result = check("umbrella")
    found = [result.identified.utility("burdened")]
    found += [result.identified.probability("rain", given) for given in (None, "dark", "clear")]
    assert [(each.outer.low, each.outer.high) for each in found] == [
        (Fraction(tenths, 10),) * 2 for tenths in (7, 3, 6, 1)
    ]
    assert [(each.case, each.holds) for each in result.bayes_rule] == [("solved", True)] * 2


def test_the_complete_family_ranks_every_bet_at_every_event():
    family = load("complete")
    design = family.design
    bets = {design.act(list(prizes)) for prizes in product(design.outcomes, repeat=3)}
    for event in (set(each) for size in (1, 2, 3) for each in combinations(design.states, size)):
        chain = [each for each in family if design.event(each.given) == event]
        assert [each.left for each in chain[1:]] == [each.right for each in chain[:-1]]
        assert {design.act(name) for each in chain for name in (each.left, each.right)} == bets


def test_the_two_ellsberg_choosers_answer_the_same_questions_differently():
    committed, inconsistent = map(check, ["ellsberg-committed", "ellsberg-inconsistent"])
    first, second = (
        [({each.left, each.right}, each.given) for each in result.family]
        for result in (committed, inconsistent)
    )
    assert first == second
    assert committed.axioms[DYNAMIC].narrow_status == "holds"
    assert inconsistent.axioms[DYNAMIC].narrow_status == "violated"
    assert inconsistent.axioms[CONSEQUENTIALISM].status == "holds"


def test_the_other_claims():
    assert check("null-event").representation.null_events == ("not_red",)
    assert "10/109" in run("check", EXAMPLES / "base-rate.toml").output
    switching = load("monty-hall").subset([1, 2]).extended(["door_2 > door_1 | opens_3"])
    assert bayescheck.check(switching).verdict == "bayesian"
    row = {"given": "p2_n5", "left": "betA", "right": "betB", "choice": "betA"}
    cages = bayescheck.load_study(EXAMPLES / "el-gamal-grether.toml", [row])
    assert len(cages[0].family.states) == 42
    assert bayescheck.check_study(cages)[0].verdict == "bayesian"
