"""How the named functions are computed in float64. A row without a recipe uses its ``float_form`` or definition."""

from __future__ import annotations

import math
from collections.abc import Callable

from truncverify.evaluate.batch.program import Value, at_least, at_most, is_number, select, sqrt
from truncverify.evaluate.batch.recipes import (
    exponential,
    gamma,
    normal,
    probit,
    trigonometric,
    truncated_logistic,
    truncated_normal,
    truncation,
)
from truncverify.formulas import FORMULAS

_MODULES = (exponential, gamma, normal, probit, trigonometric, truncated_logistic, truncated_normal, truncation)

RECIPES: dict[str, Callable[..., Value]] = {
    "abs": abs,
    "sqrt": sqrt,
    "min": lambda x, y: select(is_number(y), at_most(x, y), math.nan),
    "max": lambda x, y: select(is_number(y), at_least(x, y), math.nan),
    # A function that bears a row's name is that row's recipe.
    **{name: function for module in _MODULES for name, function in vars(module).items() if name in FORMULAS},
}
