"""Replays certificates in workers, under the limits that a claim has."""

from __future__ import annotations

import json
import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from truncverify import result_text
from truncverify.engine.options import Options
from truncverify.engine.pool import Pool
from truncverify.engine.run import Run
from truncverify.errors import InputError
from truncverify.reading.claim import Claim, ClaimText
from truncverify.result import ProofStep, Result, Verdict

MAX_BYTES = 50_000_000
_POOL = Pool("truncverify.engine.replaying:check_certificate")


@dataclass(frozen=True)
class Replay:
    """What the checker makes of one certificate."""

    name: str
    verdict: str
    """``proved`` or ``vacuous`` if it is accepted, ``rejected``, or ``undecided`` if a limit stopped the check."""
    claim: ClaimText | None = None
    """What an accepted certificate proves, from its own text."""
    proof: tuple[ProofStep, ...] = ()
    message: str = ""
    """Why it is not accepted."""
    seconds: float = 0.0

    @property
    def accepted(self) -> bool:
        return self.claim is not None

    def __bool__(self) -> bool:
        return self.accepted

    def __repr__(self) -> str:
        return f"<Replay {self.name!r}: {self.verdict}>"

    def __str__(self) -> str:
        return self.text(proof=True)

    def text(self, *, proof: bool) -> str:
        if self.claim is None:
            head = "rejected" if self.verdict == "rejected" else "not checked"
            lines = self.message.split("\n")
        else:
            head, lines = "accepted", [f"{self.verdict}: {self.claim.statement}", *result_text.premises(self.claim)]
            lines += result_text.proof_lines(self.proof) if proof else ()
        return "\n".join(map(result_text.printable, [f"{head}: {self.name}", *(f"  {line}" for line in lines)]))


def certificate_files(path: Path) -> list[Path]:
    """A folder stands for the JSON files in it. One that has none is kept, to be refused as unreadable."""
    return (sorted(path.glob("*.json")) if os.path.isdir(path) else []) or [path]


def read_certificate(path: Path) -> bytes:
    """Raises InputError unless the file holds JSON."""
    try:
        with path.open("rb") as file:
            text = file.read(MAX_BYTES + 1)
        if len(text) > MAX_BYTES:
            raise InputError(f"a certificate may have at most {MAX_BYTES:,} bytes", place=str(path))
        json.loads(text)
    except InputError:
        raise
    except OSError as error:
        raise InputError(f"cannot read the file: {error.strerror}", place=str(path)) from None
    except (ValueError, RecursionError) as error:
        raise InputError(f"not valid JSON: {error}", place=str(path)) from None
    return text


def replay_run(certificates: Sequence[tuple[str, bytes]], options: Options) -> Run:
    """Takes each certificate's name and JSON text. Its claim is unknown until it has been checked."""
    blanks = [Claim(ClaimText(""), name) for name, _ in certificates]
    return Run(blanks, options, _POOL, [text for _, text in certificates])


def as_replay(result: Result) -> Replay:
    """A result of ``replay_run``."""
    if result.certificate is not None:
        return Replay(result.id, str(result.verdict), result.claim.text, result.proof, seconds=result.seconds)
    verdict = "rejected" if result.verdict is Verdict.ERROR else "undecided"
    return Replay(result.id, verdict, message=result.message, seconds=result.seconds)
