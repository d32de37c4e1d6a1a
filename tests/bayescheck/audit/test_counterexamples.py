import os
import runpy
import subprocess
import sys
from fractions import Fraction as F

import numpy as np
import pytest

import bayescheck
from bayescheck import InputError, NotBayesian, audit_agent, by_value, find_counterexample
from bayescheck.audit.queries import describe
from representations import models
from tests import agents
from tests.agents import OUTCOMES, STATES

PRIOR = dict(zip(STATES, [F(1, 10), F(1, 5), F(3, 10), F(2, 5)], strict=True))
UTILITY = {"x": 0, "y": F(2, 5), "z": 1}
BAYESIAN = models.bayesian(PRIOR, UTILITY)


def payoff(act, state):
    return sum(chance * UTILITY[x] for x, chance in act[state].items())


def assert_is_the_agents_own_and_refuted(family, agent):
    design = family.design
    for each in family:
        answer = agent(design.act(each.left), design.act(each.right), design.event(each.given))
        assert answer > 0 if each.relation == ">" else answer == 0
    assert bayescheck.check(family).verdict == "violated"


@pytest.mark.parametrize("make", agents.FAULTY)
@pytest.mark.parametrize("seed", [101, 102, 103])
def test_one_part_in_a_thousand_is_caught(make, seed, tmp_path):
    family = find_counterexample(make(seed), STATES, OUTCOMES, seed=seed)
    assert len(family) == 2
    bayescheck.save(family, tmp_path / "found.toml")
    assert_is_the_agents_own_and_refuted(bayescheck.load(tmp_path / "found.toml"), make(seed))


@pytest.mark.parametrize("make", agents.SOUND)
@pytest.mark.parametrize("seed, null_share", [(101, 0), (102, 0.5)])
def test_bayesians_are_not_accused(make, seed, null_share):
    agent = make(seed, null_share=null_share)
    assert find_counterexample(agent, STATES, OUTCOMES, seed=seed, queries=1000) is None


@pytest.mark.parametrize(
    "agent",
    [
        lambda f, g, event: 1 if BAYESIAN(f, g, event) >= 0 else -1,
        lambda f, g, event: round(float(BAYESIAN(f, g, event)), 9),
        by_value(lambda act, event: 1e9 + float(BAYESIAN.value(act, event))),
        by_value(lambda act, event: 1e-20 * float(BAYESIAN.value(act, event))),
    ],
    ids=["ties go left", "a tolerance", "a large offset", "a tiny scale"],
)
def test_habits_of_rounding_are_not_accused(agent):
    assert find_counterexample(agent, STATES, OUTCOMES, queries=800) is None


def test_an_accusation_that_may_be_coarse_rounding_says_so():
    coarse = by_value(lambda act, event: round(BAYESIAN.value(act, event), 2))
    assert "half precision" in audit_agent(coarse, STATES, OUTCOMES, queries=600).reason
    assert "precision" not in audit_agent(models.ignores_news(BAYESIAN), queries=200).reason


def test_it_is_the_margin_that_protects_floats():
    assert find_counterexample(agents.float_bayesian(1), STATES, OUTCOMES, margin=0) is not None


def test_with_no_margin_an_exact_agents_least_fault_shows():
    agent = models.conservative(PRIOR, UTILITY, F(1, 10**12))
    assert find_counterexample(agent, queries=300) is None
    assert_is_the_agents_own_and_refuted(find_counterexample(agent, margin=0, queries=300), agent)


def regret(f, g, event):
    gaps = {state: payoff(f, state) - payoff(g, state) for state in event}
    return sum(PRIOR[state] * (gap + gap**3 / 100) for state, gap in gaps.items())


def thick_ties(f, g, event):
    return 0 if abs(lead := BAYESIAN(f, g, event)) < F(1, 50) else lead


def numb_at_one_event(f, g, event):
    return 0 if event == set(STATES[:2]) else BAYESIAN(f, g, event)


@pytest.mark.parametrize(
    "agent, axiom, size",
    [
        (regret, "ordering", 3),
        (thick_ties, "ordering", 3),
        (numb_at_one_event, "constant_act_consistency", 2),
        (by_value(lambda act, event: min(payoff(act, s) for s in event)), "dynamic_consistency", 3),
        (by_value(lambda act, _: min(UTILITY[x] for x in act[STATES[0]])), "independence", 2),
    ],
)
def test_the_axiom_asked_for_is_the_one_broken(agent, axiom, size):
    family = find_counterexample(agent, STATES, OUTCOMES, axiom, queries=900)
    assert_is_the_agents_own_and_refuted(family, agent)
    assert bayescheck.check(family).axioms[axiom].status == "violated"
    assert len(family) == size


def test_an_agent_that_does_not_care_is_refuted():
    audit = audit_agent(lambda f, g, event: 0, STATES, OUTCOMES)
    assert audit.axiom == "nontriviality"
    assert bayescheck.check(audit.family).verdict == "violated"


@pytest.mark.parametrize("budget", [20, 137, 400])
def test_the_budget_and_the_events_are_respected(budget):
    told, inner = [], models.ignores_news(BAYESIAN)

    def agent(f, g, event):
        told.append(event)
        return inner(f, g, event)

    audit = audit_agent(agent, STATES, OUTCOMES, queries=budget, events=[STATES[:3]])
    assert audit.queries == len(told) <= budget
    assert set(told) <= {frozenset(STATES), frozenset(STATES[:3])}


def test_finding_nothing_is_not_called_proof():
    audit = bayescheck.assert_bayesian(BAYESIAN, queries=100)
    assert "100 queries" in str(audit) and "not a proof" in str(audit)
    assert audit.events_tried < audit.events == 15


def test_a_failed_assertion_shows_the_family():
    with pytest.raises(AssertionError, match="Consequentialism is violated") as caught:
        bayescheck.assert_bayesian(models.ignores_news(BAYESIAN), axiom="consequentialism")
    assert isinstance(caught.value, NotBayesian)
    assert describe(caught.value.family).splitlines()[0] in str(caught.value)


@pytest.mark.parametrize(
    "states, outcomes",
    [
        (["f", "A", "p"], ["g", "f", "q"]),
        ([(0, 0), (0, 1), (1, 1)], [5, 2.5, -1]),
        (range(40), range(2)),
    ],
)
def test_any_labels(states, outcomes, tmp_path):
    prior = dict.fromkeys(states, F(1, len(states)))
    utility = {outcome: rank for rank, outcome in enumerate(outcomes)}
    family = find_counterexample(models.conservative(prior, utility, 0.5), queries=200)
    bayescheck.save(family, tmp_path / "found.json")
    assert bayescheck.check(bayescheck.load(tmp_path / "found.json")).verdict == "violated"


def test_a_search_with_little_to_ask_ends():
    model = models.bayesian({"a": 0.5, "b": 0.5}, {0: 1, 1: 0})
    audit = audit_agent(model, queries=10**9, axiom="constant_act_consistency")
    assert audit.family is None and audit.queries < 10**4


def test_the_seed_alone_decides_the_result():
    def run(hash_seed):
        environment = {**os.environ, "PYTHONHASHSEED": hash_seed}
        code = (
            "import bayescheck, examples.audit_models as m\n"
            "print(bayescheck.audit_agent(m.ROWS['α-maxmin'][0], seed=3, queries=400))"
        )
        command = [sys.executable, "-c", code]
        return subprocess.check_output(
            command, env=environment, cwd=agents.__file__.rpartition("tests")[0]
        )

    assert run("1") == run("2")


@pytest.mark.parametrize("answer", [True, np.False_, "left", float("nan")])
def test_an_answer_without_a_sign_is_refused(answer):
    with pytest.raises(InputError, match="answer with a number"):
        find_counterexample(lambda f, g, event: answer, STATES, OUTCOMES)


def test_the_agents_own_error_says_what_was_asked():
    with pytest.raises(TypeError) as caught:
        find_counterexample(lambda act, event: 0, STATES, OUTCOMES)
    assert "a_red: y" in caught.value.__notes__[0] and "by_value" in caught.value.__notes__[1]


@pytest.mark.parametrize(
    "options, message",
    [
        ({"axiom": "dynamic consistency"}, 'Did you mean "dynamic_consistency"'),
        ({"axiom": "consequentialism", "events": []}, "needs an event"),
        ({"queries": 0}, "1 or more"),
        ({"queries": 2}, "too few"),
        ({"margin": 0.5}, "at most"),
        ({"seed": -1}, "whole number"),
        ({"confidence": 1}, "less than 1"),
        ({"confidence": 99}, "99%"),
        ({"whole_percent": True, "margin": 0}, "cannot be set"),
        ({"events": [["a_green"]]}, "unknown state"),
    ],
)
def test_bad_input_is_explained(options, message):
    with pytest.raises(InputError, match=message):
        find_counterexample(BAYESIAN, **options)


def test_the_example(capsys):
    runpy.run_module("examples.audit_agent")
    shown = capsys.readouterr().out
    assert "Dynamic consistency is violated" in shown and "Bayes' rule fails" in shown
