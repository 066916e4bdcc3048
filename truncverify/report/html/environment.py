"""The templates, with the names that they expect."""

from __future__ import annotations

from base64 import b64encode
from importlib import resources
from types import CodeType

from jinja2 import BytecodeCache, Environment, PackageLoader, StrictUndefined
from jinja2.bccache import Bucket

from truncverify.report.html import margin_panels
from truncverify.report.html.plot import plots
from truncverify.report.html.proofs import lines
from truncverify.report.html.rerun import copies
from truncverify.report.html.sheet import Sheet, code
from truncverify.report.html.standing import OURS, Outcome, tally
from truncverify.result_text import counted

_PACKAGE = "truncverify.report.html"


class _Compiled(BytecodeCache):
    """Every output of a notebook has its own environment, and compiling the templates would be most of its cost."""

    def __init__(self) -> None:
        self._codes: dict[tuple[str, str], CodeType | None] = {}

    def load_bytecode(self, bucket: Bucket) -> None:
        bucket.code = self._codes.get((bucket.key, bucket.checksum))

    def dump_bytecode(self, bucket: Bucket) -> None:
        self._codes[bucket.key, bucket.checksum] = bucket.code


_COMPILED = _Compiled()


def environment(builtins_used: set[str]) -> Environment:
    """A page that shows claims adds the globals ``sheets`` and ``proofs``, and may add ``figures``, each by entry."""
    made = Environment(
        loader=PackageLoader(_PACKAGE),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        bytecode_cache=_COMPILED,
    )
    made.filters.update(prose=Sheet(builtins_used).prose, code=code, copies=copies)
    made.filters.update(tally=tally, lines=lines, counted=counted)
    font = b64encode(resources.files(_PACKAGE).joinpath("font", "math.woff2").read_bytes()).decode()
    made.globals.update(Outcome=Outcome, OURS=OURS, plots=plots, layout=margin_panels, font=font)
    return made
