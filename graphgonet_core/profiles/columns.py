"""Which of a table's columns of numbers are samples, by their headings and by their values."""

import re
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from graphgonet_core.errors import InputError
from graphgonet_core.genes.identifiers import PROBE, is_counter, matches
from graphgonet_core.genes.table import find_genes
from graphgonet_core.io.sources import listing
from graphgonet_core.io.tables import heading
from graphgonet_core.profiles.headings import (
    STRANDS,
    Tool,
    by_measure,
    find_tool,
    is_annotation,
    is_generic,
    is_measure,
    pick_strand,
    speaks_of_a_measure,
)
from graphgonet_core.profiles.landmarks import FEWEST_LANDMARKS, rank_correlations, typical_levels
from graphgonet_core.profiles.profile import Unit
from graphgonet_core.profiles.sheets import Sheet

EDGE_COLUMNS = 30
ROWS_EXAMINED = 3000
CLEARLY_EXPRESSION = 0.55  # rank correlation with the typical levels of genes; tissue has about 0.85
FAINTLY_EXPRESSION = 0.3
DECLARED = ("GCT", "GEO series matrix", "h5ad", "AnnData")  # formats that say which columns are samples


class Columns(NamedTuple):
    """The samples' columns with their names, which are empty for a sample that has none."""

    samples: dict[int, str]
    unit: Unit | None = None  # what the headings say
    tool: str | None = None
    notes: tuple[str, ...] = ()


def sample_columns(name: str, sheet: Sheet, id_columns: list[int]) -> Columns:
    """Raises `InputError` where columns could be several samples or several measures of one."""
    ids = sheet.text[id_columns[0]]
    samples = {i: sheet.title(i) for i in sheet.numeric if i not in id_columns and _holds_values(sheet, i)}
    if not samples:
        titles = listing(filter(None, sheet.header))
        raise InputError(f"{name} has no column of expression values, only {titles}.", kind="not_expression")
    _refuse_side_by_side(name, sheet, id_columns, list(samples))
    if tool := find_tool(sheet.header):
        samples = _columns_of(tool, name, sheet, samples)
    elif not sheet.header and len(samples) == 3 and _has_row(ids, "N_noFeature"):
        tool, samples = Tool("STAR ReadsPerGene", (), STRANDS), dict(zip(samples, STRANDS, strict=True))
    elif _has_row(ids, "_*no_feature"):
        tool = Tool("HTSeq counts", ())
    if tool and tool.values == STRANDS:
        column_of = {heading(title): i for i, title in samples.items()}
        on_genes = ~matches(ids, "(?i)^N_")
        strand, note = pick_strand(
            *np.nansum(sheet.read([column_of[s] for s in STRANDS[1:]]), axis=1, where=on_genes)
        )
        return Columns({column_of[strand]: ""}, tool.unit, tool.name, (note,))
    if tool and tool.values and len(samples) == 1:
        return Columns(dict.fromkeys(samples, ""), tool.unit, tool.name)

    if len(samples) > 1 and sheet.format not in DECLARED:
        edges = at_the_edges(list(samples))
        for position in not_expression([samples[i] for i in edges], sheet.read(edges), ids):
            del samples[edges[position]]
    if not sheet.measures:
        samples = _beside_a_measure(name, samples)
    samples, unit = by_measure(samples, sheet.measures) or (samples, None)
    return Columns(samples, tool.unit if tool else unit, tool.name if tool else None)


def at_the_edges(positions: list[int]) -> list[int]:
    """Annotation stands before the samples or after them, so those between need no examining."""
    return list(dict.fromkeys(positions[:EDGE_COLUMNS] + positions[-EDGE_COLUMNS:]))


def not_expression(titles: list[str], values: np.ndarray, ids: pa.Array) -> list[int]:
    """The positions of those columns x rows that are annotation, where others are clearly expression.

    In any tissue much the same genes are high. A column that does not follow that order is annotation, unless
    it is named like the samples, is spread like one, or is mostly zeros, as a failed library is.
    """
    rows = slice(None, None, len(ids) // ROWS_EXAMINED + 1)
    values = values[:, rows]
    good = among_the_likest(tissue_likeness(values, ids[rows]))
    if not good.any():
        return []
    patterns = {_pattern(titles[i]) for i in np.flatnonzero(good)} - {""}
    suspects = [i for i in np.flatnonzero(~good).tolist() if _pattern(titles[i]) not in patterns]
    spreads = np.array([_spread(column) for column in values[good]] if suspects else [])

    def could_be_a_sample(column: np.ndarray) -> bool:
        column = column[np.isfinite(column)]
        if len(column) < FEWEST_LANDMARKS or not column.any():
            return True
        failed = column.min() == 0 and (column == 0).mean() > 0.7 and len(np.unique(column)) > 2
        return bool(failed or np.abs(spreads - _spread(column)).max(axis=1).min() < 0.5)

    return [i for i in suspects if not could_be_a_sample(values[i])]


def among_the_likest(likeness: np.ndarray) -> np.ndarray:
    """A mask of what is about as like tissue as the best, unless even that is hardly so."""
    best = np.fmax.reduce(likeness, initial=0)
    return (likeness >= min(CLEARLY_EXPRESSION, 0.7 * best)) & (best >= FAINTLY_EXPRESSION)


def tissue_likeness(values: np.ndarray, ids: pa.Array) -> np.ndarray:
    """How well each of these columns x rows follows the typical order of genes. NaN if that cannot be told.

    Probe sets have no typical levels, so the columns' median stands in.
    """
    if len(values) > 2 and matches(ids[:300], PROBE).mean() > 0.5:
        return rank_correlations(values, np.median(np.nan_to_num(values), axis=0))
    return rank_correlations(values, typical_levels(find_genes(ids)[0]))


def _spread(column: np.ndarray) -> np.ndarray:
    """Some quantiles on a log scale, whatever the depth."""
    quantiles = np.nanpercentile(column, [1, 10, 30, 50, 75, 90, 99])
    if quantiles[-1] < 20:
        return quantiles
    return np.log2(np.abs(quantiles) / quantiles[-1] + 1 / 3000)


def _pattern(title: str) -> str:
    """What is left of a numbered name without its numbers, or nothing if it has none."""
    return re.sub(r"\d+", "0", title) if re.search(r"\d", title) else ""


def _beside_a_measure(name: str, samples: dict[int, str]) -> dict[int, str]:
    """Where some headings name a measure and no sample, decide whether the table is of one sample or many."""
    if not 1 < len(samples) < 50 or by_measure(samples, []):
        return samples
    exact = {i: title for i, title in samples.items() if is_measure(title)}
    measures = exact | {i: title for i, title in samples.items() if speaks_of_a_measure(title)}
    named = {i: title for i, title in samples.items() if i not in measures}
    generic = {i: title for i, title in measures.items() if is_generic(title)}
    if not exact and not (generic and not named) and (len(measures) < 2 or _share_an_end(measures)):
        return samples
    if named and (len(named) > len(measures) + 1 or all(re.search(r"\d", title) for title in named.values())):
        return {i: title for i, title in samples.items() if i not in exact}
    if len(measures) > len(named) and (exact or len(generic) == 1):
        return exact or generic
    raise InputError(
        f"In {name}, the columns {listing(samples.values())} could be several samples, or several measures of "
        "one. Keep one column of counts or TPM for each sample, headed by the sample's name.",
        kind="headings",
    )


def _share_an_end(samples: dict[int, str]) -> bool:
    """Whether all headings start or end with one word, as in `tumour_value` and `normal_value`."""
    words = [heading(title).split("_") for title in samples.values()]
    return any(len({each[end] for each in words}) == 1 for end in (0, -1))


def _columns_of(tool: Tool, name: str, sheet: Sheet, samples: dict[int, str]) -> dict[int, str]:
    """A tool's columns of expression, unless its table has been damaged or joined to another."""
    columns = {i: samples[i] for i in tool.value_columns(sheet.header, list(samples))}
    if not {heading(title) for title in columns.values()}.issuperset(tool.values):
        raise InputError(f"{name} is from {tool.name}, but lacks the numbers in {listing(tool.values)}.")
    again = [title for title in sheet.header if re.sub(r"_\d+$", "", heading(title)) in tool.values]
    if len(again) > len(columns):
        raise InputError(
            f"{name} joins several samples from {tool.name} ({listing(again)}) without naming them. "
            "Give each sample's own file.",
            kind="headings",
        )
    return columns


def _refuse_side_by_side(name: str, sheet: Sheet, id_columns: list[int], samples: list[int]) -> None:
    """Tables that were pasted next to each other may each have their own order of genes."""
    later = [i for i in id_columns if samples[0] < i < samples[-1]]
    for column in later[:50]:
        pair = sheet.text[min(id_columns)], sheet.text[column]
        rows = np.flatnonzero(pc.not_equal(*pair).to_numpy(zero_copy_only=False))
        first, other = (find_genes(ids.take(rows[:: len(rows) // ROWS_EXAMINED + 1]))[0] for ids in pair)
        if ((first != other) & (first >= 0) & (other >= 0)).sum() > len(first) / 20:
            raise InputError(
                f"In {name}, column {column + 1} lists the genes again in another order, as if tables were pasted "
                "side by side. Join them by gene, or give each as its own file.",
                kind="ids",
            )


def _has_row(ids: pa.Array, pattern: str) -> bool:
    """Tools put their summary rows first or last."""
    return any(
        re.fullmatch(pattern, text, re.IGNORECASE) for text in ids[:6].to_pylist() + ids[-6:].to_pylist()
    )


def _holds_values(sheet: Sheet, column: int) -> bool:
    """Whether a column of numbers is more than annotation, row numbers or an empty margin."""
    title = sheet.title(column)
    if sheet.format in DECLARED:
        return True
    if column in sheet.text and (is_annotation(title) or is_counter(sheet.text[column])):
        return False
    named = bool(title) and not title.startswith("Unnamed: ")
    return named or bool(np.isfinite(sheet.read([column])).any())
