"""The one call that runs the studies."""

import hashlib
from collections.abc import Callable, Collection, Iterator
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from joblib import Parallel, delayed, effective_n_jobs

from graphgonet_core.errors import InputError
from graphgonet_core.experiments.ensembles import EnsembleSummary
from graphgonet_core.experiments.plan import METHODS, STUDIES, Run, plan
from graphgonet_core.experiments.results import About, Results
from graphgonet_core.experiments.store import ResultStore
from graphgonet_core.experiments.trial import score_run
from graphgonet_core.model.class_names import full_names
from graphgonet_core.network.data import FOLDS
from graphgonet_core.network.recipes import RECIPES
from graphgonet_core.ontology import Ontology, load_ontology
from graphgonet_core.profiles import Cohort
from graphgonet_core.training.checks import MAX_MEMBERS, cautions
from graphgonet_core.training.pipeline import Progress, train
from graphgonet_core.training.preparation import prepare
from graphgonet_core.training.splits import deal_folds, split
from graphgonet_core.validation.confounding import find_batch_column
from graphgonet_core.validation.duplicates import join_duplicates

MAX_SEEDS = 100
COPIES_BYTES = 2**32  # a baseline copies the training matrix, so on a large cohort fewer run at once


def run_experiment(
    cohort: Cohort,
    out: str | Path,
    ontology: Ontology | None = None,
    *,
    studies: Collection[str] = STUDIES,
    methods: Collection[str] = tuple(METHODS),
    seeds: int = 10,
    members: int = 100,
    seed: int = 0,
    test_fold: int = 0,
    batch_column: str | None = None,
    name: str = "",
    description: str = "",
    progress: Callable[[Progress], None] = lambda _: None,
) -> Results:
    """Do the runs that `out` still lacks, and return all that it then holds.

    Args:
        ontology: by default the Gene Ontology's biological processes, as in the paper.
        seeds: runs for each point of the first two studies.
        members: of each recipe's ensemble in the third.
        seed: deals the patients into test set and folds, as in `train`.
        test_fold: which fifth of them, 0 to 4, is the test set.
    """
    _check(studies, methods, seeds, members, seed)
    if test_fold not in range(FOLDS):
        raise InputError(f"The test fold must be 0 to {FOLDS - 1}, not {test_fold}.")
    ontology, batch_column = ontology or load_ontology("bp"), find_batch_column(cohort.table, batch_column)
    cohort, duplicates = join_duplicates(cohort)
    rows, test_rows = split(cohort.table, seed, test_fold)
    labels = cohort.table["label"]
    runs = plan(studies, methods, seeds, _training_size(cohort.table.iloc[rows], seed))
    recipes = [recipe for recipe in ("paper", "default") if "recipes" in studies and recipe in methods]
    if not runs and not recipes:
        raise InputError("These studies use none of these methods. Only the size study has the baselines.")
    if any(run.method == "mlp" for run in runs) and not find_spec("torch"):
        raise InputError(
            "The mlp method needs PyTorch. Install GraphGONet's torch extra, or name other methods."
        )
    about = About(
        name=name,
        description=description,
        notes=(*duplicates, *cautions(cohort.table, batch_column)),
        ontology=f"{ontology.name}, {ontology.version}".removesuffix(", "),
        class_names=full_names(np.unique(labels.iloc[rows])),
        samples=len(rows),
        test_sizes=labels.iloc[test_rows].value_counts().sort_index().to_dict(),
        settings=_settings(cohort, ontology, batch_column, seed) | {"test fold": test_fold},
    )
    store = ResultStore(Path(out).resolve(), about)
    saved = store.read({*recipes, *(run.prepared_by for run in runs)}, dict.fromkeys(recipes, members))
    finished = saved.finished
    missing = [run for run in runs if run not in finished and not store.is_pending(run)]

    def new_rows(recipe: str) -> Iterator[dict[str, Any]]:
        if not (some := [run for run in missing if run.prepared_by == recipe]):
            return
        data, _, normaliser, _ = prepare(
            cohort, rows, ontology, RECIPES[recipe], seed=seed, batch_column=batch_column
        )
        test = normaliser.transform(cohort.profiles, test_rows)
        truth = pd.Index(list(about.class_names)).get_indexer(labels.iloc[test_rows])
        workers = min(effective_n_jobs(-1), max(2, COPIES_BYTES // data.features.nbytes))
        parallel = Parallel(workers, prefer="threads", return_as="generator_unordered", batch_size=1)
        yield from parallel(delayed(score_run)(run, data, test, truth, seed) for run in some)

    done = len(runs) - len(missing)
    try:
        for recipe in ("paper", "default"):
            progress(Progress("Single runs", done, len(runs)))
            for row in new_rows(recipe):
                store.add_pending(Run._make(row[field] for field in Run._fields), row)
                done += 1
                progress(Progress("Single runs", done, len(runs)))
    finally:
        store.save_runs(runs)
    for recipe in [recipe for recipe in recipes if recipe not in saved.ensembles]:
        model = train(
            cohort,
            ontology,
            members=members,
            recipe=Run(recipe, seed).recipe,
            seed=seed,
            test_fold=test_fold,
            device="cpu",
            batch_column=batch_column,
            checkpoints=store.checkpoints(recipe),
            progress=progress,
        )
        store.save_ensemble(
            recipe, EnsembleSummary.of(model, model.normaliser.transform(cohort.profiles, test_rows))
        )
    return store.finish()


def _check(studies: Collection[str], methods: Collection[str], seeds: int, members: int, seed: int) -> None:
    for noun, given, known in [("study", studies, STUDIES), ("method", methods, METHODS)]:
        if unknown := [name for name in given if name not in known]:
            raise InputError(f"There is no {noun} {unknown[0]!r}. Choose from {', '.join(known)}.")
    if not (1 <= seeds <= MAX_SEEDS and 1 <= members <= MAX_MEMBERS and 0 <= seed < 2**32):
        raise InputError(
            f"Give 1 to {MAX_SEEDS} seeds, 1 to {MAX_MEMBERS} members, and a seed from 0 to {2**32 - 1:,}."
        )


def _training_size(table: pd.DataFrame, seed: int) -> int:
    """The fewest samples that a validation fold leaves."""
    folds = deal_folds(table, seed)
    sizes = np.bincount(folds, minlength=FOLDS)
    if not sizes.all() or any(table["label"][folds != fold].nunique() < 2 for fold in range(FOLDS)):
        raise InputError(
            "There are too few patients to validate on each fifth and train on two classes of the rest."
        )
    return int(len(table) - sizes.max())


def _settings(cohort: Cohort, ontology: Ontology, batch_column: str | None, seed: int) -> dict[str, Any]:
    profiles = cohort.profiles
    columns = [column for column in cohort.table if column in ("label", "patient", "tissue", batch_column)]
    return {
        "expression matrix": _digest(profiles.values, profiles.features, profiles.genes),
        "unit": profiles.unit,
        "table of labels and patients": _digest(cohort.table[sorted(columns)]),
        "batch column": batch_column,
        "ontology": _digest(ontology.terms["name"], ontology.edges, ontology.annotations),
        "seed": seed,
        "version of GraphGONet": version("graphgonet"),
    }


def _digest(*parts: Any) -> str:
    digest = hashlib.sha256()
    for part in parts:
        values = part if isinstance(part, np.ndarray) else pd.util.hash_pandas_object(part).to_numpy()
        digest.update(np.ascontiguousarray(values).data)
    return digest.hexdigest()
