"""Labels for the samples that a visitor has loaded, and the model's classes that they stand for."""

from collections.abc import Sequence
from functools import partial

import pandas as pd
import streamlit as st

from graphgonet_core.api import Model
from graphgonet_core.errors import InputError
from graphgonet_core.interpretation.label_map import LabelMap, match_labels
from graphgonet_core.profiles import read_labels
from graphgonet_core.profiles.labels import align_labels
from graphgonet_core.validation.continuous import continuous_caution

from .form import Form, for_the_page
from .results import class_title
from .text import plain

LABELS = Form("cohort")
MOST_MAPPED = 40


def choose_labels(samples: Sequence[str]) -> pd.DataFrame | None:
    """The labelled samples' rows by their positions; None without a file, or with one that cannot be used."""
    left, right = st.columns(2)
    with left:
        file = LABELS.upload("Labels", "A row a sample: its name, its class and any other columns.")
    if not file:
        LABELS.forget("labels")
        return None
    try:
        labels = LABELS.read("labels", [file], lambda: read_labels(file))
        column = right.selectbox(
            "Label column",
            list(labels),
            index=None,
            placeholder="Find it by its heading",
            **LABELS.field("label"),
        )
        table, notes = align_labels(samples, labels, {"label": column, "patient": None, "tissue": None})
    except InputError as error:
        st.error(for_the_page(error))
        return None
    for note in filter(None, [*notes, continuous_caution(table)]):
        st.warning(for_the_page(note))
    return table


def choose_classes(model: Model, labels: pd.Series) -> LabelMap:
    """A box for each label, the commonest first. It starts with the class of that name, if the model has one."""
    sizes, matches = labels.value_counts()[:MOST_MAPPED], match_labels(labels, model.card.class_names)
    st.caption(
        "Say which of the model's classes each label stands for. With several, any of them is right. "
        "A label with none counts in no accuracy."
    )
    label_map = {}
    for number, (label, size) in enumerate(sizes.items()):
        if number % 2 == 0:
            row = st.columns(2)
        label_map[label] = row[number % 2].multiselect(
            f"{plain(label)} ({size:,})",
            model.classes,
            format_func=partial(class_title, model),
            placeholder="Not a class of the model",
            **LABELS.field(f"classes of {label!r} among {model.classes}", list(matches[label])),
        )
    return label_map
