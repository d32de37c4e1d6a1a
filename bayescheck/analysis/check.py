"""Check one family."""

import math

from axioms.preferences.family import Family
from axioms.support.errors import InputError
from bayescheck.analysis.result import Result
from bayescheck.subjects.subject import Subject
from representations.theories.assumed import require_consistent

TIME_LIMIT = 60.0


def check(family: Family, time_limit: float | None = TIME_LIMIT) -> Result:
    """Decide, exactly, whether a Bayesian expected-utility maximiser makes these comparisons.

    The verdict is worked out now and the rest when it is read, in `time_limit` seconds all told.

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
    require_consistent(family.design)
    return Result.of(Subject.of(family), {"seconds": seconds(time_limit)})


def seconds(time_limit: float | None) -> float:
    if time_limit is not None and not time_limit >= 0:
        raise InputError("the time limit should be a number of seconds, 0 or more.")
    return math.inf if time_limit is None else time_limit
