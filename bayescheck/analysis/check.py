"""Check one family."""

from axioms.preferences.family import Family
from axioms.support.errors import InputError
from bayescheck.analysis.analysis import Analysis
from bayescheck.analysis.clock import TIME_LIMIT, Clock
from bayescheck.analysis.noise import CONFIDENCE
from bayescheck.analysis.request import Request
from bayescheck.analysis.result import Result
from bayescheck.subjects.subject import Subject
from representations.theories.assumed import require_consistent


def check(
    family: Family,
    time_limit: float | None = TIME_LIMIT,
    *,
    confidence: object = CONFIDENCE,
    error_rate: object = None,
) -> Result:
    """Decide, exactly, whether a Bayesian expected-utility maximiser makes these comparisons.

    The verdict is worked out now, and the rest when it is read.

    Args:
        family: From `load`, or from a builder such as `from_comparisons`.
        time_limit: Seconds for all the work on it, or None for no limit.
        confidence: Of the tests in `.noise`, like 0.95 or "95%".
        error_rate: Also test that a Bayesian who slips no more often could be this far off.

    >>> from bayescheck import from_comparisons
    >>> acts = {"on_a": [1, 0, 0], "on_b": [0, 1, 0]}
    >>> comparisons = ["on_a > on_b", "on_b > on_a | ab"]
    >>> events = {"ab": ["a", "b"]}
    >>> family = from_comparisons(["a", "b", "c"], [0, 1], comparisons, acts=acts, events=events)
    >>> result = check(family)
    >>> result.verdict, result.fails_at, result.conflict
    ('violated', 'dynamic_consistency', [1, 2])
    """
    if not isinstance(family, Family):
        raise TypeError("check takes a Family. To read one from a file, use bayescheck.load(path).")
    if not len(family):
        raise InputError("there are no comparisons.")
    request = Request.of(confidence, error_rate)
    require_consistent(family.design)
    analysis = Analysis(Subject.of(family), Clock(time_limit))
    analysis.verdict = analysis.decision.verdict
    return Result(analysis.subject, analysis, request)
