"""A map of a model's test patients by their explanations, and where other samples fall on it."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.sparse import csr_array
from sklearn.manifold import TSNE
from sklearn.preprocessing import normalize

from graphgonet_core.errors import InputError
from graphgonet_core.model.reference import Reference
from graphgonet_core.model.trained import TrainedModel

MOST_PATIENTS = 1000
FEWEST_PATIENTS = 5
NEIGHBOURS = 5
SCATTER = 0.03  # of the map's width, for each unit of distance from the neighbours' mean profile


@dataclass(frozen=True, eq=False)
class PatientMap:
    """The reference's `patients` with their `x` and `y`, and their relevance `profiles` at unit length."""

    patients: pd.DataFrame
    profiles: csr_array

    def place(self, samples: Reference) -> pd.DataFrame:
        """The samples' `patients` with `x`, `y`, and the `nearest` test patient's label and `similarity` (cosine).

        A sample lies at the mean of its five nearest test patients, weighted by one over the distance to the fourth
        power. What sets it apart from them shifts it a little, by a fixed random projection, or the samples of a
        small class would hide each other. So its place does not depend on the samples that came with it.
        """
        own, places = _profiles(samples, self.profiles.shape[1]), self.patients[["x", "y"]].to_numpy()
        similarity = (own @ self.profiles.T).toarray()
        nearest = np.argsort(-similarity, axis=1, kind="stable")[:, :NEIGHBOURS]
        closeness = np.take_along_axis(similarity, nearest, axis=1)
        weights = np.maximum(1 - closeness, 1e-6) ** -2
        weights /= weights.sum(axis=1, keepdims=True)
        projection = np.random.default_rng(0).normal(0, SCATTER * np.ptp(places), (own.shape[1], 2))
        anchors = places - self.profiles @ projection
        x, y = ((anchors[nearest] * weights[..., None]).sum(axis=1) + own @ projection).T
        labels = self.patients["label"].to_numpy()[nearest[:, 0]]
        return samples.patients.assign(x=x, y=y, nearest=labels, similarity=closeness[:, 0])


def patient_map(model: TrainedModel) -> PatientMap:
    """t-SNE of the test patients' relevance profiles, by cosine distance. Of many, an evenly spaced thousand."""
    patients = model.reference.patients
    if len(patients) < FEWEST_PATIENTS:
        raise InputError(
            f"A map needs {FEWEST_PATIENTS} test patients, and this model has {len(patients)}.",
            "too_few_samples",
        )
    rows = np.linspace(0, len(patients) - 1, min(len(patients), MOST_PATIENTS)).round().astype(int)
    profiles = _profiles(model.reference, len(model.graph))[rows]
    # Coordinates with the same distances, in no more dimensions than there are patients, and at most fifty.
    sizes, axes = np.linalg.eigh((profiles @ profiles.T).toarray())
    points = (axes * np.sqrt(sizes.clip(min=0)))[:, -50:]
    layout = TSNE(perplexity=min(15, len(rows) / 3), max_iter=500, angle=0.8, random_state=0)
    x, y = layout.fit_transform(points).T
    return PatientMap(patients.iloc[rows].assign(x=x, y=y), profiles)


def _profiles(reference: Reference, terms: int) -> csr_array:
    stored = reference.relevances
    entries = stored["relevance"].to_numpy(float), (stored["row"], stored["term"])
    return csr_array(normalize(csr_array(entries, (len(reference.patients), terms))))
