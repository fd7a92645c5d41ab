"""The network's heavy loops for the CPU. Genes and terms are rows; a row's 64 lanes are contiguous.

In training the lanes are the samples of a batch. In prediction they are members of the ensemble, which
see one sample. `load` serves both, so `propagate` is written once.
"""

from typing import Any

import numpy as np
from numba import njit
from numba.cpython.unsafe.numbers import trailing_zeros

from graphgonet_core.compilation import compiled
from graphgonet_core.network.lanes import (
    WIDTH,
    at_least,
    at_least_bits,
    larger,
    load,
    magnitude,
    multiply_add,
    smaller,
    splat,
    store,
)

Array = np.ndarray
kernel = compiled(error_model="numpy")
# For loops that allocate nothing. numba would count references to the arrays at every term, which doubles the time.
bare_kernel = compiled(error_model="numpy", _nrt=False)
# For plain loops, which only vectorise if sums may be reordered.
loop_kernel = compiled(error_model="numpy", fastmath={"reassoc", "contract", "nsz"})


def _tanh_fraction(depth: int) -> Array:
    """Coefficients in x^2, highest first, of Lambert's continued fraction for tanh(x) / x."""
    above, below = np.poly1d([0.0]), np.poly1d([1.0])
    for odd in range(2 * depth - 1, 1, -2):
        above, below = np.poly1d([1.0, 0.0]) * below, odd * below + above
    pair = np.stack([below.coeffs, (below + above).coeffs])
    return (pair / pair[1, -1]).astype(np.float32)


_NUMERATOR, _DENOMINATOR = (tuple(row) for row in _tanh_fraction(15))


@njit(inline="always")
def tanh(x: Any) -> Any:
    """Within 5e-7 of tanh everywhere."""
    x = larger(smaller(x, 8.0), -8.0)
    square, above, below = x * x, splat(_NUMERATOR[0]), splat(_DENOMINATOR[0])
    for power in range(1, len(_NUMERATOR)):
        above = multiply_add(above, square, _NUMERATOR[power])
        below = multiply_add(below, square, _DENOMINATOR[power])
    return x * above / below


@njit(inline="always")
def evaluate(wiring: Any, parameters: Any, x: Array, pre: Array, h: Array, term: int) -> None:
    """Equations 1 to 3: a term's value before tanh (`pre`) and after it (`h`), given its children's.

    A term's gene weights are `weights` times its `gain`, which lets a saved model keep them as bytes.
    """
    link_starts, links, child_starts, children = wiring[:4]
    weights, gain, bias, mix = parameters
    own = splat(0.0)
    if link_starts[term + 1] > link_starts[term]:
        for link in range(link_starts[term], link_starts[term + 1]):
            own = multiply_add(load(weights, link), load(x, links[link]), own)
        own = multiply_add(own, load(gain, term), load(bias, term))
    first, last = child_starts[term], child_starts[term + 1]
    if last > first:
        below = splat(0.0)
        for edge in range(first, last):
            below = below + load(h, children[edge])
        own = multiply_add(load(mix, 0), own, load(mix, 1) * below * (1.0 / (last - first)))
    store(pre, term, own)
    store(h, term, tanh(own))


@bare_kernel
def propagate(wiring: Any, parameters: Any, x: Array, pre: Array, h: Array) -> None:
    """Evaluate every term, from the leaves up."""
    for term in range(len(pre)):
        evaluate(wiring, parameters, x, pre, h, term)


@kernel
def kth_largest(values: Array, k: int) -> Array:
    """Each lane's k-th largest of non-negative values, found bit by bit: such floats order like their bits."""
    result = np.zeros((1, WIDTH), np.float32)
    reached = np.empty((1, WIDTH), np.float32)
    bits = result.view(np.int32)[0]
    for shift in range(30, -1, -1):
        for lane in range(WIDTH):
            bits[lane] |= 1 << shift
        trial, count = load(result, 0), splat(0.0)
        for row in range(len(values)):
            count = count + at_least(load(values, row), trial)
        store(reached, 0, count)
        for lane in range(WIDTH):
            bits[lane] ^= (reached[0, lane] < k) << shift
    return result


@kernel
def select(pre: Array, scratch: Array, chosen: Array, values: Array) -> None:
    """Each lane's terms of largest |pre|, in order of index, and their `pre`. Ties go to the lower index."""
    terms, k = len(pre), chosen.shape[1]
    # The k-th largest of some groups' maxima is a floor that few terms beyond the best k reach.
    groups = min(terms, 3 * k)
    sizes = scratch[0].view(np.float32)
    sizes[:groups] = 0
    for start in range(0, terms, groups):
        for group in range(min(groups, terms - start)):
            store(sizes, group, larger(magnitude(load(pre, start + group)), load(sizes, group)))
    floor = load(kth_largest(sizes[:groups], k), 0)
    candidates, counts = scratch[1], np.zeros(WIDTH, np.int64)
    for term in range(terms):
        lanes = at_least_bits(magnitude(load(pre, term)), floor)
        while lanes:
            lane = trailing_zeros(lanes)
            lanes &= lanes - np.uint64(1)
            candidates[counts[lane], lane] = term
            sizes[counts[lane], lane] = abs(pre[term, lane])
            counts[lane] += 1
    most = counts.max()
    for lane in range(WIDTH):
        sizes[counts[lane] : most, lane] = 0
    threshold = kth_largest(sizes[:most], k)[0]
    chosen[:] = 0  # a lane of NaN has no candidates, and must still name real terms
    for lane in range(WIDTH):
        ties, slot = k, 0
        for row in range(counts[lane]):
            ties -= sizes[row, lane] > threshold[lane]
        for row in range(counts[lane]):
            tied = sizes[row, lane] == threshold[lane]
            if sizes[row, lane] > threshold[lane] or (tied and ties > 0):
                chosen[lane, slot] = candidates[row, lane]
                ties -= tied
                slot += 1
        for slot in range(k):
            values[lane, slot] = pre[chosen[lane, slot], lane]


@loop_kernel
def ensemble_readout(output: Array, terms: Array, factors: Array, logits: Array) -> None:
    """Add to logits[member] the sum of factors * output[member, term] over its kept terms."""
    for member in range(len(terms)):
        for slot in range(terms.shape[1]):
            term, factor = np.uint32(terms[member, slot]), factors[member, slot]
            for c in range(output.shape[2]):
                logits[member, c] += factor * output[member, term, c]


@loop_kernel
def output_weights(output: Array, terms: Array, combination: Array, weights: Array) -> None:
    """weights[member, slot] = output[member, term] · combination, for each kept term."""
    for member in range(len(terms)):
        for slot in range(terms.shape[1]):
            term, weight = np.uint32(terms[member, slot]), 0.0
            for c in range(output.shape[2]):
                weight += combination[c] * output[member, term, c]
            weights[member, slot] = weight
