"""The plain classifier that a model should be measured against."""

import warnings

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.utils.extmath import randomized_svd

COMPONENTS = 256
BASIS_SAMPLES = 3000


def logistic_calls(features: np.ndarray, labels: np.ndarray, folds: np.ndarray) -> np.ndarray:
    """Each sample's class, by a logistic regression with balanced classes that was fitted on the other folds.

    It reads the first 256 principal components of the standardised `features`, which use no label. Up to that
    many samples it is exactly the regression on all genes, and beyond it close to that at a fraction of the cost.
    """
    some = features[:: 1 + len(features) // BASIS_SAMPLES]
    _, _, basis = randomized_svd(some, min(COMPONENTS, *some.shape), n_iter=1, random_state=0)
    points, calls = features @ basis.T, np.empty_like(labels)
    for fold in np.unique(folds):
        held_out = folds == fold
        if len(seen := np.unique(labels[~held_out])) == 1:
            calls[held_out] = seen[0]
            continue
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):  # the calls settle first
            fitted = LogisticRegression(class_weight="balanced").fit(points[~held_out], labels[~held_out])
        calls[held_out] = fitted.predict(points[held_out])
    return calls
