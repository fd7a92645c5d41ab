"""An ontology: terms, the edges between them, and the genes annotated to them."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np
import pandas as pd

from graphgonet_core.errors import InputError
from graphgonet_core.io.sources import listing
from graphgonet_core.ontology.sources import term_url, with_sources

__all__ = ["Ontology", "join_ontologies", "term_url"]


@dataclass(frozen=True, eq=False, repr=False)
class Ontology:
    """A directed acyclic graph of terms, with human genes.

    Attributes:
        terms: `name`, `definition` and `source`, indexed by term id. The source is "GO", "Cell type",
            "Hallmark" or "Reactome" for their ids, and the ontology's name for any other.
        edges: `child` and `parent`; unique and acyclic.
        annotations: `term` and `gene` (an Entrez id), as the source gives them; unique.
        notes: what was left out or assumed while reading, as sentences for the user.
    """

    name: str
    version: str
    terms: pd.DataFrame
    edges: pd.DataFrame
    annotations: pd.DataFrame
    notes: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        object.__setattr__(self, "terms", with_sources(self.terms, self.name))

    def __repr__(self) -> str:
        genes = self.annotations["gene"].nunique()
        return f"<Ontology {self.name} ({self.version}): {len(self.terms):,} terms, {genes:,} genes>"

    def propagated(self) -> pd.DataFrame:
        """Each `term` with every `gene` annotated to it or to any of its descendants."""
        from scipy.sparse import csr_array, eye_array

        row_of, n = self.terms.index.get_indexer, len(self.terms)
        columns, genes = pd.factorize(self.annotations["gene"], sort=True)
        children = (row_of(self.edges["parent"]), row_of(self.edges["child"]))
        below = csr_array((np.ones(len(self.edges), bool), children), (n, n)) + eye_array(n, dtype=bool)
        # Each squaring doubles the length of the paths that are covered.
        while (further := below @ below).nnz > below.nnz:
            below = further
        links = (row_of(self.annotations["term"]), columns)
        members = below @ csr_array((np.ones(len(columns), bool), links), (n, len(genes)))
        members.sort_indices()
        rows, columns = members.nonzero()
        return pd.DataFrame({"term": self.terms.index[rows], "gene": genes[columns]})


def join_ontologies(*ontologies: Ontology) -> Ontology:
    """Several ontologies as the branches of one. They share genes, but no terms and no edges.

    Raises:
        InputError: if two of them have a term with the same id.
    """
    for first, second in combinations(ontologies, 2):
        if len(shared := first.terms.index.intersection(second.terms.index)):
            raise InputError(
                f"{first.name} and {second.name} cannot be joined, as both have {listing(shared, 3)}. "
                "Leave one out, or give their terms different ids."
            )
    *others, last = (ontology.name for ontology in ontologies)
    return Ontology(
        name=f"{', '.join(others)} and {last}" if others else last,
        version="; ".join(dict.fromkeys(ontology.version for ontology in ontologies)),
        terms=pd.concat([ontology.terms for ontology in ontologies]),
        edges=pd.concat([ontology.edges for ontology in ontologies], ignore_index=True),
        annotations=pd.concat([ontology.annotations for ontology in ontologies], ignore_index=True),
        notes=tuple(note for ontology in ontologies for note in ontology.notes),
    )
