import numpy as np
import pytest

from graphgonet_core.network.tracing import trace
from tests.graphs import graph_of, random_ontology, random_parameters
from tests.network.test_ensemble import ensemble_of


def test_without_biases_the_genes_parts_add_up_to_the_term():
    """Seventy members fill more than one block of lanes."""
    rng = np.random.default_rng(1)
    graph = graph_of(random_ontology(rng, 60, 150))
    x = rng.standard_normal(len(graph.features), np.float32)
    parameters = random_parameters(rng, graph, 70, 3)
    parameters = parameters._replace(weights=parameters.weights / 4, bias=parameters.bias * 0)
    ensemble = ensemble_of(graph, parameters, terms=20)
    (selection,) = ensemble.select([x])
    terms = np.unique(selection.terms)
    traced = trace(ensemble, x, selection, terms)
    before_tanh = [np.arctanh(selection.activations[selection.terms == term]).mean() for term in terms]
    np.testing.assert_allclose(traced.weights @ x[traced.features], before_tanh, atol=1e-4)
    for row, term in enumerate(terms):
        alone = trace(ensemble, x, selection, [term])
        assert alone.features.tolist() == graph.features_below(term).tolist()
        assert alone.weights[0] @ x[alone.features] == pytest.approx(before_tanh[row], abs=1e-4)
        assert set(np.flatnonzero(alone.children[0])) <= set(graph.children[term])
        if not len(graph.links[term]):
            assert alone.children.sum() == pytest.approx(before_tanh[row], abs=1e-4)
