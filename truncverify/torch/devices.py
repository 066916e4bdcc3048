"""Runs a kernel on tensors: in their own memory on the CPU, and through CuPy on an NVIDIA card."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cache, wraps
from typing import Any, TypeAlias, TypeVar, cast
from warnings import warn

import numpy as np
import torch
from torch import Tensor

from truncverify.evaluate.batch import Kernel
from truncverify.evaluate.batch.devices import gpu_obstacle

Operand: TypeAlias = "Tensor | float"
_NUMPY_TYPES = {torch.float32: np.float32, torch.float64: np.float64}
_Function = TypeVar("_Function", bound=Callable[..., Any])


def outside_compile(function: _Function) -> _Function:
    """``torch.compile`` is to call it as it is, and not to trace its way through NumPy and our own compiler."""

    # As a decorator, ``disable`` would add a second to the import and a tenth to a short call.
    @wraps(function)
    def called(*args: Any, **keywords: Any) -> Any:
        compiler: Any = torch.compiler
        return (compiler.disable(function) if compiler.is_compiling() else function)(*args, **keywords)

    return cast(_Function, called)


def run(kernel: Kernel, operands: Sequence[Operand]) -> Sequence[Any]:
    """Results in float64: tensors where CuPy ran, and otherwise NumPy arrays. The first operand is a tensor."""
    first: Any = operands[0]
    if first.is_cuda and _has_cupy():
        return _through_cupy(kernel, operands, first.device.index)
    arrays = [x if isinstance(x, float) else _as_numpy(x) for x in operands]
    if (results := kernel.few(arrays)) is None:
        kernel.threads = torch.get_num_threads()
        return kernel(*arrays)
    return results if kernel.result_count > 1 else (results,)


def as_tensor(result: Any, dtype: torch.dtype, like: Tensor) -> Tensor:
    """What ``run`` gave, or a sum of it, on the device of ``like``."""
    if like.is_cpu and dtype in _NUMPY_TYPES:
        # On a short batch, NumPy's rounding saves a tenth of the whole call.
        return torch.from_numpy(np.asarray(result, _NUMPY_TYPES[dtype]))
    return torch.as_tensor(result, dtype=dtype, device=like.device)


def _as_numpy(x: Tensor) -> Any:
    return (x if x.dtype in _NUMPY_TYPES else x.cpu().double()).numpy(force=True)


@cache
def _has_cupy() -> bool:
    if obstacle := gpu_obstacle():
        warn(f"the truncated losses will copy CUDA tensors to the CPU and back: {obstacle}", stacklevel=1)
    return obstacle is None


def _through_cupy(kernel: Kernel, operands: Sequence[Operand], index: int) -> list[Tensor]:
    import cupy

    # DLPack shares the memory, and makes each library's stream wait for the other's.
    with cupy.cuda.Device(index):
        arrays = [x if isinstance(x, float) else cupy.from_dlpack(x.detach().double()) for x in operands]
        return [torch.from_dlpack(result) for result in kernel(*arrays)]
