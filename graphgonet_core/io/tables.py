"""Delimited text and workbooks as people save them, and small tables of text read from them."""

import csv
import io
import re
import zipfile
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any, BinaryIO, TextIO

import pandas as pd

from graphgonet_core.errors import InputError
from graphgonet_core.io.sources import Source, check_shape, listing, open_source, random_access, source_name

MAX_TABLE_BYTES = 256 * 2**20
MAX_WORKBOOK_BYTES = 512 * 2**20
MAX_WORKBOOK_CELLS = 20_000_000
WORKBOOK_MARKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
MISSING = ("", "na", "n/a", "#n/a", "<na>", "nan", "null", "-", "--", ".", "?")

# Headings of columns that name things, as `heading` spells them. Alone, IDS and SET are genes.
ID_HEADING = re.compile(
    r"(_?(id|(?<=.)ids|ref|name|names|symbol|gene|genes|probe|probes|(?<=.)set|sample|samples|patient|case|barcode"
    r"|feature|ensembl|ensg|entrez|hugo|hgnc|ncbi|stable|transcript|target|tracking|hybridization|row"
    r"|index|identifier|accession))+"
)


def heading(name: str) -> str:
    """A column's name without its case and punctuation.

    >>> heading(" Gene ID (s)")
    'gene_id_s'
    """
    return re.sub(r"[\W_]+", "_", name.casefold()).strip("_")


@contextmanager
def open_text(source: Source, limit: int | None = None) -> Iterator[TextIO]:
    """Open delimited text, or a workbook's largest sheet as tab-separated text."""
    name = source_name(source)
    with open_source(source, limit) as stream:
        start = stream.read(1024)
        stream.seek(0)
        if start.startswith(WORKBOOK_MARKS):
            yield _workbook_text(source, random_access(source, stream))
        elif b"\0" in start or start.startswith((b"%PDF", b"BZh9")):
            raise InputError(
                f"{name} is not a table in UTF-8 text. Save it as CSV UTF-8 or xlsx; unpack an archive first."
            )
        else:
            with io.TextIOWrapper(stream, encoding="utf-8-sig", errors="replace") as text:
                try:
                    yield text
                except csv.Error:
                    raise InputError(f"{name} has an unclosed quotation mark or an endless cell.") from None


def _workbook_text(source: Source, stream: BinaryIO) -> TextIO:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        if zipfile.is_zipfile(stream):
            _check_workbook(source, stream)
        stream.seek(0)
        book = CalamineWorkbook.from_filelike(stream)
        sheets = (book.get_sheet_by_name(name, load_merged_cells=False) for name in book.sheet_names)
        sheet = max(sheets, key=lambda sheet: sheet.height * sheet.width)
    except (CalamineError, zipfile.BadZipFile):
        raise InputError(
            f"{source_name(source)} is not a readable Excel workbook. If it is an archive, unpack it."
        ) from None
    text = io.StringIO()
    csv.writer(text, delimiter="\t", lineterminator="\n").writerows(
        [int(cell) if isinstance(cell, float) and cell.is_integer() else cell for cell in row]
        for row in sheet.to_python()
    )
    text.seek(0)
    return text


def _check_workbook(source: Source, stream: BinaryIO) -> None:
    """A sheet is loaded as a full rectangle, so one stray cell far out could exhaust memory."""
    too_large = InputError(
        f"{source_name(source)} is past the limit for a workbook, {MAX_WORKBOOK_CELLS:,} cells and "
        f"{MAX_WORKBOOK_BYTES // 2**20} MB unpacked. Save the table as CSV."
    )
    with zipfile.ZipFile(stream) as archive:
        if sum(part.file_size for part in archive.infolist()) > MAX_WORKBOOK_BYTES:
            raise too_large
        for part in archive.namelist():
            if part.startswith("xl/worksheets/"):
                xml = archive.read(part)
                height = max(map(int, re.findall(rb'row r="(\d+)', xml)), default=0)
                letters = set(re.findall(rb'c r="([A-Z]+)', xml))
                widths = (sum((c - 64) * 26**i for i, c in enumerate(column[::-1])) for column in letters)
                if height * max(widths, default=0) > MAX_WORKBOOK_CELLS:
                    raise too_large


def split(lines: Iterable[str], separator: str) -> Iterator[list[str]]:
    """The trimmed cells of each line."""
    lines = map(str.strip, lines) if separator == " " else lines
    for row in csv.reader(lines, delimiter=separator, skipinitialspace=True):
        yield [cell.strip() for cell in row]


def find_separator(lines: list[str], choices: str = "\t;,| ") -> str:
    r"""The separator that cuts the most lines into the same number of cells.

    >>> find_separator(["Counts, March", "gene;a;b", "TP53;1,5;2"])
    ';'
    """
    lines = [re.sub(r'"[^"]*"', "x", line).strip("\n ") for line in lines if not line.startswith(("#", "!"))]

    def agreement(separator: str) -> float:
        cuts = Counter(len(re.findall(" +" if separator == " " else re.escape(separator), x)) for x in lines)
        # Names are full of spaces and bars, so those need clearly more lines on their side.
        weight = {"\t": 2, ";": 1.25, ",": 1}.get(separator, 0.4)
        return weight * max((count for number, count in cuts.items() if number), default=0)

    return max(choices, key=agreement)


def read_rows(source: Source, limit: int = MAX_TABLE_BYTES) -> list[list[str]]:
    """The non-empty rows of a small table, as trimmed text, whatever its separator."""
    with open_text(source, limit) as text:
        lines = text.readlines()
        check_shape(source, len(lines), 1)
        rows = [row for row in split(lines, find_separator(lines[:200])) if any(row)]
    if not rows:
        raise InputError(f"{source_name(source)} is empty.")
    return rows


def read_table(source: Source, limit: int = MAX_TABLE_BYTES) -> pd.DataFrame:
    r"""A small table with a header, every cell as text and "" where empty. Titles and comments are skipped.

    >>> from graphgonet_core.profiles import Upload
    >>> read_table(Upload("labels.csv", b"Our cohort;\n\nsample;label\n01005; B\n"))
      sample label
    0  01005     B
    """
    rows = read_rows(source, limit)
    rows = rows[_header_row(rows) :]
    width = max(map(len, rows))
    check_shape(source, len(rows), width)
    header, body = rows[0], [row for row in rows[1:] if row != rows[0]]
    if body and all(len(row) == len(header) + 1 for row in body) and any(row[-1] for row in body):
        header = ["", *header]  # R leaves out the heading of its row names
    table = pd.DataFrame(
        [row + [""] * (width - len(row)) for row in body], columns=range(width), dtype=object
    )
    names: dict[int, str] = {}
    for column, name in enumerate(header + [""] * (width - len(header))):
        if name or (table[column] != "").any():
            name = name.lstrip("# ") or f"column {column + 1}"
            names[column] = f"{name} ({column + 1})" if name in names.values() else name
    return table[list(names)].rename(columns=names)


def cell_text(value: Any) -> str:
    """A value as it would be typed.

    >>> cell_text(2.0), cell_text(None), cell_text(" a ")
    ('2', '', 'a')
    """
    if value is None or value is pd.NA or value != value:
        return ""
    return str(int(value) if isinstance(value, float) and value.is_integer() else value).strip()


def text_table(frame: pd.DataFrame) -> pd.DataFrame:
    """A DataFrame as `read_table` would give it. Unless its index counts from 0, that is the first column."""
    columns: dict[str, list[str]] = {}
    index = [] if frame.index.equals(pd.RangeIndex(len(frame))) else frame.index.to_frame().items()
    for number, (name, cells) in enumerate([*index, *frame.items()]):
        title = "sample" if number == 0 and name == 0 and "sample" not in frame else str(name)
        columns[f"{title} ({number + 1})" if title in columns else title] = list(map(cell_text, cells))
    return pd.DataFrame(columns, dtype=object)


def find_column(table: pd.DataFrame, wanted: str, name: str) -> str:
    """The column that a user means, whatever its case and punctuation. `name` is the table's."""
    found = (
        [wanted] if wanted in table else [column for column in table if heading(column) == heading(wanted)]
    )
    if not found:
        raise InputError(
            f"{name} has no column {wanted!r}. Its columns are {listing(table.columns, 30)}.",
            kind="no_column",
        )
    return found[0]


def _header_row(rows: list[list[str]]) -> int:
    filled = [sum(map(bool, row)) for row in rows[:200]]
    usual = Counter(filled[len(filled) // 2 :]).most_common(1)[0][0]
    wide = [i for i, count in enumerate(filled) if count >= max(usual - 1, 1)]
    plain = [i for i in wide if not rows[i][0].startswith(("#", "!"))] or wide
    repeats = Counter(cell for row in rows[:200] for cell in set(row))  # "case" may be a label
    for i in plain[:10] + wide[:10]:
        titles = [cell for cell in rows[i] if ID_HEADING.fullmatch(heading(cell))]
        if filled[i] >= min(usual, 2) and any(
            repeats[title] == rows[:200].count(rows[i]) for title in titles
        ):
            return i
    return next((i for i in plain if filled[i] > 1 or (len(rows[i]) > 1 and not rows[i][0])), plain[0])
