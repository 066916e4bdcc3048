"""One formula, callable in every arithmetic."""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING, Any

from truncverify.errors import InputError, suggestion
from truncverify.expression.build import Scope, build, is_condition
from truncverify.expression.graph import Expr, apply, variable
from truncverify.expression.syntax import parse

if TYPE_CHECKING:
    from flint import arb

    from truncverify.evaluate.batch import Kernel
    from truncverify.evaluate.digits import QuickDigits

_LARGEST_COST = 10**10
_UNSET = object()


class _Parameters(Scope):
    """A parameter hides a constant of the same name, such as ``e``."""

    def __init__(self, names: tuple[str, ...]) -> None:
        self._names = names

    def value(self, name: str) -> Expr | None:
        return variable(name) if name in self._names else None


class Function:
    """An expression of the claim language, as a function of the named parameters.

    Floats, lists and NumPy arrays broadcast as in a ufunc and give float64, with NaN where the expression is
    undefined. CuPy arrays run as one CUDA kernel. With ``digits``, arguments are exact and the result is an mpmath
    number. A parameter may have a default, as in ``"sigma=1"``.

    >>> gap = Function("x - alpha*log1p(x/alpha)", "x", "alpha=1")
    >>> gap([0, 1, -1]).round(4).tolist()
    [0.0, 0.3069, nan]
    """

    def __init__(self, text: str, *parameters: str) -> None:
        if not all(isinstance(part, str) for part in (text, *parameters)):
            raise TypeError('a Function takes its text and each parameter as strings: Function("x*y", "x", "y")')
        declared = [_read_parameter(parameter) for parameter in parameters]
        self.text, self._declarations = text, parameters
        self.parameters = tuple(name for name, _ in declared)
        self._defaults = {name: default for name, default in declared if default is not None}
        if len(set(self.parameters)) < len(self.parameters):
            raise InputError(f"the parameter '{max(self.parameters, key=self.parameters.count)}' is named twice")
        expr = build(text, _Parameters(self.parameters))
        self.expr = apply("if", expr, 1, 0) if is_condition(expr) else expr
        if unnamed := sorted(expr.free - set(self.parameters)):
            wanted = ", ".join(map(repr, [*parameters, *unnamed]))
            hint = suggestion(unnamed[0], sorted(set(self.parameters) - expr.free))
            raise InputError(f"'{unnamed[0]}' is not a parameter{hint or f'; write Function(text, {wanted})'}")
        self._quick: tuple[int, QuickDigits | None] = 0, None
        self.__name__, self.__doc__ = "Function", f"{text}, as a function of ({', '.join(parameters)})."

    def __repr__(self) -> str:
        return f"Function({', '.join(map(repr, [self.text, *self._declarations]))})"

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.text, *self._declarations), {"__name__": self.__name__, "__doc__": self.__doc__}

    def __call__(self, /, *args: Any, out: Any = None, digits: int | None = None, **named: Any) -> Any:
        if digits is not None:
            if out is not None:
                raise TypeError("out= holds floats, so it cannot be used with digits=")
            return self._to_digits(args, named, digits)
        if named or len(args) != len(self.parameters):
            args = tuple(self._bind(args, named, self._float_defaults).values())
        if out is not None:
            return self.kernel(*args, out=out if isinstance(out, tuple) else (out,))[0]
        if (result := self.kernel.few(args)) is None:
            (result,) = self.kernel(*args)
        # A CuPy result stays where it is: reading it would wait for the device.
        return result if result.ndim or hasattr(result, "__cuda_array_interface__") else float(result)

    def _to_digits(self, args: tuple[Any, ...], named: dict[str, Any], digits: int) -> Any:
        last_digits, quick = self._quick
        if quick is None or type(digits) is not int or digits != last_digits:
            from truncverify.evaluate.digits import QuickDigits

            quick = QuickDigits(self.expr, self.parameters, digits)
            self._quick = digits, quick
        if not named and len(args) == len(self.parameters) and (value := quick(args)) is not None:
            return value
        from truncverify.evaluate.digits import to_digits

        return to_digits(self.expr, self._bind(args, named, self._defaults), digits, quick)

    def enclose(self, /, *args: Any, digits: int = 15, **named: Any) -> arb:
        """An Arb ball that certainly holds the value at exact arguments, and fixes at least ``digits`` digits."""
        from truncverify.evaluate.digits import to_ball

        return to_ball(self.expr, self._bind(args, named, self._defaults), digits)

    @cached_property
    def kernel(self) -> Kernel:
        """What evaluates the floats."""
        from truncverify.evaluate.batch import Kernel

        try:
            kernel = Kernel([self.expr], self.parameters)
        except RecursionError:
            raise InputError("with its derivatives written out, the expression is nested too deeply") from None
        if kernel.cost > _LARGEST_COST:
            raise InputError(f"one point would take over {_LARGEST_COST:.0e} operations; nest fewer integrals")
        return kernel

    @cached_property
    def _float_defaults(self) -> dict[str, float]:
        return {name: Function(text)() for name, text in self._defaults.items()}

    def _bind(self, args: tuple[Any, ...], named: dict[str, Any], defaults: dict[str, Any]) -> dict[str, Any]:
        """Each parameter's argument, in order."""
        given = dict(zip(self.parameters, args, strict=False))
        bound = dict.fromkeys(self.parameters, _UNSET) | defaults | given | named
        if len(args) > len(self.parameters):
            fault = f"was given {len(args)} argument{'s' * (len(args) != 1)}"
        elif unknown := [name for name in named if name not in self.parameters]:
            fault = f"has no parameter '{unknown[0]}'{suggestion(unknown[0], [*self.parameters, 'digits', 'out'])}"
        elif twice := [name for name in named if name in given]:
            fault = f"was given '{twice[0]}' twice"
        elif missing := [name for name, value in bound.items() if value is _UNSET]:
            fault = f"is missing {', '.join(map(repr, missing))}"
        else:
            return bound
        raise TypeError(f"{self.__name__}({', '.join(self._declarations)}) {fault}")


def _read_parameter(declaration: str) -> tuple[str, str | None]:
    """A parameter's name, and the text of its default."""
    name, equals, default = declaration.partition("=")
    try:
        tree = parse(name)
    except InputError:
        tree = None
    if tree is None or tree.kind != "name":
        raise InputError(f"{declaration!r} is not a parameter; give each name as a string of its own: 'x', 'y=1'")
    if equals and build(default, condition=False).free:
        raise InputError(f"the default of '{tree.text}' must be a number")
    return tree.text, default if equals else None
