import random
import re
import time
from contextlib import suppress
from fractions import Fraction
from functools import cache

import pytest

from truncverify.algebra.balls import WorkingPrecision
from truncverify.algebra.notation import read, write
from truncverify.algebra.signs import NONNEGATIVE, POSITIVE, RELATION_OF
from truncverify.algebra.terms import Singular
from truncverify.checker.context import PRECISION, Context, Fact
from truncverify.checker.goal import Goal
from truncverify.checker.proof import Checked, Step, check, first_goal
from truncverify.checker.rules import RULES
from truncverify.evaluate.precise import Evaluator, Undefined, Unknown
from truncverify.explanation.argument import MAX_STEPS, Argument
from truncverify.explanation.formulas import TOO_LONG, Formulas
from truncverify.explanation.proofs import explain, explain_partial
from truncverify.expression.build import build
from truncverify.expression.graph import number
from truncverify.reading.claim import ClaimText
from truncverify.reading.names import Names
from truncverify.result_text import proof_lines
from truncverify.search.proof.prover import Prover

CLAIMS = [
    ("y - log(1 + y) <= y**2/2", "y >= 0"),
    ("abs(x - a*log(1 + x/a)) <= x**2/(2*a)", "x >= 0", "a > 0"),
    ("log(1 - p + p*exp(t)) - p*t <= t**2/8", "0 <= p <= 1"),
    ("p*log(p/q) + (1 - p)*log((1 - p)/(1 - q)) >= 2*(p - q)**2", "0 < p < 1", "0 < q < 1"),
    ("x/(1 + x**2)*normal_pdf(x) < 1 - normal_cdf(x) < normal_pdf(x)/x", "x > 0"),
    ("truncnorm_mean(mu, 0, oo) > 0",),
    ("diff(truncnorm_log_mass(mu, a, b), mu) == truncnorm_mean(mu, a, b) - mu", "a < b"),
    ("exp(x) >= 1 + x",),
    ("cosh(x) <= exp(x**2/2)",),
    ("exp(d)/(1 + d)**(1 + d) <= exp(-d**2/3)", "0 < d <= 1"),
    ("abs(log(1 - x)) <= 3*x/2", "0 < x <= 0.5828"),
    ("x <= a + b*sqrt(a) + b**2", "a >= 0", "b >= 0", "0 <= x <= a + b*sqrt(x)"),
    ("a*c + b*d <= sqrt(a**2 + b**2)*sqrt(c**2 + d**2)",),
    ("v - m <= 2*d", "abs(v) <= d", "abs(m) <= d"),
    ("0 <= cubic_truncation_d1(x, a) <= a/x", "x > 0", "a > 0"),
    ("integral(t*normal_pdf(t), t, 0, x) <= x**2/2", "x >= 0"),
    ("a*log(a/b) + c*log(c/d) >= (a + c)*log((a + c)/(b + d))", "a > 0", "b > 0", "c > 0", "d > 0"),
]
GRID = [Fraction(sign * n, 8) for n in (0, 1, 2, 3, 4, 5, 7, 8, 9, 12, 16, 21, 24, 40) for sign in (1, 1, -1)]
DEFINITION = re.compile(r"(?:where|Let) `(\w+\(\w+\)) == ([^`]*)`")


@cache
def proof_of(statement, *assumptions, vacuous=False):
    with WorkingPrecision(PRECISION):
        goal = first_goal(ClaimText(statement, assumptions).problem, vacuous=vacuous)
        return check(goal, Prover(goal, time.monotonic() + 100).search(300_000))


def told(*claim, **options):
    return list(proof_lines(explain(proof_of(*claim, **options))))


def flat(steps):
    return [text for step in steps for text in (step.text, *flat(step.steps))]


def context_of(*facts):
    return Context().adding(Fact(read(text), POSITIVE) for text in facts)


def points_in(context, variables, count=3):
    facts = [build(f"{write(term)} {RELATION_OF[signs]} 0") for term, signs in context.facts.items()]
    names, chance = sorted(set(variables).union(*(fact.free for fact in facts))), random.Random(0)
    for _ in range(150):
        evaluator = Evaluator({name: number(chance.choice(GRID)) for name in names}, 128)
        with suppress(Undefined, Unknown):
            if count and all(map(evaluator.holds, facts)):
                count -= 1
                yield evaluator
        if not count:
            return


def read_back(checked, monkeypatch):
    """Each formula of the readable proof at points of its region: how many hold, and those that do not."""
    printed, formula = {}, Formulas.formula

    def recording(self, text):
        printed[formula(self, text), self.context] = None
        return formula(self, text)

    with monkeypatch.context() as patch:
        patch.setattr(Formulas, "formula", recording)
        page = "\n".join(flat(explain(checked)))
    names, held, wrong = Names({}, dict(DEFINITION.findall(page))), 0, []
    unshown = re.findall(r"`(\w+\()\w+\)` is too long", page)
    for text, context in printed:
        if text == TOO_LONG or text not in page or text.strip("`-") == "oo" or any(name in text for name in unshown):
            continue
        expr = names.read(text.strip("`"), "proof")
        for evaluator in points_in(context, expr.free):
            try:
                if not re.search("[<>=]", text):
                    evaluator.value(expr)
                elif evaluator.holds(expr):
                    held += 1
                else:
                    wrong.append((text, evaluator.point))
            except Undefined:
                wrong.append((text, evaluator.point, "undefined"))
            except Unknown:
                pass
    return held, wrong


@pytest.mark.parametrize("claim", CLAIMS, ids=lambda claim: claim[0])
def test_every_formula_is_true_as_printed(claim, monkeypatch):
    held, wrong = read_back(proof_of(*claim), monkeypatch)
    assert wrong == []
    assert held > 0


def test_reading_back_notices_a_wrong_formula(monkeypatch):
    monkeypatch.setattr(Formulas, "signed", lambda self, term: self.term(term * 2))
    assert read_back(proof_of(*CLAIMS[0]), monkeypatch)[1]


def test_a_monotone_function_takes_two_lines():
    assert told(*CLAIMS[0]) == [
        "- It is enough to show g(y) >= 0, where g(y) = y**2/2 + log(1 + y) - y.",
        "- Now g(0) = 0, and g'(y) = y**2/(1 + y) >= 0 for y > 0, so g(y) >= 0.",
    ]


def test_a_turning_point_needs_no_cases():
    assert told("exp(x) >= 1 + x")[1:] == [
        "- Now g(0) = 0, and g'(x) = exp(x) - 1 has the sign of x or is zero, so g(x) >= 0."
    ]


def test_an_evident_claim_shows_why():
    assert "(b - a)**2 >= 0" in told("a**2 + b**2 >= 2*a*b")[0]
    assert told("diff(x**3, x) == 3*x*x") == ["- Both sides simplify to 3*x**2."]


def test_a_vacuous_claim_ends_in_a_contradiction():
    assert told("x > 5", "x > 1", "x < 0", vacuous=True) == ["- No point satisfies these conditions."]
    assert "contradicts" in told("x > 5", "exp(x) <= x", vacuous=True)[-1]


def test_names_of_the_claim_are_not_reused():
    text = ClaimText("h(g) <= g**2/2", ("g >= 0",), {"h(t)": "t - log(1 + t)"})
    assert "`g1(g) >= 0`" in explain(proof_of("g - log(1 + g) <= g**2/2", "g >= 0"), text)[0].text


def test_every_rule_has_its_own_words():
    assert {rule for rule in RULES if not hasattr(Argument, f"_by_{rule}")} == {"forget"}


@pytest.mark.parametrize(
    ("text", "facts", "written"),
    [
        ("log(p - 1)", ["1 - p"], "log(1 - p)"),
        ("log(p - 1)", [], "log(abs(p - 1))"),
        ("log(a + x) - log(a)", ["a", "x"], "log(1 + x/a)"),
        ("log(8/d)", ["d"], "log(8/d)"),
        ("y - 1 + 1/(1 + y)", [], "y**2/(1 + y)"),
        ("exp(a)*exp(b)/exp(c)", [], "exp(a + b - c)"),
        ("x*normal_pdf(x)/(2*y)", [], "x*normal_pdf(x)/(2*y)"),
        ("normal_cdf(x)/normal_pdf(x)", [], "normal_cdf(x)/normal_pdf(x)"),
        ("normal_pdf(m - a)**2", [], "normal_pdf(m - a)**2"),
        ("1/sqrt(2*pi)", [], "1/sqrt(2*pi)"),
        ("-1/(x - 1)", ["1 - x"], "1/(1 - x)"),
        ("x**(3/2)/4 - 0.001", ["x"], "x**(3/2)/4 - 0.001"),
    ],
)
def test_terms_are_written_as_people_write_them(text, facts, written):
    assert Formulas(context_of(*facts)).term(read(text)) == written


def random_text(chance, depth):
    if depth == 0:
        return chance.choice(["x", "y", "p", "(1 - p)", "(x - y)", "2", "3/7", "pi", "sqrt(2)", "(1 + x)"])
    forms = ["({} + {})", "({} - {})", "{}*{}", "{}/({})", "(log(abs({})) - log(abs({})))", "exp({}/9)*{}"]
    forms += ["normal_pdf({})*{}", "normal_cdf({0})/normal_pdf({0}) - {1}", "sqrt(abs({}))*{}", "({})**2*{}"]
    return chance.choice(forms).format(*(random_text(chance, chance.randrange(depth)) for _ in range(2)))


def test_writing_keeps_the_value_of_random_terms():
    chance, compared = random.Random(1), 0
    context = context_of("x", "p", "1 - p")
    at = Evaluator({"x": number(Fraction(5, 7)), "y": number(Fraction(13, 11)), "p": number(Fraction(2, 9))}, 200)
    for _ in range(400):
        try:
            term = read(random_text(chance, 3))
        except Singular:
            continue
        if (text := Formulas(context).value(term)) != TOO_LONG:
            assert at.ball(build(text.strip("`"))).overlaps(at.ball(build(write(term)))), text
            compared += 1
    assert compared > 350


def test_a_region_has_chains_and_no_weaker_bounds():
    context = context_of("x", "1 - x", "y - x")
    facts = [Fact(read(text), POSITIVE) for text in ("x", "1 - x", "3 - x", "y - x")]
    assert Formulas(context).region(facts) == "`0 < x < 1` and `x < y`"


def test_a_huge_term_is_not_written():
    huge = Fact(read("(1 + a + b + c)**12 - 10**3000*a*b*c"), NONNEGATIVE)
    assert Formulas(Context()).statement(huge) == TOO_LONG
    assert Formulas(Context()).value(read("10**3000*a")) == TOO_LONG


def test_a_huge_proof_is_cut_short():
    def tree(depth):
        goal = Goal(Context(), Fact(read(f"x - {depth}"), POSITIVE))
        step = Step("cases", {"fact": Fact(read(f"y{depth}"), POSITIVE)})
        return Checked(goal, step, (tree(depth - 1),) * 2) if depth else Checked(goal, None)

    lines = flat(explain(tree(12)))
    assert len(lines) < 2 * MAX_STEPS
    assert any("The certificate has the remaining steps" in line for line in lines)


def test_what_is_left_has_its_region():
    proved = Goal(context_of("-x"), Fact(read("exp(x) - x"), POSITIVE))
    left = Goal(context_of("x", "2 - x"), Fact(read("gamma(x) - 1/2"), POSITIVE))
    assert flat(explain_partial([proved], [left])) == [
        "Proved: `x < exp(x)` where `x < 0`.",
        "Left to prove: `gamma(x) > 1/2` where `0 < x < 2`.",
    ]
    both = [Goal(context_of("x", "y"), left.target), Goal(context_of("x", "-y"), left.target)]
    assert flat(explain_partial(both[:1], both[1:]))[::2] == [
        "Throughout, `x > 0`.",
        "Left to prove: `gamma(x) > 1/2` where `y < 0`.",
    ]
    assert explain_partial([], [first_goal(ClaimText("x > 0").problem)]) == ()


def test_a_split_with_no_point_on_either_side_is_told():
    assume = ("-1 < x <= 4", "-1/2 < y", "sqrt(x) <= y", "x*y == 1", "atan(y)/(-1) >= 0", "x*y >= 0")
    goal = first_goal(ClaimText("x > 0", assume).problem, vacuous=True)
    with WorkingPrecision(PRECISION):
        steps = explain(check(goal, Prover(goal).search(50_000)))
    assert steps[-1].text == "No point satisfies these conditions."
