import math

import numpy as np
import pytest

from truncverify import InputError
from truncverify.solvers import linear_regression, logistic_regression, probit_regression

MODELS = {
    **{
        f"{truncation}-{loss}": linear_regression(truncation, 3, loss)
        for truncation in ("log", "catoni", "cubic", None, "alpha*tanh(x/alpha)")
        for loss in ("square", "absolute")
    },
    **{
        f"{regression.__name__}{ends}": regression(*ends)
        for regression in (probit_regression, logistic_regression)
        for ends in ((-1, 2), (-1, math.inf), (-math.inf, math.inf))
    },
}


@pytest.mark.parametrize("name", MODELS)
def test_derivatives_are_those_of_the_loss(name):
    rng, model, h = np.random.default_rng(0), MODELS[name], 1e-6 * np.eye(3)
    theta, X, y = rng.normal(size=3), rng.normal(size=(20, 3)), rng.integers(2, size=20)
    for function, derivative in ((model.loss, model.gradient), (model.gradient, model.hessian)):
        differences = (function(theta + h, X, y) - function(theta - h, X, y)) / 2e-6
        assert derivative(theta, X, y) == pytest.approx(differences, abs=1e-7)


def test_a_users_text_gives_what_the_built_in_function_does():
    theta, X, y = np.array([[1.0], [40.0]]), np.array([[1.0], [2.0]]), np.array([1.0, -3])
    own, built_in = linear_regression("alpha*log(1 + x/alpha)", 2), linear_regression("log", 2)
    assert built_in.loss(theta, X, y)[0] == pytest.approx(math.log(1 + 12.5 / 2))
    for method in ("loss", "gradient", "hessian"):
        assert getattr(own, method)(theta, X, y) == pytest.approx(getattr(built_in, method)(theta, X, y))


@pytest.mark.parametrize("truncation", ["log", "min(x, alpha)", "alpha*(1 - exp(-x/alpha))"])
@pytest.mark.parametrize("loss", ["square", "absolute"])
def test_a_zero_residual_has_a_zero_gradient(truncation, loss):
    assert linear_regression(truncation, 2, loss).gradient([1.0], np.ones((1, 1)), np.ones(1)) == 0


def test_each_repetition_may_have_its_own_data():
    rng, model = np.random.default_rng(0), MODELS["log-square"]
    thetas, X, y = rng.normal(size=(4, 3)), rng.normal(size=(4, 5, 3)), rng.normal(size=(4, 5))
    for method in (model.loss, model.gradient, model.hessian):
        assert method(thetas, X, y) == pytest.approx(np.array(list(map(method, thetas, X, y))))


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["catony"], "did you mean 'catoni'"),
        (["x/beta"], "expression in x and alpha"),
        (["log(1 + x"], "column"),
        ([math.tanh], "as text"),
        (["log", 0], "alpha must be positive"),
        (["log", 1, "huber"], "'square' or 'absolute'"),
    ],
)
def test_bad_models_are_refused(arguments, cause):
    with pytest.raises(InputError, match=cause):
        linear_regression(*arguments)
