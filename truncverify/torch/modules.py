"""The losses as modules. Bad settings are refused when one is made."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

from torch import Generator, Tensor, nn

from truncverify.torch import arguments, exact, sampled
from truncverify.torch.devices import Operand
from truncverify.torch.likelihoods import CLASSIFICATION


class _Loss(nn.Module):  # type: ignore[misc]
    """Each setting is an attribute. A tensor is a buffer, so it follows ``.to()``, and a Parameter is learned."""

    def __init__(self, function: Callable[..., Tensor], **settings: Any) -> None:
        super().__init__()
        arguments.check_choice(settings["reduction"], "reduction", arguments.REDUCTIONS)
        self._function, self._settings = function, tuple(settings)
        for name, value in settings.items():
            if isinstance(value, Tensor) and not isinstance(value, nn.Parameter):
                self.register_buffer(name, value)
            else:
                setattr(self, name, value)

    def forward(self, prediction: Tensor, target: Tensor) -> Tensor:
        return self._function(prediction, target, **{name: getattr(self, name) for name in self._settings})

    def extra_repr(self) -> str:
        settings = ((name, getattr(self, name)) for name in self._settings)
        return ", ".join(f"{name}={value!r}" for name, value in settings if isinstance(value, float | int | str))


class TruncatedMSELoss(_Loss):
    """``truncated_mse_loss`` as a module."""

    def __init__(
        self, a: Operand = -math.inf, b: Operand = math.inf, sigma: Operand = 1.0, *, reduction: str = "mean"
    ) -> None:
        a, b = arguments.interval(a, b)
        super().__init__(exact.truncated_mse_loss, a=a, b=b, sigma=arguments.noise_scale(sigma), reduction=reduction)


class TruncatedBCELoss(_Loss):
    """``truncated_bce_loss`` as a module."""

    def __init__(
        self, a: Operand = -math.inf, b: Operand = math.inf, noise: str = "logistic", *, reduction: str = "mean"
    ) -> None:
        arguments.check_choice(noise, "noise", CLASSIFICATION)
        a, b = arguments.label_interval(a, b)
        super().__init__(exact.truncated_bce_loss, a=a, b=b, noise=noise, reduction=reduction)


class SampledMSELoss(_Loss):
    """``sampled_mse_loss`` as a module."""

    def __init__(
        self,
        predicate: sampled.Predicate,
        sigma: Operand = 1.0,
        *,
        draws: int = sampled.DRAWS,
        generator: Generator | None = None,
        reduction: str = "mean",
    ) -> None:
        sampled.check_settings(predicate, draws, reduction)
        settings = {"sigma": arguments.noise_scale(sigma), "draws": draws, "generator": generator}
        super().__init__(sampled.sampled_mse_loss, predicate=predicate, **settings, reduction=reduction)


class SampledBCELoss(_Loss):
    """``sampled_bce_loss`` as a module."""

    def __init__(
        self,
        predicate: sampled.Predicate,
        noise: str = "logistic",
        *,
        draws: int = sampled.DRAWS,
        generator: Generator | None = None,
        reduction: str = "mean",
    ) -> None:
        sampled.check_settings(predicate, draws, reduction)
        arguments.check_choice(noise, "noise", sampled.NOISES)
        settings = {"noise": noise, "draws": draws, "generator": generator}
        super().__init__(sampled.sampled_bce_loss, predicate=predicate, **settings, reduction=reduction)
