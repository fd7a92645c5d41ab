"""The mean and spread of each class's features, which explanations set a sample against."""

import numpy as np

from graphgonet_core.network.contrasts import rises
from graphgonet_core.network.data import REFERENCE, TrainingSet

SAMPLES_A_GROUP = 1000


def class_expression(data: TrainingSet) -> dict[str, np.ndarray]:
    """`mean` and `sd` by class, and by the network's groups `group_mean`, `group_sd` and `neighbours`."""
    mean, sd = _moments(data, np.where(data.folds == REFERENCE, -1, data.labels), data.classes)
    group_mean, group_sd = _moments(data, data.group_of, len(data.groups))
    # An organ that is known from a reference profile or two is given the spread of the middling group.
    few = np.bincount(data.group_of[data.folds != REFERENCE], minlength=len(data.groups)) < 3
    if not few.all():
        group_sd[few] = np.median(group_sd[~few], axis=0)
    _, _, neighbours = rises(data, np.ones(len(data.labels), bool))
    return {"mean": mean, "sd": sd, "group_mean": group_mean, "group_sd": group_sd, "neighbours": neighbours}


def _moments(data: TrainingSet, numbers: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    mean, sd = np.empty((2, count, len(data.scale)), np.float16)
    for number in range(count):
        rows = np.flatnonzero(numbers == number)
        values = data.features[rows[:: 1 + len(rows) // SAMPLES_A_GROUP]]
        mean[number], sd[number] = values.mean(axis=0), values.std(axis=0)
    return mean, sd
