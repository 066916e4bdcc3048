"""Each cell of the table in docs/trust.md says what the code does, and is true by mpmath."""

import re
from inspect import signature
from itertools import pairwise, product
from pathlib import Path

import pytest

from tests.algebra.oracle import close, expr_value, inside, mp, term_value
from truncverify.algebra import stirling
from truncverify.algebra.interval import ABOVE_ZERO, REALS
from truncverify.algebra.notation import read
from truncverify.algebra.signs import ANY, RELATIONS
from truncverify.algebra.special import TABLE, special
from truncverify.algebra.terms import Unsupported, symbol
from truncverify.algebra.zero import is_zero
from truncverify.checker.rules import RULES
from truncverify.expression.build import build
from truncverify.formulas import FORMULAS

PAGE = (Path(__file__).parents[2] / "docs" / "trust.md").read_text()
U = symbol("u")


def table(heading):
    lines = PAGE[PAGE.index(heading) :].partition("\n\n")[0].splitlines()[2:]
    return [line.strip("| ").split(" | ") for line in lines]


def code(cell):
    return re.findall("`([^`]+)`", cell)


FACTS = {code(row[0])[0]: row[1:] for row in table("| Function | Derivative |")}
IDENTITIES = [text for _, cell in table("| Function | Identities |") for text in code(cell)]


def row_of(function):
    return special(read(function).atoms[0])


def values_of(function):
    places = [mp.mpf(n) / 16 for n in range(-128 if row_of(function).analytic == ANY else 1, 128)]
    return [expr_value(build(function), {"u": u}) for u in places]


def test_every_function_without_a_definition_is_listed():
    primitives = {name for name, row in FORMULAS.items() if row.definition is None}
    assert {function.partition("(")[0] for function in FACTS} == primitives == {*TABLE, "polygamma"}


@pytest.mark.parametrize("function", FACTS)
def test_derivative_and_domain(function):
    slope, analytic = read(code(FACTS[function][0])[0]), FACTS[function][1]
    assert row_of(function).slope(U) == slope
    assert row_of(function).analytic == (ANY if analytic == "everywhere" else RELATIONS[analytic.split()[1]])
    for u in map(mp.mpf, ("0.3", "2.5")):
        left, right = (expr_value(build(function), {"u": u + h}) for h in (mp.mpf("-1e-15"), mp.mpf("1e-15")))
        assert close((right - left) / mp.mpf("2e-15"), term_value(slope, {"u": u}), 20)


@pytest.mark.parametrize("function", FACTS)
def test_values(function):
    (text,), row = code(FACTS[function][2]), row_of(function)
    image = row.image(REALS if row.analytic == ANY else ABOVE_ZERO)
    for end, is_open, written, bracket in zip(
        image[:2], image[2:], text[1:-1].split(", "), text[0] + text[-1], strict=True
    ):
        expected = float(written.replace("oo", "inf") if "oo" in written else expr_value(build(written), {}))
        assert float(end) == pytest.approx(expected)
        assert not end.is_finite() or is_open == (bracket in "()")
    assert all(inside(value, image) for value in values_of(function))


def test_the_least_value_of_gamma():
    assert inside(mp.gamma(mp.findroot(mp.digamma, 1.46)), TABLE["gamma"].image(ABOVE_ZERO))


@pytest.mark.parametrize("function", FACTS)
def test_shape(function):
    shape = FACTS[function][3].split()[0]
    rises = [after - before for before, after in pairwise(values_of(function))]
    assert (shape == "increasing") == all(rise > 0 for rise in rises)
    assert (shape == "decreasing") == all(rise < 0 for rise in rises)
    assert shape != "convex" or rises == sorted(rises)
    assert row_of(function).increasing == (shape == "increasing" and not function.startswith("polygamma"))


@pytest.mark.parametrize("side", [1, -1])
@pytest.mark.parametrize("function", FACTS)
def test_behaviour_at_infinity(function, side):
    cell, tail = FACTS[function][4], row_of(function).tail
    assert (tail is not None) == (cell == "bounded" or "`" in cell)
    if cell.endswith("at `oo`") and side < 0:
        with pytest.raises(Unsupported):
            tail(U, side, 3)
    elif tail is not None:
        assert tail(U, side, 3)[0] == read(re.sub(r"\bs\b", f"({side})", code(cell)[0]) if "`" in cell else "0")
        point = {"u": mp.mpf(6 * side)}
        for length in (2, 5, 9):
            value, error = (term_value(part, point) for part in tail(U, side, length))
            assert abs(expr_value(build(function), point) - value) <= abs(error) + 1e-70


@pytest.mark.parametrize("order", range(5))
def test_stirlings_series_and_the_recurrence(order):
    for point in ({"u": mp.mpf(u)} for u in ("0.01", "0.6", "1", "3.5", "20")):
        for length, shift in product(range(7), (0, 1, 3)):
            assert term_value(stirling.remainder(order, U, length, shift), point) > 0
        for zero in (stirling.recurrence(order, U), stirling.recurrence(None, U)):
            first, *others = (term_value(part, point) for part in zero.monomials())
            assert close(first, -sum(others))


@pytest.mark.parametrize("identity", IDENTITIES)
def test_identities(identity):
    left, right = build(identity).args
    assert is_zero(left - right)
    for point in ({"a": mp.mpf("0.7"), "b": mp.mpf("-1.9")}, {"a": mp.mpf("-2.1"), "b": mp.mpf("0.2")}):
        assert close(expr_value(left, point), expr_value(right, point))


def test_every_rule_is_listed_with_its_arguments():
    listed = {code(rule)[0]: code(arguments) for rule, arguments, _ in table("| Rule | Arguments |")}
    assert listed == {name: list(signature(rule).parameters)[1:] for name, rule in RULES.items()}
