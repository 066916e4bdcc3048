"""Definitions in a sentence: ``\\text{where } y = x/2``, and ``f(x) := x^2`` anywhere."""

from __future__ import annotations

from dataclasses import dataclass

from truncverify.reading.latex.naming import Naming, is_bracket
from truncverify.reading.latex.sentence import Part
from truncverify.reading.latex.symbols import look
from truncverify.reading.latex.tokens import Node, Token


@dataclass(frozen=True)
class Head:
    name: str
    parameters: tuple[str, ...] | None
    part: Part

    @property
    def text(self) -> str:
        return self.name if self.parameters is None else f"{self.name}({', '.join(self.parameters)})"

    @property
    def body(self) -> Node:
        return self.part.node.children[2]

    @property
    def rest(self) -> tuple[Node, ...]:
        """In ``f(x) := x^2 \\ge 0``, the comparison that is made as well."""
        children = self.part.node.children
        return (children[0], *children[3:]) if len(children) > 3 else ()


def declare(part: Part, naming: Naming) -> Head | None:
    """Make the name known, if this part defines one."""
    if part.node.kind != "comparison":
        return None
    left, relation, body, *rest = part.node.children
    explicit = relation.token.text == ":="
    if not explicit and (relation.token.text != "==" or part.opener != "WHERE" or rest):
        return None
    if not left.factors or len(left.factors) > 2 or left.factors[0].children[0].kind != "SYMBOL":
        return None
    letter, *brackets = left.factors
    if len(letter.children) > 1 + bool(brackets and letter.token.symbol.label):
        return None
    parameters = None
    if brackets:
        bracket = brackets[0]
        if not is_bracket(bracket) or bracket.children[1:] or not all(e.is_letter for e in bracket.children[0].inside):
            return None
        parameters = tuple(naming.name(entry.token) for entry in bracket.children[0].inside)
    name, used = naming.name(letter.token, labelled=True), naming.mentioned(body)
    if (name, parameters is not None) in naming.local:
        if explicit:
            raise left.error(f"'{letter.token.text}' is defined twice")
        return None
    if name in used and parameters is None and not explicit:
        return None
    naming.define(name, parameters, used, local=True)
    if any(token.kind == "RELATION" for token in body.tokens()) or used & naming.conditions:
        naming.conditions.add(name)
    return Head(name, parameters, part)


def refuse_families(head: Head, tokens: list[Token], naming: Naming) -> None:
    """With ``a_n = 1/n`` defined, ``a_{n+1}`` would pass for a free variable."""
    own = head.part.node.token.symbol
    if look(own.index) not in map(look, naming.bodies[head.name]):
        return
    for token in tokens:
        related = (token.symbol.base, token.symbol.accent) == (own.base, own.accent) and token.symbol.index
        if related and not naming.mentioned(Node(token.kind, token)) & naming.bodies.keys():
            raise token.error("a subscript is part of a name, so the definition does not cover this; use a function")
