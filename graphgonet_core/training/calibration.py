"""Setting the limits of trust on patients that the members and the atlas had not seen."""

import numpy as np
import pandas as pd

from graphgonet_core.model.atlas import Atlas
from graphgonet_core.model.calls import Calibration
from graphgonet_core.network.data import FOLDS, TrainingSet

PATIENTS_A_FOLD = 1000


def calibrate(data: TrainingSet, scores: np.ndarray, table: pd.DataFrame) -> Calibration:
    """Place each fold in an atlas of the other folds. `scores` are the `out_of_fold_scores`."""
    classes, results = np.unique(table["label"]), []
    for fold in range(FOLDS):
        held_out = data.held_out(fold)
        rows = np.flatnonzero(held_out)
        rows = rows[:: 1 + len(rows) // PATIENTS_A_FOLD]
        atlas = Atlas.fit(data.features, table, np.flatnonzero(~held_out))
        features, groups = data.features[rows], atlas.groups["label"].to_numpy()
        for row, placement in zip(rows, atlas.place(features), strict=True):
            distance = placement.distances[groups == classes[scores[row].argmax()]].min(initial=np.inf)
            results.append((scores[row], data.labels[row], distance, placement.residual))
    return Calibration.fit(*map(np.array, zip(*results, strict=True)))
