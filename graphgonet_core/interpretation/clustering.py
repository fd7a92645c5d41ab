"""Test samples grouped by their explanations: the paper's figure 4."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.cluster import hierarchy
from scipy.sparse import csr_array

from graphgonet_core.errors import InputError
from graphgonet_core.interpretation.frequencies import class_headings
from graphgonet_core.model.trained import TrainedModel

MAX_SAMPLES = 6000  # linkage needs every pair's distance; of more samples, an evenly spaced subset is taken
MAX_CLUSTERS = 100  # that a page offers
_BLOCK = 128


@dataclass(frozen=True, eq=False)
class Dendrogram:
    """Average linkage on the Euclidean distances between relevance profiles.

    Attributes:
        patients: the reference's rows in the order of the leaves, with `right`, and `joins_next`: the height at
            which a sample meets the next.
        linkage: SciPy's, with the leaves numbered in that order.
        class_names: each label's full name.
        available: how many samples there were before any subset was taken.
        model, profiles: what the samples were explained by, and their relevances (samples x terms). A tree
            without them can be cut and drawn, but has no defining terms.
    """

    patients: pd.DataFrame
    linkage: np.ndarray
    class_names: dict[str, str]
    available: int
    model: TrainedModel | None = None
    profiles: csr_array | None = None

    def __len__(self) -> int:
        return len(self.patients)

    def __repr__(self) -> str:
        return f"<Dendrogram of {len(self):,} samples>"

    @property
    def most_clusters(self) -> int:
        """The finest cut worth offering."""
        return min(len(self), MAX_CLUSTERS)

    @property
    def grouping(self) -> str:
        """What the clusters may be expected to follow: "label", or "tissue" within one class."""
        return "tissue" if "tissue" in self.patients and self.patients["label"].nunique() == 1 else "label"

    def natural_count(self) -> int:
        """The fewest clusters that show structure.

        Average linkage sheds outliers first, so two clusters are often one sample and all the others. The tree is
        cut until it has a sizeable cluster for each class (each tissue, within one class) and at least two, or
        as many as it can have. Sizeable is a fifth of an even share, and two samples or more.
        """
        groups = self.patients[self.grouping].value_counts()
        least = max(2, len(self) / (5 * max(len(groups), 2)))
        wanted = max(2, (groups >= least).sum())
        is_sizeable = np.concatenate([np.ones(len(self)), self.linkage[:, 3]]) >= least
        children = self.linkage[:, :2].astype(int)
        gains = is_sizeable[children].sum(axis=1) - is_sizeable[len(self) :]  # by undoing each merge
        sizeable = 1 + np.cumsum(gains[::-1])[: self.most_clusters - 1]  # with 2, 3, ... clusters
        return 2 + int(np.argmax(sizeable.clip(max=wanted)))

    def cut(self, count: int | None = None) -> "Clusters":
        """Undo the last merges, to leave `count` clusters: by default the `natural_count`."""
        count = min(max(self.natural_count() if count is None else count, 1), len(self))
        joins = self.patients["joins_next"].to_numpy()[:-1]
        cuts = np.sort(np.argsort(-joins, kind="stable")[: count - 1])
        numbers = np.searchsorted(cuts, np.arange(len(self))) + 1
        heights = np.concatenate([[0], self.linkage[:, 2], [self.linkage[-1, 2] * 1.1]])
        merges = len(self) - count
        height = (heights[merges] + heights[merges + 1]) / 2
        return Clusters(self, self.patients.assign(cluster=numbers), float(height))


@dataclass(frozen=True, eq=False)
class Clusters:
    """A dendrogram cut at `height`. `patients` gains `cluster`, numbered from 1 in the order of the leaves."""

    dendrogram: Dendrogram
    patients: pd.DataFrame
    height: float

    def __repr__(self) -> str:
        return f"<{len(self.sizes):,} clusters of {len(self.patients):,} samples>"

    @property
    def sizes(self) -> pd.Series:
        """Each cluster's number of samples, the largest first."""
        return self.patients.groupby("cluster").size().sort_values(ascending=False, kind="stable")

    def agreement(self, column: str) -> float:
        """The share of samples that have their cluster's commonest `label` or `tissue`."""
        counts = self.patients.value_counts(["cluster", column])
        return float(counts.groupby("cluster").max().sum() / max(counts.sum(), 1))

    def make_up(self, cluster: int) -> pd.DataFrame:
        """A cluster's `samples` by true class (`label`), `tissue` if known, and `predicted` class."""
        members = self.patients[self.patients["cluster"] == cluster]
        columns = [name for name in ("label", "tissue", "predicted", "right") if name in members]
        return members.value_counts(columns, dropna=False).reset_index(name="samples")

    def defining_terms(self, cluster: int, count: int = 10) -> pd.DataFrame:
        """Of the terms whose mean relevance is larger in size `inside` a cluster than `outside`, the furthest apart.

        They have the columns of `class_headings`, for the cluster's commonest call and any main tissue.
        """
        model, profiles = self.dendrogram.model, self.dendrogram.profiles
        if model is None or profiles is None:
            raise InputError("This dendrogram was saved without its samples' relevances.")
        inside = (self.patients["cluster"] == cluster).to_numpy()
        sides = np.stack([inside, ~inside], axis=1)
        means = profiles.T @ (sides / sides.sum(axis=0).clip(min=1))
        gaps = np.where(abs(means[:, 0]) > abs(means[:, 1]), abs(means[:, 0] - means[:, 1]), 0)
        top = np.argsort(-gaps, kind="stable")[: min(count, np.count_nonzero(gaps))]
        members = self.patients[inside]
        shares = members["tissue"].value_counts(normalize=True) if "tissue" in members else pd.Series()
        tissue = next(iter(shares.index[shares > 0.5]), None)
        terms = class_headings(model, members["predicted"].mode()[0], top, tissue)
        return terms.assign(inside=means[top, 0], outside=means[top, 1])

    def summary(self) -> pd.DataFrame:
        """For each cluster: `samples`, `errors`, and as text its `classes`, `tissues` and defining `terms`."""
        table = self.contents()
        table["terms"] = ["; ".join(self.defining_terms(cluster, 3)["heading"]) for cluster in table.index]
        return table

    def contents(self) -> pd.DataFrame:
        """The `summary` without its terms, which take most of its time."""
        patients, names = self.patients, self.dendrogram.class_names
        table = (~patients["right"]).groupby(patients["cluster"]).agg(samples="size", errors="sum")
        table["classes"] = _commonest(patients["label"].map(names), patients["cluster"])
        if "tissue" in patients:
            table["tissues"] = _commonest(patients["tissue"].fillna("unknown"), patients["cluster"])
        return table


def cluster_patients(model: TrainedModel, labels: Collection[str] = ()) -> Dendrogram:
    """Cluster the test samples by their relevance profiles: the paper's figure 4.

    A profile is a sample's 200 largest mean relevances, for the class that was called. To cluster other samples
    than the test patients, give a model with their `reference`.

    Args:
        labels: only the samples whose true class is among these; by default all.

    Raises:
        InputError: if that leaves fewer than two samples.
    """
    patients, relevances = model.reference.patients, model.reference.relevances
    rows = np.flatnonzero(patients["label"].isin(labels)) if labels else np.arange(len(patients))
    if (available := len(rows)) < 2:
        message = f"A dendrogram needs two test samples, and this choice of classes has {available}."
        raise InputError(message, kind="too_few_samples")
    rows = rows[np.linspace(0, available - 1, min(available, MAX_SAMPLES)).round().astype(int)]
    entries = relevances["relevance"].to_numpy(float), (relevances["row"], relevances["term"])
    profiles = csr_array(entries, (len(patients), len(model.graph)))[rows]
    linkage = hierarchy.linkage(_distances(profiles), "average")
    order = hierarchy.leaves_list(linkage)
    renumbered = np.concatenate([np.argsort(order), np.arange(len(rows), 2 * len(rows) - 1)])
    linkage[:, :2] = renumbered[linkage[:, :2].astype(int)]
    patients = patients.iloc[rows[order]].rename_axis("row")
    patients = patients.assign(right=patients["label"] == patients["predicted"], joins_next=_joins(linkage))
    # Classes that were too small to train on can still be among the test samples.
    names = dict(model.card.class_names)
    names |= {label: label for label in patients["label"].unique() if label not in names}
    return Dendrogram(patients, linkage, names, available, model, profiles[order])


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
