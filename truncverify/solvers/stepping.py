"""One gradient step for all repetitions: on arrays, or compiled where array calls would cost more than the sums."""

from __future__ import annotations

import ctypes
from collections.abc import Callable, Iterable
from functools import lru_cache
from importlib.resources import files
from string import Template
from typing import Any, TypeAlias

import numpy as np

from truncverify.evaluate.batch.lowering import lower
from truncverify.expression.graph import Expr
from truncverify.solvers.data import Batch, Resampling, next_batch
from truncverify.solvers.models import Array, Model

Step: TypeAlias = Callable[[Array, float], "Array | None"]
"""From theta and the step size to theta - size * gradient on the next minibatch, or None if that is not finite."""

_MOST_COMPILED_DIMENSIONS = 128
_BLOCK = 64
"""Repetitions that are stepped together, so that their rows are still in the first cache for the second pass."""
_NUMBERS = float, int
_POINTER = ctypes.c_void_p
_STEP_TYPE = ctypes.CFUNCTYPE(ctypes.c_double, _POINTER, _POINTER, _POINTER, _POINTER, ctypes.c_double)


def gradient_step(model: Model, batches: Iterable[Batch]) -> Step:
    stream = iter(batches)

    def on_arrays(theta: Array, size: float) -> Array | None:
        X, y = next_batch(stream)
        with np.errstate(over="ignore", invalid="ignore"):
            theta = theta - size * model.gradient(theta, X, y)
        return theta if np.isfinite(theta).all() else None

    if not isinstance(stream, Resampling) or not isinstance(stream.X, np.ndarray):
        return on_arrays
    small = stream.shape[1] == 1 and stream.X.shape[1] <= _MOST_COMPILED_DIMENSIONS
    return _CompiledStep(model, stream, on_arrays) if small else on_arrays


class _CompiledStep:
    """A step on one sample, which reads each repetition's row in place. step.ll describes the job."""

    def __init__(self, model: Model, stream: Resampling, on_arrays: Step) -> None:
        self._rows, self._on_arrays = stream.rows, on_arrays
        self._shape = repetitions, dimensions = stream.shape[0], stream.X.shape[1]
        slope_owner, slope = _compiled_slope(model.slope, ("m", "y", *model.constants))
        step_owner, self._step = _compiled_step(dimensions)
        scratch = np.repeat(np.array([0, 0, *model.constants.values(), 0], dtype=float)[:, None], _BLOCK, axis=1)
        operands = np.array([row.ctypes.data for row in scratch], dtype=np.uint64)
        arrays = stream.X, stream.y, operands, scratch[0], scratch[1], scratch[-1]
        job = np.array([repetitions, slope, *(array.ctypes.data for array in arrays)], dtype=np.uint64)
        self._job, self._kept_alive = job.ctypes.data, (job, arrays, slope_owner, step_owner)

    def __call__(self, theta: Array, size: float) -> Array | None:
        if not (type(theta) is np.ndarray and theta.shape == self._shape and isinstance(size, _NUMBERS)):
            return self._on_arrays(theta, size)
        if not (theta.flags.carray and theta.dtype == np.float64):
            theta = np.array(theta, dtype=np.float64, order="C")
        rows, result = next(self._rows), np.empty(self._shape)
        zero_if_finite = self._step(self._job, _address(rows), _address(theta), _address(result), size)
        return result if zero_if_finite == 0 else None


def _address(array: Array) -> int:
    # Three times as quick as array.ctypes.data.
    return ctypes.addressof(ctypes.c_char.from_buffer(array))


@lru_cache(maxsize=64)
def _compiled_slope(slope: Expr, inputs: tuple[str, ...]) -> tuple[Any, int]:
    from truncverify.evaluate.batch.llvm_backend import LANES, host
    from truncverify.evaluate.batch.llvm_ir import Module

    return host().compile(Module(LANES, host().address_of).kernel(lower([slope], inputs)))


@lru_cache(maxsize=64)
def _compiled_step(dimensions: int) -> tuple[Any, Callable[..., float]]:
    from truncverify.evaluate.batch.llvm_backend import host

    text = Template(files(__package__).joinpath("step.ll").read_text(encoding="utf-8"))
    owner, address = host().compile(text.substitute(d=dimensions, block=_BLOCK))
    return owner, _STEP_TYPE(address)
