import subprocess
import sys

import pytest

from truncverify.reading.claim import ClaimText
from truncverify.reading.latex.printing import claim_latex


@pytest.mark.parametrize(
    ("text", "latex"),
    [
        (
            ClaimText("abs(x - alpha*log(1 + x/alpha)) <= x**2/(2*alpha)", ("x >= 0", "alpha > 0")),
            r"\left|x - \alpha \log\left(1 + \frac{x}{\alpha}\right)\right| \le \frac{x^{2}}{2 \alpha}"
            r" \quad \text{for } x \ge 0,\ \alpha > 0",
        ),
        (ClaimText("1 - normal_cdf(t) <= exp(-t**2/2)"), r"1 - \Phi(t) \le e^{-t^{2}/2}"),
        (ClaimText("sigmoid(x) < sigma"), r"\operatorname{sigmoid}(x) < \sigma"),
        (ClaimText("a1 != a_1 + b1"), r"\mathit{a1} \ne \mathit{a\_1} + b_{1}"),
        (ClaimText("f*(1 + x) == x*(1 + f)*2"), r"f \cdot (1 + x) = x (1 + f) \cdot 2"),
        (ClaimText("2**n > n", integers=("n",)), r"2^{n} > n \quad \text{for } n \in \mathbb{Z}"),
        (
            ClaimText("f(y) >= 0", let={"y": "x/2"}, define={"f(t)": "t**2", "unused": "1"}),
            r"f(y) \ge 0, \quad \text{where } f(t) := t^{2},\ y := \frac{x}{2}",
        ),
        (ClaimText("exp((a + b)/2)"), r"e^{(a + b)/2}"),
        (ClaimText("-x/2 - (y - 1e-9)"), r"-\frac{x}{2} - (y - 10^{-9})"),
    ],
)
def test_a_claim_is_typeset_as_a_paper_would(text, latex):
    assert claim_latex(text) == latex


def test_printing_and_plain_claims_do_not_import_the_parser_library():
    code = "import sys, truncverify.cli, truncverify.reading.latex.printing; sys.exit('lark' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
