"""Recognise what a file's numbers are, and undo logarithms.

Sums and whole numbers settle the easy cases. The rest are compared with the typical level of genes that
every tissue expresses: the spread against it gives a logarithm's base, and what is left over falls with
transcript length in TPM and FPKM but not in counts.
"""

import math
from dataclasses import dataclass
from functools import cache
from typing import cast, get_args

import numpy as np
import pyarrow.parquet as pq

from graphgonet_core.errors import InputError
from graphgonet_core.genes.table import gene_table
from graphgonet_core.locations import KNOWLEDGE
from graphgonet_core.profiles.profile import Unit

LARGEST_LOG = 40
FEWEST_LANDMARKS = 150
PER_LENGTH_SLOPE = -0.4  # counts lie near 0, TPM and FPKM near -1
TYPICAL_SPREAD = 1.04  # one sample varies a little more than a median of many
_BASES = {2.0: "log2", math.e: "natural log", 10.0: "log10"}


@dataclass(frozen=True)
class Scale:
    """A unit, the reason for it, and the base of its logarithm if it has one."""

    unit: Unit
    reason: str
    base: float | None = None


@cache
def _typical() -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """By row of `gene_table`, with a last row for no gene: log2 CPM, whether it is steady, log2 length."""
    table = pq.ParquetFile(KNOWLEDGE / "typical_expression.parquet").read()
    rows = gene_table().index.get_indexer(table["entrez_id"].to_numpy())
    level, steady = np.full(len(gene_table()) + 1, np.nan), np.zeros(len(gene_table()) + 1, dtype=bool)
    level[rows], steady[rows] = table["log2_cpm"].to_numpy(), table["steady"].to_numpy()
    length = np.log2(np.append(gene_table()["length"].to_numpy(), np.nan))
    return level, steady & np.isfinite(length), length


class _Evidence:
    """Measurements on a few samples x rows, where `genes` gives each row's place in `gene_table`."""

    def __init__(self, values: np.ndarray, genes: np.ndarray) -> None:
        level, steady, length = _typical()
        self.values = values
        self.finite = values[np.isfinite(values)]
        self.low, self.high = float(self.finite.min()), float(self.finite.max())
        self.landmarks, self._owner = np.unique(genes[steady[genes]], return_inverse=True)
        self._columns = np.flatnonzero(steady[genes])
        self._level, self._length = level[self.landmarks], length[self.landmarks]
        self._levels = level[genes]
        self._silent = self._levels < -3
        # A file cut down to its expressed genes has few of the silent ones, and no zeros either.
        self._unfiltered = self._silent.sum() / (level < -3).sum() > 0.3 * len(self.landmarks) / steady.sum()
        # The share of a typical sample's reads that falls on the file's genes.
        self.coverage = float(np.nansum(2 ** level[np.unique(genes)]) / np.nansum(2**level))

    def fit(self, linear: np.ndarray) -> tuple[float, float] | None:
        """The spread of log expression against the typical, and its slope on log length.

        None when the file has too few steady genes, or is too unlike human tissue, to tell.
        """
        fits = []
        for sample in linear:
            summed = np.bincount(self._owner, np.nan_to_num(sample[self._columns]), len(self.landmarks))
            seen = summed > 0
            if seen.sum() >= FEWEST_LANDMARKS:
                covariance = np.cov([np.log2(summed[seen]), self._level[seen], self._length[seen]])
                slopes = np.linalg.solve(covariance[1:, 1:], covariance[1:, 0])
                explained = slopes @ covariance[1:, 0]
                if slopes[0] > 0 and explained > 0.06 * covariance[0, 0] > 0:
                    # Noise shrinks a slope and widens a standard deviation; this lies between the two.
                    spread = slopes[0] * (covariance[0, 0] / explained) ** 0.25
                    fits.append((spread, slopes[1] / slopes[0]))
        return tuple(np.median(fits, axis=0)) if len(fits) > len(linear) / 2 else None

    def is_centred(self) -> bool | None:
        """Whether genes have lost their own levels, as in z-scores. None with too few genes to tell."""
        votes = []
        for sample in self.values:
            seen = np.isfinite(sample + self._levels)
            expressed = sample[seen & (self._levels > 4)]
            if len(expressed) >= FEWEST_LANDMARKS / 3 and np.ptp(expressed):
                likeness = np.corrcoef(sample[seen], self._levels[seen])[0, 1]
                votes.append(likeness < 0.5 and np.median(expressed) < 2)
        return bool(np.mean(votes) > 0.5) if votes else None

    def has_background(self) -> bool:
        """Whether genes that are switched off all have a signal of their own, as on a microarray."""
        silent = self.values[:, self._silent]
        if self.low <= 0 or not self._unfiltered or np.isfinite(silent).sum() < 100 * len(silent):
            return False
        return float((silent == np.fmin.reduce(silent, axis=1, keepdims=True)).mean()) < 0.02


def recognise(
    values: np.ndarray, genes: np.ndarray, *, probes: bool, stated: Unit | None, vouched: bool
) -> Scale:
    """The unit of some samples x rows. What the headings state counts where a tool vouches for it."""
    evidence = _Evidence(values, genes)
    if reason := _prescaled(evidence, probes):
        return Scale("scaled", reason)
    logged = (
        evidence.low < evidence.high <= LARGEST_LOG and not _whole(evidence.finite) and not _fractions(values)
    )
    if probes:
        unit: Unit = "log_intensity" if logged else "intensity"
        return Scale(
            unit,
            f"probe sets with values up to {evidence.high:,.0f}",
            _base(evidence, True) if logged else None,
        )
    if stated and vouched and not logged:
        return Scale(stated, "the tool's own column says so")
    background = evidence.has_background()
    base = _base(evidence, background) if logged else None
    linear = undo_log(values, base) if base else values
    fit = evidence.fit(linear)
    if fit and background:
        unit, reason = "intensity", "even silent genes have a signal, as on a microarray"
    else:
        unit, reason = _linear_unit(linear, fit[1] if fit else None, evidence.coverage, stated)
    if base:
        return Scale(cast(Unit, f"log_{unit}"), f"{_BASES[base]} scale; once undone, {reason}", base)
    return Scale(unit, reason)


def impose(unit: Unit, values: np.ndarray, genes: np.ndarray, *, probes: bool) -> Scale:
    """The user's choice of unit, unless the values rule it out."""
    if unit not in get_args(Unit):
        raise InputError(f"{unit!r} is not a unit. Choose from {', '.join(get_args(Unit))}.")
    evidence = _Evidence(values, genes)
    if not unit.startswith("log_"):
        return Scale(unit, "chosen by you")
    if evidence.high > LARGEST_LOG:
        raise InputError(
            f"The values reach {evidence.high:,.0f}, so they are not logarithms. Choose another unit."
        )
    base = _base(evidence, probes or unit == "log_intensity")
    return Scale(unit, f"chosen by you; taken as {_BASES[base]}", base)


def undo_log(values: np.ndarray, base: float, *, offset: bool = True) -> np.ndarray:
    """Samples x rows back on the linear scale, less each sample's pseudocount.

    Zeros all land on a sample's lowest value, which gives the pseudocount away. Without such a floor
    it is 1, or nothing if there are negative values.

    >>> undo_log(np.log2(np.array([[0, 0, 3, 40]]) + 0.25), 2).round(3).tolist()
    [[0.0, 0.0, 3.0, 40.0]]
    """
    linear = np.exp2(values * math.log2(base))
    if offset:
        floor = np.fmin.reduce(linear, axis=1, keepdims=True)
        many = max(values.shape[1] / 200, 2)
        tied = (linear == floor).sum(axis=1, keepdims=True) >= many
        zeros = values == 0
        # Some pipelines take the bare logarithm and write 0 where there is none.
        linear[zeros & ~tied & (zeros.sum(axis=1, keepdims=True) >= 4 * many)] = 0
        linear -= np.where(tied, floor, floor >= 1)
    return np.maximum(linear, 0, out=linear)


def _prescaled(evidence: _Evidence, probes: bool) -> str | None:
    values, finite = evidence.values, evidence.finite
    if evidence.low == evidence.high:
        return None
    if evidence.low >= 0:
        return "all values lie between 0 and 1" if evidence.high <= 1.001 and not _fractions(values) else None
    lower, middle, upper = np.percentile(finite, [5, 50, 95])
    if evidence.high > LARGEST_LOG and upper > 20:
        # Early Affymetrix software subtracted a background, and often more than the signal.
        return (
            None
            if probes and upper > -2 * lower
            else "negative values among counts, as after batch correction"
        )
    if abs(finite.mean()) < 0.01 and abs(finite.std() - 1) < 0.02:
        return "standardised values, with mean 0 and standard deviation 1"
    centred = None if probes else evidence.is_centred()
    if centred is None:
        centred = abs(middle) < 0.25 * (upper - lower)
    if evidence.high > LARGEST_LOG or (lower < 0 and centred):
        return "values centred near 0, like z-scores or log ratios"
    return None


def _base(evidence: _Evidence, intensities: bool) -> float:
    if intensities:
        return 10.0 if evidence.high < 6 else 2.0
    linear = {
        base: undo_log(evidence.values[:8], base)
        for base in _BASES
        if base == 2 or evidence.high * math.log10(base) < 12
    }
    for base, values in linear.items():
        if _counted(values) or _is_million(_total(values), 0.005):
            return base
    # log2 is by far the commonest, so another base has to fit better by a margin.
    misfits = {base: _misfit(evidence, values) + 0.08 * (base != 2) for base, values in linear.items()}
    return min(misfits, key=misfits.__getitem__)


def _misfit(evidence: _Evidence, linear: np.ndarray) -> float:
    """How far values are from the usual spread, with a penalty for a total that no unit has."""
    if not (fit := evidence.fit(linear)):
        return math.inf
    spread, slope = fit
    total = _total(linear) / evidence.coverage
    counts = slope > 2.5 * PER_LENGTH_SLOPE and 3e5 < total < 5e8
    rates = slope < PER_LENGTH_SLOPE / 2 and (1e5 < total < 2e6 or 1e9 < total < 1e11)  # the latter FPKM-UQ
    return abs(math.log(spread / TYPICAL_SPREAD)) + 0.25 * (not counts and not rates)


def _linear_unit(
    linear: np.ndarray, slope: float | None, coverage: float, stated: Unit | None
) -> tuple[Unit, str]:
    total = _total(linear)
    million = _is_million(total, 0.02)
    rounded_rates = slope is not None and slope < 1.5 * PER_LENGTH_SLOPE and total < 1.02e6
    if (_counted(linear) or _whole(linear[np.isfinite(linear)])) and not rounded_rates:
        return "counts", "whole numbers, or mostly so"
    if slope is None:
        if stated:
            return stated, "the heading or the file's name says so"
        if million:
            return "tpm", "samples add up to a million; too few familiar genes to tell TPM from CPM"
        return "counts", "too few familiar genes to tell; taken as normalised counts"
    whole_total = total / max(coverage, 0.01)
    if slope < PER_LENGTH_SLOPE:
        if million or _fractions(linear):
            return "tpm", "samples add up to a fixed total, and long genes are no higher than short ones"
        # TPM falls short of a million only when genes have been left out.
        partial = coverage < 0.97 or linear.shape[1] < 22_000
        guess: Unit = "tpm" if partial and whole_total > 0.75e6 and total < 1e6 else "fpkm"
        return stated if stated in (
            "tpm",
            "fpkm",
        ) else guess, "the values are corrected for transcript length"
    if million or (total < 1.3e6 and whole_total > 0.6e6):
        return "cpm", "samples add up to about a million, and values rise with transcript length"
    return "counts", "values rise with transcript length, as estimated or normalised counts do"


def _whole(values: np.ndarray) -> bool:
    return bool((values == np.rint(values)).mean() > 0.98)


def _counted(linear: np.ndarray) -> bool:
    """Whether small values sit on whole numbers, allowing for shared reads and for rounded logarithms."""
    small = linear[(linear > 0.5) & (linear < 20)]
    return len(small) >= 50 and bool((np.abs(small - np.rint(small)) < 0.1).mean() > 0.7)


def _total(linear: np.ndarray) -> float:
    return float(np.median(np.nansum(linear, axis=1)))


def _is_million(total: float, tolerance: float) -> bool:
    return abs(total / 1e6 - 1) < tolerance


def _fractions(values: np.ndarray) -> bool:
    """Shares of a sample's transcripts, like RSEM's scaled estimates."""
    return values.shape[1] > 1000 and 0.3 < _total(np.abs(values)) < 1.01
