"""From a file's identifiers to the genes or probe sets of its profiles."""

from collections import Counter, deque
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa

from graphgonet_core.errors import InputError
from graphgonet_core.genes.identifiers import PROBE, SUMMARY, check_species, is_counter, match_genes, matches
from graphgonet_core.genes.probes import ProbeMap, map_probes
from graphgonet_core.genes.table import ALIAS, FORMER, gene_table
from graphgonet_core.io.sources import listing
from graphgonet_core.profiles.landmarks import Landmarks

SUMMARY_ROW = "summary row"
MOST_ROWS_REMEMBERED = 400_000


@dataclass(frozen=True, eq=False)
class Features:
    """What a file's rows are, which depends on their ids alone."""

    ids: list[pa.Array]
    probes: bool
    id_type: str
    names: pd.Index
    genes: pd.DataFrame  # as in `Profiles`
    mapping: pd.DataFrame  # as in `Receipt`
    notes: tuple[str, ...]
    rows: int  # but for summary rows
    measured: np.ndarray  # a mask of the rows that count towards a sample's total: genes, known or not
    landmarks: Landmarks  # of the measured rows
    kept: np.ndarray  # the rows that become features
    codes: np.ndarray  # and the feature that each becomes
    firsts: np.ndarray  # each feature's first row
    repeated: np.ndarray  # the kept rows whose ids another row has too


# The files of one pipeline share their ids. Only lists of genes are kept here, and nothing of any sample.
_remembered: deque[Features] = deque(maxlen=4)


def find_features(name: str, ids: list[pa.Array], probe_map: ProbeMap | None, *, is_array: bool) -> Features:
    """The features for these columns of ids, the best first. `is_array` if the format is a microarray's."""
    plain = probe_map is None and not is_array
    for known in list(_remembered) if plain else []:
        if len(known.ids) == len(ids) and all(map(pa.Array.equals, known.ids, ids)):
            return known
    features = _features(name, ids, probe_map, not plain)
    if plain and not features.probes and len(ids[0]) <= MOST_ROWS_REMEMBERED:
        _remembered.appendleft(features)
    return features


def _features(name: str, columns: list[pa.Array], probe_map: ProbeMap | None, is_array: bool) -> Features:
    check_species(name, columns[0])
    probes, genes, how, notes = _identify(name, columns, probe_map, is_array)
    ids = columns[0].to_numpy(zero_copy_only=False)
    summary, measured = np.zeros(len(ids), dtype=bool), genes >= 0
    unknown = columns[0].filter(genes < 0)
    summary[genes < 0] = matches(unknown, SUMMARY)
    how[summary] = SUMMARY_ROW
    # Unknown genes still count towards a sample's total; rows such as "age" or "batch" must not.
    measured[genes < 0] = matches(unknown, rf"^\S*\d\S*$|{PROBE}") & ~summary[genes < 0]

    table = gene_table()
    entrez, symbols = np.append(table.index, "")[genes], np.append(table["symbol"], "")[genes]
    kept = np.flatnonzero(measured if probes else genes >= 0)
    codes, _ = pd.factorize(ids[kept] if probes else genes[kept])
    firsts = kept[np.unique(codes, return_index=True)[1]]
    names, mapped = (ids if probes else entrez)[firsts], firsts[genes[firsts] >= 0]
    shared = kept[np.bincount(codes)[codes] > 1]
    their_ids = pd.DataFrame({i: column.take(shared).to_pandas() for i, column in enumerate(columns)})
    kinds = Counter("symbol" if kind in (FORMER, ALIAS) else kind for kind in how[firsts][::10].tolist())
    return Features(
        ids=columns,
        probes=probes,
        id_type="probe set" if probes else kinds.most_common(1)[0][0],
        names=pd.Index(names),
        genes=pd.DataFrame(
            {"feature": names[genes[firsts] >= 0], "gene": entrez[mapped], "symbol": symbols[mapped]}
        ),
        mapping=pd.DataFrame({"input": ids, "gene": entrez, "symbol": symbols, "how": how}),
        notes=tuple(notes),
        rows=int((~summary).sum()),
        measured=measured,
        landmarks=Landmarks(genes[measured]),
        kept=kept,
        codes=codes,
        firsts=firsts,
        repeated=shared[their_ids.duplicated(keep=False).to_numpy()],
    )


def _identify(
    name: str, columns: list[pa.Array], probe_map: ProbeMap | None, is_array: bool
) -> tuple[bool, np.ndarray, np.ndarray, list[str]]:
    """Whether the rows are probe sets, their rows in `gene_table`, how those were found, and notes."""
    ids = columns[0]
    if is_counter(ids) and not is_array:
        raise InputError(
            f"{name} has no gene ids, as its rows are only numbered. Give ids in the first column or the first "
            "row, or a probe map if these are a microarray's probes.",
            kind="ids",
        )
    if matches(ids[:: len(ids) // 500 + 1], PROBE).mean() < 0.5:
        genes, how, notes = match_genes(columns)
        found = int((genes >= 0).sum())
        # Arrays that number their probes: some of the numbers are Entrez ids by chance.
        by_chance = found < 0.8 * len(ids) or is_counter(ids)
        numbered = is_array and by_chance and matches(ids, r"^\d+$").mean() > 0.5
        if not numbered and found >= min(len(ids) / 5, 5000):
            return False, genes, how, notes
        if not is_array or not matches(ids, r"\d").any():
            raise InputError(
                f"Only {found:,} of the {len(ids):,} identifiers in {name} are human genes; it has "
                f"{listing(ids.filter(genes < 0)[:3])}. Use Ensembl ids, Entrez ids or symbols, or give a probe "
                "map for a microarray. Data from a mouse or another species cannot be used.",
                kind="ids",
            )
    probes = pd.Index(ids.to_numpy(zero_copy_only=False))
    by_probe, map_name = map_probes(probes, probe_map)
    genes = by_probe.reindex(probes.str.lower(), fill_value=-1).to_numpy()
    if map_name is None and len(columns) > 1 and not matches(columns[1], PROBE).any():
        genes, map_name = match_genes([columns[1]])[0], "the file's own gene column"
    note = (
        f"Probe sets were matched to genes with {map_name}."
        if map_name
        else "No probe map is known for this platform. To train on it, give one or run `graphgonet fetch`."
    )
    return True, genes, np.where(genes >= 0, "probe set", "probe set without one gene").astype(object), [note]
