"""Each quantity against what it means, worked out by mpmath's quadrature and differentiation."""

import mpmath
import pytest
from flint import arb
from mpmath import inf, log, mpf, npdf, quad

from truncverify.algebra.balls import WorkingPrecision
from truncverify.evaluate.precise import enclose
from truncverify.formulas import QUANTITIES
from truncverify.reading.names import Names


def slope(f, x, order=1):
    return mpmath.diff(f, x, order, h=mpf(10) ** -8)


def normal(mu, a, b, sigma=1, weight=lambda z: 1):
    return quad(lambda z: weight(z) * npdf(z, mu, sigma), [a, b] if b - a < 20 else [a, min(max(mu, a + 1), b - 1), b])


def mean(*cut):
    return normal(*cut, weight=lambda z: z) / normal(*cut)


def variance(*cut):
    centre = mean(*cut)
    return normal(*cut, weight=lambda z: (z - centre) ** 2) / normal(*cut)


def theta(order):
    return lambda x, r: (
        normal(0, r, x, weight=lambda z: (x - z) ** (order - 1)) / mpmath.factorial(order - 1) / normal(0, r, inf)
    )


def logistic(m, a, b):
    return quad(lambda z: mpmath.sech((z - m) / 2) ** 2 / 4, [a, b] if b - a < 20 or not a < 0 < b else [a, 0, b])


def loglik(mass, order=0):
    def at(m, y, a, b):
        return y * log(mass(m, 0, b)) + (1 - y) * log(mass(m, a, 0)) - log(mass(m, a, b))

    return lambda m, *rest: slope(lambda z: at(z, *rest), m, order) if order else at(m, *rest)


def chance(m, a, b):
    return logistic(m, 0, b) / logistic(m, a, b)


def steepest(a, b):
    return slope(lambda m: chance(m, a, b), 0)


def family(name, phi):
    points = ["0.75, 2", "7, 0.5", "-0.25, 1"]
    return [
        (name, phi, points),
        (f"{name}_d1", lambda x, alpha: slope(lambda z: phi(z, alpha), x), points),
        (f"{name}_d2", lambda x, alpha: slope(lambda z: phi(z, alpha), x, 2), points),
        (f"{name}_gap", lambda x, alpha: x - phi(x, alpha), [*points, "1e-6, 1"]),
        (f"{name}_loss", lambda u, alpha: phi(u * u / 2, alpha), points),
    ]


CUTS = ["0.5, -1, 2", "1, 0, oo", "-1, -oo, 0.5, 3", "2, -oo, oo, 0.5", "0, 5, 6, 2"]
LABELLED = ["0.5, 1, -1, 2", "-1, 0.25, -2, oo"]
LOGISTIC = ["0.5, -1, 2", "1, -oo, 3", "-2, -1, oo"]
MEANINGS = [
    ("truncnorm_mass", normal, CUTS),
    ("truncnorm_log_mass", lambda *cut: log(normal(*cut)), CUTS[:3]),
    ("truncnorm_mean", mean, CUTS),
    ("truncnorm_var", variance, CUTS),
    ("truncnorm_V", lambda s, r: variance(0, r, s), ["2, -1", "1, -oo"]),
    ("truncnorm_theta0", lambda x, r: npdf(x) / normal(0, r, inf), ["2, -1", "1, -oo"]),
    *((f"truncnorm_theta{order}", theta(order), ["2, -1", "1, -oo"]) for order in (1, 2, 3)),
    ("probit_loglik", loglik(normal), LABELLED),
    ("probit_gradient", loglik(normal, 1), LABELLED),
    ("probit_hessian", loglik(normal, 2), LABELLED),
    ("logistic_mass", logistic, LOGISTIC),
    ("logistic_log_mass", lambda *cut: log(logistic(*cut)), LOGISTIC),
    ("logistic_mass0", lambda m, a: logistic(m, a, 0), ["1, -2", "1, -oo"]),
    ("logistic_mass1", lambda m, b: logistic(m, 0, b), ["1, 2", "1, oo"]),
    ("logistic_loglik", loglik(logistic), LABELLED),
    ("logistic_gradient", loglik(logistic, 1), LABELLED),
    ("logistic_f", chance, LOGISTIC),
    ("logistic_f_prime", lambda m, a, b: slope(lambda z: chance(z, a, b), m), LOGISTIC),
    ("logistic_K", lambda a, b: 4 * steepest(a, b), ["-1, 2", "-oo, 1"]),
    ("logistic_C1", steepest, ["-1, 2"]),
    ("logistic_C0", lambda alpha, a, b: 2 * alpha * steepest(a, b), ["0.125, -1, 2"]),
    ("logistic_lipschitz", lambda bound: 2 * bound, ["3"]),
    ("logistic_lipschitz_sharp", lambda bound, alpha: (1 - alpha) * bound, ["3, 0.125"]),
    *family("log_truncation", lambda x, alpha: alpha * mpmath.log1p(x / alpha)),
    *family("catoni_truncation", lambda x, alpha: alpha * mpmath.log1p(x / alpha + (x / alpha) ** 2 / 2)),
    *family("cubic_truncation", lambda x, alpha: alpha * (1 - max(0, 1 - x / alpha) ** 3) / 3),
]


def value(text, bits=70):
    return enclose(Names({}, {}).read(text, "test"), {}, bits)


def test_every_quantity_has_a_meaning():
    assert {name for name, _, _ in MEANINGS} == set(QUANTITIES)


@pytest.mark.parametrize(("name", "meaning", "points"), MEANINGS, ids=[name for name, _, _ in MEANINGS])
def test_a_quantity_is_what_it_means(name, meaning, points):
    for point in points:
        with mpmath.workdps(32):
            expected = float(meaning(*(mpf(text.replace("oo", "inf")) for text in point.split(", "))))
        assert float(value(f"{name}({point})")) == pytest.approx(expected, rel=1e-13, abs=0), point


@pytest.mark.parametrize("side", [1, -1])
@pytest.mark.parametrize(("start", "width"), [("1e8", "1e-12"), ("1e8", "1"), ("40", "1e-12"), ("1e6", "1e-6")])
def test_the_variance_converges_far_in_either_tail(start, width, side):
    with mpmath.workdps(40):
        a, reach = mpf(start), min(mpf(width), 100 / mpf(start))
        cuts = mpmath.linspace(0, 1, 6)
        m0, m1, m2 = (
            quad(lambda u, k=k: u**k * mpmath.exp(-a * reach * u - (reach * u) ** 2 / 2), cuts) for k in range(3)
        )
        expected = mpmath.nstr(reach**2 * (m2 / m0 - (m1 / m0) ** 2), 35)
    ends = f"{start}, {start} + {width}" if side > 0 else f"-{start} - {width}, -{start}"
    with WorkingPrecision(200):
        assert abs(value(f"truncnorm_var(0, {ends})", 100) / arb(expected) - 1) < 1e-25
