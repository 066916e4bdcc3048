"""Small changes to the text of a claim that might make it true."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from decimal import Decimal
from fractions import Fraction
from functools import partial

from truncverify.expression.syntax import Syntax, parse
from truncverify.reading.claim import ClaimText
from truncverify.repairs import Kind
from truncverify.search.refutation.short_numbers import decade

_RELATION = re.compile(r"[<>=!]=|[<>≤≥]")
_WEAKER, _STRICTER = {"<": "<=", ">": ">="}, {"<=": "<", ">=": ">", "≤": "<", "≥": ">"}
_OPPOSITE = {
    "<": [">", ">="],
    ">": ["<", "<="],
    "<=": [">="],
    ">=": ["<="],
    "≤": [">="],
    "≥": ["<="],
    "==": ["<=", ">="],
}
# Numbers of three digits are counted outward from 0, starting at this power of ten.
_SMALLEST_DECADE, _PER_DECADE = -60, 900


@dataclass(frozen=True)
class Edit:
    kind: Kind
    summary: str
    claim: ClaimText


@dataclass(frozen=True)
class Dial:
    """A number in a claim, or one that could be put there."""

    kind: Kind
    start: Fraction
    turned: Callable[[str], Edit]
    is_new: bool = False
    ways: tuple[int, ...] = (1, -1)

    @property
    def reach(self) -> int:
        """How many short numbers it may be turned by. A constant that is off by a thousand times is no near miss."""
        return 3 * _PER_DECADE if self.kind == "constant" and self.start else 150 * _PER_DECADE

    @property
    def rank(self) -> int:
        """A number such as 2.38 was chosen by someone, and is likelier to be wrong than a 1 or a 2."""
        return (
            2 if self.is_new else int(self.start.denominator == 1 and abs(self.start) < 10 and self.kind == "constant")
        )


def short_number(index: int) -> Fraction:
    """The numbers of three significant digits, in order. Index 0 is 0."""
    decades, step = divmod(abs(index) - 1, _PER_DECADE)
    size = (100 + step) * Fraction(10) ** (decades + _SMALLEST_DECADE - 2)
    return size * ((index > 0) - (index < 0))


def index_behind(value: Fraction, way: int) -> int:
    """Of the last short number that is not beyond the value, going this way."""
    if way < 0:
        return -index_behind(-value, 1)
    size = max(decade(value), _SMALLEST_DECADE) if value else _SMALLEST_DECADE
    steps = max(abs(value) / Fraction(10) ** (size - 2) - 99, Fraction()) + _PER_DECADE * (size - _SMALLEST_DECADE)
    return int((steps if value > 0 else -steps) // 1)


def decimal_text(value: Fraction) -> str:
    decimal = (Decimal(value.numerator) / value.denominator).normalize()
    return f"{decimal:f}" if -5 < decimal.adjusted() < 6 else f"{decimal:e}".replace("e+", "e")


def _spliced(text: str, start: int, end: int, new: str) -> str:
    return text[:start] + new + text[end:]


def _with_assumption(claim: ClaimText, index: int, text: str) -> ClaimText:
    return replace(claim, assume=(*claim.assume[:index], text, *claim.assume[index + 1 :]))


def relation_edits(claim: ClaimText) -> Iterator[Edit]:
    """A non-strict relation, an end left out, the opposite relation, or the opposite sign."""
    statement = claim.statement
    relations = list(_RELATION.finditer(statement))
    # Negating one side of an inequality would mostly give a true statement that says nothing.
    if [match[0] for match in relations] == ["=="] and parse(statement).kind == "compare":
        left, right = statement.split("==")
        yield Edit("relation", "holds with the opposite sign", replace(claim, statement=f"{left}== -({right.strip()})"))
    for match in relations:
        for new in filter(None, [_WEAKER.get(match[0]), *_OPPOSITE.get(match[0], [])]):
            edited = replace(claim, statement=_spliced(statement, *match.span(), new))
            yield Edit("relation", f"holds with {new} in place of {match[0]}", edited)
    if sum(match[0] in _WEAKER for match in relations) > 1:
        weaker = _RELATION.sub(lambda match: _WEAKER.get(match[0], match[0]), statement)
        yield Edit("relation", "holds with no relation strict", replace(claim, statement=weaker))
    for index, text in enumerate(claim.assume):
        for match in (match for match in _RELATION.finditer(text) if match[0] in _STRICTER):
            stricter = _spliced(text, *match.span(), _STRICTER[match[0]])
            yield Edit("range", f"holds for {stricter}", _with_assumption(claim, index, stricter))


def _literals(
    tree: Syntax, text: str, *, inner: bool = False, side: bool = False
) -> Iterator[tuple[int, int, Fraction, bool]]:
    """Where each number stands, its value, and whether it is a whole side of a comparison.

    A small whole number in an exponent or in a function's argument is part of the formula, not a constant to tune.
    """
    negated = side and tree.kind == "negate" and tree.children[0].kind == "number"
    literal = tree.children[0] if negated else tree
    if literal.kind == "number":
        value = Fraction(Decimal(literal.text))
        if text.startswith(literal.text, literal.offset) and not (inner and value.denominator == 1 and value < 10):
            yield tree.offset, literal.offset + len(literal.text), -value if negated else value, side
        return
    for position, child in enumerate(tree.children):
        within = inner or (tree.kind == "call" and tree.text != "abs") or tree.kind == "power"
        if not (tree.text in ("diff", "polygamma") and position and child.kind == "number"):
            yield from _literals(child, text, inner=within, side=tree.kind == "compare")


def dials(claim: ClaimText, witness: Mapping[str, Fraction]) -> Iterator[Dial]:
    """The claim's own numbers, then a factor for each of its terms, then a new bound on each variable."""

    def constant(start: int, end: int, side: bool, new: str) -> Edit:
        statement = _spliced(claim.statement, start, end, new if side or new.replace(".", "").isdigit() else f"({new})")
        return Edit(
            "constant",
            f"holds with {new} in place of {claim.statement[start:end]}",
            replace(claim, statement=statement),
        )

    def limit(index: int, start: int, end: int, side: bool, new: str) -> Edit:
        text = _spliced(claim.assume[index], start, end, new if side or new.replace(".", "").isdigit() else f"({new})")
        return Edit("range", f"holds for {text}", _with_assumption(claim, index, text))

    def factor(offset: int, new: str) -> Edit:
        statement = _spliced(claim.statement, offset, offset, f"{new}*")
        return Edit("constant", f"holds with the factor {new}", replace(claim, statement=statement))

    def bound(name: str, relation: str, new: str) -> Edit:
        text = f"{name} {relation} {new}"
        return Edit("range", f"holds for {text}", replace(claim, assume=(*claim.assume, text)))

    tree = parse(claim.statement)
    for start, end, value, side in _literals(tree, claim.statement):
        yield Dial("constant", value, partial(constant, start, end, side))
    for index, text in enumerate(claim.assume):
        for start, end, value, side in _literals(parse(text), text):
            yield Dial("range", value, partial(limit, index, start, end, side))
    for operand in tree.children if tree.kind == "compare" else ():
        for term in operand.children if operand.kind == "sum" else (operand,):
            # A bracket before the term would make its offset the wrong place for a factor.
            if term.kind in ("name", "call", "power") and not claim.statement[: term.offset].rstrip().endswith("("):
                yield Dial("constant", Fraction(1), partial(factor, term.offset), is_new=True)
    for name, value in witness.items():
        yield Dial("range", value, partial(bound, name, ">="), is_new=True, ways=(1,))
        yield Dial("range", value, partial(bound, name, "<="), is_new=True, ways=(-1,))
