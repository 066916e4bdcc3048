"""One row of the table of named functions."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property


@dataclass(frozen=True)
class Formula:
    """Everything known about a named function, as text in the claim language."""

    signature: str
    """Such as ``truncnorm_var(mu, a, b, sigma=1)``."""
    summary: str
    definition: str | None = None
    """The exact value on the domain, in terms of other rows. A primitive has none."""
    domain: str | None = None
    """Where the function is defined. A definition must be defined on all of it."""
    derivative: str | None = None
    """For a function of one parameter. Without one, the definition is differentiated."""
    limits: tuple[str | None, str | None] = (None, None)
    """The values at -oo and at oo."""
    infinite: tuple[str, ...] = ()
    """Parameters that may be given -oo or oo."""
    float_form: str | None = None
    """An equal expression that keeps its digits in floating point. Verdicts never rest on it."""

    @cached_property
    def name(self) -> str:
        return self.signature.partition("(")[0]

    @cached_property
    def defaults(self) -> dict[str, str]:
        """Each parameter's default, empty where it has none."""
        parts = (part.partition("=") for part in self.signature.partition("(")[2].removesuffix(")").split(", "))
        return {name: default for name, _, default in parts}

    @cached_property
    def parameters(self) -> tuple[str, ...]:
        return tuple(self.defaults)
