"""Claims in a test suite. It needs no particular test runner."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from truncverify.api.checking import check
from truncverify.errors import InputError
from truncverify.reading.claim_file import EXPECTATIONS
from truncverify.result import Result
from truncverify.result_text import brief

__all__ = ["assert_claim"]


def assert_claim(statement: Any, *assumptions: Any, expect: str = "true", **options: Any) -> Result:
    """Raise AssertionError, with the witness or the evidence, unless the verdict is the one expected.

    ``expect`` is as in a claim file, so an undecided claim fails unless it is "unrefuted". The other arguments are
    those of ``tv.check``.
    """
    __tracebackhide__ = True
    if expect not in EXPECTATIONS:
        raise InputError(f"must be one of {', '.join(map(repr, EXPECTATIONS))}, not {expect!r}", place="expect")
    result = check(statement, *assumptions, **options)
    result = replace(result, claim=replace(result.claim, expect=expect))
    if not result.as_expected:
        raise AssertionError(failure_text(result))
    return result


def failure_text(result: Result) -> str:
    """Its first line, which test runners put in their summary, has the witness."""
    return f"{brief(result)} [expected {result.claim.expect}]\n{result}"
