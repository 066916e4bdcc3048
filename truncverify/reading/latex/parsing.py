"""Tokens to a tree, by the grammar in grammar.lark. Every token is consumed, or the text is refused."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache
from typing import Any

import lark
from lark.lexer import Lexer

from truncverify.reading.latex.arranging import arrange
from truncverify.reading.latex.tokens import Node, Source, Token


class _Tokens(Lexer):
    def __init__(self, _configuration: object) -> None:
        pass

    def lex(self, tokens: list[Token]) -> Iterator[lark.Token]:  # type: ignore[override]
        return (lark.Token("_COMMA" if token.kind == "COMMA" else token.kind, token) for token in tokens)


class _Nodes(lark.Transformer[lark.Token, Node]):
    def __default__(self, rule: str, parts: list[Any], _meta: object) -> Any:
        if rule.startswith("_"):
            return lark.Tree(rule, parts)
        children = tuple(part if isinstance(part, Node) else Node(part.type, part.value) for part in parts)
        return Node(str(rule), children[0].token, children)


@cache
def _parser() -> lark.Lark:
    return lark.Lark.open(
        "grammar.lark", __file__, start="sentence", parser="lalr", lexer=_Tokens, transformer=_Nodes()
    )


def parse_sentence(tokens: list[Token], source: Source) -> Node:
    try:
        sentence: Any = _parser().parse(arrange(tokens))
    except lark.UnexpectedToken as error:
        if error.token.type == "$END":
            raise source.error("the text ends where a formula should follow", len(source.text)) from None
        token: Token = error.token.value
        found = source.text[token.offset : token.offset + 12].split() or ["}"]
        raise token.error(f"unexpected '{found[0]}': a formula cannot go on like this") from None
    assert isinstance(sentence, Node)
    return sentence
