import html
import re
from dataclasses import replace
from decimal import Decimal
from fractions import Fraction
from xml.etree import ElementTree

import numpy as np
import pytest

import truncverify as tv
from truncverify.api.verifying import Results
from truncverify.reading.claim import Claim, ClaimText
from truncverify.report.notebook.formulas import MOST_ROWS


def typeset(value):
    """The words and symbols that a notebook shows."""
    markup = value._repr_html_().partition('<div class="typeset"')[2].partition(">")[2]
    return " ".join(html.unescape(re.sub("<[^>]*>", "", markup)).split())


@pytest.fixture(scope="module")
def gap():
    return tv.check("x - alpha*log(1 + x/alpha) <= x**2/(2*alpha)", "x >= 0", "alpha > 0")


@pytest.fixture(scope="module")
def wrong():
    return tv.check("x**2 >= x", "x >= 1/2")


def test_a_result_is_mathematics_with_its_evidence(gap, wrong):
    assert "<mfrac>" in gap._repr_html_()
    assert re.match(r"Proved x−αlog\(1\+xα\)≤x22α for all real α, x with x≥0, α>0 .* Proof", typeset(gap))
    assert r"\textbf{proved}" in gap._repr_latex_()
    assert r"\frac{x^{2}}{2 \alpha} \quad \text{for } x \ge 0" in gap._repr_latex_()
    assert "Counterexample atx=" in typeset(wrong)
    assert "Expected" not in typeset(wrong)
    assert r"\text{at} & x = " in wrong._repr_latex_()


def test_results_that_are_neither_true_nor_false_are_shown_too():
    undecided, error = tv.Result(Claim(ClaimText("x < 1")), tv.Verdict.UNDECIDED), tv.check("x <")
    assert typeset(undecided).startswith("Undecided, not tested x<1")
    assert "the text ends" in typeset(error)
    assert error._repr_latex_() is None
    assert Results()._repr_latex_() is None
    assert typeset(Results()) == "0 claims"


def test_a_long_list_keeps_what_is_not_as_expected(gap, wrong):
    results = Results([gap] * MOST_ROWS + [replace(wrong, claim=replace(wrong.claim, id="last"))])
    assert typeset(results).startswith(f"{MOST_ROWS + 1} claims {MOST_ROWS} proved 1 refuted")
    assert "Refuted last" in typeset(results)
    assert "1 more claim left out" in typeset(results)
    assert "and 1 more" in results._repr_latex_()


@pytest.mark.parametrize(
    ("fields", "words", "latex"),
    [
        ({"lower_text": "-0.5", "upper_text": "1e3"}, "Unfinished −0.5≤inf(x2)≤103", r"-0.5 \le \operatorname{inf}"),
        ({"status": "bracketed", "closed_form": "pi"}, "perhapsπ A guess", r"\le \infty"),
        ({"status": "bracketed", "closed_form": "pi", "closed_form_proved": True}, "inf(x2)=π", r"= \pi"),
        ({"status": "unbounded"}, "inf(x2)=−∞", r"= -\infty"),
        ({"status": "undefined", "point": {"x": "0"}}, "Undefined inf(x2) over", r"\textbf{undefined}"),
    ],
)
def test_a_bracket_claims_no_more_than_is_known(fields, words, latex):
    bracket = tv.Bracket("inf", "x**2  # the square", ("x < 0 or x > 1", "x < 5"), **fields)
    assert words in typeset(bracket)
    assert "over(x<0 or x>1) and x<5" in typeset(bracket)
    assert latex in bracket._repr_latex_()


def test_whole_numbers_are_named_wherever_the_statement_depends_on_them():
    assert "n2≥n for integer n with n>0" in typeset(Results([tv.check("n**2 >= n", "n > 0", integers="n")]))
    bracket = tv.inf("n", "n > 0", integers="n", timeout=2)
    assert "overinteger n with n>0" in typeset(bracket)
    assert r"n \in \mathbb{Z}" in bracket._repr_latex_()


def test_repairs_follow_the_counterexample(gap):
    repairs = tv.repair("x**2 > 0")
    assert re.match(r"Refuted x2>0 .* Counterexample .* Proved Repair: .* x2≥0", typeset(repairs))
    assert typeset(repairs[0]).startswith("Proved x2≥0")
    assert r"\textbf{proved} & \displaystyle x^{2} \ge 0" in repairs._repr_latex_()
    assert typeset(tv.Repairs(gap)).endswith("Nothing to repair.")


def test_a_title_stays_text(wrong):
    text = r"<u>$\input{x}$</u></pre>"
    named = replace(wrong, claim=replace(wrong.claim, id=text, title=text))
    for value in (named, Results([named]), named.plot()):
        assert text in typeset(value)
        assert "<u>" not in value._repr_html_()
    assert "input" not in named._repr_latex_() + Results([named])._repr_latex_()


def test_a_plot_is_a_heat_map_in_two_variables_unless_one_is_chosen(gap):
    assert [axis.name for axis in gap.plot().section.axes] == ["x", "alpha"]
    curve = gap.plot(x=(0, np.float32(2)), alpha=Fraction(1, 2))
    assert curve.section.axes[0].nodes[-1] == 2
    assert float(curve.section.samples[-1].margin) == pytest.approx(2 + np.log(5) / 2)
    assert "Held at α=1/2" in typeset(curve)
    assert gap.plot("alpha", x=Decimal("0.1")).section.held == {"x": "1/10"}


def test_a_plot_is_saved_as_svg(wrong, tmp_path):
    plot = wrong.plot()
    root = ElementTree.parse(plot.save(tmp_path / "margin.svg")).getroot()
    assert root.tag == "{http://www.w3.org/2000/svg}svg"
    assert "refuted: x**2 >= x; assuming x >= 1/2" in "".join(root.itertext())
    with pytest.raises(tv.InputError, match=r"must end in \.svg"):
        plot.save(tmp_path / "margin.png")
    with pytest.raises(tv.InputError, match="cannot write"):
        plot.save(tmp_path / "margin.svg/inside.svg")


@pytest.mark.parametrize(
    ("axes", "settings", "cause"),
    [
        (["alfa"], {}, "did you mean 'alpha'"),
        (["x"], {"x": 1}, "both vary and be held"),
        ([(0, 1)], {}, "for a range, write"),
        ([], {"x": (2, 1)}, "low < high"),
        ([], {"x": (0, float("inf"))}, "^x"),
        ([], {"x": "1/0"}, "not a number"),
        ([], {"x": float("nan")}, "not a number"),
        ([], {"x": [1, 2, 3]}, "expected a value"),
        ([], {"x": 1, "alpha": 1}, "no variable is left"),
    ],
)
def test_a_wrong_request_names_its_cause(gap, axes, settings, cause):
    with pytest.raises(tv.InputError, match=cause):
        gap.plot(*axes, **settings)


@pytest.mark.parametrize(
    ("claim", "cause"),
    [(["1 < 2"], "no variable"), (["x <"], "could not be read"), (["x > 0", "x < x"], "no point satisfies")],
)
def test_some_claims_have_no_margin(claim, cause):
    with pytest.raises(tv.InputError, match=cause):
        tv.check(*claim).plot()
