"""Search an agent for a family of its own preferences that no Bayesian could have."""

from collections.abc import Callable, Iterable
from typing import Any

from axioms.preferences.builders import Labels
from axioms.preferences.family import Family
from axioms.support.errors import InputError
from axioms.support.numbers import whole_number
from axioms.support.seeds import Seed, seed_number
from bayescheck.audit.confirmation import CONFIDENCE, read_alpha
from bayescheck.audit.event_loop import beside_this_loop
from bayescheck.audit.interview import read_margin, scenario_of
from bayescheck.audit.respondent import Respondent
from bayescheck.audit.result import Audit
from bayescheck.audit.running import AuditOptions, run_audit
from bayescheck.audit.scenario import DesignSource, Scenario
from bayescheck.files.disk import FilePath
from bayescheck.records.audit import INCONCLUSIVE

QUERIES = 2000


class NotBayesian(AssertionError):
    """Raised by `assert_bayesian`. `family` is the counterexample."""

    def __init__(self, audit: Audit) -> None:
        super().__init__(audit)
        self.audit, self.family = audit, audit.family


class Inconclusive(AssertionError):
    """Raised by `assert_bayesian` when the answers could show nothing. It is no accusation."""

    def __init__(self, audit: Audit) -> None:
        super().__init__(audit)
        self.audit = audit


def audit_agent(
    agent: Callable[..., Any],
    states: Labels | None = None,
    outcomes: Labels | None = None,
    axiom: str | None = None,
    seed: Seed = 0,
    queries: int = QUERIES,
    events: Iterable[Any] | None = None,
    margin: object = None,
    *,
    confidence: object = CONFIDENCE,
    design: DesignSource | None = None,
    stated_odds: bool = True,
    whole_percent: bool = False,
    thorough: bool = False,
    transcript: FilePath | None = None,
    batch_size: int | None = None,
    concurrency: int | None = None,
) -> Audit:
    """Look for a breach of one axiom, or of any, and confirm it on fresh answers.

    Args:
        agent: `compare(f, g, event)`, which may be async. It answers with a number that is positive
            for f, negative for g and 0 for a tie, or with None to decline.
        states, outcomes: Lists of labels; by default, a model's own.
        axiom: The one axiom to test; by default, all.
        seed: The same seed asks the same questions.
        queries: The most questions to put, repeats included.
        events: The news that the agent can be told; by default any, or the design's own.
        margin: A preference counts only if it survives this share of the distance from the worst
            outcome to the best. By default it is measured. Give 0 for an exact agent.
        confidence: A Bayesian with noise is accused with chance at most one minus this.
        design: A design, its file or its data, in place of states and outcomes.
        stated_odds: Whether to hold the agent to the design's odds too.
        whole_percent: Ask only in whole percentages, as is done anyway with a design, and once an
            agent is seen to slip.
        thorough: In whole percentages, go on to the other axioms after the first breach.
        transcript: A CSV file that takes each answer as it comes. If it exists, the run resumes.
        batch_size: The agent takes a list of up to this many `(f, g, event)`, and returns a list.
        concurrency: Calls in flight; by default 8 for an async agent, and else 1.

    >>> from representations.models import conservative
    >>> agent = conservative({"rain": 0.5, "sun": 0.5}, {"lose": 0, "win": 1}, weight=0.1)
    >>> audit = audit_agent(agent, axiom="consequentialism")
    >>> audit.verdict, audit.p < 0.01
    ('violated', True)
    """
    has_design = design is not None
    if has_design and (states is not None or outcomes is not None):
        raise InputError("give a design, or states and outcomes, but not both.")
    if margin is not None and (has_design or whole_percent):
        raise InputError("in whole percentages the margin is 1%, so it cannot be set.")
    options = AuditOptions(
        axiom,
        seed_number(seed),
        read_alpha(confidence),
        read_margin(margin),
        has_design,
        whole_percent or has_design,
        stated_odds and has_design,
        thorough,
    )
    respondent = Respondent(
        agent,
        scenario_of(agent, states, outcomes, events)
        if design is None
        else Scenario.read(design, events),
        options.seed,
        whole_number("queries", queries, 1),
        transcript=transcript,
        batch_size=batch_size,
        concurrency=concurrency,
    )
    return run_audit(respondent, options)


async def audit_agent_async(agent: Callable[..., Any], *arguments: Any, **options: Any) -> Audit:
    """`audit_agent`, with its arguments, for an async agent that must run on the caller's loop.

    >>> import asyncio
    >>> async def left(f, g, event):
    ...     return 1
    >>> asyncio.run(audit_agent_async(left, ["rain", "sun"], ["lose", "win"])).habits.side_bias
    1.0
    """
    return await beside_this_loop(lambda: audit_agent(agent, *arguments, **options))


def find_counterexample(
    agent: Callable[..., Any],
    states: Labels | None = None,
    outcomes: Labels | None = None,
    axiom: str | None = None,
    seed: Seed = 0,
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
    agent: Callable[..., Any],
    states: Labels | None = None,
    outcomes: Labels | None = None,
    **options: Any,
) -> Audit:
    """Raise NotBayesian if `audit_agent` confirms a breach, or Inconclusive if it learns nothing.

    Both are AssertionErrors. The arguments are those of `audit_agent`.

    >>> from representations.models import bayesian
    >>> assert_bayesian(bayesian({"a": 0.3, "b": 0.7}, {"lose": 0, "win": 1}), queries=200).verdict
    'not-refuted'
    """
    __tracebackhide__ = True  # pytest then points at the caller's line
    audit = audit_agent(agent, states, outcomes, **options)
    if audit.violations:
        raise NotBayesian(audit)
    if audit.verdict == INCONCLUSIVE:
        raise Inconclusive(audit)
    return audit
