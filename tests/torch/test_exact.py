"""The values and derivatives of the exact losses, against mpmath and against PyTorch's own losses."""

import math
import random
from functools import partial

import mpmath as mp
import pytest

torch = pytest.importorskip("torch", reason="needs the torch extra")

from torch.nn import functional  # noqa: E402
from torch.testing import assert_close  # noqa: E402

from truncverify import InputError  # noqa: E402
from truncverify.torch import truncated_bce_loss, truncated_mse_loss  # noqa: E402

INF, COUNT = math.inf, 80
NOISES = ["logistic", "probit"]
doubles = partial(torch.tensor, dtype=torch.float64)


def mass(cdf, low, high):
    return cdf(-low) - cdf(-high) if low > 0 else cdf(high) - cdf(low)


def regression(m, y, sigma, a, b):
    survival = mass(mp.ncdf, (a - m) / sigma, (b - m) / sigma)
    return ((y - m) / sigma) ** 2 / 2 + mp.log(sigma * mp.sqrt(2 * mp.pi) * survival)


def classification(noise, m, y, a, b):
    cdf = {"probit": mp.ncdf, "logistic": lambda z: 1 / (1 + mp.exp(-z))}[noise]
    odds = mass(cdf, -m, b - m) / mass(cdf, a - m, -m)
    return y * mp.log1p(1 / odds) + (1 - y) * mp.log1p(odds)


def slope(function, point, position, order=1):
    def along(x):
        return function(*point[:position], x, *point[position + 1 :])

    return float(mp.diff(along, point[position], order, h=mp.mpf(10) ** -20))


def assert_as_in_mpmath(loss, reference, points, learned, floor):
    """The value, the gradient in the first ``learned`` arguments, and the curvature in the prediction."""
    columns = [column.requires_grad_(k < learned) for k, column in enumerate(doubles(points).T.clone().unbind())]
    values = loss(*columns)
    slopes = torch.autograd.grad(values.sum(), columns[:learned], create_graph=True)
    (curvature,) = torch.autograd.grad(slopes[0].sum(), columns[0])
    with mp.workdps(90):
        exact = [tuple(map(mp.mpf, point)) for point in points]
        assert_close(values, doubles([float(reference(*point)) for point in exact]), rtol=1e-10, atol=floor)
        for k, found in enumerate(slopes):
            assert_close(found, doubles([slope(reference, point, k) for point in exact]), rtol=1e-10, atol=floor)
        assert_close(curvature, doubles([slope(reference, point, 0, 2) for point in exact]), rtol=1e-10, atol=floor)


def distance(rng):
    return rng.choice([-1, 1]) * rng.choice([rng.uniform(0, 3), 10 ** rng.uniform(0, 3), 1000])


def regression_points(count, rng):
    for _ in range(count):
        sigma, a = 10 ** rng.uniform(-3, 3), rng.uniform(-5, 5)
        b = a + sigma * 10 ** rng.uniform(-3, 2)
        m, y = rng.choice([a, b]) + sigma * distance(rng), rng.choice([a, b, *[rng.uniform(a, b)] * 4])
        yield m, y, sigma, rng.choice([a, a, -INF]), rng.choice([b, b, INF])


def classification_points(count, rng):
    for _ in range(count):
        a, b = -(10 ** rng.uniform(-3, 2)), 10 ** rng.uniform(-3, 2)
        m, y = rng.choice([a, 0, b]) + distance(rng), rng.choice([0, 1, rng.random()])
        yield m, y, rng.choice([a, a, -INF]), rng.choice([b, b, INF])


def test_regression_agrees_with_mpmath():
    def loss(m, y, sigma, a, b):
        return truncated_mse_loss(m, y, a, b, sigma, reduction="none")

    assert_as_in_mpmath(loss, regression, list(regression_points(COUNT, random.Random(0))), 3, 1e-30)


@pytest.mark.parametrize("noise", NOISES)
def test_classification_agrees_with_mpmath(noise):
    loss, reference = partial(truncated_bce_loss, noise=noise, reduction="none"), partial(classification, noise)
    assert_as_in_mpmath(loss, reference, list(classification_points(COUNT, random.Random(1))), 2, 1e-30)


@pytest.mark.parametrize("reduction", ["mean", "sum", "none"])
@pytest.mark.parametrize("kind", ["regression", *NOISES])
def test_gradcheck(kind, reduction):
    m, y = doubles([[-4.0, 0.0, 0.3], [1.0, 3.0, 7.0]]), doubles([0.2, 0.5, 0.9])
    settings = {"a": doubles([-1, -INF, -2]), "b": doubles([[2], [INF]]), "reduction": reduction}
    inputs = [x.requires_grad_() for x in (m, y, doubles(1.0))[: 3 if kind == "regression" else 2]]

    def loss(m, y, sigma=None):
        if sigma is None:
            return truncated_bce_loss(m, y, noise=kind, **settings)
        return truncated_mse_loss(m, y, sigma=sigma, **settings)

    assert torch.autograd.gradcheck(loss, inputs)
    assert torch.autograd.gradgradcheck(loss, inputs)


@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16, torch.float16])
@pytest.mark.parametrize(("a", "b"), [(-1, 2), (-1, INF), (-INF, 2)])
@pytest.mark.parametrize("loss", [truncated_mse_loss, truncated_bce_loss, partial(truncated_bce_loss, noise="probit")])
def test_a_thousand_deviations_away_the_gradient_is_float64s_rounded(loss, a, b, dtype):
    m, y = torch.tensor([-1001.0, -1001, 1002, 1002], dtype=dtype), torch.tensor([0.0, 1, 0, 1], dtype=dtype)
    narrow, wide = (
        torch.autograd.grad(loss(x, y.to(x.dtype), a, b, reduction="sum"), x)[0]
        for x in (m.requires_grad_(), m.detach().double().requires_grad_())
    )
    assert narrow.isfinite().all()
    assert_close(narrow, wide.to(dtype))


def hessian(loss, point):
    return torch.autograd.functional.hessian(lambda x: loss(*x), doubles(point))


@pytest.mark.parametrize(("a", "b"), [(-1, 2), (-1, INF), (-INF, 2), (-INF, INF)])
@pytest.mark.parametrize("m", [-1500, -60, -1, 0.3, 1500])
def test_every_second_derivative_agrees_with_mpmath(m, a, b):
    def in_mpmath(reference, point):
        units = torch.eye(len(point), dtype=torch.int64)
        with mp.workdps(90):
            derivative = partial(mp.diff, partial(reference, a=a, b=b), list(map(mp.mpf, point)), h=mp.mpf(10) ** -20)
            return doubles([[float(derivative((i + j).tolist())) for i in units] for j in units])

    found = hessian(lambda m, y, sigma: truncated_mse_loss(m, y, a, b, sigma), (m, 0.5, 1.5))
    assert_close(found, in_mpmath(regression, (m, 0.5, 1.5)), rtol=1e-9, atol=1e-12)
    found = hessian(partial(truncated_bce_loss, a=a, b=b, noise="probit"), (m, 0.5))
    assert_close(found, in_mpmath(partial(classification, "probit"), (m, 0.5)), rtol=1e-9, atol=1e-12)


def test_a_third_derivative_is_right_or_refused():
    def third(m):
        value = truncated_mse_loss(m := doubles(m, requires_grad=True), doubles(1), 0, 3)
        for _ in range(3):
            (value,) = torch.autograd.grad(value, m, create_graph=True)
        return value.item()

    with mp.workdps(90):
        assert third(0.25) == pytest.approx(slope(regression, (mp.mpf(0.25), 1, 1, 0, 3), 0, 3), rel=1e-10)
    with pytest.raises(InputError, match="beyond the second, cannot be computed at the prediction -50"):
        third(-50)


def test_a_hessian_vector_product_far_outside():
    loss = partial(truncated_mse_loss, target=doubles([1]), a=0)
    assert_close(torch.autograd.functional.hvp(loss, doubles([-1e4]), doubles([1e8]))[1], doubles([1]))


def assert_same_loss(ours, theirs, m):
    assert_close(ours, theirs, rtol=1e-12, atol=1e-14)
    assert_close(*(torch.autograd.grad(x.sum(), m)[0] for x in (ours, theirs)), rtol=1e-12, atol=1e-14)


@pytest.mark.parametrize("reduction", ["mean", "sum", "none"])
@pytest.mark.parametrize("sigma", [1, 0.3])
def test_untruncated_regression_is_mse_loss(sigma, reduction):
    m, y = 10 * torch.randn(2, 4, 5, dtype=torch.float64)
    m.requires_grad_()
    constant = math.log(sigma * math.sqrt(2 * math.pi)) * (m.numel() if reduction == "sum" else 1)
    theirs = functional.mse_loss(m, y, reduction=reduction) / (2 * sigma**2) + constant
    assert_same_loss(truncated_mse_loss(m, y, sigma=sigma, reduction=reduction), theirs, m)


@pytest.mark.parametrize("reduction", ["mean", "sum", "none"])
def test_untruncated_classification_is_cross_entropy(reduction):
    m, y = (5 * torch.randn(6, 3, dtype=torch.float64)).requires_grad_(), doubles([0, 1, 0.3]).expand(6, 3)
    for noise, logits in ("logistic", m), ("probit", torch.special.log_ndtr(m) - torch.special.log_ndtr(-m)):
        theirs = functional.binary_cross_entropy_with_logits(logits, y, reduction=reduction)
        assert_same_loss(truncated_bce_loss(m, y, noise=noise, reduction=reduction), theirs, m)


def minimum(loss, *starts):
    learned = [doubles(start, requires_grad=True) for start in starts]
    optimiser = torch.optim.LBFGS(learned, max_iter=50, line_search_fn="strong_wolfe", tolerance_change=1e-14)

    def closure():
        optimiser.zero_grad()
        (value := loss(*learned)).backward()
        return value

    optimiser.step(closure)
    return [x.item() for x in learned]


QUANTILES = (torch.arange(20_000, dtype=torch.float64) + 0.5) / 20_000


@pytest.mark.parametrize(("C", "truth"), [(-INF, 1), (-1, -1), (-1, 0), (-1, 1), (-0.5, 0)])
@pytest.mark.parametrize("noise", NOISES)
def test_classification_settles_at_the_truth(noise, C, truth):
    z = truth + (QUANTILES.logit() if noise == "logistic" else torch.special.ndtri(QUANTILES))
    labels = z[z > C] >= 0
    assert minimum(lambda m: truncated_bce_loss(m, labels, C, noise=noise), 0.3) == pytest.approx([truth], abs=2e-3)


def test_regression_settles_at_the_true_mean_and_scale():
    z = -1 + 2 * torch.special.ndtri(QUANTILES)
    seen = z[(z >= -2) & (z <= 4)]
    mean, log_scale = minimum(lambda m, log_sigma: truncated_mse_loss(m, seen, -2, 4, log_sigma.exp()), 0, 0)
    assert (mean, math.exp(log_scale)) == pytest.approx((-1, 2), abs=5e-3)
