"""What members are trained on."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self, TypeVar

import numpy as np
import pandas as pd
from scipy import sparse

from graphgonet_core.network.lanes import WIDTH
from graphgonet_core.network.recipes import Recipe
from graphgonet_core.ontology.graph import TermGraph

T = TypeVar("T")
FOLDS = 5
REFERENCE = -1  # the fold of a reference profile: every member learns from it, and none is scored on it


@dataclass(frozen=True, eq=False)
class Origins:
    """Where the samples come from, which is what mixtures and laboratories' shifts are drawn from."""

    normal_class: int | None
    organs: np.ndarray  # (samples,) names, or ""
    sources: np.ndarray  # (samples,) a number for each study or batch
    log_totals: np.ndarray  # (samples,) log2 of the normalised values' sum
    mean: np.ndarray  # (features,): the log2 value that standardising took off
    floor: float  # the log2 value of a gene without reads

    def take(self, rows: np.ndarray | slice) -> Self:
        return replace(
            self, organs=self.organs[rows], sources=self.sources[rows], log_totals=self.log_totals[rows]
        )


@dataclass(frozen=True, eq=False)
class TrainingSet:
    """Member m leaves out fold m mod 5, which later calibrates the ensemble.

    The network has an output for each *group*: a class or, where there are more than two classes, normal tissue
    of one organ.
    """

    graph: TermGraph
    features: np.ndarray  # (samples, graph.features), standardised
    scale: np.ndarray  # (graph.features,): log2 units to one standardised unit
    labels: np.ndarray  # (samples,) class numbers
    folds: np.ndarray  # (samples,) 0 to 4, or REFERENCE
    classes: int
    origins: Origins | None = None  # None if the samples are to be learnt as they are

    def __sizeof__(self) -> int:
        """joblib sends an argument to a Dask cluster once, and not with every job, if it is seen to be large."""
        return self.features.nbytes

    def take(self, rows: np.ndarray | slice) -> Self:
        return replace(
            self,
            features=self.features[rows],
            labels=self.labels[rows],
            folds=self.folds[rows],
            origins=self.origins.take(rows) if self.origins else None,
        )

    def once(self, function: Callable[..., T], *arguments: Any) -> T:
        """`function(self, *arguments)`, worked out for the first member that asks and kept for the others."""
        if (key := (function, arguments)) not in self._derived:
            self._derived[key] = function(self, *arguments)
        return self._derived[key]

    @cached_property
    def normal(self) -> np.ndarray:
        """The mask of the samples of normal tissue."""
        return np.asarray(self.labels == (self.origins.normal_class if self.origins else None))

    @cached_property
    def groups(self) -> pd.DataFrame:
        """Each group's `class` number and `tissue`, which is "" but for an organ of normal tissue."""
        keys = {(number, "") for number in range(self.classes)}
        keys -= {(number, "") for number in self.labels[self.normal][:1]}
        return pd.DataFrame(sorted(keys | set(self._keys)), columns=["class", "tissue"])

    @cached_property
    def group_of(self) -> np.ndarray:
        """Each sample's group."""
        return np.asarray(pd.MultiIndex.from_frame(self.groups).get_indexer(self._keys))

    @property
    def outputs(self) -> int:
        return 1 if self.classes == 2 else len(self.groups)

    def held_out(self, member: int) -> np.ndarray:
        """The mask of the samples that a member does not train on."""
        return np.asarray(self.folds == member % FOLDS)

    def group_means(self, rows: np.ndarray) -> np.ndarray:
        """Groups x features: the standardised mean of the samples under the mask `rows`, or 0 without any."""
        in_group = (self.group_of == np.arange(len(self.groups))[:, None]) & rows
        sizes = np.maximum(in_group.sum(axis=1, dtype=np.float32), 1)
        return np.asarray(sparse.csr_array(in_group, dtype=np.float32) @ self.features / sizes[:, None])

    def steps(self, recipe: Recipe) -> int:
        """Steps an epoch. It is the same for all members, so that they can be trained in one call."""
        return max(recipe.min_steps, math.ceil(len(self.labels) * (1 - 1 / FOLDS) / WIDTH))

    @cached_property
    def _derived(self) -> dict[object, Any]:
        return {}

    @cached_property
    def _keys(self) -> list[tuple[int, str]]:
        organs = self.origins.organs if self.origins and self.classes > 2 else ""
        return list(zip(self.labels.tolist(), np.where(self.normal, organs, "").tolist(), strict=True))
