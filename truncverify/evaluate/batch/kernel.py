"""Expressions evaluated on arrays, by whichever back end suits the work."""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from truncverify.cores import usable_threads
from truncverify.errors import InputError
from truncverify.evaluate.batch.arrays import as_floats, common_shape, output_shape, run_in_pieces
from truncverify.evaluate.batch.cuda_backend import CudaCode, is_on_gpu
from truncverify.evaluate.batch.devices import choose_device
from truncverify.evaluate.batch.lowering import lower
from truncverify.evaluate.batch.numpy_backend import NumpyCode
from truncverify.expression.graph import Expr

if TYPE_CHECKING:
    from truncverify.evaluate.batch.llvm_backend import LlvmCode

# Work is counted in operations on one point, of which NumPy does a few per nanosecond. It is counted rather than
# timed so that a seeded run switches to compiled code at the same call every time, and so gives the same last bits.
_POINTS_LOST_PER_CALL = 1500
_WORK_TO_START_COMPILER = 15_000_000
_WORK_TO_COMPILE_STEP = 250_000
_WORK_PER_PIECE = 20_000_000
"""Enough to pay for handing a piece to a thread, and little enough for Ctrl-C to be heard at once."""
_WORK_PER_OPERAND = 8
_LARGEST_COMPILED_SIZE = 20_000


class Kernel:
    """Evaluates ``outputs`` on arrays of ``inputs``: NaN where undefined, and 1.0 or 0.0 for a condition.

    It starts on NumPy, and compiles once that has cost about as much as compiling will; ``backend`` fixes the choice.
    Given a CuPy array it runs on the GPU and leaves the results there. On the device "gpu" it sends NumPy arrays
    there and back.
    """

    def __init__(
        self,
        outputs: Sequence[Expr],
        inputs: Sequence[str],
        device: str = "cpu",
        *,
        backend: Literal["numpy", "llvm"] | None = None,
        threads: int | None = None,
    ) -> None:
        self.outputs, self.inputs, self.device = tuple(outputs), tuple(inputs), choose_device(device)
        if missing := sorted(set().union(*(expr.free for expr in self.outputs)) - set(self.inputs)):
            raise InputError(f"'{missing[0]}' is not among the inputs")
        self.routine = lower(self.outputs, self.inputs)
        self.cost = self.routine.cost + _WORK_PER_OPERAND * (len(self.inputs) + len(self.outputs))
        """About how many operations one point takes."""
        self._threads = threads or usable_threads()
        self._work_until_compiled: float = _WORK_TO_START_COMPILER + _WORK_TO_COMPILE_STEP * self.routine.size
        if backend is not None or self.routine.size > _LARGEST_COMPILED_SIZE:
            self._work_until_compiled = 0 if backend == "llvm" else math.inf

    @property
    def backend(self) -> str:
        """What the next call on NumPy arrays will run on, unless it is large enough to cause compiling."""
        return "cuda" if self.device == "gpu" else "llvm" if self._work_until_compiled <= 0 else "numpy"

    def expect(self, points: int) -> None:
        """Say that this many points are coming, so that a kernel that will be compiled is compiled at once."""
        if points * self.cost >= self._work_until_compiled:
            self._work_until_compiled = 0

    def __call__(self, *values: Any, out: Sequence[Any] | None = None) -> tuple[Any, ...]:
        if len(values) != len(self.inputs):
            raise TypeError(f"the kernel takes {len(self.inputs)} arrays, not {len(values)}")
        if not self.outputs:
            return ()
        if any(map(is_on_gpu, (*values, *(out or ())))):
            return self._cuda(values, out)
        if self.device == "gpu" and out is None:
            return tuple(result.get() for result in self._cuda(values, None))
        inputs = [as_floats(value) for value in values]
        if out is None:
            shape = common_shape(inputs)
            out = [np.empty(shape) for _ in self.outputs]
        else:
            output_shape(inputs, out, len(self.outputs), np.ndarray)
            if not all(array.flags.writeable for array in out):
                raise InputError("out is read-only")
            inputs = [x.copy() if self._is_overwritten(x, out) else x for x in inputs]
        self._work_until_compiled -= self.cost * (out[0].size + _POINTS_LOST_PER_CALL)
        if self.device == "gpu":
            for array, result in zip(out, self(*inputs), strict=True):
                array[...] = result
        elif self._work_until_compiled > 0:
            run_in_pieces(self._numpy.run, inputs, out, out[0].size, 1)
        else:
            run_in_pieces(self._llvm.run, inputs, out, 1024 * (1 + _WORK_PER_PIECE // self.cost // 1024), self._threads)
        return tuple(out)

    def at(self, *point: float) -> list[float]:
        """The outputs at one point of Python floats, with less overhead than a call."""
        if self.backend == "llvm" and len(point) == len(self.inputs):
            return self._llvm.at(point)
        return [float(result) for result in self(*point)]

    @staticmethod
    def _is_overwritten(x: Any, out: Sequence[Any]) -> bool:
        """Whether a result may land on part of an input that is still to be read."""
        return any(np.may_share_memory(x, y) for y in out) and not (len(out) == 1 and x is out[0])

    @cached_property
    def _numpy(self) -> NumpyCode:
        return NumpyCode(self.routine)

    @cached_property
    def _llvm(self) -> LlvmCode:
        from truncverify.evaluate.batch.llvm_backend import LlvmCode

        return LlvmCode(self.routine)

    @cached_property
    def _cuda(self) -> CudaCode:
        return CudaCode(self.routine)
