"""The one way in: expression in any form, as one set of profiles."""

import hashlib
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice
from typing import TypeAlias, TypeGuard

import numpy as np
import pandas as pd

from graphgonet_core.errors import InputError
from graphgonet_core.genes.probes import ProbeMap
from graphgonet_core.io.sources import Source, check_shape, listing
from graphgonet_core.profiles.features import SUMMARY_ROW
from graphgonet_core.profiles.files import find_files, read_files
from graphgonet_core.profiles.formats import InMemory
from graphgonet_core.profiles.profile import Profiles, Receipt, Unit
from graphgonet_core.profiles.reader import read_one

Data: TypeAlias = Source | Sequence[Source] | InMemory | Profiles


def read_profiles(data: Data, *, unit: Unit | None = None, probe_map: ProbeMap | None = None) -> Profiles:
    """Read the expression of one sample or many. The format, the gene ids and the unit are recognised.

    Args:
        data: A file, a folder, a zip or tar archive, or a list of these; a DataFrame with genes in its rows
            or its columns; one sample's Series; or AnnData. `Profiles` are returned as they are.
        unit: Overrides the recognised unit, such as "counts", "tpm" or "log_tpm".
        probe_map: For a microarray, a file or DataFrame of probe ids and their genes.

    Returns:
        Samples x features on the linear scale. Its `receipt` says how the data were understood.

    Raises:
        InputError: If the data cannot be read without guessing. The message says how to mend them.

    >>> from graphgonet_core.locations import EXAMPLES
    >>> profiles = read_profiles(EXAMPLES / "tcga_rectum_examples.tsv.gz")
    >>> len(profiles.samples), profiles.unit, profiles.receipt.id_type
    (2, 'counts', 'Entrez')
    """
    if isinstance(data, Profiles):
        if unit not in (None, data.unit):
            raise InputError(f"These profiles were read as {data.unit}. Read their file again as {unit}.")
        return data
    if names_files(data):
        return _stack(find_files(data), unit, probe_map)
    if isinstance(data, InMemory):
        return read_one(data, unit, probe_map)
    raise InputError(
        f"Expression cannot be read from this {type(data).__name__}, which does not name its genes. "
        "Give a file, a DataFrame, a Series or AnnData."
    )


def names_files(data: object) -> TypeGuard[Source | Sequence[Source]]:
    """Whether `data` is a file or folder, or a list of them."""
    sources = data if isinstance(data, list | tuple) else [data]
    return all(isinstance(source, Source) for source in sources)


def _stack(files: list[Source], unit: Unit | None, probe_map: ProbeMap | None) -> Profiles:
    """The files' samples over all of their features. A feature that a file lacks is missing there."""
    if not files:
        raise InputError("There are no expression files to read. Give a matrix, or one file a sample.")
    parts = _all_or_none(files, unit, probe_map)
    first_two = list(islice(parts, 2))
    first, _ = first_two[0]
    if len(first_two) == 1:
        return first
    features, genes, mapping = first.features, first.genes, first.receipt.mapping
    blocks, receipts = [], []
    samples: list[str] = []
    by_file: list[str] = []
    for part, name in chain(first_two, parts):
        _check_alike(first, part)
        columns: slice | np.ndarray = slice(len(features))
        if not part.features.equals(features):
            if not part.features.isin(features).all():
                features = features.union(part.features, sort=False)
                genes = pd.concat([genes, part.genes]).drop_duplicates("feature", ignore_index=True)
                mapping = pd.concat([mapping, part.receipt.mapping]).drop_duplicates(
                    "input", ignore_index=True
                )
            columns = features.get_indexer(part.features)
        samples += part.samples
        by_file += [name] if len(part.samples) == 1 else part.samples
        check_shape(files[0], len(features), len(samples))
        blocks.append((columns, part.values.copy()))  # the copy lets go of the rows that were not genes
        receipts.append(replace(part.receipt, mapping=mapping))
    if len(set(samples)) < len(samples):  # files of one sample often share a heading
        samples = by_file
    if repeated := [sample for sample, count in Counter(samples).items() if count > 1]:
        raise InputError(
            f"More than one file has a sample named {listing(repeated)}. Keep one file a sample.",
            kind="repeated_sample",
        )
    values = np.full((len(samples), len(features)), np.nan, dtype=np.float32)
    start = 0
    for columns, block in blocks:
        values[start : start + len(block), columns] = block
        start += len(block)
    receipt = _joint_receipt(receipts, matched=len(genes))
    return replace(
        first, samples=tuple(samples), features=features, genes=genes, values=values, receipt=receipt
    )


def _all_or_none(
    files: list[Source], unit: Unit | None, probe_map: ProbeMap | None
) -> Iterator[tuple[Profiles, str]]:
    for reading in read_files(files, unit, probe_map):
        if reading.refusal and [reading.source] != files:  # among many, a file's name may not be enough
            raise InputError(f"{reading.file}: {reading.refusal}", reading.refusal.kind)
        if reading.refusal:
            raise reading.refusal
        if reading.profiles:
            yield reading.profiles, reading.name


def _check_alike(first: Profiles, other: Profiles) -> None:
    """Files may differ in depth and length correction, which normalising removes, and in nothing else."""
    families = {
        (part.kind, part.unit == "scaled", part.unit.endswith("intensity")) for part in (first, other)
    }
    if len(families) > 1:
        raise InputError(
            f"{first.receipt.file} holds {first.unit} by {first.kind}, but {other.receipt.file} holds "
            f"{other.unit} by {other.kind}. A cohort needs one kind of value."
        )


def _joint_receipt(receipts: list[Receipt], matched: int) -> Receipt:
    first, mapping = receipts[0], receipts[-1].mapping
    notes = Counter(note for receipt in receipts for note in receipt.notes)
    notes.update(f"The unit was {r.unit}, not {first.unit}." for r in receipts if r.unit != first.unit)
    counted = mapping["how"] != SUMMARY_ROW
    rows, unmatched = int(counted.sum()), int((counted & (mapping["gene"] == "")).sum())
    shares = [receipt.unmapped_share for receipt in receipts if receipt.unmapped_share is not None]
    return replace(
        first,
        file=f"{len(receipts):,} files",
        sha256=hashlib.sha256("".join(receipt.sha256 for receipt in receipts).encode()).hexdigest(),
        rows=rows,
        matched=matched,
        merged=rows - matched - unmatched,
        unmatched=unmatched,
        notes=tuple(f"In {count:,} of the files: {note}" for note, count in notes.most_common(10)),
        mapping=mapping,
        unit_sure=all(receipt.unit_sure for receipt in receipts),
        unmapped_share=float(np.mean(shares)) if shares else None,
    )
