"""A trained model: all that is needed to explain a profile and to draw the model's pages."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from graphgonet_core.model.calls import Call
from graphgonet_core.model.gene_ranges import GeneRanges
from graphgonet_core.model.performance import Performance
from graphgonet_core.model.predictor import Predictor
from graphgonet_core.model.reference import Reference
from graphgonet_core.model.track_record import TrackRecord


@dataclass(frozen=True, eq=False, repr=False)
class TrainedModel(Predictor):
    """A predictor with what training found out about it: everything that a model's folder holds."""

    class_expression: Mapping[str, np.ndarray]  # "mean" and "sd", classes x features, standardised
    gene_ranges: GeneRanges
    curves: pd.DataFrame  # `member`, `epoch`, and the losses and accuracy after it
    reference: Reference

    def __repr__(self) -> str:
        return f"<Model {self.card.name!r}: {len(self.classes)} classes, {len(self.ensemble)} members>"

    @cached_property
    def test(self) -> Performance:
        """Results on the test patients, who had no part in training or calibration."""
        return Performance(self.reference.patients, self.classes)

    def track_record(self, call: Call) -> TrackRecord | None:
        """How often calls of this one's status were right. None if it is out of scope, or there was no such call."""
        outcome = self.test.outcomes.loc[call.status]
        if call.status == "out_of_scope" or not outcome["samples"]:
            return None
        return TrackRecord(int(outcome["right"]), int(outcome["samples"]), studies=0)

    def supported(self, label: str, tissue: str | None = None) -> np.ndarray:
        """For each term, whether its gene set is over-represented among the genes that the class raises.

        Give the `tissue` of a normal call, to have the answer for that organ.
        """
        return self._supported[:, self.classes.index(label)]

    @cached_property
    def _supported(self) -> np.ndarray:
        from graphgonet_core.ontology.support import FALSE_DISCOVERY_RATE, over_representation

        means = self.class_expression["mean"].astype(np.float32)
        rises = (means - np.median(means, axis=0)) * self.normaliser.table["scale"].to_numpy()
        return over_representation(self.graph, rises) <= FALSE_DISCOVERY_RATE

    def top_terms(self, label: str, count: int = 10) -> pd.DataFrame:
        """A class's terms by falling total relevance: the mean `relevance` and `support` in its test patients."""
        table = self.reference.frequencies.query("label == @label and positive + negative > 0")
        table = table.nlargest(count, "relevance")
        chances = len(self.ensemble) * self.test.by_class.loc[label, "samples"]
        return (
            self.graph.terms[["name"]]
            .iloc[table["term"]]
            .rename_axis("id")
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
            "top_terms": {
                label: self.top_terms(label).reset_index().to_dict("records") for label in self.classes
            },
        }
