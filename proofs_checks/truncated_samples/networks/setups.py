"""The two set-ups: scikit-learn's digits, and CIFAR-10 with the settings of Table 1."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import torch
from sklearn.datasets import load_digits
from torch import Tensor, nn

from proofs_checks.truncated_samples.networks.cifar import CAT, DOG, read_cifar10
from proofs_checks.truncated_samples.networks.training import Settings
from truncverify.errors import InputError

_DIGITS_FOR_TRAINING = 1200
_FEWEST_SAMPLES = 100
"""So that some survive, however few images there are."""


class Images(NamedTuple):
    pixels: Tensor
    """As (image, colour, row, column), between 0 and 1."""
    labels: Tensor
    """0 or 1 for an image of the binary task, and NaN for the rest."""

    def binary(self) -> "Images":
        chosen = self.labels.isfinite()
        return Images(self.pixels[chosen], self.labels[chosen])


@dataclass(frozen=True)
class Setup:
    name: str
    task: str
    architecture: str
    network: Callable[[], nn.Module]
    training: Images
    test: Images
    rotated_samples: int
    """How many are drawn before truncation."""
    rotation: Settings
    classification: Settings

    def __str__(self) -> str:
        counts = f"{len(self.training.pixels):,} training and {len(self.test.pixels):,} test images"
        return f"Data: {self.name}, with {counts}. Network: {self.architecture}."


def digits(device: torch.device) -> Setup:
    data = load_digits()
    # The margin keeps a rotated digit inside the picture.
    pixels = nn.functional.pad(torch.tensor(data.images[:, None] / 16, dtype=torch.float32, device=device), [1] * 4)
    labels, split = torch.tensor(data.target % 2, dtype=torch.float32, device=device), _DIGITS_FOR_TRAINING
    return Setup(
        name="scikit-learn's handwritten digits, 8 by 8 pixels",
        task="odd against even digits",
        architecture="two fully connected hidden layers of 64 units",
        network=_perceptron,
        training=Images(pixels[:split], labels[:split]),
        test=Images(pixels[split:], labels[split:]),
        rotated_samples=12_000,
        rotation=Settings(learning_rate=1e-4, epochs=20, epochs_per_drop=15),
        classification=Settings(learning_rate=0.1, epochs=100, epochs_per_drop=40),
    )


def cifar10(folder: Path, device: torch.device) -> Setup:
    parts = []
    for name, batch in zip(("training", "test"), read_cifar10(folder), strict=True):
        pixels, classes = (torch.from_numpy(array).to(device) for array in batch)
        if not ((classes == CAT).any() and (classes == DOG).any()):
            raise InputError(f"the {name} images need at least one cat and one dog", place=str(folder))
        parts.append(
            Images(pixels / 255, torch.where(classes == DOG, 1.0, torch.where(classes == CAT, 0.0, torch.nan)))
        )
    return Setup(
        name="CIFAR-10",
        task="dogs against cats",
        architecture="six 3 by 3 convolutions with batch normalisation, and a linear layer",
        network=_convolutional,
        training=parts[0],
        test=parts[1],
        rotated_samples=max(len(parts[0].pixels), _FEWEST_SAMPLES),
        # Mirroring a rotated image would change its angle.
        rotation=Settings(learning_rate=5e-6, epochs=20, epochs_per_drop=8, shift=4),
        classification=Settings(learning_rate=0.1, epochs=150, epochs_per_drop=50, shift=4, mirror=True),
    )


def _perceptron() -> nn.Module:
    return nn.Sequential(nn.Flatten(), nn.Linear(100, 64), nn.ReLU(), nn.Linear(64, 64), nn.ReLU(), *_output(64))


def _convolutional() -> nn.Module:
    layers: list[nn.Module] = []
    for before, after in (3, 32), (32, 64), (64, 128):
        for width in before, after:
            layers += [nn.Conv2d(width, after, 3, padding=1, bias=False), nn.BatchNorm2d(after), nn.ReLU()]
        layers.append(nn.MaxPool2d(2))
    return nn.Sequential(*layers, nn.AvgPool2d(2), nn.Flatten(), *_output(4 * 128))


def _output(width: int) -> list[nn.Module]:
    return [nn.Linear(width, 1), nn.Flatten(0)]
