"""The CPU's loops that turn rows of samples into a batch, with the genes as rows and the 64 samples as lanes."""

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
    magnitude,
    multiply_add,
    smaller,
    store,
    transpose_tile,
)

GENES_AT_ONCE = 64 * TILE


@njit(inline="always")
def _transpose(features: Array, rows: Array, start: int, stop: int, target: Array) -> None:
    """target[gene - start] = features[rows, gene], for the genes from `start` to `stop`."""
    offsets, tiled = rows * features.shape[1] + start, (stop - start) // TILE * TILE
    # Sixteen rows at a time: the processor prefetches that many streams, but not 64.
    for lane in range(0, WIDTH, TILE):
        for column in range(0, tiled, TILE):
            transpose_tile(features, offsets, column, target, lane)
    for gene in range(start + tiled, stop):
        for lane in range(WIDTH):
            target[gene - start, lane] = features[rows[lane], gene]


@njit(inline="always")
def _log_sum(a: Any, b: Any) -> Any:
    """Within 0.025 of log2(2^a + 2^b)."""
    rest = larger(multiply_add(magnitude(a - b), -1 / 16, 1.0), 0.0)
    rest = rest * rest
    rest = rest * rest
    return multiply_add(rest, rest, larger(a, b))


@kernel
def gather(features: Array, rows: Array, noise: Array, picks: Array, x: Array) -> None:
    """x[gene] = features[rows, gene] * noise[picks[gene]]."""
    for start in range(0, len(x), GENES_AT_ONCE):
        stop = min(start + GENES_AT_ONCE, len(x))
        _transpose(features, rows, start, stop, x[start:])
        for gene in range(start, stop):
            store(x, gene, load(x, gene) * load(noise, picks[gene]))


@kernel
def gather_augmented(
    features: Array, rows: Array, noise: Array, picks: Array, tables: Any, draw: Any, scratch: Array, x: Array
) -> None:
    """As `gather`, with each sample changed as a `Draw` says."""
    scale, all_ceilings, all_shifts, scatter, floor = tables
    ceilings, hosts, levels, shifts, amounts = draw
    own_level, host_level = load(levels, 0), load(levels, 1)
    spread, faintest = load(levels, 2), load(levels, 3)
    ceiling, host = scratch[0], scratch[1]
    for start in range(0, len(x), GENES_AT_ONCE):
        stop = min(start + GENES_AT_ONCE, len(x))
        _transpose(features, rows, start, stop, x[start:])
        _transpose(features, hosts, start, stop, host)
        _transpose(all_ceilings, ceilings, start, stop, ceiling)
        for gene in range(start, stop):
            own = multiply_add(smaller(load(x, gene), load(ceiling, gene - start)), scale[gene], own_level)
            value = _log_sum(own, multiply_add(load(host, gene - start), scale[gene], host_level))
            for k in range(len(shifts)):
                value = multiply_add(load(amounts, k), all_shifts[shifts[k], gene], value)
            above = multiply_add(load(scatter, picks[gene]), spread, value) - floor[gene]
            value = multiply_add(above, at_least(above, faintest), floor[gene])
            store(x, gene, value * (np.float32(1) / scale[gene]) * load(noise, picks[gene]))
