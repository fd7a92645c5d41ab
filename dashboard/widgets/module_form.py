"""The form that fits gene modules to a visitor's own cohort and network."""

from functools import partial

import streamlit as st

from graphgonet_core.errors import InputError
from graphgonet_core.snsvm import Network, Settings, complex_network, fetched_string, read_network
from graphgonet_core.snsvm.checks import check_labels

from ..jobs.tasks import find_modules
from .cohort_form import choose_cohort
from .form import Form
from .job_panel import Panel, Request
from .text import plain

MAX_CLASSES = 50  # each one is a whole analysis
OWN, STRING, COMPLEXES = "My file", "STRING", "Protein complexes (built in)"


def fit_form(panel: Panel) -> None:
    """Raises `InputError` at the first thing that would keep a fit from starting."""
    form = panel.form
    if not (chosen := choose_cohort(form)):
        return
    table = chosen.table
    for caution in check_labels(table):
        st.warning(plain(caution))
    if (classes := table["label"].nunique()) > MAX_CLASSES:
        raise InputError(
            f"The labels have {classes:,} classes, and the limit here is {MAX_CLASSES}.", "limit"
        )
    left, right = st.columns(2)
    margin = left.selectbox(
        "Margin",
        ["auto", "hard", "soft"],
        help="Hard is the paper's, and needs classes that can be separated. Auto is hard where they can.",
        **form.field("margin"),
    )
    repeats = right.number_input(
        "Repeats",
        1,
        20,
        help="Of five-fold cross-validation. Time grows in proportion.",
        **form.field("repeats", Settings.repeats),
    )
    settings = Settings(margin=margin, repeats=repeats)
    if (network := _choose_network(form)) is None:
        return
    shared = network.shared_genes(chosen.profiles)
    found = f"{network.adjacency.nnz // 2:,} edges among {len(network.genes):,} genes in {network.name}"
    st.caption(plain(" ".join([f"{found}. The cohort has {len(shared):,} of the genes.", *network.notes])))
    name = (
        st.text_input("Name", max_chars=80, placeholder="My cohort", **form.field("name")).strip()
        or "My cohort"
    )
    options = {"network": network, "settings": settings}
    request = Request(
        name, chosen, options, lambda: partial(find_modules, cohort=chosen.cohort(), name=name, **options)
    )
    panel.offer_start("Start the fit", request)


def _choose_network(form: Form) -> Network | None:
    string = fetched_string()
    source = st.radio(
        "Network",
        [STRING, COMPLEXES, OWN] if string else [COMPLEXES, OWN],
        horizontal=True,
        help="Only genes with an edge can be selected. The complexes reach a quarter as many as STRING, which is "
        "offered once `graphgonet fetch string` has been run on the server.",
        **form.field("network"),
    )
    if source == COMPLEXES:
        return form.read("network", [source], complex_network)
    if string and source == STRING:
        return form.read("network", [string], lambda: read_network(string))
    left, right = st.columns(2)
    with left:
        edges = form.upload("Edges", "Two columns of genes and optionally a weight, or STRING's links file.")
    with right:
        proteins = form.upload("Protein names (with STRING's links file)", "STRING's 9606.protein.info file.")
    if not edges:
        form.forget("network")
        return None
    return form.read("network", [edges, proteins], lambda: read_network(edges, proteins=proteins))
