"""Results as JSON, one object to a line."""

from __future__ import annotations

import json
from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

from truncverify.errors import InputError
from truncverify.result import Result, Verdict
from truncverify.solvers.experiment import ExperimentResult
from truncverify.solvers.findings import Finding, Rate, Table

if TYPE_CHECKING:
    from truncverify.assessment import Assessment
    from truncverify.bracket import Bracket
    from truncverify.engine.replays import Replay
    from truncverify.reading.claim import ClaimText, Reading
    from truncverify.repairs import Repairs


def result_line(result: Result) -> str:
    """A key with nothing to say is left out. The line is ASCII, so it reads the same in every locale."""
    row: dict[str, object] = {
        "id": result.id,
        "verdict": result.verdict,
        "seconds": round(result.seconds, 6),
        "expect": result.claim.expect,
        "as_expected": result.as_expected,
        "read_as": result.claim.reading and _reading(result.claim.text, result.claim.reading),
        "device": result.device or None,
        "witness": None if result.witness is None else dict(result.witness),
        "comparison": result.comparison and asdict(result.comparison),
        "undefined": result.undefined,
        "evidence": result.evidence and asdict(result.evidence),
        "proof": [asdict(step) for step in result.proof] or None,
        "message": result.message or None,
    }
    return _line(row)


def _reading(text: ClaimText, reading: Reading) -> dict[str, object]:
    parts = {"assume": text.assume, "integers": text.integers, "let": dict(text.let)}
    return {"statement": text.statement, **parts, "conventions": reading.conventions}


def experiment_line(result: ExperimentResult) -> str:
    """It has a ``kind`` and no ``verdict``, so that no reader takes it for a claim."""
    return _line(_experiment(result))


def _experiment(result: ExperimentResult) -> dict[str, object]:
    checks = [
        _finding(check.title, check.finding) | {"controls": [_finding(*control) for control in check.controls.items()]}
        for check in result.checks
    ]
    row: dict[str, object] = {
        "kind": "experiment",
        "id": result.id,
        "outcome": result.outcome,
        "seconds": round(result.seconds, 6),
        "as_expected": result.as_expected,
        "checks": checks or None,
        "tables": [asdict(part) for part in result.parts if isinstance(part, Table)] or None,
        "remarks": [part for part in result.parts if isinstance(part, str)] or None,
        "message": result.message or None,
    }
    return _said(row)


def _finding(title: str, finding: Finding) -> dict[str, object]:
    figures = asdict(finding) if isinstance(finding, Rate) else {}
    return {"title": title, "outcome": finding.outcome, "detail": finding.detail, **figures}


def replay_line(replay: Replay, *, proof: bool) -> str:
    row: dict[str, object] = {
        "id": Path(replay.name).stem,
        "file": replay.name,
        "verdict": replay.verdict,
        "accepted": replay.accepted,
        "seconds": round(replay.seconds, 6),
        "claim": replay.claim and asdict(replay.claim),
        "proof": [asdict(step) for step in replay.proof] if proof and replay.proof else None,
        "message": replay.message or None,
    }
    return _line(row)


def bracket_line(bracket: Bracket) -> str:
    return _line(_bracket(bracket))


def _bracket(bracket: Bracket) -> dict[str, object]:
    row: dict[str, object] = {
        "kind": bracket.kind,
        "status": bracket.status,
        "lower": bracket.lower_text,
        "upper": bracket.upper_text,
        "seconds": round(bracket.seconds, 6),
        "point": bracket.point,
        "limit": bracket.limit,
        "closed_form": bracket.closed_form,
        "closed_form_proved": bracket.closed_form and bracket.closed_form_proved,
        "message": bracket.message or None,
    }
    return _said(row)


def assessment_line(assessment: Assessment) -> str:
    conditions = [
        {
            "id": each.id,
            "label": each.label,
            "title": each.title,
            "verdict": each.verdict,
            "reason": each.reason or None,
            "witness": each.witness,
            "in_the_limit": each.in_the_limit or None,
        }
        for each in assessment.conditions.values()
    ]
    row: dict[str, object] = {
        "id": "loss",
        "expression": assessment.expression,
        "verdict": assessment.verdict,
        "seconds": round(assessment.seconds, 6),
        "witness": assessment.witness,
        "remarks": assessment.remarks or None,
        "conditions": list(map(_said, conditions)),
        "constants": {name: _bracket(bracket) for name, bracket in assessment.constants.items()},
        "consequences": assessment.consequences or None,
        "experiment": assessment.experiment and _experiment(assessment.experiment),
    }
    return _line(row)


def repairs_line(repairs: Repairs) -> str:
    """The verdict and the witness are those of the claim as given."""
    suggestions = [
        {"kind": each.kind, "summary": each.summary, "statement": each.statement, "assume": each.assume}
        for each in repairs
    ]
    row: dict[str, object] = {
        "id": repairs.result.id,
        "verdict": repairs.result.verdict,
        "seconds": round(repairs.seconds, 6),
        "witness": repairs.result.witness,
        "comparison": repairs.result.comparison and asdict(repairs.result.comparison),
        "suggestions": suggestions,
        "message": repairs.message or None,
    }
    return _line(row)


def _line(row: dict[str, object]) -> str:
    return json.dumps(_said(row))


def _said(row: Mapping[str, object]) -> dict[str, object]:
    return {key: value for key, value in row.items() if value is not None}


def error_line(error: InputError) -> str:
    """Bad input that belongs to no claim, such as an unreadable file."""
    row = {"id": None, "verdict": Verdict.ERROR, "seconds": 0.0, "as_expected": False, "message": str(error)}
    return json.dumps(row)
