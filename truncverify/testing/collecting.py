"""A claim file and its claims, as pytest's nodes."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import pytest

from truncverify.engine.options import Options
from truncverify.engine.run import Run
from truncverify.errors import InputError
from truncverify.reading.claim import Claim
from truncverify.reading.claim_file import read_claim_files
from truncverify.report.terminal import message_text
from truncverify.result import Verdict
from truncverify.result_text import brief, printable
from truncverify.testing import failure_text

_READERS: dict[str, tuple[Callable[[str], Any], str]] = {
    "timeout": (float, "a number"),
    "memory": (float, "a number"),
    "seed": (int, "a whole number"),
    "samples": (float, "a number"),
    "device": (str, "a device"),
    "cache": ({"on": True, "true": True, "off": False, "false": False}.__getitem__, "on or off"),
    "undecided": ({"fail": None, "xfail": pytest.xfail, "skip": pytest.skip}.__getitem__, "fail, xfail or skip"),
}


def _settings(config: pytest.Config) -> dict[str, Any]:
    """Those that are given. The command line comes before the configuration file."""
    settings = {}
    for name, (read, wanted) in _READERS.items():
        try:
            word = config.getoption(f"claims_{name}") or config.getini(f"claims_{name}")
        except (TypeError, pytest.UsageError):
            # Settings of other types would stop every run of a pytest before 8.4.
            raise InputError("in a native TOML table, put the value in quotes", place=name) from None
        if word:
            try:
                settings[name] = read(word.lower())
            except (KeyError, ValueError):
                raise InputError(f"must be {wanted}, not {word!r}", place=name) from None
    return settings


class ClaimsFile(pytest.File):
    def collect(self) -> Iterator[ClaimTest]:
        try:
            settings = _settings(self.config)
            self.excuse: Callable[[str], None] | None = settings.pop("undecided", None)
            self.options = Options(**settings, jobs=1)
        except InputError as error:
            raise self.CollectError(f"--claims-{error.place} or claims_{error.place}: {error.cause}") from None
        try:
            [file] = read_claim_files([self.path])
        except InputError as error:
            raise self.CollectError(message_text(error)) from None
        for claim in file.claims:
            # Two colons would end the name in a node id.
            yield ClaimTest.from_parent(self, name=re.sub(":(?=:)", ":_", printable(claim.id)), claim=claim)


class ClaimTest(pytest.Item):
    parent: ClaimsFile

    def __init__(self, *, claim: Claim, **arguments: Any) -> None:
        super().__init__(**arguments)
        self.claim = claim
        self.add_marker("claim")
        self.extra_keyword_matches.update(claim.tags)

    def runtest(self) -> None:
        run = Run([self.claim], self.parent.options)
        try:
            run.execute()
        except InputError as error:
            raise pytest.fail.Exception(message_text(error), pytrace=False) from None
        run.raise_faults()
        [result] = run.results
        if result.as_expected:
            return
        if result.verdict is Verdict.UNDECIDED and self.parent.excuse:
            self.parent.excuse(brief(result))
        pytest.fail(f"{failure_text(result)}\n\n{printable(self.claim.place)}", pytrace=False)

    def reportinfo(self) -> tuple[Path, int, str]:
        line = re.match(r":(\d+),", self.claim.place.removeprefix(str(self.path)))
        return self.path, int(line[1]) - 1 if line else 0, f"claim '{self.name}'"
