import json
import unicodedata

from truncverify.checker.certificate import FORMAT
from truncverify.report.certificates import file_names, write_certificates

CERTIFICATE = {"format": FORMAT, "version": 1}
AWKWARD = ["../x", "a/b", "a%2Fb", "a\\b", "..", ".", "C:x", "nul", "CON.1", "a\0b", "x" * 300, "x" * 301, "α" * 200]
AWKWARD += ["Lemma", "lemma", "LEMMA", "é", unicodedata.normalize("NFD", "é"), "\ud800"]


def test_an_ordinary_id_is_the_name():
    assert file_names(["tl-prop1", "Eq. 3 (α)"]) == {"tl-prop1": "tl-prop1.json", "Eq. 3 (α)": "Eq. 3 (α).json"}


def test_awkward_ids_stay_in_the_folder_and_apart(tmp_path):
    assert write_certificates(dict.fromkeys(AWKWARD, CERTIFICATE), AWKWARD, tmp_path / "out") == []
    assert [path.name for path in tmp_path.iterdir()] == ["out"]
    names = {unicodedata.normalize("NFC", path.name).casefold() for path in (tmp_path / "out").glob("*.json")}
    assert len(names) == len(AWKWARD)
    assert not names & {"nul.json", "con.1.json"}


def test_only_certificates_are_removed_or_replaced(tmp_path):
    old = {"stale": json.dumps(CERTIFICATE), "cut": json.dumps(CERTIFICATE)[:-5], "unrun": json.dumps(CERTIFICATE)}
    old |= {"notes": "[1]", "package": '{"name": "mine"}'}
    for name, text in old.items():
        (tmp_path / f"{name}.json").write_text(text)
    current = {"stale": None, "cut": None, "notes": None, "package": CERTIFICATE}
    [failure] = write_certificates(current, old, tmp_path)
    assert "package.json: this is not a certificate" in str(failure)
    assert {path.stem: path.read_text() for path in tmp_path.iterdir()} == {
        name: old[name] for name in ("unrun", "notes", "package")
    }
