"""One sample's call, and the way to its evidence."""

from dataclasses import asdict, dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from graphgonet_core.explanation.evidence import Evidence, find_evidence
from graphgonet_core.explanation.term_detail import TermDetail, open_term
from graphgonet_core.model.predictor import Prediction
from graphgonet_core.model.trained import TrainedModel


@dataclass(frozen=True, eq=False)
class Explanation(Prediction):
    """What `Model.explain` gives for a sample. It holds the sample's expression, so treat it as patient data."""

    model: TrainedModel = field(repr=False)

    @cached_property
    def evidence(self) -> Evidence:
        """The evidence for the likeliest class."""
        return self.why()

    def why(self, target: str | None = None, *, versus: str | None = None, bars: int = 10) -> Evidence:
        """The evidence for a class (by default the likeliest), or for it rather than `versus`."""
        return find_evidence(self.model, self, target or self.call.likeliest, versus, bars)

    def term(self, term_id: str, target: str | None = None, *, versus: str | None = None) -> TermDetail:
        """The genes and child terms behind any term of the graph."""
        return open_term(self.model, self, term_id, target or self.call.likeliest, versus)

    def relevance_profile(self) -> np.ndarray:
        """Every term's mean relevance for the likeliest class, in the graph's order."""
        return self.model.term_relevances(self)

    def record(self) -> dict[str, Any]:
        """The record that `graphgonet predict --json` prints."""
        evidence, receipt = self.evidence, self.receipt
        fields = ("sha256", "format", "id_type", "unit", "rows", "matched", "merged", "unmatched", "notes")
        return {
            "file": receipt.file,
            "sample": self.sample,
            **asdict(self.call),
            **{name: getattr(evidence, name) for name in ("score", "bias", "other_terms", "against")},
            "terms": [dict(vars(term)) for term in evidence.terms],
            "receipt": {name: getattr(receipt, name) for name in fields} | {"missing": self.missing_genes},
        }
