"""The rule ``instance``: where it applies, with each hypothesis broken, and on random false goals."""

from collections import Counter
from contextlib import suppress

import pytest

from tests.algebra.oracle import NoValue, Unsure, random_point, random_term, seeds, term_value
from tests.checker.scenes import REFUSALS, fact, goal, switch_off_pruning
from tests.checker.test_random_steps import SIGNS, context_around, fails_at, precision, term_at  # noqa: F401
from truncverify.algebra.effort import at_most
from truncverify.algebra.notation import read
from truncverify.algebra.terms import symbol
from truncverify.checker.context import Fact
from truncverify.checker.goal import Goal
from truncverify.checker.rules.instances import Value, at_values, instance, lemma_goals
from truncverify.search.proof.prover import Prover


def lemma(conclusion, *facts, integers="", **values):
    given = [Value(name, read(text)) for name, text in values.items()]
    return {
        "label": "",
        "facts": [*map(fact, facts)],
        "integers": [*integers],
        "fact": fact(conclusion),
        "values": given,
    }


APPLYING = {
    "a value": (goal("log(x*y) <= x*y - 1", "x > 0", "y > 0"), lemma("log(t) <= t - 1", "t > 0", t="x*y")),
    "no values": (goal("exp(x) >= 1 + x"), lemma("exp(x) >= 1 + x")),
    "swapped names": (goal("atan(y) > atan(x)", "y > x"), lemma("atan(x) > atan(y)", "x > y", x="y", y="x")),
    "whole values": (goal("4*n**2 >= 2*n", integers="n"), lemma("k**2 >= k", integers="k", k="2*n")),
    "a bound name": (
        goal("integral(exp(s**2)*t, s, 0, 1) >= 0", "t >= 0"),
        lemma("integral(exp(t**2)*x, t, 0, 1) >= 0", "x >= 0", x="t"),
    ),
}
FAILING = {
    "a false lemma": (goal("x**2 >= x"), lemma("t**2 >= t", t="x")),
    "the goal's facts are not the lemma's": (goal("-x > 0", "x > 0"), lemma("x > 0", x="-x")),
    "the goal's whole numbers are not the lemma's": (goal("n**2/4 >= n/2", integers="n"), lemma("n**2 >= n", n="n/2")),
    "a hypothesis fails": (goal("x**3 >= 0"), lemma("t**3 >= 0", "t >= 0", t="x")),
    "a hypothesis without a value fails": (goal("x**3 >= 0"), lemma("x**3 >= 0", "x >= 0")),
    "impossible hypotheses": (goal("x > 0"), lemma("x > 0", "t > 1", "t < 0")),
    "a weak sign for a strict one": (goal("x**2 > 0"), lemma("t**2 >= 0", t="x")),
    "another term": (goal("x**2 - 1 >= 0"), lemma("t**2 >= 0", t="x")),
    "one value after another": (goal("x - y >= 0", "y > x"), lemma("x - y >= 0", "x >= y", x="y", y="x")),
    "a value that is not whole": (goal("x**2 >= x"), lemma("k**2 >= k", integers="k", k="x")),
    "a name that is not whole": (goal("k**2 >= k"), lemma("k**2 >= k", integers="k")),
    "an undefined value": (goal("x**2 > 0"), lemma("1/t > 0", "t > 0", t="1/x**2")),
    "a hypothesis undefined at the values": (goal("x**2 > 0"), lemma("u**2 > 0", "v/u > 0", u="x", v="x")),
    "a root in a hypothesis": (goal("x >= 0"), lemma("u >= 0", "sqrt(u) >= 0", u="x")),
    "a conclusion undefined at the values": (goal("x**2 > 0"), lemma("u**2 + v**2/u**2 > 0", u="x", v="0")),
    "an integral in a hypothesis": (
        goal("x >= 0"),
        lemma("u >= 0", "v*integral(sqrt(u)*exp(t**2), t, 0, 1) >= 0", u="x", v="0"),
    ),
    "two values": (goal("x > 0"), lemma("t > 0", "t > 0") | {"values": [Value("t", read("1")), Value("t", read("x"))]}),
}


def is_shown(start, arguments, work):
    try:
        return all(each.evident or Prover(each).search(work) for each in instance(start, **arguments))
    except REFUSALS:
        return False


@pytest.mark.parametrize(("start", "arguments"), APPLYING.values(), ids=APPLYING)
def test_it_applies(start, arguments):
    assert is_shown(start, arguments, 20_000)


@pytest.mark.parametrize(("start", "arguments"), FAILING.values(), ids=FAILING)
def test_it_proves_nothing_when_a_hypothesis_fails(start, arguments, monkeypatch):
    switch_off_pruning(monkeypatch, blind=False)
    assert not is_shown(start, arguments, 1500)


def test_a_step_on_a_false_goal_leaves_a_false_goal():
    """The lemma's own goals are judged at the values, and the others at the point."""
    outcomes = Counter()
    for rng in seeds(250):
        point = random_point(rng)
        with suppress(Unsure, NoValue, *REFUSALS), at_most(100_000):
            values = {name: rng.choice([symbol("x"), symbol("y"), random_term(rng, 1)]) for name in "xy"}
            there = {name: term_value(value, point) for name, value in values.items()}
            term, found = term_at(rng, there, 2, nearly_zero=0.3)
            conclusion = Fact(term, rng.choice([signs for signs in SIGNS if found not in signs]))
            start = Goal(context_around(rng, point), Fact(at_values(term, values), conclusion.signs))
            assert fails_at(start, point), rng
            facts = [Fact(random_term(rng, 2), rng.choice(SIGNS)) for _ in range(rng.randint(0, 2))]
            integers = ["x"] * (rng.random() < 0.1)
            left = instance(start, "", facts, integers, conclusion, [Value(*pair) for pair in values.items()])
            own = len(lemma_goals(facts, integers, conclusion))
            lemma_fails = any(not each.evident and fails_at(each, there) for each in left[:own])
            assert lemma_fails or any(not each.evident and fails_at(each, point) for each in left[own:]), rng
            outcomes[lemma_fails] += 1
    assert min(outcomes[True], outcomes[False]) > 30
