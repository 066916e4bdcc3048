"""The operators that bind a variable: integrals, derivatives, sums and products."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from truncverify.expression.build import MAX_DERIVATIVE_ORDER
from truncverify.reading import wording
from truncverify.reading.latex.naming import is_bracket
from truncverify.reading.latex.tokens import Node, Symbol, Token
from truncverify.reading.wording import ONE, ZERO, Text, call

if TYPE_CHECKING:
    from truncverify.reading.latex.terms import Terms

MAX_SERIES_SYMBOLS = 10_000
Factors = Sequence[Node]


class Calculus:
    def __init__(self, terms: Terms) -> None:
        self.terms, self.naming = terms, terms.naming
        self.indices: dict[str, int] = {}
        """The value of each open sum's index."""
        self.spent_indices: dict[str, Token] = {}
        self._series_size = 0

    def integral(self, factors: Factors) -> tuple[Text, int]:
        """The integral that the factors start with, and how many of them it takes."""
        integral, rest = factors[0].children[0], factors[1:]
        scripts = [child for child in integral.children if child.kind == "script"]
        low, high = (self.terms.sum(limit) for limit in _limits(integral, scripts))
        body, differential = integral.children[-2], integral.children[-1].token
        variable = self.naming.name(differential)
        if rest and is_bracket(rest[0]) and body.kind == "sum":
            inside, integrated = self.naming.mentioned(rest[0]), self._free_in([body])
            if inside & integrated and variable not in integrated:
                raise differential.error("this may be a measure; write its density and a differential such as dt")
        # As in dt/t, and where the differential is written first.
        goes_on = variable in self._free_in(rest)
        if goes_on and body.kind == "sum":
            raise rest[0].error("this may be inside the integral or after it; write brackets, or the differential last")
        if goes_on and rest[0].kind == "OPERATOR":
            one = replace(differential, kind="NUMBER", text="1", symbol=Token.symbol)
            rest = [Node("factor", one, (Node("NUMBER", one),)), *rest]
        assumed, self.terms.assumed = self.terms.assumed, []
        integrand = self.terms.term(rest) if goes_on else self.terms.sum(body) if body.kind == "sum" else ONE
        self.terms.assumed = assumed
        return call("integral", integrand, Text(variable), low, high), len(factors) if goes_on else 1

    def _free_in(self, nodes: Factors) -> set[str]:
        """The names in them and in their definitions, but for those that a whole integral binds."""
        found: set[str] = set()
        for node in nodes:
            if node.kind == "integral":
                *parts, differential = node.children
                found |= self._free_in([part for part in parts if part.kind == "script"])
                found |= self._free_in(parts) - {self.naming.name(differential.token)}
            else:
                found |= self._free_in(node.children) if node.children else self.naming.mentioned(node)
        return self.naming.reach(found)

    def series(self, factors: Factors) -> tuple[Text, int]:
        """The sum or product that the factors start with, written out, and how many of them it takes."""
        sign = factors[0]
        body = operand_of(sign, factors[1 : _next_with_same_index(factors)])
        start, stop = _limits(sign, sign.children[1:])
        parts = start.children
        if start.kind != "comparison" or len(parts) != 3 or not parts[0].is_letter or parts[1].token.text != "==":
            raise start.error("a sum or product starts at an index such as k = 0")
        name, (first, last) = self.naming.name(start.token), (self.terms.whole(end) for end in (parts[2], stop))
        if first is None or last is None:
            raise sign.error("a sum or product is read only between two whole numbers, not up to a variable")
        self._series_size += max(0, last - first + 1) * sum(1 for factor in body for _ in factor.tokens())
        if self._series_size > MAX_SERIES_SYMBOLS or abs(first) > MAX_SERIES_SYMBOLS:
            raise sign.error(f"sums and products are limited to {MAX_SERIES_SYMBOLS:,} symbols when written out")
        if name in self.indices or any(name in self.naming.reach([other]) for other in self._defined_in(body)):
            raise start.error("this index has another use here; rename it")
        if sign.token.text == "*":
            self.refuse_loose_end([sign, *body])
        terms = []
        for self.indices[name] in range(first, last + 1):
            terms.append(self.terms.term(body))
        self.indices.pop(name, None)
        self.spent_indices[name] = start.token
        return wording.joined(sign.token.text, terms or [ZERO if sign.token.text == "+" else ONE]), len(body) + 1

    def refuse_loose_end(self, factors: Factors) -> None:
        """For a product, and for a sum after a slash or a function, it matters whether a last factor belongs to it."""
        sign, *body = factors
        if not (index := _index_of(sign)):
            return
        last = next((at for at, factor in enumerate(body) if _index_of(factor)), len(body) - 1)
        symbols = [token.symbol for factor in body[last:] for token in factor.tokens()]
        has_index = any(replace(each, label="") == index or each.index == index.base for each in symbols)
        divides = sign.token.text == "*" and any(factor.kind == "OPERATOR" for factor in body)
        if divides or (last > 0 and not has_index):
            kind = "product" if sign.token.text == "*" else "sum"
            raise sign.error(f"how far this {kind} reaches is unclear; write brackets")

    def _defined_in(self, factors: Factors) -> set[str]:
        return {name for factor in factors for name in self.naming.mentioned(factor) if name in self.naming.bodies}

    def derivative(self, factors: Factors) -> tuple[Text, int] | None:
        fraction, *scripts = factors[0].children
        top, bottom = (group.inside[0].factors if len(group.inside) == 1 else () for group in fraction.children[1:])
        if fraction.token.text != "frac" or not (_starts_with_d(top) and _starts_with_d(bottom) and bottom[1:]):
            return None
        if len(bottom) != 2 or bottom[1].children[0].kind != "SYMBOL" or bottom[0].children[1:] or scripts:
            raise fraction.error(r"a derivative is read in one variable, as \frac{d^2}{dx^2}")
        orders = {
            self.terms.whole(part.children[1].inside[0]) if [s.kind for s in part.children[1:]] == ["script"] else 1
            for part in (top[0], bottom[1])
        }
        if len(orders) > 1 or (order := orders.pop()) is None or not 0 <= order <= MAX_DERIVATIVE_ORDER:
            raise fraction.error(
                f"the order must be the same whole number above and below, up to {MAX_DERIVATIVE_ORDER}"
            )
        body = top[1:] or operand_of(fraction, factors[1:])
        if not top[1:] and body[1:] and (is_bracket(body[0]) or any(part.token.text == "*" for part in body)):
            raise body[1].error("this may be inside the derivative or a factor after it; write brackets")
        variable = self.naming.name(bottom[1].token)
        if variable not in self.naming.reach(name for part in body for name in self.naming.mentioned(part)):
            raise fraction.error(f"nothing under this derivative has {variable} in it; define what depends on it")
        bracketed = len(body) == 1 == len(body[0].children) and is_bracket(body[0])
        value = self.terms.inner(body[0])[0] if bracketed else None
        arguments = [value or self.terms.term(body), Text(variable), *[Text(str(order))] * (order != 1)]
        return call("diff", *arguments), 1 if top[1:] else len(factors)


def _index_of(factor: Node) -> Symbol | None:
    """Of a sum or a product."""
    if factor.kind != "factor" or factor.children[0].kind != "SERIES":
        return None
    lower = (script for script in factor.children[1:] if script.token.kind == "SUBSCRIPT")
    return next((script.inside[0].token.symbol for script in lower), None)


def _next_with_same_index(factors: Factors) -> int:
    """A second sum over the same index cannot lie inside the first, so the first ends before it."""
    for at, factor in enumerate(factors[2:], 2):
        if _index_of(factor) == _index_of(factors[0]) is not None:
            return at - (factors[at - 1].kind == "OPERATOR")
    return len(factors)


def _starts_with_d(factors: Factors) -> bool:
    if not factors or factors[0].children[0].kind != "SYMBOL" or any(part.kind != "factor" for part in factors[:2]):
        return False
    return replace(factors[0].token.symbol, font="", label="") == Symbol("d")


def operand_of(operator: Node, factors: Factors) -> Factors:
    if not factors or factors[0].kind != "factor":
        raise operator.error("this needs something to apply to; put that in brackets")
    return factors


def _limits(operator: Node, scripts: Factors) -> tuple[Node, Node]:
    limits = {script.token.kind: script for script in scripts}
    if len(scripts) != 2 or limits.keys() != {"SUBSCRIPT", "SUPERSCRIPT"}:
        raise operator.error("this needs a lower and an upper limit")
    return limits["SUBSCRIPT"].inside[0], limits["SUPERSCRIPT"].inside[0]
