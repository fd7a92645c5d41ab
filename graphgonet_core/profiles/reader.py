"""One file or table to profiles and a receipt."""

import hashlib
import re
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from threading import Event
from typing import cast

import numpy as np
import pandas as pd

from graphgonet_core.errors import Caution, InputError
from graphgonet_core.genes.probes import ProbeMap
from graphgonet_core.io.sources import Source, digest, listing, source_name
from graphgonet_core.profiles.features import Features, find_features
from graphgonet_core.profiles.formats import InMemory, Matrix, read_matrix
from graphgonet_core.profiles.logarithms import undo_log
from graphgonet_core.profiles.profile import Profiles, Receipt, Unit, is_empty
from graphgonet_core.profiles.sheets import BLOCK_VALUES
from graphgonet_core.profiles.units import LARGEST_LOG, Scale, impose, recognise

SAMPLES_FOR_UNIT = 24
MANY_UNMAPPED = 0.02  # of the reads, on transcripts that are not known


def read_one(
    source: Source | InMemory, unit: Unit | None, probe_map: ProbeMap | None, lone_sample: str = "sample"
) -> Profiles:
    """One file or table. A single sample with no name of its own is called `lone_sample`."""
    name = source_name(source) if isinstance(source, Source) else type(source).__name__
    matrix, sha256 = _read_with_digest(source, lone_sample, probe_map)
    features = find_features(name, matrix.ids, probe_map, is_array=matrix.format == "GEO series matrix")
    scale, some = _find_scale(name, matrix, features, unit)
    unmapped_share = _unmapped_share(some, scale, features)
    mapping = features.mapping.copy()
    if len(copies := _copies(features, matrix.values)):
        mapping.loc[copies, "how"] = "copy of an earlier row, counted once"
        matrix.values[:, copies] = np.nan
    everyone = np.arange(len(matrix.samples))
    values = rewrite(matrix.values, everyone, len(features.names), _converter(scale, features))

    notes = [*matrix.notes, *features.notes]
    if features.id_type == "transcript" and unmapped_share and unmapped_share >= MANY_UNMAPPED:
        note = f"{unmapped_share:.1%} of the reads are on transcripts that are not known, so some genes read low."
        notes.append(Caution(f"{note} The tool's table of genes, if there is one, avoids this.", "unmapped"))
    if len(empty := np.flatnonzero(is_empty(values))):
        notes.append(
            Caution(f"These samples are empty: {listing(matrix.samples[i] for i in empty)}.", "empty")
        )
    merged = len(features.kept) - len(features.names)
    receipt = Receipt(
        file=name,
        sha256=sha256,
        format=matrix.format,
        id_type=features.id_type,
        unit=scale.unit,
        unit_reason=scale.reason,
        unit_sure=scale.sure,
        rows=features.rows,
        matched=len(features.genes),
        merged=merged,
        unmatched=features.rows - merged - len(features.genes),
        unmapped_share=unmapped_share,
        notes=tuple(notes),
        mapping=mapping,
    )
    return Profiles(
        samples=tuple(matrix.samples),
        features=features.names,
        kind="probe" if features.probes else "gene",
        genes=features.genes.copy(),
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


def _read_with_digest(
    source: Source | InMemory, lone_sample: str, probe_map: ProbeMap | None
) -> tuple[Matrix, str]:
    if not isinstance(source, Source):
        matrix = read_matrix(source, lone_sample, probe_map)
        sha256 = hashlib.sha256(repr((matrix.samples, matrix.ids[0].to_pylist())).encode())
        sha256.update(matrix.values.data)
        return matrix, sha256.hexdigest()
    refused = Event()
    with ThreadPoolExecutor(1) as pool:  # hashing takes as long as reading a binary matrix
        pending = pool.submit(digest, source, refused)
        try:
            return read_matrix(source, lone_sample, probe_map), pending.result()
        finally:
            refused.set()


def _find_scale(name: str, matrix: Matrix, features: Features, unit: Unit | None) -> tuple[Scale, np.ndarray]:
    """The scale, and the few samples x measured rows that it was judged by."""
    rows = features.measured
    peaks = np.fmax.reduce(matrix.values, axis=1, where=rows, initial=-np.inf)
    if (peaks == np.inf).any():
        raise InputError(f"{name} has infinite values. Correct those cells or empty them.")
    usable = np.flatnonzero(np.isfinite(peaks) & (peaks != 0))
    if not len(usable):
        raise InputError(f"{name} holds no expression: its values are all empty or zero.", kind="empty")
    # The sample with the highest value is always looked at, so that no linear sample passes for logs.
    chosen = np.union1d(usable[:: -(-len(usable) // SAMPLES_FOR_UNIT)], [peaks.argmax()])
    some = matrix.values[chosen].compress(rows, axis=1).astype(np.float64)
    if unit:
        return impose(unit, some, features.landmarks, probes=features.probes), some
    in_name = re.search(r"(?<![a-z])(cpm|tpm|[fr]pkm)(?![a-z])", name.lower())
    stated = matrix.stated_unit or (cast(Unit, in_name[0].replace("r", "f")) if in_name else None)
    scale = recognise(
        some, features.landmarks, probes=features.probes, stated=stated, vouched=matrix.from_tool
    )
    if scale.unit != "scaled" and not scale.base and some.shape[1] > 1000 and peaks.max() > LARGEST_LOG:
        low = usable[peaks[usable] <= LARGEST_LOG]
        if logged := [matrix.samples[i] for i in low if len(np.unique(matrix.values[i])) > 100]:
            raise InputError(
                f"{name} mixes scales: {listing(logged)} look like logarithms and the other samples do not. "
                "Give all samples in one unit, or in separate files.",
                kind="mixed_units",
            )
    return scale, some


def _unmapped_share(some: np.ndarray, scale: Scale, features: Features) -> float | None:
    if features.probes or not scale.adds_up:
        return None
    totals = np.zeros(len(features.measured))
    totals[features.measured] = np.fmax(undo_log(some, scale.base) if scale.base else some, 0).sum(axis=0)
    return max(float(1 - totals[features.kept].sum() / totals.sum()), 0.0) if totals.any() else None


def _copies(features: Features, values: np.ndarray) -> np.ndarray:
    """Rows that repeat an earlier row's identifiers and all of its values."""
    rows = features.repeated
    if not len(rows):
        return rows
    keys = pd.DataFrame({i: ids.take(rows).to_pandas() for i, ids in enumerate(features.ids)})
    keys["values"] = [hashlib.sha256(values[:, row].tobytes()).digest() for row in rows]
    return rows[keys.duplicated().to_numpy()]


def _converter(scale: Scale, features: Features) -> Callable[[np.ndarray], np.ndarray]:
    """From a block of the file to linear values by feature. A gene's rows are summed, or else averaged."""
    codes, unmeasured = features.codes, np.flatnonzero(~features.measured)
    shared = np.flatnonzero(np.bincount(codes)[codes] > 1)
    shared = shared[np.argsort(codes[shared], kind="stable")]
    starts = np.flatnonzero(np.diff(codes[shared], prepend=-1))
    targets, whole = codes[shared[starts]], len(features.firsts) == len(features.measured)

    def convert(block: np.ndarray) -> np.ndarray:
        block[:, unmeasured] = np.nan
        if scale.base:
            block = undo_log(block, scale.base, offset=scale.adds_up)
        elif scale.unit == "scaled":
            block[np.isinf(block)] = np.nan
        else:
            np.maximum(block, 0, out=block)
        result = block if whole else block.take(features.firsts, axis=1)
        if len(shared):
            parts = block.take(features.kept[shared], axis=1)
            missing = np.isnan(parts)
            parts[missing] = 0
            present = np.add.reduceat(~missing, starts, axis=1, dtype=np.int32)
            sums = np.add.reduceat(parts, starts, axis=1)
            result[:, targets] = np.where(
                present, sums if scale.adds_up else sums / np.maximum(present, 1), np.nan
            )
        return result

    return convert
