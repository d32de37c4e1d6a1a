"""Factoring that does not stall, takes the same course each time, and leaves SymPy as it was."""

from threading import Lock

import sympy
from sympy.core.random import rng
from sympy.polys import polyconfig

# SymPy guesses the number of factors from three random points. If all three mislead it, it spends
# minutes on factors that are not there. More points cost little and make that remote.
_SETTING, _POINTS = "EEZ_NUMBER_OF_CONFIGS", 12
_BORROWING = Lock()  # the setting and the generator are the whole process's


def factored(expression: sympy.Expr) -> sympy.Expr:
    """What `sympy.factor` gives."""
    with _BORROWING:
        points, state = polyconfig.query(_SETTING), rng.getstate()
        polyconfig.setup(_SETTING, _POINTS)
        rng.seed(0)
        try:
            return sympy.factor(expression)
        finally:
            polyconfig.setup(_SETTING, points)
            rng.setstate(state)
