from fractions import Fraction

import pytest

from tests.algebra import oracle
from tests.algebra.oracle import NoValue, Unsure, mp, random_term, real, seeds, sign, term_value
from truncverify.algebra.effort import at_most
from truncverify.algebra.factoring import vanishes
from truncverify.algebra.interval import ABOVE_ZERO
from truncverify.algebra.limits import limit
from truncverify.algebra.notation import read, write
from truncverify.algebra.ranges import Ranges
from truncverify.algebra.terms import Unsupported, constant, symbol


def signs_of(term):
    return Ranges({symbol("p"): ABOVE_ZERO}).of(term).signs


def limit_of(text, end, side):
    return limit(read(text), "x", end and read(end), side, signs_of)


@pytest.mark.parametrize(
    ("text", "end", "side", "value"),
    [
        ("sin(x)/x", "0", 1, "1"),
        ("abs(x)/x", "0", -1, "-1"),
        ("x*log(x)", "0", 1, "0"),
        ("(exp(x) - 1 - x - x**2/2)/x**3", "0", -1, "1/6"),
        ("exp(-1/x)/x**9", "0", 1, "0"),
        ("atan(1/x)", "0", -1, "-pi/2"),
        ("x*sin(1/x)", "0", 1, "0"),
        ("(log(x) - log(p))/(x - p)", "p", 1, "1/p"),
        ("(gamma(x) - 1)/(x - 1)", "1", 1, "digamma(1)"),
        ("exp(x*log(1 + a/x))", None, -1, "exp(a)"),
        ("sqrt(x**2 + x) + x", None, 1, "-1/2"),
        ("x**2*(1 - x*normal_cdf(-x)/normal_pdf(x))", None, -1, "1"),
        ("x*normal_cdf(x)/normal_pdf(x)", None, 1, "-1"),
        ("x*exp(-p*x)", None, -1, "0"),
    ],
)
def test_finite_limits(text, end, side, value):
    found, infinite = limit_of(text, end, side)
    assert not infinite
    assert vanishes(found - read(value))


@pytest.mark.parametrize(
    ("text", "end", "side", "signs"),
    [
        ("1/x", "0", -1, {-1}),
        ("log(x)", "0", 1, {-1}),
        ("exp(p*x) - x**9", None, -1, {1}),
        ("x + sin(x)", None, 1, {-1}),
    ],
)
def test_infinite_limits(text, end, side, signs):
    found, infinite = limit_of(text, end, side)
    assert infinite
    assert signs_of(found) == signs


@pytest.mark.parametrize(
    ("text", "end"),
    [
        ("sin(x)", None),
        ("sin(1/x)", "0"),
        ("x*(1 + cos(x))", None),
        ("exp(a*x)", None),
        ("a*x", None),
        ("x/(x + a)", "0"),
        ("atan(a/x)", "0"),
        ("x*gamma(x)", "0"),
        ("integral(1/t, t, 1, x)", None),
    ],
)
def test_no_limit_is_claimed_where_there_is_none_or_it_depends_on_a_sign(text, end):
    with pytest.raises(Unsupported):
        limit_of(text, end, 1)


def test_random_limits_are_approached(monkeypatch):
    # Far out, exponentials need no guard against ties: only sizes are compared.
    monkeypatch.setitem(oracle._OPERATIONS, "exp", lambda x: mp.exp(x if abs(x) < 1e15 else oracle._within(x, 0)))
    for name, function in (("sin", mp.sin), ("cos", mp.cos), ("atan", mp.atan), ("normal_cdf", mp.ncdf)):
        monkeypatch.setitem(
            oracle._OPERATIONS, name, lambda x, f=function: f(x if abs(x) < 1e30 else oracle._within(x, 0))
        )
    checked = 0
    for rng in seeds(400):
        term, side = random_term(rng, 3, names="x"), rng.choice([1, -1])
        end = rng.choice([None, None, 0, 0, 1, Fraction(-1, 2)])
        gaps = [mp.mpf(10) ** -n for n in (3, 6, 12)]
        try:
            values = [term_value(term, {"x": -side / gap if end is None else real(end) + side * gap}) for gap in gaps]
            with at_most(100_000):
                found, infinite = limit(term, "x", None if end is None else constant(end), side, signs_of)
            value = term_value(found, {})
        except (NoValue, Unsure, Unsupported):
            continue
        if not values[2] and any(each.kind == "exp" for each in term.all_atoms):
            continue  # Huge exponentials have cancelled, and taken every digit with them.
        case = rng, write(term), end, side, write(found)
        if infinite:
            assert sign(values[2] - values[1]) == sign(value), case
            assert abs(values[2] - values[1]) > 0.3 * abs(values[1] - values[0]), case
        else:
            errors = [abs(each - value) for each in values]
            assert errors[2] < 1e-5 or errors[2] < 0.95 * max(errors[:2]), case
        checked += 1
    assert checked > 150
