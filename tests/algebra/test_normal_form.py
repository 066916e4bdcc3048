"""Each operation's result is defined and right wherever its input is."""

from contextlib import suppress
from fractions import Fraction

import pytest

from tests.algebra.oracle import (
    NoValue,
    Unsure,
    close,
    expr_value,
    holds,
    mp,
    random_point,
    random_term,
    random_text,
    seeds,
    term_value,
    value_or_none,
)
from truncverify.algebra import functions
from truncverify.algebra.calculus import derivative, substitute
from truncverify.algebra.effort import at_most
from truncverify.algebra.factoring import factor, lowest_terms, vanishes
from truncverify.algebra.notation import read, write
from truncverify.algebra.terms import Singular, Unsupported, constant
from truncverify.checker.goal import all_conditions
from truncverify.expression.build import build


def samples(rng, value, count=6):
    """Points at which a function of a point has a value, with that value."""
    for _ in range(count):
        point = random_point(rng)
        try:
            found = value(point)
        except (NoValue, Unsure):
            continue
        yield point, found


def agreements(term, expected, digits=40):
    count = 0
    for point, value in expected:
        with suppress(Unsure):
            found = value_or_none(term, point)
            assert found is not None, f"{write(term)} is undefined at {point}"
            assert close(value, found, digits), f"{write(term)} at {point}"
            count += 1
    return count


def test_the_normal_form_has_the_value_of_the_expression():
    checked = 0
    for rng in seeds(500):
        text = random_text(rng, rng.choice([2, 3, 4]))
        expected = list(samples(rng, lambda point, text=text: expr_value(build(text), point)))
        try:
            checked += agreements(read(text), expected)
        except Singular:
            assert not expected, text
        except Unsupported:
            pass
    assert checked > 1000


def test_factors_multiply_back_and_those_under_roots_are_not_negative():
    checked = 0
    for rng in seeds(120):
        first, second, third = (random_term(rng, 2) for _ in range(3))
        term = first * second + first * third * rng.choice([first, second, 1])
        expected = list(samples(rng, lambda point, term=term: term_value(term, point)))
        checked += agreements(factor(term).expand(), expected) + agreements(lowest_terms(term), expected)
        assert not vanishes(term) or all(value == 0 for _, value in expected)
        for base, power in factor(term).factors:
            assert isinstance(power, int) or all(term_value(base, point) >= 0 for point, _ in expected)
    assert checked > 600


def test_substitution():
    checked = 0
    for rng in seeds(300):
        term, value = random_term(rng, 3), random_term(rng, rng.choice([0, 1, 2]))
        expected = list(
            samples(rng, lambda p, term=term, value=value: term_value(term, p | {"x": term_value(value, p)}))
        )
        try:
            checked += agreements(substitute(term, "x", value), expected)
        except Singular:
            assert not expected, rng
        except Unsupported:
            pass
    assert checked > 500


def difference_quotient(term, point):
    if not all(holds(fact, point) for fact in all_conditions(term, smooth=True)):
        raise NoValue
    step = mp.mpf("1e-8")
    near, far = (
        (term_value(term, point | {"x": point["x"] + h}) - term_value(term, point | {"x": point["x"] - h})) / (2 * h)
        for h in (step, 2 * step)
    )
    if not close(near, far, 9):
        raise Unsure
    return (4 * near - far) / 3


def test_derivatives_where_the_conditions_for_smoothness_hold():
    checked = 0
    for rng in seeds(200):
        term = random_term(rng, 3)
        expected = samples(rng, lambda point, term=term: difference_quotient(term, point), count=3)
        checked += agreements(derivative(term, "x"), expected, digits=12)
    assert checked > 200


def test_written_terms_are_read_back():
    same = checked = 0
    for rng in seeds(300):
        term = random_term(rng, 3)
        again = read(write(term))
        same += again == term
        expected = list(samples(rng, lambda point, term=term: term_value(term, point), count=2))
        as_written = samples(rng, lambda point, term=term: expr_value(build(write(term)), point), count=2)
        checked += agreements(again, expected) + agreements(term, as_written)
    assert same > 290
    assert checked > 500


@pytest.mark.parametrize(
    ("text", "value", "result"),
    [
        ("integral(x*t, t, 0, 1)", "t", "integral(t*s, s, 0, 1)"),
        ("integral(x*exp(x), x, 0, x)", "2*t", "integral(s*exp(s), s, 0, 2*t)"),
        (
            "integral(integral(x*t + s, s, 0, t), t, 0, x)",
            "t + t_",
            "integral(integral((t + t_)*a + b, b, 0, a), a, 0, t + t_)",
        ),
    ],
)
def test_substitution_captures_no_variable(text, value, result):
    point = {"t": mp.mpf(2), "t_": mp.mpf(-3)}
    found = substitute(read(text), "x", read(value))
    assert found.free == read(value).free
    assert found == read(result) or close(term_value(found, point), term_value(read(result), point))


@pytest.mark.parametrize("text", ["integral(exp(x*t), t, x, x**2)", "integral(sin(x)*x, x, 0, x)*x"])
def test_leibniz_rule(text):
    term, point = read(text), {"x": mp.mpf(1) / 3}
    assert close(term_value(derivative(term, "x"), point), difference_quotient(term, point), 12)


def test_roots_of_very_long_numbers_need_no_test_of_primality():
    number = 10**30000 + 1
    assert functions.abs_power(constant(4 * number), Fraction(1, 2)) ** 2 == constant(4 * number)
    assert read("log(1e30000)") == read("30000*log(10)")


def test_an_allowance_stops_arithmetic_and_then_ends():
    with pytest.raises(Unsupported, match="too much"), at_most(1000):
        read("(a + b + c)**20")
    assert len(read("(a + b + c)**20")) == 231
