import pytest
from flint import acb, arb

from truncverify.evaluate.precise import Evaluator, Undefined, Unknown, enclose
from truncverify.evaluate.precise.regions import quadrature
from truncverify.reading.names import Names


def read(text):
    return Names({}, {}).read(text, "test")


VALUES = [
    ("integral(sqrt(t), t, 1, 4)", "14/3"),
    ("integral(t**2, t, 3, -1)", "-28/3"),
    ("integral(log(t), t, 2, 2) + 1", "1"),
    ("integral(sin(t), t, 0, pi)", "2"),
    ("integral(1/t, t, 1e-20, 1e20)", "40*log(10)"),
    ("integral(sin(t), t, 0, 2*pi - 1e-10)", "1 - cos(1e-10)"),
    ("integral(t**20, t, 3, -1)", "-(3**21 + 1)/21"),
    ("integral(integral(s*t, s, 0, t), t, 0, 2)", "2"),
    ("integral(1/t, t, -1e9, -1)", "-log(1e9)"),
    ("integral(exp(-t), t, 0, 1e30)", "1 - exp(-1e30)"),
    ("integral(exp(t), t, 1, 1 + 1e-40)", "E*expm1(1e-40)"),
    ("integral(atan(10*t), t, -1, 2)", "2*atan(20) - atan(10) - log(401/101)/20"),
    ("integral(softplus(t) - softplus(-t), t, -7, 9)", "16"),
    ("integral(digamma(t), t, 1, 5)", "log(24)"),
    ("integral(abs(t - 0.123456789123456789), t, 0, 1)", "(0.123456789123456789**2 + 0.876543210876543211**2)/2"),
    ("integral(abs(sin(t)), t, 0, 10)", "7 + cos(10)"),
    ("integral(1 if t**3 < 2 else 0, t, 0, 2)", "2**(1/3)"),
    ("integral(max(t**2, 2), t, 0, 2)", "4*sqrt(2)/3 + 8/3"),
    ("integral(sqrt(t) if t > 0 else 0, t, -1, 1)", "2/3"),
    ("integral(sqrt(0*t) + max(0*t, 0) + 1, t, -1, 1)", "2"),
    ("integral(cubic_truncation_d1(t, 3), t, 0, 5)", "1"),
    ("integral(1/sqrt(t), t, 0, 1)", "2"),
    ("integral(t**-0.99, t, 0, 1)", "100"),
    ("integral(t**(sqrt(2) - 2), t, 0, 1)", "1/(sqrt(2) - 1)"),
    ("integral(log(t), t, 0, 1)", "-1"),
    ("integral(log(t)*log(1 - t), t, 0, 1)", "2 - pi**2/6"),
    ("integral(1/(t*log(t)**2), t, 0, 1/2)", "1/log(2)"),
    ("integral(log(sin(t)), t, 0, pi)", "-pi*log(2)"),
    ("integral(1/sqrt(1 - t**2), t, -1, 1)", "pi"),
    ("integral(sqrt(2 - t**2), t, 0, sqrt(2))", "pi/2"),
    ("integral(1/sqrt(abs(t - 1/3)), t, 0, 1)", "2*sqrt(1/3) + 2*sqrt(2/3)"),
    ("integral((t*cos(t) - sin(t))/t**2, t, 0, 1)", "sin(1) - 1"),
    ("integral(sin(t)/t, t, -1, 1)", "2*0.946083070367183014941353313823179657812337954738"),
    ("integral(t**t, t, 0, 1)", "0.783430510712134407059264386526975469407681990146"),
    ("integral(asin(t), t, 0, 1)", "pi/2 - 1"),
    ("integral(normal_pdf(t), t, -oo, oo)", "1"),
    ("integral(normal_pdf(t), t, oo, 40)", "-normal_cdf(-40)"),
    ("integral(t**4*normal_pdf(t - sqrt(2)), t, -oo, oo)", "19"),
    ("integral(normal_pdf(t - 1e6), t, -oo, oo)", "1"),
    ("integral(normal_pdf((t - 100)*1e6), t, 0, 1000)", "1e-6"),
    ("integral(exp(-t) + normal_pdf(t - 1e9), t, 0, oo)", "2"),
    ("integral(1 - normal_cdf(t), t, 0, oo)", "normal_pdf(0)"),
    ("integral(erfc(t), t, 0, oo)", "1/sqrt(pi)"),
    ("integral(t**2*sigmoid(t)*sigmoid(-t), t, -oo, oo)", "pi**2/3"),
    ("integral(exp(t)/(1 + exp(t))**2, t, -oo, 3)", "sigmoid(3)"),
    ("integral(softplus(t), t, -oo, 0)", "pi**2/12"),
    ("integral(1/cosh(t), t, -oo, oo)", "pi"),
    ("integral(exp(-t - exp(-t)), t, -oo, oo)", "1"),
    ("integral(exp(-t)/sqrt(t), t, 0, oo)", "sqrt(pi)"),
    ("integral(t/expm1(t), t, 0, oo)", "pi**2/6"),
    ("integral(exp(-t)*cos(t), t, 0, oo)", "1/2"),
    ("integral(exp(-t/1e6), t, 0, oo)", "1e6"),
    ("integral(2**-t, t, 0, oo)", "1/log(2)"),
    ("integral(1/(1 + t**2), t, -oo, oo)", "pi"),
    ("integral(t**-1.01, t, 1, oo)", "100"),
    ("integral(log(t)/t**2, t, 1, oo)", "1"),
    ("integral(atan(t)/(1 + t**2), t, 0, oo)", "pi**2/8"),
    ("integral(exp(-abs(t - 2)), t, -oo, oo)", "2"),
    ("integral(diff(sin(t)*t, t), t, 0, 2)", "2*sin(2)"),
    ("integral(diff(abs(t), t), t, -1, 2)", "1"),
    ("integral(integral(exp(s*t), s, 0, 1)*t, t, 0, 1)", "E - 2"),
    ("integral(integral(t**2, t, 0, t), t, 0, 2)", "4/3"),
    ("integral(integral(normal_pdf(s), s, -oo, t), t, 0, 1)", "normal_cdf(1) + normal_pdf(1) - normal_pdf(0)"),
]


@pytest.mark.parametrize(("integral", "value"), VALUES)
def test_an_integral_has_its_known_value(integral, value):
    found = enclose(read(integral), {}, 60)
    assert found.rel_accuracy_bits() >= 60
    assert found.overlaps(enclose(read(value), {}, 140))


@pytest.mark.parametrize(
    ("integral", "reason"),
    [
        ("integral(1/t**3, t, -1, 1)", "diverges at t = 0"),
        ("integral(1/t, t, 0, 1)", "diverges at t = 0"),
        ("integral(1/t, t, 1, oo)", "diverges at t = oo"),
        ("integral(1/(t*log(t)), t, 2, oo)", "diverges at t = oo"),
        ("integral(1/(3*t - 1)**2, t, 0, 1)", "diverges at t = 1/3"),
        ("integral(1/(t**2 - 2), t, 0, 3)", "diverges at t = sqrt"),
        ("integral(1/log(t), t, 1/3, 3)", "diverges at t = 1"),
        ("integral(tan(t), t, 0, 2)", "diverges"),
        ("integral(t, t, -oo, oo)", "diverges"),
        ("integral(normal_cdf(t), t, 0, oo)", "diverges"),
        ("integral(2 + sin(t), t, 0, oo)", "diverges"),
        ("integral(exp(-t) + 1e-40/t, t, 1, oo)", "diverges"),
        ("integral(exp(t**2/1e6 - t), t, 0, oo)", "diverges"),
        ("integral(sqrt(t), t, -1, 1)", "square root"),
        ("integral(sqrt(t), t, -1e-30, 1)", "square root"),
        ("integral(log((t - 0.3)**2 - 1e-8), t, 0, 1)", "logarithm"),
        ("integral(log(-1)*t, t, 0, 1)", "logarithm"),
        ("integral(t, t, 0, log(0))", "logarithm"),
    ],
)
def test_an_integral_is_certainly_undefined(integral, reason):
    with pytest.raises(Undefined, match=reason):
        enclose(read(integral), {}, 30)


@pytest.mark.parametrize(
    ("integral", "value"),
    [
        ("integral(sin(t)/t, t, 0, oo)", "pi/2"),
        ("integral(sin(t**2), t, 0, oo)", "sqrt(pi/8)"),
        ("integral(sin(t)**2/t**2, t, 0, oo)", "pi/2"),
        ("integral(cos(1e9*t), t, 0, 1)", "sin(1e9)/1e9"),
        ("integral(2*t*sin(1/t) - cos(1/t), t, 0, 1)", "sin(1)"),
    ],
)
def test_a_hard_convergent_integral_is_enclosed_or_unknown(integral, value):
    try:
        found = Evaluator({}, 128).ball(read(integral))
    except Unknown:
        return
    assert found.is_finite()
    assert found.contains(enclose(read(value), {}, 300))


def test_the_bound_variable_hides_the_points():
    point = {"t": read("3"), "x": read("sqrt(2)")}
    assert enclose(read("integral(x*t, t, 0, t)/x + integral(x*cos(t), t, -t, t) - 2*x*sin(t)"), point, 60).contains(
        arb(4.5)
    )


def test_an_error_in_the_integrand_is_not_swallowed():
    def failing(z, analytic):
        raise ZeroDivisionError

    with pytest.raises(ZeroDivisionError):
        quadrature(failing, arb(0), arb(1), 30, arb(0), 100)
    assert quadrature(lambda z, _: z, arb(0), arb(1), 30, arb(0), 100).contains(acb(0.5))
