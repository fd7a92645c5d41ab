"""Which terms a set of genes holds more of than chance, and than shuffled labels, would give."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd
from scipy import sparse, special, stats

from graphgonet_core.compilation import compiled
from graphgonet_core.ontology import Ontology

# Smaller terms can hardly reach significance, and larger ones say little.
TERM_SIZES = 10, 500
SIGNIFICANT = 0.05


@dataclass(frozen=True, eq=False)
class TermTest:
    """What testing any subset of some genes needs.

    Attributes:
        terms: `name` and `size` (genes in the background) of every tested term, indexed by id.
        links: `term` and `gene` as row numbers, of `terms` and of the genes given to `build`.
        background: how many genes could have been selected.
        shuffled_p: for each shuffle of the labels, the smallest p of any term anywhere on the grid.
            Empty if the test is not calibrated.
    """

    terms: pd.DataFrame
    links: pd.DataFrame
    background: int
    shuffled_p: tuple[float, ...] = ()

    @classmethod
    def build(cls, ontology: Ontology, background: pd.Index, genes: pd.Series) -> Self:
        """`background` and `genes` are Entrez ids. Modules are given later as positions in `genes`."""
        pairs = ontology.propagated()
        pairs = pairs[pairs["gene"].isin(background)]
        sizes = pairs["term"].value_counts().sort_index()
        sizes = sizes[sizes.between(*TERM_SIZES)]
        terms = pd.DataFrame({"name": ontology.terms["name"][sizes.index], "size": sizes}).rename_axis("term")
        rows = pd.DataFrame({"gene": genes.to_numpy(), "row": np.arange(len(genes))})
        pairs = pairs[pairs["term"].isin(terms.index)].merge(rows)
        links = pd.DataFrame({"term": terms.index.get_indexer(pairs["term"]), "gene": pairs["row"]})
        return cls(terms, links.astype(np.int32), len(background))

    def limited_to(self, rows: np.ndarray) -> Self:
        """The same test, without the links that modules of only these genes do not need."""
        return replace(self, links=self.links[self.links["gene"].isin(rows)].reset_index(drop=True))

    def table(self, rows: np.ndarray) -> pd.DataFrame:
        """The terms with any of these genes, by rising p."""
        found = self.links["term"].to_numpy()[np.isin(self.links["gene"].to_numpy(), rows)]
        hits = np.bincount(found, minlength=len(self.terms))
        p = self._p_values(hits[None], np.array([len(rows)]))
        expected = self.terms["size"] * len(rows) / self.background
        table = self.terms.assign(hits=hits, expected=expected, p=p[0], fdr=self._fdr(p)[0])
        return table[hits > 0].sort_values("p", kind="stable")

    def p_values(self, weights: sparse.csr_array) -> np.ndarray:
        """Modules x terms, from the weights of modules x genes."""
        selected = (weights != 0).astype(np.int64)
        ends = self.links["gene"], self.links["term"]
        members = sparse.csr_array(
            (np.ones(len(self.links), np.int64), ends), (weights.shape[1], len(self.terms))
        )
        return self._p_values((selected @ members).toarray(), selected.sum(axis=1))

    def count_enriched(self, weights: sparse.csr_array) -> np.ndarray:
        """How many terms pass in each module."""
        return (self._fdr(self.p_values(weights)) <= SIGNIFICANT).sum(axis=1)

    def rows_of(self, terms: list[str]) -> np.ndarray:
        """The genes annotated to any of some terms, or to their descendants."""
        of_terms = np.isin(self.links["term"].to_numpy(), self.terms.index.get_indexer(terms))
        return np.unique(self.links["gene"].to_numpy()[of_terms])

    def _p_values(self, hits: np.ndarray, module_sizes: np.ndarray) -> np.ndarray:
        # A resample has candidates of its own, so its module could outnumber the cohort's background.
        drawn = np.minimum(module_sizes, self.background)
        return _upper_tails(
            hits, self.terms["size"].to_numpy(np.int64, copy=True), drawn, self._log_factorials
        )

    def _fdr(self, p: np.ndarray) -> np.ndarray:
        """The larger of Benjamini and Hochberg's adjustment, and of the share of shuffles with as small a p.

        The first takes genes to be independent, but linked and co-expressed genes enter a module together.
        The second (Westfall and Young's) allows for that, and for a search through the whole grid.
        """
        fdr = stats.false_discovery_control(p, axis=1) if p.size else p
        if not self.shuffled_p:
            return fdr
        as_small = np.searchsorted(np.sort(self.shuffled_p), p, side="right")
        return np.maximum(fdr, (1 + as_small) / (1 + len(self.shuffled_p)))

    @cached_property
    def _log_factorials(self) -> np.ndarray:
        return special.gammaln(np.arange(self.background + 1) + 1)


@compiled()
def _upper_tails(
    hits: np.ndarray, term_sizes: np.ndarray, module_sizes: np.ndarray, log_factorials: np.ndarray
) -> np.ndarray:
    """P(at least `hits`) under the hypergeometric law. SciPy's is too slow for millions of tests."""
    total = len(log_factorials) - 1

    def log_choose(n: int, k: int) -> float:
        return log_factorials[n] - log_factorials[k] - log_factorials[n - k]

    tails = np.ones(hits.shape)
    for module, drawn in enumerate(module_sizes):
        for term, size in enumerate(term_sizes):
            count = hits[module, term]
            if count <= max(0, size + drawn - total):
                continue
            # Sum away from the mean, where the masses fall: below it, that is the tail of the term's complement.
            above = count * total > size * drawn
            marked, k = (size, count) if above else (total - size, drawn - count + 1)
            others = total - marked
            mass = math.exp(log_choose(marked, k) + log_choose(others, drawn - k) - log_choose(total, drawn))
            tail = 0.0
            while mass > 1e-14 * tail:
                tail += mass
                mass *= (marked - k) * (drawn - k) / ((k + 1) * (others - drawn + k + 1))
                k += 1
            tails[module, term] = tail if above else 1 - tail
    return tails
