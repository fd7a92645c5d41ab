"""What surrounds a term in a model's graph."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from graphgonet_core.genes.table import gene_table
from graphgonet_core.interpretation.frequencies import term_totals
from graphgonet_core.model.trained import TrainedModel


@dataclass(frozen=True, eq=False)
class Surroundings:
    """A term with its neighbours and genes.

    Attributes:
        source: the collection that the term is from, such as "GO" or "Cell type".
        genes: each input at or below the term, highest first: its `symbol` and `name`, whether its link is
            `direct`, and the columns of `highest_class`.
        probe_sets: whether the inputs are probe sets, so that a gene can have several rows.
        parents, children: rows of `term_totals`.
    """

    id: str
    name: str
    definition: str
    source: str
    genes: pd.DataFrame
    probe_sets: bool
    parents: pd.DataFrame
    children: pd.DataFrame

    @property
    def gene_count(self) -> int:
        """Each gene counts once, however many probe sets it has."""
        return int(self.genes["symbol"].nunique())


def surroundings(model: TrainedModel, term_id: str) -> Surroundings:
    """The definition, genes, parents and children of a term. Raises `InputError` if the model lacks it."""
    graph, term, totals = model.graph, model.term_number(term_id), term_totals(model)
    features = graph.features_below(term)
    entrez = model.genes["gene"].iloc[features]
    genes = pd.DataFrame(
        {
            "symbol": model.symbols[features],
            "name": gene_table()["name"].reindex(entrez).to_numpy(),
            "direct": np.isin(features, graph.links[term]),
        },
        index=graph.features[features].rename("feature"),
    )
    genes = genes.join(highest_class(model, features)).sort_values("level", ascending=False)
    parents, children = (by_use(totals.iloc[edges[term]]) for edges in (graph.parents, graph.children))
    name, definition, source = graph.terms.iloc[term][["name", "definition", "source"]]
    probe_sets = bool((entrez.index != entrez).any())
    return Surroundings(term_id, name, definition, source, genes, probe_sets, parents, children)


def highest_class(model: TrainedModel, features: np.ndarray) -> pd.DataFrame:
    """For some inputs: the class with the `highest` mean in training, and that mean's `level` in scaled units."""
    levels = model.class_expression["mean"][:, features].astype(float)
    names = np.array(list(model.card.class_names.values()))
    return pd.DataFrame(
        {"highest": names[levels.argmax(axis=0)], "level": levels.max(axis=0)}, model.graph.features[features]
    )


def by_use(terms: pd.DataFrame) -> pd.DataFrame:
    """Rows of `term_totals`, the most often selected first, and among equals the smallest."""
    return terms.sort_values(["selections", "genes"], ascending=[False, True])
