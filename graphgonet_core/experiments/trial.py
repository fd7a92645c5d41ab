"""One run: draw its training samples, train one classifier, and test it."""

from typing import Any

import numpy as np
import pandas as pd

from graphgonet_core.experiments.baselines import baseline_calls
from graphgonet_core.experiments.plan import ALL, Run
from graphgonet_core.network.backend import make_backend
from graphgonet_core.network.batch import Batch
from graphgonet_core.network.data import FOLDS, TrainingSet
from graphgonet_core.network.fitting import Trainer
from graphgonet_core.network.lanes import WIDTH
from graphgonet_core.network.recipes import RECIPES
from graphgonet_core.network.sampler import dropout_patterns
from graphgonet_core.network.step import forward, random_terms


def score_run(run: Run, data: TrainingSet, test: np.ndarray, truth: np.ndarray, seed: int) -> dict[str, Any]:
    """A row of `Results.runs`. `seed` is the experiment's, and `truth` the test samples' class numbers."""
    data = subsample(data, run.size, run.seed)
    network = run.method in RECIPES
    calls = (
        network_calls(run, data, test, seed) if network else baseline_calls(run.method, data, run.seed, test)
    )
    right = pd.Series(calls == truth)
    return {
        **run._asdict(),
        "samples": int((~data.held_out(run.seed)).sum()),
        "terms": run.recipe.selected(len(data.graph)) if network else 0,
        "accuracy": float(right.mean()),
        "balanced_accuracy": float(right.groupby(truth).mean().mean()),
    }


def subsample(data: TrainingSet, size: int, seed: int) -> TrainingSet:
    """`size` training samples, and a quarter as many of the seed's validation fold. Every method gets the same."""
    if size == ALL:
        return data
    rng, held_out, rows = np.random.default_rng(seed), data.held_out(seed), []
    for pool, count in [(~held_out, size), (held_out, size // (FOLDS - 1))]:
        shuffled = rng.permutation(np.flatnonzero(pool))
        by_class = pd.Series(shuffled).groupby(data.labels[shuffled])
        # Each class's first sample comes before any second one; after that, classes keep their proportions.
        turn = by_class.cumcount() / by_class.transform("size")
        rows += list(shuffled[np.argsort(turn.to_numpy(), kind="stable")[:count]])
    return data.take(np.array(rows))


def network_calls(run: Run, data: TrainingSet, test: np.ndarray, seed: int) -> np.ndarray:
    """The calls of member number `run.seed`, alone. It runs 64 samples at once, where an ensemble runs one."""
    (member,) = Trainer(data, run.recipe, [run.seed], seed=seed).fit()
    backend, terms = make_backend("cpu", data.graph, 1), len(data.graph)
    count, rng = run.recipe.selected(terms), np.random.default_rng(run.seed)
    noise, picks = dropout_patterns(0), np.zeros((1, test.shape[1]), np.int32)
    parts = []
    for start in range(0, len(test), WIDTH):
        rows = np.arange(start, start + WIDTH)[None] % len(test)
        chosen = random_terms(rng, terms, count)[None] if run.selection == "random" else None
        batch = Batch(test, rows, noise, picks, None, None, chosen)
        parts.append(forward(backend, member.parameters, batch, count)[0])
    logits = np.concatenate(parts)[: len(test)]
    groups = np.asarray(logits[:, 0] > 0, int) if data.outputs == 1 else logits.argmax(axis=1)
    return np.asarray(data.groups["class"].to_numpy()[groups])
