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
from truncverify.evaluate.batch.program import Routine
from truncverify.expression.graph import Expr

if TYPE_CHECKING:
    from truncverify.evaluate.batch.llvm_backend import LlvmCode
    from truncverify.evaluate.batch.ufunc import Ufunc

# Work is counted in operations on one point, of which NumPy does a few per nanosecond. It is counted rather than
# timed so that a seeded run switches to compiled code at the same call every time, and so gives the same last bits.
_POINTS_LOST_PER_CALL = 1500
_WORK_TO_START_COMPILER = 15_000_000
_WORK_TO_COMPILE_STEP = 250_000
_LARGEST_FIRST_WORK = 200_000_000
"""A first call may be the only one, and below this NumPy is done before the compiler would have loaded."""
_WORK_PER_PIECE = 20_000_000
"""Enough to pay for handing a piece to a thread, and little enough for Ctrl-C to be heard at once."""
_WORK_PER_OPERAND = 8
_LARGEST_COMPILED_SIZE = 20_000
_WHOLE_VECTORS = 32
_POINTS_TO_COMPILE_WIDE = 6_000_000
"""Vectors twice as wide give the same bits a sixth sooner, and take twice as long to compile."""
_ARRAY, _SCALARS = np.ndarray, (float, int, np.float64)


class Kernel:
    """Evaluates ``outputs`` on arrays of ``inputs``: NaN where undefined, and 1.0 or 0.0 for a condition.

    It starts on NumPy, and compiles once that has cost about as much as compiling will; ``backend`` fixes the choice.
    Given a CuPy array it runs on the GPU and leaves the results there. On the device "gpu" it sends NumPy arrays
    there and back, in pieces that fit. A float program may stand in for the expressions.
    """

    def __init__(
        self,
        outputs: Sequence[Expr] | Routine,
        inputs: Sequence[str] = (),
        device: str = "cpu",
        *,
        backend: Literal["numpy", "llvm"] | None = None,
        threads: int | None = None,
    ) -> None:
        self.routine = outputs if isinstance(outputs, Routine) else lower(outputs, inputs)
        self.device, self.threads = choose_device(device), threads or usable_threads()
        self.arity, self.result_count = self.routine.arity, len(self.routine.results)
        self.cost = self.routine.cost + _WORK_PER_OPERAND * (self.arity + self.result_count)
        """About how many operations one point takes."""
        self._work_until_compiled: float = _WORK_TO_START_COMPILER + _WORK_TO_COMPILE_STEP * self.routine.size
        if backend is not None or self.routine.size > _LARGEST_COMPILED_SIZE:
            self._work_until_compiled = 0 if backend == "llvm" else math.inf
        self._points_until_wide = _POINTS_TO_COMPILE_WIDE
        self._is_new = True
        self._ufunc: Ufunc | None = None
        self._few = _WORK_PER_PIECE // max(1, self.cost)

    @property
    def backend(self) -> str:
        """What the next call on NumPy arrays will run on, unless it is large enough to cause compiling."""
        return "cuda" if self.device == "gpu" else "llvm" if self._work_until_compiled <= 0 else "numpy"

    def expect(self, points: int) -> None:
        """Say that this many points are coming, so that a kernel that will be compiled is compiled at once."""
        if points * self.cost >= self._work_until_compiled:
            self._work_until_compiled = 0

    def few(self, values: Sequence[Any]) -> Any:
        """What the compiled ufunc gives for floats and short rows, with little overhead. None for anything else."""
        if (ufunc := self._ufunc) is None:
            return None
        try:
            for value in values:
                if type(value) is _ARRAY:
                    if value.ndim != 1 or len(value) > self._few:
                        return None
                elif type(value) not in _SCALARS:
                    return None
            return ufunc.call(*values)
        except (TypeError, ValueError, OverflowError):
            # The full call says what is wrong.
            return None

    def __call__(self, *values: Any, out: Sequence[Any] | None = None, repeats: int = 1) -> tuple[Any, ...]:
        """``repeats`` is how often the routine's ``repeat`` will run, so that the work can be shared out."""
        if len(values) != self.arity:
            raise TypeError(f"the kernel takes {self.arity} arrays, not {len(values)}")
        if not self.result_count:
            return ()
        if any(map(is_on_gpu, (*values, *(out or ())))):
            return self._cuda(values, out)
        inputs = [as_floats(value) for value in values]
        if out is None:
            shape = common_shape(inputs)
            out = [np.empty(shape) for _ in range(self.result_count)]
        else:
            output_shape(inputs, out, self.result_count, np.ndarray)
            if not all(array.flags.writeable for array in out):
                raise InputError("out is read-only")
            inputs = [x.copy() if self._is_overwritten(x, out) else x for x in inputs]
        cost, count = self.cost * repeats, out[0].size
        first, self._is_new = self._is_new and self._work_until_compiled > 0, False
        self._work_until_compiled -= cost * (count + _POINTS_LOST_PER_CALL)
        if self.device == "gpu":
            run_in_pieces(self._cuda.run, inputs, out, self._cuda.most_points(), 1)
        elif self._work_until_compiled > 0 or (first and cost * count < _LARGEST_FIRST_WORK):
            run_in_pieces(self._numpy.run, inputs, out, count, 1)
        elif cost * count <= _WORK_PER_PIECE and (ufunc := self._llvm.ufunc):
            self._ufunc = ufunc
            ufunc.call(*inputs, *out)
        else:
            piece = _WHOLE_VECTORS * (1 + _WORK_PER_PIECE // cost // _WHOLE_VECTORS)
            self._points_until_wide -= count * repeats
            code = self._llvm if self._points_until_wide > 0 else self._wide
            run_in_pieces(code.run, inputs, out, piece, self.threads)
        return tuple(out)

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
    def _wide(self) -> LlvmCode:
        from truncverify.evaluate.batch.llvm_backend import LANES, LlvmCode

        return LlvmCode(self.routine, lanes=2 * LANES)

    @cached_property
    def _cuda(self) -> CudaCode:
        return CudaCode(self.routine)
