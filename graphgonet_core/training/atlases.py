"""Fitting an atlas: to the samples as they are, or as the members were shown them."""

import numpy as np
import pandas as pd

from graphgonet_core.model.atlas import BASIS_SAMPLES, HOST_SHARES, Atlas, principal_components
from graphgonet_core.network.augmentation import Augmentation, Mixer
from graphgonet_core.network.data import FOLDS, REFERENCE, TrainingSet
from graphgonet_core.network.recipes import Recipe
from graphgonet_core.network.sampler import Sampler

SMALLEST_GROUP = 3  # patients; the centre of fewer would describe individuals
SIMULATED = 3200


def fit_atlas(
    data: TrainingSet, table: pd.DataFrame, recipe: Recipe, without_fold: int | None = None
) -> Atlas:
    """`table` describes the rows of `data`."""
    rows = np.flatnonzero(data.folds != without_fold)
    groups, numbers = _groups(table.iloc[rows].assign(reference=data.folds[rows] == REFERENCE))
    group_of = np.full(len(table), -1)
    group_of[rows] = numbers
    patients = table["patient"].nunique()
    if augmentation := data.once(Augmentation.fit):
        members = range(FOLDS) if without_fold is None else [without_fold]
        samplers = [Sampler(data, recipe, member, np.random.default_rng(member)) for member in members]
        return Atlas(_of_mixtures(augmentation, samplers, group_of, patients), groups.assign(alone=False))
    sample = data.features[rows[:: -(-len(rows) // BASIS_SAMPLES)]]
    basis, ridge, unexplained = principal_components(sample, patients)
    points = pd.DataFrame((data.features @ basis.astype(np.float32).T)[rows], dtype=float)[numbers >= 0]
    by_group = points.groupby(numbers[numbers >= 0])
    whitening = _whitening((points - by_group.transform("mean")).to_numpy(), unexplained)
    centres = by_group.mean().to_numpy() @ whitening
    return Atlas({"basis": basis, "ridge": ridge, "whitening": whitening, "centres": centres}, groups)


def _of_mixtures(
    augmentation: Augmentation, samplers: list[Sampler], group_of: np.ndarray, patients: int
) -> dict[str, np.ndarray]:
    """The components and the spread within a group are those of simulated biopsies, so they allow for laboratories."""
    data = augmentation.data
    parts = [sampler.simulate(SIMULATED // len(samplers)) for sampler in samplers]
    x, rows, hosts, shares = (np.concatenate(part) for part in zip(*parts, strict=True))
    del parts
    basis, ridge, unexplained = principal_components(x, patients)
    projection = basis.astype(np.float32).T
    numbers = range(group_of.max() + 1)
    means = np.array([data.features[group_of == group].mean(axis=0) for group in numbers])
    totals = np.array([augmentation.origins.log_totals[group_of == group].mean() for group in numbers])

    mixer = Mixer(means, totals, data.scale)

    known = (group_of[rows] >= 0) & (group_of[hosts] >= 0)
    points = (x @ projection)[known]
    del x
    within = points - mixer(group_of[rows[known]], group_of[hosts[known]], shares[known]) @ projection
    whitening = _whitening(within.astype(float), unexplained)
    arrays = {
        "basis": basis,
        "ridge": ridge,
        "whitening": whitening,
        "centres": means @ projection @ whitening,
    }
    normal = np.unique(group_of[data.normal & (group_of >= 0)])
    if not len(normal):
        return arrays
    host_of, share_of = np.repeat(normal, len(HOST_SHARES) - 1), np.tile(HOST_SHARES[1:], len(normal))
    centres = np.array(
        [mixer(np.full(len(host_of), group), host_of, share_of) @ projection for group in numbers]
    )
    centres = (centres @ whitening).reshape(len(numbers), len(normal), len(HOST_SHARES) - 1, -1)
    return arrays | {"hosts": normal, "mixed_centres": centres.astype(np.float16)}


def _whitening(within: np.ndarray, unexplained: float) -> np.ndarray:
    """What makes the root mean square of samples x coordinates, each about its group's centre, nearly 1."""
    rank = within.shape[1]
    covariance = within.T @ within / max(len(within), 1) + unexplained * np.eye(rank)
    return np.asarray(np.linalg.cholesky(np.linalg.inv(covariance)) / np.sqrt(rank))


def _groups(table: pd.DataFrame) -> tuple[pd.DataFrame, np.ndarray]:
    """The groups, and each row's group or -1. A class's smallest tissues are pooled under the tissue ""."""
    table = table.assign(tissue=table.get("tissue", "")).fillna({"tissue": ""})
    named = table[table["tissue"] != ""]
    in_several = named.groupby("label")["tissue"].transform("nunique") > 1
    alone = in_several & (named.groupby("tissue")["label"].transform("nunique") == 1)
    table["alone"] = alone.reindex(table.index, fill_value=False)

    def large() -> pd.Series:
        by_group = table.groupby(["label", "tissue"])
        return (by_group["patient"].transform("nunique") >= SMALLEST_GROUP) | by_group["reference"].transform(
            "any"
        )

    table["tissue"] = table["tissue"].where(large(), "")
    grouped = table[large()].groupby(["label", "tissue"])
    numbers = grouped.ngroup().reindex(table.index, fill_value=-1)
    return grouped["alone"].any().reset_index(), numbers.to_numpy()
