"""Recover a utility and a belief at each event from an agent's comparisons alone.

u(x) is the level of x on the ruler at Ω. μ_A(s) is the level, given A, of the bet that pays the
best outcome in s and the worst elsewhere. So no posterior is worked out from the prior.
"""

from collections.abc import Callable, Iterable
from contextlib import closing, suppress
from fractions import Fraction
from typing import Any

from axioms.preferences.acts import Act
from axioms.preferences.family import Family
from axioms.support.errors import InputError
from axioms.support.numbers import whole_number
from axioms.support.seeds import Seed, seed_number
from bayescheck.analysis.check import check
from bayescheck.audit.confirmation import CONFIDENCE, Referee, read_level
from bayescheck.audit.draws import Draws
from bayescheck.audit.elicited import Elicitation, Numbers, departures, total
from bayescheck.audit.interview import Declined, Interview, Labels, read_margin, scenario_of
from bayescheck.audit.noisy_pricing import TESTS_PER_PRICE, noisy_prices
from bayescheck.audit.pricing import Interval, Measured, beyond, price
from bayescheck.audit.respondent import Respondent
from bayescheck.audit.ruler import Ruler, find_ruler
from bayescheck.audit.running import MOSTLY_BLANK, keep_with
from bayescheck.audit.transcript import Answer, Event, Query, event_text, in_order, to_family
from bayescheck.files.disk import FilePath

MAX_STATES = 10  # for which every event is asked about
_RULER_TRIES = 4  # since a few early slips end a sign test, and all else at an event needs this one
_RETESTS = 32  # asked together, so that a noisy agent is found out early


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
    level, stated_margin = read_level(confidence), read_margin(margin)
    reach = whole_number("max_denominator", max_denominator, 1)
    spot_checks = whole_number("spot_checks", spot_checks, 0)
    respondent = Respondent(
        agent, scenario, seed, transcript=transcript, batch_size=batch_size, concurrency=concurrency
    )
    parts = Interview(respondent, stated_margin), Referee(respondent, level), reach
    draws = Draws(scenario.design, seed)
    try:
        with closing(respondent.loop):
            with suppress(Declined):
                if found := _Elicitor(*parts, draws).run(spot_checks):
                    return found
            return _NoisyElicitor(*parts, draws).run(spot_checks=0)  # type: ignore[return-value]
    except BaseException as error:
        keep_with(error, "transcript", respondent.transcript)
        raise


class _Elicitor:
    """Takes each answer at its word, and then makes sure of any failure."""

    def __init__(
        self, interview: Interview, referee: Referee, max_denominator: int, draws: Draws
    ) -> None:
        self.interview, self.referee = interview, referee
        self.max_denominator, self.draws = max_denominator, draws
        self.answers: list[Answer] = []
        self.failures: list[str] = []

    def run(self, spot_checks: int) -> Elicitation | None:
        """None if there are failures that noise may have caused."""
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
        self.answers = list(dict.fromkeys(self.answers))
        margin, family = self._margin(), self._family()  # before the count: a margin takes queries
        if self.failures and not self._is_confirmed(family):
            return None
        return Elicitation(
            utility,
            prior,
            posteriors,
            bayes_rule,
            len(checks),
            checks.count(False),
            tuple(self.failures),
            family,
            interview.queries,
            margin,
            self._doubt(beliefs),
            self._confidence(),
            interview.respondent.habits(),
            interview.respondent.transcript,
        )

    def _margin(self) -> Fraction:
        return self.interview.margin

    def _family(self) -> Family:
        return to_family(self.interview.design, self.answers)

    def _doubt(self, beliefs: dict[Event, Numbers]) -> str | None:
        return None

    def _confidence(self) -> Fraction | None:
        return None

    def _ends(self, event: Event) -> tuple[Act, Act]:
        return self.interview.ruler(0, event), self.interview.ruler(1, event)

    def _is_confirmed(self, family: Family) -> bool:
        """The retest keeps slips out of the numbers. The guarantee rests on the referee."""
        answers, referee = self.answers, self.referee
        batches = (answers[start : start + _RETESTS] for start in range(0, len(answers), _RETESTS))
        conflict = all(map(referee.repeats, batches)) and check(family).minimal_conflict()
        return bool(conflict and referee.confirm(answers[number - 1] for number in conflict))

    def _utility(self) -> Numbers:
        interview, at = self.interview, self.interview.everything
        if ties := interview.indifference():
            self.answers += ties
            self._fail(at, "all outcomes are ranked alike")
            return {}
        if not self._ruler_holds(at):
            return {}
        self.answers.append(swapped := interview.answer(*self._ends(at), at))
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
        worst, best = self._ends(event)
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


class _NoisyElicitor(_Elicitor):
    """Uses only established comparisons, which all hold together at the confidence asked for.

    The one attempt at confirming may have spent half of the level. These tests share the rest.
    """

    ruler: Ruler

    def _utility(self) -> Numbers:
        interview, design = self.interview, self.interview.design
        prices = interview.event_count() * (len(design.states) + 1) + len(design.outcomes)
        tests = prices * TESTS_PER_PRICE + 2 * _RULER_TRIES * interview.event_count()
        self.level, at = self.referee.level / 2 / tests, interview.everything
        if (ruler := find_ruler(interview.respondent, at, None)) is None:
            return {}
        self.ruler = ruler
        if not self._establishes(at, 1):
            return {}
        others = {x: interview.constant(x) for x in design.outcomes if x not in ruler.ends}
        levels = {
            ruler.ends[0]: Fraction(0),
            ruler.ends[1]: Fraction(1),
            **self._levels(others, at),
        }
        return {x: levels[x] for x in design.outcomes}

    def _ruler_holds(self, event: Event) -> bool:
        if event == self.interview.everything or self._establishes(event, 1):
            return True
        if self._establishes(event, -1):
            self._fail(event, "{} is preferred to {}".format(*self.ruler.ends))
        return False

    def _establishes(self, event: Event, sign: int) -> bool:
        claim = Answer(Query(self.ruler.best, self.ruler.worst, event), sign)
        if is_so := any(self.referee.establish([claim], self.level) for _ in range(_RULER_TRIES)):
            self.answers.append(claim)
        return is_so

    def _levels(self, acts: dict[Any, Act], event: Event) -> Numbers:
        levels, answers = noisy_prices(self.referee, self.ruler, acts, event, self.level)
        self.answers += answers
        return levels

    def _price(self, act: Act, event: Event) -> Measured:
        return self._levels({act: act}, event)[act]

    def _ends(self, event: Event) -> tuple[Act, Act]:
        return self.ruler.worst, self.ruler.best

    def _margin(self) -> Fraction:
        return Fraction(1, 100)

    def _family(self) -> Family:
        """An interval includes its ends, where a tie may have been broken."""
        at_ends = {each for each in self.answers if each.query.right != self.ruler.worst}
        return to_family(self.interview.design, self.answers, at_ends)

    def _is_confirmed(self, family: Family) -> bool:
        return True

    def _confidence(self) -> Fraction:
        return 1 - self.referee.level

    def _doubt(self, beliefs: dict[Event, Numbers]) -> str | None:
        respondent = self.interview.respondent
        if 2 * respondent.habits().refusals > respondent.queries:
            return MOSTLY_BLANK
        ranges = [Interval.of(each) for belief in beliefs.values() for each in belief.values()]
        if 2 * len(beliefs) < self.interview.event_count():
            return "It showed no steady preference between the outcomes."
        if 2 * sum(each.high - each.low for each in ranges) > len(ranges):
            return "Its answers were too noisy to measure its beliefs."
        return None
