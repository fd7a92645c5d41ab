"""The evidence for a call: its terms, its genes, and similar patients."""

from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from graphgonet_core.explanation.key_genes import key_genes
from graphgonet_core.explanation.neighbours import neighbours
from graphgonet_core.explanation.sample import Explanation
from graphgonet_core.explanation.subgraph import subgraph
from graphgonet_core.figures import term_wording, wording
from graphgonet_core.figures.patient import gene_chart, placement_chart
from graphgonet_core.figures.relevance import relevance_chart, relevance_numbers
from graphgonet_core.figures.subgraph import subgraph_network
from graphgonet_core.io.export import csv_bytes
from graphgonet_core.model.headings import small_print

from .. import browser
from ..charts import show_figure
from ..network import show_network
from ..text import plain
from .layout import row
from .term import open_term


def show_terms(explanation: Explanation, choices: dict[str, Any]) -> None:
    """`choices` belongs to the sample and outlasts the widgets. The rival is kept there, as "versus"."""
    model = explanation.model
    summary, versus = _summary_and_rival(explanation, choices)
    evidence = explanation.why(versus=versus) if versus else explanation.evidence
    summary.write(f"{plain(term_wording.evidence_summary(model, evidence))} Click a bar to open its term.")

    def note_bar() -> None:
        # A second click on a bar reaches Streamlit as an empty selection.
        if points := st.session_state["relevance"]["selection"]["points"]:
            st.session_state["last-bar"] = points[0].get("customdata")
        st.session_state["clicked-term"] = st.session_state.get("last-bar")

    chart = relevance_chart(explanation, versus=versus, width=browser.width())
    show_figure(chart, relevance_numbers(evidence), "relevance", on_select=note_bar)
    st.caption(term_wording.bars_key(evidence))
    st.subheader("How the terms are related")
    st.caption(f"{term_wording.SUBGRAPH_KEY} Point at a term for its definition, and click to open it.")
    node = show_network(subgraph_network(explanation, versus=versus), "subgraph")
    names = {
        term.id: f"{term.heading} ({small_print(term.name, term.supported, term.source)})"
        for term in evidence.terms
    }

    def note_choice() -> None:
        st.session_state["clicked-term"], st.session_state["term-choice"] = (
            st.session_state["term-choice"],
            None,
        )

    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.selectbox(
            "Or open a term by name", names, None, names.__getitem__, "term-choice", on_change=note_choice
        )
        st.download_button(
            "Subgraph (CSV)",
            lambda: csv_bytes(subgraph(model.graph, evidence).table),
            "subgraph.csv",
            on_click="ignore",
        )
    if term := st.session_state.pop("clicked-term", None) or node:
        open_term(explanation, term, versus)


def show_genes(explanation: Explanation, choices: dict[str, Any]) -> None:
    model = explanation.model
    summary, versus = _summary_and_rival(explanation, choices)
    genes = key_genes(explanation, 15, versus)
    if genes.empty:
        summary.write("None of the genes behind these terms is in the file.")
        return
    summary.write(f"{term_wording.key_genes_summary(genes)} The percentages are their shares.")
    chart = gene_chart(genes, names=term_wording.range_names(model, explanation.evidence.target, versus))
    show_figure(chart, genes.rename_axis("feature"), "key-genes")
    st.caption(plain(term_wording.genes_key(model, versus)))


def show_similar(explanation: Explanation) -> None:
    names, near = explanation.model.card.class_names, neighbours(explanation)
    nearest = near.nearest
    diagnoses = nearest["label"].map(lambda label: names.get(label, label))
    counts = ", ".join(f"{name} ({count})" for name, count in diagnoses.value_counts().items())
    st.write(f"Diagnoses of the test patients with the most similar explanation: {plain(counts)}.")
    place, listed = row("similar", 2)
    with place:
        show_figure(placement_chart(near, names), near.patients.rename_axis("patient"), "similar-patients")
    table = {"Diagnosis": diagnoses, "Similarity": nearest["similarity"], "Tissue": nearest.get("tissue")}
    table["Model's call"] = nearest["predicted"].map(names).mask(nearest["status"] == "out_of_scope", "None")
    listed.dataframe(
        {name: column for name, column in table.items() if column is not None},
        hide_index=True,
        column_config={"Similarity": st.column_config.NumberColumn(format="%.2f")},
    )
    st.caption(
        f"The map shows the nearest {len(near.patients)}. Similarity is 1 when the same terms count in the same "
        "proportions, and 0 when none is shared. It rests on the same evidence as the call, so it is no second opinion."
    )


def _summary_and_rival(
    explanation: Explanation, choices: dict[str, Any]
) -> tuple[DeltaGenerator, str | None]:
    """A place for a summary, and beside it the choice of a rival, if the model has more than one to offer."""
    model, call = explanation.model, explanation.call
    if len(model.classes) == 2:
        return st.container(), None
    summary, beside = row("why", 2)
    rivals = sorted(set(model.classes) - {call.label}, key=lambda label: (-call.probabilities[label], label))
    names = {"": "Rather than any other"}
    names |= {label: f"Rather than {wording.class_name(model, label)}" for label in rivals}

    def keep_choice() -> None:
        choices["versus"] = st.session_state["versus"]

    st.session_state["versus"] = choices["versus"] if choices.get("versus") in names else ""
    chosen = beside.selectbox(
        "Why this type", names, format_func=names.__getitem__, key="versus", on_change=keep_choice
    )
    return summary, chosen or None
