"""SGD with momentum, in the terms of Table 1."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeAlias

import torch
from torch import Tensor, nn

Loss: TypeAlias = Callable[[Tensor, Tensor], Tensor]
BATCH, DROP = 128, 10
"""Table 1 gives neither."""
_PREDICTED_AT_ONCE = 1000


@dataclass(frozen=True)
class Settings:
    learning_rate: float
    epochs: int
    epochs_per_drop: int
    momentum: float = 0.9
    weight_decay: float = 5e-4
    shift: int = 0
    """For augmentation: the most pixels by which an image is moved."""
    mirror: bool = False

    def __str__(self) -> str:
        changes = [f"shifts of up to {self.shift} pixels"] * bool(self.shift) + ["mirroring"] * self.mirror
        return (
            f"SGD for {self.epochs} epochs, with batches of {BATCH}, momentum {self.momentum:g} and weight decay "
            f"{self.weight_decay:g}. The learning rate is {self.learning_rate:g}, and is divided by {DROP} every "
            f"{self.epochs_per_drop} epochs. Augmentation: {' and '.join(changes) or 'none'}."
        )


def train(
    build: Callable[[], nn.Module], settings: Settings, loss: Loss, pixels: Tensor, targets: Tensor, seed: int
) -> nn.Module:
    """With one seed, every loss gets the same start and the same batches."""
    torch.manual_seed(seed)
    network, order = build().to(pixels.device), torch.Generator().manual_seed(seed)
    optimiser = torch.optim.SGD(
        network.parameters(), settings.learning_rate, settings.momentum, weight_decay=settings.weight_decay, fused=True
    )
    for epoch in range(settings.epochs if len(targets) else 0):
        optimiser.param_groups[0]["lr"] = settings.learning_rate / DROP ** (epoch // settings.epochs_per_drop)
        for batch in torch.randperm(len(targets), generator=order).to(pixels.device).split(BATCH):
            optimiser.zero_grad()
            torch.autograd.backward(loss(network(augment(pixels[batch], settings, order)), targets[batch]))
            optimiser.step()
    return network.eval()


def augment(pixels: Tensor, settings: Settings, generator: torch.Generator) -> Tensor:
    if not settings.shift and not settings.mirror:
        return pixels
    count, _, size, _ = pixels.shape
    rows, columns = torch.arange(size) + torch.randint(2 * settings.shift + 1, (2, count, 1), generator=generator)
    if settings.mirror:
        columns = columns.where(torch.rand(count, 1, generator=generator) < 0.5, columns.flip(1))
    padded = nn.functional.pad(pixels, [settings.shift] * 4)
    return padded[torch.arange(count)[:, None, None], :, rows[:, :, None], columns[:, None]].movedim(3, 1)


def predict(network: nn.Module, pixels: Tensor) -> Tensor:
    with torch.no_grad():
        return torch.cat([network(part) for part in pixels.split(_PREDICTED_AT_ONCE)])
