import json
import math
import re
from dataclasses import replace
from decimal import Decimal
from functools import cache

import pytest

import truncverify as tv
from proofs_checks.truncated_losses.experiments import EXPERIMENTS, constants
from truncverify.cli import main
from truncverify.engine.losses.assessing import _Ledger, _reasoned
from truncverify.engine.losses.reading import readings
from truncverify.engine.options import Options
from truncverify.engine.questions import ask
from truncverify.reading.claim import Claim
from truncverify.solvers.findings import Table
from truncverify.solvers.loss_experiment import loss_experiment

WELSCH = "alpha*(1 - exp(-x/alpha))"
HUBER = "u**2/2 if abs(u) <= delta else delta*(abs(u) - delta/2)"
TUKEY = "c**2/6*(1 - (1 - (r/c)**2)**3) if abs(r) <= c else c**2/6"
# M, L, kappa, influence and curvature, from SymPy's derivatives and a grid search in mpmath at 120 digits.
SHARP = {
    "x/(1 + x/alpha)": (1, 2, 0.59259259259259, 0.45927932677185, -0.25),
    "c*tanh(z/c)": (0.26497507889365, 0.7698003589195, 1.2795722116523, 0.78709178142262, -0.91619769572473),
    "atan(x)": (0.22987840286379, 0.64951905283833, 1, 0.80592744886766, -0.5625),
    "2*alpha*(sqrt(1 + x/alpha) - 1)": (0.25, 0.5, 0.38490017945975, 1.4142135623731, 0),
    HUBER: (0.125, 1, 1, 1, 0),
    TUKEY: (2, 4, 1, 0.28621670111997, -0.8),
}


@cache
def assessed(expression):
    # The constants of an oscillating function use up whatever time they are given.
    timeout = 4 if "sin" in expression else 30
    return tv.loss(expression, residual=expression in (HUBER, TUKEY), timeout=timeout, jobs=1)


@pytest.mark.parametrize("expression", SHARP)
def test_robust_losses_are_proved_and_their_constants_bracketed(expression):
    loss = assessed(expression)
    assert loss.verdict == "proved"
    assert loss.experiment.outcome == "consistent"
    for bracket, value in zip(loss.constants.values(), SHARP[expression], strict=True):
        assert bracket.lower - 1e-13 <= value <= bracket.upper + 1e-13
        assert bracket.upper - bracket.lower <= 1e-9


@pytest.mark.parametrize(
    ("expression", "failing"),
    [
        ("x + x**2/alpha", {"slope-at-infinity", "concave", "level"}),
        ("alpha*sin(x/alpha)", {"range", "slope-at-infinity", "concave", "level"}),
        ("min(x, alpha)", {"smooth", "concave", "level"}),
        ("x", {"slope-at-infinity"}),
        ("2*log(1 + x)", {"slope-at-zero", "near-the-loss"}),
        ("1 + log(1 + x)", {"near-the-loss"}),
        ("x/(1 + sqrt(x/alpha))", {"smooth", "near-the-loss"}),
    ],
)
def test_other_functions_are_rejected_with_a_witness(expression, failing):
    loss = assessed(expression)
    failed = {name: each for name, each in loss.conditions.items() if each.verdict in ("refuted", "undefined")}
    assert (loss.verdict, bool(loss), set(failed)) == ("refuted", False, failing)
    assert all(each.witness for each in failed.values())
    assert (loss.consequences, loss.experiment) == ({}, None)
    with pytest.raises(ValueError, match="needs a proved truncation function"):
        loss.step_size(100)


def test_the_witness_shows_the_failure_by_itself():
    x = float(assessed("alpha*sin(x/alpha)").witness["x"])
    assert math.sin(x) < 0
    loss = assessed("x + x**2/alpha")
    assert loss.witness == loss.conditions["concave"].witness


def test_a_level_that_is_no_mere_scale():
    assert assessed("(1 + alpha)*log(1 + x/(1 + alpha))").verdict == "proved"
    shrinking = assessed("log(1 + alpha*x)/alpha")
    assert (shrinking.scaling.verdict, shrinking.conditions["level"].verdict) == ("refuted", "refuted")


def test_the_loss_of_a_residual_must_be_even():
    loss = tv.loss("log(1 + u**2/2) if u >= 0 else u**2", residual=True, timeout=30, jobs=1)
    assert [name for name, each in loss.conditions.items() if each.verdict != "proved"] == ["even"]
    assert loss.verdict == "refuted"


def test_the_loss_of_a_residual_is_recognised():
    assert "--residual" in assessed("log(1 + x**2/2)").remarks[-1]


def test_nothing_is_proved_from_a_claim_that_was_left_undecided():
    known = {}

    def reasoned(withheld=()):
        def answers(texts, options):
            for text in texts:
                if repr(text) not in known:
                    known[repr(text)] = ask([text], options).results[0]
            blank = tv.Result(Claim(texts[0]), tv.Verdict.UNDECIDED)
            return [blank if any(w in text.statement for w in withheld) else known[repr(text)] for text in texts]

        return _reasoned(readings(WELSCH), _Ledger(Options(timeout=30, jobs=1), answers))

    assert reasoned().verdict == "proved"
    for withheld, undecided in [
        (["phi(x, 1) >= 0"], {"range"}),
        (["abs(slope(x, 1)) >= 0"], {"smooth", "concave", "level"}),
        (["0*(abs(bend("], {"smooth"}),
        (["bend(x, 1) <= 0"], {"concave", "level"}),
        (["phi(0, 1)"], {"near-the-loss"}),
        (["/x**2"], {"near-the-loss"}),
        (["/x**2", "slope(x, 1) == 1"], {"near-the-loss", "slope-at-zero", "smooth", "concave", "level"}),
        (["u*abs(slope", "<= 1e6/"], {"slope-at-infinity"}),
    ]:
        loss = reasoned(withheld)
        assert {name for name, each in loss.conditions.items() if each.verdict != "proved"} == undecided
        assert (loss.verdict, loss.consequences) == ("undecided", {})
    with pytest.raises(ValueError, match="undecided"):
        bool(loss)


def test_slow_claims_leave_less_time_for_the_rest():
    limits = []

    def never(texts, options):
        limits.append(options.timeout)
        return [tv.Result(Claim(text), tv.Verdict.UNDECIDED, options.timeout) for text in texts]

    assert _reasoned(readings(WELSCH), _Ledger(Options(jobs=2), never)).verdict == "undecided"
    assert limits[0] == 10
    assert sum(limits) < 30


def test_the_step_and_the_bound_are_rounded_the_safe_way():
    loss = assessed("c*tanh(z/c)")
    assert (str(loss.safe("kappa")), str(loss.safe("curvature"))) == ("1.28", "-0.9162")
    assert loss.step_size(100, radius=2) == pytest.approx(1 / (2.28 * 4 * 10))
    assert loss.sgd_bound(100, gap=3, alpha=5, radius=2) == pytest.approx((2 * 2.28 * 4 * 3 + 0.7871**2 * 5 * 4) / 10)
    assert "`(4.56*R**2*D + 0.6196*alpha*R**2)/sqrt(T)`" in loss.consequences["sgd_bound"]
    with pytest.raises(tv.InputError, match="steps"):
        loss.step_size(0)


@pytest.mark.parametrize(
    ("text", "settings", "index", "expected"),
    [
        ("α*log(1 + x/α)", {}, 0, "alpha*log(1 + x/alpha)"),
        ("log(1 + t)", {}, 0, "alpha*log(1 + x/alpha)"),
        ("a*log(1 + b/a)", {"name": "b"}, 0, "alpha*log(1 + x/alpha)"),
        ("x*log(1 + alpha/x)", {"name": "alpha"}, 0, "alpha*log(1 + x/alpha)"),
        ("c**2*log(1 + x/c**2)", {}, 1, "alpha*log(1 + x/alpha)"),
        ("c**2/2*log(1 + (r/c)**2)", {"residual": True}, 1, "alpha/2*log(1 + 2*x/alpha)"),
        ("delta*log(1 + a/delta)", {}, 0, "alpha*log(1 + x/alpha)"),
        ("Catoni", {}, 0, "catoni_truncation(x, alpha)"),
    ],
)
def test_readings(text, settings, index, expected):
    assert readings(text, **settings)[index].expression == expected


def test_steps_too_small_to_test_contradict_nothing():
    assert loss_experiment("x/(1 + (x/alpha)**60)**(1/60)", Decimal(31), 15.3).run().outcome == "inconclusive"


def test_a_rate_is_read_as_the_inverse_of_a_level():
    loss = assessed("(1 - exp(-beta*x))/beta")
    assert (loss.verdict, loss.remarks) == ("proved", ("It is read with `1/alpha` for `beta`.",))


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ([""], "expression"),
        (["x +"], "column 4"),
        (["x < 1"], "expression"),
        (["alpha"], "give a formula"),
        (["2*alpha"], "must depend on a variable"),
        (["catony"], "did you mean 'catoni'"),
        (["alpha*log(1 + x/alhpa)"], "did you mean 'alpha'"),
        (["a*log(1 + b/a)"], "which of a and b"),
        ([WELSCH, "--variable", "t"], "'t' is not in the expression"),
        (["x if x < 1 else oo"], "must be finite"),
        ([WELSCH, "--report", __file__], "cannot write the report"),
    ],
)
def test_bad_input_is_refused(words, message, capsys):
    assert main(["loss", *words]) == 2
    assert message in capsys.readouterr().err


def test_json_page_and_certificates(tmp_path, capsys):
    text = f"{WELSCH}  # </style><script>alert(1)</script>"
    folders = ["--report", str(tmp_path), "--certificates", str(tmp_path / "kept")]
    assert main(["loss", text, "--json", "--timeout", "30", "--jobs", "1", *folders]) == 0
    row = json.loads(capsys.readouterr().out)
    assert (row["verdict"], row["experiment"]["outcome"]) == ("proved", "consistent")
    assert (row["constants"]["M"]["lower"], row["constants"]["kappa"]["closed_form"]) == ("0.5", "2*exp(-1)")
    page = (tmp_path / "index.html").read_text(encoding="utf-8")
    assert "This is a truncation function" in page
    assert row["constants"]["kappa"]["upper"] in page
    assert "<script" not in page
    assert set(re.findall(r'href="#(.*?)"', page)) <= set(re.findall(r'id="(.*?)"', page))
    kept = sorted((tmp_path / "kept").iterdir())
    assert {path.stem for path in kept} >= {*row["constants"], "scaling", "concave"}
    assert main(["replay", "--jobs", "1", *map(str, kept)]) == 0


def test_a_rejection_exits_1_and_has_a_page(tmp_path, capsys):
    assert main(["loss", "min(x, alpha)", "--report", str(tmp_path), "--jobs", "1"]) == 1
    assert "at alpha = 1, x = 1, there is no slope" in capsys.readouterr().out
    assert "This is not a truncation function" in (tmp_path / "index.html").read_text(encoding="utf-8")


def test_an_undecided_function_exits_3_and_says_so_on_its_page(tmp_path, monkeypatch):
    loss = assessed("x/(1 + x/alpha)")
    conditions = {**loss.conditions, "range": replace(loss.conditions["range"], verdict=tv.Verdict.UNDECIDED)}
    monkeypatch.setattr("truncverify.engine.losses.assessing.assess", lambda *_: replace(loss, conditions=conditions))
    assert main(["loss", "x", "--report", str(tmp_path)]) == 3
    page = (tmp_path / "index.html").read_text(encoding="utf-8")
    assert "This is neither proved nor refuted" in page
    assert "What follows" not in page


def test_the_papers_table_is_computed(monkeypatch):
    (experiment,) = (each for each in EXPERIMENTS if each.id == "tl-exp-sharp-constants")
    monkeypatch.setitem(constants.M, "cubic", 0.99)
    result = experiment.run()
    (table,) = (part for part in result.parts if isinstance(part, Table))
    rows = {(row[0], row[1]): row[2:] for row in table.rows}
    assert rows["Catoni", "`M`"] == ["0.5", "0.097865359", "", "5.11 times the sharp one"]
    assert rows["log", "`curvature`"] == ["-0.125", "-0.125", "`-1/8`", "sharp"]
    assert (rows["cubic", "`M`"][-1], result.outcome) == ("not confirmed", "contradicted")
