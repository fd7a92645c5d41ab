"""A model's record with its uncertainty, how it learned, and its limits."""

import math
from itertools import pairwise

import pandas as pd

from graphgonet_core.model.performance import Performance
from graphgonet_core.model.track_record import by_study
from graphgonet_core.model.trained import TrainedModel
from graphgonet_core.network.recipes import Recipe
from graphgonet_core.validation.intervals import interval

# Narrow towards 1, where most calls lie.
PROBABILITY_EDGES = (0, 0.5, 0.7, 0.9, 0.97, 0.99, 1)
WEAK_RECALL = 0.8


def with_intervals(counts: pd.DataFrame) -> pd.DataFrame:
    """Add to `right` of `samples` the `accuracy` and its exact (Clopper-Pearson) 95% interval, `low` to `high`.

    >>> with_intervals(pd.DataFrame({"right": [4], "samples": [4]})).round(2).iloc[0].tolist()
    [4.0, 4.0, 1.0, 0.4, 1.0]
    """
    low, high = interval(counts["right"], counts["samples"])
    return counts.assign(accuracy=counts["right"] / counts["samples"], low=low, high=high)


def overall_accuracy(performance: Performance) -> pd.Series:
    """One row of `with_intervals`, for all classes together."""
    return with_intervals(performance.by_class[["samples", "right"]].agg(["sum"])).iloc[0]


def class_accuracy(model: TrainedModel) -> pd.DataFrame:
    """For each class: its `name`, `training` samples, `precision`, and its test samples `with_intervals`."""
    table = pd.DataFrame({"name": model.card.class_names, "training": model.card.training_sizes})
    tested = model.test.by_class[["called", "precision", "samples", "right"]]
    return with_intervals(table.join(tested).rename_axis("label"))


def confusions(performance: Performance, class_names: dict[str, str]) -> pd.DataFrame:
    """Each mistake that was made, the commonest first: the `true` and `called` labels, and its `samples`.

    `words` says the same, as in "Lung squamous cell carcinoma was called Lung adenocarcinoma in 3 of 68". Where a
    class has several tissues, it names those of the mistaken samples.
    """
    calls = performance.calls[performance.calls["label"].isin(performance.classes)]
    rows = []
    for (true, called), wrong in calls[calls["label"] != calls["predicted"]].groupby(["label", "predicted"]):
        of_class = calls[calls["label"] == true]
        words = f"{class_names[true]} was called {class_names[called]} in {len(wrong):,} of {len(of_class):,}"
        if "tissue" in calls and of_class["tissue"].nunique() > 1 and wrong["tissue"].notna().any():
            words += f" (from {', '.join(wrong['tissue'].value_counts().index)})"
        rows.append((true, called, len(wrong), words))
    table = pd.DataFrame(rows, columns=["true", "called", "samples", "words"])
    return table.sort_values("samples", ascending=False, kind="stable", ignore_index=True)


def study_accuracy(model: TrainedModel) -> pd.DataFrame:
    """The cross-validation by study, with the fields of `StudyAccuracy`. Empty unless the cohort has several.

    A study that was left out whole also has the columns `confident` and `confident_right` of `by_study`.
    """
    validation = model.card.cross_validation
    studies = validation.studies if validation else {}
    table = pd.DataFrame([study.model_dump() for study in studies.values()], pd.Index(studies, name="study"))
    return table.join(by_study(model.other_studies)[["confident", "confident_right"]].astype("Int64"))


def other_laboratories(model: TrainedModel) -> str | None:
    """How the model did on studies that its scoring members had not seen, in words. None if there were none."""
    if (studies := by_study(model.other_studies)).empty:
        return None
    total, shares = studies.sum(), studies["right"] / studies["samples"]
    sentences = [
        f"On {total['samples']:,} samples of {len(studies)} studies, each scored by members that had seen nothing "
        f"of its study, the call was right in {total['right']:,} ({total['right'] / total['samples']:.0%}). "
        "A sample that was out of scope counts as not right.",
        f"It was confident in {total['confident']:,}, and right in {total['confident_right']:,} of those.",
    ]
    if len(studies) > 1:
        worst = studies.loc[shares.idxmin()]
        sentences.append(
            f"The worst study was {worst.name}, with {worst['right']:,} of {worst['samples']:,} right."
        )
    return " ".join(sentences)


def reliability(performance: Performance) -> pd.DataFrame:
    """For each `range` of the top probability that has samples: its mean `probability`, `with_intervals`."""
    calls = performance.calls[performance.calls["label"].isin(performance.classes)]
    names = [f"{100 * low:.0f}–{high:.0%}" for low, high in pairwise(PROBABILITY_EDGES)]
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


def stopping_rule(recipe: Recipe) -> str:
    """Which epoch of a member is kept, as `network.fitting` decides it."""
    if recipe.patience is None:
        return f"Every member is trained for {recipe.epochs} epochs and kept as it is after the last."
    first = math.ceil(recipe.epochs * max(recipe.narrowing, 1 - recipe.annealing if recipe.annealing else 0))
    start = f"From epoch {first} on, a" if first > 1 else "A"
    margin = f"less than {-recipe.delta:g} above" if recipe.delta < 0 else f"more than {recipe.delta:g} below"
    return (
        f"{start} member is kept as it was at the last epoch whose validation loss was {margin} the lowest before "
        f"it. It stops after {recipe.patience} epochs without one, or at epoch {recipe.epochs}."
    )


def training_facts(model: TrainedModel) -> dict[str, str]:
    """What the model was trained on, and how, by heading."""
    card, graph = model.card, model.graph
    genes = model.genes["gene"].nunique()
    probe_sets = f"{len(graph.features):,} probe sets of " if len(graph.features) > genes else ""
    return {
        "Samples": f"{sum(card.training_sizes.values()):,} for training and validation",
        "Inputs": f"{probe_sets}{genes:,} genes, given as {card.unit.replace('_', ' ')}",
        "Graph": f"{len(graph):,} terms of {card.ontology} ({card.ontology_version})",
        "Members": f"{len(model.ensemble):,}, each keeping {model.ensemble.selected:,} terms for a sample",
        "Recipe": f"{card.recipe.name}, seed {card.seed}, GraphGONet {card.version}",
        "Cohort's SHA-256": f"{card.cohort_sha256[:16]}…",
    }


def limits(model: TrainedModel) -> list[str]:
    """Sentences on where the model should not be trusted: those true of any model, then this one's own."""
    names, classes = model.card.class_names, class_accuracy(model)
    found = [
        f"It knows {len(names)} classes. A sample of any other kind should be called out of scope or uncertain, "
        "but a close relative of a known class can be mistaken for it.",
        _laboratory_limit(model),
        _mixture_limit(model),
        "Its terms are an account of its decision, not a mechanism of disease.",
    ]
    if model.unnamed_types:
        found.insert(1, f"It cannot name these cancers: {'; '.join(model.unnamed_types)}.")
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


def _laboratory_limit(model: TrainedModel) -> str:
    if model.other_studies.empty:
        return (
            "Its test samples come from the same cohort as its training samples. Expect lower accuracy on another "
            "laboratory's samples or another platform."
        )
    return (
        "Its test patients come from the studies that it was trained on. For a new laboratory, go by its results on "
        f"other laboratories' samples, which cover {model.other_studies['label'].nunique()} of its classes."
    )


def _mixture_limit(model: TrainedModel) -> str:
    if not (limits := model.card.calibration.detection_limits.values()):
        return "A mixed sample can be called as its larger part: a biopsy with few tumour cells as normal tissue."
    least, most = f"{min(limits):.0%}", f"{max(limits):.0%}"
    share = least if least == most else f"{least} to {most}, by organ,"
    return (
        f"A tumour that gives less than {share} of a biopsy's RNA can be called normal tissue. This was measured on "
        "simulated mixtures, and a normal call does not rule out disease."
    )
