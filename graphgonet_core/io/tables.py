"""Delimited text as people save it, and small tables of text read from it."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import chain, islice
from typing import Any, BinaryIO, TextIO

import pandas as pd

from graphgonet_core.errors import InputError
from graphgonet_core.io.sources import (
    Source,
    check_shape,
    listing,
    open_source,
    printable,
    random_access,
    source_name,
)
from graphgonet_core.io.workbooks import WORKBOOK_MARKS, sheet_text, workbook_sheets

MAX_TABLE_BYTES = 256 * 2**20
MAX_TABLE_CELLS = 6_000_000
MAX_LINE_CHARACTERS = 2**23
ENCODING_BYTES = 2**23  # how much of a file's start its encoding is told by
MISSING = ("", "na", "n/a", "#n/a", "<na>", "nan", "null", "-", "--", ".", "?")

# Headings of columns that name things, as `heading` spells them. Alone, IDS and SET are genes.
_ID_HEADING = re.compile(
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


def is_id_heading(name: str) -> bool:
    """Whether a heading says that its column names things."""
    return len(name) < 60 and bool(_ID_HEADING.fullmatch(heading(name)))


@contextmanager
def open_text(source: Source, limit: int | None = None) -> Iterator[TextIO]:
    """Open delimited text, or a workbook's largest sheet as tab-separated text."""
    with open_source(source, limit) as stream:
        is_workbook = stream.read(4) in WORKBOOK_MARKS
        stream.seek(0)
        if is_workbook:
            yield sheet_text(workbook_sheets(source, random_access(source, stream))[0])
        else:
            with decoded(source, stream) as text:
                yield text


@contextmanager
def decoded(source: Source, stream: BinaryIO) -> Iterator[TextIO]:
    """A stream from `open_source` as text: UTF-8, UTF-16 or Windows-1252."""
    name, start = source_name(source), stream.read(ENCODING_BYTES)
    if len(start) < ENCODING_BYTES:
        stream = io.BytesIO(start)  # so as not to gunzip it twice
    else:
        stream.seek(0)
        start = start.rstrip(bytes(range(128, 256)))  # not to end within a letter
    encoding = "utf_8" if start.isascii() else _encoding(start)
    if encoding is None or (encoding != "utf_16" and b"\0" in start[:1024]):
        raise InputError(f"{name} is not a table in text. Save it as CSV UTF-8 or xlsx.", kind="not_text")
    with io.TextIOWrapper(stream, "utf-8-sig" if encoding == "utf_8" else encoding, "replace") as text:
        try:
            yield text
        except csv.Error:
            raise InputError(f"{name} has an unclosed quotation mark or an endless cell.") from None


def _encoding(data: bytes) -> str | None:
    from charset_normalizer import from_bytes

    candidates = ["utf_8", "utf_16", "cp1252"]
    match = from_bytes(data, cp_isolation=candidates, threshold=100, preemptive_behaviour=False).best()
    return match.encoding if match else None


def line_too_long(source: Source) -> InputError:
    """The refusal of a file that may have no line ends at all."""
    message = f"{source_name(source)} has a line past the limit of {MAX_LINE_CHARACTERS:,} characters."
    return InputError(message, kind="limit")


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
    lines = [line.strip("\n ") for line in lines if not line.startswith(("#", "!"))]
    lines = [re.sub(r'"[^"]*"', "x", line) if '"' in line else line for line in lines]

    def agreement(separator: str) -> float:
        cuts = Counter(len(re.findall(" +", x)) if separator == " " else x.count(separator) for x in lines)
        # Names are full of spaces and bars, so those need clearly more lines on their side.
        weight = {"\t": 2, ";": 1.25, ",": 1}.get(separator, 0.4)
        return weight * max((count for number, count in cuts.items() if number), default=0)

    text = "".join(lines)
    return max([separator for separator in choices if separator in text] or choices, key=agreement)


def read_rows(source: Source, limit: int = MAX_TABLE_BYTES) -> list[list[str]]:
    """The non-empty rows of a small table, as trimmed text, whatever its separator."""
    rows, cells = [], 0
    with open_text(source, limit) as text:
        lines = _lines(source, text)
        head = list(islice(lines, 200))
        for row in split(chain(head, lines), find_separator(head)):
            cells += len(row)
            if cells > MAX_TABLE_CELLS:
                raise _too_many_cells(source)
            if any(row):
                rows.append(row)
    if not rows:
        raise InputError(f"{source_name(source)} is empty.")
    return rows


def _lines(source: Source, text: TextIO) -> Iterator[str]:
    """A file's lines, as long as they keep within the limits."""
    for number, line in enumerate(iter(lambda: text.readline(MAX_LINE_CHARACTERS), ""), start=1):
        if len(line) == MAX_LINE_CHARACTERS:
            raise line_too_long(source)
        if number % 1000 == 1:
            check_shape(source, number, 1)
        yield line


def _too_many_cells(source: Source) -> InputError:
    message = (
        f"{source_name(source)} is past the limit of {MAX_TABLE_CELLS:,} cells. Keep only what is needed."
    )
    return InputError(message, kind="limit")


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
    if len(rows) * width > MAX_TABLE_CELLS:
        raise _too_many_cells(source)
    header, body = rows[0], [row for row in rows[1:] if row != rows[0]]
    if body and all(len(row) == len(header) + 1 for row in body) and any(row[-1] for row in body):
        header = _with_row_names(source, header, body)
    table = pd.DataFrame(
        [row + [""] * (width - len(row)) for row in body], columns=range(width), dtype=object
    )
    names: dict[int, str] = {}
    taken = set()
    for column, name in enumerate(header + [""] * (width - len(header))):
        if name or (table[column] != "").any():
            name = printable(name).lstrip("# ") or f"column {column + 1}"
            names[column] = f"{name} ({column + 1})" if name in taken else name
            taken.add(name)
    return table[list(names)].rename(columns=names)


def _with_row_names(source: Source, header: list[str], body: list[list[str]]) -> list[str]:
    """R leaves out the heading of its row names. But a first heading such as `sample` may be theirs."""
    firsts, seconds = ([row[column] for row in body] for column in (0, 1))
    row_names = all(map(str.isdecimal, firsts)) or firsts == seconds
    if re.search(r"sample|file|barcode|probe|^(id|name)$", heading(header[0])) and not row_names:
        raise InputError(
            f"{source_name(source)} has {len(header)} headings ({listing(header, 5)}) for {len(header) + 1} "
            "columns. Give each column one heading.",
            kind="headings",
        )
    return ["", *header]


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
        titles = [cell for cell in rows[i] if is_id_heading(cell)]
        if filled[i] >= min(usual, 2) and any(
            repeats[title] == rows[:200].count(rows[i]) for title in titles
        ):
            return i
    return next((i for i in plain if filled[i] > 1 or (len(rows[i]) > 1 and not rows[i][0])), plain[0])
