"""Samples that are copies of each other. On both sides of a split, they make any labels look learnable."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from graphgonet_core.errors import Caution
from graphgonet_core.io.sources import listing
from graphgonet_core.profiles import Cohort, Profiles

GENES = 1000
GENE_CHOICE_SAMPLES = 300
PSEUDOCOUNT = 0.1  # of the median expressed gene: it quiets the weakest genes' counting noise
NEIGHBOURS = 10
ROWS_AT_ONCE = 512

# A distance is the root mean square difference over the genes. In 5,000 public samples, no two patients lay closer
# than 0.32 log2 units, or than 0.25 of the way to their tenth-nearest neighbour.
NEAR_SHARE = 0.2
NOISE_LOG2, NOISE_SHARE = 0.3, 0.5  # this close, half of the way is near enough
SAME_SHARE = 0.05  # of the whole cohort's spread: the same values but for rounding, unit and depth


def join_duplicates(cohort: Cohort) -> tuple[Cohort, list[Caution]]:
    """The cohort with one `patient` for each set of duplicates, and cautions that say so.

    The cautions name no sample, so they can be saved with a result. The returned cohort's `notes` name them.
    """
    table = cohort.table
    sets = find_duplicates(cohort.profiles, table["label"])
    copies = table.groupby(sets).filter(lambda rows: len(rows) > 1).groupby(pd.Series(sets, table.index))
    if not copies.ngroups:
        return cohort, []
    patients = table["patient"].groupby(linked(sets, table["patient"])).transform("first")
    message = (
        f"{copies.size().sum():,} samples are duplicates or near-duplicates of {copies.ngroups:,} "
        f"{'profile' if copies.ngroups == 1 else 'profiles'}. Copies count as one patient, and stay on one side "
        "of every split."
    )
    if torn := int((copies["label"].nunique() > 1).sum()):
        message += f" For {torn:,} of the profiles the copies have different labels: check the label file."
    names = [" = ".join(samples) for _, samples in copies["sample"]]
    note = Caution(f"Duplicate or near-duplicate samples: {listing(names, 20)}.", "duplicates")
    joined = replace(
        cohort, table=table.assign(patient=patients), notes=tuple(dict.fromkeys([*cohort.notes, note]))
    )
    return joined, [Caution(message, "duplicates")]


def find_duplicates(profiles: Profiles, labels: pd.Series) -> np.ndarray:
    """A number for each sample, which its duplicates and near-duplicates share.

    Two samples are near-duplicates if they are far closer to each other than either is to its tenth-nearest
    neighbour, so patients of one tissue stay apart, however alike they all are. So do the samples of a whole
    class that only resemble each other, such as a cell line's replicates: their label accounts for that.
    """
    if len(profiles.samples) < 2:
        return np.zeros(len(profiles.samples), int)
    points = _points(profiles)
    nearest, distances = map(np.concatenate, zip(*_neighbours(points), strict=True))
    reach = distances[:, -1]
    reach = np.minimum(reach[:, None], reach[nearest])
    same = distances < SAME_SHARE * np.sqrt((points**2).sum(axis=1).mean())
    near = distances < NEAR_SHARE * reach
    if profiles.unit != "scaled":
        near |= distances < np.minimum(NOISE_SHARE * reach, NOISE_LOG2)
    sets, classes = pd.Series(_sets(nearest, same | near)), pd.Series(labels.factorize()[0])
    is_one_set = sets.groupby(classes).transform("nunique") == 1
    is_one_class = classes.groupby(sets).transform("nunique") == 1
    whole_class = (is_one_set & is_one_class).to_numpy()
    return _sets(nearest, same | (near & ~whole_class[:, None]))


def linked(first: np.ndarray | pd.Series, second: np.ndarray | pd.Series) -> np.ndarray:
    """A number for each row, shared by rows that a chain of equal values in either column joins.

    >>> linked(np.array([0, 0, 1, 2]), np.array(["a", "b", "b", "c"])).tolist()
    [0, 0, 0, 1]
    """
    rows = pd.Series(np.arange(len(first)))
    leaders = np.column_stack([rows.groupby(np.asarray(key)).transform("first") for key in (first, second)])
    return _sets(leaders, np.ones(leaders.shape, bool))


def _points(profiles: Profiles) -> np.ndarray:
    """Samples x the most variable of the better-expressed genes, scaled so that distances are root mean squares."""
    some = slice(None, None, 1 + len(profiles.samples) // GENE_CHOICE_SAMPLES)
    typical = np.median(np.nan_to_num(profiles.values[some]), axis=0)
    expressed = np.argsort(-typical)[: max(GENES, np.count_nonzero(typical > 0) // 2)]
    depth = np.median(np.nan_to_num(profiles.values[:, expressed[:: 1 + len(expressed) // GENES]]), axis=1)
    depth[depth <= 0] = 1

    def centred(rows: slice, genes: np.ndarray) -> np.ndarray:
        values = profiles.values[rows, genes]
        if profiles.unit != "scaled":
            values = np.log2(np.maximum(values, 0) / depth[rows, None] + PSEUDOCOUNT)
        for axis in (0, 1):
            known = np.isfinite(values).sum(axis=axis, keepdims=True, dtype=np.float32)
            values = values - np.nansum(values, axis=axis, keepdims=True) / np.maximum(known, 1)
        return np.asarray(np.nan_to_num(values))

    genes = expressed[np.argsort(-centred(some, expressed).var(axis=0))[:GENES]]
    return np.asarray(centred(slice(None), genes) / len(genes) ** 0.5)


def _neighbours(points: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Block by block, each sample's nearest others and its distances to them, the farthest last."""
    count, squares = min(NEIGHBOURS, len(points) // 2), (points**2).sum(axis=1)
    for start in range(0, len(points), ROWS_AT_ONCE):
        rows = slice(start, start + ROWS_AT_ONCE)
        apart = np.maximum(squares[rows, None] + squares - 2 * points[rows] @ points.T, 0)
        np.fill_diagonal(apart[:, rows], np.inf)
        nearest = np.argpartition(apart, count - 1, axis=1)[:, :count].copy()
        yield nearest, np.sqrt(np.take_along_axis(apart, nearest, axis=1))


def _sets(others: np.ndarray, joined: np.ndarray) -> np.ndarray:
    """The connected sets of rows, when row i is joined to `others[i, j]` wherever `joined[i, j]`."""
    pairs = np.nonzero(joined)[0], others[joined]
    graph = sparse.coo_array((np.ones(len(pairs[0])), pairs), shape=(len(others), len(others)))
    return np.asarray(connected_components(graph, directed=False)[1])
