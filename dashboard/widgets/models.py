"""The model that a visitor is looking at."""

import streamlit as st

from graphgonet_core.api import Model, load_model
from graphgonet_core.model.folder import FORMAT

from ..jobs import store
from ..server.settings import settings
from . import library

MODELS = store.Kind("model", FORMAT, load_model, about="card", option="--model")
WHAT_FOLLOWS = (
    "Patient, Model, Terms, Clusters, Search and Your cohort follow the chosen model. Gene modules and Validation "
    "do not: they show shipped results, until you give them your own."
)


def current_model() -> Model:
    """The same object for as long as the visitor keeps to one model."""
    entry = st.session_state.get("model-entry") or store.shared_entries(MODELS, settings().models)[0]
    return library.load(MODELS, entry)


def show_switcher() -> None:
    """Settle which model this run shows, and offer the others in the sidebar."""
    with st.sidebar:
        st.session_state["model-entry"] = library.switcher(
            MODELS, settings().models, "Model", caption=WHAT_FOLLOWS
        )
