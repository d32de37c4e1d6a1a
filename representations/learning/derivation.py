"""Two derivations of dp = p(1 − p)(H − L)/σ · dZ, in which SymPy checks every step.

A step is an equation. Its names (m, dZ, dp, …) are replaced by their definitions, and then its two
sides must agree under Itô's rules: dX² = σ²dt, while dX·dt, dt² and all smaller terms vanish.
Since dp is defined as the exact change in the posterior, no step leans on the one before.
"""

from dataclasses import dataclass

import sympy
from sympy import Expr, Symbol, exp
from sympy.printing.latex import LatexPrinter
from sympy.printing.precedence import PRECEDENCE
from sympy.printing.printer import Printer
from sympy.printing.str import StrPrinter

from representations.symbolic.factoring import factored

H, L, X, dX, l0 = sympy.symbols("H L X dX l_0", real=True)
sigma, p, t, dt = sympy.symbols("sigma p t dt", positive=True)
m, dZ, dp = sympy.symbols("m dZ dp", real=True)

SHARED_DEFINITIONS: tuple[tuple[Symbol, Expr], ...] = (
    (m, p * H + (1 - p) * L),
    (dZ, (dX - m * dt) / sigma),
)
BELIEF_STEP = p * (1 - p) * (H - L) / sigma * dZ


class DerivationError(ValueError):
    """A step's two sides differ."""


@dataclass(frozen=True)
class Step:
    reason: str
    left: Expr
    right: Expr


@dataclass(frozen=True)
class Derivation:
    """Making one checks every step. A definition may use the names defined before it."""

    title: str
    definitions: tuple[tuple[Symbol, Expr], ...]
    steps: tuple[Step, ...]

    def __post_init__(self) -> None:
        for number, step in enumerate(self.steps, 1):
            difference = step.left - step.right
            for name, meaning in reversed(self.definitions):
                difference = difference.xreplace({name: meaning})
            if (gap := ito_rules(difference)) != 0:
                raise DerivationError(
                    f"Step {number} is wrong ({step.reason}) Its sides differ by {gap}."
                )

    @property
    def conclusion(self) -> sympy.Eq:
        return sympy.Eq(self.steps[-1].left, self.steps[-1].right)

    def __str__(self) -> str:
        lines = [
            self.title,
            *(f"   {name} := {_text(meaning)}" for name, meaning in self.definitions),
        ]
        for number, step in enumerate(self.steps, 1):
            lines += [f"{number}. {step.reason}", f"   {_text(step.left)} = {_text(step.right)}"]
        return "\n".join(lines)

    def latex(self) -> str:
        """An `align*` environment, which needs only amsmath."""
        lines = [f"{_latex(name)} &:= {_latex(meaning)}" for name, meaning in self.definitions]
        for step in self.steps:
            reason = step.reason.replace("ô", r"\^o")
            lines += [rf"&\text{{{reason}}}", f"{_latex(step.left)} &= {_latex(step.right)}"]
        return "\\begin{align*}\n" + " \\\\\n".join(lines) + "\n\\end{align*}"


def ito_rules(expression: Expr) -> Expr:
    """Expand in dX and dt, put dX² = σ²dt, and drop what is smaller than dt.

    >>> ito_rules(exp(dX))
    dX + dt*sigma**2/2 + 1
    """
    still = {dX: 0, dt: 0}
    constant, linear, square, elapsed = (
        term.subs(still)
        for term in (expression, expression.diff(dX), expression.diff(dX, 2), expression.diff(dt))
    )
    return (
        _reduced(constant) + _reduced(linear) * dX + _reduced(elapsed + square * sigma**2 / 2) * dt
    )


def from_likelihood() -> Derivation:
    """Bayes' rule on one increment of the signal."""
    ratio_high, ratio_low, posterior = sympy.symbols("R_H R_L q", positive=True)

    def ratio(drift: Symbol) -> Expr:
        """The normal density of dX with this drift, over its density with none."""
        return exp(sympy.expand((dX**2 - (dX - drift * dt) ** 2) / (2 * sigma**2 * dt)))

    definitions = (
        *SHARED_DEFINITIONS,
        (ratio_high, ratio(H)),
        (ratio_low, ratio(L)),
        (posterior, p * ratio_high / (p * ratio_high + (1 - p) * ratio_low)),
        (dp, posterior - p),
    )
    share = dX / (m * dX + sigma**2)
    series = dX * (1 / sigma**2 - m * dX / sigma**4)
    steps = (
        Step(
            "Expand the likelihood ratio of one increment, drift H against none.",
            ratio_high,
            1 + H * dX / sigma**2 + H**2 * (dX**2 - sigma**2 * dt) / (2 * sigma**4),
        ),
        Step("By Itô's rules the last term vanishes.", ratio_high, 1 + H * dX / sigma**2),
        Step("Likewise for drift L.", ratio_low, 1 + L * dX / sigma**2),
        Step("Apply Bayes' rule.", posterior, p * (H * dX + sigma**2) / (m * dX + sigma**2)),
        Step("Subtract the prior.", dp, p * (1 - p) * (H - L) * share),
        Step("Expand the fraction as a series.", share, series),
        Step("Apply Itô's rules again.", series, (dX - m * dt) / sigma**2),
        Step("Write the surprise as the innovation.", dp, BELIEF_STEP),
    )
    return Derivation("The belief's motion, from one increment's likelihood", definitions, steps)


def from_ito_lemma() -> Derivation:
    """Itô's lemma on the exact posterior."""
    p_X, p_XX, p_t = sympy.symbols("p_X p_XX p_t", real=True)
    gain = (H - L) / sigma**2
    exact = 1 / (1 + exp(-l0 - gain * (X - (H + L) * t / 2)))
    definitions = (
        (p, exact),
        *SHARED_DEFINITIONS,
        (p_X, sympy.Derivative(p, X)),
        (p_XX, sympy.Derivative(p, X, 2)),
        (p_t, sympy.Derivative(p, t)),
        (dp, exact.xreplace({X: X + dX, t: t + dt}) - p),
    )
    slope = gain * p * (1 - p)
    steps = (
        Step("Differentiate the exact posterior in the signal.", p_X, slope),
        Step("Differentiate again.", p_XX, gain * slope * (1 - 2 * p)),
        Step("Differentiate in time.", p_t, -slope * (H + L) / 2),
        Step("Apply Itô's lemma.", dp, p_X * dX + (p_t + sigma**2 * p_XX / 2) * dt),
        Step("Collect the terms in dt.", p_t + sigma**2 * p_XX / 2, -slope * m),
        Step("Write the surprise as the innovation.", dp, BELIEF_STEP),
    )
    return Derivation("The belief's motion, by Itô's lemma", definitions, steps)


def _reduced(expression: Expr) -> Expr:
    """Lowest terms. Exponents are split first, so that equal exponentials are seen to be equal."""
    return factored(expression.doit().replace(exp, lambda power: sympy.expand(exp(power))))


class _DifferentialsLast(Printer):
    """Writes m dt, as a textbook does, where SymPy's alphabetical order would write dt m."""

    product_sign: str

    def _print_Mul(self, product: Expr) -> str:
        last = [factor for factor in product.args if factor.as_base_exp()[0] in (dX, dt, dZ)]
        rest = product / sympy.Mul(*last)
        if not last or rest in (1, -1):
            return super()._print_Mul(product)
        first = (
            self.parenthesize(rest, PRECEDENCE["Mul"], True) if rest.is_Add else self._print(rest)
        )
        return self.product_sign.join([first, *map(self._print, last)])


class _Text(_DifferentialsLast, StrPrinter):
    product_sign = "*"


class _Latex(_DifferentialsLast, LatexPrinter):
    product_sign = r"\,"


_text = _Text().doprint
_latex = _Latex(
    {"symbol_names": {d: rf"\mathrm{{d}}{d.name[1]}" for d in (dX, dt, dZ, dp)}}
).doprint
