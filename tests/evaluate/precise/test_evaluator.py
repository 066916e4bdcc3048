from fractions import Fraction

import mpmath
import pytest
from flint import arb, fmpq
from hypothesis import example, given, settings
from hypothesis import strategies as st

from truncverify.algebra.balls import WorkingPrecision
from truncverify.evaluate.precise import Evaluator, Undefined, Unknown, enclose
from truncverify.expression.graph import number
from truncverify.formulas import FORMULAS, QUANTITIES
from truncverify.reading.names import Names


def read(text):
    return Names({}, {}).read(text, "test")


SAME_NAME = "exp log log1p expm1 sqrt sin cos tan asin acos atan sinh cosh tanh asinh atanh erf erfc gamma digamma"
REFERENCES = {f"{name}(x)": getattr(mpmath, name) for name in SAME_NAME.split()} | {
    "log2(x)": lambda x: mpmath.log(x, 2),
    "abs(x)": abs,
    "min(x, 1 - x)": lambda x: min(x, 1 - x),
    "max(x, sin(1))": lambda x: max(x, mpmath.sin(1)),
    "sigmoid(x)": mpmath.sigmoid,
    "softplus(x)": lambda x: mpmath.log1p(mpmath.exp(x)),
    "normal_pdf(x)": mpmath.npdf,
    "normal_cdf(x)": mpmath.ncdf,
    "loggamma(x)": mpmath.loggamma,
    "polygamma(2, x)": lambda x: mpmath.polygamma(2, x),
    "factorial(x)": mpmath.factorial,
    "x**x": lambda x: x**x,
    "x**(-2/3)": lambda x: x ** (mpmath.mpf(-2) / 3),
    "(1 + exp(-x**2))**-2.5/sigmoid(x) - 1": lambda x: (1 + mpmath.exp(-(x**2))) ** -2.5 / mpmath.sigmoid(x) - 1,
    "log(tanh(x)*erf(x))": lambda x: mpmath.log(mpmath.tanh(x) * mpmath.erf(x)),
}


def test_every_elementary_function_has_a_reference():
    assert set(FORMULAS) - set(QUANTITIES) <= {text.partition("(")[0] for text in REFERENCES}


@pytest.mark.parametrize("text", REFERENCES)
@settings(derandomize=True, max_examples=25, deadline=None, database=None)
@given(st.fractions(-12, 12, max_denominator=50), st.sampled_from([1, 1, Fraction(1, 10**20)]))
@example(Fraction(0), 1)
@example(Fraction(1), 1)
@example(Fraction(-1), 1)
@example(Fraction(19, 2), 1)
@example(Fraction(-19, 2), 1)
def test_values_and_domains_agree_with_mpmath(text, x, scale):
    x *= scale
    with mpmath.workdps(130):
        try:
            expected = REFERENCES[text](mpmath.mpf(x.numerator) / x.denominator)
        except (ValueError, ZeroDivisionError):
            expected = mpmath.nan
        if mpmath.im(expected) or not mpmath.isfinite(expected):
            with pytest.raises(Undefined):
                enclose(read(text), {"x": number(x)}, 100)
            return
        found = enclose(read(text), {"x": number(x)}, 100)
        with WorkingPrecision(400):
            reference = arb(mpmath.nstr(mpmath.re(expected), 120))
            assert abs(found - reference) <= abs(reference) * 1e-29


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("exp(0) + cos(0) + log(1) + acos(1) + loggamma(2)", "2"),
        ("sqrt(9/4) + (8/27)**(-2/3)", "15/4"),
        ("0*pi + 0/E + 0**pi + 1**pi + pi**0 + (1 - 1)**sin(0)", "3"),
        ("factorial(25)/gamma(25)", "25"),
        ("log2(1/1024)", "-10"),
        ("sigmoid(0) + normal_cdf(0) + erfc(0)", "2"),
        ("(-1)**(1e400 + 1)", "-1"),
        ("sqrt(sin(pi))", "0"),
        ("(-2)**log(E**3)", "-8"),
    ],
)
def test_special_values_stay_rational(text, value):
    found = Evaluator({}, 64).value(read(text))
    assert isinstance(found, fmpq)
    assert found == fmpq(value)


@pytest.mark.parametrize(
    ("text", "truth"),
    [
        ("x**2 == 2", True),
        ("sin(pi) > 0", False),
        ("log(E) < 1", False),
        ("max(x, -2)*abs(x) == -2", True),
        ("diff(x**3, x) <= 6", True),
        ("is_integer(x**4)", True),
        ("is_integer(x)", False),
        ("0 < normal_cdf(1e6) < 1", True),
        ("0 < normal_cdf(-1e6) < normal_cdf(-1e6 + 1e-9)", True),
        ("normal_cdf(1e6 + 1) - normal_cdf(1e6) > 0", True),
        ("log(normal_cdf(1e6)) < 0 < 1/normal_cdf(1e6)**2 - 1", True),
        ("sigmoid(1e9) < 1 and -1 < tanh(-1e9) and erf(1e5) < 1 and erfc(-1e5) < 2", True),
        ("softplus(1e9) > 1e9 and expm1(-1e9) > -1 and log1p(expm1(-1e9)) < 0", True),
        ("1 + exp(-1e16) > 1 and exp(exp(-1e16)) > 1", True),
        ("x > 0 and log(x) > 0", False),
        ("x < 0 or log(x) > 0", True),
        ("(1 if x < 0 else log(x)) == 1", True),
        ("min(1/3 + sin(1)**2 + cos(1)**2, 4/3) > 1", True),
        ("9**9**9 > 1e4000", True),
    ],
)
def test_conditions_are_decided_at_modest_precision(text, truth):
    assert Evaluator({"x": read("-sqrt(2)")}, 128).holds(read(text)) is truth


@pytest.mark.parametrize(
    ("text", "part"),
    [
        ("0*log(-1)", "log(-1)"),
        ("sqrt(-1)**0", "sqrt(-1)"),
        ("1 + 1/sin(pi)", "1/sin(pi)"),
        ("tan(pi/2)", "tan(pi/2)"),
        ("min(0, (-8)**(1/3))", "(-8)**(1/3)"),
        ("gamma(-sqrt(2)**2)", "gamma(-sqrt(2)**2)"),
        ("truncnorm_var(0, 1, 1)", "truncnorm_var(0, 1, 1)"),
        ("1 + oo - oo", "oo - oo"),
    ],
)
def test_the_undefined_part_is_named(text, part):
    with pytest.raises(Undefined) as raised:
        Evaluator({}, 64).value(read(text))
    assert raised.value.expr is read(part)


@pytest.mark.parametrize("text", ["9**(2*9**9**9)", "exp(exp(exp(100)))", "factorial(9**9**9)", "(-1)**(2*9**9**9)"])
def test_an_enormous_value_is_unknown_without_hanging(text):
    with pytest.raises(Unknown):
        enclose(read(text), {}, 53)


def test_a_branch_is_not_guessed():
    text = read("1 if sin(1) + 1e-60*cos(1) > sin(1) else 0")
    with pytest.raises(Unknown):
        Evaluator({}, 64).value(text)
    assert enclose(text, {}, 53) == 1
