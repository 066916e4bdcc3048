"""A bound on arithmetic, so that a short text cannot ask for hours of it."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar


class Allowance:
    """How many more operations on small monomials may be done."""

    def __init__(self, operations: int) -> None:
        self.left = operations


current: ContextVar[Allowance | None] = ContextVar("allowance", default=None)


@contextmanager
def at_most(operations: int) -> Iterator[Allowance]:
    """Inside, arithmetic on terms raises Unsupported after this much of it."""
    token = current.set(allowance := Allowance(operations))
    try:
        yield allowance
    finally:
        current.reset(token)
