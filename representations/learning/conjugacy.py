"""SymPy proofs that likelihood × prior is proportional to the posterior that `update` returns.

The densities here are written from their definitions and share nothing with the updates. The log
of likelihood × prior / posterior is constant in the parameter when its gradient cancels to 0.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
import sympy
from sympy import Expr, Matrix, Symbol, log

from axioms.support.errors import InputError
from representations.learning.conjugate import (
    Beta,
    Dirichlet,
    GammaExponential,
    GammaPoisson,
    GammaPrecision,
    NormalGamma,
    ParetoUniform,
)
from representations.learning.finite import Finite
from representations.learning.normal import Normal, NormalPrecision
from representations.learning.prior import Prior
from representations.symbolic.factoring import factored


@dataclass(frozen=True)
class ConjugacyProof:
    prior: Prior
    observations: tuple[Any, ...]
    posterior: Prior
    residuals: dict[str, Expr]
    """What must vanish, each under a description of it."""

    @property
    def holds(self) -> bool:
        return all(residual == 0 for residual in self.residuals.values())

    def __bool__(self) -> bool:
        return self.holds


def prove_conjugacy(
    prior: Prior, observations: Any, posterior: Prior | None = None
) -> ConjugacyProof:
    """Check `prior.update(observations)`, or a claimed `posterior`, for all values of the symbols.

    >>> a, b, x = sympy.symbols("a b x", positive=True)
    >>> prove_conjugacy(GammaExponential(a, b), [x]).holds
    True
    >>> prove_conjugacy(GammaExponential(a, b), [x], GammaExponential(a + x, b + 1)).holds
    False
    """
    observations = list(observations) if isinstance(observations, Iterable) else [observations]
    updated = prior.update(observations)  # also refuses impossible observations
    posterior = updated if posterior is None else posterior
    if not isinstance(posterior, type(prior)):
        raise InputError(f"The posterior must be a {type(prior).__name__}, as the prior is.")
    if isinstance(prior, Finite) and isinstance(posterior, Finite):
        residuals = _finite_residuals(prior, observations, posterior)
    else:
        residuals = _density_residuals(prior, observations, posterior)
    reduced = {name: factored(residual) for name, residual in residuals.items()}
    if any(residual != 0 and residual.has(sympy.Float) for residual in reduced.values()):
        raise InputError("Floats are rounded, so they prove nothing. Give fractions or symbols.")
    return ConjugacyProof(prior, tuple(observations), posterior, reduced)


def prove_every_pair() -> list[ConjugacyProof]:
    """Each pair with symbols for all its parameters, on one observation and on a batch.

    One observation gives any number by induction. The multivariate normals are proved in two
    dimensions, the Dirichlet on three categories, and `Finite` on three hypotheses.
    """
    a, b, c, u, v, w = sympy.symbols("a b c u v w", positive=True)
    mean, other, r, s = sympy.symbols("m n r s", real=True)
    reals, vectors = sympy.symbols("x:3", real=True), sympy.symarray("x", (2, 2), real=True)
    lengths = sympy.symbols("x:3", positive=True)
    counts = sympy.symbols("x:3", integer=True, nonnegative=True)
    matrices = [[a, r], [r, b]], [[u, s], [s, v]]
    cases: list[tuple[Prior, Any]] = [
        (Beta(a, b), counts),
        (Dirichlet((a, b, c)), [0, 1, 2, 2]),
        (Normal([mean, other], *matrices), vectors.tolist()),
        (NormalPrecision([mean, other], *matrices), vectors.tolist()),
        (GammaPrecision(a, b, mean), reals),
        (NormalGamma(mean, c, a, b), reals),
        (GammaPoisson(a, b), counts),
        (GammaExponential(a, b), lengths),
        (ParetoUniform(a, b), lengths),
        (Finite.coins({u: a, v: b, w: 1 - a - b}), [0, 1, 1]),
    ]
    proofs = []
    for prior, batch in cases:
        singles = prior.signals if isinstance(prior, Dirichlet | Finite) else batch[:1]
        proofs += [prove_conjugacy(prior, data) for data in (*([x] for x in singles), batch)]
    return proofs


def _finite_residuals(prior: Finite, data: list[Any], posterior: Finite) -> dict[str, Expr]:
    joint = {
        theta: weight * sympy.Mul(*(prior.chances[theta][x] for x in data))
        for theta, weight in prior.weights.items()
    }
    total = sum(joint.values())
    residuals = {f"weight of {t}": posterior.weights.get(t, 0) * total - joint[t] for t in joint}
    return residuals | {
        "change in the likelihood": sympy.Integer(posterior.chances != prior.chances)
    }


def _density_residuals(prior: Prior, data: list[Any], posterior: Prior) -> dict[str, Expr]:
    parameters, log_prior, log_likelihood = _log_densities(prior)
    _, log_posterior, later_log_likelihood = _log_densities(posterior)
    terms = [log_prior, -log_posterior, *map(log_likelihood, data)]
    residuals = {f"slope in {theta}": _slope(terms, theta) for theta in parameters}
    for x in data[:1]:  # a posterior must go on to treat observations as its prior did
        change = [later_log_likelihood(x), -log_likelihood(x)]
        residuals |= {f"change in the likelihood of {t}": _slope(change, t) for t in parameters}
    if isinstance(prior, ParetoUniform) and isinstance(posterior, ParetoUniform):
        residuals["gap between the supports"] = sympy.Max(prior.scale, *data) - posterior.scale
    return residuals


def _slope(terms: list[Expr], theta: Symbol) -> Expr:
    """Summed in a field of rational functions, where cancelling is quick and complete."""
    pieces = [piece for term in terms for piece in sympy.Add.make_args(term.diff(theta))]
    field, elements = sympy.sfield([*pieces, theta])
    return sum(elements[:-1], field.zero).as_expr()


# Dummies, so that they cannot be confused with a user's symbols of the same name.
THETA, TAU = sympy.Dummy("theta"), sympy.Dummy("tau")
_COORDINATES: dict[int, Symbol] = {}


def _coordinates(size: int) -> list[Symbol]:
    return [_COORDINATES.setdefault(i, sympy.Dummy(f"theta{i}")) for i in range(size)]


def _log_densities(pair: Prior) -> tuple[list[Symbol], Expr, Callable[[Any], Expr]]:
    """The parameters, their log density and one observation's, up to constants."""

    def log_gamma(shape: Any, rate: Any, at: Symbol) -> Expr:
        return (shape - 1) * log(at) - rate * at

    def log_normal(x: Any, mean: Any, precision: Expr) -> Expr:
        return log(precision) / 2 - precision * (x - mean) ** 2 / 2

    match pair:
        case Beta(alpha, beta):
            density = (alpha - 1) * log(THETA) + (beta - 1) * log(1 - THETA)
            return [THETA], density, lambda x: x * log(THETA) + (1 - x) * log(1 - THETA)
        case Dirichlet(alphas):
            free = _coordinates(len(alphas) - 1)
            logs = [log(chance) for chance in (*free, 1 - sum(free))]
            density = sum((alpha - 1) * term for alpha, term in zip(alphas, logs, strict=True))
            return free, density, lambda x: logs[int(x)]
        case GammaPoisson(shape, rate):
            return [THETA], log_gamma(shape, rate, THETA), lambda x: x * log(THETA) - THETA
        case GammaExponential(shape, rate):
            return [THETA], log_gamma(shape, rate, THETA), lambda x: log(THETA) - THETA * x
        case GammaPrecision(shape, rate, mean):
            return [TAU], log_gamma(shape, rate, TAU), lambda x: log_normal(x, mean, TAU)
        case NormalGamma(mean, weight, shape, rate):
            density = log_gamma(shape, rate, TAU) + log_normal(THETA, mean, weight * TAU)
            return [THETA, TAU], density, lambda x: log_normal(x, THETA, TAU)
        case ParetoUniform(shape, _):
            return [THETA], -(shape + 1) * log(THETA), lambda _: -log(THETA)
        case Normal(mean, belief, noise) | NormalPrecision(mean, belief, noise):
            free = _coordinates(np.size(mean))

            def quadratic(centre: Any, spread: Any) -> Expr:
                matrix = Matrix(np.atleast_2d(spread).tolist())
                precision = matrix.inv() if isinstance(pair, Normal) else matrix
                gap = Matrix(free) - Matrix(np.atleast_1d(centre).tolist())
                return -(gap.T * precision * gap)[0] / 2

            return free, quadratic(mean, belief), lambda x: quadratic(x, noise)
    raise InputError(f"{type(pair).__name__} has no symbolic density to prove anything about.")
