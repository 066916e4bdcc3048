import pytest


@pytest.fixture(autouse=True)
def seeded_on_one_thread():
    torch = pytest.importorskip("torch", reason="needs the torch extra")
    torch.manual_seed(0)
    torch.set_num_threads(1)
