from dataclasses import replace

import pytest

from proofs_checks.truncated_samples.experiments import EXPERIMENTS, probit, quasi_convexity
from truncverify.solvers import probit_regression

BY_ID = {experiment.id: experiment for experiment in EXPERIMENTS}


@pytest.mark.parametrize("name", BY_ID)
def test_truncated_samples_experiment_is_as_expected(name):
    result = BY_ID[name].run(seed=101)
    assert result.as_expected, result.trouble


def test_a_hessian_of_the_wrong_sign_is_caught(monkeypatch):
    model = probit_regression(-1, 2)
    monkeypatch.setattr(probit, "probit_regression", lambda *_: replace(model, curvature=-model.curvature))
    assert BY_ID["ts-exp-probit-concavity"].run().outcome == "contradicted"


@pytest.mark.parametrize("name", ["ts-exp-lemma3", "ts-exp-slqc"])
def test_a_gradient_of_the_wrong_sign_is_caught(monkeypatch, name):
    monkeypatch.setattr(quasi_convexity, "MODEL", replace(quasi_convexity.MODEL, slope=-quasi_convexity.MODEL.slope))
    assert BY_ID[name].run().outcome == "contradicted"
