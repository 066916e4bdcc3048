"""The losses for an interval, with exact values and gradients."""

from __future__ import annotations

import math

from torch import Tensor

from truncverify.torch import arguments
from truncverify.torch.autograd import evaluate
from truncverify.torch.devices import Operand, outside_compile
from truncverify.torch.likelihoods import CLASSIFICATION, REGRESSION


@outside_compile
def truncated_mse_loss(
    prediction: Tensor,
    target: Tensor,
    a: Operand = -math.inf,
    b: Operand = math.inf,
    sigma: Operand = 1.0,
    *,
    reduction: str = "mean",
) -> Tensor:
    """The negative log-likelihood of a target that is N(prediction, sigma^2), and was kept because it fell in [a, b].

    With no truncation it is ``mse_loss/(2*sigma**2) + log(sigma*sqrt(2*pi))``. All five arguments broadcast, and
    gradients flow to the prediction, the target and sigma.
    """
    arguments.check_choice(reduction, "reduction", arguments.REDUCTIONS)
    dtype, (a, b) = arguments.result_type(prediction, target), arguments.interval(a, b)
    operands = arguments.together(prediction=prediction, target=target, a=a, b=b, sigma=arguments.noise_scale(sigma))
    arguments.check_within(target, a, b, "the target {} is outside the interval [{}, {}]")
    return evaluate(REGRESSION, reduction, dtype, operands)


@outside_compile
def truncated_bce_loss(
    prediction: Tensor,
    target: Tensor,
    a: Operand = -math.inf,
    b: Operand = math.inf,
    noise: str = "logistic",
    *,
    reduction: str = "mean",
) -> Tensor:
    """The negative log-likelihood of the label ``z >= 0``, where z = prediction + noise was kept only in [a, b].

    The prediction is a logit, the noise is standard "logistic" or "probit" (normal), and a < 0 < b. With no truncation
    and logistic noise it is ``binary_cross_entropy_with_logits``. A target between 0 and 1 is the chance of label 1.
    """
    arguments.check_choice(reduction, "reduction", arguments.REDUCTIONS)
    arguments.check_choice(noise, "noise", CLASSIFICATION)
    dtype, (a, b) = arguments.result_type(prediction, target), arguments.label_interval(a, b)
    operands = arguments.together(prediction=prediction, target=target, a=a, b=b)
    arguments.check_labels(target)
    return evaluate(CLASSIFICATION[noise], reduction, dtype, operands)
