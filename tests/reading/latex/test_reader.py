import time

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from truncverify.errors import InputError
from truncverify.reading.claim import ClaimText
from truncverify.reading.latex import vocabulary
from truncverify.reading.latex.reader import read_latex


def rows(table):
    return [[part.strip().replace("⏎", "\n") for part in line.split("→")] for line in table.strip().splitlines()]


READ = r"""
\dfrac{x}{2} \le \tfrac12 x + \frac 1 y + \frac\pi2 + {x \over 3} → x/2 <= x/2 + 1/y + pi/2 + x/3
2ab \cdot c \times d \ne a \cdot -b / 2 → 2*a*b*c*d != -a*b/2
x^{-1} + 2^{-n} x^2y + x^\frac12 > e^2x → x**-1 + 2**-n*x**2*y + x**(1/2) > exp(2)*x
n 2^n > 1.5\times10^{-3} + 10\,000 x + 5\% y → n*2**n > 0.0015 + 10000*x + y/20
\mathrm{e}^x + {\rm e}^{y} \geqq E → exp(x) + exp(y) >= E_
x² + α ≥ −1 → x**2 + alpha >= -1
{\displaystyle (1+x)^{r}\geq 1+rx} → (1 + x)**r >= 1 + r*x
\Bigl(1+\frac xn\Bigr)^{\!n} \le \big[1+x\big] \left\{ 1 - x \right\} → (1 + x/n)**n <= (1 + x)*(1 - x)
\hat\theta_1^2 + \bar{x} + w^* + c' > x_{t+1} → theta_hat_1**2 + x_bar + w_star + c_prime > x_t_plus_1
x^2_2 + \lambda_{\min} > \sigma_\text{max} + \mathit{gap} x → x_2**2 + lambda_min > sigma_max + gap*x
\big||x|-|y|\big| \le ||x|-|y|| → abs(abs(x) - abs(y)) <= abs(abs(x) - abs(y))
|1 - 2|x|| \ge |x||y| - 2|z| \ge 2|-z| → abs(1 - 2*abs(x)) >= abs(x)*abs(y) - 2*abs(z) >= 2*abs(-z)
|a||b| + |c||d| \ge |a|^2 + 2|b|^2 → abs(a)*abs(b) + abs(c)*abs(d) >= abs(a)**2 + 2*abs(b)**2
\lvert x\rvert + \left\vert y\right\vert \ge \abs{z} → abs(x) + abs(y) >= abs(z)
\sin^2 x + \cos^2(x) = 1 → sin(x)**2 + cos(x)**2 == 1
\sin 2x \le 2\sin x \cos \pi x → sin(2*x) <= 2*sin(x)*cos(pi*x)
\sin x / x + \log n / n^2 < \log x/\log 2 → sin(x)/x + log(n)/n**2 < log(x)/log(2)
\log\log n + \log x^2 + \log n! > \log(x)^2 → log(log(n)) + log(x**2) + log(factorial(n)) > log(x)**2
\ln 2 \cdot x \ge \log_2 x + \log_{10} x + \log_e x → log(2)*x >= log2(x) + log(x)/log(10) + log(x)
\sin^{2}{\left(x \right)} \le \Phi{(x)} + \log{2}x → sin(x)**2 <= normal_cdf(x) + log(2)*x
\operatorname{erfc} x + \operatorname{softplus}(x) > \cot x → erfc(x) + softplus(x) > cos(x)/sin(x)
log(1+x) <= x for x > 0 → log(1 + x) <= x; x > 0
\Gamma(x+1) = x\Gamma(x) → gamma(x + 1) == x*gamma(x)
\sigma'(x) = \sigma(x)(1-\sigma(x)) → diff(sigmoid(x), x) == sigmoid(x)*(1 - sigmoid(x))
\sigma(1+x) \ge x, \quad \sigma > 1 → sigma*(1 + x) >= x; sigma > 1
\Phi(-x) \le \varphi(x)/x → normal_cdf(-x) <= normal_pdf(x)/x
n! \ge \sqrt{2\pi n}\, n(n/e)^n → factorial(n) >= sqrt(2*pi*n)*n*(n/e)**n
\sqrt2 x + \sqrt[4]{x} > \sqrt[3]{x} → sqrt(2)*x + x**(1/4) > (x**(1/3) if x >= 0 else -(-x)**(1/3))
\sqrt[3]{abc} \le a + b + c, \quad a,b,c \ge 0 → (a*b*c)**(1/3) <= a + b + c; a >= 0; b >= 0; c >= 0
g(-x) < 0 \text{ for } x > 0, g(x) := \sqrt[3]{x} → ((-x)**(1/3) if -x >= 0 else -(--x)**(1/3)) < 0; x > 0
𝑥 \le 2 \quad {\rm for}\ x < 1 \tag{by Lemma 2} → x <= 2; x < 1
\binom{n}{2} \le n^2 → n*(n - 1)/factorial(2) <= n**2
(x)_+^2 \ge \mathbb{1}\{x > 1\} + \mathbf{1}_{y>0} → max(x, 0)**2 >= (1 if x > 1 else 0) + (1 if y > 0 else 0)
\int_0^x e^{-t^2}\,dt \le \int_1^x \frac{\mathrm{d}t}{t} → integral(exp(-t**2), t, 0, x) <= integral(1/t, t, 1, x)
\int\limits_0^1\int_0^1 |xy|\,dx\,dy > 0 → integral(integral(abs(x*y), x, 0, 1), y, 0, 1) > 0
\int_0^1 d \,\mathrm{d}y = d → integral(d, y, 0, 1) == d
\frac{d}{dx} x e^x + 1 > \frac{\partial^2 x^3}{\partial x^2} → diff(x*exp(x), x) + 1 > diff(x**3, x, 2)
\frac{d}{d+1} < 1 → d/(d + 1) < 1
\sum_{k=1}^2 a_k x^k \le \prod_{i=1}^{2} (1 + b_i) → a_1*x**1 + a_2*x**2 <= (1 + b_1)*(1 + b_2)
y = \begin{cases} x, & x > 1, \\ -x, & \text{if } x<0. \end{cases} → y == (x if x > 1 else -x if x < 0 else 0/0)
y = \begin{cases} 1 & x > 1, z > 0 \\ 0 & \text{otherwise} \end{cases} → y == (1 if x > 1 and z > 0 else 0)
y = \left\{\begin{array}{ll} x & x > 1 \\ 0 & \mbox{else}\end{array}\right. → y == (x if x > 1 else 0)
\begin{equation}\label{a} x \le 1. \tag{3}\end{equation} → x <= 1
\( \underbrace{x^2}_{\ge 0} + 1 \overset{\text{(i)}}{>} 0 \quad \text{(AM-GM)} \qquad (3.1) \) → x**2 + 1 > 0
x^2 \ge 0 \quad (\text{by Lemma 3}) → x**2 >= 0
\begin{eqnarray*} a &\geq& b \\[2pt] &=& c \end{eqnarray*} → a >= b == c
\begin{split}⏎ a &= b % one ⏎ \\ &\quad - c && \text{(by (2))} \\ &\le d.⏎ \end{split} → a == b - c <= d
\begin{align} a &\le \left( b \right. \\ &\quad \left. + d \right)^2 \end{align} → a <= (b + d)**2
\begin{align} x &\le |x| \\ -x &\le |x| \end{align} → x <= abs(x) and -x <= abs(x)
\begin{align} \log x &\le x, & x &> 1 \end{align} → log(x) <= x; x > 1
e^x \ge 1+x \quad -1<x<1 → exp(x) >= 1 + x; -1 < x < 1
x^2 \le x \quad (0 \le x \le 1/n) → x**2 <= x; 0 <= x <= 1/n
\forall x \in [0, \infty): e^x \ge 1 → exp(x) >= 1; x >= 0
\forall x, y \in \mathbb{R},\ xy \le 1 → x*y <= 1
\forall x>0\; \ln x \le x → log(x) <= x; x > 0
(\forall x \in ]0,1[)\ \ln x \le 0 → log(x) <= 0; 0 < x < 1
\text{If } 0<p,q<1 \text{ then } pq<1 → p*q < 1; 0 < p < 1; 0 < q < 1
x > 0, y > x \implies xy > 0 → x*y > 0; x > 0; y > x
x \le 1 \iff 2x \le 2 → 2*x <= 2 if x <= 1 else not 2*x <= 2
xy \le 1 \text{ for } |x|, |y| \le 1 → x*y <= 1; abs(x) <= 1; abs(y) <= 1
xy \le 1 \quad \forall (x,y) \in [0,1]^2 → x*y <= 1; 0 <= x <= 1; 0 <= y <= 1
x^2 > 0, x \in \mathbb{R}\setminus\{0\} → x**2 > 0; x != 0
x^2 = 1 \text{ if } x \in \{-1, 1\} \cup (3, 4] → x**2 == 1; x == -1 or x == 1 or 3 < x <= 4
2^n > k \quad \forall n \in \mathbb{N}, k \in \mathbb{N}_0 → 2**n > k; n >= 1; k >= 0; whole n; whole k
2^n > k \text{ where } n = 2, 3, \dots, k \in [n] → 2**n > k; n >= 2; 1 <= k <= n; whole n; whole k
2^n > k \text{ for all integers } 1 \le k \le n → 2**n > k; 1 <= k <= n; whole n; whole k
2^n > x \text{ for positive integers $n$ and real $x$} → 2**n > x; n > 0; whole n
2^n > x \text{ where $x < 0$ and $n$ is a positive integer} → 2**n > x; x < 0; n > 0; whole n
ab > 0 \text{ for positive reals $a$ and $b$} → a*b > 0; a > 0; b > 0
ab \le 1, \text{ where } \frac1a+\frac1b=1 → a*b <= 1; 1/a + 1/b == 1
\text{Let } y = x/2. \text{ Then } y \le x \text{ for } x \ge 0 → x/2 <= x; x >= 0
h''(p) \le h(2p) \text{ where } h(t) = t^3 → diff(p**3, p, 2) <= (2*p)**3
"""

REFUSED = r"""
e^{-x^2/2\sigma^2} \le 1 → a product after a slash
a/b/c > 0 → may be (a/b)/c or a/(b/c)
\log 1/\delta > 0 → may divide the log or its argument
\log x \, y > 0 → may be inside the log or a factor after it
\sin x (1 + x) > 0 → may be inside the sin
\cos\theta x > 0 → may be inside the cos
\log n\epsilon > 0 → may be inside the log
\ln 2\cosh x > 0 → may be inside the ln
x^2 > 0 \tag{$x > 0$} → may hold an assumption
x^2 > 0 \text{ for } x = 1, x = 2 \text{ or } x = 3 → may mean 'and' or 'or'
\log(1+x)^2 \le x → may apply to the log or to its argument
\log{(1+x)}^2 \le x → may apply to the log or to its argument
\sin^{-1} x \le x → inverse function or a power
\lg x > 0 → base 2 or 10
|a|b|c| \ge 0 → paired in two ways
|x||y| - 2|-z| > 0 → paired in two ways
|x \ge 0 → unclosed bar
||x|| \ge 0 → is a norm
(x + 1] > 0 → does not match
\frac{x}{2 > 0 → unclosed brace
$x > 0 → never closed
x^10 \ge 0 → may be 10 or only its first character
x^-1 \ge 0 → may be -1
x^2^3 > 0 → two of these in a row
n!! > 0 → two of these in a row
n!=1 → 'not equal' or a factorial
x2 > 0 → may be a factor or belong to what is before it
2\frac12 \ge x → mixed number
1e-3 < x → power of ten
x < 1,000 → thousands
x^2 \le 1,5 \le y → a decimal takes a point
x \le 5% + y → starts a comment
x \le \frac{y}{2} (3) → the equation's number
2{a+b} > 0 → braces are not printed
\frac{a}{b}^2 > 0 → the whole or to its last part
\int_0^1 x\,dx^2 > 0 → the whole or to its last part
\{x\} < 1 → fractional part
f(x+y) \le 1 → unknown function or a factor
f{\left(x \right)} \le 1 → unknown function or a factor
x(t) \le x → unknown function or a factor
u(x+1) \ge u(x-1) → unknown function or a factor
\phi(x) \le 1 → unknown function or a factor
\sigma(x) \le \sigma → unknown function or a factor
\sigma^2(1+x) \ge 0 → logistic function or a variance
\operatorname{Var} X \ge 0 → a function that is unknown
\mathrm{E} X \ge 0 → a factor, an operator or a word
x \le 1 \text{always} → a factor, an operator or a word
\Delta x > 0 → an increment or a factor
w^T x \le 1 → transpose or a power
x^{(2)} > 0 → an index, a derivative or a power
x^+ \ge 0 → part of a name or a positive part
e^{ix} = 1 → imaginary unit
e^2 > 1 \text{ for } e > 1 → e is a constant
\epsilon < \varepsilon → one variable or two
err \le 1 → one name or a product of letters
alpha > 0 → without its backslash
x \approx 1 → no exact meaning
x \pm 1 > 0 → two statements
x \wedge 1 > 0 → 'and' or a minimum
\mathbf{x} > 0 → marks a vector
\alhpa > 0 → unknown command \alhpa; did you mean '\alpha'
x \overset{x>0}{\le} 1 → may change its meaning
x_1 + \dots + x_n > 0 → dots leave terms out
\sum_{i=1}^n a_i \le 1 → not up to a variable
\sum_{k=1}^2 x^k + k > 0 → also used beyond the first term
\int_0^1 x > 0 → no differential
\frac{dy}{dx} > 0 → nothing under this derivative has x
\frac{d}{dx}(x^2) x > 0 → inside the derivative or a factor after it
a_{n+1} < a_n \text{ where } a_n = 1/n → the definition does not cover this
f(x) := x^2 → no statement to check
a \le b \ge c → changes direction
e^x \le 1 \ x<0 → may end a condition
e^x \le 1 \; -1 < x < 0 → may end a condition
e^x \le 1 ⏎ x<0 → may end a condition
xy \le 1/4, \quad x+y=1 → second statement or an assumption
x^2 \le 1, \quad x \le 1 \text{ for } x \in [0, 1] → second statement or an assumption
e^x \ge 1 \\ x > 0 → second statement or an assumption
x^2 \le 1 \text{ for } |x| < 1; x^3 \le 1 → second statement or an assumption
x^3 > 0 \text{ if } x>0 \text{ and } x^3 < 0 \text{ if } x<0 → a second statement with assumptions of its own
a^2 \le b \\ c^2 \le d \quad \text{for } a > 0 → its own row or all rows
a &\le b \text{ for } x>0 \\ &\le c → may continue the statement or the condition
a \le b \\ -c \le d → continue the row above or start a new statement
a > 0 \implies b > 0 \implies c > 0 → chain of implications
x^2 > 0 \text{ for } x > 0 \text{ and } y<0 \text{ or } y>1 → 'and' beside 'or'
xy > 0 \text{ for } a < x, y < b → may be read in two ways
xy > 0 \text{ for } 0 < x, 2y < 1 → may be read in two ways
xy > 0 \text{ for } x \text{ and } y > 0 → may also hold of the variable before it
xy > 0 \text{ for } x, y > 0 \text{ or } y < -1 → may also hold of the variable before it
x^n > 0 \text{ for integers } n > 0 \text{ and } x > 0 → which variables this describes
x^n > 0 \text{ for integer } n, x > 0 → which variables this describes
\log x < x \quad \forall x \in \mathbb{R}_+ → may include 0 or not
x^2 > 0 \quad \forall x \in \mathbb{R}^d → write out a vector's coordinates
x^2 < C \text{ for some } C → put in the value that is meant
x^2 > 0 \text{ (by continuity, for positive values)} → not a word that can be read
\ln x \le x-1, \text{ with equality at } x = 1 → not a word that can be read
"""


@pytest.mark.parametrize(("latex", "expected"), rows(READ))
def test_what_has_one_reading_is_read(latex, expected, reads_as):
    reads_as(latex, expected)


@pytest.mark.parametrize(("latex", "cause"), rows(REFUSED))
def test_what_has_two_readings_or_none_is_refused_by_name(latex, cause):
    with pytest.raises(InputError) as caught:
        read_latex(ClaimText(latex))
    assert cause in caught.value.cause
    assert 0 <= caught.value.offset < len(latex)


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ({"assume": ("alpha > 0", "eps1 >= 1e-3")}, "alpha*x*y > eps1; alpha > 0; eps1 >= 1/1000"),
        ({"assume": (r"$\alpha, x \in (0, 1]$",)}, "alpha*x*y > epsilon_1; 0 < alpha <= 1; 0 < x <= 1"),
        ({"assume": ("xy > 0", "x(1 - x) > 0")}, "alpha*x*y > epsilon_1; x*y > 0; x*(1 - x) > 0"),
        ({"let": {r"\alpha": r"\frac{x}{2}", "y": "x**2"}, "integers": ("x",)}, "x*x*x**2/2 > epsilon_1; whole x"),
    ],
)
def test_the_other_parts_may_be_latex_or_not(given, expected, reads_as):
    reads_as(r"\alpha xy > \varepsilon_1", expected, **given)


def test_a_definition_in_the_text_hides_that_of_the_file(reads_as):
    reads_as(r"x > K \text{ where } K = 2", "x > 2", define={"K": "1"})


@pytest.mark.parametrize(
    ("assumption", "message"), [("e > 1", "e is a constant"), ("x > 1/2n", "assumption 1, column 8: a product after")]
)
def test_an_assumption_is_refused_at_its_own_place(assumption, message):
    with pytest.raises(InputError, match=message):
        read_latex(ClaimText("x > e", (assumption,)))


@pytest.mark.parametrize("latex", ["x > \tau", "x > \nu", "\frac12 > x", "\alpha > x"])
def test_a_backslash_lost_to_an_escape_is_noticed(latex):
    with pytest.raises(InputError, match="lost its backslash"):
        read_latex(ClaimText(latex))


def test_a_name_that_may_be_meant_as_defined_is_pointed_out():
    _, reading = read_latex(ClaimText(r"\kappa = L/\mu \ge 1"))
    assert reading.conventions == ("kappa is a free variable; to define it, write :=",)


def test_what_was_taken_for_granted_is_said():
    _, reading = read_latex(ClaimText(r"\Phi(n) < C(1 + n), \quad n \in \mathbb{N}"))
    assert [note.split(";")[0] for note in reading.conventions] == [
        "the natural numbers start at 1",
        r"\Phi is the standard normal CDF",
        "C before its bracket is a factor, not a function",
    ]


@pytest.mark.parametrize(
    ("latex", "message"),
    [
        ("9^{9^{9^9}} > 0", "an exponent is limited"),
        ("(" * 20_000 + "x" + ")" * 20_000, "limited to 20,000 characters"),
        ("(" * 9_000 + "x" + ")" * 9_000, "nested more than 60"),
        ("{" * 9_000 + "x" + "}" * 9_000, "nested more than 60"),
        (r"\sqrt" * 3_000 + " x", "nested more than 60"),
        (r"\log" * 3_000 + " x > 0", "nested more than 60"),
        (r"\neg" * 3_000 + " x > 0", "nested more than 60"),
        (r"\int_0^1" * 1_000 + " x" + " dx" * 1_000, "nested more than 60"),
        (r"\frac{d^{100000}}{dx^{100000}} e^x > 0", "up to 30"),
        (r"f^{(100000)}(x) > 0 \text{ where } f(x) = e^x", "from 0 to 30"),
        (r"\sqrt[3]{" * 25 + "x" + "}" * 25, "longer than 200,000"),
        (r"\sum_{k=1}^{10^9} k > 0", "limited to 10,000 symbols"),
        (r"\sum_{k=1}^{500} (" + "x + " * 1000 + "k) > 0", "limited to 10,000 symbols"),
    ],
    ids=lambda value: value[:12],
)
def test_input_past_a_limit_is_refused_quickly(latex, message):
    start = time.process_time()
    with pytest.raises(InputError, match=message):
        _ = read_latex(ClaimText(latex))[0].problem
    assert time.process_time() - start < 5


COMMON = r"x y d e f 1 2 ^ _ { } ' $ \frac \sqrt \log \left \right \\ \quad \begin{cases} \end{cases} \mathbb{N} \hat"
PIECES = [*vocabulary.TOKENS, *COMMON.split() * 5, *(rf"\text{{ {phrase} }}" for phrase in vocabulary.PHRASES)]


@settings(derandomize=True, deadline=None, database=None, max_examples=300)
@given(st.lists(st.sampled_from(PIECES), max_size=8).map(" ".join) | st.text(max_size=8), st.integers(0, 60))
def test_any_text_is_read_or_refused_at_a_place_in_it(noise, place):
    latex = r"f(x) \le \int_0^x |t| dt \quad \forall x, y > 0, f(x) := x^2"
    latex = latex[:place] + noise + latex[place:]
    try:
        statement, offset = read_latex(ClaimText(latex))[0].statement, 0
    except InputError as error:
        statement, offset = "refused", error.offset
    assert statement
    assert 0 <= offset <= len(latex)
