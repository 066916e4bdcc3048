import tomllib
from pathlib import Path

import pytest

from truncverify.errors import InputError
from truncverify.reading.claim import ClaimText
from truncverify.reading.latex.reader import read_latex

CASES = {
    f"{name}-{number}": case
    for name in ("pasted", "papers")
    for number, case in enumerate(tomllib.loads((Path(__file__).parent / f"{name}.toml").read_text("utf-8"))["case"], 1)
}


@pytest.mark.parametrize("name", [name for name, case in CASES.items() if "reads_as" in case])
def test_a_display_is_read(name, reads_as):
    reads_as(CASES[name]["latex"], CASES[name]["reads_as"])


@pytest.mark.parametrize("name", [name for name, case in CASES.items() if "refuse" in case])
def test_a_display_is_refused_by_name(name):
    with pytest.raises(InputError) as caught:
        read_latex(ClaimText(CASES[name]["latex"]))
    assert CASES[name]["refuse"] in caught.value.cause
