import pytest

from truncverify.errors import InputError
from truncverify.expression.build import build
from truncverify.reading.claim_file import read_claim_files

EXAMPLE = """\
[define]
"phi(x, alpha)" = "alpha*log(1 + x/alpha)"

[[claim]]
id = "gap"
title = "Écart"
statement = "phi(x, alpha) <= n*y"
assume = ["x >= 0", "alpha > 0"]
let = { c = 0.1, y = "c*x" }
integers = ["n"]
expect = "false"
tags = ["log"]
witness = { x = 1, n = "0", alpha = 1e-3 }
"""
GOOD = '[[claim]]\nid = "good"\nstatement = "x > 0"\n'


@pytest.fixture
def read(tmp_path):
    def read(content):
        path = tmp_path / "claims.toml"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_claim_files([path])[0].claims

    return read


@pytest.mark.parametrize(
    "content",
    [EXAMPLE, "\ufeff" + EXAMPLE, EXAMPLE.replace("\n", "\r\n"), EXAMPLE.replace("\n", "\r"), EXAMPLE.rstrip()],
    ids=["plain", "bom", "crlf", "cr", "no-final-newline"],
)
def test_a_claim_is_read_whole(read, content):
    [claim] = read(content)
    assert (claim.id, claim.title, claim.expect, claim.tags, claim.error) == ("gap", "Écart", "false", ("log",), None)
    assert claim.witness == {"x": "1", "n": "0", "alpha": "1e-3"}
    assert claim.place.endswith("claims.toml:4, claim 'gap'")
    assert claim.text.problem.statement is build("alpha*log(1 + x/alpha) <= n*(1/10*x)")
    assert claim.text.problem.integers == {"n"}


def test_a_latex_claim_shares_its_names_with_the_rest_of_the_file(read):
    latex = r"latex = '\phi(x, \varepsilon) \le ny, \quad x \ge 0'"
    [claim] = read(EXAMPLE.replace('statement = "phi(x, alpha) <= n*y"', latex).replace('"alpha > 0"', '"eps > 0"'))
    assert (claim.text.statement, claim.text.assume) == ("phi(x, eps) <= n*y", ("x >= 0", "eps > 0"))
    assert (claim.text.problem.integers, claim.expect, claim.reading.latex) == ({"n"}, "false", latex[9:-1])


def test_a_folder_gives_files_whose_extension_is_in_capitals(tmp_path):
    (tmp_path / "CLAIMS.TOML").write_text(GOOD)
    assert [claim.id for file in read_claim_files([tmp_path]) for claim in file.claims] == ["good"]


def test_lenient_forms(read):
    [claim] = read('[[claim]]\nstatement = "n > 0"\nassume = "n > 1"\nintegers = "n"\nexpect = false')
    assert (claim.id, claim.text.assume, claim.text.integers, claim.expect) == ("claims-1", ("n > 1",), ("n",), "false")


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ('statement = "x > 0"\nasume = []', "unknown key 'asume'; did you mean 'assume'?"),
        ('statement = "x > 0"\nexpect = "ture"', "did you mean 'true'?"),
        ('statement = "x > 0"\nassume = [["x > 1"]]', "'assume' must be a string"),
        ('statement = "x > 0"\nlet = "y = x"', "'let' must be a table"),
        ('statement = "x > c"\nlet = { c = nan }', "not a number"),
        ('statement = "x > 0"\nstates = "lemma"', "only with a paper"),
        ('statement = "x > 0"\nid = ["a"]', "'id' must be a string"),
        ('statement = "y > 0"\n[claim.let]\ny = "x"\nassume = "x > 0"', "'assume' has landed in the table 'let'"),
        ('statement = "x > 0"\nlatex = true', "give 'statement' or 'latex', not both"),
        ("latex = 'x > 1/2n'", "latex, column 8: a product after a slash"),
        ('latex = "x > \\tau"', r"\tau seems to have lost its backslash"),
        ('title = "empty"', "'statement' is missing"),
    ],
)
def test_a_bad_claim_does_not_stop_its_file(read, entry, message):
    bad, good = read(f"[[claim]]\n{entry}\n{GOOD}")
    assert message in str(bad.error)
    assert "claims.toml:1, claim '" in str(bad.error)
    assert good.error is None


def test_a_duplicate_id_names_the_first_use(read):
    first, second = read(GOOD + GOOD)
    assert first.error is None
    assert "claims.toml:4, claim 'good': duplicate id" in str(second.error)
    assert str(second.error).endswith("claims.toml:1")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "has no"),
        ("[[claim]]\nstatement = x > 0", "not valid TOML.*line 2, column 13"),
        ('[claim]\nstatement = "x > 0"', "double brackets"),
        ('[[claims]]\nstatement = "x > 0"', "did you mean 'claim'"),
        ('[define]\n"f(x)" = "2x"\n' + GOOD, r"define 'f\(x\)', column 2"),
        ('paper = "absent.toml"\n' + GOOD, "absent.toml: cannot read"),
        (EXAMPLE.encode("utf-16"), "save it as UTF-8"),
        (EXAMPLE.encode("cp1252"), "save it as UTF-8"),
        ("[[claim]]\nid =\u00a0'a'", "line 2, column 5.*NO-BREAK SPACE"),
        ("[[claim]]\nid = “a”", "LEFT DOUBLE QUOTATION MARK"),
        ("```toml\n" + GOOD + "```", "found '```toml'"),
        (GOOD + r'note = "\log x"', "single quotes"),
        ("a = " + "[" * 5000, "not valid TOML"),
    ],
    ids=lambda value: repr(value[:16]),
)
def test_an_unreadable_file_is_named(read, content, message):
    with pytest.raises(InputError, match=f"claims.toml.*{message}"):
        read(content)


def test_a_folder_gives_its_files_in_order_with_their_paper(tmp_path):
    (tmp_path / "paper.toml").write_text('title = "P"\n[define]\nK = "2"\n[[result]]\nid = "lemma"\ntitle = "L"')
    for name in "ba":
        (tmp_path / f"{name}.toml").write_text('paper = "paper.toml"\n[[claim]]\nstatement = "x > K"\nstates = "lemma"')
    files = read_claim_files([tmp_path, tmp_path / "a.toml"])
    assert [(file.path.name, file.paper.title) for file in files] == [("a.toml", "P"), ("b.toml", "P")]
    assert files[0].claims[0].text.problem.statement is build("x > 2")


def test_other_files_are_still_read_when_errors_are_collected(tmp_path):
    (tmp_path / "good.toml").write_text(GOOD)
    (tmp_path / "empty").mkdir()
    errors = []
    files = read_claim_files([tmp_path / name for name in ("empty", "absent", "x" * 5000, "good.toml")], errors.append)
    assert [file.path.name for file in files] == ["good.toml"]
    assert [error.cause.partition(":")[0] for error in errors] == ["no claim files here", *["cannot read the file"] * 2]


def test_a_files_definition_replaces_the_papers_whatever_its_parameters(tmp_path):
    (tmp_path / "paper.toml").write_text('title = "P"\n[define]\n"f(m)" = "m"\nf = "2"')
    (tmp_path / "a.toml").write_text(
        'paper = "paper.toml"\n[define]\n"f(mu)" = "-mu"\n[[claim]]\nstatement = "f(x) > f"'
    )
    [file] = read_claim_files([tmp_path])
    assert file.claims[0].text.problem.statement is build("-x > 2")
