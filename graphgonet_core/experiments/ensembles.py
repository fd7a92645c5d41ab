"""What the third study keeps of a trained ensemble: enough for the paper's figures 4 and 5."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from pydantic import BaseModel

from graphgonet_core.interpretation.clustering import Dendrogram, cluster_patients
from graphgonet_core.interpretation.frequencies import Frequencies, class_terms, term_totals
from graphgonet_core.model.trained import TrainedModel

TOP_TERMS = 10
EVERY_CLASS = ""
_MERGE = ["left", "right", "height", "size"]


class EnsembleMetrics(BaseModel, frozen=True):
    """An ensemble on the test samples."""

    members: int
    terms: int
    terms_kept: int
    accuracy: float
    balanced_accuracy: float
    member_accuracy: float  # the mean of the members' own
    overlap: float | None  # the share of a sample's terms that two members have in common
    never_selected: float  # the share of the graph's terms
    commonest_term: str
    commonest_share: float  # of members x samples


@dataclass(frozen=True, eq=False)
class EnsembleSummary:
    """`leaves` and `merges` hold a dendrogram for each `group`: all samples, and each class of several tissues.

    `frequencies` holds the most frequent terms of each `label`.
    """

    metrics: EnsembleMetrics
    leaves: pd.DataFrame
    merges: pd.DataFrame
    frequencies: pd.DataFrame

    @classmethod
    def of(cls, model: TrainedModel, test: np.ndarray) -> Self:
        """`test` holds the normalised genes of the model's test samples."""
        patients = model.reference.patients
        tissues = patients.groupby("label")["tissue"].nunique() if "tissue" in patients else pd.Series()
        trees = {EVERY_CLASS: cluster_patients(model)}
        trees |= {label: cluster_patients(model, [label]) for label in tissues.index[tissues > 1]}
        tested = [label for label in model.classes if label in set(patients["label"])]
        return cls(
            _metrics(model, test),
            _stacked("group", {group: tree.patients for group, tree in trees.items()}),
            _stacked(
                "group", {group: pd.DataFrame(tree.linkage, columns=_MERGE) for group, tree in trees.items()}
            ),
            _stacked(
                "label",
                {label: class_terms(model, label, TOP_TERMS).table.reset_index() for label in tested},
            ),
        )

    def dendrogram(self, group: str, class_names: dict[str, str]) -> Dendrogram:
        """It can be cut and drawn. The relevance profiles are not kept."""
        leaves = self.leaves[self.leaves["group"] == group].drop(columns="group").reset_index(drop=True)
        linkage = self.merges.loc[self.merges["group"] == group, _MERGE].to_numpy(float)
        return Dendrogram(leaves, linkage, class_names, len(leaves))

    def class_terms(self, label: str) -> Frequencies:
        return Frequencies(self.frequencies[self.frequencies["label"] == label].set_index("id"))


def _stacked(column: str, tables: dict[str, pd.DataFrame]) -> pd.DataFrame:
    return pd.concat([table.assign(**{column: key}) for key, table in tables.items()], ignore_index=True)


def _metrics(model: TrainedModel, test: np.ndarray) -> EnsembleMetrics:
    ensemble, members, totals = model.ensemble, len(model.ensemble), term_totals(model)
    right = pairs = 0
    for selection, label in zip(ensemble.select(test), model.reference.patients["label"], strict=True):
        right += (np.array(model.classes)[selection.scores.argmax(axis=1)] == label).sum()
        choosers = np.bincount(selection.terms.ravel())
        pairs += (choosers * (choosers - 1)).sum()
    chances, commonest = members * len(test), totals.loc[totals["selections"].idxmax()]
    return EnsembleMetrics(
        members=members,
        terms=len(totals),
        terms_kept=ensemble.selected,
        accuracy=model.test.accuracy,
        balanced_accuracy=model.test.balanced_accuracy,
        member_accuracy=right / chances,
        overlap=pairs / (chances * (members - 1) * ensemble.selected) if members > 1 else None,
        never_selected=(totals["selections"] == 0).mean(),
        commonest_term=commonest["name"],
        commonest_share=commonest["selections"] / chances,
    )
