"""Batches that go with the classes, so that a model can learn the one for the other."""

import pandas as pd

from graphgonet_core.errors import Caution, InputError

BATCH_COLUMNS = ("batch", "pipeline", "study", "platform")
CONFOUNDED = 0.3


def find_batch_column(table: pd.DataFrame, given: str | None = None) -> str | None:
    """The column that was named, or else the first of the usual names, in any letter case."""
    columns = {column.casefold(): column for column in table}
    if given and given.casefold() not in columns:
        raise InputError(f"The labels have no column {given!r}. They have {', '.join(table)}.", "no_column")
    return next(
        (columns[name] for name in ([given.casefold()] if given else BATCH_COLUMNS) if name in columns), None
    )


def confounding_caution(table: pd.DataFrame, column: str | None) -> Caution | None:
    """A caution if the labels and the batch `column` share much of their entropy (of the smaller one's)."""
    from sklearn.metrics import adjusted_mutual_info_score

    if column is None or table[column].nunique() < 2:
        return None
    labels, batches = table["label"].factorize()[0], table[column].factorize()[0]
    strength = adjusted_mutual_info_score(labels, batches, average_method="min")
    if strength <= CONFOUNDED:
        return None
    return Caution(
        f"Class is confounded with {column} (adjusted mutual information {strength:.2f}, of 1 at most). "
        f"The model may learn the {column}, and test accuracy may be optimistic.",
        "confounded",
    )
