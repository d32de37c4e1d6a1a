"""Recover a utility and a belief at each event from an agent's comparisons alone.

u(x) is the level of x on the ruler at Ω. μ_A(s) is the level, given A, of the bet that pays the
best outcome in s and the worst elsewhere. So no posterior is worked out from the prior.
"""

from collections.abc import Iterable
from fractions import Fraction
from typing import Any

from axioms.preferences.acts import Act
from axioms.support.errors import InputError
from bayescheck.audit.draws import Draws
from bayescheck.audit.elicited import Elicitation, Numbers, departures, total
from bayescheck.audit.interview import Interview, Labels, whole_number
from bayescheck.audit.pricing import Interval, Measured, beyond, price
from bayescheck.audit.transcript import Answer, Event, event_text, in_order, to_family
from representations.models.model import Agent

MAX_STATES = 10  # for which every event is asked about


def elicit(
    agent: Agent,
    states: Labels | None = None,
    outcomes: Labels | None = None,
    events: Iterable[Any] | None = None,
    max_denominator: int = 10**6,
    margin: object = None,
    spot_checks: int = 3,
    seed: int = 0,
) -> Elicitation:
    """Measure u, μ and each μ_A, verify Bayes' rule, and try `spot_checks` fresh acts per event.

    `events` and `margin` are as for `audit_agent`. A number is exact if the agent computes exactly
    and its denominator is at most `max_denominator`.

    >>> from representations.models import bayesian
    >>> agent = bayesian({"a": "1/2", "b": "1/3", "c": "1/6"}, {"x": 0, "y": 3, "z": 7})
    >>> result = elicit(agent, ["a", "b", "c"], ["x", "y", "z"])
    >>> result.utility["y"], result.posteriors[frozenset("ab")]["a"], result.passed
    (Fraction(3, 7), Fraction(3, 5), True)
    """
    interview = Interview(agent, states, outcomes, events, margin)
    if events is None and len(interview.everything) > MAX_STATES:
        raise InputError(
            f"past {MAX_STATES} states there are too many events to ask about them all. "
            "List those that matter as `events`."
        )
    draws = Draws(interview.design, whole_number("seed", seed, 0))
    reach = whole_number("max_denominator", max_denominator, 1)
    return _Elicitor(interview, reach, draws).run(whole_number("spot_checks", spot_checks, 0))


class _Elicitor:
    def __init__(self, interview: Interview, max_denominator: int, draws: Draws) -> None:
        self.interview, self.max_denominator, self.draws = interview, max_denominator, draws
        self.answers: list[Answer] = []
        self.failures: list[str] = []

    def run(self, spot_checks: int) -> Elicitation:
        interview = self.interview
        utility = self._utility()
        asked = interview.all_events() if utility else []
        beliefs = {event: belief for event in asked if (belief := self._belief(event))}
        posteriors = {e: belief for e, belief in beliefs.items() if e != interview.everything}
        prior = beliefs.get(interview.everything, {})
        bayes_rule = None
        if prior and 1 in total(prior):
            follows = [self._follows_bayes(prior, *each) for each in posteriors.items()]
            bayes_rule = all(follows)
        checks = [
            self._predicts(self._fresh_act(number), utility, belief, event)
            for event, belief in beliefs.items()
            for number in range(spot_checks)
        ]
        return Elicitation(
            utility,
            prior,
            posteriors,
            bayes_rule,
            len(checks),
            checks.count(False),
            tuple(self.failures),
            to_family(interview.design, dict.fromkeys(self.answers)),
            interview.queries,
            interview.margin,
        )

    def _utility(self) -> Numbers:
        interview, at = self.interview, self.interview.everything
        if ties := interview.indifference():
            self.answers += ties
            self._fail(at, "all outcomes are ranked alike")
            return {}
        bottom, top = interview.ruler(0, at), interview.ruler(1, at)
        self.answers.append(swapped := interview.answer(bottom, top, at))
        if not self._ruler_holds(at):
            return {}
        if swapped.sign >= 0:
            self._fail(at, "the answer depends on which act is named first")
            return {}
        ends = dict(zip(interview.extremes(at), (Fraction(0), Fraction(1)), strict=True))
        others = {x: interview.constant(x) for x in interview.design.outcomes if x not in ends}
        levels = self._levels(others, at)
        return (
            {} if levels is None else {x: {**ends, **levels}[x] for x in interview.design.outcomes}
        )

    def _belief(self, event: Event) -> Numbers | None:
        interview = self.interview
        if not self._ruler_holds(event):
            return None
        worst, best = interview.ruler(0, event), interview.ruler(1, event)
        states = in_order(interview.design, event)
        if event != interview.everything:
            ruled_out = self._price(worst.splice(event, best), event)
            if ruled_out is None:
                return None
            if Interval.of(ruled_out).low > 0:
                self._fail(event, f"a bet on the states that are ruled out is worth {ruled_out}")
                states = list(interview.design.states)
        belief = self._levels({state: best.splice([state], worst) for state in states}, event)
        if belief and 1 not in (mass := total(belief)):
            shown = mass.low if mass.low == mass.high else mass
            self._fail(event, f"the bets on single states add up to {shown}, not 1")
        return belief

    def _ruler_holds(self, event: Event) -> bool:
        interview = self.interview
        worst, best = interview.extremes(interview.everything)
        top, bottom = interview.constant(best), interview.constant(worst)
        self.answers.append(interview.answer(top, bottom, event))
        if self.answers[-1].sign <= 0:
            self._fail(event, f"{best} is not preferred to {worst}")
        return self.answers[-1].sign > 0

    def _levels(self, acts: dict[Any, Act], event: Event) -> Numbers | None:
        levels = {}
        for label, act in acts.items():
            if (level := self._price(act, event)) is None:
                return None
            levels[label] = level
        return levels

    def _price(self, act: Act, event: Event) -> Measured | None:
        level, answers = price(self.interview, act, event, self.max_denominator)
        self.answers += answers
        if level is None:
            self._fail(event, f"{act} is ranked outside the best and worst outcomes")
        return level

    def _follows_bayes(self, prior: Numbers, event: Event, posterior: Numbers) -> bool:
        departure = next(departures(prior, posterior, event), None)
        if departure is not None:
            state, bayesian = departure
            self._fail(event, f"{state} has {posterior[state]}, and Bayes' rule gives {bayesian}")
        return departure is None

    def _fresh_act(self, number: int) -> Act:
        # One in three is constant, which tests the utility at this event by itself.
        lotteries = [self.draws.lottery() for _ in range(1 if number % 3 == 1 else 4)]
        return self.draws.act(lotteries) if number % 3 < 2 else self.draws.any_act()

    def _predicts(self, act: Act, utility: Numbers, belief: Numbers, event: Event) -> bool:
        """Whether the agent puts the act between levels just below and above its prediction."""
        interview, margin, agrees = self.interview, self.interview.margin, True
        for away, end in ((-1, "low"), (1, "high")):
            value = sum(
                getattr(Interval.of(weight), end) * chance * getattr(Interval.of(utility[x]), end)
                for state, weight in belief.items()
                for x, chance in act[state].items()
            )
            level = beyond(Fraction(value), away, margin, 2 * margin)
            if 0 <= level <= 1:
                self.answers.append(interview.answer(act, interview.ruler(level, event), event))
                agrees &= -away * self.answers[-1].sign >= bool(margin)
        if not agrees:
            self._fail(event, f"{act} is not worth its expected utility")
        return agrees

    def _fail(self, event: Event, what: str) -> None:
        is_news = event != self.interview.everything
        when = f"Given {event_text(self.interview.design, event)}" if is_news else "Before any news"
        self.failures.append(f"{when}, {what}.")
