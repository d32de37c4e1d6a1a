"""The findings of a fit as sentences, and its numbers as text."""

import math

from bayescheck.records.fitting import (
    BELIEFS,
    CHOICES,
    Estimate,
    GretherRecord,
    Type,
    Weights,
)
from bayescheck.report.noise import confidence_text

TYPE_NAMES = {
    "bayesian": "Bayesian",
    "ignores_prior": "ignores the prior",
    "ignores_signal": "ignores the signal",
    "neither": "ignores both",
}
_QUANTITIES = {
    "bias": "bias",
    "prior_weight": "prior weight",
    "signal_weight": "signal weight",
    "weight_ratio": "prior / signal",
    "sigma": "noise (σ)",
    "mean_error": "mean error",
    "error_rate": "error rate",
}


def quantity_name(key: str) -> str:
    names = key.removeprefix("share_").split("_or_")
    return _QUANTITIES.get(key) or f"share: {' or '.join(TYPE_NAMES[name] for name in names)}"


def type_name(each: Type) -> str:
    return " or ".join(TYPE_NAMES[name] for name in each.names)


def number(value: float | None, places: int = 3) -> str:
    return "" if value is None else f"{value:z,.{places}f}"


def value_of(found: Estimate | None, places: int = 3) -> str:
    return "-" if found is None else number(found.estimate, places)


def with_error(found: Estimate | None, places: int = 3) -> str:
    error = "" if found is None or found.se is None else f" ({number(found.se, places)})"
    return value_of(found, places) + error


def interval(found: Estimate | None, places: int = 3) -> str:
    if found is None or found.low is None:
        return ""
    return f"{number(found.low, places)} to {number(found.high, places)}"


def share_interval(found: Estimate) -> str:
    if found.low is None or found.high is None:
        return ""
    return f"{100 * found.low:.1f}% to {100 * found.high:.1f}%"


def p_text(found: Estimate | None) -> str:
    """Rounded up, so that a p just above the level never reads as the level."""
    if found is None or found.p is None:
        return ""
    return "<0.001" if found.p < 0.001 else f"{math.ceil(1000 * found.p) / 1000:.3f}"


def is_rejected(fit: GretherRecord, found: Estimate | None) -> bool:
    return found is not None and found.p is not None and found.p < 1 - fit.confidence


def units(fit: GretherRecord, count: int | None = None) -> str:
    """Subjects, or families where one person has several."""
    one, many = ("subject", "subjects")
    if fit.overall.subjects > fit.overall.people:
        one, many = "family", "families"
    return many if count is None else f"{count:,} {one if count == 1 else many}"


def hypothesis(fit: GretherRecord) -> str:
    return fit.hypothesis or "the first hypothesis"


def errors_in_words(fit: GretherRecord, people: int) -> str:
    if people == 1:
        return "treat the answers as independent"
    return f"are clustered by {fit.clustered_by}"


def finding(fit: GretherRecord, weights: Weights) -> str:
    """What the pooled weights say, in a phrase. It claims only what an interval excludes."""
    prior, signal, ratio = weights.prior_weight, weights.signal_weight, weights.weight_ratio
    if weights.status == "exact":
        found = [
            f"{value_of(e, 2)} on the {n}" for n, e in (("prior", prior), ("signal", signal)) if e
        ]
        return (
            f"with no noise, a weight of {' and '.join(found)}"
            if found
            else "no weight is identified"
        )
    if weights.status != "fitted":
        if fit.kind == CHOICES and weights.status == "unbounded":
            return "one rule explains the choices too well for a logit to give weights"
        return "the answers do not determine the weights"
    tested = [("the prior", prior), ("the signal", signal)]
    if fit.kind == CHOICES:
        if not (prior and signal):
            return "these questions cannot compare the two weights"
        if not ratio:
            return "the choices are not shown to respond to the signal"
        if signal.estimate < 0:
            return "the choices go against the signal"
        tested = [("the prior, relative to the signal", ratio)]
    wrong = [
        f"too {'little' if found.estimate < 1 else 'much'} weight on {name}"
        for name, found in tested
        if found and is_rejected(fit, found)
    ]
    if not wrong and weights.bias and is_rejected(fit, weights.bias):
        return f"a bias {'toward' if weights.bias.estimate > 0 else 'against'} {hypothesis(fit)}"
    if not any(found and found.p is not None for _, found in tested):
        return "no weight can be tested"
    return " and ".join(wrong) or "no departure from Bayes' rule is shown"


def error_in_words(fit: GretherRecord) -> str:
    error = fit.overall.mean_error
    level = f"{confidence_text(fit.confidence)} interval {interval(error, 1)}"
    spread = f" ({level})" if error.se else ""
    if fit.kind == BELIEFS:
        return (
            f"On average an answer is {number(error.estimate, 1)} percentage points from the "
            f"Bayesian posterior{spread}."
        )
    return (
        f"On average {number(error.estimate, 1)}% of a subject's choices are bets on the less "
        f"likely hypothesis{spread}."
    )
