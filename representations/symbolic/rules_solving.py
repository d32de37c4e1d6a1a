"""All real solutions of equations in a rule's parameters.

SymPy's `solve` may leave solutions out, and "only for these values" needs them all. So this splits
into cases that cannot lose any, and gives up where it sees no such split.
"""

from itertools import chain

import sympy
from sympy import Expr, Symbol

from representations.symbolic.factoring import factored
from representations.symbolic.rules_domain import Point, symbols_in


def cases(equations: list[Expr]) -> list[Point] | None:
    """Substitutions, one of which holds wherever all the equations vanish; None if none is seen.

    The equations may say more than the substitutions do, so solve again after substituting.

    >>> a, b = sympy.symbols("a b")
    >>> cases([(a - 1) * (b**3 - 8)])
    [{a: 1}, {b: 2}]
    """
    numerators = [factored(sympy.together(each).as_numer_denom()[0]) for each in equations]
    if any(each.is_zero is False for each in numerators):
        return []
    open_ones = [each for each in dict.fromkeys(numerators) if each.free_symbols]
    unknowns = symbols_in(open_ones)
    polynomials = [sympy.Poly(each, *unknowns) for each in open_ones if each.is_polynomial()]
    rational = [each.as_expr() for each in polynomials if each.domain.is_ZZ or each.domain.is_QQ]
    orders = ("lex", "grevlex") if rational else ()
    bases = [sympy.groebner(rational, *unknowns, order=order).exprs for order in orders]
    if [1] in bases:
        return []
    for equation in chain(*map(reversed, bases), sorted(open_ones, key=sympy.count_ops)):
        factors = (
            each.as_base_exp()[0] if each.is_Pow and each.exp.is_positive else each
            for each in sympy.Mul.make_args(factored(equation))
        )
        splits = [_roots(factor) for factor in factors if factor.is_zero is not False]
        if None not in splits:
            return [case for split in splits for case in split or ()]
    return None


def _roots(factor: Expr) -> list[Point] | None:
    unknowns: list[Symbol] = symbols_in([factor])
    if len(unknowns) == 1:
        roots = sympy.solveset(factor, unknowns[0], sympy.S.Reals)
        if isinstance(roots, sympy.FiniteSet) or roots is sympy.S.EmptySet:
            return [{unknowns[0]: root} for root in roots]
        return None
    lines = [(x, factor.as_poly(x)) for x in reversed(unknowns)]
    linear = [
        (x, *line.all_coeffs()) for x, line in lines if line is not None and line.degree() == 1
    ]
    for unknown, slope, offset in sorted(linear, key=lambda each: len(each[1].free_symbols)):
        if (flat := cases([slope, offset])) is not None:
            return [{unknown: -offset / slope}, *flat]
    return None
