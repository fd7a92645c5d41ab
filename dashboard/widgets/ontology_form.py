"""The part of the Train form that gets an ontology: shipped, fetched, or from the visitor's files."""

import streamlit as st

from graphgonet_core.fetch import RESOURCES
from graphgonet_core.network.recipes import Recipe
from graphgonet_core.ontology import Ontology, join_ontologies, load_ontology
from graphgonet_core.ontology.layering import build_graph
from graphgonet_core.profiles import Profiles

from .form import Form
from .text import plain

BRANCHES = {"bp": "biological process", "mf": "molecular function", "cc": "cellular component"}


def choose_ontology(form: Form, profiles: Profiles, recipe: Recipe) -> Ontology | str | None:
    """A name for `load_ontology`, or what the uploaded files hold; None until they are there."""
    names = _names()
    name = st.selectbox(
        "Ontology",
        list(names),
        format_func=names.__getitem__,
        help="`graphgonet fetch go reactome`, run on the server, adds the current releases to this list.",
        **form.field("ontology"),
    )
    if name == "files":
        return _from_files(form, profiles, recipe)
    form.forget("ontology")
    return name


def usable_terms(ontology: Ontology, profiles: Profiles, recipe: Recipe) -> int:
    """How many terms have enough of the cohort's genes. Raises `InputError` if none has."""
    return len(build_graph(ontology, profiles.genes, min_genes=recipe.min_genes, truncate=recipe.truncate))


def _names() -> dict[str, str]:
    branches = {key: f"Gene Ontology: {branch}" for key, branch in BRANCHES.items()}
    names = {
        "default": "Gene Ontology, cell types and hallmarks",
        **branches,
        "cell-types": "Cell types",
        "hallmarks": "Hallmarks",
    }
    if _is_fetched("go"):
        names |= {f"current-{key}": f"{name} (fetched)" for key, name in branches.items()}
    if _is_fetched("reactome"):
        names["reactome"] = "Reactome pathways (fetched)"
    return names | {"files": "From my files"}


def _from_files(form: Form, profiles: Profiles, recipe: Recipe) -> Ontology | None:
    left, right = st.columns(2)
    with left:
        hierarchy = form.upload(
            "Hierarchy", "OBO, ReactomePathwaysRelation.txt, columns child and parent, or a GMT file alone."
        )
        names = form.upload("Term names (optional)", "Ids and names, such as ReactomePathways.txt.")
        joined = st.checkbox("Add them to the default ontology", **form.field("joined"))
    with right:
        genes = form.upload("Annotations", "GAF, gene2go or GMT. The Gene Ontology can do without.")
        namespace = st.text_input(
            "Namespace (optional)", placeholder="bp, mf, cc, all", **form.field("namespace")
        )
        evidence = st.text_input("Evidence codes to leave out", placeholder="IEA", **form.field("evidence"))
    if not hierarchy:
        form.forget("ontology")
        return None

    def read() -> tuple[Ontology, int]:
        ontology = load_ontology(
            hierarchy,
            genes,
            names=names,
            namespace=namespace.strip() or None,
            exclude_evidence=evidence.replace(",", " ").split(),
        )
        usable = usable_terms(ontology, profiles, recipe)
        return join_ontologies(load_ontology(), ontology) if joined else ontology, usable

    inputs = [hierarchy, genes, names, namespace, evidence, joined, recipe.name, profiles.receipt]
    ontology, usable = form.read("ontology", inputs, read)
    found = f"{ontology.name}: {usable:,} of your terms have the cohort's genes."
    st.caption(plain(" ".join([found, *ontology.notes])))
    return ontology


def _is_fetched(resource: str) -> bool:
    return all(path.is_file() for path in RESOURCES[resource].paths)
