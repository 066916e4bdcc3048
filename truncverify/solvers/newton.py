"""Newton's method on a classifier's mean loss, with the safeguards that a loss that is not convex needs."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from truncverify.solvers.models import Array, Model

_BLOCK = 1 << 13
"""Rows at a time, so that a block's products stay in the cache."""
_SETTLED = 1e-8
_FLAT = 1e-14
_ROUNDING = 1e-13
_MOST_HALVINGS = 40


class Iterate(NamedTuple):
    w: Array
    loss: float
    gradient: Array
    hessian: Array
    converged: bool = False


def newton(model: Model, Z: Array, y: Array, start: Array) -> Iterator[Iterate]:
    """Iterates for the margins w @ Z, where Z's rows have mean square 1. It ends on convergence, or when stuck."""
    here = _evaluate(model, Z, y, start)
    while True:
        step, at_a_bowl = _direction(here)
        if at_a_bowl and _is_negligible(step, here.w, Z):
            yield here._replace(w=here.w + step, converged=True)
            return
        yield here
        if not (np.isfinite(step).all() and here.gradient.any()):
            return
        # A bounded loss is flat far out, and a long step would be stranded there.
        step *= min(1, max(2, math.hypot(*here.w)) / max(math.hypot(*step), 1))
        for _ in range(_MOST_HALVINGS):
            there = _evaluate(model, Z, y, here.w + step)
            if there.loss <= here.loss * (1 + _ROUNDING) + 1e-4 * (here.gradient @ step):
                break
            step /= 2
        else:
            return
        here = there


def _direction(here: Iterate) -> tuple[Array, bool]:
    """Newton's step with negative curvature made positive, and whether there was none."""
    if not np.isfinite(here.hessian).all():
        return np.full_like(here.w, np.nan), False
    scales = np.sqrt(np.maximum(abs(here.hessian.diagonal()), max(_FLAT**2 * abs(here.hessian).max(), 1e-290)))
    values, vectors = np.linalg.eigh(here.hessian / np.outer(scales, scales))
    step = vectors @ (here.gradient / scales @ vectors / np.maximum(abs(values), _FLAT)) / scales
    return -np.clip(step, -1e100, 1e100), bool(values[0] > _FLAT)


def _is_negligible(step: Array, w: Array, Z: Array) -> bool:
    """The test is on the margins. The gradient also vanishes on the way to infinity, but their steps do not."""
    # The mean squares are a quick first test.
    if np.linalg.norm(step) > _SETTLED * (1 + np.linalg.norm(w)):
        return False
    return bool((abs(step @ Z) <= _SETTLED * (1 + abs(w @ Z))).all())


def _evaluate(model: Model, Z: Array, y: Array, w: Array) -> Iterate:
    loss, gradient, hessian = 0.0, np.zeros(len(w)), np.zeros((len(w), len(w)))
    for start in range(0, len(y), _BLOCK):
        block, labels = Z[:, start : start + _BLOCK], y[start : start + _BLOCK]
        values, slopes, curvatures = model.pointwise(w @ block, labels, model.value, model.slope, model.curvature)
        loss += values.sum()
        gradient += block @ slopes
        hessian += (block * curvatures) @ block.T
    return Iterate(w, loss / len(y), gradient / len(y), hessian / len(y))
