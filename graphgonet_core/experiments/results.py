"""An experiment's results, and their folder. It holds no sample id and no expression value."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, Self

import pandas as pd
from pydantic import BaseModel

from graphgonet_core.errors import InputError
from graphgonet_core.experiments.plan import ALL, METHODS, PAPER_RATIO, Run
from graphgonet_core.experiments.portrait import EVERY_CLASS, Figures, Portrait
from graphgonet_core.io.folders import Contents, FolderFormat
from graphgonet_core.locations import ASSETS

FORMAT = FolderFormat("GraphGONet experiment", 1)
SHIPPED = tuple(ASSETS / "experiments" / name for name in ("tcga", "microarray", "microarray-by-study"))
COLUMNS = {
    **{"method": "str", "seed": "int", "size": "int", "ratio": "float", "selection": "str"},
    **{"samples": "int", "terms": "int", "accuracy": "float", "balanced_accuracy": "float"},
}
_PARTS = ("leaves", "merges", "frequencies")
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
    """`runs` has a row for each classifier of the first two studies, and `portraits` the third's ensembles."""

    about: About
    runs: pd.DataFrame
    portraits: Mapping[str, Portrait]

    @classmethod
    def load(cls, folder: str | Path) -> Self:
        contents = FORMAT.read(Path(folder))
        try:
            portraits = {
                recipe: Portrait(
                    Figures(**figures), *(contents.tables[f"{recipe}_{part}"] for part in _PARTS)
                )
                for recipe in ("paper", "default")
                if (figures := contents.details["portraits"].get(recipe))
            }
            return cls(About(**contents.details["about"]), contents.tables["runs"].astype(COLUMNS), portraits)
        except (AttributeError, KeyError, TypeError, ValueError) as error:
            raise InputError(f"{folder} is damaged: its files do not fit together as results.") from error

    def save(self, folder: Path) -> None:
        """Replace what the folder holds."""
        figures = {recipe: portrait.figures.model_dump() for recipe, portrait in self.portraits.items()}
        tables = {
            f"{recipe}_{part}": getattr(portrait, part)
            for recipe, portrait in self.portraits.items()
            for part in _PARTS
        }
        details = {"about": self.about.model_dump(mode="json"), "portraits": figures}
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
        table = _spread(runs, ["selection", "ratio", "terms"], metric)
        return table.sort_values("selection", ascending=False, kind="stable", ignore_index=True)

    def by_size(self, metric: Metric = "accuracy") -> pd.DataFrame:
        """Figure 2b: `mean`, `sd` and `seeds` for each `method` and number of training `samples`."""
        runs = self.runs[(self.runs["ratio"] == PAPER_RATIO) & (self.runs["selection"] == "top")]
        # The validation folds differ a little in size, and so does what is left to train on.
        runs = runs.assign(samples=runs.groupby("size")["samples"].transform("mean").round().astype(int))
        table = _spread(runs[runs["method"].isin(METHODS)], ["method", "samples"], metric)
        order = {method: place for place, method in enumerate(METHODS)}
        return table.sort_values(
            "method", key=lambda names: names.map(order), kind="stable", ignore_index=True
        )

    def by_recipe(self) -> pd.DataFrame:
        """The third study as text, with a column a recipe."""
        return pd.DataFrame({METHODS[recipe]: self._described(p) for recipe, p in self.portraits.items()})

    def _described(self, portrait: Portrait) -> dict[str, str]:
        figures, top = portrait.figures, portrait.frequencies
        classes = len(self.about.test_sizes)
        clusters = portrait.dendrogram(EVERY_CLASS, self.about.class_names).cut(classes)
        return {
            "Members": f"{figures.members:,}",
            "Terms kept for a sample": f"{figures.terms_kept:,} of {figures.terms:,}",
            "Accuracy of the ensemble": f"{figures.accuracy:.1%}",
            "Balanced accuracy of the ensemble": f"{figures.balanced_accuracy:.1%}",
            "Accuracy of one member, on average": f"{figures.member_accuracy:.1%}",
            "A sample's terms that two members share": "-"
            if figures.overlap is None
            else f"{figures.overlap:.0%}",
            "Terms never selected": f"{figures.never_selected:.0%}",
            "Most selected term": f"{figures.commonest_term} ({figures.commonest_share:.0%})",
            "Different terms in the classes' top tens": f"{top['id'].nunique():,} of {len(top):,}",
            "Top-ten places above the shuffled-label controls": f"{top['above_controls'].sum():,} of {len(top):,}",
            f"Samples of their cluster's main class, in {classes} clusters": f"{clusters.agreement('label'):.0%}",
        }


def _spread(runs: pd.DataFrame, keys: list[str], metric: Metric) -> pd.DataFrame:
    return runs.groupby(keys)[metric].agg(mean="mean", sd="std", seeds="size").reset_index()
