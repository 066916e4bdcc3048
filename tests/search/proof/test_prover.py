"""What the search finds. Each proof goes through its certificate, so the checker has the last word."""

import json
import os
import subprocess
import sys
import time

import numpy as np
import pytest

from truncverify.algebra.notation import read
from truncverify.checker.certificate import make_certificate, replay
from truncverify.checker.proof import first_goal
from truncverify.reading.claim import ClaimText
from truncverify.search.proof.numerics import Points
from truncverify.search.proof.partial import partial_proof
from truncverify.search.proof.prover import Prover
from truncverify.search.refutation.judge import point_text
from truncverify.search.refutation.refuter import Refuter

WORK = 90_000
KL = "(p*log(p/q) + (1 - p)*log((1 - p)/(1 - q)))"
UNIT_SQUARE = ["0 < p < 1", "0 < q < 1"]

TRUE = {
    "free scale": ("abs(x - alpha*log(1 + x/alpha)) <= x**2/(2*alpha)", ["x >= 0", "alpha > 0"]),
    "Hoeffding's lemma": ("log(1 - p + p*exp(t)) - p*t <= t**2/8", ["0 <= p <= 1"]),
    "Pinsker": (f"{KL} >= 2*(p - q)**2", UNIT_SQUARE),
    "Bennett": ("(1 + u)*log(1 + u) - u >= u**2/(2 + 2*u/3)", ["u >= 0"]),
    "tight at infinity": ("x/(1 + x**2)*normal_pdf(x) < 1 - normal_cdf(x) < normal_pdf(x)/x", ["x > 0"]),
    "strict at an open end": ("sin(x) < x", ["x > 0"]),
    "slack on the whole line": ("exp(x) > 2*x + 3/5", []),
    "two touching points": ("exp(x) <= 1 + x + (E - 2)*x**2", ["x <= 1"]),
    "an irrational turning point": ("x*log(x) >= -1/E", ["x > 0"]),
    "a nearly sharp constant": ("catoni_truncation_gap(x, alpha) <= 0.098*x**2/alpha", ["x >= 0", "alpha > 0"]),
    "a variable exponent": ("(1 + x)**r >= 1 + r*x", ["x > -1", "r >= 1"]),
    "conjugate exponents": ("a*b <= a**p/p + b**q/q", ["a > 0", "b > 0", "p > 1", "1/p + 1/q == 1"]),
    "parity": ("x**(2*n) >= 0 >= x**(2*n + 1)", ["x < 0"], ["n"]),
    "vast powers": ("(1 + x + y)**200 + (x - y)**100 > 1", ["x > 0", "y > 0"]),
    "a vast power, differentiated": ("(1 + x)**1000 >= 1 + 1000*x", ["x >= 0"]),
    "square roots": ("a*x + b*y <= sqrt(a**2 + b**2)*sqrt(x**2 + y**2)", []),
    "symmetry": ("a*b*c <= ((a + b + c)/3)**3", ["a >= 0", "b >= 0", "c >= 0"]),
    "a curved side condition": ("x*y <= 1/2", ["x**2 + y**2 <= 1"]),
    "an equation": ("x + y <= sqrt(2)", ["x**2 + y**2 == 1"]),
    "bounds on absolute values": ("v - m <= 2*c", ["abs(v) <= c", "abs(m) <= c"]),
    "a nuisance parameter": ("sigmoid(m) > alpha", ["b > 0", "alpha > 0", "alpha <= logistic_mass1(m, b)"]),
    "a box in three variables": ("x*y - sin(z) + exp(x*z) > 0.1", ["0 <= x <= 1", "0 <= y <= 1", "0 <= z <= 1"]),
    "a kink": ("abs(diff(x**2/2 if abs(x) <= d else d*(abs(x) - d/2), x)) <= d", ["d > 0"]),
    "a guarded branch": ("(-x*log(x) if x > 0 else 0) <= 1 - x", ["x >= 0"]),
    "a disjunction": ("x <= 0 or log(x) < x", []),
    "an antiderivative": (f"{KL} == integral((t - p)/(t*(1 - t)), t, p, q)", UNIT_SQUARE),
    "an improper integral": ("integral(exp(s*t)*normal_pdf(t), t, -oo, oo) == exp(s**2/2)", []),
    "an integral with no closed form": ("integral(exp(t**2), t, 0, x) >= x", ["x >= 0"]),
    "an identity with a constant": ("atan(x) + atan(1/x) == pi/2", ["x > 0"]),
    "the variance rises": ("truncnorm_V(s, r) <= truncnorm_V(t, r)", ["r < s", "s < t"]),
    "zero at both ends": ("sin(x) >= 2*x/pi", ["0 <= x <= pi/2"]),
    "contact of high order": ("(sin(x)/x)**2 + tan(x)/x > 2", ["0 < x < pi/2"]),
    "Stirling's series": ("factorial(n) < sqrt(2*pi*n)*(n/E)**n*exp(1/(12*n))", ["n >= 1"], ["n"]),
    "the recurrence of gamma": ("gamma(x + 2) > gamma(x + 1)", ["x > 0"]),
    "a period": ("sin(cos(x)) < cos(sin(x))", []),
    "boxes, as written": (
        "sin(x)*sin(x**2/pi)**20 + sin(y)*sin(2*y**2/pi)**20 <= 1.81",
        ["0 <= x <= 3", "0 <= y <= 3"],
    ),
    "boxes for one link": (
        "0 <= x*exp(-(x - y)**2)*sin(3*y)**20 < 2.01 - sin(x*y)**40/200",
        ["0 <= x <= 2", "0 <= y <= 2"],
    ),
    "a logarithm in a case": ("x**x >= x", ["x > 0"]),
    "closed ends of a weight": ("a**t*b**(1 - t) <= t*a + (1 - t)*b", ["a > 0", "b > 0", "0 <= t <= 1"]),
    "multiples of two facts": ("a*x + b*y + c*z <= 1", ["a**2 + b**2 + c**2 <= 1", "x**2 + y**2 + z**2 <= 1"]),
    "a sum of squares": ("(a**2 + b**2 + c**2)**2 >= 3*(a**3*b + b**3*c + c**3*a)", []),
    "a far turning point": ("log(x) <= 40*x**(1/100)", ["x > 0"]),
    "a whole period": ("sin(pi/2 + 2*pi*n) == 1", [], ["n"]),
    "an equation with a minimum": ("1/h + h*s <= 2*sqrt(s) + L", ["s > 0", "L > 0", "h == min(1/L, 1/sqrt(s))"]),
    "a kink at a root": ("diff(-cos(sqrt(2*x)) if sqrt(2*x) <= pi else 1, x)**2 >= 0", ["x > 0"]),
    "contact at the golden ratio": (
        "2*(x**2*log(x**2) + (1 - x**2)*log(1 - x**2)) <= (1 + sqrt(5))*x*(x*log(x) + (1 - x)*log(1 - x))",
        ["1/4 < x < 3/4"],
    ),
    "whole numbers": ("n**2 >= n and abs(2*n - 1) >= 1", [], ["n"]),
    "a gap between whole numbers": ("n >= m + 1", ["n > m"], ["n", "m"]),
}
CONTRADICTORY = [
    (["x < y", "y < z", "z < x"], []),
    (["exp(x) <= x"], []),
    (["sin(x) + cos(x) > 3/2"], []),
    (["2*x == 1"], ["x"]),
]


def claim(statement, assume, integers=()):
    return ClaimText(statement, tuple(assume), integers=tuple(integers))


def replayed(text, proof, point):
    return replay(json.loads(json.dumps(make_certificate(text, proof, point)))).verdict


@pytest.mark.parametrize("name", TRUE)
def test_a_true_claim_is_proved(name):
    text = claim(*TRUE[name])
    proof = Prover(first_goal(text.problem)).search(WORK)
    assert proof is not None
    assert replayed(text, proof, point_text(Refuter(text.problem).admissible_point())) == "proved"


@pytest.mark.parametrize(("assume", "integers"), CONTRADICTORY)
def test_contradictory_assumptions_are_shown_to_be(assume, integers):
    text = claim("x > 5", assume, integers)
    proof = Prover(first_goal(text.problem, vacuous=True)).search(WORK)
    assert proof is not None
    assert replayed(text, proof, None) == "vacuous"


def test_a_search_takes_up_where_it_stopped():
    goal = first_goal(claim(*TRUE["Pinsker"]).problem)
    at_once, in_parts = Prover(goal), Prover(goal)
    assert in_parts.search(500) is None
    assert in_parts.search(WORK) == at_once.search(WORK) is not None
    assert in_parts.work == at_once.work


def test_the_deadline_stops_a_search():
    prover = Prover(first_goal(claim(*TRUE["Pinsker"]).problem), deadline=time.monotonic() - 1)
    assert prover.search(WORK) is None
    assert prover.timed_out


def test_a_failed_proof_points_at_the_narrow_dip_that_stopped_it():
    prover = Prover(first_goal(claim("exp(x) - 2*exp(-1e12*(x - 0.3137)**2) > 0", ["0 <= x <= 1"]).problem))
    assert prover.search(WORK) is None
    assert any(abs(point["x"] - 0.3137) < 1e-5 for point in prover.stubborn_points())


def test_an_unfinished_search_keeps_the_parts_that_it_proved():
    prover = Prover(first_goal(claim("exp(x) >= 1 + x and sin(x) + sin(sqrt(2)*x) != 2", []).problem))
    assert prover.search(20_000) is None
    proved, left = partial_proof(prover.root)
    assert any(each.kind == "exp" for goal in proved for each in goal.target.term.atoms)
    assert left
    assert all(any(each.kind == "sin" for each in goal.target.term.atoms) for goal in left)


_WORK_OF_EACH = """
import json, sys
from truncverify.checker.proof import first_goal
from truncverify.reading.claim import ClaimText
from truncverify.search.proof.prover import Prover
work = {}
for statement, assume in json.load(sys.stdin):
    prover = Prover(first_goal(ClaimText(statement, tuple(assume)).problem))
    prover.search(90_000)
    work[statement] = prover.work
print(json.dumps(work))
"""


def test_the_work_does_not_depend_on_the_process_or_on_earlier_claims():
    claims = [entry for entry in TRUE.values() if len(entry) == 2][::2]

    def work(claims, hash_seed):
        environment = os.environ | {"PYTHONHASHSEED": hash_seed}
        command = [sys.executable, "-c", _WORK_OF_EACH]
        return json.loads(subprocess.check_output(command, input=json.dumps(claims), text=True, env=environment))

    assert work(claims, "1") == work(claims[::-1], "2")


def test_ends_that_cannot_be_written_out_end_the_search_quietly():
    text = claim("sin(x*y) + sin(x) < 1.9", ["0 <= x <= exp(exp(60))", "exp(-exp(60)) <= y <= 1"])
    assert Prover(first_goal(text.problem)).search(10_000) is None


def test_a_term_has_no_values_where_there_are_no_points():
    points = Points({"x": np.zeros(0)}, 0)
    assert [len(points.floats(read(text))) for text in ("2", "x + 1", "integral(exp(t**2), t, 0, x)")] == [0, 0, 0]


def test_a_singular_end_may_depend_on_a_variable_that_the_target_lacks():
    text = claim("x + 1 - y <= exp(y - x)", ["y <= (1 if x < 100 else -1)/3", "x >= y*log(y)", "sqrt(x) <= y"])
    proof = Prover(first_goal(text.problem)).search(WORK)
    assert proof is not None
    assert replayed(text, proof, {"x": "0", "y": "1/4"}) == "proved"
