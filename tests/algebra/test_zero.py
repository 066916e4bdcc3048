import pytest

from truncverify.algebra.zero import is_zero
from truncverify.expression.build import build
from truncverify.expression.infinity import fold_infinities

IDENTITIES = [
    "sqrt(2)**2 - 2",
    "sqrt(8) - 2*sqrt(2)",
    "1/(sqrt(2) - 1) - sqrt(2) - 1",
    "abs(1 - sqrt(2)) + 1 - sqrt(2)",
    "sqrt(x**2) - abs(x)",
    "sqrt(x)*sqrt(x) - x",
    "log(E) - 1",
    "log(12) - 2*log(2) - log(3)",
    "log2(8) - 3",
    "exp(2*log(3)) - 9",
    "2**pi*2**(1 - pi) - 2",
    "exp(x/2)**2 - exp(x)",
    "(2 - 2*x)**101 + 2**101*(x - 1)**101",
    "(1 + x)**100/(1 + x)**100 - 1",
    "exp(x*p/(p - 1)) - exp(x)*exp(x/(p - 1))",
    "exp(x**2/(1 + x)**2) - exp(1 - 2/(1 + x) + 1/(1 + x)**2)",
    "sigmoid(x) + sigmoid(-x) - 1",
    "softplus(x) - softplus(-x) - x",
    "cosh(x)**2 - sinh(x)**2 - 1",
    "sin(pi)",
    "cos(7*pi/3) - 1/2",
    "tan(pi/4) - 1",
    "sin(2*x) - 2*sin(x)*cos(x)",
    "1 + tan(x)**2 - 1/cos(x)**2",
    "asin(1) - pi/2",
    "atan(-sqrt(3)) + pi/3",
    "erf(x) + erfc(x) - 1",
    "normal_cdf(0) - 1/2",
    "gamma(5/2) - 3*sqrt(pi)/4",
    "factorial(5) - 120",
    "truncnorm_mean(0, -x, x)",
    "truncnorm_var(0, 0, oo) - 1 + 2/pi",
    "max(x, y) + min(x, y) - x - y",
    "1/(x - y) + 1/(y - x)",
    "sqrt(1e4000) - 1e2000",
]
NEAR_IDENTITIES = [
    "sqrt(x**2) - x",
    "(x**2)**(3/2) - x**3",
    "sqrt(x*y) - sqrt(abs(x))*sqrt(y)*y",
    "abs(1 - sqrt(2)) - 1 + sqrt(2)",
    "exp(1e-40) - 1",
    "(1 - x)**101 - (x - 1)**101",
    "sqrt((1 - x)**202) - (1 - x)**101",
    "exp(x*p/(p - 1)) - exp(x)*exp(x/(1 - p))",
    "(-2)**x - 2**x",
    "atan(tan(x)) - x",
    "1/(x - x)",
    "9**(2*9**9**9)",
]


@pytest.mark.parametrize("text", IDENTITIES)
def test_identities_are_recognised(text):
    assert is_zero(fold_infinities(build(text)))


@pytest.mark.parametrize("text", NEAR_IDENTITIES)
def test_other_expressions_are_not(text):
    assert not is_zero(build(text))
