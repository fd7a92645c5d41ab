"""How a sample's file was understood, and the way to correct its unit."""

import streamlit as st

from graphgonet_core.figures import wording
from graphgonet_core.io.export import csv_bytes

from .files import File, Sample
from .layout import show_facts

AUTOMATIC = "As recognised"
_UNITS = {AUTOMATIC: None} | {name: unit for unit, name in wording.UNITS.items()}


def show_quality(sample: Sample) -> None:
    explanation, file = sample.explanation, sample.file
    show_facts(wording.quality_facts(explanation) | wording.version_facts(explanation.model))
    with st.container(horizontal=True, vertical_alignment="bottom"):
        if not file.example:
            show_unit_choice(file)
        st.download_button(
            "Gene mapping (CSV)",
            lambda: _mapping(sample),
            f"gene_mapping_{explanation.receipt.sha256[:8]}.csv",
            "text/csv",
            help="Every row of the file, the gene that it was taken for, and how.",
            on_click="ignore",
            icon=":material/download:",
        )


def show_unit_choice(file: File) -> None:
    key = f"unit-{file.key}"

    def choose() -> None:
        file.unit = _UNITS[st.session_state[key]]

    st.session_state[key] = wording.UNITS[file.unit] if file.unit else AUTOMATIC
    st.selectbox("The file's unit", list(_UNITS), key=key, on_change=choose, width=190)


def _mapping(sample: Sample) -> bytes:
    explanation = sample.explanation
    receipts = (each.profiles.receipt for each in sample.file.readings(sample.model) if each.profiles)
    return csv_bytes(next(each.mapping for each in receipts if each.sha256 == explanation.receipt.sha256))
