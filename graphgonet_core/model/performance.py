"""How calls compare with known labels."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd

from graphgonet_core.model.calls import STATUSES, Call


@dataclass(frozen=True, eq=False, repr=False)
class Performance:
    """`calls` has a row a sample: `label`, `predicted`, `status`, `probability` and, if known, `patient`.

    `predicted` is the likeliest class whatever the status, so accuracy does not gain from declining. Samples
    whose label is not among `classes` count only in `unseen`.
    """

    calls: pd.DataFrame
    classes: tuple[str, ...]

    @classmethod
    def of(
        cls,
        calls: Iterable[Call],
        labels: Iterable[str],
        classes: Sequence[str],
        patients: Iterable[str] | None = None,
    ) -> Self:
        rows = [
            (label, call.likeliest, call.status, call.probabilities[call.likeliest])
            for call, label in zip(calls, labels, strict=True)
        ]
        table = pd.DataFrame(rows, columns=["label", "predicted", "status", "probability"])
        return cls(table if patients is None else table.assign(patient=list(patients)), tuple(classes))

    def __repr__(self) -> str:
        if not self.samples:
            return "<Performance: no sample of a known class>"
        right = f"{self.accuracy:.1%} of {self.samples:,} samples right"
        return f"<Performance: {right}, balanced {self.balanced_accuracy:.1%}>"

    @cached_property
    def _known(self) -> pd.DataFrame:
        known = self.calls[self.calls["label"].isin(self.classes)]
        return known.assign(right=known["label"] == known["predicted"])

    @property
    def samples(self) -> int:
        """How many have a label that the model knows."""
        return len(self._known)

    @property
    def accuracy(self) -> float:
        return float(self._known["right"].mean())

    @property
    def interval(self) -> tuple[float, float]:
        """The accuracy's 95% interval. It counts patients where they are known, and else samples."""
        from graphgonet_core.validation.intervals import interval

        count = self._known["patient"].nunique() if "patient" in self.calls else self.samples
        low, high = interval(self.accuracy * count, count)
        return float(low), float(high)

    @property
    def commonest_class(self) -> float:
        """The accuracy of always naming the class that most of these samples have."""
        return float(self._known["label"].value_counts(normalize=True).max())

    @property
    def balanced_accuracy(self) -> float:
        return float(self.by_class["recall"].mean())

    @property
    def calibration_error(self) -> float:
        """The gap between the top probability and the share right, averaged over 15 equal bins by their size."""
        known = self._known
        gaps = (known["probability"] - known["right"]).groupby(np.ceil(known["probability"] * 15)).sum()
        return float(gaps.abs().sum() / len(known)) if len(known) else float("nan")

    @cached_property
    def confusion(self) -> pd.DataFrame:
        """Counts, with the true classes as rows and the predicted ones as columns."""
        counts = pd.crosstab(self._known["label"], self._known["predicted"])
        return counts.reindex(index=self.classes, columns=self.classes, fill_value=0).astype(int)

    @cached_property
    def by_class(self) -> pd.DataFrame:
        """`samples`, `called` (times predicted), `right`, `precision` and `recall`; NaN where there is no case."""
        counts = self.confusion
        table = pd.DataFrame(
            {"samples": counts.sum(axis=1), "called": counts.sum(), "right": np.diag(counts)}
        )
        return table.assign(
            precision=table["right"] / table["called"], recall=table["right"] / table["samples"]
        )

    @cached_property
    def outcomes(self) -> pd.DataFrame:
        """For each status: `samples`, their `share`, how many were `right`, and that as `accuracy`."""
        table = (
            self._known.groupby("status")["right"]
            .agg(samples="size", right="sum")
            .reindex(STATUSES, fill_value=0)
        )
        return table.assign(
            share=table["samples"] / len(self._known), accuracy=table["right"] / table["samples"]
        )

    @property
    def unseen(self) -> pd.DataFrame:
        """For each label that the model does not know, how many samples got each status."""
        unseen = self.calls.drop(self._known.index)
        return pd.crosstab(unseen["label"], unseen["status"]).reindex(columns=STATUSES, fill_value=0)

    def summary(self) -> dict[str, Any]:
        """All of the above as JSON values, with None for what is undefined."""
        names = ("accuracy", "balanced_accuracy", "commonest_class", "calibration_error")
        figures = {name: getattr(self, name) for name in names}
        tables = {name: getattr(self, name) for name in ("outcomes", "by_class", "confusion", "unseen")}
        return {
            "samples": self.samples,
            **{name: None if np.isnan(value) else value for name, value in figures.items()},
            "interval": list(self.interval) if self.samples else None,
            **{name: json.loads(table.to_json(orient="index")) for name, table in tables.items()},
        }
