"""Comparisons, memberships and logic, as text in the claim language."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise

from truncverify.reading import wording
from truncverify.reading.latex.naming import Naming
from truncverify.reading.latex.terms import Terms
from truncverify.reading.latex.tokens import Node, Space
from truncverify.reading.wording import ONE, ZERO, Text, call, compare, joined, negation

_SIGNS = {"_++": "> 0", "_\\ge0": ">= 0", "_\\geq0": ">= 0", "_\\geqslant0": ">= 0", "_>0": "> 0"}
_SIGNS |= {"_<0": "< 0", "_\\le0": "<= 0", "_\\leq0": "<= 0", "_\\ge1": ">= 1", "_\\geq1": ">= 1", "^+": "> 0"}
_SIGNS |= {"_0 ^+": ">= 0", "^+ _0": ">= 0"}
_NATURALS = {"": ">= 1", "_0": ">= 0", "_+": ">= 1", "^*": ">= 1", "^\\ast": ">= 1", "_1": ">= 1"}
NATURALS_NOTE = r"the natural numbers start at 1; write \mathbb{N}_0 to include 0"


class Conditions:
    def __init__(self, naming: Naming) -> None:
        self.naming, self.terms = naming, Terms(naming, self.formula)

    def formula(self, node: Node) -> Text:
        if node.kind == "sum":
            return self.terms.sum(node)
        if node.kind == "negation":
            with self.terms.nested(node):
                return negation(self.formula(node.children[1]))
        if node.kind == "comparison":
            return joined("and", self.comparison(node.children))
        words = {word.token.text for word in node.children[1::2]}
        if len(words) > 1:
            raise node.children[3].error("'and' beside 'or' may be grouped in two ways; write brackets")
        return joined(words.pop(), map(self.formula, node.children[::2]))

    def comparison(self, parts: Sequence[Node]) -> list[Text]:
        """The conditions that a chain comes to."""
        if parts[-2].token.text in ("in", "not in"):
            member = self.membership(parts[-3], parts[-1])
            member = member if parts[-2].token.text == "in" else [negation(joined("and", member or [_true()]))]
            return [*(self.comparison(parts[:-2]) if len(parts) > 3 else []), *member] or [_true()]
        relations = [part.token.text for part in parts[1::2]]
        for relation in parts[1::2]:
            if relation.token.text in (":=", "in", "not in"):
                raise relation.error(r"a definition starts with a name such as f(x), and \in ends a chain")
        if {"<", ">"} <= {relation[0] for relation in relations} or relations.count("!=") > 1:
            raise parts[3].error("this chain changes direction, so it may be two conditions run together; split it")
        for middle in parts[2:-1:2]:
            if start := _second_condition(middle):
                raise start.error(r"this space may end a condition or not; write \quad, \cdot or no space")
        return [compare(*(part.token.text if part.kind == "RELATION" else self.terms.sum(part) for part in parts))]

    def membership(self, member: Node, domain: Node) -> list[Text]:
        if not (member.atom and member.atom.kind == "bracket" and len(member.atom.inside) > 1):
            return self.within(self.terms.sum(member), domain)
        members, factors = member.atom.inside, domain.factors
        if len(factors) == 2 * len(members) - 1 and all(times.token.text == "*" for times in factors[1::2]):
            sets = [factor.children for factor in factors[::2]]
        elif len(factors) == 1 and factors[0].token.text == f"R ^{len(members)}":
            return []
        elif len(factors) == 1 and [t.text for t in factors[0].children[-1].tokens()][1:-1] == [str(len(members))]:
            sets = [factors[0].children[:-1]] * len(members)
        else:
            raise domain.error("a tuple needs one set for each entry, as in [0, 1]^2")
        return [part for each, one in zip(members, sets, strict=True) for part in self.set(self.terms.sum(each), one)]

    def within(self, value: Text, domain: Node) -> list[Text]:
        sets, operators = domain.children[::2], [child.token.text for child in domain.children[1::2]]
        if any(term.kind != "term" or len(term.children) > 1 for term in sets) or len(set(operators)) > 1:
            raise domain.error("cannot read this as a set")
        first, *others = (self.set(value, term.children[0].children) for term in sets)
        if not others:
            return first
        if operators[0] == "union":
            return [joined("or", (joined("and", parts or [_true()]) for parts in (first, *others)))]
        if operators[0] != "without":
            raise domain.error("cannot read this as a set")
        return [*first, *(_denied(joined("and", parts or [_true()])) for parts in others)]

    def set(self, value: Text, factor: Sequence[Node]) -> list[Text]:
        atom = factor[0]
        if atom.kind == "SET" and len(factor) == 1:
            return self.numbers(value, atom)
        if atom.kind != "bracket" or len(factor) > 1:
            raise atom.error(r"cannot read this as a set; write an interval, a list, \mathbb{R} or \mathbb{Z}")
        ends = atom.token.text + atom.children[-1].token.text
        if ends == "{}":
            return self.listed(value, atom.inside)
        if ends == "[]" and len(atom.inside) == 1:
            return [call("is_integer", value), compare(ONE, "<=", value, "<=", self.terms.sum(atom.inside[0]))]
        if ends not in ("()", "(]", "[)", "[]") or len(atom.inside) != 2:
            raise atom.error("an interval has two ends")
        low, high = map(self.terms.sum, atom.inside)
        above, below = "<=" if ends[0] == "[" else "<", "<=" if ends[1] == "]" else "<"
        if high.text == "oo":
            return [] if low.text == "-oo" else [compare(value, above.replace("<", ">"), low)]
        return [compare(value, below, high) if low.text == "-oo" else compare(low, above, value, below, high)]

    def numbers(self, value: Text, atom: Node) -> list[Text]:
        letter, _, marks = atom.token.text.partition(" ")
        signs = _SIGNS | (_NATURALS if letter == "N" else {"": ""})
        if marks == "_+" and letter != "N":
            raise atom.error(r"this set may include 0 or not; write _{\ge 0} or _{>0}")
        if marks not in signs:
            raise atom.error("cannot read this set; a claim is about real numbers, so write out a vector's coordinates")
        if atom.token.text in ("N", "R ^+"):
            self.naming.notes[NATURALS_NOTE if letter == "N" else r"\mathbb{R}^+ does not include 0"] = None
        bounds = [compare(value, signs[marks])] if signs[marks] else []
        return bounds if letter == "R" else [call("is_integer", value), *bounds]

    def listed(self, value: Text, entries: Sequence[Node]) -> list[Text]:
        dots = [index for index, entry in enumerate(entries) if entry.atom and entry.atom.kind == "DOTS"]
        if not dots:
            return [joined("or", (compare(value, "==", self.terms.sum(entry)) for entry in entries))]
        first, last = [self.terms.whole(entry) for entry in entries[: dots[0]]], entries[dots[0] + 1 :]
        if not first or first[0] is None or first != list(range(first[0], first[0] + len(first))) or len(last) > 1:
            raise entries[dots[0]].error(r"dots are read only among consecutive whole numbers, as in 1, 2, \dots, n")
        low = self.terms.sum(entries[0])
        bounds = compare(low, "<=", value, "<=", self.terms.sum(last[0])) if last else compare(value, ">=", low)
        return [call("is_integer", value), bounds]


def _second_condition(side: Node) -> Node | None:
    """Where a space could divide the middle of a chain, as in ``x \\le 1 \\; x < 0``."""
    for left, right in pairwise(side.children):
        if left.kind == "term" and right.token.text == "-" and right.token.space >= Space.WIDE:
            return right
    for term in side.children:
        for left, right in pairwise(term.children):
            ends_the_side = term is side.children[-1] and right is term.children[-1] and not right.children[1:]
            least = Space.LINE if ends_the_side and right.token.kind in ("SYMBOL", "NUMBER") else Space.WIDE
            if left.kind == right.kind == "factor" and right.token.space >= least and left.token.kind != "FUNCTION":
                return right
    return None


def _true() -> Text:
    return compare(ZERO, "==", ZERO)


def _denied(condition: Text) -> Text:
    plain = condition.level == wording.COMPARISON and condition.text.count(" == ") == 1
    return Text(condition.text.replace(" == ", " != "), condition.level) if plain else negation(condition)
