"""Setting the limits of trust on patients that the members and the atlas had not seen."""

import numpy as np
import pandas as pd

from graphgonet_core.model.atlas import Atlas
from graphgonet_core.model.calls import Calibration
from graphgonet_core.network.data import FOLDS, TrainingSet
from graphgonet_core.network.ensemble import Ensemble

PATIENTS_A_FOLD = 1000


def calibrate(data: TrainingSet, ensemble: Ensemble, table: pd.DataFrame) -> Calibration:
    """Score each fold with the members that left it out, and place it in an atlas of the other folds."""
    classes, results = np.unique(table["label"]), []
    for fold in range(min(FOLDS, len(ensemble))):
        held_out = data.held_out(fold)
        rows = np.flatnonzero(held_out)
        rows = rows[:: 1 + len(rows) // PATIENTS_A_FOLD]
        members = ensemble.subset(np.arange(fold, len(ensemble), FOLDS))
        atlas = Atlas.fit(data.features, table, np.flatnonzero(~held_out))
        features, groups = data.features[rows], atlas.groups["label"].to_numpy()
        for row, placement, selection in zip(
            rows, atlas.place(features), members.select(features), strict=True
        ):
            scores = members.scores(selection).mean(axis=0)
            distance = placement.distances[groups == classes[scores.argmax()]].min(initial=np.inf)
            results.append((scores, data.labels[row], distance, placement.residual))
    return Calibration.fit(*map(np.array, zip(*results, strict=True)))
