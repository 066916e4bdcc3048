import json

from truncverify.reading.claim import Claim, ClaimText
from truncverify.report.json_lines import result_line
from truncverify.result import Comparison, Evidence, Result, Verdict


def test_a_row_is_one_ascii_line_without_empty_keys():
    claim = Claim(ClaimText("1 > 2"), "α\n", "false")
    failed = Comparison("1", ">", "2", "1", "2")
    line = result_line(Result(claim, Verdict.REFUTED, 0.5, {}, failed, device="cpu"))
    assert line.isascii()
    assert line.isprintable()
    assert json.loads(line) == {
        "id": "α\n",
        "verdict": "refuted",
        "seconds": 0.5,
        "expect": "false",
        "as_expected": True,
        "device": "cpu",
        "witness": {},
        "comparison": {"left": "1", "relation": ">", "right": "2", "left_value": "1", "right_value": "2"},
    }


def test_an_undecided_row_has_its_evidence_and_message():
    result = Result(Claim(ClaimText("x > 0")), Verdict.UNDECIDED, evidence=Evidence(5, 2, "0", {"x": "1"}), message="m")
    row = json.loads(result_line(result))
    assert (row["evidence"]["points"], row["evidence"]["tightest_point"], row["message"]) == (5, {"x": "1"}, "m")
    assert row["as_expected"] is False
