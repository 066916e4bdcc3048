from truncverify.reading.claim import Claim, ClaimText
from truncverify.result import Comparison, Evidence, ProofStep, Result, Verdict

CLAIM = Claim(ClaimText("x**2 >= x", ("x > 0",)), "square")


def test_a_counterexample_shows_both_sides():
    failed = Comparison("x**2", ">=", "x", "0.25", "0.5")
    result = Result(CLAIM, Verdict.REFUTED, witness={"x": "1/2"}, comparison=failed)
    assert repr(result) == "<Result 'square': refuted at x = 1/2>"
    assert str(result).split("\n") == [
        "refuted: x**2 >= x",
        "  assuming x > 0",
        "  counterexample: x = 1/2",
        "  x**2 >= x fails there:",
        "    left side  = 0.25",
        "    right side = 0.5",
    ]


def test_an_undecided_claim_shows_its_evidence():
    text = str(Result(CLAIM, Verdict.UNDECIDED, evidence=Evidence(2_000_000, 1, "1e-9", {"x": "1"})))
    assert "tested, not proved" in text
    assert "2,000,000 points on the CPU and 1 Hypothesis example\n" in text
    assert "smallest margin 1e-9 at x = 1" in text


def test_a_claim_that_reached_no_point_is_not_called_tested():
    result = Result(CLAIM, Verdict.UNDECIDED, evidence=Evidence(), message="stopped")
    assert "tested" not in str(result)
    assert repr(result) == "<Result 'square': undecided; stopped>"


def test_a_proof_is_indented():
    proof = (ProofStep("`g` rises", (ProofStep("`diff(g(x), x) == 0`"),)), ProofStep("done"))
    assert str(Result(CLAIM, Verdict.PROVED, proof=proof)).endswith("\n  - g rises\n    - g'(x) = 0\n  - done")
