"""The values in a parsed formula, as text in the claim language. Where there are two readings, it says so."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial

from truncverify.expression.build import MAX_DERIVATIVE_ORDER, build
from truncverify.expression.syntax import MAX_NESTING
from truncverify.formulas import FORMULAS
from truncverify.reading import wording
from truncverify.reading.latex import vocabulary as known
from truncverify.reading.latex.ambiguities import (
    refuse_hidden_groups,
    refuse_juxtaposition,
    refuse_label,
    refuse_operator,
)
from truncverify.reading.latex.applying import (
    Function,
    bare_argument,
    function_of,
    is_function_command,
    refuse_open_slash,
)
from truncverify.reading.latex.calculus import Calculus, Factors, operand_of
from truncverify.reading.latex.naming import Naming, is_bracket
from truncverify.reading.latex.spans import TOO_DEEP
from truncverify.reading.latex.tokens import Node, Token
from truncverify.reading.signs import evidently_nonnegative
from truncverify.reading.wording import ATOM, ONE, ZERO, Text, call, choice, compare, infix, negative, power

# What may follow what: (x)_+^2 and n!^2.
_SCRIPT_PAIRS = {("script", "POSITIVE_PART"), ("script", "BANG")}
_SPELLED_OUT: dict[str, Callable[[Text], Text]] = {
    "sgn": wording.sign,
    "relu": lambda x: call("max", x, ZERO),
    "logit": lambda p: call("log", infix(p, "/", infix(ONE, "-", p))),
    **{name: partial(wording.quotient, name) for name in wording.QUOTIENTS},
}
_WHOLE_OR_PART = "this may apply to the whole or to its last part; write brackets"
_PAIRS = {"(": ")", "[": "]", "{": "}", "|": "|"}


class Terms:
    """``formula`` reads a node that may be a condition."""

    def __init__(self, naming: Naming, formula: Callable[[Node], Text]) -> None:
        self.naming, self.formula = naming, formula
        self.calculus = Calculus(self)
        self.assumed: list[str] = []
        """The assumptions, wherever their names mean what they do in the statement."""
        self._depth = 0

    @contextmanager
    def nested(self, node: Node) -> Iterator[None]:
        self._depth += 1
        if self._depth > MAX_NESTING:
            raise node.error(TOO_DEEP)
        yield
        self._depth -= 1

    def sum(self, node: Node) -> Text:
        if node.kind != "sum":
            raise node.error("a number is needed here, not a condition")
        total, minus = None, False
        for child in node.children:
            if child.kind == "SIGN":
                if child.token.text not in "+-":
                    raise child.error(r"a set is read only after \in")
                minus ^= child.token.text == "-"
                continue
            if len(node.children) > 1:
                refuse_hidden_groups(child.children[:1])
            term = self.term(child.children)
            total = infix(total, "-" if minus else "+", term) if total else negative(term) if minus else term
            minus = False
        assert total
        return total

    def term(self, factors: Factors) -> Text:
        if len(factors) > 1:
            refuse_hidden_groups(factors)
        product, count = self.operand(factors)
        divided = False
        while count < len(factors):
            left, operator = factors[count - 1], factors[count]
            if operator.kind == "factor":
                refuse_juxtaposition(left, operator, factors[count + 1 :], divided)
                refuse_operator(left, operator, self.naming)
            elif divided and operator.token.text == "/":
                raise operator.error(r"a/b/c may be (a/b)/c or a/(b/c); write \frac")
            count += operator.kind == "OPERATOR"
            sign = factors[count].token.text if factors[count].kind == "SIGN" else ""
            if sign not in "+-":
                raise factors[count].error(r"a set is read only after \in")
            value, used = self.operand(factors[count + bool(sign) :])
            divided = operator.kind == "OPERATOR" and operator.token.text == "/"
            if divided:
                self.calculus.refuse_loose_end(factors[count + bool(sign) :][:used])
            product = infix(product, "/" if divided else "*", negative(value) if sign == "-" else value)
            count += bool(sign) + used
        return product

    def operand(self, factors: Factors) -> tuple[Text, int]:
        """The first factor with the arguments that it takes, and how many factors that is."""
        first, atom = factors[0], factors[0].children[0]
        with self.nested(first):
            if atom.kind == "FUNCTION":
                return self.applied(Function(atom.token.text), factors)
            if atom.kind == "SERIES":
                return self.calculus.series(factors)
            if atom.kind == "integral":
                if first.children[1:]:
                    raise first.children[1].error(_WHOLE_OR_PART)
                return self.calculus.integral(factors)
            if atom.kind == "INDICATOR":
                return self.indicator(factors)
            if atom.kind == "fraction" and (derivative := self.calculus.derivative(factors)):
                return derivative
            if atom.kind == "SYMBOL" and len(factors) > 1 and is_bracket(factors[1]):
                function = None if self.index(atom.token) else function_of(first, factors[1], self.naming)
                if function:
                    return self.applied(function, factors)
            scripts = first.children[1:]
            if atom.kind == "bracket" and atom.token.text == "[" and "POSITIVE_PART" in (part.kind for part in scripts):
                return self.scripted(self.bracket(atom, as_group=True), first, scripts), 1
            return self.scripted(self.atom(atom), first, scripts), 1

    def scripted(self, value: Text, factor: Node, scripts: Factors) -> Text:
        atom = factor.children[0]
        kinds = [script.token.kind for script in scripts]
        if kinds == ["SUPERSCRIPT", "POSITIVE_PART"] and scripts[1].token.text == "_":
            # TeX sets (x)^2_+ exactly as (x)_+^2.
            scripts = scripts[::-1]
        if scripts and atom.kind == "group":
            refuse_hidden_groups([factor])
        if scripts and (
            atom.kind in ("fraction", "cases") or (atom.kind == "group" and len(atom.inside[0].factors) > 1)
        ):
            raise scripts[0].error(_WHOLE_OR_PART)
        for previous, script in zip((atom, *scripts), scripts, strict=False):
            if previous is not atom and (script.kind, previous.kind) not in _SCRIPT_PAIRS:
                raise script.error("two of these in a row have more than one reading; write brackets")
            if script.kind == "BANG":
                value = call("factorial", value)
            elif script.kind == "PERCENT":
                value = infix(value, "/", Text("100"))
            elif script.kind == "POSITIVE_PART" and atom.kind == "bracket":
                value = call("max", value, ZERO)
            elif script.token.kind == "SUPERSCRIPT":
                refuse_label(factor, script, self.naming)
                exponent = self.sum(script.inside[0])
                euler = value.text == "e" and "e" not in self.naming.values
                value = call("exp", exponent) if euler else power(value, exponent)
            else:
                raise script.error("a subscript is read only on a letter, a logarithm, an integral or a sum")
        return value

    def atom(self, atom: Node) -> Text:
        match atom.kind:
            case "NUMBER":
                return Text(atom.token.text)
            case "SYMBOL":
                return self.variable(atom.token)
            case "bracket":
                return self.bracket(atom)
            case "group" if len(atom.inside) == 1:
                return self.formula(atom.inside[0])
            case "group":
                return self.ratio(atom.inside[1].token.text, self.sum(atom.inside[0]), self.sum(atom.inside[2]))
            case "fraction":
                return self.ratio(atom.token.text, *map(self.argument, atom.children[1:]))
            case "root":
                return self.root(*map(self.argument, atom.children[:0:-1]))
            case "cases":
                return self.cases(atom)
            case "DOTS":
                raise atom.error("dots leave terms out; write them all")
        raise atom.error(r"a set is read only after \in")

    def argument(self, group: Node) -> Text:
        return self.sum(group.inside[0]) if len(group.inside) == 1 else self.atom(group)

    def index(self, token: Token) -> Text | None:
        value = self.calculus.indices.get(self.naming.name(token))
        return None if value is None else Text(str(value), ATOM if value >= 0 else wording.PRODUCT)

    def variable(self, token: Token) -> Text:
        symbol, naming, indices = token.symbol, self.naming, self.calculus.indices
        if value := self.index(token):
            return value
        if symbol.index in indices:
            token = replace(token, symbol=replace(symbol, index=str(indices[symbol.index]).replace("-", "minus_")))
        elif any(name in symbol.index for name in indices):
            raise token.error("inside a sum, a subscript may be its index or a number, and nothing more")
        name = naming.name(token)
        if name in naming.functions and name not in naming.values | naming.parameters:
            raise token.error(f"'{token.text}' is defined as a function, so it needs arguments in brackets")
        if symbol.primes and name not in naming.values and naming.name(token, primes=False) in naming.values:
            raise token.error(r"a prime on a defined name may be a derivative or a new variable; write \frac{d}{dx}")
        if symbol.font == "upright" and name in ("d", "i"):
            raise token.error(f"an upright {name} is not a variable; a claim is about real numbers")
        if name == "i" and not symbol.font and name not in naming.constrained | naming.values | naming.parameters:
            raise token.error("i may be the imaginary unit or a variable; for a variable, state its range")
        if (symbol.font == "operator" or (symbol.font == "upright" and name in FORMULAS)) and name not in naming.values:
            raise token.error(f"{name} is a function that is unknown, or that needs its argument in brackets")
        return call("exp", ONE) if symbol.font == "upright" and name == "e" in naming.values else Text(name)

    def entries(self, bracket: Node) -> tuple[Node, ...]:
        if _PAIRS[bracket.token.text] != bracket.children[-1].token.text:
            raise bracket.children[-1].error(f"this does not match the '{bracket.token.text}' that it closes")
        return bracket.inside

    def bracket(self, bracket: Node, *, as_group: bool = False) -> Text:
        inner, *others = self.entries(bracket)
        if others:
            raise others[0].error(r"a list is read only after a function or \in")
        if bracket.token.text == "|":
            if inner.atom and inner.atom.kind == "bracket" and inner.token.text == "|":
                raise bracket.error(f"|| {known.REFUSALS['‖']}")
            return call("abs", self.sum(inner))
        if bracket.token.text != "(" and inner.is_single and not as_group:
            raise bracket.error("these brackets around one symbol may mean its whole or its fractional part")
        value = self.formula(inner)
        return Text(value.at(ATOM), inner=value.inner or value.text)

    def ratio(self, kind: str, top: Text, bottom: Text) -> Text:
        return wording.binomial(top, bottom) if kind == "binom" else infix(top, "/", bottom)

    def root(self, radicand: Text, degree: Text | None = None) -> Text:
        if degree is None or degree.text == "2":
            return call("sqrt", radicand)
        exponent = infix(ONE, "/", degree)
        if (
            not degree.text.isdigit()
            or degree.text[-1] in "02468"
            or evidently_nonnegative(radicand.text, self.assumed)
        ):
            return power(radicand, exponent)
        # An odd root of a negative number exists, though the power does not.
        mirrored = negative(power(negative(radicand), exponent))
        return choice(power(radicand, exponent), compare(radicand, ">=", ZERO), mirrored)

    def cases(self, cases: Node) -> Text:
        result = wording.UNDEFINED
        for row in reversed(cases.inside):
            value, mark, condition = row.children[:3]
            if mark.kind == "OTHERWISE" and row is not cases.inside[-1]:
                raise mark.error("'otherwise' must be the last case")
            text = self.formula(value)
            result = text if mark.kind == "OTHERWISE" else choice(text, self.formula(condition), result)
        return result

    def indicator(self, factors: Factors) -> tuple[Text, int]:
        scripts = factors[0].children[1:]
        holder = scripts[0] if len(scripts) == 1 and scripts[0].token.kind == "SUBSCRIPT" else None
        if not scripts and len(factors) > 1 and is_bracket(factors[1]) and len(factors[1].children) == 1:
            holder = factors[1].children[0]
        if holder and len(holder.inside) == 1 and scripts and (member := _member_of(holder.inside[0], factors[1:])):
            return choice(ONE, self.formula(member), ZERO), 2
        if not holder or len(holder.inside) != 1:
            raise factors[0].error(r"an indicator is read with its condition, as in \mathbb{1}\{x > 0\}")
        return choice(ONE, self.formula(holder.inside[0]), ZERO), 1 if scripts else 2

    def whole(self, node: Node) -> int | None:
        text = self.sum(node).text
        if any(character.isalpha() for character in text):
            return None
        value = build(text)
        return int(value.value) if value.op == "number" and value.value.denominator == 1 else None

    def inner(self, factor: Node) -> list[Text]:
        return [self.sum(entry) for entry in self.entries(factor.children[0])]

    def applied(self, function: Function, factors: Factors) -> tuple[Text, int]:
        head, rest, name = factors[0], operand_of(factors[0], factors[1:]), function.name
        command = head.children[0].kind == "FUNCTION" and name not in ("erf", "erfc")
        scripts = {script.token.kind: script for script in head.children[1:] if not function.labelled}
        base, exponent = scripts.pop("SUBSCRIPT", None), scripts.pop("SUPERSCRIPT", None)
        if scripts or len(head.children) - 1 > bool(base) + bool(exponent) + function.labelled:
            raise head.error(f"{name} needs an argument")
        if base and name != "log":
            raise base.error(f"{name} with a subscript cannot be read; state the bound at every point")
        if exponent and exponent.inside[0].token.text in ("-", "("):
            raise exponent.error(r"this may be an inverse function or a power; write \arcsin or the like, or \frac")
        if is_bracket(rest[0]):
            arguments, count, after = self.inner(rest[0]), 1, rest[0].children[1:]
            if after and (
                exponent or (command and len(arguments) == 1 and not rest[0].children[0].inside[0].is_single)
            ):
                raise after[0].error(f"this may apply to the {name} or to its argument; write more brackets")
        else:
            value, count = self.bare(name, rest)
            arguments, after = [value], ()
        value = self.call(function, arguments, head)
        if base:
            radix = self.sum(base.inside[0])
            if radix.text != "e" or "e" in self.naming.values:
                value = call("log2", *arguments) if radix.text == "2" else infix(value, "/", call("log", radix))
        if exponent:
            value = power(value, self.sum(exponent.inside[0]))
        return self.scripted(value, rest[0], after), count + 1

    def bare(self, name: str, factors: Factors) -> tuple[Text, int]:
        """An argument without brackets."""
        value, count = self.operand(factors)
        self.calculus.refuse_loose_end(factors[:count])
        closed = factors[0].children[0].kind == "group" and not factors[0].children[1:]
        if is_function_command(factors[0]):
            if count < len(factors) and factors[count].kind == "factor" and not is_function_command(factors[count]):
                bare_argument(name, factors[count - 1 :])
        elif not closed and count == 1 and (count := bare_argument(name, factors)) > 1:
            value = self.term(factors[:count])
        elif not closed:
            bare_argument(name, factors[count - 1 :])
        if not closed:
            refuse_open_slash(name, factors[:count], factors[count:])
        return value, count

    def call(self, function: Function, arguments: list[Text], head: Node) -> Text:
        name, naming = function.name, self.naming
        if function.derivative:
            parameters = naming.functions[name] if function.own else ("t",)
            if len(parameters) != 1 or len(arguments) != 1:
                raise head.error(r"a prime is read only on a function of one variable; write \frac{d}{dx}")
            variable, order = Text(parameters[0]), [Text(str(function.derivative))] * (function.derivative > 1)
            slope = call("diff", self.call(replace(function, derivative=0), [variable], head), variable, *order)
            if function.derivative > MAX_DERIVATIVE_ORDER:
                raise head.error(f"the order must be a whole number from 0 to {MAX_DERIVATIVE_ORDER}")
            name = f"{name}_d{function.derivative}"
            while name in naming.functions:
                name += "_"
            naming.let[f"{name}({variable.text})"] = slope.text
            return call(name, *arguments)
        if function.own:
            return call(name, *arguments)
        name = known.FUNCTIONS.get(name, name)
        if name in naming.functions and name != head.token.text:
            raise head.error(f"this is the built-in {name}, which a definition of the same name hides; rename that")
        if name in _SPELLED_OUT:
            if len(arguments) != 1:
                raise head.error(f"{name} takes 1 argument")
            return _SPELLED_OUT[name](*arguments)
        return call(name, *arguments)


def _member_of(domain: Node, rest: Factors) -> Node | None:
    """The condition in ``1_{[0, 1]}(x)``."""
    if not (domain.atom and domain.atom.kind == "bracket" and len(domain.atom.inside) > 1):
        return None
    if not (rest and is_bracket(rest[0]) and len(rest[0].children) == 1 == len(rest[0].children[0].inside)):
        return None
    relation = Node("RELATION", replace(domain.token, kind="RELATION", text="in"))
    return Node("comparison", domain.token, (rest[0].children[0].inside[0], relation, domain))
