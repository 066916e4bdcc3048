"""The argument ``uses`` of ``tv.check``."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TypeAlias

from truncverify.api.values import as_items, as_table
from truncverify.errors import InputError
from truncverify.reading.claim import Citation, Claim
from truncverify.result import Result

Cited: TypeAlias = Result | tuple[Result, Mapping[str, str | float]]


def as_citations(uses: object) -> tuple[Citation, ...]:
    return tuple(map(_citation, [uses] if _is_pair(uses) else as_items(uses)))


def _is_pair(item: object) -> bool:
    return isinstance(item, tuple) and len(item) == 2 and isinstance(item[1], Mapping)


def _citation(item: object) -> Citation:
    result, values = as_items(item) if _is_pair(item) else (item, None)
    if not isinstance(result, Result):
        wanted = "the result of a check, or a pair such as (result, {'t': 'y/x'})"
        raise InputError(f"expected {wanted}, not {type(result).__name__}", place="uses")
    claim = result.claim
    return Citation(claim.text.statement if claim.id == Claim.id else claim.id, claim.text, as_table(values, "uses"))
