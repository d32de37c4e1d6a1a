"""Decide whether an agent's answers to an instance break its axiom by more than rounding."""

import math
from dataclasses import dataclass
from fractions import Fraction

from axioms.finding import Witness
from axioms.preferences.family import Family
from bayescheck.audit.instances import DOMINANCE, DYNAMIC, MIXTURES, Instance
from bayescheck.audit.interview import Interview
from bayescheck.audit.transcript import Answer, Event, to_family
from representations.exact.budget import Budget
from representations.theories.bayes.findings import findings


@dataclass(frozen=True)
class Breach:
    """It is `decisive` if every answer is a strict preference that survives the margin."""

    instance: Instance
    answers: tuple[Answer, ...]
    decisive: bool
    family: Family
    witness: Witness


def broken_loop(interview: Interview, instance: Instance) -> list[Answer]:
    """The answers if they break the loop, by however little."""
    answers: list[Answer] = []
    for question in instance.questions():
        answers.append(interview.answer(*question))
        if {1, -1} <= {answer.sign for answer in answers}:
            return []
    return answers if any(answer.sign for answer in answers) else []


def find_breach(interview: Interview, instance: Instance) -> Breach | None:
    """One firm answer in a broken loop is enough: rounding in the others cannot make up for it."""
    answers = broken_loop(interview, instance)
    if not answers:
        return None
    margin = interview.margin
    if not any(interview.is_firm(answer, margin) for answer in answers[1:]):
        support = _support_for_first(interview, instance, answers)
        if support is None:
            return None
        answers += support
    answers = list(dict.fromkeys(answers))
    decisive = all(interview.is_firm(answer, margin) for answer in answers)
    family = to_family(interview.design, answers)
    # The checker has the last word: acts that happen to coincide can make a loop say less.
    witness = findings(family, Budget(math.inf))[instance.form.axiom].witness
    return Breach(instance, tuple(answers), decisive, family, witness) if witness else None


def first_can_count(interview: Interview, instance: Instance) -> bool:
    """Whether a strict first answer breaks the axiom when the second is a tie."""
    if instance.form.axiom == DYNAMIC:
        return _not_null(interview, instance.event) is not None
    return instance.form is not DOMINANCE


def _support_for_first(
    interview: Interview, instance: Instance, answers: list[Answer]
) -> list[Answer] | None:
    """What must be added for the first answer to carry the breach, or None if it cannot.

    The second question shrinks the first one's stakes, by the mixture's weight or by the event's
    probability, so the first must be firm by that much more.
    """
    if not answers[0].sign or not first_can_count(interview, instance):
        return None
    margin, support = interview.margin, []
    if instance.form is MIXTURES:
        margin /= instance.weight
    elif instance.form.axiom == DYNAMIC:
        margin = _root(margin)
        if not answers[1].sign and (shown := _not_null(interview, instance.event)):
            support = [shown]
    return support if interview.is_firm(answers[0], margin) else None


def _not_null(interview: Interview, event: Event) -> Answer | None:
    """A strict preference at Ω between acts that differ only on the event."""
    at = interview.everything
    worst, best = interview.ruler(0, at), interview.ruler(1, at)
    for rest in (worst, best):
        answer = interview.answer(best.splice(event, rest), worst.splice(event, rest), at)
        if interview.is_firm(answer, _root(interview.margin)):
            return answer
    return None


def _root(margin: Fraction) -> Fraction:
    """A simple fraction no smaller than the square root."""
    return Fraction(1, math.isqrt(int(1 / margin))) if margin else margin
