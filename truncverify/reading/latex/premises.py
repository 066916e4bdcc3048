"""Assumptions as people list them: ``x, y > 0``, ``0 < p, q < 1``, ``n = 1, 2, \\dots``, ``positive integers m, n``."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from truncverify.reading.latex.conditions import NATURALS_NOTE, Conditions
from truncverify.reading.latex.sentence import Part
from truncverify.reading.latex.tokens import Node, Token
from truncverify.reading.wording import Text, call, compare

_WHOLE = ("integer", "integers", "natural", "naturals")
_TWO_WAYS = "this list may be read in two ways; write each condition out, and join them with \\text{ and }"


def assumptions(parts: Sequence[Part], conditions: Conditions) -> Iterator[Text]:
    for group in _groups(parts, conditions):
        yield from _Listing(group, conditions).read()


def _edge(part: Part, index: int) -> Node:
    return part.node.children[index] if part.node.kind == "comparison" else part.node


def _is_variable(node: Node, conditions: Conditions) -> bool:
    return node.is_letter and conditions.naming.name(node.token) not in ("e", "pi")


def _is_number(node: Node, conditions: Conditions) -> bool:
    return conditions.naming.mentioned(node) <= {"e", "pi"}


def _is_name(part: Part, conditions: Conditions) -> bool:
    """A bare variable, as opposed to the name of a condition."""
    return part.node.is_letter and conditions.naming.name(part.node.token) not in conditions.naming.values


def _groups(parts: Sequence[Part], conditions: Conditions) -> Iterator[list[Part]]:
    """Runs of parts that make one list."""
    group: list[Part] = []
    for part in parts:
        if group and not _runs_on(group, part, conditions):
            yield group
            group = []
        group.append(part)
    if group:
        yield group


def _runs_on(group: list[Part], part: Part, conditions: Conditions) -> bool:
    last = group[-1]
    joined_by_and = "AND" in part.roles and part.roles <= {"AND", "COMMA"}
    if _is_name(last, conditions) and _is_variable(_edge(part, 0), conditions):
        if joined_by_and and not _is_name(part, conditions):
            raise part.node.error("this may also hold of the variable before the 'and'; write x, y > 0 if it does")
        return part.is_listed or joined_by_and
    if not part.is_listed or (part.node.kind == "sum" and any(t.kind == "RELATION" for t in part.node.tokens())):
        return False
    if part.node.kind == "sum" and not _is_name(part, conditions):
        return _enumerates(group[0]) and not conditions.naming.mentioned(part.node) & conditions.naming.bodies.keys()
    if _enumerates(group[0]) and len(group) > 1:
        return part.node.kind == "sum"
    if not (_is_variable(_edge(last, -1), conditions) and _is_variable(_edge(part, 0), conditions)):
        return False
    if _is_name(part, conditions):
        return True
    if not last.node.kind == part.node.kind == "comparison":
        return False
    relations = [last.node.children[-2].token.text[0], part.node.children[1].token.text[0]]
    if relations[0] != relations[1] or relations[0] not in "<>":
        return False
    outer_numbers = _is_number(_edge(last, 0), conditions) and _is_number(_edge(part, -1), conditions)
    if part.is_spaced and not outer_numbers:
        return False
    if part.is_spaced or not outer_numbers or len(last.node.children) > 3 or len(part.node.children) > 3:
        raise part.joints[0].error(_TWO_WAYS)
    return True


def _enumerates(part: Part) -> bool:
    children = part.node.children
    return part.node.kind == "comparison" and len(children) == 3 and children[1].token.text == "=="


class _Listing:
    def __init__(self, group: list[Part], conditions: Conditions) -> None:
        self.group, self.conditions, self.naming = group, conditions, conditions.naming
        self.first, self.last = group[0].node, group[-1].node

    def read(self) -> Iterator[Text]:
        first, last, conditions = self.first, self.last, self.conditions
        subjects = [part.node for part in self.group if _is_name(part, conditions)]
        if len(self.group) > 1 and _enumerates(self.group[0]) and not first.children[2].is_letter:
            subjects, entries = [first.children[0]], [first.children[2], *(part.node for part in self.group[1:])]
            yield from conditions.listed(conditions.terms.sum(first.children[0]), entries)
        elif any(part.node.kind == "comparison" for part in self.group[1:-1]):
            raise last.error(_TWO_WAYS)
        elif len(self.group) > 1 and "comparison" in (first.kind, last.kind):
            before = first.children[:-1] if first.kind == "comparison" else ()
            after = last.children[1:] if last.kind == "comparison" else ()
            if before and not _is_number(before[-2], conditions):
                raise self.group[1].node.error(_TWO_WAYS)
            subjects = [*first.children[-1:] * bool(before), *subjects, *last.children[:1] * bool(after)]
            for subject in subjects:
                yield from conditions.comparison([*before, subject, *after])
        elif first.kind == "comparison":
            subjects = [side for side in first.children[::2] if side.is_letter]
            yield from conditions.comparison(first.children)
        elif not subjects:
            if (
                first.kind == "sum"
                and first.atom is None
                and not self.naming.mentioned(first) & self.naming.bodies.keys()
            ):
                raise first.error("a comparison is needed here, such as x > 0")
            yield conditions.formula(first)
        elif not any(part.opener or part.kinds for part in self.group):
            raise first.error("a comparison is needed here, such as x > 0")
        for subject in subjects:
            self._refuse_constant(subject)
        for kind in (kind for part in self.group for kind in part.kinds):
            yield from self._described(kind, subjects)

    def _refuse_constant(self, subject: Node) -> None:
        name = self.naming.name(subject.token)
        others = {other for part in self.group for other in self.naming.mentioned(part.node)} - {"e", "pi"}
        if name in ("e", "pi") and name not in self.naming.values and (not others or self.first.kind == "sum"):
            raise subject.error(f"{name} is a constant, but here it seems to be a variable; use another letter")

    def _described(self, kind: Token, subjects: list[Node]) -> Iterator[Text]:
        subjects = [subject for subject in subjects if _is_variable(subject, self.conditions)]
        single = len(self.group) == 1 and self.first.kind == "comparison"
        if kind.text != "real" and (
            not subjects
            or (single and len(subjects) > 1 and not kind.text.endswith("s"))
            or (len(subjects) == 1 and kind.text.endswith("s") and self.naming.constrained - {self._name(subjects[0])})
        ):
            raise kind.error(r"which variables this describes is unclear; write n \in \mathbb{Z} or x > 0 for each")
        for subject in subjects * (kind.text != "real"):
            value = self.conditions.terms.sum(subject)
            yield call("is_integer", value) if kind.text in _WHOLE else compare(value, kind.text)
            if kind.text.startswith("natural"):
                self.naming.notes[NATURALS_NOTE] = None
                yield compare(value, ">= 1")

    def _name(self, subject: Node) -> str:
        return self.naming.name(subject.token)
