"""Decide whether an agent's answers to an instance break its axiom by more than rounding."""

import math
from dataclasses import dataclass
from fractions import Fraction

from axioms.finding import Witness
from bayescheck.audit.instances import DOMINANCE, DYNAMIC, MIXTURES, Instance
from bayescheck.audit.interview import Interview
from bayescheck.audit.queries import Response, to_family
from representations.exact.budget import Budget
from representations.models.beliefs import Event
from representations.theories.bayes.findings import findings


@dataclass(frozen=True)
class Breach:
    """It is `decisive` if every answer is a strict preference that survives the margin.

    `support` has the answers that show one of them to be more than rounding.
    """

    instance: Instance
    answers: tuple[Response, ...]
    decisive: bool
    witness: Witness
    support: tuple[Response, ...]

    @property
    def claims(self) -> list[Response]:
        """All that must be true of the agent. That an act is as good as itself needs no asking."""
        telling = (each for each in self.support if each.query.left != each.query.right)
        return list(dict.fromkeys([*self.answers, *telling]))


def broken_loop(interview: Interview, instance: Instance) -> list[Response]:
    """The answers if they break the loop, by however little."""
    answers: list[Response] = []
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
    firm = (interview.firmness(answer, margin) for answer in answers[1:])
    support = next((each for each in firm if each is not None), None)
    if support is None:
        if (carried := _carried_by_first(interview, instance, answers)) is None:
            return None
        answers, support = carried
    answers = list(dict.fromkeys(answers))
    decisive = all(interview.is_firm(answer, margin) for answer in answers)
    family = to_family(interview.design, answers)
    # The checker has the last word: acts that happen to coincide can make a loop say less.
    finding = findings(family, Budget(math.inf))[instance.schema.axiom]
    if finding.status != "violated" or finding.witness is None:
        return None
    return Breach(instance, tuple(answers), decisive, finding.witness, tuple(support))


def first_can_count(interview: Interview, instance: Instance) -> bool:
    """Whether a strict first answer breaks the axiom when the second is a tie."""
    if instance.schema.axiom == DYNAMIC:
        return _not_null(interview, instance.event) is not None
    return instance.schema is not DOMINANCE


def _carried_by_first(
    interview: Interview, instance: Instance, answers: list[Response]
) -> tuple[list[Response], list[Response]] | None:
    """The answers with which the first one carries the breach, and their support; or None.

    The second question shrinks the first one's stakes, by the mixture's weight or by the event's
    probability, so the first must be firm by that much more.
    """
    if not answers[0].sign or not first_can_count(interview, instance):
        return None
    margin, support = interview.margin, []
    if instance.schema is MIXTURES:
        margin /= instance.weight
    elif instance.schema.axiom == DYNAMIC:
        margin = _root(margin)
        if not answers[1].sign and (shown := _not_null(interview, instance.event)):
            answers, support = [*answers, shown], interview.firmness(shown, margin) or []
    firm = interview.firmness(answers[0], margin)
    return None if firm is None else (answers, support + firm)


def _not_null(interview: Interview, event: Event) -> Response | None:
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
