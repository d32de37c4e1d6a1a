"""The comparisons that scores establish.

Exact scores establish a complete ranking. Floats establish that f is above g only when the gap is
more than rounding could make, and they establish no tie: 1 − exp(−x) is 1.0 at both 40 and 50.
Acts whose floats are that close are left unranked, unless they are the same on the event.
"""

import math
from collections.abc import Hashable, Iterable, Sequence
from decimal import Decimal
from itertools import pairwise
from typing import Any

import numpy as np

from axioms.preferences.family import Link
from axioms.support.errors import InputError
from axioms.support.relation import STRICT, TIE

# By a format's significant bits, the relative error of a score worked out in it: 64 roundings in
# double and single precision, and 4 in half precision and bfloat16, whose sums are kept in single.
_ERROR = {53: 2.0**-46, 24: 2.0**-17, 11: 2.0**-8, 8: 2.0**-5}


def read_score(score: Any) -> Any:
    """A score as a scalar, also from an array or tensor of one entry."""
    is_array = hasattr(score, "item") and not isinstance(score, np.floating)
    value = score.item() if is_array else score
    if value is None or value != value:
        raise InputError("a score is missing or NaN.")
    return value


def is_rounded(score: Any) -> bool:
    return isinstance(score, float | np.floating | Decimal)


def largest_finite(scores: Iterable[Any]) -> float:
    sizes = (abs(float(score)) for score in scores if is_rounded(score))
    return max(filter(math.isfinite, sizes), default=0.0)


def chain(scores: Sequence[Any], acts: Sequence[int], event: int) -> list[Link]:
    """Links between neighbours in the order of exact scores, best first."""
    ranked = sorted(zip(scores, acts, strict=True), key=lambda pair: pair[0], reverse=True)
    return [
        (better, TIE if high == low else STRICT, worse, event)
        for (high, better), (low, worse) in pairwise(ranked)
    ]


def clear_gaps(
    scores: Sequence[float],
    acts: Sequence[int],
    on_event: Sequence[Hashable],
    event: int,
    blur: float,
) -> list[Link]:
    """The fewest links that put each act above all that score more than `blur` less.

    `on_event` is equal for acts that are the same on the event, which tie if they are that close.
    """
    links: list[Link] = []
    leaders: list[int] = []
    leader_of: dict[Hashable, int] = {}
    for i in sorted(range(len(acts)), key=scores.__getitem__, reverse=True):
        leader = leader_of.get(on_event[i])
        if leader is not None and scores[i] >= scores[leader] - blur:
            links.append((acts[leader], TIE, acts[i], event))
        else:
            leader_of[on_event[i]] = i
            leaders.append(i)
    rising = -np.array([scores[i] for i in leaders], dtype=float)
    clearly_below = [*np.searchsorted(rising, rising + blur, side="right").tolist(), len(leaders)]
    for i, first in zip(leaders, clearly_below, strict=False):
        # Whatever is clearly below `first` follows by transitivity.
        links += [(acts[i], STRICT, acts[j], event) for j in leaders[first : clearly_below[first]]]
    return links


def relative_error(scores: Sequence[Any]) -> float:
    """That of the shortest format which holds all the scores, whatever their type says now."""
    finite = [float(score) for score in scores if score and math.isfinite(score)]
    numerators = [abs(score.as_integer_ratio()[0]) for score in finite]
    bits = max(((n // (n & -n)).bit_length() for n in numerators), default=0)
    # Round numbers such as 12.5 fit a half's few bits without having been squeezed into them.
    is_squeezed = bits >= 7 and any(score * 16 % 1 for score in finite)
    if any(isinstance(score, np.float16) for score in scores):
        return _ERROR[11]
    return _ERROR[min(size for size in _ERROR if bits <= size and (size >= 24 or is_squeezed))]
