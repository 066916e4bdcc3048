"""The ranges, and the points drawn from them in floats and settled in them exactly."""

from fractions import Fraction

import numpy as np
import pytest

from truncverify.checker.witness import examine
from truncverify.expression.printing import to_text
from truncverify.reading.claim import ClaimText
from truncverify.search.refutation.landmarks import Landmarks
from truncverify.search.refutation.region import Region
from truncverify.search.refutation.settling import Settler
from truncverify.search.refutation.sweep import Sampler, Sweep, as_wishes

SOLVABLE = [
    ["0 < x < y < z <= 1"],
    ["1 <= x <= 1 + 1e-12"],
    ["abs(x - y) <= 1e-9", "3 < y < 4"],
    ["abs(x - 3) >= 100"],
    ["x**2 + y**2 + z**2 < 1"],
    ["y**2 < x"],
    ["x**2 - 5*x + 6 < 0"],
    ["x*y >= 3", "x > 0"],
    ["1/x > 1000"],
    ["x**3 < -27"],
    ["log(x) < -20"],
    ["exp(-x) <= y < 1e-3"],
    ["0.999 < sigmoid(x) < 0.9991"],
    ["2**x >= 1000", "sqrt(x) <= 4"],
    ["max(x, y) <= -50", "min(x, y) >= -51"],
    ["x < -20 or 30 < x < 31"],
    ["not (x <= 50 or x >= 51)"],
    ["p + q + r == 1", "p > 0", "q > 0", "r > 0"],
    ["x**2 + y**2 == 1", "y <= 0"],
    ["n > 1000*x", "0 < x < 1", "n < 2000"],
]


def region_of(assumptions, statement="0 < 1"):
    integers = ("n",) if any(text.startswith("n ") for text in assumptions) else ()
    return Region(ClaimText(statement, tuple(assumptions), integers=integers).problem)


def drawn(region, count=4000):
    sampler = Sampler(region, Landmarks(region))
    return Sweep(sampler, []).score(sampler.numbered(0, np.arange(count, dtype=float)))


@pytest.mark.parametrize("assumptions", SOLVABLE, ids=", ".join)
def test_points_are_built_inside_the_assumptions(assumptions):
    region = region_of(assumptions)
    scores = drawn(region)
    assert not region.unsolved
    assert scores.admissible.mean() > 0.5
    settled = [Settler(region).settle(as_wishes(region, point)) for point in scores.points[:, scores.admissible].T[:30]]
    statuses = [examine(region.problem, each.point).status for each in settled if each]
    assert len(statuses) >= 25
    assert set(statuses) == {"holds"}


def test_draws_reach_ends_corners_diagonals_scales_and_the_claims_constants():
    region = region_of(["0 <= x <= 1", "0 <= y <= 1", "z > 0"], "x + y + z != 0.7312")
    x, y, z = drawn(region, 50_000).points
    assert ((x == 1) & (y == 0)).any()
    assert ((x != y) & (abs(x - y) < 1e-9) & (x > 0.1) & (x < 0.4)).any()
    assert (x == 0.7312).any()
    assert ((x > 1 - 1e-12) & (x < 1)).any()
    assert z.min() < 1e-100 < 1e100 < z.max()
    assert np.histogram(x, bins=100, range=(0, 1))[0].min() > 50


@pytest.mark.parametrize("assumption", ["abs(x) >= 5", "x**2 == 2", "x == -1 or x == 7"])
def test_every_branch_is_drawn(assumption):
    scores = drawn(region_of([assumption]))
    assert 0.1 < (scores.points[0, scores.admissible] < 0).mean() < 0.9


@pytest.mark.parametrize(
    ("assumption", "wish", "value"),
    [
        ("x**2 == 2", -1, "-sqrt(2)"),
        ("(3*x - 1)**2 <= 0", 5, "1/3"),
        ("exp(x) == 3", 0, "log(3)"),
        ("0 < x <= 6.58", 9, "6.58"),
        ("0 < x < pi", 9, "3.14"),
    ],
)
def test_a_wish_settles_on_an_exact_value(assumption, wish, value):
    assert to_text(Settler(region_of([assumption])).settle({"x": Fraction(wish)}, digits=2).point["x"]) == value


def test_an_empty_range_has_no_point():
    assert Settler(region_of(["x > 1", "x <= 1"])).settle({"x": Fraction(1)}) is None
