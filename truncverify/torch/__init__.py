"""PyTorch losses for data that were seen only because they fell in a known set. They need the extra ``torch``."""

from truncverify.torch.exact import truncated_bce_loss, truncated_mse_loss
from truncverify.torch.modules import SampledBCELoss, SampledMSELoss, TruncatedBCELoss, TruncatedMSELoss
from truncverify.torch.sampled import sampled_bce_loss, sampled_mse_loss

__all__ = [
    "SampledBCELoss",
    "SampledMSELoss",
    "TruncatedBCELoss",
    "TruncatedMSELoss",
    "sampled_bce_loss",
    "sampled_mse_loss",
    "truncated_bce_loss",
    "truncated_mse_loss",
]
