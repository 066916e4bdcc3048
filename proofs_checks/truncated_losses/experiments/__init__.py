"""Simulations of the paper's rates. This file only declares them, so it imports nothing heavy."""

from truncverify.solvers.experiment import Experiment

EXPERIMENTS = (
    Experiment(
        id="tl-exp-two-predictors",
        title="Two predictors whose risks draw together",
        result="corollary3",
        prediction="printed",
        shows="The exponent -1/2 cannot be improved: it is attained when the risks differ by `1/sqrt(n)`.",
        limits="The class changes with `n`, and the constant is not tested.",
        code=f"{__name__}.excess_risk:two_predictors",
        seconds=0.2,
    ),
)
