"""The visitor's own samples as a cohort: accuracy, a map, clusters and frequent terms."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any
from weakref import WeakKeyDictionary

import pandas as pd
import streamlit as st

from graphgonet_core.api import Model
from graphgonet_core.errors import InputError
from graphgonet_core.figures.patient_map import patient_map_figure
from graphgonet_core.figures.wording import OUTCOMES
from graphgonet_core.interpretation.clustering import Dendrogram, cluster_patients
from graphgonet_core.interpretation.frequencies import tested_classes
from graphgonet_core.interpretation.label_map import LabelMap
from graphgonet_core.interpretation.own_cohort import with_own_samples
from graphgonet_core.interpretation.patient_map import patient_map
from graphgonet_core.model.performance import Performance

from ..server.settings import settings
from ..widgets import address, browser, results
from ..widgets.charts import show_figure
from ..widgets.form import redraw_after_restart
from ..widgets.models import current_model
from ..widgets.own_labels import LABELS, choose_classes, choose_labels
from ..widgets.patient import intake, layout
from ..widgets.patient.caseload import Batch, Caseload, visitors_caseload
from ..widgets.patient.examples import examples
from ..widgets.tables import show_table
from ..widgets.text import plain

FREQUENT_TERMS = 10
_patient_map = results.per_model(patient_map)


@dataclass(frozen=True, eq=False)
class Views:
    """The model with the visitor's samples as its reference: by their calls, and by their labels if they have any."""

    inputs: object
    called: Model
    labelled: Model | None

    @property
    def own(self) -> Model:
        return self.labelled or self.called

    @cached_property
    def dendrogram(self) -> Dendrogram:
        return cluster_patients(self.own)


def page() -> None:
    st.html(layout.STYLE)
    model = current_model()
    caseload = visitors_caseload(model)
    intake.receive(caseload, model)
    results.show_title("Your cohort", model)
    st.markdown(
        "See your samples as the model's test patients are shown: on a map among them, in clusters, and by the terms "
        "that explain them. With labels, you also get the model's accuracy on them and a confusion matrix."
    )
    with st.container(horizontal=True, vertical_alignment="bottom"):
        intake.show_upload_box(caseload)
        if caseload.batch.files:
            intake.show_forget_button(caseload)
    intake.read(caseload)
    intake.show_refusals(caseload)
    if not (samples := caseload.batch.samples):
        LABELS.clear()
        _offer_example(caseload)
        return
    redraw_after_restart()
    results.warn_of_chance(model)
    statuses = pd.Series([each.call.status for each in samples]).value_counts()
    counts = ", ".join(f"{count:,} {OUTCOMES[status].lower()}" for status, count in statuses.items())
    st.markdown(f"**Your samples:** {counts}. The Patient page has the same samples, and each one's call.")
    views = _views(model, caseload.batch, *_ask_for_labels(model, [each.sample for each in samples]))
    about = {"cohort": "your samples", "model": model.card.name}
    parts: dict[str, Callable[[Views, dict[str, str]], None]] = {
        "Map": partial(_show_map, model),
        "Accuracy": _show_accuracy,
        "Clusters": _show_clusters,
        "Terms": _show_terms,
    }
    for tab, show in zip(st.tabs(list(parts), **address.one_of("tab", parts)), parts.values(), strict=True):
        if tab.open:
            with tab:
                try:
                    show(views, about)
                except InputError as error:
                    st.info(plain(error))


def _offer_example(caseload: Caseload) -> None:
    many = next(example for example in examples(caseload.model) if not example.label)
    st.button(f"Try the example: {plain(many.title)}", on_click=lambda: caseload.add(many.files(), many))


def _ask_for_labels(model: Model, samples: list[str]) -> tuple[pd.DataFrame | None, LabelMap]:
    if settings().demo:
        return None, {}
    with st.expander("Labels (optional)", expanded=True):
        labels = choose_labels(samples)
        return labels, {} if labels is None else choose_classes(model, labels["label"])


def _views(model: Model, batch: Batch, labels: pd.DataFrame | None, label_map: LabelMap) -> Views:
    """They are kept in the visitor's session for as long as the batch is, so Forget takes them too."""
    kept: WeakKeyDictionary[Batch, Views] = st.session_state.setdefault("cohort-views", WeakKeyDictionary())
    inputs, before = (None if labels is None else labels.to_csv(), label_map), kept.get(batch)
    if before is None or before.inputs != inputs:
        called = before.called if before else with_own_samples(model, batch.samples)
        labelled = None if labels is None else with_own_samples(model, batch.samples, labels, label_map)
        kept[batch] = Views(inputs, called, labelled)
    return kept[batch]


def _show_map(model: Model, views: Views, about: dict[str, str]) -> None:
    with st.spinner("Drawing the map of the test patients"):
        reference = _patient_map(model)
    placed = reference.place(views.own.reference).query("status != 'out_of_scope'")
    colour = "label's class, or grey if it has none" if views.labelled else "call"
    st.markdown(
        f"{len(placed):,} of your samples, among the model's {len(reference.patients):,} test patients. Each has the "
        f"colour of its {colour}. A sample that is out of scope has no place here."
    )
    show_figure(
        patient_map_figure(reference.patients, placed, model.card.class_names, width=browser.width()),
        placed.drop(columns="position").set_index("sample"),
        "patient-map",
        title="Your samples among the test patients",
        about=about,
    )
    st.caption(
        "t-SNE of the test patients' relevance profiles, with each of your samples put beside the five most like it. "
        "Distances between groups mean little. A profile explains the class that was called, so lying in that class "
        "is no second opinion."
    )


def _show_accuracy(views: Views, about: dict[str, str]) -> None:
    if not views.labelled:
        st.info("Accuracy and the confusion matrix need your samples' labels.")
        return
    test = views.labelled.test
    if test.samples:
        _show_outcomes(test)
        results.show_confusions(views.labelled, about)
        _show_errors(views.labelled)
    if len(test.unseen):
        st.markdown("**Labels that stand for no class of the model.** Their calls should not be confident.")
        columns: dict[str, Any] = {"Label": lambda row: row.Index}
        columns |= {OUTCOMES[status]: status for status in test.unseen}
        show_table(test.unseen, columns, "unknown-labels", rows=10)


def _show_outcomes(test: Performance) -> None:
    (low, high), confident = test.interval, test.outcomes.loc["confident"]
    st.markdown(
        f"The likeliest class was right for **{test.accuracy:.1%}** of {test.samples:,} samples (95% interval "
        f"{low:.1%} to {high:.1%}), where always naming their commonest class gives {test.commonest_class:.1%}. "
        f"{confident['samples']:,.0f} calls were confident, and {confident['right']:,.0f} of those were right."
    )


def _show_errors(own: Model) -> None:
    names, patients = own.card.class_names, own.reference.patients
    errors = patients[patients["label"].isin(own.classes) & (patients["label"] != patients["predicted"])]
    if len(errors):
        st.markdown("**The samples that were taken for another class**")
        columns: dict[str, Any] = {
            "Sample": "sample",
            "Your label": "given_label",
            "Likeliest": lambda row: names[row.predicted],
            "Outcome": lambda row: OUTCOMES[row.status],
        }
        show_table(errors, columns, "errors", rows=10)


def _show_clusters(views: Views, about: dict[str, str]) -> None:
    if len(views.own.reference.patients) < 2:
        st.info("Clusters need two or more samples that have a label or are within the model's scope.")
        return
    if not views.labelled:
        st.caption(
            "Without labels, each sample's call stands for its class. Those out of scope are left out."
        )
    elif len(views.own.test.unseen):
        st.caption(
            "A sample whose label stands for no class of the model is marked as wrong, whatever its call."
        )
    clusters = results.choose_cut(views.dendrogram)
    results.show_dendrogram(clusters, about)
    results.show_clusters(clusters, about)


def _show_terms(views: Views, about: dict[str, str]) -> None:
    own = views.called
    if views.labelled and views.labelled.test.samples:
        grouping = st.radio(
            "Group the samples by", ["Label", "Call"], horizontal=True, **LABELS.field("grouping")
        )
        own = views.labelled if grouping == "Label" else own
    if not (classes := tested_classes(own)):
        st.info("All of your samples are out of scope, so there is no call whose terms could be counted.")
        return
    label = st.selectbox(
        "Class",
        own.test.by_class.loc[classes, "samples"].sort_values(ascending=False).index,
        format_func=partial(results.class_title, own),
        **LABELS.field("class"),
    )
    results.show_class_terms(own, label, FREQUENT_TERMS, about)
