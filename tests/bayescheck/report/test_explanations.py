"""A report gives its reason in the user's terms, and defines what it cites."""

from fractions import Fraction as F

import pytest

import bayescheck
from bayescheck.analysis.reasons import reason_for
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
    text = words(result)
    assert text.index(reason) < text.index("Assumed") < text.index("The proof")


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


def test_a_prior_is_not_rounded_into_a_posterior():
    events = {"H": ["Hu", "Hd"], "u": ["Hu", "Lu"], "d": ["Hd", "Ld"]}
    design = {"states": ["Hu", "Hd", "Lu", "Ld"], "outcomes": [0, 1], "events": events}
    rows = ("", "50%"), ("u", "50.01%"), ("d", "70%")
    result = stating(design | {"assume": {"rounding": 0}}, "H", *rows)
    assert "The prior, 50%, lies outside its posteriors, 50.01% and 70%." in words(result)


def test_an_answer_that_no_belief_gives_is_not_read_as_a_belief():
    odds = {"red": "1/3"}
    result = bayescheck.check(urn("lose > on_red", utility="increasing", prior=odds))
    assert result.verdict == "violated" and result.to_dict()["proof"]["reason"] is None


def test_an_own_prior_is_not_updated_by_only_part_of_the_news():
    """Learning "low" lowers the chance of A too, which the draw's likelihood ratio leaves out."""
    states = [f"{s}{h}{x}" for s in "lh" for h in "AB" for x in "rb"]
    events = {"A": [s for s in states if "A" in s], "low": states[:4], "low_r": ["lAr", "lBr"]}
    events |= {"lA": states[:2], "lB": states[2:4]}
    odds = {"A | low": "1/5", "lAr | lA": "2/3", "lBr | lB": "1/3"}
    design = {"states": states, "outcomes": [0, 1], "events": events, "assume": {"prior": odds}}
    result = stating(design, "A", ("", "50%"), ("low_r", "90%"))
    assert reason_for(result.subject, [1, 2, 3, 4]) is None


def test_a_refusal_that_rests_on_assumptions_says_so():
    assumed = words(bayescheck.check(bayescheck.load(EXAMPLES / "base-rate.toml")))
    assert "Under the assumptions below, no expected-utility maximiser" in assumed
    assert "violated No expected-utility" in words(bayescheck.check(urn("on_red > on_red")))


def test_acts_are_said_to_pay_the_same_only_where_they_do():
    result = bayescheck.check(urn("red_or_yellow > on_red | not_yellow"))
    assert result.to_dict()["proof"]["text"].endswith("yet they pay the same on that event.")


def test_a_conflict_that_is_a_witness_is_listed_once():
    text = words(bayescheck.check(bayescheck.load(EXAMPLES / "ellsberg.toml")))
    assert text.count("on_red > on_black") == 1
    assert "The witness against independence, above: comparison 1; comparison 2." in text


def test_bayes_rule_is_worked_within_a_setting():
    settings = {"low": {"prior": {"A": "1/5"}}, "high": {"prior": {"A": "4/5"}}}
    text = words(stating({"signals": URNS | {"settings": settings}}, "A", ("low_r", "90%")))
    assert "low_r A 1/5 (0.2) 2/3 (0.667) 2/15 (0.133) 2/5 (0.4) 1/3 (0.333)" in text
    assert "starting points and not news: low, high." in text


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
