"""The symbol that stands for each name, chosen so that no two names of a claim look alike."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from html import escape

from truncverify.expression.syntax import Syntax, subtrees

_GREEK_NAMES = (
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi rho sigma tau phi chi psi omega"
)
_CAPITAL_NAMES = "Gamma Delta Theta Lambda Xi Pi Sigma Phi Psi Omega"
_LETTERS = {
    **dict(zip(_GREEK_NAMES.split(), "αβγδεζηθικλμνξρστϕχψω", strict=True)),
    **dict(zip(_CAPITAL_NAMES.split(), "ΓΔΘΛΞΠΣΦΨΩ", strict=True)),
    **{"eps": "ε", "lam": "λ", "ell": "ℓ", "varphi": "φ"},
}
_LOOKALIKES = str.maketrans("φ", "ϕ")
_PARTS = re.compile(r"(?P<base>[^\W\d_]+?)(?P<star>_?star)?(?P<prime>_prime)?(?:_(?P<word>[^\W_]+)|(?P<index>\d+))?")


@dataclass(frozen=True)
class Symbol:
    base: str
    subscript: str = ""
    mark: str = ""
    """Primes or a star, at the upper right."""
    upright: bool = False

    @property
    def look(self) -> tuple[str, str, str]:
        """Symbols with the same look could be taken for each other."""
        return self.base.translate(_LOOKALIKES), self.subscript, self.mark

    def xml(self, exponent: str = "") -> str:
        """The symbol, raised to ``exponent`` if one is given. A symbol with a mark takes none."""
        base = _token(self.base, upright=self.upright)
        upper = f"<mo>{self.mark}</mo>" if self.mark else exponent
        if self.mark.startswith("′"):
            # The font draws its primes already raised.
            base, upper = f'<mrow>{base}<mi mathvariant="normal">{self.mark}</mi></mrow>', ""
        if not self.subscript:
            return f"<msup>{base}{upper}</msup>" if upper else base
        lower = _token(self.subscript)
        return f"<msubsup>{base}{lower}{upper}</msubsup>" if upper else f"<msub>{base}{lower}</msub>"


def _token(text: str, *, upright: bool = False) -> str:
    if text.isdigit():
        return f"<mn>{text}</mn>"
    if len(text) == 1 and (upright or "Α" <= text <= "Ω"):
        return f'<mi mathvariant="normal">{text}</mi>'
    return f"<mi>{escape(text)}</mi>"


def _truncation(family: str) -> dict[str, Symbol]:
    name = f"{family}_truncation"
    return {
        name: Symbol("ϕ", family),
        f"{name}_d1": Symbol("ϕ", family, "′"),
        f"{name}_d2": Symbol("ϕ", family, "′′"),
        f"{name}_gap": Symbol("gap", family),
        f"{name}_loss": Symbol("loss", family),
    }


E, _INFINITY = Symbol("e", upright=True), Symbol("∞", upright=True)
_CONSTANTS = {"pi": Symbol("π"), "e": E, "E": E, "oo": _INFINITY, "inf": _INFINITY}
FUNCTION_SYMBOLS = {
    "log2": Symbol("log", "2"),
    "asin": Symbol("arcsin"),
    "acos": Symbol("arccos"),
    "atan": Symbol("arctan"),
    "sigmoid": Symbol("σ"),
    "normal_pdf": Symbol("φ"),
    "normal_cdf": Symbol("Φ"),
    "gamma": Symbol("Γ"),
    "digamma": Symbol("ψ"),
    "truncnorm_mass": Symbol("Mass"),
    "truncnorm_log_mass": Symbol("logMass"),
    "truncnorm_mean": Symbol("Mean"),
    "truncnorm_var": Symbol("Var"),
    "truncnorm_V": Symbol("V"),
    **{f"truncnorm_theta{order}": Symbol("θ", str(order)) for order in range(4)},
    "probit_loglik": Symbol("ℓ", "probit"),
    "probit_gradient": Symbol("ℓ", "probit", "′"),
    "probit_hessian": Symbol("ℓ", "probit", "′′"),
    "logistic_mass": Symbol("Z"),
    "logistic_log_mass": Symbol("logZ"),
    "logistic_mass0": Symbol("P", "0"),
    "logistic_mass1": Symbol("P", "1"),
    "logistic_loglik": Symbol("ℓ", "logistic"),
    "logistic_gradient": Symbol("ℓ", "logistic", "′"),
    "logistic_f": Symbol("f"),
    "logistic_K": Symbol("K"),
    "logistic_f_prime": Symbol("f", mark="′"),
    "logistic_C0": Symbol("C", "0"),
    "logistic_C1": Symbol("C", "1"),
    "logistic_lipschitz": Symbol("Lip"),
    "logistic_lipschitz_sharp": Symbol("Lip", "sharp"),
    **_truncation("log"),
    **_truncation("catoni"),
    **_truncation("cubic"),
}


def _natural_symbol(name: str) -> Symbol:
    """``alpha1`` as α₁, ``sigma_x`` as σₓ, ``Fstar`` as F*."""
    parts = _PARTS.fullmatch(name)
    if not parts or (parts["star"] and parts["prime"]):
        return Symbol(name)
    base, subscript = parts["base"], parts["word"] or parts["index"] or ""
    if len(base) > 1 and base not in _LETTERS and not parts["index"]:
        return Symbol(name)
    mark = "*" if parts["star"] else "′" if parts["prime"] else ""
    return Symbol(_LETTERS.get(base, base), _LETTERS.get(subscript, subscript), mark)


@dataclass(frozen=True)
class Notation:
    """The symbols of one claim."""

    variables: frozenset[str] = frozenset()
    values: frozenset[str] = frozenset()
    functions: frozenset[str] = frozenset()
    """The names that the claim defines, without and with arguments. They hide built-in ones."""
    abbreviations: frozenset[tuple[str, str]] = frozenset()
    """Each name that is a built-in function with some arguments left out, and that function."""

    def including(self, trees: Iterable[Syntax]) -> Notation:
        names = {tree.text for tree in subtrees(*trees) if tree.kind == "name"}
        return replace(self, variables=self.variables | (names - _CONSTANTS.keys()))

    @cached_property
    def _owners(self) -> dict[tuple[str, str, str], list[str]]:
        owners: dict[tuple[str, str, str], list[str]] = {}
        for name in self.variables | self.values | self.functions:
            owners.setdefault(_natural_symbol(name).look, []).append(name)
        return owners

    def name(self, name: str) -> Symbol:
        symbol = _natural_symbol(name)
        return symbol if self._owners.get(symbol.look, [name]) == [name] else Symbol(name)

    def value(self, name: str) -> Symbol:
        if name in self.values or name not in _CONSTANTS:
            return self.name(name)
        return _CONSTANTS[name] if self.is_free(_CONSTANTS[name]) else Symbol(name, upright=True)

    def builtin(self, name: str) -> Symbol:
        """A built-in function's symbol, or its name spelled out where the claim uses the symbol for something else."""
        symbol = FUNCTION_SYMBOLS.get(name, Symbol(name))
        shared = all((owner, name) in self.abbreviations for owner in self._owners.get(symbol.look, []))
        return symbol if shared else Symbol(name)

    def is_free(self, symbol: Symbol) -> bool:
        return symbol.look not in self._owners
