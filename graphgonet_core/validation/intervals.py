"""How uncertain an accuracy is, and whether it beats chance."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import betaincinv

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


def beats_chance(balanced_accuracy: float, class_patients: ArrayLike) -> bool:
    """Whether a balanced accuracy lies clearly above one in the number of classes, which any guess reaches.

    A mean of the classes' recalls is as uncertain as an accuracy on classes that all have the harmonic mean
    of `class_patients`.

    >>> beats_chance(0.7, [50, 50]), beats_chance(0.7, [95, 5])
    (True, False)
    """
    sizes = np.asarray(class_patients, float)
    patients = len(sizes) ** 2 / (1 / sizes).sum()
    low, _ = interval(balanced_accuracy * patients, patients, CHANCE_CONFIDENCE)
    return bool(low > 1 / len(sizes))
