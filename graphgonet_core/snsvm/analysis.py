"""From a cohort and a network to a `Result`."""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from itertools import combinations
from typing import Any, TypeVar

import joblib
import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.metrics import confusion_matrix
from threadpoolctl import threadpool_limits

from graphgonet_core.ontology import Ontology, load_ontology
from graphgonet_core.profiles import Cohort, Data, Labels, Source, read_cohort
from graphgonet_core.snsvm.checks import checked_cohort, repeated_folds
from graphgonet_core.snsvm.enrichment import TermTest
from graphgonet_core.snsvm.grid import Design, GridFit, Modules, Task, fit_grid, prepare, solve_modules
from graphgonet_core.snsvm.module import DRAWN_GENES
from graphgonet_core.snsvm.network import Network, read_network
from graphgonet_core.snsvm.result import About, Result
from graphgonet_core.snsvm.scoring import distance_limit, distances
from graphgonet_core.snsvm.settings import Margin, Settings
from graphgonet_core.snsvm.shuffles import shuffled_p
from graphgonet_core.snsvm.validation import Split, Validation, choose, cross_validate, recalls
from graphgonet_core.validation.logistic import logistic_calls

Progress = Callable[[int, int], object]
T = TypeVar("T")
# In a smaller matrix the time goes to the interpreter, which threads would only fight over.
THREADED_CELLS = 2_000_000


def analyse(
    cohort: Cohort | Data,
    network: Network | Source | pd.DataFrame,
    settings: Settings | None = None,
    *,
    labels: Labels | None = None,
    ontology: Ontology | None = None,
    name: str = "",
    description: str = "",
    progress: Progress = lambda done, total: None,
) -> Result:
    """Find a gene module for each class, with its validated accuracy and its enriched terms.

    The grid is fitted on the cohort, on its resamples and on shuffled labels. The result opens on the most
    informative cell among the accurate ones, and that choice is validated by nested cross-validation.

    Args:
        cohort: from `read_cohort`, or any expression that it reads: a path, a DataFrame or AnnData.
        network: from `read_network` or `complex_network`, or a file or DataFrame of edges.
        settings: the grid, the margin and the resampling.
        labels: with bare expression, as for `read_cohort`.
        ontology: for enrichment; the Gene Ontology's biological processes by default.
        name, description: shown with the result.
        progress: called on the caller's thread with the passes over the grid that are done, and their
            total. An exception that it raises stops the work.

    Returns:
        Every cell's modules. Read `validation.verdict` and `cautions` before them.

    Raises:
        InputError: if there are not two classes of three patients, or the network misses the cohort's genes.
    """
    settings = settings or Settings()
    network = network if isinstance(network, Network) else read_network(network)
    cohort, cautions = checked_cohort(cohort if isinstance(cohort, Cohort) else read_cohort(cohort, labels))
    folds = repeated_folds(cohort.table, settings)
    task = Task.of(cohort, network, settings)
    design = prepare(task, np.arange(len(task.labels)))
    # A gene that regulates a process is not thereby one of its genes.
    ontology = ontology or load_ontology("bp", relations=("is_a", "part_of"))
    test = TermTest.build(ontology, pd.Index(task.genes["gene"].iloc[design.candidates]), task.genes["gene"])
    whole, fits, test = _fit_all(task, design, folds, test, progress)

    resamples = {split: fit.modules for split, fit in fits.items() if len(split[1]) == 1}
    reports = {split: _report(modules, test) for split, modules in resamples.items()}
    calls, nested, choices = cross_validate(
        {split: fit.calls for split, fit in fits.items()}, reports, folds, task.labels
    )
    confusion = confusion_matrix(np.tile(task.labels, len(folds)), nested.ravel())
    validation = Validation(
        confusion=pd.DataFrame(confusion, task.classes, task.classes),
        choices=tuple(settings.cells[cell] for cell in choices),
        patients=cohort.table["patient"].nunique(),
        class_patients=tuple(cohort.table.groupby("label")["patient"].nunique().tolist()),
        logistic_regression=float(
            np.mean(logistic_calls(design.values, task.labels, folds[0]) == task.labels)
        ),
    )
    report = _report(whole, test)
    if not validation.better_than_chance:
        report["enriched_terms"] = 0

    converged = pd.concat([whole.report, *(fit.modules.report for fit in fits.values())])["converged"]
    about = About(
        name=name,
        description=description,
        cohort_sha256=cohort.profiles.receipt.sha256,
        class_sizes=dict(zip(task.classes, np.bincount(task.labels).tolist(), strict=True)),
        network=network.name,
        network_edges=design.adjacency.nnz // 2,
        candidates=len(design.candidates),
        ontology=f"{ontology.name}, {ontology.version}",
        hard_margin=whole.hard,
        resamples=len(resamples),
        fits=len(converged),
        uncertified=int((~converged).sum()),
        notes=network.notes,  # the cohort's notes can name samples
    )
    selection = _selection(whole, resamples.values())
    nodes = task.genes["node"].to_numpy()
    return Result(
        about=about,
        settings=settings,
        grid=_grid(task, report, calls),
        chosen=settings.cells[choose(calls, task.labels, report)],
        validation=validation,
        cohort_cautions=tuple(cautions),
        genes=task.genes.reset_index()[["feature", "gene", "symbol"]],
        selection=selection,
        edges=_drawn_edges(selection, task.adjacency[nodes][:, nodes]),
        term_test=test.limited_to(whole.weights.indices),
        normaliser=design.normaliser,
        distance_limit=_distance_limit(task, fits, folds[0]),
    )


def _fit_all(
    task: Task, design: Design, folds: np.ndarray, test: TermTest, progress: Progress
) -> tuple[Modules, dict[Split, GridFit], TermTest]:
    """The grid on the whole cohort, and without each fold and each pair of folds; and `test`, calibrated."""
    splits = [
        (repeat, left_out)
        for repeat, dealt in enumerate(folds)
        for count in (1, 2)
        for left_out in combinations(np.unique(dealt).tolist(), count)
    ]
    done, total = 0, 1 + len(splits) + task.settings.shuffles
    large = len(task.labels) * len(task.genes) > THREADED_CELLS
    pool = ThreadPoolExecutor(min(joblib.cpu_count(), 4) if large else 1)

    def passes(work: Callable[[Any], T], items: Iterable[Any]) -> list[T]:
        nonlocal done
        results = []
        for result in pool.map(work, items):
            results.append(result)
            done += 1
            progress(done, total)
        return results

    progress(0, total)
    with threadpool_limits(1):  # the matrices are too small to gain from BLAS threads
        try:
            everyone, classes = (
                np.arange(len(task.labels)),
                [task.labels == target for target in task.targets],
            )
            (whole,) = passes(partial(solve_modules, task, design, everyone, classes), [task.settings.margin])
            margin: Margin = "auto" if whole.hard else "soft"
            rows = [np.flatnonzero(~np.isin(folds[repeat], left_out)) for repeat, left_out in splits]
            fits = passes(partial(fit_grid, task, margin=margin), rows)
            shuffled = passes(partial(shuffled_p, task, design, margin, test), range(task.settings.shuffles))
        finally:
            pool.shutdown(cancel_futures=True)
    return whole, dict(zip(splits, fits, strict=True)), replace(test, shuffled_p=tuple(shuffled))


def _report(modules: Modules, test: TermTest) -> pd.DataFrame:
    return modules.report.assign(enriched_terms=test.count_enriched(modules.weights))


def _grid(task: Task, report: pd.DataFrame, calls: np.ndarray) -> pd.DataFrame:
    cells = [(task.classes[target], *cell) for target in task.targets for cell in task.settings.cells]
    grid = pd.DataFrame(cells, columns=["class", "sparsity", "smoothness"]).join(report)
    return grid.assign(balanced_accuracy=np.tile(recalls(calls, task.labels).mean(axis=0), len(task.targets)))


def _distance_limit(task: Task, fits: dict[Split, GridFit], first_folds: np.ndarray) -> float:
    held_out = np.empty(len(first_folds))
    for fold in np.unique(first_folds).tolist():
        rows = np.flatnonzero(first_folds == fold)
        held_out[rows] = distances(fits[0, (fold,)].normaliser.transform(task.profiles, rows))
    return distance_limit(held_out, task.labels)


def _selection(whole: Modules, resamples: Iterable[Modules]) -> pd.DataFrame:
    """A row for each fit and each gene that it, or the same fit on a resample, selected."""
    times: sparse.csr_array = sum((modules.weights != 0).astype(np.int32) for modules in resamples)
    fit, gene = (times + abs(whole.weights)).nonzero()
    table = pd.DataFrame({"fit": fit, "gene": gene}, dtype=np.int32)
    for column, matrix, kind in (("weight", whole.weights, np.float32), ("times", times, np.int16)):
        table[column] = matrix[fit, gene].astype(kind) if len(fit) else np.empty(0, kind)
    return table


def _drawn_edges(selection: pd.DataFrame, adjacency: sparse.csr_array) -> pd.DataFrame:
    """The edges that some module needs for its drawing. The rest of the network is not kept."""
    selected = selection[selection["weight"] != 0]
    ranks = selected["weight"].abs().groupby(selected["fit"]).rank(method="first", ascending=False)
    edges = sparse.triu(adjacency, 1, "coo")
    together = np.zeros(edges.nnz, bool)
    for _, genes in selected[ranks <= DRAWN_GENES].groupby("fit")["gene"]:
        together |= np.isin(edges.row, genes) & np.isin(edges.col, genes)
    table = pd.DataFrame({"a": edges.row, "b": edges.col, "weight": edges.data})
    return table[together].reset_index(drop=True)
