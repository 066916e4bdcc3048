"""Assumptions as people list them: ``x, y > 0``, ``0 < p, q < 1``, ``n = 1, 2, \\dots``, ``positive integers m, n``."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from truncverify.reading.latex.conditions import NATURALS_NOTE, Conditions
from truncverify.reading.latex.sentence import Part
from truncverify.reading.latex.tokens import Node, Token
from truncverify.reading.wording import Text, call, compare

_WHOLE = ("integer", "integers", "natural", "naturals")
_CONSTANTS = {"e", "pi"}
_TWO_WAYS = r"this list may be read in two ways; write each condition out, and join them with \text{ and }"
Group = list[Part]


class Premises:
    def __init__(self, conditions: Conditions) -> None:
        self.conditions, self.naming = conditions, conditions.naming

    def read(self, parts: Sequence[Part]) -> Iterator[Text]:
        groups: list[Group] = []
        for part in parts:
            if groups and self._runs_on(groups[-1], part):
                groups[-1].append(part)
            else:
                groups.append([part])
        for group, following in zip(groups, (*groups[1:], None), strict=False):
            subjects, conditions = self._listing(group)
            self._refuse_constants(group, subjects)
            yield from conditions
            subjects = list(filter(self._is_subject, subjects))
            for kind in (kind for part in group for kind in (*part.kinds, *part.kinds_after) if kind.text != "real"):
                self._refuse_unclear_reach(kind, group, subjects, following)
                yield from (condition for subject in subjects for condition in self._described(kind, subject))

    def _is_subject(self, node: Node) -> bool:
        """A variable, or its absolute value."""
        if node.atom and node.atom.kind == "bracket" and node.token.text == "|":
            node = node.atom.inside[0]
        return node.is_letter and self.naming.name(node.token) not in _CONSTANTS

    def _is_number(self, node: Node) -> bool:
        return self.naming.mentioned(node) <= _CONSTANTS

    def _is_name(self, part: Part) -> bool:
        """A subject alone, as opposed to the name of a condition."""
        named = part.node.is_letter and self.naming.name(part.node.token) in self.naming.conditions
        return (part.node.is_letter or self._is_subject(part.node)) and not named

    def _runs_on(self, group: Group, part: Part) -> bool:
        """Whether the part belongs to the same list as the group."""
        last, node = group[-1], part.node
        joined_by_and = "AND" in part.roles and part.roles <= {"AND", "COMMA"}
        if part.kinds or last.kinds_after or not (part.is_listed or joined_by_and):
            return False
        if self._enumerates(group[0]) and part.is_listed:
            return (
                node.kind == "sum"
                and not self.naming.mentioned(node) & self.naming.conditions
                and not any(token.kind == "RELATION" for token in node.tokens())
            )
        if self._is_name(last):
            return self._follows_name(part, joined_by_and)
        if not part.is_listed or last.node.kind != "comparison":
            return False
        if self._is_name(part):
            return self._is_subject(last.node.children[-1])
        return node.kind == "comparison" and self._shares_bounds(last.node.children, node.children, part)

    def _follows_name(self, part: Part, joined_by_and: bool) -> bool:
        node = part.node
        if self._is_name(part) or (
            node.kind == "comparison" and self._is_subject(node.children[0]) and not joined_by_and
        ):
            return True
        if node.kind == "comparison" and self._is_number(node.children[0]):
            return False
        raise node.error(
            "this may also hold of the variable before it; write x, y > 0 if it does, or x \\in \\mathbb{R}"
        )

    def _shares_bounds(self, left: Sequence[Node], right: Sequence[Node], part: Part) -> bool:
        """``0 < p, q < 1`` bounds both on both sides. ``a < b, c < d`` may do so or not."""
        directions = {left[-2].token.text[0], right[1].token.text[0]}
        inner = self.naming.mentioned(left[-1]), self.naming.mentioned(right[0])
        if directions not in ({"<"}, {">"}) or self._is_number(left[-1]) or self._is_number(right[0]):
            return False
        subjects = self._is_subject(left[-1]) and self._is_subject(right[0])
        between_numbers = self._is_number(left[0]) and self._is_number(right[-1])
        if subjects and between_numbers and not part.is_spaced and len(left) == len(right) == 3:
            return True
        letters = left[-1].is_letter and right[0].is_letter
        if inner[0] != inner[1] and (letters and between_numbers if part.is_spaced else subjects or between_numbers):
            raise part.joints[0].error(_TWO_WAYS)
        return False

    def _enumerates(self, part: Part) -> bool:
        children = part.node.children
        equation = part.node.kind == "comparison" and len(children) == 3 and children[1].token.text == "=="
        return equation and children[0].is_letter and self._is_number(children[2])

    def _listing(self, group: Group) -> tuple[list[Node], list[Text]]:
        """What the list is about, and its conditions."""
        first, last, conditions = group[0].node, group[-1].node, self.conditions
        names = [part.node for part in group if self._is_name(part)]
        if len(group) > 1 and self._enumerates(group[0]):
            entries = [first.children[2], *(part.node for part in group[1:])]
            return [first.children[0]], conditions.listed(conditions.terms.sum(first.children[0]), entries)
        if any(part.node.kind == "comparison" for part in group[1:-1]):
            raise last.error(_TWO_WAYS)
        if len(group) > 1 and "comparison" in (first.kind, last.kind):
            before = first.children[:-1] if first.kind == "comparison" else ()
            after = last.children[1:] if last.kind == "comparison" else ()
            if before and not self._is_number(before[-2]):
                raise group[1].node.error(_TWO_WAYS)
            subjects = [*first.children[-1:] * bool(before), *names, *last.children[:1] * bool(after)]
            return subjects, [text for each in subjects for text in conditions.comparison([*before, each, *after])]
        if first.kind == "comparison":
            return [side for side in first.children[::2] if side.is_letter], conditions.comparison(first.children)
        introduced = any(part.opener or part.kinds or part.kinds_after for part in group)
        if names and introduced and all(name.is_letter for name in names):
            return names, []
        relations = any(token.kind == "RELATION" for token in first.tokens())
        if names or not (relations or self.naming.mentioned(first) & self.naming.conditions):
            decimal = "; a decimal takes a point" * (first.token.kind == "NUMBER")
            raise first.error(f"a comparison is needed here, such as x > 0{decimal}")
        return [], [conditions.formula(first)]

    def _refuse_constants(self, group: Group, subjects: list[Node]) -> None:
        constrains_nothing_else = all(self._is_number(part.node) for part in group) or group[0].node.kind == "sum"
        for subject in subjects * constrains_nothing_else:
            if subject.is_letter and (name := self.naming.name(subject.token)) in _CONSTANTS - self.naming.values:
                raise subject.error(f"{name} is a constant, but here it seems to be a variable; use another letter")

    def _refuse_unclear_reach(self, kind: Token, group: Group, subjects: list[Node], following: Group | None) -> None:
        if kind.text.endswith("s"):
            # "integers m > 0 and n > 1"
            continued = following and following[0].roles <= {"AND", "COMMA"} and not following[0].kinds
            unclear = len(subjects) == 1 and continued
        else:
            # "integer n > k" and "integer n, x > 0"
            chained = len(group) == 1 or (kind.text in _WHOLE and kind in group[0].kinds)
            unclear = len(subjects) > 1 and group[-1].node.kind == "comparison" and chained
        if unclear or not subjects or not all(subject.is_letter for subject in subjects):
            raise kind.error(r"which variables this describes is unclear; write n \in \mathbb{Z} or x > 0 for each")

    def _described(self, kind: Token, subject: Node) -> Iterator[Text]:
        value = self.conditions.terms.sum(subject)
        yield call("is_integer", value) if kind.text in _WHOLE else compare(value, kind.text)
        if kind.text.startswith("natural"):
            self.naming.notes[NATURALS_NOTE] = None
            yield compare(value, ">= 1")
