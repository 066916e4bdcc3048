"""Near misses of a claim, and damaged forms of its certificate."""

import ast
import copy
import re
from collections.abc import Iterator
from random import Random

from claims import NUMBERS, tidied
from judge import FUNCTIONS, exact_text, variables

_RELATIONS = {ast.Lt: [ast.LtE] * 4, ast.Gt: [ast.GtE] * 4, ast.LtE: [ast.Lt] * 4, ast.GtE: [ast.Gt] * 4}
_ANY_RELATION = (ast.Lt, ast.LtE, ast.Gt, ast.GtE, ast.Eq, ast.NotEq)
# A is a part of the claim, X a variable, N a number and T a tiny one. Most of these leave A as it is nearly everywhere.
_DISGUISES = """
A + T; A - T; A*(1 + T); A*(1 - T); A + T*X; A - T*X**2; A + T*X**5; A + T/X; A - T*log(X); -A; abs(A); 1/A
sqrt(A**2); sqrt(A)**2; exp(log(A)); log(A**2)/2; (A**3)**(1/3); (A**2)**(1/2); A**2/A; 1/(1/A); asin(sin(A))
atan(tan(A)); A*(X - N)/(X - N); A + 0*log(X - N); A + 0*sqrt(N - X); A*(X - N)**0; A + 0*gamma(X); A + 0*digamma(N - X)
A + 0*tan(X); A + 0*X**X; A + 0*diff(abs(X - N), X); A + 0*diff(sqrt(abs(X)), X); (A if X != N else N); min(A, N)
max(A, N); (A if X < 1/T else -A); A + 0*0**X; A + 0*asin(X); A*gamma(X + 1)/(X*gamma(X))
"""
_SIGNS = ("<", "<=", ">", ">=", "==", "!=")


def _mutated_text(text: str, names: list[str], random: Random) -> str:
    tree = ast.parse(exact_text(text), mode="eval")
    calls = [node for node in ast.walk(tree) if isinstance(node, ast.Call)]
    fixed = [call.func for call in calls] + [call.args[1] for call in calls if call.func.id in ("diff", "integral")]
    fixed += [order for call in calls if call.func.id == "diff" for order in call.args[2:]]
    fixed += [node for node in ast.walk(tree) if isinstance(node, ast.Name) and node.id == "oo"]
    values = (ast.Name, ast.Constant, ast.BinOp, ast.Call)
    parts = [node for node in ast.walk(tree) if isinstance(node, values) and node not in fixed]
    parts = [node for node in parts if not (node in calls and node.func.id == "is_integer")]
    comparisons = [node for node in ast.walk(tree) if isinstance(node, ast.Compare)]
    functions = [call.func for call in calls if call.func.id in FUNCTIONS]
    kind = random.random()
    if kind < 0.3 and comparisons:
        ops = random.choice(comparisons).ops
        at = random.randrange(len(ops))
        ops[at] = random.choice([*_RELATIONS.get(type(ops[at]), []) * 3, *_ANY_RELATION])()
    elif kind < 0.35 and functions:
        random.choice(functions).id = random.choice(FUNCTIONS)
    else:
        part = random.choice(parts)
        words = {"A": ast.unparse(part), "X": random.choice(names or ["1"]), "N": random.choice(NUMBERS)}
        words["T"] = f"1/{10 ** random.choice([1, 2, 4, 9, 30])}"
        form = random.choice([*re.split("; |\n", _DISGUISES.strip()), *["N"] * 6, "X"])
        new = ast.parse(re.sub("[AXNT]", lambda match: f"({words[match[0]]})", form), mode="eval").body
        part.__class__, part.__dict__ = type(new), vars(new)
    return ast.unparse(tree)


def near_miss(claim: dict, random: Random) -> dict:
    claim, names, kind = copy.deepcopy(claim), variables(claim), random.random()
    assume = claim["assume"]
    if kind < 0.15 and claim["integers"]:
        claim["integers"].pop()
    elif kind < 0.15 and assume:
        assume.pop(random.randrange(len(assume)))
    elif kind < 0.55 and assume:
        at = random.randrange(len(assume))
        assume[at] = _mutated_text(assume[at], names, random)
    else:
        claim["statement"] = _mutated_text(claim["statement"], names, random)
    return tidied(claim)


def _places(data: object) -> Iterator[tuple]:
    for key, value in data.items() if isinstance(data, dict) else enumerate(data) if isinstance(data, list) else ():
        yield data, key
        yield from _places(value)


def steps(step: dict) -> list[dict]:
    return [step, *(inner for each in step.get("then", []) for inner in steps(each))]


def damaged_proof(proof: dict, donors: list[dict], random: Random) -> dict:
    """With a sign, a number, a flag or a step changed, in ways that mostly keep it readable."""
    proof = copy.deepcopy(proof)
    holder, key = random.choice(list(_places(proof)))
    value, kind = holder[key], random.random()
    if kind < 0.3:
        step = random.choice(steps(proof))
        new = copy.deepcopy(random.choice(steps(random.choice([step, proof, *donors[-5:]]))))
        if random.random() < 0.3 and "then" in new:
            new["then"] = [copy.deepcopy(step) for _ in new["then"]]
        step.clear()
        step.update(new)
    elif kind < 0.45:
        # A weaker claim needs weaker or stronger signs all the way down.
        swaps = random.choice([{">": ">=", "<": "<="}, {">=": ">", "<=": "<"}])
        for holder, key in _places(proof):
            if isinstance(holder[key], str) and random.random() < 0.7:
                holder[key] = swaps.get(holder[key], holder[key])
    elif isinstance(value, bool):
        holder[key] = not value
    elif value in _SIGNS:
        holder[key] = random.choice(_SIGNS)
    elif isinstance(value, str) and key != "rule" and (numbers := list(re.finditer(r"\d+", value))):
        old = random.choice(numbers)
        holder[key] = f"{value[: old.start()]}{random.choice([0, 1, 2, int(old[0]) + 1])}{value[old.end() :]}"
    elif isinstance(holder, list):
        del holder[key]
    return proof
