"""One pass over the grid, with everything that is learnt from data learnt from the training rows alone."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from sklearn.utils import compute_sample_weight

from graphgonet_core.errors import InputError
from graphgonet_core.model.normaliser import ANCHOR_LEVEL, PSEUDOCOUNT, Normaliser
from graphgonet_core.profiles import Cohort, Profiles
from graphgonet_core.snsvm.network import Network
from graphgonet_core.snsvm.problem import Samples
from graphgonet_core.snsvm.settings import Margin, Settings
from graphgonet_core.snsvm.solver import InseparableError, solve_grid

EXPRESSED = np.log2(ANCHOR_LEVEL / 100 + PSEUDOCOUNT)  # 1% of a typical well-expressed gene


@dataclass(frozen=True, eq=False)
class Task:
    """A cohort on a network.

    Attributes:
        labels: each sample's position in `classes`.
        targets: the classes that get a module: all of them, or one of two.
        genes: for each feature that the network knows, its `gene`, `symbol` and `node` (row of `adjacency`).
    """

    profiles: Profiles
    classes: pd.Index
    labels: np.ndarray
    targets: list[int]
    genes: pd.DataFrame
    adjacency: sparse.csr_array
    settings: Settings

    @classmethod
    def of(cls, cohort: Cohort, network: Network, settings: Settings) -> Self:
        labels, classes = pd.factorize(cohort.table["label"], sort=True)
        genes = cohort.profiles.genes.set_index("feature")
        genes = genes.assign(node=network.genes.get_indexer(genes["gene"])).query("node >= 0")
        if genes["gene"].nunique() < 2:
            raise InputError("The network and the cohort have fewer than two genes in common.")
        # Of two classes the rarer, which is usually the condition under study, gets the positive weights.
        targets = list(range(len(classes))) if len(classes) > 2 else [int(np.bincount(labels).argmin())]
        return cls(cohort.profiles, classes, labels, targets, genes, network.adjacency, settings)


@dataclass(frozen=True, eq=False)
class GridFit:
    """A row of `weights` and `report` is one fit: every cell of the first target, then of the next.

    Attributes:
        candidates: the features that could be selected, as positions in `Task.genes`.
        weights: fits x `Task.genes`.
        calls: the class number called for each sample (trained on or not) at each cell.
    """

    normaliser: Normaliser
    candidates: np.ndarray
    hard: bool
    weights: sparse.csr_array
    report: pd.DataFrame
    calls: np.ndarray


def fit_grid(task: Task, rows: np.ndarray, margin: Margin) -> GridFit:
    """Normalise, choose the candidate genes and solve every cell on `rows`; then call all samples."""
    normaliser, candidates, values, adjacency = prepare(task, rows)
    data = task, Samples(values[rows]), task.labels[rows], adjacency
    hard = margin != "soft"
    try:
        weights, report = _solve_targets(*data, hard=hard)
    except InseparableError:
        if margin == "hard":
            raise
        hard = False
        weights, report = _solve_targets(*data, hard=hard)
    scores = weights @ values.T + report[["bias"]].to_numpy()
    scores = scores.reshape(len(task.targets), -1, len(values))
    if len(task.targets) == 1:
        calls = np.where(scores[0] > 0, task.targets[0], 1 - task.targets[0])
    else:
        calls = scores.argmax(axis=0)
    shape = len(report), len(task.genes)
    weights = sparse.csr_array((weights.data, candidates[weights.indices], weights.indptr), shape)
    return GridFit(normaliser, candidates, hard, weights, report, calls.T.astype(np.int16))


def prepare(task: Task, rows: np.ndarray) -> tuple[Normaliser, np.ndarray, np.ndarray, sparse.csr_array]:
    """The normaliser and the candidates that `rows` give, all samples' values for those, and their edges.

    Candidates are the expressed genes with an edge to another, each by its highest feature. A gene with
    no edge would escape the network's term, and so take over the module as β rises.
    """
    normaliser = Normaliser.fit(task.profiles, rows, features=task.genes.index)
    values = normaliser.transform(task.profiles)
    mean, scale = normaliser.table["mean"].to_numpy(), normaliser.table["scale"].to_numpy()
    times_expressed = (values >= (EXPRESSED - mean) / scale)[rows].sum(axis=0)
    expressed = normaliser.prescaled | (times_expressed >= np.bincount(task.labels[rows]).min() / 2)
    columns = np.flatnonzero(expressed)[np.argsort(-mean[expressed], kind="stable")]
    positions = task.genes.index.get_indexer(normaliser.features)
    nodes, first = np.unique(task.genes["node"].to_numpy()[positions[columns]], return_index=True)
    adjacency = task.adjacency[nodes][:, nodes]
    linked = np.flatnonzero(np.diff(adjacency.indptr))
    if not len(linked):
        raise InputError("No edge of the network joins two genes that are expressed in this cohort.")
    columns = columns[first[linked]]
    return normaliser, positions[columns], values.take(columns, axis=1), adjacency[linked][:, linked]


def _solve_targets(
    task: Task, samples: Samples, labels: np.ndarray, adjacency: sparse.csr_array, *, hard: bool
) -> tuple[sparse.csr_array, pd.DataFrame]:
    settings = task.settings
    weights, supports, records = [], [], []
    for target in task.targets:
        signs = np.where(labels == target, 1.0, -1.0)
        costs = (np.inf if hard else settings.cost) * compute_sample_weight("balanced", signs)
        for solution in solve_grid(
            samples, signs, costs, adjacency, settings.sparsities, settings.smoothnesses
        ):
            support = np.flatnonzero(solution.weights != 0)
            supports.append(support)
            weights.append(solution.weights[support])
            records.append(
                _shape_of(adjacency[support][:, support])
                | {name: getattr(solution, name) for name in ("bias", "objective", "gap", "converged")}
            )
    starts = np.cumsum([0, *map(len, supports)])
    shape = len(records), adjacency.shape[0]
    return sparse.csr_array((np.hstack(weights), np.hstack(supports), starts), shape), pd.DataFrame(records)


def _shape_of(module: sparse.csr_array) -> dict[str, float]:
    size = module.shape[0]
    return {
        "size": size,
        "edges": module.nnz // 2,
        "connectedness": np.count_nonzero(np.diff(module.indptr)) / max(size, 1),
        "largest_component": np.bincount(connected_components(module, connection="strong")[1]).max(initial=0),
    }
