import math
from fractions import Fraction

import pytest
from hypothesis import find, given, settings

from truncverify.errors import InputError
from truncverify.reading.claim import Claim, ClaimText
from truncverify.strategies import points

SEEDED = settings(derandomize=True, database=None, max_examples=60, deadline=None)


@pytest.mark.parametrize(
    ("assumptions", "admissible"),
    [
        (["0 < x < y < z < 1e-6"], lambda x, y, z: 0 < x < y < z < Fraction(1, 10**6)),
        (["x > 3", "abs(x - y) <= 1e-30"], lambda x, y: x > 3 and abs(x - y) <= Fraction(1, 10**30)),
        (["x > 0", "y > 0", "z > 0", "x + y + z == 1"], lambda x, y, z: min(x, y, z) > 0 and x + y + z == 1),
        (["x**2 + y**2 == 1", "x > 0"], lambda x, y: x * x + y * y == 1 and x > 0),
        (["0 < x < 9", "2 <= x*exp(x) <= 3"], lambda x: 2 <= x * math.exp(x) <= 3),
        (["1 < x < 1 + 1e-40"], lambda x: 1 < x < 1 + Fraction(1, 10**40)),
        (["x != 0", "x != 1"], lambda x: x not in (0, 1)),
    ],
)
def test_points_are_exact_admissible_and_varied(assumptions, admissible):
    seen = set()

    @SEEDED
    @given(points("x == x", *assumptions))
    def check(point):
        assert all(type(value) is Fraction for value in point.values())
        assert admissible(**point)
        seen.add(tuple(point.values()))

    check()
    assert len(seen) >= 15


@SEEDED
@given(points(Claim(ClaimText("n > x", ("n >= half",), {"half": "x/2"})), "x > 7", integers="n"))
def test_a_claim_takes_further_assumptions_and_integers(point):
    assert point["n"].denominator == 1
    assert 2 * point["n"] >= point["x"] > 7


def test_points_shrink_to_simple_numbers():
    assert find(points("x < y", "0 <= x <= 1", "y >= 2"), lambda _: True, settings=SEEDED) == {"x": 0, "y": 2}
    point = find(points("x < y", "x > 0", "y > 0"), lambda point: point["x"] > 2 * point["y"] > 1, settings=SEEDED)
    assert all(value.numerator < 1000 and value.denominator <= 10 for value in point.values())


def test_a_claim_without_variables_has_one_point():
    assert find(points("pi > 3"), lambda _: True, settings=SEEDED) == {}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("x > 0", "x > 1", "x < 0"), "no point"),
        (("x > 0", "x**2 == 2"), "no rational point"),
        (("x >",), "statement"),
        (("x > 0", ["x > 1"]), "string of its own"),
    ],
)
def test_bad_input_is_refused_at_once(arguments, message):
    with pytest.raises(InputError, match=message):
        points(*arguments)
