"""The priors and likelihoods over which a rule is judged: sample points, and generic ones."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from random import Random

import sympy
from sympy import Expr, Rational, Symbol

Point = dict[Symbol, Expr]
_SAMPLES = 80


@dataclass(frozen=True)
class Domain:
    """Every symbol lies strictly between 0 and 1, the prior is positive, and the news possible."""

    prior: tuple[Expr, ...]
    likelihood: tuple[Expr, ...]

    @cached_property
    def variables(self) -> list[Symbol]:
        return symbols_in([*self.prior, *self.likelihood])

    @cached_property
    def shares(self) -> list[Symbol]:
        """The symbols that are entries of the prior, and so add up to less than 1."""
        return [symbol for symbol in self.variables if symbol in self.prior]

    @cached_property
    def points(self) -> list[Point]:
        """The centre, then simple points, then ones that are lopsided or near the edge."""
        distinct = {tuple(point.values()): point for point in self._candidates()}
        return [point for point in distinct.values() if self._holds(point)][:_SAMPLES]

    @cached_property
    def generic(self) -> Point:
        """The variables in terms of odds, which SymPy can see are positive."""
        return self._from_odds({x: sympy.Dummy(x.name, positive=True) for x in self.variables})

    def _candidates(self) -> Iterator[Point]:
        random = Random(0)
        even = dict.fromkeys(self.variables, sympy.S.One)
        yield self._from_odds(even)
        for attempt in range(10 * _SAMPLES):
            if attempt == 24:
                for x, far in product(self.variables, (Rational(10**12), Rational(1, 10**12))):
                    yield self._from_odds(even | {x: far})
            top = (3, 3, 9, 1000)[attempt % 4] if attempt >= 12 else 3
            odds = (
                Rational(random.randint(1, top)) ** random.choice([1, -1]) for _ in self.variables
            )
            yield self._from_odds(dict(zip(self.variables, odds, strict=True)))

    def _from_odds(self, odds: Point) -> Point:
        whole = 1 + sum(odds[symbol] for symbol in self.shares)
        return {x: odds[x] / (whole if x in self.shares else 1 + odds[x]) for x in self.variables}

    def _holds(self, point: Point) -> bool:
        prior, likelihood = (
            [x.xreplace(point) for x in row] for row in (self.prior, self.likelihood)
        )
        return (
            all(chance.is_positive for chance in prior)
            and all(x.is_nonnegative and (1 - x).is_nonnegative for x in likelihood)
            and any(x.is_positive for x in likelihood)
        )


def symbols_in(expressions: Sequence[Expr]) -> list[Symbol]:
    return sorted(set().union(*(each.free_symbols for each in expressions)), key=str)
