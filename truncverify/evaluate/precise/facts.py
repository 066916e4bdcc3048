"""The table's facts about a node, remembered: building them costs far more than evaluating them."""

from __future__ import annotations

from functools import lru_cache

from truncverify.expression import definitions
from truncverify.expression.derivative import expand_derivative
from truncverify.expression.graph import Expr

_REMEMBERED = 1 << 15

domain = lru_cache(_REMEMBERED)(definitions.domain)
derivative_formula = lru_cache(_REMEMBERED)(expand_derivative)


@lru_cache(_REMEMBERED)
def unfolded(expr: Expr) -> Expr:
    """The definition of a function that is not a primitive."""
    definition = definitions.definition(expr)
    assert definition is not None, f"{expr.op} is a primitive"
    return definition
