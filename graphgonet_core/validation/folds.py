"""Folds that keep a patient's samples together and each class in proportion."""

import warnings

import numpy as np
from numpy.typing import ArrayLike
from sklearn.model_selection import StratifiedGroupKFold


def deal_folds(
    labels: ArrayLike, patients: ArrayLike, count: int, seed: int | np.random.RandomState
) -> np.ndarray:
    """Each sample's fold, from 0 to `count` - 1. Pass one `RandomState` again and again for repeats.

    There must be at least `count` patients. A class with fewer is absent from some folds.
    """
    _, classes, sizes = np.unique(np.asarray(labels), return_inverse=True, return_counts=True)
    folds = np.zeros(len(classes), np.int64)
    strata = classes if sizes.max() >= count else folds.copy()
    splitter = StratifiedGroupKFold(count, shuffle=True, random_state=seed)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "The least populated class")
        for fold, (_, rows) in enumerate(splitter.split(strata, strata, np.asarray(patients))):
            folds[rows] = fold
    return folds
