"""One answer, beside what Bayes' rule says."""

from typing import NamedTuple


class Assessment(NamedTuple):
    """What a reply amounts to, whoever gave it. What does not apply, or is left open, is None.

    `event` is what the question is about, if it is about one. `prior`, `likelihood_ratio` and
    `posterior` are the design's, and the posterior lies from `bayes_low` to `bayes_high` whatever
    the design leaves open. `bayes_answer` has the choices or switch points open to a Bayesian,
    and `is_bayesian` says whether this `answer` is, whatever else they answer.
    It is a best one for beliefs from `belief_low` to `belief_high`.
    """

    kind: str
    given: str | None
    question: str
    event: str | None
    prior: float | None
    likelihood_ratio: float | None
    posterior: float | None
    bayes_low: float | None
    bayes_high: float | None
    bayes_answer: str | None
    answer: str
    stated: float | None
    belief_low: float | None
    belief_high: float | None
    is_bayesian: bool | None


class Answer(NamedTuple):
    """`dropped` says whether the distance drops it, if the distance is known."""

    group: tuple[str, ...]
    file: str | None
    row: int | None
    column: str | None
    assessment: Assessment
    dropped: bool | None
