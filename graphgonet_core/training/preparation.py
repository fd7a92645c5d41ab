"""From a cohort's training rows to what the members train on. Nothing here looks at another row."""

from functools import partial

import numpy as np
import pandas as pd

from graphgonet_core.errors import InputError
from graphgonet_core.model.normaliser import FIT_SAMPLES, Normaliser
from graphgonet_core.network.data import TrainingSet
from graphgonet_core.network.recipes import Recipe
from graphgonet_core.ontology import Ontology
from graphgonet_core.ontology.layering import build_graph
from graphgonet_core.profiles import Cohort
from graphgonet_core.training.batches import batch_genes
from graphgonet_core.training.splits import deal_folds


def prepare(
    cohort: Cohort,
    rows: np.ndarray,
    ontology: Ontology,
    recipe: Recipe,
    *,
    seed: int = 0,
    batch_column: str | None = None,
) -> tuple[TrainingSet, Normaliser, pd.Index]:
    """The training set, its normaliser, and the features left out for their batch effects.

    Classes are numbered in the sorted order of their labels.
    """
    profiles, table = cohort.profiles, cohort.table.iloc[rows]
    layered = partial(
        build_graph,
        ontology,
        min_genes=recipe.min_genes,
        max_genes=recipe.max_genes,
        truncate=recipe.truncate,
    )
    annotated = profiles.genes[profiles.genes["gene"].isin(ontology.annotations["gene"])]
    if annotated.empty:
        raise InputError(
            f"None of the cohort's {len(profiles.features):,} features is annotated in {ontology.name}. "
            "Probe sets need their platform's map: give --probe-map, or run `graphgonet fetch probes`.",
            "no_annotated_genes",
        )
    candidates = pd.Index(annotated["feature"])
    normaliser = Normaliser.fit(profiles, rows, features=candidates, damping=recipe.damping)
    dropped, folds = normaliser.features[:0], deal_folds(table, seed)
    if batch_column and recipe.drop_batch_genes:
        step = -(-len(rows) // FIT_SAMPLES)
        logs = normaliser.transform(profiles, rows[::step])
        logs *= normaliser.table["scale"].to_numpy()
        dropped = normaliser.features[
            batch_genes(logs, groups_of(table)[::step], table[batch_column][::step], folds[::step])
        ]
        del logs
    genes = annotated[annotated["feature"].isin(normaliser.features.difference(dropped))]
    graph = layered(genes)
    normaliser = Normaliser.fit(profiles, rows, features=graph.features, damping=recipe.damping)
    classes, labels = np.unique(table["label"], return_inverse=True)
    features, scale = normaliser.transform(profiles, rows), normaliser.table["scale"].to_numpy()
    return (
        TrainingSet(graph, features, scale, labels, folds, len(classes)),
        normaliser,
        dropped,
    )


def groups_of(table: pd.DataFrame) -> pd.Series:
    """A number for each pair of class and tissue."""
    return table.groupby([column for column in ("label", "tissue") if column in table]).ngroup()
