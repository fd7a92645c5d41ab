"""The clusters page: test samples grouped by their explanations."""

from dataclasses import replace
from functools import partial

import streamlit as st

from graphgonet_core.api import Model
from graphgonet_core.errors import InputError
from graphgonet_core.interpretation.clustering import Dendrogram, cluster_patients
from graphgonet_core.interpretation.frequencies import tested_classes

from ..widgets import address, results
from ..widgets.models import current_model
from ..widgets.text import plain


def page() -> None:
    model = current_model()
    results.show_title("Clusters", model)
    results.warn_of_chance(model)
    results.stop_if_untested(model)
    left, right = st.columns([3, 2])
    classes, title = tested_classes(model), partial(results.class_title, model)
    tied = address.some_of("classes", classes, title=title, resets=results.CUT_PARAMETERS)
    labels = left.multiselect(
        "True classes", classes, format_func=title, placeholder="All", wrap=True, **tied
    )
    try:
        with st.spinner("Clustering"):
            tree = replace(_dendrogram(model, frozenset(labels)), model=model)
    except InputError as error:
        st.info(plain(error))
        return
    with right:
        clusters = results.choose_cut(tree)
    names = [model.card.class_names[label] for label in labels]
    about = {"classes": ", ".join(names) or "all", "model": model.card.name}
    results.show_dendrogram(clusters, about)
    st.header("The clusters", anchor=False)
    results.show_clusters(clusters, about)


@results.per_model
def _dendrogram(model: Model, labels: frozenset[str]) -> Dendrogram:
    """Without its model, so that a deleted model's weights leave memory."""
    return replace(cluster_patients(model, labels), model=None)
