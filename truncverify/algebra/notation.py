"""Terms as text in the claim language, and back."""

from __future__ import annotations

from fractions import Fraction

from flint import fmpq

from truncverify.algebra.conversion import Converter
from truncverify.algebra.functions import HALF
from truncverify.algebra.terms import Atom, Exponent, Monomial, Term
from truncverify.expression.build import build
from truncverify.expression.printing import number_text


def bracketed(text: str) -> str:
    return text if text.isidentifier() or text.isdigit() else f"({text})"


class Writer:
    """Writes a term atom by atom, so that reading it gives the same term."""

    def term(self, term: Term) -> str:
        parts = [self.monomial(monomial, coefficient) for monomial, coefficient in term.ordered]
        parts.sort(key=lambda part: part.startswith("-"))
        return " + ".join(parts).replace("+ -", "- ") or "0"

    def number(self, value: fmpq) -> str:
        return number_text(Fraction(int(value.p), int(value.q)))

    def monomial(self, monomial: Monomial, coefficient: fmpq) -> str:
        parts = [self.power(each, power) for each, power in sorted(monomial)]
        if abs(coefficient) != 1 or not parts:
            parts.insert(0, self.number(abs(coefficient)))
        return "-" * (coefficient < 0) + "*".join(parts)

    def power(self, each: Atom, power: Exponent) -> str:
        if each.kind == "exp":
            return f"exp({self.term(each.args[0] * power)})"
        if power == HALF:
            return f"sqrt({self.term(each.args[0]) if each.kind == 'base' else self.atom(each)})"
        return self.atom(each) if power == 1 else f"{self.atom(each)}**{bracketed(str(power))}"

    def atom(self, each: Atom) -> str:
        args = [self.term(arg) for arg in each.args]
        match each.kind:
            case "variable" | "pi":
                return str(each.label or "pi")
            case "base":
                return bracketed(args[0])
            case "log" if each.args[0].rational is None:
                return f"log(abs({args[0]}))"
            case "polygamma":
                return f"polygamma({each.label}, {args[0]})"
            case "integral":
                return f"integral({args[0]}, {each.label}, {args[1]}, {args[2]})"
        return f"{each.kind}({args[0]})"


def write(term: Term) -> str:
    return Writer().term(term)


def read(text: str) -> Term:
    """A certificate's term. It means whatever this returns: the rules check that it is defined and does its job."""
    return Converter().term(build(text, condition=False))
