"""What a model made of some samples: its confusions, frequent terms and clusters.

They read only `model.reference`, so they show a visitor's own samples as well as the test patients. `about` goes
to `show_figure`, and names the model or cohort in downloads.
"""

import weakref
from collections.abc import Callable, Hashable, Mapping
from functools import lru_cache, wraps
from typing import Any, TypeVar

import streamlit as st

from graphgonet_core.api import Model
from graphgonet_core.figures.clusters import defining_terms_figure, dendrogram_figure
from graphgonet_core.figures.frequencies import STAR_KEY, frequency_figure
from graphgonet_core.figures.record import confusion_figure
from graphgonet_core.figures.term_wording import HEADINGS_KEY
from graphgonet_core.interpretation.clustering import Clusters, Dendrogram
from graphgonet_core.interpretation.frequencies import Frequencies, class_terms, tested_classes
from graphgonet_core.interpretation.record import confusions

from . import address, browser
from .charts import show_figure
from .tables import Columns, show_table, term_link
from .text import plain

COMMONEST_CONFUSIONS = 8
CUT_PARAMETERS = ("cut", "clusters", "cluster", "make-up")
T = TypeVar("T")


def per_model(function: Callable[..., T]) -> Callable[..., T]:
    """Cache `function(model, ...)` for as long as the model lives. The result must not refer to the model."""
    caches: weakref.WeakKeyDictionary[Model, Callable[..., T]] = weakref.WeakKeyDictionary()

    @wraps(function)
    def cached(model: Model, *arguments: Hashable) -> T:
        if model not in caches:
            reference = weakref.ref(model)
            caches[model] = lru_cache(maxsize=16)(lambda *others: function(reference(), *others))
        return caches[model](*arguments)

    return cached


def show_title(title: str, model: Model) -> None:
    """The top of a page that follows the chosen model."""
    st.title(title, anchor=False)
    st.caption(f"This page follows the chosen model, **{plain(model.card.name)}**.")


def warn_of_chance(model: Model) -> None:
    if model.card.no_better_than_chance:
        st.warning("This model is no better than chance, so its terms should not be interpreted.")


def stop_if_untested(model: Model) -> None:
    """End the page here if the model was trained on every sample."""
    if not tested_classes(model):
        st.info("This model learned from every sample, so it has no test patients to show here.")
        st.stop()


def class_title(model: Model, label: str) -> str:
    """A class in a list to choose from, where it can be found by its name or its label."""
    name = model.card.class_names.get(label, label)
    return name if name == label else f"{name} ({label})"


def show_confusions(model: Model, about: Mapping[str, str]) -> None:
    """The mistakes in words, and the confusion matrix."""
    lines = [f"- {plain(words)}." for words in _confusions(model)]
    st.markdown("\n".join(lines[:COMMONEST_CONFUSIONS]) or "No sample was taken for another class.")
    if rest := lines[COMMONEST_CONFUSIONS:]:
        st.expander(f"{len(rest):,} more").markdown("\n".join(rest))
    st.caption("Rows are true classes, and columns the likeliest class. Orange cells are errors.")
    show_figure(
        _confusion_figure(model, browser.width()),
        model.test.confusion.rename_axis("true"),
        "confusion",
        title="Confusion matrix",
        about=about,
        note="Rows are true classes, and columns the likeliest class.",
    )


def show_class_terms(model: Model, label: str, count: int, about: Mapping[str, str]) -> None:
    """The `count` terms that were selected most often for the samples of a class."""
    top, name = class_terms(model, label, count), model.card.class_names[label]
    first = top.table.iloc[0]
    st.markdown(
        f"For {plain(name)}, the term selected most often is **{plain(first.heading)}**: {first.selections:,} "
        f"times of a possible {first.maximum:,} (the dashed line: members × samples, {len(model.ensemble):,} × "
        f"{model.test.by_class.at[label, 'samples']:,}). Click a bar to open its term."
    )
    show_figure(
        frequency_figure(top, width=browser.width()),
        top.table,
        "frequent-terms",
        title="The terms selected most often",
        about={"class": name, **about},
        note=STAR_KEY if top.controlled else "",
        terms=top.headings,
    )
    st.caption(f"{HEADINGS_KEY} {frequency_key(model, top)}")


def frequency_key(model: Model, frequencies: Frequencies) -> str:
    """The caption of a `frequency_figure`."""
    relevance = "Mean |relevance| is how far the term moved the class's score when it was selected."
    if not frequencies.controlled:
        return f"{relevance} There are no shuffled-label controls for these samples."
    control = (
        "A control is a member trained on shuffled labels, its count scaled to the whole ensemble; this model "
        f"had {model.card.controls}."
    )
    if model.card.no_better_than_chance:
        return (
            f"{relevance} {control} Nothing is marked as above them, as the model is no better than chance."
        )
    return (
        f"{relevance} ★ marks the {frequencies.starred} of {len(frequencies.table)} that exceed every control. "
        f"{control} Without a star, a count may owe nothing to the labels. This is no test of significance."
    )


def choose_cut(tree: Dendrogram) -> Clusters:
    """A slider for the number of clusters. What changes the tree must reset `CUT_PARAMETERS`."""
    counts = range(1, tree.most_clusters + 1)
    tied = address.one_of("cut", counts, default=tree.natural_count(), resets=CUT_PARAMETERS[1:])
    return tree.cut(st.slider("Clusters", counts[0], counts[-1], **tied))


def show_dendrogram(clusters: Clusters, about: Mapping[str, str]) -> None:
    tree = clusters.dendrogram
    subset = f" (evenly drawn from {tree.available:,})" if len(tree) < tree.available else ""
    shares = {"label": "class", "tissue": "tissue"} if tree.grouping == "label" else {"tissue": "tissue"}
    agreements = ", and ".join(
        f"**{clusters.agreement(column):.0%}** have their cluster's commonest {noun}"
        for column, noun in shares.items()
        if column in tree.patients
    )
    st.markdown(
        f"{len(tree):,} samples{subset}, joined by how alike their explanations are. Cut into "
        f"{len(clusters.sizes)} at the dashed line, {agreements}."
    )
    show_figure(
        dendrogram_figure(clusters, width=browser.width()),
        clusters.patients,
        "dendrogram",
        title="Samples grouped by their explanations",
        about=about,
    )
    st.caption(
        "Average linkage on the Euclidean distance between relevance profiles. A profile explains the class that "
        "was called, so an error tends to join the class it was mistaken for. Drag along the tree to zoom."
    )


def show_clusters(clusters: Clusters, about: Mapping[str, str]) -> None:
    """A table of the clusters, and a closer look at one."""
    sizes, contents = clusters.sizes, clusters.contents()

    def defining_terms(row: Any) -> list[Any]:
        return [term_link(*term) for term in clusters.defining_terms(row.Index, 3)["heading"].items()]

    columns: Columns = {"Cluster": lambda row: row.Index, "Samples": "samples", "Errors": "errors"}
    columns |= {"True classes": "classes", **({"Tissues": "tissues"} if "tissues" in contents else {})}
    st.caption(
        f"The largest first. An error is a sample whose likeliest class was not its own. {HEADINGS_KEY}"
    )
    show_table(contents.loc[sizes.index], columns | {"Defining terms": defining_terms}, "clusters", rows=10)
    number = st.selectbox(
        "Look into",
        sorted(sizes.index),
        format_func="Cluster {}".format,
        width=240,
        **address.one_of("cluster", sizes.index, title="Cluster {}".format, resets=["make-up"]),
    )
    _show_cluster(clusters, number, {"cluster": f"{number} of {len(sizes)}", **about})


def _show_cluster(clusters: Clusters, number: int, about: Mapping[str, str]) -> None:
    names, make_up = clusters.dendrogram.class_names, clusters.make_up(number)
    columns: Columns = {
        "Samples": "samples",
        "True class": lambda row: names[row.label],
        **({"Tissue": "tissue"} if "tissue" in make_up else {}),
        "Called": lambda row: "The same" if row.right else names[row.predicted],
    }
    show_table(make_up, columns, "make-up", rows=10)
    if (terms := clusters.defining_terms(number)).empty:
        return
    st.caption(
        "The terms that weigh most in this cluster, against the other samples. Click a bar to open one."
    )
    show_figure(
        defining_terms_figure(terms, width=browser.width()),
        terms,
        "defining-terms",
        about=about,
        terms=terms["heading"],
    )


@per_model
def _confusions(model: Model) -> list[str]:
    return confusions(model.test, model.card.class_names)["words"].tolist()


@per_model
def _confusion_figure(model: Model, width: int) -> Any:
    return confusion_figure(model.test.confusion, model.card.class_names, width=width)
