"""D.2: predict the angle by which an image was turned, from noisy angles that were kept only in [0, b]."""

import logging
from collections.abc import Iterator, Sequence
from functools import cache, partial

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from proofs_checks.truncated_samples.networks.comparison import Sweep
from proofs_checks.truncated_samples.networks.listings import DRAWS, listing1_loss
from proofs_checks.truncated_samples.networks.setups import Setup
from proofs_checks.truncated_samples.networks.training import Loss, predict, train
from truncverify.solvers.experiment import Part
from truncverify.solvers.models import Array
from truncverify.torch import truncated_mse_loss

SIGMAS, PRINTED_END = (15, 30, 60, 120), 180
ENDS, FIXED_SIGMA = (90, 180, 270, 360), 60


def rotate(pixels: Tensor, degrees: Tensor) -> Tensor:
    """Anticlockwise. What comes in from outside the picture is black."""
    cos, sin = degrees.deg2rad().cos(), degrees.deg2rad().sin()
    matrices = torch.stack([cos, -sin, 0 * cos, sin, cos, 0 * cos], dim=1).reshape(-1, 2, 3)
    grid = functional.affine_grid(matrices, list(pixels.shape), align_corners=False)
    return functional.grid_sample(pixels, grid, align_corners=False)


def losses(b: float, sigma: float) -> list[Loss]:
    """They are scaled so that without truncation all three gradients are the prediction less the target."""
    return [
        lambda prediction, target: functional.mse_loss(prediction, target) / 2,
        partial(listing1_loss, a=0, b=b, sigma=sigma),
        lambda prediction, target: sigma**2 * truncated_mse_loss(prediction, target, 0, b, sigma),
    ]


def trial(setup: Setup, b: float, sigma: float, seed: int) -> tuple[float, Array]:
    """The share kept, and each loss's mean absolute error over all angles and over those in [0, b]."""
    logging.info("rotation: upper end %g, noise scale %g, seed %d", b, sigma, seed)
    torch.manual_seed(seed)
    training, test, count = setup.training.pixels, setup.test.pixels, setup.rotated_samples
    chosen = torch.randint(len(training), (count,), device=test.device)
    angles = 360 * torch.rand(count, device=test.device)
    labels = angles + sigma * torch.randn_like(angles)
    kept = (labels >= 0) & (labels <= b)
    pixels = rotate(training[chosen[kept]], angles[kept])
    shares = torch.rand(len(test), device=test.device)
    tests = [(rotate(test, widest * shares), widest * shares) for widest in (360, b)]
    errors = []
    for loss in losses(b, sigma):
        network = train(setup.network, setup.rotation, loss, pixels, labels[kept], seed)
        errors.append([(predict(network, turned) - truth).abs().mean().item() for turned, truth in tests])
    return kept.float().mean().item(), np.array(errors)


def experiment(setup: Setup, seeds: Sequence[int]) -> Iterator[Part]:
    yield (
        f"{setup} We draw {setup.rotated_samples:,} images, turn each by an angle uniform on [0, 360], add normal "
        f"noise to the angle, and keep those between 0 and an upper end. {setup.rotation} Listing 1 has {DRAWS} "
        "draws, at the noise's scale. An error is the mean absolute difference from the true angle, on test images."
    )
    run = cache(partial(trial, setup))
    sweeps = [
        (f"The upper end is {PRINTED_END}, as in D.2.", "noise scale", SIGMAS, [(PRINTED_END, s) for s in SIGMAS]),
        (f"The noise scale is {FIXED_SIGMA}.", "upper end", ENDS, [(b, FIXED_SIGMA) for b in ENDS]),
    ]
    for remark, x, levels, settings in sweeps:
        trials = [[run(b, sigma, seed) for seed in seeds] for b, sigma in settings]
        sweep = Sweep(x, levels, "Listing 1", np.array([[kept for kept, _ in row] for row in trials]))
        everywhere, inside = np.einsum("lsot->tlos", np.array([[errors for _, errors in row] for row in trials]))
        yield remark
        yield from sweep.parts("error in degrees, over all angles", everywhere)
        yield sweep.table("Error in degrees, over angles up to the upper end", inside)
