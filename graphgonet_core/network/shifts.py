"""How laboratories, and patients, differ from each other within a class."""

import numpy as np
import pandas as pd

from graphgonet_core.network.data import REFERENCE, Origins, TrainingSet

FEWEST_SAMPLES = 8  # of a source whose shift is measured
MOST_SOURCES = 40
FULL_CELL = 10  # samples of one class, organ and source, from which their mean counts in full
RIDGE = 0.1  # of a cell, so that a source that shares no class with another has no shift
PATIENTS = 64


def laboratory_shifts(data: TrainingSet, origins: Origins, rows: np.ndarray) -> np.ndarray:
    """Sources x features, log2: each source less the largest, by least squares within a class and organ.

    Only the samples under the mask `rows` are looked at.
    """
    cells = _cells(data, origins)[rows]
    sizes = cells["source"].value_counts()
    sources = sizes.index[:MOST_SOURCES]
    measured = sizes[sources[1:]].to_numpy() >= FEWEST_SAMPLES
    cells = cells[cells["source"].isin(sources)]
    size = cells.groupby(["kind", "source"])["kind"].transform("size")
    weight = np.minimum(size.mask(data.folds[cells.index] == REFERENCE, FULL_CELL) / FULL_CELL, 1) / size
    design = pd.DataFrame(cells[["source"]].to_numpy() == sources[1:].to_numpy(), cells.index, dtype=float)
    kinds, weighted = cells["kind"], design.mul(weight, axis=0)
    within = design - weighted.groupby(kinds).transform("sum").div(
        weight.groupby(kinds).transform("sum"), axis=0
    )
    left = np.zeros((len(sources) - 1, len(data.labels)), np.float32)
    left[:, cells.index] = within.mul(weight, axis=0).T
    gram = left[:, cells.index] @ within.to_numpy() + RIDGE * np.eye(len(left))
    shifts = np.linalg.solve(gram, left @ data.features)[measured] * data.scale
    return np.asarray(shifts[abs(shifts).max(axis=1, initial=0) > 1e-3], np.float32)


def patient_shifts(data: TrainingSet, origins: Origins, rows: np.ndarray) -> np.ndarray:
    """Patients x features, log2: how single samples differ from their like. They give a reference profile variety."""
    rng, cells = np.random.default_rng(0), _cells(data, origins)[rows]
    large = [cell.index for _, cell in cells.groupby(["kind", "source"]) if len(cell) >= FULL_CELL]
    chosen = (large[number] for number in np.resize(rng.permutation(len(large)), PATIENTS if large else 0))
    samples = (rng.choice(cell, FULL_CELL, replace=False) for cell in chosen)
    shifts = [data.features[some[0]] - data.features[some].mean(axis=0) for some in samples]
    return np.asarray(np.reshape(shifts, (-1, len(data.scale))) * data.scale, np.float32)


def _cells(data: TrainingSet, origins: Origins) -> pd.DataFrame:
    """Each sample's `source`, and its `kind`: a number for its class and organ."""
    kinds = pd.MultiIndex.from_arrays([data.labels, origins.organs]).factorize()[0]
    return pd.DataFrame({"kind": kinds, "source": origins.sources})
