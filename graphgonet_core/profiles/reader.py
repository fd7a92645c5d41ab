"""The one reader: any supported expression file to profiles and a receipt."""

import hashlib
import re
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from threading import Event
from typing import cast

import numpy as np
import pandas as pd
import pyarrow as pa

from graphgonet_core.errors import InputError
from graphgonet_core.genes.identifiers import PROBE, SUMMARY, check_species, match_genes, matches
from graphgonet_core.genes.probes import ProbeMap, map_probes
from graphgonet_core.genes.table import ALIAS, FORMER, gene_table
from graphgonet_core.io.sources import Source, digest, listing, source_name
from graphgonet_core.profiles.formats import BLOCK_VALUES, Matrix, read_matrix
from graphgonet_core.profiles.landmarks import Landmarks
from graphgonet_core.profiles.logarithms import undo_log
from graphgonet_core.profiles.profile import Profiles, Receipt, Unit
from graphgonet_core.profiles.sheets import InMemory
from graphgonet_core.profiles.units import LARGEST_LOG, Scale, impose, recognise

SAMPLES_FOR_UNIT = 24


def read_one(
    source: Source | InMemory, unit: Unit | None, probe_map: ProbeMap | None, lone_sample: str = "sample"
) -> Profiles:
    """One file or table. A single sample with no name of its own is called `lone_sample`."""
    name = source_name(source) if isinstance(source, Source) else type(source).__name__
    matrix, sha256 = _read_with_digest(source, lone_sample)
    ids = matrix.ids[0].to_numpy(zero_copy_only=False)
    check_species(name, matrix.ids[0])
    probes, genes, how, notes = _identify(name, matrix, ids, probe_map)
    summary = np.zeros(len(ids), dtype=bool)
    summary[genes < 0] = matches(matrix.ids[0].filter(genes < 0), SUMMARY)
    how[summary] = "summary row"
    # Unknown genes still count towards a sample's total; rows such as "age" or "batch" must not.
    measured = (genes >= 0) | (~summary & matches(matrix.ids[0], rf"^\S*\d\S*$|{PROBE}"))
    scale = _find_scale(name, matrix, measured, genes, probes, unit)

    table = gene_table()
    entrez, symbols = np.append(table.index, "")[genes], np.append(table["symbol"], "")[genes]
    kept = np.flatnonzero(measured if probes else genes >= 0)
    copies = _copies(ids, kept, matrix.values)
    how[copies] = "copy of an earlier row, counted once"
    kept = np.setdiff1d(kept, copies, assume_unique=True)
    codes, _ = pd.factorize(ids[kept] if probes else genes[kept])
    firsts = kept[np.unique(codes, return_index=True)[1]]
    features = (ids if probes else entrez)[firsts]
    convert = _converter(name, scale, measured, kept, codes)
    values = rewrite(matrix.values, np.arange(len(matrix.samples)), len(features), convert)

    kinds = Counter(np.where(np.isin(how[firsts], (FORMER, ALIAS)), "symbol", how[firsts]).tolist())
    rows, mapped = int((~summary).sum()), genes[firsts] >= 0
    merged = len(kept) + len(copies) - len(features)
    receipt = Receipt(
        file=name,
        sha256=sha256,
        format=matrix.format,
        id_type="probe set" if probes else kinds.most_common(1)[0][0],
        unit=scale.unit,
        unit_reason=scale.reason,
        unit_sure=scale.sure,
        rows=rows,
        matched=int(mapped.sum()),
        merged=merged,
        unmatched=rows - merged - int(mapped.sum()),
        notes=(*matrix.notes, *notes),
        mapping=pd.DataFrame({"input": ids, "gene": entrez, "symbol": symbols, "how": how}),
    )
    return Profiles(
        samples=tuple(matrix.samples),
        features=pd.Index(features),
        kind="probe" if probes else "gene",
        genes=pd.DataFrame(
            {"feature": features[mapped], "gene": entrez[firsts][mapped], "symbol": symbols[firsts][mapped]}
        ),
        values=values,
        unit=scale.unit,
        receipt=receipt,
    )


def rewrite(
    values: np.ndarray, rows: np.ndarray, width: int, convert: Callable[[np.ndarray], np.ndarray] = np.asarray
) -> np.ndarray:
    """Convert these rows (ascending) into the matrix's own memory, which may hold most of the machine's."""
    result = values.reshape(-1)[: len(rows) * width].reshape(len(rows), width)
    step = max(BLOCK_VALUES // 8 // values.shape[1], 1)
    for start in range(0, len(rows), step):
        result[start : start + step] = convert(values[rows[start : start + step]])
    return result


def _read_with_digest(source: Source | InMemory, lone_sample: str) -> tuple[Matrix, str]:
    if not isinstance(source, Source):
        matrix = read_matrix(source, lone_sample)
        sha256 = hashlib.sha256(repr((matrix.samples, matrix.ids[0].to_pylist())).encode())
        sha256.update(matrix.values.data)
        return matrix, sha256.hexdigest()
    refused = Event()
    with ThreadPoolExecutor(1) as pool:  # hashing takes as long as reading a binary matrix
        pending = pool.submit(digest, source, refused)
        try:
            return read_matrix(source, lone_sample), pending.result()
        finally:
            refused.set()


def _identify(
    name: str, matrix: Matrix, ids: np.ndarray, probe_map: ProbeMap | None
) -> tuple[bool, np.ndarray, np.ndarray, list[str]]:
    """Whether the rows are probe sets, their rows in `gene_table`, how those were found, and notes."""
    column = matrix.ids[0]
    if matches(column[:: len(ids) // 500 + 1], PROBE).mean() < 0.5:
        genes, how, notes = match_genes(matrix.ids)
        found = int((genes >= 0).sum())
        # Arrays that number their probes: a few of the numbers are Entrez ids by chance.
        array = probe_map is not None or matrix.format == "GEO series matrix"
        numbered = array and matches(column, r"^\d+$").mean() > 0.5 and found < 0.8 * len(ids)
        if not numbered and found >= min(len(ids) / 5, 5000):
            return False, genes, how, notes
        if not array or not matches(column, r"\d").any():
            raise InputError(
                f"Only {found:,} of the {len(ids):,} identifiers in {name} are human genes; it has "
                f"{listing(ids[genes < 0][:3])}. Use Ensembl ids, Entrez ids or symbols, or give a probe map "
                "for a microarray. Data from a mouse or another species cannot be used."
            )
    by_probe, map_name = map_probes(pd.Index(ids), probe_map)
    genes = by_probe.reindex(pd.Index(ids).str.lower(), fill_value=-1).to_numpy()
    if map_name is None and len(matrix.ids) > 1 and not matches(matrix.ids[1], PROBE).any():
        genes, map_name = match_genes([pa.array(matrix.ids[1])])[0], "the file's own gene column"
    note = (
        f"Probe sets were matched to genes with {map_name}."
        if map_name
        else "No probe map is known for this platform. To train on it, give one or run `graphgonet fetch`."
    )
    return True, genes, np.where(genes >= 0, "probe set", "probe set without one gene").astype(object), [note]


def _find_scale(
    name: str, matrix: Matrix, rows: np.ndarray, genes: np.ndarray, probes: bool, unit: Unit | None
) -> Scale:
    peaks = np.fmax.reduce(matrix.values, axis=1, where=rows, initial=-np.inf)
    if (peaks == np.inf).any():
        raise InputError(f"{name} has infinite values. Correct those cells or empty them.")
    usable = np.flatnonzero(np.isfinite(peaks) & (peaks != 0))
    if not len(usable):
        raise InputError(f"{name} holds no expression: its values are all empty or zero.")
    # The sample with the highest value is always looked at, so that no linear sample passes for logs.
    chosen = np.union1d(usable[:: -(-len(usable) // SAMPLES_FOR_UNIT)], [peaks.argmax()])
    some = matrix.values[chosen][:, rows].astype(np.float64)
    if unit:
        return impose(unit, some, Landmarks(genes[rows]), probes=probes)
    in_name = re.search(r"(?<![a-z])(cpm|tpm|[fr]pkm)(?![a-z])", name.lower())
    stated = matrix.stated_unit or (cast(Unit, in_name[0].replace("r", "f")) if in_name else None)
    scale = recognise(some, Landmarks(genes[rows]), probes=probes, stated=stated, vouched=matrix.from_tool)
    if scale.unit != "scaled" and not scale.base and rows.sum() > 1000 and peaks.max() > LARGEST_LOG:
        low = usable[peaks[usable] <= LARGEST_LOG]
        if logged := [matrix.samples[i] for i in low if len(np.unique(matrix.values[i])) > 100]:
            raise InputError(
                f"{name} mixes scales: {listing(logged)} look like logarithms and the other samples do not. "
                "Give all samples in one unit, or in separate files."
            )
    return scale


def _copies(ids: np.ndarray, kept: np.ndarray, values: np.ndarray) -> np.ndarray:
    """Rows that repeat an earlier row's identifier and all of its values."""
    repeated = kept[pd.Index(ids[kept]).duplicated(keep=False)]
    keys = [(ids[row], hashlib.sha256(values[:, row].tobytes()).digest()) for row in repeated]
    return repeated[pd.Series(keys, dtype=object).duplicated().to_numpy()]


def _converter(
    name: str, scale: Scale, measured: np.ndarray, kept: np.ndarray, codes: np.ndarray
) -> Callable[[np.ndarray], np.ndarray]:
    """From a block of the file to linear values by feature. `codes` are the kept rows' features."""
    amounts = not scale.unit.endswith(("intensity", "scaled"))
    firsts = kept[np.unique(codes, return_index=True)[1]]
    shared = np.flatnonzero(np.bincount(codes)[codes] > 1)
    shared = shared[np.argsort(codes[shared], kind="stable")]
    targets, starts = np.unique(codes[shared], return_index=True)
    whole = len(firsts) == len(measured)

    def convert(block: np.ndarray) -> np.ndarray:
        block[:, ~measured] = np.nan
        if scale.base:
            block = undo_log(block, scale.base, offset=amounts)
        elif scale.unit == "scaled":
            block[np.isinf(block)] = np.nan
        else:
            np.maximum(block, 0, out=block)
        result = block if whole else block.take(firsts, axis=1)
        if len(shared):
            parts = block.take(kept[shared], axis=1)
            present = np.add.reduceat(~np.isnan(parts), starts, axis=1, dtype=np.int32)
            sums = np.add.reduceat(np.nan_to_num(parts), starts, axis=1)
            result[:, targets] = np.where(present, sums if amounts else sums / np.maximum(present, 1), np.nan)
        return result

    return convert
