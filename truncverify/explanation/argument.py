"""Tells a checked proof from its goal backwards. A chain of reductions stays flat; only lemmas and cases nest."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, count
from typing import Any

from truncverify.algebra import functions
from truncverify.algebra.factoring import Factored
from truncverify.algebra.signs import NONNEGATIVE, NONPOSITIVE, Signs
from truncverify.algebra.terms import ONE, Term
from truncverify.checker.context import Context, Fact
from truncverify.checker.proof import Checked
from truncverify.checker.rules.calculus import End
from truncverify.explanation import citations, leaves, slopes
from truncverify.explanation.formulas import TOO_LONG, Formulas, listed, relation
from truncverify.explanation.tasks import Task, factor_signs, folded, inverse, size
from truncverify.explanation.writing import ELIDED
from truncverify.result import ProofStep
from truncverify.result_text import counted

MAX_STEPS = 200
_SMALL_SIDE_CONDITION = 4
_LONGEST_FACTOR = 60
_LONGEST_JOINED = 160
_FOLLOWS = "This follows from "
_MAIN_GOALS = {
    "expand": 0,
    "boxes": 0,
    "name": 1,
    "substitute": 2,
    "subtract": 3,
    "stirling": 0,
    "recurrence": 0,
    "periodic": 1,
}
_MAIN_GOALS |= dict.fromkeys(("have", "cases", "whole", "square", "increasing"), 2)
"""How many of a rule's goals, from the last, carry the argument. The others are side conditions."""

Lines = list[ProofStep]


@dataclass
class Scope:
    """What the reader has been told so far. A lemma or a case works on a copy."""

    names: dict[tuple[Term, str], str] = field(default_factory=dict)
    """Functions, by their term and variable."""
    lemmas: list[Task] = field(default_factory=list)
    aim: Fact | None = None
    """What "this" refers to."""

    def copy(self) -> Scope:
        return Scope(dict(self.names), list(self.lemmas), self.aim)


class Argument:
    def __init__(self, taken: Iterable[str]) -> None:
        used = set(taken)
        candidates = chain("gh", (f"g{index}" for index in count(1)))
        self._fresh_names = (name for name in candidates if name not in used)
        self._formulas: dict[Context, Formulas] = {}
        self._told: set[ProofStep] = set()
        self._names_by_text: dict[tuple[str, str], str] = {}
        self._steps = 0
        self.scope = Scope()

    def formulas(self, task: Task) -> Formulas:
        if task.context not in self._formulas:
            self._formulas[task.context] = Formulas(task.context)
        return self._formulas[task.context]

    def tell(self, task: Task, means: str = "") -> Lines:
        """The lines that prove a task. ``means`` opens the sentence that states it, as in "Squaring"."""
        self._steps += 1
        if self._steps > MAX_STEPS:
            return [ProofStep(f"The certificate has the remaining steps here ({size(task.node):,}).")]
        if task.rule is None:
            opening = f"{means}, this" if means else "This"
            if task.context.empty or task.is_absurd:
                return [ProofStep(leaves.NO_POINT)]
            if not task.fact.term:
                return [ProofStep(f"{means}, the two sides are equal." if means else "The two sides are equal.")]
            if task.fact == self.scope.aim:
                return [ProofStep("The sign is now evident.")]
            return [ProofStep(f"{opening} comes down to {self.formulas(task).evident(task.fact)}.")]
        ratio, inner = folded(task)
        means = means or (self._rescaled(ratio, task) if task.fact == self.scope.aim else "")
        if inner.rule is None:
            return self.tell(inner, means)
        lines = []
        # A lemma may yet change the goal, so it is stated afterwards.
        waits = inner.rule == "have" and not means and inner.part(-1).rule is not None
        if inner.fact != self.scope.aim and not inner.is_absurd and not waits:
            opening = f"{means}, it" if means else "It"
            lines = [ProofStep(f"{opening} is enough to show {self._aim_at(inner)}.")]
        elif means:
            lines = [ProofStep(f"{means}.")]
        return lines + self._apply(inner)

    def _apply(self, task: Task) -> Lines:
        parts = task.node.parts
        if (rule := getattr(self, f"_by_{task.rule}", None)) is None:
            return [ProofStep(f"Use the rule '{task.rule}'."), *self._lemmas(parts, task)]
        side = parts[: -_MAIN_GOALS[task.rule] or None] if task.rule in _MAIN_GOALS else ()
        return [*self._side_conditions(side, task), *rule(task, **task.arguments)]

    def _side_conditions(self, nodes: Iterable[Checked], parent: Task) -> Lines:
        """That a term is defined goes without saying, unless it took some work."""
        return self._lemmas([node for node in nodes if size(node) > _SMALL_SIDE_CONDITION], parent)

    def _rescaled(self, ratio: Factored, task: Task) -> str:
        if not ratio.factors:
            return ""
        formulas, signs = self.formulas(task), factor_signs(ratio, task.context)
        if signs <= NONPOSITIVE:
            ratio = replace(ratio, scale=-ratio.scale)
        options = [("Dividing by" if 0 not in signs else "Taking out the factor", formulas.factored(ratio))]
        options += [("Multiplying by", formulas.factored(inverse(ratio)))] * (0 not in signs)
        verb, text = min(options, key=lambda option: len(option[1]))
        shown = formulas.formula(text)
        return (
            f"{verb} {shown}" if shown != TOO_LONG and len(text) <= _LONGEST_FACTOR else "Up to a factor of known sign"
        )

    def _aim_at(self, task: Task) -> str:
        """The task's statement, which becomes "this". A term that is going to be differentiated gets a name."""
        self.scope.aim, formulas = task.fact, self.formulas(task)
        if (variable := slopes.differentiated(task)) is None:
            return formulas.statement(task.fact)
        name, definition = self._function(task, variable)
        statement = formulas.formula(f"{name}({variable}) {relation(task.fact.signs)} 0")
        return statement + f", where {definition}" * bool(definition)

    def _function(self, task: Task, variable: str) -> tuple[str, str]:
        """The name of the task's term as a function, and its definition if it is new."""
        key, formulas = (task.fact.term, variable), self.formulas(task)
        if key in self.scope.names:
            return self.scope.names[key], ""
        body = formulas.term(task.fact.term)
        if (name := self._names_by_text.get((body, variable))) is not None:
            return name, ""
        name = self.scope.names[key] = next(self._fresh_names)
        if ELIDED not in body:
            self._names_by_text[body, variable] = name
        call = f"{name}({variable})"
        definition = formulas.formula(f"{call} == {body}")
        return name, f"`{call}` is too long to show" if definition == TOO_LONG else definition

    def _apart(self, task: Task, aim: Fact | None) -> Lines:
        outer, self.scope = self.scope, replace(self.scope.copy(), aim=aim)
        try:
            return self.tell(task)
        finally:
            self.scope = outer

    def _lemmas(self, nodes: Iterable[Checked], parent: Task | None = None) -> Lines:
        """With a ``parent``, each lemma says where it holds, if that is not where the parent does."""
        lines = []
        for task in (Task(node) for node in nodes if node.step is not None):
            ratio, inner = folded(task)
            if any(_covers(known, inner) for known in self.scope.lemmas):
                continue
            self.scope.lemmas.append(inner)
            shown = inner if not ratio.factors or 0 not in factor_signs(ratio, task.context) else task
            where = self.formulas(task).region(_news(task.context, parent.context)) if parent else ""
            outer, self.scope = self.scope, self.scope.copy()
            opening = f"For {where}, we have" if where else "We have"
            statement = "no point" if shown.is_absurd else self._aim_at(shown)
            proof, self.scope = self.tell(shown), outer
            line = _headed(f"{opening} {statement}", proof)
            lines.append(ProofStep(f"{opening} {statement}, as above.") if line in self._told else line)
            self._told.add(line)
        return lines

    def _cases(self, task: Task, *conditions: Fact) -> Lines:
        """Cases within cases are listed side by side, and those with the same proof together."""
        cases = list(_flattened(task, conditions, ()))
        if not cases:
            return [ProofStep(leaves.NO_POINT)]
        if len(cases) == 1:
            return self.tell(cases[0][0])
        alike: dict[tuple[ProofStep, ...], list[str]] = {}
        for case, facts in cases:
            region = self.formulas(case).region(Fact(*each) for each in dict(facts).items()) or "of the rest"
            alike.setdefault(tuple(self._apart(case, self.scope.aim)), []).append(region)
        return [_headed(f"Case {', or '.join(regions)}", list(proof)) for proof, regions in alike.items()]

    def _by_unfold(self, task: Task, branches: list[bool], antiderivatives: list[Any]) -> Lines:
        open_parts = [part for part in task.node.parts if part.step is not None]
        goals = [part for part in open_parts if part.goal.problem is None]
        if any(part.goal.problem for part in task.node.parts):
            return self._lemmas(goals) + self._cases(task)
        found = [self.formulas(task).value(each.term) for each in antiderivatives if each is not None]
        found = [text for text in dict.fromkeys(found) if text != TOO_LONG]
        lines = [ProofStep(f"Integrate with the antiderivative{'s' * (len(found) > 1)} {listed(found)}.")] * bool(found)
        if not goals:
            return [*lines, ProofStep(leaves.evident_claim(task.node))]
        if leaves.is_identity(task.node):
            return [*self._lemmas(goals), *lines, ProofStep(leaves.identity(goals))]
        lines += (earlier := self._lemmas(goals[:-1]))
        if any(_covers(known, folded(Task(goals[-1]))[1]) for known in self.scope.lemmas):
            return [*lines, ProofStep("The claim follows.")]
        first, *rest = self.tell(Task(goals[-1]))
        if earlier and first.text.startswith("It is enough"):
            first = replace(first, text=first.text.replace("is enough", "remains", 1))
        return [*lines, first, *rest]

    def _by_have(self, task: Task, fact: Fact) -> Lines:
        lemma, rest = Task(task.node.parts[-2]), task.part(-1)
        if rest.rule is None and not (rest.context.empty or rest.is_absurd):
            return self.tell(lemma)
        lines = self._lemmas([lemma.node])
        if rest.rule is None:
            statement = "that" if lines else self.formulas(lemma).statement(lemma.fact)
            return [*lines, ProofStep(f"But {statement} contradicts the other conditions.")]
        return lines + self.tell(rest)

    def _by_cases(self, task: Task, fact: Fact) -> Lines:
        formulas = self.formulas(task)
        if size(task.node) == 1 and not task.is_absurd:
            both = (
                self.formulas(task.part(index)).statement(each) for index, each in ((-2, fact), (-1, fact.negated()))
            )
            return [ProofStep("This is evident for {} and for {}.".format(*both))]
        if (half := slopes.turning_point(task)) is None:
            return self._cases(task, fact, fact.negated())
        name, definition = self._function(task, half.arguments["variable"])
        return [*_let(definition), ProofStep(f"{slopes.turning(formulas, half, name)}, so {self._aim_at(task)}.")]

    def _by_whole(self, task: Task, term: Term) -> Lines:
        whole = ProofStep(f"Note that {self.formulas(task).value(term)} is a whole number.")
        return [whole, *self._cases(task, Fact(term, NONPOSITIVE), Fact(term - 1, NONNEGATIVE))]

    def _by_name(self, task: Task, variable: str, value: Term) -> Lines:
        rest = task.part(-1)
        means = "Putting " + self.formulas(rest).formula(f"{variable} == {self.formulas(task).term(value)}")
        inner = folded(rest)[1]
        if inner.rule == "substitute" and inner.fact == rest.fact:
            return self.tell(inner.part(-1), means)
        return [ProofStep(f"{means.replace('Putting', 'Put', 1)}."), *self.tell(rest)]

    def _by_substitute(self, task: Task, variable: str, value: Term) -> Lines:
        formulas = self.formulas(task)
        return self.tell(task.part(-1), "Substituting " + formulas.formula(f"{variable} == {formulas.term(value)}"))

    def _by_subtract(self, task: Task, weight: Fact, fact: Fact, rest: Signs) -> Lines:
        multiplier, used, remainder = Task(task.node.parts[-3]), Task(task.node.parts[-2]), task.part(-1)
        formulas = self.formulas(task)
        lines, cited = self._cited(used) if used.rule == "instance" else ([], "")
        lines += self._lemmas([multiplier.node] if cited else [multiplier.node, used.node])
        fixed, essence = (ONE, used.fact) if cited else formulas.essence(used.fact)
        by = multiplier.fact.term * fixed * task.scale
        times = ""
        if by.free:
            text = formulas.signed(-by if task.context.signs(by) <= NONPOSITIVE else by)
            short = len(text) <= _LONGEST_FACTOR and ELIDED not in text
            times = f" multiplied by {formulas.formula(text) if short else 'a factor of known sign'}"
        reason = (cited or formulas.evident(essence)) + times
        if not _is_routine(remainder):
            return lines + self.tell(remainder, f"Using {reason}")
        if remainder.fact.term.free:
            reason += f"{',' * bool(times)} and {formulas.evident(formulas.essence(remainder.fact)[1])}"
        return [*lines, ProofStep(f"{_FOLLOWS}{reason}.")]

    def _by_square(self, task: Task, part: Term) -> Lines:
        larger = self.formulas(task).statement(Fact(part, NONNEGATIVE))
        return self._lemmas([task.node.parts[-2]]) + self.tell(Task(task.node.parts[-1]), f"Squaring, since {larger}")

    def _by_increasing(self, task: Task, function: str, left: Term, right: Term, signs: Signs, inverse: bool) -> Lines:
        shown, rest = Task(task.node.parts[-2]), task.part(-1)
        means = "Taking logarithms" if function == "log" and inverse else f"Since {function} is increasing"
        if rest.rule is None and not (rest.context.empty or rest.is_absurd):
            return self.tell(shown, means)
        apply = functions.UNARY[function]
        gained = Fact(left - right if inverse else apply(left) - apply(right), signs)
        formulas = self.formulas(task)
        gain = f"Since {function} is increasing, {formulas.statement(shown.fact)} gives {formulas.statement(gained)}."
        return [*self._lemmas([shown.node]), ProofStep(gain), *self.tell(rest)]

    def _by_instance(self, task: Task, **_: Any) -> Lines:
        lines, lemma = self._cited(task)
        return [*lines, ProofStep(f"{_FOLLOWS}{lemma}.")]

    def _cited(self, task: Task) -> tuple[Lines, str]:
        lemma, hypotheses = citations.citation(self.formulas(task), task)
        tell = self._side_conditions if task.arguments["label"] else self._lemmas
        return tell(hypotheses, task), lemma

    def _by_expand(self, task: Task, spans: list[Any]) -> Lines:
        return [ProofStep(leaves.expansion(self.formulas(task), spans))]

    def _by_boxes(self, task: Task, steps: list[str]) -> Lines:
        return [ProofStep(leaves.subdivision(task.node.goal, steps))]

    def _by_cover(self, task: Task, part: int, steps: list[str]) -> Lines:
        rest = [line for each in task.node.parts for line in self.tell(Task(each))]
        return [ProofStep(leaves.cover(task.node.goal, part, steps)), *rest]

    def _by_periodic(self, task: Task, variable: str, period: Term) -> Lines:
        once = self.formulas(task).formula(f"0 <= {variable} <= {self.formulas(task).term(period)}")
        return [ProofStep(f"This is periodic in `{variable}`, so take {once}."), *self.tell(task.part(-1))]

    def _by_stirling(self, task: Task, argument: Term, length: int, shift: int, **_: Any) -> Lines:
        at = self.formulas(task).value(argument + shift)
        series = f"Stirling's series at {at}, with {counted(length, 'correction')}"
        return [ProofStep(f"{_FOLLOWS}{series}{', and the recurrence of `gamma`' * bool(shift)}.")]

    def _by_recurrence(self, task: Task, **_: Any) -> Lines:
        return [ProofStep(f"{_FOLLOWS}the recurrence of `gamma`.")]

    def _by_concave(self, task: Task, variable: str, low: End, high: End, weight: Term, **_: Any) -> Lines:
        name, definition = self._function(task, variable)
        formulas, ends, bend = self.formulas(task), (task.part(-3), task.part(-2)), task.part(-1)
        lines = [*_let(definition), *self._side_conditions(task.node.parts[:-3], task)]
        lines += self._lemmas(end.node for end in ends)
        for value, end, direction in zip(ends, (low, high), (1, -1), strict=True):
            lines.append(ProofStep(f"{slopes.end_value(formulas, value.fact, name, variable, end, direction)}."))
        call, stretch = f"{name}({variable})", slopes.stretch(self.formulas(bend), bend, variable)
        weighted = formulas.formula(f"({formulas.term(weight)})*diff({call}, {variable})")
        shape = f"`{call}` is concave" if weight == ONE else f"{weighted} decreases"
        lines.append(ProofStep(f"If {shape}{stretch}, then `{call}` is least at an end."))
        return lines + self.tell(bend, "By differentiating twice")

    def _by_monotone(self, task: Task, variable: str, **_: Any) -> Lines:
        name, definition = self._function(task, variable)
        slope, first = task.part(-2), task.part(-1)
        side = task.node.parts[:-2]
        lines = [*_let(definition), *self._side_conditions(side, task), *self._lemmas([first.node])]
        formulas, rate = self.formulas(slope), f"diff({name}({variable}), {variable})"
        start, stretch = (
            slopes.starting_value(self.formulas(task), task, name),
            slopes.stretch(formulas, slope, variable),
        )
        sign = f"{relation(slope.fact.signs)} 0"
        if slope.rule is None:
            shown = formulas.formula(
                f"{rate} == {formulas.signed(slope.fact.term)}{f' {sign}' * bool(slope.fact.term)}"
            )
            shown = shown if shown != TOO_LONG else formulas.formula(f"{rate} {sign}")
            return [*lines, ProofStep(f"{start}, and {shown}{stretch}, so {self._aim_at(task)}.")]
        lines.append(ProofStep(f"{start}, so it is enough to show {formulas.formula(f'{rate} {sign}')}{stretch}."))
        ratio, inner = folded(slope)
        if (further := slopes.differentiated(inner)) is None:
            inner, value, where = slope, formulas.term(slope.fact.term), ""
        else:
            other, definition = self._function(inner, further)
            value, where = formulas.factored(ratio, f"{other}({further})"), f", where {definition}" * bool(definition)
        if (shown := formulas.formula(f"{rate} == {value}")) != TOO_LONG or where:
            lines.append(ProofStep(f"Here {shown}{where}."))
        self.scope.aim = inner.fact
        return lines + self.tell(inner)


def _let(definition: str) -> Lines:
    return [ProofStep(f"Let {definition}." if "==" in definition else f"Here {definition}.")] if definition else []


def _is_routine(task: Task) -> bool:
    """Evident, perhaps after looking at two cases."""
    node = folded(task)[1].node
    return node.step is None or (node.step.rule == "cases" and size(node) == 1)


def _covers(known: Task, wanted: Task) -> bool:
    same = known.node.goal.target == wanted.node.goal.target
    return same and known.context.facts.items() <= wanted.context.facts.items()


def _news(context: Context, other: Context) -> list[Fact]:
    return [Fact(term, signs) for term, signs in context.facts.items() if other.facts.get(term) != signs]


def _flattened(parent: Task, given: Sequence[Fact], outer: Sequence[Fact]) -> Iterator[tuple[Task, Sequence[Fact]]]:
    """The cases that can occur, each with the conditions that set it apart. These are found if not ``given``."""
    pair = parent.part(-2), parent.part(-1)
    for index, (task, other) in enumerate((pair, pair[::-1])):
        if task.context.empty:
            continue
        own = [] if other.context.empty else given[index : index + 1] or _news(task.context, other.context)
        conditions = [*outer, *own]
        parts = task.node.parts
        only_branches = task.rule == "unfold" and len(parts) == 2 and all(part.goal.problem for part in parts)
        if only_branches:
            yield from _flattened(task, (), conditions)
        else:
            yield task, conditions


def _headed(heading: str, proof: Lines) -> ProofStep:
    """A short proof shares the line of its heading."""
    if len(proof) == 1 and not proof[0].steps and len(heading) + len(proof[0].text) <= _LONGEST_JOINED:
        text = proof[0].text
        by = text.startswith(_FOLLOWS) and not heading.startswith("Case")
        return ProofStep(f"{heading}, by {text.removeprefix(_FOLLOWS)}" if by else f"{heading}. {text}")
    return ProofStep(f"{heading}:", tuple(proof))
