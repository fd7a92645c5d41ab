"""New samples under a module: whether they can be scored, and their scores gene by gene."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from graphgonet_core.errors import Caution, InputError
from graphgonet_core.io.sources import listing
from graphgonet_core.model.normaliser import Normaliser
from graphgonet_core.profiles import Profiles
from graphgonet_core.snsvm.module import Module

MIN_COVERAGE = 0.8
MIN_ANCHORS = 100
# Another tissue shows in a few dozen marker genes, long before it shows in the average gene.
UNUSUAL_GENES = 0.002


@dataclass(frozen=True, eq=False, repr=False)
class Scores:
    """Scores for `module.label`: above 0 speaks for it, and the training samples' margin is at ±1.

    Attributes:
        module: the genes and weights that were used.
        contributions: weight times standardised expression; samples x the module's genes. NaN for a sample
            that is unlike the cohort.
        coverage: the share of the module's absolute weight that each sample has values for.
        distance: how far each sample's most unusual genes (one in 500) lie from the cohort's mean, in
            standardised units.
        distance_limit: the greatest distance that counts as like the cohort.
        cautions: what limits these scores, each with a `kind`.
    """

    module: Module
    contributions: pd.DataFrame
    coverage: pd.Series
    distance: pd.Series
    distance_limit: float
    cautions: tuple[Caution, ...] = ()

    def __repr__(self) -> str:
        return "\n".join([f"Scores for {self.module.label}", repr(self.table.round(2)), *self.cautions])

    @property
    def total(self) -> pd.Series:
        """The bias plus a sample's contributions; NaN if they are withheld."""
        return self.module.bias + self.contributions.sum(axis=1, skipna=False)

    @property
    def resembles_cohort(self) -> pd.Series:
        """Whether each sample's `distance` is within the limit."""
        return self.distance <= self.distance_limit

    @property
    def table(self) -> pd.DataFrame:
        """A row a sample: `score`, `resembles_cohort`, `distance` and `coverage`."""
        columns = {"resembles_cohort": self.resembles_cohort, "distance": self.distance}
        return pd.DataFrame({"score": self.total, **columns, "coverage": self.coverage})

    def parts(self, sample: str, count: int | None = None) -> pd.DataFrame:
        """`name` and `contribution` of the `count` largest genes, the other genes and the bias.

        They add up to the sample's score.
        """
        parts = self.contributions.loc[sample].sort_values(key=abs, ascending=False, kind="stable")
        largest, others = parts.iloc[:count], parts.iloc[len(parts) if count is None else count :]
        table = pd.DataFrame({"name": self.module.genes["symbol"][largest.index], "contribution": largest})
        if len(others):
            table.loc["others"] = f"Other genes ({len(others):,})", others.sum(skipna=False)
        table.loc["bias"] = "Bias", self.module.bias
        return table

    def sentence(self, sample: str) -> str:
        """A sample's score in words."""
        total = round(self.total[sample], 2)
        side = "for" if total > 0 else "against"
        doubt = ", but inside the margin" if abs(total) < 1 else ""
        return f"{sample} scores {total:+.2f}, {side} {self.module.label}{doubt}."


def score(
    module: Module, profiles: Profiles, normaliser: Normaliser, limit: float, *, allow_unlike: bool
) -> Scores:
    """See `Result.score`."""
    values = normaliser.transform(profiles, missing=np.nan)
    in_module = values[:, normaliser.features.get_indexer(module.genes["feature"])]
    weights = module.genes["weight"].to_numpy()
    coverage = pd.Series(
        1 - np.isnan(in_module) @ (np.abs(weights) / np.abs(weights).sum()), profiles.samples
    )
    if coverage.min() < MIN_COVERAGE:
        raise InputError(
            f"{coverage.idxmin()} has values for only {coverage.min():.0%} of the module's genes, by weight. "
            f"A score needs {MIN_COVERAGE:.0%}.",
            "low_coverage",
        )
    _check_anchors(normaliser, profiles)
    distance = pd.Series(distances(values), profiles.samples)
    contributions = pd.DataFrame(np.nan_to_num(in_module) * weights, profiles.samples, module.genes.index)
    unlike = distance > limit
    if not allow_unlike:
        contributions.loc[unlike] = np.nan
    cautions = (_unlike_cohort(distance[unlike], limit),) if unlike.any() else ()
    return Scores(module, contributions, coverage, distance, limit, cautions)


def distances(values: np.ndarray) -> np.ndarray:
    """Each sample's `Scores.distance`, from standardised samples x features in which NaN is missing."""
    return np.nanquantile(np.abs(values), 1 - UNUSUAL_GENES, axis=1)


def distance_limit(held_out: np.ndarray, labels: np.ndarray) -> float:
    """A little above 95% of the cohort's distances when left out, and above a typical one of any rare class."""
    typical = pd.Series(held_out).groupby(labels).median()
    return float(max(1.1 * np.quantile(held_out, 0.95), 1.25 * typical.max()))


def _check_anchors(normaliser: Normaliser, profiles: Profiles) -> None:
    """Without anchor genes no size factor can be fitted, and sequencing depth would pass for expression."""
    anchors = normaliser.features[normaliser.table["reference"].notna()]
    needed = min(MIN_ANCHORS, len(anchors) // 2)
    found = pd.Series((profiles.values[:, profiles.features.isin(anchors)] > 0).sum(axis=1), profiles.samples)
    if found.min() < needed:
        raise InputError(
            f"{found.idxmin()} has values for only {found.min()} of the {len(anchors):,} steady genes that "
            f"set a sample's scale, and a score needs {needed}. Give the whole profile, and not only the "
            "module's genes.",
            "too_few_anchors",
        )


def _unlike_cohort(distance: pd.Series, limit: float) -> Caution:
    return Caution(
        f"Unlike the cohort: {listing(distance.index)}. The most unusual genes lie {distance.min():.1f} or more "
        f"standard units from the cohort's mean, and the limit is {limit:.1f}. Another tissue, laboratory or "
        "pipeline does that, or too few reads, and a score would then mean nothing.",
        "unlike_cohort",
    )
