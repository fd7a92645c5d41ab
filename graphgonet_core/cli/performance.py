"""Validation and test results as text."""

import pandas as pd

from graphgonet_core.model.performance import Performance
from graphgonet_core.validation.summary import CrossValidation


def validation_text(result: CrossValidation | None) -> str:
    """The verdict first, a sentence a line, and then each study's accuracy."""
    if result is None:
        return ""
    parts = ["\n".join(result.sentences)]
    if result.studies:
        studies = pd.DataFrame.from_dict(result.model_dump()["studies"], orient="index")
        studies["left_out_whole"] = studies["left_out_whole"].map({True: "yes", False: "no"})
        parts.append(_table(studies.rename(columns=lambda name: name.replace("_", " "))))
    return "\n\n".join(parts)


def performance_text(performance: Performance, noun: str = "test samples") -> str:
    parts = []
    if performance.samples:
        low, high = performance.interval
        parts.append(
            f"Accuracy on {performance.samples:,} {noun}: {performance.accuracy:.1%} (95% interval {low:.1%} to "
            f"{high:.1%}), where always naming their commonest class gives {performance.commonest_class:.1%}.\n"
            f"Balanced {performance.balanced_accuracy:.1%}; calibration error {performance.calibration_error:.3f}."
        )
        parts += [_table(performance.outcomes), _table(performance.by_class.query("samples + called > 0"))]
    if len(performance.unseen):
        parts.append(f"Labels that the model does not know:\n{_table(performance.unseen)}")
    return "\n\n".join(parts)


def _table(table: pd.DataFrame) -> str:
    return str(table.to_string(index_names=False, float_format="{:.1%}".format, na_rep="-"))
