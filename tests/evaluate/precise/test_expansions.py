"""Random expressions: what an expansion or a region says must agree with evaluation at single points."""

import random
from fractions import Fraction

import pytest
from flint import acb, arb

from truncverify.algebra.balls import WorkingPrecision
from truncverify.evaluate.precise import Evaluator, Undefined, Unknown
from truncverify.evaluate.precise.approach import Approach, towards
from truncverify.evaluate.precise.expansions import Expansions
from truncverify.evaluate.precise.regions import Exhausted, Region, Surroundings
from truncverify.expression.build import build
from truncverify.expression.graph import INFINITY, MINUS_INFINITY, ONE, ZERO, apply, number

ROUNDS = 300
UNARY = "exp log log1p sqrt abs sin cos tan atan asin asinh tanh sigmoid softplus normal_cdf normal_pdf erfc gamma"
FORMS = [
    *(f"{name}({{0}})" for name in UNARY.split()),
    *["({0} + {1})", "({0} - {1})", "({0}*{1})", "({0}/{1})"] * 4,
    *["({0})**2", "({0})**-3", "({0})**(1/3)", "({0})**({1})", "max({0}, {1})", "diff({0}, x)"],
    "({0} if {1} < 1 or x == 0 else {1})",
]


def random_text(rng, depth):
    if not depth or rng.random() < 0.1:
        return rng.choice(["x", "x", "x", "(-x)", "(x - 1)", "1", "2", "(1/3)", "pi"])
    return rng.choice(FORMS).format(random_text(rng, depth - 1), random_text(rng, depth - 1))


def outcome(expr, x):
    """The value at a point: a ball, Undefined or Unknown."""
    try:
        return Evaluator({"x": x}, 400).ball(expr)
    except (Undefined, Unknown) as error:
        return type(error)


def size(scale, t):
    parts = (c * (t**rank if rank > 0 else apply("log", apply("log", t) if rank else t)) for rank, c in scale)
    return apply("exp", sum(parts, ZERO))


@pytest.mark.parametrize(("end", "side"), [(ZERO, 1), (ONE, -1), (INFINITY, -1), (MINUS_INFINITY, 1)], ids=repr)
def test_an_expansion_encloses_the_expression_from_its_start_onwards(end, side):
    rng, checked = random.Random(f"{end}{side}"), 0
    for _ in range(ROUNDS):
        text, start = random_text(rng, 3), rng.choice([2, 8, 50])
        expr, constants = build(text), Evaluator({}, 400)
        with WorkingPrecision(400):
            algebra = Expansions(Surroundings(constants), arb(start), rng.choice([1, 2, 4]))
            try:
                f = Approach(algebra, {"x": towards(algebra, end, side)}).expand(expr)
            except (Unknown, Exhausted):
                continue
            except Undefined:
                f = None
            for t in map(number, (start, Fraction(4 * start, 3), 7 * start, 1000 * start)):
                value = outcome(expr, end.value * t if end.op == "infinity" else end + side / t)
                if value is Unknown:
                    continue
                assert (value is Undefined) == (f is None), (text, t)
                if f is not None:
                    claimed = constants.ball(sum((c * size(scale, t) for scale, c in f.terms), ZERO))
                    if f.remainder:
                        claimed += arb(0, 1) * f.remainder[1] * constants.ball(size(f.remainder[0], t))
                    assert claimed.overlaps(value), (text, t)
                    checked += 1
    assert checked > ROUNDS


@pytest.mark.parametrize("analytic", [True, False])
def test_a_region_encloses_the_expression_at_its_points(analytic):
    rng, checked = random.Random(analytic), 0
    for _ in range(3 * ROUNDS):
        text, centre, radius = random_text(rng, 3), rng.randint(-12, 12) / 4, rng.choice([1, 1 / 4, 1 / 64])
        expr, around = build(text), acb(arb(centre, radius), arb(0, radius * analytic))
        try:
            enclosure = Region(Surroundings(Evaluator({}, 64)), {"x": around}, analytic).value(expr)
        except Unknown:
            continue
        except Undefined:
            enclosure = None
        for x in (centre - radius, centre, centre + radius / 3, centre + radius):
            value = outcome(expr, number(x))
            if value is not Unknown:
                assert (value is Undefined) == (enclosure is None), (text, x)
                assert enclosure is None or enclosure.real.overlaps(value), (text, x)
                checked += 1
    assert checked > 3 * ROUNDS


def test_the_integral_of_a_derivative_is_the_change_in_a_continuous_function():
    rng, checked = random.Random(0), 0
    for _ in range(ROUNDS // 6):
        text = random_text(rng, 2)
        # These can jump or have a pole inside the path.
        if any(word in text for word in ("if", "/", "tan", "gamma", "**", "log")):
            continue
        change = build(f"integral(diff({text}, x), x, -1/2, 3/2)")
        values = [outcome(build(text), number(x)) for x in (-0.5, 1.5)]
        try:
            found = Evaluator({}, 128).ball(change)
        except (Undefined, Unknown):
            continue
        if all(isinstance(value, arb) for value in values):
            with WorkingPrecision(200):
                assert found.overlaps(values[1] - values[0]), text
            checked += 1
    assert checked > ROUNDS // 30
