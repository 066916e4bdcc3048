"""Timing, and the record of which targets were met."""

import math
import time
from collections.abc import Callable, Mapping

import numpy as np

missed: list[str] = []


def once(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def side_by_side(works: Mapping[str, Callable[[], object]], rounds: int, calls: int = 1) -> dict[str, float]:
    """The least seconds for one call of each. They take turns, so that a busy moment favours none."""

    def repeated(work: Callable[[], object]) -> None:
        for _ in range(calls):
            work()

    best = dict.fromkeys(works, math.inf)
    for _ in range(rounds):
        for name, work in works.items():
            best[name] = min(best[name], once(lambda work=work: repeated(work)) / calls)
    return best


def check_agreement(name: str, ours: object, theirs: object, tolerance: float = 1e-9) -> None:
    """The tolerance is for the peers' textbook formulas; the tests hold our own values against Arb."""
    ours, theirs = np.asarray(ours), np.asarray(theirs)
    if ours.shape != theirs.shape or not np.all(abs(ours - theirs) <= tolerance * (1 + abs(ours))):
        raise SystemExit(f"{name}: the values disagree")


def geometric_mean(values: list[float]) -> float:
    return math.exp(sum(map(math.log, values)) / len(values))


def target(words: str, figure: float, *, least: float = -math.inf, most: float = math.inf) -> None:
    met = least <= figure <= most
    wanted = f"at least {least:g}" if most == math.inf else f"at most {most:g}"
    print(f"{'met' if met else 'MISSED':>6}  {words}: {figure:.4g} ({wanted})")
    if not met:
        missed.append(words)


def row(name: str, *cells: float | str | None) -> None:
    texts = ("-" if cell is None else cell if isinstance(cell, str) else f"{cell:.2f}" for cell in cells)
    print(f"{name:<26}{''.join(f'{text:>11}' for text in texts)}", flush=True)
