"""Enclosures of integrals."""

from __future__ import annotations

from typing import TYPE_CHECKING

from flint import arb

from truncverify.evaluate.precise.outcomes import Unknown
from truncverify.expression.graph import Expr

if TYPE_CHECKING:
    from truncverify.evaluate.precise.evaluator import Evaluator


def integral_at(integral: Expr, precision: int, evaluator: type[Evaluator]) -> arb:
    raise Unknown("the integral could not be enclosed")
