import pytest

from truncverify.evaluate.precise import Evaluator, Undefined, Unknown, enclose
from truncverify.reading.names import Names


def read(text):
    return Names({}, {}).read(text, "test")


def at(x, y="2"):
    return {"x": read(x), "y": read(y)}


@pytest.mark.parametrize(
    ("text", "point", "value"),
    [
        ("diff(x**3, x)", at("2"), "12"),
        ("diff(log(x), x, 20)", at("3"), "-factorial(19)/3**20"),
        ("diff(1/(1 + x**2), x, 30)", at("0"), "-factorial(30)"),
        ("diff(x**y, x, 3)", at("0"), "0"),
        ("diff(x**y, x)", at("0", "0"), "0"),
        ("diff(x**y, y)", at("0"), "0"),
        ("diff(x**y, x)", at("-3"), "-6"),
        ("diff(gamma(x), x)", at("1"), "digamma(1)"),
        ("diff(abs(x), x)", at("-1e-300"), "-1"),
        ("diff(abs(y - 2)*x + sqrt(y - 2), x)", at("1"), "0"),
        ("diff(max(x, 0)**2, x)", at("0"), "0"),
        ("diff(max(x**2, 2)*0 + abs(x**2 - 2)**3, x, 2)", at("-sqrt(2)"), "0"),
        ("diff(x*abs(x), x)", at("0"), "0"),
        ("diff(abs(x**2), x, 2)", at("0"), "2"),
        ("diff(abs(x*y), x)", at("1", "0"), "0"),
        ("diff(max(x, x), x)", at("1"), "1"),
        ("diff(sqrt(x**4), x)", at("0"), "0"),
        ("diff(sqrt(x**4), x, 2)", at("0"), "2"),
        ("diff(x**1.5 + x, x)", at("0"), "1"),
        ("diff(sqrt(-x)**2, x)", at("0"), "-1"),
        ("diff(cos(sqrt(x)), x, 2)", at("0"), "1/12"),
        ("diff(acos(x)**2, x)", at("1"), "-2"),
        ("diff(cubic_truncation(x, y), x)", at("2"), "0"),
        ("diff(cubic_truncation(x, y), x, 2)", at("pi", "pi"), "0"),
        ("diff(diff(cubic_truncation(x, y), x), x)", at("2"), "0"),
        ("diff(x**2/2 if abs(x) <= y else y*(abs(x) - y/2), x)", at("-2"), "-2"),
        ("diff(exp(x) if x < 1 else E*x, x)", at("1"), "E"),
        ("diff(x**2*sin(1/x) if x != 0 else 0, x)", at("0"), "0"),
        ("diff(sin(x)/x if x != 0 else 1, x, 2)", at("0"), "-1/3"),
        ("diff(exp(-1/x) if x > 0 else 0, x, 5)", at("0"), "0"),
        ("diff(x**2*log(x) if x > 0 else 0, x)", at("0"), "0"),
        ("diff(truncnorm_theta2(x, y), x)", at("2"), "0"),
        ("diff(diff(x**2*y**3, x), y)", at("5"), "120"),
        ("diff(truncnorm_mean(x, 0, oo), x)", at("1/3"), "truncnorm_var(1/3, 0, oo)"),
        ("diff(integral(exp(t**2), t, -x, x**2), x)", at("1"), "3*E"),
        ("diff(integral(normal_pdf(t), t, x, oo), x, 2)", at("1"), "normal_pdf(1)"),
        ("diff(integral(exp(x*t), t, 0, 1), x, 2)", at("1"), "E - 2"),
        ("diff(integral(normal_pdf(t - x), t, 0, oo), x, 2)", at("1"), "-normal_pdf(1)"),
        ("diff(integral(t*normal_pdf(t - x), t, -oo, oo), x)", at("0"), "1"),
        ("diff(integral(exp(-x*t), t, x, oo), x)", at("1"), "-3/E"),
        ("diff(integral(sigmoid(t - x), t, -oo, 0), x)", at("0"), "-1/2"),
        ("diff(integral(x**2, x, 0, x), x)", at("3"), "9"),
        ("diff(integral(abs(t), t, -1, x), x)", at("0"), "0"),
        ("diff(integral(sin(t)/t, t, 0, x), x)", at("0"), "1"),
    ],
)
def test_a_derivative_has_its_known_value(text, point, value):
    found, expected = enclose(read(text), point, 60), enclose(read(value), {}, 100)
    assert found.is_zero() if expected.is_zero() else found.is_finite() and found.overlaps(expected)


@pytest.mark.parametrize(
    ("text", "point", "reason"),
    [
        ("diff(abs(x), x)", at("0"), "order 1 from the left"),
        ("diff(abs(x), x, 2)", at("0"), "order 1 from the left"),
        ("diff(abs(sin(x)), x)", at("pi"), "order 1 from the left"),
        ("diff(sqrt(x**2), x)", at("0"), "order 1 from the left"),
        ("diff(min(x, y), x)", at("2"), "order 1 from the left"),
        ("diff(max(x, 0)**2, x, 2)", at("0"), "order 2 from the left"),
        ("diff(cubic_truncation(x, y), x, 3)", at("2"), "order 3 from the left"),
        ("diff(diff(x*abs(x), x), x)", at("0"), "order 1 from the left"),
        ("diff(diff(abs(x)*y, x), y)", at("0"), "order 1 from the left"),
        ("diff(integral(1 if t > 0 else 0, t, -1, x), x)", at("0"), "order 1 from the left"),
        ("diff(x if x < 1 else x + 1e-50, x)", at("1"), "jumps"),
        ("diff(1 if x == 0 else 0, x)", at("0"), "jumps"),
        ("diff(1/x if x != 0 else 0, x)", at("0"), "jumps"),
        ("diff(sqrt(x), x)", at("0"), "infinite"),
        ("diff(x**1.5, x, 2)", at("0"), "infinite"),
        ("diff(x**x, x)", at("0"), "infinite"),
        ("diff(asin(x), x)", at("-1"), "infinite"),
        ("diff(x*log(x) if x > 0 else 0, x)", at("0"), "infinite"),
        ("diff((-2)**x, x)", at("2"), "nowhere near"),
        ("diff(log(x), x)", at("-1"), "logarithm"),
        ("diff(x + log(y), x)", at("1", "-1"), "logarithm"),
        ("diff(x/x, x)", at("0"), "division"),
    ],
)
def test_a_derivative_certainly_does_not_exist(text, point, reason):
    with pytest.raises(Undefined, match=reason):
        enclose(read(text), point, 30)


@pytest.mark.parametrize(
    "text",
    [
        "diff(x*sin(1/x) if x != 0 else 0, x)",
        "diff(x**3*sin(1/x) if x != 0 else 0, x, 2)",
        "diff(diff(x**3*sin(1/x) if x != 0 else 0, x), x)",
        "diff(integral(x/(x**2 + t**2), t, 0, 1), x)",
        "diff(integral(x**2*exp(-x**2*t), t, 0, oo), x)",
    ],
)
def test_a_subtle_failure_to_exist_gives_no_value(text):
    with pytest.raises((Undefined, Unknown)):
        Evaluator(at("0"), 256).value(read(text))


def test_differentiating_under_the_integral_does_not_miss_a_moving_jump():
    try:
        found = Evaluator(at("1/2"), 128).ball(read("diff(integral(1 if t < x else 0, t, 0, 1), x)"))
    except Unknown:
        return
    assert found.contains(1)
