"""AnnData, in memory or as an h5ad file."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any, BinaryIO, NamedTuple, Protocol, runtime_checkable

import numpy as np
import pandas as pd

from graphgonet_core.errors import InputError
from graphgonet_core.io.sources import Source, check_shape, source_name
from graphgonet_core.profiles.sheets import NO_VALUES, Sheet, check_text, frame_sheet

_COUNT_LAYERS = ("counts", "count", "raw_counts", "raw")


@runtime_checkable
class AnnData(Protocol):
    """What is used of `anndata.AnnData`, which is slow to import."""

    X: Any
    obs: Any
    var: Any
    layers: Any
    raw: Any


class _Part(NamedTuple):
    name: str
    matrix: Any  # samples x genes: dense or sparse, in memory or in a file
    var: pd.DataFrame


def anndata_sheet(data: AnnData) -> Sheet:
    """The least processed matrix of an AnnData."""
    parts = [_Part(f"layer {key}", data.layers[key], data.var) for key in _COUNT_LAYERS if key in data.layers]
    if data.raw is not None:
        parts.append(_Part(".raw", data.raw.X, data.raw.var))
    if data.X is not None:
        parts.append(_Part("X", data.X, data.var))
    if not parts or not len(data.obs):
        raise InputError(f"The AnnData {NO_VALUES}")
    return _sheet("AnnData", parts, data.obs.index)


@contextmanager
def h5ad_sheet(source: Source, stream: BinaryIO) -> Iterator[Sheet]:
    """The least processed matrix of an h5ad file, read a few observations at a time."""
    import h5py
    from anndata.io import read_elem, sparse_dataset

    def part(name: str, path: str, var: str) -> _Part:
        matrix = file[path] if isinstance(file[path], h5py.Dataset) else sparse_dataset(file[path])
        if len(matrix.shape) != 2 or matrix.dtype.kind not in "iuf" or not all(matrix.shape):
            raise KeyError(path)
        check_shape(source, matrix.shape[1], matrix.shape[0])
        return _Part(name, matrix, read_elem(file[var]))

    try:
        with h5py.File(stream) as file:
            _check_datasets(source_name(source), file)
            places = [(f"layer {key}", f"layers/{key}", "var") for key in _COUNT_LAYERS]
            places += [(".raw", "raw/X", "raw/var"), ("X", "X", "var")]
            if not (parts := [part(*place) for place in places if place[1] in file]):
                raise KeyError("X")
            samples = read_elem(file["obs"][file["obs"].attrs["_index"]])
            if any(each.matrix.shape != (len(samples), len(each.var)) for each in parts):
                raise KeyError("obs")
            yield _sheet("h5ad", parts, samples)
    except (KeyError, OSError):
        raise InputError(
            f"{source_name(source)} is not a whole h5ad file with X, obs and var. Write it again.",
            kind="damaged",
        ) from None


def _check_datasets(name: str, file: Any) -> None:
    """HDF5 can point into other files, and can declare far more text than it stores."""
    sizes = []

    def check(path: str, item: Any) -> None:
        if getattr(item, "external", None) or getattr(item, "is_virtual", False):
            raise InputError(f"{name} keeps data in other files. Write it as one h5ad file.")
        if path.startswith(("var/", "raw/var/", "obs/")):
            sizes.append(getattr(item, "nbytes", 0))

    file.visititems(check)
    check_text(name, sum(sizes))


def _sheet(format_: str, parts: list[_Part], samples: Iterable[object]) -> Sheet:
    """Analyses scale X and cut it to its variable genes. So the most genes win, and then whole numbers."""
    best = max(parts, key=lambda part: (len(part.var), _is_whole(_dense(part.matrix[:1]))))
    matrix = best.matrix
    if getattr(matrix, "format", "csr") != "csr":
        matrix = (matrix.to_memory() if hasattr(matrix, "to_memory") else matrix).tocsr()
    genes = frame_sheet(best.var, format_)
    first = len(genes.header)
    header = [*genes.header, *map(str, samples)]

    def read(columns: list[int]) -> np.ndarray:
        block = _dense(matrix[min(columns) - first : max(columns) - first + 1])
        return block[np.subtract(columns, min(columns))]

    notes = () if best.name == "X" else (f"The values are those of {best.name}, and not of X.",)
    return replace(genes, header=header, numeric=list(range(first, len(header))), read=read, notes=notes)


def _dense(block: Any) -> np.ndarray:
    return block.toarray() if hasattr(block, "toarray") else np.asarray(block)


def _is_whole(values: np.ndarray) -> bool:
    return bool(np.array_equal(values, np.rint(values), equal_nan=True))
