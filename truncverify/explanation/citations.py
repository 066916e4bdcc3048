"""A lemma that is used at particular values. It is named, and its proof is left to the certificate."""

from __future__ import annotations

import re
from operator import itemgetter

from truncverify.checker.proof import Checked
from truncverify.checker.rules.instances import lemma_goals
from truncverify.explanation.formulas import TOO_LONG, Formulas, listed
from truncverify.explanation.tasks import Task

_PLAIN_ID = re.compile(r"\w[\w.:/-]{0,79}")
_LONGEST_STATEMENT = 80


def citation(formulas: Formulas, task: Task) -> tuple[str, tuple[Checked, ...]]:
    """The words for a step of the rule ``instance``, and the goals which show that the lemma applies.

    A lemma with no label is the claim itself, with variables in place of its functions.
    """
    label, facts, integers, fact, values = itemgetter("label", "facts", "integers", "fact", "values")(task.arguments)
    own = lemma_goals(facts, integers, fact)
    hypotheses = task.node.parts[len(own) :]
    if not label:
        return "the algebra of these facts", hypotheses
    statement = Formulas(own[-1].context).statement(fact)
    at = listed([formulas.formula(f"{variable} == {formulas.term(term)}") for variable, term in values])
    # A label is free text in a certificate, so only one that looks like an id is shown.
    name = f"'{label}'" if _PLAIN_ID.fullmatch(label) else statement
    is_short = len(statement) <= _LONGEST_STATEMENT and statement not in (name, TOO_LONG)
    details = ", ".join([statement] * is_short + [f"with {at}"] * bool(at))
    return f"the cited claim {name}{f' ({details})' * bool(details)}", hypotheses
