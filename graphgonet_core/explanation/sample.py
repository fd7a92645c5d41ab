"""One sample's call, and the way to its evidence."""

import html
from collections.abc import Sequence
from dataclasses import dataclass, field, is_dataclass
from functools import cached_property
from typing import Any

import numpy as np

from graphgonet_core.errors import InputError
from graphgonet_core.explanation.evidence import Evidence, find_evidence
from graphgonet_core.explanation.question import Question
from graphgonet_core.explanation.term_detail import TermDetail, open_term
from graphgonet_core.model.predictor import Prediction
from graphgonet_core.model.trained import TrainedModel

_TOTALS = ("score", "bias", "other_terms", "against")
_RECEIPT = ("sha256", "format", "id_type", "unit", "rows", "matched", "merged", "unmatched", "notes")


@dataclass(frozen=True, eq=False, repr=False)
class Explanation(Prediction):
    """What `Model.explain` gives for a sample. It holds the sample's expression, so treat it as patient data.

    A sample that is out of scope has no call, and so no evidence for one: asking for it raises `InputError`
    of the kind "out_of_scope". The evidence for a class that you name is always given.

    Attributes:
        sample: the sample's name.
        call: its `status`, `label`, `probabilities`, `candidates` and `reason`.
        receipt: how its file was read.
    """

    model: TrainedModel = field(repr=False)

    @cached_property
    def evidence(self) -> Evidence:
        """The evidence for the call: score = bias + other_terms + the relevances of `terms`."""
        return self.why()

    def why(self, target: str | None = None, *, versus: str | None = None, bars: int = 10) -> Evidence:
        """The evidence for any class.

        Args:
            target: the class's label; by default the call's.
            versus: another class. The evidence is then for `target` rather than it.
            bars: how many groups of terms to list. The rest are summed in `other_terms`.
        """
        return find_evidence(self.model, self, target or self._called(), versus, bars)

    def term(self, term_id: str, target: str | None = None, *, versus: str | None = None) -> TermDetail:
        """The `genes` and `children` behind any term of the graph. `target` and `versus` are as in `why`."""
        return open_term(self.model, self, term_id, target or self._called(), versus)

    def headings(
        self, terms: Sequence[int] | np.ndarray, target: str | None = None, *, versus: str | None = None
    ) -> list[str]:
        """The heading that `why` would give each of `terms`, which are positions in the graph."""
        question = Question(self.model, self, target or self._called(), versus)
        return question.headings(terms, question.trace(terms))

    def relevance_profile(self, target: str | None = None) -> np.ndarray:
        """Every term's mean relevance for a class (by default the call's), in the graph's order."""
        return self.model.term_relevances(self, target or self._called())

    def record(self, target: str | None = None) -> dict[str, Any]:
        """The record that `graphgonet predict --json` prints, with the evidence for `target` or for the call.

        Without either, `terms` is empty, and `evidence_for` and the score's parts are None.
        """
        evidence = self.why(target) if target else self.evidence if self.call.label else None
        call = {
            name: dict(vars(part)) if is_dataclass(part) else part for name, part in vars(self.call).items()
        }
        return {
            "file": self.receipt.file,
            "sample": self.sample,
            **vars(self.clinical),
            **call,
            "probabilities": dict(self.call.probabilities),
            "evidence_for": evidence.target if evidence else None,
            **{name: getattr(evidence, name) if evidence else None for name in _TOTALS},
            "terms": [dict(vars(term)) for term in evidence.terms] if evidence else [],
            "receipt": {name: getattr(self.receipt, name) for name in _RECEIPT}
            | {"missing": self.missing_genes},
        }

    def __repr__(self) -> str:
        return f"<Explanation {self.sample!r}: {self._outcome()}>"

    def _repr_html_(self) -> str:
        heading = f"<p><b>{html.escape(self.sample)}</b>: {html.escape(f'{self._outcome()}. {self.call.reason}')}</p>"
        if self.call.label is None:
            return heading
        return heading + self.evidence._repr_html_()

    def _outcome(self) -> str:
        call = self.call
        if call.label is None:
            return "out of scope"
        return (
            f"{call.status}, {self.model.card.class_names[call.label]} ({call.probabilities[call.label]:.1%})"
        )

    def _called(self) -> str:
        if self.call.label is None:
            raise InputError(
                f"{self.sample} is out of scope, so there is no call to explain. "
                f"To see the evidence for a class all the same, name it: why({self.call.likeliest!r}).",
                kind="out_of_scope",
            )
        return self.call.label
