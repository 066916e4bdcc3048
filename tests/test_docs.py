"""The ``python`` blocks of the README and the manual are doctests."""

import doctest
import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
PYTHON_BLOCK = re.compile(r"^```python\n(.*?)^```", re.MULTILINE | re.DOTALL)
LOCAL_LINK = re.compile(r"\]\(([^):#]+)(?:#[^)]*)?\)")


def read(page):
    return page.read_text(encoding="utf-8")


@pytest.mark.parametrize("page", [page for page in PAGES if PYTHON_BLOCK.search(read(page))], ids=lambda p: p.name)
def test_examples(page, tmp_path, monkeypatch):
    if ">>> import torch" in read(page):
        pytest.importorskip("torch", reason="needs the torch extra")
    monkeypatch.chdir(tmp_path)
    assert all(block.startswith(">>>") for block in PYTHON_BLOCK.findall(read(page)))
    # A closing fence would be taken for expected output.
    text = re.sub(r"(?m)^```$", "", read(page))
    examples = doctest.DocTestParser().get_doctest(text, {}, page.name, str(page), 0)
    runner = doctest.DocTestRunner(verbose=False, optionflags=doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE)
    assert runner.run(examples).failed == 0


def test_links_lead_to_files():
    links = [page.parent / target for page in PAGES for target in LOCAL_LINK.findall(read(page))]
    assert [link for link in links if not link.exists()] == []


def test_ci_runs_the_readmes_line_for_the_tests():
    [line] = re.findall(r"(?m)^python3 .*nox -s tests$", read(ROOT / "README.md"))
    assert line in read(ROOT / ".ci/run")
