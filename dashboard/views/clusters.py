"""The clusters page: test samples grouped by their explanations."""

import weakref
from functools import lru_cache, partial
from typing import Any

import streamlit as st

from graphgonet_core.api import Model
from graphgonet_core.figures.clusters import defining_terms_figure, dendrogram_figure
from graphgonet_core.interpretation.clustering import Clusters, Dendrogram, cluster_patients

from ..widgets.charts import show_figure
from ..widgets.models import current_model
from .search import class_title, open_clicked_term

MAX_CLUSTERS = 60


def page() -> None:
    model = current_model()
    st.title("Clusters")
    if st.session_state.get("clustered", weakref.ref(model))() is not model and "cut" in st.session_state:
        st.session_state["classes"] = []
        _recut(model)
    st.session_state["clustered"] = weakref.ref(model)
    left, right = st.columns([3, 2])
    labels = left.multiselect(
        "True classes",
        model.classes,
        format_func=partial(class_title, model),
        placeholder="All",
        key="classes",
        on_change=_recut,
        args=[model],
        bind="query-params",
    )
    with st.spinner("Clustering"):
        tree = _dendrogram(weakref.ref(model), frozenset(labels))
    usual = min(len(model.classes), MAX_CLUSTERS)
    count = right.slider("Clusters", 1, MAX_CLUSTERS, usual, key="cut", bind="query-params")
    clusters = tree.cut(count)
    summary = clusters.summary()

    subset = f" (evenly drawn from {tree.available:,})" * (len(tree) < tree.available)
    tissue = (
        f", and {clusters.agreement('tissue'):.0%} its commonest tissue" if "tissue" in tree.patients else ""
    )
    st.markdown(
        f"{len(tree):,} test samples{subset}, joined by how alike their explanations are. Cut into {len(summary)} at "
        f"the dashed line, **{clusters.agreement('label'):.0%}** have their cluster's commonest class{tissue}."
    )
    show_figure(dendrogram_figure(clusters), clusters.patients, "dendrogram")
    st.caption(
        "Average linkage on the Euclidean distance between relevance profiles. A profile explains the class that "
        "was called, so an error tends to join the class it was mistaken for. Drag across the tree to zoom."
    )

    st.header("The clusters")
    columns: dict[str, Any] = {
        "_index": "Cluster",
        "samples": "Samples",
        "errors": st.column_config.Column(
            "Errors", help="Samples whose likeliest class was not their true one"
        ),
        "classes": st.column_config.Column("True classes", width=240),
        "tissues": st.column_config.Column("Tissues", width=150),
        "terms": st.column_config.Column("Defining terms", width=370),
    }
    st.dataframe(summary, column_config=columns, row_height=66, height=min(38 + 66 * len(summary), 470))
    number = st.selectbox(
        "Look into",
        summary.index.tolist(),
        format_func="Cluster {}".format,
        key="cluster",
        bind="query-params",
        width=240,
    )
    _one_cluster(clusters, number)


def _one_cluster(clusters: Clusters, number: int) -> None:
    names = clusters.dendrogram.class_names
    columns = {
        "samples": "Samples",
        "label": "True class",
        "tissue": "Tissue",
        "predicted": "Called",
        "right": "Right",
    }
    make_up = clusters.make_up(number).replace({"label": names, "predicted": names})
    st.dataframe(make_up, column_order=list(columns), column_config=columns, hide_index=True)
    if (terms := clusters.defining_terms(number)).empty:
        return
    st.caption(
        "The terms that weigh most in this cluster, compared with the other samples. Click a bar to open one."
    )
    open_clicked_term(
        show_figure(defining_terms_figure(terms), terms, "defining-terms", on_select="rerun"), terms
    )


def _recut(model: Model) -> None:
    """Two clusters for each chosen class are a better start than the cut that suited all of them."""
    st.session_state["cut"] = min(2 * len(st.session_state["classes"]) or len(model.classes), MAX_CLUSTERS)


@lru_cache(maxsize=16)
def _dendrogram(model: "weakref.ref[Model]", labels: frozenset[str]) -> Dendrogram:
    """The reference is weak, so that a deleted model's weights leave memory."""
    return cluster_patients(model(), labels)  # type: ignore[arg-type]
