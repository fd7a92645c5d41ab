"""One pass over the grid, with everything that is learnt from data learnt from the training rows alone."""

from dataclasses import dataclass
from typing import NamedTuple, Self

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
        patients: a number for each sample, which a patient's samples share.
        targets: the classes that get a module: all of them, or one of two.
        genes: for each feature that the network knows, its `gene`, `symbol` and `node` (row of `adjacency`).
    """

    profiles: Profiles
    classes: pd.Index
    labels: np.ndarray
    patients: np.ndarray
    targets: list[int]
    genes: pd.DataFrame
    adjacency: sparse.csr_array
    settings: Settings

    @classmethod
    def of(cls, cohort: Cohort, network: Network, settings: Settings) -> Self:
        labels, classes = pd.factorize(cohort.table["label"], sort=True)
        genes = cohort.profiles.genes.set_index("feature")
        genes = genes[genes["gene"].isin(network.shared_genes(cohort.profiles))]
        genes = genes.assign(node=network.genes.get_indexer(genes["gene"]))
        # Of two classes the rarer, which is usually the condition under study, gets the positive weights.
        targets = list(range(len(classes))) if len(classes) > 2 else [int(np.bincount(labels).argmin())]
        patients = cohort.table["patient"].factorize()[0]
        return cls(cohort.profiles, classes, labels, patients, targets, genes, network.adjacency, settings)


class Design(NamedTuple):
    """What the solver is given.

    Attributes:
        candidates: the features that can be selected, as positions in `Task.genes`.
        values: all samples x candidates, standardised.
    """

    normaliser: Normaliser
    candidates: np.ndarray
    values: np.ndarray
    adjacency: sparse.csr_array


class Modules(NamedTuple):
    """A row of `weights` (over `Task.genes`) and of `report` is one fit: each cell of one class, then the next."""

    weights: sparse.csr_array
    report: pd.DataFrame
    hard: bool


class GridFit(NamedTuple):
    """The `modules` of some training rows, and `calls`: the class number for every sample at each cell."""

    normaliser: Normaliser
    modules: Modules
    calls: np.ndarray


def fit_grid(task: Task, rows: np.ndarray, margin: Margin) -> GridFit:
    """Normalise, choose the candidate genes and solve every cell on `rows`; then call all samples."""
    design = prepare(task, rows)
    modules = solve_modules(
        task, design, rows, [task.labels[rows] == target for target in task.targets], margin
    )
    scores = modules.weights[:, design.candidates] @ design.values.T + modules.report[["bias"]].to_numpy()
    scores = scores.reshape(len(task.targets), -1, len(task.labels))
    if len(task.targets) == 1:
        calls = np.where(scores[0] > 0, task.targets[0], 1 - task.targets[0])
    else:
        calls = scores.argmax(axis=0)
    return GridFit(design.normaliser, modules, calls.T.astype(np.int16))


def prepare(task: Task, rows: np.ndarray) -> Design:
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
        raise InputError(
            "No edge of the network joins two genes that are expressed in this cohort.", "network"
        )
    columns = columns[first[linked]]
    return Design(normaliser, positions[columns], values.take(columns, axis=1), adjacency[linked][:, linked])


def solve_modules(
    task: Task, design: Design, rows: np.ndarray, classes: list[np.ndarray], margin: Margin
) -> Modules:
    """Every cell, for each of `classes` (masks over `rows`) against the rest."""
    if margin == "auto":
        try:
            return solve_modules(task, design, rows, classes, "hard")
        except InseparableError:
            return solve_modules(task, design, rows, classes, "soft")
    settings, samples, adjacency = task.settings, Samples(design.values[rows]), design.adjacency
    weights, genes, records = [], [], []
    for in_class in classes:
        signs = np.where(in_class, 1.0, -1.0)
        costs = (np.inf if margin == "hard" else settings.cost) * compute_sample_weight("balanced", signs)
        for solution in solve_grid(
            samples, signs, costs, adjacency, settings.sparsities, settings.smoothnesses
        ):
            support = np.flatnonzero(solution.weights != 0)
            genes.append(design.candidates[support])
            weights.append(solution.weights[support])
            records.append(
                _shape_of(adjacency[support][:, support])
                | {name: getattr(solution, name) for name in ("bias", "objective", "gap", "converged")}
            )
    starts = np.cumsum([0, *map(len, genes)])
    matrix = sparse.csr_array((np.hstack(weights), np.hstack(genes), starts), (len(records), len(task.genes)))
    return Modules(matrix, pd.DataFrame(records), margin == "hard")


def _shape_of(module: sparse.csr_array) -> dict[str, float]:
    size = module.shape[0]
    return {
        "size": size,
        "edges": module.nnz // 2,
        "connectedness": np.count_nonzero(np.diff(module.indptr)) / max(size, 1),
        "largest_component": np.bincount(connected_components(module, connection="strong")[1]).max(initial=0),
    }
