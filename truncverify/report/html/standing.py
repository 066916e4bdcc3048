"""What verdicts and labels add up to, for one claim and for a paper's result. Nothing here may overstate."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from enum import Enum
from typing import NamedTuple

from truncverify.reading.claim import Claim
from truncverify.result import Result, Verdict


class Badge(NamedTuple):
    words: str
    tone: str
    """A class of the style sheet: good, tested, mended, bad or neutral."""


class Outcome(Enum):
    """A claim's badge, then how totals count one such claim and several."""

    PROVED = Badge("Proved", "good"), "proved", "proved"
    TESTED = Badge("Tested, not proved", "tested"), "tested, not proved", "tested, not proved"
    UNTESTED = Badge("Undecided, not tested", "neutral"), "undecided and not tested", "undecided and not tested"
    SLIP = Badge("Harmless slip", "mended"), "harmless slip", "harmless slips"
    GAP = Badge("Gap in the argument", "bad"), "gap in the argument", "gaps in the argument"
    REFUTED = Badge("Refuted", "bad"), "refuted", "refuted"
    UNDEFINED = Badge("Undefined at a point", "bad"), "undefined at a point", "undefined at a point"
    VACUOUS = Badge("Vacuous", "mended"), "vacuous", "vacuous"
    TEXT_COPY = Badge("Damage in our text copy", "neutral"), "damaged in our text copy", "damaged in our text copy"
    OUR_READING = Badge("Our reading fails", "neutral"), "reading of ours that fails", "readings of ours that fail"
    OUR_ADDITION = Badge("Our addition fails", "neutral"), "addition of ours that fails", "additions of ours that fail"
    ERROR = Badge("Error", "bad"), "with an error", "with errors"
    NOT_RUN = Badge("Not run", "neutral"), "not run", "not run"

    def __init__(self, badge: Badge, one: str, many: str) -> None:
        self.badge, self._one, self._many = badge, one, many

    def counted(self, count: int) -> str:
        return f"{count:,} {self._one if count == 1 else self._many}"


OURS = (Outcome.TEXT_COPY, Outcome.OUR_READING, Outcome.OUR_ADDITION)
_SERIOUS = (Outcome.GAP, Outcome.REFUTED, Outcome.UNDEFINED)
_FALSE = (Outcome.SLIP, *_SERIOUS)
_FAILING_VERDICTS = {
    Verdict.REFUTED: Outcome.REFUTED,
    Verdict.UNDEFINED: Outcome.UNDEFINED,
    Verdict.VACUOUS: Outcome.VACUOUS,
}
_FINDINGS = {
    "slip": Outcome.SLIP,
    "gap": Outcome.GAP,
    "text-copy": Outcome.TEXT_COPY,
    "our-reading": Outcome.OUR_READING,
    "our-addition": Outcome.OUR_ADDITION,
}
_ORIGINS = {"reading": Outcome.OUR_READING, "addition": Outcome.OUR_ADDITION}


@dataclass(eq=False)
class Entry:
    """A claim's place on the page."""

    claim: Claim
    result: Result | None
    anchor: str
    repair: Entry | None = None
    mends: list[Entry] = field(default_factory=list)
    cited: dict[str, Entry] = field(default_factory=dict)
    """By id: those of the claims that it cites which are on the page."""

    @property
    def fails(self) -> bool:
        return self.result is not None and self.result.verdict in _FAILING_VERDICTS

    @property
    def surprising(self) -> bool:
        """Whether the verdict contradicts ``expect``. A proof that was not found contradicts nothing."""
        if self.result is None or self.result.as_expected or self.result.verdict is Verdict.ERROR:
            return False
        return not (self.result.verdict is Verdict.UNDECIDED and self.claim.expect == "true")

    @property
    def outcome(self) -> Outcome:
        """A label only says what kind of failure it is. That there is one, only a verdict can say."""
        if self.result is None:
            return Outcome.NOT_RUN
        verdict, evidence = self.result.verdict, self.result.evidence
        if self.fails:
            return _FINDINGS.get(self.claim.finding) or _ORIGINS.get(self.claim.origin) or _FAILING_VERDICTS[verdict]
        if verdict is Verdict.UNDECIDED:
            return Outcome.TESTED if evidence and (evidence.points or evidence.examples) else Outcome.UNTESTED
        return Outcome.PROVED if verdict is Verdict.PROVED else Outcome.ERROR

    def with_repairs(self) -> Iterator[Entry]:
        """This claim, then the repair of each claim that fails, in turn."""
        entry: Entry | None = self
        seen: set[Entry] = set()
        while entry and entry not in seen:
            seen.add(entry)
            yield entry
            entry = entry.repair if entry.fails else None

    @property
    def mended(self) -> Entry:
        return list(self.with_repairs())[-1]


def tally(entries: Iterable[Entry]) -> dict[Outcome, int]:
    counts = Counter(entry.outcome for entry in entries)
    return {outcome: counts[outcome] for outcome in Outcome if counts[outcome]}


def standing(statements: Sequence[Entry], steps: Sequence[Entry]) -> Badge:
    """Whether a result stands, from the claims that state it and those that are steps of its argument."""
    entries = [*statements, *steps]
    if not entries:
        return Badge("Not checked", "neutral")
    if all(entry.result is None for entry in entries):
        return Badge("Not run", "neutral")
    # An addition of ours may weaken a standing, but it cannot stand in for what the authors state.
    stated = any(entry.claim.origin != "addition" for entry in statements)
    verdict = _of_statements(statements) if stated else None
    flaw = _of_argument(steps if stated else entries)
    if verdict and verdict.tone == "bad":
        return verdict
    if flaw and verdict and verdict.tone == "good":
        return Badge(f"{verdict.words}; the argument {flaw}", "mended")
    if flaw:
        failing = [entry.mended for entry in entries if entry.outcome in _SERIOUS]
        repaired = f"; a repair is {_weakest(failing).words.lower()}" if all(map(_holds, failing)) else ""
        return Badge(flaw.capitalize() + repaired, "bad")
    if verdict:
        return verdict
    if statements and all(map(_holds, statements)):
        return Badge(f"Our version is {_weakest(statements).words.lower()}", "neutral")
    unfinished = any(entry.outcome in (Outcome.NOT_RUN, Outcome.ERROR) for entry in entries)
    return Badge("Only some steps were checked" if unfinished else "Only steps were checked", "neutral")


def _of_statements(statements: Sequence[Entry]) -> Badge:
    chains = [list(entry.with_repairs()) for entry in statements]
    false = [chain for chain in chains if any(entry.outcome in _FALSE for entry in chain)]
    serious = [chain for chain in false if any(entry.outcome in _SERIOUS for entry in chain)]
    if not all(_holds(chain[-1]) for chain in serious):
        return Badge("Fails as stated", "bad")
    last = [chain[-1] for chain in chains]
    outcomes = {entry.outcome for entry in last}
    if not all(map(_holds, last)):
        if false:
            return Badge("Needs a repair; not settled", "mended")
        return Badge("Only partly checked" if Outcome.NOT_RUN in outcomes else "Not settled", "neutral")
    badge = _weakest(last)
    proved = badge is Outcome.PROVED.badge
    if any(entry.outcome is Outcome.GAP for chain in false for entry in chain):
        return Badge(f"Fails as stated; a repair is {badge.words.lower()}", "bad")
    if false or any(entry.outcome is Outcome.VACUOUS for chain in chains for entry in chain):
        return Badge("Stands after a repair" if proved else "After a repair: tested, not proved", "mended")
    inferred = any(chain[0].claim.origin == "reading" or chain[0].outcome is Outcome.OUR_READING for chain in chains)
    return Badge(f"As we read it: {badge.words.lower()}", badge.tone) if inferred else badge


def _weakest(holding: Sequence[Entry]) -> Badge:
    return (Outcome.PROVED if all(entry.outcome is Outcome.PROVED for entry in holding) else Outcome.TESTED).badge


def _holds(entry: Entry) -> bool:
    """Tests that pass are no comfort for a claim that is believed to fail."""
    believed = entry.claim.expect in ("true", "unrefuted")
    return entry.outcome is Outcome.PROVED or (entry.outcome is Outcome.TESTED and believed)


def _of_argument(steps: Sequence[Entry]) -> str:
    outcomes = {entry.outcome for entry in steps}
    if Outcome.GAP in outcomes:
        return "has a gap"
    return "has a step that fails" if outcomes & {Outcome.REFUTED, Outcome.UNDEFINED} else ""
