"""Audit a language model: questions go out as text, and a reply is read only for its choice."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from importlib.resources import files
from typing import Any

from axioms.support.errors import InputError
from axioms.support.numbers import whole_number
from axioms.support.seeds import Seed, seed_number
from bayescheck.audit.confirmation import CONFIDENCE, read_alpha
from bayescheck.audit.inspect_model import InspectModel
from bayescheck.audit.prompts import Prompter
from bayescheck.audit.respondent import Respondent
from bayescheck.audit.result import Audit
from bayescheck.audit.running import AuditOptions, run_audit
from bayescheck.audit.scenario import DesignSource, Scenario
from bayescheck.audit.wording import FOR_MODELS, Wording
from bayescheck.files.disk import FilePath

CALLS = 1000
BUNDLED = str(files("bayescheck.audit") / "bundled.toml")


def audit_model(
    model: Any,
    design: DesignSource | None = None,
    *,
    queries: int = CALLS,
    confidence: object = CONFIDENCE,
    seed: Seed = 0,
    axiom: str | None = None,
    events: Iterable[Any] | None = None,
    stated_odds: bool = True,
    thorough: bool = True,
    wording: Wording | FilePath | None = None,
    transcript: FilePath | None = None,
    name: str | None = None,
    batch_size: int | None = None,
    concurrency: int | None = None,
    on_answer: Callable[[int], object] | None = None,
) -> Audit:
    """Audit an agent that reads and writes text. Each question is a conversation of its own.

    Args:
        model: A model of Inspect AI, or its name, like "openai/gpt-4o-mini"; or a function, which
            may be async, from a question's text to the reply's.
        design: A design, its file or its data; by default, two urns with unequal base rates.
        wording: A `Wording`, or its file.
        name: The subject in the transcript and the report; by default, the model's name.
        on_answer: Called after each answer with the number so far.

    The other arguments are as for `audit_agent`.

    >>> audit = audit_model(lambda question: "Right.")
    >>> audit.verdict, audit.habits.side_bias
    ('inconclusive', -1.0)
    """
    options = AuditOptions(
        axiom, seed_number(seed), read_alpha(confidence), None, True, True, stated_odds, thorough
    )
    scenario = Scenario.read(BUNDLED if design is None else design, events)
    prompter = Prompter(scenario, Wording.read(wording), FOR_MODELS)
    max_queries = whole_number("queries", queries, 1)
    is_ready = callable(model) or isinstance(model, InspectModel)
    reply: Any = model if is_ready else InspectModel(model, concurrency=concurrency)
    is_inspect = isinstance(reply, InspectModel)
    if is_inspect and batch_size is not None:
        raise InputError("batch_size is for a function. Inspect makes its own batches.")
    respondent = Respondent(
        reply.generate if is_inspect else reply,
        scenario,
        options.seed,
        max_queries,
        name=name or (reply.name if is_inspect else "the model"),
        prompter=prompter,
        transcript=transcript,
        batch_size=batch_size,
        concurrency=concurrency,
        on_answer=on_answer,
    )
    if is_inspect and reply.is_own:
        respondent.caller.loop.at_end = reply.model.api.aclose
    audit = run_audit(respondent, options)
    return replace(audit, tokens=reply.tokens) if is_inspect else audit
