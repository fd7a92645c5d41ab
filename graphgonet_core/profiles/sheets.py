"""One view of a table of numbers, whatever holds it: Parquet, h5ad or a DataFrame here, text next door."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, BinaryIO, Protocol, runtime_checkable

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from graphgonet_core.errors import InputError
from graphgonet_core.io.sources import Source, check_shape, source_name
from graphgonet_core.io.tables import ID_HEADING, heading

NO_VALUES = "has no table of expression values. It needs gene ids and a column of numbers."
_ANNOTATION = re.compile(
    r"((gene|transcript|exon|eff|effective|median)_?)?(length|start|end|stop|width)(_position|_bp)?"
    r"|chr|chrom|chromosome(_name)?|seqnames?|strand|gc_content|coverage|isopct|description|unnamed_\d+"
    r"|(gene_)?(bio)?type|(grand_)?total|sum|mean|average|median|notes?|comments?"
    r"|basemean|log2?_?(fc|foldchange)|lfcse|stat|p_?value|padj|fdr|.*detection_p_?val(ue)?"
    r"|(posterior|pme)_.*|.*_(conf_lo|conf_hi|ci_lower_bound|ci_upper_bound|quartile_variation)"
)


@runtime_checkable
class AnnData(Protocol):
    """What is used of `anndata.AnnData`, which is slow to import."""

    X: Any
    obs: Any
    var: Any
    layers: Any
    raw: Any


InMemory = pd.DataFrame | pd.Series | AnnData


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


def is_annotation(name: str) -> bool:
    """Whether a heading says that its column is not a sample, even if it holds numbers."""
    title = heading(name)
    names_things = ID_HEADING.fullmatch(title) and not re.fullmatch("sample|patient|case|target|ref", title)
    return bool(names_things or _ANNOTATION.fullmatch(title))


def text_columns(header: list[str], numeric: list[int]) -> list[int]:
    """The columns worth having as text: words, and numbers that might be identifiers."""
    numbers = set(numeric)
    return [
        i for i, name in enumerate(header) if i not in numbers or i == 0 or not name or is_annotation(name)
    ]


def memory_sheet(data: InMemory) -> Sheet:
    """A DataFrame, one sample's Series, or AnnData."""
    if isinstance(data, pd.DataFrame | pd.Series):
        return frame_sheet(pd.DataFrame(data))
    return frame_sheet(data.to_df("counts" if "counts" in data.layers else None).T)


def frame_sheet(frame: pd.DataFrame) -> Sheet:
    """A DataFrame, with its index as a first column."""
    header = [str(frame.index.name or ""), *map(str, frame.columns)]
    frame = frame.infer_objects() if (frame.dtypes == "object").all() else frame
    numeric = [i for i, kind in enumerate(frame.dtypes) if kind.kind in "iuf"]
    text = {0: _text(frame.index.get_level_values(0))}
    text |= {i + 1: _text(frame.iloc[:, i]) for i in text_columns(header[1:], numeric)}

    def read(columns: list[int]) -> np.ndarray:
        return frame.iloc[:, [i - 1 for i in columns]].to_numpy(np.float32, na_value=np.nan).T

    return Sheet("DataFrame", header, len(frame), text, [i + 1 for i in numeric], read)


def _text(column: pd.Series | pd.Index) -> pa.Array:
    return pa.array(column.astype("string").fillna("").to_numpy(dtype=object), pa.string())


@contextmanager
def parquet_sheet(source: Source, stream: BinaryIO) -> Iterator[Sheet]:
    """A Parquet file, read a few columns at a time."""
    try:
        file = pq.ParquetFile(stream)
        schema, height = file.schema_arrow, file.metadata.num_rows
        check_shape(source, height, len(schema))
        names = schema.names
        header = ["" if name.startswith("__index_level_") else name for name in names]
        kinds = schema.types
        if any(map(pa.types.is_nested, kinds)):
            raise InputError(f"{source_name(source)} has nested columns. Save one plain column a sample.")
        numeric = [
            i for i, kind in enumerate(kinds) if pa.types.is_integer(kind) or pa.types.is_floating(kind)
        ]
        named = text_columns(header, numeric)
        columns = file.reader.read_all(column_indices=named).columns
        text = {
            i: c.cast(pa.string()).fill_null("").combine_chunks() for i, c in zip(named, columns, strict=True)
        }

        def read(columns: list[int]) -> np.ndarray:
            table = file.reader.read_all(column_indices=columns)
            return np.array([column.to_numpy() for column in table.columns], dtype=np.float32)

        yield Sheet("Parquet", header, height, text, numeric, read)
    except (pa.ArrowException, OSError):
        raise InputError(
            f"{source_name(source)} is a damaged Parquet file. Write or copy it again."
        ) from None


@contextmanager
def h5ad_sheet(source: Source, stream: BinaryIO) -> Iterator[Sheet]:
    """An AnnData file's `counts` layer, or else its `X`, read a few observations at a time."""
    import h5py
    from anndata.io import read_elem, sparse_dataset

    try:
        with h5py.File(stream) as file:
            if file.visititems(
                lambda _, part: getattr(part, "external", None) or getattr(part, "is_virtual", 0) or None
            ):
                raise InputError(
                    f"{source_name(source)} keeps data in other files. Write it as one h5ad file."
                )
            matrix = file["layers/counts" if "layers/counts" in file else "X"]
            dense = isinstance(matrix, h5py.Dataset)
            matrix = matrix if dense else sparse_dataset(matrix)
            if len(matrix.shape) != 2 or matrix.dtype.kind not in "iuf":
                raise KeyError("X")
            check_shape(source, matrix.shape[1], matrix.shape[0])
            if not dense and matrix.format == "csc":
                matrix = matrix.to_memory().tocsr()
            samples = read_elem(file["obs"][file["obs"].attrs["_index"]])
            genes = frame_sheet(read_elem(file["var"]))
            first = len(genes.header)

            def read(columns: list[int]) -> np.ndarray:
                block = matrix[columns[0] - first : columns[-1] - first + 1]
                return (block if dense else block.toarray())[np.subtract(columns, columns[0])]

            header = [*genes.header, *map(str, samples)]
            yield Sheet("h5ad", header, genes.height, genes.text, list(range(first, len(header))), read)
    except (KeyError, OSError):
        raise InputError(
            f"{source_name(source)} is not a whole h5ad file with X, obs and var. Write it again."
        ) from None
