"""The part of a job's form that gets a cohort: the files, the columns, and the samples to leave out."""

import hashlib
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, TypeVar, get_args

import pandas as pd
import streamlit as st
from streamlit.typing import UploadedFile

from graphgonet_core.io.sources import Source, source_name
from graphgonet_core.locations import EXAMPLES
from graphgonet_core.profiles import Cohort, Profiles, Unit, read_labels, read_profiles
from graphgonet_core.profiles.labels import align_labels

from .library import as_upload
from .text import plain

OWN, EXAMPLE = "My files", "Leukaemia example"
_EXAMPLE_FILES = EXAMPLES / "leukaemia.tsv.gz", EXAMPLES / "leukaemia.labels.tsv"
_FEW_VALUES = 30
T = TypeVar("T")


@dataclass(frozen=True)
class Form:
    """Names a form's widgets, so that a job can keep their values and put them back."""

    name: str

    def key(self, field: str) -> str:
        return f"{self.name}.{field}"

    def field(self, field: str, default: object = None) -> dict[str, Any]:
        """A widget's arguments."""
        if default is not None:
            st.session_state.setdefault(self.key(field), default)
        return {"key": self.key(field), "persist_state": "session"}

    def choices(self) -> dict[str, Any]:
        state = st.session_state.to_dict()
        return {key.removeprefix(self.key("")): state[key] for key in state if key.startswith(self.key(""))}

    def restore(self, choices: dict[str, Any]) -> None:
        st.session_state.update({self.key(field): value for field, value in choices.items()})

    def upload(self, label: str, help: str | None = None) -> UploadedFile | None:
        return st.file_uploader(label, key=f"{self.name} file: {label}", help=help)

    def read(self, what: str, inputs: Iterable[object], read: Callable[[], T]) -> T:
        """Read once for the same inputs. The outcome is in this visitor's session, and nowhere else."""
        slot, token = f"{self.name} read: {what}", [getattr(value, "file_id", value) for value in inputs]
        if st.session_state.get(slot, (None,))[0] != token:
            self.forget(what)
            with st.spinner(f"Reading the {what}"):
                st.session_state[slot] = token, read()
        return st.session_state[slot][1]

    def forget(self, *what: str) -> None:
        for one in what:
            st.session_state.pop(f"{self.name} read: {one}", None)


@dataclass(frozen=True, eq=False)
class ChosenCohort:
    """`table` is indexed by position in `profiles`, whose values are not copied until a job starts."""

    profiles: Profiles
    table: pd.DataFrame
    files: tuple[str, ...]

    def cohort(self) -> Cohort:
        everyone = len(self.table) == len(self.profiles.samples)
        profiles = self.profiles if everyone else self.profiles.take(self.table.index.to_numpy())
        return Cohort(profiles, self.table.reset_index(drop=True))

    def fingerprint(self, *settings: object) -> str:
        receipt = self.profiles.receipt
        text = repr((receipt.sha256, receipt.unit, receipt.matched, self.table.to_csv(), settings))
        return hashlib.sha256(text.encode()).hexdigest()[:16]


def choose_cohort(form: Form) -> ChosenCohort | None:
    """None until both files are there. Raises `InputError` if they cannot be used."""

    def rename() -> None:
        form.restore({"name": "", "label": "lineage" if form.choices()["source"] == EXAMPLE else None})

    source = st.radio("Cohort", [OWN, EXAMPLE], horizontal=True, on_change=rename, **form.field("source"))
    files: Any = _EXAMPLE_FILES
    if source == OWN:
        left, right = st.columns(2)
        with left:
            matrix = form.upload("Expression matrix", "Genes or probe sets by samples, either way round.")
        with right:
            files = (
                matrix,
                form.upload("Labels", "A row a sample: its name, its class and any other columns."),
            )
    else:
        st.caption("128 acute lymphoblastic leukaemias on Affymetrix U95Av2 arrays (Chiaretti et al. 2004).")
    if not all(files):
        form.forget("matrix", "labels")
        return None

    labels = form.read("labels", [files[1]], lambda: read_labels(_source(files[1])))
    columns = {}
    for place, role in zip(st.columns(3), ("label", "patient", "tissue"), strict=True):
        columns[role] = place.selectbox(
            f"{role.title()} column",
            list(labels),
            index=None,
            placeholder="Find it by its heading",
            help=_COLUMN_HELP[role],
            **form.field(role),
        )
    with st.expander("Unit and probe map"):
        left, right = st.columns(2)
        unit = left.selectbox(
            "Unit", get_args(Unit), index=None, placeholder="Recognise it", **form.field("unit")
        )
        with right:
            probes = form.upload(
                "Probe map", "Probe set ids and their genes, for an array that is not known."
            )
    profiles = form.read(
        "matrix",
        [files[0], unit, probes],
        lambda: read_profiles(_source(files[0]), unit=unit, probe_map=as_upload(probes) if probes else None),
    )
    names = tuple(file.name for file in files)
    table, notes = align_labels(profiles.samples, labels, source_name(names[1]), columns)
    table = _leave_out(form, table)
    _describe(profiles, table)
    for note in notes:
        st.warning(plain(note))
    return ChosenCohort(profiles, table, names if source == OWN else ())


def for_the_page(message: object) -> str:
    r"""A message as Markdown, without its pointer to a command's option.

    >>> print(for_the_page("Choose one (--label-column)."))
    Choose one\.
    """
    return plain(re.sub(r" \(--[a-z-]+\)", "", str(message)))


_COLUMN_HELP = {
    "label": "The classes to tell apart.",
    "patient": "A patient's samples stay on one side of every split. Without it, each sample is a patient.",
    "tissue": "Optional. It tells apart the normal tissues that share one label.",
}


def _source(file: Any) -> Source:
    return as_upload(file) if isinstance(file, UploadedFile) else file


def _leave_out(form: Form, table: pd.DataFrame) -> pd.DataFrame:
    groups = {
        f"{column}: {value or '(empty)'}": table[column] == value
        for column in table.columns.drop(["sample", "patient"])
        if 1 < table[column].nunique() <= min(_FEW_VALUES, len(table) / 2)
        for value in sorted(table[column].unique())
    }
    unwanted = st.multiselect(
        "Leave out samples with", list(groups), placeholder="Use all", **form.field("leave_out")
    )
    return table.drop([row for group in unwanted for row in table.index[groups[group]]])


def _describe(profiles: Profiles, table: pd.DataFrame) -> None:
    sizes, receipt = table["label"].value_counts(), profiles.receipt
    classes = ", ".join(f"{plain(label)} ({size:,})" for label, size in sizes[:_FEW_VALUES].items())
    st.markdown(
        f"**{len(table):,} samples from {table['patient'].nunique():,} patients, in {len(sizes):,} "
        f"class{'es' * (len(sizes) != 1)}:** {classes}{', …' * (len(sizes) > _FEW_VALUES)}"
    )
    features = "probe sets" if profiles.kind == "probe" else "genes"
    read_as = f"{receipt.matched:,} {features} recognised, as {receipt.unit.replace('_', ' ')}."
    st.caption(plain(" ".join([read_as, *receipt.notes])))
