"""Open any supported file or table, and tell its genes from its samples."""

import re
from collections import Counter
from dataclasses import dataclass, replace
from itertools import compress
from typing import BinaryIO, TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from graphgonet_core.errors import InputError
from graphgonet_core.genes.identifiers import PROBE, SUMMARY, gene_likeness, is_counter, matches
from graphgonet_core.genes.probes import ProbeMap, names_in_map
from graphgonet_core.io.sources import (
    Source,
    check_shape,
    listing,
    open_source,
    printable,
    random_access,
    source_name,
)
from graphgonet_core.io.tables import decoded, heading, is_id_heading
from graphgonet_core.io.workbooks import WORKBOOK_MARKS, sheet_text, workbook_sheets
from graphgonet_core.profiles.annotated import AnnData, anndata_sheet, h5ad_sheet
from graphgonet_core.profiles.columns import (
    DECLARED,
    among_the_likest,
    at_the_edges,
    not_expression,
    sample_columns,
    tissue_likeness,
)
from graphgonet_core.profiles.delimited import text_sheet
from graphgonet_core.profiles.headings import describes_genes, is_generic, is_measure, names_samples
from graphgonet_core.profiles.long_tables import widen
from graphgonet_core.profiles.names import distinct_names, is_standard
from graphgonet_core.profiles.other_files import refuse_other_files
from graphgonet_core.profiles.profile import Unit
from graphgonet_core.profiles.sheets import NO_VALUES, Sheet, check_text, frame_sheet, parquet_sheet

InMemory: TypeAlias = pd.DataFrame | pd.Series | AnnData

MAX_ID_BYTES = 64 * 2**20
MAX_SAMPLES = 100_000
MAX_NAME_CHARACTERS = 250
_PORTALS = {"hugo_symbol": "cBioPortal matrix", "sample": "Xena matrix"}  # by their first heading


@dataclass(frozen=True)
class Matrix:
    """A file's values as it gave them, samples x identifiers."""

    format: str
    samples: list[str]
    ids: list[pa.Array]  # the best column of identifiers, then any others
    values: np.ndarray
    stated_unit: Unit | None = None  # what the headings say
    from_tool: bool = False  # whether a tool's fixed layout vouches for that
    notes: tuple[str, ...] = ()


@dataclass(frozen=True)
class _Request:
    """What is being read, and what is known beforehand."""

    source: Source | None  # None for a table in memory
    name: str
    lone_sample: str
    probes: pa.Array | None


def read_matrix(data: Source | InMemory, lone_sample: str, probe_map: ProbeMap | None = None) -> Matrix:
    """Read any supported file or table, either way round. One sample without a name is `lone_sample`."""
    probes = None if probe_map is None else names_in_map(probe_map)
    if not isinstance(data, Source):
        is_pandas = isinstance(data, pd.DataFrame | pd.Series)
        sheet = frame_sheet(pd.DataFrame(data), type(data).__name__) if is_pandas else anndata_sheet(data)
        return _arrange(sheet, _Request(None, f"The {sheet.format}", lone_sample, probes))
    request = _Request(data, source_name(data), lone_sample, probes)
    with open_source(data) as stream:
        start = stream.read(4096)
        stream.seek(0)
        refuse_other_files(request.name, start)
        if start.startswith(WORKBOOK_MARKS):
            return _from_workbook(data, random_access(data, stream), request)
        if binary := {b"PAR1": parquet_sheet, b"\x89HDF": h5ad_sheet}.get(start[:4]):
            with binary(data, random_access(data, stream)) as sheet:
                return _arrange(sheet, request)
        with decoded(data, stream) as text:
            return _arrange(text_sheet(data, text), request)


def _from_workbook(source: Source, stream: BinaryIO, request: _Request) -> Matrix:
    """The sheet that holds expression: of several, that with the most samples, and then that with counts."""
    name, sheets = source_name(source), workbook_sheets(source, stream)
    found: dict[str, Matrix] = {}
    refusals: list[InputError] = []
    for sheet in sheets:
        try:
            found[sheet.name] = _arrange(text_sheet(source, sheet_text(sheet)), request)
        except InputError as error:
            refusals.append(error)
    if len(sheets) == 1 and found:
        return found[sheets[0].name]
    tallest = max((len(matrix.ids[0]) for matrix in found.values()), default=0)
    found = {title: matrix for title, matrix in found.items() if len(matrix.ids[0]) >= tallest / 2}
    likeness = [np.fmax.reduce(tissue_likeness(each.values[:5], each.ids[0])) for each in found.values()]
    likely = dict(compress(found.items(), among_the_likest(np.array(likeness))))
    # A fault in the sheet of expression must not hand its place to a sheet of annotation.
    faults = [error for error in refusals if error.kind not in ("not_expression", "ids")]
    if not found or (faults and not likely):
        raise (faults or refusals)[0]
    found = likely or found
    best = max(found, key=lambda title: (len(found[title].samples), "count" in title.lower()))
    matrix, others = found[best], [title for title in found if title != best]
    for title in others:
        samples = found[title].samples
        same_names = set(samples) == set(matrix.samples) and samples != [request.lone_sample]
        sheets_name_measures = all(is_measure(each) or is_generic(each) for each in (best, title))
        if len(samples) == len(matrix.samples) and not same_names and not sheets_name_measures:
            raise InputError(
                f"{name} has different samples on the sheets {listing(found)}. Put them on one sheet, or save "
                "each sheet as a file.",
                kind="sheets",
            )
    note = f"The sheet {listing([best])} was read" + (f", and not {listing(others)}." if others else ".")
    return replace(matrix, notes=(note, *matrix.notes))


def _arrange(sheet: Sheet, request: _Request) -> Matrix:
    source, name, lone_sample = request.source, request.name, request.lone_sample
    if not sheet.height or not sheet.numeric or not sheet.text:
        raise InputError(f"{name} {NO_VALUES}", kind="not_expression")
    likeness = _likeness_by_column(sheet, request.probes)
    best = max(likeness.values(), default=0.0)
    across = pa.array([sheet.header[i] for i in sheet.numeric] if sheet.header else [], pa.string())
    if len(across) > best and _likeness(across, request.probes) > max(best, 1):
        matrix = _samples_in_rows(source, sheet, lone_sample)
    elif not likeness:
        raise InputError(
            f"{name} has no gene ids. Give them in the first column or the first row.", kind="ids"
        )
    else:
        id_columns = _id_columns(sheet, likeness)
        if wide := widen(source, name, sheet, id_columns):
            sheet, id_columns = wide, list(wide.text)
        matrix = _samples_in_columns(source, name, sheet, id_columns, lone_sample)
    check_text(name, sum(ids.nbytes for ids in matrix.ids), MAX_ID_BYTES)
    samples = [printable(sample[:MAX_NAME_CHARACTERS]) for sample in matrix.samples]
    if any("\ufffd" in sample for sample in samples):
        raise InputError(f"{name} has sample names in an unknown alphabet. Save it as CSV UTF-8 or xlsx.")
    if repeated := [sample for sample, count in Counter(samples).items() if count > 1]:
        raise InputError(
            f"{name} has more than one sample named {listing(repeated)}. Give each its own name.",
            kind="repeated_sample",
        )
    return replace(matrix, samples=samples, notes=(*sheet.notes, *matrix.notes))


def _likeness(names: pa.Array, probes: pa.Array | None) -> float:
    """Numbered probes look like nothing, so it counts too how many of the names a probe map has."""
    in_map = 0 if probes is None else len(pc.unique(names.filter(pc.is_in(pc.utf8_lower(names), probes))))
    return max(gene_likeness(names), in_map)


def _likeness_by_column(sheet: Sheet, probes: pa.Array | None) -> dict[int, float]:
    """The columns that could identify the rows, and how much each looks like genes.

    Counts and lengths are valid Entrez ids too, so numbers need their heading or place to qualify.
    """
    likeness, untitled = {}, []
    for i, ids in sheet.text.items():
        title, some = sheet.title(i), "".join(ids[:: len(ids) // 100 + 1].to_pylist())
        if not some and not matches(ids, ".").any():
            continue
        words = re.search(r"[A-Za-z]{2}|[A-Z]\d", some) and i not in sheet.numeric
        if words or (is_id_heading(title) and re.search("gene|entrez|probe|id_ref", heading(title))):
            likeness[i] = _likeness(ids, probes)
        elif i <= sheet.numeric[0] and _could_be_numbered_ids(ids):
            untitled.append(i)
    if untitled and max(likeness.values(), default=0) < sheet.height / 100:
        first = min(untitled, key=lambda i: is_counter(sheet.text[i]))
        if not (likeness and is_counter(sheet.text[first])):
            likeness = {first: _likeness(sheet.text[first], probes)} | likeness
    return likeness


def _could_be_numbered_ids(cells: pa.Array) -> bool:
    """Where a table has lost its ids, its first sample's values must not stand in. They repeat, as ids do not."""
    some = cells[:5000].filter(matches(cells[:5000], "."))
    return len(pc.unique(some)) > 0.7 * len(some) and matches(some, r"^0$|\.\d*[1-9]").mean() < 0.01


def _id_columns(sheet: Sheet, likeness: dict[int, float]) -> list[int]:
    """The columns of ids, in order of trust: stable ids of genes or probes, those of transcripts, and symbols."""

    def doubt(column: int) -> int:
        some = sheet.text[column][:300]
        kinds = rf"ENSG\d|^\d+$|{PROBE}", r"ENST\d"
        return next(
            (rank for rank, kind in enumerate(kinds) if matches(some, kind).mean() >= 0.5), len(kinds)
        )

    best = max(likeness.values())
    good = [i for i in likeness if likeness[i] > best / 20] or list(likeness)[:1]
    if len(good) == 1:
        return good
    # The samples of a long table may be named like genes, but there are few of them.
    rows = np.random.default_rng(0).integers(sheet.height, size=1000)
    distinct = {i: pc.count_distinct(sheet.text[i].take(rows)).as_py() for i in good}
    return sorted((i for i in good if distinct[i] > max(distinct.values()) / 10), key=doubt)


def _samples_in_rows(source: Source | None, sheet: Sheet, lone_sample: str) -> Matrix:
    _check_samples(source, sheet.height, len(sheet.numeric))
    titled = [i for i in sheet.text if not sheet.header[i] or is_id_heading(sheet.header[i])]
    names = {i: sheet.text[i] for i in [*titled, *sheet.text.keys() - set(sheet.numeric)]}
    column = min(
        names, key=lambda i: (is_counter(names[i]), -pc.count_distinct(names[i]).as_py()), default=None
    )
    samples = [""] * sheet.height if column is None else names[column].to_pylist()
    columns = [i for i in sheet.numeric if i not in names]
    values = sheet.gather(columns, transposed=True)
    ids = pa.array([sheet.header[i] for i in columns], pa.string())
    edges = at_the_edges(list(range(len(samples))))
    others = [i for i in edges if describes_genes(samples[i]) or re.search(SUMMARY, samples[i])]
    if len(samples) > 1 and sheet.format not in DECLARED:
        others += [edges[i] for i in not_expression([samples[i] for i in edges], values[edges], ids)]
    notes = []
    if 0 < len(set(others)) < len(samples):
        notes.append(
            f"These rows were not taken for samples: {listing(dict.fromkeys(samples[i] for i in others))}."
        )
        values, samples = np.delete(values, others, axis=0), np.delete(samples, others).tolist()
    if len(samples) == 1 and (not samples[0] or is_generic(samples[0])):
        samples = [lone_sample]
    samples = [sample or f"sample {i + 1}" for i, sample in enumerate(samples)]
    return Matrix(f"{sheet.format}, samples in rows", samples, [ids], values, notes=tuple(notes))


def _samples_in_columns(
    source: Source | None, name: str, sheet: Sheet, id_columns: list[int], lone_sample: str
) -> Matrix:
    _check_samples(source, len(sheet.numeric), sheet.height)
    samples, unit, tool, notes = sample_columns(name, sheet, id_columns)
    names = list(samples.values())
    if all(title.lower().endswith((".bam", ".sam", ".cram")) for title in names):
        names = distinct_names(names)
    if len(names) == 1 and (is_standard(names[0]) or is_generic(names[0])):
        names = [_stated_sample(sheet, id_columns) or lone_sample]
    if not all(names):
        notes += ("Samples without a heading are named by their column's number.",)
    names = [sample or f"column {i + 1}" for i, sample in zip(samples, names, strict=True)]
    used = {"", *names, *(sheet.title(i) for i in (*samples, *id_columns))}
    others = [title for title in dict.fromkeys(sheet.header) if title not in used]
    if others and not tool and sheet.format not in DECLARED:
        notes += (f"These columns were not taken for samples: {listing(others, 20)}.",)
    portal = _PORTALS.get(heading(sheet.title(0))) if sheet.format == "table" else None
    ids, values = [sheet.text[i] for i in id_columns], sheet.gather(list(samples))
    return Matrix(tool or portal or sheet.format, names, ids, values, unit, bool(tool), notes)


def _stated_sample(sheet: Sheet, id_columns: list[int]) -> str:
    """The name that a column of samples gives in every row, as in one sample's part of a long table."""
    for i, cells in sheet.text.items():
        if i not in id_columns and names_samples(sheet.title(i)) and len(pc.unique(cells)) == 1:
            return str(cells[0])
    return ""


def _check_samples(source: Source | None, samples: int, ids: int) -> None:
    """Now that the table's way round is known. A table in memory has no limits."""
    if source and samples > MAX_SAMPLES:
        raise InputError(
            f"{source_name(source)} would be {samples:,} samples of {ids:,} genes, which is past the limit of "
            f"{MAX_SAMPLES:,} samples. Check that it has its gene ids, or split it.",
            kind="limit",
        )
    if source:
        check_shape(source, ids, samples)
