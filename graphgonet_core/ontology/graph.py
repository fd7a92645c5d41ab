"""The layered graph that the network runs on."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd

from graphgonet_core.ontology.sources import with_sources


@dataclass(frozen=True)
class Adjacency:
    """Rows of a sparse 0/1 matrix: row v holds `members[starts[v]:starts[v + 1]]`."""

    starts: np.ndarray
    members: np.ndarray

    @classmethod
    def from_pairs(cls, rows: Any, members: Any, count: int) -> Self:
        rows, members = np.asarray(rows, np.int64), np.asarray(members, np.int64)
        order = np.lexsort((members, rows))
        starts = np.searchsorted(rows[order], np.arange(count + 1))
        return cls(starts.astype(np.uint32), members[order].astype(np.uint32))

    def __getitem__(self, row: int) -> np.ndarray:
        return self.members[self.span(row)]

    def span(self, row: int) -> slice:
        return slice(int(self.starts[row]), int(self.starts[row + 1]))

    @cached_property
    def sizes(self) -> np.ndarray:
        return np.diff(self.starts.astype(np.int64))

    @cached_property
    def rows(self) -> np.ndarray:
        """The row of each entry of `members`."""
        return np.repeat(np.arange(len(self.sizes)), self.sizes)

    def reachable(self, row: int) -> set[int]:
        """`row` and all that it leads to, for a square matrix."""
        found, frontier = {row}, {row}
        while frontier:
            frontier = {int(member) for term in frontier for member in self[term]} - found
            found |= frontier
        return found


class Labels(NamedTuple):
    ids: np.ndarray
    names: np.ndarray
    sources: np.ndarray


@dataclass(frozen=True)
class TermGraph:
    """Terms in order of level, so that every child comes before its parents.

    `terms` is indexed by term id and has `name`, `definition`, `source`, `level` (0 for a leaf) and `genes`
    (how many are annotated at or below the term). `links` gives each term's own inputs as positions in
    `features`.
    """

    terms: pd.DataFrame
    features: pd.Index
    children: Adjacency
    links: Adjacency

    def __post_init__(self) -> None:
        object.__setattr__(self, "terms", with_sources(self.terms, "Custom"))

    def __len__(self) -> int:
        return len(self.terms)

    @cached_property
    def labels(self) -> Labels:
        """Columns of `terms` as plain arrays, which are far quicker to ask once a sample."""
        return Labels(
            self.terms.index.to_numpy(), self.terms["name"].to_numpy(), self.terms["source"].to_numpy()
        )

    @cached_property
    def parents(self) -> Adjacency:
        return Adjacency.from_pairs(self.children.members, self.children.rows, len(self))

    @cached_property
    def gene_sets(self) -> Adjacency:
        """Each term's features with those of all its descendants."""
        sets: list[np.ndarray] = []
        for term in range(len(self)):
            sets.append(
                np.unique(np.concatenate([self.links[term], *(sets[u] for u in self.children[term])]))
            )
        return Adjacency(np.cumsum([0, *map(len, sets)], dtype=np.uint32), np.concatenate(sets))

    def features_below(self, term: int) -> np.ndarray:
        """One term's row of `gene_sets`, without the cost of the others."""
        return np.unique(np.concatenate([self.links[below] for below in self.children.reachable(term)]))

    def rewired(self, seed: int) -> "TermGraph":
        """A control: links shuffled so that every term and every gene keeps its number of them."""
        rng = np.random.default_rng(seed)
        rows, members = self.links.rows, self.links.members.astype(np.int64)
        half, width = len(rows) // 2, len(self.features)
        # Swap the genes of random pairs of links, except where that would link a gene twice to a term.
        for _ in range(20):
            first, second = rng.permutation(len(rows))[: 2 * half].reshape(2, half)
            proposed = [rows[first] * width + members[second], rows[second] * width + members[first]]
            keys = pd.Series(np.concatenate([*proposed, rows * width + members]))
            free = ~keys.duplicated(keep=False).to_numpy()[: 2 * half].reshape(2, half).any(0)
            members[first[free]], members[second[free]] = members[second[free]], members[first[free]]
        return TermGraph(
            self.terms, self.features, self.children, Adjacency.from_pairs(rows, members, len(self))
        )

    def to_torch_geometric(self) -> Any:
        """The graph as `HeteroData`, with ("gene", "annotates", "term") and ("term", "feeds", "term") edges."""
        import torch
        from torch_geometric.data import HeteroData

        data = HeteroData()
        data["gene"].num_nodes, data["gene"].ids = len(self.features), list(self.features)
        data["term"].num_nodes, data["term"].ids = len(self), list(self.terms.index)
        data["term"].level = torch.tensor(self.terms["level"].to_numpy())
        for source, relation, edges in [("gene", "annotates", self.links), ("term", "feeds", self.children)]:
            pairs = np.stack([edges.members.astype(np.int64), edges.rows])
            data[source, relation, "term"].edge_index = torch.from_numpy(pairs)
        return data
