"""Intervals, ranges and Taylor forms hold every value that they should."""

import operator
from contextlib import suppress
from fractions import Fraction
from itertools import product

import pytest
from flint import arb, ctx

from tests.algebra.oracle import (
    VALUES,
    NoValue,
    Unsure,
    inside,
    mp,
    random_term,
    real,
    seeds,
    sign,
    term_value,
    value_or_none,
)
from truncverify.algebra.balls import WorkingPrecision
from truncverify.algebra.calculus import derivative
from truncverify.algebra.interval import Interval
from truncverify.algebra.notation import read, write
from truncverify.algebra.polynomials import centred_form, is_polynomial
from truncverify.algebra.ranges import Ranges
from truncverify.algebra.signs import RELATIONS
from truncverify.algebra.taylor import MAX_ORDER, NotAnalytic, slope, taylor_form
from truncverify.algebra.terms import rational, symbol

_ENDS = [-mp.inf, -2, -0.5, 0, 1, 3, mp.inf]


def interval_and_members(low, high, low_open, high_open):
    near = [end + side * mp.mpf(1) / 1000 for end in (low, high, 0) for side in (-1, 0, 1) if mp.isfinite(end)]
    members = {
        x for x in (*near, -1000, 1000) if low < x < high or x in (low,) * (not low_open) + (high,) * (not high_open)
    }
    return Interval(arb(float(low)), arb(float(high)), low_open, high_open), sorted(map(mp.mpf, members))


INTERVALS = [
    interval_and_members(low, high, low_open, high_open)
    for low, high, low_open, high_open in product(_ENDS, _ENDS, (False, True), (False, True))
    if low < high or (low == high and mp.isfinite(low) and not low_open and not high_open)
]


def test_signs_are_exactly_those_of_the_members():
    for interval, members in INTERVALS:
        assert interval.signs == {sign(x) for x in members}


@pytest.mark.parametrize(("method", "function"), [(Interval.plus, operator.add), (Interval.times, operator.mul)])
def test_sums_and_products_of_every_kind_of_interval(method, function):
    for (first, xs), (second, ys) in product(INTERVALS, repeat=2):
        values = {function(x, y) for x in xs for y in ys}
        result = method(first, second)
        assert all(inside(value, result) for value in {min(values), max(values)} | (values & {0})), (first, second)


def test_meeting():
    for (first, xs), (second, _) in product(INTERVALS[::3], INTERVALS):
        assert all(inside(x, first.meet(second)) == inside(x, second) for x in xs)


@pytest.mark.parametrize("power", [1, 2, 3, -1, -2, -3, *map(Fraction, ("1/2", "-1/2", "3/2", "-1/3"))])
def test_powers(power):
    for interval, members in INTERVALS:
        for x in members:
            if (x >= 0 or isinstance(power, int)) and (x or power > 0):
                assert inside(x ** real(power), interval.power(power)), (interval, x)


def test_operations_on_one_interval():
    for interval, members in INTERVALS:
        for x in members:
            assert inside(-x, interval.negated())
            assert inside(abs(x), interval.magnitude())
            assert all(inside(x / n, interval.scaled(arb(1) / n)) for n in (3, -3))
            assert all(inside(x, interval.within(signs)) for signs in RELATIONS.values() if sign(x) in signs)


def test_ends_round_outward_when_the_precision_falls():
    with WorkingPrecision(200):
        third = Interval.around(arb(1) / 3)
    with WorkingPrecision(10):
        results = [third.negated().negated(), third.plus(Interval.around(0)), third.times(Interval.around(1))]
    assert all(inside(mp.mpf(1) / 3, result) for result in results)


@pytest.mark.parametrize("ball", [arb.nan(), arb("inf", "inf"), arb("-inf", "inf"), arb(0, "inf")])
def test_a_ball_that_says_nothing_allows_every_sign(ball):
    assert Interval.around(ball).signs == {-1, 0, 1}


def test_ranges_of_terms():
    checked = 0
    for rng in seeds(600):
        term, sides = random_term(rng, 3), {name: rng.choice(INTERVALS) for name in "xy"}
        with WorkingPrecision(rng.choice([20, 160])):
            found = Ranges({symbol(name): interval for name, (interval, _) in sides.items()}).of(term)
        for _ in range(5):
            point = {name: rng.choice(members) for name, (_, members) in sides.items()}
            with suppress(NoValue, Unsure):
                assert inside(term_value(term, point), found), (rng, write(term), point)
                checked += 1
    assert checked > 1500


def test_taylor_forms_and_slopes():
    checked = 0
    for rng in seeds(400):
        term, width = random_term(rng, 3), Fraction(1, rng.choice([1, 4, 64]))
        corner = {name: rng.choice(VALUES) for name in "xy"}
        widths = {"x": width, "y": rng.choice([0, width])}
        corner["y"] = corner["y"] if widths["y"] else Fraction(round(corner["y"]))
        try:
            with WorkingPrecision(160):
                box = {n: arb(rational(c)).union(arb(rational(c + widths[n]))) for n, c in corner.items()}
                form = Interval.around(taylor_form(term, box, rng.randint(2, MAX_ORDER)))
                rate = Interval.around(slope(term, box, "x"))
        except NotAnalytic:
            continue
        for _ in range(4):
            point = {n: real(c + widths[n] * Fraction(rng.choice([0, 0, 1, 3, 4, 4]), 4)) for n, c in corner.items()}
            with suppress(Unsure):
                value = value_or_none(term, point)
                # A constant without a value, such as sqrt(log(1/2)), leaves nothing to enclose.
                assert value is not None or any(not each.free for each in term.all_atoms), (rng, write(term))
                if value is not None:
                    assert inside(value, form), (rng, write(term), point)
                    assert inside(term_value(derivative(term, "x"), point), rate), (rng, write(term), point)
                    checked += 1
    assert checked > 500


def test_the_full_expansion_of_a_polynomial():
    for rng in seeds(150):
        factors = ["x", "y", "z", "(x - y)", "(1 + z)", "pi", "sqrt(2)"]
        parts = (f"{rng.randint(-9, 9)}/7*{'*'.join(rng.choices(factors, k=rng.randint(1, 4)))}" for _ in range(5))
        term = read(" + ".join(["x**5", *parts]))
        sides = {name: (rng.choice(VALUES), Fraction(1, rng.choice([1, 4, 64]))) for name in "xyz"}
        with WorkingPrecision(160):
            box = {n: arb(rational(c)).union(arb(rational(c + width))) for n, (c, width) in sides.items()}
            assert is_polynomial(term)
            form, rate = (Interval.around(centred_form(term, box, along)) for along in (None, "x"))
        for _ in range(6):
            point = {n: real(c + w * Fraction(rng.choice([0, 0, 1, 2, 4, 4]), 4)) for n, (c, w) in sides.items()}
            with suppress(Unsure):
                assert inside(term_value(term, point), form), rng
                assert inside(term_value(derivative(term, "x"), point), rate), rng


@pytest.mark.parametrize("text", ["abs(x)", "sqrt(x**2)", "1/x", "log(x)", "sin(x)/x", "x**(3/2)", "gamma(x)"])
def test_no_taylor_form_across_a_kink_or_a_pole(text):
    with pytest.raises(NotAnalytic):
        taylor_form(read(text), {"x": arb(0, 1)}, 3)


def test_a_series_that_arb_cuts_short_is_refused(monkeypatch):
    monkeypatch.setattr(ctx, "cap", 3)
    with pytest.raises(NotAnalytic):
        taylor_form(read("1 - exp(x)*x**4"), {"x": arb(0, 2)}, 4)
