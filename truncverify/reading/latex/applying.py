"""Whether something before a bracket or a letter is a function, and how far it reaches."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from truncverify.formulas import FORMULAS
from truncverify.reading.latex.naming import Naming, is_bracket
from truncverify.reading.latex.symbols import FUNCTION_LETTERS, look, usually_a_function
from truncverify.reading.latex.tokens import Node, Space
from truncverify.reading.latex.vocabulary import NAMED_FUNCTIONS
from truncverify.reading.wording import QUOTIENTS

_TRIGONOMETRIC = ("sin", "cos", "tan", "sinh", "cosh", "tanh", *QUOTIENTS)
_MEANINGS = {
    "normal_cdf": r"\Phi is the standard normal CDF",
    "normal_pdf": r"\phi is the standard normal density",
    "sigmoid": r"\sigma is the logistic function",
    "gamma": r"\Gamma is the gamma function",
}


@dataclass(frozen=True)
class Function:
    name: str
    derivative: int = 0
    labelled: bool = False
    """Whether its superscript is part of its name, and so not a power."""
    own: bool = False
    """Whether the claim defines it."""


def is_function_command(factor: Node) -> bool:
    return factor.kind == "factor" and factor.children[0].kind == "FUNCTION"


def function_of(factor: Node, bracket: Node, naming: Naming) -> Function | None:
    """What a symbol before a bracket stands for. None if the two are a product."""
    token, symbol = factor.token, factor.token.symbol
    for labelled, primes in ((True, True), (True, False), (False, True), (False, False)):
        if (name := naming.name(token, labelled=labelled, primes=primes)) in naming.functions:
            order = 0 if primes else symbol.primes
            if not labelled and symbol.label.strip("()").isdigit() and not symbol.primes:
                return Function(name, int(symbol.label[1:-1][:9]), labelled=True, own=True)
            if not labelled and symbol.label.startswith("("):
                raise token.error("this superscript may be a label or the order of a derivative; it is not defined")
            return Function(name, order, labelled and bool(symbol.label), own=True)
    if symbol.font and symbol.base in FORMULAS and name == symbol.base:
        return Function(name, symbol.primes)
    if symbol.font and name in NAMED_FUNCTIONS and name not in naming.variables | naming.values:
        return Function(NAMED_FUNCTIONS[name], symbol.primes)
    letter = look(name)
    if letter in FUNCTION_LETTERS and not symbol.font and name not in naming.variables | naming.values:
        called = {look(other) for other in naming.brackets}
        if letter == "sigma" and len(factor.children) > 1 and len(naming.brackets[name]) == 1 and _has_sum(bracket):
            raise token.error(r"this may be the logistic function or a variance times a bracket; write \cdot")
        if letter != "phi" or "Phi" in called:
            naming.notes[_MEANINGS[FUNCTION_LETTERS[letter]]] = None
            return Function(FUNCTION_LETTERS[letter], symbol.primes)
    if _is_product(naming.name(token), factor, bracket, naming):
        return None
    if letter in ("O", "o", "Omega", "Theta", "O_cal", "O_tilde", "Theta_tilde", "Omega_tilde", "poly"):
        raise token.error(f"{token.text}(...) hides a constant, so it has no exact meaning; give the constant")
    advice = r"define it, as in \text{where } f(x) = x^2, or write \cdot for a product"
    raise token.error(f"'{token.text}' before a bracket may be an unknown function or a factor; {advice}")


def _has_sum(bracket: Node) -> bool:
    return bracket.children[0].inside[0].has_terms


def _is_product(name: str, factor: Node, bracket: Node, naming: Naming) -> bool:
    inner, *others = bracket.children[0].inside
    if others or inner.kind != "sum":
        return False
    if name == "e" and len(factor.children) > 1:
        return True
    if inner.is_single:
        return False
    if look(name) in FUNCTION_LETTERS:
        return inner.has_terms and name in naming.mentioned(inner) | naming.constrained
    if name in naming.values:
        return inner.has_terms or len(bracket.children) > 1 or len(factor.children) > 1
    if name in naming.variables or name in ("e", "pi"):
        return inner.has_terms or not usually_a_function(name)
    if not inner.has_terms or usually_a_function(name) or factor.token.symbol.accent or len(naming.brackets[name]) > 1:
        return False
    naming.notes[f"{factor.token.text} before its bracket is a factor, not a function"] = None
    return True


def bare_argument(name: str, factors: Sequence[Node]) -> int:
    """How many of the factors after a function make its argument, where that has no brackets."""
    count = 1
    while count < len(factors) and factors[count].kind == "factor" and not is_function_command(factors[count]):
        count += 1
    run = factors[:count]
    numbered = run[0].children[0].kind == "NUMBER"
    customary = numbered or name in _TRIGONOMETRIC
    after = factors[count].token if count < len(factors) and is_function_command(factors[count]) else None
    if numbered and count == 1 and after and after.text != name and after.text not in ("log", "ln"):
        raise after.error(f"this may be inside the {name} or a factor after it; put the argument in brackets")
    for left, right in pairwise(run):
        # The space in \sin \pi x only ends the command.
        needs_space = customary and left.token.symbol.base in ("pi", "omega")
        close = right.token.space <= (Space.BLANK if needs_space else Space.NONE)
        close = close and (customary or (len(right.token.text) == 1 and not right.children[1:]))
        plain = len(left.children) == 1 and left.children[0].kind in ("NUMBER", "SYMBOL")
        if not (close and plain and right.children[0].kind == "SYMBOL" and right.token.symbol.base != "e"):
            raise right.error(f"this may be inside the {name} or a factor after it; put the argument in brackets")
    return count


def refuse_open_slash(name: str, argument: Sequence[Node], rest: Sequence[Node]) -> None:
    """``\\log x / \\log 2`` and ``\\log n / n^2`` have one reading, and ``\\log x / 2`` has two."""
    if len(rest) < 2 or rest[0].kind != "OPERATOR" or rest[0].token.text != "/" or is_function_command(rest[1]):
        return
    above, below = ([token.text for factor in part for token in factor.tokens()] for part in (argument, rest[1:2]))
    repeats = above == below or (len(above) == 1 and argument[0].token.kind == "SYMBOL" and above[0] in below)
    if not repeats or is_bracket(rest[1]) or rest[1].children[0].kind == "group":
        raise rest[0].error(f"this may divide the {name} or its argument; put the argument in brackets")
