"""Search an agent that answers alike each time, for faults as small as its rounding allows."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from fractions import Fraction

from axioms.support.errors import InputError
from bayescheck.audit.breaches import Breach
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
_UNCONFIRMED = "It gave answers that break an axiom, and too few queries were left to confirm them."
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
            if not _is_steady(interview, referee):
                return False
            progress.margin = interview.margin
            caveat = _BLURRED if interview.is_blurred else ""
        except OutOfQueries:
            max_queries = interview.respondent.max_queries
            raise InputError(
                f"{max_queries} queries are too few even to rank the outcomes."
            ) from None
        if ties and any_axiom:
            with _suspecting(progress):
                if confirmation := referee.confirm(ties):
                    progress.add(
                        Confirmed("nontriviality", tuple(ties), _INDIFFERENT, confirmation)
                    )
            return confirmation is not None

        prober = Prober(interview, schemas, seed, progress.visited)
        for alarm, breach in enumerate(prober.breaches(), 1):
            with _suspecting(progress):
                found = _confirmed(interview, referee, breach, schemas)
            if found:
                progress.add(found._replace(reason=found.reason + caveat))
                return True
            if alarm == _MOST_FALSE_ALARMS or not referee.repeats(breach.claims, swapped=False):
                return False
        return True
    return False


@contextmanager
def _suspecting(progress: Progress) -> Iterator[None]:
    """An audit that ends here is no pass."""
    try:
        yield
    except OutOfQueries:
        progress.doubt = _UNCONFIRMED
        raise


def _confirmed(
    interview: Interview, referee: Referee, first: Breach, schemas: tuple[Schema, ...]
) -> Confirmed | None:
    """The breach once shrunk, or else as it was found."""
    if not referee.repeats(first.claims):
        return None
    with interview.respondent.reserving(referee.cost(len(first.claims) + _SPARE_CLAIMS)):
        shrunk = shrink(interview, first, schemas)
    for breach in [shrunk] if shrunk is first else [shrunk, first]:
        if confirmation := referee.confirm(breach.claims):
            axiom = breach.instance.schema.axiom
            return Confirmed(axiom, breach.answers, breach.witness.reason, confirmation)
    return None


def _is_steady(interview: Interview, referee: Referee) -> bool:
    """A first look at whether close calls, in whole percentages, survive a swap of sides."""
    at = interview.everything
    pairs = (
        (interview.ruler(Fraction(n + 1, 100), at), interview.ruler(Fraction(n, 100), at))
        for n in (20, 50, 80)
    )
    return referee.repeats([interview.answer(high, low, at) for high, low in pairs])
