import numpy as np
from scipy import stats

from graphgonet_core.ontology.support import over_representation, supported_terms
from tests.graphs import GENES, PLANTED, graph_of, ontology_of


def test_the_chances_and_rates_are_scipys():
    graph = graph_of(PLANTED)
    rises = np.random.default_rng(0).normal(size=(3, len(graph.features)))
    rises[0, graph.gene_sets[4]] += 2
    test = over_representation(graph, rises)
    chances = stats.hypergeom.sf(test.hits - 1, len(graph.features), graph.gene_sets.sizes[:, None], 84)
    np.testing.assert_allclose(test.chance, chances, rtol=1e-6)
    np.testing.assert_allclose(test.false_discovery, stats.false_discovery_control(chances), rtol=1e-6)
    assert test.false_discovery[:, 0].argmin() == 4


def test_neither_one_marker_nor_a_borrowed_cell_type_is_support():
    sets = {"CELL:own": GENES[:30], "CELL:kin": GENES[15:60], "GO:0000001": [GENES[0], *GENES[100:120]]}
    ontology = ontology_of([], sets | {"GO:0000002": GENES})
    ontology.terms["source"] = np.where(ontology.terms.index.str.startswith("CELL"), "Cell type", "GO")
    graph = graph_of(ontology)
    rises = np.float32([graph.features.isin([*GENES[:30], *GENES[700:754]])])
    test = over_representation(graph, rises)
    assert graph.terms.index[test.false_discovery[:, 0] < 0.05].tolist() == ["CELL:kin", "CELL:own"]
    assert graph.terms.index[supported_terms(graph, test, np.array([False]))[:, 0]].tolist() == ["CELL:own"]
