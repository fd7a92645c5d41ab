"""Find a table of numbers in the first lines of a text file, and which heading belongs to which column."""

import csv
import re
from collections import Counter
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from graphgonet_core.errors import InputError
from graphgonet_core.genes.identifiers import SUMMARY, matches
from graphgonet_core.genes.table import find_genes
from graphgonet_core.io.numbers import NUMBER
from graphgonet_core.io.sources import Source, check_shape, listing, source_name
from graphgonet_core.io.tables import MISSING, find_separator, heading, is_id_heading
from graphgonet_core.profiles.alignment import align_header, heads_ids, is_gene, misfit, trimmed
from graphgonet_core.profiles.headings import is_annotation, is_measure
from graphgonet_core.profiles.sheets import NO_VALUES

HEAD_LINES = 300
_GEO_MARKS = ("!Series_", "!Sample_", "!series_matrix")


@dataclass(frozen=True)
class Layout:
    """Where a text file's values are."""

    format: str
    separator: str
    skip: int  # lines above the first row of values
    width: int
    header: list[str]  # empty if there is none
    measures: list[str]  # a second header row, if there is one
    numeric: list[int]


class _Row(NamedTuple):
    cells: list[str]
    start: int  # the lines that it spans, as a quoted cell may hold line breaks
    stop: int


def find_layout(source: Source, text: str) -> Layout:
    """The layout of a file that starts with this text. Raises `InputError` if a heading's column is in doubt."""
    name = source_name(source)
    is_geo = text.lstrip('"').startswith(_GEO_MARKS)
    lines = text.split("\n", HEAD_LINES)[:HEAD_LINES]
    if sum(map(len, lines)) > 2**19 and not is_geo:
        lines = lines[:20]
    separator = find_separator(lines)
    check_shape(source, 1, max(line.count(separator) for line in lines))
    rows = _rows(name, lines, separator)
    if is_geo and len(rows) < 2:
        raise InputError(
            f"{name} is a GEO series matrix that describes its samples but has no values, as is usual for "
            "RNA-seq. Give the table of counts from the series' supplementary files.",
            kind="not_expression",
        )
    if not rows:
        raise InputError(f"{name} is empty.")
    version = rows[0].cells[0]
    if version == "#1.3":
        return _gct_layout(name, separator, rows)
    if version == "#1.2":
        return _table_layout(name, "GCT", separator, rows[2:])
    return _table_layout(name, "GEO series matrix" if is_geo else "table", separator, rows)


def unclosed_quote(name: str) -> InputError:
    """The refusal of a table whose rows run together."""
    return InputError(f"{name} cannot be read as a table. Look for a quotation mark that is never closed.")


def _rows(name: str, lines: list[str], separator: str) -> list[_Row]:
    """The rows that have anything in them, but for GEO's descriptions."""
    kept = ["" if line.startswith(("!", '"!')) else line for line in lines]
    if separator == " ":
        kept = [line.strip() for line in kept]
    reader = csv.reader((f"{line}\n" for line in kept), delimiter=separator, skipinitialspace=True)
    rows, start = [], 0
    for cells in reader:
        if reader.line_num - start > 10 or (reader.line_num == len(lines) > start + 1 and not lines[-1]):
            raise unclosed_quote(name)
        if any(cells := [cell.strip() for cell in cells]):
            rows.append(_Row(cells, start, reader.line_num))
        start = reader.line_num
    return rows


def _gct_layout(name: str, separator: str, rows: list[_Row]) -> Layout:
    """GCT 1.3 declares how many columns describe the genes, and how many rows describe the samples."""
    declared = [cell for row in rows[1:2] for cell in row.cells if cell]
    if len(declared) != 4 or not all(cell.isdecimal() and len(cell) < 10 for cell in declared):
        raise InputError(f"{name} lacks the four counts that are the second line of GCT 1.3.")
    _, samples, gene_fields, sample_fields = map(int, declared)
    if len(rows) < 4 + sample_fields or not samples:
        raise InputError(f"{name} {NO_VALUES}", kind="not_expression")
    header, width = rows[2].cells, 1 + gene_fields + samples
    if len(trimmed(header)) != width:
        raise InputError(
            f"{name} declares {samples:,} samples and {gene_fields:,} columns about the genes, but has "
            f"{len(trimmed(header)) - 1:,} headings after its ids. Correct its second line, or its headings.",
            kind="headings",
        )
    numeric = list(range(1 + gene_fields, width))
    return Layout("GCT", separator, rows[2 + sample_fields].stop, len(header), header, [], numeric)


def _table_layout(name: str, format_: str, separator: str, rows: list[_Row]) -> Layout:
    lower = [len(row.cells) for row in rows[len(rows) // 2 :]]
    width = Counter([size for size in lower if size > 1] or [1]).most_common(1)[0][0]
    near = [row for row in rows if _could_be_part(row.cells, width)]
    # A row that is one cell short may lack its first heading, so for now it is pushed to the right.
    cells = [([""] * (width - len(row.cells)) + row.cells)[:width] for row in near]
    flat = pa.array(list(chain.from_iterable(cells)), pa.string())
    number = matches(flat, NUMBER).reshape(-1, width)
    missing = pc.is_in(pc.ascii_lower(flat), pa.array(MISSING)).to_numpy(zero_copy_only=False)
    word = ~number & ~missing.reshape(-1, width)
    middle = len(near) // 2  # below it, all is taken to be values
    numeric = word[middle:].sum(axis=0) <= number[middle:].sum(axis=0) / 2
    id_column = int(np.argmin(numeric))
    valued = numeric & number[middle:].any(axis=0)
    valued[id_column] = False
    if not valued.any():
        raise InputError(f"{name} {NO_VALUES}", kind="not_expression")

    full = [len(row.cells) >= width for row in near]
    headers = _header_rows(cells[: middle + 1], full, id_column, ~numeric, word[:, valued], number[:, valued])
    first_values = near[min(headers[-1] + 1, len(near) - 1) if headers else 0]
    _check_rows_above(name, [row for row in rows if row.stop <= first_values.start], near, headers, valued)
    header, measures, skip = [], [], near[0].start
    if headers:
        best = max(headers, key=lambda i: _merit(i, cells[i], full[i], id_column, valued))
        header = align_header(name, near[best].cells, cells[headers[-1] + 1 :], valued)
        others = [cells[i] for i in headers if i != best]
        measures = next((row for row in others if any(map(is_measure, row[1:50]))), [])
        skip = near[headers[-1]].stop
        numeric &= [not is_annotation(title) for title in header]
    # Entrez ids pass for numbers until a row such as "Total" comes along.
    numeric[id_column] = numeric[id_column] and bool(header) and is_gene(header[id_column])
    if not numeric.any():
        raise InputError(
            f"{name} has no column of expression values, only {listing(filter(None, header))}.",
            kind="not_expression",
        )
    return Layout(format_, separator, skip, width, header, measures, np.flatnonzero(numeric).tolist())


def _could_be_part(cells: list[str], width: int) -> bool:
    if len(cells) == width - 1:
        return not cells[0].startswith("#") and 2 * sum(map(bool, cells)) > len(cells)
    return len(cells) >= width and not any(cells[width:])


def _header_rows(
    cells: list[list[str]],
    full: list[bool],
    id_column: int,
    is_text: np.ndarray,
    word: np.ndarray,
    number: np.ndarray,
) -> list[int]:
    """The rows that could name the columns, given which cells of the columns of values are what."""
    words, numbers = word.mean(axis=1), number.mean(axis=1)
    text_columns = np.flatnonzero(is_text)[:5]
    headers: list[int] = []
    for i, row in enumerate(cells[: len(words) - 1]):
        first = row[id_column]
        # Below a header, a row of numbers is values, even if its sample is called Eugene or Case.
        below_header = any(full[above] for above in headers)
        titled = heads_ids(first) and (
            not below_header or (re.match("genes?(_|$)", heading(first)) and is_id_heading(first))
        )
        if (titled and numbers[i]) or (heads_ids(first) and words[i] > numbers[i]):
            headers.append(i)
        elif words[i] + numbers[i] <= 0.5:  # a title, or values that are mostly missing
            if is_gene(first):
                break
        elif words[i] > 0.5 and (word[i].sum() > 2 or not is_gene(first)):
            headers.append(i)
        elif (
            _names_a_row(first)
            or any(is_gene(row[column]) for column in text_columns)
            or below_header
            or (headers and first)
        ):
            break
        else:  # samples that are numbered
            headers.append(i)
    return headers


def _merit(
    position: int, cells: list[str], full: bool, id_column: int, valued: np.ndarray
) -> tuple[bool, int, bool, int]:
    """Of several header rows, the samples' names are in the first beside a heading for the ids."""
    titled = heads_ids(cells[id_column])
    names = {cell for cell, has_values in zip(cells, valued, strict=True) if has_values}
    return titled, len(names - {""}), full and not cells[id_column], -position if titled else position


def _check_rows_above(
    name: str, above: list[_Row], near: list[_Row], headers: list[int], valued: np.ndarray
) -> None:
    """Refuse a header that does not fit the table, which would otherwise be skipped as a title."""
    if any(heads_ids(near[i].cells[0]) for i in headers):
        return
    used = {row.start for row in near}
    for row in reversed(above):
        cells = trimmed(row.cells)
        if row.start in used and headers:
            return
        if row.start not in used and len(cells) > 1 and not cells[0].startswith("#"):
            names_ids = not cells[0] or is_id_heading(cells[0])
            if names_ids or (valued.sum() > 1 and not headers):
                raise misfit(name, cells, len(valued))


def _names_a_row(cell: str) -> bool:
    return bool(re.search(rf"{SUMMARY}|\d|_at$", cell) or find_genes(pa.array([cell]))[0][0] >= 0)
