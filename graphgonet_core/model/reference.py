"""What the model made of its test patients: the tables behind the model's pages. They hold no sample ids."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from graphgonet_core.model.performance import Performance
from graphgonet_core.model.predictor import Prediction, Predictor
from graphgonet_core.network.ensemble import Ensemble

PROFILE_TERMS = 200


@dataclass(frozen=True, eq=False)
class Reference:
    """A `term` is a position in the model's graph, and a `row` a position in `patients`.

    patients: `label`, `predicted`, `status`, `probability`, and `tissue` if known.
    relevances: `row`, `term`, `relevance`: each patient's mean relevances for the predicted class; the 200 largest.
    frequencies: for each true `label` and each `term` that was ever selected for it, over members and patients:
        `positive` and `negative` (selections, by the sign of the relevance for that class), `relevance` and
        `absolute` (sums), and from the control members that learned shuffled labels, `shuffled` and
        `shuffled_max`: the mean control's and the highest control's count, scaled to the number of real members.
    """

    patients: pd.DataFrame
    relevances: pd.DataFrame
    frequencies: pd.DataFrame

    @classmethod
    def of(
        cls,
        model: Predictor,
        predictions: Iterable[Prediction],
        table: pd.DataFrame,
        controls: Ensemble | None,
    ) -> Self:
        """`table` describes the predicted samples, row for row."""
        ensemble, terms = model.ensemble, len(model.graph)
        sums = np.zeros((4, len(model.classes), terms))
        shuffled = np.zeros((len(controls) if controls else 1, len(model.classes), terms), np.int32)
        calls, profiles = [], [(np.empty(0, np.int32), np.empty(0, np.int32), np.empty(0, np.float32))]
        for row, (prediction, label) in enumerate(zip(predictions, table["label"], strict=True)):
            calls.append(prediction.call)
            profile = model.term_relevances(prediction)
            top = np.argsort(-abs(profile))[: min(PROFILE_TERMS, np.count_nonzero(profile))]
            profiles.append(
                (np.full(len(top), row, np.int32), top.astype(np.int32), profile[top].astype(np.float32))
            )
            if label not in model.classes:
                continue
            number, kept = model.classes.index(label), prediction.selection.terms.ravel()
            parts = ensemble.relevances(prediction.selection, model.contrast(label)).ravel()
            sums[:, number] += [
                np.bincount(kept, part, terms) for part in (parts > 0, parts <= 0, parts, abs(parts))
            ]
            if controls:
                (selection,) = controls.select(prediction.placement.x[None])
                shuffled[np.arange(len(controls))[:, None], number, selection.terms] += 1
        patients = Performance.of(calls, table["label"], model.classes).calls
        if "tissue" in table:
            patients["tissue"] = table["tissue"].to_numpy()
        relevances = dict(
            zip(("row", "term", "relevance"), map(np.concatenate, zip(*profiles, strict=True)), strict=True)
        )
        seen = np.nonzero(sums[0] + sums[1] + shuffled.sum(axis=0))
        factor = len(ensemble) if controls else np.nan
        frequencies = {
            "label": np.array(model.classes, object)[seen[0]],
            "term": seen[1].astype(np.int32),
            "positive": sums[0][seen].astype(np.int64),
            "negative": sums[1][seen].astype(np.int64),
            "relevance": sums[2][seen],
            "absolute": sums[3][seen],
            "shuffled": shuffled.mean(axis=0)[seen] * factor,
            "shuffled_max": shuffled.max(axis=0)[seen] * float(factor),
        }
        return cls(patients, pd.DataFrame(relevances), pd.DataFrame(frequencies))
