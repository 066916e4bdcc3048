"""The report: one HTML file that needs nothing else."""

from truncverify.report.html.page import write_report

__all__ = ["write_report"]
