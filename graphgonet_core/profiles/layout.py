"""Find a table of numbers in the first lines of a text file, and which heading belongs to which column."""

import csv
import re
from collections import Counter
from dataclasses import dataclass
from itertools import chain
from typing import Literal, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from graphgonet_core.errors import InputError
from graphgonet_core.genes.identifiers import PROBE, SUMMARY, is_counter, matches
from graphgonet_core.genes.table import ALIAS, FORMER, find_genes
from graphgonet_core.io.numbers import NUMBER
from graphgonet_core.io.sources import Source, check_shape, listing, source_name
from graphgonet_core.io.tables import MISSING, find_separator, heading, is_id_heading
from graphgonet_core.profiles.headings import is_annotation, is_measure
from graphgonet_core.profiles.sheets import NO_VALUES

HEAD_LINES = 300
_GEO_MARKS = ("!Series_", "!Sample_", "!series_matrix")
# Words that give away the heading of a column of ids, in a few languages.
_ID_WORDS = re.compile(
    r"(^|_)(g[eè]n[eio]?s?|id|ids|names?|nom|locus|loci|key|rows?|rn|x|v1)(_|$)"
    r"|gene|symbol|ensembl|entrez|refseq|probe|transcript|feature|name|gen_?id"
)
_SAMPLE_WORDS = re.compile(
    r"tumou?r|normal|control|ctrl|healthy|treat|cancer|primary|metast|baseline|parent|mock|wt|wild|ref|blank|pool"
)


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
    if len(_trimmed(header)) != width:
        raise InputError(
            f"{name} declares {samples:,} samples and {gene_fields:,} columns about the genes, but has "
            f"{len(_trimmed(header)) - 1:,} headings after its ids. Correct its second line, or its headings.",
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
        header = _align(name, near[best].cells, cells[headers[-1] + 1 :], valued)
        others = [cells[i] for i in headers if i != best]
        measures = next((row for row in others if any(map(is_measure, row[1:50]))), [])
        skip = near[headers[-1]].stop
        numeric &= [not is_annotation(title) for title in header]
    # Entrez ids pass for numbers until a row such as "Total" comes along.
    numeric[id_column] = numeric[id_column] and bool(header) and _is_gene(header[id_column])
    if not numeric.any():
        raise InputError(
            f"{name} has no column of expression values, only {listing(filter(None, header))}.",
            kind="not_expression",
        )
    return Layout(format_, separator, skip, width, header, measures, np.flatnonzero(numeric).tolist())


def _trimmed(cells: list[str]) -> list[str]:
    """Without the empty cells at its end."""
    end = len(cells)
    while end and not cells[end - 1]:
        end -= 1
    return cells[:end]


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
        if _heads_ids(first) and words[i] + numbers[i]:
            headers.append(i)
        elif words[i] + numbers[i] <= 0.5:  # a title, or values that are mostly missing
            if _is_gene(first):
                break
        elif words[i] > 0.5 and (word[i].sum() > 2 or not _is_gene(first)):
            headers.append(i)
        elif (
            _names_a_row(first)
            or any(_is_gene(row[column]) for column in text_columns)
            or (headers and (first or any(full[above] for above in headers)))
        ):
            break
        else:  # samples that are numbered
            headers.append(i)
    return headers


def _heads_ids(cell: str) -> bool:
    """Whether a cell could only be the heading of a column of ids."""
    has_id_word = len(cell) < 25 and not re.search(r"\d", cell) and _ID_WORDS.search(heading(cell))
    return bool(has_id_word) or is_id_heading(cell)


def _merit(
    position: int, cells: list[str], full: bool, id_column: int, valued: np.ndarray
) -> tuple[bool, int, bool, int]:
    """Of several header rows, the samples' names are in the first beside a heading for the ids."""
    titled = _heads_ids(cells[id_column])
    names = {cell for cell, has_values in zip(cells, valued, strict=True) if has_values}
    return titled, len(names - {""}), full and not cells[id_column], -position if titled else position


def _check_rows_above(
    name: str, above: list[_Row], near: list[_Row], headers: list[int], valued: np.ndarray
) -> None:
    """Refuse a header that does not fit the table, which would otherwise be skipped as a title."""
    if any(_heads_ids(near[i].cells[0]) for i in headers):
        return
    used = {row.start for row in near}
    for row in reversed(above):
        cells = _trimmed(row.cells)
        if row.start in used and headers:
            return
        if row.start not in used and len(cells) > 1 and not cells[0].startswith("#"):
            names_ids = not cells[0] or is_id_heading(cells[0])
            if names_ids or (valued.sum() > 1 and not headers):
                raise _misfit(name, cells, len(valued))


def _align(name: str, header: list[str], body: list[list[str]], valued: np.ndarray) -> list[str]:
    """A heading for each column. R leaves out that of its row names, and people lose others."""
    width, given = len(valued), _trimmed(header)
    row_names = valued[0] and not valued[1] and valued[2:].any()  # R's row numbers, before the ids
    valued = np.append(valued[0] and not row_names, valued[1:])
    lengths = sorted(len(_trimmed(row)) for row in body)
    first_value, last_value = (int(column) for column in np.flatnonzero(valued)[[0, -1]])
    filled = max(lengths[len(lengths) // 2], last_value + 1)  # columns, without empty ones and stray notes
    plain = given + [""] * (width - len(given))
    shifted = ["", *plain[:-1]]
    if len(given) == width:
        ends_as_rows_do = len(header) > width
        if width > filled and (ends_as_rows_do or (filled > last_value + 1 and is_id_heading(given[-1]))):
            raise _misfit(name, given, filled)
        return plain
    if valued.sum() == 1 and len(given) == 1:
        return plain if len(header) >= width or _role(given, 0) == "ids" else shifted
    if first_value == 1 and is_counter(pa.array([row[0] for row in body])) and valued[2:].any():
        first_value += is_id_heading(given[0]) and _is_gene(body[0][1])  # row numbers, then Entrez ids
    # All turns on the heading that would stand over the first values, if R had written the table.
    role = _role(given, first_value - 1) if 0 < first_value <= len(given) and given[0] else "ids"
    padded = len(header) - len(given) > width - filled
    if len(given) >= filled and (role == "ids" or (role == "unknown" and len(header) >= width)):
        return plain  # rows end with a separator
    if len(given) == filled - 1 and (role == "sample" or (role == "unknown" and not padded)):
        return shifted
    if len(given) == len(header) == width - 1 and role == "sample" and filled > 2:
        return shifted  # the last sample is empty
    raise _misfit(name, given, filled if len(given) != filled else width)


def _role(headings: list[str], position: int) -> Literal["ids", "sample", "unknown"]:
    """What a heading stands over, going by its words and by how like those after it it is."""
    title, others = headings[position], [other for other in headings[position + 1 :][:50] if other]
    shape = re.sub(r"\d+", "0", title)
    if shape != title and any(re.sub(r"\d+", "0", other)[:3] == shape[:3] for other in others):
        return "sample"
    if _is_gene(title) and not is_id_heading(title):
        return "sample" if any(map(_is_gene, others[:5])) else "unknown"
    if not title or is_id_heading(title) or _ID_WORDS.search(heading(title)):
        return "ids"
    if _SAMPLE_WORDS.search(title.lower()):
        return "sample"
    coded = [bool(re.search(r"\d", other)) or other.isupper() for other in (title, *others)]
    odd_one_out = len(others) > 1 and all(coded[1:]) and not coded[0]
    related = any(other[:3].lower() == title[:3].lower() for other in others)
    return "ids" if odd_one_out and not is_annotation(title) and not related else "unknown"


def _misfit(name: str, headings: list[str], columns: int) -> InputError:
    cause = "A heading is missing" if len(headings) < columns else "There are too many headings"
    return InputError(
        f"{name} has {len(headings):,} headings ({listing(headings, 5)}) for {columns:,} columns. {cause}, so "
        "it cannot be told which sample is which. Give each column one heading, that of the gene ids too.",
        kind="headings",
    )


def _names_a_row(cell: str) -> bool:
    return bool(re.search(rf"{SUMMARY}|\d|_at$", cell) or find_genes(pa.array([cell]))[0][0] >= 0)


def _is_gene(cell: str) -> bool:
    if re.search(rf"{PROBE}|ENS[GT]\d", cell):
        return True
    rows, how = find_genes(pa.array([cell]))
    return bool(rows[0] >= 0 and how[0] not in (ALIAS, FORMER))
