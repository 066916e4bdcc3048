"""The symbol that stands for each name, chosen so that no two names of a claim look alike."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from html import escape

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


class Notation:
    """The symbols for a claim whose own variables and definitions have these names."""

    def __init__(self, names: Iterable[str]) -> None:
        self._looks = Counter(_natural_symbol(name).look for name in set(names))

    def name(self, name: str) -> Symbol:
        symbol = _natural_symbol(name)
        return symbol if self._looks[symbol.look] <= 1 else Symbol(name)

    def builtin(self, name: str) -> Symbol:
        """A built-in function's symbol, or its name spelled out where the claim has taken the symbol."""
        symbol = FUNCTION_SYMBOLS.get(name)
        return symbol if symbol and self.is_free(symbol) else Symbol(name)

    def is_free(self, symbol: Symbol) -> bool:
        return symbol.look not in self._looks
