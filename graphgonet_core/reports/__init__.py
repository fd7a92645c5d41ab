"""A sample's report as a PDF or as one HTML file. Neither needs a browser or a network to make or to read."""

from graphgonet_core.reports.case import Case
from graphgonet_core.reports.files import (
    RenderedReports,
    file_stem,
    html_report,
    pdf_report,
    render_reports,
    write_zip,
    zipped_reports,
)

__all__ = [
    "Case",
    "RenderedReports",
    "file_stem",
    "html_report",
    "pdf_report",
    "render_reports",
    "write_zip",
    "zipped_reports",
]
