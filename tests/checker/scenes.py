"""Goals, steps and certificates from short texts."""

import json

from truncverify.algebra.notation import read
from truncverify.algebra.signs import RELATIONS
from truncverify.algebra.terms import Unsupported
from truncverify.checker.certificate import make_certificate, replay
from truncverify.checker.context import Context, Fact
from truncverify.checker.goal import Goal, Rejected
from truncverify.checker.proof import first_goal
from truncverify.checker.witness import examine
from truncverify.expression.build import build
from truncverify.reading.claim import ClaimText
from truncverify.search.proof.cloud import Cloud
from truncverify.search.proof.position import Position
from truncverify.search.proof.prover import Prover


def fact(text):
    relation = next(relation for relation in RELATIONS if f" {relation} " in text)
    left, right = text.split(f" {relation} ")
    return Fact(read(left) - read(right), RELATIONS[relation])


def goal(target, *facts, integers=""):
    return Goal(Context(), fact(target), frozenset(integers)).given(*map(fact, facts))


def claim(statement, *assume, integers=""):
    return ClaimText(statement, assume, integers=tuple(integers))


def status(text, point):
    return examine(text.problem, {name: build(value) for name, value in point.items()}, max_bits=400).status


def search(text, work, *, vacuous=False):
    return Prover(first_goal(text.problem, vacuous=vacuous)).search(work)


def certificate(text, point, work=100_000):
    proof = search(text, work, vacuous=point is None)
    assert proof is not None, text
    return json.loads(json.dumps(make_certificate(text, proof, point)))


def accepted(data):
    try:
        replay(data)
    except Rejected:
        return False
    return True


def switch_off_pruning(monkeypatch, *, blind):
    """The search drops what its samples show to be false, so a fault of the checker would never come to light."""
    monkeypatch.setattr(Position, "is_false", lambda _: False)
    if blind:
        monkeypatch.setattr(Cloud, "allows", lambda *_: True)
        seen = Cloud.signs
        monkeypatch.setattr(Cloud, "signs", lambda cloud, term: frozenset(sorted(seen(cloud, term))[-1:]))


REFUSALS = (Rejected, Unsupported)
