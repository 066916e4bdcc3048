"""How names and functions are spelled in LaTeX. The reader and the printer share it."""

from __future__ import annotations

import re

_SMALL = "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau upsilon phi chi psi"
_CAPITAL = "Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega"
LETTERS = {
    **dict(zip("αβγδεζηθικλμνξπρστυφχψωℓ", [*_SMALL.split(), "omega", "ell"], strict=True)),
    **dict(zip("ΓΔΘΛΞΠΣΥΦΨΩ", _CAPITAL.split(), strict=True)),
}
"""Each letter that LaTeX writes as a command, and the command's name."""
VARIANTS = {f"var{name}": name for name in ("epsilon", "theta", "phi", "rho", "sigma", "kappa")}
VARIANTS |= {"eps": "epsilon", "lam": "lambda"}
ACCENTS = ("hat", "bar", "tilde")

FUNCTION_COMMANDS = {name: name for name in ("exp", "log", "ln", "sin", "cos", "tan", "sinh", "cosh", "tanh")}
FUNCTION_COMMANDS |= {"min": "min", "max": "max", "arcsin": "asin", "arccos": "acos", "arctan": "atan"}
FUNCTION_LETTERS = {"Phi": "normal_cdf", "phi": "normal_pdf", "sigma": "sigmoid", "Gamma": "gamma"}
"""Letters that stand for a function where the claim gives them no other use."""
_USUALLY_FUNCTIONS = {*"fghoEFGHOPQ", *FUNCTION_LETTERS, "psi", "Psi", "ell", "zeta", "Lambda", "Omega", "Theta"}

_PARTS = re.compile(
    rf"(?P<base>[^\W\d_]+)(?:_(?P<accent>{'|'.join(ACCENTS)}))?"
    r"(?:(?P<index>[0-9]+)|_(?!star|prime)(?P<word>[^\W_]+))?(?P<star>_star)?(?P<primes>(?:_prime)*)"
)


def _letter(word: str) -> str:
    return LETTERS.get(word) or VARIANTS.get(word, word)


def _parts(name: str) -> re.Match[str] | None:
    parts = _PARTS.fullmatch(name)
    base = _letter(parts["base"]) if parts else ""
    return parts if (len(base) == 1 and base.isascii()) or base in LETTERS.values() else None


def look(name: str) -> str:
    """The same for names that are typeset alike, such as ``eps1``, ``epsilon_1`` and ``ε_1``."""
    if not (parts := _parts(name)):
        return name
    pieces = [_letter(parts["base"]), parts["accent"], parts["index"] or _letter(parts["word"] or "")]
    return "_".join(filter(None, pieces)) + (parts["star"] or "") + parts["primes"]


def is_one_symbol(name: str) -> bool:
    """Whether the name is a letter, perhaps with an accent and a short subscript."""
    parts = _parts(name)
    return parts is not None and (not parts["word"] or parts["word"].isdigit() or len(parts["word"]) == 1)


def usually_a_function(name: str) -> bool:
    """Whether a reader would take ``name(x + y)`` for a function's value rather than a product."""
    base = look(name).partition("_")[0]
    return base in _USUALLY_FUNCTIONS or "_prime" in name or not _parts(base)


def spelled_out(name: str, font: str = "mathit") -> str:
    return f"\\{font}{{" + name.replace("_", "\\_") + "}"


def symbol(name: str) -> str:
    """``alpha1`` as ``\\alpha_{1}``, ``x_hat`` as ``\\hat{x}``, ``noise`` as ``\\mathit{noise}``."""
    if not (parts := _parts(name)):
        return spelled_out(name)
    text = _typeset(parts["base"])
    if parts["accent"]:
        text = f"\\{parts['accent']}{{{text}}}"
    if lower := parts["index"] or parts["word"]:
        text += f"_{{{_typeset(lower)}}}"
    return text + "'" * parts["primes"].count("_") + ("^{*}" if parts["star"] else "")


def _typeset(word: str) -> str:
    if word in ("eps", "ε"):
        return r"\varepsilon"
    if _letter(word) in LETTERS.values():
        return "\\" + (word if word.startswith("var") else _letter(word))
    return word if len(word) == 1 or word.isdigit() else spelled_out(word, "mathrm")
