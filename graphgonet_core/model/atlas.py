"""Summaries of the training cohort that fill in missing genes and tell how typical a sample is."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np
import pandas as pd

RANK = 128
BASIS_SAMPLES = 4000
HOST_SHARES = np.array([0, 0.15, 0.3, 0.45, 0.6, 0.75, 0.9])  # of the reads


class Placement(NamedTuple):
    """Where one sample lies."""

    x: np.ndarray  # its features, with the missing ones estimated
    measured: np.ndarray  # the mask of the others
    point: np.ndarray  # its coordinates, in which distance is in within-group standard deviations
    distances: np.ndarray  # to each group's centre
    residual: float  # root mean square of what the principal components leave unexplained


class Components:
    """Principal components as a probabilistic model, which gives the likeliest values of missing genes."""

    def __init__(self, basis: np.ndarray, ridge: np.ndarray) -> None:
        self.basis = basis.astype(np.float32)
        self._gram = self.basis @ self.basis.T + np.diag(ridge + 1e-5)
        self._solver = lru_cache(4)(self._solver_without)

    def project(self, row: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The coordinates of a row in which NaN is missing, and the features that they stand for."""
        missing = np.isnan(row)
        point = self._solver(missing.tobytes()) @ (self.basis @ np.where(missing, 0, row))
        return point, point.astype(np.float32) @ self.basis

    def _solver_without(self, missing: bytes) -> np.ndarray:
        lost = self.basis.compress(np.frombuffer(missing, bool), axis=1)
        return np.asarray(np.linalg.inv(self._gram - lost @ lost.T))


def principal_components(features: np.ndarray, patients: int) -> tuple[np.ndarray, np.ndarray, float]:
    """The `basis` and `ridge` of `Components`, and the variance a feature that they leave unexplained."""
    from sklearn.utils.extmath import randomized_svd

    sample = features[:: -(-len(features) // BASIS_SAMPLES)]
    if np.isnan(sample.sum()):  # only then is it worth a copy
        sample = np.nan_to_num(sample)
    rank = max(1, min(RANK, patients // 6, features.shape[1] // 2))
    _, sizes, basis = randomized_svd(sample, rank, n_iter=2, random_state=0)
    unexplained = max(float(np.linalg.norm(sample) ** 2 - (sizes**2).sum()), 1e-6) / sample.size
    return basis.astype(np.float16), unexplained * len(sample) / np.maximum(sizes**2, 1e-6), unexplained


def complete(features: np.ndarray, patients: int) -> None:
    """Put an estimate in the place of every NaN of samples x features."""
    if gappy := [row for row in features if np.isnan(row).any()]:
        components = Components(*principal_components(features, patients)[:2])
        for row in gappy:
            np.copyto(row, components.project(row)[1], where=np.isnan(row))


@dataclass(frozen=True, eq=False)
class Atlas:
    """Principal components, and in them the centre of each group: a class in one tissue.

    `groups` has `label`, `tissue` and `alone`, which marks a class that is found in several tissues and has
    no other class beside it in this one. There the members have never had to tell it from anything else.

    A model that was trained on mixtures also has the `hosts`, which are the groups of normal tissue, and
    `mixed_centres`: groups x hosts x `HOST_SHARES[1:]` x coordinates.
    """

    arrays: Mapping[str, np.ndarray]
    groups: pd.DataFrame

    def __getstate__(self) -> dict[str, object]:
        return {"arrays": self.arrays, "groups": self.groups}

    def place(self, row: np.ndarray) -> Placement:
        """Place one sample's features, in which NaN is missing."""
        coordinates, estimate = self._components.project(row)
        measured = ~np.isnan(row)
        x = np.where(measured, row, estimate)
        residual = np.linalg.norm(x - estimate) / np.sqrt(max(measured.sum(), 1))
        point = coordinates @ self.arrays["whitening"]
        distances = np.linalg.norm(point - self.arrays["centres"], axis=1)
        return Placement(x, measured, point, distances, float(residual))

    @property
    def hosts(self) -> np.ndarray:
        return self.arrays.get("hosts", np.zeros(0, int))

    def mixed_distances(self, placement: Placement) -> np.ndarray:
        """Groups x hosts x `HOST_SHARES`: the distance to each group as it would be in each normal tissue.

        Without hosts it is groups x 1 x 1.
        """
        pure = placement.distances[:, None, None]
        if not len(self.hosts):
            return pure
        centres, squares = self._mixed_centres
        point = placement.point.astype(np.float32)
        mixed = np.sqrt(np.maximum(squares - 2 * (centres @ point).reshape(squares.shape) + point @ point, 0))
        return np.concatenate([np.broadcast_to(pure, (*mixed.shape[:2], 1)), mixed], axis=2)

    def drift(self, placement: Placement, group: int) -> np.ndarray:
        """The sample's place along the line from one group's centre (0) to each group's (1)."""
        centres, squares = self.arrays["centres"], placement.distances**2
        gaps = ((centres - centres[group]) ** 2).sum(axis=1)
        return np.asarray((squares[group] - squares + gaps) / np.maximum(2 * gaps, 1e-12))

    @cached_property
    def _components(self) -> Components:
        return Components(self.arrays["basis"], self.arrays["ridge"])

    @cached_property
    def _mixed_centres(self) -> tuple[np.ndarray, np.ndarray]:
        centres = self.arrays["mixed_centres"].astype(np.float32)
        return centres.reshape(-1, centres.shape[-1]), (centres**2).sum(axis=-1)
