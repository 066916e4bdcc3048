"""A wrong bracket misstates a theorem, so the MathML is read back as a person would see it, and evaluated."""

import re
import tomllib
from xml.etree import ElementTree
from zlib import crc32

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from proofs_checks import FOLDERS
from truncverify.expression.syntax import parse
from truncverify.reading.claim import ClaimText
from truncverify.report.html.sheet import Sheet

PRIME = 2**61 - 1
RELATIONS = {"≤": "<=", "≥": ">=", "<": "<", ">": ">", "=": "==", "≠": "!="}


def marks(element):
    """What is visible, left to right. Rows group nothing, because a reader cannot see them."""
    tag, children = element.tag, list(element)
    if tag in ("mi", "mn", "mo", "mtext"):
        return [(tag, element.text.replace("\xa0", " ").strip())]
    if tag == "mfrac":
        return [("fraction", marks(children[0]), marks(children[1]))]
    if tag == "msqrt":
        return [("root", [mark for child in children for mark in marks(child)])]
    if tag == "mtable":
        return [("table", [[marks(cell) for cell in row] for row in children])]
    if tag in ("msub", "msup", "msubsup"):
        kinds = {"msub": ["sub"], "msup": ["sup"], "msubsup": ["sub", "sup"]}[tag]
        return marks(children[0]) + [(kind, marks(child)) for kind, child in zip(kinds, children[1:], strict=True)]
    return [mark for child in children for mark in marks(child)]


def visible(html):
    return marks(ElementTree.fromstring(f"<p>{str(html).replace('<wbr>', '')}</p>"))


def spelled(row):
    """The marks on one line, with braces for whatever is stacked."""
    forms = {"fraction": "{{{}¦{}}}", "root": "√{{{}}}", "sub": "_{{{}}}", "sup": "^{{{}}}"}
    text = ""
    for kind, *parts in row:
        if kind == "table":
            text += "; ".join(" ".join(map(spelled, cells)) for cells in parts[0])
        else:
            text += forms[kind].format(*map(spelled, parts)) if kind in forms else parts[0]
            text += " " * (kind == "mtext")
    return re.sub(r"\{(.)\}", r"\1", text).strip()


def shown(text, display=True, **claim):
    sheet = Sheet(set(), ClaimText(text, **claim)) if claim else Sheet(set())
    return spelled(visible(sheet.formula(text, display=display)))


def opaque(*parts):
    """An operation with no laws at all."""
    return crc32(repr(parts).encode()) ** 2 % PRIME + 2


def quotient(above, below):
    return above * pow(below, PRIME - 2, PRIME) % PRIME


def meaning(tree):
    """A fingerprint that only the laws of + - * / preserve."""
    values = [meaning(child) for child in tree.children]
    if tree.kind == "number":
        digits, _, exponent = tree.text.partition("e")
        return int(digits) * (opaque("power", 10, int(exponent) % PRIME) if exponent else 1) % PRIME
    if tree.kind == "negate":
        return -values[0] % PRIME
    if tree.kind in ("sum", "product"):
        total = values[0]
        for operator, value in zip(tree.operators, values[1:], strict=True):
            results = {"+": total + value, "-": total - value, "*": total * value, "/": quotient(total, value)}
            total = results[operator] % PRIME
        return total
    if tree.kind == "call" and tree.text in ("exp", "expm1"):
        return (opaque("power", opaque("e"), *values) - (tree.text == "expm1")) % PRIME
    if tree.kind == "call" and tree.text == "log1p":
        return opaque("log", (1 + values[0]) % PRIME)
    return opaque(tree.text or tree.kind, *values, *(tree.operators if tree.kind == "compare" else ()))


class Reader:
    """The conventions of printed mathematics. It asserts where a reader would have to guess."""

    def __init__(self, row):
        self.row, self.bars = list(row), 0

    @classmethod
    def read(cls, row):
        reader = cls(row)
        value = reader.clause()
        assert not reader.row
        return value

    def peek(self, index=0):
        mark = self.row[index] if index < len(self.row) else ("end", "")
        return mark[1] if mark[0] in ("mo", "mtext") else mark[0]

    def take(self, *wanted):
        return self.row.pop(0) if self.peek() in wanted else None

    def clause(self):
        parts, words = [self.comparison()], set()
        while word := self.take("and", "or"):
            words.add(word[1])
            parts.append(self.comparison())
        assert len(words) <= 1, "'and' beside 'or'"
        return opaque(words.pop(), *parts) if words else parts[0]

    def comparison(self):
        if self.take("not"):
            assert self.peek() == "("
            return opaque("not", self.atom())
        sides, relations = [self.sum()], []
        while relation := self.take(*RELATIONS):
            relations.append(RELATIONS[relation[1]])
            sides.append(self.sum())
        return opaque("compare", *sides, *relations) if relations else sides[0]

    def sum(self):
        if self.take("{"):
            *rows, (otherwise, _) = self.take("table")[1]
            assert self.peek() in ("end", ")", "|"), "text after cases joins their conditions"
            value = self.read(otherwise)
            for chosen, condition in reversed(rows):
                value = opaque("conditional", self.read(chosen), self.read(condition[1:]), value)
            return value
        total = -self.term() if self.take("−") else self.term()
        while sign := self.take("+", "−"):
            total += self.term() * (1 if sign[1] == "+" else -1)
        return total % PRIME

    def starts_factor(self):
        if self.row[:1] == [("mi", "d")]:
            return False
        return self.peek() in ("mi", "mn", "(", "fraction", "root", "∫") or (self.peek() == "|" and self.opens_bars())

    def opens_bars(self):
        """After a factor, a bar closes if it can and if the bars that follow can still be paired."""
        if not self.bars:
            return True
        depth, count = 0, 0
        for index in range(len(self.row)):
            depth += {"(": 1, ")": -1}.get(self.peek(index), 0)
            if depth < 0:
                break
            count += depth == 0 and self.peek(index) == "|"
        assert (
            count == self.bars
            or self.peek(1) not in ("mi", "mn", "(", "fraction", "root", "∫", "−", "|", "{")
            or (self.row[1] == ("mi", "d"))
        ), "a bar that could open or close"
        return False

    def term(self):
        previous, value = self.peek(), self.factor()
        while True:
            if self.take("/"):
                value = quotient(value, self.factor())
                assert not self.starts_factor(), "a/bc"
                assert self.peek() not in ("⋅", "/"), "a/b⋅c"
            elif self.take("⋅", "×"):
                previous, value = self.peek(), value * self.factor() % PRIME
            elif self.starts_factor():
                assert self.peek() != "mn", "digits that run together"
                assert (previous, self.peek()) != ("mn", "fraction") or self.scripted, "a mixed fraction"
                previous, value = self.peek(), value * self.factor() % PRIME
            else:
                return value

    def factor(self):
        if self.peek() == "fraction" and self.row[0][1][0] == ("mi", "∂"):
            return self.derivative()
        kind, value = self.peek(), self.atom()
        script = self.take("sup", "!")
        if script:
            assert kind not in ("fraction", "root", "∫"), "a power that seems to belong to a part"
            value = opaque("factorial", value) if script[1] == "!" else opaque("power", value, self.read(script[1]))
            assert self.peek() not in ("sup", "!"), "a double superscript"
        self.scripted = bool(script)
        return value

    def derivative(self):
        _, above, below = self.take("fraction")
        order = [self.read(above[1][1])] if above[1:] and above[1][0] == "sup" else []
        inside = above[1 + len(order) :]
        variable = self.read(below[1 : len(below) - len(order)])
        return opaque("diff", self.read(inside) if inside else self.term(), variable, *order)

    def enclosed(self, closing, bars):
        outer, self.bars = self.bars, bars
        values = [self.clause()]
        while self.take(","):
            values.append(self.clause())
        assert self.take(closing)
        self.bars = outer
        return values

    def atom(self):
        kind, (_, *parts) = self.peek(), self.row.pop(0)
        if kind == "(":
            (value,) = self.enclosed(")", 0)
            return value
        if kind == "|":
            return opaque("abs", *self.enclosed("|", self.bars + 1))
        if kind == "fraction":
            return quotient(*map(self.read, parts))
        if kind == "root":
            return opaque("sqrt", self.read(parts[0]))
        if kind == "∫":
            low, high, body = self.read(self.take("sub")[1]), self.read(self.take("sup")[1]), self.term()
            assert self.row.pop(0) == ("mi", "d")
            return opaque("integral", body, opaque(self.take("mi")[1]), low, high)
        if kind == "mn":
            return int(parts[0])
        assert kind == "mi"
        name = parts[0] + (spelled(index[1]) if (index := self.take("sub")) else "")
        if not self.take("("):
            return opaque(name)
        arguments = self.enclosed(")", 0)
        return opaque("power", opaque("e"), *arguments) if name == "exp" else opaque(name, *arguments)


def filled(forms, *parts):
    return st.builds(lambda form, *texts: form.format(*texts), st.sampled_from(forms), *parts)


def larger(inner):
    # Half of the operands go without brackets, so that long chains and bare signs occur.
    operand = st.one_of(inner, inner.map("({})".format))
    unary = ["-{}", "sqrt({})", "abs({})", "exp({})", "expm1({})", "log1p({})", "log({})", "factorial({})"]
    binary = ["{} + {}", "{} - {}", "{}*{}", "{}*{}", "{}/{}", "{}/{}", "{}**{}", "max({}, {})"]
    return st.one_of(
        filled([*unary, "diff({}, x)", "diff({}, x, 2)"], operand),
        filled(binary, operand, operand),
        filled(binary, operand, operand),
        filled(["integral({}, t, {}, {})", "({} if {} < 1 else {})"], operand, operand, operand),
    )


VALUES = st.recursive(st.sampled_from(["x", "y", "b1", "lo", "2", "37", "1e-9", "3e4"]), larger, max_leaves=9)
CONDITIONS = st.recursive(
    filled(["{} <= {}", "{} != {}", "0 < {} >= {}", "{} == {}"], VALUES, VALUES),
    lambda inner: filled(
        ["{} and {}", "{} or {}", "({}) and ({})", "not {} or {}", "not ({} and {})", "({} if x > 0 else {})"],
        inner,
        inner,
    ),
    max_leaves=3,
)


def reads_back(text, display):
    return Reader.read(visible(Sheet(set()).formula(text, display=display))) == meaning(parse(text))


@settings(max_examples=1200, derandomize=True, deadline=None, database=None)
@given(st.one_of(VALUES, CONDITIONS))
def test_what_is_shown_reads_back_as_what_was_written(text):
    assert reads_back(text, display=True)
    assert reads_back(text, display=False)


FORMS = [
    *("{} + y", "y + {}", "{} - y", "y - {}", "{}*y", "y*{}", "2*{}", "{}*2", "{}/y", "y/{}", "y/{}*x", "y/2/{}"),
    *("-{}", "-{}*y", "{}**2", "2**{}", "sqrt({})", "abs({})", "exp({})", "expm1({})", "log1p({})", "factorial({})"),
    *("diff({}, x)", "integral({}, t, 0, 1)", "max({}, y)", "{} if x < 1 else y", "y if x < 1 else {}"),
]


@pytest.mark.parametrize("outer", FORMS)
def test_every_nesting_of_three_forms_reads_back(outer):
    for middle in FORMS:
        for inner in FORMS:
            text = outer.format(f"({middle.format('(' + inner.format('b1') + ')')})")
            assert reads_back(text, display=True), text
            assert reads_back(text, display=False), text


@pytest.mark.parametrize(
    ("text", "other"),
    [("(x + y)*b1", "x + y*b1"), ("(-x)**2", "-x**2"), ("x - (y - 2)", "x - y - 2"), ("(x**y)**2", "x**y**2")],
)
def test_the_reader_notices_a_missing_bracket(text, other):
    assert Reader.read(visible(Sheet(set()).formula(other, display=True))) != meaning(parse(text))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("((x))", "x"),
        ("(a + b)/(c - d)", "{a+b¦c−d}"),
        ("L/2*(x1 - x2)**2", "{L¦2}(x_1−x_2)^2"),
        ("a*b/c/d", "{ab¦cd}"),
        ("-a/b + (c*d)", "−{a¦b}+cd"),
        ("-(a*b)", "−ab"),
        ("a - -b", "a−(−b)"),
        ("(a - b) + (b - c)", "(a−b)+(b−c)"),
        ("x**(a + b)", "x^{a+b}"),
        ("x**(1/2)", "x^{1/2}"),
        ("(a/b)**2", "({a¦b})^2"),
        ("sqrt(a + b)*abs(c - d)", "√{a+b}|c−d|"),
        ("g*(m - s)", "g⋅(m−s)"),
        ("2*(m - s)", "2(m−s)"),
        ("2*3*(1/2)", "2⋅3⋅{1¦2}"),
        ("lo*hi", "lo⋅hi"),
        ("(x + 1) <= (2*y)", "x+1≤2y"),
        ("2.50e-03 + .5 + 1_000", "2.50×10^{−3}+0.5+1000"),
        ("sigma_x**2*alpha1*eps*Fstar", "σ_x^2α_1εF^*"),
        ("normal_cdf(x) - sigmoid(pi) + gamma(gamma)", "Φ(x)−σ(π)+Γ(γ)"),
        ("diff(phi, x, 2)", "{∂^2ϕ¦∂x^2}"),
        ("diff(x**2, x)*y", "({∂¦∂x}x^2)y"),
        ("integral(t + 1, t, -oo, b)", "∫_{−∞}^b(t+1)dt"),
        ("1 if x < 0 else 2 if x < 1 else 3", "{1 if x<0; 2 else if x<1; 3 otherwise"),
        ("is_integer(n + 1)", "n+1∈ℤ"),
    ],
)
def test_notation_has_no_needless_bracket(text, expected):
    assert shown(text) == expected


@pytest.mark.parametrize(
    ("text", "claim", "expected"),
    [
        ("b1 < b_1", {}, "b1<b_1"),
        ("alpha < α", {}, "alpha<α"),
        ("sigma*sigmoid(x) > 0", {}, "σsigmoid(x)>0"),
        ("phi < normal_pdf(x)", {}, "ϕ<normal_pdf(x)"),
        ("e < exp(x) + E", {"let": {"e": "2"}}, "e<exp(x)+E"),
        ("oo < 3", {"let": {"oo": "2"}}, "oo<3"),
        ("sqrt(x) < gamma(x)", {"define": {"sqrt(x)": "x", "gamma(x)": "x"}}, "sqrt(x)<γ(x)"),
        ("log(x) < log1p(x)", {"define": {"log(x)": "x"}}, "log(x)<log1p(x)"),
        ("K < logistic_K(a, 2)", {"let": {"K": "logistic_K(a, b)"}}, "K<K(a,2)"),
        ("K < logistic_K(a, 2)", {"let": {"K": "2*a"}}, "K<logistic_K(a,2)"),
        ("K(a, b) < logistic_K(a, b)", {"define": {"K(a, b)": "logistic_K(b, a)"}}, "K(a,b)<logistic_K(a,b)"),
    ],
)
def test_different_things_never_share_a_symbol(text, claim, expected):
    assert shown(text, **claim) == expected


def test_lines_break_only_between_clauses_and_outermost_terms():
    html = Sheet(set()).formula("a + b*(c + d) <= f - g", display=True)
    assert [spelled(visible(piece)) for piece in re.findall("<math.*?</math>", html)] == ["a", "+b⋅(c+d)", "≤f", "−g"]


@pytest.mark.parametrize("form", ["exp({})", "exp(2**{})", "x**{}", "abs({})", "1/({})", "diff({}, x)"])
def test_the_deepest_formulas_are_typeset(form):
    text = "x"
    for _ in range(29 if "2**" in form else 59):
        text = form.format(text)
    assert "<math" in Sheet(set()).formula(text)


def test_every_backticked_formula_in_the_papers_summaries_is_typeset():
    papers = [tomllib.loads((folder / "paper.toml").read_text(encoding="utf-8")) for folder in FOLDERS]
    summaries = [Sheet(set()).prose(result["summary"]) for paper in papers for result in paper["result"]]
    assert any("<math" in html for html in summaries)
    assert not any("<code" in html for html in summaries)
