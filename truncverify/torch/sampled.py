"""The losses for a set that is known only by a predicate, from importance sampling.

Half of the draws are centred on the prediction. The rest are centred where survivors are to be expected however poor
the prediction is: on the target, or on the threshold between the labels. Draws are constants to autograd, so the
gradient is a weighted mean over the survivors.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from numbers import Integral
from typing import NamedTuple, TypeAlias
from warnings import warn

import torch
from torch import Generator, Tensor
from torch.nn.functional import logsigmoid

from truncverify.errors import InputError
from truncverify.torch import arguments
from truncverify.torch.devices import Operand, outside_compile
from truncverify.torch.exact import truncated_bce_loss, truncated_mse_loss

Predicate: TypeAlias = Callable[[Tensor], Tensor]
DRAWS = 100
_EDGE = 2.0**-53


class _Noise(NamedTuple):
    quantile: Callable[[Tensor], Tensor]
    log_density: Callable[[Tensor], Tensor]
    """Up to a constant, which cancels."""


NOISES = {
    "logistic": _Noise(torch.logit, lambda z: logsigmoid(z) + logsigmoid(-z)),
    "probit": _Noise(torch.special.ndtri, lambda z: z * z / -2),
}


@outside_compile
def sampled_mse_loss(
    prediction: Tensor,
    target: Tensor,
    predicate: Predicate,
    sigma: Operand = 1.0,
    *,
    draws: int = DRAWS,
    generator: Generator | None = None,
    reduction: str = "mean",
) -> Tensor:
    """An estimate of ``truncated_mse_loss`` for the set where ``predicate`` holds. It converges as ``draws`` grows.

    The predicate gets a tensor with one more leading axis than the loss, and returns booleans of that shape. An entry
    with no surviving draw gets its untruncated loss, which pulls it towards its target, and a RuntimeWarning says so.
    """
    check_settings(predicate, draws, reduction)
    dtype, sigma = arguments.result_type(prediction, target), arguments.noise_scale(sigma)
    operands = arguments.together(prediction=prediction, target=target, sigma=sigma)
    m, y, scale = _widened(*operands)
    allowed = _ask(predicate, y[None], target.dtype)[0] & y.isfinite()
    arguments.require(allowed, "the target {} is outside the truncation set", target)

    noise = NOISES["probit"]
    z, log_proposal = _draw(noise, m, y, scale, draws, generator)
    log_ratios = noise.log_density((z - m) / scale) - noise.log_density((y - m) / scale) - log_proposal
    log_total, found = _log_sum(log_ratios, _ask(predicate, z, torch.promote_types(dtype, torch.float32)))
    losses = log_total + (scale.detach() * (math.sqrt(2 * math.pi) / draws)).log()
    if not _all_found(found, m):
        losses = losses.where(found, truncated_mse_loss(m, y, sigma=scale, reduction="none"))
    return _reduce(losses, reduction, dtype)


@outside_compile
def sampled_bce_loss(
    prediction: Tensor,
    target: Tensor,
    predicate: Predicate,
    noise: str = "logistic",
    *,
    draws: int = DRAWS,
    generator: Generator | None = None,
    reduction: str = "mean",
) -> Tensor:
    """An estimate of ``truncated_bce_loss`` where a sample is kept if ``predicate`` holds at its latent value.

    An entry for which no draw survives with the target's label gets its untruncated loss, with a RuntimeWarning.
    """
    check_settings(predicate, draws, reduction)
    arguments.check_choice(noise, "noise", NOISES)
    dtype = arguments.result_type(prediction, target)
    m, y = _widened(*arguments.together(prediction=prediction, target=target))
    arguments.check_labels(target)

    z, log_proposal = _draw(NOISES[noise], m, torch.zeros_like(m), torch.ones_like(m), draws, generator)
    log_weights = NOISES[noise].log_density(z - m) - log_proposal
    survives = _ask(predicate, z, torch.promote_types(dtype, torch.float32))
    (log_zero, has_zero), (log_one, has_one) = (_log_sum(log_weights, survives & side) for side in (z < 0, z >= 0))
    log_odds = log_one - log_zero
    # If only the target's label was drawn, its estimated chance is 1.
    losses = (-y * logsigmoid(log_odds) - (1 - y) * logsigmoid(-log_odds)) * (has_zero & has_one)
    found = (has_one | (y == 0)) & (has_zero | (y == 1))
    if not _all_found(found, m):
        losses = losses.where(found, truncated_bce_loss(m, y, noise=noise, reduction="none"))
    return _reduce(losses, reduction, dtype)


def check_settings(predicate: object, draws: object, reduction: object) -> None:
    arguments.check_choice(reduction, "reduction", arguments.REDUCTIONS)
    if not callable(predicate):
        raise InputError(f"the predicate must be a function, such as lambda z: z > 0, not {predicate!r}")
    if not isinstance(draws, Integral) or int(draws) < 2:
        raise InputError(f"draws must be a whole number, 2 or more, not {draws!r}")


def _widened(prediction: Tensor, *others: Operand) -> tuple[Tensor, ...]:
    tensors = [torch.as_tensor(x, dtype=torch.float64, device=prediction.device) for x in (prediction, *others)]
    return tuple(torch.broadcast_tensors(*tensors))


def _draw(
    noise: _Noise, m: Tensor, anchor: Tensor, scale: Tensor, draws: int, generator: Generator | None
) -> tuple[Tensor, Tensor]:
    """The draws, along a new first axis, and the log density of their mixture. Each half is stratified."""
    m, anchor, scale = m.detach(), anchor.detach(), scale.detach()
    halves = [(m, draws - draws // 2), (anchor, draws // 2)]
    parts = []
    for centre, count in halves:
        within = torch.rand((count, *m.shape), generator=generator, dtype=m.dtype, device=m.device)
        strata = torch.arange(count, device=m.device).reshape(-1, *[1] * m.ndim)
        parts.append(centre + scale * noise.quantile(((strata + within) / count).clamp(_EDGE, 1 - _EDGE)))
    z = torch.cat(parts)
    first, second = (noise.log_density((z - centre) / scale) + math.log(count / draws) for centre, count in halves)
    return z, torch.logaddexp(first, second)


def _ask(predicate: Predicate, z: Tensor, dtype: torch.dtype) -> Tensor:
    answer = predicate(z.detach().to(dtype, copy=True))
    if not isinstance(answer, Tensor) or answer.dtype != torch.bool or answer.shape != z.shape:
        got = f"{answer.dtype} of shape {tuple(answer.shape)}" if isinstance(answer, Tensor) else type(answer).__name__
        raise InputError(f"the predicate must return a boolean tensor of its argument's shape, not {got}")
    return answer


def _log_sum(log_weights: Tensor, chosen: Tensor) -> tuple[Tensor, Tensor]:
    """Where none is chosen all are summed, since an empty sum would put NaN in the gradient."""
    found = chosen.any(dim=0)
    return log_weights.masked_fill(found & ~chosen, -math.inf).logsumexp(dim=0), found


def _all_found(found: Tensor, m: Tensor) -> bool:
    complete = bool((found | ~m.isfinite()).all())
    if not complete:
        cause = "no draw survived for some entries, which get their untruncated loss; give more draws"
        warn(cause, RuntimeWarning, stacklevel=4)
    return complete


def _reduce(losses: Tensor, reduction: str, dtype: torch.dtype) -> Tensor:
    return (losses.mean() if reduction == "mean" else losses.sum() if reduction == "sum" else losses).to(dtype)
