"""No claim is both proved and violated. The search runs with its pruning off, so that only the checker stops it."""

from fractions import Fraction

import pytest

from tests.algebra.oracle import VALUES, random_text, seeds
from tests.checker.scenes import accepted, certificate, claim, search, status, switch_off_pruning
from truncverify.evaluate.precise import Evaluator, Undefined, Unknown
from truncverify.expression.build import build

# A statement and its domain, each with a place for a shift d: true at d = 0, and false at the point for small d > 0.
SHARP = [
    ("log(1 + x) >= x - (1/2 - {d})*x**2", "x >= 0", "{d}/10"),
    ("log(1 + x) >= x - x**2/2", "x >= -{d}", "-{d}"),
    ("exp(x) >= 1 + (1 + {d})*x", "x > -5", "{d}"),
    ("x*(1 - x) <= 1/4 - {d}", "0 < x < 1", "1/2"),
    ("sin(x) <= x", "x >= -{d}", "-{d}"),
    ("atan(x) < pi/2 - {d}", "x > 0", "2/{d}"),
    ("sqrt(1 - x) >= 0", "x <= 1 + {d}", "1 + {d}"),
    ("x*log(x) >= -1/e + {d}", "x > 0", "1/e"),
    ("cosh(x) <= exp((1/2 - {d})*x**2)", "x >= 0", "{d}"),
    ("normal_cdf(-x) <= (1 - {d})*normal_pdf(x)/x", "x > 0", "2/sqrt({d})"),
    ("diff(sigmoid(x), x) <= 1/4 - {d}", "x > -9", "0"),
    ("integral(1/(1 + t**2), t, 0, x) <= (1 - {d})*x", "x >= 0", "{d}"),
    ("abs(x - 1) + abs(x + 1) >= 2 + {d}", "x < 3", "1/3"),
    ("exp(x) - 2*x > 0.6137 + {d}**(1/8)", "0 <= x <= 1", "log(2)"),
]


@pytest.mark.parametrize("row", SHARP, ids=lambda row: row[0])
def test_true_claims_shifted_past_their_edge_are_not_proved(row, monkeypatch):
    def shifted(shift):
        statement, domain, point = (text.format(d=f"({shift})") for text in row)
        return claim(statement, domain), {"x": point}

    data = certificate(shifted(0)[0], {"x": "1/2"})
    assert accepted(data)
    switch_off_pruning(monkeypatch, blind=False)
    for shift in ("1/100", "1e-20"):
        text, point = shifted(shift)
        assert status(text, point) in ("fails", "undefined")
        assert not accepted(
            data | {"claim": data["claim"] | {"statement": text.statement, "assume": list(text.assume)}}
        )
        assert search(text, 3000) is None


def expression(rng, depth, names):
    def special(rng, depth):
        first, second = expression(rng, depth, names), expression(rng, min(depth, 1), names)
        ends = [rng.choice([*names, "0", "0", "1", "-1"]), rng.choice([*names, *names, "1", "oo"])]
        return rng.choice(
            [
                f"({first} if {condition(rng, names)} else {second})",
                f"diff({first}, x, {rng.choice([1, 1, 2])})",
                f"diff({first}*abs(x), x)",
                f"integral({expression(rng, depth, 'tt' + names)}, t, {', '.join(rng.sample(ends, 2))})",
                f"({second})**({rng.choice(names)})",
                f"abs({first})",
            ]
        )

    return random_text(rng, depth, names, special)


def condition(rng, names):
    relation = rng.choice(["<", "<=", ">", ">=", ">=", "==", "!="])
    return f"{random_text(rng, rng.choice([0, 0, 1]), names)} {relation} {rng.choice(['0', '0', '1', *names])}"


def assumptions_around(rng, point):
    found = []
    for name, value in point.items():
        for side, relation in ((1, ">"), (-1, "<")):
            if rng.random() < 0.6:
                gap = rng.choice([0, 0, 0, Fraction(1, 10), 1])
                found.append(f"{name} {relation}{'=' * (not gap or rng.random() < 0.5)} {value - side * gap}")
    return found + [condition(rng, "".join(point)) for _ in range(rng.choice([0, 0, 0, 1]))]


def barely_false_claim(rng):
    """A claim that is made to fail, or to be undefined, at a point; often at an end, a tie or a kink."""
    names = rng.choice(["x", "x", "xy"])
    point = {name: rng.choice([*VALUES, 0, 0, 0, 1]) for name in names}
    exact = {name: str(value) for name, value in point.items()}
    left = expression(rng, rng.choice([1, 2, 2, 3]), names)
    try:
        value = Evaluator({name: build(text) for name, text in exact.items()}, 64).ball(
            claim(f"{left} > 0").problem.statement.args[1]
        )
        near = Fraction(float(value)).limit_denominator(10**6)
        statement = rng.choice([f"{left} {relation} {near}" for relation in ("<", ">", "!=")])
        if not value.contains(near.numerator / near.denominator) and rng.random() < 0.8:
            statement = f"{left} {'>=' if float(value) < near else '<='} {near}"
    except Undefined:
        statement = rng.choice([f"({left})**2 >= 0", f"{left} == {left}", f"0*{left} < 1"])
    except (Unknown, IndexError, OverflowError):
        return None
    integers = [name for name in names if point[name] % 1 == 0 and rng.random() < 0.2]
    text = claim(
        statement, *assumptions_around(rng, point), *(f"{name} == {name}" for name in integers), integers=integers
    )
    return text if status(text, exact) in ("fails", "undefined") else None


@pytest.mark.parametrize("blind", [False, True])
def test_random_false_claims_are_neither_proved_nor_vacuous(blind, monkeypatch):
    switch_off_pruning(monkeypatch, blind=blind)
    tried = 0
    for rng in seeds(100):
        rng.seed(f"{rng} {blind}")
        if (text := barely_false_claim(rng)) is not None:
            assert search(text, 1200) is None, (rng, text)
            assert search(text, 200, vacuous=True) is None, (rng, text)
            tried += 1
    assert tried > 35
