"""Text in the claim language, put together with the brackets that it needs."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass

from truncverify.errors import InputError
from truncverify.expression.syntax import MAX_LENGTH

CONDITIONAL, OR, AND, NOT, COMPARISON, SUM, PRODUCT, POWER, ATOM = range(9)
QUOTIENTS = {"cot": ("cos", "sin"), "sec": ("", "cos"), "csc": ("", "sin")}
QUOTIENTS |= {"coth": ("cosh", "sinh"), "sech": ("", "cosh"), "csch": ("", "sinh")}
_LEVELS = {"or": OR, "and": AND, "+": SUM, "-": SUM, "*": PRODUCT, "/": PRODUCT}


@dataclass(frozen=True)
class Text:
    text: str
    level: int = ATOM
    """How tightly its outermost operation binds."""
    inner: str = ""
    """The same without its outer brackets, where those were the author's own."""

    def __post_init__(self) -> None:
        if len(self.text) > MAX_LENGTH:
            raise InputError(f"written out, this is longer than {MAX_LENGTH:,} characters")

    def at(self, level: int) -> str:
        return self.text if self.level >= level else f"({self.text})"


ZERO, ONE, UNDEFINED = Text("0"), Text("1"), Text("0/0", PRODUCT)


def infix(left: Text, operator: str, right: Text) -> Text:
    level, gap = _LEVELS[operator], "" if operator in "*/" else " "
    return Text(f"{left.at(level)}{gap}{operator}{gap}{right.at(level + 1)}", level)


def joined(operator: str, parts: Iterable[Text]) -> Text:
    result, *rest = parts
    for part in rest:
        result = infix(result, operator, part)
    return result


def negative(value: Text) -> Text:
    return Text("-" + value.at(PRODUCT), PRODUCT)


def power(base: Text, exponent: Text) -> Text:
    return Text(f"{base.at(ATOM)}**{exponent.at(ATOM)}", POWER)


def call(name: str, *arguments: Text) -> Text:
    return Text(f"{name}({', '.join(argument.inner or argument.text for argument in arguments)})")


def compare(*parts: Text | str) -> Text:
    """Sides, with the relations between them."""
    return Text(" ".join(part if isinstance(part, str) else part.at(SUM) for part in parts), COMPARISON)


def negation(condition: Text) -> Text:
    return Text("not " + condition.at(NOT), NOT)


def choice(value: Text, condition: Text, otherwise: Text) -> Text:
    return Text(f"{value.at(OR)} if {condition.at(OR)} else {otherwise.text}", CONDITIONAL)


def equivalence(left: Text, right: Text) -> Text:
    return choice(right, left, negation(right))


def sign(value: Text) -> Text:
    return choice(ONE, compare(value, ">", ZERO), choice(negative(ONE), compare(value, "<", ZERO), ZERO))


def quotient(name: str, value: Text) -> Text:
    """A function such as cot, which the claim language writes as a quotient."""
    above, below = QUOTIENTS[name]
    return infix(call(above, value) if above else ONE, "/", call(below, value))


def binomial(top: Text, bottom: Text) -> Text:
    """It is 0, not undefined, where more is chosen than there is."""
    if bottom.text.isdigit() and len(bottom.text) <= 2:
        falling = [infix(top, "-", Text(str(step))) if step else top for step in range(int(bottom.text))]
        return infix(joined("*", falling or [ONE]), "/", call("factorial", bottom))
    factorials = [call("factorial", part) for part in (top, bottom, infix(top, "-", bottom))]
    ratio = infix(factorials[0], "/", joined("*", factorials[1:]))
    outside = infix(compare(bottom, "<", ZERO), "or", compare(bottom, ">", top))
    counting = [outside, compare(top, ">=", ZERO), call("is_integer", top), call("is_integer", bottom)]
    return choice(ZERO, joined("and", counting), ratio)
