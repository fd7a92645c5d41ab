"""Tell genes from samples from annotation in a sheet, knowing the layouts of the common tools."""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from graphgonet_core.errors import InputError
from graphgonet_core.genes.identifiers import PROBE, SUMMARY, gene_likeness, is_counter, matches
from graphgonet_core.io.sources import Source, listing, open_source, random_access, source_name
from graphgonet_core.io.tables import ID_HEADING, heading, open_text
from graphgonet_core.profiles.delimited import text_sheet
from graphgonet_core.profiles.measures import STRANDS, TOOLS, by_measure, pick_strand
from graphgonet_core.profiles.names import distinct_names, is_standard
from graphgonet_core.profiles.profile import Unit
from graphgonet_core.profiles.sheets import (
    NO_VALUES,
    InMemory,
    Sheet,
    h5ad_sheet,
    is_annotation,
    memory_sheet,
    parquet_sheet,
)

BLOCK_VALUES = 2**22

# Headings that do not name the sample of a one-sample file.
_GENERIC = re.compile(r"(gene_)?(expression|expr|values?)(_\w+)?|x|v2|0|sample|log.*")


@dataclass(frozen=True)
class Matrix:
    """A file's values as it gave them, samples x identifiers."""

    format: str
    samples: list[str]
    ids: list[pa.Array]  # the best column of identifiers, then any others
    values: np.ndarray
    stated_unit: Unit | None  # what the headings say
    from_tool: bool  # whether a tool's fixed layout vouches for that
    notes: list[str]


def read_matrix(source: Source | InMemory, lone_sample: str) -> Matrix:
    """Read any supported file or table, either way round."""
    if not isinstance(source, Source):
        return _arrange(memory_sheet(source), f"The {type(source).__name__}", lone_sample)
    with _open_sheet(source) as sheet:
        return _arrange(sheet, source_name(source), lone_sample)


@contextmanager
def _open_sheet(source: Source) -> Iterator[Sheet]:
    with open_source(source) as stream:
        binary = {b"PAR1": parquet_sheet, b"\x89HDF": h5ad_sheet}.get(stream.read(4))
        stream.seek(0)
        if binary:
            with binary(source, random_access(source, stream)) as sheet:
                yield sheet
            return
    with open_text(source) as text:
        yield text_sheet(source, text)


def _arrange(sheet: Sheet, name: str, lone_sample: str) -> Matrix:
    if not sheet.height or not sheet.numeric or not sheet.text:
        raise InputError(f"{name} {NO_VALUES}")
    likeness = _id_columns(sheet)
    best = max(likeness.values(), default=0.0)
    across = pa.array([sheet.header[i] for i in sheet.numeric] if sheet.header else [], pa.string())
    if len(across) > best and gene_likeness(across) > max(best, 1):
        matrix = _samples_in_rows(sheet, lone_sample)
    elif not likeness:
        raise InputError(f"{name} has no gene ids. Give them in the first column or the first row.")
    else:
        good = [i for i in likeness if likeness[i] > best / 20] or list(likeness)[:1]
        # Stable identifiers go before symbols.
        good.sort(key=lambda i: matches(sheet.text[i][:300], rf"ENS[GT]\d|^\d+$|{PROBE}").mean() < 0.5)
        matrix = _samples_in_columns(sheet, good, name, lone_sample)
    if repeated := [sample for sample, count in Counter(matrix.samples).items() if count > 1]:
        raise InputError(
            f"{name} has more than one sample named {listing(repeated)}. Give each its own name."
        )
    return matrix


def _id_columns(sheet: Sheet) -> dict[int, float]:
    """The columns that could identify the rows, and how much each looks like genes.

    Counts and lengths are valid Entrez ids too, so numbers need their heading or place to qualify.
    """
    likeness, untitled = {}, []
    for i, ids in sheet.text.items():
        title = heading(sheet.header[i]) if sheet.header else ""
        if is_counter(ids) or not matches(ids[:5000], ".").any():
            continue
        words = matches(ids[:300], r"[A-Za-z]{2}|[A-Z]\d").any() and i not in sheet.numeric
        if words or (ID_HEADING.fullmatch(title) and re.search("gene|entrez|probe", title)):
            likeness[i] = gene_likeness(ids)
        elif i <= sheet.numeric[0]:
            untitled.append(i)
    if untitled and max(likeness.values(), default=0) < sheet.height / 100:
        likeness = {untitled[0]: gene_likeness(sheet.text[untitled[0]])} | likeness
    return likeness


def _samples_in_rows(sheet: Sheet, lone_sample: str) -> Matrix:
    titled = [i for i in sheet.text if not sheet.header[i] or ID_HEADING.fullmatch(heading(sheet.header[i]))]
    candidates = [*titled, *(i for i in sheet.text if i not in sheet.numeric)]
    names = {i: sheet.text[i].to_pylist() for i in candidates}
    column = min(names, key=lambda i: (is_counter(sheet.text[i]), -len(set(names[i]))), default=None)
    samples = [""] * sheet.height if column is None else names[column]
    columns = [i for i in sheet.numeric if i not in names]
    values = _gather(sheet, columns, samples_in_rows=True)
    totals = matches(pa.array(samples, pa.string()), SUMMARY)
    if totals.any():
        values, samples = values[~totals], [s for s, total in zip(samples, totals, strict=True) if not total]
    samples = [s or (lone_sample if len(samples) == 1 else f"sample {i + 1}") for i, s in enumerate(samples)]
    ids = pa.array([sheet.header[i] for i in columns], pa.string())
    return Matrix(f"{sheet.format}, samples in rows", samples, [ids], values, None, False, [])


def _samples_in_columns(sheet: Sheet, id_columns: list[int], name: str, lone_sample: str) -> Matrix:
    ids = [sheet.text[i] for i in id_columns]
    header = sheet.header or [""] * (max(*sheet.numeric, *sheet.text) + 1)
    samples = {
        i: header[i] for i in sheet.numeric if i not in id_columns and _holds_values(sheet, i, header[i])
    }
    if not samples:
        raise InputError(f"{name} has no column of expression values, only {listing(filter(None, header))}.")
    titles = set(map(heading, header))
    tool = next((tool for tool, marks in TOOLS.items() if marks <= titles), None)
    stated: Unit | None = "counts" if tool == "featureCounts" else None
    if not sheet.header and len(samples) == 3 and matches(ids[0], "(?i)^N_noFeature$").any():
        tool, samples = "STAR ReadsPerGene", dict(zip(samples, STRANDS, strict=True))
    elif matches(ids[0], "(?i)^_*no_feature$").any():
        tool, stated = "HTSeq counts", "counts"

    notes = []
    strands = {heading(title): i for i, title in samples.items()}
    if strands.keys() >= set(STRANDS):
        totals = np.nansum(sheet.read([strands[s] for s in STRANDS])[:, ~matches(ids[0], "(?i)^N_")], axis=1)
        strand, note = pick_strand(*totals[1:])
        samples, stated, notes = {strands[strand]: ""}, "counts", [note]
    elif measured := by_measure(samples, sheet.measures):
        samples, stated = measured
    others = [title for i, title in enumerate(header) if title and i not in samples and i not in id_columns]
    if others and not tool and sheet.format == "table":
        notes.append(f"These columns were not taken for samples: {listing(dict.fromkeys(others))}.")

    names = list(samples.values())
    if all(name.lower().endswith((".bam", ".sam")) for name in names):
        names = distinct_names(names)
    if len(names) == 1 and (is_standard(names[0]) or _GENERIC.fullmatch(heading(names[0]))):
        names = [lone_sample]
    names = [sample or f"column {i + 1}" for i, sample in zip(samples, names, strict=True)]
    portal = {"hugo_symbol": "cBioPortal matrix", "sample": "Xena matrix"}.get(heading(header[0]))
    values = _gather(sheet, list(samples), samples_in_rows=False)
    return Matrix(tool or portal or sheet.format, names, ids, values, stated, bool(tool and stated), notes)


def _holds_values(sheet: Sheet, column: int, title: str) -> bool:
    """Whether a column of numbers is more than annotation, row numbers or an empty margin."""
    if column not in sheet.text:
        return True
    cells = sheet.text[column]
    return not (is_annotation(title) or is_counter(cells)) and bool(title or matches(cells, ".").any())


def _gather(sheet: Sheet, columns: list[int], *, samples_in_rows: bool) -> np.ndarray:
    """Fill the one samples x identifiers matrix, a few columns at a time."""
    shape = (sheet.height, len(columns)) if samples_in_rows else (len(columns), sheet.height)
    values = np.empty(shape, dtype=np.float32)
    by_column = values.T if samples_in_rows else values
    step = max(BLOCK_VALUES // sheet.height, 1)
    for start in range(0, len(columns), step):
        by_column[start : start + step] = sheet.read(columns[start : start + step])
    return values
