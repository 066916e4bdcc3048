"""D.3: classify images whose labels come from a base network's noisy logit, and were kept only above C."""

import logging
import math
from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from proofs_checks.truncated_samples.networks.comparison import Sweep, summary
from proofs_checks.truncated_samples.networks.listings import listing2_loss
from proofs_checks.truncated_samples.networks.setups import Setup
from proofs_checks.truncated_samples.networks.training import Loss, predict, train
from truncverify.solvers.experiment import Part
from truncverify.solvers.models import Array
from truncverify.torch import truncated_bce_loss

DEPTHS = (2, 4, 6, 8, 12)
"""The values of -C."""
_OTHER_SEED = 1 << 31


def losses(C: float) -> list[Loss]:
    """D.3 adds normal noise, so the exact likelihood is the probit one. Listing 2 assumes logistic noise."""
    ours = partial(truncated_bce_loss, a=C, b=math.inf, noise="probit")
    return [functional.binary_cross_entropy_with_logits, partial(listing2_loss, C=C), ours]


def trial(setup: Setup, seed: int) -> tuple[float, Array, Array, Array]:
    """The base network's error. Then for each depth: the share kept, its count of label 0, and each loss's error."""
    logging.info("classes: seed %d", seed)
    training, test = setup.training.binary(), setup.test.binary()
    fit = partial(train, setup.network, setup.classification)

    def error(network: nn.Module) -> float:
        logits = predict(network, test.pixels)
        return 100 * ((logits >= 0) != test.labels).float().mean().item() if logits.isfinite().all() else math.nan

    base = fit(functional.binary_cross_entropy_with_logits, *training, seed)
    z: Tensor = predict(base, training.pixels) + torch.randn_like(training.labels)
    labels, masks = (z >= 0).float(), [z >= -depth for depth in DEPTHS]
    # A start of their own, or they would inherit the base network's.
    errors = [
        [error(fit(loss, training.pixels[kept], labels[kept], seed + _OTHER_SEED)) for loss in losses(-depth)]
        for depth, kept in zip(DEPTHS, masks, strict=True)
    ]
    shares, zeros = [kept.float().mean().item() for kept in masks], [int((kept & (z < 0)).sum()) for kept in masks]
    return error(base), np.array(shares), np.array(zeros), np.array(errors)


def experiment(setup: Setup, seeds: Sequence[int]) -> Iterator[Part]:
    base, kept, zeros, errors = (
        np.stack(part, axis=-1) for part in zip(*(trial(setup, s) for s in seeds), strict=True)
    )
    counts = ", ".join(f"{count:,.0f}" for count in zeros.mean(axis=1))
    yield (
        f"{setup} The task is {setup.task}. A base network's logit, plus standard normal noise, labels each training "
        f"image, which is kept if that sum is at least `C`. The depth is `-C`. {setup.classification} Our loss is the "
        "probit one. An error is the share of test images that get the wrong class."
    )
    yield f"The base network's error is {summary(base)}%. On average {counts} images survive with label 0, by depth."
    yield from Sweep("depth", DEPTHS, "Listing 2", kept).parts("error in percent", errors)
