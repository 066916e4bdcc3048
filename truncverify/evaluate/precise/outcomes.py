"""The two ways in which an evaluation ends without a value."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

from truncverify.expression.graph import Expr, node, variable, walk
from truncverify.expression.printing import to_text
from truncverify.formulas import FORMULAS

_LONGEST_TEXT = 240
_DEEPEST_PRINTED = 80
_REASONS = {
    "div": "division by zero",
    "log": "the logarithm of a number that is not positive",
    "log2": "the logarithm of a number that is not positive",
    "sqrt": "the square root of a negative number",
    "pow": "zero to a negative power, or a negative number to a power that is not an integer",
    "tan": "a pole of the tangent",
    "undefined": "a form such as oo - oo that has no value",
} | dict.fromkeys(("gamma", "digamma", "polygamma", "factorial"), "a pole of the gamma function")


class Unknown(Exception):
    """This precision cannot tell."""


class Undefined(Exception):
    """The sub-expression ``expr`` certainly has no value. By default the reason is its own domain."""

    def __init__(self, expr: Expr, reason: str | None = None) -> None:
        if reason is None:
            row = FORMULAS.get(expr.op)
            reason = _REASONS[expr.op] if row is None or expr.op in _REASONS else f"{row.signature} needs {row.domain}"
        super().__init__(expr, reason)
        self.expr, self.reason = expr, reason

    def __str__(self) -> str:
        return f"{short_text(self.expr)}: {self.reason}"


@contextmanager
def undefined_is_unknown() -> Iterator[None]:
    """For a derived formula or a branch that may not be taken, whose lack of a value proves nothing."""
    try:
        yield
    except Undefined as undefined:
        raise Unknown(undefined.reason) from None


def short_text(expr: Expr) -> str:
    """The text of an expression, or its outline when that is long."""
    # Shared nodes can make the text exponentially longer than the graph, so count before printing.
    sizes: dict[Expr, int] = {}
    for part in walk(expr):
        sizes[part] = 1 + sum(sizes[arg] for arg in part.args)
    if sizes[expr] > 20 * _LONGEST_TEXT or expr.depth > _DEEPEST_PRINTED:
        expr = _outline(expr, levels=3)
    text, half = to_text(expr), _LONGEST_TEXT // 2
    return text if len(text) <= _LONGEST_TEXT else f"{text[:half]} ... {text[-half:]}"


def _outline(expr: Expr, levels: int) -> Expr:
    if expr.args and not levels:
        return variable("...")
    return node(expr.op, tuple(_outline(arg, levels - 1) for arg in expr.args), expr.value)
