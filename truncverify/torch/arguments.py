"""Checks what a loss is given. An error names the value at fault, and its index."""

from __future__ import annotations

import math
from collections.abc import Collection
from numbers import Real
from typing import Any
from warnings import warn

import numpy as np
import torch
from torch import Tensor

from truncverify.errors import InputError, suggestion
from truncverify.torch.devices import Operand

REDUCTIONS = ("mean", "sum", "none")


def check_choice(value: object, name: str, choices: Collection[str]) -> None:
    if not isinstance(value, str) or value not in choices:
        hint = suggestion(str(value), list(choices))
        raise InputError(f"{name} must be one of {', '.join(map(repr, choices))}, not {value!r}{hint}")


def operand(value: object, name: str) -> Operand:
    if type(value) is float or (isinstance(value, Tensor) and not value.is_complex()):
        return value
    if not isinstance(value, int | Real):
        raise InputError(f"{name} must be a real number or a real tensor, not {_kind(value)}")
    return float(value)


def result_type(prediction: Tensor, target: Tensor) -> torch.dtype:
    """As for ``mse_loss``, which autocast runs in float32."""
    for name, value in ("the prediction", prediction), ("the target", target):
        if not isinstance(value, Tensor) or value.dtype.is_complex:
            raise InputError(f"{name} must be a real tensor, not {_kind(value)}")
    dtype = prediction.dtype if prediction.dtype == target.dtype else torch.result_type(prediction, target)
    if not dtype.is_floating_point:
        return torch.get_default_dtype()
    return torch.float32 if dtype.itemsize < 4 and torch.is_autocast_enabled(prediction.device.type) else dtype


def together(**operands: Any) -> list[Any]:
    """The operands on the device of the first, which is a tensor, once their shapes are known to broadcast."""
    (leader, first), *others = operands.items()
    for name, x in others:
        if type(x) is float:
            continue
        if x.device != first.device:
            if x.ndim or not x.is_cpu:
                raise InputError(f"{leader} is on the device {first.device}, but {name} is on {x.device}")
            operands[name] = x.to(first.device)
        if x.shape != first.shape and x.ndim:
            _warn_of_outer_product({name: x for name, x in operands.items() if type(x) is not float})
    return list(operands.values())


def _listed(tensors: dict[str, Tensor]) -> str:
    return ", ".join(f"{name} {tuple(x.shape)}" for name, x in tensors.items())


def _common_shape(tensors: dict[str, Tensor]) -> tuple[int, ...]:
    try:
        return np.broadcast_shapes(*(x.shape for x in tensors.values()))
    except ValueError:
        raise InputError(f"the shapes cannot be broadcast together: {_listed(tensors)}") from None


def _warn_of_outer_product(tensors: dict[str, Tensor]) -> None:
    common = _common_shape(tensors)
    if all(x.numel() < math.prod(common) for x in tensors.values()):
        warn(f"the shapes {_listed(tensors)} broadcast to {common}, which is seldom meant", stacklevel=5)


def require(holds: Tensor | bool, message: str, *values: Operand) -> None:
    """Otherwise the message is filled in with the values at the first place that fails."""
    if holds is True or torch.as_tensor(holds).all():
        return
    shapes = (x.shape for x in values if isinstance(x, Tensor))
    fails = ~torch.as_tensor(holds)
    fails = fails.expand(np.broadcast_shapes(fails.shape, *shapes))
    index = tuple(fails.nonzero()[0].tolist())
    found = (_shown(x.expand(fails.shape)[index]) if isinstance(x, Tensor) else f"{x!r}" for x in values)
    others = int(fails.sum()) - 1
    place = f"at index {list(index)}" + (f" and {others} more" if others else "")
    raise InputError(message.format(*found), place=place if index else "")


def interval(a: object, b: object) -> tuple[Operand, Operand]:
    ends = operand(a, "the lower end a"), operand(b, "the upper end b")
    if getattr(a, "requires_grad", False) or getattr(b, "requires_grad", False):
        raise InputError("the ends of the interval are known, and get no gradient; detach them")
    if isinstance(a, Tensor) and isinstance(b, Tensor):
        _common_shape({"a": a, "b": b})
    require(ends[0] < ends[1], "the interval [{}, {}] is empty; it needs a < b", *ends)
    return ends


def label_interval(a: object, b: object) -> tuple[Operand, Operand]:
    low, high = interval(a, b)
    require(low < 0, "no sample with label 0 survives in the interval [{}, {}]; it needs a < 0", low, high)
    require(high > 0, "no sample with label 1 survives in the interval [{}, {}]; it needs b > 0", low, high)
    return low, high


def noise_scale(sigma: object) -> Operand:
    scale = operand(sigma, "sigma")
    require((scale > 0) & (scale < math.inf), "sigma must be positive and finite, not {}", scale)
    return scale


def check_within(target: Tensor, a: Operand, b: Operand, message: str) -> None:
    if isinstance(a, float) and isinstance(b, float) and target.numel():
        least, most = target.aminmax()
        low, high = least.item(), most.item()
        if a <= low and high <= b and math.isfinite(high - low):
            return
    # The ends are rounded as the target was, or float32's 0.1 would lie above b = 0.1.
    dtype = target.dtype if target.is_floating_point() else torch.float64
    lower, upper = (torch.as_tensor(end, dtype=dtype) for end in (a, b))
    require((lower <= target) & (target <= upper) & target.isfinite(), message, target, a, b)


def check_labels(target: Tensor) -> None:
    check_within(target, 0.0, 1.0, "the target {} is outside [0, 1]; it is a label, or the chance of label 1")


def _shown(number: Tensor) -> str:
    """The shortest text for its own precision."""
    return str((number.float() if number.dtype == torch.bfloat16 else number).numpy(force=True))


def _kind(value: object) -> str:
    return f"a tensor of {value.dtype}" if isinstance(value, Tensor) else type(value).__name__
