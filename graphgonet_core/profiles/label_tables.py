"""Labels in any form, as one table of plain text."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TypeAlias

import numpy as np
import pandas as pd

from graphgonet_core.errors import InputError
from graphgonet_core.io.sources import Source, listing, source_name
from graphgonet_core.io.tables import MAX_TABLE_BYTES, heading, open_text, read_table, text_table
from graphgonet_core.profiles.annotated import AnnData
from graphgonet_core.profiles.data import Data

Labels: TypeAlias = Source | pd.DataFrame | pd.Series | Mapping[str, object] | Sequence[object] | np.ndarray
MAX_CLS_BYTES = 2**24


def read_labels(labels: Labels) -> pd.DataFrame:
    """Labels as a table of text, with "" where one is missing.

    Its `attrs` hold a `name` for messages, and `in_order` if it does not name the samples, as a CLS file or
    an array does not.

    >>> read_labels(pd.Series(pd.Categorical([2, None]), ["P1", "P2"])).to_dict("list")
    {'sample': ['P1', 'P2'], 'label': ['2', '']}
    """
    if isinstance(labels, Source):
        table = _read_file(labels)
        table.attrs = {"name": source_name(labels), "in_order": False} | table.attrs
        return table
    if isinstance(labels, pd.DataFrame):
        table = text_table(labels)
        table.attrs = {"name": "the table of labels", "in_order": _is_nameless(table)} | labels.attrs
        return table
    if isinstance(labels, Mapping):
        labels = pd.Series(list(labels.values()), [str(sample) for sample in labels], dtype=object)
    elif not isinstance(labels, pd.Series):
        if np.asarray(labels, dtype=object).ndim != 1:
            raise InputError("Labels in an array need one dimension, with a label for each sample.")
        labels = pd.Series(list(labels), dtype=object)
    table = text_table(labels.rename_axis([None] * labels.index.nlevels).to_frame("label"))
    table.attrs = {"name": "the list of labels", "in_order": len(table.columns) == 1}
    if isinstance(labels.name, str) and labels.name not in table:
        table[labels.name] = table["label"]
    return table


def _is_nameless(table: pd.DataFrame) -> bool:
    """Whether no column could name the samples, by its heading or by differing from row to row."""
    return len(table.columns) == 1 or not any(
        re.search("sample|^id$", heading(column)) or table[column].nunique() > len(table) / 2
        for column in table
    )


def annotations_of(
    data: Data, labels: Labels | None, columns: list[str | None]
) -> tuple[Data, pd.DataFrame] | None:
    """The expression and its own table of samples, if `labels` names a column of that table, or is None.

    AnnData has `obs`. A DataFrame with samples in rows has its columns of text, and any that `columns` name.
    """
    if not isinstance(data, pd.DataFrame | AnnData) or not isinstance(labels, str | None):
        return None
    table = data if isinstance(data, pd.DataFrame) else data.obs
    if labels is not None and labels not in table:
        if Path(labels).expanduser().exists():
            return None
        raise InputError(f"{labels} is neither a file nor a column. The columns are {listing(table, 30)}.")
    if isinstance(data, pd.DataFrame):
        numbers = [
            column for column in (labels, *columns) if column in data and data[column].dtype.kind in "iuf"
        ]
        table = data[[*data.select_dtypes(exclude="number"), *dict.fromkeys(numbers)]]
        data = data.drop(columns=[labels, *numbers], errors="ignore")
    return data, table.set_axis(table.index.astype(str))


def _read_file(source: Source) -> pd.DataFrame:
    with open_text(source, MAX_TABLE_BYTES) as text:
        is_cls = re.match(r"\s*\d+[ \t]+\d+[ \t]+1\s+#", text.read(200))
    if not is_cls:
        return read_table(source)
    with open_text(source, MAX_CLS_BYTES) as text:
        return _read_cls(source_name(source), [line.split() for line in text if line.strip()])


def _read_cls(name: str, lines: list[list[str]]) -> pd.DataFrame:
    classes = " ".join(lines[1]).lstrip("#").split()
    labels = [label for line in lines[2:] for label in line]
    seen = list(dict.fromkeys(labels))
    if len(labels) != int(lines[0][0]) or len(seen) > len(classes):
        raise InputError(
            f"{name} announces {lines[0][0]} samples in {len(classes)} classes, "
            f"but lists {len(labels)} in {len(seen)}."
        )
    if not set(seen) <= set(classes):
        # Numbers from 0 index the class names; other marks take them in order of first appearance.
        numbers = [str(i) for i in range(len(classes))]
        names = dict(zip(numbers if set(seen) <= set(numbers) else seen, classes, strict=False))
        labels = [names[label] for label in labels]
    table = pd.DataFrame({"label": labels})
    table.attrs["in_order"] = True
    return table
