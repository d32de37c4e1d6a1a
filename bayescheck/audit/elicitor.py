"""Measure an agent that answers alike each time, and confirm any failure."""

from fractions import Fraction
from typing import Any

from axioms.preferences.acts import Act
from axioms.preferences.family import Family
from bayescheck.analysis.check import check
from bayescheck.audit.confirmation import Referee
from bayescheck.audit.draws import Draws
from bayescheck.audit.elicited import Elicitation, Numbers, departures, total
from bayescheck.audit.interview import Interview
from bayescheck.audit.pricing import Interval, Measured, beyond, price
from bayescheck.audit.queries import Response, event_text, in_order, to_family
from representations.models.beliefs import Event

_RETESTS = 32  # asked together, so that a noisy agent is found out early


class Elicitor:
    """Takes each answer at its word, and then makes sure of any failure."""

    def __init__(
        self, interview: Interview, referee: Referee, max_denominator: int, draws: Draws
    ) -> None:
        self.interview, self.referee = interview, referee
        self.max_denominator, self.draws = max_denominator, draws
        self.answers: list[Response] = []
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
