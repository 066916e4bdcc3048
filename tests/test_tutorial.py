"""Follows docs/tutorial.md in a shell, as a reader would."""

import doctest
import os
import re
import subprocess
import sysconfig
from pathlib import Path

PAGE = Path(__file__).parents[1] / "docs" / "tutorial.md"
FILE = r"`(?P<name>[\w.]+)`:\n\n```toml\n(?P<content>(?s:.*?))```"
COMMAND = r"^\$ (?P<command>.*)\n(?P<output>(?:(?!\$ |```).*\n)*)(?:\$ echo \$\?\n(?P<status>\d+)\n)?"


def test_every_command_does_what_the_page_says(tmp_path):
    text = PAGE.read_text(encoding="utf-8")
    environment = os.environ | {"PATH": os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]])}
    steps = list(re.finditer(f"{FILE}|{COMMAND}", text, re.MULTILINE))
    assert len(steps) == text.count("```toml") + text.count("\n$ ") - text.count("\n$ echo")
    for step in steps:
        if step["name"]:
            (tmp_path / step["name"]).write_text(step["content"])
            continue
        done = subprocess.run(
            step["command"], shell=True, cwd=tmp_path, env=environment, capture_output=True, text=True
        )
        flags = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
        assert doctest.OutputChecker().check_output(step["output"], done.stdout, flags), done.stdout + done.stderr
        assert done.returncode == int(step["status"] or 0), step["command"]
    assert (tmp_path / "out" / "index.html").exists()
