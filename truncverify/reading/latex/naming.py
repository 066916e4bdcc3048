"""What each symbol is called in the claim language, and what the rest of the claim says about it."""

from __future__ import annotations

import keyword
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace

from truncverify.expression.build import CONSTANTS
from truncverify.expression.syntax import Syntax, parse, subtrees
from truncverify.reading.claim import ClaimText
from truncverify.reading.latex.symbols import VARIANTS, look
from truncverify.reading.latex.tokens import Node, Symbol, Token
from truncverify.reading.names import read_definition


def names_in(*trees: Syntax) -> set[str]:
    return {part.text for part in subtrees(*trees) if part.kind == "name"}


def spelling(symbol: Symbol) -> str:
    """The name that a symbol has unless the claim already has one that looks the same."""
    base = symbol.base if symbol.font else VARIANTS.get(symbol.base, symbol.base)
    label = symbol.label and ("sup" if symbol.label.isalpha() else "no") + symbol.label.strip("()")
    parts = [base, symbol.accent, VARIANTS.get(symbol.index, symbol.index), label, symbol.star and "star"]
    name = "_".join(filter(None, parts)) + "_prime" * symbol.primes
    reserved = name in CONSTANTS.keys() - {"e", "pi"} or (keyword.iskeyword(name) and name != "lambda")
    return name + "_" * reserved


class Naming:
    """``given`` is the part of the claim that was not written in LaTeX."""

    def __init__(self, given: ClaimText) -> None:
        self.functions: dict[str, tuple[str, ...]] = {}
        """Those that the claim defines, with their parameters."""
        self.values: set[str] = set()
        self.conditions: set[str] = set()
        """The defined names that may stand for a condition."""
        self.local: set[tuple[str, bool]] = set()
        """What ``let`` or the LaTeX defines, and whether it takes arguments. These hide ``define``."""
        self.parameters: set[str] = set()
        """Those of the definition that is being read."""
        self.bodies: dict[str, set[str]] = defaultdict(set)
        """The names and functions that each definition mentions."""
        self.constrained = names_in(*map(parse, (*given.assume, *given.integers)))
        self.variables = set(self.constrained)
        """The names that stand somewhere with no bracket after them."""
        self.brackets: dict[str, set[str]] = defaultdict(set)
        """What stands in the brackets after each name."""
        self.notes: dict[str, None] = {}
        self.let: dict[str, str] = {}
        self._given = set(self.constrained)
        self._written: dict[str, Symbol] = {}
        for table, entries in (("define", given.define), ("let", given.let)):
            for head, text in entries.items():
                entry = read_definition(head, text, table)
                used = {part.text for part in subtrees(parse(text)) if part.kind in ("name", "call")}
                self.define(entry.name, entry.parameters, used, local=table == "let")
                if parse(text).kind not in ("number", "sum", "product", "power", "negate"):
                    self.conditions.add(entry.name)
                self._given |= {entry.name} | names_in(parse(text)) - set(entry.parameters or ())
        self._by_look: dict[str, list[str]] = defaultdict(list)
        for name in sorted(self._given - (CONSTANTS.keys() - self.values)):
            self._by_look[look(name)].append(name)

    def define(self, name: str, parameters: tuple[str, ...] | None, used: Iterable[str], *, local: bool) -> None:
        self.local |= {(name, parameters is not None)} if local else set()
        if parameters is None:
            self.values.add(name)
        else:
            self.functions[name] = parameters
        self.bodies[name] |= set(used) - set(parameters or ())

    def name(self, token: Token, *, labelled: bool = False, primes: bool = True) -> str:
        symbol = token.symbol
        symbol = replace(symbol, label=symbol.label * labelled, primes=symbol.primes * primes)
        name = spelling(symbol)
        if not symbol.font:
            if self._written.setdefault(name, symbol) != symbol:
                raise token.error("this and a symbol spelled almost alike may be one variable or two; spell them alike")
            if symbol.base == "E" == name[:-1] and ("E" in self.values or "E" in self.functions):
                return "E"
        alike = self._by_look.get(look(name), [])
        if name in alike or not alike or symbol.font == "italic":
            return name
        if len(alike) > 1:
            raise token.error(rf"this may be {' or '.join(alike)}; write \mathit{{{alike[0]}}}")
        return alike[0]

    def survey(self, tree: Node) -> None:
        """Note how each symbol in the tree is used."""
        stack = [tree]
        while stack:
            node = stack.pop()
            stack.extend(node.children)
            if node.kind != "term":
                continue
            for factor, following in zip(node.children, (*node.children[1:], None), strict=True):
                if factor.kind == "factor" and factor.children[0].kind == "SYMBOL":
                    name = self.name(factor.token)
                    if following and is_bracket(following):
                        self.brackets[name].add(" ".join(token.text for token in following.children[0].tokens()))
                    elif not (factor.token.symbol.font and name == "d"):
                        self.variables.add(name)

    def mentioned(self, tree: Node) -> set[str]:
        symbols = [token for token in tree.tokens() if token.kind == "SYMBOL"]
        return {
            self.name(token, labelled=labelled, primes=primes)
            for token in symbols
            for labelled in (False, True)
            for primes in (False, True)
        }

    def reach(self, names: Iterable[str]) -> set[str]:
        """These names, and those that their definitions bring in."""
        found = list(names)
        for name in found:
            found += self.bodies.get(name, set()).difference(found)
        return set(found)


def is_bracket(factor: Node) -> bool:
    return factor.kind == "factor" and factor.children[0].kind == "bracket" and factor.token.text != "|"
