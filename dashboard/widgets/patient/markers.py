"""The differential in full, the marker panel, and any gene that the visitor asks for."""

import re

import streamlit as st

from graphgonet_core import InputError
from graphgonet_core.explanation.differential import candidates
from graphgonet_core.explanation.markers import find_gene, gene_levels, marker_panel
from graphgonet_core.figures import wording
from graphgonet_core.reports import parts

from ..text import plain
from .files import Sample
from .layout import show_facts, show_part

MOST_GENES = 30


def show_differential(sample: Sample) -> None:
    explanation, named = sample.explanation, sample.notes.case.differential
    labels = candidates(explanation, named)
    panel = marker_panel(explanation, labels)
    show_part(parts.differential(explanation, named, panel))
    st.caption(wording.differential_key(panel))
    st.markdown("**The favoured type in the model's own test patients**")
    show_facts(wording.type_facts(explanation.model, labels[0]))


def show_markers(sample: Sample) -> None:
    explanation = sample.explanation
    labels = candidates(explanation, sample.notes.case.differential)
    panel = marker_panel(explanation, labels)
    if not panel.levels:
        st.write("This file's values cannot be put on the model's scale, so it shows no markers.")
        return
    _show_lookup(sample, labels)
    with st.container(key="marker-panel"):
        show_part(parts.marker_strips(explanation.model, panel.levels, labels))
    st.caption(plain(wording.markers_key(explanation, labels)))


def _show_lookup(sample: Sample, labels: list[str]) -> None:
    key, choices = f"genes-{sample.notes.key}", sample.notes.choices
    st.session_state[key] = choices.get("genes", "")
    typed = st.text_input(
        "Look up any gene in this sample",
        key=key,
        on_change=lambda: choices.update(genes=st.session_state[key]),
        max_chars=10 * MOST_GENES,
        placeholder="Symbols, aliases or stains, such as CD274, ALK, HER2",
        autocomplete="off",
        icon=":material/search:",
    )
    genes = []
    for name in filter(None, map(str.strip, re.split("[,;]", typed))):
        try:
            genes += _genes_in(name)
        except InputError as error:
            st.warning(plain(error))
    if genes:
        levels = gene_levels(sample.explanation, list(dict.fromkeys(genes)), labels)
        with st.container(key="looked-up", border=True):
            show_part(parts.marker_strips(sample.explanation.model, levels, labels)._replace(columns=1))


def _genes_in(text: str) -> list[str]:
    """A space may be inside one name, as in "Napsin A", or between two."""
    try:
        return [find_gene(text)]
    except InputError:
        return [find_gene(word) for word in text.split()]
