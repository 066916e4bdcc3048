import json
import re
from html.parser import HTMLParser
from pathlib import Path

import pytest

from proofs_checks import FOLDERS
from truncverify.checker.witness import examine
from truncverify.engine.options import Options
from truncverify.expression.build import build
from truncverify.reading.claim import Claim, ClaimText
from truncverify.reading.claim_file import ClaimFile, read_claim_files
from truncverify.report.html import write_report
from truncverify.report.html.proofs import set_proofs
from truncverify.report.html.sheet import Sheet
from truncverify.result import Evidence, ProofStep, Result, Verdict


class Page(HTMLParser):
    """The text within each element that has an id, and every tag with its attributes."""

    def __init__(self, html):
        super().__init__()
        self.html, self.tags, self.open, self.texts = html, [], [], {}
        self.feed(f'<page id="">{html}</page>')
        assert not self.open

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))
        if tag not in ("meta", "link", "wbr", "input"):
            self.open.append((tag, name := dict(attributes).get("id")))
            if name is not None:
                assert name not in self.texts
                self.texts[name] = []

    def handle_endtag(self, tag):
        assert self.open.pop()[0] == tag

    def handle_data(self, data):
        for _, name in self.open:
            if name is not None and self.open[-1][0] not in ("style", "script"):
                self.texts[name].append(data)

    def __getitem__(self, name):
        return " ".join("".join(self.texts[name]).split())


@pytest.fixture
def report(tmp_path):
    def write(results, files=None):
        if files is None:
            files = [ClaimFile(Path("mine.toml"), claims=tuple(result.claim for result in results))]
        return Page(write_report(files, results, tmp_path / "out", Options(seed=7)).read_text(encoding="utf-8"))

    return write


def examined(claim, witness):
    found = examine(claim.text.problem, {name: build(value) for name, value in witness.items()})
    verdict = {"fails": Verdict.REFUTED, "undefined": Verdict.UNDEFINED}[found.status]
    return Result(claim, verdict, witness=witness, comparison=found.comparison, undefined=found.undefined)


def undecided(claim, **fields):
    return Result(claim, Verdict.UNDECIDED, evidence=Evidence(12345, 20, "1e-9", {"x": "3/2"}), device="gpu", **fields)


def catalogue_results(files, **fields):
    claims = [claim for file in files for claim in file.claims]
    return [examined(c, c.witness) if c.expect == "false" else undecided(c, **fields) for c in claims]


def test_the_catalogue_makes_one_small_closed_page_with_every_claim(report):
    files = read_claim_files(FOLDERS)
    inner = tuple(ProofStep(f"`exp(x)/(1 + x**{n}) - log(1 + x/alpha) >= 0`, from its factors") for n in range(29))
    results = catalogue_results(files, proof=(ProofStep("Split at `x == 1`.", inner),) * 10)
    page = report(results, files)
    assert len(page.html.encode()) < 5_000_000
    assert sum(tag == "article" for tag, _ in page.tags) == len(results)
    addresses = {attributes[key] for _, attributes in page.tags for key in ("href", "src") if key in attributes}
    assert all(address.startswith("data:") or address[1:] in page.texts for address in addresses)
    assert re.findall(r"url\((.{5})|@import", page.html) == ["data:"]
    assert "possibly exchanged" not in page[""]
    assert "attention" not in page.texts
    assert "Proved" not in page[""]
    assert "model-labelled" in page[""]
    assert "seed 7 · ran on the GPU" in page[""]
    assert "truncnorm_var" in page["notation"]


def test_a_partial_run_says_what_was_left_out(report):
    files = read_claim_files(FOLDERS)
    step = next(claim for file in files for claim in file.claims if claim.supports == "proposition1")
    page = report([Result(step, Verdict.PROVED)], files)
    assert "Only partly checked" in page["result-proposition1"]
    assert "Not run" in page["result-proposition2"]
    assert "gap in the argument" not in page[""]


@pytest.mark.parametrize(
    ("statement", "expected"),
    [
        ("y <= x", "left sidey is 6 right sidex is 3 so 6≤3 does not hold"),
        ("x >= y", "left sidex is 3 right sidey is 6 so 3≥6 does not hold"),
        ("9 > x > y > 0", "left sidex is 3 right sidey is 6 so 3>6 does not hold"),
        ("x < 0 or x == y", "left sidex is 3 right sidey is 6 so 3=6 does not hold"),
        ("not x < y", "left side2x is 6 right sidex is 3 so 6≤3 does not hold. This is the part"),
    ],
)
def test_a_counterexample_follows_the_statement_as_written(report, statement, expected):
    page = report([examined(Claim(ClaimText(statement, let={"y": "2*x"})), {"x": "3"})])
    assert expected in page["claim-claim"]
    assert "x=3" in page["claim-claim"]


def test_a_repair_is_shown_and_linked_with_its_own_verdict(report):
    wrong = Claim(ClaimText("x < 1"), "wrong", "false", finding="text-copy", repair="right")
    right = Claim(ClaimText("x < 1", ("x < 0",)), "right", "unrefuted", title="The fix")
    page = report([examined(wrong, {"x": "2"}), undecided(right)])
    assert "The fix Tested, not proved x<1 for all real x with x<0" in page["claim-wrong"]
    assert "do not count this as an error of the authors" in page["claim-wrong"]
    assert "2 claims 1 tested, not proved Ours, not the authors’: 1 damaged in our text copy" in page[""]
    assert ("a", {"href": "#claim-right"}) in page.tags


def test_every_verdict_has_a_form_and_surprises_come_first(report):
    def claim(name, statement="x < 1", **labels):
        return Claim(ClaimText(statement), name, **labels)

    page = report(
        [
            Result(claim("p"), Verdict.PROVED, proof=(ProofStep("Since `x > 0`", (ProofStep("done"),)),)),
            undecided(claim("t"), proof=(ProofStep("Left: `x < 1`"),), message="stopped at the time limit"),
            undecided(claim("missed", expect="false")),
            Result(claim("n", expect="unrefuted"), Verdict.UNDECIDED),
            examined(claim("u", "1/x > 0"), {"x": "0"}),
            Result(claim("v", expect="vacuous"), Verdict.VACUOUS),
            Result(claim("bad", "x <"), Verdict.ERROR, message="the text ends early"),
        ]
    )
    assert "Proof (2 lines) Since x>0done" in page["claim-p"]
    for words in ("Tested, not proved", "12,345 admissible points", "x=3/2", "Stopped at", "what is left"):
        assert words in page["claim-t"]
    assert "Undecided, not tested" in page["claim-n"]
    assert "has no value: division by zero" in page["claim-u"]
    assert "No point satisfies" in page["claim-v"]
    assert re.findall(r"(\w+): expected", page["attention"]) == ["missed", "u"]
    assert "the text ends early" in page["attention"]
    assert "1 claim was expected to be proved" in page["unproved"]
    assert page.html.index('id="attention"') < page.html.index("<article")
    assert "notation" not in page.texts


def test_users_text_stays_text(report, tmp_path):
    text = """<b class='x'>"&amp; {{ 7*7 }} `</code><u>` </style>"""
    quoted = json.dumps(text)
    keys = ("title", "source", "note")
    about = "".join(f"{key} = {quoted}\n" for key in keys)
    (tmp_path / "paper.toml").write_text(
        f"title = {quoted}\nauthors = {quoted}\nnote = {quoted}\n[[result]]\nid = {quoted}\nsummary = {quoted}\n{about}"
    )
    claim = (
        f"[[claim]]\nid = {quoted}\nstatement = {quoted}\nstates = {quoted}\nrepair = {json.dumps(text * 2)}\n{about}"
    )
    (tmp_path / "claims.toml").write_text(f'title = {quoted}\npaper = "paper.toml"\n{claim}{claim}')
    files = read_claim_files([tmp_path])
    first, second = files[0].claims
    results = [
        Result(first, Verdict.UNDEFINED, witness={text: text}, undefined=text, proof=(ProofStep(text),)),
        Result(second, Verdict.ERROR, message=text),
    ]
    page = report(results, files)
    assert not any(tag == "u" or attributes.get("class") == "x" for tag, attributes in page.tags)
    assert text in page["attention"]
    assert all(re.fullmatch(r"[\w-]*", name, re.ASCII) for name in page.texts)


def test_a_repeated_id_does_not_take_the_first_claims_verdict(report, tmp_path):
    (tmp_path / "twice.toml").write_text('[[claim]]\nid = "a"\nstatement = "x < x + 1"\n' * 2)
    files = read_claim_files([tmp_path / "twice.toml"])
    page = report([Result(files[0].claims[0], Verdict.PROVED)], files)
    assert "Proved" in page["claim-a"]
    assert "Not run" in page["claim-a-2"]


def test_a_claim_links_to_the_cited_claims_that_are_on_the_page(report, tmp_path):
    (tmp_path / "lemmas.toml").write_text('[[claim]]\nid = "far"\nstatement = "x < x + 2"')
    claims = '[[claim]]\nid = "near"\nstatement = "x < x + 1"\n[[claim]]\nid = "main"\nstatement = "x < x + 3"'
    uses = 'uses = ["near", "near with x = x + 1", "far"]'
    (tmp_path / "main.toml").write_text(f'lemma_files = ["lemmas.toml"]\n{claims}\n{uses}')
    page = report([], read_claim_files([tmp_path / "main.toml"]))
    assert 'Cites: <a href="#claim-near">near</a>; <code>far</code>' in page.html
    assert 'without the claims that it cites: ["near", "far"]' in page["claim-main"]


def test_long_proofs_lose_their_inner_lines_first_and_say_so():
    sheet, short = Sheet(set()), (ProofStep("`x > 0`"),)
    long = (ProofStep("first", (ProofStep("`x**2 >= 0`"),) * 500), ProofStep("last"))
    cut, whole = set_proofs([(sheet, long), (sheet, short)], room=5000)
    assert "<math" in whole
    assert "last" in cut
    assert cut.count("x**2") + int(re.search(r"(\d+) more lines left out", cut)[1]) == 500
    assert len(cut) + len(whole) < 5000


def test_a_failed_write_keeps_the_old_page_and_leaves_nothing_behind(tmp_path, monkeypatch):
    def write_half(path, text, **_):
        path.write_bytes(text[:100].encode())
        raise OSError("the disk is full")

    before = write_report([], [], tmp_path, Options()).read_bytes()
    monkeypatch.setattr(Path, "write_text", write_half)
    with pytest.raises(OSError, match="disk is full"):
        write_report([], [], tmp_path, Options(seed=1))
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [before]


def test_a_ratio_comes_with_its_decimal(report):
    page = report([examined(Claim(ClaimText("x/3 > x/2")), {"x": "1"})])
    assert "is 1/3≈0.333333333333" in page["claim-claim"]
    assert "is 1/2=0.5" in page["claim-claim"]


@pytest.mark.parametrize("damage", ['[[claim]]\nstates = "r"\nstatment = "x < 0"', "not TOML"])
def test_nothing_is_plainly_proved_while_a_claim_or_a_file_is_unreadable(tmp_path, damage):
    (tmp_path / "paper.toml").write_text('title = "P"\n[[result]]\nid = "r"\ntitle = "R"')
    (tmp_path / "a.toml").write_text('paper = "paper.toml"\n[[claim]]\nstates = "r"\nstatement = "x < x + 1"')
    (tmp_path / "b.toml").write_text(f'paper = "paper.toml"\n{damage}')
    unread = []
    files = read_claim_files([tmp_path], unread.append)
    claims = [claim for file in files for claim in file.claims]
    results = [Result(c, Verdict.ERROR if c.error else Verdict.PROVED, message=str(c.error or "")) for c in claims]
    page = Page(write_report(files, results, tmp_path, Options(), unread).read_text(encoding="utf-8"))
    assert "Proved, as far as the claims could be read" in page["result-r"]
    assert "b.toml" in page["attention"]
