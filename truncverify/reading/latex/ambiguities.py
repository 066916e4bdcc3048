"""What TeX sets like a product or a power, though its author may have meant something else."""

from __future__ import annotations

from collections.abc import Sequence

from truncverify.reading.latex.applying import is_function_command
from truncverify.reading.latex.naming import Naming, is_bracket
from truncverify.reading.latex.tokens import Node, Space, Symbol


def refuse_hidden_groups(factors: Sequence[Node]) -> None:
    """Braces are not printed, so 2{a + b} shows as 2a + b."""
    for previous, factor in zip((None, *factors), factors, strict=False):
        if previous and (is_function_command(previous) or previous.token.text == "/"):
            continue
        if factor.kind == "factor" and factor.children[0].kind == "group":
            inside = factor.children[0].inside
            if len(inside) == 1 and inside[0].has_terms:
                raise factor.error("braces are not printed, so this sum may be grouped or not; write brackets")


def _is_digits(node: Node) -> bool:
    return node.atom is not None and node.atom.kind == "NUMBER" and node.token.text != "oo"


def refuse_juxtaposition(left: Node, right: Node, rest: Sequence[Node], divided: bool) -> None:
    if divided:
        raise right.error(r"a product after a slash is ambiguous: 1/2n may be n/2 or 1/(2n); write \frac or brackets")
    before, after = left.children[0], right.children[0]
    bare = len(left.children) == 1
    loose_number = before.kind == "NUMBER" or (before.kind == "SYMBOL" and len(right.children) == 1)
    if bare and after.kind == "NUMBER" and loose_number:
        raise right.error(r"this number may be a factor or belong to what is before it; write \cdot or a subscript")
    numeric = after.token.text == "frac" and all(_is_digits(group.inside[0]) for group in after.children[1:])
    if bare and before.kind == "NUMBER" and numeric:
        raise right.error(r"a number before a fraction may be a mixed number or a product; write + or \cdot")
    last = is_bracket(right) and not rest and len(right.children) == 1
    if last and _is_digits(after.inside[0]) and right.token.space > Space.NONE:
        raise right.error(r"this may be a factor or the equation's number; write \cdot, or leave it out")
    raised_to_t = not bare and [token.text for token in left.children[-1].tokens()][1:-1] == ["T"]
    if raised_to_t and before.kind != "NUMBER" and left.token.symbol.base != "e":
        raise left.children[-1].error(r"^T before a factor may be a transpose or a power; write \cdot for a power")


def refuse_operator(left: Node, right: Node, naming: Naming) -> None:
    """What looks like a factor may act on its neighbour, or be a word of the text."""
    known_names = naming.constrained | naming.values | naming.parameters
    for factor in (left, right):
        symbol = factor.token.symbol
        if factor.children[0].kind != "SYMBOL" or symbol.font != "upright":
            continue
        is_word = len(symbol.base) > 1 or (symbol.base in "EP" and factor is left)
        name = naming.name(factor.token)
        if is_word and name not in known_names and name not in naming.brackets:
            raise factor.error(r"this may be a factor, an operator or a word of the text; for a factor write \cdot")
    alone = left.children[0].kind == "SYMBOL" and left.token.symbol == Symbol("Delta") and len(left.children) == 1
    if alone and right.children[0].kind == "SYMBOL" and naming.name(left.token) not in naming.constrained:
        raise left.error(r"\Delta before a letter may be an increment or a factor; write \cdot, or one letter")


def refuse_label(factor: Node, script: Node, naming: Naming) -> None:
    symbol = factor.token.symbol
    if factor.children[0].kind != "SYMBOL" or symbol.base == "e":
        return
    if symbol.label.startswith("("):
        raise script.error("a superscript in brackets may be an index, a derivative or a power")
    if symbol.label == "T" and "T" not in naming.constrained:
        raise script.error("^T may be a transpose or a power; for a power, state the range of T")
    words = [token for token in script.tokens() if token.symbol.font == "upright" and len(token.symbol.base) > 1]
    if words and script.inside[0].is_letter:
        raise script.error("an upright word in a superscript may be a label or a power")
