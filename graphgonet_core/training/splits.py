"""Splits that keep a patient's samples together, each class in proportion, and studies whole where they can."""

import numpy as np
import pandas as pd

from graphgonet_core.errors import InputError
from graphgonet_core.network.data import FOLDS
from graphgonet_core.training.checks import usable_rows
from graphgonet_core.validation import folds as dealing
from graphgonet_core.validation.duplicates import linked

# With fewer, leaving one out leaves a single study, in which no gene can be seen to follow the study.
FEWEST_STUDIES = 3
MAIN_SOURCE = 2 / 3  # of a class's samples


def split(
    table: pd.DataFrame, seed: int, test_fold: int | None = 0, test_samples: np.ndarray | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """The rows for training and validation, and those that are kept for the test, if any.

    They are a fifth of the patients or, given the mask `test_samples`, the patients of those samples.
    """
    rows = usable_rows(table)
    usable = table.iloc[rows]
    if test_samples is None:
        test = _deal(usable["label"], usable["patient"], seed) == test_fold
    else:
        test = usable["patient"].isin(table["patient"][test_samples]).to_numpy()
    return rows[~test], rows[test]


def deal_folds(table: pd.DataFrame, seed: int) -> np.ndarray:
    """A validation fold from 0 to 4 for each row of a cohort's table.

    A study stays in one fold, so that it is scored as a new laboratory would be, as long as the other folds keep
    a third of each of its classes and none is empty. Any other study is dealt by patient.
    """
    labels, named = table["label"].to_numpy(), studies_of(table).to_numpy()
    patients = table["patient"].factorize()[0]
    # Studies that share a patient count as one.
    studies = linked(np.where(named == "", patients.astype(str), "study " + named), patients)
    whole = (named != "") & (len(set(studies[named != ""])) >= FEWEST_STUDIES)
    whole &= ~np.isin(studies, studies[_class_shares(labels, studies) > MAIN_SOURCE])
    while True:
        whole = np.isin(studies, studies[whole])
        units = np.where(whole, -1 - studies, patients)
        too_few = len(set(units)) < FOLDS
        folds = np.zeros_like(units) if too_few and whole.any() else _deal(labels, units, seed)
        crowded = whole & (_class_shares(labels, folds) > MAIN_SOURCE) if len(set(folds)) == FOLDS else whole
        if not crowded.any():
            return folds
        whole &= studies != np.bincount(studies[crowded]).argmax()


def studies_of(table: pd.DataFrame) -> pd.Series:
    """The column `study`, in any letter case, with "" where it is unknown."""
    columns = [column for column in table if column.casefold() == "study"]
    return table[columns[0]].fillna("").astype(str) if columns else pd.Series("", table.index)


def _class_shares(labels: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """For each sample, the share of its class that lies in its group."""
    rows = pd.Series(labels)
    return np.asarray(
        rows.groupby([labels, groups]).transform("size") / rows.groupby(labels).transform("size")
    )


def _deal(labels: np.ndarray | pd.Series, patients: np.ndarray | pd.Series, seed: int) -> np.ndarray:
    if (count := len(set(patients))) < FOLDS:
        raise InputError(
            f"{len(labels)} samples from {count} patients are too few to split into "
            "training, validation and test patients.",
            "too_few_patients",
        )
    return dealing.deal_folds(labels, patients, FOLDS, seed)
