"""Search an agent that answers alike each time, for faults as small as its rounding allows."""

from contextlib import suppress
from fractions import Fraction

from axioms.support.errors import InputError
from bayescheck.audit.confirmation import Referee
from bayescheck.audit.instances import Schema
from bayescheck.audit.interview import Declined, Interview
from bayescheck.audit.probing import Prober
from bayescheck.audit.progress import Confirmed, Progress
from bayescheck.audit.respondent import OutOfQueries
from bayescheck.audit.shrinking import shrink

_MOST_FALSE_ALARMS = 3  # an exact agent that breaks its ties to one side may raise a couple
_SPARE_CLAIMS = 2  # that a shrunk breach may rest on, beyond those of the first
_INDIFFERENT = "The agent is indifferent between all outcomes, and a utility cannot be constant."
_BLURRED = (
    " The agent also confuses chances that are 1e-05 apart. If that is rounding, as it is in half "
    "precision, so may this be: try a larger margin."
)


def fine_search(
    interview: Interview,
    referee: Referee,
    progress: Progress,
    schemas: tuple[Schema, ...],
    seed: int,
    any_axiom: bool,
) -> bool:
    """Whether the agent was steady enough for this search to have the last word."""
    with suppress(Declined):
        try:
            ties = interview.indifference()
            if not is_steady(interview, referee):
                return False
            progress.margin = interview.margin
            caveat = _BLURRED if interview.is_blurred else ""
        except OutOfQueries:
            max_queries = interview.respondent.max_queries
            raise InputError(
                f"{max_queries} queries are too few even to rank the outcomes."
            ) from None
        if ties and any_axiom:
            if confirmation := referee.confirm(ties):
                found = Confirmed("nontriviality", tuple(ties), _INDIFFERENT, confirmation)
                progress.confirmed[found.target] = found
            return confirmation is not None

        prober = Prober(interview, schemas, seed, progress.visited)
        for alarm, first in enumerate(prober.breaches(), 1):
            if referee.repeats(first.claims):
                with interview.respondent.reserving(
                    referee.cost(len(first.claims) + _SPARE_CLAIMS)
                ):
                    shrunk = shrink(interview, first, schemas)
                for breach in [shrunk] if shrunk is first else [shrunk, first]:
                    if confirmation := referee.confirm(breach.claims):
                        axiom, reason = breach.instance.schema.axiom, breach.witness.reason + caveat
                        progress.confirmed[axiom] = Confirmed(
                            axiom, breach.answers, reason, confirmation
                        )
                        return True
            if alarm == _MOST_FALSE_ALARMS or not referee.repeats(first.claims, swapped=False):
                return False
        return True
    return False


def is_steady(interview: Interview, referee: Referee) -> bool:
    """A first look at whether close calls, in whole percentages, survive a swap of sides."""
    at = interview.everything
    pairs = (
        (interview.ruler(Fraction(n + 1, 100), at), interview.ruler(Fraction(n, 100), at))
        for n in (20, 50, 80)
    )
    return referee.repeats([interview.answer(high, low, at) for high, low in pairs])
