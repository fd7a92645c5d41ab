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
    total,
)

Array = np.ndarray
kernel = compiled(error_model="numpy")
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
def _tanh(x: Any) -> Any:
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
    store(h, term, _tanh(own))


@kernel
def propagate(wiring: Any, parameters: Any, x: Array, pre: Array, h: Array) -> None:
    """Evaluate every term, from the leaves up."""
    for term in range(len(pre)):
        evaluate(wiring, parameters, x, pre, h, term)


@kernel
def _kth_largest(values: Array, k: int) -> Array:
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
    floor = load(_kth_largest(sizes[:groups], k), 0)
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
    threshold = _kth_largest(sizes[:most], k)[0]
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
def readout(output: Array, chosen: Array, h: Array, logits: Array) -> None:
    """logits[sample] = the sum of h * output[term] over the sample's chosen terms."""
    for sample in range(len(chosen)):
        logits[sample] = 0
        for slot in range(chosen.shape[1]):
            term, value = np.uint32(chosen[sample, slot]), h[sample, slot]
            for c in range(output.shape[1]):
                logits[sample, c] += value * output[term, c]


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


@loop_kernel
def readout_backward(
    output: Array, chosen: Array, h: Array, d_logits: Array, d_output: Array, d_h: Array
) -> None:
    d_output[:] = 0
    for sample in range(len(chosen)):
        for slot in range(chosen.shape[1]):
            term, value, back = np.uint32(chosen[sample, slot]), h[sample, slot], np.float32(0)
            for c in range(output.shape[1]):
                back += d_logits[sample, c] * output[term, c]
                d_output[term, c] += value * d_logits[sample, c]
            d_h[sample, slot] = back


@kernel
def backpropagate(
    wiring: Any,
    parameters: Any,
    x: Array,
    h: Array,
    chosen: Array,
    d_chosen: Array,
    d_pre: Array,
    gradients: Any,
) -> None:
    """Gradients of (weights, bias, mix) from those of the chosen terms' `pre`.

    Only chosen terms and their descendants are visited. `d_pre` is scratch space.
    """
    link_starts, links, child_starts, _, parent_starts, parents = wiring
    weights, bias, mix = parameters
    d_weights, d_bias, d_mix = gradients
    reached = np.zeros(len(h), np.bool_)
    for lane in range(WIDTH):
        for slot in range(chosen.shape[1]):
            term = chosen[lane, slot]
            if not reached[term]:
                reached[term] = True
                store(d_pre, term, splat(0.0))
            d_pre[term, lane] = d_chosen[lane, slot]
    d_weights[:] = 0
    d_bias[:] = 0
    d_own_mix, d_child_mix = 0.0, splat(0.0)
    for term in range(len(h) - 1, -1, -1):
        direct = load(d_pre, term) if reached[term] else splat(0.0)
        above = splat(0.0)
        for edge in range(parent_starts[term], parent_starts[term + 1]):
            if reached[parents[edge]]:
                reached[term] = True
                above = above + load(d_pre, parents[edge])
        if not reached[term]:
            continue
        value = load(h, term)
        d_child_mix = multiply_add(above, value, d_child_mix)
        delta = multiply_add(above * mix[1], 1.0 - value * value, direct)
        children = child_starts[term + 1] - child_starts[term]
        factor = np.float32(1)
        if children:
            factor = mix[0]
            store(d_pre, term, delta * (1.0 / children))  # what each child's mean receives
        if link_starts[term + 1] > link_starts[term]:
            slope = total(delta)
            d_bias[term], d_own = factor * slope, bias[term] * slope
            for link in range(link_starts[term], link_starts[term + 1]):
                slope = total(delta * load(x, links[link]))
                d_weights[link] = factor * slope
                d_own += weights[link] * slope
            if children:
                d_own_mix += d_own
    d_mix[0], d_mix[1] = d_own_mix, total(d_child_mix)


@loop_kernel
def adam(value: Array, gradient: Array, mean: Array, square: Array, unit: Array, settings: Array) -> None:
    """One AdamW step on flat arrays. The step and the bounds are in multiples of `unit`."""
    beta1, beta2, rate, epsilon, keep, low, high = settings
    one, tiny = np.float32(1), np.float32(1e-30)
    for i in range(len(value)):
        g = gradient[i]
        m = beta1 * mean[i] + (one - beta1) * g
        # An unselected term's moments would decay into denormal numbers, which are slow.
        mean[i] = m if abs(m) > tiny else np.float32(0)
        square[i] = s = beta2 * square[i] + (one - beta2) * g * g + tiny
        moved = keep * value[i] - unit[i] * rate * m / (np.sqrt(s) + epsilon)
        value[i] = min(max(moved, unit[i] * low), unit[i] * high)
