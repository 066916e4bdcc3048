import html
import re
import shlex

import truncverify as tv
from proofs_checks import FOLDERS
from truncverify.cli import main
from truncverify.engine.options import Options
from truncverify.reading.claim import Claim, ClaimText
from truncverify.reading.claim_file import read_claim_files
from truncverify.report.html.rerun import copies, verify_command


def command_in(folder):
    page = (folder / "index.html").read_text(encoding="utf-8")
    return html.unescape(re.search('<pre class="command">(.*?)</pre>', page)[1])


def test_the_command_on_the_page_repeats_the_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    file = tmp_path / "-my $(claims).toml"
    file.write_text('[[claim]]\nid = "-a b"\nstatement = "1 < 2"\n[[claim]]\nid = "c"\nstatement = "2 < 1"')
    tv.verify(file, only="-a *", seed=5, timeout=7, report="first")
    command = command_in(tmp_path / "first")
    assert "--seed 5 --device cpu --timeout 7" in command
    assert str(tmp_path) not in command
    assert main(shlex.split(command)[1:]) == 0
    assert command_in(tmp_path / "out") == command


def test_the_command_does_not_say_where_the_files_are(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path.anchor)
    paths = [tmp_path / "paper/a.toml", tmp_path / "paper/more/b.toml"]
    assert verify_command(paths, [], Options(), on_gpu=False).startswith("truncverify verify a.toml more/b.toml --seed")
    papers = verify_command([], [], Options(samples=1e6, full=True, memory=4, scheduler="private"), on_gpu=True)
    assert papers == (
        "truncverify verify --seed 0 --device gpu --timeout 10 --memory 4 --samples 1000000 --full --report out"
    )


def test_a_copied_claim_file_poses_the_same_problem(tmp_path):
    claims = [claim for file in read_claim_files(FOLDERS) for claim in file.claims]
    text = ClaimText(
        "(α < K # \x7f 😀\n + n)", let={"K": "2*L", "M": "3"}, define={"L": "1", "K": "5"}, integers=("n",)
    )
    claims.append(Claim(text, id='"\\\x7f', expect="false"))
    for claim in claims:
        (tmp_path / "copy.toml").write_text(copies(claim).claim_file, encoding="utf-8")
        [copy] = read_claim_files([tmp_path / "copy.toml"])[0].claims
        assert (copy.id, copy.expect, vars(copy.text.problem)) == (claim.id, claim.expect, vars(claim.text.problem))
