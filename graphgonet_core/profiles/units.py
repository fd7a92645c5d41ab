"""Recognise what a file's numbers are.

Sums and whole numbers settle the easy cases. The rest are compared with the typical level of genes that
every tissue expresses: the spread against it gives a logarithm's base, and what is left over falls with
transcript length in TPM and FPKM but not in counts. Libraries of total RNA, as from formalin-fixed tissue,
favour long genes enough to hide that fall, so a unit that rests on it alone is called unsure.
"""

import math
from dataclasses import dataclass, replace
from typing import cast, get_args

import numpy as np

from graphgonet_core.errors import InputError
from graphgonet_core.profiles.landmarks import Landmarks
from graphgonet_core.profiles.logarithms import BASES, is_usual, undo_log
from graphgonet_core.profiles.profile import Unit

LARGEST_LOG = 40
PER_LENGTH_SLOPE = -0.4
TYPICAL_SPREAD = 1.04  # one sample varies a little more than a median of many
MOST_NEGATIVE_SHARE = 0.05  # of the total, in batch-corrected counts


@dataclass(frozen=True)
class Scale:
    """A unit, the reason for it, and the base of its logarithm if it has one."""

    unit: Unit
    reason: str
    base: float | None = None
    sure: bool = True

    @property
    def adds_up(self) -> bool:
        """Whether the values are amounts, so that a gene's is the sum of its transcripts'."""
        return not self.unit.endswith(("intensity", "scaled"))


def recognise(
    values: np.ndarray, landmarks: Landmarks, *, probes: bool, stated: Unit | None, vouched: bool
) -> Scale:
    """The unit of some samples x rows. What the headings state counts where a tool vouches for it."""
    finite = values[np.isfinite(values)]
    low, high = float(finite.min()), float(finite.max())
    if low < high and (reason := _prescaled(values, finite, landmarks, probes)):
        return Scale("scaled", reason)
    logged = low < high <= LARGEST_LOG and not _whole(finite) and not _fractions(values)
    array_base = _array_base(high) if logged else None
    if probes:
        unit: Unit = "log_intensity" if logged else "intensity"
        return Scale(unit, f"probe sets with values up to {high:,.0f}", array_base)
    if stated and vouched and not logged:
        return Scale(stated, "the tool's own column says so")
    if low > 0:
        signal = undo_log(values, array_base, offset=False) if array_base else values
        if landmarks.has_background(signal) and landmarks.fit(signal):
            return _logged(
                Scale("intensity", "even silent genes have a signal, as on a microarray"), array_base
            )
    base, base_is_sure = _base(values, landmarks) if logged else (None, True)
    scale = _logged(_linear_unit(undo_log(values, base) if base else values, landmarks, stated), base)
    if scale.sure and base_is_sure:
        return scale
    return replace(scale, reason=f"unsure: {scale.reason}", sure=False)


def impose(unit: Unit, values: np.ndarray, landmarks: Landmarks, *, probes: bool) -> Scale:
    """The user's choice of unit, unless the values rule it out."""
    if unit not in get_args(Unit):
        raise InputError(f"{unit!r} is not a unit. Choose from {', '.join(get_args(Unit))}.", kind="unit")
    high = float(np.nanmax(values))
    if not unit.startswith("log_"):
        if unit not in ("scaled", "intensity") and np.nanmin(values) < 0 and not _corrected_counts(values):
            raise InputError(f"The file has negative values, so its unit cannot be {unit}.", kind="unit")
        return Scale(unit, "chosen by you")
    if high > LARGEST_LOG:
        raise InputError(
            f"The values reach {high:,.0f}, so they are not logarithms. Choose another unit.", kind="unit"
        )
    base = _array_base(high) if probes or unit == "log_intensity" else _base(values, landmarks)[0]
    return Scale(unit, f"chosen by you; taken as {BASES[base]}", base)


def _logged(scale: Scale, base: float | None) -> Scale:
    if base is None:
        return scale
    unit = cast(Unit, f"log_{scale.unit}")
    return Scale(unit, f"{BASES[base]} scale; once undone, {scale.reason}", base, scale.sure)


def _prescaled(values: np.ndarray, finite: np.ndarray, landmarks: Landmarks, probes: bool) -> str | None:
    high = finite.max()
    if finite.min() >= 0:
        return "all values lie between 0 and 1" if high <= 1.001 and not _fractions(values) else None
    lower, middle, upper = np.percentile(finite, [5, 50, 95])
    if high > LARGEST_LOG and upper > 20:
        # Early Affymetrix software subtracted a background, and often more than the signal.
        measured = upper > -2 * lower if probes else _corrected_counts(values)
        return None if measured else "large negative values among counts, as after centring"
    if abs(finite.mean()) < 0.01 and abs(finite.std() - 1) < 0.02:
        return "standardised values, with mean 0 and standard deviation 1"
    centred = None if probes else landmarks.is_centred(values)
    if centred is None:
        centred = abs(middle) < 0.25 * (upper - lower)
    if (high > LARGEST_LOG and not _corrected_counts(values)) or (lower < 0 and centred):
        return "values centred near 0, like z-scores or log ratios"
    return None


def _corrected_counts(values: np.ndarray) -> bool:
    """Whether negative values are only zeros that batch correction has pushed a little too far."""
    negative, positive = -np.fmin(values, 0).sum(), np.fmax(values, 0).sum()
    return bool(np.nanmax(values) > LARGEST_LOG and negative < MOST_NEGATIVE_SHARE * positive)


def _array_base(highest: float) -> float:
    return 10.0 if highest < 6 else 2.0


def _base(values: np.ndarray, landmarks: Landmarks) -> tuple[float, bool]:
    """The base of sequencing data's logarithms, and whether it is beyond doubt."""
    values, misfits = values[:8], {}
    high, floor = np.nanmax(values), float(np.median(np.fmin.reduce(values, axis=1)))
    for base in BASES:
        if base == 2 or high * math.log10(base) < 12:
            linear = undo_log(values, base)
            if _counted(linear) or _is_million(_total(linear), 0.005):
                return base, True
            # log2 is by far the commonest, so another base has to fit better by a margin.
            misfits[base] = _misfit(linear, landmarks) + 0.1 * (base != 2) - 0.3 * is_usual(floor, base)
    best = min(misfits, key=misfits.__getitem__)
    return best, all(misfit > misfits[best] + 0.1 for base, misfit in misfits.items() if base != best)


def _misfit(linear: np.ndarray, landmarks: Landmarks) -> float:
    """How far values are from the usual spread, with a penalty for a total that no unit has."""
    if not (fit := landmarks.fit(linear)):
        return math.inf
    total = _total(linear) / landmarks.coverage
    per_million = 1.5e5 < total < 1.5e6
    counts = fit.slope > 2.5 * PER_LENGTH_SLOPE and 4e6 < total < 5e8
    upper_quartile = fit.slope < PER_LENGTH_SLOPE / 2 and 1e9 < total < 1e11
    return abs(math.log(fit.spread / TYPICAL_SPREAD)) + 0.25 * (not (per_million or counts or upper_quartile))


def _linear_unit(linear: np.ndarray, landmarks: Landmarks, stated: Unit | None) -> Scale:
    total = _total(linear)
    whole = _whole(linear[np.isfinite(linear)]) or _counted(linear)
    fit = None if whole and not 1e5 < total < 1.02e6 else landmarks.fit(linear)
    if whole and not (fit and fit.slope < 1.5 * PER_LENGTH_SLOPE):  # TPM may have been rounded
        return Scale("counts", "whole numbers, or mostly so")
    if fit is None:
        if stated:
            return Scale(stated, "the heading or the file's name says so")
        if _is_million(total, 0.02):
            return Scale("tpm", "samples add up to a million, as in TPM or CPM", sure=False)
        return Scale("counts", "too few familiar genes to tell; taken as normalised counts", sure=False)
    all_genes_total = total / max(landmarks.coverage, 0.01)
    if _in_steps(linear[:5, landmarks.has_length]):
        per_million = stated == "cpm" or (total < 1.5e6 and all_genes_total > 0.6e6)
        unit: Unit = "cpm" if per_million else "counts"
        return Scale(unit, "the lowest values go up in equal steps, as scaled counts of reads do")
    if all_genes_total > 3e6:
        if fit.slope < PER_LENGTH_SLOPE or total > 1e9:
            return Scale("fpkm", "a large total, and corrected for length, as in FPKM-UQ", sure=total > 1e9)
        return Scale("counts", "values rise with transcript length, as estimated or normalised counts do")
    if stated in ("cpm", "tpm", "fpkm") and (stated != "cpm" or fit.slope > 2 * PER_LENGTH_SLOPE):
        return Scale(stated, "the heading or the file's name says so")
    if fit.slope < PER_LENGTH_SLOPE:
        return _per_length_unit(linear, total, all_genes_total, fit.slope < 1.5 * PER_LENGTH_SLOPE)
    if total > 1.5e6:
        return Scale("counts", "values rise with transcript length, but their total is small", sure=False)
    unit = "cpm" if all_genes_total > 0.93e6 else "tpm"
    return Scale(unit, "values per million reads, which could be TPM, FPKM or CPM", sure=False)


def _per_length_unit(linear: np.ndarray, total: float, all_genes_total: float, clearly: bool) -> Scale:
    if _is_million(total, 0.02) or _fractions(linear):
        reason = "samples add up to a fixed total, and long genes are no higher than short ones"
        return Scale("tpm", reason, sure=clearly)
    # TPM falls short of a million only when genes have been left out.
    could_be_tpm = total < 1e6 and (all_genes_total > 1.03 * total or linear.shape[1] < 45_000)
    if not could_be_tpm:
        return Scale("fpkm", "the values are corrected for transcript length", sure=clearly)
    unit: Unit = "tpm" if all_genes_total > 0.75e6 else "fpkm"
    return Scale(unit, "the values are corrected for transcript length, as in TPM or FPKM", sure=False)


def _whole(values: np.ndarray) -> bool:
    return bool((values == np.rint(values)).mean() > 0.98)


def _counted(linear: np.ndarray) -> bool:
    """Whether small values sit on whole numbers, allowing for shared reads and for rounded logarithms."""
    small = linear[(linear > 0.5) & (linear < 20)]
    on_whole = small[np.abs(small - np.rint(small)) < 0.1]
    return len(small) >= 50 and len(on_whole) > 0.7 * len(small) and len(np.unique(np.rint(on_whole))) >= 5


def _in_steps(linear: np.ndarray) -> bool:
    """Whether low values are multiples of one read's worth. Dividing by each gene's length spoils that."""
    votes = []
    for sample in linear:
        levels, ties = np.unique(sample[sample > 0], return_counts=True)
        step = levels[ties.argmax()] if len(levels) else 1.0
        rounding = abs(math.log10(step) - round(math.log10(step))) < 0.02
        votes.append(not rounding and _counted(sample / step))
    return bool(np.mean(votes) > 0.5)


def _total(linear: np.ndarray) -> float:
    return float(np.median(np.fmax(linear, 0).sum(axis=1)))


def _is_million(total: float, tolerance: float) -> bool:
    return abs(total / 1e6 - 1) < tolerance


def _fractions(values: np.ndarray) -> bool:
    """Shares of a sample's transcripts, like RSEM's scaled estimates."""
    return values.shape[1] > 1000 and 0.3 < _total(np.abs(values)) < 1.01
