"""Search an agent for a family of its own answers that no Bayesian could give."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from textwrap import indent
from typing import Any

from axioms.preferences.family import Family
from axioms.support.errors import InputError
from bayescheck.audit.instances import forms_of
from bayescheck.audit.interview import Interview, Labels, OutOfQueries, whole_number
from bayescheck.audit.probing import Prober
from bayescheck.audit.shrinking import shrink
from bayescheck.audit.transcript import describe, to_family
from bayescheck.report.wording import TITLES
from representations.models.model import Agent

QUERIES = 2000
_INDIFFERENT = "The agent is indifferent between all outcomes, and a utility cannot be constant."
_BLURRED = (
    " The agent also confuses chances that are 1e-05 apart. If that is rounding, as it is in half "
    "precision, so may this be: try a larger margin."
)


@dataclass(frozen=True)
class Audit:
    """`family` is the counterexample, and `axiom` the one it breaks; or both are None.

    `events_tried` counts the events, of `events`, at which the search finished a round.
    """

    family: Family | None
    axiom: str | None
    reason: str | None
    queries: int
    margin: Fraction
    seed: int
    events_tried: int
    events: int

    def __str__(self) -> str:
        settings = f"{self.queries:,} queries (seed {self.seed}, margin {float(self.margin):g})"
        if self.family is None:
            return (
                f"No counterexample was found in {settings}, at {self.events_tried:,} of "
                f"{self.events:,} events. That is not a proof that there is none."
            )
        title = TITLES.get(str(self.axiom), str(self.axiom).replace("_", " ").capitalize())
        return "\n".join(
            [
                f"{title} is violated. Found and shrunk in {settings}.",
                indent(describe(self.family), "  "),
                str(self.reason),
            ]
        )


class NotBayesian(AssertionError):
    """Raised by `assert_bayesian`. `family` is the counterexample."""

    def __init__(self, audit: Audit) -> None:
        super().__init__(audit)
        self.audit, self.family = audit, audit.family


def audit_agent(
    agent: Agent,
    states: Labels | None = None,
    outcomes: Labels | None = None,
    axiom: str | None = None,
    seed: int = 0,
    queries: int = QUERIES,
    events: Iterable[Any] | None = None,
    margin: object = None,
) -> Audit:
    """Look for a breach of one axiom, or of any, in at most `queries` calls to the agent.

    `events` lists the news that the agent can be told; by default, any. A preference counts only
    if it survives `margin`, a share of the distance from the worst outcome to the best. By default
    that is 1e-7, or more for an agent whose arithmetic is coarse. Give 0 for an exact agent.
    """
    forms, seed = forms_of(axiom), whole_number("seed", seed, 0)
    budget = whole_number("queries", queries, 1)
    interview = Interview(agent, states, outcomes, events, margin, budget)
    if interview.event_count() == 1 and all(form.needs_news for form in forms):
        raise InputError(f"{axiom} is about news, so it needs an event other than Ω.")
    try:
        ties, used_margin = interview.indifference(), interview.margin
        caveat = _BLURRED if interview.is_blurred else ""
        interview.extremes(interview.everything)
    except OutOfQueries:
        raise InputError(f"{budget} queries are too few even to rank the outcomes.") from None

    prober = Prober(interview, forms, seed)
    found: tuple[Family | None, str | None, str | None] = None, None, None
    if ties and axiom is None:
        found = to_family(interview.design, ties), "nontriviality", _INDIFFERENT
    else:
        with suppress(OutOfQueries):
            if breach := next(prober.breaches(), None):
                breach = shrink(interview, breach, forms)
                broken = axiom or breach.instance.form.axiom
                found = breach.family, broken, breach.witness.reason + caveat
    tried = len(prober.visited), interview.event_count()
    return Audit(*found, interview.queries, used_margin, seed, *tried)


def find_counterexample(
    agent: Agent,
    states: Labels | None = None,
    outcomes: Labels | None = None,
    axiom: str | None = None,
    seed: int = 0,
    queries: int = QUERIES,
    **options: Any,
) -> Family | None:
    """A small family of the agent's answers that `check` refutes, or None, which proves nothing.

    The arguments are those of `audit_agent`.

    >>> from representations.models import conservative
    >>> agent = conservative({"rain": 0.5, "sun": 0.5}, {"lose": 0, "win": 1}, weight=0.1)
    >>> find_counterexample(agent, ["rain", "sun"], ["lose", "win"], "consequentialism")
    <Family of 1 comparisons on 2 states and 2 outcomes>
    """
    return audit_agent(agent, states, outcomes, axiom, seed, queries, **options).family


def assert_bayesian(
    agent: Agent, states: Labels | None = None, outcomes: Labels | None = None, **options: Any
) -> Audit:
    """Raise NotBayesian, an AssertionError, if `audit_agent` finds a counterexample."""
    __tracebackhide__ = True  # pytest then points at the caller's line
    audit = audit_agent(agent, states, outcomes, **options)
    if audit.family is not None:
        raise NotBayesian(audit)
    return audit
