"""A language model that Inspect AI calls."""

import hashlib
import re
from collections.abc import Mapping
from typing import Any

from axioms.support.errors import InputError, located, require_known
from bayescheck.audit.calling import CONCURRENCY, SERIAL
from bayescheck.audit.redaction import without_secrets
from bayescheck.extras import need

# Left to itself, Inspect retries for ever, and waits as long for a server that has hung.
_PATIENCE = {"max_retries": 5, "attempt_timeout": 600}


class ModelError(OSError):
    """A provider refused or failed. The message holds no key."""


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
            " ".join([str(self.model), *(f"{key}={_shown(settings[key])}" for key in answering)])
        )
        self.tokens, self._cache = (0, 0), cache

    async def generate(self, question: str) -> str:
        # A repeat must be a fresh answer, so a cached one serves only the same call of a rerun.
        policy = self._inspect.CachePolicy(scopes={"call": str(SERIAL.get())})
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


def _shown(setting: object) -> str:
    """A number or a word as it is. Headers and the like may hold a key, and get a digest."""
    if isinstance(setting, int | float) or re.fullmatch("[a-z]{1,7}", str(setting)):
        return str(setting)
    return hashlib.sha256(str(setting).encode()).hexdigest()[:8]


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
