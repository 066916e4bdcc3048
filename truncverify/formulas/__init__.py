"""The table of named functions. It is plain data: every arithmetic, the checker and the docs read it."""

from truncverify.formulas import elementary, truncated_logistic, truncated_normal, truncation
from truncverify.formulas.row import Formula

QUANTITIES = {row.name: row for row in (*truncated_normal.ROWS, *truncated_logistic.ROWS, *truncation.ROWS)}
FORMULAS = {row.name: row for row in elementary.ROWS} | QUANTITIES

__all__ = ["FORMULAS", "QUANTITIES", "Formula"]
