"""The second reading of a cohort: a small connected gene module, and the terms enriched in it."""

import streamlit as st

from graphgonet_core.snsvm import DEMO_RESULT, Result
from graphgonet_core.snsvm.result import FORMAT

from ..jobs import store
from ..server.settings import settings
from ..widgets import address, library
from ..widgets.form import Form
from ..widgets.job_panel import Panel
from ..widgets.module_form import fit_form
from ..widgets.module_genes import show_genes, show_module_network
from ..widgets.module_grid import WITHIN_RESULT, choose_module, show_grid
from ..widgets.module_score import show_score
from ..widgets.module_terms import show_both_methods, show_enrichment
from ..widgets.text import plain

RESULTS = store.Kind("result", FORMAT, Result.load, about="about", option="--snsvm")
FORM = Form("fit")
MODULE, SCORE, OWN_COHORT = "Module", "Score a patient", "Your own cohort"


def page() -> None:
    st.title("Gene modules")
    st.caption(
        "A second method, apart from the model in the sidebar: a sparse support vector machine (SVM) picks a few "
        "linked genes that separate the classes of one cohort."
    )
    panel = Panel(RESULTS, FORM, "Open the result", resets=("tab", *WITHIN_RESULT))
    with st.container():
        entry = library.switcher(RESULTS, settings().results or [DEMO_RESULT], "Result", resets=WITHIN_RESULT)
    if settings().demo:
        _module(library.load(RESULTS, entry), entry.name)
        return
    names = [MODULE, SCORE, OWN_COHORT]
    module_tab, score_tab, cohort_tab = st.tabs(names, **address.one_of("tab", names))
    if module_tab.open:
        with module_tab:
            _module(library.load(RESULTS, entry), entry.name)
    elif score_tab.open:
        with score_tab:
            show_score(FORM, library.load(RESULTS, entry), entry.name)
    else:
        with cohort_tab:
            panel.show("New fit", fit_form)
            st.header("Your results")
            library.manage(RESULTS, resets=WITHIN_RESULT)


def _module(result: Result, name: str) -> None:
    _verdict(result, name)
    module = choose_module(result)
    about = {"class": module.label, "result": name, "cell": str(module.cell)}
    if module.genes.empty:
        st.info("No gene is selected here. Lower the sparsity λ.")
        show_grid(result, module, about)
    else:
        terms = result.enrichment(module.cell, module.label)
        show_module_network(result, module, terms, about)
        show_enrichment(result, module, terms, about)
        show_both_methods(result, module, about)
        show_grid(result, module, about)
        show_genes(result, module, about)
    _about(result)


def _verdict(result: Result, name: str) -> None:
    text = f"**{plain(name)}.** {plain(result.validation.sentence)} {plain(result.finding)}"
    if result.validation.better_than_chance:
        st.markdown(
            text, help="Nested: λ, β and the genes are chosen again without the patients that are scored."
        )
    else:
        st.error(text)
    for caution in result.cautions:
        st.warning(plain(caution))


def _about(result: Result) -> None:
    about, recall = result.about, result.validation.recall
    st.header("About this result")
    classes = ", ".join(
        f"{label} ({size:,} samples, {recall[label]:.0%} called right)"
        for label, size in about.class_sizes.items()
    )
    method = (
        f"{about.candidates:,} genes and {about.network_edges:,} edges of {about.network} could be selected, "
        f"with a {'hard' if about.hard_margin else 'soft'} margin. Terms: {about.ontology}."
    )
    for text in filter(None, [about.description, f"Classes: {classes}.", " ".join([method, *about.notes])]):
        st.markdown(plain(text))
