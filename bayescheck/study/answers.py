"""A row for each answer, for going on in R or Stata.

The Bayesian answer is the design's: what some Bayesian who meets the assumptions would say to this
question alone. Where the odds and the utility are known it is read off the posterior. Elsewhere
each way to answer is put to the solver, once for each distinct question.
"""

import math
from collections.abc import Iterable, Iterator
from dataclasses import fields
from fractions import Fraction
from functools import cache
from itertools import count, repeat

import numpy as np

from axioms.preferences.design import Design
from axioms.preferences.family import Family, Link
from axioms.support.numbers import decimal_text
from axioms.support.relation import SYMBOLS, TIE
from bayescheck.records.answers import Answer, Assessment
from bayescheck.subjects.odds import Odds, belief_of, odds_of
from bayescheck.subjects.question import Question, extremes
from bayescheck.subjects.subject import Reply, Subject
from representations.diagnostics.distance import Distance
from representations.diagnostics.ranges import Identification, Quantity
from representations.exact.budget import WORK_PER_SECOND, Budget
from representations.theories.bayes.problem import Problem
from representations.theories.bayes.verdict import BAYESIAN, UNDECIDED, decide

_WORK = 2 * WORK_PER_SECOND  # for one question, which takes a thousandth of that as a rule
_GAP = Fraction(1, 10**6)
_NO_ODDS = Odds("", "", None, None, None, 0)


def answers_of(
    subjects: Iterable[Subject],
    distances: Iterable[Distance | None] | None = None,
    most_solved: float = math.inf,
) -> Iterator[Answer]:
    """The subjects' answers in order. Without their `distances`, `dropped` is None.

    Once `most_solved` distinct answers have been put to the solver, what needs it is None too.
    """
    assess = cache(_Assessor(most_solved).assess)
    for subject, distance in zip(subjects, distances or repeat(None), strict=False):
        group, preset = tuple(subject.group.values()), len(subject.preset)
        replies, rows = subject.replies.tolist(), subject.rows.tolist()
        if not replies:  # a family file, whose comparisons are its answers
            links, rows, preset = subject.family.links.tolist(), subject.family.rows.tolist(), 0
            replies = [
                Question(subject.design, "choice", e, (f, g)).reply([(f, relation, g)])
                for f, relation, g, e in links
            ]
        files, columns = (
            repeat(None) if c is None else c for c in (subject.files, subject.columns)
        )
        drop = np.array(distance.drop if distance else [], dtype=np.int64) - 1
        dropped = set((subject.answer_of[drop] - preset).tolist()) if len(drop) else set()
        places = zip(replies, files, rows, columns, strict=False)
        for place, (reply, file, row, column) in enumerate(places):
            is_dropped = place in dropped if distance else None
            yield Answer(group, file, row or None, column, assess(reply), is_dropped)


class _Assessor:
    """Remembers what it has worked out about each question."""

    def __init__(self, most_solved: float) -> None:
        turns = count()
        self._solved = cache(lambda *key: _solved(*key) if next(turns) < most_solved else None)
        self._range = cache(_range)
        self._allowed: dict[tuple[object, ...], str | None] = {}

    def assess(self, reply: Reply) -> Assessment:
        question, odds, belief = (
            reply.question,
            odds_of(reply.question) or _NO_ODDS,
            belief_of(reply),
        )
        design, low, high = question.design, _float(odds.posterior), _float(odds.posterior)
        if odds.event and low is None and (event := _states(question, odds.event)):
            low, high = self._range(design, event, question.given)
        belief = belief if belief and belief.low <= belief.high else None
        return Assessment(
            kind=question.kind,
            given=design.events.names[question.given] if question.given else None,
            question="|".join(design.acts.names[act] for act in question.acts),
            event=odds.event or None,
            prior=_float(odds.prior),
            likelihood_ratio=_float(odds.likelihood_ratio),
            posterior=_float(odds.posterior),
            bayes_low=low,
            bayes_high=high,
            bayes_answer=None if question.kind == "belief" else self._bayes_answer(question),
            answer=_answer_text(reply),
            stated=_float(reply.stated),
            belief_low=float(belief.low) if belief else None,
            belief_high=float(belief.high) if belief else None,
            is_bayesian=self._is_bayesian(reply),
        )

    def _is_bayesian(self, reply: Reply) -> bool | None:
        posterior, belief = (odds_of(reply.question) or _NO_ODDS).posterior, belief_of(reply)
        if not belief or posterior is None:
            return self._solved(reply.question.design, reply.links)
        # At an end of the interval, a choice turns on whether it is strict.
        if reply.stated is None and posterior in belief:
            return self._solved(reply.question.design, reply.links)
        return belief.low <= posterior <= belief.high

    def _bayes_answer(self, question: Question) -> str | None:
        key = tuple(getattr(question, each.name) for each in fields(question))
        if key not in self._allowed:
            found = {_answer_text(r): self._is_bayesian(r) for r in question.options(ties=False)}
            allowed = "|".join(text for text, is_so in found.items() if is_so) or "indifferent"
            self._allowed[key] = None if None in found.values() else allowed
        return self._allowed[key]


def _solved(design: Design, links: tuple[Link, ...]) -> bool | None:
    verdict = decide(Problem.of(Family(design, links)), Budget(work=_WORK)).verdict
    return None if verdict == UNDECIDED else verdict == BAYESIAN


def _states(question: Question, name: str) -> frozenset[int] | None:
    design = question.design
    if question.kind == "belief":
        best = design.lottery_number(extremes(design)[1])
        return frozenset(
            s for s, prize in enumerate(design.acts[question.acts[0]]) if prize == best
        )
    return design.states_of(name) if name in design.events.number_of else None


def _range(design: Design, event: frozenset[int], given: int) -> tuple[float, float]:
    """The least and greatest chance of the event after the news, on the assumptions alone."""
    idle, budget = Family(design, [(0, TIE, 0, given)]), Budget(work=_WORK)
    decision = decide(Problem.of(idle), budget)
    if decision.verdict != BAYESIAN or decision.solution is None:
        return 0.0, 1.0
    quantity = Quantity(int(idle.event[0]), np.isin(np.arange(len(design.states)), list(event)))
    asking = Identification(Problem.of(idle), decision.solution, nulls_allowed=False)
    found = asking.ranges([quantity], _GAP, budget)[0].outer
    return float(found.low), float(found.high)


def _answer_text(reply: Reply) -> str:
    """The answer as a table would have it."""
    question, links = reply.question, reply.picked or reply.links
    names = question.design.acts.names
    if reply.stated is not None:
        return decimal_text(reply.stated)
    if question.kind == "list":
        return next((names[f] for f, *_ in links if f != question.acts[0]), "never")
    if all(relation == TIE for _, relation, _, _ in links):
        return "indifferent"
    if links[-1][1] != question.relation:
        return f"{names[links[-1][0]]} {SYMBOLS[links[-1][1]]} {names[links[-1][2]]}"
    return "|".join([names[links[0][0]], *(names[g] for _, r, g, _ in links if r == TIE)])


def _float(number: Fraction | float | None) -> float | None:
    return None if number is None else float(number)
