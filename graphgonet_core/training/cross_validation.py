"""A model's accuracy on its own training patients, each scored by the members that left them out."""

import numpy as np
import pandas as pd

from graphgonet_core.network.data import FOLDS, TrainingSet
from graphgonet_core.network.ensemble import Ensemble
from graphgonet_core.training.splits import studies_of
from graphgonet_core.validation.intervals import CHANCE_CONFIDENCE, beats_chance, effective_size, interval
from graphgonet_core.validation.logistic import logistic_calls
from graphgonet_core.validation.summary import CrossValidation, StudyAccuracy

BASELINES = ["commonest_class", "logistic_regression"]


def out_of_fold_scores(data: TrainingSet, ensemble: Ensemble) -> tuple[np.ndarray, list[str]]:
    """Samples x classes: the mean scores of the members that left each sample out; and each one's `normal_organ`.

    It needs five members.
    """
    scores, organs = np.empty((len(data.labels), data.classes)), [""] * len(data.labels)
    for fold in range(FOLDS):
        rows = np.flatnonzero(data.held_out(fold))
        members = ensemble.subset(np.arange(fold, len(ensemble), FOLDS))
        for row, selection in zip(rows, members.select(data.features[row] for row in rows), strict=True):
            scores[row], organs[row] = selection.scores.mean(axis=0), members.normal_organ(selection)
    return scores, organs


def mean_scores(ensemble: Ensemble, features: np.ndarray) -> list[np.ndarray]:
    """The classes' scores for each row of samples x features."""
    return [selection.scores.mean(axis=0) for selection in ensemble.select(features)]


def cross_validate(data: TrainingSet, scores: np.ndarray, table: pd.DataFrame) -> CrossValidation:
    """Sum up `out_of_fold_scores`, beside the baselines on the same folds. `table` describes `data`'s rows."""
    _, labels = np.unique(table["label"], return_inverse=True)
    right = pd.DataFrame(
        {
            "accuracy": scores.argmax(axis=1) == labels,
            "commonest_class": np.bincount(labels).argmax() == labels,
            "logistic_regression": logistic_calls(data.features, labels, data.folds) == labels,
        }
    )
    overall, balanced = right.mean(), right.groupby(labels).mean().mean()
    patients, class_patients = table["patient"].nunique(), table.groupby("label")["patient"].nunique()
    studies = _by_study(right, studies_of(table).to_numpy(), data.folds)
    size, balanced_size = _effective_sizes(right["accuracy"].to_numpy(), labels, table, studies)
    low, high = interval(overall["accuracy"] * min(size, patients), min(size, patients))
    return CrossValidation(
        accuracy=overall["accuracy"],
        balanced_accuracy=balanced["accuracy"],
        interval=(float(low), float(high)),
        baselines=overall[BASELINES].to_dict(),
        balanced_baselines=balanced[BASELINES].to_dict(),
        better_than_chance=beats_chance(balanced["accuracy"], class_patients, balanced_size),
        samples=len(table),
        patients=patients,
        studies=studies,
    )


def _effective_sizes(
    right: np.ndarray, labels: np.ndarray, table: pd.DataFrame, studies: dict[str, StudyAccuracy]
) -> tuple[float, float]:
    """For the accuracy and the balanced accuracy. A study that is left out whole tends to fail as a whole."""
    named = studies_of(table)
    whole = named.isin([name for name, study in studies.items() if study.left_out_whole])
    if not whole.any():
        return np.inf, np.inf
    clusters = np.where(whole, named.factorize()[0], len(table) + table["patient"].factorize()[0])
    return (
        effective_size(right, np.ones(len(right)), clusters),
        effective_size(right, 1 / np.bincount(labels)[labels], clusters, CHANCE_CONFIDENCE),
    )


def _by_study(right: pd.DataFrame, studies: np.ndarray, folds: np.ndarray) -> dict[str, StudyAccuracy]:
    found = {
        study: StudyAccuracy(
            samples=len(rows), left_out_whole=len(set(folds[rows.index])) == 1, **rows.mean().to_dict()
        )
        for study, rows in right.groupby(studies)
        if study
    }
    return found if len(found) > 1 else {}
