"""Find a fraction from comparisons alone, in steps logarithmic in its denominator."""

from collections.abc import Callable
from fractions import Fraction
from functools import cache

Ratio = tuple[int, int]


def stern_brocot(
    side: Callable[[Fraction], int], max_denominator: int
) -> tuple[Fraction, Fraction]:
    """Bracket a target strictly between 0 and 1. `side(p)` is the sign of target − p.

    Both ends are the simplest fraction at which `side` is 0, if one is within reach. Otherwise
    they are the target's neighbours among fractions up to `max_denominator`.

    >>> stern_brocot(lambda p: (p < Fraction(355, 1130)) - (p > Fraction(355, 1130)), 1000)
    (Fraction(71, 226), Fraction(71, 226))
    """
    side = cache(side)
    ends = {1: (0, 1), -1: (1, 1)}  # the end from which the target lies that way
    while ends[1][1] + ends[-1][1] <= max_denominator:
        mediant = Fraction(*_toward(ends[1], ends[-1], 1))
        direction = side(mediant)
        if not direction:
            return mediant, mediant
        start, goal = ends[direction], ends[-direction]
        reach = (max_denominator - start[1]) // goal[1]
        # A run of steps the same way is measured by doubling, then by halving.
        short, long = 1, reach + 1
        while long - short > 1:
            steps = min(2 * short, (short + long) // 2)
            if side(Fraction(*_toward(start, goal, steps))) == direction:
                short = steps
            else:
                long = steps
        ends[direction] = _toward(start, goal, short)
    return Fraction(*ends[1]), Fraction(*ends[-1])


def _toward(start: Ratio, goal: Ratio, steps: int) -> Ratio:
    return start[0] + steps * goal[0], start[1] + steps * goal[1]
