"""Results as JSON, one object to a line."""

from __future__ import annotations

import json
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

from truncverify.errors import InputError
from truncverify.result import Result, Verdict

if TYPE_CHECKING:
    from truncverify.engine.replays import Replay


def result_line(result: Result) -> str:
    """A key with nothing to say is left out. The line is ASCII, so it reads the same in every locale."""
    row: dict[str, object] = {
        "id": result.id,
        "verdict": result.verdict,
        "seconds": round(result.seconds, 6),
        "expect": result.claim.expect,
        "as_expected": result.as_expected,
        "device": result.device or None,
        "witness": None if result.witness is None else dict(result.witness),
        "comparison": result.comparison and asdict(result.comparison),
        "undefined": result.undefined,
        "evidence": result.evidence and asdict(result.evidence),
        "proof": [asdict(step) for step in result.proof] or None,
        "message": result.message or None,
    }
    return _line(row)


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


def _line(row: dict[str, object]) -> str:
    return json.dumps({key: value for key, value in row.items() if value is not None})


def error_line(error: InputError) -> str:
    """Bad input that belongs to no claim, such as an unreadable file."""
    row = {"id": None, "verdict": Verdict.ERROR, "seconds": 0.0, "as_expected": False, "message": str(error)}
    return json.dumps(row)
