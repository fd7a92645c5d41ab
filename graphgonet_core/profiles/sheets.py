"""One view of a table of numbers, whatever holds it. A DataFrame and Parquet are here."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import BinaryIO

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from graphgonet_core.errors import InputError
from graphgonet_core.genes.identifiers import matches
from graphgonet_core.io.numbers import NUMBER, NotANumberError, decimal_mark, parse_numbers
from graphgonet_core.io.sources import Source, check_shape, listing, source_name
from graphgonet_core.io.tables import MISSING, heading, is_id_heading
from graphgonet_core.profiles.headings import describes_genes, is_annotation

NO_VALUES = "has no table of expression values. It needs gene ids and a column of numbers."
BLOCK_VALUES = 2**22
MAX_LONG_ROWS = 5_000_000
MAX_LONG_COLUMNS = 25
MAX_PARQUET_COLUMNS = 100_000
MAX_TEXT_BYTES = 256 * 2**20
MAX_TEXT_COLUMNS = 1000


@dataclass(frozen=True)
class Sheet:
    """Columns by position, before anyone knows which are genes, samples or annotation.

    A column of whole numbers that could be identifiers is in both `text` and `numeric`.
    """

    format: str
    header: list[str]  # empty if the file has none
    height: int
    text: dict[int, pa.Array]
    numeric: list[int]
    read: Callable[[list[int]], np.ndarray]  # these columns x rows
    measures: list[str] = field(default_factory=list)  # a second header row, saying what each column holds
    notes: tuple[str, ...] = ()

    def title(self, column: int) -> str:
        """A column's heading, if it has one."""
        return self.header[column] if self.header else ""

    def gather(self, columns: list[int], *, transposed: bool = False) -> np.ndarray:
        """One matrix of these columns x rows, or rows x these columns, filled a few columns at a time."""
        values = np.empty(
            (self.height, len(columns)) if transposed else (len(columns), self.height), np.float32
        )
        by_column = values.T if transposed else values
        step = max(BLOCK_VALUES // self.height, 1)
        for start in range(0, len(columns), step):
            by_column[start : start + step] = self.read(columns[start : start + step])
        return values


def check_size(source: Source, rows: int, columns: int) -> None:
    """Refuse a table past the limits. One that could have a row for each sample and gene may be longer."""
    check_shape(source, rows, columns, MAX_LONG_ROWS if 3 <= columns <= MAX_LONG_COLUMNS else None)


def check_text(name: str, size: int, limit: int | None = None) -> None:
    """Refuse more bytes of ids and names than any real table has."""
    limit = limit or MAX_TEXT_BYTES
    if size > limit:
        raise InputError(
            f"{name} is past the limit of {limit >> 20} MB of ids and other text. Keep only the ids and the values.",
            kind="limit",
        )


def text_columns(name: str, header: list[str], numeric: list[int]) -> list[int]:
    """The columns that might name genes or samples: words, and numbers by their place or heading."""
    numbers = set(numeric)

    def might_name(column: int, title: str) -> bool:
        if column in numbers:
            return (column < 3 and not title) or is_id_heading(title) or is_annotation(title)
        return not describes_genes(title) or heading(title) == "description"

    columns = [i for i, title in enumerate(header) if i == 0 or might_name(i, title)]
    if len(columns) > MAX_TEXT_COLUMNS:
        raise InputError(f"{name} is past the limit of {MAX_TEXT_COLUMNS:,} columns of text.", kind="limit")
    return columns


def frame_sheet(frame: pd.DataFrame, format_: str = "DataFrame") -> Sheet:
    """A DataFrame, with its index as the first columns."""
    name, levels = f"The {format_}", frame.index.nlevels
    titles = [
        " ".join(map(str, title)) if isinstance(title, tuple) else str(title) for title in frame.columns
    ]
    header = [*(str(title or "") for title in frame.index.names), *titles]
    kinds = [kind.kind for kind in frame.dtypes]
    # Under a mere count of the rows, the first column holds the ids, which may be numbers.
    first = 1 if isinstance(frame.index, pd.RangeIndex) else 0
    parsed = {
        i: numbers
        for i in range(first, len(kinds))
        if kinds[i] == "O"
        and not is_annotation(titles[i])
        and (numbers := _as_numbers(name, titles[i], _text(frame.iloc[:, i]))) is not None
    }
    if parsed:
        frame = pd.DataFrame(
            {i: parsed[i] if i in parsed else frame.iloc[:, i] for i in range(len(kinds))}, frame.index
        )
    numeric = [levels + i for i, kind in enumerate(kinds) if kind in "iuf" or i in parsed]
    text = {
        i: _text(frame.index.get_level_values(i) if i < levels else frame.iloc[:, i - levels])
        for i in text_columns(name, header, numeric)
    }

    def read(columns: list[int]) -> np.ndarray:
        return frame.iloc[:, [i - levels for i in columns]].to_numpy(np.float32, na_value=np.nan).T

    return Sheet(format_, header, len(frame), text, numeric, read)


def _text(column: pd.Series | pd.Index) -> pa.Array:
    return pa.array(column.astype("string").fillna("").to_numpy(dtype=object), pa.string())


def _as_numbers(name: str, title: str, cells: pa.Array) -> np.ndarray | None:
    """A column of text that is mostly numbers, or empty, is a sample that was stored as text."""
    some = pc.utf8_trim_whitespace(cells[:300])
    missing = pc.is_in(pc.ascii_lower(some), pa.array(MISSING)).true_count
    if matches(some, NUMBER).sum() < 0.9 * (len(some) - missing):
        return None
    try:
        return parse_numbers(cells, decimal_mark(name, cells))
    except NotANumberError as error:
        raise InputError(
            f"{name} has {cells[error.args[0]].as_py()[:40]!r} where a number should be, in column "
            f"{listing([title])}. Correct the cell or empty it."
        ) from None


@contextmanager
def parquet_sheet(source: Source, stream: BinaryIO) -> Iterator[Sheet]:
    """A Parquet file, read a few columns at a time."""
    name = source_name(source)
    try:
        metadata = pq.ParquetFile(stream, thrift_container_size_limit=MAX_PARQUET_COLUMNS + 1).metadata
        schema, height = metadata.schema.to_arrow_schema(), metadata.num_rows
        check_size(source, height, len(schema))
        header = ["" if title.startswith("__index_level_") else title for title in schema.names]
        if any(map(pa.types.is_nested, schema.types)):
            raise InputError(f"{name} has nested columns. Save one plain column a sample.")
        numeric = [i for i, kind in enumerate(schema.types) if _is_number(kind)]
        named = text_columns(name, header, numeric)
        groups = [metadata.row_group(i) for i in range(metadata.num_row_groups)]
        check_text(name, sum(group.column(i).total_uncompressed_size for group in groups for i in named))
        file = pq.ParquetFile(stream, metadata=metadata, read_dictionary=named)
        text, size = {}, 0
        for i in named:
            column = file.reader.read_all(column_indices=[i]).column(0)
            check_text(name, size := size + sum(map(_decoded_size, column.chunks)))
            text[i] = column.cast(pa.string()).fill_null("").combine_chunks()

        def read(columns: list[int]) -> np.ndarray:
            table = file.reader.read_all(column_indices=columns)
            return np.array([c.cast(pa.float32(), safe=False).to_numpy() for c in table.columns], np.float32)

        yield Sheet("Parquet", header, height, text, numeric, read)
    except (pa.ArrowException, OSError) as error:
        if "Exceeded size limit" in str(error):
            raise InputError(
                f"{name} is past the limit of {MAX_PARQUET_COLUMNS:,} columns for Parquet. Split it.",
                kind="limit",
            ) from None
        raise InputError(
            f"{name} is a damaged Parquet file. Write or copy it again.", kind="damaged"
        ) from None


def _is_number(kind: pa.DataType) -> bool:
    """A column of nothing but missing values has the null type."""
    checks = pa.types.is_integer, pa.types.is_floating, pa.types.is_decimal, pa.types.is_null
    return any(check(kind) for check in checks)


def _decoded_size(chunk: pa.Array) -> int:
    """A dictionary holds each text once, however many rows repeat it."""
    if not pa.types.is_dictionary(chunk.type):
        return int(chunk.nbytes) + 8 * len(chunk)
    lengths = pc.binary_length(chunk.dictionary.cast(pa.string()))
    return int(pc.sum(lengths.take(chunk.indices)).as_py() or 0) + 4 * len(chunk)
