"""A claim as LaTeX that needs only amsmath and amssymb, and that the reader takes back."""

from __future__ import annotations

import re
from collections import Counter
from itertools import pairwise

from truncverify.expression.syntax import Syntax, parse, subtrees
from truncverify.reading.claim import ClaimText
from truncverify.reading.latex import symbols
from truncverify.reading.names import Definition, read_definition

_OR, _AND, _NOT, _COMPARISON, _SUM, _PRODUCT, _FRACTION, _POWER, _ATOM = range(9)
_RELATIONS = {"<=": r"\le", ">=": r"\ge", "==": "=", "!=": r"\ne", "<": "<", ">": ">"}
_CONSTANTS = {"pi": r"\pi", "e": "e", "E": "e", "oo": r"\infty", "inf": r"\infty"}
_COMMANDS = {function: name for name, function in symbols.FUNCTION_COMMANDS.items()}
_COMMANDS |= {name: name for name in symbols.FUNCTION_COMMANDS} | {"log2": "log_{2}"}
_TALL = re.compile(r"\\(frac|int|begin|left)")
_MOST_PARTS_IN_EXPONENT = 15


def claim_latex(text: ClaimText) -> str:
    """The statement, its assumptions and the definitions that they use, on one line and without ``$``.

    The statement may also be an expression. Text that cannot be parsed raises InputError.
    """
    statement, assumptions = parse(text.statement), [parse(condition) for condition in text.assume]
    integers = [parse(name) for name in text.integers]
    definitions = _used_definitions(text, [statement, *assumptions])
    printer = _Printer([statement, *assumptions, *integers], definitions)
    latex = printer.at(statement, _OR)
    conditions = [printer.at(name, _SUM) + r" \in \mathbb{Z}" for name in integers]
    conditions += [printer.at(tree, _OR if len(assumptions + integers) == 1 else _AND) for tree in assumptions]
    if conditions:
        # "0 < a, b < 1" has two readings.
        listed = any(_runs_on(*pair) for pair in pairwise(assumptions))
        latex += r" \quad \text{for } " + (r" \text{ and } " if listed else r",\ ").join(conditions)
    if definitions:
        latex += r", \quad \text{where } " + r",\ ".join(map(printer.definition, definitions))
    return latex


def _runs_on(first: Syntax, second: Syntax) -> bool:
    while first.kind == "and":
        first = first.children[-1]
    while second.kind == "and":
        second = second.children[0]
    return first.kind == second.kind == "compare" and first.children[-1].kind == second.children[0].kind == "name"


def _used_definitions(text: ClaimText, trees: list[Syntax]) -> list[Definition]:
    entries = [read_definition(*entry, "define") for entry in text.define.items()]
    entries += [read_definition(*entry, "let") for entry in text.let.items()]
    unused = {("name" if entry.parameters is None else "call", entry.name): entry for entry in entries}
    used = []
    pending: list[tuple[Syntax, tuple[str, ...]]] = [(tree, ()) for tree in trees]
    for tree, parameters in pending:
        for part in sorted(subtrees(tree), key=lambda part: part.offset):
            if (part.kind == "call" or part.text not in parameters) and (part.kind, part.text) in unused:
                used.append(entry := unused.pop((part.kind, part.text)))
                pending.append((parse(entry.text), entry.parameters or ()))
    return used


def _fenced(latex: str, left: str = "(", right: str = ")") -> str:
    return rf"\left{left}{latex}\right{right}" if _TALL.search(latex) else left + latex + right


class _Printer:
    def __init__(self, trees: list[Syntax], definitions: list[Definition]) -> None:
        parts = list(subtrees(*trees, *(parse(entry.text) for entry in definitions)))
        self.functions = {entry.name for entry in definitions if entry.parameters is not None}
        self.given = {name for entry in definitions for name in entry.parameters or [entry.name]}
        self.calls = {part.text for part in parts if part.kind == "call"} - self.functions
        names = {part.text for part in parts if part.kind == "name"} - _CONSTANTS.keys()
        ends = [part.children for part in parts if part.kind in ("sum", "compare", "call")]
        self.alone = {end.text for group in ends for end in group if end.kind == "name"}
        """The names that a reader sees with no bracket after them, and so knows for variables."""
        self.looks = Counter(map(symbols.look, names | self.given | self.functions))

    def at(self, tree: Syntax, needed: int) -> str:
        latex, level = self.spell(tree)
        return latex if level >= needed else _fenced(latex)

    def spell(self, tree: Syntax) -> tuple[str, int]:
        spelling: tuple[str, int] = getattr(self, f"_{tree.kind}")(tree)
        return spelling

    def symbol(self, name: str) -> str:
        alone = self.looks[symbols.look(name)] == 1 and name not in _CONSTANTS and symbols.look(name) != "pi"
        # A plain i could be taken for the imaginary unit.
        return symbols.symbol(name) if alone and name != "i" else symbols.spelled_out(name)

    def definition(self, entry: Definition) -> str:
        head = self.symbol(entry.name)
        if entry.parameters is not None:
            head += f"({', '.join(map(self.symbol, entry.parameters))})"
        latex, level = self.spell(parse(entry.text))
        return f"{head} := {latex}" if level >= _SUM else rf"{head} :\Leftrightarrow {_fenced(latex)}"

    def _number(self, tree: Syntax) -> tuple[str, int]:
        digits, _, exponent = tree.text.replace("_", "").lower().partition("e")
        whole, _, decimals = digits.partition(".")
        digits = (whole.lstrip("0") or "0") + (f".{decimals}" if decimals else "")
        if not exponent:
            return digits, _ATOM
        power = "10^{" + re.sub(r"^\+?(-?)0*(?=.)", r"\1", exponent) + "}"
        return (power, _POWER) if digits == "1" else (rf"{digits} \times {power}", _PRODUCT)

    def _name(self, tree: Syntax) -> tuple[str, int]:
        if tree.text in _CONSTANTS and tree.text not in self.given:
            return r"\exp(1)" if tree.text == "E" and "e" in self.given else _CONSTANTS[tree.text], _ATOM
        latex = self.symbol(tree.text)
        return latex, _POWER if latex.endswith(("'", "*}")) else _ATOM

    def _negate(self, tree: Syntax) -> tuple[str, int]:
        return "-" + self.at(tree.children[0], _POWER), _PRODUCT

    def _power(self, tree: Syntax) -> tuple[str, int]:
        base, exponent = tree.children
        latex = self.at(base, _ATOM)
        if base.kind == "name" and exponent.text == "T":
            # Bare, it would look like a transpose.
            latex = f"({latex})"
        return f"{latex}^{{{self.exponent(exponent)}}}", _POWER

    def exponent(self, tree: Syntax) -> str:
        if tree.kind == "product" and tree.operators[-1] == "/" and tree.operators.count("/") == 1:
            above, level = self.factors(tree.children[:-1], tree.operators[:-1])
            loose = level < _PRODUCT or tree.children[0].text == "diff"
            return f"{_fenced(above) if loose else above}/{self.at(tree.children[-1], _POWER)}"
        return self.at(tree, _SUM)

    def _sum(self, tree: Syntax) -> tuple[str, int]:
        latex = self.at(tree.children[0], _SUM)
        for operator, child in zip(tree.operators, tree.children[1:], strict=True):
            term = self.at(child, _PRODUCT)
            latex += f" {operator} {_fenced(term) if term.startswith('-') else term}"
        return latex, _SUM

    def _product(self, tree: Syntax) -> tuple[str, int]:
        return self.factors(tree.children, tree.operators)

    def factors(self, children: tuple[Syntax, ...], operators: tuple[str, ...]) -> tuple[str, int]:
        sign, last = ("-", children[0].children[0]) if children[0].kind == "negate" else ("", children[0])
        latex, level = self.spell(last)
        if sign and level < _POWER:
            latex, level = _fenced(latex), _ATOM
        for operator, child in zip(operators, children[1:], strict=True):
            if operator == "/":
                latex, level = rf"\frac{{{latex}}}{{{self.at(child, _SUM)}}}", _FRACTION
            else:
                if level < _PRODUCT or (level == _PRODUCT and last is children[0] and last.text == "diff"):
                    latex = _fenced(latex)
                factor = self.at(child, _FRACTION)
                latex, level = latex + self.times(last, child, factor) + factor, _PRODUCT
            last = child
        return (sign + (_fenced(latex) if level < _PRODUCT else latex), _PRODUCT) if sign else (latex, level)

    def times(self, left: Syntax, right: Syntax, latex: str) -> str:
        """A dot wherever two factors side by side could be read another way."""
        last = left.children[-1] if left.kind == "product" else left
        if last.kind == "power" and last.children[1].text == "T":
            return r" \cdot "
        while left.kind in ("power", "product"):
            left = left.children[0 if left.kind == "power" else -1]
        inside = right.children[0] if right.kind == "power" else right
        if left.kind == "name" and latex.startswith(("(", r"\left(")):
            plain = not symbols.usually_a_function(left.text) and left.text in self.alone - self.functions
            return " " if plain and inside.kind == "sum" else r" \cdot "
        unclear = latex[0].isdigit() or (left.kind == "number" and latex.startswith(r"\frac"))
        unclear = unclear or symbols.look(left.text) in ("d", "Delta")
        return r" \cdot " if unclear else " "

    def _compare(self, tree: Syntax) -> tuple[str, int]:
        sides = [self.at(child, _SUM) for child in tree.children]
        links = [f" {_RELATIONS[operator]} {side}" for operator, side in zip(tree.operators, sides[1:], strict=True)]
        if {"<", ">"} <= {operator[0] for operator in tree.operators} or tree.operators.count("!=") > 1:
            return r" \text{ and } ".join(side + link for side, link in zip(sides, links, strict=False)), _AND
        return sides[0] + "".join(links), _COMPARISON

    def _and(self, tree: Syntax) -> tuple[str, int]:
        latex = rf" \text{{ {tree.kind} }} ".join(self.at(child, _NOT) for child in tree.children)
        return latex, _AND if tree.kind == "and" else _OR

    _or = _and

    def _not(self, tree: Syntax) -> tuple[str, int]:
        return r"\neg " + _fenced(self.at(tree.children[0], _OR)), _NOT

    def _conditional(self, tree: Syntax) -> tuple[str, int]:
        rows = []
        while tree.kind == "conditional":
            value, condition, tree = tree.children
            rows.append(rf"{self.at(value, _OR)} & \text{{if }} {self.at(condition, _OR)} \\ ")
        return rf"\begin{{cases}} {''.join(rows)}{self.at(tree, _OR)} & \text{{otherwise}} \end{{cases}}", _SUM

    def _call(self, tree: Syntax) -> tuple[str, int]:
        name = tree.text
        if name == "exp" and name in self.calls and len(tree.children) == 1 and "e" not in self.given:
            return self.exponential(tree.children[0])
        arguments = [self.at(child, _SUM) for child in tree.children]
        listed = _fenced(", ".join(arguments))
        if name in self.functions:
            return self.symbol(name) + listed, _ATOM
        match name, arguments:
            case "sqrt", [inner]:
                return rf"\sqrt{{{inner}}}", _POWER
            case "abs", [inner]:
                # Bars straight around bars would look like a norm.
                inner = _fenced(inner) if tree.children[0].kind == "call" and tree.children[0].text == name else inner
                return _fenced(inner, "|", "|") if "|" not in inner else rf"\left|{inner}\right|", _ATOM
            case "factorial", [inner]:
                return (inner if inner.isalnum() else listed) + "!", _POWER
            case "is_integer", [inner]:
                return inner + r" \in \mathbb{Z}", _COMPARISON
            case "diff", [body, variable, *order]:
                power = f"^{{{order[0]}}}" if order else ""
                operator = rf"\frac{{\mathrm{{d}}{power}}}{{\mathrm{{d}}{variable}{power}}}"
                return operator + _fenced(body, "[", "]"), _PRODUCT
            case "integral", [body, variable, low, high]:
                body = _fenced(body) if tree.children[0].kind in ("sum", "conditional") else body
                return rf"\int_{{{low}}}^{{{high}}} {body} \,\mathrm{{d}}{variable}", _FRACTION
        if name in _COMMANDS:
            return f"\\{_COMMANDS[name]}{listed}", _POWER
        return self.function_symbol(name) + listed, _ATOM

    def exponential(self, tree: Syntax) -> tuple[str, int]:
        # Sized before it is printed, since printing each level twice would take exponential time.
        parts = list(subtrees(tree))
        divisions = sum(part.operators.count("/") for part in parts)
        inline = divisions == 0 or (divisions == 1 and tree.operators[-1:] == ("/",))
        if inline and len(parts) <= _MOST_PARTS_IN_EXPONENT:
            return f"e^{{{self.exponent(tree)}}}", _POWER
        return r"\exp" + _fenced(self.at(tree, _SUM)), _POWER

    def function_symbol(self, name: str) -> str:
        letter = next((letter for letter, function in symbols.FUNCTION_LETTERS.items() if function == name), None)
        if letter is None or letter in self.looks:
            return symbols.spelled_out(name, "operatorname")
        if letter != "phi":
            return f"\\{letter}"
        beside_cdf = "normal_cdf" in self.calls and "Phi" not in self.looks
        return r"\varphi" if beside_cdf else symbols.spelled_out(name, "operatorname")
