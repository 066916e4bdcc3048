"""Settles what a context-free grammar cannot: which bars pair up, which rows run on, and what a gap separates."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import groupby, pairwise

from truncverify.expression.syntax import MAX_NESTING
from truncverify.reading.latex.spans import TOO_DEEP
from truncverify.reading.latex.tokens import Space, Symbol, Token

_CLOSERS = {"OPEN": "CLOSE", "BEGIN": "END", "SUPERSCRIPT": "END", "SUBSCRIPT": "END", "CASES": "END_CASES"}
_NAMES = {"(": "parenthesis", "[": "bracket", "{": "brace", "|": "bar", "cases": "environment"}
_KEYWORDS = {"FOR", "WHERE", "SUCH", "THEN", "IMPLIES", "IFF", "IS", "KIND", "OTHERWISE"}
_JOINTS = {*_KEYWORDS, "COMMA", "STOP", "COLON", "ROW", "AND"}
_ENDS = {*_CLOSERS, "NUMBER", "SYMBOL", "SET", "DOTS", "BANG", "PERCENT", "POSITIVE_PART", "DIFFERENTIAL"}
_STARTS = {"OPEN", "BEGIN", "CASES", "NUMBER", "SYMBOL", "SET", "DOTS", "FUNCTION", "FRACTION", "ROOT", "NTH_ROOT"}
_STARTS |= {"INTEGRAL", "SERIES", "INDICATOR", "NOT"}
_DEEPEST_BARS = 4


@dataclass
class _Item:
    """A token, or a bracket with what is inside it."""

    token: Token
    inside: list[_Item] = field(default_factory=list)
    close: Token | None = None

    @property
    def kind(self) -> str:
        return self.token.kind

    def changed(self, **changes: object) -> _Item:
        return replace(self, token=replace(self.token, **changes))  # type: ignore[arg-type]


def arrange(tokens: list[Token]) -> list[Token]:
    items = _nest(tokens)
    while items and items[0].kind == "BEGIN" and all(item.kind in ("STOP", "COMMA") for item in items[1:]):
        items = items[0].inside
    items = _pair_bars(_without_asides(_join_rows(items)))
    items = _mark_gaps(_mark_differentials(items))
    flat = [item.changed(kind="JOINT", role=item.kind) if item.kind in _JOINTS else item for item in items]
    return list(_flatten(flat, 0))


def _nest(tokens: list[Token]) -> list[_Item]:
    top: list[_Item] = []
    opened: list[tuple[_Item, list[_Item]]] = []
    for token in tokens:
        items = opened[-1][0].inside if opened else top
        if token.text == "]" and items and items[-1].token.text in ("in", "not in"):
            token = replace(token, kind="OPEN", text="(")
        elif token.text == "[" and opened and _is_whole_interval(*opened[-1]):
            token = replace(token, kind="CLOSE", text=")")
        if token.kind in _CLOSERS.values():
            if not opened:
                raise token.error(f"this '{token.text}' closes nothing")
            item = opened.pop()[0]
            if _CLOSERS[item.kind] != token.kind or (item.token.text == "|") != (token.text == "|"):
                raise _unclosed(item.token) if token.kind == "END" else token.error("this closes nothing of its kind")
            item.close = token
            if item.token.text == "group" and _is_lone_bracket(item.inside):
                # As in f{(x)}, where the braces change nothing.
                siblings = opened[-1][0].inside if opened else top
                siblings[-1:] = [item.inside[0].changed(space=item.token.space), *item.inside[1:]]
        else:
            items.append(_Item(token))
            if token.kind in _CLOSERS:
                opened.append((items[-1], items))
                if len(opened) > MAX_NESTING:
                    raise token.error(TOO_DEEP)
    if opened:
        raise _unclosed(opened[-1][0].token)
    return top


def _is_lone_bracket(items: list[_Item]) -> bool:
    kinds = [item.kind for item in items]
    return kinds in (["OPEN"], ["OPEN", "SUPERSCRIPT"]) and items[0].token.text != "|"


def _unclosed(token: Token) -> Exception:
    return token.error(f"an unclosed {_NAMES.get(token.text, 'brace')}: this '{token.text}' is never closed")


def _is_whole_interval(bracket: _Item, siblings: list[_Item]) -> bool:
    """Whether a '[' here ends an interval, as in ]0, 1[."""
    kinds = [item.kind for item in bracket.inside]
    return len(siblings) > 1 and siblings[-2].token.text == "in" and "COMMA" in kinds and kinds[-1] in _ENDS


def _rows(items: list[_Item]) -> list[list[_Item]]:
    rows = [list(row) for is_break, row in groupby(items, lambda item: item.kind == "ROW") if not is_break]
    return [row for row in rows if any(item.kind != "COLUMN" for item in row)]


def _without_columns(row: list[_Item]) -> list[_Item]:
    """The first & of a row only aligns it. Later ones set things apart."""
    kept, columns, pending = [], 0, False
    for item in row:
        if item.kind == "COLUMN":
            columns, pending = columns + 1, True
        else:
            apart = pending and (columns > 1 or item.kind != "SIGN")
            kept.append(item.changed(space=Space.GAP) if apart else item)
            pending = False
    return kept


def _join_rows(items: list[_Item]) -> list[_Item]:
    joined: list[_Item] = []
    compared = False
    for row in _rows(items):
        first, *rest = _without_columns(row)
        if joined and _runs_on(joined[-1], row, first, compared):
            if joined[-1].kind in ("COMMA", "STOP") and first.kind == "RELATION":
                joined.pop()
            first = first.changed(continues=True, space=Space.BLANK)
        elif joined:
            joined.append(_Item(replace(first.token, kind="ROW", text="\\\\")))
            compared = False
        joined += [first, *rest]
        compared = compared or any(item.kind == "RELATION" for item in row)
    return joined


def _runs_on(last: _Item, row: list[_Item], first: _Item, compared: bool) -> bool:
    if last.kind in ("RELATION", "SIGN", "OPERATOR") or first.kind in ("RELATION", "OPERATOR"):
        return True
    if first.kind != "SIGN" or last.kind in _JOINTS:
        return False
    if first.token.text == "+" or not compared or all(item.kind != "RELATION" for item in row):
        return True
    if row[0].kind != "COLUMN" and any(item.kind == "COLUMN" for item in row):
        return False
    raise first.token.error("this minus may continue the row above or start a new statement")


def _without_asides(items: list[_Item]) -> list[_Item]:
    """Take off the brackets of ``(x > 0)`` after a formula, and of ``(\\forall x > 0)`` anywhere."""
    opened: list[_Item] = []
    for item in items:
        kinds = [inner.kind for inner in item.inside]
        if item.token.text == "(" and item.close and not kinds and item.close.space == Space.GAP:
            continue  # It held a remark.
        follows = opened and (opened[-1].kind in _ENDS | {"BAR"} or item.token.space == Space.GAP)
        if opened and opened[-1].kind in {*_KEYWORDS, "INDICATOR", "AND", "OR", "NOT", "RELATION"}:
            follows = False
        if (
            item.token.text == "("
            and item.close
            and kinds
            and (kinds[0] in _KEYWORDS or (follows and "RELATION" in kinds))
        ):
            opened += [_Item(replace(item.token, kind="COMMA", space=Space.GAP)), *item.inside]
            opened.append(_Item(replace(item.close, kind="COMMA", space=Space.GAP)))
        else:
            opened.append(item)
    return opened


def _pair_bars(items: list[_Item]) -> list[_Item]:
    stretches: list[list[_Item]] = [[]]
    for item in items:
        if item.kind in _JOINTS or item.kind in ("RELATION", "OR") or item.token.space == Space.GAP:
            stretches.append([])
        stretches[-1].append(item)
    return [item for stretch in stretches for item in _paired(stretch)]


def _paired(items: list[_Item]) -> list[_Item]:
    bars = [item.token for item in items if item.kind == "BAR"]
    if not bars:
        return items
    ways = _pairings(items, _DEEPEST_BARS)
    if len(ways) > 1 and _are_plainly_side_by_side(items):
        ways = _pairings(items, 1) or ways
    if len(ways) != 1:
        cause = "these bars can be paired in two ways" if ways else "an unclosed bar: these bars do not pair up"
        raise bars[0].error(rf"{cause}; write \lvert and \rvert")
    opens = iter(ways[0])
    stack = [_Item(bars[0])]
    for item in items:
        if item.kind == "BAR" and next(opens) == "<":
            stack.append(item.changed(kind="OPEN", text="|"))
            stack[-1].inside = []
            stack[-2].inside.append(stack[-1])
        elif item.kind == "BAR":
            stack.pop().close = replace(item.token, kind="CLOSE", text="|")
        else:
            stack[-1].inside.append(item)
    return stack[0].inside


def _are_plainly_side_by_side(items: list[_Item]) -> bool:
    """Nobody looks for bars within bars in |x| - 2|y| or |a||b| + |c||d|, but |a|b|c| and |a|x| - b| may have them."""
    kinds = [item.kind for item in items if item.kind != "SUPERSCRIPT"]
    bars = [index for index, kind in enumerate(kinds) if kind == "BAR"]
    apart = all(kinds[index + 1] in ("BAR", "SIGN", "OPERATOR") for index in bars[1:-1:2])
    return apart and not any(kinds[index + 1] == "SIGN" and kinds[index - 1] in _ENDS for index in bars[2:-1:2])


def _pairings(items: list[_Item], deepest: int) -> list[str]:
    """Up to two ways to open and close the bars. A state is the open bars' sizes, and whether an operand just ended."""
    states: dict[tuple[tuple[str, ...], bool], list[str]] = {((), False): [""]}
    for item, following in zip(items, [*(item.kind for item in items[1:]), ""], strict=True):
        reached: dict[tuple[tuple[str, ...], bool], list[str]] = {}
        for (sizes, ended), ways in states.items():
            moves = [] if item.kind == "BAR" else [(sizes, item.kind in _ENDS, "")]
            if item.kind == "BAR" and ended and sizes[-1:] == (item.token.text,):
                moves.append((sizes[:-1], True, ">"))
            can_start = following in _STARTS or following in ("BAR", "SIGN")
            if item.kind == "BAR" and can_start and len(sizes) < deepest:
                moves.append(((*sizes, item.token.text), False, "<"))
            for next_sizes, next_ended, move in moves:
                found = reached.setdefault((next_sizes, next_ended), [])
                found += [way + move for way in ways[: 2 - len(found)]]
        states = reached
    return [way for (sizes, _), ways in states.items() if not sizes for way in ways]


def _is_differential(items: list[_Item]) -> bool:
    kinds = [item.kind for item in items]
    return kinds == ["SYMBOL"] * 2 and replace(items[0].token.symbol, font="") == Symbol("d")


def _mark_differentials(items: list[_Item]) -> list[_Item]:
    marked: list[_Item] = []
    integrals: list[Token] = []
    index, seen = 0, False
    upright = any(item.token.symbol == Symbol("d", font="upright") for item in items)
    while index < len(items):
        item, pair = items[index], items[index + 1 : index + 3]
        if item.kind == "INTEGRAL":
            integrals.append(item.token)
            seen = True
        if seen and _is_differential(items[index : index + 2]) and (item.token.symbol.font or not upright):
            if not integrals:
                raise item.token.error(r"this d may be a differential or a variable; write d \cdot for a product")
            marked.append(pair[0].changed(kind="DIFFERENTIAL", space=Space.NONE))
            index += 2
        elif (
            integrals
            and item.kind == "FRACTION"
            and _is_differential(pair[0].inside[-2:])
            and not _is_differential(pair[1].inside[:2])
            and all(part.kind != "INTEGRAL" for part in pair[0].inside)
        ):
            *numerator, _, variable = pair[0].inside
            one = _Item(replace(item.token, kind="NUMBER", text="1"))
            marked += [
                item,
                replace(pair[0], inside=numerator or [one]),
                pair[1],
                variable.changed(kind="DIFFERENTIAL"),
            ]
            index += 3
        else:
            marked.append(item)
            index += 1
            continue
        integrals.pop()
    if integrals:
        raise integrals[-1].error("this integral has no differential such as dt")
    return marked


def _mark_gaps(items: list[_Item]) -> list[_Item]:
    """A wide gap between two operands separates them, as a comma does."""
    marked = items[:1]
    # After a quantifier's range, a narrower one does too: \forall x > 0\; \ln x < x.
    quantified = bool(items) and items[0].kind == "FOR"
    for index, (last, item) in enumerate(pairwise(items)):
        closes_range = last.kind in ("NUMBER", "SET") or (index > 0 and items[index - 1].token.text == "in")
        narrow = quantified and closes_range and item.token.space == Space.WIDE
        quantified = quantified and not narrow and item.kind != "COLON" and item.token.space < Space.GAP
        if (
            (item.token.space == Space.GAP or narrow)
            and last.kind in _ENDS
            and (item.kind in _STARTS or item.token.text == "-")
        ):
            marked.append(_Item(replace(item.token, kind="COMMA", text="a gap")))
        marked.append(item)
    return marked


def _case(row: list[_Item]) -> list[_Item]:
    marks = ("COLUMN", "FOR", "OTHERWISE", "COMMA", "STOP", "COLON")
    while row and row[0].kind == "COLUMN":
        row = row[1:]
    split = next((index for index, item in enumerate(row) if item.kind in marks), len(row))
    start = next((index for index in range(split, len(row)) if row[index].kind not in marks), len(row))
    condition = row[start:]
    while condition and condition[-1].kind in ("COMMA", "STOP"):
        condition.pop()
    if bool(condition) == any(item.kind == "OTHERWISE" for item in row):
        raise row[0].token.error("a case is a value, an &, and a condition or 'otherwise'")
    for before, comma, after in zip(condition, condition[1:], condition[2:], strict=False):
        if (before.kind, comma.kind, after.kind) == ("SYMBOL", "COMMA", "SYMBOL"):
            raise comma.token.error(r"this comma may join two variables or two conditions; write \text{ and }")
    condition = [item.changed(kind="AND", text="and") if item.kind == "COMMA" else item for item in condition]
    mark = _Item(replace(row[split].token, kind="WHEN" if condition else "OTHERWISE"))
    return [*_tidy(row[:split]), mark, *_tidy(condition), _Item(replace(mark.token, kind="ROW"))]


def _tidy(items: list[_Item]) -> list[_Item]:
    """Inside brackets, rows and columns mean nothing."""
    return _mark_differentials(_pair_bars([item for item in items if item.kind not in ("ROW", "COLUMN")]))


def _flatten(items: list[_Item], depth: int) -> Iterator[Token]:
    for item in items:
        yield item.token
        if item.close:
            if depth >= MAX_NESTING:
                raise item.token.error(TOO_DEEP)
            cases = item.kind == "CASES"
            inside = [part for row in _rows(item.inside) for part in _case(row)] if cases else _tidy(item.inside)
            yield from _flatten(inside, depth + 1)
            yield item.close
