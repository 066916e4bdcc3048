"""What is undefined is NaN, on every back end."""

from math import inf, nan, pi, sqrt

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from truncverify import Function
from truncverify.formulas import FORMULAS, QUANTITIES


def check(evaluate, cases, rtol=0.0):
    """Each case is (text, x, value). One kernel holds them all, so that it is compiled once."""
    texts, points, wanted = zip(*cases, strict=True)
    for case, got, value in zip(cases, evaluate(texts, x=points).diagonal(), wanted, strict=True):
        assert_allclose(got, value, rtol=rtol, err_msg=str(case))


def test_domains(evaluate):
    undefined = [("1/x", 0), ("x/x", 0), ("0/x", 0), ("x/0", 1), ("log(x)", 0), ("log2(x)", 0), ("log1p(x)", -1)]
    undefined += [("sqrt(x)", -1), ("x**-2", 0), ("x**-0.5", 0), ("x**(1/3)", -8), ("x**1.5", -1), ("0**x", -1)]
    undefined += [("(-2)**x", 0.5), ("atanh(x)", 1), ("gamma(x)", -3), ("loggamma(x)", -0.5), ("x + log(0)", 1)]
    undefined += [("truncnorm_var(0, x, 1)", 1), ("truncnorm_var(0, 0, 1, x)", 0), ("log_truncation(x, 1)", -1)]
    undefined += [("truncnorm_mean(x, 0, 1)", inf), ("truncnorm_var(0, x, oo)", inf), ("x/sin(pi)", 1)]
    defined = [("x**x", 0, 1), ("x**0", 0, 1), ("0**x", 2, 0), ("(-2)**x", 3, -8), ("sqrt(x)", 0, 0), ("x**2.5", 4, 32)]
    check(evaluate, [(*case, nan) for case in undefined] + defined)


def test_nan_does_not_vanish(evaluate):
    texts = ["min(log(x), 1)", "min(1, log(x))", "max(log(x), 1)", "max(1, log(x))", "log(x)**0", "1**log(x)"]
    texts += ["0*log(x)", "log(x)**(x + 1)", "1 if log(x) > 0 else 1", "log(x) != 1", "not log(x) < 1"]
    texts += ["is_integer(log(x))", "log(x) > 0 or x < 0", "log(x) > 0 and x > 0", "x < 0 and log(x) > 0"]
    check(evaluate, [(text, -1, nan) for text in texts])


def test_nan_passes_through_every_argument_of_every_function(evaluate):
    inside = {"a": "-1", "r": "-1"}
    texts = [
        f"{name}({', '.join('x' if other == key else inside.get(other, '1') for other in row.parameters)})"
        for name, row in FORMULAS.items()
        for key in row.parameters
        if (name, key) != ("polygamma", "n")
    ]
    assert [text for text, (got,) in zip(texts, evaluate(texts, x=nan), strict=True) if not np.isnan(got)] == []


def test_functions_reach_their_limits_at_infinity(evaluate):
    cases = [
        (f"{name}(x)", end, limit)
        for name, row in FORMULAS.items()
        if name not in QUANTITIES and len(row.parameters) == 1
        for end, limit in zip((-inf, inf), row.limits, strict=True)
    ]
    values = {None: nan, "pi/2": pi / 2, "-pi/2": -pi / 2, "oo": inf, "-oo": -inf, "0": 0, "1": 1, "-1": -1, "2": 2}
    powers = [("x**0.3", inf, inf), ("x**-0.3", inf, 0), ("2**x", inf, inf), ("2**x", -inf, 0), ("x**21", -inf, -inf)]
    check(evaluate, [(text, end, values[limit]) for text, end, limit in cases] + powers)


def test_an_unchosen_branch_does_not_matter(evaluate):
    cases = [("log(x) if x > 0 else 7", -1, 7), ("x < 0 or log(x) > 0", -1, 1), ("x > 0 and log(x) > 0", -1, 0)]
    check(evaluate, [*cases, ("not x < 0", -1, 0), ("is_integer(x)", 3, 1), ("is_integer(x)", 0.5, 0)])


def test_values_that_are_floats_come_out_exactly(evaluate):
    cases = [("10**x", 22, 1e22), ("3**x", 33, 3**33), ("x**0.25", 81, 3), ("log2(x)", 2.0**-1074, -1074)]
    cases += [("factorial(x)", 20, 2432902008176640000), ("loggamma(x)", 1, 0), ("loggamma(x)", 2, 0)]
    cases += [("normal_cdf(x)", 0, 0.5), ("erfc(x)", 0, 1), ("exp(x)", 0, 1), ("cos(x)", 0, 1), ("log(x)", 1, 0)]
    check(evaluate, [*cases, ("x*(exp(1e-30) - 1)", 1, 1e-30), ("x*1e400", 1, inf), ("x + sin(pi)", 0, 0)])


def test_derivatives(evaluate):
    ramp = "(x**2 if x > 0 else 0)"
    missing = [("diff(log(x), x)", -1), ("diff(abs(x), x)", 0), ("diff(max(x, 1), x)", 1), ("diff(sqrt(x), x)", 0)]
    missing += [(f"diff({ramp}, x, 2)", 0), ("diff(1 if x > 0 else 0, x)", 0), ("diff(1 if x == 2 else 0, x)", 2)]
    missing += [("diff(abs(x), x, 2)", 0), ("diff(cubic_truncation(x, 3), x, 3)", 3), ("diff(abs(abs(x) - 1), x)", 0)]
    missing += [("diff(diff(x*abs(x), x), x)", 0), ("diff(log(x) if x > 1 else abs(x + 1), x)", -1)]
    existing = [("diff(log(x), x, 3)", 2, 0.25), ("diff(abs(x), x)", -1, -1), (f"diff({ramp}, x)", 0, 0)]
    existing += [("diff(max(x, 0)**2, x)", 0, 0), ("diff(abs(x)**3, x, 2)", 0, 0), ("diff(abs(x) + abs(x), x)", 1, 2)]
    existing += [("diff(cubic_truncation(x, 3), x, 2)", 3, 0), ("diff(exp(x) if x < 0 else 1 + x, x)", 0, 1)]
    check(evaluate, [(*case, nan) for case in missing] + existing, 1e-15)


def test_derivatives_of_powers_at_a_base_of_zero(evaluate):
    texts = ["diff(x**y, x)", "diff(x**y, x, 2)", "diff(x**y, y)", "diff(x**y, y, 2)", "diff((x*x)**(y + x), x)"]
    wanted = [[0, nan, 1, 0, 0], [0, nan, 0, 2, 0], [nan, 0, 0, 0, 0], [nan, 0, 0, 0, 0], [nan, nan, 0, 0, 0]]
    assert_array_equal(evaluate(texts, x=0, y=[0, 0.5, 1, 2, 3]), wanted)


@pytest.mark.parametrize(
    "text",
    [
        "truncnorm_mean(x, {a}, {b})",
        "probit_loglik(x, 1, {a}, {b})",
        "logistic_f(x, {a}, {b}) + truncnorm_theta2(x, {a})",
    ],
)
def test_derivatives_when_an_infinite_end_arrives_in_an_array(evaluate, text):
    ends = [("-1", "2"), ("-oo", "2"), ("-1", "oo"), ("-oo", "oo")]
    wanted = [float(Function(f"diff({text.format(a=a, b=b)}, x)", "x")(0.5, digits=17)) for a, b in ends]
    got = evaluate(f"diff({text.format(a='a', b='b')}, x)", x=0.5, a=[-1, -inf, -1, -inf], b=[2, 2, inf, inf])
    assert_allclose(got, wanted, rtol=1e-13)


def test_a_peak_far_from_the_ends_is_found(evaluate):
    texts = [f"integral(exp(-(t - x)**2), t, {ends})" for ends in ("-oo, oo", "-30, oo", "300, -200")]
    got = evaluate(texts, x=[3, 5, 10, -20, 37.3, 100])
    assert_allclose(got, np.outer([1, 1, -1], [sqrt(pi)] * 6), rtol=1e-11)


def test_smooth_integrals_and_singularities_at_zero(evaluate):
    cases = [
        ("integral(t**2, t, 0, x)", 3, 9),
        ("integral(t**2, t, x, 0)", 3, -9),
        ("integral(x, t, 1, x)", 3, 6),
        ("integral(1/t, t, x, 0)", 0, 0),
        ("integral(log(t), t, 0, x)", 1, -1),
        ("integral(1/sqrt(t), t, 0, x)", 4, 4),
        ("integral(exp(-x*t), t, 0, oo)", 2, 0.5),
        ("integral(exp(t), t, x, 0)", -inf, 1),
        ("integral(1/t**2, t, oo, x)", 2, -0.5),
        ("integral(exp(-x*t**2), t, -oo, oo)", 1, sqrt(pi)),
        ("integral(x*exp(t)/(1 + exp(t))**2, t, -oo, oo)", 1, 1),
        ("integral(x*t/(exp(t) - 1), t, 0, oo)", 6, pi**2),
        ("diff(integral(exp(x*t), t, 0, x), x)", 1, np.e + 1),
    ]
    check(evaluate, cases, 1e-13)


def test_nested_integrals(evaluate):
    check(evaluate, [("integral(integral(s*t, s, 0, t), t, 0, x)", 2, 2)], 1e-13)


def test_rough_integrals(evaluate):
    check(evaluate, [("integral(1/sqrt(1 - t**2), t, -1, x)", 1, pi), ("integral(t**-0.8, t, 0, x)", 1, 5)], 1e-7)
    far = [("integral(exp(-(t - x)**2), t, -oo, oo)", 3, sqrt(pi)), ("integral(exp(-t/x), t, 0, oo)", 1e6, 1e6)]
    check(evaluate, far, 1e-6)
    check(evaluate, [("integral(abs(t), t, -1, x)", 2, 2.5), ("integral(abs(t), t, -1, x)", 1, 1)], 1e-3)


def test_undefined_and_divergent_integrals(evaluate):
    texts = ["integral(1/t, t, 0, x)", "integral(1/t, t, x, oo)", "integral(1/t**2, t, -1, x)", "integral(x, t, 0, oo)"]
    texts += ["integral(sqrt(t), t, -0.001, x)", "integral(t, t, 0, log(-x))", "integral(x*sin(t), t, 0, oo)"]
    check(evaluate, [(text, 2, nan) for text in [*texts, "integral(x*exp(t), t, 0, oo)"]])


@pytest.mark.parametrize("name", ["double", "v0", "y0", "i", "lambda", "σ"])
def test_a_variable_may_have_any_name(evaluate, name):
    assert_array_equal(evaluate(f"2*{name}", **{name: [1, 2]}), [2, 4])
