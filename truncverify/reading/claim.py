"""A claim as it was written, and the problem that it poses."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

from truncverify.errors import InputError, suggestion
from truncverify.expression.graph import TRUE, Expr, conjuncts
from truncverify.expression.syntax import parse
from truncverify.reading.look_alikes import refuse_look_alikes
from truncverify.reading.names import Definition, Names

MAX_VARIABLES = 200


@dataclass(frozen=True, eq=False)
class Problem:
    """All that the searches and the checker may know of a claim."""

    statement: Expr
    assumptions: tuple[Expr, ...]
    """A point is admissible when each of these is defined and true there."""
    variables: tuple[str, ...]
    integers: frozenset[str]


@dataclass(frozen=True)
class ClaimText:
    """The mathematical content of a claim, as text."""

    statement: str
    assume: tuple[str, ...] = ()
    let: Mapping[str, str] = field(default_factory=dict)
    define: Mapping[str, str] = field(default_factory=dict)
    integers: tuple[str, ...] = ()
    uses: tuple[Citation, ...] = field(default=(), compare=False, repr=False, kw_only=True)
    """Hints to the search for a proof. They do not change what the claim says."""

    @property
    def problem(self) -> Problem:
        """Raises InputError if the text cannot be read."""
        try:
            return self._reading[0]
        except RecursionError:
            raise InputError("its definitions are nested too deeply") from None

    @property
    def definitions(self) -> list[Definition]:
        """The entries of ``let`` and ``define`` that this claim uses."""
        return self._reading[1]

    @cached_property
    def _reading(self) -> tuple[Problem, list[Definition]]:
        names = Names(self.define, self.let)
        statement = names.read(self.statement, "statement", condition=True)
        conditions = [
            names.read(text, f"assumption {number}", condition=True) for number, text in enumerate(self.assume, 1)
        ]
        assumptions = dict.fromkeys(part for whole in conditions for part in conjuncts(whole) if part is not TRUE)
        variables = sorted(statement.free.union(*(condition.free for condition in conditions)))
        refuse_look_alikes(names.mentioned, names.value_names())
        if len(variables) > MAX_VARIABLES:
            raise InputError(f"a claim may have at most {MAX_VARIABLES} variables")
        integers = frozenset(_integer_name(text, sorted(names.mentioned)) for text in self.integers)
        return Problem(statement, tuple(assumptions), tuple(variables), integers.intersection(variables)), names.used

    def __getstate__(self) -> dict[str, object]:
        return {key: value for key, value in vars(self).items() if key != "_reading"}


@dataclass(frozen=True)
class Citation:
    """Another claim, and values for some of its variables in terms of the claim that cites it."""

    id: str
    text: ClaimText
    values: Mapping[str, str] = field(default_factory=dict)


def _integer_name(text: str, variables: list[str]) -> str:
    try:
        tree = parse(text)
    except InputError as error:
        raise error.within("integers") from None
    if tree.kind != "name" or tree.text not in variables:
        raise InputError(f"'{text}' is not a variable of this claim{suggestion(text, variables)}", place="integers")
    return tree.text


@dataclass(frozen=True)
class Reading:
    """The LaTeX that a claim's text was read from."""

    latex: str
    conventions: tuple[str, ...] = ()
    """What was taken for granted, such as that \\Phi is the normal CDF."""


@dataclass(frozen=True)
class Claim:
    """A claim with what describes it. Only ``text`` bears on the verdict."""

    text: ClaimText
    id: str = "claim"
    expect: str = "true"
    title: str = ""
    source: str = ""
    note: str = ""
    tags: tuple[str, ...] = ()
    witness: Mapping[str, str] = field(default_factory=dict)
    states: str = ""
    """The id of the paper's result that this claim states."""
    supports: str = ""
    """The id of the paper's result that this claim is a step of."""
    origin: str = "printed"
    finding: str = ""
    repair: str = ""
    """The id of the claim that mends this one."""
    uses: tuple[str, ...] = ()
    """Its citations as they were written."""
    place: str = ""
    """File, line and id, for messages."""
    reading: Reading | None = None
    error: InputError | None = None
    """Why the claim's entry in its file could not be read."""
