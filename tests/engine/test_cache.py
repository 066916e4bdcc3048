import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from truncverify.engine import cache
from truncverify.engine.decide import decide
from truncverify.engine.options import Options
from truncverify.engine.proving import ProofAttempt
from truncverify.reading.claim import ClaimText

TEXT = ClaimText("exp(x) >= 1 + x")
OPTIONS = Options(device="cpu", timeout=60)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv(cache.FOLDER_VARIABLE, str(tmp_path / "cache"))
    return tmp_path / "cache"


def test_a_second_run_does_no_search(monkeypatch):
    first = decide(TEXT, OPTIONS)
    monkeypatch.delattr(ProofAttempt, "search")
    second = decide(TEXT, OPTIONS)
    assert (second.verdict, second.certificate, second.proof) == ("proved", first.certificate, first.proof)


def test_the_key_is_what_the_claim_uses():
    cache.store(ClaimText("f(x) > 0", define={"f(t)": "t", "K": "1"}), {"n": 1})
    assert cache.load(ClaimText("f(x) > 0", define={"f(t)": "t", "K": "2"})) == {"n": 1}
    assert cache.load(ClaimText("f(x) > 0", define={"f(t)": "-t"})) is None
    assert cache.load(ClaimText("f(x) > 0", ("x > 0",), define={"f(t)": "t"})) is None


@pytest.mark.parametrize("damage", [b"", b'{"format": ', b"\xff\xfe\xfd", b"[" * 100_000, b"[]", b"{}"], ids=len)
def test_a_damaged_entry_is_replaced(folder, damage):
    certificate = decide(TEXT, OPTIONS).certificate
    [path] = folder.iterdir()
    path.write_bytes(damage)
    assert decide(TEXT, OPTIONS).verdict == "proved"
    assert json.loads(path.read_text()) == certificate


def test_another_claims_certificate_is_not_used():
    other = ClaimText("exp(x) >= x")
    cache.store(other, decide(TEXT, OPTIONS).certificate)
    assert decide(other, OPTIONS).certificate["claim"]["statement"] == other.statement


def test_a_cache_that_cannot_be_written_fails_nothing(folder):
    folder.write_text("a file in the way")
    assert decide(TEXT, OPTIONS).verdict == "proved"


def test_no_cache_writes_nothing(folder):
    assert decide(TEXT, Options(device="cpu", cache=False)).verdict == "proved"
    assert not folder.exists()


def test_a_reader_never_sees_half_an_entry(folder):
    def store_and_load(index):
        cache.store(TEXT, {"filler": str(index) * 100_000})
        return cache.load(TEXT)

    with ThreadPoolExecutor(4) as threads:
        assert None not in threads.map(store_and_load, range(40))
    assert len(list(folder.iterdir())) == 1
