"""Every function and quantity, on every back end, against Arb at seeded points of every scale."""

import csv
import math
import os
import zlib
from functools import cache
from pathlib import Path

import numpy as np
import pytest

from truncverify import Function, InputError, quantities
from truncverify.evaluate.batch import Kernel
from truncverify.evaluate.batch.program import trace
from truncverify.evaluate.batch.recipes import probit
from truncverify.evaluate.precise import Evaluator
from truncverify.expression.build import build
from truncverify.expression.graph import number, substitute
from truncverify.expression.infinity import fold_infinities
from truncverify.formulas import FORMULAS, QUANTITIES

POINTS = int(os.environ.get("TRUNCVERIFY_ACCURACY_POINTS", "60"))
"""For each kind of point."""
ULP, SMALLEST = 2.0**-52, 5e-324


class Draw:
    def __init__(self, seed):
        self.random = np.random.default_rng(zlib.crc32(seed.encode()))

    def between(self, low, high):
        return self.random.uniform(low, high, POINTS)

    def among(self, *values):
        return self.random.choice(values, POINTS)

    def sizes(self, low, high):
        return 10 ** self.between(low, high)

    def signed(self, low, high):
        return self.sizes(low, high) * self.among(-1, 1)

    def or_infinite(self, values):
        return np.where(self.between(0, 1) < 0.2, np.copysign(np.inf, values), values)


def one_argument(draw):
    edges = np.array([0, SMALLEST, 2.2e-308, 0.5, 1, 2, 23, 24, 38.4, 171.6, 177.5, 709.78, 710.4, 745, 1e6, 1.79e308])
    kinds = [
        *(draw.between(-size, size) for size in (1, 3, 12, 40, 180, 750)),
        draw.signed(-323, 308),
        draw.signed(-20, 20),
        draw.among(-1, 1, 2, 1.4616321449683623) + draw.signed(-16, -1),
        np.rint(draw.signed(0, 8)) * (math.pi / 2),
        np.rint(draw.between(-30, 30)) + draw.signed(-14, -1),
    ]
    return [[x] for x in (*kinds, edges, -edges)]


def powers(draw):
    base = draw.between(0.5, 2)
    special = [0, 1, -1, 2, -2, 0.5, -3, SMALLEST, 1e308]
    return [
        [draw.sizes(-5, 5), draw.between(-20, 20)],
        [base, draw.between(-740, 709) / np.log(base)],
        [draw.sizes(-320, 308), draw.between(-1, 1)],
        [1 + draw.signed(-15, -3), draw.signed(3, 17)],
        [draw.between(-9, 9), np.rint(draw.between(-60, 60))],
        [np.repeat(special, 7), np.tile([0, 1, -1, 2, -3, 0.5, 1025], len(special))],
    ]


def intervals(draw):
    """(mu, a, b, sigma): ordinary, in the tails, narrow, about to switch method, infinite, and on other scales."""
    kinds = []
    for low, width in [
        (draw.between(-5, 3), draw.between(0, 6)),
        (draw.signed(-3, 8), draw.sizes(-12, 3)),
        (draw.between(-40, 40), draw.sizes(-3, 2)),
        (far := draw.sizes(0, 7), draw.between(0.3, 6) / far),
        (draw.between(-2.2, 0.3), draw.between(1.8, 2.2)),
        *((draw.between(-2, 2), limit * draw.between(0.9, 1.2)) for limit in (1 / 16, 3 / 8, 1)),
        *((far, limit * draw.between(0.9, 1.2) / far) for limit in (1 / 16, 3 / 8, 1)),
        (-draw.between(0, 38), draw.or_infinite(draw.between(38, 76))),
    ]:
        mirror, sigma = draw.among(-1, 1), np.where(draw.among(0, 1), 1, draw.sizes(-9, 9))
        mu = draw.among(0, 1) * draw.signed(-2, 4) * sigma
        ends = mu + mirror * sigma * np.array([low, low + draw.or_infinite(width)])
        kinds.append([mu, *np.sort(ends, axis=0), sigma])
    return kinds


def above(draw):
    """(x, r)."""
    return [
        [draw.between(-6, 6), -draw.or_infinite(draw.between(0, 6))],
        [draw.between(-36, 36), -draw.or_infinite(draw.between(0, 45))],
        [(r := draw.between(-30, 30)) + draw.sizes(-13, 1), r],
        [(r := draw.between(-3, 3)) + draw.between(0.03, 0.5), r],
        [(r := draw.sizes(0, 3)) + draw.between(0.03, 0.5) / r, r],
        [(r := draw.sizes(0, 7)) + draw.sizes(-4, 2.5) / r, r],
        [(r := draw.between(-5, 50)) + draw.among(0, 1, 100), r],
    ]


def by_name(draw, parameters):
    def kind(low, high, location):
        a, b = -draw.or_infinite(draw.sizes(low, high)), draw.or_infinite(draw.sizes(low, high))
        alpha = draw.sizes(low, high)
        x = alpha * np.where(
            draw.among(0, 0, 1), draw.among(-2, -1, 1) + draw.signed(-12, 0), draw.signed(2 * low, high)
        )
        values = {"mu": location, "m": location, "y": draw.among(0, 1), "a": a, "b": b, "alpha": alpha, "x": x}
        values |= {"u": location, "B": alpha}
        return [values[name] for name in parameters]

    return [
        kind(-1, 1, draw.between(-6, 6)),
        kind(-2.5, 0.5, draw.between(-9, 9)),
        kind(-0.3, 0.7, draw.between(-80, 80)),
        kind(-12, 2, draw.signed(-3, 3)),
        kind(-7, 3, draw.signed(1, 7)),
        *([kind(-30, 30, draw.signed(-30, 120))] if "alpha" in parameters else []),
    ]


def points_of(name):
    draw = Draw(name)
    if name == "pow":
        kinds = powers(draw)
    elif name in ("min", "max"):
        kinds = [[draw.signed(-3, 3), draw.signed(-3, 3)]]
    elif name not in QUANTITIES:
        kinds = one_argument(draw)
    elif "sigma" in QUANTITIES[name].parameters:
        kinds = intervals(draw)
    elif "r" in QUANTITIES[name].parameters:
        kinds = above(draw)
    else:
        kinds = by_name(draw, QUANTITIES[name].parameters)
    return np.concatenate(kinds, axis=1)


def exact(function, point):
    try:
        return float(function.enclose(*point, digits=17))
    except InputError:
        return math.nan
    except ArithmeticError:
        # A value such as log(1 - exp(-1e12)) has no digits in reach, but is plainly 0 as a float.
        at = {
            name: build(repr(x)) if math.isinf(x) else number(x)
            for name, x in zip(function.parameters, point, strict=True)
        }
        assert abs(Evaluator({}, 3000).ball(fold_infinities(substitute(function.expr, at)))) < SMALLEST
        return 0.0


@cache
def reference(text, name, parameters):
    points = points_of(name)
    if name in ("gamma", "factorial", "exp", "expm1", "sinh", "cosh", "softplus", "polygamma"):
        points = points[:, abs(points[0]) < 1e12]
    function = Function(text, *parameters)
    return points, np.array([exact(function, point) for point in points.T.tolist()])


def assert_close(got, wanted, allowed, points):
    with np.errstate(all="ignore"):
        same = (got == wanted) | (np.isnan(got) & np.isnan(wanted))
        excess = np.where(same, 0, np.nan_to_num(abs(got - wanted) / allowed, nan=np.inf, posinf=np.inf))
    k = excess.argmax()
    assert excess[k] <= 1, f"{excess[k]:.3g} times the allowance at {points[:, k].tolist()}: {got[k]}, not {wanted[k]}"


ELEMENTARY = [
    (name, f"{name}({', '.join(row.parameters)})") for name, row in FORMULAS.items() if name not in QUANTITIES
]
ELEMENTARY = [case for case in ELEMENTARY if case[0] != "polygamma"] + [("pow", "x**y")]
ELEMENTARY += [("polygamma", f"polygamma({n}, x)") for n in (1, 2, 7)]
ULPS = {"gamma": 8, "factorial": 8, "loggamma": 8, "digamma": 8, "polygamma": 12, "erfc": 5, "normal_cdf": 5}


@pytest.mark.parametrize(("name", "text"), ELEMENTARY)
def test_function(evaluate, name, text):
    parameters = ("x", "y") if ", y" in text or name == "pow" else ("x",)
    points, wanted = reference(text, name, parameters)
    scale = abs(wanted)
    if name in ("digamma", "polygamma"):
        # Between negative poles these cross zero, and the error is that of the terms.
        order = 0 if name == "digamma" else int(text[10])
        scale = scale + (points[0] < 0) * (math.factorial(order) * 2**order + np.log1p(abs(points[0])))
    # Below the normal range, polygamma's terms underflow before they are scaled.
    floor = 1e-300 if name == "polygamma" else 2 * SMALLEST
    got = evaluate(text, **dict(zip(parameters, points, strict=True)))
    assert_close(got, wanted, ULPS.get(name, 4) * ULP * scale + floor, points)


def tolerance(name):
    """Where the value is exp(-t), rounding the arguments alone costs t ulp, and t reaches 700."""
    exponential = ("mass", "theta", "probit", "loglik", "gradient", "logistic_f")
    return 1e-12 if any(part in name for part in exponential) else 1e-13


@pytest.mark.parametrize("name", QUANTITIES)
def test_quantity(evaluate, name):
    parameters = QUANTITIES[name].parameters
    text = f"{name}({', '.join(parameters)})"
    points, wanted = reference(text, name, parameters)
    assert np.isfinite(wanted).mean() > 0.5
    scale = abs(wanted)
    if name == "truncnorm_mean":
        scale = scale + np.sqrt(reference("truncnorm_var(mu, a, b, sigma)", name, parameters)[1])
    got = evaluate(text, **dict(zip(parameters, points, strict=True)))
    assert_close(got, wanted, tolerance(name) * scale + 1e-300, points)


def test_probit_hessian_where_both_variances_are_those_of_one_distant_tail(evaluate):
    rows = [(2480232.35, 0, -2e-5, 6.3e-7), (-1e5, 1, -1, 1), (50, 0, -math.inf, 1e-6), (-16, 1, -1e-9, 0.2)]
    wanted = np.array([exact(Function("probit_hessian(mu, y, a, b)", "mu", "y", "a", "b"), row) for row in rows])
    mu, y, a, b = points = np.array(rows).T
    assert_close(evaluate("probit_hessian(mu, y, a, b)", mu=mu, y=y, a=a, b=b), wanted, 1e-12 * abs(wanted), points)


def test_table_of_hard_truncated_normals(evaluate):
    with (Path(__file__).parent / "truncnorm.csv").open() as file:
        table = np.array(list(csv.reader(file))[1:], float).T
    mu, a, b, log_mass, mean, variance = table
    got = evaluate([f"truncnorm_{name}(mu, a, b)" for name in ("log_mass", "mean", "var")], mu=mu, a=a, b=b)
    assert len(mu) == 81
    assert_close(got[0], log_mass, 1e-12 * abs(log_mass), table[:3])
    assert_close(got[1], mean, 1e-13 * (abs(mean) + np.sqrt(variance)), table[:3])
    assert_close(got[2], variance, 1e-13 * variance, table[:3])


@pytest.mark.parametrize("name", ["loglik", "gradient", "hessian"])
def test_the_textbook_path_of_the_probit_stays_near_the_careful_one(name):
    """Far more points than Arb could check, around the limits at which one path gives way to the other."""
    random, count = np.random.default_rng(0), 200_000
    ends = 10 ** random.uniform(-3.5, 1.2, (2, count)) * [[-1], [1]]
    points = np.array(
        [random.uniform(-9, 9, count) * random.choice([1, 0.3], count), random.integers(2, size=count), *ends]
    )
    (wanted,) = Kernel(trace(getattr(probit, f"_careful_{name}"), 4))(*points)
    assert_close(getattr(quantities, f"probit_{name}")(*points), wanted, 5e-13 * abs(wanted), points)
