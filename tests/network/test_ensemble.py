import numpy as np
import pytest
import torch

from graphgonet_core.network.ensemble import Ensemble, rounded
from graphgonet_core.network.literal import LiteralNetwork
from graphgonet_core.network.parameters import Parameters
from graphgonet_core.network.recipes import Recipe
from tests.graphs import graph_of, ontology_of, random_ontology, random_parameters


def ensemble_of(graph, parameters, **recipe):
    members = [Parameters(*(part[m : m + 1] for part in parameters)) for m in range(len(parameters.mix))]
    return Ensemble.of(graph, [rounded(graph, member) for member in members], Recipe(**recipe))


@pytest.fixture
def parts():
    rng = np.random.default_rng(1)
    graph = graph_of(random_ontology(rng, 60, 150))
    return rng, graph, rng.standard_normal((9, len(graph.features)), np.float32)


@pytest.mark.parametrize("outputs", [1, 4])
@pytest.mark.parametrize("selection", ["top", "none"])
def test_scores_are_the_literal_form_of_the_stored_weights(parts, outputs, selection):
    rng, graph, x = parts
    parameters = random_parameters(rng, graph, 70, outputs)
    ensemble = ensemble_of(graph, parameters, terms=5, selection=selection)
    for stored, exact in zip(ensemble.parameters(), parameters, strict=True):
        np.testing.assert_allclose(stored, exact, atol=abs(exact).max() / 250)
    scores = np.stack([kept.scores for kept in ensemble.select(x)])
    for member in (0, 63, 64, 69):
        z = (
            LiteralNetwork(graph, ensemble.parameters(), ensemble.selected, member=member)(torch.tensor(x))
            .detach()
            .numpy()
        )
        expected = np.hstack([-z, z]) if outputs == 1 else z - z.mean(axis=1, keepdims=True)
        np.testing.assert_allclose(scores[:, member], expected, atol=1e-4)


def test_random_selection_depends_on_the_sample_alone(parts):
    rng, graph, x = parts
    ensemble = ensemble_of(graph, random_parameters(rng, graph, 3, 3), terms=5, selection="random")
    together, (alone,) = list(ensemble.select(x)), ensemble.select(x[4:5])
    assert (together[4].terms == alone.terms).all() and (together[3].terms != alone.terms).any()


def test_tanh_is_accurate_over_its_whole_range():
    """A parent with w_N = 1 and no genes shows its child's activation as the kernel computed it."""
    graph = graph_of(ontology_of([("A", "R")], {"A": "x"}))
    values = [[1], [0, 0], [1, 1], [[1], [1]], [0]]
    ensemble = ensemble_of(graph, Parameters(*(np.array([v], np.float32) for v in values)), selection="none")
    x = np.linspace(-12, 12, 999, dtype=np.float32)[:, None]
    child, parent = np.array([kept.activations[0] for kept in ensemble.select(x)], float).T
    np.testing.assert_allclose(np.arctanh(parent), child, atol=1e-6)
