"""The quick way to digits agrees with the exact evaluator, and gives way to it in any doubt."""

from fractions import Fraction
from random import Random

import mpmath
import pytest
from flint import arb

from truncverify import Function, InputError, quantities
from truncverify.evaluate.digits import _MIXTURES, QuickDigits
from truncverify.formulas import FORMULAS, QUANTITIES

TEXTS = [f"{name}({', '.join(row.parameters)})" for name, row in FORMULAS.items() if name != "polygamma"]
TEXTS += ["x**y", "x/y", "log(x)**0 + 0*sqrt(y)", "1e90 + sin(1/x)", "1 if x == y or is_integer(x) else log(y)"]
NAMES = sorted({name for row in FORMULAS.values() for name in row.parameters})


def agree(value, ball, digits):
    with mpmath.workdps(digits + 20):
        return abs(value - mpmath.mpf(ball.mid())) <= abs(value) / 10**digits


@pytest.mark.parametrize("text", TEXTS)
def test_plain_balls_give_the_exact_evaluators_value_or_none(text):
    function, random, answered = Function(text, *NAMES), Random(text), 0
    quick = QuickDigits(function.expr, NAMES, 30)
    for _ in range(25):
        choices = [[0, 1, -1, -2.0, "1/3", Fraction(-7, 3), mpmath.mpf(0.25)], [random.uniform(0, 1)]]
        point = [random.choice(random.choice(choices)) for _ in NAMES]
        point[NAMES.index("a")] = point[NAMES.index("r")] = random.choice([-1.5, -0.1, 0])
        if (value := quick(point)) is not None:
            answered += 1
            assert agree(value, function.enclose(*point, digits=35), 30)
    assert answered


def test_cancellation_and_undefined_points_go_to_the_exact_evaluator():
    gap = Function("x - log1p(x)", "x")
    assert mpmath.nstr(gap(2.0**-400, digits=20) * 2**801, 20) == "1.0"
    with pytest.raises(InputError, match="undefined"):
        gap(-1.0, digits=20)
    with pytest.raises(InputError, match="digits must be"):
        gap(1.0, digits=20.0)


@pytest.mark.parametrize("name", _MIXTURES)
@pytest.mark.parametrize("point", [("0.3", "0.2", -1, 2), (-4, 1, "-oo", "0.1"), (7, 0, "-0.5", "oo")])
def test_a_mixture_equals_its_definition(name, point):
    mixture = Function(_MIXTURES[name], *QUANTITIES[name].parameters).enclose(*point, digits=40)
    assert mixture.overlaps(getattr(quantities, name).enclose(*point, digits=40))


def test_a_label_that_is_all_but_certain_has_digits():
    # The odds of label 0 are about pdf(mu)/mu over pdf(mu - 1)/(mu - 1).
    odds = (arb("0.5") - 100_000).exp() * 99_999 / 100_000
    assert agree(quantities.probit_loglik(1e5, 1, -1, 1, digits=20), -odds, 9)
    assert agree(quantities.probit_gradient(1e5, 1, -1, 1, digits=20), odds, 9)
    assert agree(quantities.probit_hessian(1e5, 1, -1, 1, digits=20), -odds, 9)
    assert agree(quantities.logistic_loglik(1e5, 1, -1e5, 1e6, digits=20), -arb(-100_000).exp(), 9)
