"""Train a model on one's own cohort, and keep, hand on or delete it."""

from dataclasses import replace
from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from graphgonet_core.errors import InputError
from graphgonet_core.figures.record import learning_figure
from graphgonet_core.interpretation.record import learning_curves
from graphgonet_core.network.fitting import CURVES
from graphgonet_core.network.recipes import RECIPES, Recipe
from graphgonet_core.ontology import Ontology, load_ontology
from graphgonet_core.profiles import Selection
from graphgonet_core.training.checks import MAX_MEMBERS, cautions, usable_rows
from graphgonet_core.training.splits import deal_folds, split
from graphgonet_core.validation.confounding import find_batch_column

from ..jobs.runner import Job, Work
from ..jobs.tasks import train_model
from ..widgets import address, library
from ..widgets.charts import show_figure
from ..widgets.cohort_form import EXAMPLE_COHORT, choose_cohort, example_cohort
from ..widgets.form import Form, for_the_page
from ..widgets.job_panel import Panel, Request
from ..widgets.models import MODELS, WHAT_FOLLOWS
from ..widgets.ontology_form import choose_ontology, usable_terms
from ..widgets.text import plain

FORM = Form("train")
EXAMPLE_CHOICES: dict[str, Any] = {
    **EXAMPLE_COHORT,
    "ontology": "default",
    "recipe": "default",
    "terms": 10,
    "members": 20,
    "seed": 0,
    "name": "Leukaemia lineage",
}


def page() -> None:
    panel = Panel(MODELS, FORM, "Open the model", _show_work)
    if panel.opened():
        address.go_to("model")
    st.title("Train a model")
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(
            "Give an expression matrix and its labels, and get a model with a verdict on whether it is any good.",
            width="stretch",
        )
        example = st.button(
            "Train the example", help="B against T lineage in 128 leukaemias, with 20 members."
        )
    with st.container():
        if example:
            _start_example(panel)
    panel.show("New model", _form)
    st.header("Your models")
    st.caption(WHAT_FOLLOWS)
    library.manage(MODELS)


def _start_example(panel: Panel) -> None:
    """It takes nothing from the form, and leaves it as it is."""
    try:
        panel.start(_request(example_cohort(), "default", EXAMPLE_CHOICES), EXAMPLE_CHOICES, {})
    except InputError as error:
        st.error(for_the_page(error))


def _form(panel: Panel) -> None:
    if not (chosen := choose_cohort(FORM)):
        return
    batch = st.selectbox(
        "Batch column",
        list(chosen.table.columns.drop(["sample", "label", "patient"])),
        index=None,
        placeholder="One headed batch, pipeline, study or platform, if any",
        help="It is checked against the classes, and genes that depend on it are left out.",
        **FORM.field("batch"),
    )
    usable_rows(chosen.table)
    for caution in cautions(chosen.table, find_batch_column(chosen.table, batch)):
        st.warning(plain(caution))

    first, second, third, fourth = st.columns(4)
    first.number_input(
        "Terms", 1, 10_000, help="How many terms each member keeps for a patient.", **FORM.field("terms", 10)
    )
    second.number_input(
        "Members",
        1,
        MAX_MEMBERS,
        help="Networks in the ensemble. More give steadier explanations, and take longer.",
        **FORM.field("members", 100),
    )
    third.selectbox(
        "Recipe",
        list(RECIPES),
        format_func=str.title,
        help="The default names more specific biology. The paper's is for comparison.",
        **FORM.field("recipe"),
    )
    fourth.number_input("Seed", 0, 2**31, help="It deals the patients.", **FORM.field("seed", 0))
    if (ontology := choose_ontology(FORM, chosen.profiles, _recipe(FORM.choices()))) is None:
        return
    st.text_input("Name", max_chars=80, placeholder="My model", **FORM.field("name"))
    panel.offer_start("Start training", _request(chosen, ontology, FORM.choices()))


def _recipe(choices: dict[str, Any]) -> Recipe:
    return replace(RECIPES[choices["recipe"]], terms=choices["terms"])


def _request(chosen: Selection, ontology: Ontology | str, choices: dict[str, Any]) -> Request:
    name, recipe, seed = choices["name"].strip() or "My model", _recipe(choices), choices["seed"]
    options = {"recipe": recipe, "seed": seed, "batch_column": choices["batch"]}

    def work() -> Work:
        """The checks that are too slow for every change to the form come here, still before the start."""
        cohort, loaded = chosen.cohort(), _named_ontology(ontology) if isinstance(ontology, str) else ontology
        deal_folds(cohort.table.iloc[split(cohort.table, seed)[0]], seed)
        usable_terms(loaded, cohort.profiles, recipe)
        return partial(
            train_model, cohort=cohort, ontology=loaded, members=choices["members"], name=name, **options
        )

    terms = None if isinstance(ontology, str) else ontology.terms["name"].tolist()
    return Request(name, chosen, (options, ontology, terms), work)


@st.cache_resource(show_spinner=False, max_entries=1, ttl="10m")
def _named_ontology(name: str) -> Ontology:
    return load_ontology(name)


def _show_work(job: Job) -> None:
    if verdicts := [event["verdict"] for event in job.events if "verdict" in event]:
        st.markdown(plain(verdicts[-1]))
    members = {event["member"]: event["curves"] for event in job.events if "member" in event}
    if members:
        rows = [
            (member, epoch, *row) for member, curve in members.items() for epoch, row in enumerate(curve, 1)
        ]
        curves = pd.DataFrame(rows, columns=["member", "epoch", *CURVES])
        summary = learning_curves(curves)
        st.caption("The median of the finished members, in a band that holds the middle 80% of them.")
        show_figure(learning_figure(summary), summary, f"learning-curves-{job.folder.name[-4:]}")
