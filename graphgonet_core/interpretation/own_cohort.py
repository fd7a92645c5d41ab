"""A user's own samples in the place of a model's test patients, so that the same figures can be drawn of them."""

from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from graphgonet_core.api import Model
from graphgonet_core.explanation.sample import Explanation
from graphgonet_core.interpretation.label_map import LabelMap, match_labels, true_class
from graphgonet_core.model.reference import Reference


def with_own_samples(
    model: Model,
    explanations: Sequence[Explanation],
    labels: pd.DataFrame | None = None,
    label_map: LabelMap | None = None,
) -> Model:
    """The model with these samples as its `reference`, for `test`, `cluster_patients` and `class_terms`.

    Its `reference.patients` also have each `sample`'s name, its `position` among the explanations and, with labels,
    its `given_label`. So it holds patient data: do not save or share it.

    Args:
        labels: a cohort's table, indexed by position among the explanations. A sample that it lacks is left out.
            Without it, each sample's call stands for its class, and those that are out of scope are left out.
        label_map: as in `evaluate`.
    """
    if labels is None:
        called = {position: each.call.label for position, each in enumerate(explanations) if each.call.label}
        table, given = pd.DataFrame({"label": called}), {}
    else:
        matches = match_labels(labels["label"], model.card.class_names, label_map)
        classes = [
            true_class(explanations[position].call, matches[label]) or label
            for position, label in labels["label"].items()
        ]
        table = labels.assign(label=classes)
        given = {"given_label": labels["label"].to_numpy(), "patient": labels["patient"].to_numpy()}
    chosen = [explanations[position] for position in table.index]
    reference = Reference.of(model, chosen, table, None)
    patients = reference.patients.assign(
        sample=[each.sample for each in chosen], position=table.index, **given
    )
    return replace(model, reference=replace(reference, patients=patients))
