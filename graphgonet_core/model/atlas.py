"""Summaries of the training cohort that fill in missing genes and tell how typical a sample is."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

RANK = 128
BASIS_SAMPLES = 4000
SMALLEST_GROUP = 3  # patients; the centre of fewer would describe individuals


class Placement(NamedTuple):
    """Where one sample lies."""

    x: np.ndarray  # its features, with the missing ones estimated
    measured: np.ndarray  # the mask of the others
    distances: np.ndarray  # to each group's centre, in within-group standard deviations
    residual: float  # root mean square of what the principal components leave unexplained


@dataclass(frozen=True, eq=False)
class Atlas:
    """Principal components, and in them the centre of each group: a class in one tissue.

    `groups` has `label`, `tissue` and `alone`, which marks a class that is found in several tissues and has
    no other class beside it in this one. There the members have never had to tell it from anything else.
    """

    arrays: Mapping[str, np.ndarray]
    groups: pd.DataFrame

    @classmethod
    def fit(cls, features: np.ndarray, table: pd.DataFrame, rows: np.ndarray) -> Self:
        """Summarise some `rows` of standardised `features` and of their cohort table."""
        from sklearn.utils.extmath import randomized_svd

        sample = features[rows[:: -(-len(rows) // BASIS_SAMPLES)]]
        rank = max(1, min(RANK, table["patient"].nunique() // 6, features.shape[1] // 2))
        _, sizes, basis = randomized_svd(sample, rank, n_iter=2, random_state=0)
        basis = basis.astype(np.float16)
        unexplained = max(np.linalg.norm(sample) ** 2 - (sizes**2).sum(), 1e-6) / sample.size
        points = pd.DataFrame((features @ basis.astype(np.float32).T)[rows], dtype=float)
        groups, member_of = _groups(table.iloc[rows].reset_index(drop=True))
        within = (points - points.groupby(member_of).transform("mean")).to_numpy()[member_of >= 0]
        covariance = within.T @ within / max(len(within), 1) + unexplained * np.eye(len(sizes))
        whitening = np.linalg.cholesky(np.linalg.inv(covariance)) / np.sqrt(len(sizes))
        centres = points.groupby(member_of).mean().loc[groups.index].to_numpy() @ whitening
        ridge = unexplained * len(sample) / np.maximum(sizes**2, 1e-6)
        return cls({"basis": basis, "ridge": ridge, "whitening": whitening, "centres": centres}, groups)

    def place(self, features: np.ndarray) -> list[Placement]:
        """Place each row of samples x features, in which NaN is missing, on its own.

        The coordinates are the likeliest ones given the measured genes, as in probabilistic PCA.
        """
        basis, placements = self._basis, []
        pattern, solver = np.zeros(0, bool), np.zeros(0)
        for row in features:
            measured = ~np.isnan(row)
            if not np.array_equal(measured, pattern):
                lost = basis.compress(~measured, axis=1)
                pattern, solver = measured, np.linalg.inv(self._gram - lost @ lost.T)
            x = np.nan_to_num(row)
            point = solver @ (basis @ x)
            estimate = point.astype(np.float32) @ basis
            residual = np.linalg.norm((x - estimate) * measured) / np.sqrt(max(measured.sum(), 1))
            distances = np.linalg.norm(point @ self.arrays["whitening"] - self.arrays["centres"], axis=1)
            placements.append(
                Placement(np.where(measured, x, estimate), measured, distances, float(residual))
            )
        return placements

    def drift(self, placement: Placement, group: int) -> np.ndarray:
        """The sample's place along the line from one group's centre (0) to each group's (1)."""
        centres, squares = self.arrays["centres"], placement.distances**2
        gaps = ((centres - centres[group]) ** 2).sum(axis=1)
        return np.asarray((squares[group] - squares + gaps) / np.maximum(2 * gaps, 1e-12))

    @cached_property
    def _basis(self) -> np.ndarray:
        return self.arrays["basis"].astype(np.float32)

    @cached_property
    def _gram(self) -> np.ndarray:
        return np.asarray(self._basis @ self._basis.T + np.diag(self.arrays["ridge"] + 1e-5))


def _groups(table: pd.DataFrame) -> tuple[pd.DataFrame, np.ndarray]:
    """The groups, and each row's group or -1. A class's smallest tissues are pooled under the tissue ""."""
    table = table.assign(tissue=table.get("tissue", "")).fillna({"tissue": ""})
    named = table[table["tissue"] != ""]
    alone = (named.groupby("label")["tissue"].transform("nunique") > 1) & (
        named.groupby("tissue")["label"].transform("nunique") == 1
    )
    table["alone"] = alone.reindex(table.index, fill_value=False)

    def large() -> pd.Series:
        return table.groupby(["label", "tissue"])["patient"].transform("nunique") >= SMALLEST_GROUP

    table["tissue"] = table["tissue"].where(large(), "")
    grouped = table[large()].groupby(["label", "tissue"])
    return grouped["alone"].any().reset_index(), grouped.ngroup().reindex(
        table.index, fill_value=-1
    ).to_numpy()
