"""Whether a term's gene set as a whole stands out in a class, or the term merely carries a marker gene."""

from typing import NamedTuple

import numpy as np
from scipy import sparse, special

from graphgonet_core.ontology.graph import TermGraph
from graphgonet_core.ontology.sources import CELL_TYPE

RAISED_GENES = 200
FALSE_DISCOVERY_RATE = 0.05
NEAR = 0.75  # of the two highest shares' geometric mean
FEWEST_TYPES = 5


class OverRepresentation(NamedTuple):
    """Each is terms x classes."""

    hits: np.ndarray  # the class's raised genes that the term has
    chance: np.ndarray  # of as many or more
    false_discovery: np.ndarray  # the rate at which the term would count as over-represented


def over_representation(graph: TermGraph, rises: np.ndarray) -> OverRepresentation:
    """Test whether each term has more of each class's raised genes than chance would give it.

    `rises` is classes x features, in log2 units. The raised genes are the 200 that rise most, or a tenth of a
    small panel. The test is the hypergeometric one, with Benjamini and Hochberg's adjustment within a class.
    """
    sets, features = graph.gene_sets, len(graph.features)
    count = max(1, min(RAISED_GENES, features // 10))
    raised = np.zeros(rises.shape, np.float32)
    np.put_along_axis(raised, np.argsort(-rises, axis=1)[:, :count], 1, axis=1)
    entries = (np.ones(len(sets.members), np.float32), sets.members, sets.starts)
    hits = (sparse.csr_array(entries, shape=(len(graph), features)) @ raised.T).astype(int)
    sizes, size_number = np.unique(sets.sizes, return_inverse=True)
    chances = _tails(features, sizes, count)[size_number[:, None], hits]
    order = np.argsort(chances, axis=0)
    adjusted = np.take_along_axis(chances, order, axis=0) * len(graph) / np.arange(1, len(graph) + 1)[:, None]
    rates = np.empty_like(chances)
    np.put_along_axis(rates, order, np.minimum.accumulate(adjusted[::-1])[::-1], axis=0)
    return OverRepresentation(hits, chances, np.minimum(rates, 1))


def rises_over_others(means: np.ndarray, organs: np.ndarray) -> np.ndarray:
    """Groups x features: each log2 mean less the median class's or, for one of the `organs`, the median group's.

    So a tumour's raised genes are those of its type, and not the proliferation that all tumours share.
    """
    usual = np.median(means, axis=0)
    if (~organs).sum() < FEWEST_TYPES:
        return np.asarray(means - usual)
    return np.asarray(means - np.where(organs[:, None], usual, np.median(means[~organs], axis=0)))


def supported_terms(graph: TermGraph, test: OverRepresentation, organs: np.ndarray) -> np.ndarray:
    """Terms x groups: over-represented and, for a cell type, a good match both ways.

    Cell types share genes, so many pass the test on the back of the right one. Take the share of a cell type's
    genes that a group raises. It counts if that is the group's highest, or comes near both to the highest and to
    the cell type's own highest among the tumours, or among the `organs`.
    """
    supported = test.false_discovery <= FALSE_DISCOVERY_RATE
    cells = (graph.terms["source"] == CELL_TYPE).to_numpy()
    shares = (test.hits / graph.gene_sets.sizes[:, None])[cells]
    best_cell = shares[graph.terms["level"].to_numpy()[cells] == 0].max(axis=0, initial=0)
    in_organs, in_tumours = (
        shares[:, some].max(axis=1, initial=0, keepdims=True) for some in (organs, ~organs)
    )
    near = shares >= NEAR * np.sqrt(best_cell * np.where(organs, in_organs, in_tumours))
    supported[cells] &= near | (shares >= best_cell)
    return np.asarray(supported)


def _tails(population: int, sizes: np.ndarray, draws: int) -> np.ndarray:
    """Sizes x (draws + 1): the chance of k or more hits. scipy.stats has it too, but takes a second to import."""
    hits, size = np.arange(draws + 1), sizes[:, None]
    ways = _log_choose(size, hits) + _log_choose(population - size, draws - hits)
    exactly = np.exp(ways - _log_choose(np.array(population), np.array(draws)))
    return np.asarray(exactly[:, ::-1].cumsum(axis=1)[:, ::-1])


def _log_choose(n: np.ndarray, k: np.ndarray) -> np.ndarray:
    return np.asarray(special.gammaln(n + 1) - special.gammaln(k + 1) - special.gammaln(n - k + 1))
