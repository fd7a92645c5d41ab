"""The model page: whether it is any good, where it fails, and what it was trained on."""

import pandas as pd
import streamlit as st

from graphgonet_core.api import Model
from graphgonet_core.figures.record import accuracy_figure, calibration_figure, learning_figure
from graphgonet_core.figures.wording import OUTCOMES
from graphgonet_core.interpretation import record

from ..widgets import browser, results
from ..widgets.charts import show_figure
from ..widgets.models import current_model
from ..widgets.tables import Columns, show_table
from ..widgets.text import plain

_learning_curves = results.per_model(lambda model: record.learning_curves(model.curves))


def page() -> None:
    model = current_model()
    about, width = {"model": model.card.name}, browser.width()
    results.show_title("Model", model)
    _show_verdict(model)
    if model.card.description:
        st.text(model.card.description)
    _show_studies(model)
    results.stop_if_untested(model)
    _show_test(model)

    st.header("Limits", anchor=False)
    st.markdown("\n".join(f"- {plain(limit)}" for limit in record.limits(model)))

    st.header("Accuracy by class", anchor=False)
    st.caption(
        "Test samples. The likeliest class counts, whatever the outcome. Lines are 95% intervals: long for a "
        "small class."
    )
    classes = record.class_accuracy(model)
    show_figure(accuracy_figure(classes, width=width), classes, "accuracy-by-class", about=about)

    st.header("Confusions", anchor=False)
    results.show_confusions(model, about)

    st.header("Calibration", anchor=False)
    st.caption(
        "A probability can be taken at its word if its dash lies on the 95% interval of the share that was right. "
        f"The mean gap between the two, over 15 equal ranges, is {model.test.calibration_error:.1%}."
    )
    ranges = record.reliability(model.test)
    show_figure(calibration_figure(ranges, width=width), ranges, "calibration", about=about)

    _show_training(model, classes)
    st.header("Learning curves", anchor=False)
    st.caption(
        "The median member, in a band that holds the middle 80% of those still training. Each is validated on "
        f"training patients that it left out. {record.stopping_rule(model.card.recipe)} The training loss "
        "includes any dropout and label smoothing, so it can be the higher."
    )
    curves = _learning_curves(model)
    show_figure(learning_figure(curves, width=width), curves, "learning-curves", about=about)


def _show_verdict(model: Model) -> None:
    if (validation := model.card.cross_validation) is None:
        st.info(
            "This model was saved without a cross-validation. Train it again to have one, with baselines."
        )
    elif validation.better_than_chance:
        st.success(validation.sentence)
    else:
        st.error(validation.sentence)


def _show_test(model: Model) -> None:
    overall = record.overall_accuracy(model.test)
    st.header("Test patients", anchor=False)
    st.markdown(
        f"It tells {len(model.classes)} classes apart, and was right for **{overall.accuracy:.1%}** of "
        f"{overall.samples:,.0f} test samples (95% interval {overall.low:.1%} to {overall.high:.1%}), from "
        "patients who had no part in its training. With every class counted equally, that is "
        f"{model.test.balanced_accuracy:.1%}."
    )
    for column, row in zip(st.columns(3, border=True), model.test.outcomes.itertuples(), strict=True):
        column.metric(OUTCOMES[row.Index], f"{row.share:.0%}")
        right = (
            f"The likeliest class was right in {row.right:,} of these {row.samples:,}." if row.samples else ""
        )
        column.caption(f"of test samples. {right}")


def _show_studies(model: Model) -> None:
    if (studies := record.study_accuracy(model)).empty:
        return
    finding = record.other_laboratories(model)
    st.header("Other laboratories' samples" if finding else "Cross-validation by study", anchor=False)
    if finding:
        st.markdown(plain(finding))
    columns: Columns = {
        "Study": lambda row: row.Index,
        "Left out whole": "left_out_whole",
        "Samples": "samples",
        "This model": lambda row: _percent(row.accuracy),
        "Logistic regression": lambda row: _percent(row.logistic_regression),
        "Commonest class": lambda row: _percent(row.commonest_class),
    }
    if finding:
        columns |= {"Confident": "confident", "Of those, right": "confident_right"}
    with st.expander("Study by study", expanded=not finding):
        show_table(studies, columns, "studies")
        st.caption(
            "The percentages count the likeliest class, whatever the outcome. Only a study that was left out whole "
            "shows how the model does on samples from a new source."
        )


def _show_training(model: Model, classes: pd.DataFrame) -> None:
    st.header("Training", anchor=False)
    st.markdown(
        "\n".join(f"- **{name}:** {plain(fact)}" for name, fact in record.training_facts(model).items())
    )
    columns: Columns = {
        "Class": lambda row: results.class_title(model, row.Index),
        "Training": "training",
        "Test": "samples",
        "Recall": lambda row: _percent(row.accuracy),
        "Precision": lambda row: _percent(row.precision),
    }
    show_table(classes, columns, "class-sizes")
    st.caption(
        "Recall is the share of a class's samples that were called right, and precision of the calls for it."
    )


def _percent(share: float) -> str:
    return "" if pd.isna(share) else f"{share:.0%}"
