import subprocess
import sys
import time
from fractions import Fraction

import pytest

from truncverify.checker.witness import examine
from truncverify.expression.build import build
from truncverify.reading.claim import ClaimText
from truncverify.search.refutation.examples import run_examples
from truncverify.search.refutation.judge import Finding, Found, point_text
from truncverify.search.refutation.landmarks import Landmarks
from truncverify.search.refutation.refuter import Refuter
from truncverify.search.refutation.region import Region
from truncverify.search.refutation.sweep import Sampler

KL = "(p*log(p/q) + (1 - p)*log((1 - p)/(1 - q)))"
NEAR_MISSES = {
    "limit at a tie": ("1 - p + p*exp(t) <= exp(p*t + (1/8 - 1e-13)*t**2)", "0 <= p <= 1"),
    "double limit": (f"{KL} >= (1 + 1e-12)*(p - q)**2/(2*max(p, q))", "0 < p < 1", "0 < q < 1"),
    "tie along a curve": (f"{KL} >= (1 + 1e-11)*log((1 - q)/q)/(1 - 2*q)*(p - q)**2", "0 < p < 1", "0.01 < q < 0.4"),
    "diagonal": ("abs(exp(-x**2) - exp(-y**2)) <= (sqrt(2/E) - 1e-13)*abs(x - y)",),
    "off by 1e-30": ("exp(x) >= 1 + x + (1/2 + 1e-30)*x**2", "x > 0"),
    "Gaussian tail": ("normal_cdf(-x)/normal_pdf(x) > 2/(x + sqrt(x**2 + 4 - 1e-12))", "x > 0"),
    "beyond float64": ("log(log(x)) <= 8", "x > 3"),
    "below float64": ("log(x) >= -1000", "0 < x <= 1"),
    "interior minimum": ("gamma(x) >= 0.88560319441089", "x > 0"),
    "homogeneous": ("a*b + b*c + c*d + d*f <= (cos(pi/6) - 1e-15)*(a**2 + b**2 + c**2 + d**2 + f**2)",),
    "along a constraint": ("x + 2*y + 3*z <= sqrt(14) - 1e-13", "x**2 + y**2 + z**2 <= 1"),
    "along an unsolved constraint": ("x + y <= 1.1342865808195", "x*exp(x) + y*exp(y) <= 2", "x > 0", "y > 0"),
    "invisible to floats": ("1 + 1e-50*x**2*(x - 5)*(x - 5.001) >= 1",),
    "on a sphere": ("x*y*z <= 1/sqrt(27) - 1e-12", "x**2 + y**2 + z**2 == 1"),
    "unsolved thin domain": ("x < 0.5", "abs(x*exp(x) - 1) <= 1e-25"),
    "spike": ("exp(-1e14*((x - 0.312)**2 + (y - 7.77)**2)) <= 1/2",),
    "spike at an unsolved root": ("2*x/(2 + x) + x*exp(-1e16*(x**3 + x - 1.1)**2) <= log(1 + x)", "x >= 0"),
    "kinks that meet": ("max(abs(x - 0.3), abs(y + x - 1.9), abs(z - x*y)) >= 1e-18",),
    "domain thinner than float64": ("exp(1e40*(x - 1)) - 2e40*(x - 1) >= 0.6138", "1 < x < 1 + 1e-40"),
    "beside a jump": ("(1 if x**3 + x < 0.77 else x**3 + x - 0.77 - 1e-9) >= 0", "0 < x < 1"),
    "false identity": ("log(exp(x) + 1) == x + log(1 + exp(-x)) + 1e-40*x",),
}


def problem_of(statement, *assumptions, integers=()):
    return ClaimText(statement, assumptions, integers=integers).problem


def search(problem, seed=0):
    refuter = Refuter(problem, seed)
    return refuter.quick() or refuter.deep()


@pytest.mark.parametrize("kind", NEAR_MISSES)
def test_a_near_miss_is_refuted_at_a_rational_point_that_reads_back(kind):
    problem = problem_of(*NEAR_MISSES[kind])
    witness = point_text(search(problem).settled.point)
    point = {name: build(text) for name, text in witness.items()}
    assert all(value.op == "number" for value in point.values())
    assert examine(problem, point).status == "fails"


@pytest.mark.parametrize(
    ("claim", "status", "witness"),
    [
        (("log(x) < x/E", "x > 0"), "fails", {"x": "exp(1)"}),
        (("sin(x) < 1", "0 < x < 3"), "fails", {"x": "pi/2"}),
        (("x + 2/x > 2*sqrt(2)", "x > 0"), "fails", {"x": "sqrt(2)"}),
        (("cos(x) > 1/2", "0 <= x <= pi/3"), "fails", {"x": "pi/3"}),
        (("x > 0", "x**2 == 2"), "fails", {"x": "-sqrt(2)"}),
        (("x**2 + y**2 + x*y - x - y/7 + 43/147 > 0",), "fails", {"x": "13/21", "y": "-5/21"}),
        (("pi < 3",), "fails", {}),
        (("1/(343*x**3 + 7*x - 30)**2 > 0", "0 < x < 3"), "undefined", {"x": "3/7"}),
        (("gamma(x)**2 > 0", "-7.5 < x < -6.2"), "undefined", {"x": "-7"}),
        (("diff(abs(x**2 - 0.49), x) <= 10", "0 < x < 1"), "undefined", {"x": "7/10"}),
    ],
)
def test_the_only_witness_is_found_exactly(claim, status, witness):
    finding = search(problem_of(*claim))
    assert (finding.examination.status, point_text(finding.settled.point)) == (status, witness)


def test_an_integer_witness_is_whole_and_short():
    (text,) = point_text(
        search(problem_of("(1 + 1/n)**n <= E - 1e-15", "n >= 1", integers=("n",))).settled.point
    ).values()
    assert Fraction(text).denominator == 1
    assert len(text) <= 4


@pytest.mark.parametrize("claim", [("0.1*x + 0.2*x <= 0.3*x",), ("x - log(1 + x) > 0", "x > 0")])
def test_rounding_does_not_refute_a_true_claim(claim):
    assert search(problem_of(*claim)) is None


def test_a_seed_fixes_the_witness():
    problem = problem_of(*NEAR_MISSES["limit at a tie"])
    assert search(problem, seed=5).settled.point == search(problem, seed=5).settled.point


@pytest.mark.parametrize(
    "assumptions",
    [("x**2 == 2",), ("x**2 + y**2 <= 1", "(x - 1.2)**2 + (y - 1.6)**2 <= 1.0000001"), ("x**3 + x == 130",)],
)
def test_an_admissible_point_is_found_on_a_thin_domain(assumptions):
    problem = problem_of("x < 9", *assumptions)
    assert examine(problem, Refuter(problem).admissible_point()).status == "holds"


def test_a_point_is_admissible_even_where_the_statement_cannot_be_decided():
    problem = problem_of("integral(t*exp(-t**4), t, 0, x) == sqrt(pi)*erf(x**2)/4", "x > 1")
    assert Refuter(problem).admissible_point()["x"].value > 1


def test_a_hint_leads_to_a_dip_that_nothing_else_points_at():
    problem = problem_of("(x*exp(x) - 20)**2 + 1e-3*y**2 >= 1e-40", "x > 0")
    assert Refuter(problem).quick() is None
    assert Refuter(problem).search_near([{"x": 2.2}]).examination.status == "fails"


def test_the_deadline_stops_a_stage():
    refuter = Refuter(problem_of("x < 0"), deadline=time.monotonic() - 1)
    assert refuter.deep() is None
    assert refuter.timed_out


def test_hypothesis_shrinks_what_it_finds():
    region = Region(problem_of("x < y", "x >= 0", "y >= 0"))
    failures = []

    def slack(settled):
        if settled.values["x"] > settled.values["y"]:
            failures.append(settled.values)
            raise Found(Finding(settled, examine(region.problem, settled.point)))
        return 0.0

    shrunk = []
    for seed in range(5):
        failures.clear()
        with pytest.raises(Found) as caught:
            run_examples(Sampler(region, Landmarks(region)), slack, 30, seed)
        assert len(failures) > 1
        shrunk.append(caught.value.finding.settled.values)
    # Shrinking bytes can stop at a local minimum, x = 3/10 and y = 1/5.
    assert all(value <= 1 and value.denominator <= 10 for point in shrunk for value in point.values())
    assert sum(point["y"] == 0 for point in shrunk) >= 3


def test_the_quick_stage_imports_nothing_heavy():
    code = (
        "import sys; from truncverify.engine.decide import decide, Options, ClaimText;"
        "assert decide(ClaimText('x**2 > x'), Options(device='cpu')).verdict == 'refuted';"
        "print(sorted({'hypothesis', 'llvmlite', 'numpy', 'scipy'} & set(sys.modules)))"
    )
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "[]\n"


def test_the_standard_tests_leave_evidence_and_no_files(tmp_path):
    code = (
        "from truncverify.reading.claim import ClaimText; from truncverify.search.refutation.refuter import Refuter;"
        "refuter = Refuter(ClaimText('x**2 - 2*x + 3 > 0').problem); refuter.standard(); found = refuter.evidence();"
        "print(found.points >= 10**6, found.examples >= 20, found.smallest_margin, found.tightest_point, found.device)"
    )
    run = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, cwd=tmp_path)
    assert (run.stdout, run.stderr) == ("True True 2 {'x': '1'} cpu\n", "")
    assert not list(tmp_path.iterdir())
