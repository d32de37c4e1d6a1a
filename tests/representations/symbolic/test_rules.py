import runpy
from itertools import product

import pytest
import sympy
from sympy import Min, Piecewise, Rational, cos, exp, log, sin, sqrt, symbols

from bayescheck import InputError, check_rule
from representations.symbolic.rules_solving import cases

p, h, m, a, b, c, w = symbols("p h m a b c w")
k = sympy.Symbol("k", positive=True)
PRIOR, CHANCES = symbols("p1:4"), symbols("l1:4")
BAYES = p * h / (p * h + (1 - p) * m)


def shares(*weights):
    return [weight / sum(weights) for weight in weights]


def grether(alpha, beta):
    return shares(p**alpha * h**beta, (1 - p) ** alpha * m**beta)[0]


@pytest.mark.parametrize(
    "rule",
    [
        BAYES,
        1 / (1 + exp(-log(p / (1 - p)) - log(h / m))),
        shares(sqrt(p**2 * h**2), (1 - p) * m)[0],
        BAYES * (sin(a * p) ** 2 + cos(a * p) ** 2),
    ],
)
def test_bayes_in_disguise_is_proved(rule):
    result = check_rule(rule, p, [h, m])
    assert result and (result.verdict, result.counterexample) == ("bayes", None)


@pytest.mark.parametrize(
    "rule, values",
    [
        (grether(a, b), [{a: 1, b: 1}]),
        (1 / (1 + exp(-c - a * log(p / (1 - p)) - b * log(h / m))), [{a: 1, b: 1, c: 0}]),
        (w * p + (1 - w) * BAYES, [{w: 0}]),
        (w * p + (1 - w) * grether(1, b), [{b: 1, w: 0}]),
        (grether(3 * a - 1, 1), [{a: Rational(2, 3)}]),
        (grether(1, a * b), [{b: 1 / a}]),
        (grether(1, a**2), [{a: -1}, {a: 1}]),
        (grether(1, k**2), [{k: 1}]),
        (BAYES + (a - 1) * (b - 2) * p, [{a: 1}, {b: 2}]),
        (grether(2, b), []),
        (grether(a, a + 1), []),
        (h / (h + m), []),
        (grether(1, 1.001), []),
        (BAYES + p / 10**40, []),
        (Min(BAYES, Rational(99, 100)), []),
        (Piecewise((BAYES, p > Rational(1, 10**9)), (0, True)), []),
    ],
)
def test_all_the_values_and_a_true_counterexample(rule, values):
    result = check_rule(rule, p, [h, m])
    assert result.verdict == ("bayes-if" if values else "not-bayes")
    assert result.exhaustive and not result
    assert len(result.values) == len(values) and all(each in result.values for each in values)
    point = result.counterexample.values
    assert all(0 < point[x] < 1 for x in (p, h, m))
    assert abs((rule - BAYES).subs(point).evalf(60)) > 1e-55
    assert result.counterexample.by_bayes == BAYES.subs(point)


def test_three_hypotheses_and_events():
    rule = shares(*(x**a * y**b for x, y in zip(PRIOR, CHANCES, strict=True)))
    assert check_rule(rule, PRIOR, CHANCES).values == ({a: 1, b: 1},)
    prior = dict(zip("xyz", PRIOR, strict=True))
    imaging = {"z": 0, "x": PRIOR[0] + w * PRIOR[2], "y": PRIOR[1] + (1 - w) * PRIOR[2]}
    result = check_rule(imaging, prior, {"x": 1, "y": 1, "z": 0})
    assert (result.verdict, result.exhaustive) == ("not-bayes", True)
    assert result.counterexample.hypothesis == "x"
    assert sum(result.counterexample.values[x] for x in PRIOR) == 1


def test_a_list_that_may_be_incomplete_says_so():
    result = check_rule(BAYES + sin(a) * p, p, [h, m])
    assert (result.values, result.exhaustive) == (({a: 0},), False)
    assert "unknown" in str(result) and "exactly" not in str(result)


def test_agreeing_at_every_sample_is_not_a_proof():
    rule = Piecewise((0, sympy.Eq(p, Rational(12345, 54321))), (BAYES, True))
    result = check_rule(rule, p, [h, m])
    assert result.verdict == "unknown" and not result


@pytest.mark.parametrize("first, second", [(a * b - c, a * c + b * c), (a * b - 1, c * (c - a))])
def test_the_values_are_just_those_that_a_grid_search_finds(first, second):
    result = check_rule(BAYES + first * p + second * h**2, p, [h, m])
    assert result.exhaustive
    for numbers in product(map(Rational, (-1, 0, 1, 2)), repeat=3):
        point = dict(zip((a, b, c), numbers, strict=True))
        listed = any(
            all(v.xreplace(point) == point[x] for x, v in each.items()) for each in result.values
        )
        assert listed == (first.xreplace(point) == second.xreplace(point) == 0)


def test_equations_that_cannot_be_split_are_not_called_unsolvable():
    assert cases([a**2 + 1]) == []
    assert cases([a**2 + b**2 - 1]) is None


@pytest.mark.parametrize(
    "arguments, message",
    [
        (("__import__('os')", p, [h, m]), "not a number"),
        ((BAYES, p, h), "under each hypothesis"),
        ((BAYES, p, [h, m, c]), "2, 3 and 2"),
        ((BAYES, [p, p], [h, m]), "adds up"),
        ((BAYES, p, [0, 0]), "news possible"),
        ((BAYES, sympy.Symbol("p", positive=True), [h, m]), "two different symbols"),
        ((sympy.Function("f")(p), p, [h, m]), "undefined function"),
    ],
)
def test_bad_input_is_explained(arguments, message):
    with pytest.raises(InputError, match=message):
        check_rule(*arguments)


def test_the_example(capsys):
    runpy.run_module("examples.rules")
    shown = capsys.readouterr().out
    assert "exactly when a = 1, b = 1, c = 0" in shown and "[does not follow]" in shown
