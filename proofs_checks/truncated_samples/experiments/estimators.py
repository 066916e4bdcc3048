"""The gradients that Listings 1 and 2 return for one example, from their arithmetic.

The arrays are NumPy's or PyTorch's. ``noise`` has a first axis of draws, and the rest broadcasts with the prediction.
"""

from collections.abc import Callable
from typing import Any, TypeAlias

Array: TypeAlias = Any
GUARD = 1e-5
"""Listing 2's. Listing 1 leaves its own to the caller, and we use the same."""


def _mean_of_survivors(z: Array, survives: Array) -> Array:
    """0 if there are none."""
    counted = 1.0 * survives
    return (z * counted).sum(0) / (counted.sum(0) + GUARD)


def listing1(prediction: Array, target: Array, noise: Array, predicate: Callable[[Array], Array]) -> Array:
    z = prediction + noise
    mean = _mean_of_survivors(z, predicate(z))
    return (mean > 0) * (mean - target)


def listing2(prediction: Array, target: Array, noise: Array, C: float, sigmoid: Callable[[Array], Array]) -> Array:
    """As printed, every entry of ``noise`` is the same number."""
    z = prediction + noise
    mean = _mean_of_survivors(z, z > C)
    return (abs(mean) > GUARD) * (sigmoid(mean) - target)
