"""A trained model: all that is needed to explain a profile and to draw the model's pages."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from graphgonet_core.model.calls import Call
from graphgonet_core.model.gene_ranges import GeneRanges
from graphgonet_core.model.headings import headings
from graphgonet_core.model.performance import Performance
from graphgonet_core.model.predictor import Predictor
from graphgonet_core.model.reference import Reference
from graphgonet_core.model.track_record import TrackRecord, by_study, kind_of, track_records


@dataclass(frozen=True, eq=False, repr=False)
class TrainedModel(Predictor):
    """A predictor with what training found out about it: everything that a model's folder holds."""

    class_expression: Mapping[str, np.ndarray]  # standardised; see `training.summaries`
    gene_ranges: GeneRanges
    curves: pd.DataFrame  # `member`, `epoch`, and the losses and accuracy after it
    reference: Reference
    # `label`, `predicted`, `status`, `probability` and `study` of samples whose scorers had seen none of their study
    other_studies: pd.DataFrame

    def __repr__(self) -> str:
        return f"<Model {self.card.name!r}: {len(self.classes)} classes, {len(self.ensemble)} members>"

    @cached_property
    def test(self) -> Performance:
        """Results on the test patients, who had no part in training or calibration."""
        return Performance(self.reference.patients, self.classes)

    def track_record(self, call: Call) -> TrackRecord | None:
        """How often calls like this one were right: in other studies if there are any, else in the test patients."""
        return self._track_records.get(kind_of(call))

    def expression_of(self, label: str, tissue: str | None = None) -> tuple[np.ndarray, np.ndarray]:
        """A class's standardised mean and standard deviation by feature; with `tissue`, those of a normal organ."""
        group = self._group(label, tissue)
        prefix, row = ("", self.classes.index(label)) if group is None else ("group_", group)
        mean, sd = (self.class_expression[prefix + name][row].astype(np.float32) for name in ("mean", "sd"))
        return mean, sd

    def supported(self, label: str, tissue: str | None = None) -> np.ndarray:
        """For each term, whether its gene set is over-represented among the genes that the class raises.

        Give the `tissue` of a normal call, to have the answer for that organ. Without, any organ counts.
        """
        if (group := self._group(label, tissue)) is not None:
            return self._supported[:, group]
        return np.asarray(
            self._supported[:, self.ensemble.groups["class"] == self.classes.index(label)].any(axis=1)
        )

    def _group(self, label: str, tissue: str | None) -> int | None:
        return self._group_numbers.get((self.classes.index(label), tissue or ""))

    @cached_property
    def _group_numbers(self) -> dict[tuple[int, str], int]:
        """The pool of a class's rare organs is left out, as "" then stands for the whole class."""
        groups = self.ensemble.groups
        named = groups[(groups["tissue"] != "") | ~groups["class"].duplicated(keep=False)]
        return {(number, tissue): group for group, number, tissue in named.itertuples()}

    @cached_property
    def _supported(self) -> np.ndarray:
        from graphgonet_core.ontology.support import over_representation, rises_over_others, supported_terms

        means = self.normaliser.log2(self.class_expression["group_mean"].astype(np.float32))
        organs = (self.ensemble.groups["tissue"] != "").to_numpy()
        rises = np.where(self.class_expression["neighbours"], 0, rises_over_others(means, organs))
        return supported_terms(self.graph, over_representation(self.graph, rises), organs)

    @cached_property
    def _track_records(self) -> dict[tuple[str, bool], TrackRecord]:
        return track_records(self.reference.patients) | track_records(self.other_studies)

    def top_terms(self, label: str, count: int = 10) -> pd.DataFrame:
        """A class's terms by falling total relevance: the mean `relevance` and `support` in its test patients."""
        table = self.reference.frequencies.query("label == @label and positive + negative > 0")
        table = table.nlargest(count, "relevance")
        chances = len(self.ensemble) * self.test.by_class.loc[label, "samples"]
        return (
            headings(self, label, table["term"].to_numpy())
            .drop(columns="small_print")
            .assign(
                relevance=table["relevance"].to_numpy() / chances,
                support=(table["positive"] + table["negative"]).to_numpy() / chances,
            )
        )

    def summary(self) -> dict[str, Any]:
        """What `graphgonet inspect --json` prints."""
        return {
            **self.card.model_dump(mode="json"),
            "members": len(self.ensemble),
            "classes": list(self.classes),
            "terms": len(self.graph),
            "terms_kept": self.ensemble.selected,
            "features": len(self.graph.features),
            "test": self.test.summary(),
            "other_studies": by_study(self.other_studies).astype(int).to_dict("index"),
            "top_terms": {
                label: self.top_terms(label).reset_index().to_dict("records") for label in self.classes
            },
        }
