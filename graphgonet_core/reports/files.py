"""Reports as files: one of either format, or many in a zip."""

import io
import re
from collections.abc import Iterable, Sequence
from typing import BinaryIO, NamedTuple
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile

from graphgonet_core.explanation.sample import Explanation
from graphgonet_core.figures.tables import call_row, calls_table
from graphgonet_core.io.export import csv_bytes
from graphgonet_core.reports.case import NO_CASE, Case
from graphgonet_core.reports.content import compose
from graphgonet_core.reports.html import to_html
from graphgonet_core.reports.pdf import to_pdf


class RenderedReports(NamedTuple):
    """A sample's two reports and its `row` of calls.csv. It can be pickled."""

    sample: str
    row: dict[str, object]
    pdf: bytes
    html: bytes


def pdf_report(explanation: Explanation, case: Case = NO_CASE) -> bytes:
    """A sample's report as an A4 PDF, with all that a tumour board needs on page one."""
    return to_pdf(compose(explanation, case))


def html_report(explanation: Explanation, case: Case = NO_CASE) -> bytes:
    """The same report as one HTML file, which shows every script."""
    return to_html(compose(explanation, case))


def render_reports(explanation: Explanation, case: Case = NO_CASE) -> RenderedReports:
    report = compose(explanation, case)
    return RenderedReports(
        explanation.sample, call_row(explanation, case.number), to_pdf(report), to_html(report)
    )


def write_zip(
    file: BinaryIO,
    rendered: Iterable[RenderedReports],
    total: int | None = None,
    refusals: Iterable[tuple[str, str]] = (),
) -> None:
    """Write each sample's reports as they come, numbered as the rows of calls.csv.

    `refusals` are each refused file's name and reason, for calls.csv. They are read after the last report.
    """
    digits, rows = len(str(total)) if total else 4, []
    with ZipFile(file, "w", ZIP_DEFLATED) as archive:
        for number, reports in enumerate(rendered, 1):
            stem = f"{number:0{digits}}_{file_stem(reports.sample)}"
            archive.writestr(f"{stem}.pdf", reports.pdf, ZIP_STORED)
            archive.writestr(f"{stem}.html", reports.html)
            rows.append(reports.row)
        archive.writestr("calls.csv", csv_bytes(calls_table(rows, refusals)))


def zipped_reports(
    explanations: Iterable[Explanation],
    cases: Sequence[Case] | None = None,
    refusals: Iterable[tuple[str, str]] = (),
) -> bytes:
    """Both reports of every sample, and calls.csv. `cases` has one for each sample."""
    file, samples = io.BytesIO(), list(explanations)
    pairs = zip(samples, cases or [NO_CASE] * len(samples), strict=True)
    write_zip(file, (render_reports(*pair) for pair in pairs), len(samples), refusals)
    return file.getvalue()


def file_stem(sample: str) -> str:
    """A sample's name, made safe as part of a file's name.

    >>> file_stem("../Müller 1/2")
    'Müller_1_2'
    """
    return re.sub(r"[^\w-]+", "_", sample).strip("_-")[:50] or "sample"
