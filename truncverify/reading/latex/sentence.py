"""Which parts of a sentence are its statement, its assumptions and its definitions."""

from __future__ import annotations

from dataclasses import dataclass, field

from truncverify.reading.latex.tokens import Node, Space, Token

_OPENERS = ("FOR", "WHERE", "SUCH")
_PUNCTUATION = {"COMMA", "STOP", "ROW"}


@dataclass(eq=False)
class Part:
    """A formula, with the words and punctuation before it."""

    joints: list[Token]
    node: Node
    opener: str = ""
    """The role of the last word such as 'for' or 'where' that governs it."""
    kinds: list[Token] = field(default_factory=list)
    """The words such as 'positive' before it."""
    kinds_after: list[Token] = field(default_factory=list)
    """As in 'n is an integer'."""

    @property
    def roles(self) -> set[str]:
        return {joint.role for joint in self.joints}

    @property
    def is_listed(self) -> bool:
        """Whether only a comma stands before it."""
        return [(joint.role, joint.text) for joint in self.joints] == [("COMMA", ",")]

    @property
    def is_spaced(self) -> bool:
        return max(self.joints[0].space, self.node.token.space) > Space.BLANK

    @property
    def is_bare(self) -> bool:
        return bool(self.joints) and self.roles <= _PUNCTUATION and not self.kinds


@dataclass
class Sentence:
    before: list[Part]
    statement: list[Part]
    after: list[Part]


def parts_of(tree: Node) -> list[Part]:
    parts: list[Part] = []
    joints: list[Token] = []
    kinds: list[Token] = []
    opener, describing = "", False
    for child in tree.children:
        token = child.token
        if child.kind != "JOINT":
            if describing:
                raise parts[-1].kinds_after[-1].error("this may describe what is before it or what is after it")
            parts.append(Part(joints, child, opener, kinds))
            joints, kinds, describing = [], [], False
        elif token.role == "OTHERWISE":
            raise token.error("'otherwise' is read only in cases")
        elif token.role == "KIND":
            # Straight after a formula, as in "n is an integer", it describes that formula.
            describing = describing or bool(parts and all(joint.role == "IS" for joint in joints))
            (parts[-1].kinds_after if describing else kinds).append(token)
            joints = [joint for joint in joints if joint.role != "IS"]
        else:
            joints.append(token)
            describing = False
            opener = token.role if token.role in _OPENERS else "" if token.role in ("THEN", "IMPLIES") else opener
    if kinds or (left := [joint for joint in joints if joint.role not in (*_PUNCTUATION, "THEN")]):
        raise (kinds or left)[0].error("a formula should follow this")
    for part in parts:
        if stray := [joint for joint in part.joints if joint.role == "IS"]:
            raise stray[0].error("'is' is read only before a word such as 'positive' or 'integer'")
    return parts


def is_range(node: Node) -> bool:
    """Whether it only says where a variable lies, as ``x > 0``, ``0 < a < b``, ``|x| \\le 1`` and ``n \\in S`` do."""
    if node.kind == "sum":
        return node.is_single
    if node.kind != "comparison":
        return False
    sides, relations = node.children[::2], [relation.token.text for relation in node.children[1::2]]
    if relations == ["in"]:
        return _is_variable(sides[0]) or bool(sides[0].atom and len(sides[0].atom.inside) > 1)
    if len(sides) == 3 and "==" not in relations and sides[1].is_letter and sides[0].token.kind == "NUMBER":
        return all(map(_is_constant, sides[0].tokens())) and not sides[2].has_terms
    letters = [side for side in sides if _is_variable(side)]
    others = [side for side in sides if not _is_variable(side)]
    constant = all(_is_constant(token) for side in others for token in side.tokens())
    return bool(letters) and constant and ("==" not in relations or len(letters) == 1)


def _is_variable(side: Node) -> bool:
    factors = side.children[-1].children if len(side.children) <= 2 else ()
    atom = factors[0].children[0] if len(factors) == 1 == len(factors[0].children) else None
    if atom and atom.kind == "bracket" and atom.token.text == "|":
        return atom.inside[0].is_letter
    return atom is not None and atom.kind == "SYMBOL" and not _is_constant(atom.token)


def _is_constant(token: Token) -> bool:
    return token.kind != "SYMBOL" or (token.symbol.base in ("e", "pi") and not token.symbol.index)


def divide(parts: list[Part], is_definition: set[Part]) -> Sentence:
    first = _start_of_statement(parts, is_definition)
    stop = first + 1
    while stop < len(parts) and _continues_statement(parts[stop], parts[first], is_definition):
        stop += 1
    sentence = Sentence(parts[:first], parts[first:stop], parts[stop:])
    for part in (*sentence.before, *sentence.after):
        if "IFF" in part.roles:
            raise part.joints[-1].error("'if and only if' is read only between two statements")
        if part not in is_definition and (row := next((t for t in part.node.tokens() if t.continues), None)):
            raise row.error("this row may continue the statement or the condition above it; put conditions last")
    _check_ending(sentence, is_definition)
    return sentence


def _start_of_statement(parts: list[Part], is_definition: set[Part]) -> int:
    arrows = [part for part in parts[1:] if "IMPLIES" in part.roles]
    if len(arrows) > 1:
        raise arrows[1].joints[-1].error("a chain of implications may be grouped in two ways; check one step at a time")
    turns = [index for index, part in enumerate(parts) if index and part.roles & {"THEN", "IMPLIES", "COLON"}]
    start = turns[-1] if turns else 0
    for index in turns:
        led = bool(parts[0].roles.intersection(_OPENERS))
        if not led and ("IMPLIES" not in parts[index].roles or any(part.opener for part in parts[:index])):
            raise parts[index].joints[-1].error("what stands before this may be a statement or an assumption")
        if index != start and "COLON" not in parts[index].roles and not parts[index].opener:
            raise parts[start].joints[-1].error("this sentence has two conclusions; check one at a time")
    roles = [joint.role for joint in parts[start].joints]
    last_turn = max((index for index, role in enumerate(roles) if role in ("THEN", "IMPLIES", "COLON")), default=-1)
    if not set(roles[last_turn + 1 :]).intersection(_OPENERS):
        return start
    bare = [
        index for index in range(start + 1, len(parts)) if parts[index].is_bare and parts[index] not in is_definition
    ]
    if not bare:
        raise parts[-1].node.error("these are all assumptions; the statement should follow them after a comma")
    return next((index for index in bare if not is_range(parts[index].node)), bare[-1])


def _continues_statement(part: Part, first: Part, is_definition: set[Part]) -> bool:
    if part.roles.intersection(_OPENERS) or part.kinds or (part in is_definition and "AND" not in part.roles):
        return False
    if "ROW" in part.roles and not part.roles & {"AND", "IFF"} and is_range(part.node) and not is_range(first.node):
        raise part.node.error(r"this row may be a second statement or an assumption; write \text{and} or \text{for}")
    return bool(part.roles & {"AND", "ROW", "IFF"})


def _check_ending(sentence: Sentence, is_definition: set[Part]) -> None:
    unclear = r"this may be a second statement or an assumption; write \text{and} or \text{for} before it"
    last, governed, suspect = sentence.statement[-1], False, None
    for part in sentence.after[:1]:
        between = [*last.node.tokens()][-1], part.node.token
        if part.is_listed and between[1].space == Space.NONE and all(token.text.isdigit() for token in between):
            raise part.joints[0].error("this comma may end the statement or mark decimals; a decimal takes a point")
    for part in sentence.after:
        opens = bool(part.roles.intersection(_OPENERS))
        if "FOR" in part.roles and suspect and (not is_range(suspect.node) or not part.roles & {"COMMA", "AND"}):
            raise suspect.node.error("this may be an assumption, or a second statement with assumptions of its own")
        shares_a_row = "ROW" in last.roles - part.roles and last is not sentence.statement[0]
        if opens and not governed and shares_a_row:
            raise part.joints[-1].error("this may govern its own row or all rows; put it on a row of its own")
        governed = governed or opens
        if part in is_definition or opens:
            suspect = None
            continue
        ranged = (
            is_range(part.node) or part.kinds or part.kinds_after or (part.node.atom and part.node.atom.kind == "DOTS")
        )
        if not governed and (not ranged or all(is_range(each.node) for each in sentence.statement)):
            raise part.node.error(unclear)
        apart = "ROW" in part.roles or any(joint.text == ";" for joint in part.joints)
        if governed and ("STOP" in part.roles or (apart and not ranged)):
            raise part.node.error(unclear)
        suspect = part if governed and part.node.kind != "sum" else suspect
