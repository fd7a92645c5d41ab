"""The CPU's loops that turn rows of samples into a batch, with the genes as rows and the 64 samples as lanes.

A stretch of genes is read one sample at a time, as memory likes it, into squares of 64 samples by 64 genes.
Each square is then transposed in the cache.
"""

from typing import Any

import numpy as np
from numba import njit

from graphgonet_core.network.kernels import Array, kernel
from graphgonet_core.network.lanes import (
    TILE,
    WIDTH,
    at_least,
    larger,
    load,
    load_span,
    magnitude,
    multiply_add,
    prefetch,
    smaller,
    store,
    transpose_tile,
)

GENES_AT_ONCE = 8 * WIDTH
AHEAD = 2  # samples between the one that is read and the one that is prefetched


@njit(inline="always")
def _transpose(squares: Array, first: int, target: Array) -> None:
    """target = squares[first : first + 64].T"""
    for row in range(0, WIDTH, TILE):
        for column in range(0, WIDTH, TILE):
            transpose_tile(squares, first, row, column, target)


@njit(inline="always")
def _coming(lane: int) -> tuple[int, int]:
    """The lane to prefetch, and how many genes further on."""
    return (lane + AHEAD) % WIDTH, (lane + AHEAD) // WIDTH * GENES_AT_ONCE


@njit(inline="always")
def _log_sum(a: Any, b: Any) -> Any:
    """Within 0.025 of log2(2^a + 2^b)."""
    rest = larger(multiply_add(magnitude(a - b), -1 / 16, 1.0), 0.0)
    rest = rest * rest
    rest = rest * rest
    return multiply_add(rest, rest, larger(a, b))


@kernel
def gather(features: Array, rows: Array, noise: Array, picks: Array, scratch: Array, x: Array) -> None:
    """x[gene] = features[rows, gene] * noise[picks[gene]]. `scratch` is (2, GENES_AT_ONCE, 64)."""
    genes, squares, turned = len(x), scratch[0], scratch[1]
    for start in range(0, genes, GENES_AT_ONCE):
        stop = min(start + GENES_AT_ONCE, genes)
        for lane in range(WIDTH):
            coming, further = _coming(lane)
            for first in range(start, stop, WIDTH):
                prefetch(features, rows[coming] * genes + first + further)
                store(squares, first - start + lane, load_span(features, rows[lane] * genes + first))
        for first in range(start, stop, WIDTH):
            _transpose(squares, first - start, turned)
            for gene in range(first, min(first + WIDTH, stop)):
                store(x, gene, load(turned, gene - first) * load(noise, picks[gene]))


@kernel
def gather_augmented(
    features: Array, rows: Array, noise: Array, picks: Array, tables: Any, draw: Any, scratch: Array, x: Array
) -> None:
    """As `gather`, with each sample changed as a `Draw` says."""
    scale, all_ceilings, all_shifts, scatter, floor = tables
    ceilings, hosts, levels, shifts, amounts = draw
    spread, faintest = load(levels, 2), load(levels, 3)
    genes, squares, turned = len(x), scratch[0], scratch[1]
    # Most amounts are 0, so each lane lists the others.
    used, counts = np.empty((WIDTH, len(shifts)), np.uint32), np.zeros(WIDTH, np.int64)
    for lane in range(WIDTH):
        for k in range(len(shifts)):
            used[lane, counts[lane]] = k
            counts[lane] += amounts[k, lane] != 0
    for start in range(0, genes, GENES_AT_ONCE):
        stop = min(start + GENES_AT_ONCE, genes)
        for lane in range(WIDTH):
            coming, further = _coming(lane)
            for first in range(start, stop, WIDTH):
                prefetch(features, rows[coming] * genes + first + further)
                prefetch(features, hosts[coming] * genes + first + further)
                prefetch(all_ceilings, ceilings[coming] * genes + first + further)
                unit, own = load_span(scale, first), load_span(features, rows[lane] * genes + first)
                own = smaller(own, load_span(all_ceilings, ceilings[lane] * genes + first))
                own = multiply_add(own, unit, levels[0, lane])
                host = multiply_add(load_span(features, hosts[lane] * genes + first), unit, levels[1, lane])
                value = _log_sum(own, host)
                for slot in range(counts[lane]):
                    k = used[lane, slot]
                    shift = load_span(all_shifts, shifts[k] * genes + first)
                    value = multiply_add(shift, amounts[k, lane], value)
                store(squares, first - start + lane, value)
        for first in range(start, stop, WIDTH):
            _transpose(squares, first - start, turned)
            for gene in range(first, min(first + WIDTH, stop)):
                value = multiply_add(load(scatter, picks[gene]), spread, load(turned, gene - first))
                above = value - floor[gene]
                value = multiply_add(above, at_least(above, faintest), floor[gene])
                store(x, gene, value * (np.float32(1) / scale[gene]) * load(noise, picks[gene]))
