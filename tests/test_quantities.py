"""The quantities against direct quadrature of what they mean, which shares no formula with the library."""

import pickle
import subprocess
import sys
from functools import cache
from pathlib import Path

import mpmath
import pytest
from mpmath import inf, log, mpf

from truncverify import Function, quantities
from truncverify.formulas import QUANTITIES


@pytest.fixture(autouse=True)
def _precision():
    with mpmath.workdps(25):
        yield


def integral(function, low, high):
    return mpmath.quad(function, [low, *(x for x in (-4, 0, 4) if low < x < high), high])


def check(name, args, wanted):
    quantity = getattr(quantities, name)
    assert abs(quantity(*args, digits=20) - wanted) <= 1e-17 * abs(wanted), name
    assert abs(quantity(*args) - wanted) <= 1e-13 * abs(wanted), name


def moments(density, low, high):
    mass = integral(density, low, high)
    mean = integral(lambda t: t * density(t), low, high) / mass
    return mass, mean, integral(lambda t: (t - mean) ** 2 * density(t), low, high) / mass


@pytest.mark.parametrize("args", [(0.3, -2, 3, 1), (1, 2, 2.5, 0.5), (-1, -inf, 0.5, 2), (0, 3, inf, 1)])
def test_truncated_normal(args):
    mu, a, b, sigma = args
    mass, mean, variance = moments(lambda t: mpmath.npdf(t, mu, sigma), a, b)
    for name, wanted in {"mass": mass, "log_mass": log(mass), "mean": mean, "var": variance}.items():
        check(f"truncnorm_{name}", args, wanted)


@pytest.mark.parametrize(("x", "r"), [(0.7, -1.2), (2.5, 2), (-1, -inf)])
def test_iterated_integrals(x, r):
    kept = integral(mpmath.npdf, r, inf)
    check("truncnorm_V", (x, r), moments(mpmath.npdf, r, x)[2])
    check("truncnorm_theta0", (x, r), mpmath.npdf(x) / kept)
    for k in range(3):
        repeated = integral(lambda t, k=k: (x - t) ** k * mpmath.npdf(t), r, x) / mpmath.factorial(k)
        check(f"truncnorm_theta{k + 1}", (x, r), repeated / kept)


def slopes(function, at):
    """The value and two derivatives, by differences at a precision that makes them exact enough."""
    with mpmath.workdps(45):
        step = mpf(10) ** -11
        left, middle, right = (function(at + k * step) for k in (-1, 0, 1))
        return middle, (right - left) / (2 * step), (right - 2 * middle + left) / step**2


def label_masses(density, m, a, b):
    return integral(lambda t: density(t - m), a, 0), integral(lambda t: density(t - m), 0, b)


def loglik(masses, y):
    return y * log(masses[1]) + (1 - y) * log(masses[0]) - log(sum(masses))


LABELLED = [(0.4, 1, -1, 2), (-1.5, 0.25, -inf, 0.5)]


@pytest.mark.parametrize("args", LABELLED)
def test_probit(args):
    mu, y, a, b = args
    wanted = slopes(lambda m: loglik(label_masses(mpmath.npdf, m, a, b), y), mu)
    for name, value in zip(("loglik", "gradient", "hessian"), wanted, strict=True):
        check(f"probit_{name}", args, value)


@pytest.mark.parametrize("args", LABELLED)
def test_logistic(args):
    m, y, a, b = args
    masses = cache(lambda m: label_masses(lambda t: mpmath.sech(t / 2) ** 2 / 4, m, a, b))
    zero, one = masses(mpf(m))
    chance, slope, _ = slopes(lambda m: masses(m)[1] / sum(masses(m)), m)
    value, gradient, _ = slopes(lambda m: loglik(masses(m), y), m)
    for name, wanted in {"mass": zero + one, "log_mass": log(zero + one), "f": chance, "f_prime": slope}.items():
        check(f"logistic_{name}", (m, a, b), wanted)
    check("logistic_mass0", (m, a), zero)
    check("logistic_mass1", (m, b), one)
    check("logistic_loglik", args, value)
    check("logistic_gradient", args, gradient)
    factor = 4 * slope * mpmath.cosh(mpf(m) / 2) ** 2
    check("logistic_K", (a, b), factor)
    check("logistic_C1", (a, b), factor / 4)


@pytest.mark.parametrize(
    ("family", "slope"),
    [
        ("log", lambda y: 1 / (1 + y)),
        ("catoni", lambda y: (1 + y) / (1 + y + y**2 / 2)),
        ("cubic", lambda y: (1 - y) ** 2),
    ],
)
@pytest.mark.parametrize("x", [1.5, 2e-12])
def test_truncations(family, slope, x):
    name, alpha = f"{family}_truncation", 2
    with mpmath.workdps(60):
        phi = integral(lambda t: slope(t / alpha), 0, x)
        check(name, (x, alpha), phi)
        check(f"{name}_gap", (x, alpha), x - phi)
        check(f"{name}_d1", (x, alpha), slope(mpf(x) / alpha))
        check(f"{name}_d2", (x, alpha), mpmath.diff(lambda t: slope(t / alpha), x))
        check(f"{name}_loss", (x, alpha), integral(lambda t: slope(t / alpha), 0, mpf(x) ** 2 / 2))


def test_each_row_is_a_documented_function():
    assert dir(quantities) == sorted(QUANTITIES)
    for name, row in QUANTITIES.items():
        quantity = pickle.loads(pickle.dumps(getattr(quantities, name)))
        assert isinstance(quantity, Function)
        assert (quantity.__name__, quantity.parameters) == (name, row.parameters)
        assert row.summary in quantity.__doc__
    with pytest.raises(AttributeError, match="did you mean 'truncnorm_var'"):
        _ = quantities.truncnorm_variance


def test_the_manual_lists_every_quantity():
    manual = (Path(__file__).parents[1] / "docs/functions.md").read_text(encoding="utf-8")
    assert [name for name, row in QUANTITIES.items() if f"`{row.signature}`" not in manual] == []


def test_importing_loads_no_arithmetic():
    code = "import sys; from truncverify.quantities import *; assert not {'numpy', 'flint'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)
