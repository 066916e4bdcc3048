"""Damaged certificates go the whole way, from the file through a worker to the printed line."""

import copy
import json
import re

from tests.algebra.oracle import seeds
from tests.checker.test_certificate import JUNK, STORED, is_wrong, places, steps
from truncverify.engine.options import Options
from truncverify.engine.replays import as_replay, read_certificate, replay_run
from truncverify.errors import InputError
from truncverify.report.json_lines import replay_line

TEXTS = [value for data in STORED.values() for holder, key in places(data) if isinstance(value := holder[key], str)]
WORDS = sorted({word for text in TEXTS for word in re.findall(r"\w+|\S", text)})
WORDS += [
    "oo",
    "-oo",
    "pi",
    "e",
    "0",
    "1e-400",
    "1e400",
    "9**9**9",
    "if",
    "else",
    "not",
    "or",
    "#",
    "\n",
    "é",
    "\ud800",
]
WRAPPERS = [
    "{}",
    "-({})",
    "1/({})",
    "0*({})",
    "({})**0",
    "({})**(1/3)",
    "x**({})",
    "min({}, x)",
    "({} if x > 0 else 1)",
]
WRAPPERS += [f"{name}({{}})" for name in ("abs", "sqrt", "log", "exp", "tan", "asin", "gamma", "digamma", "normal_cdf")]
WRAPPERS += [
    "diff({}, x)",
    "diff({}, x, 3)",
    "integral({}, x, 0, oo)",
    "integral(t, t, 0, {})",
    "truncnorm_var(0, {}, oo)",
]
BYTES = [b"", b"\0", b"\xff", b"\xef\xbb\xbf", b'"', b"\\", b"[", b"]", b"{", b"}", b",", b"1e999", b"NaN", b"9" * 5000]


def change_text(rng, data):
    holder, key = rng.choice([(holder, key) for holder, key in places(data) if isinstance(holder[key], str)])
    word = rng.choice([*re.finditer(r"\w+|\S|$", text := holder[key])])
    new = rng.choice([rng.choice(WORDS), rng.choice(WRAPPERS).format(word[0]), f"({rng.choice(TEXTS)})"])
    holder[key] = rng.choice([text[: word.start()] + new + text[word.end() :], rng.choice(WRAPPERS).format(text)])


def change_shape(rng, data):
    holder, key = rng.choice(places(data))
    donor, donors_key = rng.choice(places(rng.choice(list(STORED.values()))))
    holder[key] = copy.deepcopy(rng.choice([donor[donors_key], [holder[key]], rng.choice(JUNK[:6] + JUNK[7:])]))


def insert_step(rng, data):
    """The old proof stays, once for each branch, so that some of these are accepted and put into words."""
    step = rng.choice(steps(data["proof"]))
    new = copy.deepcopy(rng.choice(steps(rng.choice([data, *STORED.values()])["proof"])))
    new["then"] = [copy.deepcopy(step) for _ in new.get("then", [])]
    step.clear()
    step.update(new)


def damaged(rng):
    data = copy.deepcopy(rng.choice(list(STORED.values())))
    changes = rng.choice([[], [change_shape], [change_text], [change_text], [insert_step], [insert_step, change_text]])
    for change in changes:
        change(rng, data)
    text = json.dumps(data).encode()
    at = rng.randrange(len(text))
    return text if changes else text[:at] + rng.choice(BYTES) + text[at + rng.choice([0, 1, 9]) :]


def replayed(folder, texts):
    """Fails on an internal error or a crash. A file that is refused as it is read gives no replay."""
    readable = []
    for number, text in enumerate(texts):
        (folder / "c.json").write_bytes(text)
        try:
            readable.append((str(number), read_certificate(folder / "c.json")))
        except InputError:
            continue
    run = replay_run(readable, Options(device="cpu", jobs=1, timeout=60))
    run.execute()
    run.raise_faults()
    for result in run.results:
        replay = as_replay(result)
        assert replay.verdict != "undecided", (replay.message, texts[int(replay.name)])
        assert str(replay).replace("\n", "").isprintable()
        assert json.loads(replay_line(replay, proof=True))["accepted"] == bool(replay)
    return run.results


def test_damage_never_gives_a_fault_or_a_wrong_verdict(tmp_path):
    results = replayed(tmp_path, [damaged(rng) for rng in seeds(300)])
    accepted = [result.certificate for result in results if result.certificate]
    assert 5 < len(accepted) < len(results) / 2
    assert not [data for data, rng in zip(accepted, seeds(300), strict=False) if is_wrong(rng, data)]


def test_every_depth_of_nesting_is_answered(tmp_path):
    """Each of the readers that a certificate passes has its own limit of recursion."""
    sound = json.dumps(STORED["cubic"])
    depths = [*range(100, 1100, 150), *range(960, 1000, 4), 5000]
    texts = [f'{sound[:-1]}, "note": {"[" * depth}{"]" * depth}}}'.encode() for depth in depths]
    head, proof = json.dumps(STORED["cubic"] | {"proof": 0})[:-2], json.dumps(STORED["cubic"]["proof"])
    step = '{"rule": "forget", "terms": [], "then": ['
    texts += [f"{head}{step * depth}{proof}{']}' * depth}}}".encode() for depth in range(1, 520, 70)]
    assert any(result.certificate for result in replayed(tmp_path, texts))
