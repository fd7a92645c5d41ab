"""The competition gradient against autograd of the surrogate that it stands for.

Among a sample's kept terms and runners-up, each term passes through a gate, sigmoid((|pre| - cut) / width).
The cut lies midway between the last term kept and the first one dropped, and moves so that the gates keep their
sum: one term can only gain what another loses. The loss has the value of the hard choice, and the gates' slope.
"""

import numpy as np
import pytest
import torch

from graphgonet_core.network.backend import make_backend
from graphgonet_core.network.step import RUNNERS_UP, gradients
from tests.graphs import graph_of, random_ontology, random_parameters
from tests.network.test_step import inputs_of, on, random_batch


def before_tanh(graph, x, weights, bias, mix):
    """Equations 1 to 3, a term at a time: samples x terms."""
    values = []
    for term in range(len(graph)):
        genes, children = graph.links[term].astype(int), graph.children[term]
        first = int(graph.links.starts[term])
        value = x[:, genes] @ weights[first : first + len(genes)] + (bias[term] if len(genes) else 0)
        if len(children):
            below = torch.stack([values[child].tanh() for child in children]).mean(0)
            value = mix[0] * value + mix[1] * below
        values.append(value)
    return torch.stack(values, 1)


def gates(sizes, count, competition):
    """For sizes in falling order. One Newton step from the solution gives the cut its exact derivative."""
    cut = sizes[:, count - 1 : count + 1].mean(1, keepdim=True).detach()
    width = competition * cut
    soft = torch.sigmoid((sizes - cut) / width)
    excess = (soft - soft.detach()).sum(1, keepdim=True)
    cut = cut + excess / (soft * (1 - soft) / width).sum(1, keepdim=True).detach()
    soft = torch.sigmoid((sizes - cut) / width)
    return (torch.arange(sizes.shape[1]) < count) + (soft - soft.detach())


def surrogate_loss(graph, parameters, batch, count, competition):
    weights, bias, mix, output, offset = parameters
    pre = before_tanh(graph, inputs_of(batch, 0).double(), weights, bias, mix)
    rivals = pre.abs().argsort(dim=1, descending=True, stable=True)[:, : count + RUNNERS_UP]
    pre = pre.gather(1, rivals)
    kept = pre.tanh() * gates(pre.abs(), count, competition)
    logits = (kept[..., None] * output[rivals]).sum(1) + offset
    criterion = torch.nn.BCEWithLogitsLoss if len(offset) == 1 else torch.nn.CrossEntropyLoss
    losses = criterion(reduction="none")(logits, torch.tensor(batch.targets[0]).double())
    return losses.ravel() @ torch.tensor(batch.weights[0]).double()


@pytest.mark.parametrize("device", ["cpu", "torch"])
@pytest.mark.parametrize(
    ("terms", "count", "outputs", "competition"),
    [(60, 10, 4, 0.2), (60, 1, 1, 0.2), (60, 5, 3, 0.05), (14, 6, 1, 1.0)],
)
def test_the_gradient_is_the_surrogates(device, terms, count, outputs, competition):
    rng = np.random.default_rng(terms + count)
    graph = graph_of(random_ontology(rng, terms, 80))
    parameters, batch = random_parameters(rng, graph, 1, outputs), random_batch(rng, graph, 1, outputs)
    leaves = [torch.tensor(part[0], dtype=torch.float64, requires_grad=True) for part in parameters]
    expected = surrogate_loss(graph, leaves, batch, count, competition)
    backend = make_backend(device, graph, 1)

    def slopes_at(width):
        loss, slopes = gradients(backend, on(backend, parameters), on(backend, batch), count, width)
        assert backend.numpy(loss)[0] == pytest.approx(expected.item(), rel=1e-4)
        return [backend.numpy(slope)[0].copy() for slope in slopes]

    oracle = torch.autograd.grad(expected, leaves)
    for slope, by_autograd in zip(slopes_at(competition), oracle, strict=True):
        np.testing.assert_allclose(slope, by_autograd, atol=2e-5, rtol=1e-3)
    assert not np.allclose(slopes_at(0.0)[0], oracle[0], atol=1e-3)
