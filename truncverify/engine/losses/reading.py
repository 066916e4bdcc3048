"""Turns a loss, as someone would type it, into a function of x and alpha."""

from __future__ import annotations

from collections.abc import Mapping

from truncverify.engine.losses.candidate import Candidate
from truncverify.errors import InputError, suggestion
from truncverify.expression.build import build
from truncverify.expression.graph import BINDERS, Expr, apply, rebuild, substitute, variable, walk
from truncverify.expression.printing import to_text
from truncverify.reading.claim import ClaimText
from truncverify.reading.names import Names
from truncverify.result_text import one_line

BUILT_IN = ("log", "catoni", "cubic")
_EXAMPLE = "such as 'alpha*(1 - exp(-x/alpha))'"
_LEVELS, _USUAL_VARIABLES = {"alpha", "α"}, set("urtzys")
_USUAL_LEVELS = {*"ckβγδλστ", "beta", "gamma", "delta", "lambda", "sigma", "tau"}


def readings(text: str, name: str | None = None, residual: bool = False) -> list[Candidate]:
    """What the text may mean, the plainest first. ``name`` is its variable, and any other name is its level.

    With ``residual``, the text is ell(u) = phi(u**2/2).
    """
    if (word := text.strip().lower()) in BUILT_IN:
        return [Candidate(f"{word}_truncation(x, alpha)")]
    if word.isidentifier() and len(word) > 1:
        cause = f"'{word}' is not log, catoni or cubic; give a formula {_EXAMPLE}{suggestion(word, list(BUILT_IN))}"
        raise InputError(cause, place="expression")
    written = Names({}, {}).read(text, "expression", condition=False)
    if written.has_infinity and written.op in ("infinity", "if"):
        raise InputError("it must be finite", place="expression")
    name, level = _roles(written.free, name)
    meanings = {name: "sqrt(2*x)" if residual else "x"}
    even = ClaimText("ell(-u, alpha) == ell(u, alpha)", ("u > 0", "alpha > 0"), define=_ell(written, name, level))
    found = []
    for scale in _scales(level, residual):
        meanings |= {level: scale} if level else {}
        phi = _put_in(written, {each: build(value) for each, value in meanings.items()})
        changes = [f"`{value}` for `{each}`" for each, value in meanings.items() if each != value]
        remarks = [f"It is read with {' and '.join(changes)}."] * bool(changes)
        if level is None:
            phi = variable("alpha") * substitute(phi, {"x": build("x/alpha")})
            remarks.append("It has no level, so it is taken to be the function at `alpha == 1`.")
        expression = to_text(phi) if remarks else one_line(text)
        found.append(Candidate(expression, tuple(remarks), even if residual else None))
    return found


def _roles(free: frozenset[str], name: str | None) -> tuple[str, str | None]:
    if len(free) > 2:
        stranger = min(free - {"x", *_LEVELS} or free)
        cause = f"it may have one variable and one level, but has {', '.join(sorted(free))}"
        raise InputError(cause + suggestion(stranger, ["alpha"]), place="expression")
    if name is not None and name not in free:
        raise InputError(f"'{name}' is not in the expression{suggestion(name, sorted(free))}", place="variable")
    if name is None and not free - _LEVELS:
        raise InputError(f"it must depend on a variable, {_EXAMPLE}", place="expression")
    guesses = ({name}, free & {"x"}, free - _LEVELS, free & _USUAL_VARIABLES, free - _USUAL_LEVELS)
    chosen = next((each for guess in guesses if len(guess) == 1 for each in guess if each), None)
    if chosen is None:
        raise InputError(f"say which of {' and '.join(sorted(free))} is the variable", place="variable")
    return chosen, min(free - {chosen}, default=None)


def _scales(level: str | None, residual: bool) -> tuple[str, ...]:
    """A level called alpha is the paper's. Another may be a threshold on the residual, or a rate."""
    if level is None or (level in _LEVELS and not residual):
        return ("alpha",)
    return "alpha", "sqrt(alpha)", "1/alpha", "1/sqrt(alpha)"


def _ell(written: Expr, name: str, level: str | None) -> dict[str, str]:
    renamed = {name: variable("u")} | ({level: variable("alpha")} if level else {})
    return {"ell(u, alpha)": to_text(substitute(written, renamed))}


def _put_in(written: Expr, values: Mapping[str, Expr]) -> Expr:
    """Substitute, and take out the roots that are squared again. The result is the same for x >= 0 and alpha > 0."""
    whole = substitute(written, values)
    roots = {part for value in values.values() for part in walk(value) if part.op == "sqrt"}
    done: dict[Expr, Expr] = {}
    for part in walk(whole, descend=lambda part: part.op not in BINDERS):
        new = part if part.op in BINDERS else rebuild(part, tuple(done[arg] for arg in part.args))
        if new.op == "abs" and new.args[0] in roots:
            new = new.args[0]
        elif new.op == "pow" and new.args[1].op == "number" and new.args[1].value % 2 == 0:
            square, half = _square(new.args[0], roots), new.args[1].value / 2
            new = new if square is None else square if half == 1 else square**half
        done[part] = new
    return done[whole]


def _square(part: Expr, roots: set[Expr]) -> Expr | None:
    """Of a product or a quotient that has one of the roots as a factor."""
    if part in roots:
        return part.args[0]
    squares = [_square(arg, roots) for arg in part.args] if part.op in ("mul", "div") else []
    if all(square is None for square in squares):
        return None
    return apply(part.op, *(arg**2 if each is None else each for arg, each in zip(part.args, squares, strict=True)))
