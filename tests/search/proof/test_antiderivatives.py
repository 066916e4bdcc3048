import pytest

from truncverify.algebra.calculus import derivative
from truncverify.algebra.factoring import vanishes
from truncverify.algebra.notation import read
from truncverify.search.proof.antiderivatives import antiderivative


@pytest.mark.parametrize(
    "text",
    [
        "t**3 - a*t",
        "1/(t*(1 - t))",
        "1/(1 + t**2)",
        "log(t)",
        "1/sqrt(t)",
        "t*exp(-k*t)",
        "t**2*normal_pdf(t - mu)",
        "normal_cdf(t)",
        "sigmoid(t - m)**2*sigmoid(m - t)",
        "sin(t)**2",
    ],
)
def test_the_derivative_of_the_result_is_the_body(text):
    body = read(text)
    found = antiderivative(body, "t", lambda work: None)
    assert found is not None
    assert vanishes(derivative(found, "t") - body)


@pytest.mark.parametrize("text", ["exp(t**3)", "sin(t)/t", "1/log(t)"])
def test_there_is_none_without_a_closed_form(text):
    assert antiderivative(read(text), "t", lambda work: None) is None
