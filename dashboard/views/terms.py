"""The terms page: which terms the members keep choosing, class by class."""

from functools import partial

import streamlit as st

from graphgonet_core.api import Model
from graphgonet_core.figures.frequencies import class_term_figure, frequency_figure, histogram_figure
from graphgonet_core.interpretation.frequencies import IN_USE, class_term_shares, class_terms, term_totals

from ..widgets.charts import show_figure
from ..widgets.models import current_model
from ..widgets.text import plain
from .search import class_title, explain_controls, open_clicked_term

HEAT_MAP_ROWS = 70


def page() -> None:
    model = current_model()
    st.title("Terms")
    _one_class(model)

    st.header("Shared and specific terms")
    per_class = min(max(HEAT_MAP_ROWS // len(model.classes), 1), 10)
    shares = class_term_shares(model, per_class)
    shared = (shares.index.get_level_values("classes") > 1).sum()
    st.markdown(
        f"The top {per_class} of each class make {len(shares)} terms, of which **{shared} are shared**: selected in "
        f"at least {IN_USE:.0%} of the chances in two or more classes. Shared terms come first, and a dashed line "
        "parts them from the specific ones."
    )
    show_figure(class_term_figure(shares, model.card.class_names), shares, "classes-by-terms")

    st.header("All terms")
    totals = term_totals(model)
    never = totals["selections"] == 0
    st.markdown(
        f"**{never.mean():.1%}** of the graph's {len(totals):,} terms were never selected, by any member for any "
        f"test sample. The most frequent is {plain(totals['name'][totals['selections'].idxmax()])}, with "
        f"{totals['selections'].max():,} selections."
    )
    show_figure(histogram_figure(totals), totals, "all-terms")


def _one_class(model: Model) -> None:
    samples = model.test.by_class["samples"]
    left, right = st.columns([3, 2])
    label = left.selectbox(
        "Class",
        samples.index[samples > 0],
        format_func=partial(class_title, model),
        key="class",
        bind="query-params",
    )
    count = right.slider("Terms shown", 5, 50, 10, 5, key="top", bind="query-params")
    top = class_terms(model, label).head(count)
    first = top.table.iloc[0]
    st.markdown(
        f"For {plain(model.card.class_names[label])}, the term selected most often is **{plain(first['name'])}**: "
        f"{first.selections:,} times of a possible {first.maximum:,} (the dashed line: members × test samples, "
        f"{len(model.ensemble):,} × {samples[label]:,}). Click a bar to open its term."
    )
    open_clicked_term(
        show_figure(frequency_figure(top), top.table, "frequent-terms", on_select="rerun"), top.table
    )
    explain_controls(model, top)
