import math
from decimal import Decimal, localcontext
from fractions import Fraction

import pytest

from proofs_checks import FOLDERS
from truncverify.engine.options import Options
from truncverify.reading.claim import Claim, ClaimText
from truncverify.reading.claim_file import read_claim_files
from truncverify.report.html import figures, margin_panels
from truncverify.report.html.margin_figure import figure
from truncverify.report.html.scales import WIDE, heights, number_label
from truncverify.report.html.standing import Entry
from truncverify.report.margins.asking import question_of
from truncverify.report.margins.sampling import section
from truncverify.report.margins.section import SectionQuestion
from truncverify.result import Evidence, Result, Verdict


def sampled(statement, *assume, at, integers=(), witness=True, **choices):
    question = SectionQuestion(
        statement, assume, integers=integers, start=at, is_witness=witness, work=20_000, **choices
    )
    return section(question)


def drawn(statement, *assume, at, **choices):
    result = Result(Claim(ClaimText(statement, assume)), Verdict.REFUTED, witness=at)
    return figure(result, sampled(statement, *assume, at=at, **choices))


def test_a_curve_has_the_margins_values():
    found = sampled("log(1 + x) >= x - x**2", "x >= -0.7", at={"x": "-0.7"}, ranges={"x": ("-1", "1")})
    for x, sample in zip(found.axes[0].nodes, found.samples, strict=True):
        if x < Fraction(-7, 10):
            assert sample.state == "excluded"
        else:
            margin = math.log1p(x) - x + x**2
            assert float(sample.margin) == pytest.approx(margin, rel=1e-6)
            assert sample.state == ("fails" if margin < 0 else "holds")
    assert found.axes[0].nodes[found.witness] == Fraction(-7, 10)


def test_every_counterexample_of_the_papers_is_on_its_plot_and_fails_there():
    claims = [claim for file in read_claim_files(FOLDERS) for claim in file.claims if claim.witness]
    assert len(claims) > 40
    for claim in claims:
        found = section(question_of(Result(claim, Verdict.REFUTED, witness=claim.witness), work=2000))
        assert found.samples[found.witness].state in ("fails", "undefined"), claim.id


def test_cancellation_invents_no_failure():
    found = sampled("exp(x) >= 1 + x + x**2/2", at={"x": "1"}, witness=False, ranges={"x": ("1e-201", "1e-200")})
    assert {sample.state for sample in found.samples} == {"holds"}
    assert found.samples[-1].margin == Decimal("1.666667e-601")


def test_a_narrow_dip_fills_a_part_of_the_plot():
    picture = drawn("1 - 2*exp(-1e12*(x - 3)**2) > 0", at={"x": "3"})
    states = [sample.state for sample in picture.section.samples]
    assert 3 <= states.count("fails") < states.count("holds")
    assert picture.origins == [" − 3"]


def test_an_equation_is_followed_and_whole_numbers_stay_whole():
    circle = sampled("x + y <= 1.4", "x**2 + y**2 == 1", at={"x": "20/29", "y": "21/29"})
    assert circle.following == ("y",)
    for x, sample in zip(circle.axes[0].nodes, circle.samples, strict=True):
        assert float(sample.margin) == pytest.approx(1.4 - x - math.sqrt(1 - x**2), abs=1e-6)
    whole = sampled("2**n >= n**2", "n >= 0", at={"n": "3"}, integers=("n",))
    pairs = zip(whole.axes[0].nodes, whole.samples, strict=True)
    assert [n for n, sample in pairs if sample.state != "holds"] == [3]


@pytest.mark.parametrize("relation", ["<", "<=", ">", ">=", "==", "!="])
def test_the_left_side_is_drawn_as_the_left(relation):
    sides = drawn(f"x + 10 {relation} x", at={"x": "1"}).panels[0]
    heights = {shape.kind: float(shape.path.split()[1]) for shape in sides.shapes}
    assert heights["left"] < heights["right"]


def test_a_heat_map_has_its_first_variable_across_and_its_second_upwards():
    ranges = {"x": ("0", "1"), "y": ("0", "10")}
    picture = drawn("x > 0.5 or y < 5", at={"x": "0", "y": "10"}, ranges=ranges)
    [panel] = picture.panels
    [(x, y)] = panel.rings
    assert (x, y) == (panel.across.ticks[0][0], panel.y_ticks[-1][0])
    corners = [
        tuple(map(float, box.partition("H")[0].split()))
        for shape in panel.shapes
        if shape.kind == "fails"
        for box in shape.path.split("M")[1:]
    ]
    assert min(corners) == (margin_panels.LEFT, margin_panels.TOP)
    assert max(x for x, _ in corners) < (margin_panels.LEFT + margin_panels.RIGHT) / 2
    assert max(y for _, y in corners) < (margin_panels.TOP + margin_panels.BOTTOM) / 2


@pytest.mark.parametrize(("statement", "power"), [("exp(exp(x)) < 0", "×10²¹⁰⁷⁰⁴⁵⁶⁷"), ("exp(-exp(x)) < 0", "×10⁻")])
def test_values_far_beyond_floats_are_drawn(statement, power):
    assert power in drawn(statement, at={"x": "20"}, ranges={"x": ("19", "20")}).caption


def test_no_line_crosses_a_pole():
    margin = drawn("1/(x - pi) > 0", at={"x": "0"}, ranges={"x": ("0", "6")}).panels[-1]
    zero = float(next(shape for shape in margin.shapes if shape.kind == "zero").path.split()[1].split("H")[0])
    [line] = [shape.path for shape in margin.shapes if shape.kind == "fails-line"]
    assert float(line.split()[-1]) > zero + 20


def test_a_statement_that_compares_nothing_gets_no_margin():
    picture = drawn("log(x) < oo", at={"x": "0"})
    assert {(sample.state, sample.margin) for sample in picture.section.samples} == {
        ("holds", None),
        ("undefined", None),
    }
    assert "margin" not in picture.caption


@pytest.mark.parametrize(
    ("value", "label"), [("0", "0"), ("-0.0", "0"), ("-0.25", "−0.25"), ("1e-400", "10⁻⁴⁰⁰"), ("25000", "2.5×10⁴")]
)
def test_labels(value, label):
    assert number_label(Decimal(value)) == label


@pytest.mark.parametrize("values", [["0"], ["5", "5.0000001"], ["-1e-900", "0", "1", "1e900"], ["-3", "-1e-12", "0"]])
def test_any_values_get_an_ordered_axis_with_ticks(values):
    values = list(map(Decimal, values))
    with localcontext(WIDE):
        axis = heights(values, values[:1], 0, 100)
        places = list(map(axis, values))
        assert len(axis.ticks()) >= 2
    assert places == sorted(places)
    assert 0 <= places[0] <= places[-1] <= 100


def test_a_report_plots_counterexamples_first_and_says_what_it_left_out(monkeypatch):
    def entry(statement, verdict=Verdict.UNDECIDED, witness=None, **labels):
        claim = Claim(ClaimText(statement), **labels)
        return Entry(claim, Result(claim, verdict, witness=witness, evidence=Evidence(tightest_point={"x": "0"})), "")

    monkeypatch.setattr(figures, "MOST_FIGURES", 1)
    main, step, identity = entry("x**2 >= 0"), entry("x**2 >= 0", supports="lemma"), entry("x + x == 2*x")
    false_step = entry("x > 0", Verdict.REFUTED, {"x": "0"}, supports="lemma")
    found = figures.figures([main, step, identity, false_step], Options())
    assert set(found) == {main, false_step}
    assert "counterexample" in found[false_step].caption
    assert "limit on plots" in found[main]
