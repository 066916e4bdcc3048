import subprocess
import sys

import pytest

import truncverify as tv
from truncverify.api.values import given_claim
from truncverify.expression.build import build

sp = pytest.importorskip("sympy")
x, y, t = sp.symbols("x y t")


def read(statement, *assumptions, let=None, integers=()):
    return given_claim(statement, assumptions, let, None, integers, latex=False).text


@pytest.mark.parametrize(
    ("expr", "text"),
    [
        (x - 3 * y / (2 * x) - 1, "x - 1 - 3*y/(2*x)"),
        (-(x**2) + (-2) ** y + (x + 1) ** -y, "(-2)**y - x**2 + (x + 1)**(-y)"),
        (1 / sp.sqrt(x) + sp.cbrt(y), "y**(1/3) + 1/sqrt(x)"),
        (0.1 * x - 1e-30, "1/10*x - 1e-30"),
        (sp.exp(x) * sp.pi * sp.Abs(y), "pi*abs(y)*exp(x)"),
        (sp.log(x, 2), "log(x)/log(2)"),
        (sp.Max(x, 1) + sp.cot(x), "cos(x)/sin(x) + max(1, x)"),
        (sp.Piecewise((x, x > 1), (y, x < 0)), "x if x > 1 else y if x < 0 else 0/0"),
        (sp.Derivative(sp.sin(x), x, 2), "diff(sin(x), x, 2)"),
        (sp.Integral(sp.exp(-t), (t, x, sp.oo)), "integral(exp(-t), t, x, oo)"),
        (sp.Mul(x, 1 / x, evaluate=False), "x/x"),
        (sp.Or(1 / x**2 > 0, sp.Eq(x, 0)), "x == 0 or 1/x**2 > 0"),
        (sp.Implies(x > 1, sp.Ne(y, 0)), "not x > 1 or y != 0"),
        (sp.Symbol("E") + sp.E * sp.Symbol(r"\alpha_{1}"), "E_ + e*alpha_1"),
        (sp.Sum(t * sp.log(x), (t, -1, 1)), "(-1)*log(x) + 0*log(x) + 1*log(x)"),
        (sp.Product(x + t, (t, 1, y), (y, 1, 2)), "(1 + x)*((1 + x)*(2 + x))"),
        (sp.sinc(x), "sin(x)/x if x != 0 else 1"),
        (sp.beta(x, y), "gamma(x)*gamma(y)/gamma(x + y)"),
        (sp.Contains(x, sp.FiniteSet(1, 2)), "x == 1 or x == 2"),
        (sp.Contains(x, sp.S.Integers), "is_integer(x)"),
    ],
    ids=str,
)
def test_an_expression_reads_as_its_text(expr, text):
    assert build(read(expr).statement) is build(text)


@pytest.mark.parametrize(
    ("facts", "assume", "integers"),
    [
        ({}, (), ()),
        ({"real": True}, (), ()),
        ({"positive": True}, ("z > 0",), ()),
        ({"nonpositive": True}, ("z <= 0",), ()),
        ({"nonzero": True}, ("z != 0",), ()),
        ({"negative": False}, ("z >= 0",), ()),
        ({"integer": True, "nonnegative": True}, ("z >= 0",), ("z",)),
        ({"odd": True}, ("not is_integer(z/2)", "z != 0"), ("z",)),
        ({"even": True, "positive": True}, ("is_integer(z/2)", "z > 0"), ("z",)),
    ],
    ids=str,
)
def test_a_symbol_brings_its_assumptions(facts, assume, integers):
    text = read(sp.Symbol("z", **facts) > x)
    assert (text.assume, text.integers) == (assume, integers)


def test_a_bound_symbol_brings_none():
    bound = sp.Symbol("s", positive=True)
    assert read(sp.Integral(bound, (bound, 0, x)) > y).assume == ()


@pytest.mark.parametrize(
    ("parts", "cause"),
    [
        ((sp.Symbol("z", prime=True) > x,), "assumes about being"),
        ((sp.Symbol("z", rational=True) > x,), "assumes about being .*rational"),
        ((sp.Symbol("z", complex=True) > x,), "not declared real"),
        ((sp.Symbol("x", positive=True) > x,), "two different symbols are called 'x'"),
        ((sp.Symbol("x) + (y") > 0,), "needs a name made of letters"),
        ((sp.Symbol("e") > 0, "e > 1"), "means something else in text"),
        ((sp.Symbol("z", real=True) ** 2 >= 0,), "SymPy has already made it True"),
        ((x > 0, x != 0), "write Eq and Ne"),
        ((sp.Eq(sp.I * x, 1),), "ImaginaryUnit has no counterpart"),
        ((sp.floor(x) <= x,), "floor has no counterpart"),
        ((sp.Integral(x, x) > 0,), "a lower and an upper limit"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_would_be_lost_is_refused(parts, cause):
    with pytest.raises(tv.InputError, match=cause):
        read(*parts)


def test_the_verdict_follows_the_assumptions():
    p = sp.Symbol("p", positive=True)
    assert tv.check(sp.exp(p) > 1 + p, cache=False).verdict == "proved"
    assert tv.check(sp.exp(x) > 1 + x, cache=False).witness == {"x": "0"}
    assert tv.check("y > 1", x > 2, let={y: x / 2}, cache=False).verdict == "proved"


def test_text_does_not_import_sympy():
    code = "import sys, truncverify as tv; tv.check('x^2 > 1', latex=True); sys.exit('sympy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def test_symbols_that_unicode_folds_together_are_not_merged():
    assert len(read(sp.Symbol("l") >= sp.Symbol("ℓ")).problem.variables) == 2
    assert len(read(sp.Symbol("ℯ") >= x).problem.variables) == 2
    with pytest.raises(tv.InputError, match="two different symbols"):
        read(sp.Symbol("ε") >= sp.Symbol("ϵ"))


def test_a_real_root_is_negative_below_zero():
    assert tv.check(sp.real_root(x, 3) < -1, "x == -8").verdict == "proved"


@pytest.mark.parametrize("last", [y, -3, 1000, sp.oo], ids=str)
def test_a_sum_that_cannot_be_written_out_is_refused(last):
    with pytest.raises(tv.InputError, match="between two whole numbers"):
        read(sp.Sum(x**t, (t, 0, last)))
