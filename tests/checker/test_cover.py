"""Enclosures of expressions as written, judged by mpmath, and the rule that rests on them."""

from contextlib import suppress
from fractions import Fraction

import pytest
from flint import arb

from tests.algebra.oracle import VALUES, NoValue, Unsure, expr_value, inside, random_text, real, seeds
from tests.checker.scenes import claim
from truncverify.algebra.balls import WorkingPrecision
from truncverify.algebra.enclosures import Enclosures, Unsettled
from truncverify.algebra.interval import Interval
from truncverify.algebra.terms import rational
from truncverify.checker.context import PRECISION
from truncverify.checker.goal import Rejected
from truncverify.checker.proof import Step, check, first_goal
from truncverify.expression.build import build

UNIT = "0 <= x <= 1"


@pytest.fixture(autouse=True)
def precision():
    with WorkingPrecision(PRECISION):
        yield


def random_side(rng):
    """An interval, and numbers in it."""
    low, width = Fraction(round(8 * rng.choice(VALUES)), 8), Fraction(rng.choice([0, 1, 4, 16, 64, 256]), 64)
    members = [low + width * Fraction(n, 8) for n in (0, 0, 1, 3, 4, 7, 8, 8)]
    side = Interval(arb(rational(low)), arb(rational(low + width)))
    if rng.random() < 0.1:
        return side._replace(high=arb("inf"), high_open=True), [*members, low + 7]
    return side, members


def variable_power(rng, depth):
    return f"({random_text(rng, depth)})**({random_text(rng, 1)})"


def test_values_and_slopes_of_chords():
    checked = 0
    for rng in seeds(1200):
        expr = build(random_text(rng, 3, extra=variable_power if rng.random() < 0.2 else None))
        sides = {name: random_side(rng) for name in "xy"}
        try:
            found = (
                Enclosures({name: side for name, (side, _) in sides.items()}).margin(expr >= 0) if expr.free else None
            )
        except Unsettled:
            continue
        for _ in range(4 if found else 0):
            point, other = ({name: real(rng.choice(members)) for name, (_, members) in sides.items()} for _ in range(2))
            with suppress(Unsure):
                try:
                    value, moved = expr_value(expr, point), expr_value(expr, point | {"x": other["x"]})
                except NoValue:
                    pytest.fail(f"{rng}: {expr} is undefined near {point}")
                assert inside(value, found.values), (rng, expr, point)
                if other["x"] != point["x"]:
                    chord = (moved - value) / (other["x"] - point["x"])
                    assert inside(chord, Interval.around(found.slopes[0, 0])), (rng, expr, point)
                checked += 1
    assert checked > 2000


def covered(statement, assume, *steps):
    return check(first_goal(claim(statement, *assume).problem), Step("cover", {"part": 0, "steps": list(steps)}))


@pytest.mark.parametrize(
    "case",
    [
        ("(x - y**2)**2 + exp(-x*y) > 0", [], "range"),
        ("exp(x) - x/2 >= 1", [UNIT], "face x", "range"),
        ("x**2 - x + 3/5 > 0", [UNIT], "split x 1/2", "range", "range"),
        ("x + y < 7/4", [UNIT, "0 <= y <= 1", "x*y < 1/4"], "split x 1/2", "range", "split y 1/2", "range", "range"),
        ("(log(x) if x > 0 else 1/x) < 0", ["-2 <= x <= -1"], "range"),
        ("truncnorm_mass(1/(1 + x), -oo, oo) > 0", [UNIT], "range"),
        ("x < 0 or log(x) < 1", ["-2 <= x <= -1"], "range"),
    ],
)
def test_a_cover_proves(case):
    assert covered(*case).step


FALSE_OR_UNDEFINED = {
    "a tie": ("x**2 > 0", [UNIT], "range"),
    "a quotient that cancels": ("x/x + 1 > 0", [UNIT], "range"),
    "a pole under a bounded function": ("atan(1/x) < 2", [UNIT], "range"),
    "a root of a negative number": ("sqrt(x - 1/2) >= 0", [UNIT], "range"),
    "a logarithm times zero": ("0*log(x) >= 0", [UNIT], "range"),
    "a zeroth power of nothing": ("(1/x)**0 > 0", [UNIT], "range"),
    "a zeroth power on an open range": ("exp(x)**0 > 2", [], "range"),
    "an argument that a definition drops": ("truncnorm_var(1/x, -oo, oo) > 0", [UNIT], "range"),
    "a derivative as such an argument": ("truncnorm_mass(diff(abs(x), x), -oo, oo) > 0", [UNIT], "range"),
    "a negative base": ("(x - 2)**x < 10", [UNIT], "range"),
    "a pole of gamma": ("gamma(x - 3/2)**2 > 0", [UNIT], "range"),
    "an undefined branch": ("(1 if x > 1/2 else 1 + sqrt(-1 - x)) > 0", [UNIT], "range"),
    "an undefined condition": ("(1 if 1/x > 0 else 2) > 0", [UNIT], "range"),
    "an undefined first half": ("log(x) < 0 or x < 2", [UNIT], "range"),
    "a jump": ("(x if x < 1/2 else x - 1) >= 0", [UNIT], "face x", "range"),
    "a kink": ("abs(2*x - 1) > 1/2", [UNIT], "face x", "range"),
    "a middle outside the box": ("abs(x - 1) - x > 0", ["x >= 1"], "range"),
    "a face at infinity": ("1 - x > 0", ["x >= 0"], "face x", "range"),
    "a face outside the assumptions": ("x > 3/4", [UNIT, "2*x > 1"], "face x", "range"),
    "a face of an inequation": ("x != 1/2", [UNIT], "face x", "range"),
    "an assumption that is partly undefined": ("x < 0", [UNIT, "sqrt(x - 1/2) >= 0"], "range"),
    "a bound that is not one": ("x <= 1", ["x <= 1 or x <= 2"], "range"),
    "a bound by another variable": ("x <= 1", ["0 <= y <= 2", "x <= y"], "range"),
    "a box left over": ("x < 3/4", [UNIT], "split x 1/2", "range"),
    "a part left over": ("x < 2 and x < 1/2", [UNIT], "range"),
    "a derivative": ("diff(abs(x), x) < 2", [UNIT], "range"),
    "an integral": ("integral(1/t, t, 0, x)**2 >= 0", [UNIT], "range"),
}


@pytest.mark.parametrize("case", FALSE_OR_UNDEFINED.values(), ids=FALSE_OR_UNDEFINED)
def test_a_cover_proves_nothing_false_or_undefined(case):
    with pytest.raises(Rejected):
        covered(*case)
