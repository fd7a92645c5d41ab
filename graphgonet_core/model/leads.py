"""The nearest reference profile, as a lead to a tumour type that the model had no samples of."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from graphgonet_core.model.class_names import is_normal

GENES = 2000
WEAKEST_LEAD = 0.25
NORMAL_HANDICAP = 0.1  # a well-differentiated tumour is about as near to its organ as to its type


@dataclass(frozen=True, eq=False)
class Leads:
    """`profiles` has the `label` of each reference, and whether the model was `trained` on it.

    `arrays` has the `features` that vary most among the tumour types, their `scale` and mean over those types
    (`centre`), and the references as unit vectors (`directions`), so that a product is a correlation.
    """

    arrays: Mapping[str, np.ndarray]
    profiles: pd.DataFrame

    @classmethod
    def fit(
        cls, references: np.ndarray, labels: pd.Series, scale: np.ndarray, classes: Sequence[str]
    ) -> Self:
        """`references` are standardised, with NaN for missing."""
        logs, tumours = references * scale, ~labels.map(is_normal).to_numpy()
        variance = np.where(np.isnan(logs).any(axis=0), -1, logs[tumours].var(axis=0))
        features = np.sort(np.argsort(-variance)[: min(GENES, int((variance > 0).sum()))])
        centre = logs[tumours][:, features].mean(axis=0)
        arrays = {"features": features, "scale": scale[features], "centre": centre}
        profiles = pd.DataFrame({"label": labels, "trained": labels.isin(classes)})
        return cls(arrays | {"directions": _unit(logs[:, features] - centre).astype(np.float16)}, profiles)

    def lead(self, x: np.ndarray, ruled_out: Collection[str] = ()) -> str | None:
        """The nearest profile to a standardised sample, if it is of a type that the model does not know."""
        arrays, (directions, labels, trained, handicaps) = self.arrays, self._references
        correlations = (
            directions @ _unit(x[arrays["features"]] * arrays["scale"] - arrays["centre"]) - handicaps
        )
        correlations[[label.upper() in ruled_out for label in labels]] = -1
        nearest = correlations.argmax()
        unknown = not trained[nearest] and not is_normal(labels[nearest])
        return labels[nearest] if unknown and correlations[nearest] >= WEAKEST_LEAD else None

    @cached_property
    def _references(self) -> tuple[np.ndarray, list[str], np.ndarray, np.ndarray]:
        labels = self.profiles["label"].tolist()
        handicaps = NORMAL_HANDICAP * np.array([is_normal(label) for label in labels])
        return (
            self.arrays["directions"].astype(np.float32),
            labels,
            self.profiles["trained"].to_numpy(),
            handicaps,
        )


def _unit(rows: np.ndarray) -> np.ndarray:
    centred = rows - rows.mean(axis=-1, keepdims=True)
    return np.asarray(centred / np.maximum(np.linalg.norm(centred, axis=-1, keepdims=True), 1e-9))
