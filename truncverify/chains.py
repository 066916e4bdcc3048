"""The link at which a chain of comparisons breaks."""

from __future__ import annotations

from dataclasses import dataclass

from truncverify.result import Comparison


@dataclass(frozen=True)
class ChainLink(Comparison):
    """A failing comparison that is part of a chain such as ``a <= b <= c``."""

    link: int
    """Its place in the chain, counting from 1."""
    links: int
