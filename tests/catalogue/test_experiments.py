import numpy as np
import pytest
from scipy import integrate, stats

from proofs_checks import experiments
from proofs_checks.truncated_losses.experiments import EXPERIMENTS, constants, statistical_error
from proofs_checks.truncated_losses.experiments.location import minimiser, risks, student_nodes
from truncverify.reading.claim_file import read_claim_files
from truncverify.solvers.models import Model, linear_regression

BY_ID = {experiment.id: experiment for experiment in EXPERIMENTS}


def test_every_experiment_has_an_id_of_its_own_and_a_result_of_its_paper():
    ids = []
    for folder, group in experiments().items():
        files = read_claim_files([folder])
        assert {experiment.result for experiment in group} <= {result.id for result in files[0].paper.results}
        assert all(each.title and each.shows and each.limits and callable(each.load()) for each in group)
        ids += [*(claim.id for file in files for claim in file.claims), *(experiment.id for experiment in group)]
    assert len(set(ids)) == len(ids)


@pytest.mark.parametrize("name", BY_ID)
def test_truncated_losses_experiment_is_as_expected(name):
    result = BY_ID[name].run(seed=101)
    assert result.as_expected, result.trouble
    assert all(check.controls for check in result.checks)


@pytest.mark.parametrize(("name", "table"), [("bias", constants.M), ("weak-convexity", constants.SMOOTHNESS)])
def test_a_constant_that_is_too_small_is_caught(monkeypatch, name, table):
    monkeypatch.setitem(table, "cubic", 0.95 * table["cubic"])
    assert BY_ID[f"tl-exp-{name}"].run().outcome == "contradicted"


def test_a_gradient_of_the_wrong_sign_is_caught(monkeypatch):
    def reversed_slope(*arguments):
        model = linear_regression(*arguments)
        return Model(model.value, -1 * model.slope, model.curvature, model.constants)

    monkeypatch.setattr("proofs_checks.truncated_losses.experiments.stationarity.linear_regression", reversed_slope)
    assert BY_ID["tl-exp-sgd-bound"].run().outcome == "contradicted"


@pytest.mark.parametrize(("degrees", "least"), [(1e9, 73), (3, 717), (1, 518_764)])
def test_the_side_condition_starts_at_the_level_that_the_noise_requires(degrees, least):
    assert 8 * stats.t.isf(1 / 800, degrees) ** 2 == pytest.approx(least, rel=0.01)
    texts = [statistical_error._Setting(degrees, factor * least).side_text(0.1) for factor in (0.98, 1.02)]
    assert [text.partition(" (")[0] for text in texts] == ["not met", "met"]


def test_the_quadrature_is_far_finer_than_the_deviations():
    def difference(z):
        return 4 * (np.log1p((z - 1) ** 2 / 8) - np.log1p(z**2 / 8)) * stats.t.pdf(z, 5)

    found = risks(linear_regression("log", 4), np.array([0.0, 1.0]), student_nodes(5))
    assert found[1] - found[0] == pytest.approx(integrate.quad(difference, -np.inf, np.inf)[0], abs=1e-5)


def test_the_grid_search_finds_the_deeper_of_two_minima():
    samples = np.array([[-1.0] * 3 + [1.03] * 4, [-1.07] * 4 + [1.0] * 3])
    assert minimiser(linear_regression("cubic", 0.2), samples, -2, 2, 8) == pytest.approx([1.03, -1.07], abs=1e-3)
