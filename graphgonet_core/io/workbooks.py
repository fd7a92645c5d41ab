"""The sheets of an Excel workbook, as tab-separated text."""

import csv
import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from typing import TYPE_CHECKING, BinaryIO, TextIO

from graphgonet_core.errors import InputError
from graphgonet_core.io.sources import Source, source_name

if TYPE_CHECKING:
    from python_calamine import CalamineSheet

MAX_WORKBOOK_BYTES = 512 * 2**20
MAX_WORKBOOK_CELLS = 20_000_000
MAX_WORKBOOK_TEXT_BYTES = 64 * 2**20
WORKBOOK_MARKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


def workbook_sheets(source: Source, stream: BinaryIO) -> list["CalamineSheet"]:
    """The sheets that can be seen and have cells, the largest first."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    try:
        if zipfile.is_zipfile(stream):
            _check_size(source, stream)
        stream.seek(0)
        book = CalamineWorkbook.from_filelike(stream)
        names = [sheet.name for sheet in book.sheets_metadata if sheet.visible == SheetVisibleEnum.Visible]
        sheets = [book.get_sheet_by_name(name, load_merged_cells=False) for name in names]
    except (CalamineError, zipfile.BadZipFile, zlib.error, RuntimeError):
        raise InputError(
            f"{source_name(source)} is not a readable Excel workbook. Save the table as xlsx or CSV.",
            kind="damaged",
        ) from None
    if not (sheets := [sheet for sheet in sheets if sheet.height]):
        raise InputError(f"{source_name(source)} is empty.")
    return sorted(sheets, key=lambda sheet: -sheet.height * sheet.width)


def sheet_text(sheet: "CalamineSheet") -> TextIO:
    """Whole numbers are written without a decimal point, as they may be ids."""
    text = io.StringIO(newline=None)
    csv.writer(text, delimiter="\t").writerows(
        [int(cell) if isinstance(cell, float) and cell.is_integer() else cell for cell in row]
        for row in sheet.iter_rows()
    )
    text.seek(0)
    return text


def _check_size(source: Source, stream: BinaryIO) -> None:
    """A sheet is loaded as a full rectangle, with its own copy of a text in each cell that shows it.

    So one stray cell far out, or one long text in many cells, could exhaust memory.
    """
    too_large = InputError(
        f"{source_name(source)} is past the limit for a workbook: {MAX_WORKBOOK_CELLS:,} cells, "
        f"{MAX_WORKBOOK_TEXT_BYTES >> 20} MB of text and {MAX_WORKBOOK_BYTES >> 20} MB unpacked. "
        "Save the table as CSV.",
        kind="limit",
    )
    with zipfile.ZipFile(stream) as archive:
        parts = archive.infolist()
        shared = [part for part in parts if part.filename.lower().endswith("sharedstrings.xml")]
        if (
            sum(part.file_size for part in parts) > MAX_WORKBOOK_BYTES
            or sum(part.file_size for part in shared) > MAX_WORKBOOK_TEXT_BYTES
        ):
            raise too_large
        xml = b"".join(block for part in shared for block in _blocks(archive, part))
        lengths = {
            b"%d" % number: len(text) for number, text in enumerate(xml.split(b"</si>")) if len(text) > 99
        }
        cells = text_bytes = 0
        for part in parts:
            height, letters = 0, set()
            for xml in _blocks(archive, part) if part.filename.startswith("xl/worksheets/") else ():
                height = max([height, *map(int, re.findall(rb'row r="(\d{1,9})', xml))])
                letters.update(re.findall(rb'c r="([A-Z]{1,9})', xml))
                text_bytes += sum(
                    lengths.get(number, 0) for number in re.findall(rb't="s"[^>]*><v>(\d+)', xml)
                )
                text_bytes += sum(map(len, re.findall(rb"<t[^>]*>([^<]*)", xml)))
            cells += height * max(map(_column_number, letters), default=0)
            if cells > MAX_WORKBOOK_CELLS or text_bytes > MAX_WORKBOOK_TEXT_BYTES:
                raise too_large


def _blocks(archive: zipfile.ZipFile, part: zipfile.ZipInfo) -> Iterator[bytes]:
    with archive.open(part) as stream:
        while block := stream.read(2**22):
            yield block


def _column_number(letters: bytes) -> int:
    """
    >>> _column_number(b"AB")
    28
    """
    return sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(reversed(letters)))
