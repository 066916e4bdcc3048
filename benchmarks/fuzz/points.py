"""Points at which a wrong proof is likely to show: ends, ties, the claim's own numbers, and just beside those."""

import ast
from collections.abc import Iterator
from fractions import Fraction
from random import Random

from judge import parse, variables


def _numbers(node: ast.AST) -> Iterator[Fraction]:
    match node:
        case ast.BinOp(ast.Constant(top), ast.Div(), ast.Constant(bottom)) if bottom:
            yield Fraction(top, bottom)
        case ast.BinOp(ast.UnaryOp(ast.USub(), ast.Constant(top)), ast.Div(), ast.Constant(bottom)) if bottom:
            yield Fraction(top, bottom)
        case ast.Constant(number):
            yield Fraction(number)
        case _:
            for child in ast.iter_child_nodes(node):
                yield from _numbers(child)


def candidates(claim: dict, random: Random) -> Iterator[dict[str, str]]:
    ends = [Fraction(0), Fraction(1), *(number for text in claim["assume"] for number in _numbers(parse(text)))]
    own, names = [*ends, *_numbers(parse(claim["statement"]))], variables(claim)

    def value(others: list[Fraction]) -> Fraction:
        mark = random.choice(random.choice([ends, ends, own, others or own])) * random.choice([1, 1, 1, -1])
        step = Fraction(random.choice([1, -1]) * random.randint(1, 9), 10 ** random.choice([1, 1, 2, 3, 6, 12]))
        between = mark + (random.choice(ends) - mark) * Fraction(random.randint(1, 99), 100)
        return random.choice([mark, mark, mark + step, mark + step, between, between, 1 / step, 20 * step])

    while True:
        point: dict[str, Fraction] = {}
        for name in random.sample(names, len(names)):
            drawn = value(list(point.values()))
            point[name] = Fraction(round(drawn)) if name in claim["integers"] else drawn
        yield {name: str(each) for name, each in point.items()}
