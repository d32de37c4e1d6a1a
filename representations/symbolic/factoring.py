"""Factoring that does not stall."""

import sympy
from sympy.polys.polyconfig import using


def factored(expression: sympy.Expr) -> sympy.Expr:
    """What `sympy.factor` gives.

    SymPy guesses the number of factors from three random points. If all three mislead it, it
    spends minutes on factors that are not there. More points cost little and make that remote.
    """
    with using(EEZ_NUMBER_OF_CONFIGS=12):
        return sympy.factor(expression)
