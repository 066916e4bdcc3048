"""Each rule where it applies, and with each of its hypotheses failing.

Every target in ``FAILING`` is false. The rule must refuse, or leave a goal that the search cannot prove.
"""

import pytest

from tests.checker.scenes import REFUSALS, fact, goal, switch_off_pruning
from truncverify.algebra.balls import WorkingPrecision
from truncverify.algebra.notation import read
from truncverify.algebra.signs import ANY, NEGATIVE, NONNEGATIVE, NONZERO, NULL, POSITIVE
from truncverify.checker.context import PRECISION
from truncverify.checker.goal import Rejected
from truncverify.checker.proof import Step, check
from truncverify.checker.rules import RULES
from truncverify.checker.rules.algebraic import Span
from truncverify.checker.rules.calculus import End
from truncverify.search.proof.prover import Prover


def step(rule, *then, **arguments):
    return Step(rule, arguments, then)


def have(text, *then):
    return step("have", *then, fact=fact(text))


def cases(text, *then):
    return step("cases", *then, fact=fact(text))


def whole(text):
    return step("whole", term=read(text))


def name(variable, value, *then):
    return step("name", *then, variable=variable, value=read(value))


def substitute(variable, value):
    return step("substitute", variable=variable, value=read(value))


def subtract(weight, other, rest):
    return step("subtract", weight=fact(weight), fact=fact(other), rest=rest)


def square(part, *then):
    return step("square", *then, part=read(part))


def expand(*spans):
    return step("expand", spans=[Span(*(text and read(text) for text in span)) for span in spans])


def increasing(function, left, right, signs, inverse=False):
    return step("increasing", function=function, left=read(left), right=read(right), signs=signs, inverse=inverse)


def monotone(start, side, slope, value, *keep, by_limit=False, variable="x"):
    signs = {"side": side, "slope": slope, "value": value}
    start = start and read(start)
    return step("monotone", variable=variable, start=start, by_limit=by_limit, keep=[*map(fact, keep)], **signs)


def concave(low, high, weight="1", bend=NONNEGATIVE, value=NONNEGATIVE, by_limit=False):
    low, high = (End(end and read(end), by_limit) for end in (low, high))
    return step("concave", variable="x", low=low, high=high, weight=read(weight), bend=bend, value=value)


def stirling(order, argument, length, shift=0):
    return step("stirling", order=order, argument=read(argument), length=length, shift=shift)


def recurrence(order, argument):
    return step("recurrence", order=order, argument=read(argument))


def periodic(period, *then):
    return step("periodic", *then, variable="x", period=read(period))


def boxes(*steps):
    return step("boxes", steps=list(steps))


UNIT = ("x >= 0", "x <= 1")
APPLYING = {
    "have": (goal("exp(x) > 1 + x", "x < -2"), have("1 + x < 0")),
    "cases": (goal("abs(x) >= x"), cases("x >= 0")),
    "whole": (goal("n**2 >= n", integers="n"), whole("n")),
    "forget": (goal("x*y > 0", "x > 0", "y > 0", "z > 0"), step("forget", terms=[read("z")])),
    "name": (goal("x**2 >= 0"), name("u", "1/(1 + x**2)")),
    "substitute": (goal("x*y >= 0", "x == y**3"), substitute("x", "y**3")),
    "subtract": (goal("x**2 - 2*x + 2 > 0"), subtract("1 > 0", "(x - 1)**2 >= 0", POSITIVE)),
    "square": (goal("sqrt(1 + x**2) > x"), square("sqrt(1 + x**2)")),
    "expand": (goal("1 - x + x**2 > 0", *UNIT), expand(("x", "0", "1"))),
    "expand from above": (goal("x**2 - 3*x + 3 > 0", "x <= 1"), expand(("x", None, "1"))),
    "increasing": (goal("atan(x) > atan(y)", "x > y"), increasing("atan", "x", "y", POSITIVE)),
    "increasing, inverse": (goal("x > y", "exp(x) > exp(y)"), increasing("exp", "x", "y", POSITIVE, inverse=True)),
    "monotone": (goal("x > log(1 + x)", "x > 0"), monotone("0", POSITIVE, POSITIVE, NULL)),
    "monotone from a root": (goal("sqrt(x) + atan(x) >= 0", "x >= 0"), monotone("0", NONNEGATIVE, POSITIVE, NULL)),
    "monotone by a limit": (
        goal("x*log(x) < x", "x > 0", "x < 1"),
        monotone("0", POSITIVE, NEGATIVE, NULL, "x < 1", by_limit=True),
    ),
    "monotone from infinity": (
        goal("1/x > log(1 + 1/x)", "x > 0"),
        monotone(None, NEGATIVE, NEGATIVE, NULL, "x > 0", by_limit=True),
    ),
    "concave": (goal("log(1 + x) >= x*log(2)", *UNIT), concave("0", "1")),
    "concave, weighted": (goal("log(x) - x**3 + 2 >= 0", "x >= 1/2", "x <= 1"), concave("1/2", "1", "x")),
    "concave, an integral": (goal("integral(exp(-t), t, 0, x) >= x/2", *UNIT), concave("0", "1")),
    "stirling": (goal("log(x) - 1/(2*x) > polygamma(0, x)", "x > 0"), stirling(1, "x", 0)),
    "recurrence": (goal("gamma(x + 1) == x*gamma(x)", "x > 0"), recurrence(None, "x")),
    "periodic": (goal("sin(cos(x)) < 9/10", "x > 100"), periodic("2*pi")),
    "boxes": (goal("x**2 - x + 3/5 > 0", *UNIT), boxes("split x 1/2", "range", "split x 3/4", "range", "range")),
    "boxes by a face": (goal("exp(x) - x/2 >= 1", *UNIT), boxes("face x", "range")),
    "boxes by Taylor": (goal("x**2 - x + 26/100 > 0", *UNIT), boxes("taylor 3")),
}

FAILING = {
    "have: a false fact": (goal("x > 0"), have("x > 0")),
    "have: a weak fact for a strict one": (goal("x**2 > 0"), have("x**2 > 0")),
    "have: an undefined root": (goal("x >= 0"), have("sqrt(x) >= 0")),
    "have: an undefined quotient": (goal("x**2 > 0"), have("1/x**2 > 0")),
    "have: an undefined logarithm": (goal("x**2 > 0"), have("log(x)**2 + 1/x**2 > 0")),
    "have: a root that the target needs only to be defined": (goal("sqrt(x) > 0"), have("x**(-1/2) > 0")),
    "have: an undefined integral": (goal("x > 0"), have("integral(1/t, t, 1, x)**2 + 1/x**2 > 0")),
    "cases: an undefined term": (goal("x != 0"), cases("1/x > 0")),
    "cases: the boundary": (goal("abs(x) > 0"), cases("x > 0")),
    "whole: a real variable": (goal("x**2 >= x"), whole("x")),
    "whole: a fraction": (goal("n**2 >= 2*n", integers="n"), whole("n/2")),
    "whole: a negative power": (goal("n <= 1", "n > 0", integers="n"), whole("1/n")),
    "whole: a root": (goal("(sqrt(n) - 1)*(sqrt(n) - 2) >= 0", "n >= 0", integers="n"), whole("sqrt(n) - 1")),
    "forget: gains nothing": (goal("x > 1", "x > 0"), step("forget", terms=[read("x")])),
    "name: taken by the target": (goal("x > 0"), name("x", "1")),
    "name: taken by a fact": (goal("x > 0", "y > 1"), name("y", "0")),
    "name: taken by the integers": (goal("x**2 >= x", integers="n"), name("n", "x")),
    "name: taken by its value": (goal("x > 0"), name("u", "u + 1")),
    "name: an undefined value": (goal("x != 0"), name("u", "1/x")),
    "substitute: not equal": (goal("x > 0"), substitute("x", "1")),
    "substitute: an undefined value": (goal("x**2 > 0", "x*y**2 == 0"), substitute("x", "1/y**2")),
    "substitute: a value that is equal only where it is defined": (
        goal("x >= 0"),
        substitute("x", "sqrt(x**3)/sqrt(x)"),
    ),
    "subtract: weak signs": (goal("x**2 > 0"), subtract("1 > 0", "x**2 >= 0", NULL)),
    "subtract: a weak weight": (goal("x**2 > 0"), subtract("x**2 >= 0", "1 > 0", NULL)),
    "subtract: the weight's sign": (goal("x > 0"), subtract("x > 0", "1 > 0", NULL)),
    "subtract: the fact's sign": (goal("x > 0"), subtract("1 > 0", "x > 0", NULL)),
    "subtract: the rest's sign": (goal("x**2 > 1"), subtract("1 > 0", "x**2 >= 0", POSITIVE)),
    "subtract: undefined factors": (goal("x >= 0"), subtract("sqrt(x) >= 0", "sqrt(x) >= 0", NULL)),
    "square: a negative part": (goal("-1 - x**2 > 0"), square("-2 - x**2")),
    "square: too small a part": (goal("sqrt(x**2 + 1) > x + 1"), square("sqrt(x**2 + 1)")),
    "square: a tie": (goal("abs(x) > x"), square("abs(x)")),
    "square: not a lower bound": (goal("2 + x**2 < 0"), square("2 + x**2")),
    "square: not zero": (goal("2*abs(x) == 0"), square("abs(x)")),
    "square: an undefined part": (goal("x >= 0"), square("sqrt(x)")),
    "expand: a negative coefficient": (goal("x**2 - x + 1/5 > 0", *UNIT), expand(("x", "0", "1"))),
    "expand: zero at a closed low end": (goal("x + x**2 > 0", *UNIT), expand(("x", "0", "1"))),
    "expand: zero at a closed high end": (goal("2 - x - x**2 > 0", *UNIT), expand(("x", "0", "1"))),
    "expand: a false low bound": (goal("x + x**2 >= 0", "x >= -1"), expand(("x", "0", None))),
    "expand: a false high bound": (goal("2 - x - x**2 >= 0", "x >= 0"), expand(("x", "0", "1"))),
    "expand: bounds that coincide": (goal("x > a", "x >= a", "x <= a"), expand(("x", "a", "a"))),
    "expand: no bound": (goal("x + 1 > 0"), expand(("x", None, None))),
    "expand: not a power": (goal("x - 1 > 0", "2*x > 1"), expand(("2*x", "1", None))),
    "expand: not a polynomial": (goal("x + 1 > 0"), expand(("x**2", "0", None))),
    "expand: an undefined power": (goal("x + 1 > 0"), expand(("sqrt(x)", "0", None))),
    "increasing: not listed": (goal("sin(x) > sin(y)", "x > y"), increasing("sin", "x", "y", POSITIVE)),
    "increasing: gamma": (goal("gamma(x) > gamma(y)", "x > y", "y > 0"), increasing("gamma", "x", "y", POSITIVE)),
    "increasing: log left of 0": (goal("log(x) > log(y)", "x > y"), increasing("log", "x", "y", POSITIVE)),
    "increasing: not shown": (goal("exp(x) > exp(y)", "x >= y"), increasing("exp", "x", "y", POSITIVE)),
    "increasing: undefined": (goal("x != 0"), increasing("atan", "1/x**2", "0", POSITIVE)),
    "monotone: the side": (goal("x + atan(x) >= 0"), monotone("0", NONNEGATIVE, POSITIVE, NULL)),
    "monotone: no direction": (goal("x + atan(x) > 0", "x != 0"), monotone("0", NONZERO, POSITIVE, NULL)),
    "monotone: the slope": (goal("sin(x) >= 0", "x >= 0"), monotone("0", NONNEGATIVE, NONNEGATIVE, NULL)),
    "monotone: the value": (goal("x + atan(x) > 1", "x > 0"), monotone("0", POSITIVE, POSITIVE, NONNEGATIVE)),
    "monotone: a closed start": (goal("x + atan(x) > 0", "x >= 0"), monotone("0", NONNEGATIVE, POSITIVE, NULL)),
    "monotone: a weak slope": (goal("x*y**2 > 0", "x > 0"), monotone("0", POSITIVE, NONNEGATIVE, NULL)),
    "monotone: a pole on the way": (goal("-1/x > 0", "x > 1"), monotone("-1", POSITIVE, POSITIVE, POSITIVE)),
    "monotone: a jump on the way": (
        goal("-abs(x)/x > 0", "x > 1 - y**2"),
        monotone("-1 - y**2", POSITIVE, NULL, POSITIVE),
    ),
    "monotone: a jump of atan": (goal("atan(x) + atan(1/x) < 0", "x > 1"), monotone("-1", POSITIVE, NULL, NEGATIVE)),
    "monotone: undefined at the start": (
        goal("atan(1/x) + atan(x) - pi/2 > 0", "x > 0"),
        monotone("0", POSITIVE, NULL, POSITIVE),
    ),
    "monotone: an undefined start": (
        goal("x > 0", "x > y**2 - 1"),
        monotone("sqrt(y**2 - 1)", POSITIVE, POSITIVE, NONNEGATIVE),
    ),
    "monotone: a moving start": (goal("x > 0"), monotone("x - 1", POSITIVE, POSITIVE, NONNEGATIVE)),
    "monotone: a fact at x alone": (goal("x**2 - 4*x > 0", "x > 3"), monotone("0", POSITIVE, POSITIVE, NULL)),
    "monotone: a kept fact that fails on the way": (
        goal("x**2 - 4*x > 0", "x > 3"),
        monotone("0", POSITIVE, POSITIVE, NULL, "x > 3"),
    ),
    "monotone: a kept fact that is undefined on the way": (
        goal("x**2 - 4*x > 0", "x > 3"),
        monotone("0", POSITIVE, POSITIVE, NULL, "sqrt(x - 3) >= 0"),
    ),
    "monotone: whole only at the ends": (
        goal("x**3/3 - x**2/2 >= 0", "x >= 0", integers="x"),
        monotone("0", NONNEGATIVE, NONNEGATIVE, NULL),
    ),
    "monotone: infinity without a limit": (goal("exp(x) > 1"), monotone(None, POSITIVE, POSITIVE, NULL)),
    "monotone: an infinite limit": (goal("x < 0"), monotone(None, NEGATIVE, POSITIVE, NEGATIVE, by_limit=True)),
    "monotone: an infinite limit's sign": (
        goal("-x*y > 0", "y > 0"),
        monotone(None, POSITIVE, NEGATIVE, ANY, by_limit=True),
    ),
    "monotone: a limit that is not the value": (
        goal("x + atan(x) > 0", "x >= 0"),
        monotone("0", NONNEGATIVE, POSITIVE, NULL, by_limit=True),
    ),
    "monotone: the limit's value": (goal("exp(x) > 1"), monotone(None, POSITIVE, POSITIVE, NONNEGATIVE, by_limit=True)),
    "monotone: a name of the limits' own": (
        goal("x > 0"),
        monotone(None, POSITIVE, NULL, POSITIVE, by_limit=True, variable="X'"),
    ),
    "concave: convex": (goal("x**2 >= x", *UNIT), concave("0", "1")),
    "concave: the low end": (goal("2*x - x**2 >= 1/2", *UNIT), concave("0", "1")),
    "concave: the high end": (goal("1/2 - x**2 >= 0", *UNIT), concave("0", "1")),
    "concave: beyond an end": (goal("x >= x**2", "x >= 0"), concave("0", "1")),
    "concave: a closed end": (goal("x > x**2", *UNIT), concave("0", "1", bend=POSITIVE)),
    "concave: constant": (goal("(x - x**2)*y**2 > 0", "x > 0", "x < 1"), concave("0", "1")),
    "concave: a negative weight": (goal("x**2 >= x", *UNIT), concave("0", "1", "-1")),
    "concave: a weight that vanishes": (goal("x**2 >= x", *UNIT), concave("0", "1", "0")),
    "concave: a kink": (goal("abs(2*x - 1) - 1 + x - x**2 >= 0", *UNIT), concave("0", "1")),
    "concave: a pole": (goal("5 - 1/(2*x - 1)**2 >= 0", *UNIT), concave("0", "1")),
    "concave: a moving end": (goal("(x - y)*(y + 1 - x) >= 0", "x >= y"), concave("y", "2*x - y", value=NULL)),
    "concave: infinity without a limit": (goal("x >= x**2", "x >= 0"), concave("0", None)),
    "concave: an infinite limit": (goal("x >= x**2", "x > 0"), concave("0", None, by_limit=True)),
    "concave: whole only at the ends": (goal("x**3 - x**4/2 <= 0", *UNIT, integers="x"), concave("0", "1")),
    "stirling: the other side": (goal("log(x) - 1/(2*x) < polygamma(0, x)", "x > 0"), stirling(1, "x", 0)),
    "stirling: the sign": (goal("log(x) - 1/(2*x) <= polygamma(0, x)", "x > 0"), stirling(1, "x", 0)),
    "stirling: left of 0": (goal("log(x) - 1/(2*x) > polygamma(0, x)"), stirling(1, "x", 0)),
    "recurrence: another equation": (goal("gamma(x + 1) == gamma(x)", "x > 0"), recurrence(None, "x")),
    "recurrence: a strict sign": (goal("gamma(x + 1) > x*gamma(x)", "x > 0"), recurrence(None, "x")),
    "periodic: half a period": (goal("sin(x) >= 0"), periodic("pi")),
    "periodic: no period": (goal("sin(x) + 7 - x > 0"), periodic("2*pi")),
    "periodic: zero": (goal("cos(x) > 0"), periodic("0")),
    "periodic: negative": (goal("cos(x) > 0"), periodic("-2*pi")),
    "periodic: a moving period": (goal("cos(x*y) > 0"), periodic("2*pi/y")),
    "periodic: not linear": (goal("cos(x**2/100) > 0"), periodic("2*pi")),
    "periodic: a fact is not kept": (goal("cos(x) > 0", "x > 7"), periodic("2*pi")),
    "periodic: whole numbers": (goal("sin(x)**2 > 0", integers="x"), periodic("2*pi")),
    "cover: no claim": (goal("x > 0"), step("cover", part=0, steps=["range"])),
    "boxes: the wrong sign": (goal("x**2 - x + 1/5 > 0", *UNIT), boxes("range")),
    "boxes: a box left over": (goal("x < 3/4", *UNIT), boxes("split x 1/2", "range")),
    "boxes: a half left over": (goal("3/4 - x > 0", *UNIT), boxes("split x 1/2", "range")),
    "boxes: no steps": (goal("x > 1", *UNIT), boxes()),
    "boxes: the cut itself": (goal("x**2 > 0", "x >= -1", "x <= 1"), boxes("split x 0", "range", "range")),
    "boxes: a cut that is not exact": (goal("(3*x - 1)**2 > 0", *UNIT), boxes("split x 1/3", "range", "range")),
    "boxes: a cut outside": (goal("x > 1/2", *UNIT), boxes("split x 2", "range", "range")),
    "boxes: not monotone": (goal("x**2 - x + 1/5 > 0", *UNIT), boxes("face x", "range")),
    "boxes: a face outside the facts": (
        goal("x - 3/4 > 0", *UNIT, "y >= 0", "y <= 1", "x*y + x > 1/2"),
        boxes("face x", "range"),
    ),
    "boxes: a face across a pole": (goal("-1/x > 0", "x >= -1", "x <= 1"), boxes("face x", "range")),
    "boxes: a face at infinity": (goal("1 - x > 0", "x >= 0"), boxes("face x", "range")),
    "boxes: Taylor across a kink": (goal("1/2 - abs(x) + x > 0", "x >= -1", "x <= 3"), boxes("taylor 2")),
    "boxes: Taylor's remainder": (goal("1/2 - x**9 > 0", "x >= -1", "x <= 1"), boxes("taylor 8")),
    "boxes: an order that Arb cuts": (goal("1/2 - x**12 > 0", "x >= -1", "x <= 1"), boxes("taylor 11")),
    "boxes: not a lower bound": (goal("x == 0", *UNIT), boxes("face x", "range")),
    "substitute: a quotient": (goal("x**2 + y**2 > 0", "x*y == z"), substitute("x", "z/y")),
    "square: a root in the part": (goal("x >= 0"), square("x + sqrt(x)")),
    "increasing: undefined, inverse": (goal("x != 0"), increasing("exp", "1/x**2", "0", POSITIVE, inverse=True)),
    "monotone: a quotient as the start": (
        goal("x >= 0", "x*y**2 >= z**2"),
        monotone("z**2/y**2", NONNEGATIVE, POSITIVE, NONNEGATIVE),
    ),
    "monotone: a start that runs away": (
        goal("x**2 - 4*x > 0", "x > 10/3"),
        monotone("30 - 9*x", POSITIVE, POSITIVE, NONNEGATIVE),
    ),
    "monotone: flat where the slope has no formula": (
        goal("sqrt(abs(x) + x) > 0", "x > -1"),
        monotone("-2", POSITIVE, POSITIVE, NULL),
    ),
    "monotone: a pole at a start that is a variable": (
        goal("x - 1/x > 0", "x > y", "y == 0"),
        monotone("y", POSITIVE, POSITIVE, POSITIVE),
    ),
    "unfold: no claim": (goal("x > 0"), step("unfold", branches=[], antiderivatives=[])),
}


@pytest.fixture(autouse=True)
def precision():
    with WorkingPrecision(PRECISION):
        yield


@pytest.mark.parametrize(("start", "proof"), APPLYING.values(), ids=APPLYING)
def test_a_rule_applies(start, proof):
    assert check(start, proof).step is proof


@pytest.mark.parametrize(("start", "attempt"), FAILING.values(), ids=FAILING)
def test_a_rule_proves_nothing_when_a_hypothesis_fails(start, attempt, monkeypatch):
    switch_off_pruning(monkeypatch, blind=False)
    try:
        left = [each for each in RULES[attempt.rule](start, **attempt.arguments) if not each.evident]
    except REFUSALS:
        return
    assert any(Prover(each).search(500) is None for each in left)


@pytest.mark.parametrize(
    ("case", "needed"),
    [
        ("substitute: a quotient", "y != 0"),
        ("increasing: undefined", "x != 0"),
        ("monotone: flat where the slope has no formula", "abs(x) + x > 0"),
    ],
)
def test_a_side_condition_is_asked_for_even_where_the_other_goals_are_hard(case, needed):
    start, attempt = FAILING[case]
    assert fact(needed) in [each.target for each in RULES[attempt.rule](start, **attempt.arguments)[:-1]]


def test_concave_needs_a_second_derivative_of_an_integral():
    """The root is 0 throughout, so the target is x**2 - x, and the formula for its bend is defined nowhere."""
    gap = "3*x - 3*x**2 - 1"
    root = f"sqrt(abs({gap}) + {gap})"
    start = goal(f"integral({root.replace('x', 't')} - 1, t, x**2, x) >= 0", *UNIT)
    asked = [each.target for each in RULES["concave"](start, **concave("0", "1").arguments)]
    assert fact(f"abs({gap}) + {gap} > 0") in asked


def test_every_rule_is_tried():
    # cover and instance have files of their own.
    assert {attempt.rule for _, attempt in FAILING.values()} == set(RULES) - {"instance"}
    assert {proof.rule for _, proof in APPLYING.values()} == set(RULES) - {"unfold", "cover", "instance"}


def test_each_goal_needs_exactly_one_proof():
    start, proof = goal("sqrt(1 + x**2) + abs(x) > 2*x"), cases("x >= 0", square("sqrt(1 + x**2)"))
    check(start, proof)
    with pytest.raises(Rejected, match="no proof"):
        check(start, cases("x >= 0"))
    with pytest.raises(Rejected, match="more proofs"):
        check(start, cases("x >= 0", *proof.then, *proof.then))
