"""Which gene each probe set of a microarray measures."""

from functools import lru_cache
from pathlib import Path
from typing import TypeAlias

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from graphgonet_core.errors import InputError
from graphgonet_core.genes.table import find_genes
from graphgonet_core.io.sources import Source
from graphgonet_core.io.tables import heading, read_table
from graphgonet_core.locations import KNOWLEDGE, download_folder

ProbeMap: TypeAlias = Source | pd.DataFrame


def map_probes(probes: pd.Index, probe_map: ProbeMap | None) -> tuple[pd.Series, str | None]:
    """Rows of `gene_table` by lower-cased probe set id, and the name of the map that gave them.

    Without `probe_map`, the known map that covers the most probe sets, if it covers half of them.
    A probe set of several genes has none (-1), as in Bioconductor.
    """
    keys = probes.str.lower()
    if probe_map is not None:
        table = _as_table(probe_map)
        column = max(table, key=lambda name: table[name].str.lower().isin(keys).sum())
        genes = _genes(table.drop(columns="index", errors="ignore") if column != "index" else table, column)
        if not (genes.reindex(keys) >= 0).any():
            raise InputError(
                f"The probe map gives no gene for probe sets such as {probes[0]}. "
                "It needs a column of these ids and a column of genes."
            )
        return genes, "the given probe map"
    best: tuple[pd.Series, str | None] = pd.Series([], dtype=int), None
    most = len(keys) / 2
    for path in [*KNOWLEDGE.glob("probes_*.tsv.gz"), *sorted(download_folder().glob("probes_*.tsv.gz"))]:
        genes = _stored(path, path.stat().st_mtime_ns)
        if (covered := keys.isin(genes.index).sum()) > most:
            best, most = (genes, path.name), covered
        if most > 0.99 * len(keys):
            break
    return best


def names_in_map(probe_map: ProbeMap) -> pa.Array:
    """All that a map names, in lower case: enough to tell a table's probes from its samples."""
    return pc.utf8_lower(pa.array(_as_table(probe_map).to_numpy(dtype=object).ravel(), pa.string()))


def _as_table(probe_map: ProbeMap) -> pd.DataFrame:
    table = probe_map.reset_index() if isinstance(probe_map, pd.DataFrame) else read_table(probe_map)
    table = table.astype("string").fillna("")
    # The first line of a table without a header is a probe set too.
    return pd.concat([table, pd.DataFrame([table.columns.astype(str)], columns=table.columns)])


@lru_cache(maxsize=8)
def _stored(path: Path, modified: int) -> pd.Series:
    table = read_table(path)
    return _genes(table, table.columns[0])


def _genes(table: pd.DataFrame, probe_column: str) -> pd.Series:
    others = [name for name in table if name != probe_column]
    named = [
        name for word in ("entrez", "ensembl", "symbol") for name in others if word in heading(str(name))
    ]
    rows = pd.Series(-1, index=table[probe_column].str.lower().to_numpy(dtype=object))
    for name in named or [name for name in others if "gene" in heading(str(name))][:1] or others[:1]:
        waiting = rows.to_numpy() < 0
        rows[waiting] = find_genes(pa.array(table[name][waiting], pa.string()))[0]
    readings = rows.where(rows >= 0).groupby(level=0).agg(["min", "max"])
    return readings["min"].where(readings["min"] == readings["max"], -1).astype(int)
