"""Where each gene's expression usually lies in each class, for every gene of the training cohort."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from graphgonet_core.model.normaliser import Normaliser
from graphgonet_core.profiles import Profiles

CENTILES = {"low": 0.1, "median": 0.5, "high": 0.9}
SAMPLES_A_CLASS = 300


@dataclass(frozen=True, eq=False)
class GeneRanges:
    """`arrays` has the `CENTILES`, each classes x features, in the standardised units of `normaliser`."""

    classes: tuple[str, ...]
    symbols: pd.Series  # by feature
    normaliser: Normaliser
    arrays: Mapping[str, np.ndarray]

    @classmethod
    def fit(cls, profiles: Profiles, rows: np.ndarray, labels: np.ndarray, classes: Sequence[str]) -> Self:
        """`labels` are class numbers, one for each of `rows`."""
        symbols = profiles.genes.set_index("feature")["symbol"]
        normaliser = Normaliser.fit(profiles, rows, features=symbols.index)
        centiles = np.empty((len(CENTILES), len(classes), len(normaliser.features)), np.float16)
        for number in range(len(classes)):
            own = rows[labels == number]
            values = normaliser.transform(profiles, own[:: 1 + len(own) // SAMPLES_A_CLASS])
            values.sort(axis=0)
            centiles[:, number] = values[[round(share * (len(values) - 1)) for share in CENTILES.values()]]
        arrays = dict(zip(CENTILES, centiles, strict=True))
        return cls(tuple(classes), symbols[normaliser.features], normaliser, arrays)

    def expression(self, profile: Profiles) -> pd.Series:
        """A sample's normalised log2 expression by feature, with NaN where its file has no value."""
        return self._log2(self.normaliser.transform(profile, missing=np.nan)[0])

    def of(self, label: str) -> pd.DataFrame:
        """A class's `low`, `median` and `high` (10th, 50th and 90th centile) by feature, on the same scale."""
        number = self.classes.index(label)
        return pd.DataFrame({name: self._log2(self.arrays[name][number]) for name in CENTILES})

    def _log2(self, standardised: np.ndarray) -> pd.Series:
        return pd.Series(self.normaliser.log2(standardised), self.normaliser.features)
