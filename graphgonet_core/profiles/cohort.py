"""Profiles with their labels, from one matrix or from many files."""

import hashlib
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd

from graphgonet_core.errors import InputError
from graphgonet_core.genes.probes import ProbeMap
from graphgonet_core.io.sources import Source, Upload, listing, source_name
from graphgonet_core.profiles.formats import sample_name
from graphgonet_core.profiles.labels import align_labels, read_labels
from graphgonet_core.profiles.profile import Profiles, Rows, Unit
from graphgonet_core.profiles.reader import read_profiles, rewrite

# What GDC downloads and quantifiers leave beside the expression files.
_COMPANIONS = re.compile(
    r"(?i)(^|/)([.~]|(logs|aux_info|libParams)/|(manifest|annotations|readme)[^/]*$|gdc_(manifest|sample_sheet))"
    r"|(\.(json|log|out|summary|h5|bam|bai|md|html|pdf|parcel|cls)|SJ\.out\.tab)$"
)


@dataclass(frozen=True, eq=False)
class Cohort:
    """Profiles, and row for row a `table` with `sample`, `label`, `patient` and, if known, `tissue`."""

    profiles: Profiles
    table: pd.DataFrame = field(repr=False)
    notes: tuple[str, ...] = ()

    def take(self, rows: Rows) -> Self:
        """The samples at these positions, or under this mask."""
        table = self.table.iloc[rows if isinstance(rows, slice) else list(rows)].reset_index(drop=True)
        return replace(self, profiles=self.profiles.take(rows), table=table)


def read_cohort(
    expression: Source | pd.DataFrame | Sequence[Source],
    labels: Source,
    *,
    label_column: str | None = None,
    patient_column: str | None = None,
    tissue_column: str | None = None,
    unit: Unit | None = None,
    probe_map: ProbeMap | None = None,
) -> Cohort:
    """Read a matrix, several files or a folder of them, and keep the samples that `labels` labels.

    >>> from graphgonet_core.locations import EXAMPLES
    >>> files = EXAMPLES / "leukaemia.tsv.gz", EXAMPLES / "leukaemia.labels.tsv"
    >>> read_cohort(*files, label_column="lineage").table.head(1)
      sample label patient molecular
    0  01005     B   01005   BCR/ABL
    """
    label_table = read_labels(labels)
    sources = [expression] if isinstance(expression, pd.DataFrame) else _files(expression, labels)
    profiles = _read_all(sources, unit, probe_map)
    chosen = {"label": label_column, "patient": patient_column, "tissue": tissue_column}
    table, notes = align_labels(profiles.samples, label_table, source_name(labels), chosen)
    if len(table) < len(profiles.samples):
        values = rewrite(profiles.values, table.index.to_numpy(), len(profiles.features))
        profiles = replace(profiles, samples=tuple(table["sample"]), values=values)
    return Cohort(profiles, table.reset_index(drop=True), tuple(notes))


def _files(expression: Source | Sequence[Source], labels: Source) -> list[Source]:
    files: list[Source] = []
    label_path = None if isinstance(labels, Upload) else Path(labels).resolve()
    for source in [expression] if isinstance(expression, Source) else expression:
        if isinstance(source, Upload) or not Path(source).is_dir():
            files.append(source)
            continue
        for path in sorted(Path(source).rglob("*")):
            companion = _COMPANIONS.search(path.relative_to(source).as_posix())
            if path.is_file() and not companion and path.resolve() != label_path:
                files.append(path)
    if not files:
        raise InputError("There are no expression files to read. Give a matrix, or one file a sample.")
    return files


def _read_all(
    sources: Sequence[Source | pd.DataFrame], unit: Unit | None, probe_map: ProbeMap | None
) -> Profiles:
    """Stack the files' samples over all of their features. A feature that a file lacks is missing there."""
    first = read_profiles(sources[0], unit=unit, probe_map=probe_map)
    if len(sources) == 1:
        return first
    features, genes, mapping = first.features, first.genes, first.receipt.mapping
    blocks, names, digests, notes = [], [], [], Counter[str]()
    for number, source in enumerate(sources):
        part = read_profiles(source, unit=unit, probe_map=probe_map) if number else first
        if _family(part) != _family(first):
            raise InputError(
                f"{first.receipt.file} holds {first.unit} by {first.kind}, but {part.receipt.file} holds "
                f"{part.unit} by {part.kind}. A cohort needs one kind of value."
            )
        if not part.features.isin(features).all():
            features = features.union(part.features, sort=False)
            genes = pd.concat([genes, part.genes]).drop_duplicates("feature", ignore_index=True)
            mapping = pd.concat([mapping, part.receipt.mapping]).drop_duplicates("input", ignore_index=True)
        columns = (
            slice(len(features)) if part.features.equals(features) else features.get_indexer(part.features)
        )
        blocks.append((columns, part.values.copy()))
        names.append((part.receipt.file, part.samples))
        digests.append(part.receipt.sha256)
        notes.update(part.receipt.notes)
        if part.unit != first.unit:
            notes[f"The unit was {part.unit}, not {first.unit}."] += 1
    samples = [sample for _, some in names for sample in some]
    if len(set(samples)) < len(samples):  # files of one sample often share a heading
        samples = [
            sample for file, some in names for sample in ([sample_name(file)] if len(some) == 1 else some)
        ]
    if repeated := [sample for sample, count in Counter(samples).items() if count > 1]:
        raise InputError(
            f"More than one file has a sample named {listing(repeated)}. Keep one file a sample."
        )
    values = np.full((len(samples), len(features)), np.nan, dtype=np.float32)
    start = 0
    for columns, block in blocks:
        values[start : start + len(block), columns] = block
        start += len(block)
    unmatched = int(((mapping["gene"] == "") & (mapping["how"] != "summary row")).sum())
    rows = int((mapping["how"] != "summary row").sum())
    receipt = replace(
        first.receipt,
        file=f"{len(sources):,} files",
        sha256=hashlib.sha256("".join(digests).encode()).hexdigest(),
        rows=rows,
        matched=len(genes),
        merged=rows - len(genes) - unmatched,
        unmatched=unmatched,
        notes=tuple(f"In {count:,} of the files: {note}" for note, count in notes.most_common(10)),
        mapping=mapping,
    )
    return replace(
        first, samples=tuple(samples), features=features, genes=genes, values=values, receipt=receipt
    )


def _family(profiles: Profiles) -> tuple[object, ...]:
    """Files that agree in this differ only in depth and length correction, which normalising removes."""
    return profiles.kind, profiles.unit == "scaled", profiles.unit.endswith("intensity")
