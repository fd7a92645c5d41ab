from itertools import combinations

import numpy as np
import pandas as pd
from hypothesis import given
from hypothesis import strategies as st

from graphgonet_core.explanation.evidence import Evidence, TermEvidence
from graphgonet_core.explanation.subgraph import subgraph
from graphgonet_core.ontology.graph import Adjacency, TermGraph


def draw(count, edges, chosen):
    """Terms T0, T1, ... with a gene each; an edge is (child, parent)."""
    children = Adjacency.from_pairs([edge[1] for edge in edges], [edge[0] for edge in edges], count)
    ids = [f"T{number}" for number in range(count)]
    genes = [len(children.reachable(term)) for term in range(count)]
    terms = pd.DataFrame({"name": ids, "definition": "", "genes": genes}, ids)
    links = Adjacency.from_pairs(np.arange(count), np.arange(count), count)
    graph = TermGraph(terms, pd.Index(ids), children, links)
    used = tuple(TermEvidence(ids[n], ids[n], 1 + n, 1, 0, "higher", (), 0, ids[n]) for n in chosen)
    return graph, subgraph(graph, Evidence("A", None, 0, 0, 0, 0, used))


def test_only_ancestors_that_join_terms_are_kept():
    _, part = draw(6, [(0, 2), (2, 3), (1, 3), (3, 4), (4, 5)], [0, 1])
    assert part.nodes["level"].to_dict() == {"T0": 1, "T1": 1, "T3": 0}
    assert part.nodes["row"].to_dict() == {"T1": 0, "T0": 1, "T3": 0.5}
    assert part.edges.set_index("child")["direct"].to_dict() == {"T0": False, "T1": True}
    assert part.table.loc["T0", "parents"] == "T3"


@given(st.sets(st.sampled_from(list(combinations(range(10), 2)))), st.sets(st.integers(0, 9), min_size=1))
def test_any_graph_is_drawn_truly_and_without_overlaps(edges, chosen):
    graph, part = draw(10, sorted(edges), sorted(chosen))
    nodes = part.nodes
    assert set(nodes["relevance"].dropna().index) == {f"T{term}" for term in chosen}
    for edge in part.edges.itertuples():
        child, parent = int(edge.child[1:]), int(edge.parent[1:])
        assert child in graph.children.reachable(parent)
        assert edge.direct == ((child, parent) in edges)
        assert nodes.loc[edge.parent, "level"] < nodes.loc[edge.child, "level"]
    for _, rows in nodes.groupby("level")["row"]:
        assert (np.diff(np.sort(rows)) >= 1).all()
