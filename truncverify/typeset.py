"""The methods through which a notebook shows a result as mathematics."""

from __future__ import annotations

from importlib import import_module

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def drawing(module: str) -> Any:
    """A part of ``report.notebook``. Results pass through every layer, so they may not import the one that draws."""
    return import_module(f"truncverify.report.notebook.{module}")


class Typeset:
    def _repr_html_(self) -> str:
        return str(drawing("cards").as_html(self))

    def _repr_latex_(self) -> str | None:
        """For a notebook's export to PDF. With None, it uses the plain text."""
        latex: str | None = drawing("formulas").as_latex(self)
        return latex
