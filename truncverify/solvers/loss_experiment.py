"""Declares the convergence experiment for a new truncation function. It imports nothing heavy."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from decimal import Decimal
from functools import partial
from typing import TYPE_CHECKING

from truncverify.errors import InputError
from truncverify.solvers.experiment import Experiment, ExperimentResult, Part

if TYPE_CHECKING:
    from numpy.random import Generator

_LARGEST_KAPPA = 15


@dataclass(frozen=True)
class LossExperiment(Experiment):
    arguments: tuple[str, float, float] = ("", 0, 0)
    """The function, kappa and the level."""

    def load(self) -> Callable[[Generator, bool], Iterable[Part]]:
        function: Callable[..., Iterable[Part]] = super().load()
        return partial(function, *self.arguments)

    def run(self, seed: int = 0, *, full: bool = False) -> ExperimentResult:
        """The function is the user's, and may be one that floats cannot evaluate."""
        if self.arguments[1] > _LARGEST_KAPPA:
            return ExperimentResult(self, message="with so large a `kappa`, the steps are too small for a short run")
        try:
            return super().run(seed, full=full)
        except (ArithmeticError, InputError) as error:
            return ExperimentResult(self, message=f"it could not be run in floating point: {error}")


def loss_experiment(expression: str, kappa: Decimal, bend: float) -> LossExperiment:
    """``bend`` is L. A function that bends sooner gets a higher level, so that the start is not where it is flat."""
    level = 2 * max(1, bend) if bend < math.inf else 2
    return LossExperiment(
        id="convergence",
        title="SGD meets bound (7)",
        result="",
        prediction="printed",
        shows="With the sharp `kappa` in the step, SGD meets the bound, and not through flatness.",
        limits="One small data set for each seed, and one level.",
        code="truncverify.solvers.convergence:new_loss",
        arguments=(expression, float(kappa), float(f"{level:.2g}")),
    )
