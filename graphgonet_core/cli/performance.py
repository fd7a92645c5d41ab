"""Test results as text."""

from graphgonet_core.model.performance import Performance


def performance_text(performance: Performance) -> str:
    parts = []
    if samples := performance.outcomes["samples"].sum():
        parts.append(
            f"Accuracy on {samples:,} samples: {performance.accuracy:.1%}; balanced "
            f"{performance.balanced_accuracy:.1%}; calibration error {performance.calibration_error:.3f}."
        )
        for table in (performance.outcomes, performance.by_class.query("samples + called > 0")):
            parts.append(table.rename_axis(None).to_string(float_format="{:.1%}".format, na_rep="-"))
    if len(performance.unseen):
        parts.append(
            f"Labels that the model does not know:\n{performance.unseen.to_string(index_names=False)}"
        )
    return "\n\n".join(parts)
