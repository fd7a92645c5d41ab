"""From a file's values to the standardised log expression that a model reads."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd

from graphgonet_core.errors import InputError
from graphgonet_core.genes.table import gene_table
from graphgonet_core.profiles import Profiles

# Expression is put on a scale where a typical anchor gene reads 1,000, before the pseudocount is added.
ANCHOR_LEVEL = 1000.0
PSEUDOCOUNT = 4.0  # unless a recipe has its own
FIT_SAMPLES = 3000  # enough to fix a median, a mean and a spread per gene
CELLS_AT_ONCE = 1_000_000
PLATFORMS = {"gene": "gene-level expression", "probe": "microarray probe sets"}


@dataclass(frozen=True)
class Normaliser:
    """Per-gene summaries of a training cohort, and the transformation that they define.

    A sample's size factor is a line in log transcript length, fitted to its log ratios to the cohort's
    median profile over stable, well-expressed "anchor" genes. The intercept removes sequencing depth and
    the slope removes any division by length, so counts, CPM, TPM and FPKM of a sample come out alike.
    Then x = (log2(value / size factor + pseudocount) - mean) / scale. No step looks at another sample.

    `table` has a row a feature: `log_length` (centred), `reference` (the median profile's log2 at an anchor,
    NaN elsewhere), `mean` and `scale`.
    """

    table: pd.DataFrame
    kind: str
    prescaled: bool
    pseudocount: float = PSEUDOCOUNT

    @property
    def features(self) -> pd.Index:
        return self.table.index

    @classmethod
    def fit(
        cls,
        profiles: Profiles,
        rows: np.ndarray | None = None,
        *,
        features: pd.Index | None = None,
        damping: float = 0.5,
        pseudocount: float = PSEUDOCOUNT,
    ) -> Self:
        """Learn from the given rows. Features that are constant or mostly missing there are left out.

        `damping` times the median standard deviation is added to each gene's own, so that the noise of a
        nearly constant gene is not blown up.
        """
        rows = np.arange(len(profiles.samples)) if rows is None else np.asarray(rows)
        rows = rows[:: -(-len(rows) // FIT_SAMPLES)]
        names = profiles.features if features is None else features
        values = _aligned(profiles, rows, profiles.features.get_indexer(names))
        usable = (np.isnan(values).mean(0) <= 0.5) & (np.fmax.reduce(values) > np.fmin.reduce(values))
        if usable.sum() < 2:
            raise InputError(
                "Hardly any gene varies between the training samples, so there is nothing to learn."
            )
        names, values = names[usable], values.compress(usable, axis=1)
        log_length = np.log2(gene_table()["length"].reindex(names if profiles.kind == "gene" else []))
        table = pd.DataFrame({"log_length": log_length - log_length.mean()}).reindex(names).fillna(0.0)
        prescaled = profiles.unit == "scaled"
        table = table.assign(reference=np.nan if prescaled else _anchor_reference(values)).astype(np.float32)
        partial = cls(table, profiles.kind, prescaled, pseudocount)
        for block in _blocks(*values.shape):
            values[block] = partial._log_expression(values[block])
        spread = np.nanstd(values, axis=0)
        scale = np.maximum(spread + damping * np.median(spread), 1e-6)
        return replace(partial, table=table.assign(mean=np.nanmean(values, axis=0), scale=scale))

    def transform(
        self, profiles: Profiles, rows: np.ndarray | None = None, *, missing: float = 0.0
    ) -> np.ndarray:
        """Samples x features, float32. A gene that a sample lacks gets `missing`; 0 is the cohort's mean."""
        self.check_platform(profiles)
        rows = np.arange(len(profiles.samples)) if rows is None else np.asarray(rows)
        columns = self.columns(profiles)
        mean, scale = self._moments
        result = np.empty((len(rows), len(columns)), np.float32)
        for block in _blocks(*result.shape):
            x = (self._log_expression(_aligned(profiles, rows[block], columns)) - mean) / scale
            result[block] = np.where(np.isfinite(x), x, missing)
        return result

    def columns(self, profiles: Profiles) -> np.ndarray:
        """Each feature's position in `profiles`, or -1. Files of one pipeline share theirs, so the last is kept."""
        known, columns = self._last[0]
        if not profiles.features.equals(known):
            columns = profiles.features.get_indexer(self.features)
            self._last[0] = profiles.features, columns
        return columns

    def for_levels(self, genes: pd.Index) -> "Normaliser":
        """One that gives log2(level + 1) of the anchors, and after them of `genes`, without standardising."""
        anchors = self.table[self.table["reference"].notna()]
        log_length = np.log2(gene_table()["length"])
        log_length -= (log_length.reindex(anchors.index) - anchors["log_length"]).median()
        others = pd.DataFrame({"log_length": log_length.reindex(genes.difference(anchors.index)).fillna(0)})
        table = pd.concat([anchors, others]).assign(mean=0, scale=1).astype(np.float32)
        return replace(self, table=table, pseudocount=1.0)

    def log2(self, standardised: np.ndarray) -> np.ndarray:
        """Undo the standardising, along the last axis."""
        mean, scale = self._moments
        return np.asarray(standardised * scale + mean)

    @cached_property
    def _last(self) -> list[tuple[pd.Index, np.ndarray]]:
        return [(self.features, np.arange(len(self.features)))]

    @cached_property
    def _anchoring(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        reference = self.table["reference"].to_numpy()
        return self.table["log_length"].to_numpy(), reference, np.flatnonzero(np.isfinite(reference))

    @cached_property
    def _moments(self) -> tuple[np.ndarray, np.ndarray]:
        return self.table["mean"].to_numpy(), self.table["scale"].to_numpy()

    def details(self) -> dict[str, Any]:
        """What, beside `table`, has to be saved: `Normaliser(table, **details)` restores it."""
        return {"kind": self.kind, "prescaled": self.prescaled, "pseudocount": self.pseudocount}

    def _log_expression(self, values: np.ndarray) -> np.ndarray:
        if self.prescaled:
            return values
        log_length, reference, anchors = self._anchoring
        at_anchors = values.take(anchors, axis=1)
        seen = at_anchors > 0
        ratio = np.log2(np.where(seen, at_anchors, 1)) - reference[anchors]
        count = np.maximum(seen.sum(1, keepdims=True, dtype=np.float32), 1)
        centre = (seen * log_length[anchors]).sum(1, keepdims=True) / count
        offset = seen * (log_length[anchors] - centre)
        slope = (offset * ratio).sum(1, keepdims=True) / ((offset**2).sum(1, keepdims=True) + 1e-3)
        level = (seen * ratio).sum(1, keepdims=True) / count
        return np.log2(
            np.maximum(values, 0) * np.exp2(slope * (centre - log_length) - level) + self.pseudocount
        )

    def check_platform(self, profiles: Profiles) -> None:
        if profiles.kind != self.kind:
            raise InputError(
                f"This file is from another platform: it holds {PLATFORMS[profiles.kind]}, and the model "
                f"was trained on {PLATFORMS[self.kind]}. Use a model trained on this platform."
            )
        if profiles.unit == "scaled" and not self.prescaled:
            raise InputError(
                f"The values look standardised or scaled ({profiles.receipt.unit_reason}), and the model "
                "needs measured expression. Give counts, CPM, TPM, FPKM or intensities, or their logs.",
                "unit",
            )
        if self.prescaled and profiles.unit != "scaled":
            raise InputError(
                "The model was trained on prescaled values, and this file holds measured expression. "
                "Scale it as the training matrix was; if it already is, set the unit to 'scaled'.",
                "unit",
            )


def _anchor_reference(values: np.ndarray) -> np.ndarray:
    """The median log2 profile at the steadier half of the better-expressed half of the genes, else NaN."""
    logs = pd.DataFrame(values[:: -(-len(values) // 500)]).where(lambda table: table > 0).pipe(np.log2)
    logs = logs.sub(logs.loc[:, logs.count() >= logs.count().median()].mean(axis=1), axis=0)
    logs = logs.fillna(logs.min().min())
    median, spread = logs.median(), logs.std()
    expressed = median >= median.median()
    reference = median.where(expressed & (spread <= spread[expressed].median()))
    return (reference - reference.mean() + np.log2(ANCHOR_LEVEL)).to_numpy()


def _aligned(profiles: Profiles, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    values = np.empty((len(rows), len(columns)), np.float32)
    for target, row in zip(values, rows, strict=True):
        profiles.values[row].take(columns, out=target, mode="wrap")
    values[:, columns < 0] = np.nan
    return values


def _blocks(rows: int, columns: int) -> Iterator[slice]:
    step = max(1, CELLS_AT_ONCE // columns)
    return (slice(start, start + step) for start in range(0, rows, step))
