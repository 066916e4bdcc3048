"""Makes a test of each claim in a ``*.claims.toml`` file. Every run of pytest loads this, so it is light."""

from __future__ import annotations

from pathlib import Path

import pytest

SUFFIX = ".claims.toml"
SETTINGS = {
    "timeout": ("SECONDS", "time for each claim (default: 10)"),
    "memory": ("GB", "memory for each claim (default: 2)"),
    "seed": ("N", "seed of the searches (default: 0)"),
    "samples": ("N", "points to test on each claim that is not refuted"),
    "device": ("auto|cpu|gpu", "where the batch search runs (default: auto)"),
    "cache": ("on|off", "whether to use the cache of proofs (default: on)"),
    "undecided": ("fail|xfail|skip", "the outcome of an undecided claim (default: fail)"),
}


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("truncverify", f"claims in *{SUFFIX} files")
    for name, (metavar, summary) in SETTINGS.items():
        group.addoption(f"--claims-{name}", metavar=metavar, help=summary)
        parser.addini(f"claims_{name}", summary)


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", f"claim: a claim from a *{SUFFIX} file")


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.Collector | None:
    if not file_path.name.endswith(SUFFIX):
        return None
    from truncverify.testing.collecting import ClaimsFile

    return ClaimsFile.from_parent(parent, path=file_path)
