"""LaTeX to tokens. What only lays the formula out is dropped, and anything unknown is refused."""

from __future__ import annotations

import re
import unicodedata
from dataclasses import replace
from itertools import dropwhile, islice

from truncverify.errors import InputError, suggestion
from truncverify.reading.latex import vocabulary as known
from truncverify.reading.latex.lettering import Lettering
from truncverify.reading.latex.spans import COMMAND, Span, Spans
from truncverify.reading.latex.symbols import LETTERS, VARIANTS
from truncverify.reading.latex.tokens import Source, Space, Symbol, Token

MAX_LENGTH = 20_000

_PIECE = re.compile(rf"{COMMAND}|\$\$|[<>=:!]=|=[<>]|\*\*|\.\.\.|.", re.DOTALL)
_BLANK = re.compile(r"(?:[\s\u200b\u2060\ufeff]|%[^\n]*\n?)+")
_NUMBER = re.compile(
    r"[1-9][0-9]{0,2}(?:(?:\\,[0-9]{3})+|(?:\{,\}[0-9]{3}){2,})(?![0-9])|[0-9]*\.[0-9]+|[0-9]+", re.ASCII
)
_AFTER_NUMBER = {
    r"[eE][-+]?[0-9]": r"this may be a power of ten or a product with e; write \times 10^{...}, or \cdot",
    r"\{,\}": "this comma may mark decimals or thousands; write a point, or leave it out",
    r"%[^\n]|%\Z": r"a bare % starts a comment; write \% for per cent",
    r"\.[0-9]": "a number has one decimal point",
}
_RUN = re.compile(r"[A-Za-z]+")
_PHRASE = re.compile(
    "(?:{})(?![A-Za-z])".format("|".join(re.escape(p).replace(r"\ ", r"[\s~]+") for p in sorted(known.PHRASES)[::-1])),
    re.IGNORECASE | re.ASCII,
)
_ARTICLE = re.compile(r"an?\s+(?=real|integer|positive|non|neg|natural|whole)")
_REMARK = re.compile(r"[\s~]*[(\[]?\s*(?:by|using|from|see|cf)\b[^<>=$\\]*(?:\\(?:eqref|ref|cite)\b[^<>=$\\]*)*", re.I)
_NAMED_STEP = re.compile(r"[\s~]*\([A-Z][-–A-Za-z0-9.'~ ]+\)[\s.,]*")
_HYPOTHESIS = re.compile(
    r"[<>≤≥]|\\(?:[lg]eq?|in|forall)(?![a-z])|\b(?:for\b|if\b|when|where|assum|provided|positive|negative|integer)",
    re.I,
)
_EQUATION_NUMBER = re.compile(
    r"\((?:(?:[A-Z]\.)?[0-9]+(?:\.[0-9]+)*|\*+|\\star|\\ast|\\dagger)\)(?=[\s.,]*(?:\Z|\$|\\\\|\\[])]|\\end\b|\\label\b"
    r"|\\text|for\b|where\b|and\b|if\b|when))"
)
_STEP_LABEL = re.compile(r"\(\s*[\w.]{1,8}\s*\)|\?|\\(?:eq)?ref\{[^{}]*\}|\(\\ref\{[^{}]*\}\)|[A-Z][A-Za-z -]+")
_SIZE = re.compile(r"\\(?:m?(?P<left>left)|m?(?P<right>right)|[bB]igg?(?:(?P<l>l)|(?P<r>r))?)")
_ARRAY_OF_CASES = re.compile(r"\\left\s*\\(?:\{|lbrace)\s*\\begin\{(?:array\}\s*\{[lcr ]*|aligned|matrix)\}")
_END_OF_ARRAY = re.compile(r"\\end\{(?:array|aligned|matrix)\}\s*\\right\s*\.")
_ROW = re.compile(r"\\\\\*?(?:\[\s*-?[0-9.]+\s*(?:pt|mm|cm|em|ex|in)\s*\])?")
_INDICATOR = re.compile(r"\\(?:mathbf|mathbb|mathbbm|mathds|bm|boldsymbol)\s*(?:\{1\}|1)|\\mathbb\s*\{I\}|1(?=\s*_)")
_SET = re.compile(r"\\(?:mathbb|mathbf|mathds|Bbb)(?:\s*\{\s*([RNZ])\s*\}|\s+([RNZ]))|\\([RNZ])(?![A-Za-z])|([ℝℕℤ])")
_NEGATED = re.compile(rf"\\not\s*({COMMAND}|[=<>])")
_OPPOSITES = {
    spelling: opposite
    for relation, opposite in {"==": "!=", "in": "not in", "<": ">=", "<=": ">", ">": "<=", ">=": "<"}.items()
    for spelling, meaning in known.TOKENS.items()
    if meaning == ("RELATION", relation)
}
_BOTH_SIGNS = re.compile(r"(?:\\pm|±)\s*([0-9]+(?:\.[0-9]+)?)(?=\s*(?:,|\\\}|\\right\b|\.?\s*(?:\$|\Z)))")
# The lone double bar of KL(p \| q). A norm has a second one.
_DIVERGENCE_BAR = re.compile(r"(?:\\\||\\Vert\b|\\parallel\b)(?=(?:(?!Vert)[^()|])*\))")
_SUPERSCRIPT = re.compile("⁻?[⁰¹²³⁴⁵⁶⁷⁸⁹]+")
_DISPLAY = re.compile(rf"\\begin\{{(?:{'|'.join(known.DISPLAYS)})\*?\}}")
_MATH_MODES = {"$": "$", "$$": "$$", r"\[": r"\]", r"\(": r"\)"}
_ESCAPES = {"\a": "a", "\b": "b", "\f": "f", "\n": "n", "\r": "r", "\t": "t", "\v": "v"}
_FUNCTION_INSIDE = re.compile("log|exp|sin|cos|tan|min|max|sqrt|erf|frac|^ln|ln$")
_COMMANDS = {*known.TOKENS, *known.FRACTIONS, *known.TEXT_FONTS, *known.ACCENTS, r"\right", r"\begin", r"\sqrt"}
_COMMANDS |= {f"\\{name}" for name in (*LETTERS.values(), *VARIANTS, *known.FUNCTIONS)}


def scan(source: Source) -> tuple[list[Token], list[Token]]:
    """The tokens, and the runs of several letters that were taken apart into products."""
    if len(source.text) > MAX_LENGTH:
        raise InputError(f"LaTeX is limited to {MAX_LENGTH:,} characters", place=source.place)
    _refuse_lost_backslashes(source)
    scanner = _Scanner(source)
    whole = (0, len(source.text))
    scanner.read(whole, prose=scanner.has_math_delimiters(whole))
    return scanner.tokens, scanner.runs


def _refuse_lost_backslashes(source: Source) -> None:
    """In a Python or TOML string in double quotes, \\tau turns into a tab and 'au', which would read as a product."""
    if re.search(r"\\[abfnrtv]", source.text):
        return
    for match in re.finditer(r"([\a\b\f\n\r\t\v])([A-Za-z]+)", source.text):
        if (command := f"\\{_ESCAPES[match[1]]}{match[2]}") in _COMMANDS and command != r"\ne":
            advice = "write r'...' in Python, and single quotes in TOML"
            raise source.error(f"{command} seems to have lost its backslash to an escape; {advice}", match.start())


class _Scanner:
    def __init__(self, source: Source) -> None:
        self.source, self.text, self.spans = source, source.text, Spans(source)
        self.lettering = Lettering(self.spans)
        self.tokens: list[Token] = []
        self.runs: list[Token] = []
        self.space = Space.NONE

    def emit(self, kind: str, text: str, offset: int, symbol: Symbol = Token.symbol) -> None:
        if kind == "GAP":
            self.space = Space.GAP
        else:
            self.tokens.append(Token(kind, text, self.source, offset, self.space, symbol))
            self.space = Space.NONE

    def widen(self, space: Space) -> None:
        both_wide = space == self.space == Space.WIDE
        self.space = Space.GAP if both_wide else max(space, self.space)

    def piece(self, at: int, end: int) -> str:
        return self.spans.piece(at, end, _PIECE)

    def has_math_delimiters(self, span: Span) -> bool:
        at, end = span
        while at < end:
            piece = self.piece(at, end)
            if piece in _MATH_MODES or _DISPLAY.match(self.text, at):
                return True
            at = self.spans.closing[at] + 1 if at in self.spans.closing else at + len(piece)
        return False

    def read(self, span: Span, *, prose: bool = False) -> None:
        """``prose`` says that the span is text, with its mathematics between dollars or in a display."""
        at, end = span
        opened: tuple[str, int] | None = None
        while at < end:
            piece = self.piece(at, end)
            if blank := _BLANK.match(self.text, at, end):
                self.space = max(self.space, Space.LINE if "\n" in blank[0] else Space.BLANK)
                at = blank.end()
            elif opened and self.text.startswith(opened[0], at, end):
                at, opened, self.space = at + len(opened[0]), None, Space.GAP
            elif prose and not opened and piece in _MATH_MODES:
                at, opened, self.space = at + len(piece), (_MATH_MODES[piece], at), Space.GAP
            elif prose and not opened and (display := _DISPLAY.match(self.text, at, end)):
                opened, self.space = (display[0].replace("begin", "end"), at), Space.GAP
                at = self.environment(piece, at, end)
            elif prose and not opened and (after := self.words(at, end)):
                at = after
            else:
                at = self.mathematics(piece, at, end)
        if opened:
            raise self.source.error(f"this formula is never closed: {opened[0]} is missing", opened[1])

    def words(self, at: int, end: int) -> int | None:
        if article := _ARTICLE.match(self.text, at, end):
            return article.end()
        if phrase := _PHRASE.match(self.text, at, end):
            self.emit(*known.PHRASES[re.sub(r"[\s~]+", " ", phrase[0].lower())], at)
            return phrase.end()
        run = _RUN.match(self.text, at, end)
        if run and len(run[0]) > 1:
            cause = known.REFUSALS.get(run[0].lower(), "is not a word that can be read; keep to 'for', 'if', 'where'")
            raise self.source.error(f"'{run[0]}' {cause}", at)
        return None

    def mathematics(self, piece: str, at: int, end: int) -> int:
        """Read one thing, and return where the next one starts."""
        for rule in (self.pattern, self.letters, self.structure, self.layout):
            if after := rule(piece, at, end):
                return after
        if piece in known.TOKENS:
            self.emit(*known.TOKENS[piece], at)
            return at + len(piece)
        raise self.unknown(piece, at)

    def unknown(self, piece: str, at: int) -> InputError:
        if piece in known.REFUSALS:
            return self.source.error(f"{piece} {known.REFUSALS[piece]}", at)
        if piece == r"\mathbb":
            return self.source.error(r"this is an unknown command: \mathbb is read only on R, N, Z and 1", at)
        if piece in _MATH_MODES or piece in _MATH_MODES.values():
            return self.source.error(f"this {piece} does not match the delimiter before it", at)
        if piece == "'":
            return self.source.error(r"a prime here has no variable; write \frac{d}{dx}", at)
        if len(piece) > 1:
            return self.source.error(f"unknown command {piece}{suggestion(piece, sorted(_COMMANDS))}", at)
        return self.source.error(f"cannot read {piece!r} ({unicodedata.name(piece, 'a control character')})", at)

    def pattern(self, piece: str, at: int, end: int) -> int | None:
        """The things that are told by more than their first piece."""
        if match := _INDICATOR.match(self.text, at, end):
            self.emit("INDICATOR", "", at)
        elif match := _NUMBER.match(self.text, at, end):
            for pattern, cause in _AFTER_NUMBER.items():
                if re.compile(pattern).match(self.text, match.end(), end):
                    raise self.source.error(cause, at)
            if re.match("0[0-9]", match[0]):
                raise self.source.error("this number starts with 0; write thousands without a comma", at)
            self.emit("NUMBER", re.sub(r"[^0-9.]", "", match[0]), at)
        elif match := _SUPERSCRIPT.match(self.text, at, end):
            power = unicodedata.normalize("NFKC", match[0])
            signs = [("SIGN", "-")] * (not power.isdigit())
            for kind, text in [("SUPERSCRIPT", "^"), *signs, ("NUMBER", power.lstrip("−")), ("END", "}")]:
                self.emit(kind, text, at)
        elif match := _SET.match(self.text, at, end):
            after, marks = self.lettering.marks(match.end(), end)
            self.emit("SET", " ".join([unicodedata.normalize("NFKC", "".join(match.groups(""))), *marks]), at)
            return after
        elif match := _ROW.match(self.text, at, end):
            self.emit("ROW", piece, at)
        elif match := _ARRAY_OF_CASES.match(self.text, at, end):
            self.emit("CASES", "cases", at)
        elif match := _END_OF_ARRAY.match(self.text, at, end):
            self.emit("END_CASES", "cases", at)
        elif match := re.compile(r":\s*\\(?:Leftrightarrow|iff)\b").match(self.text, at, end):
            self.emit("RELATION", ":=", at)
        elif (match := _NEGATED.match(self.text, at, end)) and match[1] in _OPPOSITES:
            self.emit("RELATION", _OPPOSITES[match[1]], at)
        elif match := _BOTH_SIGNS.match(self.text, at, end) if piece in (r"\pm", "±") and self.lists() else None:
            for kind, text in [("SIGN", "-"), ("NUMBER", match[1]), ("COMMA", ","), ("NUMBER", match[1])]:
                self.emit(kind, text, at)
        elif (match := _DIVERGENCE_BAR.match(self.text, at, end)) and self.is_in_first_argument():
            self.emit("COMMA", ",", at)
        elif match := re.compile(r"[_^]\s*(?:\+|\{\s*\+\s*\})").match(self.text, at, end):
            self.emit("POSITIVE_PART", piece, at)
        elif self.space == Space.GAP and self.ends_a_formula():
            match = _EQUATION_NUMBER.match(self.text, at, end)
        return match.end() if match else None

    def lists(self) -> bool:
        """Whether an entry of a list of values starts here, as in ``\\in \\{0, \\pm 1\\}`` or ``for y = \\pm 1``."""
        earlier = dropwhile(lambda token: token.kind in ("NUMBER", "COMMA", "SIGN"), reversed(self.tokens))
        before = list(islice(earlier, 3))
        in_set = [token.text for token in before[:2]] in (["{", "in"], ["{", "not in"])
        in_range = [token.kind for token in before[1:]] in (["SYMBOL", "FOR"], ["SYMBOL", "WHERE"])
        return (in_set or (in_range and before[0].text == "==")) and self.tokens[-1].kind not in ("NUMBER", "SIGN")

    def is_in_first_argument(self) -> bool:
        before = dropwhile(lambda token: token.kind not in ("OPEN", "CLOSE", "COMMA"), reversed(self.tokens))
        return [token.kind for token in islice(before, 2)] == ["OPEN", "SYMBOL"]

    def ends_a_formula(self) -> bool:
        last = self.tokens[-1].kind if self.tokens else ""
        return last in ("NUMBER", "SYMBOL", "CLOSE", "END", "BAR", "BANG", "STOP", "COMMA", "END_CASES", "SET")

    def letters(self, piece: str, at: int, end: int) -> int | None:
        run = _RUN.match(self.text, at, end)
        word = run[0] if run else ""
        if word in known.WORDS_IN_MATH:
            return self.words(at, end)
        if (name := word or piece.removeprefix("\\")) in known.FUNCTIONS:
            self.emit("FUNCTION", name, at)
            return at + len(word or piece)
        if len(word) > 1:
            if f"\\{word}" in _COMMANDS or _FUNCTION_INSIDE.search(word):
                raise self.source.error(f"'{word}' may be a product of letters or a command without its backslash", at)
            self.runs.append(Token("RUN", word, self.source, at))
            for letter in word[:-1]:
                self.emit("SYMBOL", letter, at, Symbol(letter))
                at += 1
        if not (found := self.lettering.symbol(at, end)):
            return None
        symbol, power, after = found
        if piece == r"\operatorname" and len(symbol.base) > 1:
            symbol = replace(symbol, font="operator")
        if symbol.font and symbol == Symbol(symbol.base, font=symbol.font, label=symbol.label):
            self.upright(symbol, at)
        else:
            self.emit("SYMBOL", self.text[at : power[0] if power else after].rstrip("^{ "), at, symbol)
        if power:
            self.group("SUPERSCRIPT", power)
        return after

    def upright(self, symbol: Symbol, at: int) -> None:
        if symbol.base in known.FUNCTIONS and symbol.font != "italic":
            self.emit("FUNCTION", symbol.base, at)
        elif re.fullmatch("d[a-z]", symbol.base) and symbol.font == "upright" and self.integrates():
            self.emit("SYMBOL", "d", at, replace(symbol, base="d"))
            self.emit("SYMBOL", symbol.base[1], at, Symbol(symbol.base[1]))
        else:
            self.emit("SYMBOL", symbol.base, at, symbol)

    def integrates(self) -> bool:
        return r"\int" in self.text

    def group(self, kind: str, span: Span, text: str = "{") -> None:
        self.emit(kind, text, max(0, span[0] - 1))
        with self.spans.nested(span[0]):
            self.read(span)
        self.emit("CLOSE" if kind == "OPEN" else "END", {"(": ")", "|": "|"}.get(text, "}"), span[1])

    def structure(self, piece: str, at: int, end: int) -> int | None:
        """The commands that take mathematics as arguments."""
        after = at + len(piece)
        if piece == "{":
            span, after = self.spans.argument(at, end)
            if not self.text[span[0] : span[1]].strip():
                return after
            if upright := re.compile(r"\s*\\rm\b").match(self.text, *span):
                self.prose((upright.end(), span[1]))
            else:
                self.group("BEGIN", span, "group")
        elif piece in ("^", "_"):
            span, after = self.spans.script(after, end)
            self.group("SUPERSCRIPT" if piece == "^" else "SUBSCRIPT", span)
        elif piece in known.FRACTIONS:
            self.emit("FRACTION", known.FRACTIONS[piece], at)
            for _ in range(2):
                span, after = self.spans.argument(after, end)
                self.group("BEGIN", span)
        elif piece == r"\sqrt":
            degree = re.compile(r"\s*\[([^\[\]]*)\]").match(self.text, after, end)
            self.emit("NTH_ROOT" if degree else "ROOT", "", at)
            if degree:
                self.group("BEGIN", degree.span(1))
            span, after = self.spans.script(degree.end() if degree else after, end)
            self.group("BEGIN", span)
        elif piece == r"\abs":
            span, after = self.spans.argument(after + self.text.startswith("*", after), end)
            self.group("OPEN", span, "|")
        elif piece in (r"\underbrace", r"\overbrace"):
            span, after = self.spans.argument(after, end)
            self.group("BEGIN", span)
            if label := re.compile(r"\s*_" if piece == r"\underbrace" else r"\s*\^").match(self.text, after, end):
                after = self.spans.argument(label.end(), end)[1]
        elif piece in (r"\stackrel", r"\overset", r"\underset"):
            return self.labelled_relation(at, after, end)
        else:
            return None
        return after

    def labelled_relation(self, at: int, after: int, end: int) -> int:
        above, after = self.spans.argument(after, end)
        below, after = self.spans.argument(after, end)
        label = self.spans.without_fonts(above)
        if label.strip(". ") in ("def", r"\Delta", r"\triangle") and self.text[below[0] : below[1]].strip() == "=":
            self.emit("RELATION", ":=", at)
        elif _STEP_LABEL.fullmatch(label):
            with self.spans.nested(at):
                self.read(below)
        else:
            raise self.source.error("this note on a relation may change its meaning; only labels are read", above[0])
        return after

    def layout(self, piece: str, at: int, end: int) -> int | None:
        after = at + len(piece)
        if piece in known.SPACES:
            self.widen(known.SPACES[piece])
        elif piece in known.IGNORED_WITH_ARGUMENT or piece == r"\hspace":
            after = self.spans.argument(after + self.text.startswith("*", after), end)[1]
            self.widen(Space.GAP if piece == r"\hspace" else Space.NONE)
        elif piece in known.TEXT_FONTS or piece in known.NAME_FONTS:
            span, after = self.spans.argument(after, end)
            self.prose(span)
        elif piece == r"\tag":
            span, after = self.spans.argument(after + self.text.startswith("*", after), end)
            if _HYPOTHESIS.search(self.text, *span):
                raise self.source.error(r"this tag may hold an assumption; write it after \text{for}, or drop it", at)
        elif piece in (r"\begin", r"\end"):
            return self.environment(piece, at, end)
        elif size := _SIZE.fullmatch(piece):
            return self.sized(size, at, end)
        elif piece not in known.IGNORED:
            return None
        return after

    def prose(self, span: Span) -> None:
        remark = _REMARK.fullmatch(self.text, *span) or _NAMED_STEP.fullmatch(self.text, *span)
        if remark and not _HYPOTHESIS.search(remark[0]):
            self.space = Space.GAP
        else:
            with self.spans.nested(span[0]):
                self.read(span, prose=True)

    def environment(self, piece: str, at: int, end: int) -> int:
        span, after = self.spans.argument(at + len(piece), end)
        name = self.text[span[0] : span[1]].removesuffix("*")
        if name in ("cases", "dcases"):
            self.emit("CASES" if piece == r"\begin" else "END_CASES", "cases", at)
        elif name not in known.DISPLAYS | known.LAYOUTS:
            raise self.source.error(f"unknown environment '{name}'", at)
        elif piece == r"\begin" and name in ("alignat", "alignedat", "array"):
            after = self.spans.argument(after, end)[1]
        elif piece == r"\begin" and name in known.LAYOUTS and re.match(r"\[[tbc]\]", self.text[after : after + 3]):
            after += 3
        return after

    def sized(self, size: re.Match[str], at: int, end: int) -> int:
        start = self.spans.skip(at + len(size[0]), end)
        delimiter = self.piece(start, end)
        kind = known.TOKENS.get(delimiter, ("", ""))[0]
        side = "OPEN" if size["left"] or size["l"] else "CLOSE" if size["right"] or size["r"] else ""
        if kind == "BAR":
            self.emit(side or "BAR", "|" if side else size[0], at)
        elif delimiter in ("<", ">"):
            raise self.unknown(r"\langle", at)
        elif kind != "STOP":
            return start
        return start + len(delimiter)
