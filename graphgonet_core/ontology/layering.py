"""From an ontology and a cohort's genes to the network's graph."""

import numpy as np
import pandas as pd
from scipy import sparse

from graphgonet_core.errors import InputError
from graphgonet_core.ontology import Ontology
from graphgonet_core.ontology.graph import Adjacency, TermGraph


def build_graph(
    ontology: Ontology,
    genes: pd.DataFrame,
    *,
    min_genes: int = 1,
    max_genes: int | None = None,
    truncate: bool = False,
) -> TermGraph:
    """Keep the terms with `min_genes` or more of the cohort's genes at or below them, and layer them.

    `genes` maps each `feature` to a `gene`. With `truncate`, the leaves are then removed once, as in the
    paper. A removed term's genes pass to its parents, and a gene is linked only to the most specific
    remaining terms that have it. A term above `max_genes` that has children listens to them alone.
    """
    ids, gene_ids = ontology.terms.index, pd.Index(genes["gene"].unique())
    features = pd.Index(genes["feature"].unique())
    children = _incidence(ontology.edges["parent"], ids, ontology.edges["child"], ids)
    annotated = ontology.propagated()
    below = _incidence(annotated["term"], ids, annotated["gene"], gene_ids)
    sizes = below.sum(axis=1)
    kept = sizes >= min_genes
    if truncate:
        kept &= children @ kept
    if not kept.any():
        raise InputError(
            f"No term of {ontology.name} has {min_genes} or more of the cohort's {len(gene_ids):,} genes. "
            "Check the annotations, or lower --min-genes."
        )
    terms = np.flatnonzero(kept)
    level = _levels(children[terms][:, terms])
    order = np.lexsort((ids.to_numpy()[terms], level))
    terms, level = terms[order], level[order]
    children = children[terms][:, terms]
    inputs = below[terms] @ _incidence(genes["gene"], gene_ids, genes["feature"], features)
    rows, columns = (inputs > children @ inputs).nonzero()
    specific = (level[rows] == 0) | (sizes[terms][rows] <= (max_genes or np.inf))
    rows, columns = rows[specific], columns[specific]
    used, columns = np.unique(columns, return_inverse=True)
    parent, child = children.nonzero()
    return TermGraph(
        terms=ontology.terms.iloc[terms][["name", "definition", "source"]].assign(
            level=level, genes=sizes[terms]
        ),
        features=features[used],
        children=Adjacency.from_pairs(parent, child, len(terms)),
        links=Adjacency.from_pairs(rows, columns, len(terms)),
    )


def _incidence(
    rows: pd.Series, row_ids: pd.Index, columns: pd.Series, column_ids: pd.Index
) -> sparse.csr_array:
    i, j = row_ids.get_indexer(rows), column_ids.get_indexer(columns)
    known = (i >= 0) & (j >= 0)
    shape = (len(row_ids), len(column_ids))
    return sparse.csr_array((np.ones(known.sum(), bool), (i[known], j[known])), shape=shape)


def _levels(children: sparse.csr_array) -> np.ndarray:
    """The longest path from each term down to a leaf."""
    level = np.zeros(children.shape[0], np.int64)
    deeper = np.ones(len(level), bool)
    while (deeper := children @ deeper).any():
        level += deeper
    return level
