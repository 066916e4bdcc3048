import json

import pytest

import truncverify as tv
from truncverify.cli import main

OPTIONS = ["--no-cache", "--jobs", "1"]


def test_check_shows_what_it_read(capsys):
    assert main(["check", "--latex", r"-\Phi(x) \le y \text{ where } y = n, n \in \mathbb{N}", *OPTIONS]) == 0
    assert capsys.readouterr().out.split("\n")[:5] == [
        "proved: -normal_cdf(x) <= y",
        "  assuming n >= 1",
        "  for whole n",
        "  let y = n",
        r"  read from -\Phi(x) \le y \text{ where } y = n, n \in \mathbb{N}",
    ]


def test_json_has_the_reading_or_the_cause(capsys):
    assert main(["check", "--latex", r"x(1-x) \le \frac15", "-a", r"x \in [0, 1]", "--json", *OPTIONS]) == 1
    assert main(["check", "--latex", r"x \le 1/2n", "--json", *OPTIONS]) == 2
    refuted, refused = map(json.loads, capsys.readouterr().out.splitlines())
    assert (refuted["read_as"]["statement"], refuted["read_as"]["assume"]) == ("x*(1 - x) <= 1/5", ["0 <= x <= 1"])
    assert (refused["id"], refused["verdict"]) == ("claim", "error")
    assert "1/2n may be n/2 or 1/(2n)" in refused["message"]


def test_verify_shows_the_reading_of_a_proved_claim(tmp_path, capsys):
    (tmp_path / "a.toml").write_text("[[claim]]\nlatex = '2ab \\le a^2 + b^2'")
    assert main(["verify", str(tmp_path), *OPTIONS]) == 0
    assert "    2*a*b <= a**2 + b**2\n" in capsys.readouterr().out


def test_bound_keeps_the_reading_out_of_its_json(capsys):
    assert main(["bound", "--latex", "--sup", "-x", "-a", r"x \ge \frac12", "--json", *OPTIONS]) == 0
    out, err = capsys.readouterr()
    assert json.loads(out)["upper"] == "-0.5"
    assert err == "read as -x\n  assuming x >= 1/2\n"


@pytest.mark.parametrize(
    ("latex", "verdict"),
    [
        (r"\sqrt[3]{-8} < 0", "proved"),
        (r"\binom{n}{k} = 0 \text{ where } n = 2, k = 3", "proved"),
        (r"\binom{n}{k} = 10 \text{ where } n = 5, k = 2", "proved"),
        (r"f'(y) \le 0 \text{ for } y \ge 0, \text{ where } f(y) = y - \log(1 + y) - y^2/2", "proved"),
        (r"\frac{x}{x} \ge 1", "undefined"),
        (r"E \le 3", "refuted"),
        (r"\mathbb{E}[X] \le 1", "error"),
    ],
)
def test_verdicts_in_python(latex, verdict):
    assert tv.check(latex, latex=True, cache=False).verdict == verdict


def test_a_question_in_python_raises_on_latex_that_cannot_be_read():
    with pytest.raises(tv.InputError, match="product after a slash"):
        tv.repair(r"x \le 1/2n", latex=True)
