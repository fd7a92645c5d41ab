"""Classes with too few patients to be called, and the classes that would be called in their place."""

import numpy as np

from graphgonet_core.errors import Caution
from graphgonet_core.io.sources import listing
from graphgonet_core.model.normaliser import Normaliser
from graphgonet_core.network.ensemble import Ensemble
from graphgonet_core.profiles import Cohort
from graphgonet_core.training.cross_validation import mean_scores

# Training patients. With fewer, a fold holds one at most, and the class's errors cannot set a limit of trust.
CALIBRATED_PATIENTS = 10


def mistaken_small_classes(
    cohort: Cohort, rows: np.ndarray, scores: np.ndarray, normaliser: Normaliser, ensemble: Ensemble
) -> dict[str, tuple[str, ...]]:
    """For each label, the small classes of which it is given to a third of the samples or more.

    `scores` are the `out_of_fold_scores` of the training `rows`. The classes that were left out are scored here.
    """
    table, classes = cohort.table, np.unique(cohort.table["label"].iloc[rows])
    left_out = np.flatnonzero(~table["label"].isin(classes))
    all_scores = np.array([*scores, *mean_scores(ensemble, normaliser.transform(cohort.profiles, left_out))])
    calls = table.iloc[[*rows, *left_out]].assign(predicted=classes[all_scores.argmax(axis=1)])
    small = calls[calls.groupby("label")["patient"].transform("nunique") < CALIBRATED_PATIENTS]
    shares = small.groupby("label")["predicted"].value_counts(normalize=True).reset_index(name="share")
    mistaken = shares[(shares["label"] != shares["predicted"]) & (shares["share"] >= 1 / 3)]
    return {neighbour: tuple(labels) for neighbour, labels in mistaken.groupby("predicted")["label"]}


def small_class_cautions(mistaken: dict[str, tuple[str, ...]]) -> list[Caution]:
    return [
        Caution(
            f"No call of {neighbour} is confident, because the model takes {listing(small, 10)} for it, and has "
            "too few patients to learn the difference. Add patients, merge the classes, or leave those samples out.",
            "small_class",
        )
        for neighbour, small in mistaken.items()
    ]
