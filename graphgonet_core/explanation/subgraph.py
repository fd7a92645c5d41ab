"""The part of the ontology that joins the terms of an explanation."""

from dataclasses import dataclass
from itertools import count

import pandas as pd

from graphgonet_core.explanation.evidence import Evidence
from graphgonet_core.ontology.graph import TermGraph


@dataclass(frozen=True, eq=False)
class Subgraph:
    """`nodes` is indexed by term id: `name`, `definition`, `relevance` (NaN for an ancestor that only joins
    others), `level` (0 for the most general; a parent's is always lower than its child's) and `row`.

    `edges` has `child`, `parent`, `direct` (false where terms in between are left out) and `main` (true for
    the one parent beside which the child is placed).
    """

    nodes: pd.DataFrame
    edges: pd.DataFrame

    @property
    def table(self) -> pd.DataFrame:
        """The nodes, each with its parents in the subgraph."""
        parents = self.edges.groupby("child")["parent"].agg(", ".join)
        return self.nodes[["name", "relevance", "level"]].assign(parents=parents)


def subgraph(graph: TermGraph, evidence: Evidence) -> Subgraph:
    """The evidence's terms and the most specific ancestors that join them, on a grid without overlaps."""
    relevance = {graph.terms.index.get_loc(term.id): term.relevance for term in evidence.terms}
    above = {term: graph.parents.reachable(term) - {term} for term in relevance}
    sizes = graph.terms["genes"].to_numpy()
    branches: dict[int, list[int]] = {}
    tops: list[int] = []
    # From specific to general. A child never has more genes than its parent, and comes before it.
    for term in sorted(set(above).union(*above.values()), key=lambda term: (sizes[term], term)):
        below = [top for top in tops if term in above[top]]
        if term in relevance or len(below) > 1:
            above[term], branches[term] = graph.parents.reachable(term) - {term}, below
            tops = [*(top for top in tops if top not in below), term]

    level: dict[int, int] = {}
    weight: dict[int, float] = {}
    for term, below in branches.items():
        weight[term] = max([abs(relevance.get(term, 0)), *(weight[child] for child in below)])
    edges = []
    for term in sorted(branches, reverse=True):
        kept = above[term] & branches.keys()
        nearest = kept.difference(*(above[parent] for parent in kept))
        level[term] = max((level[parent] + 1 for parent in nearest), default=0)
        edges += [
            (term, parent, parent in graph.parents[term], term in branches[parent])
            for parent in sorted(nearest)
        ]

    row: dict[int, float] = {}
    free_rows = count()

    def place(terms: list[int]) -> None:
        for term in sorted(terms, key=lambda term: -weight[term]):
            place(branches[term])
            rows = [row[child] for child in branches[term]] or [next(free_rows)]
            row[term] = (min(rows) + max(rows)) / 2

    place(tops)
    places = pd.DataFrame({"relevance": relevance, "level": level, "row": row}).sort_index()
    nodes = graph.terms[["name", "definition"]].iloc[places.index]
    links = pd.DataFrame(edges, columns=["child", "parent", "direct", "main"])
    for end in ("child", "parent"):
        links[end] = graph.terms.index[links[end].astype(int)]
    return Subgraph(nodes.join(places.set_axis(nodes.index)), links)
