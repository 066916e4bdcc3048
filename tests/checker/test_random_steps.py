"""Contexts and rules on random input, judged by mpmath at sample points."""

from collections import Counter
from contextlib import suppress
from fractions import Fraction

import pytest

from tests.algebra.oracle import (
    VALUES,
    NoValue,
    Unsure,
    holds,
    inside,
    mp,
    random_point,
    random_term,
    real,
    seeds,
    sign,
    term_value,
    value_or_none,
)
from tests.checker.scenes import REFUSALS, fact, goal
from truncverify.algebra.balls import WorkingPrecision
from truncverify.algebra.effort import at_most
from truncverify.algebra.signs import ANY, NONNEGATIVE, NONZERO, NULL, POSITIVE, RELATIONS, plus, times
from truncverify.algebra.terms import constant, symbol
from truncverify.checker.context import PRECISION, Context, Fact
from truncverify.checker.goal import Goal
from truncverify.checker.rules import RULES
from truncverify.checker.rules.algebraic import Span
from truncverify.checker.rules.calculus import End

SIGNS = [signs for signs in RELATIONS.values() if signs != ANY]


@pytest.fixture(autouse=True)
def precision():
    with WorkingPrecision(PRECISION):
        yield


def term_at(rng, point, depth, nearly_zero=0.0):
    """A term that is defined at the point, and its sign there."""
    while True:
        term = random_term(rng, rng.randint(0, depth), rng.choice(["x", "xy", "xy"]))
        with suppress(NoValue, Unsure):
            if rng.random() < nearly_zero:
                term -= Fraction(int(mp.nint(term_value(term, point) * 60)), 60)
            return term, sign(term_value(term, point))


def context_around(rng, point):
    facts = []
    for name in "xy":
        for side in (1, -1):
            if rng.random() < 0.5:
                gap = rng.choice([0, 0, Fraction(1, 4), 1, 3])
                bound = Fraction(int(mp.nint(point[name] * 30)), 30) - side * gap
                facts.append(
                    Fact((symbol(name) - bound) * side, POSITIVE if gap and rng.random() < 0.5 else NONNEGATIVE)
                )
    for _ in range(rng.randint(0, 3)):
        term, found = term_at(rng, point, 2, nearly_zero=0.4)
        facts.append(Fact(term, rng.choice([signs for signs in SIGNS if found in signs])))
    rng.shuffle(facts)
    return Context().adding(facts[:2]).adding(facts[2:])


def contains(context, point):
    if context.empty or not all(holds(each, point) for each in context.facts.items()):
        return False
    values = ((value_or_none(term, point), interval) for term, interval in context.bounds.items())
    return all(value is not None and inside(value, interval) for value, interval in values)


def fails_at(each, point):
    if not contains(each.context, point) or not all(mp.isint(point[name]) for name in each.integers):
        return False
    value = value_or_none(each.target.term, point)
    return value is not None and sign(value) not in each.target.signs


def test_a_context_keeps_its_points_and_their_signs():
    checked = 0
    for rng in seeds(400):
        point = random_point(rng)
        with suppress(Unsure, *REFUSALS), at_most(100_000):
            context = context_around(rng, point)
            assert contains(context, point), rng
            for _ in range(4):
                term = term_at(rng, point, 2, nearly_zero=0.3)[0]
                if context.facts and rng.random() < 0.6:
                    term = term * rng.choice(list(context.facts)) + rng.choice([0, 0, *context.facts])
                found = sign(term_value(term, point))
                assert found in context.signs(term), rng
                assert sign(term_value(context.resolve(term), point)) == found, rng
                checked += 1
    assert checked > 1200


def test_factors_that_multiply_out_to_zero():
    product = "sqrt(abs(x) - x)*sqrt(abs(x) + x)"
    assert goal(f"{product} == 0", "y > 0").evident
    assert not goal("x > 0", f"{product} == 0").evident
    assert not goal("y > 0").given(fact(f"{product} >= 0")).context.empty


def random_arguments(rng, rule, start):
    """Arguments that are often nearly right."""
    target, facts = start.target, list(start.context.facts)
    parts = [*target.term.monomials(), *(arg for each in target.term.all_atoms for arg in each.args), *facts]

    def term():
        return rng.choice(parts) if parts and rng.random() < 0.5 else random_term(rng, rng.randint(0, 2))

    def likely_fact():
        chosen = term()
        known = start.context.signs(chosen)
        return Fact(chosen, known if known and known != ANY and rng.random() < 0.7 else rng.choice(SIGNS))

    def end(each, index):
        value = start.context.ranges.of(each)[index]
        exact = constant(Fraction(float(value))) if value.is_finite() and abs(value) < 1e9 else None
        return rng.choice([exact, exact, exact, None, term()])

    match rule:
        case "have" | "cases":
            return {"fact": likely_fact()}
        case "whole":
            return {"term": rng.choice([term(), symbol("x") - rng.choice(VALUES), symbol("x") * rng.randint(-2, 2)])}
        case "forget":
            return {"terms": [each for each in facts if rng.random() < 0.5]}
        case "name":
            return {"variable": rng.choice("uuuxy"), "value": term()}
        case "substitute":
            return {"variable": "x", "value": rng.choice([term(), symbol("x") - term()])}
        case "subtract":
            return {
                "weight": likely_fact(),
                "fact": likely_fact(),
                "rest": rng.choice([target.signs, NULL, NONNEGATIVE]),
            }
        case "square":
            return {"part": term()}
        case "expand":
            powers = [each.power(rng.choice([1, 1, 1, 2, Fraction(1, 2)])) for each in target.term.atoms]
            return {"spans": [Span(each, end(each, 0), end(each, 1)) for each in powers if rng.random() < 0.8]}
        case "increasing":
            function = rng.choice(["exp", "log", "log", "atan", "normal_cdf", "sin"])
            sides = {"left": term(), "right": term()}
            return {"function": function, **sides, "signs": rng.choice(SIGNS), "inverse": rng.random() < 0.5}
        case "concave":
            low, high = (
                End(place, place is None or rng.random() < 0.2) for place in map(end, [symbol("x")] * 2, (0, 1))
            )
            bend, value = (rng.choice([POSITIVE, NONNEGATIVE]) for _ in range(2))
            weight = rng.choice([constant(1), term()])
            return {"variable": "x", "low": low, "high": high, "weight": weight, "bend": bend, "value": value}
        case "boxes":
            return {"steps": random_cover(rng, 2)}
    side = rng.choice([signs for signs in SIGNS if len(signs & NONZERO) == 1])
    fitting = [(s, v) for s in SIGNS for v in SIGNS if plus(v, times(side, s)) <= target.signs]
    slope, value = rng.choice(fitting or [(POSITIVE, NULL)])
    begin = rng.choice([None, constant(0), constant(rng.choice(VALUES)), random_term(rng, 1, "y")])
    keep = [likely_fact() for _ in range(rng.choice([0, 0, 1]))]
    by_limit = begin is None or rng.random() < 0.2
    return {
        "variable": "x",
        "start": begin,
        "side": side,
        "slope": slope,
        "value": value,
        "by_limit": by_limit,
        "keep": keep,
    }


def random_cover(rng, depth):
    kind = rng.random() if depth else 1
    if kind < 0.3:
        cut = f"split {rng.choice('xy')} {Fraction(rng.randint(-8, 8), 4)}"
        return [cut, *random_cover(rng, depth - 1), *random_cover(rng, depth - 1)]
    if kind < 0.6:
        return [f"face {rng.choice('xy')}", *random_cover(rng, depth - 1)]
    return [rng.choice(["range", f"taylor {rng.randint(2, 8)}"])]


def false_goal(rng, point):
    term, found = term_at(rng, point, 3, nearly_zero=0.5)
    if rng.random() < 0.7:
        term, found = (-term, -1) if found > 0 else (term, found)
        signs = POSITIVE if found == 0 or rng.random() < 0.5 else NONNEGATIVE
    else:
        signs = rng.choice([signs for signs in SIGNS if found not in signs])
    integers = frozenset(name for name in "x" if mp.isint(point[name]) and rng.random() < 0.4)
    return Goal(context_around(rng, point), Fact(term, signs), integers)


def points_on_the_way(point, start, direction):
    """The point itself, and points strictly between it and the start."""
    yield point | {"x_": point["x"]}
    here = point["x"]
    end = -direction * mp.inf if start is None else term_value(start, point)
    steps = [mp.mpf(n) / 32 for n in range(1, 32)] + [s for n in range(6, 24, 2) for s in (2.0**-n, 1 - 2.0**-n)]
    places = [here + (mp.sign(end) * s / (1 - mp.mpf(s)) if start is None else (end - here) * s) for s in steps]
    for place in [w for w in map(real, VALUES) if min(here, end) < w < max(here, end)] + places:
        yield point | {"x_": place}
        yield point | {"x": place, "x_": place}


def crosses_zero(each, points):
    if each.target.signs != NONZERO:
        return False
    values = (value_or_none(each.target.term, point) for point in points if contains(each.context, point))
    return {sign(value) for value in values if value is not None} >= NONZERO


# The others need a whole claim, or a kind of term that a random goal seldom is.
@pytest.mark.parametrize(
    "rule", sorted(set(RULES) - {"unfold", "instance", "cover", "periodic", "stirling", "recurrence"})
)
def test_a_step_on_a_false_goal_leaves_a_false_goal(rule):
    outcomes = Counter()
    for rng in seeds(120):
        point = random_point(rng)
        try:
            with at_most(100_000):
                start = false_goal(rng, point)
                assert not start.evident, rng
                arguments = random_arguments(rng, rule, start)
                left = [each for each in RULES[rule](start, **arguments) if not each.evident]
            points = [point]
            with suppress(NoValue):
                if rule == "name" and arguments["variable"] not in start.variables:
                    points.insert(0, point | {arguments["variable"]: term_value(arguments["value"], point)})
                elif rule == "monotone":
                    points += points_on_the_way(point, arguments["start"], sum(arguments["side"]))
                elif rule == "concave":
                    points += points_on_the_way(point, arguments["low"].place, 1)
                    points += points_on_the_way(point, arguments["high"].place, -1)
            points = [{"u": mp.zero, "x_": mp.zero} | each for each in points]
            found = any(fails_at(each, p) for p in points for each in left)
            assert found or any(crosses_zero(each, points) for each in left), (rng, start.target, arguments)
            outcomes["false goal"] += 1
        except REFUSALS:
            outcomes["refused"] += 1
        except Unsure:
            pass
    assert outcomes["refused" if rule in ("boxes", "expand") else "false goal"] > 15
