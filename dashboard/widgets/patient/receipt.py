"""How a file was understood, and the way to correct its unit."""

import streamlit as st

from graphgonet_core.explanation.sample import Explanation
from graphgonet_core.figures import wording
from graphgonet_core.io.export import csv_bytes

from .caseload import Caseload, File
from .layout import show_facts

AUTOMATIC = "As recognised"
_UNITS = {AUTOMATIC: None} | {name: unit for unit, name in wording.UNITS.items()}


def in_short(explanation: Explanation) -> str:
    receipt, missing = explanation.receipt, explanation.missing_genes
    genes = f"{missing:,} gene{'s' * (missing != 1)}"
    return f"Unit: {wording.UNITS[receipt.unit]}. {receipt.matched:,} rows matched, {genes} missing."


def show_receipt(caseload: Caseload, explanation: Explanation) -> None:
    file, model = caseload.batch.file_of(explanation), explanation.model
    show_facts(wording.receipt_facts(explanation) | wording.version_facts(model))
    with st.container(horizontal=True, vertical_alignment="bottom"):
        if not file.example:
            show_unit_choice(caseload, file)
        st.download_button(
            "Gene mapping (CSV)",
            lambda: csv_bytes(file.read(model).receipt.mapping),
            f"gene_mapping_{explanation.receipt.sha256[:8]}.csv",
            "text/csv",
            help="Every row of the file, the gene that it was taken for, and how.",
            on_click="ignore",
            icon=":material/download:",
        )


def show_unit_choice(caseload: Caseload, file: File) -> None:
    key = f"unit-{caseload.batch.files.index(file)}"

    def choose() -> None:
        with caseload.lock:
            caseload.set_unit(file, _UNITS[st.session_state[key]])

    st.session_state[key] = wording.UNITS[file.unit] if file.unit else AUTOMATIC
    st.selectbox("The file's unit", list(_UNITS), key=key, on_change=choose, width=190)
