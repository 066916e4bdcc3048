"""What is timed: margins of well-known inequalities, and every quantity, on ordinary inputs."""

from dataclasses import dataclass

import numpy as np

from truncverify import Function
from truncverify.expression.build import build
from truncverify.formulas import QUANTITIES

RANGES = {
    **dict.fromkeys(("p", "q", "y"), (0.01, 0.99)),
    **dict.fromkeys(("x", "z", "alpha", "B"), (0.1, 4)),
    **dict.fromkeys(("t", "u", "w"), (-3, 3)),
    **dict.fromkeys(("mu", "m"), (-2, 2)),
    **dict.fromkeys(("a", "r"), (-3, -0.2)),
    **dict.fromkeys(("b", "s"), (0.2, 3)),
    "sigma": (0.7, 2),
    "n": (1, 200),
}
EXPRESSIONS = {
    "proposition-1": "x**2/(2*alpha) - abs(x - alpha*log1p(x/alpha))",
    "pinsker": "p*log(p/q) + (1 - p)*log((1 - p)/(1 - q)) - 2*(p - q)**2",
    "hoeffding": "p*t + t**2/8 - log(1 - p + p*exp(t))",
    "affine": "2*x + 3*z - 1",
    "am-gm": "(x + z)/2 - sqrt(x*z)",
    "cauchy-schwarz": "(x**2 + z**2)*(t**2 + u**2) - (x*t + z*u)**2",
    "nesbitt": "x/(z + B) + z/(x + B) + B/(x + z) - 3/2",
    "taylor-exp": "exp(t) - (1 + t + t**2/2 + t**3/6 + t**4/24 + t**5/120)",
    "huber": "t**2/2 if abs(t) <= alpha else alpha*(abs(t) - alpha/2)",
    "clipping": "abs(t - u) - abs(min(max(t, -1), 1) - min(max(u, -1), 1))",
    "bennett": "(1 + x)*log1p(x) - x - x**2/(2 + 2*x/3)",
    "bernoulli": "(1 + x)**(1 + z) - 1 - (1 + z)*x",
    "young": "p*x + (1 - p)*z - x**p*z**(1 - p)",
    "compound": "exp(x) - (1 + x/n)**n",
    "cube-root": "(x + z + B)/3 - (x*z*B)**(1/3)",
    "log-mean": "(x + z + 5)/2 - (x + 5 - z)/(log(x + 5) - log(z))",
    "hellinger": "abs(p - q) - ((sqrt(p) - sqrt(q))**2 + (sqrt(1 - p) - sqrt(1 - q))**2)/2",
    "entropy": "2*sqrt(p*(1 - p)) + p*log2(p) + (1 - p)*log2(1 - p)",
    "log-sum-exp": "log(exp(t) + exp(u) + exp(w)) - max(t, u, w)",
    "cosh": "exp(t**2/2) - cosh(t)",
    "lazarevic": "(sinh(x)/x)**3 - cosh(x)",
    "tanh": "tanh(x) - x/sqrt(1 + x**2)",
    "inverse-hyperbolic": "atanh(p) - asinh(p)",
    "sigmoid": "abs(t - u)/4 - abs(sigmoid(t) - sigmoid(u))",
    "softplus": "log(2) + t/2 + t**2/8 - softplus(t)",
    "cusa": "(2 + cos(x))/3 - sin(x)/x",
    "wilker": "(sin(p)/p)**2 + tan(p)/p - 2",
    "shafer": "atan(x) - 3*x/(1 + 2*sqrt(1 + x**2))",
    "arcsine": "asin(p) - 3*p/(2 + sqrt(1 - p**2))",
    "mills": "normal_pdf(x)/x - normal_cdf(-x)",
    "polya": "sqrt(1 - exp(-4*x**2/pi)) - erf(x)",
    "gelu": "t*normal_cdf(t) - t/2*(1 + tanh(sqrt(2/pi)*(t + 0.044715*t**3)))",
    "stirling": "loggamma(n + 1) - (n + 1/2)*log(n) + n - log(2*pi)/2",
    "gautschi": "gamma(x + 1)/gamma(x + p) - x**(1 - p)",
    "digamma": "log(x) - 1/(2*x) - digamma(x)",
}
CLAIMS = {
    "proposition-1": ("abs(x - alpha*log1p(x/alpha)) <= x**2/(2*alpha)", "x >= 0", "alpha > 0"),
    "pinsker": ("p*log(p/q) + (1 - p)*log((1 - p)/(1 - q)) >= 2*(p - q)**2", "0 < p < 1", "0 < q < 1"),
    "hoeffding": ("log(1 - p + p*exp(t)) <= p*t + t**2/8", "0 <= p <= 1"),
    "nesbitt": ("x/(z + B) + z/(x + B) + B/(x + z) >= 3/2", "x > 0", "z > 0", "B > 0"),
    "cusa": ("sin(x)/x <= (2 + cos(x))/3", "x > 0"),
}


@dataclass
class Case:
    name: str
    text: str
    parameters: tuple[str, ...]

    def function(self) -> Function:
        """A new one each time, which has compiled nothing."""
        return Function(self.text, *self.parameters)

    def inputs(self, count: int) -> list[np.ndarray]:
        random = np.random.default_rng(0)
        return [random.uniform(*RANGES[name], count) for name in self.parameters]


CASES = [Case(name, text, tuple(sorted(build(text).free))) for name, text in EXPRESSIONS.items()]
CASES += [Case(name, f"{name}({', '.join(row.parameters)})", row.parameters) for name, row in QUANTITIES.items()]
