"""The fused search, in full and in a plain form, beside the same in JAX."""

import operator
from collections.abc import Callable

import jax
import jax.numpy as jnp
import numpy as np
from cases import RANGES
from peers import on_arrays

from truncverify.evaluate.batch.fused import UNIFORMS_PER_WORD, FusedSearch, key_of
from truncverify.evaluate.batch.lowering import Scope
from truncverify.evaluate.batch.program import ALWAYS, Routine
from truncverify.reading.claim import ClaimText
from truncverify.search.refutation.landmarks import Landmarks
from truncverify.search.refutation.margins import Aim
from truncverify.search.refutation.region import Region
from truncverify.search.refutation.sweep import Sampler, Sweep

_ARITHMETIC = {op: getattr(operator, op) for op in ("add", "sub", "mul", "neg", "abs", "lt", "le", "eq")}
_ARITHMETIC |= {"div": operator.truediv, "and": operator.and_, "or": operator.or_, "not": operator.invert}
_ARITHMETIC |= {"bit_add": operator.add, "bit_mul": operator.mul, "bit_and": operator.and_, "bit_xor": operator.xor}
_ARITHMETIC |= {"shl": operator.lshift, "shr": operator.rshift, "muladd": lambda x, y, z: x * y + z}
_TYPES = {"float": np.float64, "mask": np.bool_, "bits": np.uint64}


def sweep_of(claim: tuple[str, ...], device: str = "cpu") -> Sweep:
    region = Region(ClaimText(claim[0], claim[1:]).problem)
    return Sweep(Sampler(region, Landmarks(region), device), [Aim.at(region.problem.statement)])


def translated(routine: Routine, xp, cast: Callable) -> Callable:
    """A float program in the operations of an array library, with that library's own exp, log and so on."""
    if routine.native:
        return lambda *args: [getattr(xp, routine.native)(*args)]
    operations = _ARITHMETIC | {op: getattr(xp, op) for op in ("sqrt", "rint", "copysign")}
    operations |= {"select": xp.where, "at_most": xp.minimum, "at_least": xp.maximum}
    operations |= {"to_bits": lambda x: cast(x, np.uint64), "from_bits": lambda x: cast(x, np.float64)}

    def run(*args):
        values = list(args)
        for step in routine.steps[routine.arity :]:
            operands = [values[arg] for arg in step.args]
            if step.op == "constant":
                values.append(_TYPES[step.kind](step.detail))
            elif step.op == "call":
                values.append(translated(step.detail, xp, cast)(*operands[1:]))
            else:
                values.append(operands[0][step.detail] if step.op == "result" else operations[step.op](*operands))
        return [values[result] for result in routine.results]

    return run


def same_in_jax(search: FusedSearch, count: int, chunk: int, *, carried: bool) -> Callable[[], tuple[int, float]]:
    """The same points, tests and ranks. It gives how many were admissible, and the lowest rank.

    The best so far is either carried for each place in a chunk, or found by reducing each chunk.
    """
    step, key = translated(search.step, jnp, jax.lax.bitcast_convert_type), jnp.float64(key_of(0))
    places = jnp.arange(chunk, dtype=float)

    def carry(number, state):
        return tuple(step(number * chunk + places, *state, key)[1:])

    def reduce(number, state):
        _, counted, ranks, _ = step(number * chunk + places, 0.0, jnp.inf, 0.0, key)
        place = jnp.where(ranks.min() < state[1], number * chunk + ranks.argmin(), state[2])
        return state[0] + counted.sum(), jnp.minimum(state[1], ranks.min()), place

    start = tuple(jnp.full(chunk if carried else (), value) for value in (0.0, jnp.inf, 0.0))
    compiled = jax.jit(lambda state: jax.lax.fori_loop(0, count // chunk, carry if carried else reduce, state))

    def run() -> tuple[int, float]:
        counted, ranks, _ = compiled(start)
        return int(counted.sum()), float(ranks.min())

    return run


def plain_search(sweep: Sweep, device: str = "cpu") -> FusedSearch:
    """Less work: uniform points in a box, no assumptions, no rounding errors, only the lowest margins."""
    names = sweep.sampler.region.names

    def trial(uniforms):
        finest = uniforms[1::UNIFORMS_PER_WORD]
        point = {name: RANGES[name][0] + np.ptp(RANGES[name]).item() * u for name, u in zip(names, finest, strict=True)}
        return ALWAYS, [Scope(point).value(sweep.aims[0].margin)]

    return FusedSearch(trial, UNIFORMS_PER_WORD * len(names), 1, device)


def plain_in_jax(sweep: Sweep, count: int, chunk: int) -> Callable[[], float]:
    """The plain search as one would write it with jax.random."""
    names = sweep.sampler.region.names
    margin = on_arrays(sweep.aims[0].margin, names, jnp, jax.scipy.special)

    def body(number, lowest):
        keys = jax.random.split(jax.random.fold_in(jax.random.key(0), number), len(names))
        point = [jax.random.uniform(key, (chunk,), float, *RANGES[name]) for key, name in zip(keys, names, strict=True)]
        return jnp.minimum(lowest, margin(*point).min())

    compiled = jax.jit(lambda lowest: jax.lax.fori_loop(0, count // chunk, body, lowest))
    return lambda: float(compiled(jnp.float64(jnp.inf)))
