"""The listings as PyTorch losses: the untruncated value, with the listing's estimate in place of its gradient."""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional

from proofs_checks.truncated_samples.experiments.estimators import listing1, listing2

DRAWS = 100


class _WithGradient(torch.autograd.Function):  # type: ignore[misc]
    @staticmethod
    def forward(ctx: Any, prediction: Tensor, value: Callable[[], Tensor], gradient: Callable[[], Tensor]) -> Tensor:
        ctx.gradient, ctx.count = gradient, len(prediction)
        return value()

    @staticmethod
    def backward(ctx: Any, incoming: Tensor) -> tuple[Tensor, None, None]:
        """Like the listings, it ignores the incoming gradient."""
        return ctx.gradient() / ctx.count, None, None


_with_gradient: Callable[..., Tensor] = _WithGradient.apply


def listing1_loss(prediction: Tensor, target: Tensor, a: float, b: float, sigma: float = 1) -> Tensor:
    """Listing 1 has unit noise; ours has the scale of the data."""

    def gradient() -> Tensor:
        noise = prediction.new_empty((DRAWS, len(prediction))).normal_(0, sigma)
        estimate: Tensor = listing1(prediction, target, noise, lambda z: (z >= a) & (z <= b))
        return estimate

    return _with_gradient(prediction, lambda: functional.mse_loss(prediction, target) / 2, gradient)


def listing2_loss(prediction: Tensor, target: Tensor, C: float) -> Tensor:
    """As printed: one draw of the noise serves every copy of every example."""

    def gradient() -> Tensor:
        noise = torch.rand((), device=prediction.device).logit(eps=1e-7).expand(DRAWS, 1)
        estimate: Tensor = listing2(prediction, target, noise, C, torch.sigmoid)
        return estimate

    return _with_gradient(prediction, lambda: functional.binary_cross_entropy_with_logits(prediction, target), gradient)
