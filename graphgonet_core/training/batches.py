"""Genes whose readings depend on the laboratory or the software more than on the patient."""

import numpy as np
import pandas as pd


def batch_genes(
    log_expression: np.ndarray, groups: pd.Series, batches: pd.Series, folds: np.ndarray
) -> np.ndarray:
    """The mask of genes that follow the batch whichever fold is left out.

    So no gene is dropped for what it does in the patients, or the study, that a member will be scored on.
    """
    learned_from = (folds != fold for fold in np.unique(folds))
    return np.all(
        [_follows_batch(log_expression[rows], groups[rows], batches[rows]) for rows in learned_from], axis=0
    )


def _follows_batch(log_expression: np.ndarray, groups: pd.Series, batches: pd.Series) -> np.ndarray:
    """The mask of genes that differ between batches, within a class and tissue, by more than twofold and by
    more than three quarters of their whole standard deviation.

    Where a class was measured in one batch alone, such genes (paralogues and read-through transcripts, which
    quantifiers share out differently) would otherwise become its markers.
    """
    design = pd.get_dummies(batches, dtype=np.float32)
    within = (design - design.groupby(groups.to_numpy()).transform("mean")).to_numpy(np.float32)
    # The ridge is worth five samples, so that a batch that hardly overlaps the others shows no effect.
    effects = np.linalg.solve(within.T @ within + 5 * np.eye(design.shape[1]), within.T @ log_expression)
    # Among many batches the extremes are far apart by chance, so a tenth of them is set aside at each end.
    spread = np.quantile(effects, 0.9, axis=0, method="higher") - np.quantile(
        effects, 0.1, axis=0, method="lower"
    )
    return np.asarray((spread > 1) & (spread > 0.75 * log_expression.std(axis=0)))
