"""Simulations of the paper's rates. This file only declares them, so it imports nothing heavy."""

from truncverify.solvers.experiment import Experiment

EXPERIMENTS = (
    Experiment(
        id="tl-exp-sharp-constants",
        title="Printed against sharp constants",
        result="examples",
        prediction="printed",
        shows="Every printed constant is valid. The table says which of them could be smaller, and by how much.",
        limits=(
            "Nothing here is simulated: each sharp constant lies in a bracket of width `1e-9` or less, with a checked "
            "certificate on one side. The comparison with the printed value is in floating point."
        ),
        code=f"{__name__}.sharpness:sharp_constants",
        seconds=1.5,
    ),
    Experiment(
        id="tl-exp-bias",
        title="The bias of truncation",
        result="theorem2",
        prediction="printed",
        shows="For all three functions, truncation lowers a heavy-tailed risk by at most `M*sigma**2/alpha`.",
        limits="One distribution and six levels. Nothing here is random, and the deviation term is left out.",
        code=f"{__name__}.excess_risk:bias",
        seconds=0.1,
    ),
    Experiment(
        id="tl-exp-two-predictors",
        title="Excess risk on the hardest pair of predictors",
        result="theorem2",
        prediction="ours",
        shows="The theorem's exponent -1/2 is attained. It is printed as an upper bound; that it is sharp is ours.",
        limits="The class has two members, so the chaining functionals and the universal constant are not tested.",
        code=f"{__name__}.excess_risk:two_predictors",
        seconds=0.1,
    ),
    Experiment(
        id="tl-exp-deviation-absolute",
        title="Uniform deviation under the absolute loss",
        result="lemma1",
        prediction="printed",
        shows="The largest deviation over a class whose losses differ by a bounded amount falls like `1/sqrt(n)`.",
        limits="Only the exponent in `n` is tested: not the universal constant, `beta` or the complexity of the class.",
        code=f"{__name__}.deviation:absolute_loss",
        seconds=0.3,
    ),
    Experiment(
        id="tl-exp-excess-absolute",
        title="Excess risk under the absolute loss",
        result="corollary3",
        prediction="printed",
        shows="With a Lipschitz loss and skewed noise, the excess risk falls as promised if `alpha` grows with `n`.",
        limits=(
            "The class has one parameter, so its entropy integral is finite. The risk is curved at its minimum, so "
            "it falls faster than the bound. We test the mean, where the corollary speaks of a high probability."
        ),
        code=f"{__name__}.excess_risk:absolute_loss",
        seconds=0.4,
    ),
    Experiment(
        id="tl-exp-excess-square",
        title="Excess risk under the square loss",
        result="theorem4",
        prediction="printed",
        shows="With an unbounded loss and skewed noise, the excess risk falls as promised if `alpha` grows with `n`.",
        limits=(
            "The class has one parameter, and the universal constant is not tested. The risk is curved at its minimum, "
            "so it falls faster than the bound. We test the mean, where the theorem speaks of a high probability."
        ),
        code=f"{__name__}.excess_risk:square_loss",
        seconds=0.4,
    ),
    Experiment(
        id="tl-exp-deviation-square",
        title="Uniform deviation under the square loss",
        result="lemma2",
        prediction="printed",
        shows="The largest deviation falls like `1/sqrt(n)` even for unbounded losses, where Lemma 1 is empty.",
        limits="Only the exponent in `n` is tested: not the universal constant, `beta` or the complexity of the class.",
        code=f"{__name__}.deviation:square_loss",
        seconds=0.3,
    ),
    Experiment(
        id="tl-exp-sgd-bound",
        title="SGD meets bound (7)",
        result="sgd-rate",
        prediction="printed",
        shows="With the printed step and constants, the bound holds for all three functions, and not through flatness.",
        limits=(
            "One small data set for each seed. The paper assumes some bound `sigma_alpha` on the variance, and the "
            "value is ours. We read its starred `w` as a minimiser of the objective."
        ),
        code=f"{__name__}.stationarity:sgd_bound",
        seconds=1,
    ),
    Experiment(
        id="tl-exp-restricted-convexity",
        title="Lemma 3: convexity near the true parameter",
        result="theorem5",
        prediction="printed",
        shows="The objective is strongly convex in a small ball around the true parameter, and not in a large one.",
        limits=(
            "Sampling a ball can refute the lemma but not prove it. We drop its term in `tau`, whose constant is "
            "unspecified, so the test is stricter than the lemma and a failure would not refute it."
        ),
        code=f"{__name__}.statistical_error:restricted_convexity",
        seconds=0.2,
    ),
    Experiment(
        id="tl-exp-error-in-n",
        title="The error against the number of samples",
        result="theorem5",
        prediction="printed",
        shows=(
            "The error falls like `1/sqrt(n)` in a run that meets the side condition, and in one at an everyday level "
            "that lies outside the theorem. The control shows why step (11) needs centred inputs or symmetric noise."
        ),
        limits=(
            "The constant and the factor `sqrt(alpha)` are not tested. The control misses the side condition too, so "
            "it is no counterexample."
        ),
        code=f"{__name__}.statistical_error:error_in_n",
        seconds=2,
    ),
    Experiment(
        id="tl-exp-error-in-d",
        title="The error against the dimension",
        result="theorem5",
        prediction="printed",
        shows="The error grows no faster than `sqrt(d*log(d))`.",
        limits="The dimensions are small, so it cannot tell whether the factor `log(d)` is needed.",
        code=f"{__name__}.statistical_error:error_in_d",
        seconds=1,
    ),
    Experiment(
        id="tl-exp-weak-convexity",
        title="The modulus of weak convexity",
        result="weak-convexity",
        prediction="printed",
        shows="The modulus suffices for all three functions. One sample shows it sharp for the log and cubic ones.",
        limits="Second differences on a grid, in one dimension.",
        code=f"{__name__}.stationarity:weak_convexity",
        seconds=0.1,
    ),
    Experiment(
        id="tl-exp-moreau-envelope",
        title="SGD on a Lipschitz loss",
        result="weak-convexity",
        prediction="ours",
        shows="The mean squared gradient of the Moreau envelope stays below a bound of order `1/sqrt(T)`.",
        limits=(
            "The supplement only cites Davis and Drusvyatskiy. We took the constants from a restatement of their "
            "theorem, not from their paper. One dimension, and one data set for each seed."
        ),
        code=f"{__name__}.stationarity:moreau_envelope",
        seconds=0.2,
    ),
)
