"""Claims to and from LaTeX."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

from truncverify.errors import InputError

if TYPE_CHECKING:
    from truncverify.reading.claim import Claim


def from_latex(claim: Claim) -> Claim:
    """Translate a claim whose statement is LaTeX. One that cannot be read comes back with its ``error`` set."""
    # Imported here, so that only those who read LaTeX wait for the parser library.
    from truncverify.reading.latex.reader import read_latex

    try:
        text, reading = read_latex(claim.text)
    except InputError as error:
        return replace(claim, error=error.within(claim.place))
    return replace(claim, text=text, reading=reading)
