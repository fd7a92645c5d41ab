"""The part of a job's form that gets a cohort: the files, the columns, and the samples to leave out."""

from dataclasses import replace
from typing import get_args

import pandas as pd
import streamlit as st

from graphgonet_core.errors import InputError
from graphgonet_core.io.sources import Source
from graphgonet_core.locations import EXAMPLES
from graphgonet_core.profiles import Profiles, Selection, Unit, read_labels, read_profiles, select_samples
from graphgonet_core.validation.duplicates import join_duplicates
from graphgonet_core.validation.probes import check_probes

from .form import Form, for_the_page
from .text import plain

OWN, EXAMPLE = "My files", "Leukaemia example"
_OWN_COLUMNS: dict[str, object] = {**dict.fromkeys(["label", "patient", "tissue", "batch"]), "leave_out": []}
EXAMPLE_COHORT = {**_OWN_COLUMNS, "source": EXAMPLE, "label": "lineage"}
_EXAMPLE_MATRIX, _EXAMPLE_LABELS = EXAMPLES / "leukaemia.tsv.gz", EXAMPLES / "leukaemia.labels.tsv"
_FEW_VALUES = 30
_COLUMN_HELP = {
    "label": "The classes to tell apart.",
    "patient": "A patient's samples stay on one side of every split. Without it, each sample is a patient.",
    "tissue": "Optional. It tells apart the normal tissues that share one label.",
}


def choose_cohort(form: Form) -> Selection | None:
    """None until both files are there. Raises `InputError` if they cannot be used."""

    def reset_columns() -> None:
        form.restore(
            {"name": "", **(EXAMPLE_COHORT if form.choices()["source"] == EXAMPLE else _OWN_COLUMNS)}
        )

    sources = [OWN, EXAMPLE]
    if (
        st.radio("Cohort", sources, horizontal=True, on_change=reset_columns, **form.field("source"))
        == EXAMPLE
    ):
        st.caption("128 acute lymphoblastic leukaemias on Affymetrix U95Av2 arrays (Chiaretti et al. 2004).")
        profiles = form.read("example", [], lambda: read_profiles(_EXAMPLE_MATRIX))
        return _choose_samples(form, profiles, _EXAMPLE_LABELS)
    left, right = st.columns(2)
    with left:
        matrix = form.upload(
            "Expression matrix",
            "Genes or probe sets by samples, either way round, or a zip of one file a sample.",
        )
    with right:
        labels = form.upload("Labels", "A row a sample: its name, its class and any other columns.")
    if not (matrix and labels):
        form.forget("matrix", "labels", "duplicates")
        return None
    return _choose_samples(form, _read_matrix(form, matrix), labels)


def example_cohort() -> Selection:
    """What `choose_cohort` gives for the choices `EXAMPLE_COHORT`."""
    return select_samples(read_profiles(_EXAMPLE_MATRIX), _EXAMPLE_LABELS, label_column="lineage")


def _read_matrix(form: Form, matrix: Source) -> Profiles:
    """The box of the unit and the probe map opens when the matrix cannot be used, or when either is set."""
    unit, probes, refusal = form.choices().get("unit"), form.file("Probe map"), None
    try:
        with st.container():  # the spinner comes and goes without moving the box below
            profiles = form.read(
                "matrix", [matrix, unit, probes], lambda: read_profiles(matrix, unit=unit, probe_map=probes)
            )
        check_probes(profiles)
    except InputError as error:
        refusal = error
    with st.expander("Unit and probe map", expanded=bool(refusal or unit or probes)):
        left, right = st.columns(2)
        left.selectbox("Unit", get_args(Unit), index=None, placeholder="Recognise it", **form.field("unit"))
        with right:
            form.upload("Probe map", "Probe set ids and their genes, for an array that is not known.")
    if refusal:
        raise refusal
    return profiles


def _choose_samples(form: Form, profiles: Profiles, label_file: Source) -> Selection:
    labels = form.read("labels", [label_file], lambda: read_labels(label_file))
    columns = {
        f"{role}_column": place.selectbox(
            f"{role.title()} column",
            list(labels),
            index=None,
            placeholder="Find it by its heading",
            help=_COLUMN_HELP[role],
            **form.field(role),
        )
        for place, role in zip(st.columns(3), _COLUMN_HELP, strict=True)
    }
    selection = _leave_out(form, select_samples(profiles, labels, **columns))
    inputs = [profiles.receipt, selection.table.to_csv()]
    patients, duplicates = form.read("duplicates", inputs, lambda: _find_duplicates(selection))
    selection = replace(selection, table=selection.table.assign(patient=patients))
    _describe(profiles, selection.table)
    for note in [*selection.notes, *duplicates]:
        st.warning(for_the_page(note))
    return selection


def _find_duplicates(selection: Selection) -> tuple[list[str], list[str]]:
    """Each sample's patient once duplicates are joined, and what to say of them."""
    joined, cautions = join_duplicates(replace(selection, notes=()).cohort())
    return joined.table["patient"].tolist(), [" ".join([*cautions, *joined.notes])] if cautions else []


def _leave_out(form: Form, selection: Selection) -> Selection:
    table = selection.table
    groups = {
        f"{column}: {value or '(empty)'}": (column, value)
        for column in table.columns.drop(["sample", "patient"])
        if 1 < table[column].nunique() <= min(_FEW_VALUES, len(table) / 2)
        and (column == "label" or not table[column].equals(table["label"]))
        for value in sorted(table[column].unique())
    }
    unwanted: dict[str, list[str]] = {}
    for group in st.multiselect(
        "Leave out samples with", list(groups), placeholder="Use all", **form.field("leave_out")
    ):
        column, value = groups[group]
        unwanted.setdefault(column, []).append(value)
    return selection.where(leave_out=unwanted)


def _describe(profiles: Profiles, table: pd.DataFrame) -> None:
    sizes, receipt = table["label"].value_counts(), profiles.receipt
    classes = [f"{plain(label)} ({size:,})" for label, size in sizes[:_FEW_VALUES].items()]
    if len(sizes) > _FEW_VALUES:
        classes.append("…")
    st.markdown(
        f"**{len(table):,} samples from {table['patient'].nunique():,} patients, in {len(sizes):,} "
        f"{'class' if len(sizes) == 1 else 'classes'}:** {', '.join(classes)}"
    )
    features = "probe sets" if profiles.kind == "probe" else "genes"
    read_as = (
        f"{receipt.matched:,} of {receipt.rows:,} {features} recognised, as {receipt.unit.replace('_', ' ')}."
    )
    st.caption(plain(" ".join([read_as, *receipt.notes])))
