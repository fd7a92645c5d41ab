"""Find the table of numbers in a text file, below any titles, and read it in blocks."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain
from typing import TextIO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from graphgonet_core.errors import InputError
from graphgonet_core.genes.identifiers import PROBE, SUMMARY, matches
from graphgonet_core.genes.table import ALIAS, FORMER, find_genes
from graphgonet_core.io.numbers import NUMBER, NotANumberError, decimal_mark, parse_numbers
from graphgonet_core.io.sources import Source, check_shape, listing, source_name
from graphgonet_core.io.tables import ID_HEADING, MISSING, find_separator, heading, split
from graphgonet_core.profiles.sheets import NO_VALUES, Sheet, is_annotation, text_columns

BLOCK_CHARACTERS = 2**24
MAX_LINE_CHARACTERS = 2**24
_FIRST_LINES = {("#1.2", "#1.3"): "GCT", ("!Series_", "!Sample_"): "GEO series matrix"}


@dataclass(frozen=True)
class _Layout:
    separator: str
    skip: int  # lines above the first row of values
    width: int
    header: list[str]
    measures: list[str]
    numeric: list[int]


def text_sheet(source: Source, stream: TextIO) -> Sheet:
    """Read delimited text whose rows hold numbers."""
    name = source_name(source)
    blocks = _blocks(name, stream)
    first = next(blocks, "")
    # Lines enough to get past any titles, but fewer when they are very long.
    head = first.split("\n", 300)[:300]
    if sum(map(len, head)) > 2**19 and not first.startswith(("!", '"!')):
        head = head[:20]
    format_ = next(
        (name for start, name in _FIRST_LINES.items() if first.lstrip('"').startswith(start)), "table"
    )
    if format_ == "GCT":
        head[1:2] = [""]  # its dimensions
    layout = _find_layout(source, head)
    header, numeric = layout.header or [""] * layout.width, layout.numeric
    named = text_columns(header, numeric)

    texts: list[pa.Table] = []
    numbers: list[np.ndarray] = []  # each numeric columns x rows
    mark, height = "", 0
    for block in chain([first.split("\n", layout.skip)[-1]], blocks):
        check_shape(source, height + block.count("\n") // 2, layout.width)
        table = _cells(name, block, layout)
        height += len(table)
        check_shape(source, height, layout.width)
        cells = pa.concat_arrays([chunk for i in numeric for chunk in table.column(i).chunks])
        mark = mark or decimal_mark(name, cells)
        try:
            numbers.append(parse_numbers(cells, mark).reshape(len(numeric), len(table)))
        except NotANumberError as error:
            position, row = divmod(error.args[0], len(table))
            cell, column = cells[error.args[0]].as_py()[:40], numeric[position]
            raise InputError(
                f"{name} has {cell!r} where a number should be, in row {table.column(0)[row].as_py()[:40]}, "
                f"column {header[column] or column + 1}. Correct the cell or empty it."
            ) from None
        texts.append(table.select(named))
    columns = pa.concat_tables(texts).columns
    text = {i: pc.utf8_trim_whitespace(c).combine_chunks() for i, c in zip(named, columns, strict=True)}

    def read(columns: list[int]) -> np.ndarray:
        positions = np.searchsorted(numeric, columns)
        return np.concatenate([block[positions] for block in numbers], axis=1)

    return Sheet(format_, layout.header, height, text, numeric, read, layout.measures)


def _blocks(name: str, stream: TextIO) -> Iterator[str]:
    while block := stream.read(BLOCK_CHARACTERS):
        rest = stream.readline(MAX_LINE_CHARACTERS)
        if len(rest) == MAX_LINE_CHARACTERS:
            raise InputError(f"{name} has a line past the limit of {MAX_LINE_CHARACTERS:,} characters.")
        yield block + rest


def _cells(name: str, block: str, layout: _Layout) -> pa.Table:
    """A block's rows as columns of text, without empty rows, footnotes and repeats of the header."""
    if layout.separator == " ":
        block = re.sub(r"(?m)^ +| +$| (?= )", "", block)
    elif f'{layout.separator} "' in block:
        block = block.replace(f'{layout.separator} "', f'{layout.separator}"')
    ragged = []
    unclosed = InputError(
        f"{name} cannot be read as a table. Look for a quotation mark that is never closed."
    )

    def skip_remark(row: csv.InvalidRow) -> str:
        cells = pa.array(row.text.split(layout.separator)[1:], pa.string())
        numbers = matches(pc.utf8_trim(cells, '" '), NUMBER).any()
        if "\n" in row.text.strip() or (numbers and not row.text.startswith(("#", "!"))):
            ragged.append(row)
            return "error"
        return "skip"

    names = [str(i) for i in range(layout.width)]
    data = block.encode() + b"\n"
    try:
        table = csv.read_csv(
            pa.BufferReader(data),
            csv.ReadOptions(
                column_names=names, block_size=max(2**20, 2**10 * layout.width), use_threads=False
            ),
            csv.ParseOptions(
                delimiter=layout.separator, newlines_in_values=True, invalid_row_handler=skip_remark
            ),
            csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string()), check_utf8=False),
        )
    except pa.ArrowInvalid:
        if not ragged or "\n" in ragged[0].text:
            raise unclosed from None
        raise InputError(
            f"In {name}, the row that starts {ragged[0].text[:40]!r} has {ragged[0].actual_columns} cells "
            f"where the others have {layout.width}. Is the file cut short, or a separator astray?"
        ) from None
    if '"' in block and len(table) and pc.max(pc.count_substring(table.column(0), "\n")).as_py() > 3:
        raise unclosed
    drop = pc.equal(table.column(0), "")
    for column in table.columns[1:]:
        if not pc.any(drop).as_py():
            break
        drop = pc.and_(drop, pc.equal(column, ""))
    if layout.header:
        repeats = [pc.equal(table.column(i), layout.header[i]) for i in (0, layout.numeric[-1])]
        drop = pc.or_(drop, pc.and_(*repeats))
    return table.filter(pc.invert(drop)) if pc.any(drop).as_py() else table


def _find_layout(source: Source, head: list[str]) -> _Layout:
    name = source_name(source)
    separator = find_separator(head)
    check_shape(source, 1, max(line.count(separator) for line in head))
    rows = _full_rows(head, separator)
    if not rows:
        raise InputError(f"{name} is empty.")
    lines, cells = list(rows), list(rows.values())
    width = len(cells[0])
    flat = pa.array(list(chain.from_iterable(cells)), pa.string())
    number = matches(flat, NUMBER).reshape(-1, width)
    missing = pc.is_in(pc.ascii_lower(flat), pa.array(MISSING)).to_numpy(zero_copy_only=False)
    word = ~number & ~missing.reshape(-1, width)
    middle = len(lines) // 2  # below it, all is taken to be values
    numeric = word[middle:].sum(axis=0) <= number[middle:].sum(axis=0) / 2
    id_column = int(np.argmin(numeric))
    valued = numeric & number[middle:].any(axis=0)
    valued[id_column] = False
    if not valued.any():
        raise InputError(f"{name} {NO_VALUES}")

    ids = [row[id_column] for row in cells[: middle + 1]]
    headers = _header_rows(ids, word[:, valued], number[:, valued])
    header, measures, skip = [], [], lines[0]
    if headers:

        def merit(i: int) -> tuple[bool, bool, int, int]:
            return _titled(ids[i]), not ids[i], len(set(cells[i])), -i if _titled(ids[i]) else i

        best, last = max(headers, key=merit), headers[-1]
        header, measures, skip = cells[best], cells[last] if last != best else [], lines[last] + 1
        numeric &= [not is_annotation(title) for title in header]
    # Entrez ids pass for numbers until a row such as "Total" comes along.
    numeric[id_column] = numeric[id_column] and bool(header) and _is_gene(header[id_column])
    if not numeric.any():
        raise InputError(f"{name} has no column of expression values, only {listing(filter(None, header))}.")
    return _Layout(separator, skip, width, header, measures, np.flatnonzero(numeric).tolist())


def _full_rows(head: list[str], separator: str) -> dict[int, list[str]]:
    """The rows that have the table's width, by line."""
    rows = {i: next(split([line], separator), []) for i, line in enumerate(head)}
    rows = {i: row for i, row in rows.items() if any(row) and not row[0].startswith("!")}
    lower = list(rows.values())[len(rows) // 2 :]
    width = Counter([len(row) for row in lower if len(row) > 1] or map(len, lower)).most_common(1)
    if not width:
        return {}
    [(size, _)] = width
    trailing = not any(row[-1] for row in lower if len(row) == size)
    for i, row in rows.items():
        if not any(row[size:]):
            del row[size:]
        if len(row) == size - 1 and not row[0].startswith("#"):
            # R gives its row names no heading; nor has the cell after a separator that ends each row.
            rows[i] = [*row, ""] if trailing else ["", *row]
    return {i: row for i, row in rows.items() if len(row) == size}


def _header_rows(ids: list[str], word: np.ndarray, number: np.ndarray) -> list[int]:
    """The rows that could name the columns, given each row's id and which of its cells are what."""
    words, numbers = word.mean(axis=1), number.mean(axis=1)
    headers: list[int] = []
    for i, first in enumerate(ids[: len(words) - 1]):
        if words[i] + numbers[i] <= 0.5:  # a title, or values that are mostly missing
            if _is_gene(first):
                break
        elif _titled(first) or (words[i] > 0.5 and (word[i].sum() > 2 or not _is_gene(first))):
            headers.append(i)
        elif headers or find_genes(pa.array([first]))[0][0] >= 0 or re.search(rf"{SUMMARY}|\d|_at$", first):
            break
        else:  # samples that are numbered
            headers.append(i)
    return headers


def _titled(cell: str) -> bool:
    return bool(ID_HEADING.fullmatch(heading(cell)))


def _is_gene(cell: str) -> bool:
    rows, how = find_genes(pa.array([cell]))
    return bool((rows[0] >= 0 and how[0] not in (ALIAS, FORMER)) or re.search(rf"{PROBE}|ENS[GT]\d", cell))
