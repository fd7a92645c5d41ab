"""The CPU's loops that only training runs: the readout of a batch, the backward passes and Adam."""

from typing import Any

import numpy as np

from graphgonet_core.network.kernels import Array, kernel, kth_largest, loop_kernel, tanh
from graphgonet_core.network.lanes import (
    WIDTH,
    at_least,
    larger,
    load,
    load_span,
    multiply_add,
    splat,
    store,
    store_span,
    total,
)


@kernel
def readout(output: Array, offset: Array, chosen: Array, h: Array, logits: Array) -> None:
    """logits[sample] = offset + the sum of h * output[term] over the sample's chosen terms. Lanes are outputs."""
    outputs, sums = output.shape[1], np.empty((1, WIDTH), np.float32)
    for first in range(0, outputs, WIDTH):
        for sample in range(len(chosen)):
            value = load_span(offset, first)
            for slot in range(chosen.shape[1]):
                weights = load_span(output, chosen[sample, slot] * outputs + first)
                value = multiply_add(weights, h[sample, slot], value)
            store(sums, 0, value)
            for lane in range(min(WIDTH, outputs - first)):
                logits[sample, first + lane] = sums[0, lane]


@kernel
def cross_entropy(logits: Array, targets: Array, weights: Array) -> tuple[Array, Array]:
    """`Backend.cross_entropy`, for all members."""
    members, _, outputs = logits.shape
    losses, d_logits = np.zeros(members, np.float32), np.empty_like(logits)
    for m in range(members):
        for sample in range(WIDTH):
            shift = np.float32(0 if outputs == 1 else -np.inf)
            for c in range(outputs):
                shift = max(shift, logits[m, sample, c])
            all_odds, aimed = np.exp(-shift) if outputs == 1 else np.float32(0), np.float32(0)
            for c in range(outputs):
                d_logits[m, sample, c] = odds = np.exp(logits[m, sample, c] - shift)
                all_odds += odds
                aimed += targets[m, sample, c] * logits[m, sample, c]
            losses[m] += (np.log(all_odds) + shift - aimed) * weights[m, sample]
            for c in range(outputs):
                error = d_logits[m, sample, c] / all_odds - targets[m, sample, c]
                d_logits[m, sample, c] = error * weights[m, sample]
    return losses, d_logits


@kernel
def readout_backward(
    output: Array, chosen: Array, h: Array, d_logits: Array, d_output: Array, d_offset: Array, d_h: Array
) -> None:
    outputs = output.shape[1]
    d_output[:] = 0
    d_offset[:] = 0
    d_h[:] = 0
    for first in range(0, outputs, WIDTH):
        # A span runs on into the next terms' weights, and these zeros leave them out.
        padded = np.zeros((1, WIDTH), np.float32)
        for sample in range(len(chosen)):
            for lane in range(min(WIDTH, outputs - first)):
                padded[0, lane] = d_logits[sample, first + lane]
            slopes = load(padded, 0)
            store_span(d_offset, first, load_span(d_offset, first) + slopes)
            for slot in range(chosen.shape[1]):
                at = chosen[sample, slot] * outputs + first
                d_h[sample, slot] += total(slopes * load_span(output, at))
                if h[sample, slot]:
                    store_span(d_output, at, multiply_add(slopes, h[sample, slot], load_span(d_output, at)))


@kernel
def _winners(sizes: Array, count: int) -> Array:
    """For candidates x 64 sizes: 1 for each lane's `count` largest, with ties to the first, and else 0."""
    least, room = load(kth_largest(sizes, count), 0), splat(count)
    won = np.empty_like(sizes)
    for row in range(len(sizes)):
        store(won, row, 1.0 - at_least(least, load(sizes, row)))
        room = room - load(won, row)
    for row in range(len(sizes)):
        tied = (at_least(load(sizes, row), least) - load(won, row)) * at_least(room, 1.0)
        store(won, row, load(won, row) + tied)
        room = room - tied
    return won


@kernel
def _transpose(values: Array, result: Array) -> None:
    for row in range(len(result)):
        for column in range(len(values)):
            result[row, column] = values[column, row]


@kernel
def _samples_as_lanes(values: Array) -> Array:
    result = np.empty((values.shape[1], WIDTH), np.float32)
    _transpose(values, result)
    return result


@kernel
def keep(pre: Array, count: int, h: Array) -> None:
    """`Backend.keep` for one member."""
    values = _samples_as_lanes(pre)
    won = _winners(np.abs(values), count)
    for row in range(len(values)):
        store(values, row, tanh(load(values, row)) * load(won, row))
    _transpose(values, h)


@kernel
def compete(pre: Array, d_h: Array, count: int, competition: float, d_pre: Array) -> None:
    """`Backend.compete` for one member."""
    values, slopes = _samples_as_lanes(pre), _samples_as_lanes(d_h)
    sizes = np.abs(values)
    won, h, gates = _winners(sizes, count), np.empty_like(sizes), np.empty_like(sizes)
    cut = (load(kth_largest(sizes, count), 0) + load(kth_largest(sizes, count + 1), 0)) * 0.5
    sharpness = 1.0 / multiply_add(cut, competition, 1e-6)
    all_worth, all_gates = splat(0.0), splat(0.0)
    for row in range(len(values)):
        side = tanh((load(sizes, row) - cut) * sharpness * 0.5)
        gate = multiply_add(larger(1.0 - side * side, 0.0), 0.25, 1e-12)
        store(gates, row, gate)
        store(h, row, tanh(load(values, row)))
        all_worth = multiply_add(load(slopes, row) * load(h, row), gate, all_worth)
        all_gates = all_gates + gate
    usual = all_worth / all_gates
    for row in range(len(values)):
        value, slope, activation = load(values, row), load(slopes, row), load(h, row)
        sign = at_least(value, 0.0) - at_least(0.0, value)
        trade = (slope * activation - usual) * load(gates, row) * sharpness * sign
        store(slopes, row, multiply_add(slope * (1.0 - activation * activation), load(won, row), trade))
    _transpose(slopes, d_pre)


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
def _adam(value: Array, gradient: Array, state: Array, settings: Array) -> None:
    beta1, beta2, rate, epsilon, keep, low, high = settings
    mean, square, unit = state[0], state[1], state[2]
    one, tiny = np.float32(1), np.float32(1e-30)
    for i in range(len(value)):
        g = gradient[i]
        m = beta1 * mean[i] + (one - beta1) * g
        # An unselected term's moments would decay into denormal numbers, which are slow.
        mean[i] = m if abs(m) > tiny else np.float32(0)
        square[i] = s = beta2 * square[i] + (one - beta2) * g * g + tiny
        moved = keep * value[i] - unit[i] * rate * m / (np.sqrt(s) + epsilon)
        value[i] = min(max(moved, unit[i] * low), unit[i] * high)


@kernel
def adam(values: Any, gradients: Any, states: Any, settings: Array) -> None:
    """`Backend.adam`, with flat values and gradients."""
    for part in range(len(values)):
        _adam(values[part], gradients[part], states[part], settings[part])
