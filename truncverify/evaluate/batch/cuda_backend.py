"""Runs a float program as one fused CuPy kernel, on the current device and stream."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from typing import Any

import numpy as np

from truncverify.evaluate.batch.arrays import Array, as_floats, check_real, common_shape, output_shape
from truncverify.evaluate.batch.cuda_source import OPTIONS, cuda_source
from truncverify.evaluate.batch.program import Routine


def is_on_gpu(value: object) -> bool:
    # Whoever holds a CuPy array has imported CuPy.
    cupy = sys.modules.get("cupy")
    return cupy is not None and isinstance(value, cupy.ndarray)


class CudaCode:
    """A routine for CuPy, which broadcasts the operands and caches the compiled kernel for each device."""

    def __init__(self, routine: Routine) -> None:
        import cupy

        self._cupy, self._arity, self._result_count = cupy, routine.arity, len(routine.results)
        source = cuda_source(routine)
        self._kernel = cupy.ElementwiseKernel(
            source.in_params,
            source.out_params,
            source.operation,
            "truncverify",
            preamble=source.preamble,
            options=OPTIONS,
        )

    def __call__(self, values: Sequence[object], out: Sequence[Any] | None) -> tuple[Any, ...]:
        """The results as CuPy arrays. Inputs on the host are sent over; scalars go as the kernel's arguments."""
        inputs = [self._operand(value) for value in values]
        if out is None:
            out = [self._cupy.empty(common_shape(inputs), np.float64) for _ in range(self._result_count)]
        else:
            output_shape(inputs, out, self._result_count, self._cupy.ndarray)
            # Unlike a ufunc, an ElementwiseKernel does not look for inputs that its outputs overwrite.
            inputs = [x.copy() if any(self._is_overwritten(x, y) for y in out) else x for x in inputs]
        self._kernel(*inputs, *out)
        return tuple(out)

    def most_points(self) -> int:
        """How many points may be sent at once. Half of the free memory is left to others."""
        free = self._cupy.cuda.runtime.memGetInfo()[0] + self._cupy.get_default_memory_pool().free_bytes()
        return max(1, int(free) // (2 * 8 * (self._arity + self._result_count)))

    def run(self, count: int, operands: Sequence[Array]) -> None:
        """Fill results on the host, which follow the inputs in ``operands``. An input may have one point."""
        results = self([x[0] if len(x) == 1 else x for x in operands[: self._arity]], None)
        for output, result in zip(operands[self._arity :], results, strict=True):
            output[:count] = result.get()

    def _operand(self, value: Any) -> Any:
        if is_on_gpu(value):
            check_real(value.dtype)
            return value.astype(np.float64, copy=False)
        floats = as_floats(value)
        return self._cupy.asarray(floats) if floats.ndim else floats[()]

    def _is_overwritten(self, x: Any, output: Any) -> bool:
        return is_on_gpu(x) and x is not output and bool(self._cupy.may_share_memory(x, output))
