"""How often a model's calls have been right."""

from dataclasses import dataclass

import pandas as pd

from graphgonet_core.model.calls import Call
from graphgonet_core.model.class_names import is_normal


@dataclass(frozen=True)
class TrackRecord:
    """Of `total` calls like one in hand, `right` named the right class.

    They were made on `studies` other studies, each by members that had not trained on it. With 0 studies they
    were made on the test patients of the model's own cohort.
    """

    right: int
    total: int
    studies: int


def track_records(calls: pd.DataFrame) -> dict[tuple[str, bool], TrackRecord]:
    """By `kind_of` call. `calls` has `label`, `predicted`, `status` and perhaps `study`."""
    kinds = calls.groupby(["status", calls["predicted"].map(is_normal).astype(bool)])
    return {
        kind: TrackRecord(
            int((some["label"] == some["predicted"]).sum()),
            len(some),
            some["study"].nunique() if "study" in some else 0,
        )
        for kind, some in kinds
        if kind[0] != "out_of_scope"
    }


def kind_of(call: Call) -> tuple[str, bool]:
    """Calls are alike if they have the same outcome, and both or neither say normal tissue."""
    return call.status, is_normal(call.label)


def by_study(calls: pd.DataFrame) -> pd.DataFrame:
    """For each study: its `samples`, and how many had the `right` label shown, were `confident`, and were both."""
    confident = calls["status"] == "confident"
    right = (calls["label"] == calls["predicted"]) & (calls["status"] != "out_of_scope")
    counts = {"samples": 1, "right": right, "confident": confident, "confident_right": confident & right}
    return pd.DataFrame(counts, calls.index).groupby(calls["study"]).sum()
