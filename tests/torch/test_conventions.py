"""What every loss shares with PyTorch's own: reductions, types, shapes, modules and errors."""

import copy
import math
import pickle
import sys
from contextlib import nullcontext
from functools import partial
from types import SimpleNamespace

import pytest

torch = pytest.importorskip("torch", reason="needs the torch extra")

from torch.nn import functional  # noqa: E402
from torch.testing import assert_close  # noqa: E402

from truncverify import InputError  # noqa: E402
from truncverify import torch as losses  # noqa: E402
from truncverify.torch import devices, truncated_bce_loss, truncated_mse_loss  # noqa: E402
from truncverify.torch.likelihoods import REGRESSION  # noqa: E402

INF, NAN = math.inf, math.nan
M, Y = torch.tensor([0.3, -2.0, 4.0]), torch.tensor([1.0, 0.0, 1.0])


def inside(z):
    return (z >= -1) & (z <= 2)


def repeatable(sampled):
    def loss(m, y, **settings):
        return sampled(m, y, inside, generator=torch.Generator(m.device).manual_seed(0), **settings)

    return loss


EXACT = {
    "mse": partial(truncated_mse_loss, a=-1, b=2),
    "logistic": partial(truncated_bce_loss, a=-1, b=2),
    "probit": partial(truncated_bce_loss, a=-1, b=2, noise="probit"),
}
ALL = EXACT | {"sampled-mse": repeatable(losses.sampled_mse_loss), "sampled-bce": repeatable(losses.sampled_bce_loss)}
every_loss = pytest.mark.parametrize("loss", ALL.values(), ids=ALL)
exact_losses = pytest.mark.parametrize("loss", EXACT.values(), ids=EXACT)
pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning", "error:the shapes")


def with_gradient(loss, m, y, **settings):
    m = m.detach().requires_grad_()
    value = loss(m, y, **settings)
    return value.detach(), torch.autograd.grad(value.sum(), m)[0]


@every_loss
def test_reductions_and_the_incoming_gradient(loss):
    values, slopes = with_gradient(loss, M, Y, reduction="none")
    assert_close(with_gradient(loss, M, Y), (values.mean(), slopes / 3))
    assert_close(with_gradient(loss, M, Y, reduction="sum"), (values.sum(), slopes))
    weights = torch.tensor([2.0, 0, -1])
    assert_close(with_gradient(lambda m, y: loss(m, y, reduction="none").mul_(weights), M, Y)[1], weights * slopes)


@every_loss
@pytest.mark.parametrize("ours", [torch.float16, torch.bfloat16, torch.float32, torch.float64])
@pytest.mark.parametrize("theirs", [None, torch.float32, torch.float64, torch.int64, torch.bool])
def test_types_are_promoted(loss, ours, theirs):
    m, y = M.to(ours), Y.to(theirs or ours)
    value, slopes = with_gradient(loss, m, y)
    assert (value.dtype, slopes.dtype) == ((m * y).dtype, ours)
    assert_close((value, slopes), with_gradient(loss, m.double(), y.double()), rtol=0.02, atol=0.01, check_dtype=False)


@every_loss
def test_autocast_gives_float32(loss):
    with torch.autocast("cpu"):
        m, y = M.bfloat16(), Y.bfloat16()
        assert loss(m, y).dtype == functional.mse_loss(m, y).dtype == torch.float32


def test_half_precision_neither_overflows_in_the_mean_nor_underflows_before_a_scaler():
    m = torch.full((100_000,), 2.0, dtype=torch.float16)
    assert_close(truncated_mse_loss(m, 0 * m).item(), 2 + math.log(2 * math.pi) / 2, rtol=1e-3, atol=0)
    _, slopes = with_gradient(lambda m, y: 2**15 * truncated_mse_loss(m, y), m / 2048, 0 * m)
    assert_close(slopes, torch.full_like(m, 2**15 / 1024 / 100_000))


@exact_losses
def test_everything_broadcasts(loss):
    m, y, a = torch.randn(4, 2, 3), torch.rand(3), torch.tensor([[-1.0], [-INF]])
    values, slopes = with_gradient(loss, m, y, a=a, b=torch.tensor(2), reduction="none")
    for row, end in enumerate([-1, -INF]):
        flat = with_gradient(loss, m[:, row].flatten(), y.repeat(4), a=end, reduction="none")
        assert_close((values[:, row].flatten(), slopes[:, row].flatten()), flat)
    assert_close(with_gradient(loss, M[0], Y)[1], with_gradient(loss, M[0].repeat(3), Y)[1].sum())


@every_loss
def test_a_column_against_a_row_is_warned_of(loss):
    with pytest.warns(UserWarning, match=r"prediction \(3, 1\), target \(3,\)") as caught:
        assert loss(M[:, None], Y, reduction="none").shape == (3, 3)
    assert caught[0].filename == __file__


@every_loss
@pytest.mark.parametrize("view", [lambda x: x.T, lambda x: x[::2, 1], lambda x: x[:1].expand(5, 3), lambda x: x[1, 1]])
def test_strided_tensors_and_scalars(loss, view):
    m, y = view(torch.randn(6, 3)), view(torch.rand(6, 3))
    packed = with_gradient(loss, m.contiguous(), y.contiguous(), reduction="none")
    assert_close(with_gradient(loss, m, y, reduction="none"), packed)
    assert packed[0].shape == m.shape


@exact_losses
def test_a_long_batch_on_threads_equals_its_parts(loss):
    torch.set_num_threads(2)
    m, y = 3 * torch.randn(300_000), torch.rand(300_000)
    whole = with_gradient(loss, m, y, reduction="none")
    assert_close([x[-50:] for x in whole], with_gradient(loss, m[-50:], y[-50:], reduction="none"), rtol=0, atol=0)


@every_loss
@pytest.mark.parametrize("reduction", ["mean", "sum", "none"])
@pytest.mark.parametrize("shape", [(0,), (2, 0)])
def test_empty_tensors(loss, reduction, shape):
    ours, theirs = (with_gradient(f, *torch.zeros(2, *shape), reduction=reduction) for f in (loss, functional.mse_loss))
    assert_close(ours, theirs, equal_nan=True)


@every_loss
@pytest.mark.parametrize("bad", [NAN, INF, -INF])
def test_a_prediction_that_is_not_finite_spoils_only_its_own_entry(loss, bad):
    spoiled = with_gradient(loss, torch.tensor([bad, *M[1:]]), Y, reduction="none")
    for found, sound in zip(spoiled, with_gradient(loss, M, Y, reduction="none"), strict=True):
        assert found[0].isnan()
        assert_close(found[1:], sound[1:])


def test_overflow_is_infinite_and_silent():
    value, slopes = with_gradient(truncated_mse_loss, torch.tensor([1e30]), torch.zeros(1))
    assert (value, slopes) == (INF, 1e30)


@every_loss
@pytest.mark.parametrize("mode", [torch.no_grad, torch.inference_mode])
def test_without_gradients(loss, mode):
    m = M.clone().requires_grad_()
    with mode():
        value = loss(m, Y)
    assert not value.requires_grad
    assert_close(value, loss(m, Y))


@exact_losses
def test_a_second_backward_and_a_changed_input(loss):
    m, y = M.clone().requires_grad_(), Y.clone()
    value = loss(m, y)
    assert_close(*(torch.autograd.grad(value, m, retain_graph=True) for _ in range(2)))
    y.zero_()
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        value.backward()


def test_a_compiled_step_calls_the_loss_untraced():
    graphs = []

    def step(m, y):
        return truncated_mse_loss(m.sin(), y, 0, 2)

    compiled = torch.compile(step, backend=lambda graph, _: graphs.append(graph.code) or graph)
    assert_close(with_gradient(compiled, M, Y), with_gradient(step, M, Y))
    assert ["sin" in code for code in graphs] == [True]


MODULES = {
    "mse": lambda **more: losses.TruncatedMSELoss(-1, torch.tensor(2.0), **more),
    "logistic": partial(losses.TruncatedBCELoss, -1, 2),
    "probit": partial(losses.TruncatedBCELoss, -1, 2, "probit"),
    "sampled-mse": lambda **more: losses.SampledMSELoss(inside, generator=torch.Generator().manual_seed(0), **more),
    "sampled-bce": lambda **more: losses.SampledBCELoss(inside, generator=torch.Generator().manual_seed(0), **more),
}


@pytest.mark.parametrize("name", MODULES)
def test_a_module_is_its_function_and_can_be_copied(name):
    module = MODULES[name](reduction="sum")
    assert "reduction='sum'" in repr(module)
    for each in pickle.loads(pickle.dumps(module)), copy.deepcopy(module), module:
        assert_close(with_gradient(each, M, Y), with_gradient(ALL[name], M, Y, reduction="sum"))


def test_a_module_keeps_tensors_as_buffers_and_learns_a_parameter():
    module = losses.TruncatedMSELoss(torch.zeros(3), sigma=torch.nn.Parameter(torch.tensor(2.0))).double()
    assert {name: x.dtype for name, x in module.state_dict().items()} == dict.fromkeys(["a", "sigma"], torch.float64)
    module.reduction = "sum"
    module(M, Y).backward()
    _, expected = with_gradient(lambda sigma, y: truncated_mse_loss(M, y, 0, INF, sigma), module.sigma, Y)
    assert_close(module.sigma.grad, 3 * expected, rtol=1e-6, atol=0)


@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16, torch.float32])
def test_a_target_clamped_to_an_end_is_inside(dtype):
    y = torch.tensor([-5, 5], dtype=dtype).clamp(-0.1, 0.1)
    assert_close(truncated_mse_loss(y, y, -0.1, 0.1).item(), math.log(0.2), rtol=0.02, atol=0)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: truncated_mse_loss(M, Y, 0.5, 2), r"index \[1\]: the target 0.0 is outside the interval \[0.5, 2.0\]"),
        (lambda: truncated_mse_loss(M, Y, -1, torch.tensor([1, 1, 0.7])), r"index \[2\].*1.0.*\[-1.0, 0.7\]"),
        (lambda: truncated_mse_loss(M, Y.long(), 2, 3), r"index \[0\] and 2 more: the target 1 "),
        (lambda: truncated_mse_loss(M, torch.tensor([0, NAN, 0])), r"index \[1\]: the target nan"),
        (lambda: truncated_mse_loss(M, torch.tensor([0, INF, 0])), "the target inf"),
        (lambda: truncated_mse_loss(M, Y, 2, 1), r"^the interval \[2.0, 1.0\] is empty"),
        (lambda: truncated_mse_loss(M, Y, NAN, 1), r"interval \[nan, 1.0\] is empty"),
        (lambda: truncated_mse_loss(M, Y, Y, 1), r"index \[0\] and 1 more: the interval \[1.0, 1.0\] is empty"),
        (lambda: truncated_mse_loss(M, Y, sigma=0), "sigma must be positive and finite, not 0.0"),
        (lambda: truncated_mse_loss(M, Y, sigma=M), r"index \[1\]: sigma .* not -2.0"),
        (lambda: truncated_mse_loss(M, Y, None), "lower end a must be a real number or a real tensor, not NoneType"),
        (lambda: truncated_mse_loss(M, Y, torch.zeros(3, requires_grad=True)), "get no gradient"),
        (lambda: truncated_mse_loss(M, Y[:2]), r"cannot be broadcast together: prediction \(3,\), target \(2,\)"),
        (lambda: truncated_mse_loss(M, Y, -Y[:2], Y), r"cannot be broadcast together: a \(2,\), b \(3,\)"),
        (lambda: truncated_mse_loss(M, Y.to("meta")), "prediction is on the device cpu, but target is on meta"),
        (lambda: truncated_mse_loss(M.numpy(), Y), "the prediction must be a real tensor, not ndarray"),
        (lambda: truncated_mse_loss(M, 1j * Y), "the target must be a real tensor, not a tensor of torch.complex64"),
        (lambda: truncated_mse_loss(M, Y, reduction="means"), "did you mean 'mean'"),
        (lambda: truncated_bce_loss(M, 2 * Y - 1, -1, 1), r"index \[1\]: the target -1.0 is outside \[0, 1\]"),
        (lambda: truncated_bce_loss(M, Y, 1, -1), r"interval \[1.0, -1.0\] is empty"),
        (lambda: truncated_bce_loss(M, Y, 0, 1), r"label 0 survives in the interval \[0.0, 1.0\]"),
        (lambda: truncated_bce_loss(M, Y, -2, -1), r"label 1 survives in the interval \[-2.0, -1.0\]"),
        (lambda: truncated_bce_loss(M, Y, noise="normal"), "one of 'logistic', 'probit', not 'normal'"),
        (lambda: losses.TruncatedMSELoss(1, 0), "is empty"),
        (lambda: losses.TruncatedBCELoss(reduction=None), "reduction must be"),
        (lambda: losses.SampledMSELoss((0, 1)), "predicate must be a function"),
        (lambda: losses.SampledBCELoss(inside, draws=1), "2 or more, not 1"),
        (
            lambda: losses.sampled_mse_loss(M, M, inside),
            r"index \[1\] and 1 more: the target -2.0 is outside the trunc",
        ),
        (lambda: losses.sampled_bce_loss(M, Y, torch.sigmoid), "boolean tensor .* not torch.float32"),
        (lambda: losses.sampled_bce_loss(M, Y, lambda z: (z > 0).any()), r"not torch.bool of shape \(\)"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(InputError, match=message):
        call()


def test_tensors_reach_cupy_as_detached_float64(monkeypatch):
    """NumPy stands in for CuPy: both speak DLPack. tests/evaluate/batch has the kernels' own launches."""
    import numpy as np

    entered = []
    cuda = SimpleNamespace(Device=lambda index: nullcontext(entered.append(index)))
    stand_in = SimpleNamespace(ndarray=(), from_dlpack=np.from_dlpack, cuda=cuda)
    monkeypatch.setitem(sys.modules, "cupy", stand_in)
    m = M.bfloat16().requires_grad_()
    results = devices._through_cupy(REGRESSION.kernel_with_slope, [m, Y.bool(), -1.0, 2.0, 1.0], 3)
    assert_close(results, with_gradient(EXACT["mse"], m.double(), Y, reduction="none"))
    assert entered == [3]


@pytest.mark.gpu
@pytest.mark.skipif(not torch.cuda.is_available(), reason="PyTorch finds no CUDA device")
@exact_losses
def test_on_a_card(loss):
    for reduction in "mean", "none":
        there = with_gradient(loss, M.cuda(), Y.cuda(), a=torch.tensor(-1.0), reduction=reduction)
        assert_close(there, [x.cuda() for x in with_gradient(loss, M, Y, reduction=reduction)])
