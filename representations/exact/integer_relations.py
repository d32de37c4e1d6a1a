"""Guess exact algebraic numbers from many digits, by lattice reduction.

Integers a with Σ aᵢxᵢ = 0 make a short vector in the lattice of the rows (eᵢ, 2ᵇxᵢ), which LLL
finds (Kannan, Lenstra and Lovász, 1988). A guess is only a candidate: the caller checks it exactly.
"""

from fractions import Fraction
from typing import Any

import flint

from representations.exact.algebraic import Root
from representations.exact.budget import Budget
from representations.exact.kernels import shortest_vector

_GUARD = 40  # the last bits of a value are not trusted


def recognise(values: list[int], bits: int, degree: int, budget: Budget) -> list[Any] | None:
    """Numbers of one field, of at most this degree, that are close to `values / 2**bits`."""
    numbers: list[Any] = [_as_fraction(value, bits) for value in values]
    irrational = [i for i, number in enumerate(numbers) if number is None]
    if not irrational:
        return numbers
    # One value usually generates the field, and has a far shorter polynomial than a blend has.
    blend = sum((2 * k + 1) * values[i] for k, i in enumerate(irrational)) // len(irrational) ** 2
    for generator in dict.fromkeys([values[irrational[-1]], blend]):
        budget.spend(_lattice_work(degree + 1, bits))
        powers = [1 << bits]
        for _ in range(degree):
            powers.append(powers[-1] * generator >> bits)
        minimal = _minimal_polynomial(powers, bits)
        if minimal is None:
            return None
        root = Root(minimal, Fraction(generator, 1 << bits))
        # Over the derivative, as in Rouillier's univariate form, the coefficients stay short.
        slope = [k * each for k, each in enumerate(minimal)][1:]
        divisor = sum(a * b for a, b in zip(slope, powers, strict=False))
        for i in irrational:
            budget.spend(_lattice_work(len(slope) + 1, bits))
            found = _relation(
                [values[i] * divisor >> bits, *powers[: len(slope)]], bits - _size(slope)
            )
            if found is None or not found[0]:
                break
            above = root.number([Fraction(-each, found[0]) for each in found[1:]])
            numbers[i] = above / root.number([Fraction(each) for each in slope])
        else:
            return numbers
    return None


def _lattice_work(dimension: int, bits: int) -> float:
    return 300 + dimension**2 * bits / 4


def _size(numbers: list[int]) -> int:
    return max(each.bit_length() for each in numbers)


def _as_fraction(value: int, bits: int) -> Fraction | None:
    close = Fraction(value, 1 << bits)
    simple = close.limit_denominator(1 << (bits // 2 - _GUARD))
    return simple if abs(simple - close) * (1 << bits) < 1 << (_GUARD - 10) else None


def _relation(values: list[int], bits: int) -> list[int] | None:
    """Integers that combine the values to zero, if they are too short for that to be chance."""
    good = bits - _GUARD
    shift = max(0, _size(values) - good)
    lattice = [
        [int(i == j) for j in range(len(values))] + [v >> shift] for i, v in enumerate(values)
    ]
    vector = shortest_vector(lattice)
    return vector[:-1] if good > 0 and (_size(vector) + 8) * len(values) < good else None


def _minimal_polynomial(powers: list[int], bits: int) -> list[int] | None:
    relation = _relation(powers, bits)
    factors = flint.fmpz_poly(relation).factor()[1] if relation else []
    for factor, _ in factors:
        coefficients = [int(each) for each in factor.coeffs()]
        residual = sum(a * b for a, b in zip(coefficients, powers, strict=False))
        if len(coefficients) > 2 and residual.bit_length() < _size(coefficients) + _GUARD + 8:
            return coefficients
    return None
