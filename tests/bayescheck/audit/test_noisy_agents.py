from fractions import Fraction as F

import pytest

import bayescheck
from bayescheck import Inconclusive, NotBayesian, audit_agent, elicit
from bayescheck.audit.confirmation import Referee
from bayescheck.audit.interview import scenario_of
from bayescheck.audit.pricing import Interval
from bayescheck.audit.queries import Query, Response
from bayescheck.audit.respondent import Respondent
from representations import models
from tests import agents
from tests.agents import OUTCOMES, STATES

PRIOR = dict(zip(STATES, [F(1, 10), F(1, 5), F(3, 10), F(2, 5)], strict=True))
UTILITY = {"x": 0, "y": F(2, 5), "z": 1}
URN = {"A": {"red": "3/4", "blue": "1/4"}, "B": {"red": "1/4", "blue": "3/4"}}
DESIGN = {"signals": {"prior": {"A": "1/5", "B": "4/5"}, "likelihoods": URN}}
PRIZES = {"lose": 0, "win": 1}


@pytest.mark.parametrize("seed, kind", list(enumerate(agents.NOISY)))
def test_noisy_bayesians_are_not_accused(seed, kind):
    audit = bayescheck.assert_bayesian(agents.NOISY[kind](seed), STATES, OUTCOMES, queries=800)
    assert audit.verdict == "not-refuted" and audit.p > 0.01


@pytest.mark.parametrize("seed, kind", list(enumerate(agents.NOISY))[:7:2])
def test_nor_by_elicit_whose_intervals_cover_the_truth(seed, kind):
    found = elicit(agents.NOISY[kind](seed), STATES, OUTCOMES, events=[STATES[::2]])
    assert found.passed and bayescheck.check(found.family).verdict != "violated"
    prior, _ = agents.planted(seed)
    assert all(prior[state] in Interval.of(found.prior[state]) for state in STATES)


def test_endless_attempts_on_a_coin_keep_to_the_level():
    """The worst case: one comparison, between equals, and a strong lean to the left."""
    accused = 0
    for seed in range(60):
        agent = agents.logit(lambda *_: 0, 1, seed, bias=2)
        respondent = Respondent(agent, scenario_of(agent, ["a"], [0, 1], None), seed)
        acts = (bayescheck.Act({"a": outcome}) for outcome in (0, 1))
        claim, referee = Response(Query(*acts, frozenset("a")), 1), Referee(respondent, F(1, 5))
        accused += (is_accused := any(referee.confirm([claim]) for _ in range(6)))
        assert is_accused == (referee.p <= 0.2)
    assert 0 < accused <= 12


def slipping(model, seed=0):
    return agents.trembling(model, 0.1, seed)


def fickle(f, g, event):
    tastes = UTILITY if len(event) == len(STATES) else UTILITY | {"y": F(4, 5)}
    return agents.lead_of(lambda e: agents.conditioned(PRIOR, e), tastes)(f, g, event)


@pytest.mark.parametrize("seed", range(2))
def test_a_slipping_base_rate_neglecter_is_caught(seed):
    agent = slipping(agents.neglecter_lead(seed), seed)
    with pytest.raises(NotBayesian) as caught:
        bayescheck.assert_bayesian(agent, STATES, OUTCOMES, seed=seed, queries=3000)
    audit = caught.value.audit
    assert audit.axiom == "dynamic_consistency" and audit.p <= 0.01
    assert bayescheck.check(audit.family).axioms[audit.axiom].status == "violated"


def test_and_by_elicit():
    found = elicit(slipping(agents.neglecter_lead(0)), STATES, OUTCOMES, events=[STATES[::2]])
    assert (found.verdict, found.bayes_rule, found.confidence) == ("violated", False, F(99, 100))
    assert bayescheck.check(found.family).verdict == "violated"


def contrary(f, g, event):
    """Prices bets rightly, but between two bets takes the worse."""
    lead = agents.lead_of(lambda e: agents.conditioned(PRIOR, e), UTILITY)(f, g, event)
    return lead if any(len({*act.values()}) == 1 for act in (f, g)) else -lead


def squared(act, event):
    """Weighs each state's chance of z by its square, which is monotone but not linear."""
    return sum(PRIOR[s] * (act[s]["z"] + act[s]["y"] / 2) ** 2 for s in event)


@pytest.mark.parametrize(
    "agent, axiom",
    [
        (fickle, "constant_act_consistency"),
        (models.conservative(PRIOR, UTILITY, "1/2"), "consequentialism"),
        (bayescheck.by_value(squared), "independence"),
        (
            models.state_dependent(
                PRIOR, dict.fromkeys(STATES, UTILITY) | {"a_blue": {"x": 1, "y": 1, "z": 0}}
            ),
            "monotonicity",
        ),
        (contrary, "ordering"),
    ],
)
def test_each_axiom_is_caught_through_slips(agent, axiom):
    audit = audit_agent(slipping(agent), STATES, OUTCOMES, axiom, whole_percent=True)
    assert audit.axiom == axiom
    assert bayescheck.check(audit.family).axioms[axiom].status == "violated"
    acts = (act for call in audit.transcript.calls for act in call.query[:2])
    assert all(100 % p.denominator == 0 for act in acts for x in act.values() for p in x.values())


def test_a_tie_broken_by_what_cannot_matter_is_no_breach():
    """Among equals it takes the act with more chance of z in all, even at a null event."""
    lead = agents.lead_of(
        lambda e: agents.conditioned(PRIOR | {"a_red": 0, "a_blue": 0}, e), UTILITY
    )

    def agent(f, g, event):
        return lead(f, g, event) or sum(f[s]["z"] - g[s]["z"] for s in STATES)

    events = [STATES[:2], STATES[1:]]
    assert audit_agent(agent, STATES, OUTCOMES, events=events, whole_percent=True).family is None


def test_an_agent_can_be_held_to_the_stated_odds():
    own_prior = slipping(models.grether({"A": "1/2", "B": "1/2"}, URN, PRIZES))
    audit = audit_agent(own_prior, design=DESIGN, queries=600)
    assert [each.axiom for each in audit.violations] == ["stated_odds"]
    assert audit.result.verdict == "violated"
    assert audit_agent(own_prior, design=DESIGN, stated_odds=False, queries=600).family is None
    right = slipping(models.grether(DESIGN["signals"]["prior"], URN, PRIZES))
    assert bayescheck.assert_bayesian(right, design=DESIGN, queries=600).tests["stated_odds"]
    upside_down = models.grether(DESIGN["signals"]["prior"], URN, {"lose": 1, "win": 0})
    assert audit_agent(upside_down, design=DESIGN).axiom == "stated_order"


def only_sure_things(f, g, event):
    """Ranks prizes rightly, and says right to anything harder."""
    is_easy = all(len({*act.values()}) == 1 for act in (f, g))
    return agents.bayesian_lead(0)(f, g, event) if is_easy else -1


def no_news(f, g, event):
    return agents.bayesian_lead(0)(f, g, event) if len(event) == len(STATES) else None


@pytest.mark.parametrize(
    "agent, shown",
    [
        (lambda f, g, event: 1, "it leans left"),
        (lambda f, g, event: None, "Most questions got no answer"),
        (agents.sometimes(None, agents.bayesian_lead(0), 0.7, 0), "Refusals"),
        (no_news, "Refusals"),
        (only_sure_things, "better in every state"),
    ],
)
def test_answers_that_show_nothing_are_no_pass_and_no_accusation(agent, shown):
    with pytest.raises(Inconclusive, match=shown) as caught:
        bayescheck.assert_bayesian(agent, STATES, OUTCOMES, queries=700)
    assert caught.value.audit.family is None
    assert (
        elicit(agent, STATES, OUTCOMES, events=[STATES[:2], STATES[2:]]).verdict == "inconclusive"
    )


@pytest.mark.parametrize("whole_percent", [False, True])
def test_a_breach_that_the_queries_cut_short_is_no_pass(whole_percent):
    agent, options = agents.neglecter_lead(1), {"whole_percent": whole_percent}
    stages = [
        call.stage for call in audit_agent(agent, STATES, OUTCOMES, **options).transcript.calls
    ]
    short = stages.index("confirm" if whole_percent else "retest", 10) + 8
    with pytest.raises(Inconclusive, match="too few"):
        bayescheck.assert_bayesian(agent, STATES, OUTCOMES, queries=short, **options)


def test_slips_do_not_put_the_wrong_outcome_at_an_end_of_the_scale():
    for seed in range(6, 10):
        lead = agents.lead_of(lambda _: {"a": 1}, UTILITY)
        found = elicit(agents.trembling(lead, 0.25, seed), ["a"], OUTCOMES, seed=seed)
        if found.confidence and found.utility:
            assert all(UTILITY[x] in Interval.of(found.utility[x]) for x in OUTCOMES)
