"""From a cohort's training rows to what the members train on. Nothing here looks at another row."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from graphgonet_core.errors import InputError
from graphgonet_core.model.atlas import complete
from graphgonet_core.model.class_names import is_normal
from graphgonet_core.model.normaliser import FIT_SAMPLES, Normaliser
from graphgonet_core.model.organs import organ_name
from graphgonet_core.network.data import REFERENCE, Origins, TrainingSet
from graphgonet_core.network.recipes import Recipe
from graphgonet_core.ontology import Ontology
from graphgonet_core.ontology.layering import build_graph
from graphgonet_core.profiles import Cohort
from graphgonet_core.training.atlases import SMALLEST_GROUP
from graphgonet_core.training.batches import batch_genes
from graphgonet_core.training.splits import deal_folds, studies_of


class Prepared(NamedTuple):
    data: TrainingSet  # any references come last
    table: pd.DataFrame  # row for row with it
    normaliser: Normaliser
    batch_features: pd.Index  # left out for their batch effects


def prepare(
    cohort: Cohort,
    rows: np.ndarray,
    ontology: Ontology,
    recipe: Recipe,
    *,
    seed: int = 0,
    batch_column: str | None = None,
    references: Cohort | None = None,
) -> Prepared:
    """Choose the genes, lay out the graph and standardise. Classes are numbered in the order of their labels."""
    profiles, table = cohort.profiles, cohort.table.iloc[rows].reset_index(drop=True)
    annotated = profiles.genes[profiles.genes["gene"].isin(ontology.annotations["gene"])]
    if annotated.empty:
        raise InputError(
            f"None of the cohort's {len(profiles.features):,} features is annotated in {ontology.name}.",
            "no_annotated_genes",
        )

    def fit_normaliser(features: pd.Index) -> Normaliser:
        return Normaliser.fit(
            profiles, rows, features=features, damping=recipe.damping, pseudocount=recipe.pseudocount
        )

    normaliser = fit_normaliser(pd.Index(annotated["feature"]))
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
    graph = build_graph(
        ontology, genes, min_genes=recipe.min_genes, max_genes=recipe.max_genes, truncate=recipe.truncate
    )
    normaliser = fit_normaliser(graph.features)
    features = normaliser.transform(profiles, rows, missing=np.nan)
    if references and len(references.table):
        features = np.concatenate([features, normaliser.transform(references.profiles, missing=np.nan)])
        folds = np.concatenate([folds, np.full(len(references.table), REFERENCE)])
        table = pd.concat([table.assign(study=studies_of(table)), references.table], ignore_index=True)
    complete(features, table["patient"].nunique())
    classes, labels = np.unique(table["label"], return_inverse=True)
    origins = None
    if recipe.augments and not normaliser.prescaled:
        table = table.assign(tissue=_organs(table, folds))
        normal = [number for number, label in enumerate(classes) if is_normal(label)]
        origins = Origins(
            normal_class=normal[0] if normal and recipe.mixing else None,
            organs=table["tissue"].to_numpy(),
            sources=_sources(table, batch_column),
            log_totals=np.array([np.log2(np.exp2(normaliser.log2(x)).sum()) for x in features]),
            mean=normaliser.table["mean"].to_numpy(),
            floor=np.log2(recipe.pseudocount),
        )
    data = TrainingSet(
        graph, features, normaliser.table["scale"].to_numpy(), labels, folds, len(classes), origins
    )
    return Prepared(data, table, normaliser, dropped)


def groups_of(table: pd.DataFrame) -> pd.Series:
    """A number for each pair of class and tissue."""
    return table.groupby([column for column in ("label", "tissue") if column in table]).ngroup()


def _organs(table: pd.DataFrame, folds: np.ndarray) -> pd.Series:
    """Each sample's organ, or "" where a class has too few patients of it. A tumour's median has its class's."""
    organs = table["tissue"].fillna("").map(organ_name) if "tissue" in table else pd.Series("", table.index)
    usual = organs.groupby(table["label"]).transform(lambda names: names.mode()[0])
    organs = organs.mask((folds == REFERENCE) & (organs == ""), usual)
    by_organ = table.assign(reference=folds == REFERENCE).groupby(["label", organs])
    enough = (by_organ["patient"].transform("nunique") >= SMALLEST_GROUP) | by_organ["reference"].transform(
        "any"
    )
    return organs.where(enough, "")


def _sources(table: pd.DataFrame, batch_column: str | None) -> np.ndarray:
    batches = table[batch_column].fillna("").astype(str) if batch_column else ""
    return np.asarray((studies_of(table) + "\n" + batches).factorize()[0])
