"""LaTeX to a claim. All of the text is consumed, and whatever has two readings is refused."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import pairwise

from truncverify.errors import InputError
from truncverify.expression.build import CONSTANTS, is_function
from truncverify.expression.syntax import Syntax, parse, subtrees
from truncverify.reading import wording
from truncverify.reading.claim import ClaimText, Reading
from truncverify.reading.latex.conditions import Conditions
from truncverify.reading.latex.definitions import Head, declare, refuse_families
from truncverify.reading.latex.naming import Naming, names_in, spelling
from truncverify.reading.latex.parsing import parse_sentence
from truncverify.reading.latex.premises import Premises
from truncverify.reading.latex.scanning import scan
from truncverify.reading.latex.sentence import Part, Sentence, divide, parts_of
from truncverify.reading.latex.symbols import is_one_symbol, look
from truncverify.reading.latex.tokens import Source, Token
from truncverify.reading.wording import Text


def read_latex(written: ClaimText) -> tuple[ClaimText, Reading]:
    """The statement is LaTeX. Each assumption and each entry of ``let`` may be LaTeX or in the claim language."""
    main = Source(written.statement, "latex")
    tokens, runs = scan(main)
    looks = {look(spelling(replace(token.symbol, label=""))) for token in tokens if token.kind == "SYMBOL"}
    defined = {head.partition("(")[0].strip() for head in (*written.let, *written.define)}
    plain = _Plain(looks, defined)
    given = replace(
        written,
        assume=tuple(filter(plain.assumption, written.assume)),
        let={head: text for head, text in written.let.items() if plain(text) and _parsed(head)},
    )
    others = [
        Source(text, f"assumption {number}")
        for number, text in enumerate(written.assume, 1)
        if text not in given.assume
    ]
    others += [
        Source(f"{head} := {text}", f"let '{head}'") for head, text in written.let.items() if head not in given.let
    ]
    for name in written.integers:
        if not _parsed(name):
            raise InputError(f"write '{name}' as a plain name, such as n or n_1", place="integers")
    reader = _Reader(given)
    parts = reader.parts(main, tokens, runs)
    extra = [reader.parts(source, *scan(source)) for source in others]
    return reader.claim(parts, extra), Reading(written.statement, tuple(reader.naming.notes))


def _parsed(text: str) -> Syntax | None:
    try:
        return parse(text)
    except InputError:
        return None


class _Plain:
    """Whether a text is in the claim language. 'alpha > 0' is, and 'xy > 0' and 'x(1 - x) > 0' are not."""

    def __init__(self, looks: set[str], defined: set[str]) -> None:
        self.looks, self.defined = looks, defined

    def __call__(self, text: str) -> bool:
        tree = _parsed(text)
        return tree is not None and all(self.knows(part) for part in subtrees(tree) if part.kind in ("name", "call"))

    def assumption(self, text: str) -> bool:
        """'e > 0' is left to the LaTeX reader, which says that e is no variable."""
        return self(text) and names_in(parse(text)) != {"e"}

    def knows(self, part: Syntax) -> bool:
        if part.text in self.defined:
            return True
        if part.kind == "call":
            return is_function(part.text)
        if part.text == "E":
            return "E_" not in self.looks
        return part.text in CONSTANTS or look(part.text) in self.looks or is_one_symbol(part.text)


class _Reader:
    def __init__(self, given: ClaimText) -> None:
        self.given, self.naming = given, Naming(given)
        self.conditions = Conditions(self.naming)
        self.heads: dict[Part, Head] = {}
        self.tokens: list[Token] = []
        self.runs: list[Token] = []

    def parts(self, source: Source, tokens: list[Token], runs: list[Token]) -> list[Part]:
        tree = parse_sentence(tokens, source)
        parts = parts_of(tree)
        self.tokens += tokens
        self.runs += runs
        self.naming.survey(tree)
        for part, following in zip(parts, (*parts[1:], None), strict=True):
            # "where n = 1, 2, 3" defines nothing.
            enumerates = following and following.is_listed and following.node.token.kind in ("NUMBER", "DOTS")
            if not (enumerates and following and following.node.kind == "sum") and (head := declare(part, self.naming)):
                self.heads[part] = head
        return parts

    def claim(self, parts: list[Part], extra: list[list[Part]]) -> ClaimText:
        naming = self.naming
        self._refuse_words()
        sentence = divide(parts, {part for part, head in self.heads.items() if not head.rest})
        lists = [sentence.before, sentence.after, *extra]
        for part in (part for each in lists for part in each if part not in self.heads):
            naming.constrained |= naming.mentioned(part.node)
        for each in extra:
            _refuse_conclusions(each)
            for part in each:
                part.opener = part.opener or "FOR"
        self._refuse_loose_ranges(sentence)
        assume = [*(text.text for each in lists for text in self._assumptions(each)), *self.given.assume]
        self.conditions.terms.assumed = assume
        statement = self._statement(sentence.statement)
        self._note_lone_name(sentence.statement[0])
        self.conditions.terms.assumed = []
        let = {**self.given.let, **{head.text: self._body(head) for head in self.heads.values()}}
        self._refuse_stray_indices([statement.text, *assume, *let.values()])
        self._refuse_generic_members(statement.text, assume)
        whole = {f"is_integer({name})": name for name in names_in(*map(parse, assume)) - naming.values - {*CONSTANTS}}
        integers = dict.fromkeys([*(whole[text] for text in assume if text in whole), *self.given.integers])
        assume = [text for text in dict.fromkeys(assume) if text not in whole and text != "0 == 0"]
        used = naming.reach(part.text for part in subtrees(*map(parse, [statement.text, *assume])))
        integers = {name: None for name in integers if name in used or name in self.given.integers}
        return ClaimText(statement.text, tuple(assume), let | naming.let, self.given.define, tuple(integers))

    def _assumptions(self, parts: Sequence[Part]) -> Iterable[Text]:
        _refuse_and_beside_or(parts)
        for last, part in pairwise(parts):
            alike = self.naming.mentioned(last.node) == self.naming.mentioned(part.node)
            if part.is_listed and part.node.kind == "connected" and last.node.kind == "comparison" and alike:
                raise part.joints[0].error("in 'A, B or C' the comma may mean 'and' or 'or'; write the word")
        run: list[Part] = []
        for part in parts:
            if head := self.heads.get(part):
                yield from Premises(self.conditions).read(run)
                yield from self.conditions.comparison(head.rest) if head.rest else ()
                run = []
            else:
                run.append(part)
        yield from Premises(self.conditions).read(run)

    def _statement(self, parts: Sequence[Part]) -> Text:
        _refuse_and_beside_or(parts)
        sides: list[list[Text]] = [[]]
        for part in parts:
            head = self.heads.get(part)
            if head and not head.rest:
                raise part.node.error("this is a definition, and there is no statement to check")
            if kinds := part.kinds + part.kinds_after:
                raise kinds[0].error("words such as this are read only among the assumptions")
            if "IFF" in part.roles and part is not parts[0]:
                if len(sides) > 1:
                    raise part.joints[-1].error("a chain of equivalences is several claims; check one step at a time")
                sides.append([])
            sides[-1] += self.conditions.comparison(head.rest) if head else [self.conditions.formula(part.node)]
        texts = [wording.joined("and", side) for side in sides]
        return wording.equivalence(*texts) if len(texts) > 1 else texts[0]

    def _body(self, head: Head) -> str:
        refuse_families(head, self.tokens, self.naming)
        self.naming.parameters = set(head.parameters or ())
        body = head.body
        bracketed = body.atom and body.atom.kind == "bracket" and body.token.text == "(" and len(body.atom.inside) == 1
        return self.conditions.formula(body.atom.inside[0] if body.atom and bracketed else body).text

    def _note_lone_name(self, part: Part) -> None:
        sides = part.node.children
        if part.node.kind == "comparison" and sides[0].is_letter and sides[1].token.text == "==":
            name = self.naming.name(part.node.token)
            uses = sum(token.kind == "SYMBOL" and self.naming.name(token) == name for token in self.tokens)
            if uses == 1 and name not in self.naming.values | self.naming.constrained | CONSTANTS.keys():
                self.naming.notes[f"{name} is a free variable; to define it, write :="] = None

    def _refuse_words(self) -> None:
        """TeX sets 'cost' as a product of four letters, but its author did not mean one."""
        counts = Counter(token.symbol.base for token in self.tokens if token.kind == "SYMBOL")
        for word, times in Counter(run.text for run in self.runs).items():
            strangers = {c for c in word if counts[c] == times * word.count(c) and c not in self.naming.constrained}
            if len(word) > 2 and len(strangers) > 1:
                cause = rf"'{word}' may be one name or a product of letters; write \mathit{{{word}}}, or spaces"
                raise next(run for run in self.runs if run.text == word).error(cause)

    def _refuse_loose_ranges(self, sentence: Sentence) -> None:
        """A range after a mere comma is an assumption only if nothing else says where its variable lies."""
        naming = self.naming
        premises = [part for part in (*sentence.before, *sentence.after) if part not in self.heads]
        loose = [part for part in sentence.after if part in premises and part.opener == sentence.statement[-1].opener]
        loose = loose[: next((i for i, part in enumerate(loose) if part.roles & {"FOR", "WHERE", "SUCH"}), len(loose))]
        stated = {name for part in premises if part not in loose for name in naming.mentioned(part.node)}
        for part in loose:
            if naming.mentioned(part.node) & (stated | naming.values) - {"e", "pi"}:
                raise part.node.error(
                    r"this may be a second statement or an assumption; write \text{and} or \text{for}"
                )

    def _refuse_generic_members(self, statement: str, assume: list[str]) -> None:
        """Beside ``x_1`` and ``x_2``, ``x_i`` may stand for each of them, and would pass for a third variable."""
        naming = self.naming
        stated, assumed = naming.reach(names_in(parse(statement))), naming.reach(names_in(*map(parse, assume)))
        letters = {naming.name(token): token for token in self.tokens if token.symbol.index}
        for name, token in letters.items():
            index = token.symbol.index
            if len(index) > 1 or index.isdigit() or name in naming.bodies or name not in stated | assumed:
                continue
            numbered = [
                other.symbol
                for each, other in letters.items()
                if each in stated and other.symbol.index.isdigit() and other.symbol.base == token.symbol.base
            ]
            if (numbered and name not in stated) or (len(numbered) > 1 and index in assumed - stated):
                raise token.error("this may be each of the numbered variables or one more; write each of them out")

    def _refuse_stray_indices(self, texts: list[str]) -> None:
        left = names_in(*map(parse, texts))
        for name, token in self.conditions.terms.calculus.spent_indices.items():
            if name in left or any(other.endswith(f"_{name}") for other in left):
                raise token.error("this index is also used beyond the first term; put what is summed in brackets")


def _refuse_and_beside_or(parts: Sequence[Part]) -> None:
    for part, following in zip(parts, (*parts[1:], None), strict=False):
        if part.node.kind == "connected" and ("AND" in part.roles or (following and "AND" in following.roles)):
            raise part.node.children[1].error("'and' beside 'or' may be grouped in two ways; write brackets")


def _refuse_conclusions(parts: Sequence[Part]) -> None:
    for joint in (joint for part in parts for joint in part.joints):
        if joint.role in ("THEN", "IMPLIES", "IFF", "COLON") or (joint.role == "FOR" and joint not in parts[0].joints):
            raise joint.error("an assumption is a condition or a list of them, with no conditions of its own")
