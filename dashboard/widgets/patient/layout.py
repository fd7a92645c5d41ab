"""Small pieces of layout that the patient page's parts share."""

from collections.abc import Mapping
from html import escape

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

STYLE = """<style>
:where([class*="st-key-row-"]) > div[class] { flex: 1 1 250px; min-width: min(250px, 100%); }
dl.facts { display: grid; grid-template-columns: max-content 1fr; gap: 0.4rem 0.8rem; padding: 0 !important; }
.facts > * { margin: 0; font-size: 0.875rem; font-weight: 400; overflow-wrap: anywhere; }
.facts dt { opacity: 0.75; }
.facts .this, .facts .this + dd { font-weight: 700; opacity: 1; }
:is(.st-key-probabilities, .st-key-relevance, [class*="-genes"]) .modebar { display: none; }
:is(.st-key-probabilities, .st-key-relevance) :is(.ytick text, .annotation-text) { fill-opacity: 1 !important; }
.st-key-row-similar > div[class] { flex-basis: 380px; }
.st-key-row-why > div:first-child { flex: 4 1 320px; }
div:has(> .st-key-unseen) { position: absolute; width: 200px; height: 0; overflow: hidden; visibility: hidden; }
.st-key-answer strong { font-size: 1.5rem; }
</style>"""


def row(name: str, count: int) -> list[DeltaGenerator]:
    """Columns that wrap when the page is narrow. Streamlit's own look only at the window's width."""
    outer = st.container(key=f"row-{name}", horizontal=True, gap="medium")
    return [outer.container(gap="xsmall") for _ in range(count)]


def show_facts(facts: Mapping[str, str], marked: str = "") -> None:
    items = "".join(
        f'<dt class="{"this" * (name == marked)}">{escape(name)}</dt><dd>{escape(fact)}</dd>'
        for name, fact in facts.items()
    )
    st.html(f'<dl class="facts">{items}</dl>')
