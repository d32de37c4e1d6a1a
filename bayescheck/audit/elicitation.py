"""Recover a utility and a belief at each event from an agent's comparisons alone.

u(x) is the level of x on the ruler at Ω. μ_A(s) is the level, given A, of the bet that pays the
best outcome in s and the worst elsewhere. So no posterior is worked out from the prior.
"""

from collections.abc import Callable, Iterable
from contextlib import closing, suppress
from typing import Any

from axioms.preferences.builders import Labels
from axioms.support.errors import InputError
from axioms.support.numbers import whole_number
from axioms.support.seeds import Seed, seed_number
from bayescheck.audit.confirmation import CONFIDENCE, Referee, read_alpha
from bayescheck.audit.draws import Draws
from bayescheck.audit.elicited import Elicitation
from bayescheck.audit.elicitor import Elicitor
from bayescheck.audit.interview import Declined, Interview, read_margin, scenario_of
from bayescheck.audit.noisy_elicitor import NoisyElicitor
from bayescheck.audit.respondent import Respondent
from bayescheck.audit.running import keep_with
from bayescheck.files.disk import FilePath

MAX_STATES = 10  # for which every event is asked about


def elicit(
    agent: Callable[..., Any],
    states: Labels | None = None,
    outcomes: Labels | None = None,
    events: Iterable[Any] | None = None,
    max_denominator: int = 10**6,
    margin: object = None,
    spot_checks: int = 3,
    seed: Seed = 0,
    *,
    confidence: object = CONFIDENCE,
    transcript: FilePath | None = None,
    batch_size: int | None = None,
    concurrency: int | None = None,
) -> Elicitation:
    """Measure u, μ and each μ_A, and verify Bayes' rule.

    A failure stands only if the agent repeats its answers and a conflict among them is confirmed.
    Otherwise all is measured again, as confidence intervals in whole percentages.

    Args:
        max_denominator: A number is exact if the agent computes exactly and it is within this.
        spot_checks: Fresh acts at each event, to try against their predicted values.

    The other arguments are as for `audit_agent`.

    >>> from representations.models import bayesian
    >>> agent = bayesian({"a": "1/2", "b": "1/3", "c": "1/6"}, {"x": 0, "y": 3, "z": 7})
    >>> result = elicit(agent, ["a", "b", "c"], ["x", "y", "z"])
    >>> result.utility["y"], result.posteriors[frozenset("ab")]["a"], result.passed
    (Fraction(3, 7), Fraction(3, 5), True)
    """
    scenario, seed = scenario_of(agent, states, outcomes, events), seed_number(seed)
    if events is None and len(scenario.design.states) > MAX_STATES:
        raise InputError(
            f"past {MAX_STATES} states there are too many events to ask about them all. "
            "List those that matter as `events`."
        )
    alpha, stated_margin = read_alpha(confidence), read_margin(margin)
    reach = whole_number("max_denominator", max_denominator, 1)
    spot_checks = whole_number("spot_checks", spot_checks, 0)
    respondent = Respondent(
        agent, scenario, seed, transcript=transcript, batch_size=batch_size, concurrency=concurrency
    )
    parts = Interview(respondent, stated_margin), Referee(respondent, alpha), reach
    draws = Draws(scenario.design, seed)
    try:
        with closing(respondent.caller.loop):
            with suppress(Declined):
                if found := Elicitor(*parts, draws).run(spot_checks):
                    return found
            return NoisyElicitor(*parts, draws).run(spot_checks=0)  # type: ignore[return-value]
    except BaseException as error:
        keep_with(error, "transcript", respondent.transcript)
        raise
