"""Stored certificates replay, and changed or damaged ones prove nothing false.

The files in certificates/ are of version 1. Every later release must accept them as they are: add, but never edit.
"""

import copy
import json
import re
import subprocess
import sys
import time
from itertools import product
from pathlib import Path

import pytest

from tests.algebra.oracle import seeds
from tests.checker.scenes import accepted, status
from truncverify.algebra.signs import RELATIONS
from truncverify.checker.certificate import make_certificate, replay
from truncverify.checker.goal import Rejected
from truncverify.checker.rules import RULES
from truncverify.errors import InputError
from truncverify.reading.claim import ClaimText

STORED = {path.stem: json.loads(path.read_text()) for path in sorted(Path(__file__).parent.glob("certificates/*.json"))}
_NUMBER, _RELATION = re.compile(r"(?<![\w.])\d+(?:\.\d+)?"), re.compile(r"[<>=!]=|[<>]")
_GRID = ["0", "1", "1/2", "-1", "2", "1/10", "-1/10", "9/10", "5", "-5", "7/10", "1/1000", "100"]


def steps(step):
    return [step, *(each for inner in step.get("then", []) for each in steps(inner))]


def places(data):
    """Every container in the data, with each of its keys."""
    keys = data if isinstance(data, dict) else range(len(data)) if isinstance(data, list) else ()
    return [place for key in keys for place in ((data, key), *places(data[key]))]


@pytest.mark.parametrize("name", STORED)
def test_a_stored_certificate_replays_and_is_written_as_it_was_read(name):
    data = STORED[name]
    replayed = replay(data)
    assert replayed.verdict.value == data["verdict"]
    assert accepted(make_certificate(replayed.claim, replayed.proof.step, data.get("admissible_point")))


def test_the_stored_certificates_use_every_rule():
    assert {step["rule"] for data in STORED.values() for step in steps(data["proof"])} == set(RULES)


def test_the_checker_loads_no_search_and_no_floating_point_library():
    program = (
        "import json, sys; from truncverify.checker.certificate import replay;"
        "[replay(each) for each in json.load(sys.stdin)]; print(*sys.modules)"
    )
    given = json.dumps(list(STORED.values()))
    loaded = subprocess.run([sys.executable, "-c", program], input=given, capture_output=True, text=True, check=True)
    assert "truncverify.checker.rules" in loaded.stdout.split()
    barred = ("numpy", "scipy", "mpmath", "llvmlite", "truncverify.search", "truncverify.evaluate.batch")
    assert not [name for name in loaded.stdout.split() if name.startswith(barred)]


def changed_text(rng, text):
    """With another constant or another relation."""
    found = [*_NUMBER.finditer(text), *_RELATION.finditer(text)]
    if not found:
        return f"-({text})"
    old = rng.choice(found)
    numbers = [f"({old[0]} {way})" for way in ("+ 1", "- 1", "+ 1/100", "- 1/100", "* 2")]
    new = rng.choice(numbers if old[0][0].isdigit() else sorted(set(RELATIONS) - {old[0], "any"}))
    return text[: old.start()] + new + text[old.end() :]


def change_claim(rng, claim):
    kind = rng.random()
    if kind < 0.45 and claim["assume"]:
        index = rng.randrange(len(claim["assume"]))
        claim["assume"][index : index + 1] = [changed_text(rng, claim["assume"][index])] * (kind < 0.3)
    elif kind < 0.6 and claim["integers"]:
        claim["integers"] = []
    else:
        claim["statement"] = changed_text(rng, claim["statement"])


def change_proof(rng, proof):
    step, other = rng.choice(steps(proof)), rng.choice(steps(rng.choice(list(STORED.values()))["proof"]))
    match rng.randrange(7):
        case 0 if step.get("then"):
            del step["then"][rng.randrange(len(step["then"]))]
        case 1 if step.get("then"):
            rng.shuffle(step["then"])
        case 2:
            step.update({key: copy.deepcopy(value) for key, value in other.items() if key != "then" and key in step})
        case 3:
            step.clear()
            step.update(copy.deepcopy(other))
        case _:
            texts = [(data, key) for data, key in places(step) if isinstance(data[key], str | bool)]
            (data, key), (second, second_key) = rng.choice(texts), rng.choice(texts)
            if isinstance(value := data[key], bool):
                data[key] = not value
            elif rng.random() < 0.2:
                data[key], second[second_key] = second[second_key], value
            elif value in RELATIONS:
                data[key] = rng.choice(list(RELATIONS))
            elif value.startswith("split "):
                data[key] = f"{value.rpartition(' ')[0]} {rng.randint(-4, 20)}/8"
            else:
                data[key] = changed_text(rng, value)


def is_wrong(rng, data):
    """Whether a point shows that the verdict is wrong."""
    fields = data["claim"]
    text = ClaimText(fields["statement"], tuple(fields["assume"]), {}, fields["define"], tuple(fields["integers"]))
    try:
        names = text.problem.variables
    except InputError:
        return False
    points = list(product(_GRID if len(names) < 3 else _GRID[:5], repeat=len(names)))
    wrong = ("fails", "undefined") if data["verdict"] == "proved" else ("fails", "undefined", "holds")
    chosen = rng.sample(points, min(len(points), 30))
    return any(status(text, dict(zip(names, point, strict=True))) in wrong for point in chosen)


def test_no_changed_certificate_of_a_false_claim_is_accepted():
    false_claims = 0
    for rng in seeds(200):
        data = copy.deepcopy(rng.choice(list(STORED.values())))
        change_claim(rng, data["claim"])
        if is_wrong(rng, data):
            false_claims += 1
            assert not accepted(data), (rng, data)
            for _ in range(5):
                changed = copy.deepcopy(data)
                for _ in range(rng.randint(1, 2)):
                    change_proof(rng, changed["proof"])
                assert not accepted(changed), (rng, changed)
    assert false_claims > 80


@pytest.mark.parametrize("name", STORED)
def test_no_branch_can_be_dropped(name):
    for index, step in enumerate(steps(STORED[name]["proof"])):
        for branch in range(len(step.get("then", []))):
            data = copy.deepcopy(STORED[name])
            del steps(data["proof"])[index]["then"][branch]
            assert not accepted(data)


JUNK = [None, True, 0, -1, 1.5, float("nan"), 10**5000, "", " ", "\0", "\ud800", "x'", "oo", "1/0", "x > 0", "x**y"]
JUNK += [[], [[]], [None], ["x"], ["x", "x", "x"], {}, {"rule": []}, {"rule": "have"}, "diff(x, x)", "0", "gamma(0)"]
JUNK += ["split x 1/0", "split x 1e9", "split x é", "split x " + "9" * 5000, "taylor " + "9" * 5000, "face", "any"]


def test_damage_gives_a_rejection_and_no_other_error():
    rejected = 0
    for rng in seeds(600):
        data = copy.deepcopy(rng.choice(list(STORED.values())))
        container, key = rng.choice(places(data))
        if rng.random() < 0.15:
            del container[key]
        else:
            container[key] = rng.choice(JUNK)
        rejected += not accepted(data)
    assert rejected > 500
    assert not any(map(accepted, JUNK))


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"version": 2}, "version 2"),
        ({"version": True}, "expected"),
        ({"format": "other"}, "not a truncverify"),
        ({"verdict": "refuted"}, "verdict"),
        ({"verdict": "vacuous"}, "."),
        ({"admissible_point": {"x": "-1"}}, "assumptions"),
        ({"admissible_point": {"x": "1/0"}}, "assumptions"),
        ({"admissible_point": {"x": "oo"}}, "assumptions"),
        ({"admissible_point": {"x": "x"}}, "assumptions"),
        ({"admissible_point": {}}, "assumptions"),
    ],
)
def test_the_envelope_is_checked(change, reason):
    with pytest.raises(Rejected, match=reason):
        replay(STORED["mills-ratio"] | change)


def test_contradictory_assumptions_never_pass_for_a_theorem():
    assert not accepted(STORED["no-whole-number"] | {"verdict": "proved", "admissible_point": {"n": "1/2"}})


def nested(depth, step):
    result = dict(step)
    for _ in range(depth):
        result = step | {"then": [result]}
    return result


def having(text):
    return {"rule": "have", "fact": [text, ">"]}


def doubling(depth, function):
    text = "x"
    for _ in range(depth):
        text = function.format(text)
    return text


EXPENSIVE = {
    "deep": nested(20_000, {"rule": "forget", "terms": []}),
    "long power": having("(1 + x)**1e30000"),
    "wide power": having("(a + b + c + d + x)**40"),
    "many powers": having(" + ".join(f"({n} + a + b + x)**21" for n in range(100))),
    "long coefficients": having("(1e3000*x + 1e-3000*y + 1)**25"),
    "a long number under a root": having("sqrt(1e30000 + 1)*x - log(1e29999 + 7)"),
    "slow to factor": having("(x**40 + 1e3000*y**39 + 1)*(y**40 - x**37*1e-3000 + 7)"),
    "many atoms": having(" + ".join(f"sqrt({n})" for n in range(2, 1000)) + " - x"),
    "a tower": having("exp(exp(exp(exp(exp(exp(2))))))*x"),
    "huge exponents": having("exp(1e30000)*x - exp(1e30000*x) + sin(1e30000) + gamma(1e30000) + x**(1e-30000)"),
    "a huge power of two": having("x - 2**(1e30 + 1/2)"),
    "nested angles": having(doubling(12, "sin(8*{} + x)")),
    "nested logarithms": having(doubling(25, "abs(log({}) + x)")),
    "nested integrals": having(doubling(25, "integral(exp({} + t), t, 0, x)")),
    "nested constant integrals": having("x + " + doubling(8, "integral(sin(x + {}), x, 0, 1)")),
    "a chain of max": having(f"max({', '.join(f'a{n}' for n in range(24))})"),
    "a kink that many paths reach": having(doubling(30, "asinh({})").replace("x", "abs(y)")),
    "a constant integral that is long to write": having(f"y + integral({doubling(30, 'asinh({})')}, x, 0, 1)"),
    "squarings": nested(40, {"rule": "square", "part": "1e3000 + x**2"}),
    "many spans": {"rule": "expand", "spans": [["x", "0", None]] * 10_000},
}


@pytest.mark.parametrize("proof", EXPENSIVE.values(), ids=EXPENSIVE)
def test_an_expensive_step_is_refused_in_seconds(proof):
    data = copy.deepcopy(STORED["mills-ratio"])
    data["proof"]["then"] = [proof]
    start = time.process_time()
    assert not accepted(data)
    assert time.process_time() - start < 20


def of_one_variable(statement, proof):
    claim = {"statement": statement, "assume": ["1/3 <= x <= 2/3"], "let": {}, "define": {}, "integers": []}
    return STORED["mills-ratio"] | {"claim": claim, "admissible_point": {"x": "1/2"}, "proof": proof}


def unfolded(step):
    return {"rule": "unfold", "branches": [], "antiderivatives": [], "then": [step]}


EXPENSIVE_CLAIMS = {
    "a high degree": of_one_variable(
        "x**190000 + x**2 - x + 1/5 > 0", unfolded({"rule": "boxes", "steps": ["taylor 2"]})
    ),
    "nested conditions": of_one_variable(
        doubling(30, "(y > 1 if {} else y > 2)").replace("x", "y > 1/2").replace("y", "x"),
        {"rule": "cover", "part": 0, "steps": ["range"]},
    ),
}


@pytest.mark.parametrize("data", EXPENSIVE_CLAIMS.values(), ids=EXPENSIVE_CLAIMS)
def test_an_expensive_claim_is_refused_in_seconds(data):
    start = time.process_time()
    with pytest.raises(Rejected, match="on a box"):
        replay(data)
    assert time.process_time() - start < 20
