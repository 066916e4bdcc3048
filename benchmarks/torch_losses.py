"""Times forward and backward of the exact losses beside the listings' estimators with 100 draws, on one thread.

It exits 1 if gradients disagree or a target is missed.
"""

import math
import platform
from collections.abc import Callable
from functools import partial

import torch
from batch.measuring import check_agreement, missed, row, side_by_side, target
from llvmlite.binding import get_host_cpu_name
from torch.nn import functional

from proofs_checks.truncated_samples.networks.listings import listing1_loss, listing2_loss
from truncverify.torch import truncated_bce_loss, truncated_mse_loss

INTERVAL, CUT = (0.0, 3.0), -1.0
SIZES = {256: {"rounds": 150, "calls": 20}, 100_000: {"rounds": 5}}


def gradient(loss: Callable[..., torch.Tensor], prediction: torch.Tensor, wanted: torch.Tensor) -> torch.Tensor:
    prediction.grad = None
    loss(prediction, wanted).backward()
    return prediction.grad


def measure(count: int) -> dict[str, float]:
    prediction = (1 + torch.randn(count)).requires_grad_()
    values, labels = 3 * torch.rand(count), torch.randint(2, (count,)).float()
    ends, cut = dict(zip("ab", INTERVAL, strict=True)), {"a": CUT, "b": math.inf}
    losses = {
        "MSE": (partial(truncated_mse_loss, **ends), values),
        "Listing 1": (partial(listing1_loss, **ends), values),
        "logistic": (partial(truncated_bce_loss, **cut), labels),
        "probit": (partial(truncated_bce_loss, **cut, noise="probit"), labels),
        "Listing 2": (partial(listing2_loss, C=CUT), labels),
        "torch BCE": (functional.binary_cross_entropy_with_logits, labels),
    }
    works = {name: partial(gradient, loss, prediction, wanted) for name, (loss, wanted) in losses.items()}
    check_agreement("MSE", works["MSE"]().sum(), works["Listing 1"]().sum(), 0.03)
    # Listing 2 is biased, so the closed form stands in for it.
    closed_form = (prediction.sigmoid() - labels * (prediction - CUT).sigmoid()).detach()
    check_agreement("logistic", count * works["logistic"](), closed_form, 1e-5)
    seconds = side_by_side(works, **SIZES[count])
    if count == min(SIZES):
        row("", *seconds)
    row(f"{count:,} predictions", *(f"{1e6 * each:,.0f}" for each in seconds.values()))
    return seconds


def main() -> int:
    torch.manual_seed(0)
    torch.set_num_threads(1)
    print(f"One core of {get_host_cpu_name()}, Python {platform.python_version()}, torch {torch.__version__}")
    print("\nMicroseconds for forward and backward, in float32")
    times = {count: measure(count) for count in SIZES}
    for count, seconds in times.items():
        for ours, theirs in ("MSE", "Listing 1"), ("logistic", "Listing 2"), ("probit", "Listing 2"):
            target(
                f"{count:,} predictions, {ours}, times as fast as {theirs}", seconds[theirs] / seconds[ours], least=2
            )
    print(f"\nTargets missed: {len(missed)}")
    return bool(missed)


if __name__ == "__main__":
    raise SystemExit(main())
