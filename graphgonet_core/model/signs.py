"""What a few genes say of an RNA-seq sample, whatever its class: its sex, its library, and whether it is tissue."""

import math
import statistics
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from graphgonet_core.genes.table import gene_table
from graphgonet_core.model.clinical import Sex
from graphgonet_core.model.normaliser import Normaliser
from graphgonet_core.profiles import Profiles

_PANELS = {
    "vessels": "CDH5 CLEC14A ADGRL4 PLVAP TIE1 ROBO4 KDR MMRN2 EMCN",
    "macrophages": "C1QA C1QB C1QC TYROBP CD163 CSF1R MS4A6A",
    # These have no poly-A tail, so only total RNA and capture libraries hold them.
    "histones": "H1-3 H1-4 H1-5 H2AC12 H2AC21 H2BC3",
    "y_genes": "RPS4Y1 DDX3Y KDM5D EIF1AY UTY USP9Y",
    "xist": "XIST",
}
FEWEST_ANCHORS = 500
SAMPLES_AT_ONCE = 128


class Signs(NamedTuple):
    """Each panel's median, where a well-expressed gene reads 1,000. NaN, where it was not measured, says nothing."""

    vessels: float = np.nan
    macrophages: float = np.nan
    histones: float = np.nan
    y_genes: float = np.nan
    xist: float = np.nan
    lost: float = np.nan  # the share of the steady, well-expressed genes that have no read

    @property
    def sex(self) -> Sex | None:
        """A man's tumour may lose its Y, but the cells around it do not; a woman's may lose XIST."""
        if self.y_genes > 150:
            return "male"
        return "female" if self.y_genes < 3 and not self.xist < 30 else None

    @property
    def lacks_vessels(self) -> bool:
        return self.vessels < 32

    @property
    def lacks_stroma(self) -> bool:
        """Every piece of tissue has vessels and macrophages. Cultured cells and organoids have neither."""
        return self.macrophages < 8 or (self.lacks_vessels and self.macrophages < 120)

    @property
    def not_poly_a(self) -> bool:
        return self.histones > 100


class SignReader:
    """Reads the panels from a sample's file, on a model's scale, whether or not the network has their genes."""

    def __init__(self, normaliser: Normaliser) -> None:
        self._normaliser: Normaliser | None = None
        self._anchors = int(normaliser.table["reference"].notna().sum())
        if normaliser.kind == "gene" and self._anchors >= FEWEST_ANCHORS:
            symbols = gene_table()["symbol"]
            symbols = symbols[symbols.isin(" ".join(_PANELS.values()).split())]
            self._normaliser = normaliser.for_levels(pd.Index(symbols.index))
            features = self._normaliser.features
            self._panels = [
                features.get_indexer(symbols.index[symbols.isin(panel.split())]) for panel in _PANELS.values()
            ]

    def read(self, profiles: Profiles, rows: np.ndarray) -> Iterator[Signs]:
        if self._normaliser is None or profiles.unit.endswith("intensity"):
            yield from [Signs()] * len(rows)
            return
        for start in range(0, len(rows), SAMPLES_AT_ONCE):
            logs = self._normaliser.transform(profiles, rows[start : start + SAMPLES_AT_ONCE], missing=np.nan)
            yield from map(self._signs, np.exp2(logs) - self._normaliser.pseudocount)

    def _signs(self, levels: np.ndarray) -> Signs:
        anchors = levels[: self._anchors]
        if (measured := np.count_nonzero(~np.isnan(anchors))) < FEWEST_ANCHORS:
            return Signs()
        medians = [_median(levels[panel].tolist()) for panel in self._panels]
        return Signs._make([*medians, np.count_nonzero(anchors < 0.01) / measured])


def _median(levels: list[float]) -> float:
    """Of the measured genes, if they are half of the panel or more."""
    measured = [level for level in levels if not math.isnan(level)]
    return statistics.median(measured) if measured and 2 * len(measured) >= len(levels) else math.nan
