"""Read the table of numbers in a text file, in blocks."""

import io
import re
from collections.abc import Iterator
from itertools import chain
from typing import TextIO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from graphgonet_core.errors import InputError
from graphgonet_core.io.numbers import NUMBER, NotANumberError, decimal_mark, parse_numbers
from graphgonet_core.io.sources import Source, listing, source_name
from graphgonet_core.io.tables import MAX_LINE_CHARACTERS, line_too_long, split
from graphgonet_core.profiles.headings import find_tool
from graphgonet_core.profiles.layout import Layout, find_layout, unclosed_quote
from graphgonet_core.profiles.sheets import Sheet, check_size, check_text, text_columns

BLOCK_CHARACTERS = 2**23
WIDE = 4000  # columns. Arrow's parser spends 10 KB on each, so beyond this Python's is the quicker.


def text_sheet(source: Source, stream: TextIO) -> Sheet:
    """Read delimited text whose rows hold numbers."""
    name = source_name(source)
    blocks = _blocks(source, stream)
    first = next(blocks, "")
    while first.count("\n") < 4 and len(first) < 2 * MAX_LINE_CHARACTERS and (more := next(blocks, "")):
        first += more
    layout = find_layout(source, first)
    header, numeric = layout.header or [""] * layout.width, layout.numeric
    named = text_columns(name, header, numeric)
    if tool := find_tool(header):
        numeric = tool.value_columns(header, numeric)

    texts: list[list[pa.Array]] = []
    numbers: list[np.ndarray] = []  # each numeric columns x rows
    mark, height, lines, text_bytes = "", 0, 0, 0
    for block in chain([first.split("\n", layout.skip)[-1]], blocks):
        lines += block.count("\n")
        check_size(source, lines // 2, layout.width)  # empty lines too, before any time goes into them
        words, cells = _cells(name, block, layout, named, numeric)
        height += len(cells) // len(numeric)
        text_bytes += sum(column.nbytes for column in words)
        check_size(source, height, layout.width)
        check_text(name, text_bytes)
        mark = mark or decimal_mark(name, cells)
        try:
            numbers.append(parse_numbers(cells, mark).reshape(len(numeric), -1))
        except NotANumberError as error:
            position, row = divmod(error.args[0], len(cells) // len(numeric))
            cell, column = cells[error.args[0]].as_py()[:40], numeric[position]
            raise InputError(
                f"{name} has {cell!r} where a number should be, in row {listing([words[0][row]])}, "
                f"column {listing([header[column] or column + 1])}. Correct the cell or empty it."
            ) from None
        texts.append([pc.utf8_trim_whitespace(column) for column in words])
    text = {column: pa.concat_arrays([block[i] for block in texts]) for i, column in enumerate(named)}

    def read(columns: list[int]) -> np.ndarray:
        positions = np.searchsorted(numeric, columns)
        return np.concatenate([block[positions] for block in numbers], axis=1)

    return Sheet(layout.format, layout.header, height, text, numeric, read, layout.measures)


def _blocks(source: Source, stream: TextIO) -> Iterator[str]:
    while block := stream.read(BLOCK_CHARACTERS):
        rest = stream.readline(MAX_LINE_CHARACTERS)
        if len(rest) == MAX_LINE_CHARACTERS:
            raise line_too_long(source)
        yield block + rest


def _cells(
    name: str, block: str, layout: Layout, named: list[int], numeric: list[int]
) -> tuple[list[pa.Array], pa.Array]:
    """A block's `named` columns, and its `numeric` columns end to end, all as text.

    Empty rows, footnotes and repeats of the header are left out.
    """
    if layout.width > WIDE:
        flat = _rows_end_to_end(name, block, layout)
        starts = np.arange(0, len(flat), layout.width)
        return [flat.take(starts + i) for i in named], flat.take(np.add.outer(numeric, starts).ravel())
    table = _columns(name, block, layout, sorted({*named, *numeric}))
    keep = pc.not_equal(table["0"], "")
    for column in table.columns[1:]:
        if pc.all(keep).as_py() is not False:
            break
        keep = pc.or_(keep, pc.not_equal(column, ""))
    if layout.header:
        differs = [pc.not_equal(table[str(i)], layout.header[i]) for i in (0, numeric[-1])]
        keep = pc.and_(keep, pc.or_(*differs))
    if pc.all(keep).as_py() is False:
        table = table.filter(keep)
    chunks = [chunk for i in numeric for chunk in table[str(i)].chunks]
    return [table[str(i)].combine_chunks() for i in named], pa.chunked_array(
        chunks, pa.string()
    ).combine_chunks()


def _columns(name: str, block: str, layout: Layout, wanted: list[int]) -> pa.Table:
    quoted = '"' in block
    if layout.separator == " ":
        block = re.sub(r"(?m)^ +| +$| (?= )", "", block)
    elif quoted:
        block = block.replace(f'{layout.separator} "', f'{layout.separator}"')
    ragged = []

    def skip_remark(row: csv.InvalidRow) -> str:
        if "\n" in row.text.strip() or not _is_remark(row.text.split(layout.separator)):
            ragged.append(row)
            return "error"
        return "skip"

    names = [str(i) for i in wanted]
    data = block.encode() + b"\n"
    try:
        table = csv.read_csv(
            pa.BufferReader(data),
            csv.ReadOptions(
                column_names=list(map(str, range(layout.width))), block_size=len(data), use_threads=False
            ),
            csv.ParseOptions(delimiter=layout.separator, invalid_row_handler=skip_remark),
            csv.ConvertOptions(
                column_types=dict.fromkeys(names, pa.string()), include_columns=names, check_utf8=False
            ),
        )
    except pa.ArrowInvalid:
        if not ragged or "\n" in ragged[0].text:
            raise unclosed_quote(name) from None
        raise _ragged(name, ragged[0].text, ragged[0].actual_columns, layout) from None
    if quoted and len(table) and pc.max(pc.count_substring(table["0"], "\n")).as_py() > 3:
        raise unclosed_quote(name)
    return table


def _rows_end_to_end(name: str, block: str, layout: Layout) -> pa.Array:
    rows = []
    for row in split(io.StringIO(block), layout.separator):
        if len(row) == layout.width and any(row) and row != layout.header:
            rows.append(pa.array(row, pa.string()))
        elif len(row) != layout.width and row and not _is_remark(row):
            raise _ragged(name, layout.separator.join(row[:9]), len(row), layout)
    return pa.chunked_array(rows, pa.string()).combine_chunks()


def _is_remark(cells: list[str]) -> bool:
    return cells[0].startswith(("#", "!")) or not any(
        re.match(NUMBER, cell.strip('" ')) for cell in cells[1:]
    )


def _ragged(name: str, row: str, cells: int, layout: Layout) -> InputError:
    return InputError(
        f"In {name}, the row that starts {row[:40]!r} has {cells} cells where the others have {layout.width}. "
        "Is the file cut short, or a separator astray?"
    )
