"""Compare a file's values with the typical level of each gene in human tissue."""

from functools import cache
from typing import NamedTuple

import numpy as np
import pyarrow.parquet as pq

from graphgonet_core.genes.table import gene_table
from graphgonet_core.locations import KNOWLEDGE

FEWEST_LANDMARKS = 150
SILENT_LEVEL = -3  # log2 CPM


class Fit(NamedTuple):
    """Log expression against the typical level of genes that every tissue expresses."""

    spread: float  # near 1, unless a logarithm was undone in the wrong base
    slope: float  # on log transcript length: near 0 for counts, and near -1 for TPM and FPKM


@cache
def _typical() -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """By row of `gene_table`, with a last row for no gene: log2 CPM, whether it is steady, log2 length."""
    table = pq.ParquetFile(KNOWLEDGE / "typical_expression.parquet").read()
    rows = gene_table().index.get_indexer(table["entrez_id"].to_numpy())
    level, steady = np.full(len(gene_table()) + 1, np.nan), np.zeros(len(gene_table()) + 1, dtype=bool)
    level[rows], steady[rows] = table["log2_cpm"].to_numpy(), table["steady"].to_numpy()
    length = np.log2(np.append(gene_table()["length"].to_numpy(), np.nan))
    return level, steady & np.isfinite(length), length


class Landmarks:
    """What is typical of a file's rows, where `genes` gives each row's place in `gene_table`.

    Its methods take a few samples x those rows.
    """

    def __init__(self, genes: np.ndarray) -> None:
        level, steady, length = _typical()
        landmarks, self._owner = np.unique(genes[steady[genes]], return_inverse=True)
        self._columns = np.flatnonzero(steady[genes])
        self._level, self._length = level[landmarks], length[landmarks]
        self._levels = level[genes]
        self.has_length = np.isfinite(length[genes])
        self._silent = np.flatnonzero(self._levels < SILENT_LEVEL)
        # A file cut down to its expressed genes has few of the silent ones, and no zeros either.
        silent_share = len(self._silent) / (level < SILENT_LEVEL).sum()
        self._unfiltered = silent_share > 0.3 * len(landmarks) / steady.sum()
        # The share of a typical sample's reads that falls on the file's genes.
        self.coverage = float(np.nansum(2 ** level[np.unique(genes)]) / np.nansum(2**level))

    def fit(self, linear: np.ndarray) -> Fit | None:
        """None when the file has too few steady genes, or is too unlike human tissue, to tell."""
        fits = []
        for sample in linear:
            summed = np.bincount(self._owner, np.fmax(sample[self._columns], 0), len(self._level))
            seen = summed > 0
            if seen.sum() >= FEWEST_LANDMARKS:
                covariance = np.cov([np.log2(summed[seen]), self._level[seen], self._length[seen]])
                slopes = np.linalg.solve(covariance[1:, 1:], covariance[1:, 0])
                explained = slopes @ covariance[1:, 0]
                if slopes[0] > 0 and explained > 0.06 * covariance[0, 0] > 0:
                    # Noise shrinks a slope and widens a standard deviation; this lies between the two.
                    spread = slopes[0] * (covariance[0, 0] / explained) ** 0.25
                    fits.append((spread, slopes[1] / slopes[0]))
        return Fit(*np.median(fits, axis=0)) if len(fits) > len(linear) / 2 else None

    def is_centred(self, values: np.ndarray) -> bool | None:
        """Whether genes have lost their own levels, as in z-scores. None with too few genes to tell."""
        votes = []
        for sample in values:
            seen = np.isfinite(sample + self._levels)
            expressed = sample[seen & (self._levels > 4)]
            if len(expressed) >= FEWEST_LANDMARKS / 3 and np.ptp(expressed):
                likeness = np.corrcoef(sample[seen], self._levels[seen])[0, 1]
                votes.append(likeness < 0.5 and np.median(expressed) < 2)
        return bool(np.mean(votes) > 0.5) if votes else None

    def has_background(self, linear: np.ndarray) -> bool:
        """Whether genes that are switched off all have a signal of their own, as on a microarray.

        So they have in batch-corrected vst. But sequencing follows the typical levels far more closely, and
        its silent genes lie closer together and further below the rest.
        """
        silent = linear[:, self._silent]
        if not self._unfiltered or np.isfinite(silent).sum() < 100 * len(silent) or (silent <= 0).any():
            return False
        if (silent == np.fmin.reduce(silent, axis=1, keepdims=True)).mean() >= 0.02:
            return False
        fit = self.fit(linear)
        if fit and fit.slope > -0.5 and np.median(rank_correlations(linear, self._levels)) > 0.76:
            return False
        low, middle = np.median(np.log2(np.nanpercentile(silent, [10, 50], axis=1)), axis=1)
        high = np.nanmedian(linear[:, self._levels > 5])
        return not (middle - low < 0.25 and high > 2 ** (middle + 4))


def typical_levels(genes: np.ndarray) -> np.ndarray:
    """The log2 CPM of these rows of `gene_table` in a typical tissue, or NaN."""
    return _typical()[0][genes]


def rank_correlations(values: np.ndarray, levels: np.ndarray) -> np.ndarray:
    """How well each sample follows the order of `levels`. NaN where the genes are too few or too much alike."""
    result = np.full(len(values), np.nan)
    for row, sample in enumerate(values):
        seen = np.isfinite(sample) & np.isfinite(levels)
        if seen.sum() >= FEWEST_LANDMARKS and levels[seen].std() > 1 and np.ptp(sample[seen]):
            result[row] = np.corrcoef(_ranks(sample[seen]), _ranks(levels[seen]))[0, 1]
    return result


def _ranks(values: np.ndarray) -> np.ndarray:
    """Equal values share their mean rank."""
    _, level, ties = np.unique(values, return_inverse=True, return_counts=True)
    return (np.cumsum(ties) - ties / 2)[level]
