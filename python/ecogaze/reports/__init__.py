"""Results as one self-contained HTML page, with each table also as a CSV file beside it."""

from .content import Plot, Section, Table
from .figures import COLOURS, log_axes, new_figure
from .page import Report, check_report_path, table_path, write_report

__all__ = [
    "COLOURS",
    "Plot",
    "Report",
    "Section",
    "Table",
    "check_report_path",
    "log_axes",
    "new_figure",
    "table_path",
    "write_report",
]
