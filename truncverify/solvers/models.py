"""Losses that depend on theta through m = theta.x alone. Every formula is a quantity's, or the user's own text."""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, TypeAlias

import numpy as np

from truncverify.errors import InputError, suggestion
from truncverify.evaluate.batch import Kernel
from truncverify.evaluate.batch.arrays import as_floats
from truncverify.evaluate.batch.cuda_backend import is_on_gpu
from truncverify.evaluate.function import Function
from truncverify.expression.build import build
from truncverify.expression.graph import Expr, apply, substitute, variable

Array: TypeAlias = Any
"""A NumPy or a CuPy array. NumPy's functions hand a CuPy array on to CuPy."""

TRUNCATIONS = ("log", "catoni", "cubic")
# Each residual loss with its first two derivatives. At the kink, 0 is a subgradient.
_RESIDUAL_LOSSES = {
    "square": ("(m - y)**2/2", "m - y", "1"),
    "absolute": ("abs(m - y)", "1 if m > y else -1 if m < y else 0", "0"),
}


@lru_cache(maxsize=256)
def kernel_of(outputs: tuple[Expr, ...], inputs: tuple[str, ...]) -> Kernel:
    """Models that differ only in their constants share compiled code."""
    return Kernel(outputs, inputs)


@dataclass(frozen=True, eq=False)
class Model:
    """A loss to minimise, with its first two derivatives in m, as expressions in m, y and the constants.

    The methods take theta as (..., d), X as (..., n, d) and y as (..., n), and average over the n samples.
    The leading axes broadcast: they hold the repetitions.
    """

    value: Expr
    slope: Expr
    curvature: Expr
    constants: dict[str, float]

    def pointwise(self, m: Array, y: Array, *outputs: Expr) -> tuple[Array, ...]:
        """Expressions such as ``self.slope``, sample by sample."""
        return kernel_of(outputs, ("m", "y", *self.constants))(m, y, *self.constants.values())

    def loss(self, theta: Array, X: Array, y: Array) -> Array:
        (values,) = self.pointwise(margins(theta, X), y, self.value)
        return values.mean(axis=-1)

    def gradient(self, theta: Array, X: Array, y: Array) -> Array:
        (slopes,) = self.pointwise(margins(theta, X), y, self.slope)
        return (slopes @ X if X.ndim == 2 else np.einsum("...n,...nd->...d", slopes, X)) / X.shape[-2]

    def hessian(self, theta: Array, X: Array, y: Array) -> Array:
        (curvatures,) = self.pointwise(margins(theta, X), y, self.curvature)
        return (X.swapaxes(-1, -2) * curvatures[..., None, :]) @ X / X.shape[-2]


def margins(theta: Array, X: Array) -> Array:
    """theta.x for each sample."""
    theta = as_array(theta)
    if X.ndim < 2 or X.shape[-1:] != theta.shape[-1:]:
        raise InputError(f"theta of shape {theta.shape} and X of shape {X.shape} are not (..., d) and (..., n, d)")
    return theta @ X.T if X.ndim == 2 else np.einsum("...d,...nd->...n", theta, X)


def linear_regression(truncation: str | None = "log", alpha: float = 1.0, loss: str = "square") -> Model:
    """phi(loss(theta.x - y)), where the loss is "square" (u**2/2) or "absolute".

    phi is "log", "catoni", "cubic", None for no truncation, or an expression in x and alpha.
    """
    if loss not in _RESIDUAL_LOSSES:
        raise InputError(f"the loss must be 'square' or 'absolute', not {loss!r}")
    level = real_number(alpha, "alpha")
    if not 0 < level < math.inf:
        raise InputError(f"the level alpha must be positive and finite, not {level:g}")
    inner, inner_1, inner_2 = map(build, _RESIDUAL_LOSSES[loss])
    phi, phi_1, phi_2 = (substitute(expr, {"x": inner}) for expr in _with_derivatives(truncation))
    return Model(phi, phi_1 * inner_1, phi_2 * inner_1**2 + phi_1 * inner_2, {"alpha": level})


def _with_derivatives(truncation: str | None) -> list[Expr]:
    if truncation is None:
        return [build(text) for text in ("x", "1", "0")]
    if truncation in TRUNCATIONS:
        return [build(f"{truncation}_truncation{suffix}(x, alpha)") for suffix in ("", "_d1", "_d2")]
    if not isinstance(truncation, str):
        raise InputError("give the truncation function as text, such as 'alpha*tanh(x/alpha)'")
    if "x" not in (free := build(truncation, condition=False).free) or free - {"x", "alpha"}:
        hint = suggestion(truncation, list(TRUNCATIONS))
        raise InputError(f"{truncation!r} is not {', '.join(TRUNCATIONS)} or an expression in x and alpha{hint}")
    phi, x = Function(truncation, "x", "alpha").expr, variable("x")
    return [phi, *(apply("diff", phi, x, x, value=order) for order in (1, 2))]


def as_array(values: object) -> Array:
    """A CuPy array as it is, and anything else as NumPy floats."""
    return values if is_on_gpu(values) else as_floats(values)


def lengths(vectors: Array) -> Array:
    """Euclidean lengths along the last axis, even where the squares would overflow or underflow."""
    squares = np.einsum("...d,...d->...", vectors, vectors)
    if ((squares > 1e-290) & (squares < 1e290)).all():
        return np.sqrt(squares)
    largest = abs(vectors).max(axis=-1, keepdims=True)
    return largest[..., 0] * np.linalg.norm(vectors / np.where(largest > 0, largest, 1), axis=-1)


def real_number(value: object, name: str) -> float:
    """A parameter as a float, which may be infinite."""
    try:
        number = as_floats(value)
    except InputError:
        number = np.array(math.nan)
    if number.ndim or math.isnan(number):
        raise InputError(f"{name} must be a number, not {value!r}")
    return float(number)
