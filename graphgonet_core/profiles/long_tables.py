"""Tables with a row for each sample and gene, made into tables with a column for each sample."""

import re
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from graphgonet_core.errors import InputError
from graphgonet_core.genes.table import find_genes
from graphgonet_core.io.sources import Source, check_shape, listing, printable
from graphgonet_core.io.tables import heading
from graphgonet_core.profiles.columns import sample_columns
from graphgonet_core.profiles.headings import is_generic, names_samples
from graphgonet_core.profiles.sheets import MAX_LONG_COLUMNS, Sheet

_SAMPLE = re.compile(r"sample|specimen|library|barcode|aliquot|run|file")
_PART_OF_A_GENE = re.compile(r"exon|transcript|isoform|probe|rank|bin|version|biotype|junction")


class _Levels(NamedTuple):
    """A column's distinct values, and which of them each row has."""

    codes: np.ndarray
    names: pa.Array


def widen(source: Source | None, name: str, sheet: Sheet, id_columns: list[int]) -> Sheet | None:
    """The sheet with a column for each sample, or None if it has that already.

    Where most ids occur several times, either another column tells whose each row is, or the rows are
    transcripts or probes of one gene. Copies that are neither are refused, as their sum would be nobody's.
    """
    has_samples = any(names_samples(sheet.title(i)) for i in sheet.text if i not in id_columns)
    if not has_samples and any(_mostly_distinct(sheet.text[i]) for i in id_columns):
        return None
    genes = max((_levels(sheet.text[i]) for i in id_columns), key=lambda levels: len(levels.names))
    if not has_samples and len(genes.names) > 0.7 * sheet.height:
        return None
    splitting = _splitting_columns(sheet, id_columns, genes)
    samples = _joined(list(splitting.values()), sheet.height)
    pairs = samples.codes * len(genes.names) + genes.codes
    _refuse_stacked(name, sheet, pairs, [i for i in sheet.numeric if i not in (*id_columns, *splitting)])
    if not splitting:
        return None
    named = _real_samples(name, samples, sheet.text[id_columns[0]])
    rest = replace(sheet, numeric=[i for i in sheet.numeric if i not in splitting])
    column = _value_column(name, rest, id_columns)

    # An id that one sample has twice gets a second row, as it would have in a wide table.
    copy = pd.Series(pairs).groupby(pairs).cumcount().to_numpy() if _count(pairs) < len(pairs) else 0
    rows, keys = pd.factorize(genes.codes + len(genes.names) * copy)
    if source:
        check_shape(source, len(keys), len(samples.names))
    values = np.full((len(samples.names), len(keys)), np.nan, dtype=np.float32)
    values[samples.codes, rows] = sheet.read([column])[0]
    example = np.empty(len(keys), dtype=np.int64)
    example[rows] = np.arange(len(rows))
    first = len(id_columns)
    values = values[named]
    by = listing(sheet.title(i) or f"column {i + 1}" for i in splitting)
    note = f"Samples were told apart by {by}, and the values are from {sheet.title(column) or f'column {column + 1}'}."
    return Sheet(
        f"{sheet.format}, a row for each sample and gene",
        [*(sheet.title(i) for i in id_columns), *samples.names.filter(named).to_pylist()],
        len(keys),
        {position: sheet.text[i].take(example) for position, i in enumerate(id_columns)},
        list(range(first, first + len(values))),
        lambda columns: values[np.subtract(columns, first)],
        notes=(*sheet.notes, note),
    )


def _mostly_distinct(ids: pa.Array) -> bool:
    """A quick look: in a long table, some ids spread over its length would each be found again."""
    some = pc.unique(ids[:: len(ids) // 50 + 1])
    return len(ids) > 1000 and pc.is_in(ids, value_set=some).true_count < 1.15 * len(some)


def _levels(column: pa.Array) -> _Levels:
    encoded = column.dictionary_encode()
    return _Levels(encoded.indices.to_numpy(), encoded.dictionary)


def _count(codes: np.ndarray) -> int:
    return len(pd.unique(codes))


def _joined(columns: list[_Levels], height: int) -> _Levels:
    """Several columns as one, such as patient and tissue."""
    codes = np.zeros(height, dtype=np.int64)
    for column in columns:
        codes = pd.factorize(codes * len(column.names) + column.codes)[0]
    firsts = np.unique(codes, return_index=True)[1]
    parts = [column.names.take(column.codes[firsts]).to_pylist() for column in columns]
    merged = _levels(pa.array([printable(" ".join(names)) for names in zip(*parts, strict=True)] or [""]))
    return _Levels(merged.codes[codes].astype(np.int64), merged.names)


def _real_samples(name: str, samples: _Levels, ids: pa.Array) -> np.ndarray:
    """A mask of the samples that are more than a row of totals or of units."""
    real = np.bincount(samples.codes) > 2
    stray = np.flatnonzero(~real[samples.codes])
    real[samples.codes[stray[find_genes(ids.take(stray))[0] >= 0]]] = True
    if not all(samples.names.filter(real).to_pylist()):
        raise InputError(
            f"{name} has rows that name no sample. Fill in every row's sample.", kind="long_table"
        )
    return real


def _splitting_columns(sheet: Sheet, id_columns: list[int], genes: _Levels) -> dict[int, _Levels]:
    """The fewest columns that tell the copies of each gene apart, and whose values each span many genes."""
    candidates = {i: _levels(cells) for i, cells in sheet.text.items() if i not in id_columns}
    for i in sheet.numeric if 1 < len(sheet.numeric) <= MAX_LONG_COLUMNS else []:
        numbers = sheet.read([i])[0]
        if i not in sheet.text and (numbers == np.rint(numbers)).all() and np.abs(numbers).max() < 2**24:
            levels = _levels(pa.array(numbers.astype(np.int64)))
            if _is_balanced(levels):
                candidates[i] = _Levels(levels.codes, levels.names.cast(pa.string()))
    candidates = {i: c for i, c in candidates.items() if _could_name_samples(sheet.title(i), c, genes)}
    chosen: dict[int, _Levels] = {}
    codes, distinct = genes.codes.astype(np.int64), len(genes.names)
    while candidates and distinct < sheet.height:
        split = {i: _count(codes * len(c.names) + c.codes) for i, c in candidates.items()}
        best = max(split, key=lambda i: (split[i], bool(_SAMPLE.search(heading(sheet.title(i)))), -i))
        if split[best] < 1.02 * distinct:
            break
        chosen[best], distinct = candidates.pop(best), split[best]
        codes = pd.factorize(codes * len(chosen[best].names) + chosen[best].codes)[0]
    return dict(sorted(chosen.items()))


def _could_name_samples(title: str, column: _Levels, genes: _Levels) -> bool:
    if len(column.names) < 2 or _PART_OF_A_GENE.search(heading(title)):
        return False
    typical_rows = np.median(np.bincount(column.codes))
    if names_samples(title):
        return bool(typical_rows > 1)
    pairs = _count(genes.codes.astype(np.int64) * len(column.names) + column.codes)
    on_a_grid = pairs >= 0.9 * len(column.names) * len(genes.names)
    tells_apart = pairs >= 0.9 * len(column.codes) and typical_rows >= max(len(genes.names) / 20, 2)
    return bool(on_a_grid or tells_apart)


def _is_balanced(column: _Levels) -> bool:
    rows = np.bincount(column.codes)
    return bool(rows.min() > max(rows.max() / 2, 1))


def _refuse_stacked(name: str, sheet: Sheet, pairs: np.ndarray, columns: list[int]) -> None:
    """Genes differ in their number of transcripts. The same number for nearly all means stacked samples."""
    codes = pd.factorize(pairs)[0]
    copies = np.bincount(codes)
    usual = int(np.bincount(copies).argmax())
    if usual < 2 or len(copies) < 100 or (copies == usual).mean() < 0.8 or not columns:
        return
    if any(_PART_OF_A_GENE.search(heading(title)) for title in sheet.header if "biotype" not in title):
        return
    values = sheet.read(columns[-1:])[0]
    one_copy = np.empty(len(copies), dtype=np.float32)
    one_copy[codes] = values
    if not np.array_equal(values, one_copy[codes], equal_nan=True):
        raise InputError(
            f"In {name}, most genes occur {usual} times, as if several samples were stacked, but no column says "
            "whose each row is. Add a column headed sample, or give each sample its own column.",
            kind="long_table",
        )


def _value_column(name: str, sheet: Sheet, id_columns: list[int]) -> int:
    columns = sample_columns(name, sheet, id_columns).samples
    likely = [i for i, title in columns.items() if is_generic(title)] or list(columns)
    if len(likely) > 1:
        raise InputError(
            f"{name} has a row for each sample and gene, and several columns of values: "
            f"{listing(columns.values())}. Keep one, or head it count or TPM.",
            kind="long_table",
        )
    return likely[0]
