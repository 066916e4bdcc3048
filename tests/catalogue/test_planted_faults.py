"""A wrong formula in the library, or a wrong constant in a claim, makes some claim of the catalogue fail."""

import re
from dataclasses import replace

import pytest

from proofs_checks import FOLDERS
from truncverify.engine.decide import decide
from truncverify.engine.options import Options
from truncverify.expression.graph import walk
from truncverify.formulas import QUANTITIES
from truncverify.reading.claim_file import read_claim_files

TRUE = {claim.id: claim.text for file in read_claim_files(FOLDERS) for claim in file.claims if claim.expect != "false"}


def _is_refuted(text):
    return decide(text, Options(device="cpu", cache=False), lambda _: None).verdict == "refuted"


def _users(name):
    """The true claims that name a quantity. Small identities come first, as they notice a change soonest."""
    users = [text for text in TRUE.values() if any(expr.op == name for expr in walk(text.problem.statement))]
    return sorted(users, key=lambda text: (text.problem.statement.op != "eq", len(text.problem.variables)))


def _scaled(text, row, factor):
    """The claim with a definition of its own that hides the quantity. Optional parameters keep their defaults."""
    defaults = {name: value for name, value in row.defaults.items() if value}
    required = ", ".join(name for name in row.parameters if name not in defaults)
    body = re.sub(r"\w+", lambda word: defaults.get(word.group(), word.group()), row.definition)
    return replace(text, define={**text.define, f"{row.name}({required})": f"{factor}*({body})"})


def test_hiding_a_quantity_is_not_a_fault_in_itself():
    assert not _is_refuted(_scaled(TRUE["ts-b1-mean-derivative-repaired"], QUANTITIES["truncnorm_var"], "1"))


@pytest.mark.parametrize("name", QUANTITIES)
def test_a_wrong_factor_in_a_quantity_is_noticed(name):
    # A quantity that is a bound may be noticed in one direction only.
    faulty = (_scaled(text, QUANTITIES[name], factor) for text in _users(name) for factor in ("9/10", "11/10"))
    assert any(map(_is_refuted, faulty))


def test_a_flipped_sign_in_the_probit_hessian_is_noticed():
    assert _is_refuted(_scaled(TRUE["ts-b1-smoothness"], QUANTITIES["probit_hessian"], "-1"))


def test_a_changed_constant_in_proposition_1_is_noticed():
    text = TRUE["tl-prop1-log"]
    assert _is_refuted(replace(text, statement=text.statement.replace("(2*alpha)", "(2.01*alpha)")))
