"""What reports say about power against a stated alternative."""

from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

from bayescheck.records.planning import Alternative, Detection, Plan
from bayescheck.report.noise import confidence_text
from bayescheck.report.sections import Grid, Section
from bayescheck.report.wording import percent

_NULLS = {
    "bias": "bias = 0",
    "prior_weight": "prior weight = 1",
    "signal_weight": "signal weight = 1",
    "weight_ratio": "prior weight = signal weight",
}


def plan_sections(plan: Plan) -> Iterator[Section]:
    confidence = confidence_text(plan.confidence)
    asked = _times_text(plan.times)
    tests = f"Each is asked the questions {asked}. Tests have {confidence} confidence."
    yield Section("Power against a stated alternative", [_in_words(plan.alternative), tests])

    target, one = confidence_text(plan.target), plan.subject
    reach = (
        f"For {target}, ask the questions {_times_text(one.needed)}."
        if one.needed
        else f"No practical number of repeats gives {target}."
    )
    caught = (
        "A subject who follows this rule is violated beyond noise with chance "
        f"{percent(one.power or 0)}, and a Bayesian with the same noise with chance "
        f"{percent(one.if_bayesian or 0)}. {reach}"
    )
    yield Section("One subject's repeats (bayescheck check)", [caught])

    title = "All subjects' regression (bayescheck fit)"
    if not plan.pooled:
        why = (
            "It would have no estimate to test: the questions must be about one of two hypotheses "
            "and vary the odds, and the answers need some noise, from --sigma or --error-rate."
        )
        yield Section(title, [why])
        return
    rows = [
        (
            _NULLS[name],
            *("" if p is None else percent(p) for p in (each.power, each.if_bayesian)),
            _needed_text(each, 1 - plan.confidence),
        )
        for name, each in plan.pooled.items()
    ]
    size = plan.sample_size
    chances = (f"rejected, with {size:,} subjects", "if all are Bayesian") if size else ("", "")
    notes = ["These are large-sample figures, so no fewer than 10 subjects are advised."]
    if plan.alternative.error_rate:
        notes.append(
            "The regression has no slips in its model, and may read them as other weights, so that "
            "it rejects Bayesians too. The finding that fit prints allows for slips, and may take "
            "more subjects than these."
        )
    yield Section(title, [Grid(rows, ("", *chances, f"subjects for {target}")), " ".join(notes)])


def plan_data(plan: Plan) -> dict[str, Any]:
    return asdict(plan)


def _needed_text(found: Detection, level: float) -> str:
    if (found.if_bayesian or 0) > 2 * level:  # more subjects would reject Bayesians too
        return "invalid test"
    return f"{found.needed:,}" if found.needed else "no number"


def _times_text(times: int) -> str:
    return "as they stand" if times == 1 else f"{times:,} times over"


def _in_words(rule: Alternative) -> str:
    weights = (
        f"prior weight {rule.prior_weight:g}, signal weight {rule.signal_weight:g} and bias "
        f"{rule.bias:g}"
    )
    who = (
        f"Subjects have {weights}."
        if rule.share == 1
        else f"Of subjects, {percent(rule.share)} have {weights}, and the rest are Bayesian."
    )
    noise = [f"have noise of {rule.sigma:g} on the log-odds"] * bool(rule.sigma)
    noise += [f"slip on {percent(rule.error_rate)} of answers"] * bool(rule.error_rate)
    return f"{who} All {' and '.join(noise) or 'answer without noise'}."
