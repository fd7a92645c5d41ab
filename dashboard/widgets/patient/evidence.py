"""The evidence for a call: its terms, its genes, and similar patients."""

import streamlit as st

from graphgonet_core.explanation.neighbours import neighbours
from graphgonet_core.explanation.sample import Explanation
from graphgonet_core.explanation.subgraph import subgraph
from graphgonet_core.figures import wording
from graphgonet_core.figures.patient import gene_chart, placement_chart
from graphgonet_core.figures.relevance import relevance_chart, relevance_numbers
from graphgonet_core.figures.subgraph import subgraph_network
from graphgonet_core.figures.tables import key_genes, shown_evidence
from graphgonet_core.io.export import csv_bytes

from ..charts import show_figure
from ..network import show_network
from ..text import plain
from .layout import row
from .term import open_term


def show_terms(explanation: Explanation) -> None:
    model = explanation.model
    summary, versus = st.container(), None
    if len(model.classes) > 2:
        with summary:
            summary, rival = row("why", 2)
        with rival:
            versus = _choose_rival(explanation)
    evidence = shown_evidence(explanation, versus)
    summary.write(f"{plain(wording.evidence_summary(model, evidence))} Click a bar to open its term.")

    def note_bar() -> None:
        # A second click on a bar reaches Streamlit as an empty selection.
        if points := st.session_state["relevance"]["selection"]["points"]:
            st.session_state["last-bar"] = points[0].get("customdata")
        st.session_state["clicked-term"] = st.session_state.get("last-bar")

    chart = relevance_chart(explanation, versus=versus)
    show_figure(chart, relevance_numbers(evidence), "relevance", on_select=note_bar)
    st.caption(wording.BARS_KEY)
    st.subheader("How the terms are related")
    st.caption(f"{wording.SUBGRAPH_KEY} Point at a term for its definition, and click to open it.")
    node = show_network(subgraph_network(explanation, versus=versus), "subgraph")
    names = {term.id: f"{term.name} ({term.id})" for term in evidence.terms}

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


def show_genes(explanation: Explanation) -> None:
    genes = key_genes(explanation, 15)
    if genes.empty:
        st.write("None of the genes behind these terms is in the file.")
        return
    st.write(
        "The genes that carry most of the evidence. The percentage is each one's share of the terms shown."
    )
    show_figure(gene_chart(genes), genes.rename_axis("feature"), "key-genes")
    st.caption(wording.genes_key(explanation.model))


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


def _choose_rival(explanation: Explanation) -> str | None:
    model, call = explanation.model, explanation.call
    ranked = sorted(model.classes, key=lambda label: -call.probabilities[label])
    rivals = {f"Rather than {wording.class_name(model, label)}": label for label in ranked[1:]}
    return rivals.get(st.selectbox("Why this class", ["Rather than any other", *rivals]))
