"""What is wrong with a cohort, found before any training."""

import numpy as np
import pandas as pd

from graphgonet_core.errors import InputError
from graphgonet_core.io.sources import listing
from graphgonet_core.network.data import FOLDS

MAX_CLASSES = 200
SMALL_CLASS = 20


def usable_rows(table: pd.DataFrame) -> np.ndarray:
    """The rows of the classes with five or more patients, which is one for each fold."""
    patients = table.groupby("label")["patient"].nunique()
    enough = patients.index[patients >= FOLDS]
    if len(enough) < 2:
        counts = listing([f"{label} has {count}" for label, count in patients.nlargest(5).items()])
        raise InputError(
            f"Training needs two classes with {FOLDS} or more patients each: {counts}. "
            "Check the label and patient columns."
        )
    if len(enough) > MAX_CLASSES:
        raise InputError(f"The labels have {len(enough):,} classes, and the limit is {MAX_CLASSES}.")
    return np.flatnonzero(table["label"].isin(enough))


def cautions(table: pd.DataFrame, batch_column: str | None) -> list[str]:
    """Sentences on what will limit a model of this cohort. They name classes, and never a sample."""
    patients, notes = table.groupby("label")["patient"].nunique(), []
    if tiny := list(patients.index[patients < FOLDS]):
        notes.append(f"Left out, with fewer than {FOLDS} patients: {listing(tiny, 30)}.")
    if small := list(patients.index[patients.between(FOLDS, SMALL_CLASS)]):
        notes.append(
            f"With {SMALL_CLASS} patients or fewer, test results are rough for {listing(small, 30)}."
        )
    if (
        batch_column
        and table[batch_column].nunique() > 1
        and (strength := _confounding(table, batch_column)) > 0.3
    ):
        notes.append(
            f"Class is confounded with {batch_column} (adjusted mutual information {strength:.2f}, of 1 at most). "
            f"The model may learn the {batch_column}, and test accuracy may be optimistic."
        )
    return notes


def _confounding(table: pd.DataFrame, column: str) -> float:
    """The share of the labels' entropy, or of the column's if that is less, that the two have in common."""
    from sklearn.metrics import adjusted_mutual_info_score

    return float(
        adjusted_mutual_info_score(
            table["label"].factorize()[0], table[column].factorize()[0], average_method="min"
        )
    )
