"""A sample's report as a PDF or as one HTML file. Neither needs a browser or a network to make or to read."""

import io
import re
from collections.abc import Iterable
from zipfile import ZIP_DEFLATED, ZipFile

from graphgonet_core.explanation.sample import Explanation
from graphgonet_core.figures.tables import calls_table
from graphgonet_core.io.export import csv_bytes
from graphgonet_core.reports.html import html_report
from graphgonet_core.reports.pdf import pdf_report

__all__ = ["file_stem", "html_report", "pdf_report", "zipped_reports"]


def file_stem(sample: str) -> str:
    """A sample's name, made safe as part of a file's name.

    >>> file_stem("../Müller 1/2")
    'Müller_1_2'
    """
    return re.sub(r"[^\w-]+", "_", sample).strip("_-")[:50] or "sample"


def zipped_reports(explanations: Iterable[Explanation]) -> bytes:
    """Both reports of every sample, numbered as the rows of `calls.csv` beside them."""
    file, samples = io.BytesIO(), list(explanations)
    with ZipFile(file, "w", ZIP_DEFLATED) as archive:
        archive.writestr("calls.csv", csv_bytes(calls_table(samples)))
        for number, explanation in enumerate(samples, 1):
            stem = f"{number:0{len(str(len(samples)))}}_{file_stem(explanation.sample)}"
            archive.writestr(f"{stem}.pdf", pdf_report(explanation))
            archive.writestr(f"{stem}.html", html_report(explanation))
    return file.getvalue()
