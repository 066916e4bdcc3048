"""A fault planted in a copy of the tree must make ``verify`` fail, at the claim that it breaks."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PROPOSITIONS = "proofs_checks/truncated_losses/a_propositions.toml"
PROPOSITION_1 = '"abs(log_truncation_gap(x, alpha)) <= x**2/({}*alpha)"'


@pytest.fixture
def tree(tmp_path):
    for package in ("truncverify", "proofs_checks"):
        shutil.copytree(ROOT / package, tmp_path / package)
    return tmp_path


def verify(tree, only):
    command = [sys.executable, "-m", "truncverify", "verify", "--json", "--only", only]
    done = subprocess.run(command, cwd=tree, stdout=subprocess.PIPE, text=True)
    return done.returncode, json.loads(done.stdout)["verdict"]


def test_a_changed_constant_in_proposition_1(tree):
    assert verify(tree, "tl-prop1-log")[0] == 0
    text = (tree / PROPOSITIONS).read_text(encoding="utf-8")
    (tree / PROPOSITIONS).write_text(text.replace(PROPOSITION_1.format(2), PROPOSITION_1.format(2.001)), "utf-8")
    assert verify(tree, "tl-prop1-log") == (1, "refuted")


# Only the exact definition is changed. If floating point has a form of its own, that must not hide the fault.
FLIP_A_SIGN = """
from dataclasses import replace

ROWS = tuple(
    replace(row, definition=" + ".join(row.definition.rsplit(" - ", 1))) if row.name == "probit_hessian" else row
    for row in ROWS
)
"""


def test_a_flipped_sign_in_the_probit_hessian(tree):
    assert verify(tree, "ts-b1-smoothness")[0] == 0
    with open(tree / "truncverify/formulas/truncated_normal.py", "a", encoding="utf-8") as file:
        file.write(FLIP_A_SIGN)
    assert verify(tree, "ts-b1-smoothness") == (1, "refuted")
