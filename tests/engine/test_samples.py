import io
import json

import pytest

import truncverify as tv
from truncverify.cli import main
from truncverify.engine.decide import decide
from truncverify.engine.options import Options
from truncverify.engine.run import Run
from truncverify.reading.claim import Claim, ClaimText
from truncverify.report.terminal import Progress
from truncverify.search.refutation.refuter import Refuter


@pytest.mark.parametrize("samples", [0, -1, 1.5, 1e11 + 1, 10**400, float("nan"), float("inf"), True, "1e9"])
def test_a_bad_count_is_refused(samples):
    with pytest.raises(tv.InputError, match="from 1 to 1e11"):
        tv.check("x**2 >= 0", samples=samples)


def test_the_command_reads_an_exponent_and_tests_a_proved_claim(capsys):
    assert main(["check", "exp(x) >= 1 + x", "--samples", "3e6", "--json"]) == 0
    result = json.loads(capsys.readouterr().out)
    assert result["verdict"] == "proved"
    assert 3e6 <= result["evidence"]["points"] < 3.1e6


def test_samples_outlast_the_time_limit_and_show_progress():
    run = Run([Claim(ClaimText("sin(x) + sin(y) <= 2"))], Options(timeout=2.5, samples=1.2e8, jobs=1, device="cpu"))
    stream, counts = io.StringIO(), set()
    stream.isatty = lambda: True
    progress = Progress(1, stream, run.sampling)
    run.execute(on_waiting=lambda: (progress.show(), counts.add(run.sampling()[0])))
    (result,) = run.results
    assert (result.message, result.evidence.points >= 1.2e8) == ("", True)
    assert len(counts) > 5
    assert "of 120,000,000 samples" in stream.getvalue()


def test_a_shortfall_is_reported():
    result = decide(ClaimText("x < x + 1", ("sin(1000*x) > 0.99",)), Options(samples=2e6, timeout=3, device="cpu"))
    assert 0 < result.evidence.points < 2e6
    assert f"only {result.evidence.points:,} of 2,000,000 samples" in result.message


def test_more_samples_find_what_a_million_miss():
    refuter = Refuter(ClaimText("abs(x*exp(x) - 1.3) + abs(y*exp(y) - 0.4) > 4e-4", ("0 < x < 1", "0 < y < 1")).problem)
    assert refuter.standard() is None
    assert refuter.sample(10**9, lambda: None).examination.status == "fails"
