"""An experiment's results, and their folder. It holds no sample id and no expression value."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, Self

import pandas as pd
from pydantic import BaseModel

from graphgonet_core.experiments.ensembles import EVERY_CLASS, EnsembleMetrics, EnsembleSummary
from graphgonet_core.experiments.plan import ALL, METHODS, PAPER_RATIO, Run
from graphgonet_core.io.folders import Contents, FolderFormat
from graphgonet_core.locations import ASSETS

FORMAT = FolderFormat("GraphGONet experiment", 1)
SHIPPED = tuple(ASSETS / "experiments" / name for name in ("tcga", "microarray", "microarray-by-study"))
COLUMNS = {
    **{"method": "str", "seed": "int", "size": "int", "ratio": "float", "selection": "str"},
    **{"samples": "int", "terms": "int", "accuracy": "float", "balanced_accuracy": "float"},
}
_PARTS = ("leaves", "merges", "frequencies")
_METRICS_KEY = "portraits"  # the manifest's name for the ensembles' metrics
Metric = Literal["accuracy", "balanced_accuracy"]


class About(BaseModel, frozen=True):
    """`name`, `description` and the class names are a user's own text."""

    name: str
    description: str
    notes: tuple[str, ...]
    ontology: str
    class_names: dict[str, str]
    samples: int  # for training and validation
    test_sizes: dict[str, int]
    settings: dict[str, Any]  # all that the runs depend on, each under the words that a refusal uses for it


@dataclass(frozen=True, eq=False)
class Results:
    """`runs` has a row for each classifier of the first two studies, and `ensembles` the third's, by recipe."""

    about: About
    runs: pd.DataFrame
    ensembles: Mapping[str, EnsembleSummary]

    @classmethod
    def load(cls, folder: str | Path) -> Self:
        """Open a folder that `run_experiment` or `graphgonet experiment` wrote."""
        return FORMAT.load(Path(folder), cls._from_contents)

    @classmethod
    def _from_contents(cls, contents: Contents) -> Self:
        ensembles = {}
        for recipe in ("paper", "default"):
            if metrics := contents.details[_METRICS_KEY].get(recipe):
                tables = (contents.tables[f"{recipe}_{part}"] for part in _PARTS)
                ensembles[recipe] = EnsembleSummary(EnsembleMetrics(**metrics), *tables)
        return cls(About(**contents.details["about"]), contents.tables["runs"].astype(COLUMNS), ensembles)

    def save(self, folder: Path) -> None:
        """Replace what the folder holds."""
        metrics = {recipe: ensemble.metrics.model_dump() for recipe, ensemble in self.ensembles.items()}
        tables = {
            f"{recipe}_{part}": getattr(ensemble, part)
            for recipe, ensemble in self.ensembles.items()
            for part in _PARTS
        }
        details = {"about": self.about.model_dump(mode="json"), _METRICS_KEY: metrics}
        FORMAT.write(folder, Contents(details, {}, {"runs": self.runs, **tables}), overwrite=True)

    @property
    def finished(self) -> set[Run]:
        return set(map(Run._make, self.runs[list(Run._fields)].itertuples(index=False)))

    def chance(self, metric: Metric) -> float:
        """The score of always naming the commonest test class."""
        sizes = self.about.test_sizes.values()
        return max(sizes) / sum(sizes) if metric == "accuracy" else 1 / len(sizes)

    def by_ratio(self, metric: Metric = "accuracy") -> pd.DataFrame:
        """Figure 2a: `mean`, `sd` and `seeds` for each `selection`, `ratio` and its number of `terms`."""
        runs = self.runs[(self.runs["method"] == "paper") & (self.runs["size"] == ALL)]
        runs = pd.concat([runs, runs[runs["ratio"] == 1].assign(selection="random")])
        table = _over_seeds(runs, ["selection", "ratio", "terms"], metric)
        return table.sort_values("selection", ascending=False, kind="stable", ignore_index=True)

    def by_size(self, metric: Metric = "accuracy") -> pd.DataFrame:
        """Figure 2b: `mean`, `sd` and `seeds` for each `method` and number of training `samples`."""
        runs = self.runs[(self.runs["ratio"] == PAPER_RATIO) & (self.runs["selection"] == "top")]
        # The validation folds differ a little in size, and so does what is left to train on.
        runs = runs.assign(samples=runs.groupby("size")["samples"].transform("mean").round().astype(int))
        table = _over_seeds(runs[runs["method"].isin(METHODS)], ["method", "samples"], metric)
        order = {method: place for place, method in enumerate(METHODS)}
        return table.sort_values(
            "method", key=lambda names: names.map(order), kind="stable", ignore_index=True
        )

    def by_recipe(self) -> pd.DataFrame:
        """The third study as text, with a column a recipe."""
        columns = {METHODS[recipe]: self._describe(ensemble) for recipe, ensemble in self.ensembles.items()}
        return pd.DataFrame(columns)

    def _describe(self, ensemble: EnsembleSummary) -> dict[str, str]:
        metrics, top = ensemble.metrics, ensemble.frequencies
        classes = len(self.about.test_sizes)
        clusters = ensemble.dendrogram(EVERY_CLASS, self.about.class_names).cut(classes)
        overlap = "-" if metrics.overlap is None else f"{metrics.overlap:.0%}"
        return {
            "Members": f"{metrics.members:,}",
            "Terms kept for a sample": f"{metrics.terms_kept:,} of {metrics.terms:,}",
            "Accuracy of the ensemble": f"{metrics.accuracy:.1%}",
            "Balanced accuracy of the ensemble": f"{metrics.balanced_accuracy:.1%}",
            "Accuracy of one member, on average": f"{metrics.member_accuracy:.1%}",
            "A sample's terms that two members share": overlap,
            "Terms never selected": f"{metrics.never_selected:.0%}",
            "Most selected term": f"{metrics.commonest_term} ({metrics.commonest_share:.0%})",
            "Different terms in the classes' top tens": f"{top['id'].nunique():,} of {len(top):,}",
            "Top-ten places above the shuffled-label controls": f"{top['above_controls'].sum():,} of {len(top):,}",
            f"Samples of their cluster's main class, in {classes} clusters": f"{clusters.agreement('label'):.0%}",
        }


def _over_seeds(runs: pd.DataFrame, keys: list[str], metric: Metric) -> pd.DataFrame:
    return runs.groupby(keys)[metric].agg(mean="mean", sd="std", seeds="size").reset_index()
