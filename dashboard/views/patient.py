"""The patient page: from a file to a call, how far to trust it, and why."""

from typing import get_args

import streamlit as st

from ..server.settings import settings
from ..widgets.models import current_model
from ..widgets.patient import answer, batch, evidence, intake, layout, receipt
from ..widgets.patient.caseload import Caseload, View, visitors_caseload
from ..widgets.text import plain


def page() -> None:
    st.html(layout.STYLE)
    model = current_model()
    caseload = visitors_caseload(model)
    intake.take_in(caseload, model)
    if not caseload.batch.samples:
        intake.show_welcome(caseload)
        return
    _show_toolbar(caseload)
    if caseload.view == "All samples":
        intake.show_refusals(caseload)
        batch.show_all(caseload)
    elif caseload.view == "Side by side":
        batch.show_pair(caseload)
    else:
        _show_sample(caseload)


def _show_toolbar(caseload: Caseload) -> None:
    several, state = len(caseload.batch.samples) > 1, st.session_state
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        if several or caseload.batch.refused:
            state["view"] = caseload.view
            st.segmented_control(
                "View",
                get_args(View)[: 2 + several],
                key="view",
                required=True,
                on_change=lambda: setattr(caseload, "view", state["view"]),
                label_visibility="collapsed",
            )
        if caseload.view == "One sample":
            answer.show_report_buttons(caseload.batch.samples[caseload.position])
        st.space("stretch")
        if not settings().demo:
            with st.popover("Add files", icon=":material/upload:", key=f"add-{caseload.uploads}"):
                intake.show_upload_box(caseload)
        st.button(
            "Forget all" if several else "Forget this sample",
            on_click=caseload.forget,
            icon=":material/close:",
        )


def _show_sample(caseload: Caseload) -> None:
    explanation, titles = caseload.batch.samples[caseload.position], caseload.batch.titles
    example = caseload.batch.file_of(explanation).example
    with st.container(horizontal=True, vertical_alignment="center"):
        if len(titles) > 1:
            st.session_state["sample"] = titles[caseload.position]
            st.selectbox(
                "Sample",
                titles,
                key="sample",
                on_change=lambda: caseload.open(titles.index(st.session_state["sample"])),
                label_visibility="collapsed",
                width=340,
            )
        else:
            st.markdown(f"Sample **{plain(explanation.sample)}**", width="content")
        st.caption(plain(example.note if example else receipt.in_short(explanation)))
    with st.container(key="answer"):
        answer.show_call(explanation)
    answer.show_trust(explanation)
    if explanation.call.label is None:
        st.markdown("**Input receipt**")
        receipt.show_receipt(caseload, explanation)
        return
    parts = {
        "Why this call": lambda: evidence.show_terms(explanation),
        "Key genes": lambda: evidence.show_genes(explanation),
        "Similar patients": lambda: evidence.show_similar(explanation),
        "Input receipt": lambda: receipt.show_receipt(caseload, explanation),
    }
    for tab, show in zip(st.tabs(list(parts), key="part", on_change="rerun"), parts.values(), strict=True):
        if tab.open:
            with tab:
                show()
