"""The chance of detecting a stated departure from Bayes' rule."""

from collections.abc import Mapping
from dataclasses import dataclass


@dataclass(frozen=True)
class Alternative:
    """A `share` of subjects follow Grether's rule with these weights, and the rest Bayes' rule.

    All have noise of scale `sigma` on the log-odds, and with chance `error_rate` give another
    answer, picked uniformly.
    """

    prior_weight: float = 1
    signal_weight: float = 1
    bias: float = 0
    sigma: float = 0
    error_rate: float = 0
    share: float = 1


@dataclass(frozen=True)
class Detection:
    """The chance that a test rejects, the same if all are Bayesian, and the size that is needed.

    Both chances are None if no size was given, and `needed` if none reaches the target.
    """

    power: float | None
    if_bayesian: float | None
    needed: int | None


@dataclass(frozen=True)
class Plan:
    """What a study with `sample_size` subjects, each asked the questions `times` over, would find.

    `subject` is the test on repeats for one subject who departs, and it needs so many times.
    `pooled` has the regression's tests of "bias" and of "prior_weight" and "signal_weight" or, for
    choices between bets, "weight_ratio". They need so many subjects. One that cannot be made is
    left out.
    """

    alternative: Alternative
    sample_size: int | None
    times: int
    confidence: float
    target: float
    subject: Detection
    pooled: Mapping[str, Detection]
