"""The training operations in device-neutral torch, with all members in each call. CUDA runs these."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np
import torch
from torch.nn.functional import embedding_bag, softplus

from graphgonet_core.network.batch import Batch
from graphgonet_core.network.lanes import WIDTH
from graphgonet_core.network.parameters import Parameters
from graphgonet_core.ontology.graph import Adjacency, TermGraph


class TorchBackend:
    """Sparse products are `embedding_bag` calls. Nothing adds floats atomically, so a seed reproduces."""

    xp: Any = torch

    def __init__(self, graph: TermGraph, members: int, device: str) -> None:
        self._device, links = device, graph.links
        member = np.arange(members)[:, None]
        # The members' gene layers side by side make one block-diagonal product.
        self._links = self.array((links.members + member * len(graph.features)).ravel())
        self._link_starts = self.array((links.starts[:-1] + member * len(links.members)).ravel())
        self._has_genes = self.array(links.sizes > 0)[:, None]
        bounds = np.searchsorted(graph.terms["level"], np.arange(graph.terms["level"].max() + 2))
        self._leaves = int(bounds[1])
        self._levels = [slice(int(first), int(last)) for first, last in pairwise(bounds)]
        self._children = [self._bags(graph.children, level) for level in self._levels]
        self._parents = [self._bags(graph.parents, level) for level in self._levels]
        self._child_counts = self.array(np.maximum(graph.children.sizes, 1).astype(np.float32))[:, None, None]
        # Terms first: one lookup then sums a term's neighbours for every member and sample.
        self._pre, self._h, self._shares = torch.zeros(3, len(graph), members, WIDTH, device=device)

    def array(self, values: np.ndarray) -> Any:
        return torch.as_tensor(values, device=self._device)

    def numpy(self, values: Any) -> np.ndarray:
        return np.asarray(values.cpu().numpy())

    def propagate(self, parameters: Parameters, batch: Batch) -> Any:
        self._weights, mix = parameters.weights.detach().requires_grad_(), parameters.mix
        x = (_samples(batch) * batch.noise[batch.picks]).reshape(-1, WIDTH)
        self._sums = embedding_bag(
            self._links, x, self._link_starts, mode="sum", per_sample_weights=self._weights.ravel()
        ).view(len(mix), -1, WIDTH)
        self._own = (self._sums.detach() + parameters.bias[..., None] * self._has_genes).transpose(0, 1)
        for level, children in zip(self._levels, self._children, strict=True):
            pre = self._pre[level].copy_(self._own[level])
            if level.start >= self._leaves:
                mean = _sum_over(children, self._h).div_(self._child_counts[level])
                pre.mul_(mix[:, :1]).addcmul_(mean, mix[:, 1:])
            torch.tanh(pre, out=self._h[level])
        return self._pre.transpose(0, 1)

    def select(self, pre: Any, count: int) -> tuple[Any, Any]:
        pre = pre.transpose(1, 2).contiguous()
        chosen = _largest(pre, count).sort().values
        return chosen, pre.gather(2, chosen)

    def keep(self, pre: Any, count: int) -> Any:
        return pre.tanh() * torch.zeros_like(pre).scatter_(2, _largest(pre, count), 1)

    def compete(self, pre: Any, d_h: Any, count: int, competition: float) -> Any:
        size, h, ranked = pre.abs(), pre.tanh(), _largest(pre, count + 1)
        kept = torch.zeros_like(pre).scatter_(2, ranked[..., :count], 1)
        cut = size.gather(2, ranked[..., -2:]).mean(2, keepdim=True)
        width = competition * cut + 1e-6
        gate = (1 - torch.tanh((size - cut) / width / 2) ** 2) / 4 + 1e-12
        worth = d_h * h
        worth -= (worth * gate).sum(2, keepdim=True) / gate.sum(2, keepdim=True)
        return d_h * (1 - h * h) * kept + worth * gate / width * pre.sign()

    def readout(self, parameters: Parameters, chosen: Any, h: Any) -> Any:
        return torch.baddbmm(parameters.offset[:, None], self._spread(chosen, h), parameters.output)

    def cross_entropy(self, logits: Any, batch: Batch) -> tuple[Any, Any]:
        log_total = softplus(logits) if logits.shape[2] == 1 else logits.logsumexp(2, keepdim=True)
        losses = log_total[..., 0] - (batch.targets * logits).sum(2)
        errors = (logits - log_total).exp() - batch.targets
        return (losses * batch.weights).sum(1), errors * batch.weights[..., None]

    def readout_backward(self, output: Any, chosen: Any, h: Any, d_logits: Any) -> tuple[Any, Any, Any]:
        d_output = torch.bmm(self._spread(chosen, h).transpose(1, 2), d_logits)
        return d_output, d_logits.sum(1), torch.bmm(d_logits, output.transpose(1, 2)).gather(2, chosen)

    def backpropagate(self, parameters: Parameters, chosen: Any, d_chosen: Any) -> tuple[Any, Any, Any]:
        d_pre = self._spread(chosen, d_chosen).permute(2, 0, 1).contiguous()
        mix, d_mix = parameters.mix, torch.zeros_like(parameters.mix)
        for level, parents in zip(self._levels[::-1], self._parents[::-1], strict=True):
            above, h = _sum_over(parents, self._shares), self._h[level]
            d_mix[:, 1] += (above * h).sum((0, 2))
            d_pre[level].addcmul_(above.mul_(mix[:, 1:]), 1 - h * h)
            torch.div(d_pre[level], self._child_counts[level], out=self._shares[level])  # for each child
        d_mix[:, 0] = (d_pre[self._leaves :] * self._own[self._leaves :]).sum((0, 2))
        d_pre[self._leaves :].mul_(mix[:, :1])
        d_own = d_pre.transpose(0, 1)
        (d_weights,) = torch.autograd.grad(self._sums, self._weights, d_own)
        return d_weights, d_own.sum(2) * self._has_genes[:, 0], d_mix

    def adam(
        self, values: Sequence[Any], gradients: Sequence[Any], states: Any, settings: np.ndarray
    ) -> None:
        for value, gradient, state, row in zip(values, gradients, states, settings.tolist(), strict=True):
            beta1, beta2, rate, epsilon, keep, low, high = row
            mean, square, unit = state.view(3, *value.shape)
            mean.lerp_(gradient, 1 - beta1)
            square.mul_(beta2).addcmul_(gradient, gradient, value=1 - beta2)
            value.mul_(keep).addcdiv_(mean * unit, square.sqrt().add_(epsilon), value=-rate)
            value.clamp_(unit * low, unit * high)

    def _spread(self, chosen: Any, values: Any) -> Any:
        """(members, 64, terms), zero but for the chosen terms."""
        return values.new_zeros(*chosen.shape[:2], len(self._pre)).scatter_(2, chosen, values)

    def _bags(self, neighbours: Adjacency, level: slice) -> tuple[Any, Any]:
        """The neighbours of a level's terms, and where each term's start, as `embedding_bag` takes them."""
        starts = neighbours.starts[level.start : level.stop + 1].astype(np.int64)
        members = neighbours.members[starts[0] : starts[-1]].astype(np.int64)
        return self.array(members), self.array(starts[:-1] - starts[0])


def _sum_over(bags: tuple[Any, Any], values: Any) -> Any:
    """For each bag, the sum of its terms' (members, 64) values."""
    members, starts = bags
    return embedding_bag(members, values.flatten(1), starts, mode="sum").view(-1, *values.shape[1:])


def _largest(values: Any, count: int) -> Any:
    """Where the largest magnitudes along the last axis are, in falling order, with ties to the lower index."""
    # Non-negative floats order like their bits, which leaves room for the index as a tie-break.
    index = torch.arange(values.shape[-1], device=values.device)
    return ((values.abs().view(torch.int32).long() << 32) - index).topk(count).indices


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
