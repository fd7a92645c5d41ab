"""Every backend against arithmetic done by hand, and against the paper's literal form."""

from math import tanh

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from graphgonet_core.network.backend import make_backend
from graphgonet_core.network.batch import Batch
from graphgonet_core.network.literal import LiteralNetwork
from graphgonet_core.network.parameters import Parameters
from graphgonet_core.network.step import forward, gradients, random_terms
from tests.graphs import graph_of, ontology_of, random_ontology, random_parameters

DEVICES = ["cpu", "torch", *(["cuda"] if torch.cuda.is_available() else [])]
pytestmark = pytest.mark.parametrize("device", DEVICES)


def on(backend, fields):
    if isinstance(fields, tuple):
        return type(fields)(*(on(backend, field) for field in fields))
    return None if fields is None else backend.array(fields)


def random_batch(rng, graph, members, outputs):
    genes, classes = len(graph.features), max(outputs, 2)
    weights = rng.random((members, 64), np.float32)
    return Batch(
        rng.standard_normal((100, genes), np.float32),
        rng.integers(100, size=(members, 64)),
        rng.random((7, 64), np.float32) + 0.5,
        rng.integers(7, size=(members, genes), dtype=np.int32),
        np.eye(classes, dtype=np.float32)[rng.integers(classes, size=(members, 64)), -outputs:],
        weights / weights.sum(axis=1, keepdims=True),
    )


def inputs_of(batch, member):
    return torch.tensor(batch.features[batch.rows[member]] * batch.noise[batch.picks[member]].T)


def test_three_terms_by_hand(device):
    """The root has gene z and two leaves, A with genes x and y and B with y. Two terms are kept."""
    graph = graph_of(ontology_of([("A", "R"), ("B", "R")], {"A": "xy", "B": "y", "R": "z"}))
    values = [[0.5, -1, 0.25, 2], [0.1, 0, -0.2], [0.5, 2], [[1], [10], [-3]], [0.3]]
    parameters = Parameters(*(np.array([value], np.float32) for value in values))
    ones = np.ones((1, 64), np.float32)
    batch = Batch(
        np.float32([[1, 2, 3]]),
        np.zeros((1, 64), int),
        ones,
        np.zeros((1, 3), np.int32),
        ones[..., None],
        ones / 64,
    )
    a, b = tanh(0.5 - 2 + 0.1), tanh(0.5)
    root = tanh(0.5 * (6 - 0.2) + 2 * (a + b) / 2)
    logit = a - 3 * root + 0.3  # B has the smallest activation
    d_logit = 1 / (1 + np.exp(-logit)) - 1
    d_root = d_logit * -3 * (1 - root**2)
    d_a, d_b = (d_logit + d_root) * (1 - a**2), d_root * (1 - b**2)

    backend = make_backend(device, graph, 1)
    parameters, batch = on(backend, parameters), on(backend, batch)
    assert backend.numpy(forward(backend, parameters, batch, 2)) == pytest.approx(logit, rel=1e-5)
    loss, slopes = gradients(backend, parameters, batch, 2)
    assert backend.numpy(loss) == pytest.approx(np.log(1 + np.exp(-logit)), rel=1e-5)
    expected = [
        [d_a, 2 * d_a, 2 * d_b, 3 * 0.5 * d_root],
        [d_a, d_b, 0.5 * d_root],
        [5.8 * d_root, (a + b) / 2 * d_root],
        [d_logit * a, 0, d_logit * root],
        [d_logit],
    ]
    for slope, by_hand in zip(slopes, expected, strict=True):
        assert backend.numpy(slope).ravel() == pytest.approx(by_hand, rel=1e-3)


@settings(max_examples=40)
@given(
    st.integers(0, 10**6),
    st.integers(1, 120),
    st.sampled_from([1, 3, 22, 70]),
    st.sampled_from([1, 3, 10, 999]),
)
def test_loss_and_gradients_match_the_literal_form(device, seed, terms, outputs, count):
    rng = np.random.default_rng(seed)
    graph = graph_of(random_ontology(rng, terms, 2 * terms + 5))
    count = min(count, len(graph))
    parameters, batch = random_parameters(rng, graph, 2, outputs), random_batch(rng, graph, 2, outputs)
    backend = make_backend(device, graph, 2)
    loss, slopes = gradients(backend, on(backend, parameters), on(backend, batch), count)
    for member in range(2):
        literal = LiteralNetwork(graph, parameters, count, member=member)
        logits, targets = literal(inputs_of(batch, member)), torch.tensor(batch.targets[member])
        criterion = torch.nn.BCEWithLogitsLoss if outputs == 1 else torch.nn.CrossEntropyLoss
        expected = criterion(reduction="none")(logits, targets).ravel() @ torch.tensor(batch.weights[member])
        assert backend.numpy(loss)[member] == pytest.approx(expected.item(), rel=1e-4)
        own = [getattr(literal, name) for name in Parameters._fields]
        weights, *others = torch.autograd.grad(expected, own, materialize_grads=True)
        for slope, oracle in zip(slopes, [weights[literal.links], *others], strict=True):
            np.testing.assert_allclose(backend.numpy(slope)[member], oracle, atol=2e-5, rtol=1e-3)


@given(
    st.integers(0, 10**6),
    st.integers(1, 400),
    st.sampled_from([0, 1, 3, 30]),
    st.sampled_from([1e-30, 1, 50]),
)
def test_selection_is_by_size_then_index_even_where_tanh_saturates(device, seed, count, levels, scale):
    rng = np.random.default_rng(seed)
    graph = graph_of(ontology_of([], {f"T{term}": "x" for term in range(400)}))
    pre = (rng.integers(-levels, levels + 1, (1, 400, 64)) * scale).astype(np.float32)
    backend = make_backend(device, graph, 1)
    chosen, values = map(backend.numpy, backend.select(backend.array(pre), count))
    expected = np.sort(np.argsort(-abs(pre[0].T), axis=1, kind="stable")[:, :count])
    assert (chosen[0] == expected).all()
    assert (values[0] == np.take_along_axis(pre[0].T, expected, axis=1)).all()


@pytest.mark.parametrize("count", [1, 7, 29])
def test_runners_up_are_dropped_by_size_then_index(device, count):
    pre = np.random.default_rng(count).integers(-3, 4, (1, 64, 30)).astype(np.float32)
    backend = make_backend(device, graph_of(ontology_of([], {"A": "x"})), 1)
    rank = np.argsort(-abs(pre), kind="stable").argsort()
    h = backend.numpy(backend.keep(backend.array(pre), count))
    np.testing.assert_allclose(h, np.tanh(pre) * (rank < count), atol=1e-6)


def test_random_selection_uses_the_given_terms(device):
    rng = np.random.default_rng(0)
    graph = graph_of(ontology_of([], {f"T{term:02}": [f"g{term:02}"] for term in range(30)}))
    terms = random_terms(rng, 30, 4)
    assert all(len(set(row)) == 4 for row in terms) and len(np.unique(terms)) == 30
    parameters, batch = (
        random_parameters(rng, graph, 1, 3),
        random_batch(rng, graph, 1, 3)._replace(terms=terms[None]),
    )
    h = np.tanh(inputs_of(batch, 0).numpy() * parameters.weights + parameters.bias)
    expected = [
        h[row, kept] @ parameters.output[0, kept] + parameters.offset[0] for row, kept in enumerate(terms)
    ]
    backend = make_backend(device, graph, 1)
    logits = forward(backend, on(backend, parameters), on(backend, batch), 4)
    np.testing.assert_allclose(backend.numpy(logits)[0], expected, atol=1e-5)


def test_competition_keeps_the_loss_and_raises_a_useful_runner_up(device):
    graph = graph_of(ontology_of([], {"useful": "x", "useless": "y"}))
    values = [[0.9, 1.0], [0, 0], [1, 1], [[2], [0]], [0]]
    ones = np.ones((1, 64), np.float32)
    batch = Batch(
        ones[:, :2], np.zeros((1, 64), int), ones, np.zeros((1, 2), np.int32), ones[..., None], ones / 64
    )
    backend = make_backend(device, graph, 1)
    parameters, batch = (
        on(backend, Parameters(*(np.array([v], np.float32) for v in values))),
        on(backend, batch),
    )
    loss, slopes = gradients(backend, parameters, batch, 1)
    assert not backend.numpy(slopes.weights).any()
    same_loss, slopes = gradients(backend, parameters, batch, 1, competition=0.2)
    useful, useless = backend.numpy(slopes.weights)[0]
    assert same_loss == loss and useful < 0 and useless == pytest.approx(-useful, rel=1e-4)


def test_adam_matches_torch_and_keeps_its_bounds(device):
    rng = np.random.default_rng(0)
    backend = make_backend(device, graph_of(ontology_of([], {"A": "x"})), 1)
    start = rng.standard_normal((1, 50), np.float32)
    oracle = torch.nn.Parameter(torch.tensor(start))
    optimiser = torch.optim.AdamW([oracle], lr=0.02, weight_decay=0.1)
    value, state = backend.array(start.copy()), backend.array(np.float32([[0] * 50, [0] * 50, [2] * 50]))
    for step in range(1, 6):
        oracle.grad = torch.tensor(slope := rng.standard_normal((1, 50), np.float32))
        optimiser.step()
        second = (1 - 0.999**step) ** 0.5
        options = [0.9, 0.999, 0.01 * second / (1 - 0.9**step), 1e-8 * second, 1 - 0.002, -9, 9]
        backend.adam([value], [backend.array(slope)], (state,), np.float32([options]))
    np.testing.assert_allclose(backend.numpy(value), oracle.detach(), atol=1e-5)
    backend.adam([value], [backend.array(slope)], (state,), np.float32([[*options[:5], 0, 0.25]]))
    assert (backend.numpy(value).min(), backend.numpy(value).max()) == (0, 0.5)
