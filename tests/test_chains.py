import json
import shlex

import pytest

import truncverify as tv
from truncverify.cli import main


@pytest.mark.parametrize(
    ("statement", "link", "links"),
    [
        ("x <= x/2 <= x <= 2*x", 1, 3),
        ("0 <= log(1 + x) <= x - x**2/2 <= x", 2, 3),
        ("exp(x) >= 1 + x >= x >= 2*x", 3, 3),
        ("-x <= sqrt(2) <= 1.41 <= 2 + x", 2, 3),
        ("-x <= 2 <= 1 <= 2 + x", 2, 3),
        ("x > -1 and 0 < x < sin(x)", 2, 2),
        ("x == 2*x/2 == x/2", 2, 2),
    ],
)
def test_the_broken_link_is_named(statement, link, links):
    result = tv.check(statement, "x > 0")
    assert (result.verdict, result.comparison.link, result.comparison.links) == ("refuted", link, links)
    assert f"the chain breaks at link {link} of {links}" in str(result)


def test_repair_names_a_broken_link_between_two_numbers():
    assert "in link 2 of 3" in str(tv.repair("-x <= 2 <= 1 <= 2 + x", "x > 0"))


def test_a_single_comparison_is_no_chain():
    assert "link" not in str(tv.check("x <= x/2", "x > 0"))


def test_the_link_is_in_the_json(capsys):
    assert main(["check", "0 <= y <= x**2 <= x", "-a", "0 <= x <= 2", "--let", "y = x**2/2", "--json"]) == 1
    comparison = json.loads(capsys.readouterr().out)["comparison"]
    assert (comparison["link"], comparison["links"], comparison["right"]) == (3, 3, "x")


def test_a_refuted_check_gives_a_repair_command_that_runs(capsys):
    assert main(["check", "-f(n) >= -n**2/3  # it's $HOME", "-a", "n >= 2", "--integer", "n", "--let", "f(t) = t"]) == 1
    program, *words = shlex.split(capsys.readouterr().out.splitlines()[-1])
    assert (program, words[0]) == ("truncverify", "repair")
    assert main(words) == 0
    assert "holds for n > 2" in capsys.readouterr().out


def test_a_proved_check_does_not_point_to_repair(capsys):
    assert main(["check", "x**2 >= 0"]) == 0
    assert "repair" not in capsys.readouterr().out
