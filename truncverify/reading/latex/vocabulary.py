"""Every command and word that the reader knows, and what it says of those that it knows it cannot read."""

from __future__ import annotations

from truncverify.reading.latex.symbols import FUNCTION_COMMANDS
from truncverify.reading.latex.tokens import Space
from truncverify.reading.wording import QUOTIENTS


def _each(table: dict[str, tuple[str, str]]) -> dict[str, tuple[str, str]]:
    return {spelling: meaning for spellings, meaning in table.items() for spelling in spellings.split()}


TOKENS = _each(
    {
        r"\le \leq \leqslant \leqq <= ≤ ⩽ ≦ \ngtr": ("RELATION", "<="),
        r"\ge \geq \geqslant \geqq >= ≥ ⩾ ≧ \nless": ("RELATION", ">="),
        r"\lt < \ngeq \ngeqslant": ("RELATION", "<"),
        r"\gt > \nleq \nleqslant": ("RELATION", ">"),
        "= ==": ("RELATION", "=="),
        r"\ne \neq ≠": ("RELATION", "!="),
        r":= ≔ ≜ \coloneqq \coloneq \triangleq \defeq": ("RELATION", ":="),
        r"\in ∈": ("RELATION", "in"),
        r"\notin ∉": ("RELATION", "not in"),
        "+": ("SIGN", "+"),
        "- − –": ("SIGN", "-"),
        r"\cup ∪": ("SIGN", "union"),
        r"\setminus \backslash \smallsetminus ∖": ("SIGN", "without"),
        r"\cdot \times \ast \cdotp * · ⋅ × ∗": ("OPERATOR", "*"),
        r"/ \div ÷": ("OPERATOR", "/"),
        r"( \lparen": ("OPEN", "("),
        r") \rparen": ("CLOSE", ")"),
        r"[ \lbrack": ("OPEN", "["),
        r"] \rbrack": ("CLOSE", "]"),
        r"\{ \lbrace": ("OPEN", "{"),
        r"\} \rbrace": ("CLOSE", "}"),
        r"\lvert": ("OPEN", "|"),
        r"\rvert": ("CLOSE", "|"),
        r"| \vert \mid ∣": ("BAR", ""),
        "!": ("BANG", "!"),
        r"\%": ("PERCENT", "%"),
        r"\infty ∞": ("NUMBER", "oo"),
        r"\dots \ldots \cdots \dotsc ... …": ("DOTS", "..."),
        r"\over": ("OVER", "frac"),
        r"\choose": ("OVER", "binom"),
        r"\int ∫": ("INTEGRAL", ""),
        r"\sum": ("SERIES", "+"),
        r"\prod": ("SERIES", "*"),
        ",": ("COMMA", ","),
        ";": ("COMMA", ";"),
        ".": ("STOP", "."),
        r": \colon": ("COLON", ":"),
        "&": ("COLUMN", "&"),
        r"\land \&": ("AND", "and"),
        r"\lor": ("OR", "or"),
        r"\neg \lnot ¬": ("NOT", "not"),
        r"\forall ∀": ("FOR", "for"),
        r"\implies \Rightarrow \Longrightarrow ⇒ ⟹": ("IMPLIES", "implies"),
        r"\iff \Leftrightarrow \Longleftrightarrow ⇔ ⟺": ("IFF", "iff"),
    }
)
FRACTIONS = {rf"\{name}": "frac" for name in ("frac", "tfrac", "dfrac", "cfrac", "nicefrac", "sfrac")}
FRACTIONS |= {rf"\{size}binom": "binom" for size in ("", "t", "d")}
SPACES = dict.fromkeys([r"\,", r"\:", r"\>", r"\thinspace", r"\medspace"], Space.THIN)
SPACES |= dict.fromkeys([r"\;", "\\ ", "\\\n", "\\\r", "\\\t", "~", r"\thickspace", r"\enspace", r"\space"], Space.WIDE)
SPACES |= dict.fromkeys([r"\quad", r"\qquad", r"\hfill", r"\eqno", r"\leqno"], Space.GAP)
SPACES |= dict.fromkeys([r"\!", r"\/", r"\negthinspace"], Space.NONE)


def _commands(names: str) -> set[str]:
    return {f"\\{name}" for name in names.split()}


IGNORED = _commands(
    "displaystyle textstyle scriptstyle limits nolimits nonumber notag qed qedhere square blacksquare allowbreak "
    "mathstrut strut noindent displaybreak small footnotesize normalsize mathop mathrel mathbin ensuremath boxed"
)
IGNORED_WITH_ARGUMENT = _commands("label eqref ref cite phantom hphantom vphantom color textcolor vspace")
TEXT_FONTS = _commands("text textrm textnormal textup textit mbox hbox emph intertext shortintertext")
NAME_FONTS = _commands("mathrm mathit mathsf mathtt mathnormal operatorname")
BOLD_FONTS = _commands("mathbf boldsymbol bm pmb vec bf textbf")
ACCENTS = {r"\hat": "hat", r"\widehat": "hat", r"\bar": "bar", r"\overline": "bar", r"\tilde": "tilde"}
ACCENTS |= {r"\widetilde": "tilde", r"\check": "check", r"\underline": "under", r"\mathcal": "cal", r"\mathscr": "scr"}
DISPLAYS = {"equation", "align", "alignat", "flalign", "gather", "multline", "eqnarray", "displaymath", "math", "dmath"}
LAYOUTS = {"aligned", "alignedat", "split", "gathered", "multlined", "array", "subequations"}

FUNCTIONS = FUNCTION_COMMANDS | {name: name for name in [*QUOTIENTS, "erf", "erfc", "sgn"]} | {"ln": "log"}
FUNCTIONS |= {"sign": "sgn", "arsinh": "asinh", "arcsinh": "asinh", "artanh": "atanh", "arctanh": "atanh"}
NAMED_FUNCTIONS = {"ReLU": "relu", "relu": "relu", "logit": "logit"}
"""These have their usual meaning unless the claim defines them."""

PHRASES = {
    phrase: meaning
    for phrases, meaning in {
        "for,if,when,whenever,provided,provided that,assuming,assuming that,assume,assume that,suppose,suppose that,"
        "given,given that,as long as,so long as,since,because": ("FOR", "for"),
        "where,let,with,define,set,setting": ("WHERE", "where"),
        "such that,s.t.,satisfying,subject to": ("SUCH", "such that"),
        "then,we have,we have that,one has,it holds that,it holds,we get,we obtain,it follows that": ("THEN", "then"),
        "implies,implies that": ("IMPLIES", "implies"),
        "iff,if and only if": ("IFF", "iff"),
        "and": ("AND", "and"),
        "or": ("OR", "or"),
        "otherwise,else,o.w.,o/w,elsewhere": ("OTHERWISE", "otherwise"),
        "in": ("RELATION", "in"),
        "all,any,every,each,holds,hold,valid,which holds,the inequality,arbitrary": ("GAP", ""),
        "is,are,be,is a,is an,be a,be an,is any": ("IS", "is"),
        "real,reals,real number,real numbers,number,numbers": ("KIND", "real"),
        "integer,whole number": ("KIND", "integer"),
        "integers,whole numbers": ("KIND", "integers"),
        "natural number": ("KIND", "natural"),
        "natural numbers": ("KIND", "naturals"),
        "positive,strictly positive": ("KIND", "> 0"),
        "negative": ("KIND", "< 0"),
        "nonnegative,non-negative": ("KIND", ">= 0"),
        "nonzero,non-zero": ("KIND", "!= 0"),
    }.items()
    for phrase in phrases.split(",")
}
WORDS_IN_MATH = {"for", "all", "any", "every", "and", "or", "if", "when", "whenever", "where", "with", "otherwise"}
"""People leave out ``\\text`` around these."""

_SCALARS = "a claim is about real numbers, so write out its coordinates"
_EXISTS = "a claim holds for all values of its variables, so put in the value that is meant"
REFUSALS = {
    spelling: cause
    for spellings, cause in {
        r"\| \Vert \lVert \rVert \norm ‖ ∥": f"is a norm; {_SCALARS}, or write |x|",
        r"\top \intercal \langle \rangle \nabla \otimes \odot \det \preceq \succeq": f"is about vectors; {_SCALARS}",
        r"\approx \simeq \sim \lesssim \gtrsim \ll \gg \asymp \propto ≈ ≲ ≳ ≪": "has no exact meaning; give a constant",
        r"\pm \mp ± ∓": "stands for two statements; check each sign",
        r"\exists ∃ some exists exist constant constants sufficiently enough large small": f"cannot be read: {_EXISTS}",
        r"\lim \limsup \liminf \to \rightarrow →": "is about a limit, which a claim cannot state",
        r"\sup \inf \argmin \argmax \arg": "cannot be read; state the bound at every point, or use 'truncverify bound'",
        r"\lfloor \rfloor \lceil \rceil": "cannot be read: the claim language has no floor or ceiling",
        r"\wedge ∧": r"may be 'and' or a minimum; write \land or \min",
        r"\vee ∨": r"may be 'or' or a maximum; write \lor or \max",
        r"\lg": r"may be to base 2 or 10; write \log_2 or \log_{10}",
        r"\equiv \doteq": "may be a definition or a statement; write := or =",
        r"\dot \ddot": r"is a derivative in an unnamed variable; write \frac{d}{dt}",
        r"\Pr": "is an unknown command here: a claim has no probabilities or expectations",
        "!=": r"may be 'not equal' or a factorial; write \ne, or put a space after the '!'",
        "**": "is not LaTeX; write ^{...}",
        "=< =>": r"is not LaTeX; write \le, \ge or \implies",
    }.items()
    for spelling in spellings.split()
}
REFUSALS |= dict.fromkeys(BOLD_FONTS, f"marks a vector or an operator; {_SCALARS}")
