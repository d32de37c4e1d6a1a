from dataclasses import replace

import pytest
import sympy

from representations.learning import derivation
from representations.learning.derivation import DerivationError, H, L, dp, dt, dX, dZ, p, sigma

BOTH = [derivation.from_likelihood, derivation.from_ito_lemma]


def with_right_side(original, index, right):
    steps = list(original.steps)
    steps[index] = replace(steps[index], right=right)
    return replace(original, steps=tuple(steps))


@pytest.mark.parametrize("derive", BOTH)
def test_both_routes_reach_the_same_equation(derive):
    found = derive()
    assert found.conclusion == sympy.Eq(dp, p * (1 - p) * (H - L) / sigma * dZ)
    assert str(found).endswith("dp = p*(1 - p)*(H - L)/sigma*dZ")
    assert r"\left(H - L\right)}{\sigma}\,\mathrm{d}Z" in found.latex()
    assert found.latex().isascii()


def test_losing_the_mean_drift_in_the_series_is_caught():
    with pytest.raises(DerivationError, match=r"Step 6 is wrong \(Expand the fraction"):
        with_right_side(derivation.from_likelihood(), 5, dX * (1 / sigma**2 - dX / sigma**4))


@pytest.mark.parametrize("derive", BOTH)
def test_every_step_is_checked(derive):
    found = derive()
    for index, step in enumerate(found.steps):
        with pytest.raises(DerivationError, match="Step 1 "):
            replace(found, steps=(replace(step, right=step.right + [dt, dX, 1][index % 3]),))


def test_ito_rules():
    assert derivation.ito_rules(dX**2 + dX * dt + dt**2 + dX**3) == sigma**2 * dt
    assert derivation.ito_rules(dX / dt) != 0


def test_printed_text_means_what_was_checked():
    found = derivation.from_likelihood()
    names = {s.name: s for step in found.steps for s in (step.left - step.right).free_symbols}
    equations = [line.split(" = ") for line in str(found).splitlines() if " = " in line]
    for step, (left, right) in zip(found.steps, equations, strict=True):
        printed = sympy.parse_expr(f"{left} - ({right})", names)
        assert sympy.cancel(printed - step.left + step.right) == 0
