import pytest

from truncverify.engine.decide import decide
from truncverify.engine.options import Options
from truncverify.reading.claim import ClaimText

OPTIONS = Options(device="cpu", timeout=120)
# True, by a margin that is small on a whole plane, and beyond the rules of proof.
HARD = ClaimText(
    "gamma(x + 1)/gamma(x + s) < (x - 1/2 + sqrt(s + 1/4) + 1/1000)**(1 - s) + sin(x*s)**2", ("x > 1", "0 < s < 1")
)


@pytest.fixture(autouse=True)
def little_work(monkeypatch):
    """The long time limit is for slow machines, and should not buy a long search."""
    monkeypatch.setattr("truncverify.engine.decide._WORK_PER_SECOND", 500)


def test_a_refutation_shows_its_witness_and_both_sides():
    result = decide(ClaimText("(3*x - 1)**2 > 0", ("0 <= x <= 1",)), OPTIONS)
    assert (result.verdict, result.witness) == ("refuted", {"x": "1/3"})
    assert result.comparison.left_value == result.comparison.right_value == "0"


def test_an_undefined_point_names_the_expression():
    result = decide(ClaimText("1/(3*x - 1)**2 > 0"), OPTIONS)
    assert (result.verdict, result.witness) == ("undefined", {"x": "1/3"})
    assert "3*x - 1" in result.undefined


def test_unreadable_text_is_an_error_with_its_place():
    result = decide(ClaimText("x > 0", ("lg(x) > 1",)), OPTIONS)
    assert result.verdict == "error"
    assert "assumption 1" in result.message


def test_a_surviving_claim_reports_its_evidence_as_it_goes():
    reports = []
    result = decide(HARD, OPTIONS, reports.append)
    assert result.verdict == "undecided"
    assert result.evidence.points >= 10**6
    assert result.evidence.examples >= 20
    assert float(result.evidence.smallest_margin) > 0
    assert {report.verdict for report in reports} == {"undecided"}
    assert reports[-1].evidence.points == result.evidence.points


def test_the_message_says_when_nothing_could_be_tested():
    result = decide(ClaimText("x > 5", ("gamma(x)*sin(x) == 0.3", "1 < x < 3")), OPTIONS)
    assert result.verdict == "undecided"
    assert "no point that satisfies the assumptions" in result.message


def test_the_message_says_when_time_ran_out():
    result = decide(HARD, Options(device="cpu", timeout=1e-6))
    assert result.verdict == "undecided"
    assert "time limit" in result.message
