"""What is wrong with a cohort or with the options, found before any training."""

import numpy as np
import pandas as pd

from graphgonet_core.errors import Caution, InputError
from graphgonet_core.io.sources import listing
from graphgonet_core.network.data import FOLDS
from graphgonet_core.network.recipes import Recipe
from graphgonet_core.validation.confounding import confounding_caution
from graphgonet_core.validation.continuous import continuous_caution

MAX_CLASSES = 200
MAX_MEMBERS = 1000
MAX_SEED = 2**32 - 1
SMALL_CLASS = 20


def check_options(
    members: int, recipe: Recipe, seed: int, controls: int | None = None, test_fold: int | None = 0
) -> None:
    """Refuse what `train` cannot work with. It needs no cohort, so a command can call it before reading one."""
    problems = [
        (not 1 <= members <= MAX_MEMBERS, f"Give 1 to {MAX_MEMBERS} members, not {members}."),
        (not 0 <= (controls or 0) <= MAX_MEMBERS, f"Give 0 to {MAX_MEMBERS} controls, not {controls}."),
        (not 0 <= seed <= MAX_SEED, f"The seed must be from 0 to {MAX_SEED:,}, not {seed}."),
        (not 0 <= (test_fold or 0) < FOLDS, f"The test fold must be 0 to {FOLDS - 1}, not {test_fold}."),
        (recipe.epochs < 1, f"Train for at least one epoch, not {recipe.epochs}."),
        (recipe.min_genes < 1, f"The smallest term must have at least one gene, not {recipe.min_genes}."),
        (
            recipe.max_genes is not None and recipe.min_genes > recipe.max_genes,
            f"No term can have at least {recipe.min_genes:,} genes and at most {recipe.max_genes}. "
            "Give a lower minimum.",
        ),
    ]
    if found := [message for wrong, message in problems if wrong]:
        raise InputError(" ".join(found), "option")


def usable_rows(table: pd.DataFrame) -> np.ndarray:
    """The rows of the classes with five or more patients, which is one for each fold."""
    patients = table.groupby("label")["patient"].nunique()
    enough = patients.index[patients >= FOLDS]
    usable = table["label"].isin(enough)
    if (usable.mean() < 0.5 or len(enough) < 2) and (caution := continuous_caution(table)):
        raise InputError(caution, caution.kind)
    if len(enough) < 2:
        counts = listing([f"{label} has {count}" for label, count in patients.nlargest(5).items()])
        shared = table["patient"].duplicated().any()
        raise InputError(
            f"Training needs two classes with {FOLDS} or more patients each: {counts}. "
            + ("A patient's samples, and duplicate profiles, count once. " if shared else "")
            + "Check the label and patient columns.",
            "too_few_patients",
        )
    if len(enough) > MAX_CLASSES:
        raise InputError(
            f"The labels have {len(enough):,} classes, and the limit is {MAX_CLASSES}.", "too_many_classes"
        )
    return np.flatnonzero(usable)


def cautions(table: pd.DataFrame, batch_column: str | None) -> list[Caution]:
    """Sentences on what will limit a model of this cohort. They name classes, and never a sample."""
    patients, found = table.groupby("label")["patient"].nunique(), [continuous_caution(table)]
    if tiny := list(patients.index[patients < FOLDS]):
        found.append(Caution(f"Left out, with fewer than {FOLDS} patients: {listing(tiny, 30)}.", "left_out"))
    if small := list(patients.index[patients.between(FOLDS, SMALL_CLASS)]):
        message = f"With {SMALL_CLASS} patients or fewer, test results are rough for {listing(small, 30)}."
        found.append(Caution(message, "few_patients"))
    return [caution for caution in [*found, confounding_caution(table, batch_column)] if caution]
