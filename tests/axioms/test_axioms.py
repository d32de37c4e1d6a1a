import tracemalloc
from itertools import permutations

import numpy as np
import pytest

import bayescheck
from axioms.preferences.acts import Lottery
from axioms.support.numbers import exact
from representations.exact.budget import Budget
from representations.theories.bayes.findings import findings
from tests.helpers import urn


@pytest.mark.parametrize(
    ("axiom", "comparisons", "cited", "words"),
    [
        (
            "ordering",
            ["win > lose", "on_red > half ~ on_black >= on_red"],
            (2, 3, 4),
            "on_red strictly above itself",
        ),
        (
            "constant_act_consistency",
            ["win > on_red > lose", "lose ~ win | red"],
            (1, 2, 3),
            "win and lose each give the same",
        ),
        (
            "consequentialism",
            ["win > lose", "red_or_yellow > on_red | not_yellow"],
            (2,),
            "the same on not_yellow",
        ),
        (
            "dynamic_consistency",
            ["on_red > on_black", "on_black ~ on_red | not_yellow"],
            (1, 2),
            "differ only on not_yellow",
        ),
        (
            "monotonicity",
            ["win > lose", "on_red > red_or_yellow"],
            (2, 1),
            "red_or_yellow is at least as good as on_red",
        ),
        (
            "independence",
            ["on_red > on_black", "black_or_yellow ~ red_or_yellow"],
            (1, 2),
            "1/2 on_red + 1/2 black_or_yellow",
        ),
    ],
)
def test_each_axiom_can_fail_and_says_why(axiom, comparisons, cited, words):
    finding = bayescheck.check(urn(*comparisons)).axioms[axiom]
    assert (finding.status, finding.witness.comparisons) == ("violated", cited)
    assert words in finding.witness.reason


def dynamic(*comparisons, **assume):
    finding = bayescheck.check(urn(*comparisons, **assume)).axioms["dynamic_consistency"]
    return finding.status, finding.narrow


def test_a_strict_step_after_the_news_counts_only_if_the_news_was_possible():
    reversal = ("on_red ~ on_black", "on_red > on_black | not_yellow")
    assert dynamic(*reversal) == ("holds", False)
    assert dynamic(*reversal, "on_red > lose") == ("violated", True)
    assert dynamic(*reversal, possible=["black"]) == ("violated", True)
    assert dynamic(*reversal, possible=["yellow"]) == ("holds", False)


def test_the_broad_form_can_fail_alone():
    assert dynamic("on_red > on_black", "black_or_yellow > on_red | not_yellow") == (
        "violated",
        False,
    )


def test_a_pattern_that_only_a_cycle_could_complete_is_untested():
    def monotonicity(*comparisons):
        return bayescheck.check(urn(*comparisons)).axioms["monotonicity"].status

    assert monotonicity("win > on_red > lose") == "untested"
    assert monotonicity("win > on_red > lose", "win > lose") == "holds"


def test_a_witness_uses_the_names_in_its_own_rows():
    acts = {"first": [1, 0], "alias": [1, 0], "other": [1, 1]}
    family = bayescheck.from_comparisons(
        ["a", "b"], [0, 1], ["first > 0", "other > alias | a"], acts=acts
    )
    assert (
        bayescheck.check(family)
        .axioms["consequentialism"]
        .witness.reason.startswith("other and alias")
    )


def statuses(family):
    return {name: finding.status for name, finding in bayescheck.check(family).axioms.items()}


def test_a_contradiction_leaves_unclear_only_what_it_bears_on():
    reversal = ("on_red > on_black", "on_black > on_red | not_yellow")
    found = bayescheck.check(urn(*reversal, "on_red > on_black | not_yellow")).axioms
    dynamic = found["dynamic_consistency"]
    assert (dynamic.status, dynamic.narrow_status, dynamic.witness) == ("unclear", "unclear", None)
    assert "one ranks on_black above on_red, and the other" in found["ordering"].reason

    kept = ("on_red > on_black", "on_red > on_black | not_yellow")
    elsewhere = statuses(urn(*kept, "win > half | yellow", "half > win | yellow"))
    assert (elsewhere["ordering"], elsewhere["dynamic_consistency"]) == ("violated", "holds")


def test_always_choosing_left_holds_nothing():
    acts = ["win", "lose", "half", "on_red", "on_black", "red_or_yellow", "black_or_yellow"]
    pairs = [f"{f} > {g}" for f, g in permutations(acts, 2)]
    found = statuses(urn(*pairs, *(f"{pair} | not_yellow" for pair in pairs)))
    assert found == dict.fromkeys(found, "unclear") | {"ordering": "violated"}


def test_acts_that_are_equal_on_a_possible_event_cannot_be_ranked_after_it():
    ranked = "red_or_yellow > on_red | not_yellow"
    assert dynamic(ranked) == ("untested", False)
    assert dynamic(ranked, possible=["red"]) == ("violated", False)
    found = bayescheck.check(urn("on_red > lose", "on_red > lose | not_yellow", ranked)).axioms
    finding = found["dynamic_consistency"]
    assert (finding.status, finding.narrow_status) == ("violated", "holds")
    assert finding.witness.comparisons == (3, 1)


def test_a_setting_is_a_start_if_it_cannot_be_null():
    reversal = ("on_red > lose | not_yellow", "lose > on_red | red")
    assert dynamic(*reversal) == ("untested", False)
    assert dynamic(*reversal, settings=["not_yellow"]) == ("untested", False)
    family = urn(*reversal, settings=["not_yellow"], prior={"not_yellow": "1/2"})
    finding = bayescheck.check(family).axioms["dynamic_consistency"]
    assert finding.narrow and finding.reason.startswith("Within not_yellow, on_red and lose differ")


@pytest.mark.parametrize(("second", "status"), [("90%", "unclear"), ("11%", "holds")])
def test_two_beliefs_for_one_question_contradict_each_other(second, status):
    def stated(belief):
        low, high = (exact(belief) + side * exact("0.5%") for side in (-1, 1))
        low, high = (Lottery({"win": p, "lose": 1 - p}) for p in (low, high))
        return [("on_red", ">=", low), (high, ">=", "on_red")]

    found = bayescheck.check(urn(*stated("10%"), *stated(second), utility="increasing")).axioms
    assert {found[name].status for name in ("ordering", "monotonicity", "independence")} == {status}
    if status == "unclear":
        assert found["ordering"].witness.comparisons == (2, 3)
        assert found["ordering"].reason.startswith("These contradict each other: on_red cannot")


def test_many_outcomes_take_little_memory_and_stop_with_the_budget():
    prizes = np.random.default_rng(0).integers(1000, size=(800, 12))
    family = bayescheck.from_arrays(prizes, range(400), range(400, 800), outcomes=range(1000))
    assert findings(family, Budget(work=0))["independence"].status == "undecided"
    tracemalloc.start()
    found = findings(family, Budget())
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert found["independence"].status == "untested" and peak < 150e6
