"""A model's record with its uncertainty, how it learned, and its limits."""

from itertools import pairwise

import numpy as np
import pandas as pd
from scipy.special import betaincinv

from graphgonet_core.model.performance import Performance
from graphgonet_core.model.trained import TrainedModel

# Narrow towards 1, where most calls lie.
PROBABILITY_EDGES = (0, 0.5, 0.7, 0.9, 0.97, 0.99, 1)
WEAK_RECALL = 0.8


def with_intervals(counts: pd.DataFrame) -> pd.DataFrame:
    """Add to `right` of `samples` the `accuracy` and its exact (Clopper-Pearson) 95% interval, `low` to `high`.

    >>> with_intervals(pd.DataFrame({"right": [4], "samples": [4]})).round(2).iloc[0].tolist()
    [4.0, 4.0, 1.0, 0.4, 1.0]
    """
    right, wrong = counts["right"], counts["samples"] - counts["right"]
    return counts.assign(
        accuracy=right / counts["samples"],
        low=np.where(right > 0, betaincinv(right, wrong + 1, 0.025), 0),
        high=np.where(wrong > 0, betaincinv(right + 1, wrong, 0.975), 1),
    )


def overall_accuracy(performance: Performance) -> pd.Series:
    """One row of `with_intervals`, for all classes together."""
    return with_intervals(performance.by_class[["samples", "right"]].agg(["sum"])).iloc[0]


def class_accuracy(model: TrainedModel) -> pd.DataFrame:
    """For each class: its `name`, `training` samples, `precision`, and its test samples `with_intervals`."""
    table = pd.DataFrame({"name": model.card.class_names, "training": model.card.training_sizes})
    tested = model.test.by_class[["called", "precision", "samples", "right"]]
    return with_intervals(table.join(tested).rename_axis("label"))


def reliability(performance: Performance) -> pd.DataFrame:
    """For each `range` of the top probability that has samples: its mean `probability`, `with_intervals`."""
    calls = performance.calls[performance.calls["label"].isin(performance.classes)]
    names = [f"{low:.0%}–{high:.0%}".replace("%", "", 1) for low, high in pairwise(PROBABILITY_EDGES)]
    ranges = pd.cut(calls["probability"], PROBABILITY_EDGES, labels=names).rename("range")
    groups = calls.assign(right=calls["label"] == calls["predicted"]).groupby(ranges, observed=True)
    return with_intervals(
        groups.agg(probability=("probability", "mean"), samples=("right", "size"), right=("right", "sum"))
    )


def learning_curves(curves: pd.DataFrame) -> pd.DataFrame:
    """By `measure` and `epoch`: the `members` still training, their `median`, and their 10th and 90th centiles."""
    values = curves.melt(["member", "epoch"], var_name="measure").groupby(["measure", "epoch"])["value"]
    centiles = {"low": values.quantile(0.1), "median": values.median(), "high": values.quantile(0.9)}
    return pd.DataFrame({"members": values.size(), **centiles})


def limits(model: TrainedModel) -> list[str]:
    """Sentences on where the model should not be trusted: those true of any model, then this one's own."""
    names, classes = model.card.class_names, class_accuracy(model)
    found = [
        f"It knows {len(names)} classes. A sample of any other kind should be called out of scope or uncertain, "
        "but a close relative of a known class can be mistaken for it.",
        "Its test samples come from the same cohort as its training samples. Expect lower accuracy on another "
        "laboratory's samples or another platform.",
        "A mixed sample can be called as its larger part: a biopsy with few tumour cells as normal tissue.",
        "Its terms are an account of its decision, not a mechanism of disease.",
    ]
    for label, tissues in model.atlas.groups.query("alone").groupby("label")["tissue"]:
        listed = ", ".join(
            sorted(tissues.replace("", "some rarer tissues"), key=lambda name: "rarer" in name)
        )
        found.append(
            f"{names[label]} is the only class it has seen from these tissues: {listed}. It cannot tell that "
            "class from anything else there, so such samples are never called confidently."
        )
    if len(weak := classes[classes["accuracy"] < WEAK_RECALL]):
        listed = ", ".join(f"{row.name} ({row.right} of {row.samples})" for row in weak.itertuples())
        found.append(f"It called under {WEAK_RECALL:.0%} of the test samples right for: {listed}.")
    if untested := classes.loc[classes["samples"] == 0, "name"].tolist():
        found.append(f"It was never tested on: {', '.join(untested)}.")
    if len(model.ensemble) == 1:
        found.append(
            "It has one member, so nothing shows whether another training run would choose the same terms."
        )
    return [*found, *model.card.notes]
