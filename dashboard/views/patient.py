"""The patient page: from a file to a call, how far to trust it, and why."""

from collections.abc import Callable

import streamlit as st

from ..widgets.form import redraw_after_restart
from ..widgets.models import current_model
from ..widgets.patient import answer, batch, evidence, intake, layout, markers, quality
from ..widgets.patient.caseload import Caseload, View, visitors_caseload
from ..widgets.patient.files import Sample


def page() -> None:
    st.html(layout.STYLE)
    model = current_model()
    caseload = visitors_caseload(model)
    intake.receive(caseload, model)
    # The upload box and Forget are drawn before any file is read, so that both work while one is.
    introduction = st.container()
    with st.container(key="toolbar", horizontal=True, vertical_alignment="bottom", gap="xsmall"):
        tools = st.container(key="tools", horizontal=True, gap="xsmall")
        intake.show_upload_box(caseload)
        if caseload.batch.files:
            intake.show_forget_button(caseload)
    intake.read(caseload)
    redraw_after_restart()

    if not caseload.batch.samples:
        with introduction:
            intake.show_introduction(model)
        intake.show_refusals(caseload)
        intake.show_examples(caseload)
        return
    with tools:
        _show_tools(caseload)
    if caseload.view == "All samples":
        intake.show_refusals(caseload)
        batch.show_all(caseload)
        return
    intake.recall_refusals(caseload)
    if caseload.view == "Side by side":
        batch.show_pair(caseload)
    else:
        sample = caseload.batch.entries[caseload.position]
        answer.show_case(caseload, sample)
        answer.show_answer(sample)
        _show_evidence(sample)


def _show_tools(caseload: Caseload) -> None:
    views: list[View] = ["All samples", "One sample"]
    if len(caseload.batch.samples) > 1:
        views.append("Side by side")
    if caseload.view not in views:
        caseload.view = "All samples"
    alone = len(caseload.batch.samples) == len(caseload.batch.files) == 1 and not caseload.batch.refusals
    if not alone or caseload.view != "One sample":
        st.session_state["view"] = caseload.view
        st.segmented_control(
            "View",
            views,
            key="view",
            required=True,
            on_change=lambda: setattr(caseload, "view", st.session_state["view"]),
            label_visibility="collapsed",
        )
    if caseload.view == "One sample":
        answer.show_report_buttons(caseload.batch.entries[caseload.position])


def _show_evidence(sample: Sample) -> None:
    explanation, choices = sample.explanation, sample.notes.choices
    parts: dict[str, Callable[[], None]] = {
        "Why this call": lambda: evidence.show_terms(explanation, choices),
        "Differential": lambda: markers.show_differential(sample),
        "Markers": lambda: markers.show_markers(sample),
        "Key genes": lambda: evidence.show_genes(explanation, choices),
        "Similar patients": lambda: evidence.show_similar(explanation),
        "Sample quality": lambda: quality.show_quality(sample),
    }
    if explanation.call.label is None:
        parts = {name: parts[name] for name in ("Sample quality", "Markers")}
    for tab, show in zip(st.tabs(list(parts), key="part", on_change="rerun"), parts.values(), strict=True):
        if tab.open:
            with tab:
                show()
