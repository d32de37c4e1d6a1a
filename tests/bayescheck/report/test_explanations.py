"""A report gives its reason in the user's terms, and defines what it cites."""

from fractions import Fraction as F

import pytest

import bayescheck
from tests.helpers import EXAMPLES, ORDERED_URN, urn

URNS = {"likelihoods": {"A": {"r": "2/3", "b": "1/3"}, "B": {"r": "1/3"}}}
EVEN = URNS | {"prior": {"A": "1/2"}}


def words(result):
    return " ".join(str(result).split())


def stating(design, event, *rows):
    table = [{"event": event, "given": given, "probability": p} for given, p in rows]
    return bayescheck.check_study(bayescheck.load_study(design, table))[0]


@pytest.mark.parametrize(
    ("block", "rows", "reason"),
    [
        (EVEN, [("r", "10%")], "Said 10% for A given r; Bayes' rule gives 66.7%."),
        (EVEN, [("", "60%")], "Said 60% for A; the known odds give 50%."),
        (
            URNS,
            [("", "50%"), ("r", "90%")],
            "Said 90% for A given r; from their own prior of 50%, Bayes' rule gives 66.7%.",
        ),
    ],
)
def test_a_stated_belief_stands_beside_bayes_rule(block, rows, reason):
    result = stating({"signals": block}, "A", *rows)
    assert result.to_dict()["proof"]["reason"] == reason
    assert words(result).index(reason) < words(result).index("The proof")


def test_numbers_that_differ_are_not_rounded_into_one():
    result = stating({"signals": EVEN, "assume": {"rounding": 0}}, "A", ("r", "66.7%"))
    assert "Said 66.7% for A given r; Bayes' rule gives 66.67%." in words(result)


def test_a_choice_is_read_as_a_bound_on_a_belief():
    text = words(bayescheck.check(bayescheck.load(EXAMPLES / "base-rate.toml")))
    assert "a chance of at least 50% for ill given positive; Bayes' rule gives 9.2%" in text
    assert "9/1000 (0.009) 981/10000 (0.0981) 10/109 (0.0917)" in text


@pytest.mark.parametrize(("prior", "is_outside"), [("50%", True), ("80%", True), ("65%", False)])
def test_a_prior_outside_its_posteriors(prior, is_outside):
    events = {"H": ["Hu", "Hd"], "u": ["Hu", "Lu"], "d": ["Hd", "Ld"]}
    design = {"states": ["Hu", "Hd", "Lu", "Ld"], "outcomes": [0, 1], "events": events}
    result = stating(design, "H", ("", prior), ("u", "60%"), ("d", "70%"))
    reason = f"The prior, {prior}, lies outside its posteriors, 60% and 70%."
    assert (reason in words(result), result.verdict == "violated") == (is_outside, is_outside)


def test_what_is_cited_is_defined():
    text = words(bayescheck.check(urn("on_red > half > on_red | not_yellow")))
    assert "on_red pays win on red; otherwise lose" in text
    assert "half pays (lose with chance 0.5, win with chance 0.5), in every state" in text
    assert "not_yellow is the event {red, black}" in text

    acts = [bayescheck.Act({"a": 1, "b": 0}), bayescheck.Act({"a": 1, "b": 1})]
    scored = bayescheck.from_scores(["a", "b"], [0, 1], lambda act, _: F(act["b"][0]), acts)
    assert f"{scored[0].left} pays 1 on a; otherwise 0" in words(bayescheck.check(scored))


def test_a_mixture_merges_its_terms_and_calls_no_tied_act_chosen():
    text = bayescheck.check(bayescheck.load(EXAMPLES / "monty-hall.toml")).to_dict()["proof"][
        "text"
    ]
    first = text.partition("(")[2].partition(")")[0]
    acts = [term.partition(" × ")[2] for term in first.split(" + ")]
    assert len(acts) == len(set(acts)) and "exactly as good as" in text
    assert "chosen" not in text and "rejected" not in text


def test_an_axiom_is_not_said_to_hold_where_the_family_fails():
    result = bayescheck.check(bayescheck.load(EXAMPLES / "no-single-axiom.toml"))
    assert (result.fails_at, result.axioms["dynamic_consistency"].status) == (
        "dynamic_consistency",
        "holds",
    )
    assert (
        "Consequentialism yes none: holds Dynamic consistency no: fails here none found"
        in words(result)
    )
    assert result.to_dict()["axioms"]["dynamic_consistency"]["can_be_met"] is False


def test_a_range_that_was_not_worked_out_says_so():
    result = bayescheck.check(urn("half > on_red", **ORDERED_URN["assume"]))
    result.analysis.clock.seconds_left = 0
    assert "not worked out" in str(result) and "within [0, 1]" not in str(result)
