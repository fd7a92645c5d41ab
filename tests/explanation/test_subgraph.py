from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from graphgonet_core.explanation.evidence import Evidence, TermEvidence
from graphgonet_core.explanation.subgraph import subgraph
from graphgonet_core.ontology.graph import Adjacency, TermGraph


def draw(count, edges, chosen, genes_each=1, supported=True):
    """Terms T0, T1, ...; an edge is (child, parent)."""
    children = Adjacency.from_pairs([edge[1] for edge in edges], [edge[0] for edge in edges], count)
    ids = [f"T{number}" for number in range(count)]
    genes = [genes_each * len(children.reachable(term)) for term in range(count)]
    terms = pd.DataFrame({"name": ids, "definition": "", "genes": genes}, ids)
    links = Adjacency.from_pairs(np.arange(count), np.arange(count), count)
    graph = TermGraph(terms, pd.Index(ids), children, links)
    used = tuple(
        TermEvidence(ids[n], ids[n], 1 + n, 1, 0, "higher", ("A",), 0, ids[n], "A", supported, "GO")
        for n in chosen
    )
    return graph, subgraph(graph, Evidence("A", None, 0, 0, 0, 0, used))


CHAIN = [(0, 2), (2, 3), (1, 3), (3, 4), (4, 5)]


def test_only_the_root_and_ancestors_that_join_terms_are_kept():
    _, part = draw(6, CHAIN, [0, 1])
    places = {node.id: (node.level, node.row) for node in part.nodes}
    assert places == {"T0": (2, 1), "T1": (2, 0), "T3": (1, 0.5), "T5": (0, 0.5)}
    assert {edge.child: edge.direct for edge in part.edges} == {"T0": False, "T1": True, "T3": False}
    assert part.table.loc["T0", ["heading", "name", "parents"]].tolist() == ["A", "T0", "T3"]


@pytest.mark.parametrize("options", [{"genes_each": 300}, {"supported": False}])
def test_an_ancestor_that_is_broad_or_joins_mere_carriers_is_left_out(options):
    _, part = draw(6, CHAIN, [0, 1], **options)
    assert part.table["parents"].to_dict() == {"T0": "T5", "T1": "T5", "T5": ""}


@given(
    st.sets(st.sampled_from(list(combinations(range(10), 2)))),
    st.sets(st.integers(0, 9), min_size=1),
    st.sampled_from([1, 300]),
)
def test_any_graph_is_drawn_truly_and_without_overlaps(edges, chosen, genes_each):
    graph, part = draw(10, sorted(edges), sorted(chosen), genes_each)
    nodes = {node.id: node for node in part.nodes}
    assert {node.id for node in part.nodes if node.evidence} == {f"T{term}" for term in chosen}
    for edge in part.edges:
        child, parent = int(edge.child[1:]), int(edge.parent[1:])
        assert child in graph.children.reachable(parent)
        assert edge.direct == ((child, parent) in edges)
        assert nodes[edge.parent].level < nodes[edge.child].level
    for first, second in combinations(part.nodes, 2):
        assert first.level != second.level or abs(first.row - second.row) >= 1
