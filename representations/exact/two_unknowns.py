"""Linear systems in two weights, not both zero and neither negative, by arithmetic.

A row `a x + b y` >, >= or = 0 bounds the odds y : x from below, from above, or both. Between the
bounds, the odds with the least terms come from their continued fractions.
"""

from collections.abc import Sequence
from math import gcd

from axioms.support.relation import STRICT, TIE

Odds = tuple[int, int]  # (x, y), which stands for y / x


def simplest_weights(
    first: Sequence[int], second: Sequence[int], relations: Sequence[int]
) -> Odds | None:
    """The least weights that meet the rows (first[k], second[k]), positive if they can be.

    >>> simplest_weights([-5, 9], [5, -5], [STRICT, STRICT])
    (2, 3)
    """
    rows = list(zip(first, second, relations, strict=True))
    low, high = (1, 0), (0, 1)
    for a, b in [row[:2] for row in rows] + [(-a, -b) for a, b, kind in rows if kind == TIE]:
        if a < 0 <= b and a * low[0] + b * low[1] < 0:
            low = b, -a
        elif b < 0 <= a and a * high[0] + b * high[1] < 0:
            high = -b, a
    x, y = _between(low, high) if low[1] * high[0] < high[1] * low[0] else low
    for a, b, kind in rows:
        value = a * x + b * y
        if value < 0 or kind == (TIE if value else STRICT):
            return None
    divisor = gcd(x, y)
    return x // divisor, y // divisor


def _between(low: Odds, high: Odds) -> Odds:
    """The simplest odds strictly between two."""
    before, last = (1, 0), (0, 1)  # the last two convergents
    while True:
        whole = low[1] // low[0]
        is_inside = (whole + 1) * high[0] < high[1]
        term = whole + is_inside
        before, last = last, (term * last[0] + before[0], term * last[1] + before[1])
        if is_inside:
            return last
        low, high = (high[1] - whole * high[0], high[0]), (low[1] - whole * low[0], low[0])
