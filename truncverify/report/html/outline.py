"""Claims and results, arranged as the page shows them: by paper and result, or else by file."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from truncverify.reading.claim import Claim
from truncverify.reading.claim_file import ClaimFile, Paper, PaperResult
from truncverify.report.html.standing import Badge, Entry, standing
from truncverify.result import Result
from truncverify.solvers.experiment import ExperimentResult


@dataclass(eq=False)
class Topic:
    """One of a paper's results, with its claims and experiments."""

    result: PaperResult
    anchor: str
    statements: list[Entry]
    steps: list[Entry]
    badge: Badge
    """From the claims alone: an experiment never changes it."""
    experiments: list[ExperimentResult] = field(default_factory=list)


@dataclass(eq=False)
class Part:
    """A paper, or a claim file that names none."""

    title: str
    anchor: str
    paper: Paper | None
    files: list[tuple[str, list[Entry]]] = field(default_factory=list)
    topics: list[Topic] = field(default_factory=list)

    @property
    def entries(self) -> list[Entry]:
        return [entry for _, entries in self.files for entry in entries]

    @property
    def loose(self) -> list[tuple[str, list[Entry]]]:
        """File by file, the claims that belong to no result."""
        files = [(title, [entry for entry in entries if not _home(entry.claim)]) for title, entries in self.files]
        return [(title, entries) for title, entries in files if entries]


class _Anchors:
    """Distinct fragment names, made of characters that mean nothing in an address or a page."""

    def __init__(self) -> None:
        self._taken: set[str] = set()

    def new(self, kind: str, name: str) -> str:
        stem = anchor = f"{kind}-{re.sub(r'[^A-Za-z0-9_-]+', '-', name)[:100]}"
        number = 1
        while anchor in self._taken:
            number += 1
            anchor = f"{stem}-{number}"
        self._taken.add(anchor)
        return anchor


def _home(claim: Claim) -> str:
    return claim.states or claim.supports


def _key(claim: Claim) -> tuple[str, str, str]:
    # A claim that repeats an id must not take the first one's verdict.
    return claim.id, claim.place, claim.text.statement


def outline(
    files: Sequence[ClaimFile],
    results: Sequence[Result],
    experiments: Mapping[Path, Sequence[ExperimentResult]],
    *,
    incomplete: bool = False,
) -> list[Part]:
    found = {_key(result.claim): result for result in results}
    listed = {_key(claim) for file in files for claim in file.claims}
    if unlisted := tuple(result.claim for key, result in found.items() if key not in listed):
        files = [*files, ClaimFile(Path(), "Other claims", claims=unlisted)]
    anchors = _Anchors()
    parts: list[Part] = []
    for file in files:
        title = file.title or file.path.name
        part = next((part for part in parts if file.paper and part.paper == file.paper), None)
        if part is None:
            name = file.paper.title if file.paper else title
            parts.append(part := Part(name, anchors.new("part", str(len(parts) + 1)), file.paper))
        entries = [Entry(claim, found.get(_key(claim)), anchors.new("claim", claim.id)) for claim in file.claims]
        part.files.append((title, entries))
    _link([entry for part in parts for entry in part.entries])
    for part in parts:
        # A claim whose entry is unreadable has lost its labels, so it could belong to any result.
        unread = incomplete or any(entry.claim.error for entry in part.entries)
        for result in part.paper.results if part.paper else ():
            part.topics.append(_topic(result, part.entries, anchors, unread=unread))
    for folder, ran in experiments.items():
        paper = next(file.paper for file in files if file.path.parent == folder)
        topics = {topic.result.id: topic for part in parts if part.paper == paper for topic in part.topics}
        for each in ran:
            topic = topics[each.experiment.result]
            topic.experiments.append(each)
            if not topic.statements and not topic.steps:
                topic.badge = Badge("Only simulated", "neutral")
    return parts


def _link(entries: Sequence[Entry]) -> None:
    by_id = {entry.claim.id: entry for entry in reversed(entries)}
    for entry in entries:
        if entry.claim.repair in by_id:
            entry.repair = by_id[entry.claim.repair]
            entry.repair.mends.append(entry)
        for citation in entry.claim.text.uses:
            # A file of lemmas that was not run can have an id in common with one that was.
            if citation.id in by_id and by_id[citation.id].claim.text.statement == citation.text.statement:
                entry.cited[citation.id] = by_id[citation.id]


def _topic(result: PaperResult, entries: Sequence[Entry], anchors: _Anchors, *, unread: bool) -> Topic:
    statements = [entry for entry in entries if entry.claim.states == result.id]
    steps = [entry for entry in entries if entry.claim.supports == result.id != entry.claim.states]
    badge = standing(statements, steps)
    if unread and badge.tone != "bad":
        badge = Badge(f"{badge.words}, as far as the claims could be read", "neutral")
    return Topic(result, anchors.new("result", result.id), statements, steps, badge)
