"""Certificates as JSON data. ``replay`` is the only source of the verdicts ``proved`` and ``vacuous``."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cache
from types import UnionType
from typing import Any, get_args, get_origin, get_type_hints

from truncverify.algebra.balls import WorkingPrecision
from truncverify.algebra.effort import at_most
from truncverify.algebra.notation import read, write
from truncverify.algebra.signs import RELATION_OF, RELATIONS
from truncverify.algebra.terms import Term, Unsupported
from truncverify.checker.context import PRECISION
from truncverify.checker.goal import Rejected, require
from truncverify.checker.proof import OPERATIONS_PER_STEP, Checked, Step, check, first_goal
from truncverify.checker.rules import RULES
from truncverify.checker.witness import examine
from truncverify.expression.build import build
from truncverify.expression.graph import TRUE
from truncverify.reading.claim import ClaimText
from truncverify.result import Verdict

FORMAT, VERSION = "truncverify certificate", 1
_CLAIM = {"statement": str, "assume": list[str], "let": dict[str, str], "define": dict[str, str], "integers": list[str]}


@dataclass(frozen=True)
class Replayed:
    claim: ClaimText
    verdict: Verdict
    proof: Checked


def claim_data(claim: ClaimText) -> dict[str, Any]:
    """The claim's text, without the definitions that it does not use."""
    used = {entry.place for entry in claim.definitions}
    return {
        "statement": claim.statement,
        "assume": list(claim.assume),
        "let": dict(claim.let),
        "define": {head: text for head, text in claim.define.items() if f"define '{head}'" in used},
        "integers": list(claim.integers),
    }


def make_certificate(claim: ClaimText, proof: Step, point: Mapping[str, str] | None) -> dict[str, Any]:
    """Of ``proved``, with an admissible point, or of ``vacuous``, without one."""
    verdict = {"verdict": "vacuous"} if point is None else {"verdict": "proved", "admissible_point": dict(point)}
    return {"format": FORMAT, "version": VERSION, "claim": claim_data(claim), **verdict, "proof": _encode(proof)}


def replay(certificate: object) -> Replayed:
    """Read the claim from the certificate's own text and check every step. Raises Rejected, with the reason."""
    try:
        with WorkingPrecision(PRECISION):
            return _replay(_typed(certificate, dict))
    except KeyError as error:
        raise Rejected(f"{error} is missing or unknown") from None
    except RecursionError:
        raise Rejected("the certificate is nested too deeply") from None
    except (Unsupported, ValueError, ArithmeticError) as error:
        raise Rejected(str(error)) from None


def _replay(data: dict[str, Any]) -> Replayed:
    require(data.get("format") == FORMAT, "this is not a truncverify certificate")
    version = _typed(data["version"], int)
    require(version == VERSION, f"the certificate has version {version}; this release reads {VERSION}")
    require(data["verdict"] in ("proved", "vacuous"), "the verdict must be 'proved' or 'vacuous'")
    statement, assume, let, define, integers = _fields(data["claim"], _CLAIM).values()
    claim = ClaimText(statement, tuple(assume), let, define, tuple(integers))
    verdict = Verdict(data["verdict"])
    if verdict is Verdict.PROVED:
        point = {
            name: build(text, condition=False)
            for name, text in _decode(data["admissible_point"], dict[str, str]).items()
        }
        admissible = examine(replace(claim.problem, statement=TRUE), point).status == "holds"
        require(admissible, "the point is not shown to satisfy the assumptions")
    goal = first_goal(claim.problem, vacuous=verdict is Verdict.VACUOUS)
    return Replayed(claim, verdict, check(goal, _decode_step(data["proof"])))


def _encode(value: Any) -> Any:
    if isinstance(value, Step):
        arguments = {key: _encode(argument) for key, argument in value.arguments.items()}
        return {"rule": value.rule, **arguments, **({"then": _encode(value.then)} if value.then else {})}
    if isinstance(value, list | tuple):
        return [_encode(item) for item in value]
    return write(value) if isinstance(value, Term) else RELATION_OF[value] if isinstance(value, frozenset) else value


@cache
def _parameters(rule: str) -> dict[str, Any]:
    return {key: kind for key, kind in get_type_hints(RULES[rule]).items() if key not in ("goal", "return")}


def _decode_step(data: object) -> Step:
    arguments = dict(_typed(data, dict))
    rule, then = _typed(arguments.pop("rule"), str), _typed(arguments.pop("then", []), list)
    return Step(rule, _fields(arguments, _parameters(rule)), tuple(map(_decode_step, then)))


def _fields(data: object, kinds: Mapping[str, Any]) -> dict[str, Any]:
    given = _typed(data, dict)
    require(given.keys() == kinds.keys(), f"expected exactly the keys {', '.join(kinds)}")
    return {key: _decode(given[key], kind) for key, kind in kinds.items()}


def _typed(data: object, kind: type) -> Any:
    require(type(data) is kind, f"expected a {kind.__name__}, not {type(data).__name__}")
    return data


def _decode(data: object, kind: Any) -> Any:
    """JSON data as a value of the type that a rule's signature asks for."""
    origin, inner = get_origin(kind), get_args(kind)
    if origin is UnionType:
        return None if data is None else _decode(data, inner[0])
    if origin is list:
        return [_decode(item, inner[0]) for item in _typed(data, list)]
    if origin is dict:
        return {key: _decode(item, inner[1]) for key, item in _typed(data, dict).items()}
    if origin is frozenset:
        return RELATIONS[_typed(data, str)]
    if kind is Term:
        with at_most(OPERATIONS_PER_STEP):
            return read(_typed(data, str))
    if issubclass(kind, tuple):
        return kind(*(_decode(*pair) for pair in zip(_typed(data, list), get_type_hints(kind).values(), strict=True)))
    return _typed(data, kind)
