"""The terms enriched in a module, and those that a GraphGONet model finds too."""

from collections.abc import Mapping

import pandas as pd
import streamlit as st

from graphgonet_core.api import Model
from graphgonet_core.io.sources import listing
from graphgonet_core.snsvm import Module, Result
from graphgonet_core.snsvm.comparison import DEMO_RESULT_MODEL, MODEL_TERMS, common_terms, comparable

from ..server.settings import settings
from . import library
from .charts import table_download
from .models import MODELS
from .tables import Columns, show_table
from .text import plain

ROWS = 8
NEAREST = 3  # terms that are shown where none is enriched


def show_enrichment(result: Result, module: Module, terms: pd.DataFrame, about: Mapping[str, str]) -> None:
    st.header("Enriched terms")
    if not result.validation.better_than_chance:
        st.markdown("**No term counts as enriched**, since the SVM is no better than chance.")
        return
    shown = terms[terms["enriched"]]
    st.markdown(
        f"**{_terms_are(len(shown))} enriched** in this module, at a false discovery rate (FDR) of 5%."
    )
    if shown.empty:
        shown = terms.head(NEAREST)
        st.caption("These come nearest. The heat map below shows which modules, if any, have a term.")
    columns: Columns = {
        "Term": "name",
        "Genes in the module": lambda term: listing(result.term_symbols(term.Index, module), 6),
        "Hits": lambda term: f"{term.hits}/{term.size}",
        "p": lambda term: f"{term.p:.0e}".replace("-", "−"),  # a hyphen would let the line break
        "FDR": lambda term: f"{term.fdr:.2g}",
    }
    show_table(shown, columns, "enriched-terms", rows=ROWS)
    table_download("All tested terms (CSV)", terms, "enriched-terms", about)
    if shuffles := result.settings.shuffles:
        st.caption(
            f"Linked genes enter a module together, so p alone overstates. The FDR is never below the share of "
            f"{shuffles} fits to shuffled labels that gave as small a p for any term in any module, with one added "
            "to both counts. Look at a term's genes too: one gene family can carry it."
        )


def show_both_methods(result: Result, module: Module, about: Mapping[str, str]) -> None:
    if not result.validation.better_than_chance:
        return
    st.header("Terms that both methods find")
    if not (model := _matching_model(result)):
        st.markdown("This needs a GraphGONet model of the same file and classes, and there is none here.")
        return
    terms = common_terms(model, result, module.cell)
    both = terms[terms["enriched"]]
    st.markdown(
        f"Of each class's {MODEL_TERMS} most relevant terms in the model **{plain(model.card.name)}**, "
        f"**{_terms_are(both['term'].nunique()).lower()} also enriched** in the SVM's module."
    )
    if len(both):
        columns: Columns = {
            "Term": "name",
            "Class": "class",
            "Rank in the model": "rank",
            "FDR": lambda term: f"{term.fdr:.2g}",
        }
        show_table(both, columns, "both-methods", rows=ROWS)
        st.caption("A term can speak for a class by being low in it, so it can stand under both.")
    if len(terms):
        facts = {"result": about["result"], "cell": about["cell"], "model": model.card.name}
        table_download("All that hold a gene of the module (CSV)", terms, "both-methods", facts)


def _matching_model(result: Result) -> Model | None:
    """The model in the sidebar if it fits, or else the visitor's newest that does, or else a shared one."""
    entries = library.entries(MODELS, [DEMO_RESULT_MODEL, *settings().models])
    entries.sort(key=lambda entry: entry == st.session_state.get("model-entry"))
    models = (
        library.load(MODELS, entry)
        for entry in reversed(entries)
        if entry.cohort == result.about.cohort_sha256
    )
    return next((model for model in models if comparable(model, result)), None)


def _terms_are(count: int) -> str:
    return {0: "No term is", 1: "1 term is"}.get(count, f"{count} terms are")
