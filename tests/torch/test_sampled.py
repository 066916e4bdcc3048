import math
from functools import partial

import pytest

torch = pytest.importorskip("torch", reason="needs the torch extra")

from torch.testing import assert_close  # noqa: E402

from truncverify.torch import sampled_bce_loss, sampled_mse_loss, truncated_bce_loss, truncated_mse_loss  # noqa: E402

doubles = partial(torch.tensor, dtype=torch.float64)
PAIRS = {
    "mse": (partial(sampled_mse_loss, sigma=1.5), partial(truncated_mse_loss, sigma=1.5)),
    "logistic": (sampled_bce_loss, truncated_bce_loss),
    "probit": (partial(sampled_bce_loss, noise="probit"), partial(truncated_bce_loss, noise="probit")),
}
pairs = pytest.mark.parametrize(("sampled", "exact"), PAIRS.values(), ids=PAIRS)
pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def inside(z):
    return (z >= -1) & (z <= 2)


def values_and_slopes(loss, m, *arguments, **settings):
    values = loss(m.requires_grad_(), *arguments, **settings, reduction="none")
    return torch.stack([values.detach(), *torch.autograd.grad(values.sum(), m)])


@pairs
def test_it_converges_to_the_exact_loss(sampled, exact):
    m, y = torch.linspace(-6, 6, 20, dtype=torch.float64), doubles([0, 1]).repeat(10)
    wanted = values_and_slopes(exact, m, y, -1, 2)
    errors = [(values_and_slopes(sampled, m, y, inside, draws=k) - wanted).abs().max() for k in (101, 1000, 10_000)]
    assert errors[2] < errors[1] / 3 < errors[0] / 9
    assert errors[2] < 5e-3


@pairs
def test_draws_survive_however_far_the_prediction(sampled, exact):
    m, y = doubles([-1000, 1000]), doubles([1, 0])
    assert_close(
        values_and_slopes(sampled, m, y, inside, draws=10_000)[1],
        values_and_slopes(exact, m, y, -1, 2)[1],
        rtol=0.01,
        atol=1e-6,
    )


def test_two_intervals_with_gradients_in_the_target_and_sigma():
    m, y, sigma = inputs = [doubles(x, requires_grad=True) for x in (0.4, -1.5, 1.3)]
    noise = torch.distributions.Normal(m, sigma)
    low, high, start = (noise.cdf(doubles(end)) for end in (-2, -1, 1))
    wanted = (high - low + 1 - start).log() - noise.log_prob(y)
    found = sampled_mse_loss(m, y, lambda z: ((z > -2) & (z < -1)) | (z > 1), sigma, draws=20_000)
    assert_close(*([x, *torch.autograd.grad(x, inputs)] for x in (found, wanted)), rtol=0, atol=1e-3)


@pairs
def test_the_second_derivative_converges_too(sampled, exact):
    m, y = doubles([-1, 0.5]), doubles([1, 0])
    losses = partial(sampled, target=y, predicate=inside, draws=10_000), partial(exact, target=y, a=-1, b=2)
    assert_close(*(torch.autograd.functional.hessian(loss, m) for loss in losses), rtol=0, atol=1e-3)


@pairs
def test_an_entry_with_no_survivor_gets_its_untruncated_loss(sampled, exact):
    m, y, widths = doubles([-3, 0.5]), doubles([1, 1]), doubles([0, math.inf])
    with pytest.warns(RuntimeWarning, match="no draw survived") as caught:
        found = values_and_slopes(sampled, m, y, lambda z: (z - 1).abs() <= widths, draws=2000)
    untruncated = values_and_slopes(exact, m, y)
    assert_close(found[:, 0], untruncated[:, 0])
    assert_close(found[:, 1], untruncated[:, 1], rtol=0, atol=0.01)
    assert [warning.filename for warning in caught] == [__file__]


def test_a_label_that_is_certain_costs_nothing():
    assert not values_and_slopes(sampled_bce_loss, doubles([0.5]), doubles([1]), lambda z: z > 1).any()


def test_a_generator_repeats_the_draws_and_spares_the_global_one():
    m, state = torch.zeros(3), torch.get_rng_state()
    first, same, other = (sampled_mse_loss(m, m, inside, generator=torch.Generator().manual_seed(s)) for s in (1, 1, 2))
    assert first == same != other
    assert torch.equal(torch.get_rng_state(), state)
