"""The mathematics of one claim, or of one passage of prose, as HTML."""

from __future__ import annotations

import re
from contextlib import suppress
from dataclasses import replace
from decimal import Context, Decimal, Inexact
from typing import NamedTuple

from markupsafe import Markup, escape

from truncverify.errors import InputError
from truncverify.explanation.comparisons import as_written
from truncverify.expression.syntax import Syntax, parse
from truncverify.reading.claim import ClaimText, Problem
from truncverify.reading.names import Definition
from truncverify.report.html.mathml import Typesetter, as_html, defined_as
from truncverify.report.html.notation import Notation, Symbol
from truncverify.result import Comparison

MAX_TYPESET_LENGTH = 4_000
MAX_SHOWN_LENGTH = 20_000
_BACKTICKED = re.compile(r"`([^`]+)`([,.;:)]*)")
_RATIO, _DIGITS = re.compile(r"(-?[0-9]+)/([1-9][0-9]*)"), 12


class Side(NamedTuple):
    formula: Markup
    value: Markup | None
    """None for a side that is written as a number."""


class Failure(NamedTuple):
    """The comparison that fails at a witness."""

    left: Side
    right: Side
    needed: Markup
    """What the comparison says of the two values."""
    as_written: bool
    """Whether the sides are the statement's own, rather than the checker's with names written out."""


def code(text: str) -> Markup:
    cut = f" … ({len(text) - MAX_SHOWN_LENGTH:,} more characters)" if len(text) > MAX_SHOWN_LENGTH else ""
    return Markup("<code>{}</code>{}").format(text[:MAX_SHOWN_LENGTH], cut)


def _tree(text: str) -> Syntax | None:
    with suppress(InputError):
        return parse(text) if len(text) <= MAX_TYPESET_LENGTH else None
    return None


def _name(name: str) -> Syntax:
    return Syntax("name", 0, name)


def _is_abbreviation(entry: Definition, body: Syntax | None) -> bool:
    return body is not None and body.kind == "call" and len(entry.parameters or ()) < len(body.children)


class Sheet:
    """``builtins_used`` collects, for the legend, the built-in functions that get typeset."""

    def __init__(self, builtins_used: set[str], text: ClaimText | None = None) -> None:
        self._builtins_used, self._text = builtins_used, text
        self.definitions: list[Definition] = []
        self.problem: Problem | None = None
        if text:
            with suppress(InputError):
                self.definitions, self.problem = text.definitions, text.problem
        bodies = {entry: _tree(entry.text) for entry in self.definitions}
        trees = [*bodies.values(), *map(_tree, [text.statement, *text.assume] if text else [])]
        self._notation = Notation(
            frozenset(name for entry in bodies for name in entry.parameters or ()),
            frozenset(entry.name for entry in bodies if entry.parameters is None),
            frozenset(entry.name for entry in bodies if entry.parameters is not None),
            frozenset(
                (entry.name, body.text) for entry, body in bodies.items() if body and _is_abbreviation(entry, body)
            ),
        ).including(filter(None, trees))

    def _set(self, tree: Syntax, *, display: bool = False, compact: bool = False) -> Markup:
        typesetter = Typesetter(self._notation.including([tree]), self._builtins_used, compact=compact or not display)
        return as_html(typesetter.box(tree), display=display)

    def symbol(self, name: str) -> Symbol:
        return self._notation.value(name)

    def formula(self, text: str, *, display: bool = False, compact: bool = False) -> Markup:
        """Typeset, or as code if the text is not in the claim language or is too long to read anyway."""
        tree = _tree(text)
        return self._set(tree, display=display, compact=compact) if tree else code(text)

    def prose(self, passage: str, *, typeset: bool = True, display: bool = False) -> Markup:
        """Text, with what stands between backticks set as mathematics."""
        opening, *pieces = _BACKTICKED.split(passage)
        html = [escape(opening)]
        for text, punctuation, after in zip(pieces[::3], pieces[1::3], pieces[2::3], strict=True):
            formula = self.formula(text, display=display, compact=True) if typeset else code(text)
            # The punctuation goes inside, so that it never starts a line.
            inside = Markup('<span class="inline">{}{}</span>{}' if typeset else "{}{}{}")
            html.append(inside.format(formula, punctuation, after))
        return Markup().join(html)

    def assumption(self, text: str) -> Markup:
        return self.condition(text, among_others=self._text is not None and len(self._text.assume) > 1)

    def condition(self, text: str, *, among_others: bool) -> Markup:
        """In a list, a comma means "and", so an "or" beside it needs brackets."""
        tree = _tree(text)
        form = "({})" if among_others and tree and tree.kind in ("or", "conditional") else "{}"
        return Markup(form).format(self.formula(text, display=True))

    def undefined(self, message: str) -> Markup:
        """The checker names the sub-expression, then gives the reason after a colon."""
        expression, _, reason = message.partition(": ")
        return (
            Markup("{} has no value: {}").format(self.formula(expression, display=True), reason)
            if reason
            else escape(message)
        )

    def definition(self, entry: Definition) -> Markup:
        parameters = entry.parameters or ()
        kind = "name" if entry.parameters is None else "call"
        head, body = Syntax(kind, 0, entry.name, tuple(map(_name, parameters))), _tree(entry.text)
        typesetter = Typesetter(
            replace(self._notation, values=self._notation.values.union(parameters)), self._builtins_used
        )
        if body is None:
            return Markup("{} = {}").format(as_html(typesetter.box(head), display=True), code(entry.text))
        return as_html(defined_as(typesetter.box(head), typesetter.box(body)), display=True)

    def assignment(self, name: str, value: str) -> Markup:
        """A variable's exact value at a point. Constants in it are the built-in ones, whatever the claim defines."""
        return Markup("{}{}").format(self._set(_name(name)), self.value(value, "=="))

    def value(self, text: str, relation: str = "") -> Markup:
        tree = _tree(text)
        if tree is None:
            return Markup(" = ") + code(text) if relation else code(text)
        return as_html(
            Typesetter(Notation(), self._builtins_used, compact=True).box(tree), display=False, after=relation
        )

    def failure(self, comparison: Comparison) -> Failure:
        link = None
        if self._text and self.problem:
            comparison, link = as_written(self._text, comparison)
        values, relation = [comparison.left_value, comparison.right_value], comparison.relation
        if link is None:
            sides = [self.formula(side, display=True) for side in (comparison.left, comparison.right)]
        else:
            sides = [self._set(side, display=True) for side in link.children]
        numbers = [side.kind == "number" for side in link.children] if link else [False, False]
        left, right = (Side(sides[i], None if numbers[i] else self._with_decimal(values[i])) for i in (0, 1))
        return Failure(left, right, self.value(values[0]) + self.value(values[1], relation), link is not None)

    def _with_decimal(self, value: str) -> Markup:
        """A ratio is hard to compare with the other side, so its decimal follows."""
        ratio = _RATIO.fullmatch(value)
        if not ratio:
            return self.value(value)
        context = Context(prec=_DIGITS)
        decimal = context.divide(Decimal(ratio[1]), Decimal(ratio[2]))
        return self.value(value) + self.value(str(decimal), "~" if context.flags[Inexact] else "==")
