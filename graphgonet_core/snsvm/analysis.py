"""From a cohort and a network to a `Result`."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from itertools import combinations

import joblib
import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.metrics import confusion_matrix
from threadpoolctl import threadpool_limits

from graphgonet_core.model.normaliser import Normaliser
from graphgonet_core.ontology import Ontology, load_ontology
from graphgonet_core.profiles import Cohort
from graphgonet_core.snsvm.enrichment import Annotations
from graphgonet_core.snsvm.grid import GridFit, Task, fit_grid
from graphgonet_core.snsvm.network import Network
from graphgonet_core.snsvm.result import DRAWN_GENES, About, Result
from graphgonet_core.snsvm.settings import Margin, Settings
from graphgonet_core.snsvm.validation import Split, Validation, choose, cross_validate, deal_folds, recalls

Progress = Callable[[int, int], object]


def analyse(
    cohort: Cohort,
    network: Network,
    settings: Settings | None = None,
    *,
    ontology: Ontology | None = None,
    name: str = "",
    description: str = "",
    progress: Progress = lambda done, total: None,
) -> Result:
    """Fit the grid on the cohort and on its resamples, choose a cell, and validate that choice.

    Args:
        ontology: for enrichment; the Gene Ontology's biological processes by default.
        name, description: shown with the result.
        progress: called on the caller's thread with the passes over the grid that are done, and their
            total. An exception that it raises stops the work.
    """
    settings = settings or Settings()
    folds = deal_folds(cohort.table["label"], cohort.table["patient"].to_numpy(), settings)
    task = Task.of(cohort, network, settings)
    labels, classes, targets, genes = task.labels, task.classes, task.targets, task.genes
    whole, fits = _fit_all(task, folds, progress)
    calls, nested, choices = cross_validate(fits, folds, labels)
    resamples = [fit for (_, left_out), fit in fits.items() if len(left_out) == 1]
    used = genes["node"].to_numpy()[whole.candidates]

    # A gene that regulates a process is not thereby one of its genes.
    ontology = ontology or load_ontology("bp", relations=("is_a", "part_of"))
    grid = pd.DataFrame(
        [(classes[target], *cell) for target in targets for cell in settings.cells],
        columns=["class", "sparsity", "smoothness"],
    ).join(whole.report)
    grid["balanced_accuracy"] = np.tile(recalls(calls, labels).mean(axis=0), len(targets))
    reports = pd.concat([fit.report for fit in (whole, *fits.values())])
    about = About(
        name=name,
        description=description,
        cohort_sha256=cohort.profiles.receipt.sha256,
        class_sizes=dict(zip(classes, np.bincount(labels).tolist(), strict=True)),
        network=network.name,
        network_edges=task.adjacency[used][:, used].nnz // 2,
        candidates=len(whole.candidates),
        ontology=f"{ontology.name}, {ontology.version}",
        hard_margin=whole.hard,
        resamples=len(resamples),
        fits=len(reports),
        uncertified=int((~reports["converged"]).sum()),
        notes=network.notes,  # the cohort's notes can name samples
    )
    selection, kept = _selection(whole, resamples)
    kept_genes = genes.iloc[kept].reset_index()[["feature", "gene", "symbol"]]
    kept_nodes = genes["node"].to_numpy()[kept]
    chosen_ever = np.unique(selection.loc[selection["weight"] != 0, "gene"])
    table = whole.normaliser.table
    needed = table["reference"].notna() | table.index.isin(kept_genes["feature"][chosen_ever])
    background = pd.Index(genes["gene"].iloc[whole.candidates])
    return Result(
        about=about,
        settings=settings,
        grid=grid,
        chosen=settings.cells[choose(calls, labels, whole.report)],
        validation=Validation(
            pd.DataFrame(confusion_matrix(np.tile(labels, len(folds)), nested.ravel()), classes, classes),
            tuple(settings.cells[cell] for cell in choices),
            cohort.table["patient"].nunique(),
        ),
        genes=kept_genes,
        selection=selection,
        edges=_drawn_edges(selection, task.adjacency[kept_nodes][:, kept_nodes]),
        annotations=Annotations.build(ontology, background, kept_genes["gene"][chosen_ever]),
        normaliser=Normaliser(table[needed], **whole.normaliser.details()),
    )


def _fit_all(task: Task, folds: np.ndarray, progress: Progress) -> tuple[GridFit, dict[Split, GridFit]]:
    """The grid on the whole cohort, and without each fold and each pair of folds."""
    splits = [
        (repeat, left_out)
        for repeat, dealt in enumerate(folds)
        for count in (1, 2)
        for left_out in combinations(np.unique(dealt).tolist(), count)
    ]
    fits = {}
    with threadpool_limits(1):  # the matrices are too small to gain from BLAS threads
        progress(0, 1 + len(splits))
        whole = fit_grid(task, np.arange(len(task.labels)), task.settings.margin)
        progress(1, 1 + len(splits))
        margin: Margin = "auto" if whole.hard else "soft"
        rows = (np.flatnonzero(~np.isin(folds[repeat], left_out)) for repeat, left_out in splits)
        # A small cohort's time goes to the interpreter, which threads would only fight over.
        large = len(task.labels) * len(task.genes) > 2_000_000
        pool = ThreadPoolExecutor(min(joblib.cpu_count(), 4) if large else 1)
        try:
            for split, fit in zip(
                splits, pool.map(lambda some: fit_grid(task, some, margin), rows), strict=True
            ):
                fits[split] = fit
                progress(1 + len(fits), 1 + len(splits))
        finally:
            pool.shutdown(cancel_futures=True)
    return whole, fits


def _selection(whole: GridFit, resamples: list[GridFit]) -> tuple[pd.DataFrame, np.ndarray]:
    """Each fit's genes, renumbered over those ever selected; and their old numbers."""
    times: sparse.csr_array = sum((fit.weights != 0).astype(np.int32) for fit in resamples)
    fit, gene = (times + abs(whole.weights)).nonzero()
    kept, renumbered = np.unique(gene, return_inverse=True)
    table = pd.DataFrame({"fit": fit, "gene": renumbered}, dtype=np.int32)
    for column, matrix, kind in (("weight", whole.weights, np.float32), ("times", times, np.int16)):
        table[column] = matrix[fit, gene].astype(kind) if len(fit) else np.empty(0, kind)
    return table, kept


def _drawn_edges(selection: pd.DataFrame, adjacency: sparse.csr_array) -> pd.DataFrame:
    """The edges that some module needs for its drawing. The rest of the network is not kept."""
    selected = selection[selection["weight"] != 0]
    drawn = selected[selected["weight"].abs().groupby(selected["fit"]).rank("first", False) <= DRAWN_GENES]
    edges = sparse.triu(adjacency, 1, "coo")
    together = np.zeros(edges.nnz, bool)
    for _, genes in drawn.groupby("fit")["gene"]:
        together |= np.isin(edges.row, genes) & np.isin(edges.col, genes)
    return pd.DataFrame({"a": edges.row, "b": edges.col, "weight": edges.data})[together].reset_index(
        drop=True
    )
