"""The templates, with the names that they expect."""

from __future__ import annotations

from base64 import b64encode
from importlib import resources

from jinja2 import Environment, PackageLoader, StrictUndefined

from truncverify.report.html import margin_panels
from truncverify.report.html.plot import plots
from truncverify.report.html.proofs import lines
from truncverify.report.html.rerun import copies
from truncverify.report.html.sheet import Sheet, code
from truncverify.report.html.standing import OURS, Outcome, tally
from truncverify.result_text import counted

_PACKAGE = "truncverify.report.html"


def environment(builtins_used: set[str]) -> Environment:
    """A page that shows claims adds the globals ``sheets`` and ``proofs``, and may add ``figures``, each by entry."""
    made = Environment(
        loader=PackageLoader(_PACKAGE), autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    made.filters.update(prose=Sheet(builtins_used).prose, code=code, copies=copies)
    made.filters.update(tally=tally, lines=lines, counted=counted)
    font = b64encode(resources.files(_PACKAGE).joinpath("font", "math.woff2").read_bytes()).decode()
    made.globals.update(Outcome=Outcome, OURS=OURS, plots=plots, layout=margin_panels, font=font)
    return made
