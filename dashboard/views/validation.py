"""The paper's three studies: the shipped results, or a visitor's own."""

import io
import tempfile
import zipfile
from pathlib import Path

import pandas as pd
import plotly.graph_objects as go
import streamlit as st
from streamlit.typing import UploadedFile

from graphgonet_core.errors import InputError
from graphgonet_core.experiments.ensembles import EVERY_CLASS
from graphgonet_core.experiments.findings import ratio_finding, score_table, size_finding
from graphgonet_core.experiments.plan import METHODS
from graphgonet_core.experiments.results import FORMAT, SHIPPED, Metric, Results
from graphgonet_core.figures.experiments import SELECTIONS, ratio_figure, size_figure, spread_text
from graphgonet_core.figures.frequencies import STAR_KEY, frequency_figure
from graphgonet_core.figures.widths import fit_curves
from graphgonet_core.io.archives import unpack
from graphgonet_core.io.sources import Upload

from ..server.settings import settings
from ..widgets import address, browser
from ..widgets.charts import show_figure
from ..widgets.results import choose_cut, show_dendrogram
from ..widgets.tables import show_table
from ..widgets.text import plain

_OWN = "validation-own"
# By the words that `graphgonet experiment --study` takes.
_STUDIES = {"ratio": "Number of terms", "size": "Number of samples", "recipes": "Recipes and explanations"}
_SPREAD = (
    "Points are means over seeds, and bars one standard deviation. Every run has the same test samples, "
    "so the bars leave out the luck of that split."
)


def page() -> None:
    st.title("Validation", anchor=False)
    st.caption("This page shows saved studies of the method. They do not follow the chosen model.")
    results = _choose_results()
    about = results.about
    st.write(
        f"The GraphGONet paper's three studies, on {len(about.class_names)} classes: {about.samples:,} samples "
        f"to train and validate on, and {sum(about.test_sizes.values()):,} from other patients to test on. "
        + plain(about.description)
    )
    with st.container(horizontal=True, vertical_alignment="bottom", horizontal_alignment="distribute"):
        study = st.segmented_control(
            "Study",
            list(_STUDIES),
            format_func=_STUDIES.__getitem__,
            required=True,
            wrap=True,
            label_visibility="collapsed",
            **address.one_of("study", _STUDIES, title=_STUDIES.__getitem__),
        )
        balanced = study != "recipes" and st.toggle(
            "Balanced accuracy",
            help="The mean of the classes' own accuracies, so that each counts alike.",
            **address.one_of("balanced", [False, True]),
        )
    metric: Metric = "balanced_accuracy" if balanced else "accuracy"
    if study == "ratio":
        _show_ratios(results, metric)
    elif study == "size":
        _show_sizes(results, metric)
    else:
        _show_recipes(results)
    st.caption(plain(" ".join([*about.notes, f"Terms: {about.ontology}."])))


def _choose_results() -> Results:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        box = st.container(width=340)
        if not settings().demo:
            _offer_upload()
    found = {folder.name: _shipped(folder) for folder in SHIPPED}
    if own := st.session_state.get(_OWN):
        found["own"] = own

    def title(cohort: str) -> str:
        return found[cohort].about.name + (" (yours)" if cohort == "own" else "")

    tied = address.one_of("cohort", found, title=title, resets=["class", "recipe", "samples", "cut"])
    return found[box.selectbox("Cohort", list(found), format_func=title, **tied)]


@st.cache_resource(show_spinner=False)
def _shipped(folder: Path) -> Results:
    return Results.load(folder)


def _offer_upload() -> None:
    uploads = st.session_state.setdefault("validation-uploads", 0)  # new keys close and empty the box
    box = st.popover("Open your own", key=f"validation-box-{uploads}")
    box.code("graphgonet experiment EXPRESSION LABELS --out FOLDER", language=None, wrap_lines=True)
    files = box.file_uploader(
        "That folder as a zip file, or all the files in it. They are kept until you reload the page.",
        type=["zip", "json", "parquet"],
        accept_multiple_files=True,
        key=f"validation-upload-{uploads}",
    )
    if files:
        try:
            st.session_state[_OWN] = _opened(files)
        except InputError as error:
            box.error(plain(error))
        else:
            st.session_state["validation-uploads"] += 1
            address.update(cohort="own")
            st.rerun()


def _opened(files: list[UploadedFile]) -> Results:
    """Loose files are zipped first, so that they meet the same checks and limits."""
    if zips := [file for file in files if file.name.lower().endswith(".zip")]:
        upload = Upload(zips[0].name, zips[0].getvalue())
    else:
        packed = io.BytesIO()
        with zipfile.ZipFile(packed, "w") as archive:
            for name, file in {file.name: file for file in files}.items():
                archive.writestr(name, file.getvalue())
        upload = Upload("The folder", packed.getvalue())
    with tempfile.TemporaryDirectory() as folder:
        unpack(upload, FORMAT, Path(folder))
        try:
            return Results.load(folder)
        except InputError as error:
            raise InputError(str(error).replace(folder, upload.name), error.kind) from None


def _show_ratios(results: Results, metric: Metric) -> None:
    if not (finding := ratio_finding(results, metric)):
        return _show_missing("ratio")
    st.write(finding)
    table, figure = results.by_ratio(metric), ratio_figure(results, metric)
    _show_curves(results, figure, table, f"{metric}-by-ratio")
    st.caption(
        f"The paper's figure 2a. Each run is one network with the paper's recipe, not an ensemble. {_SPREAD} "
        "At r = 1 every term is kept, so both curves end in the same runs."
    )
    _show_scores(table, table["selection"].map(SELECTIONS), table["terms"].map("{:,} kept".format))


def _show_sizes(results: Results, metric: Metric) -> None:
    if not (finding := size_finding(results, metric)):
        return _show_missing("size")
    st.write(finding)
    table, figure = results.by_size(metric), size_figure(results, metric)
    _show_curves(results, figure, table, f"{metric}-by-training-size")
    st.caption(
        "The paper's figure 2b. GraphGONet is one network at r = 0.01, not an ensemble. For a seed, every method "
        f"trains on the same samples, and the networks stop early on a further quarter as many. {_SPREAD}"
    )
    _show_scores(table, table["method"].map(METHODS), table["samples"].map("{:,} samples".format))


def _show_curves(results: Results, figure: go.Figure, table: pd.DataFrame, name: str) -> None:
    fit_curves(figure, browser.width())
    show_figure(figure, table, name.replace("_", "-"), about={"cohort": results.about.name})


def _show_scores(table: pd.DataFrame, rows: pd.Series, columns: pd.Series) -> None:
    cells = pd.Series(map(spread_text, table.itertuples()))
    _show_whole(score_table(cells, rows, columns, table["seeds"]), "Method", "scores")


def _show_whole(table: pd.DataFrame, heading: str, name: str) -> None:
    table = table.reset_index(names=heading)
    show_table(table, {column: column for column in table}, name)


def _show_recipes(results: Results) -> None:
    if not results.ensembles:
        return _show_missing("recipes")
    names = results.about.class_names
    st.write(
        "A recipe is a way to start and train the same network. Each trained an ensemble at r = 0.01, and "
        "a few controls on shuffled labels: a term that they select as often is frequent whatever the labels."
    )
    _show_whole(results.by_recipe(), "Measure", "recipes")

    st.subheader("The terms selected most often", anchor=False)
    classes = list(results.about.test_sizes)
    tied = address.one_of("class", classes, title=names.__getitem__)
    label = st.selectbox("Class", classes, format_func=names.__getitem__, width=420, **tied)
    for recipe, ensemble in results.ensembles.items():
        st.markdown(f"**{METHODS[recipe]}**")
        terms = ensemble.class_terms(label)
        show_figure(
            frequency_figure(terms, width=browser.width()),
            terms.table,
            f"frequent-terms-{recipe}",
            title="The terms selected most often",
            about={"class": names[label], "cohort": results.about.name, "recipe": recipe},
            note=STAR_KEY,
        )
    st.caption(
        "The paper's figure 5. A selection is one member keeping the term for one test sample of the class. "
        "★ marks a term that is selected more often than by any control."
    )

    st.subheader("Samples grouped by their explanations", anchor=False)
    _show_dendrogram(results)


def _show_dendrogram(results: Results) -> None:
    names, recipes = results.about.class_names, list(results.ensembles)

    def title(group: str) -> str:
        return names.get(group, "All")

    with st.container(horizontal=True):
        tied = address.one_of("recipe", recipes, resets=["cut"])
        recipe = st.selectbox("Recipe", recipes, format_func=str.capitalize, **tied)
        ensemble = results.ensembles[recipe]
        groups = ensemble.leaves["group"].unique()
        tied = address.one_of("samples", groups, default=EVERY_CLASS, title=title, resets=["cut"])
        group = st.selectbox("Test samples", groups, format_func=title, **tied)
    clusters = choose_cut(ensemble.dendrogram(group, names))
    show_dendrogram(clusters, {"classes": title(group), "cohort": results.about.name, "recipe": recipe})


def _show_missing(study: str) -> None:
    st.info(f"These results lack this study. Run the same command again with `--study {study}`.")
