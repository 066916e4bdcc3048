"""A term as a node of autograd's graph. Its derivatives are terms too, so they can be differentiated again."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor

from truncverify.torch.arguments import require
from truncverify.torch.devices import Operand, as_tensor, run
from truncverify.torch.likelihoods import Term


def evaluate(term: Term, reduction: str, dtype: torch.dtype, operands: Sequence[Operand]) -> Tensor:
    """The arithmetic and the reduction are in float64, and only the result is rounded to ``dtype``."""
    # Autograd spends time on each argument, so it is shown the tensors alone.
    result: Tensor = _apply((term, reduction, dtype, operands), *[x for x in operands if type(x) is not float])
    return result


class _Evaluate(torch.autograd.Function):  # type: ignore[misc]
    @staticmethod
    @np.errstate(all="ignore")  # As in PyTorch, what overflows is infinite, with no warning.
    def forward(ctx: Any, task: tuple[Term, str, torch.dtype, Sequence[Operand]], *tensors: Tensor) -> Tensor:
        term, reduction, dtype, operands = task
        prediction, needs_slope = tensors[0], ctx.needs_input_grad[1] and 0 in term.stated
        results = run(term.kernel_with_slope if needs_slope else term.kernel, operands)
        values = results[0]
        share = 1 if reduction != "mean" else 1 / count if (count := math.prod(values.shape)) else math.nan
        # In half precision a slope would underflow here, before a gradient scaler could enlarge it.
        wide = dtype if dtype.itemsize >= 4 else torch.float32
        ctx.save_for_backward(as_tensor(results[1] * share, wide, prediction) if needs_slope else None, *tensors)
        ctx.kept = term, share, wide, [x if type(x) is float else None for x in operands]
        return as_tensor(values if reduction == "none" else values.sum() * share, dtype, prediction)

    @staticmethod
    def backward(ctx: Any, incoming: Tensor) -> tuple[Tensor | None, ...]:
        """Autograd itself sums each result over the axes that were broadcast, and gives it the operand's type."""
        (slope, *tensors), needed = ctx.saved_tensors, ctx.needs_input_grad[1:]
        if slope is not None and True not in needed[1:] and not torch.is_grad_enabled():
            return None, incoming * slope, *[None] * (len(tensors) - 1)
        (term, share, wide, numbers), saved = ctx.kept, iter(tensors)
        operands = [next(saved) if number is None else number for number in numbers]
        positions = [position for position, number in enumerate(numbers) if number is None]
        return None, *(
            incoming * (_derivative(term, position, wide, operands) * share) if wanted else None
            for position, wanted in zip(positions, needed, strict=True)
        )


def _derivative(term: Term, position: int, dtype: torch.dtype, operands: Sequence[Any]) -> Tensor:
    values, prediction = evaluate(term.derivative(position), "none", dtype, operands), operands[0]
    if position not in term.stated:
        cause = "this derivative, which is beyond the second, cannot be computed at the prediction {}"
        require(~values.isnan() | ~prediction.isfinite(), cause, prediction)
    return values


_apply: Any = _Evaluate.apply
