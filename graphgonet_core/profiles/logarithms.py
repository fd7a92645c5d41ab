"""Undo logarithms, and take off what was added before them."""

import math

import numpy as np

BASES = {2.0: "log2", math.e: "natural log", 10.0: "log10"}
USUAL_PSEUDOCOUNTS = (
    1e-5,
    1e-4,
    1e-3,
    0.01,
    0.05,
    0.1,
    0.25,
    0.5,
    1,
    2,
    4,
    5,
    8,
    10,
    16,
    20,
    32,
    50,
    64,
    100,
)
LOWEST_VST_FLOOR = 6  # on the linear scale; pseudocounts scaled by library size stay below it
WINDOW = 0.3  # in log2 units: about as far as batch correction scatters the zeros


def undo_log(values: np.ndarray, base: float, *, offset: bool = True) -> np.ndarray:
    """Samples x rows back on the linear scale. With `offset`, less each sample's pseudocount.

    Zeros all land on one value, the floor, which gives the pseudocount away. A high floor that nobody would
    choose is that of DESeq2's vst, which maps q to (sqrt(q) / 2 + sqrt(floor + q / 4))^2.

    >>> undo_log(np.log2(np.array([[0, 0, 3, 40]]) + 0.25), 2).round(3).tolist()
    [[0.0, 0.0, 3.0, 40.0]]
    """
    logs = values * math.log2(base)
    linear = np.exp2(logs)
    if not offset:
        return linear
    many = max(values.shape[1] / 200, 2)
    floors = np.fmin.reduce(linear, axis=1, keepdims=True)
    for row in np.flatnonzero((linear == floors).sum(axis=1) < many):
        floors[row] = np.exp2(_scattered_floor(logs[row]))
        # Some pipelines take the bare logarithm and write 0 where there is none.
        if (zeros := logs[row] == 0).sum() >= 4 * many:
            linear[row, zeros] = 0
    for row in np.flatnonzero(floors > LOWEST_VST_FLOOR):
        floor, sample = floors[row, 0], linear[row]
        if not is_usual(math.log2(floor), 2):
            # Without a heap of zeros there, it is only the lowest count that a filter let through.
            is_vst = (sample <= 1.02 * floor).mean() > 0.015
            linear[row] = (
                np.maximum(sample - floor, 0) ** 2 / np.maximum(sample, floor) if is_vst else sample - 1
            )
            floors[row] = 0
    linear -= floors
    return np.maximum(linear, 0, out=linear)


def is_usual(floor: float, base: float) -> bool:
    """Whether a value, rounded to two decimals or more, is the logarithm of a pseudocount that people choose."""
    return any(abs(floor - math.log(count, base)) < 0.006 for count in USUAL_PSEUDOCOUNTS)


def _scattered_floor(logs: np.ndarray) -> np.floating | float:
    """The log2 of the pseudocount, where zeros do not share the lowest value.

    After batch correction they are a pile near the bottom. A file cut down to its expressed genes has no
    pile: its pseudocount is 1, or none if it has many negative values.
    """
    logs = np.sort(logs[np.isfinite(logs)])
    if not len(logs):
        return 0.0
    bottom = logs[len(logs) // 200]
    starts = logs[: np.searchsorted(logs, bottom + 1.5)]
    ends = np.searchsorted(logs, starts + WINDOW)
    if len(logs) >= 200 and len(starts):
        first = int(np.argmax(ends - np.arange(len(starts))))
        pile = logs[first : ends[first]]
        middle = pile[len(pile) // 2]
        nearby = np.ptp(np.searchsorted(logs, [middle + 1, middle + 2])) * WINDOW
        levels, ties = np.unique(pile, return_counts=True)
        if len(pile) > max(1.3 * nearby, len(logs) / 100):
            if ties.max() > len(pile) / 3:
                return levels[ties.argmax()]
            # A filter leaves a sharp edge with little heaped against it. Correction leaves a tail.
            if middle - logs[0] > 0.75 * WINDOW or len(pile) > 3 * nearby:
                return 0.0 if -0.5 < middle < math.log2(LOWEST_VST_FLOOR) else middle
    slightly_negative = logs[len(logs) // 50] > -0.6 and bottom > -1.2
    return 0.0 if slightly_negative else -math.inf
