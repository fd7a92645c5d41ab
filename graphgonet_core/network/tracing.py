"""From a few terms back to the genes behind them, for one sample. Only their descendants are evaluated."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from graphgonet_core.network.ensemble import Ensemble, Selection
from graphgonet_core.network.kernels import Array, evaluate, kernel
from graphgonet_core.network.lanes import WIDTH, larger, load, magnitude, store, total


class Trace(NamedTuple):
    """What goes into some terms before tanh, averaged over the members that kept the term (else over all).

    A child hands on the fraction tanh(pre) / pre of all that it receives, so `weights * x[features]` and the
    biases' parts add up exactly.
    """

    features: np.ndarray  # the positions of the features at or below any of the terms
    weights: np.ndarray  # terms x those features: each one's weight, through all paths
    children: np.ndarray  # terms x all terms: each child's part


def trace(
    ensemble: Ensemble, x: np.ndarray, selection: Selection, terms: Sequence[int] | np.ndarray
) -> Trace:
    """Trace `terms`, which are positions in the graph, for the standardised sample `x`."""
    terms, graph = np.asarray(terms, np.int64), ensemble.graph
    chose = (selection.terms.T[:, None] == terms[:, None]).any(axis=0)  # terms x members
    chose |= ~chose.any(axis=1, keepdims=True)
    lanes = np.zeros((len(terms), len(ensemble.blocks) * WIDTH), np.float32)
    lanes[:, : len(ensemble)] = chose / chose.sum(axis=1, keepdims=True)
    below, features, columns = _reach(ensemble.wiring, terms, len(graph), len(x))
    weights = np.zeros((len(terms), len(features)), np.float32)
    children = np.zeros((len(terms), len(graph)), np.float32)
    for number, block in enumerate(ensemble.blocks):
        own_lanes = np.ascontiguousarray(lanes[:, number * WIDTH : (number + 1) * WIDTH])
        _trace(ensemble.wiring, block, x, terms, own_lanes, below, columns, weights, children)
    return Trace(features, weights, children)


@kernel
def _reach(wiring: Any, tops: Array, terms: int, inputs: int) -> tuple[Array, Array, Array]:
    """The terms at or below `tops`, their features, and for every feature its place among those."""
    link_starts, links, child_starts, children = wiring[:4]
    reached, used = np.zeros(terms, np.bool_), np.zeros(inputs, np.bool_)
    reached[tops] = True
    for term in range(terms - 1, -1, -1):
        if reached[term]:
            for edge in range(child_starts[term], child_starts[term + 1]):
                reached[children[edge]] = True
            for link in range(link_starts[term], link_starts[term + 1]):
                used[links[link]] = True
    return np.flatnonzero(reached), np.flatnonzero(used), np.cumsum(used) - 1


@kernel
def _trace(
    wiring: Any,
    parameters: Any,
    x: Array,
    tops: Array,
    lanes: Array,
    below: Array,
    columns: Array,
    gene_weights: Array,
    child_parts: Array,
) -> None:
    """Add one block of members, each weighted by its lane, to a `Trace`'s arrays."""
    link_starts, links, child_starts, children = wiring[:4]
    weights, gain, _, mix = parameters
    scratch = np.empty((3, len(gain), WIDTH), np.float32)
    pre, h, factors = scratch[0], scratch[1], scratch[2]  # unpacking would hide that they are contiguous
    for term in below:
        evaluate(wiring, parameters, x, pre, h, term)
    for row, top in enumerate(tops):
        reached = np.zeros(len(gain), np.bool_)
        reached[top], factors[top] = True, lanes[row]
        for term in below[::-1]:
            if not reached[term]:
                continue
            factor = load(factors, term)
            if term != top:
                factor = factor * magnitude(load(h, term)) / larger(magnitude(load(pre, term)), 1e-20)
            first, last = child_starts[term], child_starts[term + 1]
            if last > first:
                passed = factor * load(mix, 1) * (1.0 / (last - first))
                for child in children[first:last]:
                    store(factors, child, load(factors, child) + passed if reached[child] else passed)
                    reached[child] = True
                    if term == top:
                        child_parts[row, child] += total(passed * load(h, child))
                factor = factor * load(mix, 0)
            factor = factor * load(gain, term)
            for link in range(link_starts[term], link_starts[term + 1]):
                gene_weights[row, columns[links[link]]] += total(factor * load(weights, link))
