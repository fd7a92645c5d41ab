"""The model page: what it was trained on, how well it does, and where it fails."""

from typing import Any

import streamlit as st

from graphgonet_core.api import Model
from graphgonet_core.figures.record import (
    accuracy_figure,
    calibration_figure,
    confusion_figure,
    learning_figure,
)
from graphgonet_core.interpretation import record

from ..widgets.charts import show_figure
from ..widgets.models import current_model
from ..widgets.text import plain

_OUTCOMES = {"confident": "Confident", "uncertain": "Uncertain", "out_of_scope": "Out of scope"}


def page() -> None:
    model = current_model()
    card, test, overall = model.card, model.test, record.overall_accuracy(model.test)
    st.title("Model")
    st.markdown(
        f"**{plain(card.name)}** tells {len(model.classes)} classes apart. It was right for "
        f"**{overall.accuracy:.1%}** of {overall.samples:,.0f} test samples (95% interval {overall.low:.1%} to "
        f"{overall.high:.1%}), from patients who had no part in its training. With every class counted equally, "
        f"that is {test.balanced_accuracy:.1%}."
    )
    if card.description:
        st.text(card.description)
    _outcomes(model)

    st.header("Limits")
    st.markdown("\n".join(f"- {plain(limit)}" for limit in record.limits(model)))

    st.header("Accuracy by class")
    st.caption(
        "The likeliest class counts, whatever the outcome. Lines are 95% intervals: long for a small class."
    )
    classes = record.class_accuracy(model)
    show_figure(accuracy_figure(classes), classes, "accuracy-by-class")

    st.header("Confusion matrix")
    st.caption(
        "Test samples by their true class (rows) and the likeliest class (columns). Orange cells are errors."
    )
    show_figure(
        confusion_figure(test.confusion, card.class_names), test.confusion.rename_axis("true"), "confusion"
    )

    st.header("Calibration")
    st.caption(
        "A probability can be taken at its word if its dash lies on the 95% interval of the share that was right. "
        f"The mean gap between the two, over 15 equal ranges, is {test.calibration_error * 100:.1f} points."
    )
    ranges = record.reliability(test)
    show_figure(calibration_figure(ranges), ranges, "calibration")

    _training(model)
    st.header("Learning curves")
    st.caption(
        "The median member, in a band that holds the middle 80% of those still training. Each is validated on "
        "training patients that it left out, and is kept as it was at its best validation loss. The training loss "
        "includes any dropout and label smoothing, so it can be the higher."
    )
    curves = record.learning_curves(model.curves)
    show_figure(learning_figure(curves), curves, "learning-curves")


def _outcomes(model: Model) -> None:
    for column, row in zip(st.columns(3, border=True), model.test.outcomes.itertuples(), strict=True):
        column.metric(_OUTCOMES[row.Index], f"{row.share:.0%}")
        right = f"The likeliest class was right in {row.right:,} of these {row.samples:,}." * bool(
            row.samples
        )
        column.caption(f"of test samples. {right}")


def _training(model: Model) -> None:
    card, graph = model.card, model.graph
    st.header("Training")
    genes = model.genes["gene"].nunique()
    inputs = f"{len(graph.features):,} probe sets of " * (len(graph.features) > genes) + f"{genes:,} genes"
    facts = {
        "Samples": f"{sum(card.training_sizes.values()):,} for training and validation",
        "Inputs": f"{inputs}, given as {card.unit.replace('_', ' ')}",
        "Graph": f"{len(graph):,} terms of {card.ontology}, {card.ontology_version}",
        "Members": f"{len(model.ensemble):,}, each keeping {model.ensemble.selected:,} terms for a sample",
        "Recipe": f"{card.recipe.name}, seed {card.seed}, GraphGONet {card.version}",
        "Cohort's SHA-256": f"{card.cohort_sha256[:16]}…",
    }
    st.markdown("\n".join(f"- **{name}:** {plain(fact)}" for name, fact in facts.items()))
    columns: dict[str, Any] = {
        "name": st.column_config.Column("Class", width=200),
        "label": "Label",
        "training": "Training",
        "samples": "Test",
        "accuracy": st.column_config.NumberColumn(
            "Recall", help="Of its samples, the share called right", format="percent"
        ),
        "precision": st.column_config.NumberColumn(
            "Precision", help="Of the calls for it, the share right", format="percent"
        ),
    }
    table = record.class_accuracy(model).round(2).reset_index()
    st.dataframe(table, column_order=list(columns), column_config=columns, hide_index=True, height="content")
