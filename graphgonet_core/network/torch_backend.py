"""The training operations in device-neutral torch, with all members in each call. CUDA runs these."""

from itertools import pairwise
from typing import Any

import numpy as np
import torch
from torch.nn.functional import embedding_bag

from graphgonet_core.network.batch import Batch
from graphgonet_core.network.parameters import Parameters
from graphgonet_core.ontology.graph import TermGraph


class TorchBackend:
    """Sparse products are `embedding_bag` calls. Nothing adds floats atomically, so a seed reproduces."""

    xp: Any = torch

    def __init__(self, graph: TermGraph, members: int, device: str) -> None:
        self._device, links, children = device, graph.links, graph.children
        member = np.arange(members)[:, None]
        # The members' gene layers side by side make one block-diagonal product.
        self._links = self.array((links.members + member * len(graph.features)).ravel())
        self._link_starts = self.array((links.starts[:-1] + member * len(links.members)).ravel())
        self._has_genes = self.array(links.sizes > 0)[:, None]
        bounds = np.searchsorted(graph.terms["level"], np.arange(graph.terms["level"].max() + 2))
        self._leaves, self._levels = int(bounds[1]), []
        for first, last in pairwise(bounds[1:]):
            starts = children.starts[first : last + 1].astype(np.int64)
            below = children.members[starts[0] : starts[-1]].astype(np.int64)
            self._levels.append((slice(first, last), self.array(below), self.array(starts[:-1] - starts[0])))

    def array(self, values: np.ndarray) -> Any:
        return torch.as_tensor(values, device=self._device)

    def numpy(self, values: Any) -> np.ndarray:
        return np.asarray(values.cpu().numpy())

    def propagate(self, parameters: Parameters, batch: Batch) -> Any:
        self._inputs = weights, bias, mix = [part.detach().requires_grad_() for part in parameters[:3]]
        x = (_samples(batch) * batch.noise[batch.picks]).reshape(-1, 64)
        own = embedding_bag(self._links, x, self._link_starts, mode="sum", per_sample_weights=weights.ravel())
        # Terms first from here on: one lookup then averages a term's children for every member and sample.
        own = (own.view(len(batch.rows), -1, 64) + bias[..., None] * self._has_genes).transpose(0, 1)
        pre = [own[: self._leaves]]
        h = pre[0].tanh().flatten(1)
        for terms, below, starts in self._levels:
            mean = embedding_bag(below, h, starts, mode="mean").view(own[terms].shape)
            pre.append(mix[:, :1] * own[terms] + mix[:, 1:] * mean)
            h = torch.cat([h, pre[-1].tanh().flatten(1)])
        self._pre = torch.cat(pre).transpose(0, 1)
        return self._pre.detach()

    def select(self, pre: Any, count: int) -> tuple[Any, Any]:
        pre = pre.transpose(1, 2).contiguous()
        # Non-negative floats order like their bits, which leaves room for the index as a tie-break.
        keys = (pre.abs().view(torch.int32).long() << 32) - torch.arange(pre.shape[2], device=self._device)
        chosen = keys.topk(count, sorted=False).indices.sort().values
        return chosen, pre.gather(2, chosen)

    def readout(self, output: Any, chosen: Any, h: Any) -> Any:
        return torch.bmm(self._spread(chosen, h), output)

    def readout_backward(self, output: Any, chosen: Any, h: Any, d_logits: Any) -> tuple[Any, Any]:
        d_output = torch.bmm(self._spread(chosen, h).transpose(1, 2), d_logits)
        return d_output, torch.bmm(d_logits, output.transpose(1, 2)).gather(2, chosen)

    def backpropagate(self, parameters: Parameters, chosen: Any, d_chosen: Any) -> tuple[Any, Any, Any]:
        d_pre = self._spread(chosen, d_chosen).transpose(1, 2)
        weights, bias, mix = torch.autograd.grad(self._pre, self._inputs, d_pre, materialize_grads=True)
        return weights, bias, mix

    def adam(
        self, value: Any, gradient: Any, mean: Any, square: Any, unit: Any, settings: np.ndarray
    ) -> None:
        beta1, beta2, rate, epsilon, keep, low, high = settings.tolist()
        mean.lerp_(gradient, 1 - beta1)
        square.mul_(beta2).addcmul_(gradient, gradient, value=1 - beta2)
        value.mul_(keep).addcdiv_(mean * unit, square.sqrt().add_(epsilon), value=-rate)
        value.clamp_(unit * low, unit * high)

    def _spread(self, chosen: Any, values: Any) -> Any:
        """(members, 64, terms), zero but for the chosen terms."""
        return values.new_zeros(*chosen.shape[:2], self._pre.shape[1]).scatter_(2, chosen, values)


def _samples(batch: Batch) -> Any:
    """(members, genes, 64), changed as any draw says."""
    x, tables, draw = batch.features[batch.rows], batch.tables, batch.draw
    if tables is None or draw is None:
        return x.transpose(1, 2)
    own_level, host_level, spread, faintest = draw.levels[..., None].unbind(1)
    own = torch.minimum(x, tables.ceilings[draw.ceilings]) * tables.scale + own_level
    value = torch.logaddexp2(own, batch.features[draw.hosts] * tables.scale + host_level)
    value.baddbmm_(draw.amounts.transpose(1, 2), tables.shifts[draw.shifts])
    value.addcmul_(tables.scatter[batch.picks].transpose(1, 2), spread)
    return (torch.where(value - tables.floor >= faintest, value, tables.floor) / tables.scale).transpose(1, 2)
