import pytest

import bayescheck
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
            "win and lose give the same",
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
