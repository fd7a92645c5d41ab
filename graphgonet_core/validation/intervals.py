"""How uncertain an accuracy is, and whether it beats chance."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import betaincinv, ndtri, stdtrit

# Folds share training patients, so a cross-validated accuracy varies more than a binomial one. The test of
# chance makes up for that with a stricter level than the intervals that are shown.
CHANCE_CONFIDENCE = 0.99


def interval(right: ArrayLike, total: ArrayLike, confidence: float = 0.95) -> tuple[np.ndarray, np.ndarray]:
    """The exact (Clopper-Pearson) interval of `right` in `total`, for numbers or arrays.

    Where patients give several samples, pass `accuracy * patients` and `patients`: it need not be whole.

    >>> [round(float(end), 2) for end in interval(4, 4)]
    [0.4, 1.0]
    """
    right, tail = np.asarray(right, float), (1 - confidence) / 2
    wrong = np.asarray(total, float) - right
    low = np.where(right > 0, betaincinv(right, wrong + 1, tail), 0)
    high = np.where(wrong > 0, betaincinv(right + 1, wrong, 1 - tail), 1)
    return low, high


def beats_chance(balanced_accuracy: float, class_patients: ArrayLike, most: float = np.inf) -> bool:
    """Whether a balanced accuracy lies clearly above one in the number of classes, which any guess reaches.

    A mean of the classes' recalls is as uncertain as an accuracy on classes that all have the harmonic mean
    of `class_patients`. `most` caps their total, as an `effective_size` does.

    >>> beats_chance(0.7, [50, 50]), beats_chance(0.7, [95, 5])
    (True, False)
    """
    sizes = np.asarray(class_patients, float)
    patients = min(len(sizes) ** 2 / (1 / sizes).sum(), most)
    low, _ = interval(balanced_accuracy * patients, patients, CHANCE_CONFIDENCE)
    return bool(low > 1 / len(sizes))


def effective_size(
    right: np.ndarray, weights: np.ndarray, clusters: np.ndarray, confidence: float = 0.95
) -> float:
    """How many independent samples a weighted accuracy is worth, if a cluster's samples tend to fail together.

    This is Korn and Graubard's size: that of a binomial with the variance seen between the clusters, made smaller
    where they are few. Clusters are numbered from 0. If they all agree it is infinite, so cap it.

    >>> studies = np.arange(1000) // 100
    >>> round(effective_size(studies < 7, np.ones(1000), studies))
    7
    """
    weights, count = weights / weights.sum(), len(np.unique(clusters))
    accuracy, level = weights @ right, (1 + confidence) / 2
    variance = (np.bincount(clusters, weights * (right - accuracy)) ** 2).sum() * count / (count - 1)
    if variance < 1e-12:
        return np.inf
    return float(accuracy * (1 - accuracy) / variance * (ndtri(level) / stdtrit(count - 1, level)) ** 2)
