"""truncverify beside Z3, Coq Interval and Codac. It exits 1 if a peer contradicts one of our verdicts."""

import argparse
import json
import os
import platform
import sys
from collections import Counter
from dataclasses import replace
from pathlib import Path
from statistics import median

import psutil
from answers import WARM_UP, Answer, Missing
from contenders import Z3, Codac, Ours
from coq_interval import CoqInterval
from summary import Match, settled
from translation import Unsupported

from truncverify.errors import InputError
from truncverify.reading.claim import Claim
from truncverify.reading.claim_file import read_claim_files

PEERS = {"z3": Z3, "coq": CoqInterval, "codac": Codac}
TARGETS = {"Z3": 0.5, "Coq Interval": 0.5, "Codac": 1}
MEDIAN_TARGET = 0.05


def answer(prover, claim: Claim, seconds: float) -> Answer:
    try:
        return prover.decide(claim, seconds)
    except Unsupported:
        return Answer("unsupported")


def measured(kind: type, claims: list[Claim], seconds: float, rounds: int) -> dict[str, Answer]:
    """Each round has fresh processes, so that nothing is remembered of a claim. The least time counts."""
    answers: dict[str, Answer] = {}
    for _ in range(rounds):
        with kind() as prover:
            for claim in WARM_UP:
                answer(prover, claim, seconds)
            for claim in claims:
                new = answer(prover, claim, seconds)
                old = answers.setdefault(claim.id, new)
                answers[claim.id] = min(old, new) if old.verdict == new.verdict else old
        claims = [claim for claim in claims if claim.id in settled(answers)]
    return answers


def counts(answers: dict[str, Answer]) -> str:
    return ", ".join(
        f"{count} {verdict}" for verdict, count in Counter(a.verdict for a in answers.values()).most_common()
    )


def against(value: float, target: float) -> str:
    return "met" if value <= target else "MISSED"


def show(name: str, match: Match) -> None:
    print(f"\n{name}: {counts(match.theirs)}")
    print(f"  settled: {len(settled(match.theirs))}, by us {len(settled(match.ours))}, by both {len(match.agreed)}")
    print(f"  settled by it alone: {', '.join(match.theirs_alone) or 'none'}")
    print(f"  disagreements: {', '.join(match.disputed) or 'none'}")
    if match.agreed:
        ours, theirs = match.means()
        print(f"  geometric mean where both settle: ours {1000 * ours:.2f} ms, theirs {1000 * theirs:.2f} ms")
        print(f"  ratio: {ours / theirs:.2f} (target {TARGETS[name]}: {against(ours / theirs, TARGETS[name])})")


def readable_claims(paths: list[Path]) -> list[Claim]:
    """Files are read one by one, so two may use the same id."""
    claims = [
        replace(claim, id=f"{path}:{claim.id}") if len(paths) > 1 else claim
        for path in paths
        for file in read_claim_files([path])
        for claim in file.claims
    ]
    for claim in claims:
        if claim.error:
            raise claim.error
        try:
            claim.text.problem  # noqa: B018
        except InputError as error:
            raise error.within(claim.place) from None
    return claims


def main() -> int:
    parser = argparse.ArgumentParser(prog="provers", description=__doc__)
    files = [Path(os.path.relpath(path)) for path in sorted(Path(__file__).parents[1].glob("claims/*.toml"))]
    parser.add_argument("files", nargs="*", type=Path, default=files)
    parser.add_argument("--timeout", type=float, default=5, help="seconds for each claim (default: 5)")
    parser.add_argument("--rounds", type=int, default=3, help="times that a settled claim is run (default: 3)")
    parser.add_argument("--peer", action="append", choices=PEERS, help="repeatable (default: all)")
    parser.add_argument("--rows", type=Path, metavar="FILE", help="write each prover's answer to each claim as JSON")
    arguments = parser.parse_args()
    if not (arguments.timeout > 0 and arguments.rounds > 0):
        parser.error("--timeout and --rounds must be positive")
    try:
        claims = readable_claims(arguments.files)
    except InputError as error:
        parser.error(str(error))
    sys.stdout.reconfigure(line_buffering=True)
    print(f"{platform.platform()}, Python {platform.python_version()}, load {psutil.getloadavg()[0]:.1f}")
    print(f"{len(claims)} claims, {arguments.timeout:g} s each; CPU time, the least of {arguments.rounds} rounds\n")
    ours = measured(Ours, claims, arguments.timeout, arguments.rounds)
    middle = median(each.seconds for each in ours.values())
    print(f"{Ours.name}: {counts(ours)}")
    print(f"  median of all claims: {1000 * middle:.1f} ms (target 50: {against(middle, MEDIAN_TARGET)})")
    rows, disputed = {Ours.name: ours}, False
    for peer in map(PEERS.get, arguments.peer or PEERS):
        try:
            rows[peer.name] = measured(peer, claims, arguments.timeout, arguments.rounds)
        except Missing as remedy:
            print(f"\n{peer.name}: NOT INSTALLED, so not compared ({remedy})")
            continue
        show(peer.name, match := Match(ours, rows[peer.name]))
        disputed |= bool(match.disputed)
    if arguments.rows:
        arguments.rows.write_text(json.dumps(rows, indent=1))
    return int(disputed)


if __name__ == "__main__":
    sys.exit(main())
