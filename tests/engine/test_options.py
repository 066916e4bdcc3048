import numpy as np
import pytest

from truncverify.engine.options import Options
from truncverify.errors import InputError

BAD = {
    "timeout": [0, -1, float("nan"), float("inf"), "10", None, 10**400],
    "memory": [0, "2"],
    "seed": [-1, 1.5, None],
    "jobs": [0, -1, 1.5],
    "device": ["tpu", None],
}


@pytest.mark.parametrize(("name", "value"), [(name, value) for name, values in BAD.items() for value in values])
def test_a_bad_value_is_refused_by_name(name, value):
    with pytest.raises(InputError, match=f"^{name}: must be"):
        Options(**{name: value})


def test_numpy_numbers_become_plain_ones():
    options = Options(timeout=np.float32(2), seed=np.int64(3), jobs=np.uint8(1))
    assert [repr(value) for value in (options.timeout, options.seed, options.jobs)] == ["2.0", "3", "1"]
