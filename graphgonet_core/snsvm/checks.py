"""What is wrong with a cohort for the SVM, found before any fit."""

import numpy as np
import pandas as pd

from graphgonet_core.errors import Caution, InputError
from graphgonet_core.io.sources import listing
from graphgonet_core.profiles import Cohort
from graphgonet_core.snsvm.settings import Settings
from graphgonet_core.validation.confounding import confounding_caution, find_batch_column
from graphgonet_core.validation.continuous import continuous_caution
from graphgonet_core.validation.duplicates import join_duplicates
from graphgonet_core.validation.folds import deal_folds

SMALLEST_CLASS = 3  # patients: an inner training set leaves out two folds, and must still hold every class


def checked_cohort(cohort: Cohort) -> tuple[Cohort, list[Caution]]:
    """The cohort with each set of duplicates as one patient, and cautions that name no sample."""
    cautions = check_labels(cohort.table)
    cohort, duplicates = join_duplicates(cohort)
    _refuse_small_classes(cohort.table.groupby("label")["patient"].nunique(), *duplicates)
    return cohort, [*duplicates, *cautions]


def check_labels(table: pd.DataFrame) -> list[Caution]:
    """Cautions on a cohort's labels. Raises `InputError` if they cannot be used."""
    patients = table.groupby("label")["patient"].nunique()
    if len(patients) < 2:
        raise InputError("The labels hold only one class, and at least two are needed.", "one_class")
    continuous = continuous_caution(table)
    if continuous and patients.min() < SMALLEST_CLASS:
        raise InputError(continuous, continuous.kind)
    _refuse_small_classes(patients)
    return [
        caution for caution in (continuous, confounding_caution(table, find_batch_column(table))) if caution
    ]


def repeated_folds(table: pd.DataFrame, settings: Settings) -> np.ndarray:
    """Repeats x samples: each sample's fold."""
    count = min(settings.folds, table.groupby("label")["patient"].nunique().min())
    random = np.random.RandomState(settings.seed % 2**32)
    folds = np.array(
        [deal_folds(table["label"], table["patient"], count, random) for _ in range(settings.repeats)]
    )
    folds_with_class = pd.DataFrame(folds.T).groupby(table["label"].to_numpy()).nunique()
    _refuse_small_classes(folds_with_class.min(axis=1))
    return folds


def _refuse_small_classes(sizes: pd.Series, *reasons: str) -> None:
    if len(small := sizes.index[sizes < SMALLEST_CLASS]):
        message = (
            f"Too few patients for nested cross-validation in {listing(small, 10)}: a class needs at least "
            f"{SMALLEST_CLASS}, in separate folds. Leave those samples out, or merge classes."
        )
        raise InputError(" ".join([message, *reasons]), "small_class")
