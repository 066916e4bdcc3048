"""A sign that can be seen from the way that a value is written."""

from __future__ import annotations

from collections.abc import Iterable

from truncverify.expression.syntax import Syntax, parse


def evidently_nonnegative(text: str, assumptions: Iterable[str]) -> bool:
    """Whether it is made by + * / and powers from numbers and from names that the assumptions keep above one."""
    names: set[str] = set()
    for tree in map(parse, assumptions):
        directions = {operator[0] for operator in tree.operators}
        if tree.kind == "compare" and directions in ({"<"}, {">"}):
            lowest, *others = tree.children if directions == {"<"} else tree.children[::-1]
            names |= {side.text for side in others if side.kind == "name" and lowest.kind == "number"}
    return _nonnegative(parse(text), names)


def _nonnegative(tree: Syntax, names: set[str]) -> bool:
    if tree.kind == "power":
        base, exponent = tree.children
        return exponent.text in ("2", "4") or _nonnegative(base, names)
    if tree.kind in ("sum", "product"):
        return "-" not in tree.operators and all(_nonnegative(child, names) for child in tree.children)
    return tree.kind == "number" or (tree.kind == "name" and tree.text in names)
