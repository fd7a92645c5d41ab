"""The genes that set a group of samples apart, and those that a tumour only owes to the tissue beside it."""

import numpy as np
import pandas as pd

from graphgonet_core.network.data import TrainingSet

NEIGHBOUR_RATIO = 3.0  # log2


def rises(data: TrainingSet, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For the samples under the mask `rows`, in log2 units: the median group's profile; groups x features, each
    group's rise over it; and the mask of each tumour's neighbour genes.

    A neighbour gene is eight times as high in the tumour's own normal organ as in the tumour, and as in the median
    group. Insulin in a pancreatic cancer is one: it comes from islets, and a metastasis has none.
    """
    means = data.group_means(rows) * data.scale
    usual = np.median(means, axis=0)
    above, neighbours = means - usual, np.zeros(means.shape, bool)
    if data.origins:
        named = data.groups[data.groups["tissue"] != ""]
        normal_group = dict(zip(named["tissue"], named.index, strict=True))
        tumours = rows & ~data.normal
        for group, organs in pd.Series(data.origins.organs[tumours]).groupby(data.group_of[tumours]):
            if (host := normal_group.get(organs.mode()[0])) is not None:
                neighbours[group] = above[host] > np.maximum(above[group], 0) + NEIGHBOUR_RATIO
    return usual, above, neighbours
