"""Setting the limits of trust on patients that the members and the atlas had not seen."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from graphgonet_core.model.atlas import Atlas, Placement
from graphgonet_core.model.calibration import Calibration
from graphgonet_core.model.caller import Caller
from graphgonet_core.model.card import Card
from graphgonet_core.model.clinical import Clinical
from graphgonet_core.model.leads import Leads
from graphgonet_core.model.performance import Performance
from graphgonet_core.model.signs import Signs
from graphgonet_core.network.augmentation import Augmentation
from graphgonet_core.network.data import FOLDS, TrainingSet
from graphgonet_core.network.ensemble import Ensemble
from graphgonet_core.training.atlases import fit_atlas
from graphgonet_core.training.dilution import dilution_limits
from graphgonet_core.training.splits import studies_of

PATIENTS_A_FOLD = 1000
SMALL_STUDY = 15  # samples; a smaller study weighs less than the others


class HeldOut(NamedTuple):
    """Validation patients, each placed in an atlas of the other folds."""

    rows: np.ndarray
    placements: list[Placement]
    atlases: list[Atlas]  # by fold


def hold_out(data: TrainingSet, table: pd.DataFrame, ensemble: Ensemble) -> HeldOut:
    atlases = [fit_atlas(data, table, ensemble.recipe, fold) for fold in range(FOLDS)]
    by_fold = [np.flatnonzero(data.held_out(fold)) for fold in range(FOLDS)]
    rows = np.concatenate([some[:: 1 + len(some) // PATIENTS_A_FOLD] for some in by_fold])
    return HeldOut(rows, [atlases[data.folds[row]].place(data.features[row]) for row in rows], atlases)


def calibrate(
    data: TrainingSet,
    table: pd.DataFrame,
    ensemble: Ensemble,
    held: HeldOut,
    scores: np.ndarray,
    signs: Sequence[Signs],
) -> Calibration:
    """Member m of `ensemble` left out fold m mod 5. `scores` are out of fold; they and `signs` go by row."""
    classes, rows = np.unique(table["label"]), held.rows
    distances = []
    for row, placement in zip(rows, held.placements, strict=True):
        atlas = held.atlases[data.folds[row]]
        own = atlas.groups["label"].to_numpy() == classes[scores[row].argmax()]
        distances.append(atlas.mixed_distances(placement)[own].min(initial=np.inf))
    residuals = np.array([placement.residual for placement in held.placements])
    figures = (scores[rows], data.labels[rows], np.array(distances), residuals)
    if not data.once(Augmentation.fit):
        return Calibration.fit(*figures)
    studies = left_out_studies(data, table).iloc[rows]
    limits = Calibration.fit(*figures, _weights(studies), for_biopsies=True)
    vessels = pd.Series([each.vessels >= 0 and not each.lacks_vessels for each in signs])
    solid = vessels.groupby(table["label"]).mean() >= 0.9
    familiar = (studies == "").to_numpy()
    clean = float(np.quantile(residuals[familiar] if familiar.any() else residuals, 0.99))
    limits = replace(limits, clean_residual=clean, solid_tissues=tuple(solid.index[solid]))
    return dilution_limits(data, ensemble, limits) if data.normal.any() else limits


def left_out_studies(data: TrainingSet, table: pd.DataFrame) -> pd.Series:
    """Each row's study if the members that scored it had seen nothing of that study, or else ""."""
    studies = studies_of(table)
    whole = pd.Series(data.folds).groupby(studies).transform("nunique") == 1
    return studies.where(whole & (data.folds >= 0), "")


def calls_in_other_studies(
    card: Card,
    leads: Leads | None,
    data: TrainingSet,
    table: pd.DataFrame,
    held: HeldOut,
    scores: np.ndarray,
    organs: Sequence[str],
    signs: Sequence[Signs],
) -> pd.DataFrame:
    """The `label`, `predicted`, `status`, `probability` and `study` of the samples of `left_out_studies`."""
    studies, callers = left_out_studies(data, table), [Caller(card, atlas, leads) for atlas in held.atlases]
    others = [
        (row, placement) for row, placement in zip(held.rows, held.placements, strict=True) if studies[row]
    ]
    calls = [
        callers[data.folds[row]](scores[row], organs[row], placement, signs[row], Clinical())
        for row, placement in others
    ]
    rows = [row for row, _ in others]
    performance = Performance.of(calls, table["label"][rows], list(card.class_names))
    return performance.calls.assign(study=studies[rows].to_numpy())


def _weights(studies: pd.Series) -> np.ndarray:
    """The studies that were left out whole weigh alike, and together as much as all the other samples."""
    other = (studies != "").to_numpy()
    weights = np.where(other, 1 / studies.groupby(studies).transform("size").clip(lower=SMALL_STUDY), 1.0)
    return np.asarray(weights / pd.Series(weights).groupby(other).transform("sum"))
