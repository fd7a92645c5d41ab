"""Test samples grouped by their explanations: the paper's figure 4."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.cluster import hierarchy
from scipy.sparse import csr_array

from graphgonet_core.errors import InputError
from graphgonet_core.model.trained import TrainedModel

MAX_SAMPLES = 6000  # linkage needs every pair's distance; of more samples, an evenly spaced subset is taken
_BLOCK = 128


@dataclass(frozen=True, eq=False)
class Dendrogram:
    """Average linkage on the Euclidean distances between relevance profiles.

    `patients` holds the reference's rows from left to right, with `right`, and `joins_next`: the height at which a
    sample meets its neighbour. `profiles` (samples x the graph's `terms`) and the leaves of SciPy's `linkage` are in
    the same order. `available` counts the samples before any subset was taken.
    """

    patients: pd.DataFrame
    profiles: csr_array
    linkage: np.ndarray
    terms: pd.DataFrame
    class_names: dict[str, str]
    available: int

    def __len__(self) -> int:
        return len(self.patients)

    def cut(self, count: int) -> "Clusters":
        """Undo the last `count` - 1 merges."""
        count = min(max(count, 1), len(self))
        joins = self.patients["joins_next"].to_numpy()[:-1]
        cuts = np.sort(np.argsort(-joins, kind="stable")[: count - 1])
        numbers = np.searchsorted(cuts, np.arange(len(self))) + 1
        heights = np.r_[0, self.linkage[:, 2], self.linkage[-1, 2] * 1.1]
        height = heights[len(self) - count : len(self) - count + 2].mean()
        return Clusters(self, self.patients.assign(cluster=numbers), float(height))


@dataclass(frozen=True, eq=False)
class Clusters:
    """A dendrogram cut at `height`. `patients` gains `cluster`, numbered from 1, left to right."""

    dendrogram: Dendrogram
    patients: pd.DataFrame
    height: float

    def agreement(self, column: str) -> float:
        """The share of samples that have their cluster's commonest `label` or `tissue`."""
        counts = self.patients.value_counts(["cluster", column])
        return float(counts.groupby("cluster").max().sum() / max(counts.sum(), 1))

    def make_up(self, cluster: int) -> pd.DataFrame:
        """A cluster's `samples` by true class, tissue if known, and call."""
        members = self.patients[self.patients["cluster"] == cluster]
        columns = [name for name in ("label", "tissue", "predicted", "right") if name in members]
        return members.value_counts(columns, dropna=False).reset_index(name="samples")

    def defining_terms(self, cluster: int, count: int = 10) -> pd.DataFrame:
        """Of the terms whose mean relevance is larger in size `inside` a cluster than `outside`, the furthest apart."""
        inside = (self.patients["cluster"] == cluster).to_numpy()
        sides = np.stack([inside, ~inside], axis=1)
        means = self.dendrogram.profiles.T @ (sides / sides.sum(axis=0).clip(min=1))
        gaps = abs(means[:, 0] - means[:, 1]) * (abs(means[:, 0]) > abs(means[:, 1]))
        top = np.argsort(-gaps, kind="stable")[: min(count, np.count_nonzero(gaps))]
        terms = self.dendrogram.terms.iloc[top][["name"]].rename_axis("id")
        return terms.assign(inside=means[top, 0], outside=means[top, 1])

    def summary(self) -> pd.DataFrame:
        """For each cluster: `samples`, `errors`, and as text its `classes`, `tissues` and defining `terms`."""
        patients, names = self.patients, self.dendrogram.class_names
        table = (~patients["right"]).groupby(patients["cluster"]).agg(samples="size", errors="sum")
        table["classes"] = _commonest(patients["label"].map(names), patients["cluster"])
        if "tissue" in patients:
            table["tissues"] = _commonest(patients["tissue"].fillna("unknown"), patients["cluster"])
        table["terms"] = ["; ".join(self.defining_terms(cluster, 3)["name"]) for cluster in table.index]
        return table


def cluster_patients(model: TrainedModel, labels: Collection[str] = ()) -> Dendrogram:
    """Cluster the test samples, or only those whose true class is among `labels`."""
    patients, relevances = model.reference.patients, model.reference.relevances
    rows = np.flatnonzero(patients["label"].isin(labels)) if labels else np.arange(len(patients))
    if (available := len(rows)) < 2:
        raise InputError(f"A dendrogram needs two test samples, and this choice of classes has {available}.")
    rows = rows[np.linspace(0, available - 1, min(available, MAX_SAMPLES)).round().astype(int)]
    entries = relevances["relevance"].to_numpy(float), (relevances["row"], relevances["term"])
    profiles = csr_array(entries, (len(patients), len(model.graph)))[rows]
    linkage = hierarchy.linkage(_distances(profiles), "average")
    order = hierarchy.leaves_list(linkage)
    renumbered = np.r_[np.argsort(order), np.arange(len(rows), 2 * len(rows) - 1)]
    linkage[:, :2] = renumbered[linkage[:, :2].astype(int)]
    patients = patients.iloc[rows[order]].rename_axis("row")
    patients = patients.assign(right=patients["label"] == patients["predicted"], joins_next=_joins(linkage))
    # Classes that were too small to train on can still be among the test samples.
    names = dict(model.card.class_names)
    names |= {label: label for label in patients["label"].unique() if label not in names}
    return Dendrogram(patients, profiles[order], linkage, model.graph.terms, names, available)


def _distances(profiles: csr_array) -> np.ndarray:
    """SciPy's `pdist` for sparse rows, through |a - b|² = |a|² + |b|² - 2 a·b and with no square matrix."""
    profiles = profiles[:, np.unique(profiles.indices)]
    count, norms = profiles.shape[0], (profiles * profiles).sum(axis=1)
    squares, filled = np.empty(count * (count - 1) // 2), 0
    for start in range(0, count, _BLOCK):
        later = profiles[start:]
        products = (later @ later[:_BLOCK].T.toarray(order="C")).T
        block = norms[start : start + _BLOCK, None] + norms[start:] - 2 * products
        for offset, row in enumerate(block, 1):
            squares[filled : filled + len(row) - offset] = row[offset:]
            filled += len(row) - offset
    return np.sqrt(squares.clip(min=0, out=squares), out=squares)


def _joins(linkage: np.ndarray) -> np.ndarray:
    heights, last_leaf = np.full(len(linkage) + 1, np.nan), list(range(len(linkage) + 1))
    for left, right, height, _ in linkage.tolist():
        heights[last_leaf[int(left)]] = height
        last_leaf.append(last_leaf[int(right)])
    return heights


def _commonest(values: pd.Series, clusters: pd.Series) -> pd.Series:
    counts = values.groupby(clusters).value_counts()
    texts = pd.Series([f"{value} ({count:,})" for (_, value), count in counts.items()], counts.index)
    return texts.groupby("cluster").agg(", ".join)
