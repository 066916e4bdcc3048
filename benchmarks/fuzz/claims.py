"""Random claims that are often true and often only just, since nothing is learned from one that is plainly false."""

import ast
import re
import tomllib
from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from itertools import islice
from pathlib import Path
from random import Random

from judge import FUNCTIONS, Reading, Undefined, Unknown, exact_text, parse, real, status, variables
from mpmath import mp
from points import candidates

NUMBERS = ("0", "1", "1", "2", "2", "3", "4", "1/2", "1/2", "1/3", "3/2", "1/10", "-1", "-1", "-2", "-1/2")
RELATIONS = ("<", "<=")
_COMMON = ("exp", "exp", "log", "log", "sqrt", "abs", "sin", "atan", "gamma", "digamma")
_COUPLINGS = "x < y; x <= y; x + y <= 1; x*y >= 1; x**2 + y**2 <= 1; x + y == 1; y == x**2; x != y; y <= exp(x)"
_COUPLINGS += "; abs(x - y) <= 1; x*y == 1; x >= y*log(y); x < 0 or y > 1; 1/x > y; sqrt(x) <= y; x*y > 0; x >= y + 1"
# Each is a statement about U and V, which stand for any expressions, and what it assumes.
_LEMMAS = """
exp(U) >= 1 + U
log(U) <= U - 1; U > 0
log(1 + U) >= U/(1 + U); U > -1
U*log(U/V) >= U - V; U > 0; V > 0
U**2 + V**2 >= 2*U*V
sqrt(U*V) <= (U + V)/2; U >= 0; V >= 0
sqrt(U**2) == abs(U)
abs(U + V) <= abs(U) + abs(V)
max(U, V) - min(U, V) == abs(U - V)
sin(U) <= U; U >= 0
cos(U) >= 1 - U**2/2
sin(U) + cos(U) < 1415/1000
sin(x)*(1 + cos(x)) <= 13/10 + V**2
cos(sin(x)) > sin(cos(x))
sin(x)**2*cos(x) < 2/5; x > V
tan(U) >= U; 0 <= U < 3/2
asin(U) >= U; 0 <= U <= 1
acos(U) >= 1 - U; -1 <= U <= 1
atan(U) + atan(1/U) == pi/2; U > 0
asin(sin(U)) == U; -3/2 <= U <= 3/2
atanh(U) >= U >= tanh(U); 0 <= U < 1
cosh(U) <= exp(U**2/2)
(1 + U)**V >= 1 + U*V; U > -1; V >= 1
U**V <= 1; 0 <= U <= 1; V >= 0
(U**2)**V == U**(2*V); U > 0
U**U >= U; U > 0
(U*V)**(1/3) == U**(1/3)*V**(1/3); U >= 0; V >= 0
log(U*V) == log(U) + log(V); U > 0; V > 0
normal_cdf(-U) < normal_pdf(U)/U; U > 0
erfc(U) <= exp(-U**2); U >= 0
gamma(U + 1) == U*gamma(U); U > 0
gamma(U) > 0; U > 0
gamma(U) >= 1; U >= 2
digamma(U) < log(U) - 1/(2*U); U > 0
digamma(U + 1) > digamma(U); U > 0
loggamma(U) > (U - 1/2)*log(U) - U + log(2*pi)/2; U > 0
factorial(U) >= (U/E)**U; U >= 1
softplus(U) > max(U, 0)
U*(U - 1) >= 0; is_integer(U)
U >= 1; U > 0; is_integer(U)
(-1)**U <= 1; is_integer(U)
diff(abs(x)*x, x) >= 0
diff(U**2 + max(x, 0)**2, x) >= 2*U*diff(U, x)
integral(exp(-U*t), t, 0, oo) == 1/U; U > 0
integral(1/t, t, U, V) <= (V - U)/U; 0 < U <= V
integral(t**U, t, 0, 1) == 1/(U + 1); U > -1
integral(exp(-t**2), t, 0, U) <= U; U >= 0
"""


class Generator:
    def __init__(self, random: Random) -> None:
        self.random, self.pick = random, random.choice
        self.names = ["x", "y", "z"][: self.pick([1, 1, 1, 2, 2, 3])]
        self.polynomial = random.random() < 0.25

    def expression(self, depth: int, names: list[str] | None = None) -> str:
        names = names or self.names
        if depth <= 0:
            return self.pick(names) if self.random.random() < 0.75 else f"({self.pick(NUMBERS)})"
        a, b, c = (self.expression(depth - self.pick(drops), names) for drops in ([1], [1, 2], [2]))
        forms = [f"({a} + {b})", f"({a} - {b})", f"({a}*{b})", f"({a}**{self.pick('2223')})"] * 3
        forms += [
            f"abs({a})",
            f"min({a}, {b})",
            f"max({a}, {b})",
            f"({a} if {c} {self.relation()} {self.number()} else {b})",
        ]
        if not self.polynomial:
            forms += [f"{self.pick(kinds)}({a})" for kinds in (FUNCTIONS, _COMMON) for _ in range(6)]
            forms += [f"({a}/{b})", f"({a}/(1 + {b}**2))", f"({a}**{b})", f"({a}**({self.number()}))"] * 2
            forms += [f"diff({a}, {self.pick(self.names)}, {self.pick('112')})"] * ("t" not in names)
            if "t" not in names and self.random.random() < 0.7:
                body = self.expression(min(depth, 2), ["t", "t", *names])
                forms.append(f"integral({body}, t, {self.number()}, {self.pick([c, c, 'oo'])})")
        return self.pick(forms)

    def number(self) -> str:
        return self.pick(NUMBERS)

    def relation(self) -> str:
        return self.pick(RELATIONS)

    def range_of(self, name: str) -> list[str]:
        low, high = sorted([self.pick(["0", self.number()]), self.number()], key=Fraction)
        above, below = f"{low} {self.relation()} {name}", f"{name} {self.relation()} {high}"
        return self.pick([[], [above], [above], [below], *[[above, below]] * 3 * (low != high)])

    def claim(self, statement: str, assume: list[str]) -> dict:
        return tidied({"statement": statement, "assume": assume, "integers": self.pick([[]] * 7 + [self.names[:1]])})

    def domain(self) -> list[str]:
        assume = [part for name in self.names for part in self.range_of(name)]
        if len(self.names) > 1 and self.random.random() < 0.6:
            assume += self.random.sample(_COUPLINGS.split("; "), self.pick([1, 1, 2]))
        return assume

    def lemma(self) -> dict:
        values = {"U": self.expression(self.pick([0, 0, 1, 1, 2])), "V": self.expression(self.pick([0, 1]))}
        line = re.sub("[UV]", lambda match: values[match[0]], self.pick(_LEMMAS.strip().splitlines()))
        statement, *needs = line.split("; ")
        return self.claim(statement, [*self.pick([[], self.domain()]), *needs])

    def samples(self, claim: dict, text: str) -> list[tuple]:
        """Values of an expression at admissible points, the least first, each with its point."""
        found = []
        for point in islice(candidates(claim, self.random), 12 if "integral" in text else 60):
            if status(claim | {"statement": "0 < 1"}, point, hasty=True) == "holds":
                with suppress(Undefined, Unknown, OverflowError), mp.workdps(80):
                    values = {name: Fraction(each) for name, each in point.items()}
                    found.append((real(Reading().value(parse(text), values)), point))
        return sorted(found, key=lambda pair: pair[0])

    def bound(self) -> dict:
        """An expression against about its least value, or against itself where that was found."""
        text = self.pick(["", "-"]) + self.expression(self.pick([1, 2, 2, 3]))
        claim = self.claim(f"0 <= {text}", self.domain())
        if not (samples := self.samples(claim, text)) or abs(samples[0][0]) > 1e5:
            return claim
        least, point = samples[0]
        scale = 10 ** self.pick([0, 1, 3, 7])
        lower = self.pick([str(Fraction(int(mp.floor(least * scale)), scale))] * 2 + [substituted(text, point)])
        return claim | {"statement": f"{lower} {self.relation()} {text}"}

    def comparison(self) -> dict:
        """Two expressions that touch, or one at two points, in the order that the samples suggest."""
        left, assume = self.expression(self.pick([1, 2])), self.domain()
        if self.random.random() < 0.4:
            right = substituted(left, {"x": "w"})
            assume += [f"x {self.relation()} w", *(substituted(text, {"x": "w"}) for text in assume if "x" in text)]
        else:
            other, at = self.expression(self.pick([0, 1, 2])), {"x": self.pick(["0", "1", self.names[-1]])}
            right = f"{other} + {substituted(left, at)} - {substituted(other, at)}"
        claim = self.claim(f"{left} {self.pick(['<=', '<=', '<'])} {right}", list(dict.fromkeys(assume)))
        samples = self.samples(claim, f"{right} - {left}")
        return claim | {"statement": f"{right} <= {left}"} if samples and samples[-1][0] <= 0 else claim


def substituted(text: str, values: dict[str, str]) -> str:
    class Substitution(ast.NodeTransformer):
        def visit_Name(self, node: ast.Name) -> ast.expr:
            return parse(values[node.id]) if node.id in values else node

    # A derivative needs its variable.
    keep = re.search(rf"diff\(.*, ({'|'.join(values)})[,)]", text)
    return f"({text if keep else ast.unparse(Substitution().visit(ast.parse(exact_text(text))))})"


def tidied(claim: dict) -> dict:
    return claim | {"integers": [name for name in claim["integers"] if name in variables(claim)]}


def generated(random: Random) -> dict:
    generator = Generator(random)
    return random.choice([generator.lemma, generator.lemma, generator.bound, generator.bound, generator.comparison])()


def from_files(paths: list[Path]) -> Iterator[dict]:
    """The true claims that the judge can read, with their names written out."""
    known = {*FUNCTIONS, "min", "max", "diff", "integral", "is_integer"}
    for entry in (entry for path in paths for entry in tomllib.loads(path.read_text(encoding="utf-8"))["claim"]):
        assume, names = entry.get("assume", []), {}
        with suppress(SyntaxError, KeyError):
            for name, text in entry.get("let", {}).items():
                names[name] = substituted(str(text), names)
            texts = [entry["statement"], *([assume] if isinstance(assume, str) else assume)]
            texts = [ast.unparse(parse(substituted(text, names))) for text in texts]
            readable = set(re.findall(r"(\w+)\(", " ".join(texts))) <= known and not re.search(r"\binf\b", str(texts))
            if readable and entry.get("expect", "true") == "true":
                yield tidied({"statement": texts[0], "assume": texts[1:], "integers": entry.get("integers", [])})
