"""Where a sample falls among the model's test patients, by explanation."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from graphgonet_core.explanation.sample import Explanation

MAPPED = 60


@dataclass(frozen=True, eq=False)
class Neighbours:
    """`patients` are the test patients nearest to the sample, nearest first, indexed by their row number.

    Beside the reference's columns they have `similarity`, the cosine between the two relevance profiles, and
    `x` and `y`, their first two principal components. `position` is the sample's own `x` and `y`.
    """

    patients: pd.DataFrame
    position: tuple[float, float]

    @property
    def nearest(self) -> pd.DataFrame:
        """Up to ten, and only those at least half as similar as the first: a rare class has few test patients."""
        similarity = self.patients["similarity"]
        return self.patients[similarity >= min(similarity.max(), similarity.max() / 2)].head(10)


def neighbours(explanation: Explanation, count: int = MAPPED) -> Neighbours:
    model = explanation.model
    patients, stored = model.reference.patients, model.reference.relevances
    rows, own = stored["row"].to_numpy(), explanation.relevance_profile()
    lengths = np.sqrt(np.bincount(rows, stored["relevance"] ** 2))
    profiles = csr_array(
        (stored["relevance"] / lengths[rows], (rows, stored["term"])), (len(patients), len(own))
    )
    own /= max(float(np.linalg.norm(own)), 1e-12)
    similarity = profiles @ own
    nearest = np.argsort(-similarity, kind="stable")[:count]
    products = np.ones((len(nearest) + 1,) * 2)
    products[1:, 1:] = (profiles[nearest] @ profiles[nearest].T).toarray()
    products[0, 1:] = products[1:, 0] = similarity[nearest]
    centred = products - products.mean(axis=0) - products.mean(axis=1)[:, None] + products.mean()
    sizes, axes = np.linalg.eigh(centred)
    x, y = (axes[:, axis] * np.sqrt(max(sizes[axis], 0)) for axis in (-1, -2))
    table = patients.iloc[nearest].assign(similarity=similarity[nearest], x=x[1:], y=y[1:])
    return Neighbours(table, (float(x[0]), float(y[0])))
