import pytest
import sympy

from bayescheck import InputError, derive_theorem
from representations.symbolic.theorem import _Symbols
from representations.symbolic.theorem_steps import infer, sgn


def is_true(formula, values):
    numbers = {
        symbol: sympy.Rational(*value.as_integer_ratio()) for symbol, value in values.items()
    }
    return bool(formula.xreplace(numbers).replace(sgn, sympy.sign))


@pytest.mark.parametrize("shape", [(3, 3, 2), (5, 2, 1)])
def test_every_step_follows(shape):
    theorem = derive_theorem(*shape)
    assert theorem and [step.holds for step in theorem.steps] == [True] * 9
    mu, nu = (sympy.symbols(f"{name}_1:{shape[2] + 1}") for name in ("mu", "nu"))
    quotients = (sympy.Eq(n, m / sum(mu)) for n, m in zip(nu, mu, strict=True))
    assert theorem.steps[4].claims == tuple(quotients)


def test_no_step_follows_from_a_contradiction():
    setting, false = _Symbols(3, 3, 2).setting(), sympy.Symbol("anything") > 0
    for step in derive_theorem(3).steps:
        assert infer("", setting, list(step.premises), [false], 20).holds is False


@pytest.mark.parametrize(
    "hypothesis, failed",
    [
        ("constant_act_consistency", [1, 5]),
        ("non_null", [2, 5]),
        ("consequentialism", [3, 4, 5]),
        ("dynamic_consistency", [4, 5]),
        ("common_utility", [6, 8, 9]),
        ("support", [7]),
        ("bayes_rule", [8, 9]),
    ],
)
def test_a_step_fails_without_its_hypothesis(hypothesis, failed):
    theorem = derive_theorem(3, without=hypothesis)
    assert not theorem and theorem.failed == failed
    for step in (theorem.steps[number - 1] for number in failed):
        assert all(is_true(premise.formula, step.countermodel) for premise in step.premises)
        assert not all(is_true(claim, step.countermodel) for claim in step.claims)


def test_text_and_latex():
    theorem = derive_theorem(3)
    assert "hence: nu_1 = mu_1/(mu_1 + mu_2)" in str(theorem)
    latex = theorem.latex()
    assert r"\nu_{1} = \frac{\mu_{1}}{\mu_{1} + \mu_{2}}" in latex and latex.isascii()
    assert latex.count(r"\begin{flushleft}") == latex.count(r"\end{flushleft}") == 9


def test_running_out_of_time_is_neither_a_proof_nor_a_failure():
    theorem = derive_theorem(2, time_limit=1e-4)
    assert not theorem and theorem.failed == [] and "[undecided]" in str(theorem)


@pytest.mark.parametrize(
    "options", [{"states": 1}, {"states": 500}, {"event_size": 3}, {"without": "independence"}]
)
def test_bad_input(options):
    with pytest.raises(InputError):
        derive_theorem(**options)
