"""Evaluation at an exact point in rational and ball arithmetic. Every answer is certain, or it is ``Unknown``."""

from truncverify.evaluate.precise.evaluator import MAX_BITS, Evaluator, Point, enclose, precisions
from truncverify.evaluate.precise.outcomes import Undefined, Unknown

__all__ = ["MAX_BITS", "Evaluator", "Point", "Undefined", "Unknown", "enclose", "precisions"]
