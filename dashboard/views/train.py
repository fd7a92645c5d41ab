"""Train a model on one's own cohort, and keep, hand on or delete it."""

from dataclasses import replace
from functools import partial

import pandas as pd
import streamlit as st

from graphgonet_core import RECIPES, Recipe
from graphgonet_core.fetch import RESOURCES
from graphgonet_core.figures.record import learning_figure
from graphgonet_core.interpretation.record import learning_curves
from graphgonet_core.network.fitting import CURVES
from graphgonet_core.ontology import Ontology, load_ontology
from graphgonet_core.ontology.layering import build_graph
from graphgonet_core.training.batches import find_batch_column
from graphgonet_core.training.checks import cautions, usable_rows
from graphgonet_core.training.pipeline import MAX_MEMBERS

from .. import shell
from ..jobs.runner import Job
from ..jobs.tasks import train_model
from ..widgets import library
from ..widgets.charts import show_figure
from ..widgets.cohort_form import EXAMPLE, ChosenCohort, Form, choose_cohort
from ..widgets.job_panel import Panel
from ..widgets.library import as_upload
from ..widgets.models import MODELS
from ..widgets.text import plain

FORM = Form("train")
BRANCHES = {"bp": "biological process", "mf": "molecular function", "cc": "cellular component"}
EXAMPLE_CHOICES: dict[str, object] = {
    **dict.fromkeys(["patient", "tissue", "unit", "batch"]),
    **{"source": EXAMPLE, "label": "lineage", "leave_out": [], "ontology": "bp", "recipe": "default"},
    **{"terms": 10, "members": 20, "seed": 0, "name": "Leukaemia lineage"},
}


def page() -> None:
    panel = Panel(MODELS, FORM, "Open the model", _show_curves)
    if panel.opened():
        shell.go_to("model")
    st.title("Train a model")
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(
            "Give an expression matrix and its labels, and every page will work on your own cohort.",
            width="stretch",
        )
        st.button(
            "Train the example",
            help="B against T lineage in 128 leukaemias, with 20 members.",
            on_click=panel.start_with,
            args=[EXAMPLE_CHOICES],
        )
    panel.show("New model", _form)
    st.header("Your models")
    library.manage(MODELS)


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
    batch = find_batch_column(chosen.table, batch)
    usable_rows(chosen.table)
    for caution in cautions(chosen.table, batch):
        st.warning(plain(caution))

    first, second, third, fourth = st.columns(4)
    terms = first.number_input(
        "Terms", 1, 10_000, help="How many terms each member keeps for a patient.", **FORM.field("terms", 10)
    )
    members = second.number_input(
        "Members",
        1,
        MAX_MEMBERS,
        help="Networks in the ensemble. More give steadier explanations, and take longer.",
        **FORM.field("members", 100),
    )
    style = third.selectbox(
        "Recipe",
        list(RECIPES),
        format_func=str.title,
        help="The default names more specific biology. The paper's is for comparison.",
        **FORM.field("recipe"),
    )
    seed = fourth.number_input("Seed", 0, 2**31, help="It deals the patients.", **FORM.field("seed", 0))
    recipe = replace(RECIPES[style], terms=terms)
    if (ontology := _choose_ontology(chosen, recipe)) is None:
        return
    name = (
        st.text_input("Name", max_chars=80, placeholder="My model", **FORM.field("name")).strip()
        or "My model"
    )

    options = {"ontology": ontology, "recipe": recipe, "seed": seed, "batch_column": batch}
    panel.offer_start(
        "Start training",
        name,
        chosen,
        (options, None if isinstance(ontology, str) else ontology.terms["name"].tolist()),
        lambda: partial(train_model, cohort=chosen.cohort(), members=members, name=name, **options),
    )


def _choose_ontology(chosen: ChosenCohort, recipe: Recipe) -> Ontology | str | None:
    """The name of one that the job can load itself, or what the uploaded files hold."""
    names = {key: f"Gene Ontology: {branch}" for key, branch in BRANCHES.items()}
    if _is_fetched("go"):
        names |= {f"current-{key}": f"{name} (fetched)" for key, name in names.items()}
    if _is_fetched("reactome"):
        names["reactome"] = "Reactome pathways (fetched)"
    names["files"] = "From my files"
    name = st.selectbox(
        "Ontology",
        list(names),
        format_func=names.__getitem__,
        help="`graphgonet fetch go reactome`, run on the server, adds the current releases to this list.",
        **FORM.field("ontology"),
    )
    if name != "files":
        FORM.forget("ontology")
        return name
    left, right = st.columns(2)
    with left:
        hierarchy = FORM.upload(
            "Hierarchy", "OBO, ReactomePathwaysRelation.txt, or columns child and parent."
        )
        term_names = FORM.upload("Term names (optional)", "Ids and names, such as ReactomePathways.txt.")
    with right:
        genes = FORM.upload("Annotations", "GAF, gene2go or GMT. The Gene Ontology can do without.")
        namespace = st.text_input(
            "Namespace (optional)", placeholder="bp, mf, cc, all", **FORM.field("namespace")
        )
        evidence = st.text_input("Evidence codes to leave out", placeholder="IEA", **FORM.field("evidence"))
    if not hierarchy:
        return None

    def read() -> tuple[Ontology, int]:
        ontology = load_ontology(
            as_upload(hierarchy),
            as_upload(genes) if genes else None,
            names=as_upload(term_names) if term_names else None,
            namespace=namespace.strip() or None,
            exclude_evidence=evidence.replace(",", " ").split(),
        )
        graph = build_graph(
            ontology, chosen.profiles.genes, min_genes=recipe.min_genes, truncate=recipe.truncate
        )
        return ontology, len(graph)

    inputs = [hierarchy, genes, term_names, namespace, evidence, recipe.name, chosen.profiles.receipt]
    ontology, usable = FORM.read("ontology", inputs, read)
    st.caption(
        plain(" ".join([f"{ontology.name}: {usable:,} terms have the cohort's genes.", *ontology.notes]))
    )
    return ontology


def _is_fetched(resource: str) -> bool:
    return all(path.is_file() for path in RESOURCES[resource].paths)


def _show_curves(job: Job) -> None:
    members = {event["member"]: event["curves"] for event in job.events if "member" in event}
    if members:
        rows = [
            (member, epoch, *row) for member, curve in members.items() for epoch, row in enumerate(curve, 1)
        ]
        curves = pd.DataFrame(rows, columns=["member", "epoch", *CURVES])
        summary = learning_curves(curves)
        st.caption("The median of the finished members, in a band that holds the middle 80% of them.")
        show_figure(learning_figure(summary), summary, f"learning-curves-{job.folder.name[-4:]}")
