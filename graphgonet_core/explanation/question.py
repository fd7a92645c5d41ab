"""What is asked of one sample: why this class, or why this class rather than that one."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from graphgonet_core.model.headings import LeadingGenes, heading, leading_genes, rival_of
from graphgonet_core.model.predictor import Prediction
from graphgonet_core.model.trained import TrainedModel
from graphgonet_core.network.tracing import Trace, trace

COHORT = "the training cohort"


@dataclass(eq=False)
class Question:
    """Genes are set against the training cohort's mean or, under `versus`, against that class's."""

    model: TrainedModel
    prediction: Prediction
    target: str
    versus: str | None

    def __post_init__(self) -> None:
        self._contrast = self.model.contrast(self.target, self.versus)

    @property
    def relevances(self) -> np.ndarray:
        """(members, terms kept), like the selection."""
        return self.model.ensemble.relevances(self.prediction.selection, self._contrast)

    @cached_property
    def supported(self) -> np.ndarray:
        """For each term, whether its gene set stands out in one of the classes that are being compared."""
        labels = filter(None, (self.target, rival_of(self.model, self.target, self.versus)))
        return np.any([self.model.supported(label, self._tissue(label)) for label in labels], axis=0)

    @cached_property
    def compared_with(self) -> str:
        if not self.versus:
            return COHORT
        name, tissue = self.model.card.class_names[self.versus], self._tissue(self.versus)
        return f"{name} ({tissue})" if tissue else name

    @cached_property
    def rises(self) -> np.ndarray:
        """Each feature's standardised distance from the mean of `compared_with`."""
        x = self.prediction.placement.x
        return x - self.expression_of(self.versus)[0] if self.versus else x

    def expression_of(self, label: str) -> tuple[np.ndarray, np.ndarray]:
        """A class's standardised mean and standard deviation, in the organ that stands for it in this sample."""
        return self.model.expression_of(label, self._tissue(label))

    def trace(self, terms: Sequence[int] | np.ndarray) -> Trace:
        return trace(self.model.ensemble, self.prediction.placement.x, self.prediction.selection, terms)

    def parts(self, traced: Trace) -> np.ndarray:
        """Terms x the traced features: what each one's rise gives to the term before tanh."""
        return np.asarray(traced.weights * self.rises[traced.features])

    def leading_genes(self, traced: Trace) -> list[LeadingGenes]:
        return leading_genes(self.model, traced, self.rises, self.prediction.placement.measured)

    def headings(self, terms: Sequence[int] | np.ndarray, traced: Trace) -> list[str]:
        names = self.model.graph.labels.names
        return [
            heading(names[term], self.supported[term], leading)
            for term, leading in zip(terms, self.leading_genes(traced), strict=True)
        ]

    def _tissue(self, label: str) -> str | None:
        return self.model.tissue_for(self.prediction, label)
