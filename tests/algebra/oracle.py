"""Random expressions, and their values by mpmath, with nothing of the algebra or of the table of functions.

``TRUNCVERIFY_FUZZ=50`` makes every random test of the algebra and the checker run fifty times as long.
"""

import operator
import os
import random
from fractions import Fraction

import mpmath

from truncverify.algebra.notation import read
from truncverify.algebra.terms import Unsupported

mp = mpmath.mp.clone()
mp.dps = 80
VALUES = [Fraction(v) for v in ("-3", "-2", "-1", "-1/2", "-1/10", "0", "1/10", "1/3", "1/2", "1", "3/2", "2", "3")]
_ZERO_BELOW, _UNSURE_BELOW = mp.mpf("1e-68"), mp.mpf("1e-48")
_FUNCTIONS = ["exp", "log", "sqrt", "abs", "abs", "sqrt", "sin", "cos", "atan", "normal_cdf", "exp", "log"]
_RARE_FUNCTIONS = ["tan", "asin", "acos", "tanh", "asinh", "atanh", "sigmoid", "softplus", "erf"]
_RARE_FUNCTIONS += ["gamma", "digamma", "loggamma"]


class NoValue(Exception):
    """Undefined at the point."""


class Unsure(Exception):
    """Too large, or too close to a tie, for 80 digits."""


def seeds(count):
    """Random generators; each prints as its seed."""
    return (_Seeded(seed) for seed in range(round(count * float(os.environ.get("TRUNCVERIFY_FUZZ", 1)))))


class _Seeded(random.Random):
    def __init__(self, seed):
        super().__init__(seed)
        self.number = seed

    def __repr__(self):
        return f"seed {self.number}"


def random_text(rng, depth, names="xy", extra=None):
    """``extra(rng, depth)`` may supply a kind of node of its own."""
    if depth == 0 or rng.random() < 0.1:
        if rng.random() < 0.7:
            return rng.choice(names)
        return "pi" if rng.random() < 0.1 else f"({rng.choice(VALUES)})"
    if extra and rng.random() < 0.3:
        return extra(rng, depth - 1)
    first, second = (random_text(rng, depth - 1, names, extra) for _ in range(2))
    kind = rng.random()
    if kind < 0.5:
        return f"({first} {rng.choice('++--**/')} {second})"
    if kind < 0.65:
        return f"({first})**({rng.choice(['2', '2', '3', '-1', '-2', '1/2', '-1/2', '1/3', '3/2', '0'])})"
    if kind < 0.69:
        return f"{rng.choice(['min', 'max'])}({first}, {second})"
    return f"{rng.choice(_FUNCTIONS if kind < 0.95 else _RARE_FUNCTIONS)}({first})"


def random_term(rng, depth, names="xy", extra=None):
    while True:
        try:
            term = read(random_text(rng, depth, names, extra))
        except Unsupported:
            continue
        if len(term) <= 30:
            return term


def random_point(rng, names="xy"):
    return {name: real(rng.choice(VALUES)) for name in names}


def real(number):
    return mp.mpf(int(number.numerator)) / int(number.denominator)


def sign(value):
    return int(mp.sign(value))


def close(first, second, digits=40):
    return abs(first - second) <= mp.mpf(10) ** -digits * (1 + abs(first))


def inside(value, interval):
    """Up to the oracle's own error, except that an open end at an exact value must not be attained."""
    for end, side, is_open in ((interval.low, 1, interval.low_open), (interval.high, -1, interval.high_open)):
        if not end.is_finite():
            assert not end.is_nan()
            if end * side > 0:
                return False
            continue
        bound = mp.ldexp(*map(int, end.man_exp()))
        if is_open if abs(value - bound) <= _ZERO_BELOW * abs(bound) else (value - bound) * side < 0:
            return False
    return True


def _snapped(value, size=1):
    if abs(value) <= _ZERO_BELOW * size:
        return mp.zero
    if abs(value) < _UNSURE_BELOW * size:
        raise Unsure
    return value


def _sum(*parts):
    return _snapped(mp.fsum(parts), max(map(abs, parts), default=0))


def _need(condition, value):
    if not condition:
        raise NoValue
    return value


def _within(x, most):
    if abs(x) > most or 0 < abs(x) < 1e-9:
        raise Unsure
    return x


def _power(base, power):
    whole = _sum(power, -mp.nint(power)) == 0
    _need((base >= 0 or whole) and (base != 0 or power >= 0), None)
    return base ** (int(mp.nint(_within(power, 1000))) if whole else power)


def _off_poles(x):
    return _need(x > 0 or _sum(x, -mp.nint(x)) != 0, _within(x, 30))


def _unit(x, closed):
    gap = _sum(1, -abs(_within(x, 1e9)))
    return _need(gap > 0 or (closed and gap == 0), x if gap else mp.sign(x))


_OPERATIONS = {
    "add": _sum,
    "sub": lambda a, b: _sum(a, -b),
    "mul": operator.mul,
    "neg": operator.neg,
    "div": lambda a, b: a / _need(b != 0, b),
    "pow": _power,
    "abs": abs,
    "base": operator.pos,
    "min": min,
    "max": max,
    "pi": lambda: +mp.pi,
    "sqrt": lambda x: mp.sqrt(_need(x >= 0, x)),
    "exp": lambda x: mp.exp(_within(x, 40)),
    "log": lambda x: _snapped(mp.log(_need(x > 0, x))),
    "sin": lambda x: _snapped(mp.sin(_within(x, 1e6))),
    "cos": lambda x: _snapped(mp.cos(_within(x, 1e6))),
    "tan": lambda x: _OPERATIONS["div"](_OPERATIONS["sin"](x), _OPERATIONS["cos"](x)),
    "atan": lambda x: mp.atan(_within(x, 1e9)),
    "asin": lambda x: mp.asin(_unit(x, closed=True)),
    "acos": lambda x: mp.acos(_unit(x, closed=True)),
    "atanh": lambda x: mp.atanh(_unit(x, closed=False)),
    "tanh": lambda x: mp.tanh(_within(x, 20)),
    "asinh": lambda x: mp.asinh(_within(x, 1e9)),
    "sigmoid": lambda x: 1 / (1 + mp.exp(-_within(x, 40))),
    "softplus": lambda x: mp.log(1 + mp.exp(_within(x, 20))),
    "erf": lambda x: mp.erf(_within(x, 6)),
    "normal_cdf": lambda x: mp.ncdf(_within(x, 9)),
    "gamma": lambda x: mp.gamma(_off_poles(x)),
    "loggamma": lambda x: _snapped(mp.loggamma(_need(x > 0, _within(x, 1e9)))),
    "digamma": lambda x: mp.digamma(_off_poles(x)),
    "polygamma": lambda n, x: mp.polygamma(int(n), _off_poles(x)),
}


def expr_value(expr, point):
    """As written."""
    if expr.op in ("number", "variable"):
        return real(expr.value) if expr.op == "number" else point[expr.value]
    return _OPERATIONS[expr.op](*(expr_value(arg, point) for arg in expr.args))


def term_value(term, point, atoms=None):
    atoms = {} if atoms is None else atoms
    for each in term.atoms:
        if each not in atoms:
            atoms[each] = _atom_value(each, point, atoms)
    powers = ([_power(atoms[each], real(power)) for each, power in monomial] for monomial in term.parts)
    return _sum(*(mp.fprod(row) * real(c) for row, c in zip(powers, term.parts.values(), strict=True)))


def _atom_value(each, point, atoms):
    if each.kind == "variable":
        return point[each.label]
    args = [term_value(arg, point, atoms) for arg in each.args[each.kind == "integral" :]]
    if each.kind == "integral":
        return _integral(lambda t: term_value(each.args[0], point | {each.label: t}), *args)
    if each.kind == "polygamma":
        args.insert(0, each.label)
    return _OPERATIONS[each.kind](*map(abs, args) if each.kind == "log" else args)


def _integral(body, low, high):
    """Of a body that is defined on the closed path, as far as samples tell."""
    for place in (low, high, *(t for t in map(real, VALUES) if min(low, high) < t < max(low, high))):
        body(place)
    value, error = mp.quad(body, [low, high], method="gauss-legendre", maxdegree=5, error=True)
    if error > _ZERO_BELOW:
        raise Unsure
    return _snapped(value)


def value_or_none(term, point):
    """None where the term is undefined. Raises Unsure."""
    try:
        return term_value(term, point)
    except NoValue:
        return None


def holds(fact, point):
    value = value_or_none(fact[0], point)
    return value is not None and sign(value) in fact[1]
