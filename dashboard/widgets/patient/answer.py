"""The top of a sample's page: its case, the answer, the differential in brief, and its reports."""

from dataclasses import replace
from typing import Any, get_args

import streamlit as st

from graphgonet_core import reports
from graphgonet_core.explanation.differential import MOST_NAMED, candidates
from graphgonet_core.explanation.markers import marker_panel
from graphgonet_core.figures import wording
from graphgonet_core.model.clinical import Sex
from graphgonet_core.reports import parts

from ..text import plain
from .caseload import Caseload
from .files import Notes, Sample
from .layout import row, show_part

NOT_GIVEN = "Not given"


def show_case(caseload: Caseload, sample: Sample) -> None:
    """Which sample this is, and what is known of it beside its expression."""
    titles = caseload.batch.titles
    with st.container(horizontal=True, vertical_alignment="bottom", gap="xsmall"):
        if len(titles) > 1:
            st.session_state["sample"] = titles[caseload.position]
            st.selectbox(
                "Sample",
                titles,
                key="sample",
                on_change=lambda: caseload.open(titles.index(st.session_state["sample"])),
                width=290,
            )
        if caseload.model.sites:
            _show_clinical_choice(caseload, sample.notes, "site", "Biopsy site", caseload.model.sites, 170)
        _show_clinical_choice(caseload, sample.notes, "sex", "Sex", get_args(Sex), 125)
        if len(caseload.model.classes) > 2:
            _show_differential_choice(sample)
        if st.button("Case details", icon=":material/edit_note:"):
            _edit_case(sample.notes)
    with st.container(key="sample-name", horizontal=True, vertical_alignment="center"):
        st.markdown(_case_line(sample, titles[caseload.position]), width="stretch")
        if len(caseload.batch.files) > 1 or len(titles) > 1:
            st.button("Remove this sample", on_click=caseload.remove, args=[sample.notes], size="small")


def show_answer(sample: Sample) -> None:
    explanation, named = sample.explanation, sample.notes.case.differential
    answer, differential = row("top", 2)
    with answer, st.container(key="answer"):
        show_part(parts.answer(explanation))
    with differential:
        if explanation.call.label:
            panel = marker_panel(explanation, candidates(explanation, named))
            show_part(parts.differential(explanation, named, panel).without_evidence())
        with st.container(key="not-considered"):
            st.markdown(f"**Not considered.** {plain(wording.unnamed_types(explanation.model))}")


def show_report_buttons(sample: Sample) -> None:
    """A report is made when it is asked for."""
    explanation = sample.explanation
    stem = f"{reports.file_stem(sample.notes.case.number or explanation.sample)}_{explanation.receipt.sha256[:8]}"
    for name, make, mime in [
        ("PDF", reports.pdf_report, "application/pdf"),
        ("HTML", reports.html_report, "text/html"),
    ]:
        st.download_button(
            f"{name} report",
            lambda make=make: make(sample.explanation, sample.notes.case),  # type: ignore[misc]
            f"{stem}.{name.lower()}",
            mime,
            on_click="ignore",
            icon=":material/download:",
        )


def _case_line(sample: Sample, title: str) -> str:
    case, example = sample.notes.case, sample.file.example
    pieces = [f"Case **{plain(case.number)}**"] if case.number.strip() else []
    pieces += [f"Sample **{plain(title)}**", plain(case.specimen), plain(example.note if example else "")]
    return " · ".join(filter(None, pieces))


def _show_clinical_choice(
    caseload: Caseload, notes: Notes, field: str, label: str, offered: tuple[str, ...], width: int
) -> None:
    key, given = f"{field}-{notes.key}", getattr(notes.clinical, field)
    values: dict[str, Any] = {NOT_GIVEN: None} | {
        value.capitalize(): value for value in (*offered, given) if value
    }

    def choose() -> None:
        caseload.describe(notes, replace(notes.clinical, **{field: values[st.session_state[key]]}))

    st.session_state[key] = given.capitalize() if given else NOT_GIVEN
    st.selectbox(label, list(values), key=key, on_change=choose, width=width)


def _show_differential_choice(sample: Sample) -> None:
    notes, names = sample.notes, sample.explanation.model.card.class_names
    key = f"differential-{notes.key}"

    def choose() -> None:
        notes.case = replace(notes.case, differential=tuple(st.session_state[key]))

    st.session_state[key] = list(notes.case.differential)
    st.multiselect(
        "Your differential",
        sorted(names, key=names.__getitem__),
        format_func=names.__getitem__,
        key=key,
        on_change=choose,
        max_selections=MOST_NAMED,
        placeholder=f"Name up to {MOST_NAMED} types",
        select_all=False,
    )


@st.dialog("Case details", dismissible=False)
def _edit_case(notes: Notes) -> None:
    """Only its own buttons close it, so that a stray click or key loses nothing."""
    case = notes.case
    with st.form("case", border=False):
        number = st.text_input("Case number", case.number, autocomplete="off")
        specimen = st.text_input("Specimen", case.specimen, autocomplete="off")
        comment = st.text_area("Comment", case.comment)
        signatory = st.text_input("To be signed by", case.signatory, autocomplete="off")
        st.caption("All optional. They go into this sample's reports, and are forgotten with its file.")
        with st.container(horizontal=True):
            if st.form_submit_button("Save", type="primary"):
                notes.case = replace(
                    case, number=number, specimen=specimen, comment=comment, signatory=signatory
                )
                st.rerun()
            if st.form_submit_button("Cancel"):
                st.rerun()
