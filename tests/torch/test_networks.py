import math
from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

torch = pytest.importorskip("torch", reason="needs the networks extra")
pytest.importorskip("sklearn", reason="needs the networks extra")

from torch.testing import assert_close  # noqa: E402

from proofs_checks.truncated_samples.experiments.listings import expected_gradients  # noqa: E402
from proofs_checks.truncated_samples.networks import __main__ as command  # noqa: E402
from proofs_checks.truncated_samples.networks import classes, comparison, rotation, setups, training  # noqa: E402
from truncverify.quantities import logistic_f  # noqa: E402

CPU = torch.device("cpu")


def gradient(loss, m, y):
    return torch.autograd.grad(loss(m.requires_grad_(), y), m)[0] * len(m)


def test_the_rotation_losses_share_a_scale_and_listing_1_nears_ours():
    def means(m, y, b):
        return [gradient(loss, torch.full((500,), m), torch.full((500,), y)).mean() for loss in rotation.losses(b, 30)]

    assert means(1000.0, 990.0, 2000) == pytest.approx([10] * 3, abs=0.5)
    exact = stats.truncnorm.mean(-170 / 30, 10 / 30, 170, 30) - 160
    assert means(170.0, 160.0, 180) == pytest.approx([10, exact, exact], abs=0.5)


def test_listing_2_in_torch_shares_one_draw_and_has_the_experiments_mean():
    listing = classes.losses(-1)[1]
    y = torch.full((2,), logistic_f(0, -1, math.inf))
    runs = torch.stack([gradient(listing, torch.full((2,), 3.0), y) for _ in range(1000)])
    assert_close(runs[:, 0], runs[:, 1])
    assert runs.mean() == pytest.approx(expected_gradients(10_000, -1, 0)["Listing 2 as printed"](3), abs=0.015)


def test_a_quarter_turn():
    pixels = torch.rand(2, 3, 6, 6)
    assert_close(rotation.rotate(pixels, torch.tensor([90.0, 0])), torch.stack([pixels[0].rot90(1, (1, 2)), pixels[1]]))


def test_augmentation_gives_every_shift_and_mirror_image_and_nothing_else():
    image, settings = torch.rand(3, 4, 4), training.Settings(0.1, 1, 1, shift=1, mirror=True)
    padded = torch.nn.functional.pad(image, [1] * 4)
    shifts = [padded[:, i : i + 4, j : j + 4] for i in range(3) for j in range(3)]
    found = training.augment(image.expand(300, 3, 4, 4), settings, torch.Generator().manual_seed(0))
    assert_close(found.unique(dim=0), torch.stack([*shifts, *(x.flip(2) for x in shifts)]).unique(dim=0))


def test_the_interval_is_students():
    runs = np.array([3.0, 1, 4, 1, 5])
    low, high = stats.ttest_1samp(runs, 0).confidence_interval(0.95)
    assert comparison.half_width(runs) == pytest.approx((high - low) / 2)


@pytest.mark.parametrize(
    ("gains", "outcome"),
    [((5, 0), "consistent"), ((5, -5), "contradicted"), ((0, 0), "inconclusive"), ((5, math.nan), "inconclusive")],
)
def test_a_sweep_is_judged_by_paired_differences(gains, outcome):
    rng = np.random.default_rng(0)
    errors = rng.uniform(20, 80, (2, 1, 6)) + rng.normal(0, 0.1, (2, 3, 6))
    errors[:, 2] -= np.array(gains)[:, None]
    table, ours, listing = comparison.Sweep("depth", [1, 2], "Listing 2", np.ones((2, 6))).parts("error", errors)
    assert (ours.outcome, listing.outcome) == (outcome, "inconclusive")
    assert float(table.rows[0][5].split()[0]) == pytest.approx(-gains[0], abs=0.2)
    assert ("diverged" in table.rows[1]) == math.isnan(gains[1])


def test_training_is_repeatable_and_learns_the_digits():
    setup = setups.digits(CPU)
    settings, loss = replace(setup.classification, epochs=10), classes.losses(-math.inf)[2]
    networks = (training.train(setup.network, settings, loss, *setup.training, seed=4) for _ in range(2))
    first, second = (training.predict(network, setup.test.pixels) for network in networks)
    assert torch.equal(first, second)
    assert ((first >= 0) == setup.test.labels).float().mean() > 0.85


def write_cifar(folder, labels):
    records = np.random.default_rng(0).integers(256, size=(len(labels), 3073), dtype=np.uint8)
    records[:, 0] = labels
    for name in "data_batch_1.bin", "test_batch.bin":
        records.tofile(folder / name)


def test_cifar_trains_with_table_1(tmp_path, monkeypatch):
    write_cifar(tmp_path, [3, 5, 0, 5])
    setup = command.choose_setup(command.parse(["--cifar10", str(tmp_path)]))
    assert [
        (each.learning_rate, each.weight_decay, each.epochs, each.epochs_per_drop, each.momentum, each.shift > 0)
        for each in (setup.rotation, setup.classification)
    ] == [(5e-6, 5e-4, 20, 8, 0.9, True), (0.1, 5e-4, 150, 50, 0.9, True)]
    assert setup.training.binary().labels.tolist() == [0, 1, 1]
    assert "CIFAR-10, with 4 training and 4 test images" in str(setup)

    setup = command.choose_setup(command.parse(["--cifar10", str(tmp_path), "--epochs", "1"]))
    monkeypatch.setattr(classes, "DEPTHS", (4,))
    _, angles = rotation.trial(replace(setup, rotated_samples=10), 180, 30, 0)
    *_, errors = classes.trial(setup, 0)
    assert (angles.shape, errors.shape) == ((3, 2), (1, 3))
    assert np.isfinite([*angles.flat, *errors.flat]).all()


def test_the_report_names_its_data_and_plots_both_experiments(tmp_path, monkeypatch, capsys):
    digits = setups.digits(CPU)
    small = replace(digits, rotated_samples=200, test=setups.Images(*(x[:50] for x in digits.test)))
    monkeypatch.setattr(setups, "digits", lambda _: small)
    assert command.main(["--seeds", "5", "--epochs", "1", "--report", str(tmp_path)]) == 0
    assert capsys.readouterr().out.count("means over 5 seeds, with 95% intervals") == 5
    page = (tmp_path / "index.html").read_text(encoding="utf-8")
    for name in "rotation", "classes":
        article = page.partition(f'id="experiment-ts-net-{name}"')[2].partition("</article>")[0]
        assert all(text in article for text in ("handwritten digits", "reproduces none", "<polyline", "±"))
    assert "1.488" in page
    assert "--seeds 5 --epochs 1" in page


def test_bad_arguments_are_refused_before_any_training(tmp_path, capsys):
    write_cifar(tmp_path, [3, 0])
    assert command.main(["--cifar10", str(tmp_path)]) == 2
    assert command.main(["--cifar10", str(tmp_path / "absent")]) == 2
    assert command.main(["--report", str(tmp_path / "test_batch.bin")]) == 2
    with pytest.raises(SystemExit, match="2"):
        command.main(["--seeds", "4"])
    shown = capsys.readouterr().err
    assert all(text in shown for text in ("one cat and one dog", "no CIFAR-10 here", "test_batch.bin", "from 5 to"))
