"""Float64 evaluation of many points at once. Floats only propose: no verdict rests on this package."""

from truncverify.evaluate.batch.kernel import Kernel

__all__ = ["Kernel"]
