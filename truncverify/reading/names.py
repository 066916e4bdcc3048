"""The names given by ``[define]`` and ``let``."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial

from truncverify.errors import InputError
from truncverify.expression.build import CONSTANTS, Scope, build
from truncverify.expression.graph import Expr, substitute, variable
from truncverify.expression.infinity import fold_infinities
from truncverify.expression.syntax import parse


@dataclass(frozen=True)
class Definition:
    name: str
    parameters: tuple[str, ...] | None
    """None for a name that takes no arguments."""
    text: str
    place: str


def read_definition(head: str, text: str, table: str) -> Definition:
    """One entry of the table ``define`` or ``let``: a head such as ``phi(x, alpha)`` or ``K``, and its text."""
    place = f"{table} '{head}'"
    try:
        tree = parse(head)
        parameters = tuple(child.text for child in tree.children)
        if tree.kind not in ("name", "call") or any(child.kind != "name" for child in tree.children):
            raise InputError("expected a name such as 'K', or a function such as 'phi(x, alpha)'")
        if len(set(parameters)) < len(parameters):
            raise InputError("a parameter is named twice")
        parse(text)
    except InputError as error:
        raise error.within(place) from None
    return Definition(tree.text, parameters if tree.kind == "call" else None, text, place)


class Names(Scope):
    """A claim's scope. A definition is written out where it is first used, and ``let`` hides ``[define]``."""

    def __init__(self, define: Mapping[str, str], let: Mapping[str, str]) -> None:
        self._definitions: dict[tuple[str, bool], Definition] = {}
        self._bodies: dict[Definition, Expr] = {}
        self._open: list[Definition] = []
        self.mentioned: set[str] = set()
        """Every name met so far that has no value, even where it was folded away or left unused."""
        lets = [read_definition(head, text, "let") for head, text in let.items()]
        for table in ([read_definition(head, text, "define") for head, text in define.items()], lets):
            entries = {(entry.name, entry.parameters is not None): entry for entry in table}
            if twice := [entry for entry in table if entries[entry.name, entry.parameters is not None] is not entry]:
                raise InputError(f"'{twice[0].name}' is defined twice", place=twice[0].place)
            self._definitions |= entries
        for entry in lets:
            self._body(entry)

    @property
    def used(self) -> list[Definition]:
        """The definitions written out so far, each after those that it uses."""
        return list(self._bodies)

    def read(self, text: str, place: str, *, condition: bool | None = None) -> Expr:
        try:
            return fold_infinities(build(text, self, condition=condition))
        except InputError as error:
            raise error.within(place) from None

    def value(self, name: str) -> Expr | None:
        if self._open and name in (self._open[-1].parameters or ()):
            return _parameter(name)
        entry = self._definitions.get((name, False))
        if entry is None and name not in CONSTANTS:
            self.mentioned.add(name)
        return None if entry is None else self._body(entry)

    def function(self, name: str) -> tuple[int, Callable[[list[Expr]], Expr]] | None:
        entry = self._definitions.get((name, True))
        return None if entry is None else (len(entry.parameters or ()), partial(self._call, entry))

    def function_names(self) -> list[str]:
        return [name for name, called in self._definitions if called]

    def value_names(self) -> list[str]:
        return [name for name, called in self._definitions if not called]

    def _call(self, entry: Definition, arguments: list[Expr]) -> Expr:
        names = [_parameter(name).value for name in entry.parameters or ()]
        return substitute(self._body(entry), dict(zip(names, arguments, strict=True)))

    def _body(self, entry: Definition) -> Expr:
        if entry in self._bodies:
            return self._bodies[entry]
        if entry in self._open:
            raise InputError(f"'{entry.name}' is defined in terms of itself; give the new value another name")
        self._open.append(entry)
        try:
            body = build(entry.text, self)
            if shadowed := sorted(body.free.intersection(entry.parameters or ())):
                raise InputError(
                    f"'{shadowed[0]}' is a parameter here, and also a variable of a definition used here; "
                    "pass it to that definition as an argument"
                )
        except InputError as error:
            raise error.within(entry.place) from None
        finally:
            self._open.pop()
        self._bodies[entry] = body
        return body


def _parameter(name: str) -> Expr:
    """A parameter's stand-in. No user can type its name, so it never meets a variable of the claim."""
    return variable(f"{name}'")
