"""Simulations of the appendix's algorithms. This file only declares them, so it imports nothing heavy."""

from truncverify.solvers.experiment import Experiment

EXPERIMENTS = (
    Experiment(
        id="ts-exp-projection",
        title="The projection is the nearest feasible point",
        result="projection",
        prediction="printed",
        shows="The feasible set is an intersection of slabs, and a separation oracle is enough to project onto it.",
        limits=(
            "We close the printed strict constraint, keep both sides of each slab, and use cutting planes where the "
            "appendix names the ellipsoid method. Running time is not tested."
        ),
        code=f"{__name__}.projection:optimality",
        seconds=0.3,
    ),
    Experiment(
        id="ts-exp-probit-concavity",
        title="Strong concavity in several dimensions",
        result="probit-concavity",
        prediction="ours",
        shows="On the feasible set the curvature is at least `pi*alpha**2/2` times the covariates' least eigenvalue.",
        limits="The appendix gives no constant; this one is ours. Sampling can refute it but not prove it.",
        code=f"{__name__}.probit:concavity",
        seconds=0.2,
    ),
    Experiment(
        id="ts-exp-probit-sgd",
        title="Projected SGD on the probit likelihood",
        result="probit-concavity",
        prediction="ours",
        shows="With step `1/(lambda*t)` the squared error falls like `1/T`. With the sign printed in B.1 it does not.",
        limits=(
            "We did not have the paper's theorem. The rate is the usual one for strongly convex SGD, from memory. "
            "Its explicit bound is too loose to be tested at these sizes."
        ),
        code=f"{__name__}.probit:projected_sgd",
        seconds=1.5,
    ),
    Experiment(
        id="ts-exp-lemma3",
        title="Lemma 3 in several dimensions",
        result="lemma3",
        prediction="ours",
        shows="The population gradient points towards the true parameter, by the printed margin and by our larger one.",
        limits=(
            "We read the printed `eps` as the gap in log-likelihood, and restore the missing gradient sign. "
            "Sampling can refute the inequalities but not prove them."
        ),
        code=f"{__name__}.quasi_convexity:population",
        seconds=0.2,
    ),
    Experiment(
        id="ts-exp-slqc",
        title="SLQC against the batch size",
        result="lemma4",
        prediction="ours",
        shows="The printed batch size suffices, and so does our far smaller one. The need grows only like `1/eps`.",
        limits=(
            "Both sizes are upper bounds, so no run shows their exponents, or repairs the printed proof. We test the "
            "second alternative of Definition 3 alone, for the negative log-likelihood, along one direction."
        ),
        code=f"{__name__}.quasi_convexity:minibatch",
        seconds=0.7,
    ),
    Experiment(
        id="ts-exp-sngd",
        title="SNGD reaches each accuracy in time",
        result="lemma4",
        prediction="ours",
        shows="With step `eps/kappa` the gap falls below `eps` well within the predicted steps, unless the batch is 1.",
        limits=(
            "The theorem is that of Hazan, Levy and Shalev-Shwartz as we recall it, with our `kappa` and a projection. "
            "We use a far smaller batch, stop early, and judge the last iterate, not the one of lowest minibatch loss."
        ),
        code=f"{__name__}.sngd:accuracy",
        seconds=1.5,
    ),
    Experiment(
        id="ts-exp-synthetic-printed",
        title="D.1 as printed",
        result="synthetic",
        prediction="ours",
        shows="The truncated fit finds the direction, but so does the naive one: the cosine hides its bias.",
        limits=(
            "The appendix gives no `C` and no figures, so the thresholds are ours. We maximise the likelihood exactly, "
            "where it runs 1000 steps of gradient descent. `alpha` is so small here that the theory says nothing. "
            "The relative errors are shown and not judged."
        ),
        code=f"{__name__}.synthetic:as_printed",
        seconds=2,
    ),
    Experiment(
        id="ts-exp-synthetic-unit",
        title="D.1 with covariates in the unit square",
        result="synthetic",
        prediction="ours",
        shows="On this scale the naive fit is wrong by either measure, and the truncated fit is right.",
        limits="This setting and its thresholds are ours. One sample size, and one `C`.",
        code=f"{__name__}.synthetic:unit_square",
        seconds=1,
    ),
    Experiment(
        id="ts-exp-listing1",
        title="Listing 1 against the exact gradient",
        result="listing1",
        prediction="ours",
        shows=(
            "On a set of positive values the listing's gradient is right but for a factor, so it vanishes at the "
            "truth, and also fades far outside the set. On a set with negative values it is wrong."
        ),
        limits="We wrote the estimator from the listing's arithmetic, and chose its guard constant and its draws.",
        code=f"{__name__}.listings:regression",
        seconds=0.1,
    ),
    Experiment(
        id="ts-exp-listing2",
        title="Listing 2 against the exact gradient",
        result="listing2",
        prediction="ours",
        shows=(
            "The listing settles away from the truth, even with no truncation. Independent draws would mend only "
            "that case. The exact gradient settles at the truth."
        ),
        limits=(
            "We wrote the estimator from the listing's arithmetic, so this says nothing of the code behind the "
            "paper's experiments. It concerns one logit, not a network."
        ),
        code=f"{__name__}.listings:classification",
        seconds=0.1,
    ),
)
