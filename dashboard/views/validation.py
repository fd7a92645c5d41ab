"""The paper's three studies: the shipped results, or a visitor's own."""

import io
import tempfile
import zipfile
from pathlib import Path

import pandas as pd
import streamlit as st
from streamlit.typing import UploadedFile

from graphgonet_core.errors import InputError
from graphgonet_core.experiments.ensembles import EVERY_CLASS
from graphgonet_core.experiments.plan import METHODS
from graphgonet_core.experiments.results import FORMAT, SHIPPED, Metric, Results
from graphgonet_core.figures.clusters import dendrogram_figure
from graphgonet_core.figures.experiments import METRICS, SELECTIONS, ratio_figure, size_figure, spread_text
from graphgonet_core.figures.frequencies import frequency_figure
from graphgonet_core.io.archives import unpack
from graphgonet_core.io.sources import Upload

from ..server.settings import settings
from ..widgets.charts import show_figure
from ..widgets.text import plain

_OWN = "validation-own"
_STUDIES = ("Number of terms", "Number of samples", "Recipes and explanations")
_SPREAD = (
    "Points are means over seeds, and bars one standard deviation. Every run has the same test samples, "
    "so the bars leave out the luck of that split."
)


def page() -> None:
    st.title("Validation")
    results = _choose_results()
    about = results.about
    st.write(
        f"The GraphGONet paper's three studies, on {len(about.class_names)} classes: {about.samples:,} samples "
        f"to train and validate on, and {sum(about.test_sizes.values()):,} from other patients to test on. "
        + plain(about.description)
    )
    with st.container(horizontal=True, vertical_alignment="bottom", horizontal_alignment="distribute"):
        study = st.segmented_control(
            "Study", _STUDIES, default=_STUDIES[0], required=True, label_visibility="collapsed"
        )
        balanced = study != _STUDIES[2] and st.toggle(
            "Balanced accuracy", help="The mean of the classes' own accuracies, so that each counts alike."
        )
    metric: Metric = "balanced_accuracy" if balanced else "accuracy"
    if study == _STUDIES[0]:
        _show_ratios(results, metric)
    elif study == _STUDIES[1]:
        _show_sizes(results, metric)
    else:
        _show_recipes(results)
    st.caption(plain(" ".join([*about.notes, f"Terms: {about.ontology}."])))


def _choose_results() -> Results:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        box = st.container(width=340)
        if not settings().demo:
            _offer_upload()
    found = {results.about.name: results for results in map(_shipped, SHIPPED)}
    if own := st.session_state.get(_OWN):
        found = {f"{own.about.name} (yours)": own, **found}
    return found[box.selectbox("Cohort", list(found))]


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
            st.rerun()


def _opened(files: list[UploadedFile]) -> Results:
    """Loose files are zipped first, so that they meet the same checks and limits."""
    if not (
        upload := next((Upload(f.name, f.getvalue()) for f in files if f.name.lower().endswith(".zip")), None)
    ):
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
            raise InputError(str(error).replace(folder, upload.name)) from None


def _show_ratios(results: Results, metric: Metric) -> None:
    table = results.by_ratio(metric)
    top = table[table["selection"] == "top"]
    if len(top) < 2:
        return _show_missing("ratio")
    enough = top[top["mean"] >= top["mean"].max() - 0.01].iloc[0]
    st.write(
        f"Keeping a sample's **{enough['terms']:,} most active terms** gives {enough['mean']:.1%} "
        f"{METRICS[metric].lower()}: the fewest that come within a point of the best, {top['mean'].max():.1%}."
    )
    show_figure(ratio_figure(results, metric), table, "accuracy-by-ratio")
    st.caption(
        f"The paper's figure 2a. Each run is one network with the paper's recipe, not an ensemble. {_SPREAD} "
        "At r = 1 every term is kept, so both curves end in the same runs."
    )
    _show_table(table, table["selection"].map(SELECTIONS), table["terms"].map("{:,} kept".format))


def _show_sizes(results: Results, metric: Metric) -> None:
    table = results.by_size(metric)
    if len(table) < 2:
        return _show_missing("size")
    full = table[table["samples"] == table["samples"].max()].set_index("method")["mean"]
    best = full.idxmax()
    st.write(
        f"With {table['samples'].max():,} training samples, the highest {METRICS[metric].lower()} is "
        f"**{full[best]:.1%}** ({METHODS[best]}).",
        *(
            f"One GraphGONet network with the {words} recipe reaches **{full[method]:.1%}**."
            for method, words in [("default", "default"), ("paper", "paper's")]
            if method in full and method != best
        ),
    )
    show_figure(size_figure(results, metric), table, "accuracy-by-training-size")
    st.caption(
        "The paper's figure 2b. GraphGONet is one network at r = 0.01, not an ensemble. For a seed, every method "
        f"trains on the same samples, and the networks stop early on a further quarter as many. {_SPREAD}"
    )
    _show_table(table, table["method"].map(METHODS), table["samples"].map("{:,} samples".format))


def _show_table(table: pd.DataFrame, rows: pd.Series, columns: pd.Series) -> None:
    cells = (
        pd.Series(map(spread_text, table.itertuples()))
        .groupby([rows, columns])
        .first()
        .unstack(fill_value="")
    )
    cells = cells.loc[rows.unique(), columns.unique()]
    seeds = table["seeds"].groupby(rows).agg(lambda counts: " or ".join(map(str, sorted(set(counts)))))
    st.table(cells.assign(Seeds=seeds).rename_axis(index=None, columns=None))


def _show_recipes(results: Results) -> None:
    if not results.ensembles:
        return _show_missing("recipes")
    names = results.about.class_names
    st.write(
        "A recipe is a way to start and train the same network. Each trained an ensemble at r = 0.01, and "
        "a few controls on shuffled labels: a term that they select as often is frequent whatever the labels."
    )
    st.table(results.by_recipe().map(plain))

    st.subheader("The terms selected most often")
    label = st.selectbox("Class", list(results.about.test_sizes), format_func=names.__getitem__, width=420)
    for recipe, ensemble in results.ensembles.items():
        st.markdown(f"**{METHODS[recipe]}**")
        terms = ensemble.class_terms(label)
        show_figure(frequency_figure(terms), terms.table, f"term-frequencies-{recipe}-recipe")
    st.caption(
        "The paper's figure 5. A selection is one member keeping the term for one test sample of the class. "
        "★ marks a term that is selected more often than by any control."
    )

    st.subheader("Samples grouped by their explanations")
    _show_dendrogram(results)


def _show_dendrogram(results: Results) -> None:
    names = results.about.class_names
    with st.container(horizontal=True):
        recipe = st.selectbox("Recipe", list(results.ensembles), format_func=str.capitalize)
        groups = results.ensembles[recipe].leaves["group"].unique()
        group = st.selectbox("Test samples", groups, format_func=lambda label: names.get(label, "All"))
        tree = results.ensembles[recipe].dendrogram(group, names)
        column = "label" if group == EVERY_CLASS else "tissue"
        count = st.number_input("Clusters", 1, len(tree), tree.patients[column].nunique())
    clusters = tree.cut(count)
    st.write(
        f"{clusters.agreement(column):.0%} of these {len(tree):,} samples have the commonest "
        f"{column.replace('label', 'class')} of their cluster."
    )
    show_figure(dendrogram_figure(clusters), clusters.patients, "dendrogram")
    st.caption(
        "The paper's figure 4: average linkage on the Euclidean distances between the samples' relevances for "
        "their predicted class. Samples that join low down were explained by the same terms."
    )


def _show_missing(study: str) -> None:
    st.info(f"These results lack this study. Run the same command again with `--study {study}`.")
