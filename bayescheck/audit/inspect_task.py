"""The audit as a task of Inspect AI: `inspect eval bayescheck/audit --model NAME`.

The one sample is a whole audit, since each question depends on the answers before it.
"""

import math
from pathlib import Path
from typing import Any

from inspect_ai import Task, task
from inspect_ai.dataset import Sample
from inspect_ai.event import ModelEvent
from inspect_ai.log import transcript as sample_log
from inspect_ai.model import ModelOutput, get_model
from inspect_ai.scorer import Metric, SampleScore, Score, Scorer, Target, metric, scorer
from inspect_ai.solver import Generate, Solver, TaskState, solver

from bayescheck.audit.confirmation import CONFIDENCE
from bayescheck.audit.event_loop import beside_this_loop
from bayescheck.audit.language_models import CALLS, audit_model
from bayescheck.audit.redaction import without_secrets
from bayescheck.records.audit import INCONCLUSIVE
from bayescheck.records.noise import NOT_REFUTED
from representations.theories.bayes.verdict import VIOLATED

_FOUND = "bayescheck"  # the key of a finished audit in the sample's store


@task
def audit(
    design: str | None = None,
    calls: int = CALLS,
    confidence: float = CONFIDENCE,
    seed: int = 0,
    wording: str | None = None,
    transcript: str | None = None,
    stated_odds: bool = True,
) -> Task:
    """Did the model choose as if it were Bayesian? The arguments are those of `audit_model`."""
    paths = {"design": design, "wording": wording, "transcript": transcript}
    options = {"queries": calls, "confidence": confidence, "stated_odds": stated_odds}
    absolute = {key: path and str(Path(path).absolute()) for key, path in paths.items()}
    return Task(
        dataset=[Sample(f"An audit of Bayesian updating, in at most {calls:,} calls.", id="audit")],
        solver=auditor(seed, options | absolute),
        scorer=verdict(),
    )


@solver
def auditor(seed: int, options: dict[str, Any]) -> Solver:
    async def solve(state: TaskState, generate: Generate) -> TaskState:
        model = get_model()
        own: dict[str, Any] = options | {"seed": seed + state.epoch - 1}
        if options["transcript"] and state.epoch > 1:  # epochs must not share their answers
            path = Path(options["transcript"])
            own["transcript"] = path.with_stem(f"{path.stem}-{state.epoch}")
        found = None
        try:
            found = await beside_this_loop(lambda: audit_model(model, **own))
        except Exception as error:  # such as a limit on tokens, after which Inspect still scores
            found = getattr(error, "audit", None)
            raise
        finally:
            _hide_secrets()
            if found is not None:
                state.output = ModelOutput.from_content(str(model), found.report())
                state.store.set(_FOUND, found.to_dict())
        return state

    return solve


def _hide_secrets() -> None:
    """Inspect logs each call whole, and a server may echo the key in an error or a reply."""
    for event in sample_log().events:
        if (
            isinstance(event, ModelEvent)
            and without_secrets(text := event.model_dump_json()) != text
        ):
            event.error = event.error and without_secrets(event.error)
            event.output = ModelOutput.model_validate_json(
                without_secrets(event.output.model_dump_json())
            )
            event.call = event.traceback = event.traceback_ansi = None


@metric
def share() -> Metric:
    """The share of audits with this verdict. With none finished there is no share, not a pass."""

    def compute(scores: list[SampleScore]) -> float:
        values = [each.score.as_float() for each in scores]
        return sum(values) / len(values) if values else math.nan

    return compute


_VERDICTS = (VIOLATED, NOT_REFUTED, INCONCLUSIVE)


@scorer(metrics={name: [share()] for name in _VERDICTS})
def verdict() -> Scorer:
    async def score(state: TaskState, target: Target) -> Score:
        found = state.store.get(_FOUND) or {"verdict": INCONCLUSIVE}  # time ran out
        return Score(
            value={name: float(found["verdict"] == name) for name in _VERDICTS},
            answer=found["verdict"],
            explanation=state.output.completion if "p" in found else "The audit did not finish.",
            metadata=found,
        )

    return score
