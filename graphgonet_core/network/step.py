"""One batch forwards and backwards, on any backend."""

from typing import Any

import numpy as np

from graphgonet_core.network.backend import Backend
from graphgonet_core.network.batch import Batch
from graphgonet_core.network.lanes import WIDTH
from graphgonet_core.network.parameters import Parameters

RUNNERS_UP = 20  # terms below the cut that `competition` gives a gradient


def random_terms(rng: np.random.Generator, terms: int, count: int) -> np.ndarray:
    """(64, count): each sample's own random choice of distinct terms."""
    return rng.permutation(terms)[(rng.integers(terms, size=(WIDTH, 1)) + np.arange(count)) % terms]


def forward(backend: Backend, parameters: Parameters, batch: Batch, count: int) -> Any:
    """(members, 64, outputs) logits, with `count` terms kept."""
    chosen, pre = _choose(backend, parameters, batch, count)
    return backend.readout(parameters, chosen, backend.xp.tanh(pre))


def gradients(
    backend: Backend, parameters: Parameters, batch: Batch, count: int, competition: float = 0.0
) -> tuple[Any, Parameters]:
    """Each member's loss and its gradients.

    Selection has no gradient, so by the exact one a term never learns that it would have been worth keeping.
    With `competition`, the backward pass treats the cut as a logistic step of that relative width, and terms
    near it trade places by their worth. The forward pass is unchanged.
    """
    spare = min(RUNNERS_UP, parameters.bias.shape[1] - count) if competition and batch.terms is None else 0
    chosen, pre = _choose(backend, parameters, batch, count + spare)
    h = backend.keep(pre, count) if spare else backend.xp.tanh(pre)
    loss, d_logits = backend.cross_entropy(backend.readout(parameters, chosen, h), batch)
    d_output, d_offset, d_h = backend.readout_backward(parameters.output, chosen, h, d_logits)
    d_pre = backend.compete(pre, d_h, count, competition) if spare else d_h * (1 - h * h)
    return loss, Parameters(*backend.backpropagate(parameters, chosen, d_pre), d_output, d_offset)


def _choose(backend: Backend, parameters: Parameters, batch: Batch, count: int) -> tuple[Any, Any]:
    pre = backend.propagate(parameters, batch)
    if batch.terms is None:
        return backend.select(pre, count)
    member, lane = backend.array(np.arange(len(pre))[:, None, None]), backend.array(np.arange(WIDTH)[:, None])
    return batch.terms, pre[member, batch.terms, lane]
