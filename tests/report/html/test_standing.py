from itertools import product

import pytest

from truncverify.reading.claim import Claim, ClaimText
from truncverify.reading.claim_file import FINDINGS, ORIGINS
from truncverify.report.html.standing import OURS, Entry, Outcome, standing
from truncverify.result import Evidence, Result, Verdict


def entry(verdict, repair=None, **labels):
    """``verdict`` may also be "untested", or None for a claim that was not run."""
    claim = Claim(ClaimText("x < 1"), **labels)
    if verdict in (None, "untested"):
        return Entry(claim, verdict and Result(claim, Verdict.UNDECIDED, evidence=Evidence()), "")
    return Entry(claim, Result(claim, Verdict(verdict), evidence=Evidence(points=5)), "", repair)


def false(finding="", repair=None):
    return entry("refuted", repair and entry(repair, origin="addition"), finding=finding, expect="false")


PROVED, TESTED = entry("proved"), entry("undecided")


@pytest.mark.parametrize(
    ("statements", "steps", "words"),
    [
        ([], [], "Not checked"),
        ([entry(None)], [entry(None)], "Not run"),
        ([PROVED], [TESTED, false("slip")], "Proved"),
        ([PROVED, TESTED], [PROVED], "Tested, not proved"),
        ([PROVED, entry("undecided", origin="addition")], [], "Tested, not proved"),
        ([entry("proved", origin="reading")], [], "As we read it: proved"),
        ([entry("proved", origin="addition")], [], "Our version is proved"),
        ([], [PROVED, PROVED], "Only steps were checked"),
        ([], [PROVED, entry(None, finding="gap")], "Only some steps were checked"),
        ([PROVED, entry(None)], [], "Only partly checked"),
        ([entry(None)], [PROVED], "Only partly checked"),
        ([PROVED, entry("error")], [], "Not settled"),
        ([entry("untested")], [], "Not settled"),
        ([entry("vacuous")], [], "Not settled"),
        ([entry("undecided", expect="false", finding="gap")], [], "Not settled"),
        ([false("slip", "proved")], [], "Stands after a repair"),
        ([false("slip", "undecided")], [], "After a repair: tested, not proved"),
        ([false("slip", "proved"), TESTED], [], "After a repair: tested, not proved"),
        ([false("slip", "refuted")], [], "Needs a repair; not settled"),
        ([false("slip")], [], "Needs a repair; not settled"),
        ([false("gap", "proved")], [], "Fails as stated; a repair is proved"),
        ([false(), PROVED], [], "Fails as stated"),
        ([entry("undefined")], [], "Fails as stated"),
        ([false("text-copy", "proved")], [], "Proved"),
        ([false("our-reading", "proved")], [], "As we read it: proved"),
        ([false("our-reading"), PROVED], [], "Not settled"),
        ([TESTED], [false("gap")], "Has a gap"),
        ([], [false("gap", "undecided")], "Has a gap; a repair is tested, not proved"),
        ([], [false("gap", "proved"), false("gap")], "Has a gap"),
        ([PROVED], [false("gap")], "Proved; the argument has a gap"),
        ([TESTED], [false()], "Has a step that fails"),
    ],
)
def test_standing(statements, steps, words):
    assert standing(statements, steps).words == words


def test_a_repair_that_repairs_itself_settles_nothing():
    looped = false("slip")
    looped.repair = looped
    assert standing([looped], []).words == "Needs a repair; not settled"


def test_a_label_alone_reports_no_failure():
    for verdict, finding in product(["proved", "undecided", None], FINDINGS):
        assert entry(verdict, finding=finding).outcome in (Outcome.PROVED, Outcome.TESTED, Outcome.NOT_RUN)


def test_our_failures_never_look_like_the_authors():
    labels = [{"finding": finding, "origin": origin} for finding in FINDINGS[2:] for origin in ORIGINS]
    for verdict, label in product(["refuted", "undefined", "vacuous"], [*labels, {"origin": "addition"}]):
        ours = entry(verdict, **label)
        assert ours.outcome in OURS
        assert ours.outcome.badge.tone == standing([ours], [ours]).tone == "neutral"
        assert standing([PROVED], [ours]).words == "Proved"


def test_nothing_looks_proved_while_a_statement_or_its_repair_is_not():
    verdicts = ["undecided", "untested", "refuted", "undefined", "vacuous", "error", None]
    for verdict, repair, finding, origin in product(verdicts, verdicts, ["", *FINDINGS], ORIGINS):
        weak = entry(verdict, entry(repair), finding=finding, origin=origin)
        badge = standing([PROVED, weak], [PROVED])
        assert badge.tone != "good"
        assert "proved" not in badge.words.lower().replace("not proved", "")
        assert "stands" not in badge.words.lower()
