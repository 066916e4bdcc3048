import pickle
from decimal import Decimal
from fractions import Fraction
from math import inf, nan

import mpmath
import numpy as np
import pytest
from flint import arb, ctx, fmpq
from numpy.testing import assert_array_equal

from truncverify import Function, InputError

GAP = Function("x - alpha*log1p(x/alpha)", "x", "alpha")
LINE = Function("x - slope*y", "x", "y", "slope=1/2")
SAME = Function("x", "x")


@pytest.mark.parametrize(
    "x", [3, 3.0, np.float32(3), np.int8(3), np.array(3.0), Fraction(3), Decimal(3), mpmath.mpf(3)]
)
def test_scalars_give_a_python_float(x):
    assert type(LINE(x, 2)) is float
    assert LINE(x, 2) == LINE(x, 2, digits=5) == 2


def test_arrays_keywords_and_out():
    assert_array_equal(LINE([[1], [2]], (2, 4)), [[0.0, -1], [1, 0]], strict=True)
    assert LINE(1, slope=3, y=2) == -5
    out = np.empty(3)
    assert LINE(1, 2, out=out) is out
    assert_array_equal(out, [0, 0, 0])
    assert_array_equal(SAME(np.ma.array([1, 2], mask=[False, True])), [1, nan])
    assert SAME(10**30) == SAME([10**30])[0] == 1e30


def test_names_conditions_and_constants():
    assert Function("e*pi + lambda + self", "e", "pi", "lambda", "self")(2, 3, self=0, **{"lambda": 1}) == 7
    assert Function("x < 1", "x")([0, 1, nan]).tolist()[:2] == [1, 0]
    assert Function("x < 1", "x")("1 - 1e-99", digits=5) == 1
    assert Function("pi")() == np.pi


def test_digits_are_correct_despite_cancellation():
    got = GAP("1e-40", 3, digits=60)
    assert (mpmath.mp.dps, ctx.prec) == (15, 53)
    with mpmath.workdps(300):
        x = mpmath.mpf("1e-40")
        assert abs(got / (x - 3 * mpmath.log1p(x / 3)) - 1) < 1e-61


def test_arguments_are_exact():
    error = Function("10*x - 1", "x")
    assert {error(x, digits=30) for x in ("0.1", "1/10", Fraction(1, 10), Decimal("0.1"), fmpq(1, 10))} == {0}
    assert {error(x, digits=30) for x in (0.1, mpmath.mpf(0.1), np.float64(0.1), arb(0.1))} == {2.0**-54}
    assert Function("sin(x)", "x")("pi", digits=30) == 0
    assert Function("log2(x)", "x")(mpmath.ldexp(1, 10**12), digits=30) == pytest.approx(10**12, rel=1e-15)
    assert Function("x - 2**60", "x")(np.array([2**60 + 1]), digits=9).tolist() == [1]
    assert LINE(["1/4", 1], [[0], [2]], digits=9).tolist() == [[0.25, 1], [-0.75, 0]]


@pytest.mark.parametrize("end", [inf, "oo", "inf", mpmath.inf, np.float32(inf), Decimal("Infinity")])
def test_infinite_arguments(end):
    assert Function("truncnorm_mass(0, 0, b)", "b")(end, digits=30) == 0.5
    assert Function("x*y", "x", "y")(end, -2, digits=30) == -mpmath.inf


def test_enclose_holds_the_value():
    ball = Function("exp(x)", "x").enclose("1/3", digits=40)
    with ctx.workprec(1000):
        assert ball.contains((arb(1) / 3).exp())
    assert ball.rad() < 1e-40


def test_survives_pickling_after_compiling():
    LINE(np.zeros(1_000_000), 1)
    copy = pickle.loads(pickle.dumps(LINE))
    assert (repr(copy), copy(3, 2)) == ("Function('x - slope*y', 'x', 'y', 'slope=1/2')", 2)


NESTED = "integral(integral(integral(integral(sin(a*b*c*d*x), a, 0, 1), b, 0, 1), c, 0, 1), d, 0, 1)"


@pytest.mark.parametrize(
    ("mistake", "error", "message"),
    [
        (lambda: Function("x + y", "x"), InputError, r"'y' is not a parameter; write Function\(text, 'x', 'y'\)"),
        (lambda: Function("alpha", "alfa"), InputError, "did you mean 'alfa'"),
        (lambda: Function("x", "x", "x"), InputError, "'x' is named twice"),
        (lambda: Function("x*y", "x, y"), InputError, "a string of its own"),
        (lambda: Function("x", "x=y"), InputError, "must be a number"),
        (lambda: Function("x", ["x"]), TypeError, "as strings"),
        (lambda: Function("x +", "x"), InputError, "column 4"),
        (lambda: Function(NESTED, "x")(1), InputError, "nest fewer integrals"),
        (lambda: GAP(1), TypeError, "is missing 'alpha'"),
        (lambda: GAP(1, 2, 50), TypeError, "given 3 arguments"),
        (lambda: GAP(1, 2, x=3), TypeError, "'x' twice"),
        (lambda: GAP(1, 2, digit=3), TypeError, "did you mean 'digits'"),
        (lambda: GAP(1j, 2), InputError, "complex"),
        (lambda: GAP(1j, 2, digits=5), InputError, "argument 'x': complex"),
        (lambda: GAP("1/3", 2), InputError, "digits="),
        (lambda: GAP(None, 2), InputError, "expected real numbers"),
        (lambda: GAP(None, 2, digits=5), InputError, "NoneType"),
        (lambda: GAP(10**400, 2), InputError, "too large"),
        (lambda: GAP([[1], [1, 2]], 2), InputError, "cannot make an array"),
        (lambda: GAP([1, 2], [1, 2, 3]), InputError, r"\(2,\), \(3,\) cannot be broadcast"),
        (lambda: GAP([1, 2], 1, out=np.empty(1)), InputError, "shape"),
        (lambda: GAP([1, 2], 1, out=np.empty(2, np.float32)), InputError, "float64"),
        (lambda: GAP([1, 2], 1, out=np.broadcast_to(0.0, 2)), InputError, "read-only"),
        (lambda: GAP(1, 2, out=np.empty(1), digits=5), TypeError, "out="),
        (lambda: GAP(1, 2, digits=0), InputError, "from 1 to"),
        (lambda: GAP(1, 2, digits=10**9), InputError, "from 1 to"),
        (lambda: GAP(1, 2, digits=2.5), InputError, "whole number"),
        (lambda: GAP("y", 2, digits=5), InputError, "'y' is not a number"),
        (lambda: GAP(nan, 2, digits=5), InputError, "NaN"),
        (lambda: GAP(arb("1 +/- 0.1"), 2, digits=5), InputError, "not one number"),
        (lambda: GAP(-2, 2, digits=5), InputError, "undefined at this point: log1p"),
        (lambda: GAP(inf, 2, digits=5), InputError, "undefined at this point"),
        (lambda: Function("sin(exp(exp(x)))", "x")(30, digits=5), ArithmeticError, "cannot certify 5 digits"),
    ],
)
def test_mistakes_get_a_clear_error(mistake, error, message):
    with pytest.raises(error, match=message):
        mistake()
