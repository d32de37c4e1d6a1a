"""Audit a language model: questions go out as text, and a reply is read only for its choice."""

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from importlib.resources import files
from typing import Any

from axioms.support.errors import InputError, located, require_known
from axioms.support.numbers import whole_number
from axioms.support.seeds import Seed, seed_number
from bayescheck.audit.confirmation import CONFIDENCE, read_level
from bayescheck.audit.outcome import Audit
from bayescheck.audit.prompts import FOR_MODELS, Prompter, Wording
from bayescheck.audit.respondent import CALL_NUMBER, CONCURRENCY, Respondent, without_secrets
from bayescheck.audit.running import AuditOptions, run_audit
from bayescheck.audit.scenario import DesignSource, Scenario
from bayescheck.extras import need
from bayescheck.files.disk import FilePath

CALLS = 1000
BUNDLED = str(files("bayescheck.audit") / "bundled.toml")
# Left to itself, Inspect retries for ever, and waits as long for a server that has hung.
_PATIENCE = {"max_retries": 5, "attempt_timeout": 600}


class ModelError(OSError):
    """A provider refused or failed. The message holds no key."""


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
    progress: Callable[[int], object] | None = None,
) -> Audit:
    """Audit an agent that reads and writes text. Each question is a conversation of its own.

    Args:
        model: A model of Inspect AI, or its name, like "openai/gpt-4o-mini"; or a function, which
            may be async, from a question's text to the reply's.
        design: A design, its file or its data; by default, two urns with unequal base rates.
        wording: A `Wording`, or its file.
        name: The subject in the transcript and the report; by default, the model's name.
        progress: Called after each answer with the number so far.

    The other arguments are as for `audit_agent`.

    >>> audit = audit_model(lambda question: "Right.")
    >>> audit.verdict, audit.habits.side_bias
    ('inconclusive', -1.0)
    """
    options = AuditOptions(
        axiom, seed_number(seed), read_level(confidence), None, True, True, stated_odds, thorough
    )
    scenario = Scenario.read(BUNDLED if design is None else design, events)
    prompter = Prompter(scenario, Wording.read(wording), FOR_MODELS)
    budget = whole_number("queries", queries, 1)
    is_ready = callable(model) or isinstance(model, InspectModel)
    reply = model if is_ready else InspectModel(model, concurrency=concurrency)
    is_inspect = isinstance(reply, InspectModel)
    if is_inspect and batch_size is not None:
        raise InputError("batch_size is for a function. Inspect makes its own batches.")
    respondent = Respondent(
        reply.generate if is_inspect else reply,
        scenario,
        options.seed,
        budget,
        name=name or (reply.name if is_inspect else "the model"),
        prompter=prompter,
        transcript=transcript,
        batch_size=batch_size,
        concurrency=concurrency,
        progress=progress,
    )
    if is_inspect and reply.is_own:
        respondent.loop.at_end = reply.model.api.aclose
    audit = run_audit(respondent, options)
    return replace(audit, tokens=reply.tokens) if is_inspect else audit


class InspectModel:
    """Inspect AI makes the calls and the retries. `tokens` counts those read and written."""

    def __init__(
        self,
        model: Any,
        *,
        base_url: str | None = None,
        settings: Mapping[str, Any] | None = None,
        arguments: Mapping[str, Any] | None = None,
        cache: bool = False,
        concurrency: int | None = None,
    ) -> None:
        self._inspect = inspect = need("inspect_ai.model", "llm")
        settings, self.is_own = dict(settings or {}), isinstance(model, str)
        if not isinstance(model, str | inspect.Model):
            raise InputError("the model should be a name, a model of Inspect AI, or a function.")
        require_known("setting", settings, inspect.GenerateConfig.model_fields)
        defaults = _PATIENCE | {"max_connections": concurrency or CONCURRENCY}
        with located(without_secrets(str(model))):
            try:
                config = inspect.GenerateConfig(**defaults | settings)
                self.model = inspect.get_model(
                    model, config=config, base_url=base_url, memoize=False, **arguments or {}
                )
            except Exception as error:
                raise InputError(_message(error)) from None
        # Settings change the answers, so a transcript is resumed only under the same.
        answering = sorted(settings.keys() - defaults.keys() - {"timeout"})
        self.name = without_secrets(
            " ".join([str(self.model), *(f"{key}={settings[key]}" for key in answering)])
        )
        self.tokens, self._cache = (0, 0), cache

    async def generate(self, question: str) -> str:
        # A repeat must be a fresh answer, so a cached one serves only the same call of a rerun.
        policy = self._inspect.CachePolicy(scopes={"call": str(CALL_NUMBER.get())})
        cache = policy if self._cache or self.model.config.cache else False
        try:
            output = await self.model.generate(question, cache=cache)
        except Exception as error:
            if type(error).__module__.startswith("inspect_ai.util"):
                raise  # a limit, by which an evaluation ends a sample
            raise ModelError(_message(error)) from None
        if output.usage:
            read, written = self.tokens
            self.tokens = read + output.usage.input_tokens, written + output.usage.output_tokens
        is_given = output.choices and output.stop_reason != "content_filter"
        return output.completion if is_given else ""


def _message(error: BaseException) -> str:
    """The first cause, which Inspect wraps in the whole request, less the console's markup."""
    while (
        error.__cause__ is not None
        and isinstance(error.__cause__, Exception)
        and str(error.__cause__)
    ):
        error = error.__cause__
    text = re.sub(r"\[/?(bold|blue|red)\]", "", str(error) or type(error).__name__)
    return " ".join(without_secrets(text).removeprefix("ERROR: ").split())
