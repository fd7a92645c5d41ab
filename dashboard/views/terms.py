"""The terms page: which terms the members keep choosing, class by class."""

from functools import partial

import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from graphgonet_core.api import Model
from graphgonet_core.figures.frequencies import class_term_figure, histogram_figure
from graphgonet_core.interpretation import frequencies

from ..widgets import address, browser, results
from ..widgets.charts import show_figure
from ..widgets.models import current_model
from ..widgets.tables import Columns, show_table, term_link

_tissue_terms = results.per_model(frequencies.tissue_terms)
_source_totals = results.per_model(frequencies.source_totals)


def page() -> None:
    model = current_model()
    about = {"model": model.card.name}
    results.show_title("Terms", model)
    results.warn_of_chance(model)
    results.stop_if_untested(model)
    left, right = st.columns([3, 2])
    classes, title = frequencies.tested_classes(model), partial(results.class_title, model)
    tied = address.one_of("class", classes, title=title, resets=["tissues"])
    label = left.selectbox("Class", classes, format_func=title, **tied)
    count = right.slider("Terms shown", 5, 50, step=5, **address.one_of("top", range(5, 51), default=10))
    results.show_class_terms(model, label, count, about)
    _show_tissues(model, label)
    _show_heat_map(model, about)
    _show_totals(model, about)


def _show_tissues(model: Model, label: str) -> None:
    if (tissues := _tissue_terms(model, label)).empty:
        return
    st.header("Tissue by tissue", anchor=False)
    st.markdown(
        "The chart pools this class's tissues. These terms have most relevance in each, when called right."
    )
    columns: Columns = {
        "Tissue": "tissue",
        "Samples": "samples",
        "Terms": lambda row: [term_link(*term) for term in row.terms.items()],
    }
    show_table(tissues, columns, "tissues", rows=10)


def _show_heat_map(model: Model, about: dict[str, str]) -> None:
    shares, figure = _heat_map(model, browser.width())
    st.header("Shared and specific terms", anchor=False)
    st.markdown(
        f"The top {frequencies.terms_per_class(model)} of each class make {len(shares)} terms, of which "
        f"**{frequencies.shared_terms(shares)} are shared**: selected for two or more classes, in at least "
        f"{frequencies.IN_USE:.0%} of their chances. Shared terms come first, and a dashed line parts them from the "
        "specific ones. Darker is more often, and orange is mostly against the class."
    )
    show_figure(
        figure,
        shares,
        "classes-by-terms",
        title="Shared and specific terms",
        about=about,
        note="The share of a class's chances in which the term was selected; negative if mostly against the class.",
        terms=shares.reset_index("heading")["heading"].droplevel(["name", "classes"]),
    )


def _show_totals(model: Model, about: dict[str, str]) -> None:
    st.header("All terms", anchor=False)
    st.markdown(
        "The graph's terms by their source, and by how often any member selected them for a test sample."
    )
    columns: Columns = {
        "Source": lambda row: row.Index,
        "Terms": "terms",
        "Never selected": "never",
        "Share of selections": lambda row: f"{row.share:.0%}",
    }
    show_table(_source_totals(model), columns, "sources")
    totals, figure = _histogram(model)
    show_figure(figure, totals, "all-terms", title="How often each term was selected", about=about)


@results.per_model
def _heat_map(model: Model, width: int) -> tuple[pd.DataFrame, go.Figure]:
    shares = frequencies.class_term_shares(model, frequencies.terms_per_class(model))
    return shares, class_term_figure(shares, model.card.class_names, width=width)


@results.per_model
def _histogram(model: Model) -> tuple[pd.DataFrame, go.Figure]:
    totals = frequencies.term_totals(model)
    return totals, histogram_figure(totals)
