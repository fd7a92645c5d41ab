"""A model on a labelled cohort."""

from dataclasses import asdict, dataclass
from typing import Any

from graphgonet_core.api import Model
from graphgonet_core.interpretation.faithfulness import Faithfulness, faithfulness
from graphgonet_core.model.performance import Performance
from graphgonet_core.profiles import Cohort

FAITHFULNESS_SAMPLES = 200


@dataclass(frozen=True)
class Evaluation:
    performance: Performance
    faithfulness: Faithfulness
    trained_on: bool  # the cohort is the model's own, so most of its patients are not new to the model

    def summary(self) -> dict[str, Any]:
        """What `graphgonet evaluate --json` prints."""
        return {
            **self.performance.summary(),
            "faithfulness": asdict(self.faithfulness),
            "trained_on": self.trained_on,
        }


def evaluate(model: Model, cohort: Cohort) -> Evaluation:
    """Labels match the model's classes, or their full names, in any letter case."""
    spellings = {
        text.casefold(): label for label, name in model.card.class_names.items() for text in (name, label)
    }
    labels = [spellings.get(label.casefold(), label) for label in cohort.table["label"]]
    calls, checked, every = [], [], -(-len(labels) // FAITHFULNESS_SAMPLES)
    for row, explanation in enumerate(model.explain_each(cohort.profiles)):
        calls.append(explanation.call)
        if row % every == 0:
            checked.append(explanation)
    trained_on = cohort.profiles.receipt.sha256 == model.card.cohort_sha256
    return Evaluation(Performance.of(calls, labels, model.classes), faithfulness(checked), trained_on)
