"""The part of the ontology that joins the terms of an explanation."""

from dataclasses import dataclass
from itertools import count
from typing import NamedTuple

import pandas as pd

from graphgonet_core.explanation.evidence import Evidence, TermEvidence
from graphgonet_core.ontology.graph import TermGraph
from graphgonet_core.ontology.sources import GO

BROADEST = 1000  # genes. A larger term, such as "cellular process", says nothing by joining two others.


class Node(NamedTuple):
    id: str
    name: str
    definition: str
    evidence: TermEvidence | None  # None for a root, and for an ancestor that only joins others
    level: int  # 0 for a root; a parent's is always lower than its child's
    row: float


class Edge(NamedTuple):
    child: str
    parent: str
    direct: bool  # false where terms in between are left out
    main: bool  # true for the one parent beside which the child is placed


@dataclass(frozen=True)
class Subgraph:
    nodes: list[Node]
    edges: list[Edge]

    @property
    def table(self) -> pd.DataFrame:
        """The nodes by id, each with its parents in the subgraph."""
        rows = {
            node.id: {
                "heading": node.evidence.heading if node.evidence else node.name,
                "name": node.name,
                "genes": ", ".join(node.evidence.genes) if node.evidence else "",
                "relevance": node.evidence.relevance if node.evidence else None,
                "level": node.level,
                "parents": ", ".join(edge.parent for edge in self.edges if edge.child == node.id),
            }
            for node in self.nodes
        }
        return pd.DataFrame.from_dict(rows, orient="index").rename_axis("term")


def subgraph(graph: TermGraph, evidence: Evidence) -> Subgraph:
    """The evidence's terms, the specific ancestors that join them and their roots, on a grid without overlaps."""
    shown = {graph.terms.index.get_loc(term.id): term for term in evidence.terms}
    branches = _branches(graph, shown)
    above = {term: (graph.parents.reachable(term) - {term}) & branches.keys() for term in branches}
    ids, names, sources = graph.labels
    level: dict[int, int] = {}
    edges = []
    for term in sorted(branches, reverse=True):
        nearest = above[term].difference(*(above[parent] for parent in above[term]))
        level[term] = max((level[parent] + 1 for parent in nearest), default=0)
        edges += [
            Edge(ids[term], ids[parent], parent in graph.parents[term], term in branches[parent])
            for parent in sorted(nearest)
        ]
    row = _rows(branches, {term: abs(own.relevance) for term, own in shown.items()})
    definitions = graph.terms["definition"].to_numpy()
    nodes = []
    for term in sorted(branches):
        # The Gene Ontology's roots have names such as "biological_process".
        name = (
            "Gene Ontology" if sources[term] == GO and "_" in names[term] and not level[term] else names[term]
        )
        nodes.append(Node(ids[term], name, definitions[term], shown.get(term), level[term], row[term]))
    return Subgraph(nodes, edges)


def _branches(graph: TermGraph, shown: dict[int, TermEvidence]) -> dict[int, list[int]]:
    """The terms to draw, children first, each with those that are placed beside it.

    An ancestor shows its name, so it is drawn only above a term that has earned its own.
    """
    above = {term: graph.parents.reachable(term) for term in shown}
    named = set().union(*(above[term] for term, evidence in shown.items() if evidence.supported))
    sizes = graph.terms["genes"].to_numpy()
    branches: dict[int, list[int]] = {}
    tops: list[int] = []
    # From specific to general. A child never has more genes than its parent, and comes before it.
    for term in sorted(set().union(*above.values()), key=lambda term: (sizes[term], term)):
        below = [top for top in tops if term in above[top]]
        joins = len(below) > 1 and term in named and sizes[term] <= BROADEST
        if term in shown or joins or (below and not len(graph.parents[term])):
            above[term], branches[term] = graph.parents.reachable(term), below
            tops = [*(top for top in tops if top not in below), term]
    return branches


def _rows(branches: dict[int, list[int]], strengths: dict[int, float]) -> dict[int, float]:
    """A row for each end of a branch, strongest first, with a parent level with the middle of its own."""
    weight: dict[int, float] = {}
    for term, below in branches.items():
        weight[term] = max([strengths.get(term, 0), *(weight[child] for child in below)])
    row: dict[int, float] = {}
    free_rows = count()

    def place(terms: list[int]) -> None:
        for term in sorted(terms, key=lambda term: -weight[term]):
            place(branches[term])
            rows = [row[child] for child in branches[term]] or [next(free_rows)]
            row[term] = (min(rows) + max(rows)) / 2

    place([term for term in branches if not any(term in below for below in branches.values())])
    return row
