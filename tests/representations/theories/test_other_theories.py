import json
from fractions import Fraction

import pytest
from hypothesis import assume, given, settings

import bayescheck
from bayescheck.analysis.theories import Ruling, rule, with_evidence
from bayescheck.verify import fingerprint
from representations.bilinear.proof import Core
from representations.exact.budget import Budget
from representations.theories import prior_rows
from representations.theories.registry import THEORIES
from tests import planted, theory_oracles
from tests.generated import families
from tests.helpers import square_root_of_a_half, urn
from tests.planted import Planted

OTHERS = list(THEORIES)[1:]


def decided(name, family):
    """By the theory's own search, with no Bayesian to start from, and verified."""
    found = with_evidence(rule(name, family, Budget(work=2e7)), family, Budget())
    checked = bayescheck.verify_proof(family, json.loads(json.dumps(found.proof)))
    assert checked.theories == {name: found.verdict} and checked, checked.reason
    return found


def makes(model, family):
    design = family.design
    gaps = (model(design.act(c.left), design.act(c.right), design.event(c.given)) for c in family)
    signs = {">": lambda gap: gap > 0, ">=": lambda gap: gap >= 0, "~": lambda gap: gap == 0}
    return all(signs[each.relation](gap) for each, gap in zip(family, gaps, strict=True))


@pytest.mark.parametrize("name", THEORIES)
@given(family=families(most=3))
@settings(max_examples=15)
def test_small_families_agree_with_the_definition(name, family):
    found = decided(name, family)
    assume(found.verdict != "not-applicable")
    try:
        assert (found.verdict == "fits") == theory_oracles.fits(name, family)
    except TimeoutError:
        assume(False)


@pytest.mark.parametrize("name", OTHERS)
@pytest.mark.parametrize("seed", range(4))
def test_slipped_choices_agree_with_the_definition(name, seed):
    family = planted.family(Planted("maxmin", 3, 2, 4, slips=2, grain=4), seed)
    assert (decided(name, family).verdict == "fits") == theory_oracles.fits(name, family)


@pytest.mark.parametrize("name", THEORIES)
@pytest.mark.parametrize(
    "traits", [{}, {"ordered": False}, {"lotteries": True}, {"grain": 3}], ids=str
)
def test_a_models_own_choices_fit_its_theory(name, traits):
    family = planted.family(Planted(name, 4, 3, 40, **traits), 0)
    assert makes(decided(name, family).model, family)


@pytest.mark.parametrize("name", OTHERS)
def test_a_bayesian_fits_every_theory(name):
    with_ties = planted.family(Planted("bayesian", 3, 3, 30, grain=3), 1)
    assert "~" in {each.relation for each in with_ties}
    for family in (with_ties, square_root_of_a_half()):
        assert decided(name, family).verdict == "fits"
        found = bayescheck.check(family).theory(name)
        assert makes(found.model, family) and bayescheck.verify_proof(family, found.proof)


@pytest.mark.parametrize("name", THEORIES)
@pytest.mark.parametrize("ordered", [True, False])
def test_a_conflict_is_violated_by_itself_and_needs_each_comparison(name, ordered):
    family = planted.family(Planted(name, 3, 3, 40, slips=12, ordered=ordered), 2)
    found = decided(name, family)
    assert found.conflict_minimal
    assert rule(name, family.subset(found.conflict), Budget()).verdict == "violated"
    for dropped in found.conflict:
        rest = family.subset(n for n in found.conflict if n != dropped)
        assert rule(name, rest, Budget()).verdict == "fits"


@pytest.mark.parametrize("name", THEORIES)
def test_an_event_that_is_conditioned_on_is_not_null(name):
    family = urn("win >= lose | yellow", "win > lose", prior={"yellow": 0})
    assert decided(name, family).conflict == [1]
    assert decided(name, family.subset([2])).verdict == "fits"


def test_a_state_whose_prizes_tie_is_null_under_state_dependence():
    tie = "on_red ~ red_or_yellow"
    assert decided("state-dependent", urn(tie)).parameters["prior"]["yellow"] == 0
    for assumed in ({"possible": "all"}, {"prior": {"yellow": ["1/10", 1]}}):
        for utility in ("any", "increasing"):
            assert decided("state-dependent", urn(tie, utility=utility, **assumed)).conflict == [1]


@pytest.mark.parametrize("name", ["bayesian", "maxmin", "maxmax", "choquet", "dempster-shafer"])
def test_bounds_on_odds_include_their_ends(name):
    bounds = {"utility": "increasing", "prior": {"black": ["1/3", "1/2"]}}
    for comparison in ("on_black ~ third", "on_black ~ half", "red_or_yellow ~ half"):
        assert decided(name, urn(comparison, **bounds)).verdict == "fits"
    for comparison in ("on_black < third", "on_black > half", "red_or_yellow < half"):
        assert decided(name, urn(comparison, **bounds)).verdict == "violated"


def test_a_capacity_has_no_conditional_odds():
    family = urn("on_red > on_black", prior={"red | not_yellow": ["1/2", "2/3"]})
    verdicts = {name: decided(name, family).verdict for name in THEORIES}
    assert [name for name in verdicts if verdicts[name] != "fits"] == ["choquet", "dempster-shafer"]
    assert verdicts["choquet"] == "not-applicable"


def test_indifferences_pin_the_set_of_priors_down():
    family = urn("on_black ~ third", "red_or_yellow ~ half", utility="increasing")
    blacks = [prior["black"] for prior in decided("maxmin", family).parameters["priors"]]
    assert (min(blacks), max(blacks)) == (Fraction(1, 3), Fraction(1, 2))
    assert decided("maxmax", family).verdict == "violated"


@pytest.mark.parametrize("name", ["choquet", "dempster-shafer"])
def test_a_capacity_on_twenty_states(name):
    family = planted.family(Planted(name, 20, 4, 80), 0)
    assert makes(decided(name, family).model, family)
    first = next(each for each in family if each.relation == ">")
    reversed_too = family.extended([(first.right, ">", first.left, first.given)])
    assert len(decided(name, reversed_too).conflict) == 2


@pytest.mark.parametrize("name", OTHERS)
def test_chances_with_no_small_common_denominator(name):
    big = [2**61 - 1, 2**89 - 1]
    coins = [bayescheck.Lottery({0: Fraction(n // 2, n), 1: Fraction(n // 2 + 1, n)}) for n in big]
    for relation, verdict in ((">", "fits"), ("<", "violated")):
        comparisons = [([1, 0], ">", coins[0]), (coins[0], relation, coins[1])]
        family = bayescheck.from_comparisons(["a", "b"], [0, 1], comparisons)
        assert decided(name, family).verdict == verdict


@pytest.mark.parametrize("name", ["maxmin", "maxmax"])
@pytest.mark.parametrize("ordered, seed", [(True, 0), (True, 1), (True, 2), (False, 0), (False, 1)])
def test_tightening_alone_gives_the_same_verdicts(name, ordered, seed, monkeypatch):
    family = planted.family(Planted(name, 3, 3, 8, slips=3, ordered=ordered), seed)
    verdict = rule(name, family, Budget()).verdict
    monkeypatch.setattr(prior_rows, "_LONGEST_ALONE", 0)
    theory = THEORIES[name](family)
    found = theory.by_engine(theory.rows, Budget())
    assert isinstance(found, Core) == (verdict == "violated")
    evidence = with_evidence(Ruling(name, verdict, found), family, Budget(work=0))
    assert bayescheck.verify_proof(family, evidence.proof)


@pytest.mark.parametrize("name", ["maxmin", "maxmax"])
def test_a_cores_proof_supposes_no_mass_that_the_core_does_not_ask_for(name):
    # The first is impossible under any prior, and so under the one that the last has a scale for.
    impossible = "on_red ~ lose" if name == "maxmax" else "black_or_yellow ~ win"
    comparisons = [impossible, "on_red ~ on_black | not_yellow"]
    assumed = {"utility": "increasing", "prior": {"red": "1/3"}}
    family = urn(*comparisons, **assumed)
    found = with_evidence(rule(name, family, Budget()), family, Budget(work=0))
    # The others keep their numbers, and say nothing.
    kept = (text if n in found.conflict else "win ~ win" for n, text in enumerate(comparisons, 1))
    alone = urn(*kept, **assumed)
    assert bayescheck.verify_proof(alone, found.proof | {"family": fingerprint(alone)})


@pytest.mark.parametrize("name", ["maxmin", "choquet"])
@pytest.mark.parametrize("seed", [1, 3])
def test_a_small_familys_utility_is_short(name, seed):
    family = planted.family(Planted(name, 4, 3, 9), seed)
    assert max(u.denominator for u in decided(name, family).parameters["utility"].values()) <= 20
