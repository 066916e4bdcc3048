"""What callers pass, as text, tables and paths."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from numbers import Real
from pathlib import Path
from typing import TYPE_CHECKING, Any

from truncverify.errors import InputError
from truncverify.reading.claim import ClaimText

if TYPE_CHECKING:
    pass


FilePath = str | os.PathLike[str]


def claim_text(
    statement: str, assumptions: Iterable[object], let: object, define: object, integers: object
) -> ClaimText:
    return ClaimText(
        as_text(statement, "statement"),
        tuple(text for group in assumptions for text in as_texts(group, "assumptions")),
        as_table(let, "let"),
        as_table(define, "define"),
        as_texts(integers, "integers"),
    )


def as_items(value: object) -> list[Any]:
    """One item stands for a list of one."""
    return list(value) if isinstance(value, Iterable) and not isinstance(value, str | bytes) else [value]


def as_text(value: object, name: str) -> str:
    if not isinstance(value, str):
        raise InputError(f"expected text, not {type(value).__name__}", place=name)
    return str(value)


def as_texts(value: object, name: str) -> tuple[str, ...]:
    return tuple(as_text(item, name) for item in as_items(value))


def as_table(table: object, name: str) -> dict[str, str]:
    if table is None:
        return {}
    if not isinstance(table, Mapping):
        raise InputError(f"expected a dict such as {{'y': 'x/2'}}, not {type(table).__name__}", place=name)
    # A number is read as it prints, so 0.1 is 1/10 here as it is in a claim.
    return {
        as_text(key, name): str(value) if type(value) is not bool and isinstance(value, Real) else as_text(value, name)
        for key, value in table.items()
    }


def as_path(value: object, name: str) -> Path:
    if not isinstance(value, str | os.PathLike) or not os.fspath(value) or "\0" in str(value):
        raise InputError(f"expected a path, not {value!r}", place=name)
    return Path(value)
