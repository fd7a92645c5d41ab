"""A model on a labelled cohort."""

from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from typing import Any

import pandas as pd

from graphgonet_core.api import Model
from graphgonet_core.explanation.call_rows import call_row, call_table
from graphgonet_core.interpretation.faithfulness import Faithfulness, faithfulness
from graphgonet_core.interpretation.label_map import LabelMap, match_labels, true_class
from graphgonet_core.model.performance import Performance
from graphgonet_core.profiles import Cohort

FAITHFULNESS_SAMPLES = 200


@dataclass(frozen=True, eq=False)
class Evaluation:
    """A model's results on labelled samples.

    Attributes:
        performance: accuracy, the confusion matrix and the three outcomes.
        faithfulness: how far the scores rest on the terms that are shown.
        trained_on: the cohort is the model's own, so most of its patients are not new to the model.
        samples: `sample_table`, with a row for each.
    """

    performance: Performance
    faithfulness: Faithfulness
    trained_on: bool
    samples: pd.DataFrame = field(repr=False)

    def summary(self) -> dict[str, Any]:
        """What `graphgonet evaluate --json` prints."""
        return {
            **self.performance.summary(),
            "faithfulness": asdict(self.faithfulness),
            "trained_on": self.trained_on,
        }


def evaluate(
    model: Model,
    cohort: Cohort,
    label_map: LabelMap | None = None,
    progress: Callable[[int], object] = lambda done: None,
) -> Evaluation:
    """Labels match the model's classes, or their full names, in any letter case. `label_map` matches the rest."""
    given = cohort.table["label"].tolist()
    matches = match_labels(given, model.card.class_names, label_map)
    calls, rows, checked, every = [], [], [], -(-len(given) // FAITHFULNESS_SAMPLES)
    for row, explanation in enumerate(model.explain_each(cohort.profiles)):
        calls.append(explanation.call)
        rows.append(call_row(explanation))
        if row % every == 0:
            checked.append(explanation)
        progress(row + 1)
    labels = [true_class(call, matches[label]) or label for call, label in zip(calls, given, strict=True)]
    performance = Performance.of(calls, labels, model.classes, cohort.table["patient"])
    trained_on = cohort.profiles.receipt.sha256 == model.card.cohort_sha256
    samples = sample_table(call_table(rows), given, performance)
    return Evaluation(performance, faithfulness(checked), trained_on, samples)


def sample_table(calls: pd.DataFrame, given: list[str], performance: Performance) -> pd.DataFrame:
    """A `call_table`, indexed by sample, led by what is needed to check each call.

    `true_label` is as it was given, and `true_class` the model's class for it, if there is one. `likeliest` is the
    class that accuracy counts, whatever the status, and `right` says whether it is the true one.
    """
    truth = performance.calls["label"].where(lambda labels: labels.isin(performance.classes))
    likeliest = performance.calls["predicted"]
    right = (truth == likeliest).astype("boolean").mask(truth.isna())
    checks = pd.DataFrame({"true_label": given, "true_class": truth, "likeliest": likeliest, "right": right})
    return checks.join(calls).set_index("sample")
