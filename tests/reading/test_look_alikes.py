import pytest

from truncverify.errors import InputError
from truncverify.reading.claim import ClaimText


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (ClaimText("α > 0", ("alpha > 1",)), "'α' .with GREEK SMALL LETTER ALPHA. and 'alpha' may be one name or two"),
        (ClaimText("µ_1 > 0", let={"mu_1": "2"}), "'μ_1' .* and 'mu_1'"),
        (ClaimText("beta > 0", let={"β": "2"}), "'β' .* and 'beta'"),
        (ClaimText("\u0445 > 0", ("x > 1",)), "CYRILLIC SMALL LETTER HA"),
        (ClaimText("\u0435**x > 0"), "CYRILLIC SMALL LETTER IE"),
        (ClaimText("πr > 0", ("r > 1",)), r"write π\*r"),
        (ClaimText("αx > 0", ("x > 1", "α > 0")), r"write α\*x"),
    ],
)
def test_names_that_may_be_one_are_refused(text, cause):
    with pytest.raises(InputError, match=cause):
        _ = text.problem


def test_other_names_outside_ascii_are_variables():
    assert ClaimText("α*Δx > écart + beta", ("x > 0",)).problem.variables == ("beta", "x", "écart", "Δx", "α")


def test_letters_that_a_paper_tells_apart_are_not_merged():
    assert ClaimText("l == ℓ").problem.variables == ("l", "ℓ")
    for statement in ("ε == ϵ", "ϕ_1 <= φ_1", "ℓ == ell"):
        with pytest.raises(InputError, match="one name or two"):
            _ = ClaimText(statement).problem
