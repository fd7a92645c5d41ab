"""The few operations that a training step is made of, and their CPU form."""

from collections.abc import Sequence
from operator import itemgetter
from typing import Any, Protocol

import numpy as np

from graphgonet_core.network import gathering, kernels, learning
from graphgonet_core.network.batch import Batch
from graphgonet_core.network.lanes import WIDTH
from graphgonet_core.network.parameters import Parameters
from graphgonet_core.ontology.graph import TermGraph


class Backend(Protocol):
    """Runs one batch of 64 samples for each of several members. Every array has the members as first axis.

    A backend remembers the last batch, so `propagate`, `select` and `backpropagate` are called in that order.
    """

    xp: Any  # the array namespace: numpy or torch

    def array(self, values: np.ndarray) -> Any: ...

    def numpy(self, values: Any) -> np.ndarray: ...

    def propagate(self, parameters: Parameters, batch: Batch) -> Any:
        """(members, terms, 64) values before tanh."""

    def select(self, pre: Any, count: int) -> tuple[Any, Any]:
        """(members, 64, count): the terms of largest |pre|, with ties to the lower index, and their values."""

    def keep(self, pre: Any, count: int) -> Any:
        """tanh of selected terms' values, but 0 outside each sample's `count` largest."""

    def compete(self, pre: Any, d_h: Any, count: int, competition: float) -> Any:
        """The gradient of `keep`, if its cut were a logistic step whose width is `competition` times its height.

        One term can only gain what another loses, so its worth, d_h * h, is measured against its rivals' mean.
        """

    def readout(self, parameters: Parameters, chosen: Any, h: Any) -> Any:
        """(members, 64, outputs) logits."""

    def cross_entropy(self, logits: Any, batch: Batch) -> tuple[Any, Any]:
        """Equation 4 for each member, and its gradient. A single output is a sigmoid: a softmax against 0."""

    def readout_backward(self, output: Any, chosen: Any, h: Any, d_logits: Any) -> tuple[Any, Any, Any]:
        """Gradients of the output weights, of the offset and of `h`."""

    def backpropagate(self, parameters: Parameters, chosen: Any, d_chosen: Any) -> tuple[Any, Any, Any]:
        """Gradients of weights, bias and mix, from those of the chosen terms' values before tanh."""

    def adam(
        self, values: Sequence[Any], gradients: Sequence[Any], states: Any, settings: np.ndarray
    ) -> None:
        """An AdamW step in place for each of `values`, whose step and bounds are in multiples of its units.

        Each has a (3, size) state of means, mean squares and units, and a row of `settings`:
        beta1, beta2, rate, epsilon, 1 - decay, low, high.
        """


def aligned(*shape: int, dtype: Any = np.float32) -> np.ndarray:
    """Zeros that start on a cache line, so that no vector load straddles two."""
    size = int(np.prod(shape)) * np.dtype(dtype).itemsize
    raw = np.zeros(size + 64, np.uint8)
    start = -raw.ctypes.data % 64
    return raw[start : start + size].view(dtype).reshape(shape)


def wiring_of(graph: TermGraph) -> tuple[np.ndarray, ...]:
    """The graph as the kernels take it."""
    parts = (graph.links, graph.children, graph.parents)
    return tuple(np.array(array) for part in parts for array in (part.starts, part.members))


class NumbaBackend:
    """The CPU. What it returns from `propagate` and `backpropagate` is overwritten by the next call."""

    xp: Any = np

    def __init__(self, graph: TermGraph, members: int) -> None:
        self._wiring, self._members, terms = wiring_of(graph), range(members), len(graph)
        self._x = aligned(members, len(graph.features), WIDTH)
        self._gathering = aligned(2, gathering.GENES_AT_ONCE, WIDTH)
        self._pre, self._h = aligned(members, terms, WIDTH), aligned(members, terms, WIDTH)
        self._gain = np.ones(terms, np.float32)
        self._scratch = aligned(2, terms, WIDTH, dtype=np.int32)
        self._d_pre = self._scratch[0].view(np.float32)
        self._gradients = (
            aligned(members, len(graph.links.members)),
            aligned(members, terms),
            aligned(members, 2),
        )

    def array(self, values: np.ndarray) -> np.ndarray:
        return values

    numpy = array

    def propagate(self, parameters: Parameters, batch: Batch) -> Any:
        weights, bias, mix = parameters[:3]
        for m in self._members:
            inputs, x = (batch.features, batch.rows[m], batch.noise, batch.picks[m]), self._x[m]
            if batch.tables is None or batch.draw is None:
                gathering.gather(*inputs, self._gathering, x)
            else:
                draw = tuple(map(itemgetter(m), batch.draw))
                gathering.gather_augmented(*inputs, tuple(batch.tables), draw, self._gathering, x)
            own = (weights[m], self._gain, bias[m], mix[m])
            kernels.propagate(self._wiring, own, x, self._pre[m], self._h[m])
        return self._pre

    def select(self, pre: Any, count: int) -> tuple[Any, Any]:
        chosen = np.empty((len(pre), WIDTH, count), np.int64)
        values = np.empty(chosen.shape, np.float32)
        for m in self._members:
            kernels.select(pre[m], self._scratch, chosen[m], values[m])
        return chosen, values

    def keep(self, pre: Any, count: int) -> Any:
        h = np.empty(pre.shape, np.float32)
        for m in self._members:
            learning.keep(pre[m], count, h[m])
        return h

    def compete(self, pre: Any, d_h: Any, count: int, competition: float) -> Any:
        d_pre = np.empty(pre.shape, np.float32)
        for m in self._members:
            learning.compete(pre[m], d_h[m], count, competition, d_pre[m])
        return d_pre

    def readout(self, parameters: Parameters, chosen: Any, h: Any) -> Any:
        logits = np.empty((len(h), WIDTH, parameters.offset.shape[1]), np.float32)
        for m in self._members:
            learning.readout(parameters.output[m], parameters.offset[m], chosen[m], h[m], logits[m])
        return logits

    def cross_entropy(self, logits: Any, batch: Batch) -> tuple[Any, Any]:
        losses, d_logits = learning.cross_entropy(logits, batch.targets, batch.weights)
        return losses, d_logits

    def readout_backward(self, output: Any, chosen: Any, h: Any, d_logits: Any) -> tuple[Any, Any, Any]:
        d_output, d_h = np.empty(output.shape, np.float32), np.empty(h.shape, np.float32)
        d_offset = np.empty((len(output), output.shape[2]), np.float32)
        for m in self._members:
            learning.readout_backward(
                output[m], chosen[m], h[m], d_logits[m], d_output[m], d_offset[m], d_h[m]
            )
        return d_output, d_offset, d_h

    def backpropagate(self, parameters: Parameters, chosen: Any, d_chosen: Any) -> tuple[Any, Any, Any]:
        weights, bias, mix = parameters[:3]
        d_weights, d_bias, d_mix = self._gradients
        for m in self._members:
            own, gradients = (weights[m], bias[m], mix[m]), (d_weights[m], d_bias[m], d_mix[m])
            learning.backpropagate(
                self._wiring, own, self._x[m], self._h[m], chosen[m], d_chosen[m], self._d_pre, gradients
            )
        return self._gradients

    def adam(
        self, values: Sequence[Any], gradients: Sequence[Any], states: Any, settings: np.ndarray
    ) -> None:
        flat = np.ndarray.ravel
        learning.adam(tuple(map(flat, values)), tuple(map(flat, gradients)), states, settings)


def make_backend(device: str, graph: TermGraph, members: int) -> Backend:
    """`device` is one of those in devices.py, but not "auto"."""
    if device == "cpu":
        return NumbaBackend(graph, members)
    from graphgonet_core.network.torch_backend import TorchBackend

    return TorchBackend(graph, members, "cpu" if device == "torch" else device)
