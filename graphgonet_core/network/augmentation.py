"""Training samples as hospitals send them: in normal tissue, without their neighbours, from other laboratories.

Nothing is stored a sample. A `Draw` says what to do to 64 of them, and the backend does it as it gathers them.
"""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from graphgonet_core.network.batch import Draw, Tables
from graphgonet_core.network.contrasts import rises
from graphgonet_core.network.data import FOLDS, REFERENCE, Origins, TrainingSet
from graphgonet_core.network.lanes import WIDTH
from graphgonet_core.network.recipes import Recipe
from graphgonet_core.network.shifts import laboratory_shifts, patient_shifts

PATTERNS = 1024
HOST_SHARES = (0.35, 0.82)  # of a mixture's reads
OWN_ORGAN = 0.22  # of a tumour's hosts
HOST_ODDS = {
    "liver": 6,
    "lymph node": 4,
    "lung": 3,
    "brain": 2,
    "fat": 2,
}  # where metastases go; others have 1
NORMALS_MIXED = 0.7  # as often as tumours, or "mixed" would come to mean "tumour"
WITHOUT_NEIGHBOURS = 0.5  # of the tumours
SHIFTED = 0.8  # of the samples
SHIFTS_AT_ONCE, SHIFT_CHANCE = 8, 0.2
LARGEST_SHIFT = 1.3  # times the measured one
LOST_GENES, LOST = 0.005, -12.0  # quantifiers lose a few genes to their overlapping neighbours
POOR_LIBRARIES, FAINTEST = 0.3, 3.0  # these lose the genes up to so many log2 units above the floor
PATIENTS_AT_ONCE, PATIENT_SPREAD = 2, 0.6
NO_CEILING = 1e9


class Places(NamedTuple):
    """Where one fold's rows of the tables are. They come from the other folds' samples alone."""

    first_ceiling: int
    laboratories: np.ndarray
    patients: np.ndarray


@dataclass(frozen=True, eq=False)
class Augmentation:
    """Row 0 of the tables' ceilings and shifts changes nothing."""

    data: TrainingSet
    origins: Origins
    tables: Tables
    places: list[Places]

    @classmethod
    def fit(cls, data: TrainingSet) -> Self | None:
        """None if there is nothing to mix in and no shift to measure."""
        if not (origins := data.origins):
            return None
        ceilings, shifts = [np.full(len(data.scale), NO_CEILING)], [np.zeros(len(data.scale))]
        places = []
        for fold in range(FOLDS):
            rows = ~data.held_out(fold)
            usual, _, neighbours = rises(data, rows)
            measured = [laboratory_shifts(data, origins, rows)]
            measured.append(
                patient_shifts(data, origins, rows) if REFERENCE in data.folds else measured[0][:0]
            )
            spans = []
            for some in measured:
                spans.append(
                    np.arange(len(shifts), len(shifts) + len(some)) if len(some) else np.zeros(1, int)
                )
                shifts.extend(some)
            places.append(Places(len(ceilings), *spans))
            ceilings.extend(np.where(neighbours, (usual + 0.5) / data.scale, NO_CEILING))
        if len(shifts) == 1 and not data.normal.any():
            return None
        rng = np.random.default_rng(0)
        scatter = rng.standard_normal((PATTERNS + 1, WIDTH))
        scatter[rng.random(scatter.shape) < LOST_GENES] = LOST
        parts = (data.scale, ceilings, shifts, scatter, origins.floor - origins.mean)
        return cls(data, origins, Tables(*(np.array(part, np.float32) for part in parts)), places)

    def draw(
        self, rows: np.ndarray, member: int, recipe: Recipe, rng: np.random.Generator
    ) -> tuple[Draw, np.ndarray]:
        """The draws for batches x 64 `rows`, with the batches as first axis, and each host's share of the reads."""
        data, places = self.data, self.places[member % FOLDS]
        hosts, shares = self._hosts(rows, member, recipe, rng)
        totals = self.origins.log_totals
        levels = np.log2(np.array(mixing_factors(totals[rows], totals[hosts], shares)) + 1e-9)
        spread = rng.uniform(0, recipe.scatter, rows.shape)
        faintest = rng.uniform(0, FAINTEST, rows.shape) * (rng.random(rows.shape) < POOR_LIBRARIES)
        purified = rng.random(rows.shape) < WITHOUT_NEIGHBOURS * bool(recipe.mixing)

        batches = len(rows)
        shape = (batches, SHIFTS_AT_ONCE, WIDTH)
        shifted = (rng.random(shape) < SHIFT_CHANCE) & (rng.random((batches, 1, WIDTH)) < SHIFTED)
        laboratories = rng.uniform(0, LARGEST_SHIFT, shape) * shifted * recipe.shifting
        patients = rng.normal(0, PATIENT_SPREAD, (batches, PATIENTS_AT_ONCE, WIDTH))
        patients *= (data.folds[rows] == REFERENCE)[:, None]
        shifts = [
            rng.choice(places.laboratories, (batches, SHIFTS_AT_ONCE)),
            rng.choice(places.patients, (batches, PATIENTS_AT_ONCE)),
        ]
        draw = Draw(
            ceilings=np.where(purified, places.first_ceiling + data.group_of[rows], 0),
            hosts=hosts,
            levels=np.stack([*levels, spread, faintest], axis=1, dtype=np.float32),
            shifts=np.concatenate(shifts, axis=1),
            amounts=np.concatenate([laboratories, patients], axis=1, dtype=np.float32),
        )
        return draw, shares

    def _hosts(
        self, rows: np.ndarray, member: int, recipe: Recipe, rng: np.random.Generator
    ) -> tuple[np.ndarray, np.ndarray]:
        """A normal sample for each row, and its share. A sample that stays pure is its own host, with none."""
        data = self.data
        normals = np.flatnonzero(data.normal & ~data.held_out(member))
        if not len(normals):
            return rows, np.zeros(rows.shape)
        names, organs, sizes = np.unique(
            self.origins.organs[normals], return_inverse=True, return_counts=True
        )
        odds = np.array([HOST_ODDS.get(name, 1) for name in names], float)
        chosen = rng.choice(len(names), rows.shape, p=odds / odds.sum())
        own = np.minimum(np.searchsorted(names, self.origins.organs[rows]), len(names) - 1)
        at_home = (names[own] == self.origins.organs[rows]) & ~data.normal[rows]
        chosen = np.where(at_home & (rng.random(rows.shape) < OWN_ORGAN), own, chosen)
        by_organ = normals[np.argsort(organs, kind="stable")]
        hosts = by_organ[(np.cumsum(sizes) - sizes)[chosen] + rng.integers(sizes[chosen])]
        mixed = rng.random(rows.shape) < recipe.mixing * np.where(data.normal[rows], NORMALS_MIXED, 1)
        return np.where(mixed, hosts, rows), rng.uniform(*HOST_SHARES, rows.shape) * mixed


def mixing_factors(
    own_totals: np.ndarray, host_totals: np.ndarray, shares: np.ndarray | float
) -> tuple[np.ndarray, np.ndarray]:
    """The factors of a sample's and its host's values that give the host its share of the reads. Totals are log2."""
    own, host = (1 - shares) / np.exp2(own_totals), shares / np.exp2(host_totals)
    return np.asarray(own / (own + host), np.float32), np.asarray(host / (own + host), np.float32)


class Mixer:
    """Mixtures of some standardised profiles with each other."""

    def __init__(self, profiles: np.ndarray, log_totals: np.ndarray, scale: np.ndarray) -> None:
        self._linear, self._totals, self._scale = np.exp2(profiles * scale), log_totals, scale

    def __call__(self, rows: np.ndarray, hosts: np.ndarray, shares: np.ndarray | float) -> np.ndarray:
        """The profiles at `rows`, standardised, with `shares` of their reads from those at `hosts`."""
        own_factors, host_factors = mixing_factors(self._totals[rows], self._totals[hosts], shares)
        mixtures = np.empty((len(rows), len(self._scale)), np.float32)
        for mixture, row, host, own_factor, host_factor in zip(
            mixtures, rows, hosts, own_factors, host_factors, strict=True
        ):
            np.log2(own_factor * self._linear[row] + host_factor * self._linear[host], out=mixture)
        mixtures /= self._scale
        return mixtures
