"""Small changes to the text of a claim that might make it true."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from decimal import Decimal
from fractions import Fraction
from functools import partial
from itertools import product

from truncverify.expression.printing import number_text
from truncverify.expression.syntax import Syntax, parse, subtrees
from truncverify.reading.claim import ClaimText
from truncverify.repairs import Kind
from truncverify.search.refutation.short_numbers import decade

_RELATION = re.compile(r"[<>=!]=|[<>≤≥]")
_SIGN, _OPERAND_END = re.compile(r"[-+−]"), re.compile(r"(\)|\b(?!(and|or|not|if|else)\s*$)[\w.]+)\s*$")
_INTERVAL = re.compile(r"(?P<low>[^<≤]+?) *(<=?|≤) *(?P<name>\w+) *(<=?|≤) *(?P<high>[^<≤]+)")
_RATIO = re.compile(r"([0-9]{1,9}) */ *([1-9][0-9]{0,8})(?![\w.])")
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
    is_two_sided: bool = False

    @property
    def reach(self) -> int:
        """How many short numbers it may be turned by. A constant that is off by a thousand times is no near miss."""
        return 3 * _PER_DECADE if self.kind == "constant" and self.start else 150 * _PER_DECADE

    @property
    def rank(self) -> int:
        """A number such as 2.38 was chosen by someone, and is likelier to be wrong than a 1 or a 2."""
        if self.is_new:
            return 2 + self.is_two_sided
        return int(self.start.denominator == 1 and abs(self.start) < 10 and self.kind == "constant")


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
    """A non-strict relation, or the opposite relation."""
    statement = claim.statement
    relations = list(_RELATION.finditer(statement))
    # A chain with one link reversed no longer relates its ends.
    opposite = _OPPOSITE if len(parse(statement).operators) < 2 else {}
    for match in relations:
        for new in filter(None, [_WEAKER.get(match[0]), *opposite.get(match[0], [])]):
            edited = replace(claim, statement=_spliced(statement, *match.span(), new))
            yield Edit("relation", f"holds with {new} in place of {match[0]}", edited)
    if sum(match[0] in _WEAKER for match in relations) > 1:
        weaker = _RELATION.sub(lambda match: _WEAKER.get(match[0], match[0]), statement)
        yield Edit("relation", "holds with no relation strict", replace(claim, statement=weaker))


def open_ends(claim: ClaimText) -> Iterator[Edit]:
    """One end of a range left out."""
    for index in range(len(claim.assume)):
        yield from _open_ends(claim, index)


def is_identity(claim: ClaimText) -> bool:
    return set(parse(claim.statement).operators) == {"=="}


def sign_edits(claim: ClaimText) -> Iterator[Edit]:
    """The opposite sign for one term or, in an identity, for a whole side."""
    statement, tree = claim.statement, parse(claim.statement)
    numbers = [range(each.offset, each.offset + len(each.text)) for each in subtrees(tree) if each.kind == "number"]
    for match in reversed(list(_SIGN.finditer(statement))):
        if not any(match.start() in span for span in numbers):
            before, after = statement[: match.start()], statement[match.end() :]
            is_leading = not _OPERAND_END.search(before)
            new = "-" if match[0] == "+" else "" if is_leading else "+"
            summary = f"holds with the opposite sign at column {match.start() + 1}"
            yield Edit("sign", summary, replace(claim, statement=before + new + after))
    # Negating one side of an inequality would mostly give a true statement that says nothing.
    if is_identity(claim) and statement.count("==") == 1:
        left, right = statement.split("==")
        negated = f"{left}== -({right.strip()})"
        yield Edit("sign", "holds with the opposite sign on the right", replace(claim, statement=negated))


def number_edits(claim: ClaimText) -> Iterator[Edit]:
    """Likely slips in one number. An identity holds for a single value, which no bisection would find."""
    for tree in sorted(subtrees(parse(claim.statement)), key=lambda tree: -tree.offset):
        if tree.kind == "number" and claim.statement.startswith(tree.text, tree.offset):
            value = Fraction(Decimal(tree.text))
            near = dict.fromkeys([2 * value, value / 2, value + 1, value - 1, *map(Fraction, range(1, 13))])
            for new in (new for new in near if 0 < new != value):
                yield _with_constant(claim, tree.offset, tree.offset + len(tree.text), False, number_text(new))
    for factor, offset in product(("2", "(1/2)"), _term_offsets(claim.statement)):
        yield _with_factor(claim, offset, factor)


def neater_edits(dial: Dial, failing: Fraction, holding: Fraction) -> Iterator[Edit]:
    """Between two neighbouring short numbers: x > 1 is better than x >= 1.01, and 2/3 than 0.667, if they hold."""
    if dial.kind == "range" and not dial.is_two_sided:
        closed, moved = (dial.turned(decimal_text(value)).claim for value in (failing, holding))
        for index, (text, other) in enumerate(zip(closed.assume, moved.assume, strict=True)):
            yield from _open_ends(closed, index) if text != other else ()
    fraction = ((failing + holding) / 2).limit_denominator(12)
    if min(failing, holding) < fraction < max(failing, holding) and not dial.is_new:
        yield dial.turned(str(fraction))


def _open_ends(claim: ClaimText, index: int) -> Iterator[Edit]:
    text = claim.assume[index]
    for match in (match for match in _RELATION.finditer(text) if match[0] in _STRICTER):
        stricter = _spliced(text, *match.span(), _STRICTER[match[0]])
        yield Edit("range", f"holds for {stricter}", _with_assumption(claim, index, stricter))


def interior(claim: ClaimText) -> ClaimText:
    """The claim with strict bounds. A range that has shrunk to a point has no admissible point there."""
    strict = (_RELATION.sub(lambda match: _STRICTER.get(match[0], match[0]), text) for text in claim.assume)
    return replace(claim, assume=tuple(strict))


def _operand(new: str, *, side: bool) -> str:
    return new if side or new.replace(".", "").isdigit() else f"({new})"


def _with_constant(claim: ClaimText, start: int, end: int, side: bool, new: str) -> Edit:
    statement = _spliced(claim.statement, start, end, _operand(new, side=side))
    summary = f"holds with {new} in place of {claim.statement[start:end]}"
    return Edit("constant", summary, replace(claim, statement=statement))


def _with_factor(claim: ClaimText, offset: int, new: str) -> Edit:
    statement = _spliced(claim.statement, offset, offset, f"{new}*")
    return Edit("constant", f"holds with the factor {new}", replace(claim, statement=statement))


def _term_offsets(statement: str) -> Iterator[int]:
    """Where a factor could go: before each term that has no number in front."""
    tree = parse(statement)
    for operand in tree.children if tree.kind == "compare" else ():
        for term in operand.children if operand.kind == "sum" else (operand,):
            first = term.children[0] if term.kind == "product" else term
            # A bracket before the term would make its offset the wrong place for a factor.
            if first.kind in ("name", "call", "power") and not statement[: first.offset].rstrip().endswith("("):
                yield first.offset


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
    is_ratio = tree.kind == "product" and [child.kind for child in tree.children] == ["number", "number"]
    if is_ratio and not inner and (ratio := _RATIO.match(text, tree.children[0].offset)):
        yield *ratio.span(), Fraction(int(ratio[1]), int(ratio[2])), side
        return
    for position, child in enumerate(tree.children):
        within = inner or (tree.kind == "call" and tree.text != "abs") or tree.kind == "power"
        if not (tree.text in ("diff", "polygamma") and position and child.kind == "number"):
            yield from _literals(child, text, inner=within, side=tree.kind == "compare")


def dials(claim: ClaimText, witness: Mapping[str, Fraction]) -> Iterator[Dial]:
    """The claim's own numbers, then a factor for each of its terms, then new bounds on each variable."""

    def limit(index: int, start: int, end: int, side: bool, new: str) -> Edit:
        text = _spliced(claim.assume[index], start, end, _operand(new, side=side))
        return Edit("range", f"holds for {text}", _with_assumption(claim, index, text))

    def margin(index: int, name: str, low: str, high: str, new: str) -> Edit:
        text = f"{f'{low} + {new}'.removeprefix('0 + ')} <= {name} <= {high} - {new}"
        return Edit("range", f"holds for {text}", _with_assumption(claim, index, text))

    def bound(start: str, new: str) -> Edit:
        return Edit("range", f"holds for {start} {new}", replace(claim, assume=(*claim.assume, f"{start} {new}")))

    for start, end, value, side in _literals(parse(claim.statement), claim.statement):
        yield Dial("constant", value, partial(_with_constant, claim, start, end, side))
    for index, text in enumerate(claim.assume):
        for start, end, value, side in _literals(parse(text), text):
            yield Dial("range", value, partial(limit, index, start, end, side))
    for offset in _term_offsets(claim.statement):
        yield Dial("constant", Fraction(1), partial(_with_factor, claim, offset), is_new=True)
    for name, value in witness.items():
        yield Dial("range", value, partial(bound, f"{name} >="), is_new=True, ways=(1,))
        yield Dial("range", value, partial(bound, f"{name} <="), is_new=True, ways=(-1,))
    for index, text in enumerate(claim.assume):
        if (ends := _INTERVAL.fullmatch(text)) and ends["name"] in witness:
            both = partial(margin, index, ends["name"], ends["low"], ends["high"])
            yield Dial("range", Fraction(0), both, is_new=True, ways=(1,), is_two_sided=True)
    for name, value in witness.items():
        if value:
            size = partial(bound, f"abs({name}) <=")
            yield Dial("range", abs(value), size, is_new=True, ways=(-1,), is_two_sided=True)
